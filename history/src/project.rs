//! What to call a history, and where it is on the web.

use crate::forge::{Forge, Landing};
use crate::git::{Address, Git, Graph, Objects, blob_at, is_repository_name};
use crate::local::Local;
use crate::patterns::patterns;
use crate::product::MAX_FILE_BYTES;
use crate::{HistoryError, Reference};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

patterns! {
    ADDRESS = r#"(?m)^\s*(?:urls\.)?["']?(?:source(?:[-_\ ]code)?|repo(?:sitory)?|code|git(?:hub|lab)
        |home(?:[-_\ ]?page)?|url|(?:bug|issue)?[-_\ ]?tracker|issues)["']?\s*[=:]\s*["']?
        (https://(?:(?:github\.com|codeberg\.org|bitbucket\.org)/[-.\w]+/[-.\w]+|gitlab\.com(?:/\w[-.\w]*){2,}))"#;
    // In its table of a pyproject.toml or a setup.cfg, or as an argument in a setup.py.
    NAME = r#"(?m)(?:^\[(?:project|tool\.poetry|metadata)\](?:.*\n[^\[\n]?)*?\s*\bname\s*=\s*["']?
        |\bsetup\([^()]*?\bname\s*=\s*["'])(\w[-.\w]*)"#;
}

pub(crate) struct Project {
    pub(crate) name: String,
    pub(crate) home_page: Option<String>,
    pub(crate) forge: Forge,
}

impl Project {
    /// A clone's name is the first of: the one given, its remote's, the one that its package gives
    /// for its source or for itself, and its directory's.
    pub(crate) fn of_clone(
        source: &Local,
        git: &Git,
        objects: &mut Objects,
        graph: &Graph,
    ) -> Result<Self, HistoryError> {
        // Pull request numbers belong to the project that a fork came from.
        let remote = ["remote.upstream.url", "remote.origin.url"]
            .into_iter()
            .find_map(|key| Address::parse(&git.run(&["config", "--get", key]).ok()?));
        let manifests = if remote.is_some() { Vec::new() } else { manifests(objects, graph)? };
        let declared = |pattern: &regex::Regex| {
            manifests.iter().find_map(|text| Some(pattern.captures(text)?[1].to_owned()))
        };
        let given = source.given_name.clone();
        let on_github = given.as_deref().filter(|name| is_repository_name(name));
        let on_github = on_github.map(|name| format!("https://github.com/{name}"));
        let address = remote.or_else(|| Address::parse(&on_github.or_else(|| declared(&ADDRESS))?));
        let last_used = || {
            let mut messages = graph.history().rev().map(|index| &graph[index].wording);
            messages.find_map(|message| Landing::of(message)?.forge)
        };
        let forge = address.as_ref().and_then(|address| Forge::of_host(&address.host));
        let (path, home_page) = address.map(|address| (address.path, address.home_page)).unzip();
        let package = || declared(&NAME).filter(|_| !source.is_qualified());
        Ok(Self {
            name: given.or(path).or_else(package).unwrap_or_else(|| source.own_name.clone()),
            home_page,
            forge: forge.or_else(last_used).unwrap_or(Forge::GitHub),
        })
    }

    pub(crate) fn link(&self, reference: &Reference) -> Option<String> {
        let (home, [pulls, commits]) = self.home_page.as_ref().zip(self.forge.folders())?;
        match reference {
            Reference::PullRequest(number) => Some(format!("{home}/{pulls}/{number}")),
            Reference::Commit(id) => Some(format!("{home}/{commits}/{id}")),
            Reference::Pair(_) => None,
        }
    }
}

/// The files that describe the package at the end of the history.
fn manifests(objects: &mut Objects, graph: &Graph) -> Result<Vec<String>, HistoryError> {
    let mut texts = Vec::new();
    let Some(tip) = graph.last_by(None) else { return Ok(texts) };
    for name in MANIFESTS {
        if let Some(id) = blob_at(objects, tip.tree, name)?
            && let [Ok(bytes)] = objects.read([id], MAX_FILE_BYTES)?
        {
            texts.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    Ok(texts)
}
