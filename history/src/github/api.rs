//! The REST API: its addresses, redirects and refusals.
//!
//! Every address is checked here before the token goes to it.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, StatusCode, header};
use serde::de::DeserializeOwned;
use url::Url;

use super::connection::{Connection, Reply};
use super::patience::{self, Attempts, Setback, header_text};
use crate::options::Observer;
use crate::{HistoryError, Options};

const GITHUB_COM: &str = "https://api.github.com";
/// The last version with `merge_commit_sha`, and one that every Enterprise server knows.
const API_VERSION: &str = "2022-11-28";
const USER_AGENT: &str = concat!("mbhmpi/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 5;

pub(super) struct Api<'a> {
    pub(super) address: Url,
    token: Option<&'a str>,
    max_wait: Duration,
    observer: Observer<'a>,
    connection: Connection,
    /// Set when the last reply used up the quota, to spare a request that would be refused.
    exhausted_for: Option<Duration>,
}

impl<'a> Api<'a> {
    pub(super) fn new(options: &'a Options, observer: Observer<'a>) -> Result<Self, HistoryError> {
        let address = parse_address(options.api_url.as_deref().unwrap_or(GITHUB_COM))?;
        let token = options.token.as_deref();
        let connection = Connection::open(&address, headers(token)?).map_err(|error| {
            HistoryError::Unreachable { url: address.to_string(), cause: error.to_string() }
        })?;
        let max_wait = options.max_wait;
        Ok(Self { address, token, max_wait, observer, connection, exhausted_for: None })
    }

    /// The site that this API serves: api.github.com serves github.com.
    fn site(&self) -> &str {
        let host = self.address.host_str().unwrap_or_default();
        host.strip_prefix("api.").unwrap_or(host)
    }

    /// The host of a source's URL is never asked on trust, since the token would go there.
    pub(super) fn check_host(&self, host: Option<&str>) -> Result<(), HistoryError> {
        match host {
            Some(host) if !["github.com", "www.github.com", self.site()].contains(&host) => {
                Err(HistoryError::OtherHost { host: host.into(), api: self.address.to_string() })
            }
            _ => Ok(()),
        }
    }

    /// The token, if `url` is on the API's server or on its site.
    pub(super) fn token_for(&self, url: &Url) -> Option<&'a str> {
        self.token.filter(|_| is_same_service(&self.address, self.site(), url))
    }

    pub(super) fn repository<T: DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<T, HistoryError> {
        match self.get(&format!("repos/{name}"), None) {
            Err(HistoryError::Refused { status: 404, .. }) => {
                Err(HistoryError::UnknownRepository {
                    api: self.address.to_string(),
                    name: name.to_owned(),
                    has_token: self.token.is_some(),
                })
            }
            outcome => Ok(outcome?.0),
        }
    }

    /// A resource, and the query of its next page. The rest of a `Link` is never used.
    pub(super) fn get<T: DeserializeOwned>(
        &mut self,
        path: &str,
        query: Option<&str>,
    ) -> Result<(T, Option<String>), HistoryError> {
        let mut url = self.address.clone();
        url.set_path(&format!("{}/{path}", self.address.path().trim_end_matches('/')));
        url.set_query(query);
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.persist(&url)?;
            let status = reply.status();
            if let Some(target) =
                header_text(&reply, "location").filter(|_| status.is_redirection())
            {
                url = url.join(target).map_err(|error| self.unreachable(&url, error))?;
                if url.origin() != self.address.origin() {
                    return Err(HistoryError::ForeignAddress(url.origin().ascii_serialization()));
                }
            } else if status.is_success() {
                let value = serde_json::from_slice(reply.body()).map_err(|error| {
                    self.unreachable(&url, format_args!("it is not GitHub's JSON: {error}"))
                })?;
                return Ok((value, header_text(&reply, "link").and_then(next_query)));
            } else if status == StatusCode::UNAUTHORIZED && self.token.is_some() {
                return Err(HistoryError::BadToken { api: self.address.to_string() });
            } else {
                let message = self.redacted(patience::message(&reply));
                let (url, status) = (url.into(), status.as_u16());
                return Err(HistoryError::Refused { url, status, message });
            }
        }
        Err(self.unreachable(&url, "too many redirects"))
    }

    /// Asks until the answer is final.
    fn persist(&mut self, url: &Url) -> Result<Reply, HistoryError> {
        let mut attempts = Attempts::new(self.observer);
        loop {
            let setback = match self.exhausted_for.take() {
                Some(pause) => Setback::RateLimit(Some(pause)),
                None => match self.connection.get(url) {
                    Err(cause) => Setback::Fault(cause),
                    Ok(reply) => match Setback::of(&reply) {
                        Some(setback) => setback,
                        None => {
                            self.exhausted_for = patience::until_reset(&reply);
                            return Ok(reply);
                        }
                    },
                },
            };
            match setback {
                Setback::Fault(cause) if attempts.after_fault(&cause) => {}
                Setback::Fault(cause) => return Err(self.unreachable(url, cause)),
                Setback::RateLimit(pause) => {
                    attempts.after_limit(pause, self.max_wait).map_err(|pause| {
                        let (seconds, has_token) = (pause.as_secs(), self.token.is_some());
                        HistoryError::RateLimited { seconds, has_token }
                    })?;
                }
            }
        }
    }

    fn unreachable(&self, url: &Url, cause: impl ToString) -> HistoryError {
        HistoryError::Unreachable { url: url.to_string(), cause: self.redacted(cause.to_string()) }
    }

    /// A server may repeat the request in its complaint.
    fn redacted(&self, text: String) -> String {
        self.token.map_or_else(|| text.clone(), |token| text.replace(token, "[token]"))
    }
}

