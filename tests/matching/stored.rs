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
    for pack in ["v2.mbr", "v2.mbc"] {
        let listing =
            sandbox.run(&["mutants", "source-v2.txt", "--json", "--rules", pack]).exits(0);
        assert_eq!(listing.stdout, sandbox.read("v2.jsonl"), "{pack}");
    }
}
