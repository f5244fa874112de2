//! What the commands print, write and exit with.

use std::process::Command;

use super::{CHECK, check, field, results, run, shop, statuses};
use crate::sandbox::{Outcome, Sandbox};

/// Makes the sandbox a repository with one commit.
pub(super) fn commit(sandbox: &Sandbox) {
    for arguments in ["init", "add .", "-c user.name=a -c user.email=a@example.org commit -m a"] {
        let mut git = Command::new("git");
        Outcome::of(git.args(arguments.split(' ')).current_dir(sandbox.path(""))).exits(0);
    }
}

/// Replaces `old`, which the file must hold.
#[track_caller]
pub(super) fn edit(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    let text = sandbox.read(name);
    assert!(text.contains(old), "no {old:?} in:\n{text}");
    sandbox.write(name, text.replace(old, new));
}

#[test]
fn the_summary_leads_with_survivors_and_the_score_sets_the_exit_code() {
    let sandbox = shop();
    let summary = check(&sandbox, &["--fail-under", "50"]).exits(0).stdout;
    insta::assert_snapshot!(summary.replace(&field(&sandbox, "id")[1], "ID"), @r"
    The likeliest gaps in the tests
    shop.py:2  The tests do not fully check this assignment.
      │ STOCK = 200
      ID  shop.py:2  200 → 201
    `mbhmpi results` lists them all, `browse` steps through them, and `suggest` writes tests.

          1 survived    bad: every test still passed
          1 killed      good: a test failed
    The tests catch 50.0% of the mutants.
    ");
    check(&sandbox, &["--fail-under", "50.1"]).exits(1);
}

#[test]
fn results_are_the_listed_mutants_with_a_status() {
    let sandbox = shop();
    sandbox.run(&["results"]).exits(2).says("no results");
    check(&sandbox, &[]).exits(0);
    let mut listed =
        sandbox.run(&["mutants", "shop.py", "--rules", "few.mbr", "--json"]).json_lines();
    (listed[0]["status"], listed[1]["status"]) = ("killed".into(), "survived".into());
    assert_eq!(results(&sandbox), listed);
    let text = sandbox.run(&["results"]).stdout;
    assert!(text.contains("shop.py:2") && !text.contains("shop.py:1"), "{text}");
}

#[test]
fn show_gives_a_diff_and_apply_writes_it_once() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    let ids = field(&sandbox, "id");
    let diff = sandbox.run(&["show", &ids[1]]).exits(0).stdout;
    assert!(diff.ends_with(" PRICE = 100\n-STOCK = 200\n+STOCK = 201\n"), "{diff}");
    assert_eq!(sandbox.run(&["show", "shop.py"]).stdout, diff);
    sandbox.run(&["show", "absent"]).exits(2).says("no mutant has the id");
    sandbox.run(&["apply", &ids[1]]).exits(0);
    sandbox.run(&["apply", &ids[0]]).exits(2).says("has changed since");
    assert_eq!(sandbox.read("shop.py"), "PRICE = 100\nSTOCK = 201\n");
}

#[test]
fn a_command_that_fails_or_ignores_the_code_stops_the_run() {
    let sandbox = shop();
    run(&sandbox, &["--test-command", "echo broken; exit 1"]).exits(2).says("broken");
    run(&sandbox, &["--test-command", "exit 0"]).exits(2).says("every source file broken");
}

#[test]
fn diff_keeps_the_changed_lines() {
    let sandbox = shop();
    commit(&sandbox);
    sandbox.write("shop.py", "PRICE = 100\nSTOCK = 300\n");
    // A hook's variables must not make the changes vanish.
    let arguments = [&["run", "--rules", "few.mbr", "--diff", "HEAD"], &CHECK[..]].concat();
    Outcome::of(sandbox.command(&arguments).env("GIT_LITERAL_PATHSPECS", "1")).exits(0);
    assert_eq!(field(&sandbox, "replacement"), ["301"]);
}

#[test]
fn shards_merge_into_the_whole() {
    let (shards, whole) = ([shop(), shop()], Sandbox::new());
    check(&shards[0], &["--shard", "1/2"]).says("Tested 1 mutant ");
    check(&shards[1], &["--shard", "2/2"]).says("Tested 1 mutant ");
    let paths = shards.each_ref().map(|shard| shard.path(".mbhmpi").display().to_string());
    whole.run(&["merge", &paths[0]]).exits(0).says("Missing shards: 2/2. Left to test: 1 mutant");
    whole.run(&["merge", &paths[0], &paths[1], "--fail-under", "60"]).exits(1);
    assert_eq!(statuses(&whole), ["killed", "survived"]);

    shards[1].write("shop.py", "PRICE = 100\n");
    check(&shards[1], &[]).exits(0);
    whole.run(&["merge", &paths[0], &paths[1]]).exits(2).says("another version of shop.py");
    assert_eq!(statuses(&whole), ["killed", "survived"]);
    check(&whole, &["--shard", "3/2"]).exits(2).says("K from 1 to N");
}

