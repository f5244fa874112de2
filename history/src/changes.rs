//! What differs between two states of the repository around a directory, for `--diff` and
//! `scan --like`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use mbhmpi_project::is_python_script;
use similar::{Algorithm, DiffTag};

use crate::git::{self, Git, ObjectId};
use crate::{FilePair, HistoryError};

/// No command reads a Python file past this size, so its later lines cannot matter.
const MAX_READ_BYTES: u64 = 16 << 20;

/// Each changed Python file, relative to the root, with its changed lines as they are afterwards.
pub type Changes = BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>;

/// The lines that changed below `root`. A deletion counts for the line before it.
///
/// With a reference, that is what the work tree has changed since it parted from there, with the
/// files that git does not track yet. With a range `A..B`, it is what `B` has changed since it
/// parted from `A`.
pub fn changed_lines(root: &Path, reference_or_range: &str) -> Result<Changes, HistoryError> {
    let git = Git::around(root);
    let (mut files, end) = since_parting(&git, reference_or_range, ".")?;
    files.retain(|file| file.path.ends_with(".py") || is_python_script(&root.join(&file.path)));
    let mut changes = Changes::new();
    for Difference { path, old, new, .. } in files {
        let new = match end {
            Some(_) => new.map(|id| blob(&git, id)).transpose()?,
            None => in_work_tree(&root.join(&path))?,
        };
        let Some(new) = new else { continue };
        let old = old.map(|id| blob(&git, id)).transpose()?;
        let lines = differing_lines(&old.unwrap_or_default(), &new);
        if !lines.is_empty() {
            changes.insert(path.into(), lines);
        }
    }
    Ok(changes)
}

/// A file that was added, deleted, modified or renamed. Paths are relative to the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: PathBuf,
    /// The same as `path`, unless the file was renamed.
    pub old_path: PathBuf,
    /// `None` where there was no file.
    pub old: Option<Vec<u8>>,
}

/// The files of any type in the change that [`changed_lines`] describes.
pub fn changed_files(
    root: &Path,
    reference_or_range: &str,
) -> Result<Vec<ChangedFile>, HistoryError> {
    let git = Git::around(root);
    let changed = |Difference { path, old_path, old, .. }| {
        let old = old.map(|id| blob(&git, id)).transpose()?;
        Ok(ChangedFile { path: path.into(), old_path: old_path.into(), old })
    };
    since_parting(&git, reference_or_range, ".")?.0.into_iter().map(changed).collect()
}

/// The paths below `root` that git tracks, relative to it.
pub fn tracked_files(root: &Path) -> Result<Vec<PathBuf>, HistoryError> {
    let listing = Git::around(root).run(&["ls-files", "-z"])?;
    Ok(listing.split_terminator('\0').map(PathBuf::from).collect())
}

/// The `B` of `A..B` or `A...B`, if `text` is a range.
pub fn range_end(text: &str) -> Option<&str> {
    range(text).map(|(_, end)| end)
}

/// The file at `path`, relative to `root`, as it is in `revision`.
pub fn file_at(root: &Path, revision: &str, path: &Path) -> Result<Vec<u8>, HistoryError> {
    let git = Git::around(root);
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    git.bytes(git.command(&["cat-file", "blob", &format!("{}:./{path}", git.commit(revision)?)]))
}

/// Writes what `revision` has below `root` into `destination`. The repository stays as it is.
pub fn export_tree(root: &Path, revision: &str, destination: &Path) -> Result<(), HistoryError> {
    let git = Git::around(root);
    let tree = git.run(&["rev-parse", "--verify", &format!("{}:./", git.commit(revision)?)])?;
    let repository = git.run(&["rev-parse", "--absolute-git-dir"])?;
    let scratch = tempfile::tempdir().map_err(HistoryError::file(&std::env::temp_dir()))?;
    std::fs::create_dir_all(destination).map_err(HistoryError::file(destination))?;
    let export = Git::around(destination);
    for arguments in [&["read-tree", &tree][..], &["checkout-index", "--all", "--force"]] {
        let mut command =
            export.command(&[&["-c", "core.sparseCheckout=false"], arguments].concat());
        command.env("GIT_DIR", &repository).env("GIT_WORK_TREE", ".");
        command.env("GIT_INDEX_FILE", scratch.path().join("index"));
        export.output(command)?;
    }
    Ok(())
}

/// One commit, or a range of them, as the Python files that it modified.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The shortened id of its last commit.
    pub id: String,
    pub title: String,
    /// The top of the work tree, to which the files' paths are relative.
    pub top: PathBuf,
    pub files: Vec<FilePair>,
}

