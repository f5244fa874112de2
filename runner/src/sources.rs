//! Which of a project's Python files are the code under test.

use std::path::Path;

use globset::{Glob, GlobSet, GlobSetBuilder};

use crate::{RunError, Settings, django};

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

    /// As [`Self::sources`], less what only a look at the project shows to be no source: Django's
    /// set-up, and other repositories, such as submodules, that `paths` does not name.
    pub fn sources_in(&self, root: &Path, names: &[String]) -> Result<Vec<String>, RunError> {
        let is_asked_for = |folder: &Path| {
            self.paths.iter().any(|path| path.strip_prefix(".").unwrap_or(path).starts_with(folder))
        };
        let is_foreign = |name: &str| {
            let mut folders = Path::new(name).ancestors().skip(1);
            folders.any(|folder| {
                folder != Path::new("")
                    && !is_asked_for(folder)
                    && root.join(folder).join(".git").exists()
            })
        };
        let own: Vec<_> =
            names.iter().map(String::as_str).filter(|name| !is_foreign(name)).collect();
        let mut sources = self.sources(&own)?;
        django::leave_out_set_up(root, &mut sources);
        Ok(sources.into_iter().map(str::to_owned).collect())
    }

    /// Of the Python files `found` at a path that the user named, those to mutate. A path that
    /// holds none of the project's `sources` is taken to hold more of them.
    pub fn sources_at(path: &Path, mut found: Vec<String>, sources: &[String]) -> Vec<String> {
        let held = sources.iter().filter(|name| Path::new(name).starts_with(path));
        let held: Vec<_> = held.cloned().collect();
        found.retain(|name| Path::new(name) == path || !Self::is_test(name));
        if held.is_empty() { found } else { held }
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

/// As in Python's `fnmatch`, a `*` also matches `/`. A directory stands for all that it holds.
fn globs(setting: &str, patterns: &[String]) -> Result<GlobSet, RunError> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        for pattern in [pattern, &format!("{pattern}/*")] {
            set.add(Glob::new(pattern).map_err(|error| RunError::bad(setting, error))?);
        }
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
