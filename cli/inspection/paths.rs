//! Paths and text files, as the inspection's commands take them.

use std::path::Path;

use mbhmpi_inspection::real_path;
use miette::{Result, bail, miette};

use crate::files::{self, name_of};
use crate::output::inert;

/// A path for a message.
pub(super) fn shown(path: &Path) -> String {
    inert(&name_of(path)).into_owned()
}

pub(super) fn read_text(path: &Path, limit: usize) -> Result<String> {
    let bytes = files::read(path, limit)?;
    if bytes.len() > limit {
        bail!("{} is larger than {} MiB", shown(path), limit >> 20);
    }
    String::from_utf8(bytes).map_err(|_| miette!("{} is not UTF-8; save it as UTF-8", shown(path)))
}

pub(super) fn make_directory(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|error| miette!("cannot make {}: {error}", shown(path)))
}

/// Refuses if any two of the paths, each with the name of its argument, are one file.
pub(super) fn keep_apart(paths: &[(&str, &Path)]) -> Result<()> {
    for (index, &(name, path)) in paths.iter().enumerate() {
        let is_device = path.exists() && !path.is_file();
        let same = paths[..index].iter().find(|(_, other)| real_path(other) == real_path(path));
        if let Some((other, _)) = same.filter(|_| !is_device) {
            bail!("{other} and {name} are both {}, and one would overwrite the other", shown(path));
        }
    }
    Ok(())
}

/// The error for an output that must be new.
pub(super) fn is_taken(path: &Path) -> miette::Report {
    miette!(
        help = "choose another directory, or remove this one",
        "{} is there already",
        shown(path)
    )
}
