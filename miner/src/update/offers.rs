//! Appends mined operators to a pack, under free names and with rules that apply them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use mbhmpi_compiler::{Analysis, Document};

use crate::library::{Library, MinedOperator};
use crate::publish::faulty_operators;

const HEADING: &str = "# New from `mine --update`. Delete what is not worth keeping.";

/// Gives each operator a name that the pack does not have yet.
pub(crate) fn rename(operators: &mut [MinedOperator], pack: &Analysis) {
    let mut taken: BTreeSet<_> =
        pack.pack().operators.iter().map(|operator| operator.name.clone()).collect();
    for operator in operators {
        let name = free_name(&operator.name, &mut taken);
        operator.text = operator.text.replacen(&operator.name, &name, 1);
        operator.name = name;
    }
}

/// Leaves out the operators that `check` would warn of in the pack, as one of its own makes all of
/// their mutants.
pub(crate) fn drop_redundant(path: &Path, text: &str, new: &mut Library) {
    if new.operators.is_empty() {
        return;
    }
    let analysis = Analysis::of(Document::new(path, appended(path, text, new)));
    let operators = analysis.operators().zip(faulty_operators(&analysis));
    let faulty =
        operators.filter(|&(_, is_faulty)| is_faulty).map(|((_, operator), _)| &operator.name.text);
    let faulty: BTreeSet<_> = faulty.into_iter().collect();
    new.operators.retain(|operator| !faulty.contains(&operator.name));
    new.rules.retain(|rule| new.operators.iter().any(|operator| operator.rule == rule.name));
}

/// `text`, which is the pack at `path`, with the operators of `new` after it.
pub(crate) fn appended(path: &Path, text: &str, new: &Library) -> String {
    if new.operators.is_empty() {
        return text.to_owned();
    }
    let mut addition = format!("{HEADING}\n");
    new.operators.iter().for_each(|operator| _ = writeln!(addition, "\n{}", operator.text));
    let analysis = Analysis::of(Document::new(path, format!("{text}\n{addition}")));
    let pack = analysis.pack();
    let mut unapplied = BTreeMap::<_, Vec<&str>>::new();
    for operator in &new.operators {
        let Some(rule) = new.rules.iter().find(|rule| rule.name == operator.rule) else { continue };
        // A wildcard in one of the pack's own rules may apply it already.
        let alike =
            pack.rules.iter().filter(|own| is_same(&own.template.to_string(), &rule.template));
        let mut applied =
            alike.flat_map(|own| &own.applications).flat_map(|application| &application.operators);
        if !applied.any(|&index| pack.operators[index as usize].name == operator.name) {
            unapplied.entry(rule).or_default().push(&operator.name);
        }
    }
    let mut taken = pack.rules.iter().map(|rule| rule.name.clone()).collect();
    for (rule, operators) in unapplied {
        let (name, applied) = (free_name(&rule.name, &mut taken), operators.join(" | "));
        _ = writeln!(
            addition,
            "\nrule {name} {{\nmatch {}\napply {applied} at k\n}}",
            rule.template
        );
    }
    format!("{}\n\n{}", text.trim_end(), mbhmpi_grammar::format(&addition).unwrap_or(addition))
}

fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().collect::<String>() == other.split_whitespace().collect::<String>()
}

fn free_name(name: &str, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.clone())).expect("the numbers never end")
}
