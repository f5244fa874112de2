//! Which writes a confined command may make.
//!
//! The kernel itself allows only what `granted` lists. Where there is a broker, it hears of every
//! write first, and makes those that the clean code has shown to be needed on the command's behalf.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::copy::{ProjectCopy, is_bytecode};
use super::{Places, SandboxError, git};

const SHARED_MEMORY: [&str; 2] = ["/dev/shm", "/dev/mqueue"];

/// What a system call does to one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Makes it, and fails if it exists.
    Create,
    /// Changes or removes it, and fails if it does not exist.
    Change,
    /// Makes it or changes it.
    Write,
    /// Moves another file there.
    Receive,
    /// Gives it another name, by which it could be changed.
    Share,
}

/// In rising order of precedence, for a call that names two paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Decision {
    /// The kernel makes the call, under its own rules.
    Proceed,
    /// The broker makes it.
    Perform,
    Refuse,
    /// A link on the way has become a copy, so the paths must be resolved again.
    Resolve,
}

/// The writes that are allowed because the clean code has made them.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    /// The outside paths that it wrote.
    written: BTreeSet<PathBuf>,
    /// The directories in which it made entries. Their names may differ from run to run.
    made_in: BTreeSet<PathBuf>,
    /// The outside paths that did not exist until a command made them. All below is theirs too.
    made: BTreeSet<PathBuf>,
    /// The user's files that it wrote through a link of the copy.
    copied: BTreeSet<PathBuf>,
}

impl Learned {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.copied.is_empty()
    }
}

pub(super) struct Policy {
    pub(super) copy: ProjectCopy,
    area: PathBuf,
    /// The real project and its repository, which are never written.
    protected: Vec<PathBuf>,
    /// The user's `writable` paths, and shared memory.
    allowed: Vec<PathBuf>,
    is_learning: bool,
    /// Whether the clean code has written through a link that it had followed beforehand.
    has_followed_link: bool,
    learned: Learned,
    /// The new paths that the clean code did not make, and that hold nothing of the user's.
    litter: BTreeSet<PathBuf>,
    refused_to_clean: BTreeSet<PathBuf>,
    refusal: Option<PathBuf>,
    is_closed: bool,
}

impl Policy {
    pub(super) fn new(places: &Places, copy: ProjectCopy, mut allowed: Vec<PathBuf>) -> Self {
        let mut protected = vec![places.top.clone()];
        for directory in git::directories(&places.top.join(".git")).into_iter().flatten() {
            // The main work tree of a linked one, and the superproject of a submodule.
            let holder = directory.ancestors().find(|folder| folder.ends_with(".git"));
            protected.push(holder.and_then(Path::parent).unwrap_or(&directory).to_owned());
        }
        allowed.extend(SHARED_MEMORY.iter().filter_map(|path| Path::new(path).canonicalize().ok()));
        Self {
            copy,
            area: places.area.clone(),
            protected,
            allowed,
            is_learning: false,
            has_followed_link: false,
            learned: Learned::default(),
            litter: BTreeSet::new(),
            refused_to_clean: BTreeSet::new(),
            refusal: None,
            is_closed: false,
        }
    }

    pub(super) fn area(&self) -> &Path {
        &self.area
    }

    pub(super) fn allowed(&self) -> &[PathBuf] {
        &self.allowed
    }

    #[cfg(any(target_os = "macos", test))]
    pub(super) fn protected(&self) -> &[PathBuf] {
        &self.protected
    }

    /// Whether a change to `path`, or to all below it, could change the real project.
    pub(super) fn is_protected(&self, path: &Path) -> bool {
        self.protected.iter().any(|real| path.starts_with(real) || real.starts_with(path))
    }

    pub(super) fn start_learning(&mut self) {
        (self.is_learning, self.has_followed_link, self.refusal) = (true, false, None);
    }

    /// Gives whether the clean code ran as it would have outside the sandbox.
    pub(super) fn stop_learning(&mut self) -> bool {
        self.is_learning = false;
        !self.has_followed_link
    }

    pub(super) fn learned(&self) -> Learned {
        self.learned.clone()
    }

    pub(super) fn adopt(&mut self, other: &Learned) -> Result<bool, SandboxError> {
        self.learned.written.extend(other.written.iter().cloned());
        self.learned.made_in.extend(other.made_in.iter().cloned());
        self.learned.made.extend(other.made.iter().cloned());
        other.copied.iter().try_fold(false, |any, path| Ok(self.copy.detach_links_to(path)? || any))
    }

    pub(super) fn take_refusal(&mut self) -> Option<PathBuf> {
        self.refusal.take()
    }

    /// Ends the broker's help for any process that outlives the sandbox, and clears the litter.
    pub(super) fn close(&mut self) {
        self.is_closed = true;
        for path in self.litter.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }

