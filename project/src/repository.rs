//! The git repository around a project.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The top of the work tree that holds `path`, which must be absolute.
pub fn repository_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_repository_top(folder))
}

pub(crate) fn is_repository_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The files below `folder` that git's index lists, by their paths from there. There are none
/// where git cannot read a repository.
pub(crate) fn tracked_files(folder: &Path) -> Vec<PathBuf> {
    let listing = git(folder, &["ls-files", "-z"]).map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing).split_terminator('\0').map(PathBuf::from).collect()
}

/// Whether git ignores `folder`, and tracks nothing in it.
pub(crate) fn is_ignored(folder: &Path) -> bool {
    git(folder, &["check-ignore", "-q", "."]).is_some_and(|output| output.status.success())
}

fn git(folder: &Path, arguments: &[&str]) -> Option<Output> {
    let mut git = Command::new("git");
    // Inside a git hook these are set, and would lead to another repository.
    for variable in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    git.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder);
    git.stdin(Stdio::null()).output().ok()
}
