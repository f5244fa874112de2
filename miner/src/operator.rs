//! An operator that has been chosen and put into words, before it has a name of its own.

use mbhmpi_runtime::program::Place;

use crate::corpus::ChangedUnit;
use crate::generalise::Shape;
use crate::library::Suspect;
use crate::location::Location;
use crate::revision::{EditedLines, Snippet};
use crate::writing::Wording;

pub(crate) struct Chosen<'c> {
    pub(crate) level: Level,
    /// The shape of its family, if it has one.
    pub(crate) shape: Option<&'c Shape>,
    pub(crate) wording: Wording,
    pub(crate) location: Location,
    pub(crate) place: Option<Place>,
    pub(crate) weight: f64,
    /// The weight where every scale above 1 holds.
    pub(crate) highest_weight: f64,
    pub(crate) making: Written,
    /// The rules that find the buggy form.
    pub(crate) finding: Vec<Written>,
    pub(crate) own_names: Vec<String>,
    pub(crate) function: Option<String>,
    pub(crate) suspects: Vec<Suspect>,
    /// The bugs that the operator makes, in the order of their fixes.
    pub(crate) hits: Vec<Hit<'c>>,
}

/// How much of its fixes an operator spells.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    Family,
    Cluster,
    Specific,
}

pub(crate) struct Written {
    /// A rewrite, a `fix` or a `find`, with its conditions and scales.
    pub(crate) rule: String,
    /// What follows the word `example`.
    pub(crate) example: String,
}

/// One bug that an operator makes.
pub(crate) struct Hit<'c> {
    pub(crate) unit: &'c ChangedUnit,
    pub(crate) lines: &'c EditedLines,
    pub(crate) confidence: f32,
    /// The function, and its hash with the bug back in it, if that is known.
    pub(crate) bug: Option<(Snippet, u64)>,
}

/// One project's counts weigh a general mistake far less well than those behind `std:mined` do. At
/// this share of their weights, its general operators do not displace that pack's, and its specific
/// ones lead.
const GENERAL_SHARE: f64 = 0.1;

/// The general operators as they go into a project's own pack. Their order stays.
pub(crate) fn discounted(mut general: Vec<Chosen<'_>>) -> Vec<Chosen<'_>> {
    for operator in &mut general {
        operator.weight = rounded((GENERAL_SHARE * operator.weight) as f32);
        operator.highest_weight *= GENERAL_SHARE;
    }
    general
}

/// Two digits are all that the counts can bear out.
pub(crate) fn rounded(number: f32) -> f64 {
    format!("{:.1e}", number.max(1e-6)).parse().expect("a float reads back")
}
