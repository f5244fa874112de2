//! `score`: verdicts, figures, the report and bad input.

use serde_json::json;

use super::{WINDOW, assert_holds, statuses};
use crate::sandbox::Sandbox;

/// window.py without its `break`.
fn planted() -> Sandbox {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`break` => ``"]).mutate(&["window.py", "--rules", "faults.mbr"]);
    sandbox
}

#[test]
fn the_clean_file_the_mutant_and_a_rewrite_get_the_three_verdicts() {
    let sandbox = Sandbox::with_window();
    sandbox.mutate(&["window.py"]);
    sandbox.write("new.py", "def window_maxima(windows):\n    return [max(w) for w in windows]\n");
    for (file, verdict, mdr) in
        [("window.py", "continue", 1.0), ("mutant.py", "inspect", 0.0), ("new.py", "remutate", 0.0)]
    {
        let score = sandbox.score(&[file]);
        assert_eq!((&score["verdict"], &score["mdr"]), (&json!(verdict), &json!(mdr)));
        assert_eq!(score["cmr"] == 0.0, verdict != "remutate");
    }
}

#[test]
fn the_papers_figures_are_in_the_json_and_are_shown_only_where_they_decide() {
    let sandbox = planted();
    let score = sandbox.score(&["window.py", "--metric", "paper"]);
    let paper = &score["paper"];
    assert_eq!((&score["mdr"], &paper["mdr"]), (&json!(1.0), &json!(0.0)));
    assert_eq!((&paper["distance_to_mutant"], &paper["distance_to_clean"]), (&json!(1), &json!(0)));
    assert_eq!(score["verdict"], "inspect");
    let report =
        |metric| sandbox.run(&["score", "key.json", "window.py", "--metric", metric]).stdout;
    assert_holds(&report("paper"), "By the paper MDR 0%; 80% passes");
    assert!(!report("status").contains("paper"));
}

#[test]
fn a_threshold_is_met_at_equality() {
    let sandbox = planted();
    assert_eq!(sandbox.score(&["window.py", "--tm", "1"])["verdict"], "continue");
    assert_eq!(sandbox.score(&["window.py", "--tc", "0"])["verdict"], "remutate");
    sandbox.run(&["score", "key.json", "window.py", "--tm", "NaN"]).exits(2).says("a share");
}

#[test]
fn own_edits_are_listed_and_a_long_file_does_not_hide_them() {
    let sandbox = planted();
    let edited = |text: &str| text.replace("best = 0", "best = values[start]");
    let short = sandbox.write("b.py", edited(WINDOW)).score(&["b.py"]);
    let edit = json!([{"line": 10, "before": "best = 0", "after": "best = values[start]"}]);
    assert_eq!(short["own_edits"], edit);

    let filler: String = (0..200).map(|n| format!("def f{n}(x):\n    return x + {n}\n")).collect();
    let long = format!("{WINDOW}{filler}");
    sandbox.write("a.py", &long).mutate(&["a.py", "--rules", "faults.mbr"]);
    assert_eq!(sandbox.write("b.py", edited(&long)).score(&["b.py"])["cmr"], short["cmr"]);
}

#[test]
fn a_fault_in_a_long_statement_is_judged_apart_from_one_in_its_shape() {
    let (sandbox, list) = (Sandbox::new(), format!("[{}]", "'row', ".repeat(400)));
    sandbox.write_faults(&["`t = $v` => `$v`", "`frozenset($x)` => `$x`"]);
    let value = format!("Table({list}, frozenset(['a', 'b', 'c']))\n");
    sandbox.write("a.py", format!("t = {value}")).mutate(&["a.py", "--rules", "faults.mbr"]);
    assert_eq!(statuses(&sandbox.write("b.py", value).score(&["b.py"])), ["missed", "restored"]);
}

#[test]
fn faults_in_a_large_table_are_judged_row_by_row() {
    let sandbox = Sandbox::new();
    let rows: String =
        (0..200).map(|n| format!("    'k{n}': Style(size={n}, bold=True),\n")).collect();
    sandbox.write_faults(&["`True` => `False`"]).write("a.py", format!("STYLES = {{\n{rows}}}\n"));
    sandbox.mutate(&["a.py", "-n", "3", "--rules", "faults.mbr"]);
    let fixed = sandbox.read("mutant.py").replacen("False", "True", 1).replace("'k0'", "'first'");
    assert_eq!(
        statuses(&sandbox.write("b.py", fixed).score(&["b.py"])),
        ["restored", "missed", "missed"]
    );
}

