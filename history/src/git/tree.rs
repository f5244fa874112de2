//! Finds files in a tree.

use crate::HistoryError;
use crate::git::{ObjectId, Objects};

const MAX_LISTED_DIRECTORIES: usize = 50_000;
const MAX_TREE_BYTES: usize = 16 << 20;

/// The files below the tree `root` that are `wanted`, sorted by path. Only the directories that
/// `enters` allows are searched. Both are given whole paths.
pub(crate) fn files(
    objects: &mut Objects,
    root: ObjectId,
    enters: impl Fn(&str) -> bool,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, ObjectId)>, HistoryError> {
    let (mut files, mut pending) = (Vec::new(), vec![(String::new(), root)]);
    for _ in 0..MAX_LISTED_DIRECTORIES {
        let Some((prefix, tree)) = pending.pop() else { break };
        let [Ok(tree)] = objects.read([tree], MAX_TREE_BYTES)? else { continue };
        for ((kind, name), id) in entries(&tree, root.as_bytes().len()) {
            let path = format!("{prefix}{}", String::from_utf8_lossy(name));
            match kind {
                Kind::Tree if enters(&path) => pending.push((path + "/", id)),
                Kind::File if wanted(&path) => files.push((path, id)),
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

#[derive(Clone, Copy, PartialEq, Eq)]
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
