//! The Python that runs the tests and its packages, in terms that hold on any machine.
//!
//! Nothing here depends on a path or a file's time, so that results stand when they are restored
//! beside a fresh virtualenv with the same packages.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::settings::LEAST_MEMORY_CAP_MIB;
use crate::{RunError, Settings};

/// Variables that change what Python or the test framework does.
const VARIABLES: [&str; 8] = [
    "DJANGO_SETTINGS_MODULE",
    "PYTEST_ADDOPTS",
    "PYTEST_PLUGINS",
    "PYTHONHASHSEED",
    "PYTHONPATH",
    "PYTHONWARNINGS",
    "PYTHONOPTIMIZE",
    "TZ",
];

/// Variables that say where and how a command was started, and that no test is taken to judge by.
const SESSION_VARIABLES: [&str; 26] = [
    "_",
    "COLUMNS",
    "HOME",
    "HOSTNAME",
    "LINES",
    "LOGNAME",
    "MBHMPI_PROFILE",
    "OLDPWD",
    "PATH",
    "PWD",
    "PYTEST_CURRENT_TEST",
    "PYTHONDONTWRITEBYTECODE",
    "SHELL",
    "SHLVL",
    "SSH_AUTH_SOCK",
    "TEMP",
    "TERM",
    "TMP",
    "TMPDIR",
    "USER",
    "VIRTUAL_ENV",
    "GITHUB_RUN_ID",
    "GITHUB_SHA",
    "GITHUB_OUTPUT",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_TOKEN",
];

/// Raised when a fault in giving verdicts is mended, so that none from before stands.
const REVISION: u32 = 2;

/// A start-up file may print, so the answer has a NUL before each of its parts and after the last.
const QUESTION: &str = "import sys; sys.stdout.buffer.write('\\0'.join(['', \
    ascii((sys.implementation.name, sys.version_info[:3], sys.platform)), *sys.path, '']\
    ).encode('utf-8', 'replace'))";

pub(crate) struct Environment {
    root: PathBuf,
    /// The entries of `sys.path` that hold installed packages.
    libraries: Vec<PathBuf>,
    /// All that every verdict depends on: the settings, the variables, Python and its packages.
    pub(crate) description: String,
}

impl Environment {
    pub(crate) fn of(root: &Path, python: &Path, settings: &Settings) -> Result<Self, RunError> {
        let mut command = Command::new(python);
        command.args(["-B", "-c", QUESTION]).current_dir(root).stdin(Stdio::null());
        let output = command.output().map_err(RunError::at(python))?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let [_, version, search_path @ .., _] = &answer.split('\0').collect::<Vec<_>>()[..] else {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(RunError::bad(python.display(), format!("it does not start\n{cause}")));
        };
        let installed = search_path.iter().filter(|entry| !entry.is_empty()).map(PathBuf::from);
        let installed = installed.filter(|entry| is_site(entry) || !entry.starts_with(root));
        let installed = installed.map(|entry| (packages_in(&entry), entry));
        let (packages, libraries): (Vec<_>, Vec<_>) =
            installed.filter(|(packages, _)| !packages.is_empty()).unzip();
        let packages = packages.into_iter().flatten().collect::<BTreeSet<_>>();

        let memory = settings.memory_limit_mib.unwrap_or(LEAST_MEMORY_CAP_MIB);
        let limits = (settings.timeout_factor, settings.timeout_seconds, memory);
        let tests = (&settings.test_command, &settings.pytest_args, settings.ignore_failing);
        let variables = VARIABLES.map(std::env::var_os);
        let mut options = format!("{:?}", (tests, limits, variables));
        if root.parent().is_some() {
            options = options.replace(&*root.to_string_lossy(), ".");
        }
        let description =
            format!("{} {REVISION} {version} {options} {packages:?}", env!("CARGO_PKG_VERSION"));
        Ok(Self { root: root.to_owned(), libraries, description })
    }

    /// The input that stands for a module which the tests import from outside the project, if any
    /// is needed beside the description.
    pub(crate) fn input_for(&self, module: &Path) -> Option<String> {
        // An editable install's finder holds paths, and no behaviour.
        let is_finder = module.file_name()?.to_string_lossy().starts_with("__editable__");
        if is_finder || module.is_dir() {
            return None;
        }
        let below = self.libraries.iter().filter_map(|library| module.strip_prefix(library).ok());
        if let Some(name) = below.min_by_key(|name| name.as_os_str().len()) {
            return Some(format!("installed:{}", name.display()));
        }
        // Another project of the same repository moves with this one.
        let in_repository = mbhmpi_project::repository_top(&self.root).and_then(|top| {
            let up = self.root.strip_prefix(top).ok()?.iter().map(|_| Path::new(".."));
            Some(up.chain([module.strip_prefix(top).ok()?]).collect::<PathBuf>())
        });
        let module = in_repository.as_deref().unwrap_or(module);
        Some(format!("outside:{}", module.display()))
    }

    /// What a test that reads this variable depends on.
    pub(crate) fn variable(&self, name: &str) -> Vec<u8> {
        let value = std::env::var_os(name).filter(|_| !SESSION_VARIABLES.contains(&name));
        let root = self.root.parent().map(|_| self.root.to_string_lossy());
        let text =
            value.map(|value| format!("{name}={}\0", value.to_string_lossy())).unwrap_or_default();
        root.map_or(text.clone(), |root| text.replace(&*root, ".")).into_bytes()
    }

    /// Where Python would find the installed file of this name.
    pub(crate) fn find_installed(&self, name: &str) -> Option<PathBuf> {
        self.libraries.iter().map(|library| library.join(name)).find(|path| path.is_file())
    }
}

fn is_site(directory: &Path) -> bool {
    directory.ends_with("site-packages") || directory.ends_with("dist-packages")
}

/// The names and versions of what is installed in a directory of `sys.path`.
fn packages_in(directory: &Path) -> Vec<String> {
    let name_of = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let is_metadata = name.ends_with(".dist-info") || name.ends_with(".egg-info");
        let package = name.split('-').next()?;
        // The installer, and what it adds to find things, differ between equal environments.
        let is_plumbing =
            package == "pip" || name.starts_with(['.', '_']) || name.ends_with(".pth");
        if is_plumbing || !is_metadata && !is_site(directory) {
            return None;
        }
        // The version of a package that is installed from its directory may name the commit.
        let origin = fs::read_to_string(entry.path().join("direct_url.json")).unwrap_or_default();
        Some(if origin.contains("\"dir_info\"") { package.to_owned() } else { name })
    };
    fs::read_dir(directory).into_iter().flatten().flatten().filter_map(name_of).collect()
}
