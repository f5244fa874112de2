//! Takes a history's changes through the evidence, from the cheapest to the dearest: their
//! messages, the paths that they touch, the changelog, and their code.
//!
//! Each stage names all the files that it will read, so that a partial clone can fetch them at once.

use std::collections::{HashMap, HashSet};

use crate::changelog::{self, Announcement, Citations};
use crate::code::Code;
use crate::git::{self, Commit, CommitIndex, Content, Difference, Graph, ObjectId, Objects};
use crate::grade::{Claim, Grade};
use crate::options::Observer;
use crate::product::{MAX_FILE_BYTES, is_test};
use crate::project::Project;
use crate::pull_request::PullRequests;
use crate::selection::{self, Candidate, Role};
use crate::stream::{Outlet, with_blobs};
use crate::touched::Touched;
use crate::{
    Certainty, Fix, HistoryError, LeftOut, Options, Progress, Reference, Skip, Snapshot, Tally,
    named, snapshot,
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
    outcomes: Outcomes<'a>,
}

/// What has become of the changes so far.
struct Outcomes<'a> {
    project: &'a Project,
    options: &'a Options,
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
        let outcomes = Outcomes { project, options, tally, seen_files, seen_edits };
        Self { objects, graph, project, options, observer, fetch, outcomes }
    }

    /// Gives each fix to `outlet`, oldest first. `named` has the commits of `--commit`.
    pub(crate) fn deliver(
        mut self,
        named: &[CommitIndex],
        pulls: &'a PullRequests,
        outlet: &mut Outlet,
    ) -> Result<(Tally, Option<Snapshot>), HistoryError> {
        let mut candidates = match self.options.names_changes() {
            true => named::candidates(self.graph, named, pulls, self.options)?,
            false => selection::candidates(self.graph, pulls, self.options),
        };
        candidates
            .drain(..candidates.len().saturating_sub(self.options.latest.unwrap_or(usize::MAX)));
        let located = self.locate(candidates)?;
        let graded = self.grade(located)?;

        let wanted = self.options.wants_snapshot;
        let current = wanted.then(|| snapshot::locate(self.objects, self.graph, self.options));
        let current = current.transpose()?;
        let blobs = graded.iter().flat_map(|(change, _)| change.touched.code_blobs());
        let blobs = blobs.chain(current.iter().flatten().map(|&(_, id)| id));
        (self.fetch)(self.objects, blobs.collect())?;
        let mut done = 0;
        with_blobs(
            self.objects,
            &graded,
            |(change, _)| change.touched.code_blobs().collect(),
            |(change, _), contents| Code::of(&change.touched, contents),
            |(change, grade), code| {
                (self.observer)(Progress::Reading { done, total: graded.len() });
                done += 1;
                match self.outcomes.fix_of(change, *grade, code) {
                    Ok(fix) => outlet.push(fix),
                    Err(reason) => self.outcomes.leave_out(&change.candidate, reason),
                }
            },
        )?;
        let mut tally = self.outcomes.tally;
        tally.left_out.sort_by_key(|change| change.date);
        let snapshot = current.map(|files| snapshot::read(self.objects, &self.project.name, files));
        Ok((tally, snapshot.transpose()?))
    }

    /// A user's own pattern or list says what a fix is, in place of the changelog too.
    fn heeds_changelog(&self) -> bool {
        self.options.fix_pattern.is_none() && !self.options.names_changes()
    }

    /// The commits before and after a change, if its words and the options leave it worth comparing.
    fn span(&self, candidate: &Candidate) -> Result<(&'a Commit, &'a Commit), Skip> {
        let (base, commit) =
            candidate.span.map_err(|reason| unless_unclaimed(candidate, reason))?;
        let (base, commit) = (&self.graph[base], &self.graph[commit]);
        let names = [&candidate.reference, &Reference::Commit(commit.id.to_string())];
        if candidate.claim.is_none() && !self.heeds_changelog() {
            Err(Skip::NotAFix)
        } else if names.iter().any(|name| self.options.skips(&self.project.name, name)) {
            Err(Skip::Unwanted)
        } else {
            Ok((base, commit))
        }
    }

    /// The changes that modify the product's code, and not too much of it.
    fn locate(&mut self, candidates: Vec<Candidate<'a>>) -> Result<Vec<Located<'a>>, HistoryError> {
        let spans: Vec<_> = candidates.iter().map(|candidate| self.span(candidate)).collect();
        let trees = spans.iter().flatten().map(|(base, commit)| (base.tree, commit.tree));
        let (mut compared, mut located) = (self.objects.compare_each(trees), Vec::new());
        for (candidate, span) in candidates.into_iter().zip(&spans) {
            let &(base, commit) = match span {
                Ok(span) => span,
                Err(reason) => {
                    self.outcomes.leave_out(&candidate, *reason);
                    continue;
                }
            };
            let differences = compared.next().expect("each span is compared")?;
            let touched = differences.and_then(|differences| {
                let touched = Touched::of(differences, &self.options.exclude);
                let paths = &self.options.only_paths;
                if !paths.is_empty() && touched.code.iter().all(|file| !paths.contains(&file.path))
                {
                    return Err(Skip::Unwanted);
                }
                touched.obstacle(candidate.claim == Some(Claim::Named)).map_or(Ok(touched), Err)
            });
            match touched.map_err(|reason| unless_unclaimed(&candidate, reason)) {
                Ok(touched) => located.push(Located { candidate, base, commit, touched }),
                Err(reason) => self.outcomes.leave_out(&candidate, reason),
            }
        }
        Ok(located)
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
            match grade.and_then(|grade| self.outcomes.if_certain_enough(grade)) {
                Ok(grade) => graded.push((change, grade)),
                Err(reason) => self.outcomes.leave_out(&change.candidate, reason),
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
        let blobs = located.iter().flat_map(note_blobs).chain(current.iter().map(|&(_, id)| id));
        (self.fetch)(self.objects, blobs.collect())?;

        let (mut citations, ids) = (Citations::default(), current.iter().map(|&(_, id)| id));
        for changelog in self.objects.read_each(ids.collect(), MAX_FILE_BYTES) {
            citations.add(&changelog?.unwrap_or_default());
        }
        let mut announcements = Vec::new();
        with_blobs(self.objects, located, note_blobs, own_announcements, |change, mut found| {
            if found.iter().all(|own| matches!(own, Announcement::Entry(_))) {
                found.extend(citations.of(&change.candidate.numbers));
            }
            announcements.push(found.into_iter().reduce(Announcement::and));
        })?;
        Ok(announcements)
    }
}

/// What is wrong with a change matters only if something calls it a fix.
fn unless_unclaimed(candidate: &Candidate, reason: Skip) -> Skip {
    match reason {
        Skip::OutsideDates | Skip::Revert => reason,
        _ if candidate.claim.is_none() => Skip::NotAFix,
        _ => reason,
    }
}

/// The versions of the changelogs that a change edited, but for fragments whose names say enough.
fn note_blobs(change: &Located) -> Vec<ObjectId> {
    let notes = change.touched.notes.iter().filter(|note| changelog::by_name(&note.path).is_none());
    notes.flat_map(|note| [note.old, note.new]).flatten().collect()
}

/// What a change's own entries say of it. `contents` are those of its [`note_blobs`].
fn own_announcements(change: &Located, contents: Vec<Content>) -> Vec<Announcement> {
    let mut contents = contents.into_iter();
    let announcement = |note: &Difference| match changelog::by_name(&note.path) {
        Some(kind) => note.old.is_none().then_some(kind),
        None => {
            let texts = [note.old, note.new].map(|id| id.and_then(|_| contents.next()));
            let [old, new] = texts.map(|text| text.unwrap_or(Ok(Vec::new())).ok());
            changelog::of_added_entries(&old?, &new?)
        }
    };
    change.touched.notes.iter().filter_map(announcement).collect()
}

impl Outcomes<'_> {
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

    fn if_certain_enough(&self, grade: Grade) -> Result<Grade, Skip> {
        let falls_short = self.options.certainty.is_some_and(|least| grade.certainty < least);
        if falls_short { Err(grade.doubt) } else { Ok(grade) }
    }

    fn fix_of(&mut self, change: &Located, grade: Grade, code: Code) -> Result<Fix, Skip> {
        let Located { candidate, base, commit, touched } = change;
        let Code { mut files, reasons, effect } = code;
        if files.is_empty() {
            return Err(reasons.first().copied().unwrap_or(Skip::NoProductCode));
        }
        let weighed = grade.given(&effect, !touched.tests.is_empty());
        let certainty = self.if_certain_enough(weighed?)?.certainty;
        if grade.claim != Claim::Named {
            files.retain(|(blobs, _)| blobs.is_none_or(|blobs| self.seen_files.insert(blobs)));
            let edit = (candidate.title.to_owned(), effect.fingerprint);
            if files.is_empty() || !self.seen_edits.insert(edit) {
                return Err(Skip::Repeated);
            }
        }
        reasons.iter().for_each(|&reason| self.tally.skip_file(reason));
        self.tally.keep();

        // Spans are stored in extracts, so they hold no blob's id: the hash of a short file would
        // confirm a guess at a password in it.
        let paths: Vec<_> = files.iter().map(|(_, pair)| pair.path.as_str()).collect();
        let span = format!("{}..{}\n{}", base.id, commit.id, paths.join("\n"));
        let span = reasons.is_empty().then_some(span);
        let is_known = span.as_ref().is_some_and(|span| self.options.known_spans.contains(span));
        Ok(Fix {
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
        })
    }
}
