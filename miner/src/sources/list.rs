//! The sources that one command names.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use mbhmpi_history::{Options, Origin, Tally};

use super::error::SourceError;
use super::source::{Batch, Known, Observer, Source};
use super::stored::Stored;
use crate::mask::Strings;

/// Histories, files of pairs and extracts, known to exist and ready to be read.
pub struct Sources {
    sources: Vec<Source>,
    options: Options,
    strings: Strings,
}

impl Sources {
    /// An argument is the path of an extract, or what [`Origin::parse`] takes. A repeated one is
    /// read once.
    pub fn open(
        arguments: &[OsString],
        options: Options,
        strings: Strings,
    ) -> Result<Self, SourceError> {
        let (mut sources, mut extracts) = (Vec::new(), HashSet::new());
        for argument in arguments {
            if let Some(path) = Stored::path_in(argument)? {
                let stored = Stored::open(path, &options)?;
                if extracts.insert(path.canonicalize().unwrap_or_else(|_| path.into())) {
                    sources.push(Source::Stored(stored.into()));
                }
                continue;
            }
            let origin = Origin::parse(argument)?;
            if !sources.iter().any(|source| matches!(source, Source::Live(own) if *own == origin)) {
                sources.push(Source::Live(origin));
            }
        }
        if options.names_changes() && sources.len() > 1 {
            return Err(SourceError::SeveralSources(sources.len()));
        }
        qualify_shared_names(&mut sources);
        Ok(Self { sources, options, strings })
    }

    /// Whether `--commit` or `--pull` named the fixes, now or when they were extracted.
    pub fn are_fixes_named(&self) -> bool {
        let is_named =
            |source: &Source| matches!(source, Source::Stored(own) if own.header.are_fixes_named);
        self.options.names_changes() || self.sources.iter().all(is_named)
    }

    /// Gives all that the sources hold to `consume`, and returns each one's name and tally. They
    /// are read in the order of their names, so that the order of the arguments cannot decide
    /// which copy of a repeated edit counts.
    pub fn read(
        &self,
        observer: Observer<'_>,
        mut consume: impl FnMut(Batch),
    ) -> Result<Vec<(String, Tally)>, SourceError> {
        let mut tallies: Vec<_> =
            self.sources.iter().map(|source| (source.name(), Tally::default())).collect();
        let mut by_name: Vec<_> = self.sources.iter().zip(&mut tallies).collect();
        by_name.sort_by(|(_, (a, _)), (_, (b, _))| a.cmp(b));
        let known = Known::default();
        for (source, (_, tally)) in by_name {
            *tally = source.read(&self.options, self.strings, &known, observer, &mut consume)?;
        }
        Ok(tallies)
    }
}

/// Sources whose paths end in the same name are told apart by the directories that they are in.
fn qualify_shared_names(sources: &mut [Source]) {
    let names = sources.iter().map(|source| match source {
        Source::Live(origin) => origin.path_names(),
        Source::Stored(stored) => stored.header.path_names.clone(),
    });
    let names: Vec<_> = names.map(|names| names.map(|[short, _]| short)).collect();
    let mut uses = HashMap::<_, usize>::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    for (source, _) in sources.iter_mut().zip(&names).filter(|(_, name)| uses[name] > 1) {
        match source {
            Source::Live(origin) => origin.qualify(),
            Source::Stored(stored) => stored.shares_name = true,
        }
    }
}
