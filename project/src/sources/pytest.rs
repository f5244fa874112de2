//! Which files pytest collects, by its settings.

use globset::GlobSet;
use toml::{Table, Value};

use super::Files;
use super::workspace::path_globs;
use crate::config::{at, ini_section, read_text, read_toml, strings};
use crate::names::{below, folders, join};

/// The files that may hold pytest's settings, in its order, each with its section.
const CONFIGURATION: [(&str, &str); 8] = [
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];

pub(super) struct Pytest {
    folder: String,
    /// The files and folders that `testpaths` matches.
    pub(super) testpaths: Vec<String>,
    python_files: GlobSet,
    /// What the names of test functions and classes start with.
    pub(super) prefixes: Vec<String>,
    pub(super) pythonpath: Vec<String>,
}

impl Pytest {
    /// The settings in `folder`, if it has any.
    pub(super) fn configured_in(files: &Files, folder: &str) -> Option<Self> {
        let read = |&(file, section): &(&str, &str)| -> Option<Table> {
            let path = files.root.join(folder).join(file);
            if file.ends_with(".toml") {
                return at(&read_toml(&path).ok()?, section).and_then(Value::as_table).cloned();
            }
            let section = ini_section(&read_text(&path).ok()?, section)?;
            Some(section.into_iter().map(|(key, lines)| (key, lines.into())).collect())
        };
        CONFIGURATION.iter().find_map(read).map(|options| Self::new(files, folder, &options))
    }

    pub(super) fn new(files: &Files, folder: &str, options: &Table) -> Self {
        let words = |key: &str, default: &'static str| -> Vec<&str> {
            let values = options.get(key).map_or(vec![default], |value| strings(Some(value)));
            values.into_iter().flat_map(str::split_whitespace).collect()
        };
        let globs = path_globs(words("testpaths", "").into_iter().map(|path| join(folder, path)));
        let mut testpaths = Vec::new();
        for name in files.below(folder).take_while(|_| !globs.is_empty()) {
            testpaths.extend(folders(name).chain([name]).find(|path| globs.is_match(path)));
        }
        testpaths.dedup();
        let patterns = words("python_files", "test_*.py *_test.py").into_iter();
        let definitions =
            [("def", "python_functions", "test"), ("class", "python_classes", "Test")];
        let prefixes = definitions.into_iter().flat_map(|(keyword, key, default)| {
            let starts = words(key, default)
                .into_iter()
                .filter_map(|glob| glob.split(['*', '?', '[']).next());
            starts.filter(|start| !start.is_empty()).map(move |start| format!("{keyword} {start}"))
        });
        Self {
            folder: folder.to_owned(),
            testpaths: match words("testpaths", "").iter().any(|path| join("", path).is_empty()) {
                true => Vec::new(),
                false => testpaths.into_iter().map(str::to_owned).collect(),
            },
            python_files: path_globs(patterns.map(|pattern| format!("**/{pattern}"))),
            prefixes: prefixes.collect(),
            pythonpath: words("pythonpath", "").iter().map(|path| join(folder, path)).collect(),
        }
    }

    pub(super) fn governs(&self, name: &str) -> bool {
        below(name, &self.folder).is_some()
    }

    /// Whether pytest looks for tests in this file. With no `testpaths` it looks everywhere.
    pub(super) fn collects(&self, name: &str) -> bool {
        let is_searched = self.testpaths.is_empty()
            || self.testpaths.iter().any(|path| below(name, path).is_some());
        is_searched && self.python_files.is_match(name)
            || self.testpaths.iter().any(|path| path == name)
    }
}
