//! Takes a history's changes through the evidence, from the cheapest to the dearest: their
//! messages, the paths that they touch, the changelog, and their code.
//!
//! Each stage names all the files that it will read, so that a partial clone can fetch them at once.

use std::collections::{HashMap, HashSet};

use crate::changelog::{self, Announcement, Citations};
use crate::effect::Effect;
use crate::git::{self, Commit, CommitIndex, Graph, ObjectId, Objects};
use crate::grade::{Claim, Grade};
use crate::options::Observer;
use crate::product::{MAX_FILE_BYTES, is_generated, is_test};
use crate::project::Project;
use crate::pull_request::PullRequests;
use crate::selection::{self, Candidate, Role};
use crate::stream::Outlet;
use crate::touched::{Touched, take_original};
use crate::{
    Certainty, FilePair, Fix, HistoryError, LeftOut, Options, Progress, Reference, Skip, Snapshot,
    Tally, named, snapshot,
};

/// How many directories deep today's changelogs are looked for.
const CHANGELOG_DEPTH: usize = 3;

/// Brings the blobs that the clone lacks, where that is ours to do.
pub(crate) type Fetch<'a> = &'a dyn Fn(&mut Objects, Vec<ObjectId>) -> Result<(), HistoryError>;
/// A change's next stage, or why it has none.
type Verdict<T> = Result<Result<T, Skip>, HistoryError>;

pub(crate) struct Reading<'a> {
    objects: &'a mut Objects,
    graph: &'a Graph,
    project: &'a Project,
    options: &'a Options,
    observer: Observer<'a>,
    fetch: Fetch<'a>,
    tally: Tally,
    /// The pairs of blobs, and the titles with their edits, that fixes have had so far.
    seen_files: HashSet<(ObjectId, ObjectId)>,
    seen_edits: HashSet<(String, u64)>,
}

