//! Gives each member of a class a mutant of one file, of which no two are equal.

use std::path::{Path, PathBuf};

use mbhmpi_project::write_whole;
use rustc_hash::FxHashSet;

use super::names::same_name;
use crate::paths::name_of;
use crate::stored::{self, FileError, make_directory};
use crate::{FileKey, Key, Planter};

/// So many repeats in a row mean that the file has no other mutant to give.
const MOST_REPEATS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum HandoutError {
    #[error("{} is there already", name_of(.0))]
    Taken(PathBuf),
    /// The number of different mutants that the file gives.
    #[error("the file gives too few different mutants")]
    TooFew(usize),
    #[error(transparent)]
    File(#[from] FileError),
}

/// Counts of mutants.
#[derive(Debug, PartialEq, Eq)]
pub struct HandedOut {
    pub new: usize,
    pub earlier: usize,
}

/// A directory with `mutants/NAME.py` and `keys/NAME.json` for each student.
pub struct ClassFolder<'a>(pub &'a Path);

impl ClassFolder<'_> {
    pub fn mutants(&self) -> PathBuf {
        self.0.join("mutants")
    }

    pub fn keys(&self) -> PathBuf {
        self.0.join("keys")
    }

    /// Writes a mutant with `count` faults for each name that has none yet, and replaces no file.
    pub fn hand_out(
        &self,
        names: &[String],
        planter: &Planter,
        count: usize,
        seed: u64,
    ) -> Result<HandedOut, HandoutError> {
        let (_lock, waiting, keys, earlier) = loop {
            let given = self.given()?;
            let waiting = self.waiting(names, &given)?;
            let keys = distinct_mutants(planter, count, seed, waiting.len(), &given)?;
            // A handout that cannot be made leaves no directory, so the lock comes only now.
            make_directory(&self.mutants())?;
            make_directory(&self.keys())?;
            let lock = stored::lock(&self.0.join(".lock"))?;
            if key_paths(&self.keys())?.len() == given.len() {
                break (lock, waiting, keys, given.len());
            }
        };
        for (name, key) in waiting.iter().zip(keys) {
            let ([key_path, mutant_path], key) = (self.paths(name), Key::of_file(key));
            write_whole(&key_path, key.to_json()).map_err(FileError::from)?;
            write_whole(&mutant_path, key.files[0].mutant().bytes()).map_err(FileError::from)?;
        }
        Ok(HandedOut { new: waiting.len(), earlier })
    }

    fn paths(&self, name: &str) -> [PathBuf; 2] {
        [self.keys().join(format!("{name}.json")), self.mutants().join(format!("{name}.py"))]
    }

    fn given(&self) -> Result<Vec<(String, FileKey)>, FileError> {
        if self.keys().is_dir() { keys_in(&self.keys()) } else { Ok(Vec::new()) }
    }

    /// The names without a key. It is an error if there is none, or a file is in the way of one.
    fn waiting<'n>(
        &self,
        names: &'n [String],
        given: &[(String, FileKey)],
    ) -> Result<Vec<&'n String>, HandoutError> {
        let is_waiting = |name: &&String| !given.iter().any(|(served, _)| same_name(served, name));
        let waiting: Vec<_> = names.iter().filter(is_waiting).collect();
        let mut paths = waiting.iter().flat_map(|name| self.paths(name));
        let taken = match waiting.is_empty() {
            true => names.first().and_then(|name| self.paths(name).into_iter().next()),
            false => paths.find(|path| path.symlink_metadata().is_ok()),
        };
        match taken {
            Some(path) => Err(HandoutError::Taken(path)),
            None => Ok(waiting),
        }
    }
}

/// `copy-1` and so on, with as many digits as the last needs.
pub fn copy_names(copies: u16) -> Vec<String> {
    let width = copies.to_string().len();
    (1..=copies).map(|number| format!("copy-{number:0width$}")).collect()
}

/// The keys `NAME.json` of a directory, in order of their names.
pub fn keys_in(directory: &Path) -> Result<Vec<(String, FileKey)>, FileError> {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    key_paths(directory)?.iter().map(|path| Ok((name(path), Key::load_file(path)?))).collect()
}

fn key_paths(directory: &Path) -> Result<Vec<PathBuf>, FileError> {
    let paths =
        (directory.read_dir()).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(FileError::io("read", directory))?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.sort();
    Ok(paths)
}

/// The keys of `copies` mutants with `count` faults each, which also differ from those `given` out
/// before. Each takes the next seed that gives a new one.
fn distinct_mutants(
    planter: &Planter,
    count: usize,
    mut seed: u64,
    copies: usize,
    given: &[(String, FileKey)],
) -> Result<Vec<FileKey>, HandoutError> {
    let identity = |key: &FileKey| key.mutant().tree().root().hash();
    let mut seen: FxHashSet<_> = given.iter().map(|(_, key)| identity(key)).collect();
    let used_seeds: FxHashSet<_> = given.iter().map(|(_, key)| key.seed()).collect();
    let (mut made, mut repeats) = (Vec::new(), 0);
    while made.len() < copies {
        if !used_seeds.contains(&seed) {
            let key = planter.plant(count, seed).ok_or(HandoutError::TooFew(0))?;
            repeats += 1;
            if seen.insert(identity(&key)) {
                made.push(key);
                repeats = 0;
            } else if repeats > MOST_REPEATS {
                return Err(HandoutError::TooFew(seen.len()));
            }
        }
        seed = seed.wrapping_add(1);
    }
    Ok(made)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{clean_file, matcher, read, write};

    /// Hands out a task that has eight mutants.
    fn hand_out(class: &Path, names: &[&str]) -> Result<HandedOut, HandoutError> {
        let task = clean_file("task.py", &format!("def f(n):\n{}", "    g(n < 1)\n".repeat(8)));
        let names: Vec<_> = names.iter().map(|&name| name.into()).collect();
        ClassFolder(class).hand_out(&names, &task.planter(&matcher()), 1, 0)
    }

    #[test]
    fn who_has_a_mutant_keeps_it_and_no_file_is_replaced() {
        let class = tempfile::tempdir().unwrap();
        let (class, mutant) =
            (class.path(), |name| class.path().join(format!("mutants/{name}.py")));
        hand_out(class, &["ana"]).unwrap();
        write(&mutant("ana"), "repaired");
        assert_eq!(hand_out(class, &["ANA", "kim"]).unwrap(), HandedOut { new: 1, earlier: 1 });
        write(&mutant("max"), "by hand");
        for names in [&["ana", "kim"], &["lee", "max"]] {
            assert!(matches!(hand_out(class, names), Err(HandoutError::Taken(_))));
        }
        assert_eq!([read(&mutant("ana")), read(&mutant("max"))], ["repaired", "by hand"]);
        assert!(!mutant("lee").exists());
    }

    #[test]
    fn handouts_at_once_give_different_mutants() {
        let (class, names) = (tempfile::tempdir().unwrap(), ["a", "b", "c", "d", "e", "f"]);
        let class = class.path();
        std::thread::scope(|scope| {
            for name in names {
                scope.spawn(move || hand_out(class, &[name]).unwrap());
            }
        });
        let mutants: FxHashSet<_> =
            names.iter().map(|name| read(&class.join(format!("mutants/{name}.py")))).collect();
        assert_eq!(mutants.len(), names.len());
    }
}
