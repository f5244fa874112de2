//! Runs the cases of repairs.toml.

use serde::Deserialize;

use super::statuses;
use crate::sandbox::Sandbox;

#[derive(Deserialize)]
struct Cases {
    mutant: Vec<Mutant>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mutant {
    clean: String,
    plant: Vec<String>,
    repair: Vec<Repair>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Repair {
    why: String,
    edits: Vec<[String; 2]>,
    statuses: String,
    #[serde(default)]
    patch: Vec<[String; 2]>,
}

fn edited(text: &str, edits: &[[String; 2]]) -> String {
    edits.iter().fold(text.to_owned(), |text, [old, new]| {
        assert!(text.contains(old), "no {old:?} in:\n{text}");
        text.replace(old, new)
    })
}

#[test]
fn each_repair_gets_its_statuses_and_its_patch() {
    let cases: Cases = toml::from_str(include_str!("repairs.toml")).unwrap();
    let mut failures = Vec::new();
    for Mutant { clean, plant, repair: repairs } in cases.mutant {
        let sandbox = Sandbox::new();
        sandbox.write_faults(&plant).write("a.py", &clean).mutate(&[
            "a.py",
            "--rules",
            "faults.mbr",
        ]);
        for Repair { why, edits, statuses: expected, patch } in repairs {
            let fixed = edited(&sandbox.read("mutant.py"), &edits);
            let score = sandbox.write("a.py", &clean).write("b.py", fixed).score_and_patch("b.py");
            let (found, patched) = (statuses(&score).join(" "), sandbox.read("a.py"));
            if found != expected || patched != edited(&clean, &patch) {
                failures.push(format!("{why}: {found}, and patched to\n{patched}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
