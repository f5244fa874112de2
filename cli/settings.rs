//! `[tool.mbhmpi]` in a project's pyproject.toml.

use std::path::Path;

use miette::Result;
use serde::de::DeserializeOwned;

/// The settings that `T` names, or its defaults where there are none.
pub(crate) fn section<T: DeserializeOwned + Default>(root: &Path) -> Result<T> {
    mbhmpi_project::config::settings(root).map_err(crate::output::report)
}
