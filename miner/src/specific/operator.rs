//! Puts a specific operator into words, and weighs it.

use super::choice::Specific;
use super::trial::{Role, Rule};
use crate::corpus::Corpus;
use crate::location::Location;
use crate::operator::{Chosen, Hit, Level, Written, rounded};
use crate::ranking::COVERAGE;
use crate::writing::{PastFix, Wording, place};

/// Made-up places without a bug. One fix does not make a pattern likely to be the next bug.
const IDLE_PLACES: f32 = 20.0;
/// How many times a specific operator outweighs the general ones that make the same mutant.
const LEAD: f64 = 2.0;

impl Specific {
    /// `general` are the operators of the families. Where `must_lead`, the counts are too few to weigh
    /// by, and it outweighs them all. `None` if it only repeats one of them.
    pub(crate) fn written<'c>(
        self,
        corpus: &'c Corpus,
        general: &[Chosen<'c>],
        must_lead: bool,
    ) -> Option<Chosen<'c>> {
        let (maker, anywhere) = (&self.makers[0], Location::default());
        let is_own_family = |other: &&Chosen<'c>| {
            other.level == Level::Family && other.shape == self.shape.as_ref()
        };
        let parent = general.iter().find(is_own_family);
        let shape = parent.and_then(|parent| parent.shape);
        let heaviest = general.iter().map(|other| other.highest_weight).fold(0.0, f64::max);
        let repeats = shape.is_some_and(|shape| shape.rewrite(<[_]>::to_vec) == maker.rewrite);
        if repeats
            && !maker.is_local
            && parent.is_some_and(|parent| !must_lead || parent.weight >= heaviest)
        {
            return None;
        }
        let rival = match must_lead {
            true if self.is_sum => LEAD * heaviest.max(COVERAGE.into()),
            true => heaviest.max(f64::from(COVERAGE) / LEAD),
            false => parent.map_or(0.0, |parent| parent.weight),
        };
        let origins = self.origins.iter().map(|&origin| &corpus.origins[origin]);
        let confidence: f32 = origins.map(|origin| origin.confidence).sum();
        let measured = COVERAGE * confidence / (IDLE_PLACES + self.places as f32);
        let weight = rounded(measured.max((LEAD * rival) as f32));

        let origin = &corpus.origins[self.origins[0]];
        let (title, citation, tests) = (&*origin.title, &*origin.citation, &*origin.tests);
        let fix = PastFix { title, citation, tests, home: &self.home, is_whole: self.is_whole };
        let write = |rule: &Rule| {
            let [before, after] = rule.spelling.example(&anywhere)?;
            let example = match rule.role {
                Role::Mutate => format!("{before} => {after}"),
                Role::Fix => format!("fix {before} => {after}"),
                Role::Find => format!("find {before}"),
            };
            Some(Written { rule: rule.text()?, example })
        };
        let [fixed, buggy] = &self.functions;
        let bug = buggy.parse().map(|source| (fixed.clone(), source.tree().root().hash()));
        let hit = |&origin: &usize| {
            let unit = corpus.unit_of(origin, self.home.function.as_deref())?;
            let bug = bug.clone().filter(|_| origin == self.origins[0]);
            Some(Hit { unit, lines: &unit.lines, confidence: unit.confidence, bug })
        };
        Some(Chosen {
            level: Level::Specific,
            shape,
            wording: Wording::of_rewrite(&maker.rewrite).titled(&fix),
            place: place(&maker.rewrite.places[0].pattern, &anywhere),
            weight,
            highest_weight: weight,
            making: write(maker)?,
            finding: self.finders.iter().filter_map(write).collect(),
            hits: Some(self.origins.iter().rev().filter_map(hit).collect::<Vec<_>>())
                .filter(|hits| !hits.is_empty())?,
            location: anywhere.clone(),
            own_names: self.own_names,
            function: self.home.name(),
            suspects: self.suspects,
        })
    }
}
