//! `inspect`, with a shell command for an editor and the answers piped in.

use std::fs::File;

use super::{CHECK, LOOSEN, WINDOW, assert_holds};
use crate::sandbox::{Outcome, Sandbox};

const COPY: &str = ".mbhmpi/inspect/1/round-1/window.py";
const REPAIR: &str = "s/size < 2/size < 1/; s/peak >= /peak > /";
const OWN_FIX: &str = "s/best = 0/best = values[start]/";

fn project() -> Sandbox {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`size < 1` => `size < 2`", "`peak > $x` => `peak >= $x`"]);
    sandbox
}

pub(super) fn sed(script: &str) -> String {
    format!("sed -i.bak -e '{script}'")
}

fn with_own_fix() -> String {
    WINDOW.replace("best = 0", "best = values[start]")
}

pub(super) fn answered(
    sandbox: &Sandbox,
    arguments: &[&str],
    editor: &str,
    answers: &str,
) -> Outcome {
    let answers = File::open(sandbox.write("answers", answers).path("answers")).unwrap();
    let mut command = sandbox.command(arguments);
    Outcome::of(command.env_remove("VISUAL").env("EDITOR", editor).stdin(answers))
}

pub(super) fn inspect(
    sandbox: &Sandbox,
    arguments: &[&str],
    editor: &str,
    answers: &str,
) -> Outcome {
    let command = ["inspect", "--rules", "faults.mbr", "--person", "ann"];
    answered(sandbox, &[&command, arguments].concat(), editor, answers)
}

#[test]
fn own_fixes_are_applied_only_on_a_yes() {
    let editor = sed(&format!("{REPAIR}; {OWN_FIX}"));
    for (answer, expected) in [("y\n", with_own_fix()), ("\n", WINDOW.into()), ("", WINDOW.into())]
    {
        let sandbox = project();
        let outcome = inspect(&sandbox, &["window.py"], &editor, answer);
        assert_holds(&outcome.stdout, "+        best = values[start]");
        assert_holds(&sandbox.read(".mbhmpi/inspect/1/fixes.patch"), "-        best = 0");
        assert_eq!(sandbox.read("window.py"), expected);
    }
}

#[test]
fn missed_faults_are_shown_at_the_end_and_never_reach_the_file() {
    let sandbox = project();
    let answers = "finish\nreview\ntake\nyes\n";
    let outcome = inspect(&sandbox, &["window.py"], &sed(OWN_FIX), answers).exits(1);
    let (before, after) = outcome.stdout.split_once("Planted faults").unwrap();
    assert!(!before.contains("size < 2"));
    assert_holds(after, "planted  if size < 2");
    assert_eq!(sandbox.read("window.py"), with_own_fix());
}

#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    let sandbox = project();
    let editor = format!("echo '# new' >> window.py; {}", sed(&format!("{REPAIR}; {OWN_FIX}")));
    inspect(&sandbox, &["window.py"], &editor, "yes\n").exits(0).says("so it is left alone");
    assert_eq!(sandbox.read("window.py"), format!("{WINDOW}# new\n"));
    sandbox.tool("git", &["apply", ".mbhmpi/inspect/1/fixes.patch"]);
    assert_eq!(sandbox.read("window.py"), with_own_fix() + "# new\n");
}

#[test]
fn a_stopped_session_resumes_with_its_edits() {
    let sandbox = project();
    inspect(&sandbox, &["window.py"], &sed(OWN_FIX), "quit\n").exits(1).says("Stopped");
    inspect(&sandbox, &["./window.py"], &sed(REPAIR), "yes\n").exits(0).says("Resuming");
    assert_eq!(sandbox.read("window.py"), with_own_fix());
    assert!(!inspect(&sandbox, &["window.py"], "true", "").stderr.contains("Resuming"));
}

#[test]
fn a_copy_can_still_be_scored_after_a_restart_or_the_end() {
    let sandbox = project();
    let editor = sed(OWN_FIX);
    inspect(&sandbox, &["window.py"], &editor, "");
    let outcome = inspect(&sandbox, &["window.py", "--restart"], &editor, "finish\nfinish\n");
    outcome.says("stays in .mbhmpi/inspect/1/round-1").says("inspect/2/round-1").says("Held back");
    for folder in [".mbhmpi/inspect/1", ".mbhmpi/inspect/2"] {
        let [key, copy] =
            ["key-1.json", "round-1/window.py"].map(|name| format!("{folder}/{name}"));
        let outcome = sandbox.run(&["score", &key, &copy, "--patch", "own.patch"]).exits(1);
        outcome.says("+        best = values[start]");
    }
}

