//! Reads objects through one `git cat-file --batch`, and compares trees through one `git diff-tree`.
//!
//! `git log` gives up at the first missing object. Asking for each thing by id makes a shallow,
//! partial or damaged clone lose only the changes that need what it lacks.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use tempfile::TempDir;

use crate::git::{Git, ObjectId};
use crate::{HistoryError, Skip};

/// An object's bytes, or why there are none.
pub(crate) type Content = Result<Vec<u8>, Skip>;

/// A change to more files is an import of a whole tree, or a tree that repeats itself without end.
const MAX_DIFFERENCES: usize = 20_000;
/// How many requests git may be ahead. They fit into the smallest pipe, so writing them never blocks.
const WINDOW: usize = 24;

/// A path at which two trees differ. A link or a submodule has no blob here.
pub(crate) struct Difference {
    pub(crate) path: String,
    pub(crate) old: Option<ObjectId>,
    pub(crate) new: Option<ObjectId>,
}

impl Difference {
    /// From the `:MODE MODE ID ID STATUS` of git's raw format.
    pub(crate) fn parse(entry: &str, path: String) -> Option<Self> {
        let fields: Vec<_> = entry.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old, new, _] = fields[..] else { return None };
        let file = |mode: &str, id| ObjectId::from_hex(id).filter(|_| mode.starts_with("100"));
        Some(Self { path, old: file(old_mode, old), new: file(new_mode, new) })
    }
}

pub(crate) struct Objects {
    // First, so that the processes end before their directory goes.
    reader: Option<Process>,
    comparer: Option<Process>,
    store: Store,
}

struct Store {
    /// An empty repository that borrows the objects. It has no remote, so no version of git can
    /// fetch what a partial clone lacks.
    borrower: Git,
    _scratch: TempDir,
    path: PathBuf,
}

impl Objects {
    pub(crate) fn open(git: &Git) -> Result<Self, HistoryError> {
        let answers = git.run(&["rev-parse", "--show-object-format", "--git-path", "objects"])?;
        let (format, store) = answers.split_once('\n').unwrap_or_default();
        let store = git.path.join(store);
        let store = std::path::absolute(&store).map_err(HistoryError::file(&store))?;
        let scratch = tempfile::tempdir().map_err(HistoryError::file(&std::env::temp_dir()))?;
        let borrower = Git::init(scratch.path(), format)?;
        Ok(Self {
            reader: None,
            comparer: None,
            store: Store { borrower, _scratch: scratch, path: store },
        })
    }

    /// Reads a few objects. One of more than `limit` bytes is too large.
    pub(crate) fn read<const N: usize>(
        &mut self,
        ids: [ObjectId; N],
        limit: usize,
    ) -> Result<[Content; N], HistoryError> {
        let contents: Vec<_> = self.read_each(ids.into(), limit).collect::<Result<_, _>>()?;
        Ok(contents.try_into().expect("each request has a reply"))
    }

    /// Like [`Self::read`], for any number of objects.
    pub(crate) fn read_each(
        &mut self,
        ids: Vec<ObjectId>,
        limit: usize,
    ) -> impl Iterator<Item = Result<Content, HistoryError>> {
        // Git exits at a corrupt object, which counts as missing.
        let read = move |replies: &mut Replies| match reply(replies, limit) {
            Ok((_, content)) => (content, true),
            Err(_) => (Err(Skip::MissingObject), false),
        };
        let requests = ids.iter().map(|id| format!("{id}\n")).collect();
        self.store.ask(&mut self.reader, &["cat-file", "--batch"], requests, read)
    }

    /// For each pair of trees, the files in which they differ, sorted by path.
    pub(crate) fn compare_each(
        &mut self,
        trees: impl Iterator<Item = (ObjectId, ObjectId)>,
    ) -> impl Iterator<Item = Result<Result<Vec<Difference>, Skip>, HistoryError>> {
        let read = |replies: &mut Replies| {
            let reply = differences(replies).unwrap_or(Err(Skip::MissingObject));
            let goes_on = reply.is_ok();
            (reply, goes_on)
        };
        // Git repeats a line that names no object, so the blank one marks the end of its reply.
        let requests = trees.map(|(before, after)| format!("{before} {after}\n\n")).collect();
        let arguments = &["diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev"];
        self.store.ask(&mut self.comparer, arguments, requests, read)
    }

    pub(crate) fn has(&mut self, id: ObjectId) -> Result<bool, HistoryError> {
        Ok(self.read([id], 0)? != [Err(Skip::MissingObject)])
    }

