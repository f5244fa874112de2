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
    #[serde(default)]
    held: Vec<String>,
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
        for Repair { why, edits, statuses: expected, patch, held } in repairs {
            let fixed = edited(&sandbox.read("mutant.py"), &edits);
            let score = sandbox.write("a.py", &clean).write("b.py", fixed).score_and_patch("b.py");
            let (found, patched) = (statuses(&score).join(" "), sandbox.read("a.py"));
            let held_back = score["held_back"].as_array().unwrap().iter();
            let names: Vec<_> =
                held_back.map(|edit| edit["function"].as_str().unwrap_or("-")).collect();
            let has_own_work = score["cmr"] != 0.0;
            let is_only_repaired = patch.is_empty() && held.is_empty();
            if found != expected
                || patched != edited(&clean, &patch)
                || names != held
                || has_own_work && is_only_repaired
            {
                failures.push(format!("{why}: {found}, held {names:?}, patched to\n{patched}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
