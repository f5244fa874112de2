//! Finding the Python files below a folder.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ignore::{DirEntry, WalkBuilder};
use regex::bytes::Regex;

use crate::names::name_of;
use crate::repository::{repository_top, tracked_files};

/// An ignored folder may be huge, and is searched only to tell the user that it holds Python.
const MAX_IGNORED_ENTRIES: usize = 1000;

/// The `.py` files and Python scripts below a folder, by their names from there. Hidden files and
/// installed packages are not among them.
#[derive(Default)]
pub(crate) struct PythonFiles {
    /// The files that git tracks or does not ignore.
    pub(crate) names: BTreeSet<String>,
    /// The other files, or some of them if they are many.
    pub(crate) ignored: BTreeSet<String>,
    /// The folders that have a pyproject.toml, a setup.cfg or a setup.py.
    pub(crate) projects: BTreeSet<String>,
    pub(crate) unreadable: Vec<Unreadable>,
}

/// A folder that cannot be listed, or a Python file whose name cannot be stored.
pub struct Unreadable {
    pub name: String,
    pub cause: String,
}

impl Unreadable {
    /// The same, named from the folder in which `folder` is.
    pub(crate) fn within(self, folder: &str) -> Self {
        Self { name: name_of(&Path::new(folder).join(self.name)), ..self }
    }
}

impl PythonFiles {
    pub(crate) fn below(folder: &Path) -> Self {
        let is_in_repository =
            folder.canonicalize().is_ok_and(|path| repository_top(&path).is_some());
        let mut walk = WalkBuilder::new(folder);
        // Outside a repository, as in an unpacked sdist, only the .gitignore files at or below count.
        walk.require_git(is_in_repository).parents(is_in_repository).filter_entry(is_own);
        let (mut found, mut unvisited) = (Self::default(), BTreeSet::new());
        for entry in walk.build().flatten() {
            unvisited.remove(entry.path());
            if entry.depth() > 0 && !is_folder(&entry) {
                found.add(folder, entry.path());
                continue;
            }
            match fs::read_dir(entry.path()) {
                Ok(children) => unvisited.extend(children.flatten().map(|child| child.path())),
                Err(error) => found.add_unreadable(folder, entry.path(), error),
            }
        }
        unvisited.retain(|path| !is_foreign(path));
        if is_in_repository && !unvisited.is_empty() {
            found.add_tracked(folder, &unvisited);
        }
        unvisited.iter().for_each(|path| found.add_ignored(folder, path));
        found.unreadable.sort_by(|a, b| a.name.cmp(&b.name));
        found
    }

    fn add(&mut self, folder: &Path, path: &Path) {
        let relative = path.strip_prefix(folder).unwrap_or(path);
        let is_manifest = match path.file_name().and_then(OsStr::to_str) {
            Some("pyproject.toml" | "setup.cfg") => true,
            Some("setup.py") => !path.with_file_name("__init__.py").exists(),
            _ => false,
        };
        if is_manifest {
            self.projects.extend(relative.parent().map(name_of));
        }
        if is_python(path) && relative.to_str().is_none() {
            self.add_unreadable(folder, path, "its name is not UTF-8");
        } else if is_python(path) {
            self.names.insert(name_of(relative));
        }
    }

    fn add_unreadable(&mut self, folder: &Path, path: &Path, cause: impl ToString) {
        let name = name_of(path.strip_prefix(folder).unwrap_or(path));
        self.unreadable.push(Unreadable { name, cause: cause.to_string() });
    }

    /// A .gitignore does not apply to what is in git's index.
    fn add_tracked(&mut self, folder: &Path, ignored: &BTreeSet<PathBuf>) {
        for path in tracked_files(folder).into_iter().map(|path| folder.join(path)) {
            let mut parts = path.ancestors().take_while(|&part| part != folder);
            if parts.clone().any(|part| ignored.contains(part)) && !parts.any(is_foreign) {
                self.add(folder, &path);
            }
        }
    }

    fn add_ignored(&mut self, folder: &Path, ignored: &Path) {
        if ignored.is_symlink() {
            return;
        }
        let mut walk = WalkBuilder::new(ignored);
        let entries = walk.standard_filters(false).filter_entry(is_own).build().flatten();
        let paths = entries.take(MAX_IGNORED_ENTRIES).map(DirEntry::into_path);
        for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "py")) {
            let name = name_of(path.strip_prefix(folder).unwrap_or(&path));
            if !self.names.contains(&name) {
                self.ignored.insert(name);
            }
        }
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_own(entry: &DirEntry) -> bool {
    if is_folder(entry) { !is_foreign(entry.path()) } else { !is_hidden(entry.path()) }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether this is hidden, or is a folder that a tool has filled.
fn is_foreign(path: &Path) -> bool {
    is_hidden(path) || is_filled_by_tool(path)
}

/// Whether a tool has made this folder for its packages or its cache, and changes it as it likes.
pub fn is_filled_by_tool(path: &Path) -> bool {
    const NAMES: [&str; 5] = ["site-packages", "node_modules", "__pycache__", ".tox", ".nox"];
    const MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
    NAMES.iter().any(|name| path.ends_with(name))
        || path.is_dir() && MARKS.iter().any(|mark| path.join(mark).exists())
}

fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "py") && path.is_file()
        || is_python_script(path)
}

/// Whether a file has no extension, and a first line that has Python run it.
pub fn is_python_script(path: &Path) -> bool {
    static SHEBANG: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) \A\#![\ \t]* (\S*/)? (env([\ \t]+(-\S+|\w+=\S*))*[\ \t]+)?
            ( (python|pypy)[\d.]*[tw]?(\s|\z) | uv[\ \t][^\n]*--script\b )";
        Regex::new(pattern).expect("the pattern is well formed")
    });
    let mut head = Vec::new();
    path.extension().is_none()
        && path.is_file()
        && File::open(path).and_then(|file| file.take(256).read_to_end(&mut head)).is_ok()
        && head.starts_with(b"#!")
        && SHEBANG.is_match(&head)
}
