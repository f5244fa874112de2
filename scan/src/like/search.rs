//! Runs a fix's lessons over a project, and keeps the sites that are most like their own.

use std::path::Path;
use std::sync::Arc;

use mbhmpi_history::is_product;
use mbhmpi_python::{Kind, Node, Site, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::context::{Context, Profile};
use super::example::{Example, Versions};
use super::form;
use super::lesson::{Lesson, Subject};
use super::plan::{Candidate, Planner};
use super::words::{Occurrences, Vocabulary};
use crate::finding::{File, Finding, likeliest_first};

/// A larger fix is told by this many of its edits, those of the least changed functions first.
const MAX_LESSONS: usize = 16;
/// More edits in one function are a rewrite, none of which is the mistake by itself.
const MAX_EDITS_TOGETHER: usize = 6;
/// Twins are most often in the file of the fix, and seldom in tests.
const SAME_FILE_BONUS: f32 = 0.1;
const OTHER_PURPOSE: f32 = 0.7;
/// The author has just read the function that was fixed, and has left the rest of it alone.
const SAME_FUNCTION: f32 = 0.75;
/// The more different edits a fix has, the less likely each is the mistake. Each doubling of their
/// number raises the score that a finding needs by this much.
const DOUBT_OF_LARGE_FIX: f32 = 0.06;
/// Below this, a site is not even worth a doubt.
const MIN_SCORE: f32 = 0.2;
/// A finding is shown only if it has this share of the best one's score.
const GOOD_SHARE: f32 = 0.8;

/// A search for the twins of one fix.
pub struct Search<'e> {
    example: &'e Example,
    lessons: Vec<Lesson<'e>>,
    /// One for each lesson.
    contexts: Vec<Context>,
    vocabulary: Vocabulary<'e>,
    doubt: f32,
}

/// The sites of one file that are like a lesson's.
pub struct Twins {
    file: Arc<File>,
    candidates: Vec<Candidate>,
}

impl<'e> Search<'e> {
    /// `read` gives the text of each of the project's files, which shows how rare a word is.
    pub fn new<F: Sync>(
        example: &'e Example,
        files: &[F],
        read: impl Fn(&F) -> Vec<u8> + Sync,
    ) -> Self {
        let all = example.files.iter().flat_map(|versions| Lesson::all_of(&Subject::of(versions)));
        let mut by_function: Vec<Vec<Lesson<'e>>> = Vec::new();
        for lesson in all {
            match by_function.last_mut().filter(|group| group[0].is_beside(&lesson)) {
                Some(group) => group.push(lesson),
                None => by_function.push(vec![lesson]),
            }
        }
        let changes =
            |group: &Vec<Lesson<'e>>| FxHashSet::from_iter(group.iter().map(Lesson::change)).len();
        let doubt = DOUBT_OF_LARGE_FIX
            * (by_function
                .iter()
                .flatten()
                .map(Lesson::change)
                .collect::<FxHashSet<_>>()
                .len()
                .max(1) as f32)
                .log2();
        by_function.retain(|group| changes(group) <= MAX_EDITS_TOGETHER);
        by_function.sort_by_cached_key(changes);
        let mut vocabulary = Vocabulary::default();
        let lessons: Vec<_> = by_function.into_iter().flatten().take(MAX_LESSONS).collect();
        let contexts = lessons.iter().map(|lesson| Context::of(lesson, &mut vocabulary)).collect();
        let none = || vocabulary.no_counts();
        let counts = files.par_iter().fold(none, |counts, file| counts.with(&read(file)));
        let counts = counts.reduce(none, |a, b| a.merged(b));
        vocabulary.weigh(&counts);
        Self { example, lessons, contexts, vocabulary, doubt }
    }

    /// Whether the fix has any edit that could have a twin.
    pub fn has_lessons(&self) -> bool {
        !self.lessons.is_empty()
    }

