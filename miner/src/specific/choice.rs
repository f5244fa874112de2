//! Chooses the mistakes that become operators, and how much of its code each one spells.

use std::cmp::Reverse;

use mbhmpi_history::FilePair;
use mbhmpi_python::{Kind, Model, Node, is_builtin_name};
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mistake::{Mistake, only_names_a_value};
use super::trial::{Rule, Trial, is_sound};
use crate::corpus::{Corpus, Origin};
use crate::current_tree::{CurrentTree, Undoer};
use crate::diff::{Edit, by_unit};
use crate::generalise::{Level, Shape, Vocabulary, compiled, generalise};
use crate::library::Suspect;
use crate::names::Names;
use crate::record::Record;
use crate::revision::{Revision, Snippet};
use crate::tally::Tally;
use crate::writing::Home;

/// A pattern is rare if it matches at no more places than this.
const RARE_PLACES: usize = 25;
/// A buggy form that today's tree has more often is most likely right there.
const MAX_SUSPECTS: usize = 5;
/// In a whole history, a longer rewrite is no operator that a maintainer would read.
const MAX_READABLE_TERMS: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct SpecificOptions {
    /// Whether every mistake is wanted, even one whose code is gone or whose bug today's tree has: the
    /// user named the fixes, or gave a few of them and no tree.
    pub(crate) keeps_all: bool,
    pub(crate) min_support: usize,
}

/// One mistake of one fix, and the rules that may stand for it.
pub(crate) struct Specific {
    /// The fixes that showed it. It is written from the first.
    pub(super) origins: Vec<usize>,
    pub(super) home: Home,
    pub(super) shape: Option<Shape>,
    /// The fixed function and the buggy one.
    pub(super) functions: [Snippet; 2],
    /// Whether it is all that is left of its fix, and whether it joins several mistakes.
    pub(super) is_whole: bool,
    pub(super) is_sum: bool,
    /// The candidates, the best first. After the choice there is one maker, and a finder for each fix
    /// that has one.
    pub(super) makers: Vec<Rule>,
    pub(super) finders: Vec<Rule>,
    pub(super) own_names: Vec<String>,
    pub(super) places: usize,
    pub(super) suspects: Vec<Suspect>,
}

/// The latest first. `records` are those that the corpus was made from.
pub(crate) fn specific_operators(
    corpus: &Corpus,
    records: &[&Record],
    current: &CurrentTree,
    options: SpecificOptions,
) -> Vec<Specific> {
    let chooser = Chooser { current, undoer: current.undoer(), options };
    let of_origin = |(index, origin): (usize, &Origin)| {
        // The commits of a pull request show its mistakes more plainly than the whole does.
        let mut own: Vec<_> = origin.records.iter().map(|&record| records[record]).collect();
        own.sort_by_key(|record| record.change.statements);
        let mut found = own.into_iter().map(|record| chooser.mistakes_of(index, record));
        match options.keeps_all {
            true => found.flatten().collect(),
            false => found.find(|found| !found.is_empty()).unwrap_or_default(),
        }
    };
    let mut all: Vec<Specific> =
        corpus.origins.par_iter().enumerate().rev().flat_map_iter(of_origin).collect();
    chooser.choose_makers(&mut all);
    // An excerpt can show a match that its whole file does not have.
    all.retain(|own| own.places > 0 || options.keeps_all || !current.is_known());
    chooser.choose_finders(&mut all);
    let mut merged: Vec<Specific> = Vec::new();
    let mut by_text = FxHashMap::default();
    for own in all {
        let index = *by_text.entry(own.makers[0].text()).or_insert(merged.len());
        match merged.get_mut(index) {
            Some(later) => later.take_in(own),
            None => merged.push(own),
        }
    }
    merged.retain(|own| own.origins.len() >= options.min_support);
    merged
}

