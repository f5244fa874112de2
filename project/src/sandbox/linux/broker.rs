//! Hears of each write by a confined process, and lets it proceed, makes it, or refuses it.
//!
//! A call that cannot be understood proceeds, and Landlock judges it. A call that the broker makes
//! has the paths that the policy saw, so nothing that the process does meanwhile can change them.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use super::calls::{self, Call, Kind, PathArgument};
use super::paths::Caller;
use super::seccomp::{self, Answer, Listener, Notice};
use crate::sandbox::policy::{Decision, Effect, Policy};

/// A command, with all the processes that it starts.
pub(super) struct Client {
    pub(super) listener: Listener,
    /// Whether the kernel lets it move a file to another directory by itself.
    pub(super) moves_files: bool,
}

/// Returns once the client's last process has ended.
pub(super) fn serve(Client { listener, moves_files }: Client, policy: &Mutex<Policy>) {
    let listener = Arc::new(listener);
    while let Some(notice) = listener.next() {
        let Some((request, decision)) = judge(notice, policy) else {
            listener.answer(&notice, Answer::Proceed);
            continue;
        };
        let answer = match (decision, request.call.kind) {
            (Decision::Refuse, _) if request.writes[0].1 == Effect::Share => {
                Answer::Error(libc::EXDEV)
            }
            (Decision::Refuse | Decision::Resolve, _) => Answer::Error(libc::EACCES),
            (_, Kind::Metadata) => Answer::Proceed,
            (Decision::Proceed, kind) if kind != Kind::Move || moves_files => Answer::Proceed,
            _ => {
                // Opening a named pipe waits for its reader, whose own calls must be heard.
                let listener = Arc::clone(&listener);
                thread::spawn(move || {
                    let failure =
                        |error: io::Error| Answer::Error(error.raw_os_error().unwrap_or(libc::EIO));
                    listener.answer(&notice, request.perform().unwrap_or_else(failure));
                });
                continue;
            }
        };
        listener.answer(&notice, answer);
    }
}

fn judge(notice: Notice, policy: &Mutex<Policy>) -> Option<(Request, Decision)> {
    let mut is_resolved_again = false;
    loop {
        let request = Request::read(notice)?;
        match policy.lock().ok()?.decide(&request.writes, is_resolved_again) {
            Decision::Resolve => is_resolved_again = true,
            decision => return Some((request, decision)),
        }
    }
}

struct Request {
    notice: Notice,
    caller: Caller,
    call: Call,
    writes: Vec<(PathBuf, Effect)>,
}

impl Request {
    fn read(notice: Notice) -> Option<Self> {
        let (arguments, caller) = (&notice.arguments, Caller::of(notice.thread)?);
        let call = calls::describe(notice.number, arguments)?;
        let write = |argument: &PathArgument| {
            let path = match argument.path.map(|position| arguments[position]) {
                Some(address) if call.kind == Kind::Bind => {
                    socket_path(&caller, address, arguments[2])?
                }
                None | Some(0) => PathBuf::new(),
                Some(address) => caller.text(address)?,
            };
            // Only calls on metadata take a descriptor with no path for the file itself.
            if path.as_os_str().is_empty()
                && (call.kind != Kind::Metadata || argument.directory.is_none())
            {
                return None;
            }
            let directory =
                argument.directory.map_or(libc::AT_FDCWD, |position| arguments[position] as i32);
            Some((caller.resolve(directory, &path, argument.follows)?, argument.effect))
        };
        let writes = call.paths.iter().map(write).collect::<Option<_>>()?;
        Some(Self { notice, caller, call, writes })
    }

    /// Makes the same call, with the resolved paths in place of the caller's.
    fn perform(&self) -> io::Result<Answer> {
        let gone = || io::Error::from_raw_os_error(libc::ESRCH);
        let mut arguments = self.notice.arguments;
        let mut texts = Vec::new();
        for (argument, (path, _)) in self.call.paths.iter().zip(&self.writes) {
            texts.push((argument.path.ok_or_else(gone)?, c_text(path)?));
        }
        match self.call.kind {
            Kind::Bind => {
                let process = self.caller.status("Tgid", 10).ok_or_else(gone)?;
                return seccomp::bind(process, arguments[0] as i32, &texts[0].1)
                    .map(|()| Answer::Done);
            }
            Kind::Symlink => {
                texts.push((0, c_text(&self.caller.text(arguments[0]).ok_or_else(gone)?)?))
            }
            Kind::Open { mode, .. } | Kind::Make { mode } => {
                arguments[mode] &= !u64::from(self.caller.status("Umask", 8).ok_or_else(gone)?);
            }
            Kind::Move | Kind::Plain | Kind::Metadata => {}
        }
        let Kind::Open { flags, .. } = self.call.kind else {
            return seccomp::call(self.notice.number, arguments, &texts).map(|_| Answer::Done);
        };
        let close_on_exec = libc::O_CLOEXEC as u64;
        let closes_on_exec = flags.is_some_and(|flags| arguments[flags] & close_on_exec != 0);
        // Our own descriptor must not reach a process that another thread starts meanwhile.
        flags.into_iter().for_each(|flags| arguments[flags] |= close_on_exec);
        let file = seccomp::open(self.notice.number, arguments, &texts)?;
        Ok(Answer::Opened { file, closes_on_exec })
    }
}

fn c_text(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// The path in a `sockaddr_un`. It is empty for an abstract address.
fn socket_path(caller: &Caller, address: u64, length: u64) -> Option<PathBuf> {
    let bytes = caller.bytes(address, (length as usize).min(size_of::<libc::sockaddr_un>()))?;
    let name = bytes.strip_prefix(&(libc::AF_UNIX as libc::sa_family_t).to_ne_bytes())?;
    Some(OsStr::from_bytes(name.split(|byte| *byte == 0).next()?).into())
}
