//! `weight … for` and `scale … for`, which change operators that are defined elsewhere.

use mbhmpi_grammar::syntax::Adjustment;
use mbhmpi_runtime::program::{Operator, Scale};

use super::conditions::Holes;
use super::named_conditions::{NamedConditions, bytes_of};
use super::reporter::Reporter;
use super::sets::Sets;

pub(super) fn apply(
    adjustment: &Adjustment,
    operators: &mut [Operator],
    sets: &mut Sets,
    named: &NamedConditions,
    reporter: &mut Reporter,
) {
    let (number, span) = (reporter.weight(&adjustment.number), &adjustment.number.span);
    let when = adjustment.when.as_ref().and_then(|when| Holes::sealed(named, when, span, reporter));
    for index in sets.operators(&adjustment.members, reporter) {
        let Operator { weight, rewrites, .. } = &mut operators[index as usize];
        match &when {
            None if adjustment.is_factor => *weight = (*weight * number).min(f64::MAX),
            None => *weight = number,
            Some(when) if reporter.may_copy(rewrites.len() * bytes_of(when), span) => {
                let scale = Scale { factor: number, when: when.clone() };
                rewrites.iter_mut().for_each(|rewrite| rewrite.scales.push(scale.clone()));
            }
            Some(_) => return,
        }
    }
}
