//! One fix is enough to make its mistake again in other code.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{mine, mutants, pair, sides, with_pairs};

#[derive(Deserialize)]
struct Case {
    fix: String,
    other: String,
}

/// The fixed and the buggy function that a marked body stands for.
fn versions(name: &str, body: &str) -> [String; 2] {
    sides(body)
        .map(|body| format!("async def {name}(a, b):\n    {}\n", body.replace('\n', "\n    ")))
}

#[test]
fn each_kind_of_edit_is_made_again() {
    let cases: BTreeMap<String, Case> = toml::from_str(include_str!("kinds.toml")).unwrap();
    let mut failures = String::new();
    for (name, case) in cases {
        let [fixed, buggy] = versions("first", &case.fix);
        let sandbox = with_pairs([pair(&fixed, &buggy)]);
        mine(&sandbox);
        let [fixed, buggy] = versions("second", &case.other);
        if mutants(&sandbox, "mined.mbr", &fixed).iter().all(|mutant| mutant.code != buggy) {
            failures += &format!("{name} is not made by:\n{}\n", sandbox.read("mined.mbr"));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_larger_fix_teaches_each_of_its_edits() {
    let fix = "«if not a:\n    return\n|»a.pop(b«, None|»)\nreturn a«.copy()|»";
    let [fixed, buggy] = versions("first", fix);
    let operators = mine(&with_pairs([pair(&fixed, &buggy)]));
    let general = operators.iter().filter(|operator| operator["specific"] == false);
    let mut names: Vec<_> = general.map(|operator| operator["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["any.drop_argument", "any.drop_method_call", "if.drop_guard"]);
}

#[test]
fn a_pair_may_be_bare_statements() {
    let sandbox = with_pairs([pair("rows.pop(key, None)", "rows.pop(key)")]);
    mine(&sandbox);
    assert_eq!(mutants(&sandbox, "mined.mbr", "a.pop(1, None)")[0].code, "a.pop(1)");
}
