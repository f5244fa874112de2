//! The inspection loop: planting faults, scoring repairs, and the commands around them.

#[cfg(unix)]
mod change;
mod class;
#[cfg(target_os = "linux")]
mod confinement;
mod formats;
mod hotspots;
mod mutate;
mod outputs;
mod past_bugs;
mod repairs;
mod reviewers;
mod score;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod trials;
#[cfg(unix)]
mod tutorial;

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

const WINDOW: &str = include_str!("../../examples/window/window.py");

const CHECK: &str = "def f(n):\n    if n < 1:\n        return 'low'\n    return 'fine'\n";
const LOOSEN: &str = "`$a < $b` => `$a <= $b`";

impl Sandbox {
    /// A sandbox with the tutorial's window.py.
    fn with_window() -> Self {
        Self::copy_of("examples/window")
    }

    /// Writes faults.mbr, which makes each of these rewrites wherever it fits.
    fn write_faults(&self, rewrites: &[impl AsRef<str>]) -> &Self {
        let operator = |(index, rewrite): (usize, &str)| {
            format!("operator any.fault{index} {{ ask \"Question {index}?\" {rewrite} }}\n")
        };
        let operators: String =
            rewrites.iter().map(AsRef::as_ref).enumerate().map(operator).collect();
        self.write("faults.mbr", operators + "rule all { match k: _ apply any.* at k }\n")
    }

    /// Writes mutant.py and key.json, and returns the key's mutations.
    #[track_caller]
    fn mutate(&self, arguments: &[&str]) -> Vec<Value> {
        self.try_mutate(arguments).exits(0);
        let key: Value = serde_json::from_str(&self.read("key.json")).unwrap();
        key["mutations"].as_array().unwrap().clone()
    }

    fn try_mutate(&self, arguments: &[&str]) -> Outcome {
        self.run(&[&["mutate", "-o", "mutant.py", "--key", "key.json"], arguments].concat())
    }

    /// The JSON of a file's score against key.json. The exit code must follow the verdict.
    #[track_caller]
    fn score(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(&[&["score", "--json", "key.json"], arguments].concat());
        let score = outcome.json_lines().pop().unwrap_or_else(|| panic!("{outcome:?}"));
        outcome.exits(i32::from(score["verdict"] != "continue"));
        score
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs another program here, which must succeed.
    #[track_caller]
    fn tool(&self, program: &str, arguments: &[&str]) {
        Outcome::of(std::process::Command::new(program).args(arguments).current_dir(self.path("")))
            .exits(0);
    }

    /// Commits every file, in a repository that is made if need be.
    fn commit_everything(&self) -> &Self {
        self.tool("git", &["init", "-q", "-b", "main"]);
        self.tool("git", &["add", "-A"]);
        self.tool(
            "git",
            &["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm."],
        );
        self
    }

    /// Scores a file, and applies the patch to the file that the key was made from.
    #[track_caller]
    fn score_and_patch(&self, fixed: &str) -> Value {
        let score = self.score(&[fixed, "--patch", "fixes.patch"]);
        self.tool("git", &["-c", "core.autocrlf=false", "apply", "--allow-empty", "fixes.patch"]);
        score
    }
}

/// One text field of each object.
fn column<'a>(objects: &'a [Value], field: &str) -> Vec<&'a str> {
    objects.iter().map(|object| object[field].as_str().unwrap()).collect()
}

fn statuses(score: &Value) -> Vec<&str> {
    column(score["mutations"].as_array().unwrap(), "status")
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
