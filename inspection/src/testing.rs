//! What the unit tests share.

use std::path::Path;

use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;

use crate::{CleanFile, Focus};

/// A function with one place for a fault.
pub(crate) const CHECK: &str =
    "def f(n):\n    if n < 1:\n        return 'low'\n    return 'fine'\n";

pub(crate) fn source(text: &str) -> Source {
    Source::from_text(text.into()).unwrap()
}

pub(crate) fn clean_file(name: &str, text: &str) -> CleanFile {
    CleanFile {
        name: name.into(),
        name_in_project: name.into(),
        source: source(text),
        focus: Focus::WholeFile,
        changed: None,
    }
}

/// Turns each `<` into `<=`.
pub(crate) fn matcher() -> Matcher {
    let rules = "operator any.loosen { `$a < $b` => `$a <= $b` }\n\
                 rule all { match k: _ apply any.* at k }\n";
    Matcher::new(vec![mbhmpi_compiler::compile("rules.mbr", rules).unwrap()])
}

pub(crate) fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

pub(crate) fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}
