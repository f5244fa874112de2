//! Puts a specific operator into words, and weighs it.

use super::candidate::Specific;
use super::example::confidence;
use crate::location::Location;
use crate::operator::{Chosen, Hit, Level, Written, rounded};
use crate::ranking::COVERAGE;
use crate::writing::{Spelling, place, specific_wording};

/// Made-up places without a bug. One fix does not make a pattern likely to be the next bug.
const IDLE_PLACES: f32 = 20.0;
/// How many times a specific operator outweighs the general ones that make the same mutant.
const LEAD: f64 = 2.0;
/// What is left of that for one with any variable in place of the one that was there.
const LOOSE: f32 = 0.75;

impl<'c> Specific<'c> {
    /// `general` are the operators of the families. Where `must_lead`, the counts are too few to
    /// weigh by, and it outweighs them all. `None` if the language cannot say it.
    pub(crate) fn written(self, general: &[Chosen<'c>], must_lead: bool) -> Option<Chosen<'c>> {
        let Self { rewrite, first, ref location, ref resolved, .. } = self;
        let occurrence =
            first.unit.occurrences.iter().find(|it| first.mistake.fingerprints == [it.fingerprint]);
        let shape = occurrence.map(|it| &it.shape);
        let is_no_news = shape.is_some_and(|it| rewrite.is_just(&it.pattern, &it.replacement))
            && general.iter().any(|it| it.shape == shape && it.weight >= heaviest(general));
        if is_no_news {
            return None;
        }
        let parent = general.iter().find(|it| it.level == Level::Family && it.shape == shape);
        let rival = match must_lead {
            true if first.mistake.is_sum => LEAD * heaviest(general).max(COVERAGE.into()),
            true => heaviest(general),
            false => parent.map_or(0.0, |it| it.weight),
        };
        let measured = COVERAGE * confidence(&self.examples) / (IDLE_PLACES + self.places as f32);
        let share = if self.is_loose { LOOSE } else { 1.0 };
        let weight = rounded(share * measured.max((LEAD * rival) as f32));
        let write = |rewrite, right, location| {
            let spelling = Spelling::resolving(rewrite, resolved);
            Some(Written { rewrite: spelling.text(right)?, example: spelling.example(location)? })
        };
        let anywhere = Location::default();
        let hits = self.examples.iter().map(|it| Hit {
            unit: it.unit,
            lines: &it.mistake.lines,
            confidence: it.confidence(),
            bug: std::ptr::eq(it.mistake, first.mistake).then_some(self.bug),
        });
        Some(Chosen {
            level: Level::Specific,
            shape,
            wording: specific_wording(rewrite, &self.own_names),
            place: place(&rewrite.places[0].pattern, location),
            weight,
            highest_weight: weight,
            making: write(rewrite, None, location)?,
            fix: self.fix.and_then(|fix| write(fix, Some(rewrite), &anywhere)),
            hits: hits.collect(),
            location: location.clone(),
            own_names: self.own_names.clone(),
        })
    }
}

fn heaviest(operators: &[Chosen<'_>]) -> f64 {
    operators.iter().map(|it| it.highest_weight).fold(0.0, f64::max)
}
