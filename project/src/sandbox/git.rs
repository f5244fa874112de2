//! A git directory for the copy, which answers as the real one does and shares only its objects.
//!
//! gitrepository-layout(5) describes the files.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::{Entries, Entry, children};

/// Files that tie a git directory to other work trees, or to a process that is running there.
const LEFT_OUT: [&str; 7] =
    ["worktrees", "commondir", "gitdir", "locked", "config.worktree", "index.lock", "gc.pid"];

/// The copy's files have the sizes and times that the index knows, but other inodes. Its work tree
/// is the directory above, wherever that of the original is.
const SETTINGS: &str =
    "\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false\n\tbare = false\n";

/// The git directory that `.git` is or names, and the one that it shares with other work trees.
pub(super) fn directories(dot_git: &Path) -> Option<[PathBuf; 2]> {
    let named_in = |file: &Path, prefix: &str| {
        let text = fs::read_to_string(file).ok()?;
        file.parent()?.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
    };
    let own = match dot_git.is_dir() {
        true => dot_git.canonicalize().ok()?,
        false => named_in(dot_git, "gitdir:")?,
    };
    Some([named_in(&own.join("commondir"), "").unwrap_or_else(|| own.clone()), own])
}

/// Adds a git directory at `copy`, for the work tree that has `dot_git`.
pub(super) fn add(dot_git: &Path, copy: &Path, entries: &mut Entries) {
    let Some([common, own]) = directories(dot_git) else { return };
    add_directory(&common, copy, entries);
    if own != common {
        entries.remove(&copy.join("index"));
        add_directory(&own, copy, entries);
    }
    let mut config = fs::read(common.join("config")).unwrap_or_default();
    config.extend(fs::read(own.join("config.worktree")).unwrap_or_default());
    config.extend(SETTINGS.bytes());
    if !dot_git.is_dir() {
        config.extend(b"\tworktree = ..\n");
    }
    entries.insert(copy.join("config"), Entry::Text(config));
}

fn add_directory(original: &Path, copy: &Path, entries: &mut Entries) {
    entries.insert(copy.to_owned(), Entry::Directory);
    for (child, metadata) in children(original) {
        let name = child.file_name().unwrap_or_default();
        let place = copy.join(name);
        if name == "objects" {
            let alternate = [child.as_os_str().as_encoded_bytes(), b"\n"].concat();
            entries.insert(place.join("info/alternates"), Entry::Text(alternate));
            entries.extend([place.join("info"), place].map(|folder| (folder, Entry::Directory)));
        } else if name == "modules" || LEFT_OUT.iter().any(|left_out| name == *left_out) {
            // Each submodule's `.git` becomes a directory of its own.
        } else if metadata.is_file() {
            entries.insert(place, Entry::File(child));
        } else if ["refs", "reftable", "logs", "info"].iter().any(|known| name == *known) {
            add_tree(&child, &place, entries);
        } else if child.is_dir() {
            // Hooks, and the stores of extensions such as LFS, which may be large.
            entries.insert(place, Entry::Link(child));
        }
    }
}

fn add_tree(original: &Path, copy: &Path, entries: &mut Entries) {
    entries.insert(copy.to_owned(), Entry::Directory);
    for (child, metadata) in children(original) {
        let place = copy.join(child.file_name().unwrap_or_default());
        match metadata.is_dir() {
            true => add_tree(&child, &place, entries),
            false => drop(entries.insert(place, Entry::File(child))),
        }
    }
}
