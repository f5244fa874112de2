//! Turns candidates into fixes by reading the files that they modified.

use std::collections::HashSet;

use crate::git::{Modification, Objects, blob_at, modifications};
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
    project: &Project,
    candidates: Vec<Candidate>,
    options: &Options,
    tally: &mut Tally,
) -> Result<Vec<Located>, HistoryError> {
    let mut seen = HashSet::new();
    let mut located = Vec::new();
    for candidate in candidates {
        match files_of(objects, project, &candidate, options)? {
            Err(reason) => tally.skip(reason),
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

fn files_of(
    objects: &mut Objects,
    project: &Project,
    candidate: &Candidate,
    options: &Options,
) -> Result<Result<Vec<Modification>, Skip>, HistoryError> {
    let names = [&candidate.reference, &Reference::Commit(candidate.commit.to_string())];
    if names.iter().any(|reference| options.skips(&project.name, reference)) {
        return Ok(Err(Skip::Unwanted));
    }
    if options.certainty.is_some_and(|least| candidate.certainty < least) {
        return Ok(Err(Skip::Uncertain));
    }
    let files = match modifications(objects, candidate.trees, &options.exclude.set)? {
        Ok(files) if files.is_empty() => return Ok(Err(Skip::NoProductCode)),
        Ok(files) => files,
        Err(reason) => return Ok(Err(reason)),
    };
    if let Some(base) = candidate.feature_base {
        // A file that the feature has already changed is a draft, whose faults reached no user.
        for file in &files {
            if blob_at(objects, base, &file.path)? != Some(file.blobs.0) {
                return Ok(Err(Skip::PartOfFeature));
            }
        }
    }
    Ok(Ok(files))
}

pub(crate) fn deliver(
    objects: &mut Objects,
    project: &Project,
    located: Vec<Located>,
    options: &Options,
    observer: Observer,
    tally: &mut Tally,
    outlet: &mut Outlet,
) -> Result<(), HistoryError> {
    let total = located.len();
    for (done, (candidate, modified)) in located.into_iter().enumerate() {
        observer(Progress::Reading { done, total });
        let (mut files, mut reasons) = (Vec::new(), Vec::new());
        let span = span(&candidate, &modified);
        for file in modified.into_iter().filter(|_| !options.known_spans.contains(&span)) {
            match read_pair(objects, file)? {
                Ok(pair) => files.push(pair),
                Err(reason) => reasons.push(reason),
            }
        }
        if let ([], [reason, ..]) = (&files[..], &reasons[..]) {
            tally.skip(*reason);
            continue;
        }
        let span = reasons.is_empty().then_some(span);
        reasons.into_iter().for_each(|reason| tally.skip_file(reason));
        tally.keep();
        let Candidate { reference, title, date, certainty, .. } = candidate;
        let (repository, link) = (project.name.clone(), project.link(&reference));
        let date = Some(date);
        outlet.push(Fix { repository, reference, title, link, date, certainty, span, files });
    }
    Ok(())
}

/// Spans are stored in extracts, so they hold no blob's id: the hash of a short file would confirm
/// a guess at a password in it.
fn span(candidate: &Candidate, files: &[Modification]) -> String {
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    format!("{}..{}\n{}", candidate.base, candidate.commit, paths.join("\n"))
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
