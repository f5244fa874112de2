//! Runs a fix's lessons over a project, and keeps the sites that are most like their own.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_history::is_product;
use mbhmpi_python::{Edit, Keyword, Kind, Model, Node, NodeId, Site, hash_bytes};
use mbhmpi_runtime::{Mutant, Origin};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::adaptation::{Outcome, adapt, complete, place};
use super::context::{Context, Profile};
use super::example::Example;
use super::form;
use super::lesson::{Lesson, Subject};
use super::words::{Occurrences, Vocabulary};
use crate::finding::{File, Finding, likeliest_first};
use crate::ignore::Ignores;

/// A larger fix is told by this many of its edits, those of the least changed functions first.
const MAX_LESSONS: usize = 16;
/// More edits in one function are a rewrite, none of which is the mistake by itself.
const MAX_EDITS_TOGETHER: usize = 6;
/// Twins are most often in the file of the fix, and seldom in tests.
const SAME_FILE_BONUS: f32 = 0.1;
const OTHER_PURPOSE: f32 = 0.7;
/// What is left of a score where none of the function's other edits can be made.
const INCOMPLETE: f32 = 0.6;
/// Below this, a site is not even worth a doubt.
const MIN_SCORE: f32 = 0.2;
/// A finding is shown from this score up, if it also has this share of the best one's.
const GOOD_SCORE: f32 = 0.4;
const GOOD_SHARE: f32 = 0.8;

/// A search for the twins of one fix.
pub struct Search<'e> {
    example: &'e Example,
    lessons: Vec<(Lesson<'e>, Context)>,
    vocabulary: Vocabulary<'e>,
}

/// The sites of one file that are like a lesson's.
pub struct Twins {
    file: Arc<File>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    score: f32,
    lesson: usize,
    parent: NodeId,
    slots: Range<usize>,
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
            match by_function.last_mut().filter(|group| are_together(&group[0], &lesson)) {
                Some(group) => group.push(lesson),
                None => by_function.push(vec![lesson]),
            }
        }
        let changes =
            |group: &Vec<Lesson<'e>>| FxHashSet::from_iter(group.iter().map(Lesson::change)).len();
        by_function.retain(|group| changes(group) <= MAX_EDITS_TOGETHER);
        by_function.sort_by_cached_key(changes);
        let mut vocabulary = Vocabulary::default();
        let lessons = by_function.into_iter().flatten().take(MAX_LESSONS).map(|lesson| {
            let context = Context::of(&lesson, &mut vocabulary);
            (lesson, context)
        });
        let lessons = lessons.collect();
        let none = || vocabulary.no_counts();
        let counts = files.par_iter().fold(none, |counts, file| counts.with(&read(file)));
        let counts = counts.reduce(none, |a, b| a.merged(b));
        vocabulary.weigh(&counts);
        Self { example, lessons, vocabulary }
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
        for (index, (lesson, context)) in self.lessons.iter().enumerate() {
            let is_own_file = path.as_ref() == Some(&lesson.versions.path);
            let is_for_same = is_own_file || is_product(&file.name) == lesson.versions.is_product;
            form::sites(lesson, tree.root(), |site| {
                let likeness =
                    context.likeness(&site, &self.vocabulary, &mut occurrences, &mut profile);
                let bonus = if is_own_file && likeness > 0.0 { SAME_FILE_BONUS } else { 0.0 };
                let score =
                    (likeness + bonus).min(1.0) * if is_for_same { 1.0 } else { OTHER_PURPOSE };
                if score >= MIN_SCORE && !(is_own_file && self.is_new_code(&site)) {
                    let Site { parent, slots } = site;
                    candidates.push(Candidate { score, lesson: index, parent: parent.id(), slots });
                }
            });
        }
        (!candidates.is_empty()).then(|| Twins { file: Arc::new(file), candidates })
    }

    /// Whether the fix itself wrote this line, as it may in a new helper around the old call.
    fn is_new_code(&self, site: &Site<'_>) -> bool {
        let (line, function) = (site.first().line(), site.parent.function().map(Node::hash));
        let has_it = |root: Node<'_>| {
            let functions = root.descendants().filter(|it| it.kind() == Kind::Def);
            let mut namesakes = functions.filter(|it| {
                it.defined_name() == site.parent.function().and_then(Node::defined_name)
            });
            namesakes.any(|it| it.descendants().any(|it| it.hash() == line.hash()))
        };
        self.example.files.iter().any(|versions| {
            let is_fixed =
                versions.fixed.tree().root().descendants().any(|it| Some(it.hash()) == function);
            is_fixed && !has_it(versions.buggy.tree().root())
        })
    }

    /// The findings, likeliest first. Doubtful ones are left out, unless `all` are wanted.
    pub fn findings(&self, twins: &[Twins], all: bool) -> Vec<Finding> {
        let mut ranked = Vec::new();
        for (file, twins) in twins.iter().enumerate() {
            ranked.extend(twins.candidates.iter().map(|candidate| (file, candidate)));
        }
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let models: Vec<OnceCell<Model<'_>>> = twins.iter().map(|_| OnceCell::new()).collect();
        let (mut findings, mut taken) = (Vec::new(), FxHashSet::default());
        let (mut least, mut counts) =
            (if all { MIN_SCORE } else { GOOD_SCORE }, FxHashMap::default());
        for (index, candidate) in ranked {
            if candidate.score < least {
                break;
            }
            let (file, lesson) = (&twins[index].file, &self.lessons[candidate.lesson].0);
            let site = candidate.site(file);
            if taken.contains(&(index, territory(lesson, &site))) {
                continue;
            }
            let model = models[index].get_or_init(|| Model::of(file.source.tree()));
            let Some(Plan { edits, sites, score }) = self.plan(candidate, &twins[index], model)
            else {
                continue;
            };
            let Some(edit) = complete(edits, &site, &file.source, model) else { continue };
            taken.extend(sites.into_iter().map(|territory| (index, territory)));
            // An ignored finding still sets the standard, or weaker ones would take its place.
            least = if all { least } else { least.max(GOOD_SHARE * score) };
            let count: &mut u64 = counts.entry(identity(file, &site)).or_default();
            *count += 1;
            let finding = self.finding(file, &site, edit, score, *count);
            let line =
                site.parent.try_child(site.slots.start).or(site.parent.children().next_back());
            if !Ignores::of(file.source.tree())
                .cover(line.unwrap_or(site.parent), &finding.fix.operator)
            {
                findings.push(finding);
            }
        }
        findings.retain(|finding| finding.fix.weight >= rounded(least));
        likeliest_first(&mut findings);
        findings
    }

    /// The candidate's edit, with those that the fix made beside it if they have a site here too.
    fn plan<'t>(
        &self,
        main: &Candidate,
        twins: &'t Twins,
        model: &Model<'t>,
    ) -> Option<Plan<'_, 'e>> {
        let (lesson, site) = (&self.lessons[main.lesson].0, main.site(&twins.file));
        let Outcome::Edit(edit) = adapt(lesson, &site, model) else { return None };
        let mut plan = Plan {
            edits: vec![(lesson, edit)],
            sites: vec![territory(lesson, &site)],
            score: main.score,
        };
        let (mut changes, mut lacking) = (FxHashSet::from_iter([lesson.change()]), 0);
        for (index, (other, _)) in self.lessons.iter().enumerate() {
            if !are_together(lesson, other) || !changes.insert(other.change()) {
                continue;
            }
            let function = site.parent.function();
            let nearby = twins.candidates.iter().filter(|it| {
                it.lesson == index && it.site(&twins.file).parent.function() == function
            });
            let distance = |it: &Candidate| it.parent.index().abs_diff(main.parent.index());
            let best = nearby.max_by(|a, b| {
                rounded(a.score).total_cmp(&rounded(b.score)).then(distance(b).cmp(&distance(a)))
            });
            match best.map(|it| it.site(&twins.file)).map(|site| (adapt(other, &site, model), site))
            {
                Some((Outcome::Edit(edit), site)) => {
                    plan.edits.push((other, edit));
                    plan.sites.push(territory(other, &site));
                }
                Some((Outcome::Repaired, _)) => {}
                _ => lacking += 1,
            }
        }
        if lacking > 0 {
            plan.score *= 1.0 - (1.0 - INCOMPLETE) * lacking as f32 / (changes.len() - 1) as f32;
        }
        Some(plan)
    }

    fn finding(
        &self,
        file: &Arc<File>,
        site: &Site<'_>,
        edit: Edit,
        score: f32,
        nth: u64,
    ) -> Finding {
        let (source, Example { id, title, .. }) = (&file.source, self.example);
        let keyword = site.parent.ancestors().find_map(|node| Keyword::of(node.kind()));
        let hash = hash_bytes(identity(file, site) ^ nth, id.as_bytes());
        let fix = Mutant {
            id: format!("{:012x}", hash >> 16),
            file: file.name.clone(),
            line: 0,
            column: 0,
            start: source.byte_offset(edit.range.start),
            end: source.byte_offset(edit.range.end),
            original: source.text()[edit.range.clone()].to_owned(),
            replacement: edit.text,
            operator: format!("like.{id}"),
            rule: "like".to_owned(),
            keyword: keyword.unwrap_or(Keyword::Module),
            weight: rounded(score),
            range: edit.range,
            node: site.first().id(),
            changed: (site.parent.id(), site.slots.clone()),
            result: edit.result,
            origin: Origin::default(),
        };
        Finding {
            doc: Some(format!("Still has what {id} fixed: {title}")),
            ask: Some("Does this place need the same fix?".to_owned()),
            ..Finding::new(file, fix, place(site))
        }
    }
}

