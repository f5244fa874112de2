//! A clone on this machine: plain or bare, whole, shallow or partial. It is only read.

use crate::git::{Git, Graph, Objects};
use crate::local::Local;
use crate::options::Observer;
use crate::project::Project;
use crate::reading::Reading;
use crate::stream::Outlet;
use crate::{HistoryError, Options, Snapshot, Tally, named, pull_request};

pub(crate) fn read(
    source: &Local,
    options: &Options,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<(Tally, Option<Snapshot>), HistoryError> {
    let git = Git::open(&source.path)?;
    let tip = git.resolve("HEAD")?.ok_or_else(|| HistoryError::NoCommits(source.path.clone()))?;
    let mut objects = Objects::open(&git)?;
    let mut graph = Graph::read(&mut objects, tip)?;
    let project = Project::of_clone(source, &git, &mut objects, &graph)?;
    let pulls = pull_request::in_messages(&graph, &project.name, project.forge);
    let named = named::commits(&git, &mut objects, &mut graph, options)?;
    let reading = Reading::new(&mut objects, &graph, &project, options, observer, &|_, _| Ok(()));
    reading.deliver(&named, &pulls, outlet)
}
