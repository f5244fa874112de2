//! One fix, cut down to what can be learned from it.

use jiff::Timestamp;
use mbhmpi_history::{Certainty, FilePair, Fix, Reference};
use mbhmpi_python::Source;
use serde::{Deserialize, Serialize};

use crate::revision::{Revision, statements_changed};
use crate::tally::Tally;

/// A fix that changes more statements is a rewrite, and none of its code is kept.
const MAX_STATEMENTS: usize = 40;
/// What a change counts for when it does not plainly say that it is a fix.
const LIKELY_CONFIDENCE: f32 = 0.7;
const DOUBTFUL_CONFIDENCE: f32 = 0.3;
/// The only edit of a sure fix was the mistake, and one among many more often follows from another.
/// So an edit's confidence falls with this power of the number of edits in its fix.
const CONFIDENCE_DECAY: i32 = 2;

/// A fix as [`crate::Sources`] hands it over.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Record {
    pub repository: String,
    pub reference: Reference,
    pub title: String,
    pub link: Option<String>,
    pub date: Option<Timestamp>,
    pub certainty: Certainty,
    /// The test files that came with it.
    #[serde(default)]
    pub(crate) tests: Vec<String>,
    /// As in [`Fix::span`]. An extract's update knows by it that the files have been read already.
    pub(crate) span: Option<String>,
    pub(crate) change: Change,
    /// The excerpts before they were masked, to count what a pack re-creates. Never to be shown.
    #[serde(skip)]
    pub(crate) unmasked: Option<Vec<Excerpt>>,
}

/// What a fix did to its files.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Change {
    /// Every file that the fix modified.
    paths: Vec<String>,
    /// How many of the files do not parse, as they are in Python 2 or for another reason.
    python2: u32,
    unparsable: u32,
    pub(crate) statements: u32,
    pub(crate) edits: u32,
    /// The files that hold an edit, without the functions and classes that the fix left alone.
    pub(crate) excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Excerpt {
    pub(crate) path: String,
    pub(crate) buggy: String,
    pub(crate) fixed: String,
}

impl Record {
    pub(crate) fn of(fix: Fix) -> Self {
        let change = Change::of(&fix);
        let Fix { repository, reference, title, link, date, certainty, tests, span, .. } = fix;
        Self {
            repository,
            reference,
            title,
            link,
            date,
            certainty,
            tests,
            span,
            change,
            unmasked: None,
        }
    }

    pub fn citation(&self) -> String {
        self.reference.citation(&self.repository)
    }

    /// Every file that the fix modified.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.change.paths.iter().map(String::as_str)
    }

    pub(crate) fn files(&self) -> Vec<FilePair> {
        self.change.excerpts.iter().map(Excerpt::as_pair).collect()
    }

    pub(crate) fn unmasked_files(&self) -> Vec<FilePair> {
        let excerpts = self.unmasked.as_ref().unwrap_or(&self.change.excerpts);
        excerpts.iter().map(Excerpt::as_pair).collect()
    }

    /// The confidence that the change was a fix, up to 1.
    pub(crate) fn fix_confidence(&self) -> f32 {
        match self.certainty {
            Certainty::Sure => 1.0,
            Certainty::Likely => LIKELY_CONFIDENCE,
            Certainty::Doubtful => DOUBTFUL_CONFIDENCE,
        }
    }

    /// The confidence that any one of the edits was a mistake of its own, up to 1.
    pub(crate) fn confidence(&self) -> f32 {
        let Change { edits, statements, .. } = self.change;
        let parts = edits.max(statements).max(1) as usize + self.change.unread();
        self.fix_confidence() / (parts as f32).powi(CONFIDENCE_DECAY)
    }
}

impl Excerpt {
    fn as_pair(&self) -> FilePair {
        let Self { path, buggy, fixed } = self.clone();
        FilePair::new(path, buggy.into(), fixed.into())
    }
}

impl Change {
    fn of(fix: &Fix) -> Self {
        let mut tally = Tally::default();
        let mut change = Self::default();
        for revision in Revision::all_of(&fix.files, &mut tally) {
            let edits = revision.edits();
            change.edits += edits.len() as u32;
            change.statements += statements_changed(&edits) as u32;
            if !edits.is_empty() {
                let [buggy, fixed] = [revision.buggy, revision.fixed].map(as_utf8);
                change.excerpts.push(Excerpt { path: revision.path.into(), buggy, fixed });
            }
        }
        if !(1..=MAX_STATEMENTS).contains(&(change.statements as usize)) {
            change.excerpts.clear();
        }
        Self {
            paths: fix.files.iter().map(|file| file.path.clone()).collect(),
            python2: tally.python2 as u32,
            unparsable: tally.unparsable as u32,
            ..change
        }
    }

    /// How many of the files do not parse.
    pub(crate) fn unread(&self) -> usize {
        self.python2 as usize + self.unparsable as usize
    }

    pub(crate) fn has_code(&self) -> bool {
        !self.excerpts.is_empty()
    }

    /// The bytes of code in the excerpts.
    pub(crate) fn size(&self) -> usize {
        self.excerpts.iter().map(|file| file.buggy.len() + file.fixed.len()).sum()
    }

    /// What is left out, and why. A change of over `most` statements is too large.
    pub(crate) fn tally(&self, most: Option<u32>) -> Tally {
        let most = most.unwrap_or(MAX_STATEMENTS as u32);
        Tally {
            python2: self.python2 as usize,
            unparsable: self.unparsable as usize,
            reformatted: usize::from(self.statements == 0 && self.unread() == 0),
            too_large: usize::from(self.statements > most),
            ..Tally::default()
        }
    }
}

/// A text whose bytes in UTF-8 are read as the same code as `source`.
pub(crate) fn as_utf8(source: &Source) -> String {
    match str::from_utf8(source.bytes()) {
        Ok(text) => text.to_owned(),
        // Two blank lines put the coding line out of force.
        Err(_) => format!("\n\n{}", source.text()),
    }
}
