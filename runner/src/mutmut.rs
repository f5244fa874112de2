//! The settings of mutmut 2 and 3, from pyproject.toml or else setup.cfg.

use std::path::{Path, PathBuf};

use mbhmpi_project::config::{Section, ini_section, read_text, read_toml, strings};

use crate::RunError;

const HOOK: &str = "mutmut_config.py";

/// What a project has set for mutmut, by the names of our own settings.
pub(crate) struct MutmutSettings {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) skip_lines: Vec<String>,
    pub(crate) skip_operators: Vec<String>,
    pub(crate) dict_synonyms: Vec<String>,
    pub(crate) pytest_args: Vec<String>,
    pub(crate) test_command: Option<String>,
    pub(crate) type_check: Option<String>,
    pub(crate) hook: Option<PathBuf>,
}

pub(crate) fn settings_in(root: &Path) -> Result<MutmutSettings, RunError> {
    let table = match from_pyproject(&read_toml(&root.join("pyproject.toml"))?) {
        Some(table) => table,
        None => ini_section(&read_text(&root.join("setup.cfg"))?, "mutmut").unwrap_or_default(),
    };
    let items = |keys: &[&str]| -> Vec<String> {
        keys.iter().filter_map(|key| table.get(*key)).flatten().cloned().collect()
    };
    // mutmut 2 put commas between these.
    let words = |keys: &[&str]| -> Vec<String> {
        let items = items(keys);
        let words = items.iter().flat_map(|item| item.split(',')).map(str::trim);
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let excluded = words(&["paths_to_exclude"]).into_iter().flat_map(|name| {
        ["", "*/"].map(|before| ["", "/*"].map(|after| format!("{before}{name}{after}"))).concat()
    });
    let types = words(&["disable_mutation_types"]);
    let arguments = items(&["pytest_add_cli_args", "pytest_add_cli_args_test_selection"]);
    let paths = [words(&["source_paths"]), existing(root, words(&["paths_to_mutate"]))];
    let paths = paths.into_iter().find(|paths| !paths.is_empty()).unwrap_or_default();
    // mutmut 3 has no `runner`, so beside its own arguments one is left over from mutmut 2.
    let runner = items(&["runner"]).pop().filter(|_| arguments.is_empty());
    let (pytest_args, test_command) = match runner.as_deref().and_then(pytest_arguments) {
        Some(own) => (own, None),
        None => ([arguments, existing(root, words(&["tests_dir"]))].concat(), runner),
    };
    Ok(MutmutSettings {
        paths: paths.into_iter().map(PathBuf::from).collect(),
        include: items(&["only_mutate"]),
        exclude: items(&["do_not_mutate"]).into_iter().chain(excluded).collect(),
        skip_lines: items(&["do_not_mutate_patterns"]),
        skip_operators: types.iter().map(|name| operators_of(name)).collect(),
        dict_synonyms: words(&["dict_synonyms"]),
        pytest_args,
        test_command,
        type_check: shell_command(&items(&["type_check_command"])),
        hook: root.join(HOOK).is_file().then(|| HOOK.into()),
    })
}

/// As in mutmut 2, paths may also have `:` between them, and those that do not exist are dropped.
/// If none exists they all stay, for the error to name them.
fn existing(root: &Path, paths: Vec<String>) -> Vec<String> {
    // A test's id, such as `test_a.py::test_b`, is one path.
    let exists = |path: &&str| {
        path.split("::").next().is_some_and(|file| !file.is_empty() && root.join(file).exists())
    };
    let split = paths.iter().map(String::as_str).flat_map(|path| match exists(&path) {
        true => vec![path],
        false => path.split(':').map(str::trim).filter(exists).collect(),
    });
    let found: Vec<_> = split.map(str::to_owned).collect();
    if found.is_empty() { paths } else { found }
}

/// The arguments of a command that does nothing but run pytest, and so can use the forks.
fn pytest_arguments(command: &str) -> Option<Vec<String>> {
    let starts = ["pytest ", "python -m pytest ", "python3 -m pytest "];
    let command = format!("{command} ");
    let arguments = starts.iter().find_map(|start| command.strip_prefix(start))?;
    let needs_shell = arguments.contains(['&', '|', ';', '<', '>', '$', '`', '*', '?', '~']);
    shlex::split(arguments).filter(|_| !needs_shell)
}

/// A command from its words. In setup.cfg they may also stand on one line.
fn shell_command(words: &[String]) -> Option<String> {
    match words {
        [] => None,
        [line] => Some(line.clone()),
        _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

/// The entry of `skip_operators` for one of mutmut's types of mutation. The tags of std:classic are
/// mutmut 3's types, and mutmut 2 named some after the grammar instead. Its `fstring` needs no entry,
/// as no standard operator wraps an f-string.
fn operators_of(mutation_type: &str) -> String {
    match mutation_type {
        "and_test" | "or_test" => "any.swap_logic".into(),
        "expr_stmt" | "annassign" => "any.assign_nothing".into(),
        "decorator" => "def.drop_decorator".into(),
        "lambdef" => "tag:lambda".into(),
        _ => format!("tag:{}", mutation_type.replace(['.', '_'], "-")),
    }
}

fn from_pyproject(pyproject: &toml::Table) -> Option<Section> {
    let table = pyproject.get("tool")?.get("mutmut")?.as_table()?;
    let items = |value| strings(Some(value)).into_iter().map(str::to_owned).collect();
    Some(table.iter().map(|(key, value)| (key.clone(), items(value))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_pytest_command_becomes_arguments() {
        assert_eq!(pytest_arguments("python -m pytest -m 'not slow'").unwrap(), ["-m", "not slow"]);
        assert_eq!(pytest_arguments("pytest"), Some(Vec::new()));
        assert_eq!(pytest_arguments("pytest && mypy"), None);
        assert_eq!(pytest_arguments("pytest-3"), None);
    }
}
