//! A clone on this machine: plain or bare, whole, shallow or partial. It is only read.

use std::path::Path;

use crate::contents::{self, Project};
use crate::git::{Address, Git, Graph, Objects};
use crate::options::Observer;
use crate::stream::Outlet;
use crate::{HistoryError, Options, Tally, pull_request, selection};

pub(crate) fn read(
    path: &Path,
    name: Option<&str>,
    options: &Options,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<Tally, HistoryError> {
    let git = Git::open(path)?;
    let tip = git.resolve("HEAD")?.ok_or_else(|| HistoryError::NoCommits(path.to_owned()))?;
    let project = project(&git, path, name)?;
    let mut objects = Objects::open(&git)?;
    let graph = Graph::read(&mut objects, tip)?;
    let mut tally = Tally::default();
    let pulls = pull_request::in_messages(&graph);
    let candidates = selection::select(&graph, &pulls, options, &mut tally);
    let located = contents::locate(&mut objects, candidates, options, &mut tally)?;
    contents::deliver(&mut objects, &project, located, tally, observer, outlet)
}

/// Pull request numbers belong to the project that a fork came from, so `upstream` goes first.
fn project(git: &Git, path: &Path, name: Option<&str>) -> Result<Project, HistoryError> {
    let remote = ["remote.upstream.url", "remote.origin.url"]
        .into_iter()
        .find_map(|key| Address::parse(&git.run(&["config", "--get", key]).ok()?));
    let name = match (name, &remote) {
        (Some(name), _) => name.to_owned(),
        (None, Some(remote)) => remote.path.clone(),
        (None, None) => {
            let path = path.canonicalize().map_err(HistoryError::file(path))?;
            let folder = path.iter().rfind(|&part| part != ".git").unwrap_or_default();
            folder.to_string_lossy().trim_end_matches(".git").to_owned()
        }
    };
    Ok(Project { name, home_page: remote.map(|remote| remote.home_page) })
}
