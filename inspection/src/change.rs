//! Which lines of a changed file get faults.

use std::path::Path;

use mbhmpi_python::Source;

use crate::paths::name_of;
use crate::{CleanFile, Focus, Lines};

impl CleanFile {
    /// A file whose faults go to these changed lines, and to the functions around them.
    pub fn of_change(path: &Path, source: Source, changed: Lines) -> Self {
        let focus = Focus::touching(source.tree(), &changed.0);
        Self {
            name: name_of(path),
            name_in_project: name_of(path),
            source,
            focus,
            changed: Some(changed),
        }
    }

    /// The same for lines of the file as it was at the end of a range, with the bytes `at_end`. If
    /// those are no Python, no line counts as changed.
    pub fn of_range(path: &Path, source: Source, changed: &Lines, at_end: Vec<u8>) -> Self {
        let moved = Source::decode(at_end).map(|at_end| changed.moved(&at_end, &source));
        Self::of_change(path, source, moved.unwrap_or(Lines(Vec::new())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::source;

    #[test]
    fn the_lines_of_a_range_follow_later_edits() {
        let at_end = "def f():\n    return 1\ndef g():\n    return 2\n";
        let (path, lines) = (Path::new("a.py"), Lines(vec![4..=4]));
        let now = source(&format!("import os\nimport re\n{at_end}"));
        let file = CleanFile::of_range(path, now.clone(), &lines, at_end.into());
        assert_eq!(file.changed.unwrap().0, [6..=6]);
        assert_eq!(file.focus, Focus::Only { definitions: vec!["g".into()], statements: vec![] });
        assert_eq!(CleanFile::of_range(path, now, &lines, "(".into()).changed.unwrap().0, []);
    }
}
