//! `eval`.

use serde_json::json;

use super::{pair, with_pairs};
use crate::sandbox::Sandbox;

const RULES: &str = "
operator any.one_more { weight 2 `$n` => `${n + 1}` where $n is int }
operator any.drop_strip { `$s.strip()` => `$s` }
operator any.never { `$a @ $b` => `$b @ $a` }
rule all { match k: _ apply any.* at k }
";

/// Bugs that come first, eighth and never, a repeat of the first, and a fix of two statements.
fn with_bugs() -> Sandbox {
    let function = |value: &str| format!("def f(s):\n    return {value}\n");
    let sandbox = with_pairs([
        pair(&function("s[0]"), &function("s[1]")),
        pair(&function("s.strip(), 1, 2, 3, 4, 5, 6, 7"), &function("s, 1, 2, 3, 4, 5, 6, 7")),
        pair(&function("s.lower()"), &function("s")),
        pair(&function("s[0]"), &function("s[1]")),
        pair("a = 1\nb = 1\n", "a = 2\nb = 2\n"),
    ]);
    sandbox.write("rules.mbr", RULES);
    sandbox
}

#[test]
fn json_has_recall_at_each_limit_each_operator_and_the_missed_bugs() {
    let run = with_bugs().run(&["eval", "--rules", "rules.mbr", "pairs.jsonl", "--json"]);
    let result = run.exits(0).json_lines().remove(0);
    let rows = result["recall"].as_array().unwrap().iter();
    let rows = rows.map(|row| json!([row["limit"], row["recreated"]]));
    assert_eq!(
        json!(rows.into_iter().collect::<Vec<_>>()),
        json!([[1, 1], [5, 1], [10, 2], [30, 2], [null, 2]])
    );
    assert_eq!(
        (&result["bugs"], &result["recall"][4]["mutants_per_function"]),
        (&json!(3), &json!(3.0))
    );
    assert_eq!(
        result["operators"][0],
        json!({"name": "any.drop_strip", "mutants": 1, "recreated": 1, "recreated_at_10": 1})
    );
    assert_eq!(result["missed"][0]["citation"], "pairs.jsonl:3");
    assert_eq!(
        (&result["skipped"]["repeated"], &result["skipped"]["too_large"]),
        (&json!(1), &json!(1))
    );
}

#[test]
fn the_report_shows_the_same_to_a_person() {
    let report = with_bugs().run(&["eval", "--rules", "rules.mbr", "pairs.jsonl"]).exits(0);
    insta::assert_snapshot!(report.stdout);
}

#[test]
fn larger_bugs_are_scored_apart() {
    let function = |body: &str| format!("def f(lock):\n    {}\n", body.replace('\n', "\n    "));
    let sandbox = with_pairs([
        pair(&function("lock.acquire()\nwork()\nlock.release()"), &function("work()")),
        pair(&function("start()\nwork(1)\nstop()"), &function("work(1)")),
    ]);
    let rules = "operator any.unlocked { `$l.acquire()` => `` also `$l.release()` => `` }
        rule all { match k: _ apply any.* at k }";
    let eval = ["eval", "--rules", "rules.mbr", "pairs.jsonl"];
    sandbox.write("rules.mbr", rules).run(&eval).exits(0);
    assert!(sandbox.run(&eval).stdout.contains("2 larger bugs"));
    let result = sandbox.run(&[&eval[..], &["--json"]].concat()).exits(0).json_lines().remove(0);
    assert_eq!((&result["bugs"], &result["skipped"]["too_large"]), (&json!(0), &json!(2)));
    assert_eq!(result["larger"]["recall"][0]["recreated"], 1);
    assert_eq!(result["larger"]["missed"][0]["citation"], "pairs.jsonl:2");
}

#[test]
fn a_source_with_no_small_bug_is_no_error() {
    let report = with_pairs([pair("x = 1", "x  = 1")]).run(&["eval", "pairs.jsonl"]).exits(0);
    assert!(report.stdout.starts_with("0 bugs"));
}
