//! What names mean: sets, `use`, and files compiled together.

use std::path::Path;

use mbhmpi_compiler::{compile, compile_files};
use mbhmpi_runtime::program::Pack;
use tempfile::TempDir;

const OPERATORS: &str = "
    operator for.a { tags x, y  `a` => `b` }
    operator for.b { tags y     `b` => `c` }
    operator if.c  { tags x     `c` => `d` }
    operator any.d {            `d` => `e` }";

/// The operators of each `apply`, by name.
fn applied(pack: &Pack) -> Vec<String> {
    let applications = pack.rules.iter().flat_map(|rule| &rule.applications);
    let name = |&index: &u32| pack.operators[index as usize].name.as_str();
    applications
        .map(|application| application.operators.iter().map(name).collect::<Vec<_>>().join(" "))
        .collect()
}

fn members(expression: &str, sets: &str) -> String {
    let text = format!("rule r {{ match k: _ apply {expression} at k }} {sets} {OPERATORS}");
    applied(&compile("a.mbr", &text).unwrap().pack).concat()
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// What compiling `a.mbr` says, with paths from the folder on.
fn errors(files: &[(&str, &str)]) -> String {
    let folder = folder(files);
    let errors = compile_files(&[folder.path().join("a.mbr")]).unwrap_err().to_string();
    errors.replace(&folder.path().join("").display().to_string(), "")
}

#[test]
fn sets_are_evaluated() {
    assert_eq!(members("for.*", ""), "for.a for.b");
    assert_eq!(members("any.*", ""), "any.d");
    assert_eq!(members("while.*", ""), "");
    assert_eq!(members("if.c | tag:x | if.c", ""), "for.a if.c");
    assert_eq!(members("tag:x & tag:y", ""), "for.a");
    assert_eq!(members("for.a | tag:x - for.*", ""), "for.a if.c");
    assert_eq!(members("(for.a | tag:x) - for.*", ""), "if.c");
    assert_eq!(members("s", "set s = t - for.a - if.c  set t = tag:x | tag:y"), "for.b");
}

#[test]
fn a_long_chain_of_sets_does_not_recurse() {
    let chain: String = (0..5_000).map(|link| format!("set s{link} = s{}\n", link + 1)).collect();
    assert_eq!(members("s0", &format!("{chain} set s5000 = if.c")), "if.c");
}

#[test]
fn use_brings_operators_and_sets_once_and_no_rules() {
    let folder = folder(&[
        ("a.mbr", r#"use "lib/b.mbr" use "lib/c.mbr" rule r { match k: _ apply s | t at k }"#),
        ("lib/b.mbr", r#"use "../d.mbr" set s = for.a rule r { match k: _ apply s at k }"#),
        ("lib/c.mbr", r#"use "../lib/../d.mbr" set t = if.*"#),
        ("d.mbr", OPERATORS),
    ]);
    let pack = compile_files(&[folder.path().join("a.mbr")]).unwrap().pack;
    assert_eq!((pack.operators.len(), applied(&pack)), (4, vec!["for.a if.c".to_owned()]));
}

#[test]
fn a_set_means_what_it_means_in_its_own_file() {
    let folder = folder(&[("lib.mbr", &format!("{OPERATORS} set s = if.*"))]);
    let text = r#"use "lib.mbr" operator if.e { `e` => `` } rule r { match k: _ apply s at k }"#;
    assert_eq!(applied(&compile(folder.path().join("a.mbr"), text).unwrap().pack), ["if.c"]);
}

#[test]
fn files_compiled_together_have_their_own_names() {
    let text = |last| format!("{OPERATORS} rule r {{ match k: _ apply {last} at k }}");
    let folder = folder(&[("a.mbr", &text("for.a")), ("b.mbr", &text("if.c"))]);
    let pack =
        compile_files(&["a.mbr", "b.mbr"].map(|name| folder.path().join(name))).unwrap().pack;
    assert_eq!(applied(&pack), ["for.a", "if.c"]);
    assert_eq!(pack.rules[1].applications[0].operators, [6]);
}

#[test]
fn a_name_defined_in_two_used_files_shows_both() {
    let found = errors(&[
        ("a.mbr", "use \"b.mbr\" use \"c.mbr\""),
        ("b.mbr", "set s = for.*"),
        ("c.mbr", "\nset s = if.*"),
    ]);
    let (places, help) = found.split_once("\n  help: ").unwrap();
    assert_eq!(places, "c.mbr:2:5: `s` is defined twice\n  b.mbr:1:5: the first definition");
    assert!(help.contains("`use … as NAME`"));
}

#[test]
fn a_cycle_of_files_is_an_error() {
    let found = errors(&[("a.mbr", "use \"b.mbr\""), ("b.mbr", "use \"a.mbr\"")]);
    assert_eq!(found, "b.mbr:1:5: cannot use `a.mbr`: it uses this file in turn");
}

#[test]
fn a_used_file_does_not_see_its_user() {
    let found = errors(&[("a.mbr", "use \"b.mbr\" set s = if.*"), ("b.mbr", "set t = s")]);
    assert!(found.ends_with("it is defined in a.mbr, which this file does not use"), "{found}");
}

#[test]
fn a_missing_file_is_one_error_at_its_use() {
    let found = errors(&[("a.mbr", "use \"b.mbr\" set s = from_b | tag:b")]);
    assert!(found.starts_with("a.mbr:1:5: cannot use `b.mbr`: cannot read"), "{found}");
    assert_eq!(found.lines().count(), 1);
}

#[test]
fn a_standard_pack_is_found_by_name() {
    let found = compile_files(&[Path::new("std:securty")]).unwrap_err().to_string();
    assert_eq!(found, "std:securty: no such standard pack\n  help: did you mean `std:security`?");
}
