//! The kernel's interface for hearing of another process's system calls: seccomp_unotify(2).
//!
//! No Rust library wraps it without libseccomp, so this module holds the product's `unsafe` code.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io;
use std::mem::{offset_of, zeroed};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, seccomp_data, sock_filter,
};

/// From linux/audit.h. Both are little-endian, which `filter` relies on.
const ARCHITECTURE: Option<u32> = match () {
    () if cfg!(target_arch = "x86_64") => Some(0xC000_003E),
    () if cfg!(all(target_arch = "aarch64", target_endian = "little")) => Some(0xC000_00B7),
    () => None,
};
/// From linux/seccomp.h: the caller hands its processor to the broker, and gets it back.
const SYNC_WAKE_UP: libc::c_ulong = 1;

#[derive(Clone, Copy)]
pub(super) enum Watch {
    Always,
    IfAny {
        argument: usize,
        bits: i32,
    },
    /// The call fails as if the kernel lacked it.
    Absent,
}

/// A system call that waits for its answer.
#[derive(Clone, Copy)]
pub(super) struct Notice {
    id: u64,
    pub(super) thread: u32,
    pub(super) number: c_long,
    pub(super) arguments: [u64; 6],
}

pub(super) enum Answer {
    Proceed,
    Error(i32),
    Done,
    Opened { file: OwnedFd, closes_on_exec: bool },
}

pub(super) struct Listener(OwnedFd);

/// Makes these calls wait for the listener, in this thread and in all that it starts. It fails
/// where a container forbids that, or has a listener of its own.
pub(super) fn listen(calls: &[(c_long, Watch)]) -> io::Result<Listener> {
    let mut code = filter(ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?, calls);
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    let install = |more: libc::c_ulong| {
        // The filter guards against mistakes, so it need not slow the process against Spectre.
        let flags =
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | more;
        // SAFETY: `program` and its code outlive the call, which gives a new descriptor.
        unsafe {
            owned(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program))
        }
    };
    // Since Linux 5.19, a signal need not interrupt a call that the broker is working on.
    let listener = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
    // SAFETY: the request takes a number. Before Linux 6.6 it fails, which only costs time.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    Ok(Listener(listener))
}

fn filter(architecture: u32, calls: &[(c_long, Watch)]) -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let give = |action| step(BPF_RET, action, 0, 0);
    let (allow, notify) = (give(libc::SECCOMP_RET_ALLOW), give(libc::SECCOMP_RET_USER_NOTIF));
    let mut code = vec![
        load(offset_of!(seccomp_data, arch)),
        step(BPF_JMP | BPF_JEQ, architecture, 1, 0),
        allow,
        load(offset_of!(seccomp_data, nr)),
    ];
    for &(number, watch) in calls {
        let body = match watch {
            Watch::Always => vec![notify],
            Watch::Absent => vec![give(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32)],
            Watch::IfAny { argument, bits } => vec![
                load(offset_of!(seccomp_data, args) + argument * size_of::<u64>()),
                step(BPF_JMP | BPF_JSET, bits as u32, 0, 1),
                notify,
                allow,
            ],
        };
        code.push(step(BPF_JMP | BPF_JEQ, number as u32, 0, body.len() as u8));
        code.extend(body);
    }
    code.push(allow);
    code
}

impl Listener {
    /// Waits for a call. `None` once no process is left to make one.
    pub(super) fn next(&self) -> Option<Notice> {
        loop {
            let mut wanted =
                libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: `wanted` is the one entry that is promised.
            if unsafe { libc::poll(&mut wanted, 1, -1) } < 0 {
                continue;
            }
            if wanted.revents & libc::POLLIN == 0 {
                return None;
            }
            // SAFETY: the struct is plain numbers, and the kernel wants it zeroed.
            let mut notice: libc::seccomp_notif = unsafe { zeroed() };
            // SAFETY: the request fills that struct. It fails if the caller has just been killed.
            if unsafe { libc::ioctl(wanted.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) } == 0 {
                let libc::seccomp_notif { id, pid, data, .. } = notice;
                return Some(Notice {
                    id,
                    thread: pid,
                    number: data.nr.into(),
                    arguments: data.args,
                });
            }
        }
    }

    /// A caller that has been killed meanwhile needs no answer, so this cannot fail.
    pub(super) fn answer(&self, notice: &Notice, answer: Answer) {
        let mut response = libc::seccomp_notif_resp { id: notice.id, val: 0, error: 0, flags: 0 };
        match answer {
            Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Error(code) => response.error = -code,
            Answer::Done => {}
            Answer::Opened { file, closes_on_exec } => {
                let gift = libc::seccomp_notif_addfd {
                    id: notice.id,
                    flags: 0,
                    srcfd: file.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
                };
                // SAFETY: the request only reads that struct.
                match unsafe {
                    libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift)
                } {
                    ..0 => response.error = -libc::EMFILE,
                    descriptor => response.val = descriptor.into(),
                }
            }
        }
        // SAFETY: the request only reads that struct.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

/// Makes a call from `calls`, with `texts` at the positions of all its pointers.
pub(super) fn call(
    number: c_long,
    mut arguments: [u64; 6],
    texts: &[(usize, CString)],
) -> io::Result<c_long> {
    texts.iter().for_each(|(position, text)| arguments[*position] = text.as_ptr() as u64);
    let [a, b, c, d, e, f] = arguments;
    // SAFETY: these calls only read their pointers, and `texts` outlives the call. Their paths are
    // absolute, so the kernel ignores the caller's descriptors.
    checked(unsafe { libc::syscall(number, a, b, c, d, e, f) })
}

/// A [`call`] that opens a file.
pub(super) fn open(
    number: c_long,
    arguments: [u64; 6],
    texts: &[(usize, CString)],
) -> io::Result<OwnedFd> {
    // SAFETY: the result is a new descriptor.
    unsafe { owned(call(number, arguments, texts)?) }
}

/// Binds a socket of another process to a path.
pub(super) fn bind(process: u32, socket: i32, path: &CStr) -> io::Result<()> {
    // SAFETY: the struct is plain numbers.
    let mut address: libc::sockaddr_un = unsafe { zeroed() };
    if path.count_bytes() >= address.sun_path.len() {
        return Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG));
    }
    address.sun_family = libc::AF_UNIX as _;
    address.sun_path.iter_mut().zip(path.to_bytes()).for_each(|(to, from)| *to = *from as _);
    // SAFETY: the first two calls give new descriptors, and the last reads `address` whole.
    unsafe {
        let process = owned(libc::syscall(libc::SYS_pidfd_open, process, 0))?;
        let socket = owned(libc::syscall(libc::SYS_pidfd_getfd, process.as_raw_fd(), socket, 0))?;
        let size = size_of_val(&address) as libc::socklen_t;
        checked(libc::bind(socket.as_raw_fd(), (&raw const address).cast(), size).into()).map(drop)
    }
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// # Safety
/// `result` must be that of a call which gives a new descriptor.
unsafe fn owned(result: c_long) -> io::Result<OwnedFd> {
    // SAFETY: nothing else owns a new descriptor.
    checked(result).map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}
