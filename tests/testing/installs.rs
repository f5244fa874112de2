//! Projects that their tests find through a virtualenv.

use super::{project, python, statuses};
use crate::sandbox::{Outcome, Sandbox};

const FILES: &str = "
--- src/app/__init__.py
def fee():
    return 100
def shout():
    print(200)
--- tests/test_app.py
import app, subprocess, sys
def test_fee(): assert app.fee() == 100
def test_child():
    command = [sys.executable, '-Ic', 'import app; app.shout()']
    assert subprocess.check_output(command, cwd='/', env={}) == b'200\\n'";

/// Makes `.venv`, which sees the packages of the tests' own Python, and gives its site-packages.
fn local_virtualenv(sandbox: &Sandbox) -> String {
    let script = "import glob, site, venv
venv.create('.venv', symlinks=True)
[own] = glob.glob('.venv/lib/*/site-packages')
open(own + '/outer.pth', 'w').write('\\n'.join(site.getsitepackages()))
print(own, end='')";
    Outcome::of(python::command(&["-c", script]).current_dir(sandbox.path(""))).exits(0).stdout
}

fn run(sandbox: &Sandbox) -> Outcome {
    Outcome::of(sandbox.command(&["run", "--rules", "few.mbr"]).env_remove("VIRTUAL_ENV"))
}

#[test]
fn an_editable_install_by_path_leads_to_the_mutant() {
    let sandbox = project(FILES);
    let site = local_virtualenv(&sandbox);
    sandbox.write(format!("{site}/app.pth"), sandbox.path("src").to_str().unwrap());
    run(&sandbox).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "killed"]);
    assert!(!sandbox.path("src/app/__pycache__").exists());
}

#[test]
fn an_editable_install_by_finder_leads_to_the_mutant() {
    let sandbox = project(FILES);
    let (site, root) = (local_virtualenv(&sandbox), sandbox.path("").display().to_string());
    let finder = format!(
        "import sys, importlib.util as u
class Finder:
    def find_spec(name, *_):
        if name == 'app': return u.spec_from_file_location(name, '{root}src/app/__init__.py')
sys.meta_path.append(Finder)"
    );
    let origin = format!(r#"{{"url": "file://{root}", "dir_info": {{"editable": true}}}}"#);
    sandbox
        .write(format!("{site}/finder.py"), finder)
        .write(format!("{site}/app.pth"), "import finder");
    sandbox.write(format!("{site}/app-1.dist-info/direct_url.json"), origin);
    sandbox.write(format!("{site}/app-1.dist-info/METADATA"), "Name: app\nVersion: 1\n");
    run(&sandbox).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "killed"]);
}

#[test]
fn an_installed_copy_stops_the_run() {
    let sandbox = project(FILES);
    let site = local_virtualenv(&sandbox);
    sandbox.write(format!("{site}/app/__init__.py"), sandbox.read("src/app/__init__.py"));
    run(&sandbox).exits(2).says("another copy of the code").says("pip install -e");
}

#[test]
fn a_new_dependency_makes_every_verdict_fall() {
    let sandbox = project(FILES);
    let site = local_virtualenv(&sandbox);
    sandbox.write(format!("{site}/app.pth"), sandbox.path("src").to_str().unwrap());
    run(&sandbox).says("Tested 2 mutants");
    run(&sandbox).says("Tested 0 mutants");
    sandbox.write(format!("{site}/library.py"), "");
    run(&sandbox).says("Tested 2 mutants");
}

#[test]
fn a_command_that_names_the_virtualenv_leads_to_the_mutant() {
    let sandbox = project(FILES);
    let site = local_virtualenv(&sandbox);
    sandbox.write(format!("{site}/app.pth"), sandbox.path("src").to_str().unwrap());
    let settings = "[tool.mbhmpi]\ntest_command = '.venv/bin/python -m pytest'\n";
    sandbox.write("pyproject.toml", settings);
    run(&sandbox).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "killed"]);
}

#[test]
fn a_project_deep_in_a_repository_keeps_its_surroundings() {
    let sandbox = project(
        "
--- .git/HEAD
--- pytest.ini
[pytest]
pythonpath = parts/shop/src
--- prices.txt
100
--- parts/shop/src/app.py
FEE = 100
--- parts/shop/test_app.py
import app
def test_fee(): assert app.FEE == int(open('../../prices.txt').read())",
    );
    let mut command = sandbox.command(&["run", "--rules", "../../few.mbr", "--fail-under", "100"]);
    Outcome::of(command.current_dir(sandbox.path("parts/shop"))).exits(0).says("Tested 1 mutant ");
}

#[test]
fn a_member_uses_the_virtualenv_of_its_workspace_or_repository() {
    let workspace = ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['packages/*']\n");
    for (name, text) in [workspace, (".git/HEAD", "")] {
        let sandbox = project(&FILES.replace("--- ", "--- packages/app/"));
        let site = local_virtualenv(sandbox.write(name, text));
        sandbox
            .write(format!("{site}/app.pth"), sandbox.path("packages/app/src").to_str().unwrap());
        let mut command =
            sandbox.command(&["run", "--rules", "../../few.mbr", "--fail-under", "100"]);
        command.env_remove("VIRTUAL_ENV").current_dir(sandbox.path("packages/app"));
        Outcome::of(&mut command).exits(0).says("Tested 2 mutants");
    }
}
