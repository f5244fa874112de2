//! The cached clone. It gets every commit and tree, but only the files that are read.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Seek, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use super::api::Api;
use super::retry::Attempts;
use crate::HistoryError;
use crate::git::{Git, ObjectId, Objects};
use crate::options::Observer;

/// What one fetch asks for, and so the most that an interruption loses.
const BATCH: usize = 2000;

/// Git's words when the server lacks something that was asked for.
const LACKING: [&str; 5] = [
    "not our ref",
    "couldn't find remote ref",
    "unadvertised object",
    "did not send all necessary objects",
    "repository corruption on the remote side",
];

/// Git's words when another try cannot help.
const FINAL: [&str; 5] =
    ["Authentication failed", "could not read Username", "not found", "error: 30", "error: 40"];

/// Git's words, in protocol versions 2 and 0, when the server names objects by another hash.
const OTHER_HASH: [&str; 2] = ["mismatched algorithms", "object format"];

/// The variables that tell our own client which certificates to trust, and git's for the same.
const CERTIFICATE_VARIABLES: [(&str, &str); 2] =
    [("SSL_CERT_FILE", "GIT_SSL_CAINFO"), ("SSL_CERT_DIR", "GIT_SSL_CAPATH")];

pub(super) struct Mirror<'a> {
    pub(super) git: Git,
    url: Url,
    /// Given to git in its environment, so that the token is on no command line and in no file.
    settings: Vec<(String, String)>,
    observer: Observer<'a>,
}

impl<'a> Mirror<'a> {
    pub(super) fn open(
        path: &Path,
        clone_url: &str,
        api: &Api,
        observer: Observer<'a>,
    ) -> Result<Self, HistoryError> {
        // Git's other transports read local files and run programs.
        let url = Url::parse(clone_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| HistoryError::Fetch {
            url: clone_url.to_owned(),
            message: "it is not a web address".to_owned(),
        })?;
        let mut settings: Vec<_> = [
            ("remote.origin.url", url.as_str()),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
            ("maintenance.auto", "false"),
        ]
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into();
        if let Some(token) = api.token_for(&url) {
            let login = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            // The empty value drops the user's own headers: two logins are a bad request.
            for header in [String::new(), format!("Authorization: Basic {login}")] {
                settings.push((format!("http.{url}.extraHeader"), header));
            }
            // Git would go on sending the header to wherever it was redirected.
            settings.push((format!("http.{url}.followRedirects"), "false".to_owned()));
        }
        std::fs::create_dir_all(path).map_err(HistoryError::file(path))?;
        remove_leftovers(path).map_err(HistoryError::file(path))?;
        let is_sha256 = std::fs::read_to_string(path.join("config"))
            .is_ok_and(|config| config.contains("objectformat = sha256"));
        let git = Git::init(path, if is_sha256 { "sha256" } else { "sha1" })?;
        Ok(Self { git, url, settings, observer })
    }

    /// A new clone starts with SHA-1, and starts again if the server turns out to use SHA-256.
    pub(super) fn fetch_branches(&mut self) -> Result<(), HistoryError> {
        let (flags, wants) =
            (["-c", "fetch.prune=true"], ["+refs/heads/*:refs/heads/*".to_owned()]);
        match self.fetch(&flags, &wants) {
            Err(HistoryError::Fetch { message, .. }) if says(&message, &OTHER_HASH) => {
                let path = self.git.path.clone();
                let emptied =
                    std::fs::remove_dir_all(&path).and_then(|()| std::fs::create_dir(&path));
                emptied.map_err(HistoryError::file(&path))?;
                self.git = Git::init(&path, "sha256")?;
                self.fetch(&flags, &wants).map(drop)
            }
            outcome => outcome.map(drop),
        }
    }

