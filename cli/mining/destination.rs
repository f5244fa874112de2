//! Refuses a file that could not be written, before minutes of work go into it.

use std::path::Path;

use miette::{Result, bail};

use crate::output::inert;

pub(super) fn check<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let name = inert(&path.to_string_lossy()).into_owned();
    if path.is_dir() {
        bail!("cannot write {name}: it is a directory");
    }
    if path.parent().is_some_and(|folder| !Path::new(".").join(folder).is_dir()) {
        bail!("cannot write {name}: its directory does not exist");
    }
    let Ok(existing) = path.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        bail!(help = "choose another name", "{name} is an input, and would be overwritten");
    }
    Ok(())
}
