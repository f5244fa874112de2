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
        assert!(members(&operator, "examples").any(|it| it["after"].is_string()), "{operator}");
    }
}

#[test]
fn security_and_resource_operators_have_a_weakness_and_a_near_miss() {
    for operators in ["std:security", "std:resources"].map(operators) {
        assert!(operators.len() >= 15);
        for operator in &operators {
            let is_weakness = |tag: &Value| tag.as_str().unwrap().starts_with("cwe-");
            assert!(members(operator, "tags").any(is_weakness), "{operator}");
            assert!(members(operator, "examples").any(|it| it["after"].is_null()), "{operator}");
        }
    }
}
