//! Which of a project's Python files are the product. docs/sources.md states the rules.
//!
//! `evidence` decides, from the `layout` with its `packaging`, from the `test_code`, from what is
//! `generated`, and from `imports`. The user's [`Overrides`] have the last word.

mod django;
mod evidence;
mod files;
mod generated;
mod imports;
mod layout;
mod packaging;
mod pytest;
mod reason;
mod setuptools;
mod summary;
mod test_code;
#[cfg(test)]
mod tests;
mod workspace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use self::files::Files;
pub use self::generated::is_generated;
pub use self::reason::Reason;
pub use self::summary::Summary;
pub(crate) use self::workspace::Members;
use crate::config::ConfigError;
use crate::names::{below, is_product_folder, is_test, is_test_file, join, name_of, split};
use crate::walk::{PythonFiles, Unreadable};

/// The keys of `[tool.mbhmpi]` that choose files.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Overrides {
    pub paths: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

/// A project's Python files, each with the reason why it is no source if it is none.
pub struct Sources {
    root: PathBuf,
    files: BTreeMap<String, Option<Reason>>,
    /// The places that may hold further sources.
    pub unreadable: Vec<Unreadable>,
}

impl Sources {
    pub fn find(root: &Path, overrides: &Overrides) -> Result<Self, ConfigError> {
        let PythonFiles { names, ignored, projects, mut unreadable } = PythonFiles::below(root);
        let mut files = evidence::weigh(&Files { root: root.to_owned(), names }, &projects);
        files.extend(ignored.into_iter().map(|name| (name, Some(Reason::Ignored))));
        unreadable.retain(|place| place.name.split('/').all(is_product_folder));
        let mut sources = Self { root: root.to_owned(), files, unreadable };
        if overrides.paths.is_empty() {
            // A project may be nothing but what would elsewhere be its scripts.
            sources.bring_in("", Reason::Script);
        } else {
            sources.keep_to(&overrides.paths)?;
        }
        let included = globs("include", &overrides.include)?;
        let excluded = globs("exclude", &overrides.exclude)?;
        sources.exclude(|name| {
            excluded.is_match(name) || !included.is_empty() && !included.is_match(name)
        });
        Ok(sources)
    }

    /// The sources' names from the root, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files().filter(|(_, reason)| reason.is_none()).map(|(name, _)| name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.get(name) == Some(&None)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, Option<Reason>)> {
        self.files.iter().map(|(name, reason)| (name.as_str(), *reason))
    }

    pub fn exclude(&mut self, is_excluded: impl Fn(&str) -> bool) {
        self.unreadable.retain(|place| !is_excluded(&place.name));
        let sources = self.files.iter_mut().filter(|(_, reason)| reason.is_none());
        sources
            .filter(|(name, _)| is_excluded(name))
            .for_each(|(_, reason)| *reason = Some(Reason::Excluded));
    }

    /// Makes a source of a file that the user named. A folder that holds no source gives those of its
    /// files that are nearest to being one, unless they are further from it than `furthest` is.
    pub fn bring_in(&mut self, path: &str, furthest: Reason) {
        if self.root.join(path).is_file() {
            self.files.insert(path.to_owned(), None);
            return;
        }
        if !path.is_empty() && self.below(path).all(|(_, reason)| *reason == Some(Reason::Ignored))
        {
            self.unreadable.retain(|place| below(&place.name, path).is_none());
            self.search_ignored(path);
        }
        let distance = |reason: &Option<Reason>| reason.map_or(0, Reason::distance);
        let nearest = self.below(path).map(|(_, reason)| distance(reason)).min();
        if let Some(nearest) = nearest.filter(|&nearest| nearest <= furthest.distance()) {
            self.admit(path, nearest);
        }
    }

    /// Adds the files of a folder that the first search did not enter.
    fn search_ignored(&mut self, folder: &str) {
        let found = PythonFiles::below(&self.root.join(folder));
        self.unreadable.extend(found.unreadable.into_iter().map(|place| place.within(folder)));
        for name in found.names {
            let reason = match self.root.join(folder).join(&name).is_symlink() {
                true => Reason::Link,
                false if is_test(&name) => Reason::Test,
                false => Reason::Ignored,
            };
            self.files.insert(join(folder, &name), Some(reason));
        }
    }

    fn keep_to(&mut self, paths: &[PathBuf]) -> Result<(), ConfigError> {
        let mut kept = Vec::new();
        for path in paths {
            let refuse = |cause| ConfigError::new("paths", cause);
            let unreadable = |error| refuse(format!("cannot read {}: {error}", path.display()));
            let root = self.root.canonicalize().map_err(unreadable)?;
            let whole = root.join(path).canonicalize().map_err(unreadable)?;
            let outside = |_| refuse(format!("{} is outside this project", path.display()));
            let inside = whole.strip_prefix(root).map_err(outside);
            let path = name_of(inside?);
            // A folder of the tests' helpers can be brought in. A whole suite would test itself.
            let is_suite = self.below(&path).any(|(name, _)| is_test_file(split(name).1));
            self.bring_in(&path, if is_suite { Reason::Generated } else { Reason::Test });
            self.admit(&path, Reason::Script.distance());
            kept.push(path);
        }
        self.exclude(|name| kept.iter().all(|path| below(name, path).is_none()));
        Ok(())
    }

    fn admit(&mut self, folder: &str, distance: u8) {
        for (_, reason) in self.below(folder) {
            reason.take_if(|reason| reason.distance() <= distance);
        }
    }

    fn below(&mut self, folder: &str) -> impl Iterator<Item = (&String, &mut Option<Reason>)> {
        self.files.iter_mut().filter(move |(name, _)| below(name, folder).is_some())
    }
}

/// As in Python's `fnmatch`, a `*` also matches `/`. A directory stands for all that it holds.
fn globs(setting: &str, patterns: &[String]) -> Result<GlobSet, ConfigError> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        for pattern in [pattern, &format!("{pattern}/*")] {
            set.add(Glob::new(pattern).map_err(|error| ConfigError::new(setting, error))?);
        }
    }
    set.build().map_err(|error| ConfigError::new(setting, error))
}
