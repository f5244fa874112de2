//! Shows the errors and warnings of rule files.

use mbhmpi_compiler::{Diagnostic, Errors, Location, Severity};
use miette::{Report, miette};

use crate::output::{self, inert};
use crate::snippet::Snippet;

/// All of a compiler's errors as one report.
pub(crate) fn report(Errors(errors): &Errors) -> Report {
    const SHOWN: usize = 100;
    let mut texts: Vec<_> = errors.iter().take(SHOWN).map(describe).collect();
    if errors.len() > 1 {
        texts.push(format!("{} errors in all", errors.len()));
    }
    Report::msg(texts.join("\n\n"))
}

/// Shows one finding on stderr.
pub(super) fn show(diagnostic: &Diagnostic) {
    let text = describe(diagnostic);
    output::show(&match diagnostic.severity {
        Severity::Error => miette!("{text}"),
        Severity::Warning => miette!(severity = miette::Severity::Warning, "{text}"),
    });
}

/// The message, the lines that it is about, and the advice.
fn describe(diagnostic: &Diagnostic) -> String {
    let kind = if diagnostic.severity == Severity::Warning { "warning: " } else { "" };
    let mut text = quote(&diagnostic.location, &format!("{kind}{}", diagnostic.message));
    if let Some((location, note)) = diagnostic.related.as_deref() {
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
