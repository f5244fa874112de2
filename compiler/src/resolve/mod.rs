//! Syntax trees to a pack: every name is looked up, and every word and piece of Python checked.
//!
//! An error is recorded and resolving goes on, so that one run finds them all.

mod conditions;
mod operators;
mod reporter;
mod rules;
mod scope;
mod sets;

use mbhmpi_bytecode::Pack;

use self::reporter::Reporter;
use self::scope::Scope;
use self::sets::Sets;
use crate::{Diagnostic, Unit};

/// The pack of the last unit, and the members of every set.
pub(crate) fn resolve(units: &[Unit], errors: &mut Vec<Diagnostic>) -> (Pack, Vec<Vec<u32>>) {
    let mut reporter = Reporter::new(units, errors);
    let mut pack = Pack::default();
    for (index, unit) in units.iter().enumerate() {
        reporter.enter(index);
        let operators = unit.syntax.operators.iter();
        pack.operators.extend(operators.map(|it| operators::resolve(it, &mut reporter)));
    }
    let scope = Scope::new(units, &mut reporter);
    let mut sets = Sets::evaluate(&scope, &mut reporter);
    reporter.enter(units.len() - 1);
    pack.rules = rules::resolve(&units[units.len() - 1].syntax.rules, &mut sets, &mut reporter);
    (pack, sets.into_members())
}
