//! The git repository around a project.

use std::path::Path;

/// The top of the work tree that holds `path`, which must be absolute.
pub fn repository_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
