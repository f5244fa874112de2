//! Everything that leaves the process: data on stdout, messages on stderr, whole files.
//!
//! Whatever is written here for a person, or as JSON, is escaped on its way. So no caller can let
//! a user's text turn a line round, or give GitHub Actions a command.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use miette::{Diagnostic, Report, Result, miette};

use crate::escaping;

/// Whether the reader of stdout has seen enough, as `head` does. That is no error, since a command
/// must still come to its exit code, which may be an answer.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Ends a command quietly, and with success.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("stdout is closed")]
pub(crate) struct ClosedPipe;

/// Chooses how errors look. Lines are never wrapped, so that a path in one can be copied whole.
pub(crate) fn set_up() -> Result<()> {
    Ok(miette::set_hook(Box::new(|_| {
        Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())
    }))?)
}

/// Writes data to stdout, byte for byte. Only a terminal gets invisible characters spelled out.
pub(crate) fn data(bytes: impl AsRef<[u8]>) -> Result<()> {
    let stdout = io::stdout().lock();
    if !stdout.is_terminal() {
        return write_flushed(stdout, bytes.as_ref());
    }
    let text = String::from_utf8_lossy(bytes.as_ref()).replace("\r\n", "\n");
    // The Markdown report has word joiners of its own, and may be copied from the terminal.
    write_flushed(stdout, escaping::visible(&text, "\n\t\u{2060}").as_bytes())
}

/// Writes one line of JSON to stdout.
pub(crate) fn json(value: &impl serde::Serialize) -> Result<()> {
    json_lines(&(serde_json::to_string(value).map_err(Report::msg)? + "\n"))
}

/// Writes whole lines of JSON to stdout.
pub(crate) fn json_lines(lines: &str) -> Result<()> {
    data(escaping::for_json(lines).as_bytes())
}

/// Writes text for a person to stdout. Its colours are dropped in a pipe and under `NO_COLOR`.
pub(crate) fn styled(text: impl AsRef<str>) -> Result<()> {
    write_flushed(anstream::stdout().lock(), escaping::for_person(text.as_ref()).as_bytes())
}

/// Whether stdout goes to a file, and so neither to a terminal nor to a CI server's log.
pub(crate) fn is_redirected_to_file() -> bool {
    Path::new("/dev/stdout").is_file()
}

/// Ends a long listing that nobody reads any more. It is not for a command that can answer no.
pub(crate) fn stop_if_closed() -> Result<()> {
    if IS_CLOSED.load(Ordering::Relaxed) { Err(ClosedPipe.into()) } else { Ok(()) }
}

fn write_flushed(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.map_err(|error| miette!("cannot write to stdout: {error}")),
    }
}

/// Writes a line of progress or advice to stderr.
pub(crate) fn note(message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}", escaping::for_person(&message.to_string()));
}

/// Shows an error or a warning on stderr.
pub(crate) fn show(report: &Report) {
    note(format_args!("{report:?}"));
}

/// A user's text as a part of a message: its invisible characters are spelled out, so that it
/// cannot set colours of its own, and it holds no `##[` for GitHub Actions to obey.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    match escaping::visible(text, "\n\t") {
        Cow::Borrowed(text) if !text.contains("##[") => text.into(),
        _ => escaping::visible(&text.replace("\r\n", "\n"), "\n\t").replace("##[", r"##\[").into(),
    }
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
