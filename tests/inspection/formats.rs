//! The stored formats: a sample of each version still opens, and a newer one is refused.

use super::{column, statuses};
use crate::sandbox::Sandbox;

fn newer(sample: &str) -> String {
    sample.replacen("\"version\": 1", "\"version\": 99", 1)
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
