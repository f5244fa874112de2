//! Runs a fix's lessons over a project, and keeps the sites that are most like their own.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mbhmpi_history::is_product;
use mbhmpi_python::{Kind, Node, Site, Source};
use mbhmpi_runtime::scan::{File, likeliest_first};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::adaptation::place;
use super::context::{Context, Profile};
use super::example::{Example, Versions};
use super::form;
use super::lesson::{Lesson, Subject};
use super::plan::{Candidate, Planner};
use super::twin::Twin;
use super::words::{Counts, Occurrences, Vocabulary};

/// A larger fix is told by this many of its edits, those of the least changed functions first.
const MAX_LESSONS: usize = 16;
/// More edits in one function are a rewrite, none of which is the mistake by itself.
const MAX_EDITS_TOGETHER: usize = 6;
/// What adds to a site's likeness: it is in the file of the fix, it is close to the fix there, and
/// it is the very code that the fix changed. A score is their sum as a share of the most.
const SAME_FILE_BONUS: f32 = 0.15;
const CLOSE_BONUS: f32 = 0.2;
const SAME_CODE_BONUS: f32 = 0.1;
const MOST: f32 = 1.0 + SAME_FILE_BONUS + CLOSE_BONUS + SAME_CODE_BONUS;
/// The lines over which closeness falls to about a third.
const CLOSE_LINES: f32 = 60.0;
/// Twins are seldom in tests.
const OTHER_PURPOSE: f32 = 0.7;
/// The author has just read the function that was fixed, and has left the rest of it alone.
const SAME_FUNCTION: f32 = 0.75;
/// The more functions a fix changes in different ways, the less likely each change is the mistake.
/// Each doubling of their number raises the score that a finding needs by this much.
const DOUBT_OF_LARGE_FIX: f32 = 0.06;
/// Below this, a site is not even worth a doubt.
const MIN_SCORE: f32 = 0.14;
/// A finding is shown only if it has this share of the best one's score.
const GOOD_SHARE: f32 = 0.8;
/// Code that a fix took away, and that the project has at only a few sites, is suspect at each of
/// them, as a bare `except:` is. The same two limits are lower for it.
const MAX_RARE_SITES: usize = 12;
const WORDS_PER_RARE_SITE: usize = 2_000;
const GOOD_SCORE_IF_RARE: f32 = 0.17;
const GOOD_SHARE_IF_RARE: f32 = 0.7;

