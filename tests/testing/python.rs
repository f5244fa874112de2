//! The Python that the sample projects run on: a virtualenv that the first test to need it makes,
//! or the one that `MBHMPI_TEST_VIRTUALENV` names.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Outcome, in_repository};

const REQUIREMENTS: &str = "tests/testing/requirements.txt";
const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(home) = env::var_os("MBHMPI_TEST_VIRTUALENV") {
        return home.into();
    }
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    fs::create_dir_all(&home).unwrap();
    // Under cargo-nextest, each test is a process.
    let lock = File::create(home.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let (wanted, installed) = (in_repository(REQUIREMENTS), home.join("installed.txt"));
    if fs::read(&installed).ok() != fs::read(&wanted).ok() {
        Outcome::of(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&home)).exits(0);
        let mut pip = Command::new(home.join(SCRIPTS).join("python"));
        Outcome::of(pip.args(["-m", "pip", "install", "--requirement"]).arg(&wanted)).exits(0);
        fs::copy(wanted, installed).unwrap();
    }
    home
});

/// What activating the virtualenv sets, and no plugin that a sample project does not ask for.
pub(crate) fn variables() -> Vec<(&'static str, OsString)> {
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([HOME.join(SCRIPTS)].into_iter().chain(env::split_paths(&path)));
    vec![
        ("VIRTUAL_ENV", HOME.clone().into()),
        ("PATH", path.unwrap()),
        ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1".into()),
    ]
}

pub(super) fn command(arguments: &[&str]) -> Command {
    let mut python = Command::new(HOME.join(SCRIPTS).join("python"));
    python.args(arguments).envs(variables());
    python
}
