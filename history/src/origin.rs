//! What a SOURCE argument names.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use crate::git::{Address, is_repository_name};
use crate::local::Local;
use crate::{Fix, HistoryError, Options, Progress, Snapshot, Tally, clone, github, pairs, stream};

/// A place to read fixes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(Place);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    GitHub { host: Option<String>, name: String },
    Local(Local),
}

impl Origin {
    /// For a source on disk: the end of its path, and what [`Origin::qualify`] makes of that.
    pub fn path_names(&self) -> Option<[String; 2]> {
        let Place::Local(local) = &self.0 else { return None };
        let mut qualified = local.clone();
        if local.given_name.is_none() {
            qualified.qualify();
        }
        Some([local.own_name.clone(), qualified.own_name])
    }

    /// Adds the parent directory to the name of a source on disk, to tell it from another of that name.
    pub fn qualify(&mut self) {
        if let Place::Local(local) = &mut self.0 {
            local.qualify();
        }
    }

    /// The argument is `owner/repo`, a GitHub URL, the path of a clone or of a file of pairs, or
    /// `NAME=PATH`, which also says what to call it. A path that exists wins over every other reading.
    pub fn parse(argument: impl AsRef<OsStr>) -> Result<Self, HistoryError> {
        let path = Path::new(argument.as_ref());
        if path.exists() {
            return Ok(Self(Place::Local(Local::new(path, None))));
        }
        let text = path.to_string_lossy();
        if let Some((name, path)) = text.split_once('=')
            && !name.is_empty()
            && Path::new(path).exists()
        {
            return Ok(Self(Place::Local(Local::new(Path::new(path), Some(name)))));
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
            // Whatever stands before an @ may be a password.
            None if name.contains(':') => name.rsplit('@').next().unwrap_or_default().into(),
            None => name,
        }))
    }

    /// Gives every fix to `consume`, oldest first, in batches of a few megabytes. There is a
    /// snapshot if the options ask for one and the source is a history. This waits for rayon's pool,
    /// so it is not for one of the pool's threads to call.
    pub fn read(
        &self,
        options: &Options,
        observer: &(dyn Fn(Progress) + Sync),
        consume: impl FnMut(Vec<Fix>),
    ) -> Result<(Tally, Option<Snapshot>), HistoryError> {
        stream::pipe(
            |outlet| match &self.0 {
                Place::GitHub { host, name } => {
                    github::read(host.as_deref(), name, options, observer, outlet)
                }
                Place::Local(local) if local.path.is_dir() => {
                    clone::read(local, options, observer, outlet)
                }
                Place::Local(local) => Ok((pairs::read(local, options, outlet)?, None)),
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
        for login in ["https://me:secret", "me:secret", "https://me:12/sec/ret", "https://me:12#s"]
        {
            let error = Origin::parse(format!("{login}@github.com/acme")).unwrap_err();
            assert!(error.to_string().starts_with("github.com/acme is not"), "{error}");
        }
    }
}
