//! The copy of the project on disk: making it, putting mutants into it, and restoring it.
//!
//! This code is not confined, and commands may leave any link anywhere in the copy. So it acts on a
//! path only after `first_changed` has seen that each directory above it is still one of ours.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::layout::{self, Entry, children};
use super::{Places, SandboxError, moved};

/// Python and mypy take a file for unchanged when its size and its second are.
const TICK: Duration = Duration::from_secs(2);

pub(super) struct ProjectCopy {
    places: Places,
    /// What the copy should hold.
    entries: BTreeMap<PathBuf, Placed>,
    /// The paths that must be copies throughout, however large.
    whole: BTreeSet<PathBuf>,
    /// The paths that no link of ours may lead to, though links may be below them.
    detached: BTreeSet<PathBuf>,
    /// The files that show a mutant, each with what it held before.
    shown: BTreeMap<PathBuf, Option<Placed>>,
    /// The paths that commands have written, where the kernel tells us of each.
    written: Option<BTreeSet<PathBuf>>,
    clock: SystemTime,
    snapshots: usize,
}

#[derive(Clone)]
struct Placed {
    entry: Entry,
    /// How it looked when it was made. A file is made again with the same mode and time.
    stamp: Option<Stamp>,
}

#[derive(Clone, PartialEq)]
struct Stamp {
    kind: fs::FileType,
    permissions: Permissions,
    /// A directory has none, as its entries have stamps of their own.
    content: Option<(u64, SystemTime)>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let content = metadata.modified().ok().map(|time| (metadata.len(), time));
        let content = content.filter(|_| !metadata.is_dir());
        Self { kind: metadata.file_type(), permissions: metadata.permissions(), content }
    }
}

impl ProjectCopy {
    pub(super) fn new(places: Places, whole: BTreeSet<PathBuf>) -> Result<Self, SandboxError> {
        let mut copy = Self {
            places,
            entries: BTreeMap::new(),
            whole,
            detached: BTreeSet::new(),
            shown: BTreeMap::new(),
            written: None,
            clock: SystemTime::now(),
            snapshots: 0,
        };
        copy.make_anew()?;
        Ok(copy)
    }

    /// Forgets all that commands did, and what was kept of it.
    pub(super) fn make_anew(&mut self) -> Result<(), SandboxError> {
        let Places { area, own, snapshots, .. } = &self.places;
        remove(area);
        for folder in [own, snapshots] {
            fs::create_dir_all(folder).map_err(SandboxError::at(folder))?;
        }
        (self.entries, self.shown) = Default::default();
        for (path, entry) in layout::of(&self.places) {
            self.place(path, Placed { entry, stamp: None })?;
        }
        for path in self.detached.clone() {
            self.detach(&path)?;
        }
        self.whole.clone().iter().try_for_each(|path| self.detach_whole(path))
    }

    /// From now on, `note_write` hears of every write.
    pub(super) fn watch(&mut self) {
        self.written.get_or_insert_default();
    }

    pub(super) fn is_watched(&self) -> bool {
        self.written.is_some()
    }

    pub(super) fn note_write(&mut self, path: &Path) {
        if let Some(written) = &mut self.written
            && !path.starts_with(&self.places.own)
            && !is_bytecode(path)
        {
            written.insert(path.to_owned());
        }
    }

