//! One of the author's edits, and what can become of it.

/// A function, or a statement outside any, that the author changed, added, moved or deleted.
#[derive(Clone, Debug)]
pub struct Edit {
    /// An index into the files that the patch was made of.
    pub file: usize,
    /// The line in the repaired file.
    pub line: usize,
    /// What it defines, such as `Stack.pop`. `None` for a statement that defines nothing.
    pub name: Option<String>,
    /// The clean code and the author's, without their indentation. Either may be empty.
    pub before: String,
    pub after: String,
    /// The line at which `before` begins in the clean file, and `after` in the repaired one.
    pub first_lines: [usize; 2],
    /// Why the edit is held back. `None` if it is applied.
    pub reason: Option<String>,
    /// Whether a missed fault could not be taken out of `after`.
    pub holds_fault: bool,
    /// The faults that the edit may depend on, each as a file and a mutation of it.
    pub(super) faults: Vec<(usize, usize)>,
    /// Whether the edit is an import that only adds new names.
    pub(super) only_adds: bool,
}

/// What becomes of an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    Drop,
    Take,
    /// This text, with its indentation, takes the place of both versions.
    Settle(String),
}

/// Why some resolutions give no usable file.
#[derive(Debug, thiserror::Error)]
pub enum BrokenFile {
    #[error("it would not be Python, at {1}")]
    Syntax(usize, mbhmpi_python::SourceError),
    #[error("it would leave `{1}` undefined")]
    Undefined(usize, String),
}

impl BrokenFile {
    pub fn file(&self) -> usize {
        let (Self::Syntax(file, _) | Self::Undefined(file, _)) = self;
        *file
    }
}
