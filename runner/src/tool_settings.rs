//! The parts of a project's settings files that can bear on a test run.
//!
//! These files are shared with tools that build, lint or release. A tool's table or section counts
//! only if the baseline loaded a package of that name. A test that reads a file rests on all of it.

use std::collections::BTreeSet;

const SHARED_INI_FILES: [&str; 2] = ["setup.cfg", "tox.ini"];
const WHOLE_FILES: [&str; 5] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", ".coveragerc"];

/// The tools that these modules belong to, with commas between. A tool is known by the first word of
/// its name, and `pytest_env` may also read `[tool.env]`.
pub(crate) fn tools_of<'m>(modules: impl Iterator<Item = &'m str>) -> String {
    let names = modules.flat_map(|module| match module.strip_prefix("pytest_") {
        // pytest-cov is switched off in the baseline, and so may not load coverage.
        Some("cov") => [module, "coverage"],
        plugin => [module, plugin.unwrap_or(module)],
    });
    Vec::from_iter(names.filter_map(first_word).collect::<BTreeSet<_>>()).join(",")
}

/// The settings of the `tools` that [`tools_of`] gave. `read` gives a file's bytes.
pub(crate) fn of_tools(tools: &str, read: impl Fn(&str) -> Vec<u8>) -> Vec<u8> {
    let tools: BTreeSet<_> = tools.split(',').collect();
    let is_loaded = |name: &str| first_word(name).is_some_and(|word| tools.contains(&*word));
    let tables = tables_of(&read("pyproject.toml"), is_loaded);
    let sections = SHARED_INI_FILES.map(|file| sections_of(&read(file), is_loaded));
    format!("{tables:?} {sections:?} {:?}", WHOLE_FILES.map(read)).into_bytes()
}

/// A pyproject.toml without `[tool.mbhmpi]`.
pub(crate) fn without_ours(pyproject: Vec<u8>) -> Vec<u8> {
    let Ok(mut kept) = String::from_utf8_lossy(&pyproject).parse::<toml::Table>() else {
        return pyproject;
    };
    if let toml::Value::Table(tools) = kept.entry("tool").or_insert(toml::Table::new().into()) {
        tools.remove("mbhmpi");
    }
    kept.to_string().into_bytes()
}

fn first_word(name: &str) -> Option<String> {
    name.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).map(str::to_lowercase)
}

/// A file that is absent or no TOML has none. pytest refuses the latter in the baseline.
fn tables_of(pyproject: &[u8], is_kept: impl Fn(&str) -> bool) -> String {
    let mut whole: toml::Table = String::from_utf8_lossy(pyproject).parse().unwrap_or_default();
    let Some(toml::Value::Table(mut tools)) = whole.remove("tool") else { return String::new() };
    tools.retain(|name, _| is_kept(name));
    tools.to_string()
}

fn sections_of(ini: &[u8], is_kept: impl Fn(&str) -> bool) -> String {
    let mut is_inside = false;
    let keeps = |line: &&str| {
        if let Some(name) = line.strip_prefix('[') {
            is_inside = is_kept(name.strip_prefix("tool:").unwrap_or(name));
        }
        is_inside
    };
    let text = String::from_utf8_lossy(ini);
    text.trim_start_matches('\u{feff}').lines().filter(keeps).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_settings_of_a_loaded_package_count() {
        let modules = ["_pytest.main", "py", "pytest_cov", "pytest_env", "inline_snapshot"];
        let tools = tools_of(modules.into_iter());
        let settings = |file: &str, text: &str| {
            of_tools(&tools, |name| if name == file { text.into() } else { Vec::new() })
        };
        for (file, header, counts) in [
            ("pyproject.toml", "tool.pytest.ini_options", true),
            ("pyproject.toml", "tool.pytest_env", true),
            ("pyproject.toml", "tool.env", true),
            ("pyproject.toml", "tool.inline-snapshot", true),
            ("pyproject.toml", "tool.coverage.report", true),
            ("pyproject.toml", "tool.pyright", false),
            ("pyproject.toml", "tool.gha-update", false),
            ("pyproject.toml", "project", false),
            ("setup.cfg", "tool:pytest", true),
            ("setup.cfg", "coverage:run", true),
            ("setup.cfg", "options.extras_require", false),
            ("tox.ini", "pytest", true),
            ("tox.ini", "testenv:docs", false),
            (".coveragerc", "run", true),
        ] {
            let differs = settings(file, &format!("[{header}]\nkey = 1\n")) != settings(file, "");
            assert_eq!(differs, counts, "{header}");
        }
    }
}
