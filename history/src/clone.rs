//! A clone on this machine: plain or bare, whole, shallow or partial. It is only read.

use crate::contents::{self, Project};
use crate::git::{Address, Git, Graph, Objects, is_repository_name};
use crate::local::Local;
use crate::options::Observer;
use crate::stream::Outlet;
use crate::{HistoryError, Options, Snapshot, Tally, named, pull_request, selection, snapshot};

pub(crate) fn read(
    source: &Local,
    options: &Options,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<(Tally, Option<Snapshot>), HistoryError> {
    let git = Git::open(&source.path)?;
    let tip = git.resolve("HEAD")?.ok_or_else(|| HistoryError::NoCommits(source.path.clone()))?;
    let project = project(&git, source);
    let mut objects = Objects::open(&git)?;
    let mut graph = Graph::read(&mut objects, tip)?;
    let mut tally = Tally::default();
    let pulls = pull_request::in_messages(&graph, &project.name);
    let candidates = if options.names_changes() {
        named::candidates(&git, &mut objects, &mut graph, &pulls, options)?
    } else {
        selection::select(&graph, &pulls, options, &mut tally)
    };
    let located = contents::locate(&mut objects, &project, candidates, options, &mut tally)?;
    contents::deliver(&mut objects, &project, located, options, observer, &mut tally, outlet)?;
    let snapshot = options.wants_snapshot.then(|| {
        let files = snapshot::locate(&mut objects, &graph, options)?;
        snapshot::read(&mut objects, &project.name, files)
    });
    Ok((tally, snapshot.transpose()?))
}

/// Pull request numbers belong to the project that a fork came from, so `upstream` goes first.
/// Without a remote, a given name of the form `owner/name` is taken for one on GitHub.
fn project(git: &Git, source: &Local) -> Project {
    let remote = ["remote.upstream.url", "remote.origin.url"]
        .into_iter()
        .find_map(|key| Address::parse(&git.run(&["config", "--get", key]).ok()?));
    let (remote_name, home_page) = remote.map(|remote| (remote.path, remote.home_page)).unzip();
    let on_github = source.given_name.as_deref().filter(|name| is_repository_name(name));
    let home_page = home_page.or(on_github.map(|name| format!("https://github.com/{name}")));
    let name = source.given_name.clone().or(remote_name);
    Project { name: name.unwrap_or_else(|| source.own_name.clone()), home_page }
}