    pub(super) fn show<'a>(
        &mut self,
        files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    ) -> Result<(), SandboxError> {
        let root = &self.places.copied_root;
        let files: BTreeMap<_, _> =
            files.into_iter().map(|(name, bytes)| (root.join(name), bytes)).collect();
        let over: Vec<_> = self.shown.extract_if(.., |path, _| !files.contains_key(path)).collect();
        for (path, own) in over {
            self.replace(path, own)?;
        }
        for (path, bytes) in files {
            if !self.shown.contains_key(&path) {
                let own = self.take_over(&path)?;
                self.shown.insert(path.clone(), own);
            }
            self.clock += TICK;
            let own = self.shown[&path].as_ref().and_then(|own| own.stamp.clone());
            let stamp = own.map(|own| Stamp { content: Some((0, self.clock)), ..own });
            self.replace(path, Some(Placed { entry: Entry::Text(bytes.to_vec()), stamp }))?;
        }
        Ok(())
    }

    /// Readies a file to show a mutant. Gives its own content, which the user may edit meanwhile.
    fn take_over(&mut self, path: &Path) -> Result<Option<Placed>, SandboxError> {
        let is_plain = |name: &Path| name.iter().all(|part| part != "..");
        if !path.strip_prefix(&self.places.copied_root).is_ok_and(is_plain) {
            return Err(SandboxError::at(path)(io::Error::other("it is not in the project")));
        }
        self.reconcile(path)?;
        self.detach(path)?;
        let missing =
            path.ancestors().skip(1).take_while(|folder| !self.entries.contains_key(*folder));
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            self.place(folder.to_owned(), Placed { entry: Entry::Directory, stamp: None })?;
        }
        let Some(own) = self.entries.get(path) else { return Ok(None) };
        Ok(Some(match own.entry {
            Entry::File(_) => {
                let bytes = fs::read(path).map_err(SandboxError::at(path))?;
                Placed { entry: Entry::Text(bytes), stamp: own.stamp.clone() }
            }
            _ => own.clone(),
        }))
    }

    fn replace(&mut self, path: PathBuf, placed: Option<Placed>) -> Result<(), SandboxError> {
        if self.first_changed(&path) != path {
            self.reconcile(&path)?;
        }
        remove(&path);
        self.entries.remove(&path);
        placed.map_or(Ok(()), |placed| self.place(path, placed))
    }

    pub(super) fn restore(&mut self) -> Result<(), SandboxError> {
        self.take_written().iter().try_for_each(|path| self.reconcile(path))
    }

    pub(super) fn keep(&mut self) -> Result<(), SandboxError> {
        for path in self.take_written() {
            let path = self.first_changed(&path).to_owned();
            let is_gone = |path: &PathBuf| path.symlink_metadata().is_err();
            for gone in self.below(&path).into_iter().filter(is_gone) {
                self.entries.remove(&gone);
            }
            if let Ok(metadata) = path.symlink_metadata() {
                self.keep_one(&path, &metadata)?;
            }
        }
        Ok(())
    }

    fn keep_one(&mut self, path: &Path, metadata: &Metadata) -> Result<(), SandboxError> {
        if !self.is_intact(path, metadata) {
            let entry = if metadata.is_dir() {
                Entry::Directory
            } else if metadata.is_file() {
                self.snapshots += 1;
                let snapshot = self.places.snapshots.join(self.snapshots.to_string());
                fs::copy(path, &snapshot).map_err(SandboxError::at(path))?;
                Entry::File(snapshot)
            } else {
                // A socket or a pipe that is damaged cannot be made again, and becomes a dead link.
                Entry::Link(path.read_link().unwrap_or_else(|_| "gone".into()))
            };
            if !metadata.is_dir() {
                self.below(path).iter().for_each(|stale| drop(self.entries.remove(stale)));
            }
            let stamp = Some(Stamp::of(metadata));
            self.entries.insert(path.to_owned(), Placed { entry, stamp });
        }
        let children = if metadata.is_dir() { children(path) } else { Vec::new() };
        let mut children = children.iter().filter(|(child, _)| !is_bytecode(child));
        children.try_for_each(|(child, metadata)| self.keep_one(child, metadata))
    }

    /// The paths that may have changed. Those of the copy's own entries stay noted, since a
    /// process may hold such a file open, and write again with no word to the broker.
    fn take_written(&mut self) -> BTreeSet<PathBuf> {
        let Some(written) = &mut self.written else {
            return [self.places.area.join("copy"), self.places.temporary.clone()].into();
        };
        let taken = written.clone();
        written.retain(|path| self.entries.contains_key(path));
        taken
    }

    /// Makes `path`, all below it and the directories above it what the entries say.
    fn reconcile(&mut self, path: &Path) -> Result<(), SandboxError> {
        let path = self.first_changed(path);
        if let Ok(metadata) = path.symlink_metadata() {
            self.remove_changed(path, &metadata);
        }
        for missing in self.below(path) {
            if missing.symlink_metadata().is_err() {
                let placed = self.entries[&missing].clone();
                self.place(missing, placed)?;
            }
        }
        Ok(())
    }

    fn remove_changed(&self, path: &Path, metadata: &Metadata) {
        if !self.is_intact(path, metadata) {
            remove(path);
        } else if metadata.is_dir() {
            let children = children(path);
            let children = children.iter().filter(|(child, _)| !is_bytecode(child));
            children.for_each(|(child, metadata)| self.remove_changed(child, metadata));
        }
    }

    /// The topmost path on the way to `path` that is not an intact directory, or else `path`.
    fn first_changed<'p>(&self, path: &'p Path) -> &'p Path {
        let is_in_area = |folder: &&Path| *folder != self.places.area;
        let way: Vec<_> = path.ancestors().take_while(is_in_area).collect();
        let is_ours = |folder: &Path| {
            folder
                .symlink_metadata()
                .is_ok_and(|found| found.is_dir() && self.is_intact(folder, &found))
        };
        way.into_iter().rev().find(|folder| !is_ours(folder)).unwrap_or(path)
    }

    fn is_intact(&self, path: &Path, metadata: &Metadata) -> bool {
        self.entries.get(path).is_some_and(|placed| placed.stamp == Some(Stamp::of(metadata)))
    }

    /// The entries at and below `path`, each directory before what it holds.
    fn below(&self, path: &Path) -> Vec<PathBuf> {
        let from_there = self.entries.range(path.to_owned()..).map(|(known, _)| known);
        from_there.take_while(|known| known.starts_with(path)).cloned().collect()
    }

    /// Replaces each link that leads out of the copy to the user's `original`, so that a write by
    /// way of it reaches a copy. Gives whether there was one.
    pub(super) fn detach_links_to(&mut self, original: &Path) -> Result<bool, SandboxError> {
        let through = |(link, placed): (&PathBuf, &Placed)| match &placed.entry {
            Entry::Link(target) => moved(original, target, link),
            _ => None,
        };
        let paths: Vec<_> = self.entries.iter().filter_map(through).collect();
        paths.iter().try_for_each(|path| self.detach(path))?;
        self.detached.extend(paths.iter().cloned());
        Ok(!paths.is_empty())
    }

    /// Replaces the links on the way to `path` that leave the copy: one to a directory by a
    /// directory of links, and one to a file by a copy.
    fn detach(&mut self, path: &Path) -> Result<(), SandboxError> {
        for link in path.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let Some(Entry::Link(target)) = self.entries.get(link).map(|placed| &placed.entry)
            else {
                continue;
            };
            if target.is_relative() || target.starts_with(&self.places.area) {
                break;
            }
            let (target, link) = (target.clone(), link.to_owned());
            if target.is_dir() {
                self.replace(link.clone(), Some(Placed { entry: Entry::Directory, stamp: None }))?;
                for (child, _) in children(&target) {
                    let place = link.join(child.file_name().unwrap_or_default());
                    let real = child.canonicalize().unwrap_or(child);
                    self.place(place, Placed { entry: Entry::Link(real), stamp: None })?;
                }
            } else if target.is_file() {
                self.replace(link, Some(Placed { entry: Entry::File(target), stamp: None }))?;
            } else if !target.exists() {
                self.replace(link, None)?;
            }
        }
        Ok(())
    }

    fn detach_whole(&mut self, path: &Path) -> Result<(), SandboxError> {
        self.detach(path)?;
        // The user's own links to directories are not followed, as they may go round in a circle.
        let original = moved(path, &self.places.copied_top, &self.places.top).unwrap_or_default();
        for (child, metadata) in children(&original) {
            let place = path.join(child.file_name().unwrap_or_default());
            if !metadata.is_symlink() && self.entries.contains_key(&place) {
                self.detach_whole(&place)?;
            }
        }
        Ok(())
    }

    /// Makes an entry where nothing is.
    fn place(&mut self, path: PathBuf, mut placed: Placed) -> Result<(), SandboxError> {
        let stamp = placed.stamp.as_ref();
        let made = match &placed.entry {
            Entry::Directory => fs::create_dir(&path),
            Entry::Link(target) => link(target, &path),
            Entry::Text(bytes) => write_new(&path, stamp, |file| file.write_all(bytes)),
            Entry::File(source) => {
                match File::open(source).and_then(|open| Ok((open.metadata()?, open))) {
                    Ok((metadata, mut open)) => {
                        let own = Stamp::of(&metadata);
                        write_new(&path, stamp.or(Some(&own)), |file| {
                            io::copy(&mut open, file).map(drop)
                        })
                    }
                    // A file that cannot be read, or has just gone, is for the command to complain of.
                    Err(_) => link(source, &path),
                }
            }
        };
        made.map_err(SandboxError::at(&path))?;
        placed.stamp = path.symlink_metadata().ok().as_ref().map(Stamp::of);
        self.entries.insert(path, placed);
        Ok(())
    }
}

pub(super) fn is_bytecode(path: &Path) -> bool {
    path.iter().any(|part| part == "__pycache__")
}

fn write_new(
    path: &Path,
    like: Option<&Stamp>,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    fill(&mut file)?;
    let Some(Stamp { permissions, content, .. }) = like else { return Ok(()) };
    file.set_permissions(permissions.clone())?;
    content.map_or(Ok(()), |(_, time)| file.set_modified(time))
}

/// Removes whatever is at `path`, even a directory that a test has locked. No link is followed.
pub(super) fn remove(path: &Path) {
    if fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() {
        return;
    }
    #[cfg(unix)]
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        let _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
        children(path).iter().for_each(|(child, _)| remove(child));
        let _ = fs::remove_dir(path);
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Links need a privilege here, so the copy does without the directories.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    if target.is_file() { fs::copy(target, path).map(drop) } else { Ok(()) }
}
