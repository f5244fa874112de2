//! What is wrong with a rule file, and where.

use std::fmt;
use std::sync::Arc;

use mbhmpi_grammar::{Span, SyntaxError};

use crate::Document;

#[derive(Clone, Debug)]
pub struct Location {
    pub document: Arc<Document>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub help: Option<String>,
    /// The other side of a conflict, and what stands there.
    pub related: Option<Box<(Location, String)>>,
}

/// Everything that keeps a pack from compiling, by file and position.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Errors(pub Vec<Diagnostic>);

impl Document {
    pub fn at(self: &Arc<Self>, span: &Span) -> Location {
        Location { document: Arc::clone(self), span: span.clone() }
    }
}

impl Location {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let (severity, message) = (Severity::Error, message.into());
        Diagnostic { severity, location: self, message, help: None, related: None }
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }
}

impl Diagnostic {
    pub fn of_syntax(document: &Arc<Document>, error: &SyntaxError) -> Self {
        document.at(&error.span).error(&error.message).help(error.help.clone())
    }

    #[must_use]
    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    #[must_use]
    pub(crate) fn related(self, location: Location, note: &str) -> Self {
        Self { related: Some((location, note.to_owned()).into()), ..self }
    }
}

/// `file:line:column`, or only the file if there is no text to point into.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.document.path().display())?;
        if self.document.text().is_empty() {
            return Ok(());
        }
        let position = self.document.position(self.span.start);
        write!(f, ":{}:{}", position.line, position.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)?;
        if let Some((location, note)) = self.related.as_deref() {
            write!(f, "\n  {location}: {note}")?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}
