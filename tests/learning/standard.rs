//! `std:mined`.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use super::{mutants, sides, with_pairs};
use crate::sandbox::{Outcome, Sandbox, in_repository};

const CODE: &str = r#"
import os


class Store:
    async def load(self, name, *rest, cache=None, **options):
        if name is None:
            return None
        path = os.path.join(self.root, str(name).lower())
        try:
            with open(path, "rb", **options) as file:
                rows = [row[1:] for row in file if row and not row.startswith(b"%")]
        except (OSError, ValueError) as error:
            raise KeyError(f"no {name!r}") from error
        finally:
            self.pending.pop(name, None)
        for index, row in enumerate(rows):
            if index + 1 >= len(rest):
                break
            elif row in (cache or {}):
                continue
            await self.send(row, final=index == 0 if rest else True)
"#;

#[test]
fn it_is_faultless_and_names_its_sources() {
    Sandbox::new().run(&["check", "--strict", "std:mined"]).exits(0);
    let read = |path| std::fs::read_to_string(in_repository(path)).unwrap();
    let (pack, script) = (read("rules/mined.mbr"), read("rules/make-mined.sh"));
    let projects: Vec<_> = script.split('"').nth(1).unwrap().split_whitespace().collect();
    let sources = pack.lines().filter_map(|line| line.strip_prefix("#   \"")?.split('"').next());
    assert_eq!(sources.into_iter().collect::<Vec<_>>(), projects);
}

#[test]
fn it_makes_common_omissions_and_cpython_compiles_every_mutant() {
    let sandbox = Sandbox::new();
    let mutants = mutants(&sandbox, "std:mined", CODE);
    for omitted in
        ["        if name is None:\n            return None\n", ".lower()", ", None", "row and "]
    {
        let buggy = CODE.replace(omitted, "");
        assert!(mutants.iter().any(|mutant| mutant.code == buggy), "{omitted}");
    }
    for (index, mutant) in mutants.iter().enumerate() {
        sandbox.write(format!("mutants/{index}.py"), &mutant.code);
    }
    let mut python = Command::new("python3");
    Outcome::of(python.args(["-m", "compileall", "-q"]).arg(sandbox.path("mutants"))).exits(0);
}

/// The bugs are made up, so this measures no recall. It pins what the pack does, so that no change
/// to the matcher or to a condition can move a rank unseen. Whoever mines the pack again sets it anew.
#[test]
fn it_re_creates_the_same_of_our_made_up_bugs_at_the_same_ranks() {
    let bugs: BTreeMap<String, String> = toml::from_str(include_str!("bugs.toml")).unwrap();
    let sandbox = with_pairs(bugs.iter().map(|(name, code)| {
        let [fixed, buggy] = sides(code);
        json!({"fixed": fixed, "buggy": buggy, "path": name})
    }));
    let eval = sandbox.run(&["eval", "--rules", "std:mined", "pairs.jsonl", "--json"]).exits(0);
    let result = eval.json_lines().remove(0);
    let column = |list: &str, field: &str| {
        result[list].as_array().unwrap().iter().map(|row| row[field].clone()).collect::<Value>()
    };
    assert_eq!(result["bugs"], bugs.len());
    assert_eq!(column("recall", "limit"), json!([1, 5, 10, 30, null]));
    assert_eq!(column("recall", "recreated"), json!([12, 16, 16, 17, 18]));
    assert_eq!(column("missed", "path"), json!(["statement_too_many", "wrong_key"]));
}
