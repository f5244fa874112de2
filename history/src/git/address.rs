//! The address of a repository on a server, in any of git's spellings.

use url::Url;

/// An address without its user name and password.
pub(crate) struct Address {
    pub(crate) host: String,
    /// As `owner/name`, without `.git`.
    pub(crate) path: String,
    pub(crate) home_page: String,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let spelled_out = match text.split_once(':') {
            Some((_, rest)) if rest.starts_with("//") => text.to_owned(),
            Some((login, path)) if login.contains('@') => format!("ssh://{login}/{path}"),
            _ if text.starts_with("github.com/") => format!("https://{text}"),
            _ => return None,
        };
        let url = Url::parse(&spelled_out).ok()?;
        let host = url.host_str()?.to_ascii_lowercase();
        let path = url.path().trim_matches('/').trim_end_matches(".git").to_owned();
        // An unescaped `/`, `?` or `#` in a password makes the URL parser take it for the host.
        if path.is_empty() || path.contains('@') {
            return None;
        }
        if let ("ssh.dev.azure.com", ["v3", owner, project, name]) =
            (host.as_str(), &path.split('/').collect::<Vec<_>>()[..])
        {
            return Self::parse(&format!("https://dev.azure.com/{owner}/{project}/_git/{name}"));
        }
        let site = match url.scheme() {
            "http" | "https" => url.origin().ascii_serialization(),
            _ => format!("https://{host}"),
        };
        Some(Self { home_page: format!("{site}/{path}"), host, path })
    }
}

/// Whether `text` has the form `owner/name`.
pub(crate) fn is_repository_name(text: &str) -> bool {
    let is_word = |word: &str, signs: &str| {
        word.contains(|c| c != '.')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    text.split_once('/').is_some_and(|(owner, name)| is_word(owner, "-_") && is_word(name, "-_."))
}