    /// Gives a commit and its ancestors to `take`, without the wait for each that `read` has. It
    /// may end early at one that is missing.
    pub(crate) fn stream_commits(
        &self,
        tip: ObjectId,
        limit: usize,
        mut take: impl FnMut(ObjectId, &[u8]),
    ) -> io::Result<()> {
        let (_lister, ids) =
            self.store.spawn(&["rev-list", &tip.to_string(), "--"], Stdio::null())?;
        let (_reader, commits) =
            self.store.spawn(&["cat-file", "--batch", "--buffer"], ids.into())?;
        let mut commits = BufReader::new(commits);
        while let Ok((id, content)) = reply(&mut commits, limit) {
            content.iter().for_each(|commit| take(id, commit));
        }
        Ok(())
    }
}

impl Store {
    /// Sends `requests` to the process in `slot`, ahead of the replies. `read` takes one reply, and says
    /// whether the process can go on. If not, a new one gets the later requests.
    fn ask<R>(
        &self,
        slot: &mut Option<Process>,
        arguments: &[&str],
        requests: Vec<String>,
        mut read: impl FnMut(&mut Replies) -> (R, bool),
    ) -> impl Iterator<Item = Result<R, HistoryError>> {
        // The process is put back only once it owes no reply.
        let (mut running, mut sent) = (None, 0);
        (0..requests.len()).map(move |index| {
            let mut process = match running.take().or_else(|| slot.take()) {
                Some(process) => process,
                None => {
                    sent = index;
                    self.start(arguments)?
                }
            };
            if sent <= index + WINDOW / 2 {
                let end = requests.len().min(index + WINDOW);
                // A process that has ended shows that in its replies.
                let _ = process.requests.write_all(requests[sent..end].concat().as_bytes());
                sent = end;
            }
            let (reply, goes_on) = read(&mut process.replies);
            let keeper = if index + 1 == requests.len() { &mut *slot } else { &mut running };
            *keeper = goes_on.then_some(process);
            Ok(reply)
        })
    }

    fn start(&self, arguments: &[&str]) -> Result<Process, HistoryError> {
        let (mut running, replies) =
            self.spawn(arguments, Stdio::piped()).map_err(HistoryError::NoGit)?;
        let requests = running.0.stdin.take().expect("stdin is piped");
        Ok(Process { _running: running, requests, replies: BufReader::new(replies) })
    }

    fn spawn(&self, arguments: &[&str], input: Stdio) -> io::Result<(Running, ChildStdout)> {
        let mut command = self.borrower.command(arguments);
        command.env("GIT_OBJECT_DIRECTORY", &self.path);
        let mut child =
            command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = child.stdout.take().expect("stdout is piped");
        Ok((Running(child), output))
    }
}

struct Process {
    _running: Running,
    requests: ChildStdin,
    replies: Replies,
}

type Replies = BufReader<ChildStdout>;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // The process only reads, and may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads `ID TYPE SIZE\nCONTENT\n` or `ID missing\n`.
fn reply(replies: &mut impl BufRead, limit: usize) -> io::Result<(ObjectId, Content)> {
    let mut header = String::new();
    replies.read_line(&mut header)?;
    let mut words = header.split_whitespace();
    let id = words.next().and_then(ObjectId::from_hex).ok_or(io::ErrorKind::UnexpectedEof)?;
    let last_word = words.next_back().unwrap_or_default();
    if last_word == "missing" {
        return Ok((id, Err(Skip::MissingObject)));
    }
    let size: usize = last_word.parse().map_err(io::Error::other)?;
    if size > limit {
        io::copy(&mut replies.take(size as u64 + 1), &mut io::sink())?;
        return Ok((id, Err(Skip::TooLarge)));
    }
    let mut content = vec![0; size + 1];
    replies.read_exact(&mut content)?;
    content.pop();
    Ok((id, Ok(content)))
}

/// Reads `TREE TREE\n`, then `ENTRY\0PATH\0` for each file, then `\n`.
fn differences(replies: &mut impl BufRead) -> io::Result<Result<Vec<Difference>, Skip>> {
    if replies.read_line(&mut String::new())? <= 1 {
        return Ok(Err(Skip::MissingObject));
    }
    let mut found = Vec::new();
    for _ in 0..MAX_DIFFERENCES {
        let mut first = [0];
        replies.read_exact(&mut first)?;
        if first != *b":" {
            return Ok(Ok(found));
        }
        let mut word = || {
            let bytes = replies.by_ref().split(0).next().ok_or(io::ErrorKind::UnexpectedEof)??;
            io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        found.extend(Difference::parse(&word()?, word()?));
    }
    Ok(Err(Skip::TooLarge))
}
