//! Paths, as the file system resolves them and as keys spell them.

use std::path::{Path, PathBuf};

pub(crate) use mbhmpi_project::names::name_of;

/// The path with its links resolved, even if the file is yet to be made.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = |existing: &Path| {
        let rest = path.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.clone())
}

/// Whether the relative `path`, or one of its directories below `root`, is a link.
pub(crate) fn is_linked(root: &Path, path: &Path) -> bool {
    path.ancestors().any(|part| part != Path::new("") && root.join(part).is_symlink())
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
