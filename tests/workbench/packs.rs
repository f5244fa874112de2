//! The standard that every standard pack is held to.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn standard_packs() -> Vec<String> {
    mbhmpi_rules::names().iter().map(|name| format!("std:{name}")).collect()
}

fn operators(pack: &str) -> Vec<Value> {
    Sandbox::new().run(&["operators", "--json", pack]).exits(0).json_lines()
}

fn members<'a>(operator: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> {
    operator[field].as_array().unwrap().iter()
}

#[test]
fn examples_pass_and_nothing_is_warned_of() {
    for pack in standard_packs() {
        Sandbox::new().run(&["check", "--strict", &pack]).exits(0);
    }
}

#[test]
fn all_are_formatted() {
    for pack in standard_packs() {
        Sandbox::new().run(&["fmt", "--check", &pack]).exits(0);
    }
}

#[test]
fn every_operator_explains_itself_and_shows_a_mutant() {
    for operator in standard_packs().iter().flat_map(|pack| operators(pack)) {
        assert!(operator["doc"].is_string() && operator["ask"].is_string(), "{operator}");
        assert!(
            members(&operator, "examples").any(|example| example["after"].is_string()),
            "{operator}"
        );
    }
}

#[test]
fn security_and_resource_operators_have_a_weakness_and_a_near_miss() {
    for operators in ["std:security", "std:resources"].map(operators) {
        assert!(operators.len() >= 15);
        for operator in &operators {
            let is_weakness = |tag: &Value| tag.as_str().unwrap().starts_with("cwe-");
            assert!(members(operator, "tags").any(is_weakness), "{operator}");
            assert!(
                members(operator, "examples").any(|example| example["after"].is_null()),
                "{operator}"
            );
        }
    }
}

#[test]
fn the_async_pack_can_be_used_beside_the_mined_one() {
    let sandbox = Sandbox::new();
    sandbox.write("both.mbr", "use std:async\nuse std:mined as mined\napply *\n");
    sandbox.write("a.py", "def f(peer):\n    peer.setblocking(False)\n    return peer.ready(1)\n");
    let mutants =
        sandbox.run(&["mutants", "a.py", "--json", "--rules", "both.mbr"]).exits(0).json_lines();
    assert!(
        mutants.iter().any(|mutant| mutant["rule"] == "async")
            && mutants.iter().any(|mutant| mutant["rule"] != "async")
    );
}

#[test]
fn a_listing_shows_fixes_and_what_a_pack_says_of_itself() {
    let listed = operators("std:async");
    assert!(listed.iter().all(|operator| operator["about"]["license"] == "MIT"));
    assert!(listed.iter().any(|operator| members(operator, "fixes").next().is_some()));
}

#[test]
fn a_rewrite_is_listed_once_and_as_it_is_written() {
    let (sandbox, pattern) = (Sandbox::new(), "f($$rest, a=$a, b=$b)");
    sandbox.write("r.mbr", format!("operator any.x {{ `{pattern}` => `f($$rest)` }}"));
    let listed = sandbox.run(&["operators", "--json", "r.mbr"]).exits(0).json_lines();
    let patterns: Vec<_> = members(&listed[0], "rewrites").map(|sides| &sides["pattern"]).collect();
    assert_eq!(patterns, [pattern]);
}
