//! The one way to run mutated code: in a copy of the project, confined by the kernel.
//!
//! Make a [`Sandbox`], and run the clean code inside [`Sandbox::learn`]. Then [`Sandbox::show`] each
//! mutant and [`Sandbox::run`] a [`Sandbox::shell`] command on it.
//!
//! - `layout` and `git` list what the copy holds, and `copy` makes it and keeps it so.
//! - `policy` says which writes are allowed, and learns that from the clean code.
//! - `linux` and `seatbelt` have the kernel enforce it.
//! - `process` ends what a command leaves running, and `variables` points it at the copy.

mod copy;
mod git;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod policy;
mod process;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
#[cfg(all(test, unix))]
mod tests;
mod variables;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use self::copy::ProjectCopy;
pub use self::policy::Learned;
use self::policy::Policy;
pub use self::process::Finished;
use self::process::Scratch;

/// Its fields are keys of `[tool.mbhmpi]`.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Options {
    /// Further paths that commands may write, from the project's root. One in the repository is
    /// copied whole, and the copy is written.
    pub writable: Vec<PathBuf>,
    /// Commands run in the copy, but may write whatever the user may.
    pub unconfined: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "mutated code cannot be confined here, since {0}; \
         --unconfined runs it all the same, free to change any file of yours"
    )]
    NoConfinement(String),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl SandboxError {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

/// A copy of a project in the system's temporary directory, which is removed with this value.
pub struct Sandbox {
    /// The broker of each running command shares it.
    policy: Arc<Mutex<Policy>>,
    places: Places,
    is_confined: bool,
    _scratch: Scratch,
}

/// Where the project is, and where its stand-ins are. No path here has a link in it.
#[derive(Clone)]
struct Places {
    root: PathBuf,
    /// The top of the project's repository, or else its root.
    top: PathBuf,
    /// Holds all that follows, and is what commands may always write.
    area: PathBuf,
    copied_top: PathBuf,
    copied_root: PathBuf,
    temporary: PathBuf,
    own: PathBuf,
    /// Beside the area: the files that the copy is restored from.
    snapshots: PathBuf,
}

impl Places {
    fn new(root: PathBuf, scratch: &Path) -> Self {
        let top = crate::repository_top(&root).unwrap_or(&root).to_owned();
        let area = scratch.join("a");
        let copied_top = area.join("copy").join(top.file_name().unwrap_or("project".as_ref()));
        Self {
            copied_root: moved(&root, &top, &copied_top).expect("the top is above the root"),
            // The name is short, since a socket's path may have only about a hundred bytes.
            temporary: area.join("tmp"),
            own: area.join("own"),
            snapshots: scratch.join("snapshots"),
            root,
            top,
            area,
            copied_top,
        }
    }

    fn in_copy(&self, original: &Path) -> Option<PathBuf> {
        moved(original, &self.top, &self.copied_top)
    }
}

/// The path that is to `to` what `path` is to `from`.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
}

