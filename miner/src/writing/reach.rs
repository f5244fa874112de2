//! Keeps a mutant from spelling a name that its file cannot reach.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, is_builtin_name};

/// The names that a replacement reads, and that neither its pattern nor Python vouches for.
pub(super) fn unreached(pattern: &[Term], replacement: &[Term]) -> Vec<String> {
    let [matched, mut written] = [pattern, replacement].map(term::variables);
    written.retain(|name| !matched.contains(name) && !is_builtin_name(name));
    written.sort();
    written.dedup();
    written
}

/// Whether a replacement makes a variable of an attribute's name, as `$obj.$field` => `$field` does.
/// No condition could say that such a variable exists.
pub(super) fn frees_an_attribute(pattern: &[Term], replacement: &[Term]) -> bool {
    let is_attribute = |term: &&Term| term.kind() == Some(Kind::Attribute);
    let mut names = term::parts(pattern).filter(is_attribute).map(|term| &term.children()[1]);
    matches!(replacement, [only @ Term::Hole(_)] if names.any(|name| name == only))
}

/// The line that lets an example reach `names`.
pub(super) fn stand_ins(names: &[String]) -> String {
    let mut names = names.to_vec();
    names.sort();
    names.dedup();
    if names.is_empty() {
        String::new()
    } else {
        format!("from project import {}\n", names.join(", "))
    }
}
