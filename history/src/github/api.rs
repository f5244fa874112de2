//! The REST API: its addresses, redirects and refusals.
//!
//! Every address is checked here before the token goes to it.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, StatusCode, header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::connection::{Connection, Reply};
use super::retry::{self, Attempts, Retry, header_text};
use crate::error::is_github_com;
use crate::git::Address;
use crate::options::Observer;
use crate::{HistoryError, Options};

const GITHUB_COM: &str = "https://api.github.com";
/// The last version with `merge_commit_sha`, and one that every Enterprise server knows.
const API_VERSION: &str = "2022-11-28";
const VERSION_HEADER: &str = "x-github-api-version";
const USER_AGENT: &str = concat!("mbhmpi/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 5;

#[derive(Deserialize)]
pub(super) struct Repository {
    pub(super) id: u64,
    /// Today's name, whichever former one was asked for.
    pub(super) full_name: String,
    pub(super) html_url: String,
    pub(super) clone_url: String,
    pub(super) default_branch: String,
}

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

    /// The token, if `url` is on the API's server or on its site.
    pub(super) fn token_for(&self, url: &Url) -> Option<&'a str> {
        self.token.filter(|_| is_same_service(&self.address, self.site(), url))
    }

    /// The repository `name`, which must be on `host` if the source named one.
    ///
    /// That host is never asked on trust, since the token would go there. An API at another address
    /// may still stand for github.com, as a caching proxy does, and then its answer says so.
    pub(super) fn repository(
        &mut self,
        host: Option<&str>,
        name: &str,
    ) -> Result<Repository, HistoryError> {
        let api = self.address.to_string();
        let other_host = host.filter(|&host| {
            host != self.site() && !(is_github_com(host) && is_github_com(self.site()))
        });
        let refuse = |host: &str| HistoryError::OtherHost { host: host.into(), api: api.clone() };
        if let Some(host) = other_host.filter(|host| !is_github_com(host)) {
            return Err(refuse(host));
        }
        let repository: Repository = match self.get(&format!("repos/{name}"), None) {
            Err(HistoryError::Refused { status: 404, .. }) => {
                return Err(other_host.map(refuse).unwrap_or(HistoryError::UnknownRepository {
                    api: api.clone(),
                    name: name.to_owned(),
                    has_token: self.token.is_some(),
                }));
            }
            outcome => outcome?.0,
        };
        let home = Address::parse(&repository.html_url);
        match other_host {
            Some(host) if !home.is_some_and(|home| is_github_com(&home.host)) => Err(refuse(host)),
            _ => Ok(repository),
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
            } else if status == StatusCode::GONE
                && self.connection.headers.remove(VERSION_HEADER).is_some()
            {
                // Our version is retired. A request that names none gets the oldest that is left.
                continue;
            } else {
                let message = self.redacted(retry::message(&reply));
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
            let retry = match self.exhausted_for.take() {
                Some(pause) => Retry::RateLimit(Some(pause)),
                None => match self.connection.get(url) {
                    Err(cause) => Retry::Fault(cause),
                    Ok(reply) => match Retry::of(&reply) {
                        Some(retry) => retry,
                        None => {
                            self.exhausted_for = retry::until_reset(&reply);
                            return Ok(reply);
                        }
                    },
                },
            };
            match retry {
                Retry::Fault(cause) if attempts.after_fault(&cause) => {}
                Retry::Fault(cause) => return Err(self.unreachable(url, cause)),
                Retry::RateLimit(pause) => {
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
    headers.insert(VERSION_HEADER, HeaderValue::from_static(API_VERSION));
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
