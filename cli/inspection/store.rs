//! Reading keys, and keeping one file from being written over another.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{Key, StoreError};
use mbhmpi_python::MAX_SOURCE_BYTES;
use miette::{Result, bail, miette};

use crate::files::{self, name_of};
use crate::output::inert;

/// A session holds three sources, and JSON's escapes lengthen them.
const MAX_STORED_BYTES: usize = 8 * MAX_SOURCE_BYTES;

/// A path for a message.
pub(super) fn shown(path: &Path) -> String {
    inert(&name_of(path)).into_owned()
}

pub(super) fn load_key(path: &Path) -> Result<Key> {
    load(path, "key", Key::from_json)
}

pub(super) fn load<T>(
    path: &Path,
    what: &str,
    parse: fn(&str) -> Result<T, StoreError>,
) -> Result<T> {
    let refuse =
        |cause: String| miette!("cannot use {} as a {what}: {}", shown(path), inert(&cause));
    let bytes = files::read(path, MAX_STORED_BYTES)?;
    if bytes.len() > MAX_STORED_BYTES {
        return Err(refuse(format!("it is larger than {} MiB", MAX_STORED_BYTES >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|error| refuse(error.to_string()))?;
    parse(&text).map_err(|error| refuse(error.to_string()))
}

pub(super) fn make_directory(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|error| miette!("cannot make {}: {error}", shown(path)))
}

/// Refuses if any two of the paths, each with the name of its argument, are one file.
pub(super) fn keep_apart(paths: &[(&str, &Path)]) -> Result<()> {
    for (index, &(name, path)) in paths.iter().enumerate() {
        let is_device = path.exists() && !path.is_file();
        let same = paths[..index].iter().find(|(_, other)| identity(other) == identity(path));
        if let Some((other, _)) = same.filter(|_| !is_device) {
            bail!("{other} and {name} are both {}, and one would overwrite the other", shown(path));
        }
    }
    Ok(())
}

/// The path with its links resolved, even if the file is yet to be made.
pub(super) fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.clone())
}
