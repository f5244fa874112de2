//! The pages, in Chromium. What each must show is in the scripts of tests/browser.

use std::process::Command;

use serde_json::json;

use super::{MARKUP, tested_shop};
use crate::sandbox::{Outcome, Sandbox, in_repository};

#[track_caller]
fn browse(script: &str, sandbox: &Sandbox, files: &[&str]) {
    let mut node = Command::new("node");
    node.arg(in_repository("tests/browser").join(script));
    Outcome::of(node.args(files.iter().map(|file| sandbox.path(file)))).exits(0);
}

#[test]
#[ignore = "needs node, Chromium and `npm ci` in tests/browser"]
fn the_results_page_shows_the_source_with_its_mutants() {
    let sandbox = tested_shop(".");
    sandbox.run(&["report", "-o", "report.html"]).exits(0);
    browse("results.js", &sandbox, &["report.html"]);
}

#[test]
#[ignore = "needs node, Chromium and `npm ci` in tests/browser"]
fn the_json_report_is_valid_and_opens_in_mutation_testing_elements() {
    let sandbox = tested_shop(".");
    sandbox.run(&["report", "-o", "report.json"]).exits(0);
    browse("elements.js", &sandbox, &["report.json"]);
}

#[test]
#[ignore = "needs node, Chromium and `npm ci` in tests/browser"]
fn an_operator_picked_on_the_review_page_makes_a_pack_of_its_own() {
    let lookups = (0..5).map(|n| {
        [")", ", None)"].map(|end| format!("def f(d{n}):\n    d{n}.pop(\"{MARKUP}\"{end}\n"))
    });
    let bounds = (0..3).map(|n| {
        ["<", "<="].map(|sign| format!("def g(a{n}, b):\n    if a{n} {sign} b:\n        go(b)\n"))
    });
    let pairs = lookups.chain(bounds).zip(1..).map(|([buggy, fixed], number)| {
        let link = format!("https://git.example.test/acme/shop/pull/{number}");
        let title = format!("Fix {MARKUP}");
        format!("{}\n", json!({"buggy": buggy, "fixed": fixed, "title": title, "link": link}))
    });
    let sandbox = Sandbox::new();
    sandbox.write("pairs.jsonl", String::from_iter(pairs));
    sandbox.run(&["mine", "pairs.jsonl", "--html", "review.html"]).exits(0);
    browse("review.js", &sandbox, &["review.html", "picked.mbr"]);

    sandbox.run(&["check", "picked.mbr"]).exits(0);
    sandbox.write("new.py", "def f(a, b):\n    if a <= b:\n        a.pop('k', None)\n");
    let mutants = sandbox.run(&["mutants", "new.py", "--json", "--rules", "picked.mbr"]).exits(0);
    let mut lines = Vec::from_iter(mutants.json_lines().into_iter().map(|one| one["line"].clone()));
    lines.dedup();
    assert_eq!(lines, [3], "the comparison's operator was not picked");
}
