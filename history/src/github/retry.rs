//! Which failures are worth another try, and how long to wait first.
//!
//! GitHub's rule for both of its rate limits: obey `retry-after`; else wait for
//! `x-ratelimit-reset` if no request remains; else wait a minute, and longer each time.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use super::connection::Reply;
use crate::Progress;
use crate::options::Observer;

const MAX_FAULTS: u32 = 4;
const MAX_LIMITS: u32 = 8;
const FIRST_PAUSE_AFTER_FAULT: Duration = Duration::from_millis(200);
const FIRST_PAUSE_AFTER_LIMIT: Duration = Duration::from_secs(60);
/// Reset times are whole seconds, so a shorter pause may end too early.
const LEAST_PAUSE_AFTER_LIMIT: Duration = Duration::from_secs(1);

/// Why a request is worth another try.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Retry {
    /// The network or the server failed.
    Fault(String),
    /// With the pause that the server asks for, if it does.
    RateLimit(Option<Duration>),
}

impl Retry {
    pub(super) fn of(reply: &Reply) -> Option<Self> {
        let asked = number(reply, "retry-after").map(Duration::from_secs);
        match reply.status().as_u16() {
            status @ (403 | 429) => {
                let pause = asked.or_else(|| until_reset(reply));
                let says_so = || message(reply).to_lowercase().contains("rate limit");
                (status == 429 || pause.is_some() || says_so()).then_some(Self::RateLimit(pause))
            }
            503 if asked.is_some() => Some(Self::RateLimit(asked)),
            408 | 500..=599 => Some(Self::Fault(reply.status().to_string())),
            _ => None,
        }
    }
}

/// The time until the quota is renewed, if it is used up. The server's clock counts, not ours.
pub(super) fn until_reset(reply: &Reply) -> Option<Duration> {
    number(reply, "x-ratelimit-remaining").filter(|&remaining| remaining == 0)?;
    let date = header_text(reply, "date").map(|date| DateTimeParser::new().parse_timestamp(date));
    let now = date.and_then(Result::ok).unwrap_or_else(Timestamp::now).as_second();
    Some(Duration::from_secs(number(reply, "x-ratelimit-reset")?.saturating_sub_signed(now)))
}

pub(super) fn header_text<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

fn number(reply: &Reply, name: &str) -> Option<u64> {
    header_text(reply, name)?.parse().ok()
}

/// GitHub's own words for a refusal.
pub(super) fn message(reply: &Reply) -> String {
    let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
    body["message"].as_str().or(reply.status().canonical_reason()).unwrap_or_default().to_owned()
}

/// The failed tries of one request.
pub(super) struct Attempts<'a> {
    observer: Observer<'a>,
    faults: u32,
    limits: u32,
}

impl<'a> Attempts<'a> {
    pub(super) fn new(observer: Observer<'a>) -> Self {
        Self { observer, faults: 0, limits: 0 }
    }

    /// Pauses and says to try again, or says to give up.
    pub(super) fn after_fault(&mut self, cause: &str) -> bool {
        let pause = FIRST_PAUSE_AFTER_FAULT * 3u32.pow(self.faults);
        self.faults += 1;
        if self.faults < MAX_FAULTS {
            self.wait(pause, cause);
        }
        self.faults < MAX_FAULTS
    }

    /// Pauses, or gives up with the pause that it would take.
    pub(super) fn after_limit(
        &mut self,
        asked: Option<Duration>,
        max_wait: Duration,
    ) -> Result<(), Duration> {
        let pause = asked.unwrap_or(FIRST_PAUSE_AFTER_LIMIT * 2u32.pow(self.limits));
        let pause = pause.max(LEAST_PAUSE_AFTER_LIMIT);
        self.limits += 1;
        if pause > max_wait || self.limits == MAX_LIMITS {
            return Err(pause);
        }
        self.wait(pause, "rate limit");
        Ok(())
    }

    fn wait(&self, pause: Duration, reason: &str) {
        (self.observer)(Progress::Waiting { pause, reason: reason.to_owned() });
        std::thread::sleep(pause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retry(status: u16, headers: &[(&str, &str)], message: &str) -> Option<Retry> {
        let head = http::Response::builder().status(status);
        let head = headers.iter().fold(head, |head, &(name, value)| head.header(name, value));
        Retry::of(&head.body(format!(r#"{{"message": "{message}"}}"#).into_bytes()).unwrap())
    }

    fn limit(seconds: u64) -> Option<Retry> {
        Some(Retry::RateLimit(Some(Duration::from_secs(seconds))))
    }

    #[test]
    fn retry_after_outranks_the_reset_time_by_the_server_s_clock() {
        let headers = [
            ("retry-after", "7"),
            ("x-ratelimit-remaining", "0"),
            ("x-ratelimit-reset", "100"),
            ("date", "Thu, 01 Jan 1970 00:01:00 GMT"),
        ];
        assert_eq!(retry(403, &headers, ""), limit(7));
        assert_eq!(retry(429, &headers[1..], ""), limit(40));
    }

    #[test]
    fn a_refusal_is_a_limit_only_when_it_says_so() {
        let quota_left = [("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "100")];
        let secondary = retry(403, &quota_left, "You have exceeded a secondary rate limit.");
        assert_eq!(secondary, Some(Retry::RateLimit(None)));
        assert_eq!(retry(403, &quota_left, "Resource not accessible"), None);
    }

    #[test]
    fn a_limit_without_a_time_waits_a_minute_and_then_longer() {
        let mut attempts = Attempts::new(&|_| {});
        let mut pause = || attempts.after_limit(None, Duration::ZERO).unwrap_err().as_secs();
        assert_eq!([pause(), pause(), pause()], [60, 120, 240]);
    }
}
