//! No command overwrites a person's work, and each replaces its own untouched output.

use super::{WINDOW, statuses};
use crate::sandbox::{Outcome, Sandbox};

const WORK: &str = "# An hour of work.\n";

fn run(sandbox: &Sandbox, command: &str) -> Outcome {
    sandbox.run(&command.split(' ').collect::<Vec<_>>())
}

/// window.py as a change to `main`, with mutant.py, key.json, and an own fix in in/ana.py.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_window();
    sandbox.write("window.py", "").commit_everything().write("window.py", WINDOW);
    sandbox.mutate(&["window.py"]);
    sandbox.write("in/ana.py", WINDOW.replace("best = 0", "best = -1"));
    sandbox
}

#[test]
fn a_file_that_is_no_output_of_the_command_is_refused() {
    let sandbox = project();
    let commands = [
        "mutate window.py -o out/ana.txt --key new.json",
        "mutate window.py -o new.py --key out/ana.txt",
        "mutate --diff main -o copy --key out/ana.txt",
        "mutate --diff main -o copy --key new.json --patch out/ana.txt",
        "score key.json in/ana.py --person ana --patch out/ana.txt",
        "grade key.json in --record -o out/ana.txt",
        "grade key.json in --record -o new.csv --feedback out",
    ];
    for content in [WORK, "name\nana\n", "--- a/window.py\n+++ b/window.py\n@@ -1 +1 @@\n-a\n+b\n"]
    {
        for command in commands {
            run(sandbox.write("out/ana.txt", content), command)
                .exits(2)
                .says("would be overwritten");
            assert_eq!(sandbox.read("out/ana.txt"), content, "{command}");
        }
    }
    for other in ["new.json", "new.py", "new.csv", "copy", "copy.diff", ".mbhmpi/history.json"] {
        assert!(!sandbox.path(other).exists(), "{other}");
    }
}

#[test]
fn an_output_is_replaced_until_a_person_edits_it() {
    let cases = [
        ("mutate window.py --seed N -o m.py --key k.json", "m.py"),
        ("mutate --diff main --seed N -o copyN --key k.json --patch p.diff", "p.diff"),
        ("score key.json in/ana.py --tc 1 --patch p.diff", "p.diff"),
        ("grade key.json in -o grades.csv", "grades.csv"),
        ("grade key.json in --feedback out", "out/ana.txt"),
    ];
    for (command, output) in cases {
        let sandbox = project();
        let attempt = |number: usize| {
            sandbox.write("in/ana.py", WINDOW.to_owned() + &"print(1)\n".repeat(number));
            run(&sandbox, &command.replace('N', &number.to_string()))
        };
        let [first, second] = [1, 2].map(|number| {
            attempt(number).exits(0);
            sandbox.read(output)
        });
        assert_ne!(first, second, "{command}");
        let edited = second.replacen('e', "a", 1);
        sandbox.write(output, &edited);
        attempt(3).exits(2).says("would be overwritten");
        assert_eq!(sandbox.read(output), edited, "{command}");
    }
}

#[test]
fn a_repair_in_progress_keeps_its_key() {
    let sandbox = project();
    let key = sandbox.read("key.json");
    sandbox.write("mutant.py", sandbox.read("mutant.py") + WORK);
    sandbox.try_mutate(&["window.py", "--seed", "1"]).exits(2);
    assert_eq!(sandbox.read("key.json"), key);

    run(&sandbox, "mutate window.py --seed 1 -o other.py --key key.json").says("is now key.json.1");
    run(&sandbox, "mutate window.py --seed 2 -o other.py --key key.json").exits(0);
    assert!(!sandbox.path("key.json.2").exists());
    run(&sandbox, "mutate --diff main -o copy --key key.json").says("is now key.json.2");
    let score = run(&sandbox, "score key.json.1 mutant.py --json").json_lines().remove(0);
    assert_eq!(statuses(&score), ["missed"; 10]);
}

#[test]
fn scores_at_once_all_reach_the_history() {
    let sandbox = &project();
    std::thread::scope(|scope| {
        for person in 0..8 {
            let command = format!("score key.json window.py --person {person}");
            scope.spawn(move || run(sandbox, &command).exits(0));
        }
    });
    let history = run(sandbox, "history --json").json_lines();
    assert_eq!(history.chunk_by(|a, b| a["person"] == b["person"]).count(), 8);
}
