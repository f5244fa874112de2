//! Plays docs/tutorial.md, and holds each of its blocks to what happens.

use super::assert_holds;
use super::session::answered;
use crate::sandbox::Sandbox;

const PAGE: &str = include_str!("../../docs/tutorial.md");
const COMMAND: &str = "inspect window.py::window_maxima -n 3 --seed 7";
/// For each sitting, what the editor does and what is answered.
const SITTINGS: [(&str, &str); 3] = [
    ("9s/- size/- size + 1/; 12s/</>/", "hint\n"),
    ("6s/if/if size < 1 or/; 10s/0/values[start]/; 11s/(start/(start + 1/", "mutate again\n"),
    ("6s/<=/</; 11s/- 1/+ 1/; 12s/start/index/", "yes\n"),
];

#[test]
fn the_tutorial_shows_what_really_happens() {
    assert_holds(PAGE, COMMAND);
    let (sandbox, mut seen) = (Sandbox::with_window(), String::new());
    for (script, answers) in SITTINGS {
        let editor = format!("edit() {{ cat \"$1\"; sed -i.bak -e '{script}' \"$1\"; }}; edit");
        let outcome = answered(&sandbox, &COMMAND.split(' ').collect::<Vec<_>>(), &editor, answers);
        seen += &(outcome.stdout + &outcome.stderr);
    }
    let page = PAGE.replace("\r\n", "\n");
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", _) => {}
            ("text", lines) => lines.lines().for_each(|line| assert_holds(&seen, line)),
            (_, code) => assert_holds(&seen, code),
        }
    }
    assert_holds(&sandbox.read("window.py"), "best = values[start]");
}
