//! What git ignores in a project. Workers link it, if it is large, in place of copying it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ignore::WalkBuilder;

/// The topmost ignored files and directories, by their names from `root`.
pub(crate) fn entries(root: &Path) -> Vec<String> {
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).hidden(false).ignore(false).filter_entry(|entry| {
        let is_tools = entry.file_name() == ".git" || entry.file_name() == ".mbhmpi";
        !is_tools && !entry.path().join("pyvenv.cfg").exists()
    });
    let mut unvisited = BTreeSet::new();
    for entry in walk.build().flatten() {
        unvisited.remove(entry.path());
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let children = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            unvisited.extend(children.map(|child| child.path()));
        }
    }
    let names = unvisited.iter().filter_map(|path| path.strip_prefix(root).ok()?.to_str());
    names.map(str::to_owned).collect()
}
