//! `std:mined`.

use std::collections::BTreeMap;
use std::process::Command;

use super::{mutants, pair, sides, with_pairs};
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
    let projects = Vec::from_iter(script.split('"').nth(1).unwrap().split_whitespace());
    let sources = pack.lines().filter_map(|line| line.strip_prefix("#   \"")?.split('"').next());
    assert_eq!(Vec::from_iter(sources), projects);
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

#[test]
fn it_re_creates_most_of_our_sample_of_bugs_among_its_best_mutants() {
    let bugs: BTreeMap<String, String> = toml::from_str(include_str!("bugs.toml")).unwrap();
    let sandbox = with_pairs(bugs.values().map(|code| sides(code)).map(|[a, b]| pair(&a, &b)));
    let eval = sandbox.run(&["eval", "--rules", "std:mined", "pairs.jsonl", "--json"]).exits(0);
    let result = eval.json_lines().remove(0);
    assert_eq!(result["bugs"], bugs.len());
    // At 1, 5, 10 and 30. Each is a little under what the pack does, as a new one will differ.
    for (row, least) in result["recall"].as_array().unwrap().iter().zip([8, 14, 16, 17]) {
        assert!(row["recreated"].as_u64().unwrap() >= least, "{row}");
    }
}
