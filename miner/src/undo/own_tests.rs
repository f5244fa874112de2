//! The tests that a fix came with.

use mbhmpi_python::{Kind, Node, Source};
use rustc_hash::FxHashSet;

use super::unit::{qualified_name, units};

/// The tests that one version of a file has added or changed since another, as `Class::test_name`.
pub fn changed_tests(before: Vec<u8>, after: Vec<u8>) -> Vec<String> {
    let [before, after] = [before, after].map(|code| Source::decode_unchecked(code).ok());
    let old: FxHashSet<_> =
        before.iter().flat_map(|file| units(file.tree())).map(Node::hash).collect();
    let is_changed_test = |unit: &Node<'_>| {
        unit.kind() == Kind::Def
            && unit.name().label().starts_with("test")
            && !old.contains(&unit.hash())
    };
    let tests = after.iter().flat_map(|file| units(file.tree())).filter(is_changed_test);
    tests.map(|test| qualified_name(test).replace('.', "::")).collect()
}
