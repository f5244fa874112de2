//! Finding the Python that the project's tests run on.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use mbhmpi_project::enclosing_workspaces;

use crate::RunError;

const NAMES: [&str; 3] = ["python3", "python", "python.exe"];
const VIRTUALENVS: [&str; 4] = [".venv", "venv", "env", ".env"];

/// A Python, and why it was chosen. It is shown as `PATH (why)`.
#[derive(Clone, Debug)]
pub(crate) struct Interpreter {
    pub(crate) path: PathBuf,
    pub(crate) why: &'static str,
}

impl fmt::Display for Interpreter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.path.display(), self.why)
    }
}

/// The Python that was asked for, or else the first that is found in the order of the reasons below.
pub(crate) fn choose(root: &Path, asked: Option<&Path>) -> Result<Interpreter, RunError> {
    let root = root.canonicalize().map_err(RunError::at(root))?;
    let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    if let Some(asked) = asked {
        let places = [&root].into_iter().chain(&on_path);
        let found = places.map(|place| place.join(asked)).find(|python| python.is_file());
        let path =
            found.ok_or_else(|| RunError::bad(asked.display(), "there is no such Python"))?;
        return Ok(Interpreter { path, why: "named by --python or the setting `python`" });
    }
    let programs = |home: PathBuf| ["bin", "Scripts"].map(|name| home.join(name));
    let in_virtualenvs =
        |folder: &Path| VIRTUALENVS.map(|name| programs(folder.join(name))).concat();
    let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().flat_map(programs);
    let shared = enclosing_workspaces(&root).flat_map(in_virtualenvs);
    let places = [
        ("of the active virtualenv", active.collect()),
        ("of the project's virtualenv", in_virtualenvs(&root)),
        ("of the workspace's virtualenv", shared.collect()),
        ("the first on PATH, as no virtualenv was found", on_path),
    ];
    let first = |(why, folders): (_, Vec<PathBuf>)| {
        let mut pythons =
            folders.iter().flat_map(|folder| NAMES.map(|name| root.join(folder).join(name)));
        Some(Interpreter { path: pythons.find(|python| python.is_file())?, why })
    };
    places.into_iter().find_map(first).ok_or(RunError::NoPython)
}