/// The edits that make up one finding.
struct Plan<'s, 'e> {
    edits: Vec<(&'s Lesson<'e>, Edit)>,
    sites: Vec<Territory>,
    score: f32,
}

impl Candidate {
    fn site<'t>(&self, file: &'t File) -> Site<'t> {
        Site { parent: file.source.tree().node(self.parent), slots: self.slots.clone() }
    }
}

/// What no second finding may be about: a node's children, or a function's lack of some lines.
type Territory = (NodeId, Range<usize>);

fn territory(lesson: &Lesson<'_>, site: &Site<'_>) -> Territory {
    match site.parent.kind() {
        kind if !site.slots.is_empty() || !kind.holds_lines() => {
            (site.parent.id(), site.slots.clone())
        }
        Kind::Block => {
            (site.parent.function().unwrap_or(site.parent).id(), 0..lesson.new[0].size())
        }
        _ => (site.parent.id(), 0..0),
    }
}

/// Whether the fix made both edits in one function.
fn are_together(one: &Lesson<'_>, other: &Lesson<'_>) -> bool {
    let home = |lesson: &Lesson<'_>| {
        lesson.old.parent.function().unwrap_or(lesson.old.first().line()).id()
    };
    std::ptr::eq(one.versions, other.versions) && home(one) == home(other)
}

/// A hash of a site that survives edits elsewhere in its file.
fn identity(file: &File, site: &Site<'_>) -> u64 {
    let names = site.parent.ancestors().filter_map(Node::defined_name).chain([file.name.as_str()]);
    let own = site.parent.try_child(site.slots.start).unwrap_or(site.parent);
    names.fold(own.hash(), |hash, name| hash_bytes(hash, name.as_bytes()))
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 100.0).round() / 100.0
}
