//! The stored formats: a sample of each version still opens, and a newer one is refused.

use super::{column, statuses};
use crate::sandbox::Sandbox;

fn newer(sample: &str) -> String {
    sample.replacen("\"version\": ", "\"version\": 99", 1)
}

#[test]
fn a_key_of_version_1() {
    let (sandbox, sample) = (Sandbox::new(), include_str!("samples/key-v1.json"));
    sandbox.write("key.json", sample).write("b.py", "def f(a):\n    return a < 5 or a >= 9\n");
    assert_eq!(statuses(&sandbox.score(&["b.py"])), ["restored", "missed"]);
    sandbox.write("key.json", newer(sample));
    sandbox.run(&["score", "key.json", "b.py"]).exits(2).says("upgrade mbhmpi");
}

#[test]
fn a_key_of_version_2() {
    let (sandbox, sample) = (Sandbox::new(), include_str!("samples/key-v2.json"));
    sandbox.write("copy/a.py", "def f(a):\n    return a < 5\n");
    sandbox.write("copy/b.py", "def g(a):\n    return a <= 9\n").write("key.json", sample);
    assert_eq!(statuses(&sandbox.score(&["copy"])), ["restored", "missed"]);
    sandbox.write("key.json", newer(sample));
    sandbox.run(&["score", "key.json", "copy"]).exits(2).says("upgrade mbhmpi");
}

#[test]
fn a_history_of_version_1() {
    let (sandbox, sample) = (Sandbox::new(), include_str!("samples/history-v1.json"));
    let rows =
        sandbox.write(".mbhmpi/history.json", sample).run(&["history", "--json"]).json_lines();
    assert_eq!(column(&rows, "operator"), ["any.boundary"]);
    assert_eq!([&rows[0]["planted"], &rows[0]["missed"]], [2, 1]);
    sandbox.write(".mbhmpi/history.json", newer(sample));
    sandbox.run(&["history"]).exits(2).says("upgrade mbhmpi");
}

#[test]
#[cfg(unix)]
fn a_session_of_version_1() {
    let (sandbox, sample) = (Sandbox::new(), include_str!("samples/session-v1.json"));
    let resume = |session: &str| {
        let mut command = sandbox
            .write(".mbhmpi/inspect/f01f90cbba2cc30f.json", session)
            .command(&["inspect", "a.py"]);
        crate::sandbox::Outcome::of(command.env("VISUAL", "true"))
    };
    resume(sample).exits(1).says("Resuming").says("2 faults planted");
    resume(&newer(sample)).exits(2).says("upgrade mbhmpi");
}

#[test]
#[cfg(unix)]
fn a_session_of_version_2_keeps_its_hints_and_confirmations() {
    use super::assert_holds;
    use super::session::{answered, sed};

    let sandbox = Sandbox::new();
    sandbox.write("README", "").commit_everything();
    sandbox.write(".mbhmpi/inspect/095046e4d59dd269.json", include_str!("samples/session-v2.json"));
    let outcome =
        answered(&sandbox, &["inspect", "--diff", "main"], &sed("s/<= 5/<= 4/"), "hint\n");
    assert_holds(&outcome.stdout, "Restored     1 of 2");
    assert_holds(&outcome.stdout, "Hint: It is in g of b.py.");
}
