//! What `check`, `fmt` and `operators` print, change and exit with.

use std::fs::File;

use serde_json::json;

use crate::sandbox::{Outcome, Sandbox};

const TIDY: &str = r#"operator for.boundary {
  doc     "Once too often."
  tags    bounds
  `range($n)` => `range($n + 1)`
  example ```
    for i in range(n):
        use(i)
  ``` => `for i in range(n + 1): use(i)`
}

rule loops {
  match k: for
  apply for.boundary at k
}
"#;

fn with(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.mbr", text);
    sandbox
}

#[test]
fn check_passes_a_file_however_it_is_saved() {
    let variants = [
        TIDY.to_owned(),
        format!("\u{feff}{}", TIDY.replace('\n', "\r\n")),
        TIDY.replace("  ", "\t"),
        TIDY.replace('\n', " \n\n"),
        TIDY.trim_end().to_owned(),
    ];
    for text in variants {
        let outcome = with(text).run(&["check", "--strict", "a.mbr"]).exits(0);
        assert_eq!(outcome.stdout, "a.mbr: 1 operator, 1 of 1 example passed, 0 warnings\n");
    }
}

#[test]
fn check_fails_on_an_example_and_only_if_strict_on_a_warning() {
    with(TIDY.replace("(n + 1)", "(n + 2)")).run(&["check", "a.mbr"]).exits(1).says("a.mbr:5:3");
    let unused = with(TIDY.split("rule").next().unwrap());
    unused.run(&["check", "a.mbr"]).exits(0).says("warning: `for.boundary` is unused");
    unused.run(&["check", "--strict", "a.mbr"]).exits(1);
}

#[test]
fn errors_show_their_lines() {
    let sandbox = with(
        TIDY.replace("apply for.boundary", "apply for.boundry") + "\nset s = for.*\nset s = if.*",
    );
    insta::assert_snapshot!(sandbox.run(&["check", "a.mbr"]).exits(2).stderr, @r"
    × a.mbr:13:9: unknown operator or set `for.boundry`
    │ 13 |   apply for.boundry at k
    │    |         ^
    │ help: did you mean `for.boundary`?
    │
    │ a.mbr:17:5: `s` is defined twice
    │ 17 | set s = if.*
    │    |     ^
    │ a.mbr:16:5: the first definition
    │ 16 | set s = for.*
    │    |     ^
    │
    │ 2 errors in all
    ");
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = with("set =");
    sandbox.write("more/b.mbr", TIDY).write("more/notes.txt", "no rules");
    let outcome =
        sandbox.run(&["check", "missing.mbr", "."]).exits(2).says("missing.mbr: cannot read");
    assert!(outcome.says("a.mbr:1:5").stdout.contains("b.mbr: 1 operator"));
}

#[test]
fn what_is_not_rule_text_is_named() {
    with(b"# caf\xe9\n")
        .run(&["check", "a.mbr"])
        .exits(2)
        .says("a.mbr:1:6: this byte is not UTF-8");
    with(" ".repeat(17 << 20)).run(&["fmt", "a.mbr"]).exits(2).says("at most 16 MiB");
    let sandbox = with(TIDY);
    sandbox.run(&["compile", "a.mbr"]).exits(0);
    sandbox.run(&["check", "a.mbc"]).exits(2).says("a compiled pack");
}

#[test]
fn a_packs_text_cannot_drive_the_terminal() {
    let sandbox = with(TIDY.replace("Once", "\x1b[2J").replace("  tags", "    tags"));
    assert!(!sandbox.run(&["operators", "a.mbr"]).exits(0).stdout.contains('\x1b'));
    assert!(!sandbox.run(&["fmt", "--check", "a.mbr"]).exits(1).stdout.contains('\x1b'));
    with("set \x1b[2J").run(&["check", "a.mbr"]).exits(2).says(r"set \u{1b}[2J");
}

#[test]
fn fmt_check_shows_the_change_that_fmt_makes() {
    let untidy = TIDY.replace("  match k: for\n", "match k:for");
    let sandbox = with(&untidy);
    assert!(
        sandbox.run(&["fmt", "--check", "a.mbr"]).exits(1).stdout.contains("+  match k: for\n")
    );
    assert_eq!(sandbox.read("a.mbr"), untidy);
    sandbox.run(&["fmt", "a.mbr"]).exits(0);
    assert_eq!(sandbox.read("a.mbr"), TIDY);
    sandbox.run(&["fmt", "--check", "a.mbr"]).exits(0);
}

#[test]
fn fmt_leaves_a_broken_file_alone() {
    let sandbox = with("set  s = (a");
    sandbox.run(&["fmt", "a.mbr"]).exits(2).says("found the end of the file");
    assert_eq!(sandbox.read("a.mbr"), "set  s = (a");
}

#[test]
fn fmt_filters_stdin() {
    let sandbox = with("set s=a");
    let input = File::open(sandbox.path("a.mbr")).unwrap();
    assert_eq!(
        Outcome::of(sandbox.command(&["fmt", "-"]).stdin(input)).exits(0).stdout,
        "set s = a\n"
    );
}

#[test]
fn operators_lists_text_and_bytecode_alike() {
    let sandbox = with(TIDY);
    sandbox.run(&["compile", "a.mbr"]).exits(0);
    let table = sandbox.run(&["operators", "a.mbr"]).exits(0).stdout;
    assert_eq!(table, "a.mbr: 1 operator\n  for.boundary  1      Once too often. [bounds]\n");
    let record = json!({
        "pack": "a.mbc", "name": "for.boundary", "keyword": "for", "place": null, "weight": 1.0,
        "doc": "Once too often.", "ask": null, "tags": ["bounds"], "support": null, "seen": [],
        "rules": ["loops"], "fixes": [], "finds": [], "about": null,
        "message": null, "severity": "warning", "link": null, "paths": [],
        "rewrites": [{ "pattern": "range($n)", "replacement": "range($n + 1)" }],
        "examples": [{ "before": "for i in range(n):\n    use(i)", "after": "for i in range(n + 1): use(i)" }],
    });
    assert_eq!(sandbox.run(&["operators", "--json", "a.mbc"]).json_lines(), [record]);
    assert_eq!(sandbox.run(&["operators", "--json", "--tag", "other", "a.mbr"]).stdout, "");
}
