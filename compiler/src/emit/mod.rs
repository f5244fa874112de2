//! From a resolved pack to matcher code.
//!
//! Each pattern becomes a list of steps; the lists are merged into one trie, so that a step which
//! many patterns begin with runs once; the trie is laid out flat. The meaning to keep is that of
//! matching each pattern on its own, as the runtime's interpreter does.

mod steps;
mod trie;

use std::collections::BTreeSet;

use mbhmpi_python::{Pattern, Strictness};
use mbhmpi_runtime::program::{Instruction, Pack, Probe, Program, Test};

use self::steps::Plan;
use self::trie::Trie;

/// Emits the code for a pack. A pattern that does not parse, which resolving rules out, gets none.
pub fn emit(pack: Pack) -> Program {
    let mut trie = Trie::default();
    let mut probed = BTreeSet::new();
    let applied = pack
        .rules
        .iter()
        .flat_map(|rule| &rule.applications)
        .flat_map(|application| &application.operators);
    let applied: BTreeSet<_> = applied.collect();
    for (operator, definition) in (0..).zip(&pack.operators) {
        for (rewrite, source) in (0..).zip(&definition.rewrites) {
            for (_, test) in source.conditions().flat_map(|condition| condition.tests()) {
                if let Test::Has(pattern) | Test::Matches(pattern) = test {
                    probed.insert(pattern);
                }
            }
            let pattern =
                applied.contains(&operator).then(|| Pattern::parse(&source.pattern).ok()).flatten();
            for Plan { steps, end, captures } in
                pattern.iter().flat_map(|pattern| steps::plans(pattern, source.condition.as_ref()))
            {
                trie.insert(steps, Instruction::Accept { operator, rewrite, end, captures });
            }
        }
    }
    let mut code = Vec::new();
    trie.lay_out(&mut code);
    let probes = probed.into_iter().map(|text| probe(text, &mut code)).collect();
    Program { pack, code, probes, strictness: Strictness::Relaxed }
}

fn probe(text: &str, code: &mut Vec<Instruction>) -> Probe {
    let mut trie = Trie::default();
    for plan in Pattern::parse(text).iter().flat_map(|pattern| steps::plans(pattern, None)) {
        trie.insert(plan.steps, Instruction::Found(plan.captures));
    }
    Probe { pattern: text.to_owned(), entry: trie.lay_out(code) }
}
