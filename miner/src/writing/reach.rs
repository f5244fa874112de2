//! Keeps a mutant from spelling a name that its file cannot reach.

use mbhmpi_python::is_builtin_name;

use crate::term::{self, Term};

/// The names that a replacement reads, and that neither its pattern nor Python vouches for.
pub(super) fn unreached(pattern: &[Term], replacement: &[Term]) -> Vec<String> {
    let [matched, mut written] = [pattern, replacement].map(|side| {
        let mut heads = Vec::new();
        term::with_variables(side, &mut |words| {
            heads.push(words[0].to_owned());
            None
        });
        heads
    });
    written.retain(|name| !matched.contains(name) && !is_builtin_name(name));
    written.sort();
    written.dedup();
    written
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
