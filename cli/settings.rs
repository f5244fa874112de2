//! `[tool.mbhmpi]` in a project's pyproject.toml.

use std::io::ErrorKind;
use std::path::Path;

use miette::{Result, miette};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::files::name_of;
use crate::output::inert;

#[derive(Deserialize)]
struct Project<T> {
    tool: Option<Tools<T>>,
}

#[derive(Deserialize)]
struct Tools<T> {
    mbhmpi: Option<T>,
}

/// The settings that `T` names, or its defaults where there are none.
pub(crate) fn section<T: DeserializeOwned + Default>(root: &Path) -> Result<T> {
    let path = root.join("pyproject.toml");
    if !path.exists() {
        return Ok(T::default());
    }
    let refuse = |error: &dyn std::error::Error| {
        miette!("{}", inert(format!("{}: {error}", name_of(&path)).trim_end()))
    };
    let text = std::fs::read_to_string(&path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => miette!("{}: it must be saved as UTF-8", name_of(&path)),
        _ => refuse(&error),
    })?;
    let project: Project<T> = toml::from_str(&text).map_err(|error| refuse(&error))?;
    Ok(project.tool.and_then(|tools| tools.mbhmpi).unwrap_or_default())
}
