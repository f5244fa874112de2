//! Copies of the user's package or project, in which a mutant can be run.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot copy {}: {}", .0.display(), .1)]
pub struct CopyError(PathBuf, io::Error);

/// The path with its links resolved, even if the file is yet to be made.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.clone())
}

/// A file of the user's, and its place in a copy.
pub struct Placed {
    pub original: PathBuf,
    /// Below the top of the copy.
    pub relative: PathBuf,
    /// The directory that the top of the copy stands for.
    base: PathBuf,
    /// Its outermost package, if it is in one.
    package: Option<PathBuf>,
}

impl Placed {
    pub fn of(original: &Path) -> Self {
        let folder =
            real_path(original.parent().filter(|it| *it != Path::new("")).unwrap_or(".".as_ref()));
        let package = folder.ancestors().take_while(|it| it.join("__init__.py").is_file()).last();
        let import_root = package.and_then(Path::parent).unwrap_or(&folder);
        let here = real_path(Path::new("."));
        let base = if import_root.starts_with(&here) { here } else { import_root.into() };
        let below = folder.strip_prefix(&base).unwrap_or(Path::new(""));
        let relative = below.join(original.file_name().unwrap_or("copy.py".as_ref()));
        Self { original: original.into(), relative, base, package: package.map(PathBuf::from) }
    }

    /// The directory of a copy from which Python can import the file.
    pub(crate) fn import_root(&self, copy: &Path) -> PathBuf {
        let inner = self.package.as_ref().and_then(|it| it.strip_prefix(&self.base).ok());
        copy.join(inner.unwrap_or(&self.relative).parent().unwrap_or(Path::new("")))
    }

    /// Copies the rest of its package, or the Python files beside it, where `copy` lacks them. They
    /// are made read-only, as no patch would carry an edit of them back.
    pub fn copy_neighbours(&self, copy: &Path) {
        let folder = self.base.join(self.relative.parent().unwrap_or(Path::new("")));
        let mut walk = ignore::WalkBuilder::new(self.package.as_ref().unwrap_or(&folder));
        walk.standard_filters(false).hidden(true).max_depth(self.package.is_none().then_some(1));
        let is_needed = |path: &PathBuf| {
            self.package.is_some() || path.extension().is_some_and(|it| it == "py")
        };
        for path in files(&mut walk, &self.base).into_iter().filter(is_needed) {
            // A neighbour that cannot be read is one that Python could not import either.
            let _ = copy_file(&self.base.join(&path), &copy.join(&path), true);
        }
    }
}

/// The files below `root` that .gitignore does not list, relative to it.
pub(crate) fn project_files(root: &Path) -> Vec<PathBuf> {
    files(ignore::WalkBuilder::new(root).hidden(false).require_git(false), root)
}

/// Every file below `root`, relative to it.
pub fn all_files(root: &Path) -> Vec<PathBuf> {
    files(ignore::WalkBuilder::new(root).standard_filters(false), root)
}

fn files(walk: &mut ignore::WalkBuilder, root: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &ignore::DirEntry| {
        ![".git", ".mbhmpi", "__pycache__"].map(Some).contains(&entry.file_name().to_str())
            && !entry.path().join("pyvenv.cfg").exists()
    };
    let entries = walk.filter_entry(is_own).sort_by_file_name(Ord::cmp).build().flatten();
    let files =
        entries.filter(|it| it.file_type().is_some_and(|it| it.is_file() || it.is_symlink()));
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.into())).collect()
}

/// Copies `files` from below `root`, each with the content that `instead` gives, or else its own.
/// All are written alike and in order, so that their times tell nothing.
pub fn write_copy<'a>(
    root: &Path,
    files: &[PathBuf],
    copy: &Path,
    instead: impl Fn(&Path) -> Option<&'a [u8]>,
) -> Result<(), CopyError> {
    for path in files {
        let (from, to) = (root.join(path), copy.join(path));
        let written = match instead(path) {
            Some(bytes) => write_like(&from, &to, bytes, false),
            None => copy_file(&from, &to, false),
        };
        written.map_err(|error| CopyError(path.clone(), error))?;
    }
    Ok(())
}

fn copy_file(from: &Path, to: &Path, is_read_only: bool) -> io::Result<()> {
    if to.symlink_metadata().is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    if let Some(target) = from.read_link().ok().filter(|_| !is_read_only) {
        std::fs::create_dir_all(to.parent().unwrap_or(to))?;
        return std::os::unix::fs::symlink(target, to);
    }
    if from.is_file() { write_like(from, to, File::open(from)?, is_read_only) } else { Ok(()) }
}

fn write_like(
    model: &Path,
    to: &Path,
    mut content: impl io::Read,
    is_read_only: bool,
) -> io::Result<()> {
    std::fs::create_dir_all(to.parent().unwrap_or(to))?;
    let mut file = File::create_new(to)?;
    io::copy(&mut content, &mut file)?;
    let mut permissions = model.metadata()?.permissions();
    if is_read_only {
        permissions.set_readonly(true);
    }
    file.set_permissions(permissions)
}