impl Specific {
    fn take_in(&mut self, other: Self) {
        self.origins.extend(other.origins);
        self.origins.dedup();
        let is_new = |finder: &Rule| self.finders.iter().all(|own| own.text() != finder.text());
        let new: Vec<_> = other.finders.into_iter().filter(is_new).collect();
        self.finders.extend(new);
    }
}

struct Chooser<'c> {
    current: &'c CurrentTree,
    undoer: Undoer<'c>,
    options: SpecificOptions,
}

impl Chooser<'_> {
    /// All the mistakes of a fix, or else the one that tells most.
    fn mistakes_of(&self, origin: usize, record: &Record) -> Vec<Specific> {
        let own = record.files();
        let found = self.mistakes_in(origin, record, &self.undoer.undone(&record.repository, &own));
        let may_be_gone = self.options.keeps_all || !self.current.is_known();
        if !found.is_empty() || !may_be_gone {
            return found;
        }
        let mut found = self.mistakes_in(origin, record, &own);
        for own in &mut found {
            own.makers.retain(|maker| !maker.is_local);
            own.finders.retain(|finder| !finder.is_local);
        }
        found.retain(|own| !own.makers.is_empty());
        found
    }

    fn mistakes_in(&self, origin: usize, record: &Record, files: &[FilePair]) -> Vec<Specific> {
        let revisions = Revision::all_of(files, &mut Tally::default());
        let edits: Vec<_> = revisions.iter().map(Revision::edits).collect();
        let (total, mut found) = (edits.iter().map(Vec::len).sum::<usize>(), Vec::new());
        for (revision, edits) in revisions.iter().zip(&edits) {
            let module = self.current.module_name(&record.repository, revision.path);
            let Some(trial) = Trial::new(revision, &module) else { continue };
            let models = [revision.fixed, revision.buggy].map(|source| Model::of(source.tree()));
            for edits in by_unit(edits) {
                let Edit { unit, .. } = edits[0];
                let (fixed, buggy) =
                    (Names::of(&models[0], unit.fixed), Names::of(&models[1], unit.buggy));
                let words = Vocabulary::new(&fixed, &buggy);
                let scored =
                    |own: &Mistake<'_, '_>| score(own, &record.title, own.edits.len() == total);
                let mut mistakes = Mistake::all_of(&edits, &words);
                mistakes.sort_by_cached_key(|own| Reverse(scored(own)));
                for mistake in mistakes {
                    let (is_whole, score) = (mistake.edits.len() == total, scored(&mistake));
                    let is_beaten =
                        |(best, own): &(_, Specific)| *best >= score && !own.finders.is_empty();
                    if self.options.keeps_all || !found.iter().any(is_beaten) {
                        let specific = self.specific(origin, &mistake, &trial, is_whole);
                        found.extend(specific.map(|specific| (score, specific)));
                    }
                }
            }
        }
        if !self.options.keeps_all {
            found.sort_by_key(|(score, own)| Reverse((!own.finders.is_empty(), *score)));
            found.truncate(1);
        }
        found.into_iter().map(|(_, specific)| specific).collect()
    }

    fn specific<'t>(
        &self,
        origin: usize,
        mistake: &Mistake<'_, 't>,
        trial: &Trial<'_>,
        is_whole: bool,
    ) -> Option<Specific> {
        let keeps_all = self.options.keeps_all;
        (keeps_all || mistake.changes_behaviour()).then_some(())?;
        let mut makers = trial.makers(mistake);
        let rewrite = makers.first()?.rewrite.clone();
        (keeps_all || rewrite.size() <= MAX_READABLE_TERMS && !only_names_a_value(&rewrite))
            .then_some(())?;
        let finders = trial.finders(mistake, &makers);
        // With no name to tell its code by, a rule would fire wherever the syntax is alike.
        let is_vague = |maker: &Rule| {
            mistake.hides_a_literal() || maker.rewrite.matched_names().all(is_builtin_name)
        };
        if self.current.is_known() && makers.len() > 1 {
            makers.retain(|maker| maker.is_local || !is_vague(maker));
        }
        let shape = generalise(&mistake.edits, mistake.words, Level::Shape)
            .filter(|_| mistake.edits.len() == 1);
        let is_foreign = |name: &str| {
            trial
                .imports(mistake)
                .iter()
                .any(|own| own.name == name && !self.current.has_package_of(&own.meaning))
        };
        let mut own_names: Vec<String> = Vec::new();
        for name in rewrite.names().filter(|&name| self.current.defines(name) && !is_foreign(name))
        {
            own_names.extend(own_names.iter().all(|known| known != name).then(|| name.to_owned()));
        }
        let unit = mistake.edits[0].unit;
        Some(Specific {
            origins: vec![origin],
            home: Home::of(mistake.edits[0].parent.try_child(0).unwrap_or(mistake.edits[0].parent)),
            shape: shape.and_then(|shape| Shape::of(shape.rewrite)),
            functions: [unit.fixed, unit.buggy].map(Snippet::of),
            is_whole,
            is_sum: mistake.is_sum,
            makers,
            finders,
            own_names,
            places: 0,
            suspects: Vec::new(),
        })
    }

    /// Leaves each mistake the first of its makers that is rare today, or else its last.
    fn choose_makers(&self, all: &mut [Specific]) {
        let bodies: Vec<_> = all.iter().flat_map(|own| &own.makers).map(Rule::body).collect();
        let mut places = self
            .current
            .places(&Matcher::new(compiled(bodies)), |found| found.change().map(drop))
            .into_iter();
        for own in all {
            let counts: Vec<_> =
                places.by_ref().take(own.makers.len()).map(|places| places.len()).collect();
            let rare =
                counts.iter().position(|&count| count <= RARE_PLACES).unwrap_or(counts.len() - 1);
            (own.makers, own.places) = (vec![own.makers.swap_remove(rare)], counts[rare]);
        }
    }

    /// Leaves each mistake the first of its finders that today's tree gives nothing to say. What an
    /// earlier one finds there may be right or wrong, so it is left for a person to judge.
    fn choose_finders(&self, all: &mut [Specific]) {
        let bodies: Vec<_> = all.iter().flat_map(|own| &own.finders).map(Rule::body).collect();
        let finder = Matcher::for_fixes(compiled(bodies));
        let mut places =
            self.current.places(&finder, |found| Some(found.site.first().id())).into_iter();
        let mut doubtful = Vec::new();
        for own in &mut *all {
            let found: Vec<_> = places.by_ref().take(own.finders.len()).collect();
            let tried = || own.finders.iter().zip(&found);
            let allowed = |finder: &Rule| {
                if self.options.keeps_all && !finder.is_local { RARE_PLACES } else { 0 }
            };
            let chosen = tried().find(|(finder, places)| places.len() <= allowed(finder));
            let rare = tried().find(|(finder, places)| {
                !finder.is_local && (1..=MAX_SUSPECTS).contains(&places.len())
            });
            doubtful.push(rare.and_then(|(finder, _)| finder.body()));
            own.finders = chosen.map(|(finder, _)| finder.clone()).into_iter().collect();
        }
        let finder = Matcher::for_fixes(compiled(doubtful));
        let suspects =
            self.current.places(&finder, |found| is_sound(found).then(|| found.site.first().id()));
        for (own, places) in all.iter_mut().zip(suspects) {
            own.suspects =
                places.into_iter().map(|(file, node)| self.current.suspect(file, node)).collect();
        }
    }
}

/// How likely a mistake is the one that its fix was about, the likelier the greater: it is the whole
/// fix, the title has one of its names, it is no part of a signature, and it is small.
fn score(mistake: &Mistake<'_, '_>, title: &str, is_whole: bool) -> (bool, bool, bool, isize) {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_in_title = |name: Node<'_>| name.kind() == Kind::Name && words.contains(&name.label());
    let is_in_body = mistake.edits.iter().all(|edit| edit.parent.function().is_some());
    (is_whole, mistake.nodes().any(is_in_title), is_in_body, -(mistake.nodes().count() as isize))
}
