//! Keeping a pack: `mine --update`, and what `mine -o` may replace.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Outcome, Sandbox};

/// Three mistakes, as the buggy and the fixed line.
const DEFAULT: [&str; 2] = ["return rows.pop(key)", "return rows.pop(key, None)"];
const BOUND: [&str; 2] = ["return rows > key", "return rows >= key"];
const STRIP: [&str; 2] = ["rows.add(key)", "rows.add(key.strip())"];

fn with_fixes(sandbox: &Sandbox, fixes: &[[&str; 2]]) {
    let pair = |(number, lines): (usize, &[&str; 2])| {
        let [buggy, fixed] = lines.map(|line| format!("def f{number}(rows, key):\n    {line}\n"));
        format!("{}\n", json!({"buggy": buggy, "fixed": fixed, "pull_request": number + 1}))
    };
    sandbox.write("p.jsonl", fixes.iter().enumerate().map(pair).collect::<String>());
}

fn update(sandbox: &Sandbox, flags: &[&str]) -> Outcome {
    sandbox.run(&[&["mine", "p.jsonl", "--update", "ours.mbr"], flags].concat()).exits(0)
}

const WRITTEN: &str = "\
# Ours.
operator any.no_default {
  doc \"In our words.\"   # Agreed in May.
  seen \"ticket 7\"
  # The usual one.
  `$d.pop($k, None)` => `$d.pop($k)`
}
operator any.never { `1` => `2` }
rule all { match k: _  apply any.* at k }
";

