//! What a SOURCE argument names.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::git::Address;
use crate::{Fix, HistoryError, Options, Progress, Tally, clone, github, pairs, stream};

/// A place to read fixes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(Place);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    GitHub { host: Option<String>, name: String },
    Local(Local),
}

/// A clone or a file of pairs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Local {
    pub(crate) path: PathBuf,
    pub(crate) given_name: Option<String>,
    /// The end of the path, for when neither the user nor a remote gives a name.
    pub(crate) own_name: String,
}

impl Local {
    fn origin(path: &Path, given_name: Option<&str>) -> Origin {
        let (given_name, own_name) = (given_name.map(str::to_owned), last_names(path, 1));
        Origin(Place::Local(Self { path: path.to_owned(), given_name, own_name }))
    }
}

fn last_names(path: &Path, count: usize) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let names: Vec<_> =
        path.iter().map(OsStr::to_string_lossy).filter(|name| name != ".git").collect();
    names[names.len().saturating_sub(count)..].join("/").trim_end_matches(".git").to_owned()
}

impl Origin {
    /// Each argument is `owner/repo`, a GitHub URL, the path of a clone or of a file of pairs, or
    /// `NAME=PATH`, which also says what to call it. A repeated one is read once, and namesakes are
    /// told apart by the directories that they are in.
    pub fn parse_all(arguments: &[impl AsRef<OsStr>]) -> Result<Vec<Self>, HistoryError> {
        let mut origins = Vec::new();
        let mut uses = HashMap::<String, usize>::new();
        for argument in arguments {
            let origin = Self::parse(argument)?;
            if !origins.contains(&origin) {
                if let Place::Local(local) = &origin.0 {
                    *uses.entry(local.own_name.clone()).or_default() += 1;
                }
                origins.push(origin);
            }
        }
        for origin in &mut origins {
            if let Place::Local(local) = &mut origin.0
                && uses[&local.own_name] > 1
            {
                local.own_name = last_names(&local.path, 2);
            }
        }
        Ok(origins)
    }

    /// A path that exists wins over every other reading.
    fn parse(argument: impl AsRef<OsStr>) -> Result<Self, HistoryError> {
        let path = Path::new(argument.as_ref());
        if path.exists() {
            return Ok(Local::origin(path, None));
        }
        let text = path.to_string_lossy();
        if let Some((name, path)) = text.split_once('=')
            && !name.is_empty()
            && Path::new(path).exists()
        {
            return Ok(Local::origin(Path::new(path), Some(name)));
        }
        let (host, name) = match Address::parse(&text) {
            // A browser's address may go on, as in /owner/repo/pulls.
            Some(Address { host, path, .. }) => {
                (Some(host), path.split('/').take(2).collect::<Vec<_>>().join("/"))
            }
            None => (None, text.into_owned()),
        };
        if is_repository_name(&name) && (host.is_some() || !name.ends_with(".jsonl")) {
            return Ok(Self(Place::GitHub { host, name }));
        }
        Err(HistoryError::UnknownSource(match host {
            Some(host) => format!("{host}/{name}"),
            None => name,
        }))
    }

    /// Gives every fix to `consume`, oldest first, in batches of a few megabytes.
    pub fn read(
        &self,
        options: &Options,
        observer: &(dyn Fn(Progress) + Sync),
        consume: impl FnMut(Vec<Fix>),
    ) -> Result<Tally, HistoryError> {
        stream::pipe(
            |outlet| match &self.0 {
                Place::GitHub { host, name } => {
                    github::read(host.as_deref(), name, options, observer, outlet)
                }
                Place::Local(local) if local.path.is_dir() => {
                    clone::read(local, options, observer, outlet)
                }
                Place::Local(local) => pairs::read(local, options, outlet),
            },
            consume,
        )
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::GitHub { name, .. } | Place::Local(Local { given_name: Some(name), .. }) => {
                name.fmt(formatter)
            }
            Place::Local(local) => local.path.display().fmt(formatter),
        }
    }
}

fn is_repository_name(text: &str) -> bool {
    let is_word = |word: &str, signs: &str| {
        word.contains(|c| c != '.')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    text.split_once('/').is_some_and(|(owner, name)| is_word(owner, "-_") && is_word(name, "-_."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_repository_gives_its_name() {
        for spelling in [
            "acme/shop.py",
            "https://github.com/acme/shop.py",
            "https://github.com/acme/shop.py.git/",
            "https://github.com/acme/shop.py/pulls?q=fix",
            "git@github.com:acme/shop.py.git",
            "ssh://git@github.com/acme/shop.py",
            "github.com/acme/shop.py",
        ] {
            assert_eq!(Origin::parse(spelling).unwrap().to_string(), "acme/shop.py", "{spelling}");
        }
    }

    #[test]
    fn a_mistyped_path_is_not_taken_for_a_repository() {
        for path in ["shop", "../shop", "./shop", "/no/shop", "a/b/c", "data/pairs.jsonl", "a/.."] {
            assert!(matches!(Origin::parse(path), Err(HistoryError::UnknownSource(_))), "{path}");
        }
    }

    #[test]
    fn a_password_in_an_address_is_not_repeated() {
        let error = Origin::parse("https://me:secret@github.com/acme").unwrap_err();
        assert!(error.to_string().starts_with("github.com/acme is not"));
    }
}
