//! Syntax trees to a pack: every name is looked up, and every word and piece of Python checked.
//!
//! An error is recorded and resolving goes on, so that one run finds them all.

mod adjustments;
mod conditions;
mod named_conditions;
mod operators;
mod order;
mod python;
mod reporter;
mod restrictions;
mod rewrites;
mod rules;
mod sets;
mod symbols;

use mbhmpi_runtime::program::Pack;

use self::reporter::Reporter;
use self::restrictions::Restrictions;
use self::sets::Sets;
pub use self::symbols::Mentions;
use self::symbols::SymbolTable;
use crate::{Diagnostic, Unit};

#[derive(Debug)]
pub(crate) struct Resolved {
    /// The operators of all units, and the rules of the last.
    pub(crate) pack: Pack,
    pub(crate) set_members: Vec<Vec<u32>>,
    /// For each of the pack's operators, the one that it is a copy of, or else itself.
    pub(crate) originals: Vec<u32>,
    pub(crate) mentions: Mentions,
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) fn resolve(units: &[Unit], errors: &mut Vec<Diagnostic>) -> Resolved {
    let mut reporter = Reporter::new(units, errors);
    let symbols = SymbolTable::new(units, &mut reporter);
    let named = conditions::define_all(&symbols, &mut reporter);
    let mut operators = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        reporter.enter(index);
        for operator in &unit.syntax.operators {
            operators.push(operators::resolve(operator, &named, &mut reporter));
        }
    }
    let mut sets = Sets::evaluate(&symbols, &mut reporter);
    for (index, unit) in units.iter().enumerate() {
        reporter.enter(index);
        for adjustment in &unit.syntax.adjustments {
            adjustments::apply(adjustment, &mut operators, &mut sets, &named, &mut reporter);
        }
    }
    let mentions = symbols.mentions();
    for (operator, mention) in operators.iter_mut().zip(&mentions.operators) {
        if symbols.is_hidden_by_root(&operator.name, mention) {
            operator.name.clone_from(mention);
        }
    }
    let mut restrictions = Restrictions::new(&named);
    let rules = rules::resolve(units, &mut sets, &mut restrictions, &mut reporter);
    let (pack, originals) = restrictions.lower(operators, rules, &mut reporter);
    let (set_members, warnings) = (sets.into_members(), reporter.into_warnings());
    Resolved { pack, set_members, originals, mentions, warnings }
}
