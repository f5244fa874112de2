//! How much a test has to do with a mutant's code, going by their names.

use std::cmp::Reverse;

use mbhmpi_python::{Node, Source};
use mbhmpi_runtime::Mutation;
use rustc_hash::FxHashMap;

use crate::places::line_of;

/// A word this short is part of too many others.
const SHORTEST_WORD: usize = 3;

/// The words in the names of a mutant's function, of the definitions around that, and of its module.
pub(crate) struct Nearness(Vec<Vec<String>>);

impl Nearness {
    pub(crate) fn to(mutant: &Mutation, source: &Source) -> Self {
        let definitions = line_of(source.tree(), mutant).ancestors().filter_map(Node::defined_name);
        let path = mutant.file.trim_end_matches(".py").trim_end_matches("/__init__");
        // No test is named after `__init__` or `__call__`.
        let names = definitions.chain(path.rsplit('/').next()).filter(|name| !name.ends_with("__"));
        Self(names.map(words).collect())
    }

    /// Puts the nearest of these ids first, and one case of each test before a second of any.
    pub(crate) fn sort(&self, tests: &mut [String]) {
        let mut firsts = FxHashMap::default();
        for test in tests.iter() {
            firsts.entry(without_parameters(test).to_owned()).or_insert_with(|| test.clone());
        }
        tests.sort_by_cached_key(|test| {
            (firsts[without_parameters(test)] != *test, Reverse(self.of(test)))
        });
    }

    /// For each name, innermost first, how many of its words the test's id has. More is nearer.
    pub(crate) fn of(&self, test: &str) -> Vec<usize> {
        let id = without_parameters(test).to_lowercase();
        let shared = |words: &Vec<String>| words.iter().filter(|word| id.contains(*word)).count();
        self.0.iter().map(shared).collect()
    }
}

fn without_parameters(test: &str) -> &str {
    test.split('[').next().unwrap_or(test)
}

/// The words of a name in snake case or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (previous, letter) in std::iter::once('_').chain(name.chars()).zip(name.chars()) {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some('_'));
        spaced.extend(letter.to_lowercase());
    }
    spaced.split('_').filter(|word| word.len() >= SHORTEST_WORD).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_of_the_function_is_nearer_than_one_of_its_class() {
        let nearness = Nearness(["do_total", "ShoppingCart"].map(words).into());
        let tests = ["test_a.py::test_b[total]", "test_cart.py::test_b", "test_a.py::test_totals"];
        assert!(tests.map(|test| nearness.of(test)).is_sorted_by(|a, b| a < b));
        let mut cases = ["test_a", "test_total[1]", "test_total[2]"].map(String::from);
        nearness.sort(&mut cases);
        assert_eq!(cases, ["test_total[1]", "test_a", "test_total[2]"]);
    }
}
