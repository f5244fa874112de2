//! Packs as earlier releases stored them. The samples are never made again: a new version of a
//! format gets a sample of its own.

use crate::sandbox::Sandbox;

#[test]
fn packs_of_version_1_give_the_mutants_that_they_gave() {
    let sandbox = Sandbox::copy_of("tests/matching/stored");
    for pack in ["v1.mbr", "v1.mbc"] {
        let listing = sandbox.run(&["mutants", "source.txt", "--json", "--rules", pack]).exits(0);
        assert_eq!(listing.stdout, sandbox.read("v1.jsonl"), "{pack}");
    }
}

#[test]
fn packs_of_version_2_give_the_mutants_that_they_gave() {
    let sandbox = Sandbox::copy_of("tests/matching/stored");
    let listing = |pack| {
        sandbox.run(&["mutants", "source-v2.txt", "--json", "--rules", pack]).exits(0).stdout
    };
    assert_eq!(listing("v2.mbc"), sandbox.read("v2.jsonl"));

    // As text, the `except $e:` of v1.mbr also matches a handler with a name, which adds a mutant.
    let from_text = listing("v2.mbr");
    let is_added = |line: &&str| line.contains(r#""replacement":"except Exception as error:""#);
    let (added, others): (Vec<_>, Vec<_>) = from_text.split_inclusive('\n').partition(is_added);
    assert_eq!((added.len(), others.concat()), (1, sandbox.read("v2.jsonl")));
}

#[test]
fn packs_of_format_3_give_the_mutants_that_they_gave() {
    let sandbox = Sandbox::copy_of("tests/matching/stored");
    for pack in ["v3.mbr", "v3.mbc"] {
        let listing =
            sandbox.run(&["mutants", "source-v3.txt", "--json", "--rules", pack]).exits(0);
        assert_eq!(listing.stdout, sandbox.read("v3.jsonl"), "{pack}");
        let findings = sandbox.run(&["scan", "source-v3.txt", "--rules", pack]).exits(1).stdout;
        assert!(
            findings.starts_with("source-v3.txt:8:16  any.report  error\n`size` is used"),
            "{findings}"
        );
    }
}

#[test]
fn a_pack_of_an_old_format_keeps_its_mutants_when_it_is_written_again() {
    let sandbox = Sandbox::copy_of("tests/matching/stored");
    sandbox.run(&["compile", "v2.mbc", "-o", "again.mbc"]).exits(0);
    let listing = sandbox.run(&["mutants", "source-v2.txt", "--json", "--rules", "again.mbc"]);
    assert_eq!(listing.exits(0).stdout, sandbox.read("v2.jsonl"));
}
