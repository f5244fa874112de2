//! Reading keys and other text, and keeping one file from being written over another.

use std::path::Path;

use mbhmpi_inspection::{Key, ProjectKey, StoreError, real_path};
use mbhmpi_python::MAX_SOURCE_BYTES;
use miette::{Report, Result, bail, miette};

use crate::files::{self, name_of};
use crate::output::inert;

/// A session holds two sources of each file, and JSON's escapes lengthen them.
const MAX_STORED_BYTES: usize = 8 * MAX_SOURCE_BYTES;

/// A path for a message.
pub(super) fn shown(path: &Path) -> String {
    inert(&name_of(path)).into_owned()
}

/// An error of the library, which may quote the user's text.
pub(super) fn failure(error: impl std::error::Error) -> Report {
    miette!("{}", inert(&error.to_string()))
}

pub(super) fn load_key(path: &Path) -> Result<Key> {
    let mut project = load(path, "key", ProjectKey::from_json)?;
    if project.is_of_project() {
        bail!("{} is the key of a whole project, which only `score` takes", shown(path));
    }
    Ok(project.keys.remove(0))
}

/// The keys `NAME.json` of a directory, in order of their names.
pub(super) fn keys_in(directory: &Path) -> Result<Vec<(String, Key)>> {
    let entries = std::fs::read_dir(directory).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| miette!("cannot read {}: {error}", shown(directory)))?;
    let mut paths = Vec::from_iter(entries.iter().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    paths.iter().map(|path| Ok((name(path), load_key(path)?))).collect()
}

pub(super) fn load<T>(
    path: &Path,
    what: &str,
    parse: fn(&str) -> Result<T, StoreError>,
) -> Result<T> {
    parse(&read_text(path, MAX_STORED_BYTES)?).map_err(|error| {
        miette!("cannot use {} as a {what}: {}", shown(path), inert(&error.to_string()))
    })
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
