//! Files that a command is asked to write, checked before minutes of work go into them.

use std::path::Path;

use miette::{Result, bail};

use crate::files;
use crate::output::inert;

/// No output of ours is larger, and whoever recognises one needs no more of it.
const MAX_READ_BYTES: usize = 256 << 20;

/// Refuses a path that cannot be written, or whose file may be a person's work.
///
/// A file may be replaced only if it is empty or `is_earlier_output` knows its bytes for what this
/// command writes. `what` names that output, as in "a compiled pack".
pub(crate) fn check(
    path: &Path,
    what: &str,
    is_earlier_output: impl FnOnce(&[u8]) -> bool,
) -> Result<()> {
    let name = inert(&path.to_string_lossy()).into_owned();
    if path.is_dir() {
        bail!("cannot write {name}: it is a directory");
    }
    if path.parent().is_some_and(|folder| !Path::new(".").join(folder).is_dir()) {
        bail!("cannot write {name}: its directory does not exist");
    }
    // A device or a pipe holds nothing to lose, and /dev/stdout may be a file of the shell's.
    if !path.is_file() || path.starts_with("/dev/stdout") || path.starts_with("/dev/fd") {
        return Ok(());
    }
    let bytes = files::read(path, MAX_READ_BYTES)?;
    if !bytes.is_empty() && !is_earlier_output(&bytes) {
        bail!(
            help = "choose another name, or remove that file first",
            "{name} is not {what}, and would be overwritten"
        );
    }
    Ok(())
}
