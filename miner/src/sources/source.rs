//! Reads one source. All text of a history passes through here, and is masked on the way.

use mbhmpi_history::{Fix, Options, Origin, Progress, Snapshot, Tally};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::error::SourceError;
use super::stored::Stored;
use crate::extract::ExtractError;
use crate::mask::{Masker, Strings, mask_left_out};
use crate::record::Record;

/// A part of what a source holds.
pub enum Batch {
    Records(Vec<Record>),
    /// The current files, after the last of the records.
    Snapshot(Snapshot),
}

/// What happens while a source is read.
pub enum Event {
    Started,
    History(Progress),
    /// `--until` leaves out an extract's later fixes, but cannot turn back its current files.
    LaterSnapshot,
    /// Strings are to be kept, but the extract has masked them.
    AlreadyMasked,
    /// The extract that was to be brought up to date is made anew.
    Damaged(ExtractError),
}

/// Is told each event, with the name of its source.
pub type Observer<'a> = &'a (dyn Fn(&str, Event) + Sync);

/// The records of an earlier extract, by their spans.
pub(super) type Known = FxHashMap<String, Record>;

pub(super) enum Source {
    Live(Origin),
    Stored(Box<Stored>),
}

impl Source {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Live(origin) => origin.to_string(),
            Self::Stored(stored) => stored.header.source.clone(),
        }
    }

    /// `known` has a record for each of the options' `known_spans`.
    pub(super) fn read(
        &self,
        options: &Options,
        strings: Strings,
        known: &Known,
        observer: Observer<'_>,
        mut consume: impl FnMut(Batch),
    ) -> Result<Tally, SourceError> {
        let (name, is_masked) = match self {
            Self::Live(origin) => (origin.to_string(), false),
            Self::Stored(stored) => (stored.path.display().to_string(), stored.header.is_masked),
        };
        observer(&name, Event::Started);
        if is_masked && strings == Strings::Kept {
            observer(&name, Event::AlreadyMasked);
        }
        let mut masker = (strings == Strings::Masked && !is_masked).then(Masker::default);
        let mut hand_over = |mut records: Vec<Record>| {
            masker.iter_mut().for_each(|masker| masker.mask_records(&mut records));
            consume(Batch::Records(records));
        };
        let (mut tally, snapshot) = match self {
            Self::Live(origin) => {
                origin.read(options, &|step| observer(&name, Event::History(step)), |fixes| {
                    hand_over(fixes.into_par_iter().map(|fix| record_of(fix, known)).collect());
                })?
            }
            Self::Stored(stored) => {
                let has_snapshot = options.wants_snapshot && stored.header.current_files > 0;
                if has_snapshot && options.until.is_some() {
                    observer(&name, Event::LaterSnapshot);
                }
                stored.read(options, hand_over)?
            }
        };
        if masker.is_some() {
            tally.left_out.par_iter_mut().for_each(mask_left_out);
        }
        if let Some(mut snapshot) = snapshot {
            masker.iter().for_each(|masker| masker.mask_snapshot(&mut snapshot));
            consume(Batch::Snapshot(snapshot));
        }
        Ok(tally)
    }
}

/// A known fix also keeps its title, which was masked with the help of values that are now gone.
fn record_of(fix: Fix, known: &Known) -> Record {
    match fix.span.as_ref().and_then(|span| known.get(span)).cloned() {
        Some(Record { title, change, .. }) => Record { title, change, ..Record::of(fix) },
        None => Record::of(fix),
    }
}
