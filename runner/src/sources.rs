//! Which of a project's Python files a run mutates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mbhmpi_project::config::ConfigError;
use mbhmpi_project::names::{self, name_of};
use mbhmpi_project::{Overrides, Reason, Sources};

use crate::{RunError, Settings, interpreter};

impl From<ConfigError> for RunError {
    fn from(error: ConfigError) -> Self {
        Self::bad(error.place, error.cause)
    }
}

impl Settings {
    /// The sources of the project at `root`, with any further code at the paths in `asked`.
    pub fn sources(&self, root: &Path, asked: &[PathBuf]) -> Result<Sources, RunError> {
        let (include, exclude) = (self.include.clone(), self.exclude.clone());
        let mut sources =
            Sources::find(root, &Overrides { paths: self.paths.clone(), include, exclude })?;
        let hook = self.hook.as_deref().map(name_of);
        sources.exclude(|name| hook.as_deref() == Some(name));
        for path in asked.iter().filter(|path| !path.as_os_str().is_empty()) {
            sources.bring_in(&name_of(path), Reason::Generated);
        }
        Ok(sources)
    }

    /// Whether this file is test code, by the usual names.
    pub fn is_test(name: &str) -> bool {
        names::is_test(name)
    }

    /// For each of `sources` that Python would not import, the extension module that it takes instead.
    pub fn compiled_modules(
        &self,
        root: &Path,
        sources: &[&str],
    ) -> Result<BTreeMap<String, String>, RunError> {
        let folders: BTreeSet<_> =
            sources.iter().filter_map(|name| Path::new(name).parent()).collect();
        let entries =
            folders.iter().flat_map(|folder| root.join(folder).read_dir()).flatten().flatten();
        let is_compiled = |path: PathBuf| {
            path.extension().is_some_and(|ending| ending == "so" || ending == "pyd")
        };
        if !entries.map(|entry| entry.path()).any(is_compiled) {
            return Ok(BTreeMap::new());
        }
        let suffixes =
            extension_suffixes(&interpreter::choose(root, self.python.as_deref())?.path)?;
        let compiled = |name: &&str| {
            let stem = name.strip_suffix(".py")?;
            let mut modules = suffixes.iter().map(|suffix| format!("{stem}{suffix}"));
            Some((name.to_string(), modules.find(|module| root.join(module).is_file())?))
        };
        Ok(sources.iter().filter_map(compiled).collect())
    }
}

/// The endings of the extension modules that `python` loads. One for another version hides nothing.
fn extension_suffixes(python: &Path) -> Result<Vec<String>, RunError> {
    let script = "import importlib.machinery as m; print(*m.EXTENSION_SUFFIXES)";
    let output = Command::new(python).args(["-Ic", script]).stdin(Stdio::null()).output();
    let printed = output.map_err(RunError::at(python))?.stdout;
    Ok(String::from_utf8_lossy(&printed).split_whitespace().map(str::to_owned).collect())
}
