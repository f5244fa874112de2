//! Brings the cached list of merged pull requests up to date, a page at a time.
//!
//! The list is sorted by last update, newest first, and includes open pull requests. So an entry
//! can move only to the front, and paging on after a pause may repeat entries but never skips one.

use jiff::Timestamp;
use serde::Deserialize;

use super::api::Api;
use super::cache::{Backlog, Cache, Coverage, MergedPull};
use crate::options::Observer;
use crate::wording::Wording;
use crate::{HistoryError, Progress};

const FIRST_PAGE: &str = "state=all&sort=updated&direction=desc&per_page=100";

/// Only what we need of an entry, so that changes to the rest cannot break us.
#[derive(Deserialize)]
struct Entry {
    number: u64,
    title: Option<String>,
    body: Option<String>,
    labels: Option<Vec<Label>>,
    updated_at: Timestamp,
    merged_at: Option<Timestamp>,
    merge_commit_sha: Option<String>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Branch {
    sha: String,
}

impl Entry {
    fn if_merged(self) -> Option<MergedPull> {
        let labels = self.labels.into_iter().flatten().map(|label| label.name).collect();
        let (title, body) = (self.title.unwrap_or_default(), self.body.unwrap_or_default());
        Some(MergedPull {
            number: self.number,
            wording: Wording::of_pull_request(&title, &body, labels),
            merged: self.merged_at?,
            landing: self.merge_commit_sha,
            head: self.head.sha,
            base: self.base.sha,
        })
    }
}

struct Page {
    merged: Vec<MergedPull>,
    newest: Option<Timestamp>,
    rest: Option<Backlog>,
}

pub(super) fn update(
    api: &mut Api,
    name: &str,
    cache: &mut Cache,
    since: Option<Timestamp>,
    observer: Observer,
) -> Result<(), HistoryError> {
    let mut fetch = |query: &str, cache: &Cache| {
        observer(Progress::Listing { known: cache.pulls().len() });
        let (entries, next): (Vec<Entry>, _) =
            api.get(&format!("repos/{name}/pulls"), Some(query))?;
        let next = next.filter(|next| next != query);
        Ok::<_, HistoryError>(Page {
            newest: entries.first().map(|entry| entry.updated_at),
            rest: next
                .zip(entries.last())
                .map(|(query, last)| Backlog { query, updated_by: last.updated_at }),
            merged: entries.into_iter().filter_map(Entry::if_merged).collect(),
        })
    };

    // First what changed since the last run. Coverage grows only once the gap is closed.
    let mut page = fetch(FIRST_PAGE, cache)?;
    let (newest, known) = (page.newest, cache.coverage.clone());
    let backlog = loop {
        match (page.rest, known.newest) {
            (Some(rest), Some(known)) if rest.updated_by >= known => {
                cache.record(page.merged, cache.coverage.clone())?;
                page = fetch(&rest.query, cache)?;
            }
            (Some(_), Some(_)) => break known.backlog,
            (rest, _) => break rest,
        }
    };
    cache.record(page.merged, Coverage { newest, backlog })?;

    // Then what no run has reached. Nothing is merged after its last update.
    while let Some(backlog) = &cache.coverage.backlog
        && since.is_none_or(|since| since <= backlog.updated_by)
    {
        let page = fetch(&backlog.query, cache)?;
        cache.record(page.merged, Coverage { newest, backlog: page.rest })?;
    }
    Ok(())
}