    /// The candidates in one file, which lies at `path`. `None` if there are none.
    pub fn twins_in(&self, path: &Path, file: File) -> Option<Twins> {
        let (tree, path) = (file.source.tree(), path.canonicalize().ok());
        let mut occurrences = Occurrences::new(&self.vocabulary, tree);
        let (mut profile, mut candidates) = (Profile::new(&self.vocabulary), Vec::new());
        for (index, (lesson, context)) in self.lessons.iter().zip(&self.contexts).enumerate() {
            let is_own_file = path.as_ref() == Some(&lesson.versions.path);
            let is_for_same = is_own_file || is_product(&file.name) == lesson.versions.is_product;
            let new_functions =
                if is_own_file { new_functions(lesson.versions) } else { Vec::new() };
            let factor = |site: &Site<'_>| match site.parent.function().filter(|_| is_own_file) {
                None if is_for_same => 1.0,
                None => OTHER_PURPOSE,
                Some(function) if new_functions.contains(&function.hash()) => 0.0,
                Some(function) if !is_namesake(function, lesson.old.parent) => 1.0,
                // It has got the statement that it lacked.
                Some(_) if site.slots.is_empty() && site.parent.kind() == Kind::Block => 0.0,
                Some(_) => SAME_FUNCTION,
            };
            form::sites(lesson, tree.root(), |site| {
                let likeness =
                    context.likeness(&site, &self.vocabulary, &mut occurrences, &mut profile);
                let score = (likeness + if is_own_file { SAME_FILE_BONUS } else { 0.0 }).min(1.0);
                let score = if score < MIN_SCORE { score } else { score * factor(&site) };
                if score >= MIN_SCORE {
                    let Site { parent, slots } = site;
                    candidates.push(Candidate { score, lesson: index, parent: parent.id(), slots });
                }
            });
        }
        (!candidates.is_empty()).then(|| Twins { file: Arc::new(file), candidates })
    }

    /// The findings, likeliest first. Doubtful ones are left out, unless `all` are wanted.
    pub fn findings(&self, twins: &[Twins], all: bool) -> Vec<Finding> {
        let mut ranked = Vec::new();
        for (file, twins) in twins.iter().enumerate() {
            ranked.extend(twins.candidates.iter().map(|candidate| (file, candidate)));
        }
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let mut planners: Vec<_> = twins.iter().map(|_| None).collect();
        let (mut findings, mut best) = (Vec::new(), 0.0);
        for (index, candidate) in ranked {
            let good_score =
                self.contexts[candidate.lesson].good_score(&self.vocabulary) + self.doubt;
            let is_good = |score: f32, best: f32| all || score >= good_score.max(GOOD_SHARE * best);
            if !is_good(candidate.score, best) {
                continue;
            }
            let Twins { file, candidates } = &twins[index];
            let planner = planners[index]
                .get_or_insert_with(|| Planner::new(self.example, &self.lessons, file, candidates));
            if let Some((finding, is_ignored)) =
                planner.finding(candidate, |score| is_good(score, best))
            {
                // An ignored finding still sets the standard, or weaker ones would take its place.
                best = best.max(finding.fix.weight as f32);
                findings.extend((!is_ignored).then_some(finding));
            }
        }
        findings.retain(|finding| all || finding.fix.weight as f32 >= GOOD_SHARE * best);
        likeliest_first(&mut findings);
        findings
    }
}

/// The hashes of the functions that the fix added. Such a one often wraps the buggy call on purpose.
fn new_functions(Versions { buggy, fixed, .. }: &Versions) -> Vec<u64> {
    fn functions(source: &Source) -> impl Iterator<Item = Node<'_>> {
        source.tree().root().descendants().filter(|node| node.kind() == Kind::Def)
    }
    let old: FxHashSet<_> = functions(buggy).map(Node::defined_name).collect();
    functions(fixed).filter(|it| !old.contains(&it.defined_name())).map(Node::hash).collect()
}

/// Whether `function` has the full name of the function around `node`.
fn is_namesake(function: Node<'_>, node: Node<'_>) -> bool {
    let names =
        node.function().into_iter().flat_map(Node::ancestors).filter_map(Node::defined_name);
    names.eq(function.ancestors().filter_map(Node::defined_name))
}
