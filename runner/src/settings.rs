//! The top level of `[tool.mbhmpi]`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::RunError;
use crate::mutmut::{self, MutmutSettings};

/// The cap on a test process's memory, unless the user sets one or the clean tests need more.
pub(crate) const LEAST_MEMORY_CAP_MIB: u32 = 2048;

/// The settings of `run`. docs/testing.md describes each.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    pub paths: Vec<PathBuf>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub skip_lines: Vec<String>,
    pub skip_operators: Vec<String>,
    pub dict_synonyms: Vec<String>,
    pub rules: Vec<PathBuf>,
    pub mined_per_function: usize,
    pub python: Option<PathBuf>,
    pub pytest_args: Vec<String>,
    pub test_command: Option<String>,
    pub hook: Option<PathBuf>,
    pub jobs: Option<usize>,
    pub timeout_factor: f64,
    pub timeout_seconds: f64,
    pub memory_limit_mib: Option<u32>,
    pub ignore_failing: bool,
    /// Whether every test that kills a mutant is found, and not only the first.
    pub all_killers: bool,
    pub type_check: Option<String>,
    /// Further paths that the tests may write.
    pub writable: Vec<PathBuf>,
    /// Whether mutated code runs without the kernel's confinement.
    pub unconfined: bool,
    /// Other commands' tables.
    #[serde(rename = "mine")]
    _mine: IgnoredAny,
    #[serde(rename = "inspect")]
    _inspect: IgnoredAny,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            paths: Vec::new(),
            include: Vec::new(),
            exclude: Vec::new(),
            skip_lines: Vec::new(),
            skip_operators: Vec::new(),
            dict_synonyms: Vec::new(),
            rules: Vec::new(),
            mined_per_function: 4,
            python: None,
            pytest_args: Vec::new(),
            test_command: None,
            hook: None,
            jobs: None,
            timeout_factor: 3.0,
            timeout_seconds: 2.0,
            memory_limit_mib: None,
            ignore_failing: false,
            all_killers: false,
            type_check: None,
            writable: Vec::new(),
            unconfined: false,
            _mine: IgnoredAny,
            _inspect: IgnoredAny,
        }
    }
}

impl Settings {
    /// Checks these settings, and takes those that are not set from mutmut's.
    pub fn completed(mut self, root: &Path) -> Result<Self, RunError> {
        let refuse = |cause| Err(RunError::bad("pyproject.toml", cause));
        if !(1.0..=1e6).contains(&self.timeout_factor) {
            return refuse("timeout_factor must be from 1 to a million");
        }
        if !(0.0..=1e6).contains(&self.timeout_seconds) {
            return refuse("timeout_seconds must be from 0 to a million");
        }
        if self.jobs == Some(0) || self.memory_limit_mib.is_some_and(|limit| limit < 64) {
            return refuse("jobs must be at least 1, and memory_limit_mib at least 64");
        }
        self.fall_back_on(mutmut::settings_in(root)?);
        let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
        match self.dict_synonyms.iter().find(|name| !name.chars().all(is_part)) {
            Some(name) => Err(RunError::bad("dict_synonyms", format!("{name:?} is not a name"))),
            None => Ok(self),
        }
    }

    fn fall_back_on(&mut self, mutmut: MutmutSettings) {
        fn or<T>(setting: &mut Vec<T>, fallback: Vec<T>) {
            if setting.is_empty() {
                *setting = fallback;
            }
        }
        or(&mut self.paths, mutmut.paths);
        or(&mut self.include, mutmut.include);
        or(&mut self.exclude, mutmut.exclude);
        or(&mut self.skip_lines, mutmut.skip_lines);
        or(&mut self.skip_operators, mutmut.skip_operators);
        or(&mut self.dict_synonyms, mutmut.dict_synonyms);
        or(&mut self.pytest_args, mutmut.pytest_args);
        self.test_command = self.test_command.take().or(mutmut.test_command);
        self.type_check = self.type_check.take().or(mutmut.type_check);
        self.hook = self.hook.take().or(mutmut.hook);
    }
}
