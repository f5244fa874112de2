//! Runs the cases in `tests/cases`: rules, a source, and exactly its mutants.

use std::collections::BTreeMap;

use mbhmpi_python::Tree;

use crate::{mutants, mutated};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) rules: String,
    pub(crate) source: String,
    mutants: Vec<String>,
}

pub(crate) fn all() -> BTreeMap<String, Case> {
    let files = [
        include_str!("../cases/templates.toml"),
        include_str!("../cases/patterns.toml"),
        include_str!("../cases/conditions.toml"),
        include_str!("../cases/surroundings.toml"),
        include_str!("../cases/further.toml"),
        include_str!("../cases/parts.toml"),
        include_str!("../cases/layout.toml"),
        include_str!("../cases/validity.toml"),
    ];
    toml::from_str(&files.concat()).unwrap()
}

fn failures(saved_as: impl Fn(&str) -> String) -> Vec<String> {
    let run = |(name, case): (String, Case)| {
        let source = saved_as(&case.source);
        let mut wanted: Vec<_> = case.mutants.iter().map(|mutant| saved_as(mutant)).collect();
        let mut found = Vec::new();
        for mutant in mutants(&case.rules, &source) {
            found.push(mutated(&source, &mutant));
            let hash = Tree::parse(&found[found.len() - 1]).map(|tree| tree.root().hash());
            assert_eq!(hash, Ok(mutant.result), "{name}: {:?}", found.last());
        }
        wanted.sort();
        found.sort();
        (found != wanted).then(|| format!("{name}\n  wanted {wanted:?}\n  found  {found:?}"))
    };
    all().into_iter().filter_map(run).collect()
}

#[test]
fn each_case_gives_exactly_its_mutants() {
    let failures = failures(str::to_owned);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing_else() {
    let failures = failures(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