/// A change whose paths are known.
struct Located<'a> {
    candidate: Candidate<'a>,
    base: &'a Commit,
    commit: &'a Commit,
    touched: Touched,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(
        objects: &'a mut Objects,
        graph: &'a Graph,
        project: &'a Project,
        options: &'a Options,
        observer: Observer<'a>,
        fetch: Fetch<'a>,
    ) -> Self {
        let (tally, seen_files, seen_edits) = Default::default();
        Self { objects, graph, project, options, observer, fetch, tally, seen_files, seen_edits }
    }

    /// Gives each fix to `outlet`, oldest first. `named` has the commits of `--commit`.
    pub(crate) fn deliver(
        mut self,
        named: &[CommitIndex],
        pulls: &'a PullRequests,
        outlet: &mut Outlet,
    ) -> Result<(Tally, Option<Snapshot>), HistoryError> {
        let candidates = match self.options.names_changes() {
            true => named::candidates(self.graph, named, pulls, self.options)?,
            false => selection::candidates(self.graph, pulls, self.options),
        };
        let mut located = Vec::new();
        for candidate in candidates {
            match self.locate(&candidate)? {
                Ok((base, commit, touched)) => {
                    located.push(Located { candidate, base, commit, touched });
                }
                Err(reason) => self.leave_out(&candidate, reason),
            }
        }
        let graded = self.grade(located)?;

        let wanted = self.options.wants_snapshot;
        let current = wanted.then(|| snapshot::locate(self.objects, self.graph, self.options));
        let current = current.transpose()?;
        let blobs = graded.iter().flat_map(|(change, _)| change.touched.code_blobs());
        let blobs = blobs.chain(current.iter().flatten().map(|&(_, id)| id));
        (self.fetch)(self.objects, blobs.collect())?;
        for (done, (change, grade)) in graded.iter().enumerate() {
            (self.observer)(Progress::Reading { done, total: graded.len() });
            match self.read(change, *grade)? {
                Ok(fix) => {
                    self.tally.keep();
                    outlet.push(fix);
                }
                Err(reason) => self.leave_out(&change.candidate, reason),
            }
        }
        self.tally.left_out.sort_by_key(|change| change.date);
        let snapshot = current.map(|files| snapshot::read(self.objects, &self.project.name, files));
        Ok((self.tally, snapshot.transpose()?))
    }

    fn leave_out(&mut self, candidate: &Candidate, reason: Skip) {
        self.tally.skip(reason);
        if self.options.lists_left_out {
            self.tally.left_out.push(LeftOut {
                citation: candidate.reference.citation(&self.project.name),
                title: candidate.title.to_owned(),
                link: self.project.link(&candidate.reference),
                date: Some(candidate.date),
                reason,
            });
        }
    }

    /// A user's own pattern or list says what a fix is, in place of the changelog too.
    fn heeds_changelog(&self) -> bool {
        self.options.fix_pattern.is_none() && !self.options.names_changes()
    }

    fn locate(&mut self, candidate: &Candidate) -> Verdict<(&'a Commit, &'a Commit, Touched)> {
        let unless_unclaimed = |reason| match reason {
            Skip::OutsideDates | Skip::Revert => reason,
            _ if candidate.claim.is_none() => Skip::NotAFix,
            _ => reason,
        };
        let (base, commit) = match candidate.span {
            Ok(_) if candidate.claim.is_none() && !self.heeds_changelog() => {
                return Ok(Err(Skip::NotAFix));
            }
            Ok((base, commit)) => (&self.graph[base], &self.graph[commit]),
            Err(reason) => return Ok(Err(unless_unclaimed(reason))),
        };
        let names = [&candidate.reference, &Reference::Commit(commit.id.to_string())];
        if names.iter().any(|name| self.options.skips(&self.project.name, name)) {
            return Ok(Err(Skip::Unwanted));
        }
        let touched = self.objects.compare((base.tree, commit.tree))?.and_then(|differences| {
            let touched = Touched::of(differences, &self.options.exclude);
            touched
                .obstacle(candidate.claim == Some(Claim::Named))
                .map_or(Ok((base, commit, touched)), Err)
        });
        Ok(touched.map_err(unless_unclaimed))
    }

    /// The changes that may still be fixes, given their words and the changelog.
    fn grade(
        &mut self,
        located: Vec<Located<'a>>,
    ) -> Result<Vec<(Located<'a>, Grade)>, HistoryError> {
        let announced = match self.heeds_changelog() {
            true => self.announcements(&located)?,
            false => vec![None; located.len()],
        };
        let grades: Vec<_> = (located.iter().zip(announced))
            .map(|(change, announced)| Grade::of(change.candidate.claim, announced))
            .collect();
        let mut of_pulls = HashMap::new();
        for (change, grade) in located.iter().zip(&grades) {
            if let (Role::Whole(name), Some(grade)) = (change.candidate.role, grade) {
                of_pulls.insert(name, grade.certainty);
            }
        }
        let mut graded = Vec::new();
        for (change, grade) in located.into_iter().zip(grades) {
            let grade = match (grade, change.candidate.role) {
                (None, _) => Err(Skip::NotAFix),
                (Some(grade), Role::Part { of, base }) => {
                    let is_in_fix =
                        of_pulls.get(of).is_some_and(|&whole| whole > Certainty::Doubtful);
                    self.grade_part(&change, grade, base, is_in_fix)?
                }
                (Some(grade), _) => Ok(grade),
            };
            match grade.and_then(|grade| self.if_certain_enough(grade)) {
                Ok(grade) => graded.push((change, grade)),
                Err(reason) => self.leave_out(&change.candidate, reason),
            }
        }
        Ok(graded)
    }

    /// A file that the pull request has already changed is a draft, whose faults reached no user.
    /// And a commit inside a feature more often completes it than repairs a bug.
    fn grade_part(
        &mut self,
        change: &Located,
        grade: Grade,
        base: CommitIndex,
        is_in_fix: bool,
    ) -> Verdict<Grade> {
        let mut repairs_draft = false;
        for file in change.touched.code.iter().filter(|file| file.old.is_some()) {
            repairs_draft |=
                git::blob_at(self.objects, self.graph[base].tree, &file.path)? != file.old;
        }
        Ok(match (is_in_fix, repairs_draft) {
            _ if grade.claim == Claim::Declared && !repairs_draft => Ok(grade),
            (true, false) => Ok(grade),
            (true, true) => Ok(grade.at_most(Certainty::Doubtful, Skip::FollowUp)),
            (false, false) => Ok(grade.at_most(Certainty::Likely, Skip::Uncertain)),
            (false, true) => Err(Skip::PartOfFeature),
        })
    }

    fn if_certain_enough(&self, grade: Grade) -> Result<Grade, Skip> {
        let falls_short = self.options.certainty.is_some_and(|least| grade.certainty < least);
        if falls_short { Err(grade.doubt) } else { Ok(grade) }
    }

    /// What the changelog says of each change.
    fn announcements(
        &mut self,
        located: &[Located],
    ) -> Result<Vec<Option<Announcement>>, HistoryError> {
        let enters = |folder: &str| {
            folder.split('/').count() <= CHANGELOG_DEPTH && !is_test(&format!("{folder}/"))
        };
        let current = match self.graph.last_by(None) {
            Some(tip) => git::files(self.objects, tip.tree, enters, changelog::is_part)?,
            None => Vec::new(),
        };
        let notes = located.iter().flat_map(|change| &change.touched.notes);
        let unnamed = notes.filter(|note| changelog::by_name(&note.path).is_none());
        let blobs = unnamed.flat_map(|note| [note.old, note.new]).flatten();
        (self.fetch)(self.objects, blobs.chain(current.iter().map(|&(_, id)| id)).collect())?;

        let mut citations = Citations::default();
        for &(_, id) in &current {
            citations.add(&self.blob(Some(id))?.unwrap_or_default());
        }
        let mut announcements = Vec::new();
        for Located { candidate, touched, .. } in located {
            let mut found = Vec::new();
            for note in &touched.notes {
                found.extend(match changelog::by_name(&note.path) {
                    Some(kind) => note.old.is_none().then_some(kind),
                    None => match (self.blob(note.old)?, self.blob(note.new)?) {
                        (Ok(old), Ok(new)) => changelog::of_added_entries(&old, &new),
                        _ => None,
                    },
                });
            }
            if found.iter().all(|own| matches!(own, Announcement::Entry(_))) {
                found.extend(citations.of(&candidate.numbers));
            }
            announcements.push(found.into_iter().reduce(Announcement::and));
        }
        Ok(announcements)
    }

    /// A file that is not there is empty.
    fn blob(&mut self, id: Option<ObjectId>) -> Verdict<Vec<u8>> {
        let Some(id) = id else { return Ok(Ok(Vec::new())) };
        let [content] = self.objects.read([id], MAX_FILE_BYTES)?;
        Ok(content)
    }

    fn read(&mut self, change: &Located, grade: Grade) -> Verdict<Fix> {
        let Located { candidate, base, commit, touched } = change;
        let (mut files, mut reasons, mut effect) = (Vec::new(), Vec::new(), Effect::default());
        let mut deleted = Vec::new();
        for file in touched.code.iter().filter(|file| file.new.is_none()) {
            deleted.extend(self.blob(file.old)?.ok());
        }
        for file in touched.code.iter().filter(|file| file.new.is_some()) {
            let (buggy, fixed) = match (self.blob(file.old)?, self.blob(file.new)?) {
                (Err(reason), _) | (_, Err(reason)) => {
                    reasons.push(reason);
                    continue;
                }
                (_, Ok(fixed)) if is_generated(&fixed) => {
                    reasons.push(Skip::Generated);
                    continue;
                }
                (Ok(buggy), Ok(fixed)) if file.old.is_some() => (Some(buggy), fixed),
                (_, Ok(fixed)) => (take_original(&fixed, &mut deleted), fixed),
            };
            let Some(buggy) = buggy else {
                effect.add_module(&fixed);
                continue;
            };
            let pair = FilePair { path: file.path.clone(), buggy, fixed };
            effect.add(&pair);
            files.push((file.old.zip(file.new), pair));
        }
        if files.is_empty() {
            return Ok(Err(reasons.first().copied().unwrap_or(Skip::NoProductCode)));
        }
        let weighed = grade.given(&effect, !touched.tests.is_empty());
        let certainty = match weighed.and_then(|grade| self.if_certain_enough(grade)) {
            Ok(grade) => grade.certainty,
            Err(reason) => return Ok(Err(reason)),
        };
        if grade.claim != Claim::Named {
            files.retain(|(blobs, _)| blobs.is_none_or(|blobs| self.seen_files.insert(blobs)));
            let edit = (candidate.title.to_owned(), effect.fingerprint);
            if files.is_empty() || !self.seen_edits.insert(edit) {
                return Ok(Err(Skip::Repeated));
            }
        }
        reasons.iter().for_each(|&reason| self.tally.skip_file(reason));

        // Spans are stored in extracts, so they hold no blob's id: the hash of a short file would
        // confirm a guess at a password in it.
        let paths: Vec<_> = files.iter().map(|(_, pair)| pair.path.as_str()).collect();
        let span = format!("{}..{}\n{}", base.id, commit.id, paths.join("\n"));
        let span = reasons.is_empty().then_some(span);
        let is_known = span.as_ref().is_some_and(|span| self.options.known_spans.contains(span));
        Ok(Ok(Fix {
            repository: self.project.name.clone(),
            reference: candidate.reference.clone(),
            title: candidate.title.to_owned(),
            link: self.project.link(&candidate.reference),
            date: Some(candidate.date),
            certainty,
            base: Some(base.id.to_string()),
            commit: Some(commit.id.to_string()),
            tests: touched.tests.clone(),
            span,
            files: files.into_iter().filter(|_| !is_known).map(|(_, pair)| pair).collect(),
        }))
    }
}
