//! Finds the file that another process means by a path, as the kernel would.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit.
const MOST_LINKS: usize = 40;
/// A read of another process's memory must not cross into a page that may be missing.
const SMALLEST_PAGE: u64 = 4096;

/// A thread that waits in a system call.
pub(super) struct Caller {
    directory: PathBuf,
    memory: File,
}

impl Caller {
    pub(super) fn of(thread: u32) -> Option<Self> {
        let directory = PathBuf::from(format!("/proc/{thread}"));
        Some(Self { memory: File::open(directory.join("mem")).ok()?, directory })
    }

    pub(super) fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.memory.read_exact_at(&mut bytes, address).ok().map(|()| bytes)
    }

    /// The C string at `address`.
    pub(super) fn text(&self, mut address: u64) -> Option<PathBuf> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let length = (SMALLEST_PAGE - address % SMALLEST_PAGE).min(256);
            let part = self.bytes(address, length as usize)?;
            text.extend(part.iter().take_while(|byte| **byte != 0));
            if part.contains(&0) {
                return Some(OsString::from_vec(text).into());
            }
            address += length;
        }
        None
    }

    /// A field of /proc/PID/status.
    pub(super) fn status(&self, field: &str, radix: u32) -> Option<u32> {
        let status = std::fs::read(self.directory.join("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
        u32::from_str_radix(value.trim(), radix).ok()
    }

    /// The absolute path, with no link in it, of `path` as seen from a descriptor or `AT_FDCWD`.
    pub(super) fn resolve(&self, directory: i32, path: &Path, follows: bool) -> Option<PathBuf> {
        let start = match directory {
            libc::AT_FDCWD => self.directory.join("cwd"),
            descriptor => self.directory.join(format!("fd/{descriptor}")),
        };
        // A last slash makes the kernel follow a link too, and so does having no path at all.
        let text = path.as_os_str().as_encoded_bytes();
        let follows = follows || text.is_empty() || text.ends_with(b"/");
        self.walk(PathBuf::new(), &start.join(path), follows, &mut { MOST_LINKS })
    }

    fn walk(
        &self,
        mut done: PathBuf,
        rest: &Path,
        follows: bool,
        links: &mut usize,
    ) -> Option<PathBuf> {
        let mut parts = rest.components().peekable();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir if done.is_dir() => drop(done.pop()),
                Component::ParentDir => return None,
                part => done.push(part),
            }
            if done == Path::new("/proc/self") || done == Path::new("/proc/thread-self") {
                done.clone_from(&self.directory);
            }
            if part != Component::ParentDir
                && (follows || parts.peek().is_some())
                && let Ok(target) = done.read_link()
            {
                // A descriptor of a pipe, or of a file that has no name, leads to no path.
                if done.starts_with("/proc") && !(target.is_absolute() && target.exists()) {
                    return None;
                }
                *links = links.checked_sub(1)?;
                done.pop();
                done = self.walk(done, &target, true, links)?;
            }
        }
        Some(done)
    }
}