#[test]
fn a_formatter_makes_no_edit() {
    let sandbox = Sandbox::with_window();
    sandbox.mutate(&["window.py"]);
    let unparse =
        "import ast; open('b.py', 'w').write(ast.unparse(ast.parse(open('window.py').read())))";
    sandbox.tool("python3", &["-c", unparse]);
    let score = sandbox.score(&["b.py"]);
    assert_eq!(statuses(&score), ["restored"; 10]);
    assert_eq!((&score["own_edits"], &score["cmr"]), (&json!([]), &json!(0.0)));
}

#[test]
fn the_rewrite_of_a_large_file_gets_a_bound_that_says_so() {
    let sandbox = Sandbox::new();
    let file = |line: &str| format!("def f(x):\n{}", line.repeat(600));
    sandbox.write("a.py", file("    x = x + 2\n")).mutate(&["a.py"]);
    let score = sandbox.write("b.py", file("    g(y[0], z)\n")).score(&["b.py"]);
    assert_eq!(score["verdict"], "remutate");
    assert_eq!((&score["exact"], &score["paper"]["exact"]), (&json!(false), &json!(false)));
    assert_holds(&sandbox.run(&["score", "key.json", "b.py"]).stdout, "Own changes  at least ");
}

#[test]
fn the_report_shows_what_was_missed_and_what_was_edited() {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&[
        "`break` => ``",
        "`size < 1` => `size < 2`",
        "`peak > $x` => `peak < $x`",
    ]);
    sandbox.mutate(&["window.py", "--rules", "faults.mbr"]);
    let fixed = sandbox.read("mutant.py").replace("< 2", "< 1").replace("peak <", "peak ==");
    sandbox.write(
        "b.py",
        fixed.replace("best = 0", "best = -1").replace("maxima = []", "maxima = []  # !"),
    );
    insta::assert_snapshot!(sandbox.run(&["score", "key.json", "b.py"]).exits(1).stdout);

    let mut coloured = sandbox.command(&["score", "key.json", "b.py"]);
    let coloured = coloured.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap();
    assert_holds(&String::from_utf8_lossy(&coloured.stdout), "\x1b[32mrestored");
}

#[test]
fn a_syntax_error_in_the_repair_gets_its_place() {
    let sandbox = planted();
    sandbox.write("b.py", WINDOW.replace("best = 0", "best = = 0"));
    sandbox.run(&["score", "key.json", "b.py"]).exits(2).says("b.py:10:16").says("best = = 0");
}

#[test]
fn the_patch_overwrites_no_input() {
    let sandbox = planted();
    for input in ["key.json", "mutant.py", "window.py"] {
        let outcome = sandbox.run(&["score", "key.json", "mutant.py", "--patch", input]);
        outcome.exits(2).says("would overwrite");
    }
}

#[test]
fn a_damaged_key_is_refused_with_the_cause() {
    let sandbox = planted();
    let key = sandbox.read("key.json");
    let damaged = [
        (key[..key.len() / 2].to_owned(), "EOF while parsing"),
        ("[]".into(), "at line 1"),
        (key.replace("\"source\"", "\"text\""), "missing field `source`"),
        (key.replace("\"start\": ", "\"start\": 9999"), "does not fit the source"),
        (key.replace("return alarm", "return ("), "its source is not Python"),
        (
            key.replace("\"replacement\": \"\"", "\"replacement\": \"(\""),
            "its mutant is not Python",
        ),
    ];
    for (key, cause) in damaged {
        let outcome = sandbox.write("bad.json", key).run(&["score", "bad.json", "window.py"]);
        outcome.exits(2).says("cannot use bad.json as a key").says(cause);
    }
}

#[test]
fn a_held_edit_has_the_line_numbers_of_both_files() {
    let sandbox = planted();
    let fixed = sandbox.read("mutant.py").replace("alarm = start", "alarm = start + 1");
    let outcome = (sandbox.write("b.py", format!("import os\n\n{fixed}"))).run(&[
        "score",
        "key.json",
        "b.py",
        "--patch",
        "own.patch",
    ]);
    let line = 1 + WINDOW.lines().position(|line| line.contains("alarm = start")).unwrap();
    outcome.says(&format!("@@ -{},", line - 3)).says(&format!(" +{},", line - 1));
}
