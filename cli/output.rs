//! Everything that leaves the process: data on stdout, messages on stderr, whole files.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use miette::{Diagnostic, Report, Result, miette};

/// The reader of stdout has seen enough, as `head` does. The command ends quietly.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("stdout is closed")]
pub(crate) struct ClosedPipe;

/// Chooses how errors look. Lines are never wrapped, so that a path in one can be copied whole.
pub(crate) fn set_up() -> Result<()> {
    Ok(miette::set_hook(Box::new(|_| {
        Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())
    }))?)
}

/// Writes data to stdout, byte for byte.
pub(crate) fn data(bytes: impl AsRef<[u8]>) -> Result<()> {
    write_flushed(io::stdout().lock(), bytes.as_ref())
}

/// Writes one line of JSON to stdout.
pub(crate) fn json(value: &impl serde::Serialize) -> Result<()> {
    data(serde_json::to_string(value).map_err(Report::msg)? + "\n")
}

/// Writes text for a person to stdout. Its colours are dropped in a pipe and under `NO_COLOR`.
pub(crate) fn styled(text: impl AsRef<str>) -> Result<()> {
    write_flushed(anstream::stdout().lock(), text.as_ref().as_bytes())
}

/// Lets a command go on when its reader has left, for one whose exit code is an answer.
pub(crate) fn unless_closed(written: Result<()>) -> Result<()> {
    written.or_else(|error| if error.is::<ClosedPipe>() { Ok(()) } else { Err(error) })
}

fn write_flushed(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => miette!("cannot write to stdout: {error}"),
    })
}

/// Writes a line of progress or advice to stderr.
pub(crate) fn note(message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Shows an error or a warning on stderr.
pub(crate) fn show(report: &Report) {
    note(format_args!("{report:?}"));
}

/// A user's text with its control characters made visible, so that it cannot drive the terminal.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    let drives_terminal = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(drives_terminal) {
        return text.into();
    }
    let visible =
        |c: char| if drives_terminal(c) { c.escape_default().collect() } else { String::from(c) };
    text.replace("\r\n", "\n").chars().map(visible).collect::<String>().into()
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A progress bar on stderr, hidden when that is not a terminal.
pub(crate) fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
    ProgressBar::new(length).with_style(style.expect("the template is well formed"))
}

/// Writes a file whole or not at all.
pub(crate) fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    mbhmpi_project::write_whole(path, bytes).map_err(report)
}

/// A library's error as the terminal may show it.
pub(crate) fn report(error: impl Display) -> Report {
    miette!("{}", inert(&error.to_string()))
}
