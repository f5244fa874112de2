//! Where a project begins, and which larger projects it is a part of.

use std::path::Path;

use crate::names::name_of;
use crate::repository::{is_ignored, is_repository_top, repository_top};
use crate::sources::Members;

/// A folder that has one of these is where a project is built, or where its tests are run.
#[rustfmt::skip]
const MARKERS: [&str; 7] = [
    "pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "manage.py",
    "mbhmpi-accepted.toml", ".mbhmpi/results.sqlite",
];

/// The root of the nearest project at or above `folder`, which must be absolute.
///
/// A repository is no project of what it ignores, as pyenv's is none of the Pythons in it.
pub(crate) fn project_root(folder: &Path) -> Option<&Path> {
    let root = folder.ancestors().find(|above| is_root(above))?;
    (root == folder || is_marked(root) || !is_ignored(folder)).then_some(root)
}

/// Whether a project begins at `folder`.
pub fn is_root(folder: &Path) -> bool {
    is_marked(folder) || is_repository_top(folder)
}

fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).is_file())
        || folder.join("setup.py").is_file() && !folder.join("__init__.py").exists()
}

/// The folders above `root` whose tools it shares, nearest first: those in its repository, and a
/// workspace that lists it as a member.
pub fn enclosing_workspaces(root: &Path) -> impl Iterator<Item = &Path> {
    let top = repository_top(root);
    root.ancestors().skip(1).filter(move |folder| {
        let is_member = |path| Members::listed_in(folder).has(&name_of(path));
        top.is_some_and(|top| folder.starts_with(top))
            || root.strip_prefix(folder).is_ok_and(is_member)
    })
}
