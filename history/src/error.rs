//! Everything that can stop the reading of a source.

use std::io;
use std::path::{Path, PathBuf};

/// Why a source cannot be read. No variant ever holds a token.
#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("{0} is not a directory, a file or the name of a GitHub repository")]
    UnknownSource(String),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: {cause}", path.display())]
    BadPair { path: PathBuf, line: usize, cause: String },
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("cannot start a thread: {0}")]
    NoThread(io::Error),
    #[error("git failed in {}: {message}", path.display())]
    Git { path: PathBuf, message: String },
    #[error("{} is not the top of a git clone", .0.display())]
    NotAClone(PathBuf),
    #[error("{} has no commits on its current branch", .0.display())]
    NoCommits(PathBuf),
    #[error("{url} is not a usable API address: {cause}")]
    BadApiUrl { url: String, cause: String },
    #[error("the repository is on {host}, but the API is at {api}")]
    OtherHost { host: String, api: String },
    #[error("the token holds characters that no GitHub token has")]
    MalformedToken,
    #[error("{api} does not accept the token")]
    BadToken { api: String },
    #[error("{api} knows no repository {name}")]
    UnknownRepository { api: String, name: String, has_token: bool },
    #[error("no usable answer from {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("{url} answered {status}: {message}")]
    Refused { url: String, status: u16, message: String },
    #[error("the API pointed to {0}, which is another host")]
    ForeignAddress(String),
    #[error("the API's rate limit is used up for the next {seconds} s")]
    RateLimited { seconds: u64, has_token: bool },
    #[error("git cannot fetch from {url}: {message}")]
    Fetch { url: String, message: String },
    #[error("{} was written by a newer mbhmpi (format {version})", path.display())]
    NewerCache { path: PathBuf, version: u32 },
    #[error("{}:{line}: the cache is damaged: {cause}", path.display())]
    DamagedCache { path: PathBuf, line: usize, cause: String },
    #[error("{}:{line}: the file must be saved as UTF-8", path.display())]
    NotUtf8 { path: PathBuf, line: usize },
    #[error("git knows no commit {0}")]
    UnknownCommit(String),
    #[error("the history has no merged pull request #{0}")]
    UnknownPullRequest(u64),
    #[error("no pair of {} is from {citation}", path.display())]
    UnknownPair { path: PathBuf, citation: String },
    #[error("the clone has no commit before {0} to compare it with")]
    NoParent(String),
    #[error("cannot compare with {reference}: {cause}")]
    NoMergeBase { reference: String, cause: String },
}

impl HistoryError {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::UnknownSource(_) => {
                "a source is owner/repo, a GitHub URL, a local clone or a .jsonl file of pairs"
            }
            Self::BadPair { .. } => r#"each line is one object: {"buggy": "…", "fixed": "…"}"#,
            Self::NoGit(_) => "install git, and put it on PATH",
            Self::NotAClone(_) => "name the directory that holds .git, or a bare clone",
            Self::BadApiUrl { .. } => "it looks like https://github.example.com/api/v3",
            Self::OtherHost { host, .. } if is_github_com(host) => {
                "leave out --api-url and GITHUB_API_URL, or name a repository of that API as owner/repo"
            }
            Self::OtherHost { host, .. } => {
                let api = match host.ends_with(".ghe.com") {
                    true => format!("api.{host}"),
                    false => format!("{host}/api/v3"),
                };
                return Some(format!(
                    "for GitHub Enterprise, add --api-url https://{api}; \
                     from any other server, clone the repository and mine the clone"
                ));
            }
            Self::MalformedToken | Self::BadToken { .. } => "check GITHUB_TOKEN and GH_TOKEN",
            Self::UnknownRepository { has_token: false, .. } => {
                "check the name; for a private repository, set GITHUB_TOKEN"
            }
            Self::UnknownRepository { .. } => "check the name, and that the token may read it",
            Self::Unreachable { .. } | Self::Fetch { .. } => {
                "check the network and --api-url; the next run resumes from what was fetched"
            }
            Self::RateLimited { has_token: false, .. } => {
                "the next run resumes from what was fetched; set GITHUB_TOKEN for a higher limit, \
                 or raise --max-wait"
            }
            Self::RateLimited { .. } => {
                "the next run resumes from what was fetched; to wait instead, raise --max-wait"
            }
            Self::NewerCache { .. } => "upgrade mbhmpi, or choose another --cache-dir",
            Self::DamagedCache { .. } => "delete that file, and it will be fetched again",
            Self::UnknownPullRequest(_) => {
                "a clone knows only those that a merge or squash message names; name the commit \
                 with --commit, or mine the repository as owner/repo"
            }
            Self::NoParent(_) | Self::NoMergeBase { .. } => {
                "a shallow clone needs more history: git fetch --unshallow"
            }
            _ => return None,
        };
        Some(advice.to_owned())
    }
}

pub(crate) fn is_github_com(host: &str) -> bool {
    matches!(host, "github.com" | "www.github.com")
}
