//! The settings of mutmut 2 and 3, from pyproject.toml or else setup.cfg.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::RunError;
use crate::text_file::read;

const HOOK: &str = "mutmut_config.py";

/// Each setting as a list of its items or lines.
type Table = BTreeMap<String, Vec<String>>;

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
    let table = match from_pyproject(&read(root, "pyproject.toml")?)? {
        Some(table) => table,
        None => from_setup_cfg(&read(root, "setup.cfg")?),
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
    let paths = [words(&["source_paths"]), words(&["paths_to_mutate"])];
    let paths = paths.into_iter().find(|paths| !paths.is_empty()).unwrap_or_default();
    // mutmut 3 has no `runner`, so beside its own arguments one is left over from mutmut 2.
    let runner = items(&["runner"]).pop().filter(|_| arguments.is_empty());
    let (pytest_args, test_command) = match runner.as_deref().and_then(pytest_arguments) {
        Some(own) => (own, None),
        None => ([arguments, words(&["tests_dir"])].concat(), runner),
    };
    Ok(MutmutSettings {
        paths: paths.into_iter().map(PathBuf::from).collect(),
        include: items(&["only_mutate"]),
        exclude: items(&["do_not_mutate"]).into_iter().chain(excluded).collect(),
        skip_lines: items(&["do_not_mutate_patterns"]),
        skip_operators: types.iter().map(|name| format!("tag:{}", tag_of(name))).collect(),
        dict_synonyms: words(&["dict_synonyms"]),
        pytest_args,
        test_command,
        type_check: shell_command(&items(&["type_check_command"])),
        hook: root.join(HOOK).is_file().then(|| HOOK.into()),
    })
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

/// The tag that std:classic gives to one of mutmut's types of mutation.
fn tag_of(mutation_type: &str) -> String {
    mutation_type.replace(['.', '_'], "-")
}

fn from_pyproject(text: &str) -> Result<Option<Table>, RunError> {
    let project: toml::Table =
        text.parse().map_err(|error| RunError::bad("pyproject.toml", error))?;
    let strings = |value: &toml::Value| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect()
    };
    let table = project.get("tool").and_then(|tool| tool.get("mutmut")?.as_table());
    Ok(table.map(|table| table.iter().map(|(key, value)| (key.clone(), strings(value))).collect()))
}

/// As Python's configparser reads it: an indented line goes on with the value above.
fn from_setup_cfg(text: &str) -> Table {
    let is_noise = |line: &&str| line.trim().is_empty() || line.trim().starts_with(['#', ';']);
    let lines = text.lines().filter(|line| !is_noise(line));
    let section = lines.skip_while(|line| !line.starts_with("[mutmut]")).skip(1);
    let (mut table, mut key) = (Table::new(), String::new());
    for mut line in section.take_while(|line| !line.starts_with('[')) {
        if let Some((name, value)) = line.split_once(['=', ':'])
            && (key.is_empty() || !line.starts_with([' ', '\t']))
        {
            (key, line) = (name.trim().to_lowercase(), value);
        }
        if !line.trim().is_empty() {
            table.entry(key.clone()).or_default().push(line.trim().replace("%%", "%"));
        }
    }
    table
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

    #[test]
    fn setup_cfg_values_run_over_indented_lines() {
        let text = "[a]\r\nrunner=no\r\n[mutmut]  # ours\r\n; note\r\nRunner: make x=1\r\n\r\n\
                    do_not_mutate=\r\n  a.py\r\n\tb=c.py\r\n[b]\r\nrunner=no";
        let table = from_setup_cfg(text);
        assert_eq!(table["runner"], ["make x=1"]);
        assert_eq!(table["do_not_mutate"], ["a.py", "b=c.py"]);
        assert_eq!(table.len(), 2);
    }
}