impl Sandbox {
    /// Copies the project at `root`. The files `to_mutate`, named from there, are never mere links.
    pub fn new<'a>(
        root: &Path,
        to_mutate: impl IntoIterator<Item = &'a Path>,
        options: &Options,
    ) -> Result<Self, SandboxError> {
        if !options.unconfined {
            kernel::check().map_err(SandboxError::NoConfinement)?;
        }
        let root = root.canonicalize().map_err(SandboxError::at(root))?;
        let scratch = Scratch::new().map_err(SandboxError::at(&std::env::temp_dir()))?;
        let places = Places::new(root, scratch.path());
        let writable = options.writable.iter().map(|path| variables::real(&places.root, path));
        let (inside, outside): (Vec<_>, _) =
            writable.partition(|path| path.starts_with(&places.top));
        let whole = to_mutate.into_iter().map(|name| places.root.join(name)).chain(inside);
        let whole = whole.filter_map(|original| places.in_copy(&original)).collect();
        let copy = ProjectCopy::new(places.clone(), whole)?;
        let policy = Arc::new(Mutex::new(Policy::new(&places, copy, outside)));
        Ok(Self { policy, places, is_confined: !options.unconfined, _scratch: scratch })
    }

    /// The copy of the project's root, in which commands start.
    pub fn directory(&self) -> &Path {
        &self.places.copied_root
    }

    /// The directory that holds the copy and all else that is the sandbox's own.
    pub fn area(&self) -> &Path {
        &self.places.area
    }

    /// The commands' directory for temporary files.
    pub fn temporary(&self) -> &Path {
        &self.places.temporary
    }

    /// A directory for the caller's own files. Commands may write it, and it is never restored.
    pub fn own_directory(&self) -> &Path {
        &self.places.own
    }

    /// The user's path that `path` stands for. `None` for a file that only the sandbox has.
    pub fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let Places { copied_top, top, area, .. } = &self.places;
        moved(path, copied_top, top).or_else(|| (!path.starts_with(area)).then(|| path.to_owned()))
    }

    /// Gives these files, named from the root, these contents, and all others their own.
    pub fn show<'a>(
        &self,
        files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    ) -> Result<(), SandboxError> {
        self.policy().copy.show(files)
    }

    /// Undoes what commands did to the copy and the temporary directory, so that it cannot sway
    /// the next verdict. Python's bytecode caches stay.
    pub fn restore(&self) -> Result<(), SandboxError> {
        self.policy().copy.restore()
    }

    /// Makes the files as they are now the ones that [`Sandbox::restore`] goes back to.
    pub fn keep(&self) -> Result<(), SandboxError> {
        self.policy().copy.keep()
    }

    /// Calls `run_clean`, which must run no mutated code. What its commands write outside the
    /// repository becomes writable, and linked data that they write is copied first.
    ///
    /// A command may have followed a link to the user's file before writing. That write is refused,
    /// and `run_clean` is called again in a new copy, in which the link is a file.
    pub fn learn<T>(&self, mut run_clean: impl FnMut() -> T) -> Result<T, SandboxError> {
        loop {
            self.policy().start_learning();
            let result = run_clean();
            if self.policy().stop_learning() {
                return Ok(result);
            }
            drop(result);
            self.policy().copy.make_anew()?;
        }
    }

    /// What [`Sandbox::learn`] has found that the clean code needs.
    pub fn learned(&self) -> Learned {
        self.policy().learned()
    }

    /// Allows what another sandbox of this project has learned. Gives whether that has turned a link
    /// into a copy, so that a process which has followed the link must start again.
    pub fn adopt(&self, learned: &Learned) -> Result<bool, SandboxError> {
        self.policy().adopt(learned)
    }

    /// The first path that a command was refused since the last call, by the user's name for it.
    /// After [`Sandbox::learn`], those that the clean code was refused as well do not count.
    pub fn take_refusal(&self) -> Option<PathBuf> {
        self.policy().take_refusal()
    }

    /// A sentence for the message that the clean code fails here, if the sandbox may be the cause.
    pub fn explain_failure(&self) -> Option<String> {
        let mut policy = self.policy();
        let advice = "`writable` in [tool.mbhmpi]";
        match policy.take_refusal() {
            Some(path) if policy.is_protected(&path) => Some(format!(
                "A write to {} was refused, since the real project is never written. \
                 Have the tests find it from their own file or working directory.",
                path.display()
            )),
            Some(path) => Some(format!(
                "A write to {} was refused. If the tests need it, list it under {advice}.",
                path.display()
            )),
            None if self.is_confined && !policy.copy.is_watched() => Some(format!(
                "If a write was refused, list its path under {advice}: \
                 this system cannot tell which paths the tests write."
            )),
            None => None,
        }
    }

    /// A command that starts in the copy. Variables that name the project name the copy instead.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = match self.is_confined {
            true => kernel::command(program.as_ref(), &self.policy()),
            false => Command::new(program),
        };
        command.current_dir(self.directory()).envs(variables::for_copy(&self.places));
        // In a group of its own, it misses the user's Ctrl-C, which would look like a failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    /// A [`Sandbox::command`] that has the system's shell run `text`, for [`Sandbox::run`].
    pub fn shell(&self, text: &str) -> Command {
        process::shell(text, |program| self.command(program))
    }

    /// Starts a [`Sandbox::command`].
    pub fn spawn(&self, command: &mut Command) -> Result<Child, SandboxError> {
        let child = match self.is_confined {
            true => kernel::spawn(command, &self.policy),
            false => command.spawn(),
        };
        child.map_err(SandboxError::at(command.get_program().as_ref()))
    }

    /// Runs a [`Sandbox::shell`] command to its end or its time limit, and then ends its group of
    /// processes. The copy is left as the command left it.
    pub fn run(
        &self,
        mut command: Command,
        limit: Option<Duration>,
    ) -> Result<Finished, SandboxError> {
        let in_own = || SandboxError::at(self.own_directory());
        let output = process::capture(&mut command, self.own_directory()).map_err(in_own())?;
        process::finish(self.spawn(&mut command)?, limit, output).map_err(in_own())
    }

    fn policy(&self) -> MutexGuard<'_, Policy> {
        self.policy.lock().expect("no holder of the policy panics")
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.policy().close();
    }
}

#[cfg(target_os = "linux")]
use self::linux as kernel;
#[cfg(target_os = "macos")]
use self::seatbelt as kernel;

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod kernel {
    use super::*;

    pub(super) fn check() -> Result<(), String> {
        Err("that needs Linux or macOS".into())
    }

    pub(super) fn command(program: &OsStr, _: &Policy) -> Command {
        Command::new(program)
    }

    pub(super) fn spawn(_: &mut Command, _: &Arc<Mutex<Policy>>) -> io::Result<Child> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
