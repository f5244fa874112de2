//! The copy of a project that a reviewer gets. It holds only the files that are listed for it, and
//! no link in it leads out of it.

use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::copied_file::{files_below, write_like};
use crate::paths::{is_linked, name_of, real_path};
use crate::{FileError, FileKey, Key};

pub struct ReviewerCopy<'a> {
    /// The user's project, into which its links may point.
    project: &'a Path,
    /// The directory that holds the version to copy: the project, or an export of it.
    version: &'a Path,
    /// Paths from `version`, in order.
    files: Vec<PathBuf>,
}

impl<'a> ReviewerCopy<'a> {
    /// Bytecode and our own state are left out of `files`, since they would show the clean code.
    pub fn new(project: &'a Path, version: &'a Path, mut files: Vec<PathBuf>) -> Self {
        files.retain(|file| {
            file.extension().is_none_or(|ending| ending != "pyc")
                && !file.starts_with(".mbhmpi")
                && !file.parent().is_some_and(|folder| is_linked(version, folder))
        });
        files.sort();
        files.dedup();
        Self { project, version, files }
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.files.binary_search_by(|listed| listed.as_path().cmp(file)).is_ok()
    }

    /// The key of this copy with these faults.
    pub fn key(&self, planted: Vec<FileKey>) -> Key {
        Key::of_project(planted, self.files.iter().map(|file| name_of(file)))
    }

    /// Writes the files with the faults of `key`, all alike and in order, so that their times tell
    /// nothing. It returns the links that were left out, as they lead out of the project.
    pub fn write(&self, key: &Key, copy: &Path) -> Result<Vec<&Path>, FileError> {
        let mut left_out = Vec::new();
        for path in &self.files {
            let (from, to, name) = (self.version.join(path), copy.join(path), name_of(path));
            let planted = key.files.iter().find(|key| key.file() == name);
            let written = match (planted, from.read_link()) {
                (Some(key), _) => write_like(&from, &to, key.mutant().bytes(), false),
                (None, Ok(target)) => match self.within_copy(path, &target) {
                    Some(target) => write_link(&target, &to),
                    None => {
                        left_out.push(path.as_path());
                        continue;
                    }
                },
                // A submodule, or a file that was deleted.
                _ if !from.is_file() => continue,
                _ => File::open(&from).and_then(|file| write_like(&from, &to, file, false)),
            };
            written.map_err(FileError::io("copy", path))?;
        }
        Ok(left_out)
    }

    /// The target of a link, as a path that climbs only the link's own directories and then goes
    /// down. A chain of such links cannot leave the copy. `None` for a target outside the project.
    fn within_copy(&self, link: &Path, target: &Path) -> Option<PathBuf> {
        let (top, folder) = (real_path(self.project), link.parent()?);
        let spelled = without_parents(&top.join(folder).join(target));
        let target = [spelled.clone(), real_path(&spelled)]
            .into_iter()
            .find_map(|target| target.strip_prefix(&top).map(PathBuf::from).ok())?;
        let shared = folder.iter().zip(&target).take_while(|(ours, its)| ours == its).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir);
        let path: PathBuf = up.chain(target.components().skip(shared)).collect();
        Some(if path.as_os_str().is_empty() { ".".into() } else { path })
    }
}

/// An absolute path in which each `..` has taken away the name before it.
fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

fn write_link(target: &Path, link: &Path) -> io::Result<()> {
    std::fs::create_dir_all(link.parent().unwrap_or(link))?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    // Git writes a link so where the system has none.
    #[cfg(not(unix))]
    return std::fs::write(link, name_of(target));
}

/// Every file below `root`, relative to it.
pub fn all_files(root: &Path) -> Vec<PathBuf> {
    files_below(ignore::WalkBuilder::new(root).standard_filters(false), root)
}
