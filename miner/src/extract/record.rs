//! One fix, cut down to what can be learned from it.

use jiff::Timestamp;
use mbhmpi_history::{Certainty, FilePair, Fix, Reference};
use mbhmpi_python::Source;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::revision::{Revision, statements_changed};
use crate::tally::Tally;

/// A fix that changes more statements is a rewrite, and none of its code is kept.
const MAX_STATEMENTS: usize = 40;
/// What a change counts for when it does not plainly say that it is a fix.
const LIKELY_TRUST: f32 = 0.7;
const DOUBTFUL_TRUST: f32 = 0.3;
/// The only edit of a sure fix was the mistake, and one among many more often follows from another.
/// So an edit's credit falls with this power of the number of edits in its fix.
const CREDIT_DECAY: i32 = 2;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Record {
    pub repository: String,
    pub reference: Reference,
    pub title: String,
    pub link: Option<String>,
    pub date: Option<Timestamp>,
    pub certainty: Certainty,
    /// The ids of its files in git, by which an update knows that it has read them already.
    pub(super) blobs: Option<String>,
    pub(crate) change: Change,
}

/// What a fix did to its files.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Change {
    /// Every file that it modified.
    paths: Vec<String>,
    /// How many of those do not parse, as they are in Python 2 or for another reason.
    python2: u32,
    unparsable: u32,
    pub(crate) statements: u32,
    pub(crate) edits: u32,
    /// The files that hold an edit, without the functions and classes that the fix left alone.
    excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Excerpt {
    path: String,
    buggy: String,
    fixed: String,
}

impl Record {
    pub fn all_of(fixes: Vec<Fix>) -> Vec<Self> {
        fixes.into_par_iter().map(Self::of).collect()
    }

    fn of(fix: Fix) -> Self {
        let change = Change::of(&fix);
        let Fix { repository, reference, title, link, date, certainty, .. } = fix;
        Self { repository, reference, title, link, date, certainty, blobs: None, change }
    }

    /// The fix with only its excerpts for files.
    pub(crate) fn fix(&self) -> Fix {
        let pair = |Excerpt { path, buggy, fixed }: &Excerpt| FilePair {
            path: path.clone(),
            buggy: buggy.clone().into(),
            fixed: fixed.clone().into(),
        };
        self.with_files(self.change.excerpts.iter().map(pair).collect())
    }

    /// The fix with the paths of all its files, and none of their code.
    pub fn outline(&self) -> Fix {
        let pair = |path: &String| FilePair { path: path.clone(), buggy: vec![], fixed: vec![] };
        self.with_files(self.change.paths.iter().map(pair).collect())
    }

    fn with_files(&self, files: Vec<FilePair>) -> Fix {
        Fix {
            repository: self.repository.clone(),
            reference: self.reference.clone(),
            title: self.title.clone(),
            link: self.link.clone(),
            date: self.date,
            certainty: self.certainty,
            files,
        }
    }

    /// How sure it is that the change was a fix, up to 1.
    pub(crate) fn trust(&self) -> f32 {
        match self.certainty {
            Certainty::Sure => 1.0,
            Certainty::Likely => LIKELY_TRUST,
            Certainty::Doubtful => DOUBTFUL_TRUST,
        }
    }

    /// How sure it is that any one of its edits was a mistake of its own, up to 1.
    pub(crate) fn credit(&self) -> f32 {
        let Change { edits, statements, .. } = self.change;
        let parts = edits.max(statements).max(1) as usize + self.change.unread();
        self.trust() / (parts as f32).powi(CREDIT_DECAY)
    }
}

impl Change {
    fn of(fix: &Fix) -> Self {
        let mut tally = Tally::default();
        let mut change = Self::default();
        for revision in Revision::all_of(fix, &mut tally) {
            let edits = revision.edits();
            change.edits += edits.len() as u32;
            change.statements += statements_changed(&edits) as u32;
            if !edits.is_empty() {
                let [buggy, fixed] = [&revision.buggy, &revision.fixed].map(as_utf8);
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

    /// How many of its files do not parse.
    pub(crate) fn unread(&self) -> usize {
        self.python2 as usize + self.unparsable as usize
    }

    pub(crate) fn has_code(&self) -> bool {
        !self.excerpts.is_empty()
    }

    /// The bytes of code that it holds.
    pub(crate) fn size(&self) -> usize {
        self.excerpts.iter().map(|it| it.buggy.len() + it.fixed.len()).sum()
    }

    /// What is left out of it, and why. It is too large if it changes over `most` statements.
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
pub(super) fn as_utf8(source: &Source) -> String {
    match str::from_utf8(source.bytes()) {
        Ok(text) => text.to_owned(),
        // Two blank lines put the coding line out of force.
        Err(_) => format!("\n\n{}", source.text()),
    }
}
