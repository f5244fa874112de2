//! Which files of a change get faults, and on which lines.

use std::path::{Path, PathBuf};

use mbhmpi_python::Source;

use crate::paths::{is_linked, name_of, real_path};
use crate::{CleanFile, Focus, Lines};

/// The part of a change that the user chose.
pub struct Change<'a> {
    /// The directory that holds the files. For a range, it may hold another version of the project.
    pub root: &'a Path,
    /// Only the files at or below these count, unless there is none.
    pub paths: &'a [PathBuf],
    /// Whether a path is that of product code, and not of a test or the like.
    pub is_product: &'a dyn Fn(&str) -> bool,
}

impl Change<'_> {
    /// Tests and the like are left out, unless a path names them. A link is left out too: its
    /// lines are those of another file, which may be in the change already or outside the project.
    pub fn includes(&self, file: &Path) -> bool {
        let is_product = |path: &Path| (self.is_product)(&name_of(path));
        let is_chosen_by = |path: &PathBuf| match real_path(file).strip_prefix(real_path(path)) {
            Ok(rest) => rest.as_os_str().is_empty() || is_product(rest),
            Err(_) => false,
        };
        (self.paths.iter().any(is_chosen_by) || self.paths.is_empty() && is_product(file))
            && self.root.join(file).is_file()
            && !is_linked(self.root, file)
    }
}

impl CleanFile {
    /// A file whose faults go to these changed lines, and to the functions around them.
    pub fn of_change(path: &Path, source: Source, changed: Lines) -> Self {
        let focus = Focus::touching(source.tree(), &changed.0);
        Self { name: name_of(path), source, focus, changed: Some(changed) }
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
    use crate::testing::{source, write};

    #[test]
    fn tests_are_left_out_unless_a_path_names_them() {
        let root = tempfile::tempdir().unwrap();
        let files = ["a.py", "lib/b.py", "tests/c.py"];
        files.iter().for_each(|file| write(&root.path().join(file), ""));
        let included = |paths: &[&str]| {
            let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
            let is_product = |path: &str| !path.starts_with("tests/");
            let change = Change { root: root.path(), paths: &paths, is_product: &is_product };
            let all = files.into_iter().chain(["deleted.py"]);
            all.filter(|file| change.includes(file.as_ref())).collect::<Vec<_>>()
        };
        assert_eq!(included(&[]), ["a.py", "lib/b.py"]);
        assert_eq!(included(&["."]), ["a.py", "lib/b.py"]);
        assert_eq!(included(&["lib"]), ["lib/b.py"]);
        assert_eq!(included(&["a.py", "tests"]), ["a.py", "tests/c.py"]);
    }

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
