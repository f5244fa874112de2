//! A session on disk: its record, the copies that the user edits, and the user's own files.
//!
//! `.mbhmpi/inspect/` holds a record for each stopped session, and a numbered folder for each that
//! was ever begun. Nothing in a folder is deleted, and each round's key stays beside its copies, so
//! that an edit can be told from the faults after the session has ended.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use mbhmpi_project::{state_directory, write_whole};
use mbhmpi_python::{ModuleName, Source, hash_bytes};

use super::{Hint, Session, Step, format, version_1};
use crate::paths::{name_of, real_path};
use crate::stored::{self, FileError, make_directory};
use crate::{
    CleanFile, Conflict, CopiedFile, FileKey, History, Passage, Patch, Score, unified_diff,
};

const SESSIONS: &str = ".mbhmpi/inspect";

/// Where the session for one file, function or change is stored while it lasts.
pub struct SessionRecord {
    root: PathBuf,
    path: PathBuf,
    /// The user's file as they named it this time. `None` for a change.
    file: Option<PathBuf>,
}

impl SessionRecord {
    pub fn of_file(root: &Path, file: &Path, function: Option<&str>) -> Self {
        let path = record_path(root, file, function.unwrap_or_default());
        Self { root: root.into(), path, file: Some(file.into()) }
    }

