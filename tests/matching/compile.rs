//! What `compile` writes, and what it refuses to.

use super::{RULES, mutants_of, project};

#[test]
fn bytecode_goes_beside_its_source_and_gives_the_same_mutants() {
    let sandbox = project();
    sandbox.run(&["compile", "r.mbr"]).exits(0).says("1 operator and 1 rule to r.mbc");
    let compiled = sandbox.run(&["mutants", "a.py", "--rules", "r.mbc", "--json"]).exits(0);
    assert_eq!(compiled.json_lines(), mutants_of(&sandbox, "a.py"));
}

#[test]
fn the_same_rules_give_the_same_bytes_wherever_and_however_they_are_saved() {
    let sandbox = project();
    sandbox.write("other/b.mbr", format!("\u{feff}{}", RULES.replace('\n', "\r\n")));
    sandbox.run(&["compile", "r.mbr", "other/b.mbr"]).exits(0);
    let bytes = |name| std::fs::read(sandbox.path(name)).unwrap();
    assert_eq!(bytes("r.mbc"), bytes("other/b.mbc"));
}

#[test]
fn one_wrong_file_leaves_nothing_written() {
    let sandbox = project();
    sandbox.write("wrong.mbr", "rule r { match k: fro  apply any.* at k }");
    sandbox.run(&["compile", "r.mbr", "wrong.mbr"]).exits(2).says("wrong.mbr:1:19");
    assert!(!sandbox.path("r.mbc").exists());
}

#[test]
fn the_source_is_never_overwritten() {
    let sandbox = project();
    sandbox.run(&["compile", "r.mbr", "-o", "./r.mbr"]).exits(2).says("would be overwritten");
    assert_eq!(sandbox.read("r.mbr"), RULES);
}

#[test]
fn one_destination_that_is_taken_leaves_nothing_written() {
    let sandbox = project();
    sandbox.write("other.mbr", RULES).write("other.mbc", "notes");
    sandbox.run(&["compile", "r.mbr", "other.mbr"]).exits(2).says("would be overwritten");
    assert!(!sandbox.path("r.mbc").exists());
}

#[test]
fn a_dump_shows_the_rules_and_the_code() {
    let sandbox = project();
    insta::assert_snapshot!(sandbox.run(&["compile", "r.mbr", "--dump"]).exits(0).stdout);
}

#[test]
fn damaged_bytecode_is_named_with_the_cause() {
    let sandbox = project();
    sandbox.run(&["compile", "r.mbr"]).exits(0);
    let bytes = std::fs::read(sandbox.path("r.mbc")).unwrap();
    let newer = [&bytes[..4], &[9, 0], &bytes[6..]].concat();
    for (content, cause) in [
        (&bytes[..bytes.len() / 2], "r.mbc: the pack is damaged"),
        (RULES.as_bytes(), "r.mbc: this is not a compiled pack"),
        (&newer, "upgrade mbhmpi"),
    ] {
        let arguments = ["mutants", "a.py", "--rules", "r.mbc"];
        sandbox.write("r.mbc", content).run(&arguments).exits(2).says(cause);
    }
}
