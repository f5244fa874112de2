//! The pages, in Chromium. What each must show is in the scripts of tests/browser.

use std::process::Command;

use serde_json::json;

use super::{MARKUP, tested_shop};
use crate::sandbox::{Outcome, Sandbox, in_repository};

#[track_caller]
fn browse(script: &str, sandbox: &Sandbox, arguments: &[&str]) {
    let mut node = Command::new("node");
    node.arg(in_repository("tests/browser").join(script)).args(arguments);
    Outcome::of(node.current_dir(sandbox.path("."))).exits(0);
}

/// A run with too many gaps for one screen, and the id of a mutant that a test kills. One mutant
/// is accepted, and one fails as its module is imported.
fn long_run() -> (Sandbox, String) {
    let step = |n| format!("def step_{n}(a, b):\n    return max(a + b, a * b, {n})\n\n\n");
    let long_name = "a_name_that_is_far_too_long_for_the_screen_of_a_phone";
    let code = format!(
        "LIMIT = 'a' + 'b'\n{}def checked({long_name}):\n    return {long_name} * 1 + 1\n",
        (1..30).map(step).collect::<String>()
    );
    let tests = "import steps\n\
        def test_steps():\n    for n in range(1, 30): getattr(steps, f'step_{n}')(1, 2)\n\
        def test_checked():\n    assert steps.checked(1) == 2\n";
    let rules = "operator any.minus { doc \"Takes `a` away.\"  `$a + $b` => `$a - $b` }
        operator any.divide { `$a * $b` => `$a / $b` }
        rule all { match k: _  apply any.* at k }";
    let sandbox = Sandbox::new();
    sandbox.write("steps.py", code).write("test_steps.py", tests).write("two.mbr", rules);
    sandbox.run(&["run", "--rules", "two.mbr"]).exits(0);
    let results = sandbox.run(&["results", "--json"]).json_lines();
    let id = |index: usize| results[index]["id"].as_str().unwrap().to_owned();
    sandbox.run(&["accept", &id(30), "--reason", "<b>fine</b>"]).exits(0);
    (sandbox, id(results.len() - 1))
}

#[test]
#[ignore = "needs pytest, node, Chromium and `npm ci` in tests/browser"]
fn the_results_page_keeps_the_reader_s_place_and_has_an_address_for_each_mutant() {
    let (sandbox, killed) = long_run();
    sandbox.run(&["report", "-o", "report.html"]).exits(0);
    browse("results-navigation.js", &sandbox, &["report.html", &killed]);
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

/// A run after `suggest`, and the ids of the many mutants of a line that 25 tests run.
fn studied_run() -> (Sandbox, Vec<String>) {
    let code = "class Invoice:\n    def __init__(self, net, title):\n        self.tax = net + 400\n\
                def sizes():\n    return [200, 300, 500, 600, 700, 800, 900]\n";
    let tests = format!(
        "import pytest\nfrom app import Invoice, sizes\n\
         def test_invoice():\n    invoice = Invoice(1, \"{MARKUP}\")\n    assert invoice\n\
         @pytest.mark.parametrize('n', range(25))\ndef test_sizes(n):\n    assert sizes()\n"
    );
    let rules = "operator any.bump { `$n` => `${n + 1}` where $n is int }
        rule all { match k: _  apply any.* at k }";
    let sandbox = Sandbox::new();
    sandbox.write("app.py", code).write("test_app.py", tests).write("one.mbr", rules);
    sandbox.run(&["run", "--rules", "one.mbr"]).exits(0);
    sandbox.run(&["suggest", "app.py::Invoice"]).exits(0);
    let sizes = sandbox.run(&["results", "--json", "app.py::sizes"]).json_lines();
    (sandbox, sizes.iter().map(|mutant| mutant["id"].as_str().unwrap().to_owned()).collect())
}

#[test]
#[ignore = "needs pytest, node, Chromium and `npm ci` in tests/browser"]
fn the_results_page_shows_the_why_and_the_suggested_test_and_finds_every_test() {
    let (sandbox, ids) = studied_run();
    sandbox.run(&["report", "-o", "report.html"]).exits(0);
    let arguments: Vec<_> =
        ["report.html"].into_iter().chain(ids.iter().map(String::as_str)).collect();
    browse("results-studies.js", &sandbox, &arguments);
}

/// Two kinds of fix of the `project`, mined into review.html.
fn mined_pairs(project: &str) -> Sandbox {
    let lookups = (0..7).map(|n| {
        [")", ", None)"].map(|end| format!("def f(d{n}):\n    d{n}.pop(\"{MARKUP}\"{end}\n"))
    });
    let bounds = (0..3).map(|n| {
        ["<", "<="].map(|sign| format!("def g(a{n}, b):\n    if a{n} {sign} b:\n        go(b)\n"))
    });
    let pairs = lookups.chain(bounds).zip(1..).map(|([buggy, fixed], number)| {
        let link = format!("https://git.example.test/acme/{project}/pull/{number}");
        let title = format!("Fix {MARKUP} if {project} has it");
        let path = if number <= 7 { "lookups.py" } else { "bounds.py" };
        let pair =
            json!({"buggy": buggy, "fixed": fixed, "title": title, "link": link, "path": path});
        format!("{pair}\n")
    });
    let sandbox = Sandbox::new();
    sandbox.write("pairs.jsonl", pairs.collect::<String>());
    // Masking would keep the markup off the page, which must show it as text.
    sandbox.run(&["mine", "pairs.jsonl", "--keep-strings", "--html", "review.html"]).exits(0);
    sandbox
}

#[test]
#[ignore = "needs node, Chromium and `npm ci` in tests/browser"]
fn the_review_page_keeps_its_picks_and_rejections_through_reload_and_back() {
    let (sandbox, other) = (mined_pairs("shop"), mined_pairs("bank"));
    sandbox.write("other.html", other.read("review.html"));
    browse("review-navigation.js", &sandbox, &["review.html", "picked.rejected.mbr", "other.html"]);
    let rejected = sandbox.read("picked.rejected.mbr");
    assert!(rejected.starts_with("# mbhmpi: rejected operators, format 1\n"));
    assert_eq!(rejected.matches("\noperator ").count(), 1);
}

#[test]
#[ignore = "needs node, Chromium and `npm ci` in tests/browser"]
fn an_operator_picked_on_the_review_page_makes_a_pack_of_its_own() {
    let sandbox = mined_pairs("shop");
    browse("review.js", &sandbox, &["review.html", "picked.mbr", "all.mbr"]);

    sandbox.run(&["fmt", "--check", "picked.mbr", "all.mbr"]).exits(0);
    sandbox.run(&["check", "picked.mbr"]).exits(0);
    sandbox.write("new.py", "def f(a, b):\n    if a <= b:\n        a.pop('k', None)\n");
    let mutants = sandbox.run(&["mutants", "new.py", "--json", "--rules", "picked.mbr"]).exits(0);
    let mut lines: Vec<_> =
        mutants.json_lines().into_iter().map(|one| one["line"].clone()).collect();
    lines.dedup();
    assert_eq!(lines, [3], "the comparison's operator was not picked");
}
