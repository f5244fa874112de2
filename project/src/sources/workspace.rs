//! The other projects that a pyproject.toml counts as its parts.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use toml::{Table, Value};

use crate::config::{at, elements, read_toml, strings};
use crate::names::join;

/// The folders of a workspace's members, and of the dependencies that are given by their paths.
pub(crate) struct Members {
    included: GlobSet,
    excluded: GlobSet,
}

impl Members {
    pub(crate) fn listed_in(folder: &Path) -> Self {
        Self::of(&read_toml(&folder.join("pyproject.toml")).unwrap_or_default())
    }

    pub(super) fn of(pyproject: &Table) -> Self {
        let values_at = |path| at(pyproject, path).and_then(Value::as_table).into_iter().flatten();
        let environments = values_at("tool.hatch.envs").map(|(_, environment)| environment);
        let tools =
            ["tool.uv", "tool.pdm", "tool.rye"].into_iter().filter_map(|path| at(pyproject, path));
        let workspaces: Vec<_> =
            tools.chain(environments).filter_map(|tool| tool.get("workspace")).collect();
        let listed =
            |key| workspaces.iter().flat_map(move |workspace| elements(workspace.get(key)));
        let members =
            listed("members").filter_map(|member| member.get("path").unwrap_or(member).as_str());
        let dependencies =
            values_at("tool.uv.sources").chain(values_at("tool.poetry.dependencies"));
        let paths = dependencies.flat_map(|(_, dependency)| strings(dependency.get("path")));
        Self {
            included: path_globs(members.chain(paths)),
            excluded: path_globs(listed("exclude").filter_map(Value::as_str)),
        }
    }

    pub(crate) fn has(&self, folder: &str) -> bool {
        self.included.is_match(folder) && !self.excluded.is_match(folder)
    }
}

/// Globs in which a `*` stops at `/`. A malformed one is for its own tool to refuse.
pub(super) fn path_globs(patterns: impl Iterator<Item = impl AsRef<str>>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.map(|pattern| join("", pattern.as_ref())) {
        if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}
