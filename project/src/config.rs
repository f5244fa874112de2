//! Reading a project's files of settings, none of which it needs to have.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

#[derive(Debug, thiserror::Error)]
#[error("{place}: {}", cause.trim_end())]
pub struct ConfigError {
    /// A file, or a setting.
    pub place: String,
    pub cause: String,
}

impl ConfigError {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }

    fn in_file(path: &Path, cause: impl ToString) -> Self {
        Self::new(path.strip_prefix(".").unwrap_or(path).display(), cause)
    }
}

/// The keys of `[tool.mbhmpi]` that `T` names, or its defaults where there is no such table.
pub fn settings<T: DeserializeOwned + Default>(root: &Path) -> Result<T, ConfigError> {
    #[derive(Deserialize)]
    struct Pyproject<T> {
        tool: Option<Tools<T>>,
    }
    #[derive(Deserialize)]
    struct Tools<T> {
        mbhmpi: Option<T>,
    }
    let pyproject: Pyproject<T> = read_toml(&root.join("pyproject.toml"))?;
    Ok(pyproject.tool.and_then(|tools| tools.mbhmpi).unwrap_or_default())
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, ConfigError> {
    toml::from_str(&read_text(path)?).map_err(|error| ConfigError::in_file(path, error))
}

/// A file's text without a byte order mark. It is empty if there is no such file.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(error) => match error.kind() {
            ErrorKind::NotFound => Ok(String::new()),
            ErrorKind::InvalidData => Err(ConfigError::in_file(path, "it must be saved as UTF-8")),
            _ => Err(ConfigError::in_file(path, error)),
        },
    }
}

/// Each key of an INI section, with the lines of its value.
pub type Section = BTreeMap<String, Vec<String>>;

/// A section as Python's configparser reads it: a line that is indented further than its key goes
/// on with the value.
pub fn ini_section(text: &str, name: &str) -> Option<Section> {
    let is_noise = |line: &&str| line.trim().is_empty() || line.trim().starts_with(['#', ';']);
    let header = format!("[{name}]");
    let mut lines = text.lines().filter(|line| !is_noise(line));
    lines.find(|line| line.starts_with(&header))?;
    let (mut section, mut key, mut key_indent) = (Section::new(), String::new(), usize::MAX);
    for mut line in lines.take_while(|line| !line.starts_with('[')) {
        let indent = line.len() - line.trim_start().len();
        if let Some((name, value)) = line.split_once(['=', ':']).filter(|_| indent <= key_indent) {
            (key, key_indent, line) = (name.trim().to_lowercase(), indent, value);
        }
        if !line.trim().is_empty() {
            section.entry(key.clone()).or_default().push(line.trim().replace("%%", "%"));
        }
    }
    Some(section)
}

/// The value at a dotted path of keys.
pub(crate) fn at<'t>(table: &'t Table, path: &str) -> Option<&'t Value> {
    let mut keys = path.split('.');
    let first = table.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

/// The elements of an array. Any other value stands for an array of one.
pub(crate) fn elements(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

/// The strings of an array, or a lone string.
pub fn strings(value: Option<&Value>) -> Vec<&str> {
    elements(value).iter().filter_map(Value::as_str).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_ini_value_runs_over_indented_lines() {
        let text = "[a]\r\nrunner=no\r\n[mutmut]  # ours\r\n; note\r\nRunner: make x=1\r\n\r\n\
                    do_not_mutate=\r\n  a.py\r\n\tb=c.py\r\n[b]\r\n  one=1\r\n  two=2";
        let section = super::ini_section(text, "mutmut").unwrap();
        assert_eq!(section["runner"], ["make x=1"]);
        assert_eq!(section["do_not_mutate"], ["a.py", "b=c.py"]);
        assert_eq!(section.len(), 2);
        assert_eq!(super::ini_section(text, "b").unwrap()["two"], ["2"]);
        assert_eq!(super::ini_section(text, "c"), None);
    }
}
