//! A file of the user's in a copy, among the modules that it imports.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::paths::real_path;

/// A file of the user's, and its place in a copy.
pub struct CopiedFile {
    pub original: PathBuf,
    /// The path from the top of the copy.
    pub(crate) relative: PathBuf,
    /// The directory that the top of the copy stands for.
    pub(crate) base: PathBuf,
    /// The file's outermost package, if it is in one.
    package: Option<PathBuf>,
}

impl CopiedFile {
    /// `path` is the file's from `root`, the directory in which the user works.
    pub fn of(root: &Path, path: &Path) -> Self {
        let original = root.join(path);
        let folder = real_path(original.parent().unwrap_or(root));
        let package =
            folder.ancestors().take_while(|outer| outer.join("__init__.py").is_file()).last();
        let (root, import_root) =
            (real_path(root), package.and_then(Path::parent).unwrap_or(&folder));
        let base = if import_root.starts_with(&root) { root } else { import_root.into() };
        let below = folder.strip_prefix(&base).unwrap_or(Path::new(""));
        let relative = below.join(original.file_name().unwrap_or("copy.py".as_ref()));
        Self { original, relative, base, package: package.map(PathBuf::from) }
    }

    pub(crate) fn is_in_package(&self) -> bool {
        self.package.is_some()
    }

    /// The directory of a copy from which Python can import the file.
    pub(crate) fn import_root(&self, copy: &Path) -> PathBuf {
        let inner = self.package.as_ref().and_then(|package| package.strip_prefix(&self.base).ok());
        copy.join(inner.unwrap_or(&self.relative).parent().unwrap_or(Path::new("")))
    }

    /// The files of its package, or the Python files beside it, as paths from `base`.
    pub(crate) fn neighbours(&self) -> impl Iterator<Item = PathBuf> {
        let folder = self.base.join(self.relative.parent().unwrap_or(Path::new("")));
        let mut walk = ignore::WalkBuilder::new(self.package.as_ref().unwrap_or(&folder));
        walk.standard_filters(false).hidden(true).max_depth(self.package.is_none().then_some(1));
        files_below(&mut walk, &self.base).into_iter().filter(|path| {
            (self.is_in_package() || path.extension().is_some_and(|ending| ending == "py"))
                && self.base.join(path).is_file()
        })
    }

    /// Copies the neighbours that `copy` lacks. They are made read-only, as no patch would carry an
    /// edit of them back.
    pub(crate) fn copy_neighbours(&self, copy: &Path) {
        for path in self.neighbours() {
            let (from, to) = (self.base.join(&path), copy.join(&path));
            // A neighbour that cannot be read is one that Python could not import either.
            let _ = File::open(&from).and_then(|file| write_like(&from, &to, file, true));
        }
    }
}

/// The files and links that `walk` finds, relative to `root`.
pub(crate) fn files_below(walk: &mut ignore::WalkBuilder, root: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &ignore::DirEntry| {
        ![".git", ".mbhmpi", "__pycache__"].map(Some).contains(&entry.file_name().to_str())
            && !entry.path().join("pyvenv.cfg").exists()
    };
    let entries = walk.filter_entry(is_own).sort_by_file_name(Ord::cmp).build().flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()));
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.into())).collect()
}

/// Makes the new file `to`, with the permissions of `model`. It fails if `to` exists.
pub(crate) fn write_like(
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
