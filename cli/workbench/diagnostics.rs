//! Shows the errors and warnings of rule files.

use mbhmpi_compiler::{Diagnostic, Errors, Location};
use miette::Report;

use crate::output::inert;
use crate::snippet::Snippet;

/// All of a compiler's errors as one report.
pub(crate) fn report(Errors(errors): &Errors) -> Report {
    let mut texts: Vec<_> = errors.iter().map(describe).collect();
    if errors.len() > 1 {
        texts.push(format!("{} errors in all", errors.len()));
    }
    Report::msg(texts.join("\n\n"))
}

/// The message, the lines that it is about, and the advice.
fn describe(diagnostic: &Diagnostic) -> String {
    let mut text = quote(&diagnostic.location, &diagnostic.message);
    if let Some((location, note)) = &diagnostic.related {
        text += &format!("\n{}", quote(location, note));
    }
    if let Some(help) = &diagnostic.help {
        text += &format!("\nhelp: {}", inert(help));
    }
    text
}

fn quote(location: &Location, message: &str) -> String {
    let Location { document, span } = location;
    let line = &document.text()[document.line_at(span.start).1];
    let heading = format!("{location}: {message}");
    Snippet::new(heading, line, document.position(span.start), miette::Severity::Error).to_string()
}
