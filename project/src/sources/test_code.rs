//! Telling tests, and the code that only serves them, from the product.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use toml::Table;

use super::Files;
use super::generated::regex;
use super::layout::Layout;
use super::pytest::Pytest;
use crate::names::{folders, is_test_file, is_test_folder, join, may_be_test_folder, split};

/// A folder with one of these words in its name is one of tests, if it holds any.
const FOLDER_WORDS: [&str; 6] = ["test", "tests", "testing", "spec", "specs", "e2e"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TestCode {
    /// A file that pytest collects tests from, or a conftest.py.
    Collected,
    /// Any other file that holds tests or stands among them.
    Likely,
    /// A file that has a test's name and holds none, and may be a helper or a script.
    Named,
}

pub(super) struct Tests<'f> {
    /// The settings of each project that has some, the innermost last.
    pub(super) settings: Vec<Pytest>,
    /// The files that are named as tests are, and are not in a folder such as `tests`.
    loose: BTreeMap<&'f str, TestCode>,
    /// The folders that their contents show to be those of tests.
    folders: BTreeSet<&'f str>,
}

impl<'f> Tests<'f> {
    pub(super) fn of(files: &'f Files, layout: &Layout<'f>) -> Self {
        let configured = layout.folders().filter_map(|folder| Pytest::configured_in(files, folder));
        let settings = [Pytest::new(files, "", &Table::new())].into_iter().chain(configured);
        let mut tests =
            Self { settings: settings.collect(), loose: BTreeMap::new(), folders: BTreeSet::new() };
        let loose: Vec<_> = files.names().filter(|name| !is_in_tests(name)).collect();
        let judge = |&name: &&'f str| Some((name, tests.judge(files, name)?));
        tests.loose = loose.par_iter().filter_map(judge).collect();

        let with_tests = tests.loose.iter().filter(|(_, kind)| **kind != TestCode::Named);
        let around: BTreeSet<_> = with_tests.flat_map(|(&name, _)| folders(name)).collect();
        let mut found: BTreeSet<_> =
            around.into_iter().filter(|folder| tests.is_suite(files, layout, folder)).collect();
        // At the top of a project, `test` or `testing` needs no more evidence than its name.
        let tops = layout.folders().flat_map(|project| {
            files
                .below(project)
                .filter_map(move |name| folders(name).find(|top| split(top).0 == project))
        });
        found.extend(
            tops.filter(|top| may_be_test_folder(split(top).1) && !layout.ships_any_in(top)),
        );
        Self { folders: found, ..tests }
    }

    pub(super) fn kind_of(&self, name: &str) -> Option<TestCode> {
        if is_in_tests(name) {
            let is_collected =
                split(name).1 == "conftest.py" || self.pytest_of(name).collects(name);
            return Some(if is_collected { TestCode::Collected } else { TestCode::Likely });
        }
        let is_among_tests = folders(name).any(|folder| self.folders.contains(folder));
        match self.loose.get(name) {
            Some(TestCode::Collected) => Some(TestCode::Collected),
            _ if is_among_tests => Some(TestCode::Likely),
            kind => kind.copied(),
        }
    }

    fn pytest_of(&self, name: &str) -> &Pytest {
        self.settings.iter().rfind(|pytest| pytest.governs(name)).unwrap_or(&self.settings[0])
    }

    fn judge(&self, files: &Files, name: &str) -> Option<TestCode> {
        static FRAMEWORK: LazyLock<Regex> = LazyLock::new(|| {
            let modules = r"pytest|unittest|doctest|hypothesis|(\w*\.)*(tests?|testing|test_\w+)";
            regex(&format!(r"(?m-u)^assert\b|^(from|import) ({modules})\b"))
        });
        let (pytest, (folder, file)) = (self.pytest_of(name), split(name));
        if file == "conftest.py" {
            return Some(TestCode::Collected);
        }
        if !is_test_file(file) && !pytest.collects(name) {
            return None;
        }
        let code = files.read(name);
        let text = String::from_utf8_lossy(&code);
        let lines =
            text.split(['\n', '\r']).map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
        let definitions: Vec<_> = lines.map(|line| line.trim_start_matches("async ")).collect();
        let defines = |keyword: &str| {
            let prefixes = pytest.prefixes.iter().map(String::as_str).chain(["def test"]);
            let mut prefixes = prefixes.filter(|prefix| prefix.starts_with(keyword));
            prefixes.any(|prefix| definitions.iter().any(|line| line.starts_with(prefix)))
        };
        if defines("def") {
            Some(if pytest.collects(name) { TestCode::Collected } else { TestCode::Likely })
        } else if !is_test_file(file) || folder.ends_with("management/commands") {
            // `python_files = *.py` makes no module a test, and Django runs a command by its name.
            None
        } else if defines("class") || FRAMEWORK.is_match(&code) || !files.is_package(folder) {
            Some(TestCode::Named)
        } else {
            None
        }
    }

    /// Whether a folder that holds tests holds nothing of the product.
    fn is_suite(&self, files: &Files, layout: &Layout<'_>, folder: &str) -> bool {
        let (parent, own_name) = split(folder);
        let words = own_name.to_lowercase();
        let is_named = words.split(['_', '-']).any(|word| FOLDER_WORDS.contains(&word));
        let is_testpath = || {
            self.settings.iter().any(|pytest| pytest.testpaths.iter().any(|path| path == folder))
        };
        let is_other_code = |name: &str| {
            !folders(name).any(|above| above == folder)
                && !is_in_tests(name)
                && !self.loose.contains_key(name)
                && layout.reason(name).is_none()
        };
        let is_shipped_package = layout.ships_any_in(folder) && !files.is_package(parent);
        let is_candidate = is_named && !is_shipped_package
            || is_testpath() && !layout.ships_any_in(folder) && files.names().any(is_other_code);
        // A module beside its own test, as cart.py is beside test_cart.py, is the product's.
        let has_own_module = |test: &str| {
            let (folder, file) = split(test);
            let module = file.trim_start_matches("test_").replace("_test.py", ".py");
            !is_test_file(&module) && module != file && files.get(&join(folder, &module)).is_some()
        };
        is_candidate
            && !layout.folders().any(|project| project == folder)
            && (may_be_test_folder(own_name)
                || !files
                    .below(folder)
                    .any(|name| has_own_module(name) || split(name).1 == "tests.py"))
    }
}

fn is_in_tests(name: &str) -> bool {
    split(name).0.split('/').any(is_test_folder)
}
