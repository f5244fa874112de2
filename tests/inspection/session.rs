//! `inspect`, with a shell command for an editor and the answers piped in.

use std::fs::File;

use super::{WINDOW, assert_holds};
use crate::sandbox::{Outcome, Sandbox};

const COPY: &str = ".mbhmpi/inspect/1/round-1/window.py";
const REPAIR: &str = "s/size < 2/size < 1/; s/peak >= /peak > /";
const OWN_FIX: &str = "s/best = 0/best = values[start]/";

fn project() -> Sandbox {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`size < 1` => `size < 2`", "`peak > $x` => `peak >= $x`"]);
    sandbox
}

fn sed(script: &str) -> String {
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

fn inspect(sandbox: &Sandbox, arguments: &[&str], editor: &str, answers: &str) -> Outcome {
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
    let outcome = inspect(&sandbox, &["window.py"], &sed(OWN_FIX), "finish\nyes\n").exits(1);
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
fn a_restart_keeps_the_old_copy() {
    let sandbox = project();
    inspect(&sandbox, &["window.py"], &sed(OWN_FIX), "");
    inspect(&sandbox, &["window.py", "--restart"], "true", "").says("inspect/2/round-1");
    assert_holds(&sandbox.read(COPY), "best = values[start]");
}

#[test]
fn hints_narrow_from_question_to_line_and_are_remembered() {
    let sandbox = project();
    let hints = |answers| {
        let outcome = inspect(&sandbox, &["window.py"], "true", answers);
        Vec::from_iter(outcome.stdout.lines().filter_map(|it| it.strip_prefix("Hint: "))).join(" ")
    };
    assert_eq!(hints("h\nh\n"), "Question 0? It is in window_maxima.");
    assert_eq!(hints("h\nh\n"), "It is at line 6, or just after. Question 1?");
    inspect(&sandbox, &["window.py"], &sed(REPAIR), "").exits(0);
    let history = sandbox.run(&["history", "--json"]).json_lines();
    assert!(history.len() == 2 && history.iter().all(|it| it["hinted"] == 1));
}

#[test]
fn a_rewrite_is_mutated_again_without_the_old_faults() {
    let sandbox = project();
    let rewrite = "s/maxima.append(best)/maxima.append(max(values[start : start + size]))/";
    let outcome = inspect(&sandbox, &["window.py"], &sed(rewrite), "mutate\nquit\n");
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
    sandbox.tool("git", &["init", "-q"]);
    sandbox.tool("git", &["add", "window.py"]);
    sandbox.tool("git", &["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm."]);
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
