//! A repository on GitHub. The API says which pull requests are fixes, and git brings the code.

mod api;
mod cache;
mod connection;
mod listing;
mod mirror;
mod retry;

use std::collections::HashMap;

use self::api::Api;
use self::cache::{Cache, MergedPull};
use self::mirror::Mirror;
use crate::forge::Forge;
use crate::git::{Address, Graph, ObjectId, Objects};
use crate::options::Observer;
use crate::project::Project;
use crate::pull_request::{self, PullRequest, PullRequests};
use crate::reading::Reading;
use crate::stream::Outlet;
use crate::{HistoryError, Options, Progress, Reference, Snapshot, Tally, named};

pub(crate) fn read(
    host: Option<&str>,
    name: &str,
    options: &Options,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<(Tally, Option<Snapshot>), HistoryError> {
    let mut api = Api::new(options, observer)?;
    let repository = api.repository(host, name)?;
    if !repository.full_name.eq_ignore_ascii_case(name) {
        observer(Progress::Renamed(repository.full_name.clone()));
    }
    let mut cache = Cache::open(options, &api.address, &repository, observer)?;
    let since = options.since.filter(|_| !options.names_changes());
    let lacks_pull_requests =
        match listing::update(&mut api, &repository.full_name, &mut cache, since, observer) {
            // GitHub's answer where a repository has turned pull requests off.
            Err(HistoryError::Refused { status: 404 | 410, .. }) => true,
            outcome => outcome.map(|()| false)?,
        };

    observer(Progress::Fetching("commits"));
    let mut mirror = Mirror::open(&cache.clone_path(), &repository.clone_url, &api, observer)?;
    mirror.fetch_branches()?;
    let tip = mirror.git.resolve(&format!("refs/heads/{}", repository.default_branch))?;
    let tip = tip.ok_or_else(|| HistoryError::NoCommits(name.into()))?;
    let mut objects = Objects::open(&mirror.git)?;
    let mut graph = Graph::read(&mut objects, tip)?;

    observer(Progress::Fetching("pull requests"));
    let is_wanted = |pull: &MergedPull| match options.names_changes() {
        true => options.pulls.contains(&pull.number),
        false => options.covers(pull.merged) && pull.wording.claim(options).is_some(),
    };
    let mut absent = Vec::new();
    for pull in cache.pulls().filter(|pull| is_wanted(pull)) {
        if let Some(head) = ObjectId::from_hex(&pull.head)
            && !objects.has(head)?
        {
            absent.push(pull.number);
        }
    }
    mirror.fetch_pull_heads(&absent)?;
    let in_messages = pull_request::in_messages(&graph, &repository.full_name, Forge::GitHub);
    let mut pulls = place(cache.pulls(), is_wanted, &in_messages, &mut graph, &mut objects)?;
    if lacks_pull_requests {
        observer(Progress::NoPullRequests);
    }
    // The API lists neither an advisory's pull request nor those of a forge that the project left.
    for (name, pull) in in_messages {
        if lacks_pull_requests || matches!(name, Reference::Commit(_)) {
            pulls.entry(name).or_insert(pull);
        }
    }

    if options.names_changes() {
        mirror.point_head_at(&repository.default_branch)?;
    }
    let named = named::commits(&mirror.git, &mut objects, &mut graph, options)?;
    let home_page = Address::parse(&repository.html_url).map(|address| address.home_page);
    let project = Project { name: repository.full_name, home_page, forge: Forge::GitHub };
    let fetch = |objects: &mut Objects, blobs: Vec<ObjectId>| {
        observer(Progress::Fetching("files"));
        mirror.fetch_blobs(objects, blobs.into_iter())
    };
    let reading = Reading::new(&mut objects, &graph, &project, options, observer, &fetch);
    reading.deliver(&named, &pulls, outlet)
}

/// Finds the commits of each pull request. Only a wanted one is followed out of the default
/// branch, so that what earlier runs left in the cache cannot change the result.
fn place<'a>(
    listed: impl Iterator<Item = &'a MergedPull>,
    is_wanted: impl Fn(&MergedPull) -> bool,
    in_messages: &PullRequests,
    graph: &mut Graph,
    objects: &mut Objects,
) -> Result<PullRequests, HistoryError> {
    let merges: HashMap<_, _> =
        graph.history().filter_map(|merge| Some((graph[merge].parent(1)?, merge))).collect();
    let mut pulls = PullRequests::new();
    for pull in listed {
        let is_wanted = is_wanted(pull);
        let mut find = |id: Option<&str>| match id.and_then(ObjectId::from_hex) {
            Some(id) if is_wanted => graph.add(objects, id),
            id => Ok(id.and_then(|id| graph.find(id))),
        };
        let (head, base) = (find(Some(&pull.head))?, find(Some(&pull.base))?);
        let name = Reference::PullRequest(pull.number);
        // API version 2026-03-10 no longer names the landing, but the history shows it.
        let landing = find(pull.landing.as_deref())?
            .or_else(|| in_messages.get(&name)?.landing)
            .or_else(|| merges.get(&head?).copied());
        let (wording, merged) = (pull.wording.clone(), pull.merged);
        pulls.insert(name, PullRequest { wording, merged, head, landing, base });
    }
    Ok(pulls)
}
