//! Turns candidates into fixes by reading the files that they modified.

use std::collections::HashSet;

use crate::git::{Modification, Objects, modifications};
use crate::options::Observer;
use crate::product::{MAX_FILE_BYTES, is_generated};
use crate::selection::Candidate;
use crate::stream::Outlet;
use crate::{FilePair, Fix, HistoryError, Options, Progress, Reference, Skip, Tally};

/// What to call a history, and where it is on the web.
pub(crate) struct Project {
    pub(crate) name: String,
    pub(crate) home_page: Option<String>,
}

pub(crate) type Located = (Candidate, Vec<Modification>);

/// Finds each candidate's files. That takes trees only, so their contents can be fetched after.
pub(crate) fn locate(
    objects: &mut Objects,
    candidates: Vec<Candidate>,
    options: &Options,
    tally: &mut Tally,
) -> Result<Vec<Located>, HistoryError> {
    let mut seen = HashSet::new();
    let mut located = Vec::new();
    for candidate in candidates {
        match modifications(objects, candidate.trees, &options.exclude)? {
            Err(reason) => tally.skip(reason),
            Ok(files) if files.is_empty() => tally.skip(Skip::NoProductCode),
            Ok(mut files) => {
                files.retain(|file| seen.insert(file.blobs));
                if files.is_empty() {
                    tally.skip(Skip::Repeated);
                } else {
                    located.push((candidate, files));
                }
            }
        }
    }
    Ok(located)
}

pub(crate) fn deliver(
    objects: &mut Objects,
    project: &Project,
    located: Vec<Located>,
    mut tally: Tally,
    observer: Observer,
    outlet: &mut Outlet,
) -> Result<Tally, HistoryError> {
    let total = located.len();
    for (done, (candidate, modified)) in located.into_iter().enumerate() {
        observer(Progress::Reading { done, total });
        let (mut files, mut reasons) = (Vec::new(), Vec::new());
        for file in modified {
            match read_pair(objects, file)? {
                Ok(pair) => files.push(pair),
                Err(reason) => reasons.push(reason),
            }
        }
        if files.is_empty() {
            tally.skip(reasons[0]);
            continue;
        }
        reasons.into_iter().for_each(|reason| tally.skip_file(reason));
        tally.keep();
        let Candidate { reference, title, date, certainty, .. } = candidate;
        let (repository, link) = (project.name.clone(), project.link(&reference));
        outlet.push(Fix { repository, reference, title, link, date: Some(date), certainty, files });
    }
    Ok(tally)
}

fn read_pair(
    objects: &mut Objects,
    Modification { path, blobs }: Modification,
) -> Result<Result<FilePair, Skip>, HistoryError> {
    Ok(match objects.read([blobs.0, blobs.1], MAX_FILE_BYTES)? {
        [Err(reason), _] | [_, Err(reason)] => Err(reason),
        [_, Ok(fixed)] if is_generated(&fixed) => Err(Skip::Generated),
        [Ok(buggy), Ok(fixed)] => Ok(FilePair { path, buggy, fixed }),
    })
}

impl Project {
    fn link(&self, reference: &Reference) -> Option<String> {
        let home = self.home_page.as_ref()?;
        match reference {
            Reference::PullRequest(number) => Some(format!("{home}/pull/{number}")),
            Reference::Commit(id) => Some(format!("{home}/commit/{id}")),
            Reference::Pair(_) => None,
        }
    }
}
