//! Reads commits, trees and blobs through one `git cat-file --batch`.
//!
//! `git log` and `git diff-tree` give up at the first missing object. Asking for each object by id
//! makes a shallow, partial or damaged clone lose only the changes that need what it lacks.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use tempfile::TempDir;

use crate::git::Git;
use crate::{HistoryError, Skip};

/// A SHA-1 or SHA-256 name of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    pub(crate) fn from_bytes(id: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        matches!(id.len(), 20 | 32).then(|| {
            bytes[..id.len()].copy_from_slice(id);
            Self { bytes, length: id.len() as u8 }
        })
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        Self::from_bytes(&hex::decode(text).ok()?)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.as_bytes()))
    }
}

/// An object's bytes, or why there are none.
pub(crate) type Content = Result<Vec<u8>, Skip>;

pub(crate) struct Objects {
    // First, so that the process ends before its directory goes.
    process: Option<Process>,
    /// An empty repository that borrows the objects. It has no remote, so no version of git can
    /// fetch what a partial clone lacks.
    borrower: Git,
    _scratch: TempDir,
    store: PathBuf,
}

impl Objects {
    pub(crate) fn open(git: &Git) -> Result<Self, HistoryError> {
        let store = git.path.join(git.run(&["rev-parse", "--git-path", "objects"])?);
        let store = std::path::absolute(&store).map_err(HistoryError::file(&store))?;
        let format = git.run(&["rev-parse", "--show-object-format"])?;
        let scratch = tempfile::tempdir().map_err(HistoryError::file(&std::env::temp_dir()))?;
        let borrower = Git::init(scratch.path(), &format)?;
        Ok(Self { process: None, borrower, _scratch: scratch, store })
    }

    /// Reads a few objects in one exchange. One of more than `limit` bytes is too large.
    pub(crate) fn read<const N: usize>(
        &mut self,
        ids: [ObjectId; N],
        limit: usize,
    ) -> Result<[Content; N], HistoryError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start().map_err(HistoryError::NoGit)?,
        };
        let request: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let mut alive = process.requests.write_all(request.as_bytes()).is_ok();
        // Git exits at a corrupt object. That one counts as missing, and the next read restarts it.
        let contents = ids.map(|_| {
            let reply = alive.then(|| process.reply(limit).ok()).flatten();
            alive = reply.is_some();
            reply.unwrap_or(Err(Skip::MissingObject))
        });
        self.process = alive.then_some(process);
        Ok(contents)
    }

    pub(crate) fn has(&mut self, id: ObjectId) -> Result<bool, HistoryError> {
        Ok(self.read([id], 0)? != [Err(Skip::MissingObject)])
    }

    fn start(&self) -> io::Result<Process> {
        let mut command = self.borrower.command(&["cat-file", "--batch"]);
        command.env("GIT_OBJECT_DIRECTORY", &self.store);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let requests = child.stdin.take().expect("stdin is piped");
        let replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Process { child, requests, replies })
    }
}

struct Process {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Process {
    /// Reads `ID TYPE SIZE\nCONTENT\n` or `ID missing\n`.
    fn reply(&mut self, limit: usize) -> io::Result<Content> {
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let last_word = header.split_whitespace().next_back().unwrap_or_default();
        if last_word == "missing" {
            return Ok(Err(Skip::MissingObject));
        }
        let size: usize = last_word.parse().map_err(io::Error::other)?;
        if size > limit {
            io::copy(&mut self.replies.by_ref().take(size as u64 + 1), &mut io::sink())?;
            return Ok(Err(Skip::TooLarge));
        }
        let mut content = vec![0; size + 1];
        self.replies.read_exact(&mut content)?;
        content.pop();
        Ok(Ok(content))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It only reads, and may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