#[test]
fn the_mutants_for_a_run_are_those_that_it_tests() {
    let sandbox = shop();
    sandbox
        .write("shop.py", "PRICE = 100\nA = 1  # pragma: no mutate\ndef f(a):\n    return not a\n");
    sandbox.run(&[&["run"], &CHECK[..]].concat()).exits(0);
    let tested = results(&sandbox).into_iter().filter(|mutant| mutant["status"] != "skipped");
    let listed = sandbox.run(&["mutants", ".", "--for-run", "--json"]).exits(0).json_lines();
    let id = |mutant: serde_json::Value| mutant["id"].clone();
    assert!(listed.len() > 2);
    assert_eq!(listed.into_iter().map(id).collect::<Vec<_>>(), tested.map(id).collect::<Vec<_>>());
}

#[test]
fn a_log_gets_lines_of_progress() {
    let sandbox = shop();
    sandbox
        .write("tests/check.py", sandbox.read("tests/check.py") + "import time\ntime.sleep(2.1)\n");
    check(&sandbox, &["--jobs", "1"]).exits(0).says("[4 s] ");
}

#[test]
fn apply_keeps_the_file_as_it_was() {
    let sandbox = shop();
    for (number, code) in [(1, "PRICE = 100\n"), (2, "PRICE = 100  # Not committed.\n")] {
        check(sandbox.write("shop.py", code), &[]).exits(0);
        let copy = format!(".mbhmpi/shop.py.{number}.orig");
        sandbox.run(&["apply", &field(&sandbox, "id")[0]]).exits(0).says(&copy);
        assert_eq!(sandbox.read(copy), code);
    }
    assert_eq!(sandbox.read(".mbhmpi/shop.py.1.orig"), "PRICE = 100\n");
}

/// Asserts that GitHub Actions would take no line for a command, and that no text is turned round.
#[track_caller]
fn is_only_text(outcome: &Outcome) {
    for line in [&outcome.stdout, &outcome.stderr].iter().flat_map(|text| text.split(['\n', '\r']))
    {
        let is_command = line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!is_command && !line.contains('\u{202e}'), "{line:?} in {outcome:?}");
    }
}

#[test]
fn reasons_code_and_the_output_of_tests_stay_text() {
    let (sandbox, text) = (shop(), "::error::a\n  ::warning::b\r::notice::c ##[error]d \u{202e}e");
    let code = format!("PRICE = 100\n'''\n{text}\n'''\nSTOCK = 200  # ##[error] \u{202e}\n");
    sandbox.write("shop.py", code).write("said.txt", text);
    is_only_text(&run(&sandbox, &["--test-command", "cat said.txt; exit 1"]).says("warning::b"));
    is_only_text(&check(&sandbox, &[]).exits(0));
    let id = &field(&sandbox, "id")[1];
    is_only_text(&sandbox.run(&["report", "--format", "markdown"]).exits(0));
    sandbox.run(&["accept", id, "--reason", text]).exits(0);
    is_only_text(&sandbox.run(&["show", id]).exits(0).says("escaped characters"));
    for arguments in [&["results", "--all"], &["results", "--json"], &["show", text]] {
        is_only_text(&sandbox.run(arguments));
    }
    for format in ["markdown", "json", "junit", "sarif"] {
        is_only_text(&sandbox.run(&["report", "--format", format]).exits(0));
    }
    assert_eq!(results(&sandbox)[1]["accepted"], text);
}

#[cfg(unix)]
#[test]
fn the_diff_of_show_applies_whatever_the_file_holds() {
    let cases = [
        ("\u{feff}STOCK = 200\r\nPRICE = 100\r\n", "|"),
        ("PRICE = 100\n'''\n::error::a\n'''\nSTOCK = 200\n# ##[error] \u{202e}\n\x0c\n", "|"),
        ("PRICE = 100\nSTOCK = 200  # ##[error] \u{202e}\n", "> a.patch; < a.patch"),
    ];
    for (code, plumbing) in cases {
        let sandbox = shop();
        check(sandbox.write("shop.py", code), &[]).exits(0);
        is_only_text(&sandbox.run(&["show", "shop.py"]));
        let script = format!("\"$0\" show shop.py {plumbing} patch --binary --fuzz 0 -p0");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_mbhmpi")]).current_dir(sandbox.path(""));
        Outcome::of(&mut shell).exits(0);
        assert_eq!(sandbox.read("shop.py"), code.replace("200", "201"));
    }
}