fn headers(token: Option<&str>) -> Result<HeaderMap, HistoryError> {
    let mut headers = HeaderMap::new();
    headers.insert(header::ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
    headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
    headers.insert("x-github-api-version", HeaderValue::from_static(API_VERSION));
    if let Some(token) = token {
        let login = HeaderValue::try_from(format!("Bearer {token}")).ok();
        let login = login.filter(|_| token.bytes().all(|byte| byte.is_ascii_graphic()));
        let mut login = login.ok_or(HistoryError::MalformedToken)?;
        login.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, login);
    }
    Ok(headers)
}

fn parse_address(text: &str) -> Result<Url, HistoryError> {
    // Whatever stands before an @ may be a password.
    let shown = text.rsplit('@').next().unwrap_or_default();
    let bad = |cause: &str| HistoryError::BadApiUrl { url: shown.into(), cause: cause.into() };
    let url = Url::parse(text).map_err(|error| bad(&error.to_string()))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(bad("it does not start with https:// or http://"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(bad("a token belongs in GITHUB_TOKEN"));
    }
    Ok(url)
}

fn is_same_service(api: &Url, site: &str, url: &Url) -> bool {
    url.scheme() == api.scheme()
        && url.port_or_known_default() == api.port_or_known_default()
        && [api.host_str(), Some(site)].contains(&url.host_str())
}

/// The query of the `next` address in `<ADDRESS>; rel="next", <ADDRESS>; rel="last"`.
fn next_query(links: &str) -> Option<String> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    let (address, _) = links.find(|(_, attributes)| attributes.contains(r#"rel="next""#))?;
    Some(address.split_once('?')?.1.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_is_for_the_api_and_its_site_alone() {
        let api = Url::parse("https://api.example.test").unwrap();
        let is_trusted = |url| is_same_service(&api, "example.test", &Url::parse(url).unwrap());
        assert!(is_trusted("https://example.test/acme/shop.git"));
        assert!(is_trusted("https://api.example.test:443/acme/shop.git"));
        assert!(!is_trusted("http://example.test/acme/shop.git"));
        assert!(!is_trusted("https://example.test:8443/acme/shop.git"));
        assert!(!is_trusted("https://example.test.other.test/acme/shop.git"));
        assert!(!is_trusted("https://example.test@other.test/acme/shop.git"));
    }
}
