//! Compares two trees, entering only the directories that may hold the product's code.

use std::collections::HashMap;

use globset::GlobSet;

use crate::git::{ObjectId, Objects};
use crate::product::{is_product_directory, is_product_file};
use crate::{HistoryError, Skip};

/// A change to more files is a sweep, such as a renaming, whatever its title says.
const MAX_FILES: usize = 10;
const MAX_DIRECTORIES: usize = 1000;
const MAX_LISTED_DIRECTORIES: usize = 50_000;
const MAX_TREE_BYTES: usize = 16 << 20;

pub(crate) struct Modification {
    pub(crate) path: String,
    /// Before and after.
    pub(crate) blobs: (ObjectId, ObjectId),
}

/// The product's Python files that are in both trees and differ, sorted by path.
pub(crate) fn modifications(
    objects: &mut Objects,
    roots: (ObjectId, ObjectId),
    exclude: &GlobSet,
) -> Result<Result<Vec<Modification>, Skip>, HistoryError> {
    let id_length = roots.0.as_bytes().len();
    let mut files = Vec::new();
    let mut pending = vec![(String::new(), roots)];
    for _ in 0..MAX_DIRECTORIES {
        let Some((prefix, trees)) = pending.pop() else {
            files.sort_by(|a: &Modification, b| a.path.cmp(&b.path));
            return Ok(Ok(files));
        };
        let (before, after) = match objects.read([trees.0, trees.1], MAX_TREE_BYTES)? {
            [Ok(before), Ok(after)] => (before, after),
            [Err(reason), _] | [_, Err(reason)] => return Ok(Err(reason)),
        };
        let before: HashMap<_, _> = entries(&before, id_length).collect();
        for (key, new) in entries(&after, id_length) {
            let Some(&old) = before.get(&key).filter(|&&old| old != new) else { continue };
            let (kind, name) = (key.0, String::from_utf8_lossy(key.1));
            let path = format!("{prefix}{name}");
            match kind {
                _ if exclude.is_match(&path) => {}
                Kind::Tree if is_product_directory(&name) => pending.push((path + "/", (old, new))),
                Kind::File if is_product_file(&name) => {
                    files.push(Modification { path, blobs: (old, new) });
                }
                _ => {}
            }
        }
        if files.len() > MAX_FILES {
            break;
        }
    }
    Ok(Err(Skip::TooLarge))
}

/// The product's Python files below the tree `root`, sorted by path.
pub(crate) fn product_files(
    objects: &mut Objects,
    root: ObjectId,
    exclude: &GlobSet,
) -> Result<Vec<(String, ObjectId)>, HistoryError> {
    let (mut files, mut pending) = (Vec::new(), vec![(String::new(), root)]);
    for _ in 0..MAX_LISTED_DIRECTORIES {
        let Some((prefix, tree)) = pending.pop() else { break };
        let [Ok(tree)] = objects.read([tree], MAX_TREE_BYTES)? else { continue };
        for ((kind, name), id) in entries(&tree, root.as_bytes().len()) {
            let name = String::from_utf8_lossy(name);
            let path = format!("{prefix}{name}");
            match kind {
                _ if exclude.is_match(&path) => {}
                Kind::Tree if is_product_directory(&name) => pending.push((path + "/", id)),
                Kind::File if is_product_file(&name) => files.push((path, id)),
                _ => {}
            }
        }
    }
    files.sort();
    Ok(files)
}

/// The file at `path` below the tree `root`, if there is one and the clone has the trees to it.
pub(crate) fn blob_at(
    objects: &mut Objects,
    root: ObjectId,
    path: &str,
) -> Result<Option<ObjectId>, HistoryError> {
    let mut id = root;
    for name in path.split('/') {
        let [Ok(tree)] = objects.read([id], MAX_TREE_BYTES)? else { return Ok(None) };
        match entries(&tree, root.as_bytes().len()).find(|(key, _)| key.1 == name.as_bytes()) {
            Some((_, child)) => id = child,
            None => return Ok(None),
        }
    }
    Ok(Some(id))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Tree,
    File,
    LinkOrSubmodule,
}

/// A tree is a run of `MODE NAME\0ID`, with the mode in octal and the id in raw bytes.
fn entries(mut tree: &[u8], id_length: usize) -> impl Iterator<Item = ((Kind, &[u8]), ObjectId)> {
    std::iter::from_fn(move || {
        let (mode, rest) = tree.split_at(tree.iter().position(|&byte| byte == b' ')?);
        let (name, rest) = rest[1..].split_at(rest[1..].iter().position(|&byte| byte == 0)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        tree = rest;
        let kind = match mode {
            b"40000" | b"040000" => Kind::Tree,
            [b'1', b'0', ..] => Kind::File,
            _ => Kind::LinkOrSubmodule,
        };
        Some(((kind, name), ObjectId::from_bytes(id)?))
    })
}
