//! The system calls that change files, and which of their arguments say what.

use libc::c_long;

use super::seccomp::Watch;
use crate::sandbox::policy::Effect;

const WRITE_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
/// The same on every architecture, and newer than some C libraries.
const FCHMODAT2: c_long = 452;

/// Each number is the position of an argument.
#[derive(Clone, Copy)]
pub(super) struct PathArgument {
    /// The descriptor that a relative path starts from. With no path, it is the file itself.
    pub(super) directory: Option<usize>,
    pub(super) path: Option<usize>,
    /// Whether a link at the end of the path is followed.
    pub(super) follows: bool,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Gives a descriptor. It has the position of its flags, unless it is `creat`.
    Open {
        flags: Option<usize>,
        mode: usize,
    },
    Make {
        mode: usize,
    },
    /// Its first argument is the text of the link.
    Symlink,
    /// Its path is within a socket's address.
    Bind,
    /// Renames, or makes a hard link.
    Move,
    Plain,
    /// Changes a mode, an owner, a time or an attribute. Landlock never refuses that.
    Metadata,
}

pub(super) struct Call {
    pub(super) kind: Kind,
    pub(super) paths: Vec<PathArgument>,
}

/// `None` for a call that changes no file.
pub(super) fn describe(number: c_long, arguments: &[u64; 6]) -> Option<Call> {
    use Effect::{Change, Create, Receive, Share, Write};
    use Kind::{Bind, Make, Metadata, Move, Open, Plain, Symlink};

    let flags = |position: usize| arguments[position] as i32;
    let named =
        |path, effect| PathArgument { directory: None, path: Some(path), follows: false, effect };
    let at = |directory, effect| PathArgument {
        directory: Some(directory),
        ..named(directory + 1, effect)
    };
    let followed = |argument, follows| PathArgument { follows, ..argument };
    let unless_flagged =
        |argument, at| followed(argument, flags(at) & libc::AT_SYMLINK_NOFOLLOW == 0);
    let descriptor = PathArgument { path: None, follows: true, ..at(0, Change) };
    let open = |argument: PathArgument, position: usize| {
        let has = |flag| flags(position) & flag == flag;
        let effect = match has(libc::O_CREAT) {
            true if has(libc::O_EXCL) => Create,
            true => Write,
            false => Change,
        };
        let follows = effect != Create && !has(libc::O_NOFOLLOW);
        // A file with no name changes no directory.
        let paths = (!has(libc::O_TMPFILE)).then_some(PathArgument { follows, effect, ..argument });
        (Open { flags: Some(position), mode: position + 1 }, paths.into_iter().collect())
    };
    let (kind, paths) = match number {
        libc::SYS_openat => open(at(0, Write), 2),
        libc::SYS_mkdirat | libc::SYS_mknodat => (Make { mode: 2 }, vec![at(0, Create)]),
        libc::SYS_symlinkat => (Symlink, vec![at(1, Create)]),
        libc::SYS_bind => (Bind, vec![named(1, Create)]),
        libc::SYS_unlinkat => (Plain, vec![at(0, Change)]),
        libc::SYS_truncate => (Plain, vec![followed(named(0, Change), true)]),
        RENAMEAT | libc::SYS_renameat2 => (Move, vec![at(0, Change), at(2, Receive)]),
        libc::SYS_linkat => {
            let follows = flags(4) & libc::AT_SYMLINK_FOLLOW != 0;
            (Move, vec![followed(at(0, Share), follows), at(2, Create)])
        }
        libc::SYS_fchmodat => (Metadata, vec![followed(at(0, Change), true)]),
        FCHMODAT2 | libc::SYS_utimensat => (Metadata, vec![unless_flagged(at(0, Change), 3)]),
        libc::SYS_fchownat => (Metadata, vec![unless_flagged(at(0, Change), 4)]),
        libc::SYS_fchmod | libc::SYS_fchown | libc::SYS_fsetxattr | libc::SYS_fremovexattr => {
            (Metadata, vec![descriptor])
        }
        libc::SYS_setxattr | libc::SYS_removexattr => {
            (Metadata, vec![followed(named(0, Change), true)])
        }
        libc::SYS_lsetxattr | libc::SYS_lremovexattr => (Metadata, vec![named(0, Change)]),
        // Newer architectures have only the calls above.
        #[cfg(target_arch = "x86_64")]
        older => match older {
            libc::SYS_open => open(named(0, Write), 1),
            libc::SYS_creat => {
                (Open { flags: None, mode: 1 }, vec![followed(named(0, Write), true)])
            }
            libc::SYS_mkdir | libc::SYS_mknod => (Make { mode: 1 }, vec![named(0, Create)]),
            libc::SYS_symlink => (Symlink, vec![named(1, Create)]),
            libc::SYS_unlink | libc::SYS_rmdir => (Plain, vec![named(0, Change)]),
            libc::SYS_rename => (Move, vec![named(0, Change), named(1, Receive)]),
            libc::SYS_link => (Move, vec![named(0, Share), named(1, Create)]),
            libc::SYS_chmod | libc::SYS_chown | libc::SYS_utime | libc::SYS_utimes => {
                (Metadata, vec![followed(named(0, Change), true)])
            }
            libc::SYS_lchown => (Metadata, vec![named(0, Change)]),
            libc::SYS_futimesat => (Metadata, vec![followed(at(0, Change), true)]),
            _ => return None,
        },
        #[cfg(not(target_arch = "x86_64"))]
        _ => return None,
    };
    Some(Call { kind, paths })
}

/// libc lacks it for some targets that have the call.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// What the filter is to watch: every call that `describe` knows, and opens only if they write.
pub(super) fn watched() -> Vec<(c_long, Watch)> {
    let watch = |number| {
        let watch = match describe(number, &[0; 6])?.kind {
            Kind::Open { flags: Some(argument), .. } => {
                Watch::IfAny { argument, bits: WRITE_FLAGS }
            }
            _ => Watch::Always,
        };
        Some((number, watch))
    };
    // A filter cannot read the flags of `openat2`. Its users fall back on `openat`.
    (0..=FCHMODAT2).filter_map(watch).chain([(libc::SYS_openat2, Watch::Absent)]).collect()
}
