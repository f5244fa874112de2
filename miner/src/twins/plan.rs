//! Turns a file's candidates into findings. The edits that a fix made in one function are one.

use std::ops::Range;
use std::sync::Arc;

use mbhmpi_python::{Edit, Keyword, Kind, Model, Node, NodeId, Site, hash_bytes};
use mbhmpi_runtime::Mutation;
use mbhmpi_runtime::scan::Ignores;
use mbhmpi_runtime::scan::{File, Finding};
use rustc_hash::FxHashSet;

use super::adaptation::{Outcome, adapt, complete, place};
use super::example::Example;
use super::lesson::Lesson;

/// The share of its score that a finding loses if none of the function's other edits can be made.
const INCOMPLETE: f32 = 0.5;
/// Another edit's site needs this score, after its drift.
const MIN_SCORE_BESIDE: f32 = 0.25;
/// What another edit's site loses for each line that it is further off than it was in the fix.
const DRIFT: f32 = 0.035;

/// A site that has a lesson's form.
pub(super) struct Candidate {
    pub(super) score: f32,
    pub(super) lesson: usize,
    pub(super) parent: NodeId,
    pub(super) slots: Range<usize>,
}

pub(super) struct Planner<'a> {
    example: &'a Example,
    lessons: &'a [Lesson<'a>],
    file: &'a Arc<File>,
    candidates: &'a [Candidate],
    model: Model<'a>,
    ignores: Ignores<'a>,
    /// The edits of the findings so far.
    taken: Vec<(&'a Lesson<'a>, Site<'a>)>,
    ids: FxHashSet<u64>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        example: &'a Example,
        lessons: &'a [Lesson<'a>],
        file: &'a Arc<File>,
        candidates: &'a [Candidate],
    ) -> Self {
        let (model, ignores) = (Model::of(file.source.tree()), Ignores::of(file.source.tree()));
        let (taken, ids) = Default::default();
        Self { example, lessons, file, candidates, model, ignores, taken, ids }
    }

    /// The finding for `main`, and whether a comment ignores it. `None` if an earlier one has the
    /// site, if there is no fix to make, or if what can be made of it is not good enough.
    pub(super) fn finding(
        &mut self,
        main: &Candidate,
        is_good: impl Fn(f32) -> bool,
    ) -> Option<(Finding, bool)> {
        let (lesson, site) = (&self.lessons[main.lesson], self.site(main));
        (!self.is_taken(lesson, &site)).then_some(())?;
        let Outcome::Edit(edit) = adapt(lesson, &site, &self.model) else { return None };
        let (mut edits, mut sites) = (vec![(lesson, edit)], vec![(lesson, site.clone())]);
        let (mut changes, mut lacking) = (FxHashSet::from_iter([lesson.change()]), 0);
        for (index, other) in self.lessons.iter().enumerate() {
            if !lesson.is_beside(other) || !changes.insert(other.change()) {
                continue;
            }
            match self.site_beside(main, index).map(|site| (adapt(other, &site, &self.model), site))
            {
                Some((Outcome::Edit(edit), site)) => {
                    edits.push((other, edit));
                    sites.push((other, site));
                }
                Some((Outcome::Repaired, _)) => {}
                _ => lacking += 1,
            }
        }
        let score =
            main.score * (1.0 - INCOMPLETE * lacking as f32 / (changes.len() - 1).max(1) as f32);
        is_good(score).then_some(())?;
        let edit = complete(edits, &site, &self.file.source, &self.model)?;
        self.taken.append(&mut sites);
        let finding = self.describe(&site, edit, score);
        let node = site.parent.try_child(site.slots.start).or(site.parent.children().next_back());
        let is_ignored = self.ignores.cover(node.unwrap_or(site.parent), &finding.fix.operator);
        Some((finding, is_ignored))
    }

    fn site(&self, candidate: &Candidate) -> Site<'a> {
        let parent = self.file.source.tree().node(candidate.parent);
        Site { parent, slots: candidate.slots.clone() }
    }

    /// A function lacks a statement once, however many gaps could take it.
    fn is_taken(&self, lesson: &Lesson<'_>, site: &Site<'a>) -> bool {
        let is_gap = |it: &Site<'_>| it.slots.is_empty() && it.parent.kind().holds_lines();
        let home = |it: &Site<'a>| {
            it.parent.function().filter(|_| it.parent.kind() == Kind::Block).unwrap_or(it.parent)
        };
        let own = place(site);
        self.taken.iter().any(|(other_lesson, other)| {
            let theirs = place(other);
            let overlaps = own == theirs || own.start.max(theirs.start) < own.end.min(theirs.end);
            let is_same_lack = is_gap(site) && is_gap(other) && home(site) == home(other);
            overlaps || is_same_lack && lesson.change() == other_lesson.change()
        })
    }

    /// The best site for another lesson in the function of `main`.
    fn site_beside(&self, main: &Candidate, lesson: usize) -> Option<Site<'a>> {
        let line = |site: &Site<'_>| site.parent.tree().position(place(site).start).line as f32;
        let own = self.site(main);
        let expected =
            line(&own) + line(&self.lessons[lesson].old) - line(&self.lessons[main.lesson].old);
        let others = self.candidates.iter().filter(|it| it.lesson == lesson);
        let others = others.map(|it| (it.score, self.site(it)));
        let nearby = others.filter(|(_, site)| site.parent.function() == own.parent.function());
        let scored =
            nearby.map(|(score, site)| (score - DRIFT * (line(&site) - expected).abs(), site));
        Some(scored.filter(|it| it.0 >= MIN_SCORE_BESIDE).max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn describe(&mut self, site: &Site<'_>, edit: Edit, score: f32) -> Finding {
        let (File { name, source }, Example { id: commit, title, .. }) =
            (&**self.file, self.example);
        // Like that of a mutant, the id survives edits elsewhere in the file.
        let names =
            site.parent.ancestors().filter_map(Node::defined_name).chain([&**name, &**commit]);
        let code = site.parent.try_child(site.slots.start).unwrap_or(site.parent).hash();
        let mut id = names.fold(code, |hash, name| hash_bytes(hash, name.as_bytes())) >> 16;
        while !self.ids.insert(id) {
            id = hash_bytes(id, b"again") >> 16;
        }
        let keyword = site.parent.ancestors().find_map(|node| Keyword::of(node.kind()));
        let fix = Mutation {
            id: format!("{id:012x}"),
            file: name.clone(),
            line: 0,
            column: 0,
            start: source.byte_offset(edit.range.start),
            end: source.byte_offset(edit.range.end),
            original: source.text()[edit.range.clone()].to_owned(),
            replacement: edit.text,
            operator: format!("like.{commit}"),
            rule: "like".to_owned(),
            keyword: keyword.unwrap_or(Keyword::Module).to_string(),
            weight: (f64::from(score) * 100.0).round() / 100.0,
            range: edit.range,
        };
        Finding {
            doc: Some(format!("Still has what {commit} fixed: {title}")),
            ask: Some("Does this place need the same fix?".to_owned()),
            ..Finding::new(self.file, fix, place(site))
        }
    }
}