#[test]
fn a_session_is_open_in_one_process_at_a_time() {
    let sandbox = project();
    let again = format!("EDITOR=true '{}' inspect window.py", env!("CARGO_BIN_EXE_mbhmpi"));
    let editor = format!("{again} || {again} --restart || {}", sed(REPAIR));
    inspect(&sandbox, &["window.py"], &editor, "").exits(0).says("has this session open");
}

#[test]
fn hints_narrow_from_question_to_line_and_are_remembered() {
    let sandbox = project();
    let hints = |answers| {
        let outcome = inspect(&sandbox, &["window.py"], "true", answers);
        outcome
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("Hint: "))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(hints("h\nh\n"), "Question 0? It is in window_maxima.");
    assert_eq!(hints("h\nh\n"), "It is at line 6, or just after. Question 1?");
    inspect(&sandbox, &["window.py"], &sed(REPAIR), "").exits(0);
    let history = sandbox.run(&["history", "--json"]).json_lines();
    assert!(history.len() == 2 && history.iter().all(|row| row["hinted"] == 1));
}

#[test]
fn a_rewrite_is_mutated_again_without_the_old_faults() {
    let sandbox = project();
    let rewrite = "s/maxima.append(best)/maxima.append(max(values[start : start + size]))/";
    let outcome = inspect(&sandbox, &["window.py"], &sed(rewrite), "mutate\nreview\ntake\nquit\n");
    assert_holds(&outcome.exits(1).says("Round 2").stdout, "remutate");
    inspect(&sandbox, &["window.py"], &sed(REPAIR), "yes\n").exits(0).says("Round 2");
    let expected = WINDOW.replace("append(best)", "append(max(values[start : start + size]))");
    assert_eq!(sandbox.read("window.py"), expected);
}

#[test]
fn a_syntax_error_or_a_failing_editor_loses_nothing() {
    let sandbox = project();
    let broken = sed(&format!("{REPAIR}; s/best = 0/best = values[start/"));
    inspect(&sandbox, &["window.py"], &broken, "").exits(1).says("round-1/window.py:1");
    inspect(&sandbox, &["window.py"], "false", "").exits(2).says("the editor false failed");
    inspect(&sandbox, &["window.py"], &sed("s/values.start$/&]/"), "y\n").exits(0);
    assert_eq!(sandbox.read("window.py"), with_own_fix());
}

#[test]
fn a_function_or_a_diff_confines_the_faults() {
    let only_alarm = WINDOW.replace("peak >", "peak >=");
    let sandbox = project();
    inspect(&sandbox, &["window.py::first_alarm"], "true", "");
    assert_eq!(sandbox.read(COPY), only_alarm);

    let sandbox = project();
    sandbox.write("window.py", WINDOW.replace("alarm = start", "alarm = 0"));
    sandbox.commit_everything();
    inspect(&sandbox, &["--diff", "HEAD"], "true", "").exits(0).says("nothing to plant");
    inspect(sandbox.write("window.py", WINDOW), &["--diff", "HEAD"], "true", "").exits(1);
    assert_eq!(sandbox.read(COPY), only_alarm);
    inspect(&sandbox, &["--diff", "HEAD"], &sed(REPAIR), "").exits(0).says("Resuming");
    inspect(&sandbox, &["--diff", "nowhere"], "true", "").exits(2).says("cannot compare");
}

#[test]
fn a_file_with_an_odd_name_reaches_the_editor_as_text() {
    let (sandbox, name) = (project(), "it's $HOME; a.py");
    inspect(sandbox.write(name, WINDOW), &[name], &sed(REPAIR), "").exits(0);
}

/// a.py with `n <= 1` planted, for which `n <= 0` is right only if `n` is an integer.
fn with_check() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).write("a.py", CHECK);
    sandbox
}

#[test]
fn a_held_edit_is_dropped_taken_or_settled() {
    let settle = r#"edit() { sed -i.bak -e 's/n <= 1/n <= 0/; /^<<</,/^===/d; /^>>>/d' "$1"
        case $1 in *held*) sed -i.bak -e 's/<= 0/< 0.5/' "$1"; esac; }; edit"#;
    for (answer, test) in [("drop", "n < 1"), ("take", "n <= 0"), ("settle", "n < 0.5")] {
        let (sandbox, answers) = (with_check(), format!("finish\nreview\n{answer}\n"));
        let answers = answers + if answer == "drop" { "finish\n" } else { "yes\n" };
        let outcome = inspect(&sandbox, &["a.py"], settle, &answers);
        assert_holds(&outcome.stdout, "-    if n < 1:\n+    if n <= 0:");
        assert_eq!(sandbox.read("a.py"), CHECK.replace("n < 1", test));
    }
}

