//! Which of a project's Python files are the code under test.

use std::path::Path;

use globset::{Glob, GlobSet, GlobSetBuilder};

use crate::{RunError, Settings};

/// Top-level folders and files that serve the project, and are not what its tests are about.
const AUXILIARY: [&str; 20] = [
    "bench",
    "benchmarks",
    "build",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "fabfile.py",
    "manage.py",
    "mutants",
    "mutmut_config.py",
    "noxfile.py",
    "scripts",
    "setup.py",
    "tasks.py",
    "test",
    "testing",
    "tools",
    "versioneer.py",
];

impl Settings {
    /// The files to mutate, out of the names of all that are in `paths`, or in the project.
    pub fn sources<'a>(&self, names: &[&'a str]) -> Result<Vec<&'a str>, RunError> {
        let (included, excluded) =
            (globs("include", &self.include)?, globs("exclude", &self.exclude)?);
        let mut sources = names.to_vec();
        sources
            .retain(|name| !Self::is_test(name) && self.hook.as_deref() != Some(Path::new(name)));
        if self.paths.is_empty() {
            let top = |name: &'a str| name.split('/').next().unwrap_or(name);
            if sources.iter().any(|name| top(name) == "src") {
                sources.retain(|name| top(name) == "src");
            } else if sources.iter().any(|name| !AUXILIARY.contains(&top(name))) {
                sources.retain(|name| !AUXILIARY.contains(&top(name)));
            }
        }
        sources.retain(|name| included.is_empty() || included.is_match(name));
        sources.retain(|name| !excluded.is_match(name));
        Ok(sources)
    }

    /// Whether this file is test code, by the usual names.
    pub fn is_test(name: &str) -> bool {
        let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
        file.starts_with("test_")
            || file.ends_with("_test.py")
            || ["conftest.py", "tests.py", "test.py"].contains(&file)
            || folders.split('/').any(|folder| folder == "tests")
    }
}

/// As in Python's `fnmatch`, a `*` also matches `/`.
fn globs(setting: &str, patterns: &[String]) -> Result<GlobSet, RunError> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./");
        set.add(Glob::new(pattern).map_err(|error| RunError::bad(setting, error))?);
    }
    set.build().map_err(|error| RunError::bad(setting, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_tells_the_code_from_the_rest() {
        let sources = |names: &[&'static str]| Settings::default().sources(names).unwrap();
        let rest = ["setup.py", "docs/conf.py", "test_a.py", "a/tests/helper.py", "conftest.py"];
        assert_eq!(sources(&[&rest[..], &["a/b.py", "c.py"]].concat()), ["a/b.py", "c.py"]);
        assert_eq!(sources(&["release.py", "src/a/testing.py"]), ["src/a/testing.py"]);
        assert_eq!(sources(&["tasks.py", "test_tasks.py"]), ["tasks.py"]);
    }
}