#[test]
fn written_operators_get_their_figures_and_keep_their_words() {
    for newline in ["\n", "\r\n"] {
        let sandbox = Sandbox::new();
        with_fixes(
            sandbox.write("ours.mbr", WRITTEN.replace('\n', newline)),
            &[DEFAULT, DEFAULT, BOUND],
        );
        let said = update(&sandbox, &[]).stdout;
        assert!(said.contains("~ any.no_default  support 0 -> 3; weight 1 -> 0."), "{said}");
        assert!(
            said.contains("nothing of 1 operator: any.never") && said.contains("\n  + "),
            "{said}"
        );
        let pack = sandbox.read("ours.mbr");
        let mut lines = pack.split(newline);
        assert!(
            WRITTEN.lines().all(|old| old.contains("seen") || lines.any(|line| line == old)),
            "{pack}"
        );
        assert!(pack.contains(r#""p.jsonl#1""#) && pack.contains(r#""ticket 7""#), "{pack}");
        assert_eq!(pack.matches("`$d.pop(").count(), 2);

        assert!(update(&sandbox, &[]).stdout.contains("0 operators refreshed, 0 new"));
        assert_eq!(sandbox.read("ours.mbr"), pack);
        sandbox.write("a.py", "def f(a, b):\n    return a >= b\n");
        let mutants = sandbox.run(&["mutants", "a.py", "--rules", "ours.mbr"]).exits(0).stdout;
        assert!(mutants.contains("return a > b"), "{mutants}");
    }
}

#[test]
fn a_deleted_operator_stays_away_until_its_fix_is_named() {
    let sandbox = Sandbox::new();
    with_fixes(&sandbox, &[DEFAULT, BOUND]);
    sandbox.run(&["mine", "p.jsonl", "-o", "ours.mbr"]).exits(0);
    let mined = sandbox.read("ours.mbr");
    assert!(update(&sandbox, &[]).stdout.contains("0 operators refreshed, 0 new, 0 left"));
    assert_eq!(sandbox.read("ours.mbr"), mined);

    let ledger = &mined[mined.find("# `mine --update`").unwrap()..];
    with_fixes(sandbox.write("ours.mbr", format!("{WRITTEN}{ledger}")), &[DEFAULT, BOUND, STRIP]);
    for _ in 0..2 {
        assert!(!update(&sandbox, &[]).stdout.contains(" 0 left out as rejected"));
        let pack = sandbox.read("ours.mbr");
        assert!(pack.contains("strip") && !pack.contains(">="), "{pack}");
    }
    update(&sandbox, &["--pull=2"]);
    assert!(sandbox.read("ours.mbr").contains(">="));
}

#[test]
fn the_review_page_s_rejections_are_taken_over() {
    let sandbox = Sandbox::new();
    with_fixes(sandbox.write("ours.mbr", WRITTEN), &[BOUND]);
    let mined = sandbox.run(&["mine", "p.jsonl", "--json"]).exits(0).json_lines().remove(0);
    let operators = mined["operators"].as_array().unwrap();
    let texts = operators.iter().map(|operator| operator["text"].as_str().unwrap());
    sandbox.write("ours.rejected.mbr", texts.into_iter().collect::<String>());
    for _ in 0..2 {
        let said = update(&sandbox, &["--json"]).json_lines().remove(0);
        assert_eq!(
            (&said["operators"], &said["update"]["rejected"]),
            (&json!([]), &json!(operators.len()))
        );
        _ = std::fs::remove_file(sandbox.path("ours.rejected.mbr"));
    }
}

#[test]
fn a_ledger_of_version_1_is_read() {
    let sandbox = Sandbox::new();
    let sample = include_str!("samples/ledger-v1.mbr");
    with_fixes(sandbox.write("ours.mbr", sample), &[DEFAULT]);
    sandbox.run(&["mine", "p.jsonl", "-o", "ours.mbr"]).exits(0);
    let ledger = &sample[sample.find("# offered/1").unwrap()..];
    with_fixes(sandbox.write("ours.mbr", format!("{WRITTEN}{ledger}")), &[BOUND]);
    assert!(update(&sandbox, &[]).stdout.contains(" 0 new, 1 left out as rejected"));
}

#[test]
fn a_pack_that_cannot_be_updated_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    with_fixes(&sandbox, &[DEFAULT]);
    let refusal = || sandbox.run(&["mine", "p.jsonl", "--update", "ours.mbr"]).exits(2);
    refusal().says("ours.mbr is not a file to update");
    sandbox.write("ours.mbr", "operator {");
    refusal().says("ours.mbr:1");
    assert_eq!(sandbox.read("ours.mbr"), "operator {");
}

#[test]
fn an_output_replaces_only_an_earlier_one_that_nobody_has_edited() {
    for (flag, other) in [("-o", "--html"), ("--html", "-o")] {
        let sandbox = Sandbox::new();
        let mine = |flag, fixes: &[[&str; 2]]| {
            with_fixes(&sandbox, fixes);
            sandbox.run(&["mine", "p.jsonl", flag, "ours"])
        };
        mine(flag, &[DEFAULT]).exits(0);
        sandbox.write("ours", sandbox.read("ours").replace('\n', "\r\n"));
        mine(flag, &[BOUND]).exits(0);
        let written = sandbox.read("ours");
        mine(other, &[BOUND]).exits(2).says("would be overwritten");
        for edited in [&written.replace("any.", "ours."), &(written + "# Reviewed.\n"), WRITTEN] {
            sandbox.write("ours", edited);
            mine(flag, &[BOUND]).exits(2).says("would be overwritten");
            assert_eq!(sandbox.read("ours"), edited);
        }
    }
}

#[test]
fn updates_at_once_lose_none_of_their_fixes() {
    let sandbox = Sandbox::new();
    with_fixes(sandbox.write("ours.mbr", WRITTEN), &[DEFAULT; 6]);
    let updates = [1, 2, 3, 4, 5, 6].map(|pull| {
        let mut update = sandbox.command(&["mine", "p.jsonl", "--update", "ours.mbr"]);
        update.arg(format!("--pull={pull}")).stdout(Stdio::null()).stderr(Stdio::null());
        update.spawn().unwrap()
    });
    assert_eq!(updates.map(|mut update| update.wait().unwrap().code()), [Some(0); 6]);
    let pack = sandbox.read("ours.mbr");
    let own = &pack[..pack.find("operator any.never").unwrap()];
    assert!((1..=6).all(|pull| own.contains(&format!("p.jsonl#{pull}"))), "{pack}");
}

#[test]
fn min_support_keeps_only_the_mistakes_that_recur() {
    let sandbox = Sandbox::new();
    with_fixes(&sandbox, &[DEFAULT, DEFAULT, BOUND]);
    let pack = sandbox.run(&["mine", "p.jsonl", "--min-support=2"]).exits(0).stdout;
    assert!(pack.contains("support 2") && !pack.contains("support 1"), "{pack}");
}
