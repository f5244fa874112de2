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

/// Writes a file whole or not at all. A link is followed, and a replaced file keeps its mode
/// and its owner.
pub(crate) fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace_file(path, bytes.as_ref())
        .map_err(|error| miette!("cannot write {}: {error}", inert(&path.to_string_lossy())))
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe, such as /dev/stdout, cannot be replaced.
        return std::fs::write(path, bytes);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    folder.metadata()?;
    let mut draft =
        tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    draft.write_all(bytes)?;
    if let Some(metadata) = existing {
        if keep_owner(draft.as_file(), &metadata).is_err() {
            // Only root may give a file away. The draft has shown that the disk has room.
            drop(draft);
            return std::fs::write(&path, bytes);
        }
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(&path)?;
    Ok(())
}

#[cfg(unix)]
fn keep_owner(draft: &std::fs::File, original: &std::fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(draft, Some(original.uid()), Some(original.gid()))
}

#[cfg(not(unix))]
fn keep_owner(_: &std::fs::File, _: &std::fs::Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, chown};

    #[test]
    fn a_replaced_file_keeps_its_owner() {
        let file = tempfile::NamedTempFile::new().unwrap();
        // This fails for anyone but root, and then the file stays the user's own.
        let _ = chown(file.path(), Some(1234), Some(5678));
        let owner = || file.path().metadata().map(|it| (it.uid(), it.gid())).unwrap();
        let before = owner();
        super::write_file(file.path(), "new").unwrap();
        assert_eq!((owner(), std::fs::read(file.path()).unwrap()), (before, b"new".to_vec()));
    }
}
