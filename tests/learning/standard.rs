//! `std:mined`.

use std::process::Command;

use super::mutants;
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
    let (pack, script) = (read("rules/mined.mbr"), read("scripts/make-mined.sh"));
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
