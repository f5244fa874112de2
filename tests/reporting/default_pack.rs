//! Which mutants `std:run` leaves to be reported.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::sandbox::Sandbox;

fn for_run(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["mutants", "m.py", "--for-run", "--json"]).exits(0).json_lines()
}

fn mutants_of(code: &str) -> Vec<Value> {
    for_run(Sandbox::new().write("m.py", code))
}

fn texts<'m>(mutants: &'m [Value], field: &str) -> BTreeSet<&'m str> {
    mutants.iter().map(|mutant| mutant[field].as_str().unwrap()).collect()
}

/// Asserts that mutants start on exactly the lines that say `# kept`.
#[track_caller]
fn keeps_the_marked_lines(code: &str) {
    let lines: BTreeSet<_> =
        mutants_of(code).iter().map(|mutant| mutant["line"].as_u64().unwrap()).collect();
    for (line, number) in code.lines().zip(1..) {
        assert_eq!(lines.contains(&number), line.ends_with("# kept"), "{line}");
    }
}

#[test]
fn the_pack_passes_its_own_checks() {
    Sandbox::new().run(&["check", "--strict", "std:run"]).exits(0);
    Sandbox::new().run(&["fmt", "--check", "std:run"]).exits(0);
}

#[test]
fn logging_and_warnings_are_left_out_but_not_the_work_beside_them() {
    keeps_the_marked_lines(
        r#"
import logging, warnings
out = logging.getLogger("shop")
out.debug("%s of %d", name, size + 1)
if out.isEnabledFor(10) and size > 3:
    out.info("large")
if not save(size + 1):  # kept
    out.error("lost")
warnings.warn("old", DeprecationWarning, stacklevel=2)
print("total", size)  # kept
"#,
    );
}

#[test]
fn wording_is_left_out_but_not_strings_that_decide() {
    keeps_the_marked_lines(
        r#"
TOO_BIG = "it is too big"
GREETING = "good day"  # kept
def check(size, names):
    if size == "large":  # kept
        text = f"{size + 1} is too large"
        raise ValueError(text)
    if names["first name"]:  # kept
        raise OSError(TOO_BIG)
    return GREETING + "to you"  # kept
class Gone(Exception):
    def __repr__(self) -> str:
        return f"Gone({self.size + 1})"
    @override
    def __str__(self):
        return self.name + " is gone"
class Row:
    def __str__(self):
        return self.name + ","  # kept
    def _format_error(self, value):
        return self.error.format(input=value)
"#,
    );
    let mutants = mutants_of("raise Refusal(404, detail='no such page')");
    assert_eq!(texts(&mutants, "original").last(), Some(&"Refusal(404, detail='no such page')"));
    assert!(texts(&mutants, "replacement").contains("405"));
    assert!(!texts(&mutants, "operator").contains("any.wrap_string"));
}

#[test]
fn metadata_and_typing_are_left_out() {
    keeps_the_marked_lines(
        r#"
TYPE_CHECKING = False
__lazy_modules__ = ["json"]
import sys, typing as t
from typing_extensions import ParamSpec
__all__ = ["a"]
__all__ += ["b"]
__version__: str = "1.0"
VERSION = (1, 0)
OLDEST_VERSION = 3  # kept
P = ParamSpec("P")
Key = t.Union[int, "Name"]
Size: t.TypeAlias = "int"
class Options(t.TypedDict, total=False):
    size: int
if t.TYPE_CHECKING:
    size = 1
if sys.version_info >= (3, 9):
    size = 2  # kept
@t.overload
def get(key: Key = 1) -> int: ...
use[t.cast(
    "int",
    size + 1,  # kept
)]
"#,
    );
}

#[test]
fn equivalent_mutants_are_left_out() {
    let code = "\
def first(rows, limit=10):
    found = 0
    found = first(rows.get('a', None), limit=10)
    for row in found:
        break
";
    let mutants = mutants_of(code);
    assert!(mutants.iter().all(|mutant| mutant["line"] != 2));
    let replacements = texts(&mutants, "replacement");
    assert!(!replacements.contains("return"));
    assert!(replacements.contains("rows.get(None)") && replacements.contains("first(limit=10)"));
}

#[test]
fn a_mutant_that_only_spells_the_code_otherwise_is_left_out() {
    let mutants = mutants_of("def f(a, b):\n    return zip(a, b, strict=True), g(a, key=True)\n");
    let replacements = texts(&mutants, "replacement");
    assert!(replacements.contains("zip(a, strict=True)") && replacements.contains("g(a)"));
    for same in ["zip(a, b)", "zip(a, b, strict=None)", "g(a, True)", "1"] {
        assert!(!replacements.contains(same), "{same}");
    }
    assert_eq!(mutants.iter().filter(|mutant| mutant["replacement"] == "False").count(), 1);
}

const GUARDS: &str = "\
def f(a, b):
    if a:
        a.open(b)
    if b:
        b.open(a)
    a.close()
    if a.size:
        b.flush()
    b.close()
";

#[test]
fn comments_and_layout_do_not_change_which_mutants_are_chosen() {
    let ids = |code: &str| {
        texts(&mutants_of(code), "id").into_iter().map(String::from).collect::<Vec<_>>()
    };
    for (old, new) in [
        ("    a.close()\n", "\n    # See issue #12.\n    a.close()  # first\n\n"),
        ("    b.close()\n", "    # https://example.test/bug\n    b.close()\n"),
        ("a.open(b)", "a.open(\n\n\n\n\n            b,\n        )"),
    ] {
        assert_eq!(ids(&GUARDS.replace(old, new)), ids(GUARDS), "{new}");
    }
}

#[test]
fn a_setting_says_how_many_mined_mutants_a_function_gets() {
    let count = |limit: usize| {
        let settings = format!("[tool.mbhmpi]\nmined_per_function = {limit}\n");
        for_run(Sandbox::new().write("m.py", GUARDS).write("pyproject.toml", settings)).len()
    };
    assert_eq!([count(3), count(5)], [count(0) + 3, count(0) + 5]);
    assert_eq!(mutants_of(GUARDS).len(), count(4));
}

#[test]
fn a_pack_that_builds_on_it_leaves_out_more_and_keeps_its_limit() {
    let rules = "use std:run as run\napply run::* where not it inside `metrics.$_($$_)`\n";
    let sandbox = Sandbox::new();
    sandbox.write("m.py", format!("{GUARDS}metrics.add(1 + 2)\n"));
    let usual = for_run(&sandbox);
    sandbox.write("own.mbr", rules).write("pyproject.toml", "[tool.mbhmpi]\nrules = ['own.mbr']\n");
    let own = for_run(&sandbox);
    let mut left_out =
        usual.iter().filter(|mutant| !own.contains(mutant)).map(|mutant| &mutant["original"]);
    assert!(
        own.len() + 3 == usual.len()
            && left_out.all(|code| ["1", "2", "1 + 2"].contains(&code.as_str().unwrap()))
    );
}