    /// Decides on one system call. `is_resolved_again` after [`Decision::Resolve`] for that call.
    pub(super) fn decide(
        &mut self,
        writes: &[(PathBuf, Effect)],
        is_resolved_again: bool,
    ) -> Decision {
        // The kernel then gives the error that it would outside the sandbox.
        if writes.iter().any(|(path, effect)| fails_anyway(path, *effect)) {
            return Decision::Proceed;
        }
        let decisions: Vec<_> =
            writes.iter().map(|(path, effect)| self.decide_one(path, *effect)).collect();
        let decision = decisions.iter().copied().max().unwrap_or(Decision::Proceed);
        for ((path, effect), own) in writes.iter().zip(decisions) {
            match decision {
                Decision::Proceed | Decision::Perform => self.note_write(path, *effect, own),
                Decision::Refuse if own == decision => self.note_refusal(path, *effect),
                Decision::Refuse | Decision::Resolve => {}
            }
        }
        let is_outside = |(path, _): &(PathBuf, Effect)| !path.starts_with(&self.area);
        self.has_followed_link |=
            is_resolved_again && decision != Decision::Proceed && writes.iter().any(is_outside);
        decision
    }

    fn decide_one(&mut self, path: &Path, effect: Effect) -> Decision {
        if path.starts_with(&self.area) || is_device_or_process(path) && effect != Effect::Share {
            return Decision::Proceed;
        }
        if self.is_closed {
            return Decision::Refuse;
        }
        if is_bytecode(path) {
            // Libraries would be compiled anew for each mutant, also in a project's own virtualenv.
            let is_installed = path.iter().any(|part| part == "site-packages");
            let is_harmless = is_installed || !self.is_protected(path);
            return if is_harmless { Decision::Perform } else { Decision::Refuse };
        }
        let learns = self.is_learning && effect != Effect::Share;
        // If the disk is full, the link stays, and the write is judged as any other.
        if learns && self.copy.detach_links_to(path).unwrap_or(false) {
            self.learned.copied.insert(path.to_owned());
            Decision::Resolve
        } else if !self.is_protected(path) && (learns || self.is_known(path)) {
            Decision::Perform
        } else {
            Decision::Refuse
        }
    }

    fn is_known(&self, path: &Path) -> bool {
        let is_new_name = || {
            !exists(path)
                && path.parent().is_some_and(|folder| self.learned.made_in.contains(folder))
        };
        self.is_allowed(path)
            || self.learned.written.contains(path)
            || path.ancestors().any(|above| self.learned.made.contains(above))
            || is_new_name()
    }

    fn is_allowed(&self, path: &Path) -> bool {
        self.allowed.iter().any(|allowed| path.starts_with(allowed))
    }

    fn note_write(&mut self, path: &Path, effect: Effect, decision: Decision) {
        if path.starts_with(&self.area) {
            self.copy.note_write(path);
        }
        if decision != Decision::Perform || is_bytecode(path) || self.is_allowed(path) {
            return;
        }
        let is_new = !exists(path);
        if self.is_learning {
            self.learned.written.insert(path.to_owned());
            self.learned.made_in.extend(path.parent().filter(|_| is_new).map(Path::to_owned));
        } else if effect == Effect::Receive {
            self.litter.remove(path);
        } else if is_new && !self.learned.written.contains(path) {
            self.litter.insert(path.to_owned());
        }
        // A directory of the user's that is moved to a new name stays the user's.
        if is_new && effect != Effect::Receive {
            self.learned.made.insert(path.to_owned());
        } else if is_new {
            self.learned.written.insert(path.to_owned());
        }
    }

    fn note_refusal(&mut self, path: &Path, effect: Effect) {
        // Python does without a cache, and whoever cannot link a file copies it.
        if is_bytecode(path) || effect == Effect::Share {
            return;
        }
        if self.is_learning {
            self.refused_to_clean.insert(path.to_owned());
        } else if self.refused_to_clean.contains(path) {
            return;
        }
        self.refusal.get_or_insert_with(|| path.to_owned());
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn fails_anyway(path: &Path, effect: Effect) -> bool {
    match effect {
        Effect::Change | Effect::Share => !exists(path),
        Effect::Create if exists(path) => true,
        Effect::Create | Effect::Write | Effect::Receive => {
            !path.parent().is_some_and(Path::is_dir)
        }
    }
}

/// The kernel lets a command open these, and change no entry beside them.
fn is_device_or_process(path: &Path) -> bool {
    let is_number = |name: &std::ffi::OsStr| name.as_encoded_bytes().iter().all(u8::is_ascii_digit);
    let of_process = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next());
    of_process.is_some_and(is_number) || path.starts_with("/dev") && is_character_device(path)
}

#[cfg(unix)]
pub(super) fn is_character_device(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.symlink_metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
}

#[cfg(not(unix))]
pub(super) fn is_character_device(_: &Path) -> bool {
    false
}
