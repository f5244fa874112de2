//! Waiting for a command, and leaving neither its processes nor its files behind.
//!
//! Both must hold when we are killed, too. So each is the job of a small shell that waits on a pipe
//! from us, which closes however we end.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub(super) const SCRATCH_PREFIX: &str = "mbh-";
/// A mutant may print for ever. The end of the output is kept.
const KEPT_OUTPUT_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub struct Finished {
    /// `None` if it ran out of time, or a signal ended it.
    pub code: Option<i32>,
    /// Its stdout and stderr, as they came.
    pub output: String,
    pub duration: Duration,
}

impl Finished {
    pub fn has_passed(&self) -> bool {
        self.code == Some(0)
    }
}

/// A command that runs `text`, and whose whole group of processes ends when its stdin is closed.
pub(super) fn shell(text: &str, command: impl FnOnce(&str) -> Command) -> Command {
    const WATCHED: &str =
        r#"exec 3<&0 </dev/null; { read -r line <&3; kill -s KILL 0; } & exec sh -c "$1" 3<&-"#;
    let (program, arguments) = match cfg!(unix) {
        true => ("sh", vec!["-c", WATCHED, "sh", text]),
        false => ("cmd", ["/C"].into_iter().chain(text.split_whitespace()).collect()),
    };
    let mut shell = command(program);
    shell.args(arguments).stdin(Stdio::piped());
    shell
}

/// Sends the command's output to a file. A pipe would stay open in any daemon that it starts.
pub(super) fn capture(command: &mut Command, directory: &Path) -> io::Result<File> {
    let output = tempfile::tempfile_in(directory)?;
    command.stdout(output.try_clone()?).stderr(output.try_clone()?);
    Ok(output)
}

pub(super) fn finish(
    mut child: Child,
    limit: Option<Duration>,
    mut output: File,
) -> io::Result<Finished> {
    let (started, lifeline) = (Instant::now(), child.stdin.take());
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    let status = ended.recv_timeout(limit.unwrap_or(Duration::MAX)).ok().transpose()?;
    let duration = started.elapsed();
    drop(lifeline);
    if status.is_none() && cfg!(unix) {
        // Its files are about to be restored, so it must have stopped writing them.
        let _ = ended.recv_timeout(Duration::from_secs(5));
    }
    let (size, mut bytes) = (output.metadata()?.len(), Vec::new());
    output.seek(io::SeekFrom::Start(size.saturating_sub(KEPT_OUTPUT_BYTES)))?;
    output.take(KEPT_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    let output = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Finished { code: status.and_then(|status| status.code()), output, duration })
}

/// A temporary directory that is removed even if this process is killed.
pub(super) struct Scratch {
    path: PathBuf,
    cleaner: Option<Child>,
}

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // The copy holds files that the project's own directory may have kept from other users.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let directory =
            builder.prefix(SCRATCH_PREFIX).tempdir_in(std::env::temp_dir().canonicalize()?)?;
        Ok(Self { cleaner: cleaner(directory.path())?, path: directory.keep() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        match &mut self.cleaner {
            // Waiting closes its stdin first.
            Some(cleaner) => drop(cleaner.wait()),
            None => super::copy::remove(&self.path),
        }
    }
}

#[cfg(unix)]
fn cleaner(directory: &Path) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;

    // The second try is for locked directories, and for processes that were still writing.
    const CLEAN: &str =
        r#"read -r line; rm -rf "$1" || { sleep 1; chmod -R u+rwX "$1"; rm -rf "$1"; }"#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", CLEAN, "sh"]).arg(directory).env("PATH", cleaners_path());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    shell.current_dir("/").process_group(0).spawn().map(Some)
}

/// The user's PATH may be one that has only a virtualenv.
#[cfg(unix)]
fn cleaners_path() -> std::ffi::OsString {
    let mut path = std::ffi::OsString::from("/usr/bin:/bin:");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    path
}

#[cfg(not(unix))]
fn cleaner(_: &Path) -> io::Result<Option<Child>> {
    Ok(None)
}
