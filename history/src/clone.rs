//! A clone on this machine: plain or bare, whole, shallow or partial. It is only read.

use crate::contents::{self, Project};
use crate::git::{Address, Git, Graph, Objects};
use crate::options::Observer;
use crate::origin::Local;
use crate::stream::Outlet;
use crate::{HistoryError, Options, Tally, pull_request, selection};

pub(crate) fn read(
    source: &Local,
    options: &Options,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<Tally, HistoryError> {
    let git = Git::open(&source.path)?;
    let tip = git.resolve("HEAD")?.ok_or_else(|| HistoryError::NoCommits(source.path.clone()))?;
    let project = project(&git, source);
    let mut objects = Objects::open(&git)?;
    let graph = Graph::read(&mut objects, tip)?;
    let mut tally = Tally::default();
    let pulls = pull_request::in_messages(&graph);
    let candidates = selection::select(&graph, &pulls, options, &mut tally);
    let located = contents::locate(&mut objects, candidates, options, &mut tally)?;
    contents::deliver(&mut objects, &project, located, tally, observer, outlet)
}

/// Pull request numbers belong to the project that a fork came from, so `upstream` goes first.
fn project(git: &Git, source: &Local) -> Project {
    let remote = ["remote.upstream.url", "remote.origin.url"]
        .into_iter()
        .find_map(|key| Address::parse(&git.run(&["config", "--get", key]).ok()?));
    let (remote_name, home_page) = remote.map(|remote| (remote.path, remote.home_page)).unzip();
    let name = source.given_name.clone().or(remote_name);
    Project { name: name.unwrap_or_else(|| source.own_name.clone()), home_page }
}
