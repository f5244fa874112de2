//! What a SOURCE argument names.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use crate::choice::{Choice, Request};
use crate::git::{Address, is_repository_name};
use crate::local::Local;
use crate::{Fix, HistoryError, Options, Progress, Reading, Tally, clone, github, pairs, stream};

/// A place to read fixes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(Place);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    GitHub { host: Option<String>, name: String },
    Local(Local),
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
                local.qualify();
            }
        }
        Ok(origins)
    }

    /// For a source on disk: the end of its path, and what [`Origin::qualify`] makes of that.
    pub fn path_names(&self) -> Option<[String; 2]> {
        let Place::Local(local) = &self.0 else { return None };
        let mut qualified = local.clone();
        if local.given_name.is_none() {
            qualified.qualify();
        }
        Some([local.own_name.clone(), qualified.own_name])
    }

    /// Adds the parent directory to the name of a source on disk, to tell it from a namesake.
    pub fn qualify(&mut self) {
        if let Place::Local(local) = &mut self.0 {
            local.qualify();
        }
    }

    /// A path that exists wins over every other reading.
    fn parse(argument: impl AsRef<OsStr>) -> Result<Self, HistoryError> {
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
        self.read_chosen(options, &Choice::default(), observer, consume).map(|it| it.tally)
    }

    /// Like [`Origin::read`], for the changes that `choice` leaves.
    pub fn read_chosen(
        &self,
        options: &Options,
        choice: &Choice,
        observer: &(dyn Fn(Progress) + Sync),
        consume: impl FnMut(Vec<Fix>),
    ) -> Result<Reading, HistoryError> {
        let request = Request { options, choice, observer };
        stream::pipe(
            |outlet| match &self.0 {
                Place::GitHub { host, name } => {
                    github::read(host.as_deref(), name, request, outlet)
                }
                Place::Local(local) if local.path.is_dir() => clone::read(local, request, outlet),
                Place::Local(local) => pairs::read(local, request, outlet)
                    .map(|tally| Reading { tally, ..Reading::default() }),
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
        let error = Origin::parse("https://me:secret@github.com/acme").unwrap_err();
        assert!(error.to_string().starts_with("github.com/acme is not"));
    }
}
