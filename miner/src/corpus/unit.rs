//! The functions that fixes changed, and the edits in them.

use mbhmpi_history::Reference;
use mbhmpi_python::Node;

use crate::generalise::Shape;
use crate::location::Location;
use crate::record::Record;
use crate::revision::{EditedLines, Snippet};
use crate::sketch::Sketch;

/// Where a fix can be read.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) repository: String,
    pub(crate) citation: String,
    pub(crate) reference: Reference,
    pub(crate) title: String,
    pub(crate) link: Option<String>,
    pub(crate) tests: Vec<String>,
    /// The confidence that it is a fix, up to 1.
    pub(crate) confidence: f32,
    /// The indices of its records. A pull request has one for each of its fix commits too.
    pub(crate) records: Vec<usize>,
}

impl Origin {
    pub(crate) fn of(fix: &Record) -> Self {
        Self {
            repository: fix.repository.clone(),
            citation: fix.citation(),
            reference: fix.reference.clone(),
            title: fix.title.clone(),
            link: fix.link.clone(),
            tests: fix.tests.clone(),
            confidence: fix.fix_confidence(),
            records: Vec::new(),
        }
    }

    pub(crate) fn is_pull_request(&self) -> bool {
        matches!(self.reference, Reference::PullRequest(_))
    }
}

/// A function that a fix changed, or a module if the edits lie outside its functions. Its fixed
/// version is the healthy code that the edits are weighed against.
pub(crate) struct ChangedUnit {
    pub(crate) origin: usize,
    pub(crate) path: String,
    /// The function's name. `None` for a module.
    pub(crate) name: Option<String>,
    pub(crate) fixed: Snippet,
    pub(crate) buggy: Snippet,
    pub(crate) lines: EditedLines,
    /// The confidence of all its edits together.
    pub(crate) confidence: f32,
    /// The fingerprint of its first edit.
    pub(super) fingerprint: u64,
    pub(crate) occurrences: Vec<Occurrence>,
}

/// One edit, as a match of its shape.
pub(crate) struct Occurrence {
    pub(crate) fingerprint: u64,
    pub(crate) shape: Shape,
    pub(crate) identity: Identity,
    pub(crate) location: Location,
    pub(crate) lines: EditedLines,
    /// What each of the pattern's holes stands for.
    pub(crate) sketches: Vec<Vec<Sketch>>,
    /// The confidence that this edit was a mistake of its own, up to 1.
    pub(crate) confidence: f32,
}

/// Tells one match of a shape from the others in a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    /// The nodes that the holes begin with, or else the matched one, counted from the function.
    starts: Vec<usize>,
    wrong_name: Option<String>,
}

impl Identity {
    pub(crate) fn new<'t>(
        unit: Node<'t>,
        anchor: Node<'t>,
        holes: impl Iterator<Item = Option<Node<'t>>>,
        wrong_name: Option<&str>,
    ) -> Self {
        let offset = |node: Node<'_>| node.unwrapped().id().index().wrapping_sub(unit.id().index());
        let mut starts: Vec<_> = holes.flatten().map(offset).collect();
        if starts.is_empty() {
            starts.push(offset(anchor));
        }
        Self { starts, wrong_name: wrong_name.map(String::from) }
    }
}