/// A search for the twins of one fix.
pub struct Search<'e> {
    example: &'e Example,
    lessons: Vec<Lesson<'e>>,
    /// One for each lesson.
    contexts: Vec<Context>,
    vocabulary: Vocabulary<'e>,
    doubt: f32,
    /// How many sites have each lesson's form, in the files that were searched so far.
    sites: Vec<AtomicUsize>,
    /// The most sites that a rare form has, in a project of this size.
    rare_sites: usize,
    /// The words of each of the project's files.
    counts: Vec<Counts<'e>>,
    /// Whether doubtful findings are wanted too.
    wants_all: bool,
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
        wants_all: bool,
    ) -> Self {
        let all = example.files.iter().flat_map(|versions| Lesson::all_of(&Subject::of(versions)));
        // New annotations beside a fix are tidying.
        let (annotations, all): (Vec<_>, Vec<_>) = all.partition(Lesson::only_annotates);
        let all = if all.is_empty() { annotations } else { all };
        let mut by_function: Vec<Vec<Lesson<'e>>> = Vec::new();
        for lesson in all {
            match by_function.last_mut().filter(|group| group[0].is_beside(&lesson)) {
                Some(group) => group.push(lesson),
                None => by_function.push(vec![lesson]),
            }
        }
        let changes =
            |group: &Vec<Lesson<'e>>| BTreeSet::from_iter(group.iter().map(Lesson::change));
        let repairs = BTreeSet::from_iter(by_function.iter().map(changes)).len();
        let doubt = DOUBT_OF_LARGE_FIX * (repairs.max(1) as f32).log2();
        by_function.retain(|group| changes(group).len() <= MAX_EDITS_TOGETHER);
        by_function.sort_by_cached_key(|group| changes(group).len());
        let mut vocabulary = Vocabulary::default();
        let lessons: Vec<_> = by_function.into_iter().flatten().take(MAX_LESSONS).collect();
        let contexts = lessons.iter().map(|lesson| Context::of(lesson, &mut vocabulary)).collect();
        let counts: Vec<_> =
            files.par_iter().map(|file| vocabulary.no_counts().with(&read(file))).collect();
        let total = counts.iter().fold(vocabulary.no_counts(), Counts::merged);
        vocabulary.weigh(&total);
        let sites = lessons.iter().map(|_| AtomicUsize::default()).collect();
        let rare_sites = MAX_RARE_SITES.min(total.all / WORDS_PER_RARE_SITE);
        Self { example, lessons, contexts, vocabulary, doubt, sites, rare_sites, counts, wants_all }
    }

    /// Whether the fix has any edit that could have a twin.
    pub fn has_lessons(&self) -> bool {
        !self.lessons.is_empty()
    }

    /// Whether the words of the file with this index leave room for a finding. Most files lack
    /// them, and parsing is most of a search's time.
    pub fn is_worth_parsing(&self, file: usize, path: &Path) -> bool {
        let (vocabulary, counts) = (&self.vocabulary, &self.counts[file]);
        let is_hopeful = |(index, (lesson, context)): (usize, (&Lesson<'_>, &Context))| {
            let best = || (context.best_likeness(vocabulary, counts) + SAME_CODE_BONUS) / MOST;
            // Every site of a form that may be rare has to be counted.
            let is_wanted = self.wants_all
                || lesson.takes_away()
                || lesson.versions.path.file_name() == path.file_name();
            context.may_fit(vocabulary, counts) && (is_wanted || best() >= self.limits(index).0)
        };
        // A file that could not be read has no words, and parsing it says why.
        counts.all == 0 || self.lessons.iter().zip(&self.contexts).enumerate().any(is_hopeful)
    }

    /// The candidates in one file, which lies at `path`. `None` if none can become a finding, so
    /// that its tree is not kept.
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
                Some(_) if lesson.has_written(site) => 0.0,
                Some(_) => SAME_FUNCTION,
            };
            let fixed_line = line_of(&lesson.old);
            let bonus = |site: &Site<'_>| {
                let is_elsewhere =
                    || !site.parent.function().is_some_and(|it| is_namesake(it, lesson.old.parent));
                let closeness = || match is_elsewhere() {
                    true => (-(line_of(site).abs_diff(fixed_line) as f32) / CLOSE_LINES).exp(),
                    false => 0.0,
                };
                let of_place =
                    if is_own_file { SAME_FILE_BONUS + CLOSE_BONUS * closeness() } else { 0.0 };
                of_place + if lesson.is_about_code_of(site) { SAME_CODE_BONUS } else { 0.0 }
            };
            let mut sites = 0;
            form::sites(lesson, tree.root(), |site| {
                sites += 1;
                let likeness =
                    context.likeness(&site, &self.vocabulary, &mut occurrences, &mut profile);
                if likeness == 0.0 {
                    return;
                }
                let score = (likeness.min(1.0) + bonus(&site)) / MOST;
                let score = if score < MIN_SCORE { score } else { score * factor(&site) };
                if score >= MIN_SCORE {
                    let Site { parent, slots } = site;
                    candidates.push(Candidate { score, lesson: index, parent: parent.id(), slots });
                }
            });
            self.sites[index].fetch_add(sites, Ordering::Relaxed);
        }
        // A limit can only rise as more sites are counted.
        let is_hopeful = |it: &Candidate| self.wants_all || it.score >= self.limits(it.lesson).0;
        candidates.iter().any(is_hopeful).then(|| Twins { file: Arc::new(file), candidates })
    }

    /// The score that a finding of a lesson needs, and the share of the best finding's score.
    fn limits(&self, lesson: usize) -> (f32, f32) {
        let is_rare = self.lessons[lesson].takes_away()
            && self.sites[lesson].load(Ordering::Relaxed) <= self.rare_sites;
        let usual = (self.contexts[lesson].good_score(&self.vocabulary) + self.doubt) / MOST;
        match is_rare {
            true => (usual.min(GOOD_SCORE_IF_RARE + self.doubt), GOOD_SHARE_IF_RARE),
            false => (usual, GOOD_SHARE),
        }
    }

    /// The findings, likeliest first.
    pub fn findings(&self, twins: &[Twins]) -> Vec<Twin> {
        let (all, mut ranked) = (self.wants_all, Vec::new());
        for (file, twins) in twins.iter().enumerate() {
            ranked.extend(twins.candidates.iter().map(|candidate| (file, candidate)));
        }
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let mut planners: Vec<_> = twins.iter().map(|_| None).collect();
        let (mut findings, mut best) = (Vec::new(), 0.0);
        for (index, candidate) in ranked {
            let (good_score, share) = self.limits(candidate.lesson);
            let is_good = |score: f32, best: f32| all || score >= good_score.max(share * best);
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
                findings.extend((!is_ignored).then_some((finding, share)));
            }
        }
        findings.retain(|(finding, share)| all || finding.fix.weight as f32 >= share * best);
        let mut findings = Vec::from_iter(findings.into_iter().map(|(finding, _)| finding));
        likeliest_first(&mut findings);
        findings.into_par_iter().filter_map(|finding| Twin::of(finding, self.example)).collect()
    }
}

fn line_of(site: &Site<'_>) -> usize {
    site.parent.tree().position(place(site).start).line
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