    /// `since` and `paths` are the user's arguments, and `files` what they chose.
    pub fn of_change(root: &Path, since: &str, paths: &[PathBuf], files: &[CleanFile]) -> Self {
        let paths: String = paths.iter().map(|path| format!(" {}", name_of(path))).collect();
        let mut earlier =
            version_1::scopes_of_change(files).map(|(file, scope)| record_path(root, file, scope));
        let path = (earlier.find(|path| path.exists())).unwrap_or_else(|| {
            record_path(root, Path::new("."), &format!("--diff {since}{paths}"))
        });
        Self { root: root.into(), path, file: None }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Two processes in one session would each save over the other's state.
    fn lock(&self) -> Result<File, FileError> {
        state_directory(&self.root)?;
        make_directory(&self.root.join(SESSIONS))?;
        let path = self.path.with_extension("lock");
        let file = File::create(&path).map_err(FileError::io("lock", &path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(FileError::SessionInUse),
            Err(TryLockError::Error(cause)) => Err(FileError::io("lock", &path)(cause)),
        }
    }

    fn load(&self) -> Result<(Session, PathBuf), FileError> {
        let (session, folder) = stored::load(&self.path, "session", format::from_json)?;
        Ok((session, self.root.join(SESSIONS).join(folder)))
    }

    /// Keeps the stored session's answers, which a new one would replace. The result is the folder of
    /// its copies, or else a copy of a record that this release cannot read.
    fn set_aside(&self) -> Result<PathBuf, FileError> {
        let Ok((session, folder)) = self.load() else {
            return stored::set_aside(&self.path);
        };
        write_key(&session, &folder)?;
        Ok(round_folder(&session, &folder))
    }
}

/// The name depends only on the path from the root, so a session survives a move of the project.
fn record_path(root: &Path, file: &Path, scope: &str) -> PathBuf {
    let file = real_path(&root.join(file));
    let name = format!("{}::{scope}", name_of(file.strip_prefix(real_path(root)).unwrap_or(&file)));
    root.join(SESSIONS).join(format!("{:016x}.json", hash_bytes(0, name.as_bytes())))
}

fn round_folder(session: &Session, folder: &Path) -> PathBuf {
    folder.join(format!("round-{}", session.round))
}

fn write_key(session: &Session, folder: &Path) -> Result<(), FileError> {
    make_directory(folder)?;
    Ok(write_whole(&folder.join(format!("key-{}.json", session.round)), session.key().to_json())?)
}

#[derive(Debug, PartialEq, Eq)]
pub enum Applied {
    All,
    /// No file was written, as this one is not what it was when the session began.
    NoneFor(PathBuf),
}

/// A session that this process holds. Each change of its state is saved at once.
pub struct OpenSession {
    session: Session,
    /// The user's files, which only [`Self::apply`] writes.
    files: Vec<CopiedFile>,
    record: SessionRecord,
    folder: PathBuf,
    _lock: File,
}

impl OpenSession {
    pub fn resume(record: SessionRecord) -> Result<Self, FileError> {
        let lock = record.lock()?;
        let (session, folder) = record.load()?;
        Self::open(session, record, folder, lock)
    }

    /// Begins `session` in a new folder, in place of any that is stored. The path says where that
    /// one is kept.
    pub fn start(
        record: SessionRecord,
        session: Session,
    ) -> Result<(Self, Option<PathBuf>), FileError> {
        let lock = record.lock()?;
        let earlier = record.exists().then(|| record.set_aside()).transpose()?;
        let numbered = |number: u32| record.root.join(SESSIONS).join(number.to_string());
        let folder = stored::first_free(numbered, |folder| std::fs::create_dir(folder))?;
        Ok((Self::open(session, record, folder, lock)?, earlier))
    }

    fn open(
        session: Session,
        record: SessionRecord,
        folder: PathBuf,
        lock: File,
    ) -> Result<Self, FileError> {
        let paths = (session.files.iter())
            .map(|file| record.file.as_deref().unwrap_or(file.key.file().as_ref()));
        let files = paths.map(|path| CopiedFile::of(&record.root, path)).collect();
        let open = Self { session, files, record, folder, _lock: lock };
        open.lay_out_round()?;
        Ok(open)
    }

    /// Writes the copies that are not there yet. The record comes first, so that no copy can be
    /// that of another mutant than the record's.
    fn lay_out_round(&self) -> Result<(), FileError> {
        self.save()?;
        write_key(&self.session, &self.folder)?;
        let round_folder = self.round_folder();
        for (index, file) in self.session.files.iter().enumerate() {
            let copy = self.copy(index);
            make_directory(copy.parent().unwrap_or(&round_folder))?;
            let is_there = copy.exists()
                || self.files.len() == 1 && version_1::move_copy(&round_folder, &copy);
            if !is_there {
                write_whole(&copy, file.key.mutant().bytes())?;
            }
        }
        self.files.iter().for_each(|file| file.copy_neighbours(&round_folder));
        Ok(())
    }

    fn save(&self) -> Result<(), FileError> {
        let folder = self.folder.file_name().unwrap_or_default().to_string_lossy();
        Ok(write_whole(&self.record.path, format::to_json(&self.session, &folder))?)
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn files(&self) -> &[CopiedFile] {
        &self.files
    }

    pub fn round_folder(&self) -> PathBuf {
        round_folder(&self.session, &self.folder)
    }

    /// The copy of a file that the user edits in this round.
    pub fn copy(&self, file: usize) -> PathBuf {
        self.round_folder().join(&self.files[file].relative)
    }

    /// What there is to read in a copy as it is now, unless that is the whole file.
    pub fn passages(&self, file: usize) -> Vec<Passage> {
        let bytes = std::fs::read(self.copy(file)).ok();
        let (copy, file) =
            (bytes.and_then(|bytes| Source::decode(bytes).ok()), &self.session.files[file]);
        file.passages(copy.as_ref().unwrap_or(file.key.mutant()))
    }

    /// The copy that the editor opens for [`Step::Edit`] or [`Step::NextFile`].
    pub fn open_copy(&mut self, step: Step) -> Result<PathBuf, FileError> {
        self.session.open_file(step);
        self.save()?;
        Ok(self.copy(self.session.current))
    }

    /// Makes this file the next to be edited.
    pub fn return_to(&mut self, file: usize) {
        self.session.current = file;
    }

    /// The next hint at a missed fault, and the index of its file.
    pub fn hint(&mut self, fixed: &[Source]) -> Result<Option<(usize, Hint)>, FileError> {
        let hint = self.session.hint(&self.session.scores(fixed));
        self.save().map(|()| hint)
    }

    /// Records that these repairs, each a file and a fault, are right as `fixed` has them.
    pub fn confirm(
        &mut self,
        repairs: &[(usize, usize)],
        fixed: &[Source],
        scores: &[Score],
    ) -> Result<(), FileError> {
        for &(file, fault) in repairs {
            self.session.files[file].confirm(fault, &fixed[file], &scores[file]);
        }
        self.save()
    }

    pub fn add_to_history(&self, person: &str, scores: &[Score]) -> Result<(), FileError> {
        History::update(&self.record.root, |history| {
            for (file, score) in self.session.files.iter().zip(scores) {
                history.record(person, &file.key, score, &file.hints);
            }
        })
    }

    /// A file with both versions of a held edit, for the user to settle. Its name comes from those
    /// versions, so a second try finds the first one's work, and no other edit does.
    pub fn conflict_file(&self, conflict: &Conflict) -> Result<PathBuf, FileError> {
        let marked = conflict.marked();
        let name = format!("held-back-{:08x}.py", hash_bytes(0, marked.as_bytes()) >> 32);
        let path = self.round_folder().join(name);
        if !path.exists() {
            write_whole(&path, marked)?;
        }
        Ok(path)
    }

    /// The files to plant in for the next round, which have these sources.
    pub fn edited_files(
        &self,
        sources: &[Source],
        name_in_project: impl Fn(&Path) -> String,
    ) -> Vec<CleanFile> {
        let edited = |(index, source): (usize, &Source)| {
            let path = &self.files[index].original;
            let source = source.clone().in_module(ModuleName::on_disk(path));
            self.session.files[index].with_edits(name_in_project(path), source)
        };
        sources.iter().enumerate().map(edited).collect()
    }

    /// Begins a round with these keys, one for each of the [edited files](Self::edited_files).
    pub fn begin_round(
        &mut self,
        files: &[CleanFile],
        keys: Vec<FileKey>,
    ) -> Result<(), FileError> {
        self.session = self.session.next_round(files, keys);
        self.lay_out_round()
    }

    /// Whether the user's file is no longer what it was when the session began.
    pub fn has_changed(&self, file: usize) -> bool {
        let original = self.session.files[file].original.bytes();
        !std::fs::read(&self.files[file].original).is_ok_and(|bytes| bytes == original)
    }

    /// The indexes of the files that the patch changes.
    fn patched(&self, patch: &Patch) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&file| {
            self.session.files[file].original.bytes() != patch.sources()[file].bytes()
        })
    }

    /// The patch as a diff against the files that the session began with, and the file that it is
    /// saved in unless it is empty.
    pub fn save_diff(&self, patch: &Patch) -> Result<(Vec<u8>, PathBuf), FileError> {
        let diff_of = |file: usize| {
            let (old, new) = (&self.session.files[file].original, &patch.sources()[file]);
            unified_diff(&name_of(&self.files[file].original), old.bytes(), new.bytes())
        };
        let diff: Vec<_> = self.patched(patch).flat_map(diff_of).collect();
        let path = self.folder.join("fixes.patch");
        if !diff.is_empty() || path.exists() {
            write_whole(&path, &diff)?;
        }
        Ok((diff, path))
    }

    /// A file that the patch changes, and that the user has changed meanwhile.
    pub fn obstacle_to(&self, patch: &Patch) -> Option<&Path> {
        let file = self.patched(patch).find(|&file| self.has_changed(file))?;
        Some(&self.files[file].original)
    }

    pub fn apply(&self, patch: &Patch) -> Result<Applied, FileError> {
        // Two sessions may cover one file, and the second must see what the first wrote.
        let _lock = stored::lock(&self.record.root.join(SESSIONS).join("apply.lock"))?;
        if let Some(file) = self.obstacle_to(patch) {
            return Ok(Applied::NoneFor(file.into()));
        }
        for file in self.patched(patch) {
            write_whole(&self.files[file].original, patch.sources()[file].bytes())?;
        }
        Ok(Applied::All)
    }

    /// After this, the same command begins a new session.
    pub fn end(&self) -> Result<(), FileError> {
        std::fs::remove_file(&self.record.path).map_err(FileError::io("remove", &self.record.path))
    }
}
