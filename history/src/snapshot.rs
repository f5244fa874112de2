//! Reads the product's code as it is today, against which the miner tries its operators.

use crate::git::{self, Graph, ObjectId, Objects};
use crate::product::{MAX_FILE_BYTES, is_generated, is_product, is_product_folder};
use crate::{HistoryError, Options};

/// The product's Python files at the end of the history that was read.
#[derive(Debug)]
pub struct Snapshot {
    /// As in [`crate::Fix::repository`].
    pub repository: String,
    /// Each path with its bytes, sorted by path.
    pub files: Vec<(String, Vec<u8>)>,
}

/// The files of the last commit on the main line that `options.until` allows.
pub(crate) fn locate(
    objects: &mut Objects,
    graph: &Graph,
    options: &Options,
) -> Result<Vec<(String, ObjectId)>, HistoryError> {
    let Some(commit) = graph.last_by(options.until) else { return Ok(Vec::new()) };
    let is_kept = |path: &str| !options.exclude.covers(path);
    let enters = |folder: &str| folder.split('/').all(is_product_folder) && is_kept(folder);
    git::files(objects, commit.tree, enters, |path| is_product(path) && is_kept(path))
}

pub(crate) fn read(
    objects: &mut Objects,
    repository: &str,
    located: Vec<(String, ObjectId)>,
) -> Result<Snapshot, HistoryError> {
    let mut files = Vec::new();
    for (path, id) in located {
        let [code] = objects.read([id], MAX_FILE_BYTES)?;
        files.extend(code.ok().filter(|code| !is_generated(code)).map(|code| (path, code)));
    }
    Ok(Snapshot { repository: repository.to_owned(), files })
}
