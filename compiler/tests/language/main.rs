//! The rule language from text to mutants, with no process and no files.

mod cases;
mod damage;
mod fixes;
mod limits;
mod listing;
mod oracle;
mod samples;

use mbhmpi_python::Source;
use mbhmpi_runtime::{Matcher, Mutant};

/// Rules with no `rule` of their own are applied everywhere.
fn program(rules: &str) -> mbhmpi_runtime::program::Program {
    let names: Vec<_> = rules
        .split("operator ")
        .skip(1)
        .filter_map(|rest| rest.split_whitespace().next())
        .collect();
    let everywhere =
        format!("\nrule everywhere {{ match k: _  apply {} at k }}", names.join(" | "));
    let text = format!("{rules}{}", if rules.contains("rule ") { "" } else { &everywhere });
    mbhmpi_compiler::compile("case.mbr", &text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

fn source(text: &str) -> Source {
    Source::from_text(text.into()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn mutants(rules: &str, text: &str) -> Vec<Mutant> {
    Matcher::new(vec![program(rules)]).mutants("case.py", &source(text), None).mutants
}

fn mutated(text: &str, mutant: &Mutant) -> String {
    [
        &text[..mutant.mutation.range.start],
        &mutant.mutation.replacement,
        &text[mutant.mutation.range.end..],
    ]
    .concat()
}
