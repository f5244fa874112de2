//! A copy of the project's Python files for a type checker to read, with links to the rest.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::inputs::is_generated;

/// A checker writes to its cache, so it gets a new one. The rest are of no use to it.
const LEFT_OUT: [&str; 4] = [".mbhmpi", ".mypy_cache", ".ruff_cache", "__pycache__"];
/// A checker may take paths from where its settings really are, so those are copied too.
const COPIED_ENDINGS: [&str; 7] = ["py", "pyi", "typed", "toml", "ini", "cfg", "json"];
const LARGEST_COPY: u64 = 16 << 20;

pub(super) struct ProjectCopy {
    pub(super) root: PathBuf,
    clock: SystemTime,
}

impl ProjectCopy {
    /// Copies the project at `root` into `home`. The rest of its repository is linked around it.
    pub(super) fn new(root: &Path, home: &Path) -> io::Result<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let mut copy = home.join(top.file_name().unwrap_or("project".as_ref()));
        let mut original = top.to_owned();
        for part in root.strip_prefix(top).into_iter().flatten() {
            fs::create_dir_all(&copy)?;
            for entry in fs::read_dir(&original)?.flatten().filter(|e| e.file_name() != part) {
                link(&entry.path(), &copy.join(entry.file_name()))?;
            }
            original.push(part);
            copy.push(part);
        }
        copy_directory(root, &copy)?;
        Ok(Self { root: copy, clock: SystemTime::now() })
    }

    pub(super) fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.root.join(name);
        let folder = path.parent().unwrap_or(&self.root);
        if !folder.canonicalize()?.starts_with(self.root.canonicalize()?) {
            return Err(io::Error::other("a link leads out of the copy of the project"));
        }
        // The file may be a link to the user's own, which must never be written through.
        fs::remove_file(&path)?;
        let mut file = File::create_new(path)?;
        file.write_all(bytes)?;
        // mypy takes a file for unchanged when its size and its second are, so no second is reused.
        self.clock += Duration::from_secs(2);
        file.set_modified(self.clock)
    }
}

fn copy_directory(original: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy)?;
    for entry in fs::read_dir(original).into_iter().flatten().flatten() {
        let (name, from) = (entry.file_name(), entry.path());
        let (to, metadata) = (copy.join(&name), entry.metadata()?);
        let is_read = from.extension().is_some_and(|own| COPIED_ENDINGS.iter().any(|e| own == *e));
        if LEFT_OUT.iter().any(|left_out| name == *left_out) {
            continue;
        } else if metadata.is_dir() && name != ".git" && !is_generated(&from) {
            copy_directory(&from, &to)?;
        } else if metadata.is_file() && is_read && metadata.len() <= LARGEST_COPY {
            // A file that cannot be read is for the checker to complain of.
            fs::copy(&from, &to).map(drop).or_else(|_| link(&from, &to))?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(original: &Path, copy: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, copy)
}

/// Links need a privilege here, so a checker does without the directories.
#[cfg(not(unix))]
fn link(original: &Path, copy: &Path) -> io::Result<()> {
    if original.is_file() { fs::copy(original, copy).map(drop) } else { Ok(()) }
}
