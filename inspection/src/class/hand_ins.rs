//! Collects the Python files that a class handed in, from folders and from zip archives.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use mbhmpi_python::MAX_SOURCE_BYTES;

/// A course site packs the students' archives in one of its own, and nobody nests them deeper.
const MOST_NESTED: usize = 2;
/// All that is read or unpacked is held in memory.
const MAX_TOTAL_BYTES: u64 = 1 << 30;
const ENDINGS: [&str; 2] = [".py", ".py.txt"];

pub struct HandIn {
    /// The path below the directory or the archive that holds all, with `/` between its parts.
    pub(super) path: String,
    /// The file's bytes, or why it has none.
    pub(super) content: Result<Vec<u8>, String>,
}

#[derive(Debug, thiserror::Error)]
pub enum HandInError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, String),
    #[error("{} holds no .py file", .0.display())]
    Empty(PathBuf),
    #[error("the hand-ins in {} unpack to more than 1 GiB", .0.display())]
    TooLarge(PathBuf),
}

impl HandIn {
    /// The hand-ins in order of their paths. `root` is a directory or an archive.
    pub fn all_in(root: &Path) -> Result<Vec<Self>, HandInError> {
        let mut found = Collector { hand_ins: Vec::new(), bytes_left: MAX_TOTAL_BYTES };
        let outcome = match root.is_file() {
            true => File::open(root)
                .map_err(|error| error.to_string())
                .and_then(|file| found.archive(file, "", 1)),
            false => found.directory(root, "").map_err(|error| error.to_string()),
        };
        outcome.map_err(|cause| HandInError::Unreadable(root.into(), cause))?;
        if found.bytes_left == 0 {
            return Err(HandInError::TooLarge(root.into()));
        } else if found.hand_ins.is_empty() {
            return Err(HandInError::Empty(root.into()));
        }
        found.hand_ins.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found.hand_ins)
    }

    /// The parts of the path, without the endings of files.
    pub(super) fn stems(&self) -> Vec<String> {
        let stem = |part: &str| {
            let ending = ENDINGS.iter().chain(&[".zip"]).find(|ending| ends_with(part, ending));
            part[..part.len() - ending.map_or(0, |ending| ending.len())].to_owned()
        };
        self.path.split('/').map(stem).collect()
    }
}

fn ends_with(name: &str, ending: &str) -> bool {
    name.to_ascii_lowercase().ends_with(ending)
}

/// What an operating system or Python left beside a student's files.
fn is_clutter(name: &str) -> bool {
    let is_hidden = name.starts_with('.') && name != ".";
    is_hidden || matches!(name, "__MACOSX" | "__pycache__" | "site-packages")
}

struct Collector {
    hand_ins: Vec<HandIn>,
    bytes_left: u64,
}

impl Collector {
    fn directory(&mut self, directory: &Path, prefix: &str) -> std::io::Result<()> {
        for entry in std::fs::read_dir(directory)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{prefix}{name}");
            if is_clutter(&name) {
                continue;
            } else if entry.file_type()?.is_dir() {
                self.directory(&entry.path(), &format!("{path}/"))?;
            } else if entry.path().is_file() {
                self.file(path, File::open(entry.path()).map_err(|error| error.to_string()), 0);
            }
        }
        Ok(())
    }

    fn archive(
        &mut self,
        archive: impl Read + Seek,
        prefix: &str,
        depth: usize,
    ) -> Result<(), String> {
        let mut archive = zip::ZipArchive::new(archive).map_err(|error| error.to_string())?;
        let names: Vec<_> = archive.file_names().map(String::from).collect();
        for name in names.into_iter().filter(|name| !name.split(['/', '\\']).any(is_clutter)) {
            let entry = archive.by_name(&name).map_err(|error| error.to_string());
            // Many programs write names as UTF-8 and do not say so.
            let raw = entry.as_ref().ok().and_then(|entry| str::from_utf8(entry.name_raw()).ok());
            let path = format!("{prefix}{}", raw.unwrap_or(&name).replace('\\', "/"));
            self.file(path, entry, depth);
        }
        Ok(())
    }

    fn file(&mut self, path: String, file: Result<impl Read, String>, depth: usize) {
        let is_archive = ends_with(&path, ".zip") && depth < MOST_NESTED;
        let limit = match is_archive {
            true => self.bytes_left,
            false if ENDINGS.iter().any(|ending| ends_with(&path, ending)) => {
                MAX_SOURCE_BYTES as u64 + 1
            }
            false if ends_with(&path, ".ipynb") => {
                let content =
                    Err("notebooks are not read; it must be exported as a .py file".into());
                return self.hand_ins.push(HandIn { path, content });
            }
            false => return,
        };
        let mut content = file.and_then(|file| {
            let mut bytes = Vec::new();
            let read = file.take(limit.min(self.bytes_left)).read_to_end(&mut bytes);
            self.bytes_left -= bytes.len() as u64;
            read.map(|_| bytes).map_err(|error| error.to_string())
        });
        if let Some(bytes) = content.as_mut().ok().filter(|_| is_archive) {
            let Err(cause) =
                self.archive(Cursor::new(std::mem::take(bytes)), &format!("{path}/"), depth + 1)
            else {
                return;
            };
            content = Err(cause);
        }
        self.hand_ins.push(HandIn { path, content });
    }
}