impl Patch {
    /// A merge counts with all that it brought to its first parent.
    pub fn read(directory: &Path, revision_or_range: &str) -> Result<Self, HistoryError> {
        let git = Git::around(directory);
        let (start, end) = range(revision_or_range).unzip();
        let end = end.unwrap_or(revision_or_range);
        let commit = git.commit(end)?;
        let base = match start {
            Some(start) => merge_base(&git, start, end)?,
            None => {
                git.resolve(&format!("{commit}^"))?.ok_or(HistoryError::NoParent(end.into()))?
            }
        };
        let mut files = Vec::new();
        for Difference { path, old, new, .. } in
            differences(&git, base, Some(commit), "--no-relative", ":/*.py")?
        {
            if let Some((old, new)) = old.zip(new) {
                files.push(FilePair::new(path, blob(&git, old)?, blob(&git, new)?));
            }
        }
        let id = commit.to_string();
        let title = git.run(&["rev-list", "-1", "--format=%s", &id, "--"])?;
        Ok(Self {
            id: format!("{id:.7}"),
            title: title.lines().nth(1).unwrap_or_default().to_owned(),
            top: git.run(&["rev-parse", "--show-toplevel"])?.into(),
            files,
        })
    }
}

/// The ends of a range. As in git, one that is left out is `HEAD`.
fn range(text: &str) -> Option<(&str, &str)> {
    let (start, end) = text.split_once("...").or_else(|| text.split_once(".."))?;
    let [start, end] = [start, end].map(|name| if name.is_empty() { "HEAD" } else { name });
    Some((start, end))
}

/// The differences below the root that `pathspec` matches, and the end of the range if it is one.
fn since_parting(
    git: &Git,
    reference_or_range: &str,
    pathspec: &str,
) -> Result<(Vec<Difference>, Option<ObjectId>), HistoryError> {
    let (start, end) = range(reference_or_range).unzip();
    let base = merge_base(git, start.unwrap_or(reference_or_range), end.unwrap_or("HEAD"))?;
    let end = end.map(|end| git.commit(end)).transpose()?;
    let mut files = differences(git, base, end, "--relative", pathspec)?;
    if end.is_none() {
        let untracked =
            git.run(&["ls-files", "--others", "--exclude-standard", "-z", "--", pathspec])?;
        let new = |path: &str| Difference {
            path: path.into(),
            old_path: path.into(),
            old: None,
            new: None,
        };
        files.extend(untracked.split_terminator('\0').map(new));
    }
    Ok((files, end))
}

fn merge_base(git: &Git, one: &str, other: &str) -> Result<ObjectId, HistoryError> {
    let cause = match git.run(&["merge-base", "--end-of-options", one, other]) {
        Ok(id) => return ObjectId::from_hex(&id).ok_or(HistoryError::UnknownCommit(id)),
        Err(HistoryError::Git { message, .. }) if message.is_empty() => {
            format!("it has no commit in common with {other}")
        }
        Err(HistoryError::Git { message, .. }) => message,
        Err(error) => return Err(error),
    };
    Err(HistoryError::NoMergeBase { reference: one.to_owned(), cause })
}

/// A path that differs. A link or a submodule has no blob here.
struct Difference {
    path: String,
    old_path: String,
    old: Option<ObjectId>,
    new: Option<ObjectId>,
}

/// The files in which `end`, or else the work tree, differs from `base`.
fn differences(
    git: &Git,
    base: ObjectId,
    end: Option<ObjectId>,
    relativity: &str,
    pathspec: &str,
) -> Result<Vec<Difference>, HistoryError> {
    let ends: Vec<_> = [Some(base), end].into_iter().flatten().map(|id| id.to_string()).collect();
    let mut command = git.command(&["diff", "--raw", "--no-abbrev", "-z", "-M", relativity]);
    command.args(ends).args(["--", pathspec]);
    let listing = git.output(command)?;
    // An entry is `:MODE MODE ID ID STATUS`, a path, and for a renaming the new path.
    let (mut words, mut files) = (listing.split_terminator('\0'), Vec::new());
    while let (Some(entry), Some(old_path)) = (words.next(), words.next()) {
        let is_renaming = entry.rsplit(' ').next().is_some_and(|status| status.starts_with('R'));
        let path = if is_renaming { words.next().unwrap_or(old_path) } else { old_path };
        if let Some(git::Difference { path, old, new }) = git::Difference::parse(entry, path.into())
        {
            files.push(Difference { path, old_path: old_path.into(), old, new });
        }
    }
    Ok(files)
}

fn blob(git: &Git, id: ObjectId) -> Result<Vec<u8>, HistoryError> {
    git.bytes(git.command(&["cat-file", "blob", &id.to_string()]))
}

/// `None` for what is no file: a submodule, a dangling link, or a path outside a sparse checkout.
fn in_work_tree(path: &Path) -> Result<Option<Vec<u8>>, HistoryError> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    path.is_file().then(read).transpose().map_err(HistoryError::file(path))
}

/// Compares without line ends, which git may have converted on checkout.
fn differing_lines(old: &[u8], new: &[u8]) -> Vec<RangeInclusive<usize>> {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old, &new)
        .into_iter()
        .filter(|edit| edit.tag() != DiffTag::Equal);
    edits
        .map(|edit| edit.new_range())
        .map(|lines| (lines.start + 1).min(lines.end).max(1)..=lines.end.max(1))
        .collect()
}
