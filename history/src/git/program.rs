//! Starts `git` on one repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::HistoryError;
use crate::git::ObjectId;

/// Set inside a git hook, where they would send git to another repository.
const LOCATION_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
];

/// They would change what a pattern of paths such as `*.py` matches.
const PATHSPEC_VARIABLES: [&str; 4] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

pub(crate) struct Git {
    pub(crate) path: PathBuf,
    /// The path is a git directory of our own making.
    is_ours: bool,
}

impl Git {
    /// Refuses a directory that merely lies inside a clone, whose history would be a surprise.
    pub(crate) fn open(path: &Path) -> Result<Self, HistoryError> {
        if !path.join(".git").exists() && !path.join("HEAD").exists() {
            return Err(HistoryError::NotAClone(path.to_owned()));
        }
        Ok(Self::around(path))
    }

    /// The repository whose work tree holds `directory`. Git says so later if there is none.
    pub(crate) fn around(directory: &Path) -> Self {
        Self { path: directory.to_owned(), is_ours: false }
    }

    /// Makes a bare repository in an existing directory, unless one is there.
    pub(crate) fn init(path: &Path, object_format: &str) -> Result<Self, HistoryError> {
        let git = Self { path: path.to_owned(), is_ours: true };
        git.run(&["init", "--bare", "--template=", "--object-format", object_format])?;
        Ok(git)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        for name in LOCATION_VARIABLES.into_iter().chain(PATHSPEC_VARIABLES) {
            command.env_remove(name);
        }
        if self.is_ours {
            // Named outright, as `safe.bareRepository` may demand.
            command.env("GIT_DIR", ".");
        }
        command.arg("-C").arg(&self.path).args(arguments).env("LC_ALL", "C").stdin(Stdio::null());
        command
    }

    /// What git prints, without the last line end.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String, HistoryError> {
        self.output(self.command(arguments))
    }

    pub(crate) fn output(&self, command: Command) -> Result<String, HistoryError> {
        Ok(String::from_utf8_lossy(&self.bytes(command)?).trim_end_matches('\n').to_owned())
    }

    pub(crate) fn bytes(&self, mut command: Command) -> Result<Vec<u8>, HistoryError> {
        let output = command.output().map_err(HistoryError::NoGit)?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            return Err(HistoryError::Git { path: self.path.clone(), message });
        }
        Ok(output.stdout)
    }

    /// The commit that a user's `revision` names.
    pub(crate) fn commit(&self, revision: &str) -> Result<ObjectId, HistoryError> {
        // In two steps, since a suffix would become part of a search such as `:/text`.
        let commit = self.resolve(revision)?.map(|id| self.resolve(&format!("{id}^{{commit}}")));
        commit
            .and_then(Result::ok)
            .flatten()
            .ok_or_else(|| HistoryError::UnknownCommit(revision.into()))
    }

    /// The object that a ref points to, if there is such a ref.
    pub(crate) fn resolve(&self, name: &str) -> Result<Option<ObjectId>, HistoryError> {
        match self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]) {
            Ok(id) => Ok(ObjectId::from_hex(&id)),
            Err(HistoryError::Git { message, .. }) if message.is_empty() => Ok(None),
            Err(error) => Err(error),
        }
    }
}