#[test]
fn another_round_starts_from_code_that_is_whole() {
    let sandbox = with_check();
    inspect(&sandbox, &["a.py"], &sed("s/n <= 1/n <= 0/"), "mutate\ngo on\nquit\n").says("Round 2");
    assert_eq!(sandbox.read(".mbhmpi/inspect/1/round-2/a.py"), CHECK.replace("<", "<="));
}

#[test]
fn a_found_fault_gets_no_hint_and_its_repair_can_be_confirmed() {
    let sandbox = with_check();
    let answers = "hint\nconfirm\nno\nconfirm\nyes\nfinish\n";
    let outcome = inspect(&sandbox, &["a.py"], &sed("s/n <= 1/n <= 0/"), answers).exits(0);
    assert_holds(&outcome.stdout, "Found        1 of 1, with 1 repair not known to be right");
    assert_holds(&outcome.stdout, "Hint: You have found every planted fault.");
    assert_holds(&outcome.stdout, "(MDR 100%; 80% passes)\nOwn changes  0%");
    assert_eq!(sandbox.read("a.py"), CHECK);
}

#[test]
fn a_test_command_judges_a_repair_within_its_package() {
    let sandbox = Sandbox::new();
    let module = format!("from .limits import LOW\n\n{}", CHECK.replace("'low'", "LOW"));
    sandbox.write_faults(&[LOOSEN]).write("src/shop/a.py", &module);
    sandbox.write("src/shop/__init__.py", "").write("src/shop/limits.py", "LOW = 'low'\n");
    sandbox.write("strict.py", "from shop.a import f\nassert (f(0), f(1)) == ('low', 'fine')\n");
    sandbox.write("lax.py", "from shop.a import f\nassert f(5) == 'fine'\n");
    let cases = [
        ("strict", "n <= 0", 0, "The tests confirm your repair at src/shop/a.py:4."),
        ("strict", "n > 1", 1, "The tests fail on your repair"),
        ("strict", "n <= 1 and n != 1", 1, "The tests confirm your repair"),
        ("lax", "n <= 0", 1, "cannot judge"),
        ("missing", "n <= 0", 1, "fails on a copy of the clean code"),
    ];
    for (tests, repair, code, message) in cases {
        let arguments = ["src/shop/a.py", "--restart", "--test", &format!("python3 {tests}.py")];
        let editor = sed(&format!("s/n <= 1/{repair}/"));
        inspect(&sandbox, &arguments, &editor, "").exits(code).says(message);
    }
    assert_eq!(sandbox.read("src/shop/a.py"), module);
    let run = "cd .mbhmpi/inspect/1/round-1/src && python3 -m shop.a";
    sandbox.tool("sh", &["-c", run]);
}

#[test]
fn an_own_fix_that_the_tests_do_not_expect_spoils_no_repair() {
    let sandbox = with_check();
    sandbox.write("a.py", format!("{CHECK}\ndef g():\n    return 7\n"));
    sandbox.write("t.py", "from a import f, g\nassert (f(0), f(1), g()) == ('low', 'fine', 7)\n");
    let editor = sed("s/n <= 1/n <= 0/; s/7/8/");
    inspect(&sandbox, &["a.py", "--test", "python3 t.py"], &editor, "").says("The tests confirm");
}

#[test]
fn what_a_test_command_starts_ends_with_it() {
    let sandbox = with_check();
    // A process that outlived the command would hold our stderr open, and be heard in the end.
    let arguments = ["a.py", "--test", "(sleep 20; echo out''lived >&2) & true"];
    let outcome = inspect(&sandbox, &arguments, "true", "test\n");
    assert!(!outcome.says("The tests pass on your copy.").stderr.contains("outlived"));
}

#[test]
fn a_notebook_is_told_what_to_do() {
    let sandbox = project();
    sandbox.write("a.ipynb", "{}");
    inspect(&sandbox, &["a.ipynb"], "true", "").exits(2).says("notebooks are not read");
    sandbox.try_mutate(&["a.ipynb"]).exits(2).says("notebooks are not read").says("nbconvert");
}

#[test]
fn the_editor_opens_at_the_first_line_to_read_wherever_that_has_moved() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).write("a.py", format!("import os\n\n\n{CHECK}\n\nx = 1\n"));
    sandbox.write("nano", "#!/bin/sh\necho \"opened at $1\"; sed -i.bak -e '1p' \"$2\"\n");
    sandbox.tool("chmod", &["+x", "nano"]);
    let outcome = inspect(&sandbox, &["a.py::f"], "./nano", "edit\n").says("a.py: lines 4-7 (f)");
    let opened: Vec<_> = outcome.stdout.lines().filter(|line| line.starts_with("opened")).collect();
    assert_eq!(opened, ["opened at +4", "opened at +5"]);
}
