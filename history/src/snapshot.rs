//! Reads the product's code as it is today, against which the miner tries its operators.

use crate::git::{Graph, ObjectId, Objects, product_files};
use crate::product::{MAX_FILE_BYTES, is_generated};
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
    let mut line = std::iter::successors(graph.history().last(), |&commit| graph[commit].parent(0));
    match line.find(|&commit| options.until.is_none_or(|until| graph[commit].date <= until)) {
        Some(commit) => product_files(objects, graph[commit].tree, &options.exclude.set),
        None => Ok(Vec::new()),
    }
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
