//! Finding the Python that the project's tests run on.

use std::env;
use std::path::{Path, PathBuf};

use crate::RunError;

const NAMES: [&str; 3] = ["python3", "python", "python.exe"];

/// The one that was asked for; or the active virtualenv's, the project's own, or the first on PATH.
pub(crate) fn find(root: &Path, asked: Option<&Path>) -> Result<PathBuf, RunError> {
    let path = env::var_os("PATH").unwrap_or_default();
    if let Some(asked) = asked {
        let places = [root.to_owned()].into_iter().chain(env::split_paths(&path));
        let found = places.map(|place| place.join(asked)).find(|python| python.is_file());
        return found.ok_or_else(|| RunError::bad(asked.display(), "there is no such Python"));
    }
    let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let local = [".venv", "venv", "env", ".env"].map(|name| root.join(name));
    let environments = active.into_iter().chain(local);
    let folders = environments.flat_map(|home| ["bin", "Scripts"].map(|name| home.join(name)));
    let mut candidates = (folders.chain(env::split_paths(&path)))
        .flat_map(|folder| NAMES.map(|name| root.join(&folder).join(name)));
    candidates.find(|python| python.is_file()).ok_or(RunError::NoPython)
}