    /// Lets a revision such as `HEAD~2` mean what it does in a fresh clone.
    pub(super) fn point_head_at(&self, branch: &str) -> Result<(), HistoryError> {
        self.git.run(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]).map(drop)
    }

    pub(super) fn fetch_pull_heads(&self, numbers: &[u64]) -> Result<(), HistoryError> {
        if numbers.is_empty() {
            return Ok(());
        }
        let listed = self.run(&["ls-remote", "origin", "refs/pull/*/head"], &[])?;
        let offered: HashSet<&str> = listed.split_whitespace().collect();
        let heads = numbers.iter().map(|number| format!("refs/pull/{number}/head"));
        let heads = heads.filter(|head| offered.contains(head.as_str()));
        let wants: Vec<_> = heads.map(|head| format!("+{head}:{head}")).collect();
        wants.chunks(BATCH).try_for_each(|wants| self.fetch_available(&[], wants))
    }

    pub(super) fn fetch_blobs(
        &self,
        objects: &mut Objects,
        blobs: impl Iterator<Item = ObjectId>,
    ) -> Result<(), HistoryError> {
        let (mut seen, mut wants) = (BTreeSet::new(), Vec::new());
        for blob in blobs {
            if seen.insert(blob) && !objects.has(blob)? {
                wants.push(blob.to_string());
            }
        }
        // Told of our commits, the server would assume that we have their files too.
        let silent = ["-c", "fetch.negotiationAlgorithm=noop"];
        wants.chunks(BATCH).try_for_each(|wants| self.fetch_available(&silent, wants))
    }

    /// One thing that the server lacks fails a whole fetch, so the rest is found by halving.
    fn fetch_available(&self, flags: &[&str], wants: &[String]) -> Result<(), HistoryError> {
        match self.fetch(flags, wants) {
            Err(HistoryError::Fetch { message, .. }) if says(&message, &LACKING) => {
                if wants.len() > 1 {
                    let (first, second) = wants.split_at(wants.len() / 2);
                    self.fetch_available(flags, first)?;
                    self.fetch_available(flags, second)?;
                }
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }

    fn fetch(&self, flags: &[&str], wants: &[String]) -> Result<String, HistoryError> {
        let fetch = ["fetch", "origin", "--stdin", "--quiet", "--filter=blob:none", "--no-tags"];
        self.run(&[flags, &fetch, &["--no-write-fetch-head"]].concat(), wants)
    }

    /// Runs a command that talks to the server, again if the network fails.
    fn run(&self, arguments: &[&str], lines: &[String]) -> Result<String, HistoryError> {
        let mut attempts = Attempts::new(self.observer);
        loop {
            let mut command = self.git.command(arguments);
            let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|n| n.parse().ok());
            let first: usize = inherited.unwrap_or_default();
            for ((key, value), index) in self.settings.iter().zip(first..) {
                command.env(format!("GIT_CONFIG_KEY_{index}"), key);
                command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
            }
            command.env("GIT_CONFIG_COUNT", (first + self.settings.len()).to_string());
            command.env("GIT_TERMINAL_PROMPT", "0");
            for (ours, gits) in CERTIFICATE_VARIABLES {
                let value = std::env::var_os(gits).or_else(|| std::env::var_os(ours));
                // Git runs in the clone, where a relative path would lead elsewhere.
                command.envs(value.and_then(|path| Some((gits, std::path::absolute(path).ok()?))));
            }
            command.stdin(as_input(lines).map_err(HistoryError::file(&std::env::temp_dir()))?);
            match self.git.output(command) {
                Err(HistoryError::Git { message, .. }) => {
                    let is_final = [&LACKING[..], &FINAL, &OTHER_HASH]
                        .iter()
                        .any(|phrases| says(&message, phrases));
                    if is_final || !attempts.after_fault("git fetch failed") {
                        return Err(HistoryError::Fetch { url: self.url.to_string(), message });
                    }
                }
                outcome => return outcome,
            }
        }
    }
}

/// A git that was killed leaves locks, which would stop every later run, and half a pack. None is
/// in use, since the caller holds the cache.
fn remove_leftovers(clone: &Path) -> io::Result<()> {
    for entry in ignore::WalkBuilder::new(clone).standard_filters(false).build() {
        let entry = entry.map_err(io::Error::other)?;
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_draft = name.starts_with("tmp_") && path.starts_with(clone.join("objects"));
        if (name.ends_with(".lock") || is_draft) && path.is_file() {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn says(message: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| message.contains(phrase))
}

fn as_input(lines: &[String]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(lines.join("\n").as_bytes())?;
    file.rewind()?;
    Ok(file)
}
