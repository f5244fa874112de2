//! Which edits an acceptance outlives. following.toml has the cases.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{results, run, shop};
use crate::sandbox::{Outcome, Sandbox};

/// A run whose test starts no Python, since there are many.
fn check(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    run(sandbox, &[&["--test-command", "grep -qx 'PRICE = 100' shop.py"], arguments].concat())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    before: String,
    after: String,
}

/// Writes the files of `text`, and gives the places that are marked as accepted.
fn write(sandbox: &Sandbox, text: &str) -> Vec<String> {
    _ = std::fs::remove_dir_all(sandbox.path("app"));
    let (text, mut marked) = (format!("--- m.py\n{text}"), Vec::new());
    for file in text.split("--- ").skip(1) {
        let (name, code) = file.split_once('\n').unwrap();
        if !code.is_empty() {
            sandbox.write(format!("app/{name}"), code.replace("# accepted", ""));
        }
        let lines = code.lines().zip(1..).filter(|(line, _)| line.ends_with("# accepted"));
        marked.extend(lines.map(|(_, number)| format!("app/{name}:{number}")));
    }
    marked.sort();
    marked
}

/// The ids and places of the mutants that meet `condition`.
fn places(sandbox: &Sandbox, condition: impl Fn(&str, bool) -> bool) -> (Vec<String>, Vec<String>) {
    let described = results(sandbox).into_iter().filter_map(|mutant| {
        let place = format!("{}:{}", mutant["file"].as_str()?, mutant["line"]);
        let id = mutant["id"].as_str()?.to_owned();
        condition(&place, mutant["accepted"] == "agreed").then_some((id, place))
    });
    described.unzip()
}

#[test]
fn an_acceptance_follows_its_code_and_passes_to_no_other() {
    let cases: BTreeMap<String, Case> = toml::from_str(include_str!("following.toml")).unwrap();
    let mut wrong = Vec::new();
    for (name, Case { before, after }) in cases {
        let sandbox = shop();
        let marked = write(&sandbox, &before);
        check(&sandbox, &[]).exits(0);
        let (ids, _) = places(&sandbox, |place, _| marked.iter().any(|one| one == place));
        let ids = ids.iter().map(String::as_str);
        sandbox
            .run(&["accept", "--reason", "agreed"].into_iter().chain(ids).collect::<Vec<_>>())
            .exits(0);

        let expected = write(&sandbox, &after);
        // A fresh checkout has only the file of entries to go by.
        std::fs::remove_dir_all(sandbox.path(".mbhmpi")).unwrap();
        check(&sandbox, &[]).exits(0);
        let accepted = || {
            let (_, mut places) = places(&sandbox, |_, is_accepted| is_accepted);
            places.sort();
            places
        };
        let followed = accepted();
        sandbox.run(&["accept", "--prune"]).exits(0);
        let entries = sandbox.read("mbhmpi-accepted.toml").matches("\n[mutants.").count();
        if followed != expected || accepted() != expected || entries != expected.len() {
            wrong.push(format!("{name}: {followed:?}, and {entries} entries after pruning"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_copy_is_new_to_a_run_that_does_not_list_the_original() {
    let sandbox = shop();
    write(&sandbox, "def f(n):\n    return n > 200\n");
    check(&sandbox, &[]).exits(0);
    super::accepting::accept_all(&sandbox);
    std::fs::remove_dir_all(sandbox.path(".mbhmpi")).unwrap();
    std::fs::copy(sandbox.path("app/m.py"), sandbox.path("app/n.py")).unwrap();
    check(&sandbox, &["app/n.py", "--fail-on-new"]).exits(1);
    std::fs::remove_file(sandbox.path("app/m.py")).unwrap();
    check(&sandbox, &["app/n.py", "--fail-on-new"]).exits(0);
}
