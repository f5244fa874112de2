//! Only what may have changed runs again.

use super::commands::edit;
use super::{CHECK, RULES, check, field, project, results, run, shop, statuses};
use crate::sandbox::{Outcome, Sandbox};

#[test]
fn an_unchanged_rerun_starts_no_test() {
    let sandbox = shop();
    check(&sandbox, &[]).says("Tested 2 mutants");
    let again = check(&sandbox, &[]).exits(0).says("Tested 0 mutants");
    assert!(!again.stderr.contains("Running") && again.stdout.contains("50.0%"));
}

#[test]
fn an_id_or_a_file_is_judged_again() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    check(&sandbox, &[&field(&sandbox, "id")[1]]).says("Tested 1 mutant ");
    check(&sandbox, &["./shop.py"]).says("Tested 2 mutants");
    check(&sandbox, &["."]).says("Tested 0 mutants");
    // A test command has had each survivor by itself already.
    check(&sandbox, &["--confirm"]).says("Tested 0 mutants");
    check(&sandbox, &["0123456789ab"]).exits(2).says("neither a path nor the id");
}

#[test]
fn a_new_rule_adds_only_its_own_mutants() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    sandbox.write("few.mbr", format!("{RULES} operator any.zero {{ `200` => `0` }}"));
    check(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed", "survived", "survived"]);
}

#[test]
fn a_setting_that_only_chooses_mutants_keeps_the_verdicts() {
    let sandbox = shop();
    sandbox.write("pyproject.toml", "[project]\nname = 'shop'\n");
    check(&sandbox, &[]).exits(0);
    let with = |table: &str| sandbox.read("pyproject.toml") + table;
    sandbox.write("pyproject.toml", with("[tool.mbhmpi]\nexclude = ['old']\n"));
    check(&sandbox, &[]).says("Tested 0 mutants");
    sandbox.write("pyproject.toml", with("timeout_seconds = 9\n"));
    check(&sandbox, &[]).says("Tested 2 mutants");
}

#[test]
fn a_release_or_a_linters_setting_keeps_the_verdicts_and_one_of_pytests_does_not() {
    let sandbox = project(
        "
--- app.py
def fee(): return 100 + 200
--- test_app.py
import app
def test_fee(): assert app.fee() == 300",
    );
    sandbox.write("pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\n");
    run(&sandbox, &[]).exits(0);
    let released = "[project]\nname = 'shop'\nversion = '2'\n[tool.any-linter]\nfix = true\n";
    sandbox.write("pyproject.toml", released);
    sandbox.write("tox.ini", "[tox]\nenvlist = py\n[testenv:docs]\ndeps = sphinx\n");
    sandbox.write("setup.cfg", "[options.extras_require]\nfast = lxml\n[flake8]\nselect = E\n");
    run(&sandbox, &[]).says("Tested 0 mutants");
    sandbox
        .write("pyproject.toml", format!("{released}[tool.pytest.ini_options]\naddopts = '-q'\n"));
    run(&sandbox, &[]).says("Tested 2 mutants");
    sandbox.write("tox.ini", "[tox]\nenvlist = py\n[pytest]\naddopts = -x\n");
    run(&sandbox, &[]).says("Tested 2 mutants");
}

#[test]
fn an_edit_reruns_the_survivors_and_the_kills_that_rest_on_it() {
    let sandbox = project(
        "
--- app.py
def helper(n):
    return n
def fee():
    return helper(100)
def tax():
    return 200
def weak():
    return 300
--- tax.txt
200
--- test_app.py
import app
def test_fee(): assert app.fee() == 100
def test_tax(): assert str(app.tax()) in open('tax.txt').read()
def test_weak(): app.weak()",
    );
    let edit = |name, old, new| edit(&sandbox, name, old, new);
    run(&sandbox, &[]).says("Tested 3 mutants");
    sandbox.write("NOTES.md", "No test reads this.");
    sandbox.write(".pytest_cache/v/cache/nodeids", "[]");
    run(&sandbox, &[]).says("Tested 0 mutants");

    edit("test_app.py", "app.weak()", "assert app.weak() == 300");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed"; 3]);

    edit("app.py", "return n", "return n - n % 2");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit("tax.txt", "200", "200 201");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["survived", "survived", "killed"]);

    sandbox.write("test_new.py", "def test_red(): assert False\n");
    run(&sandbox, &["--shard", "3/3"]).exits(2).says("fail without any mutant");
}

#[test]
fn a_survivor_is_not_run_again_until_a_test_that_reaches_it_changes() {
    let sandbox = project(
        "
--- app.py
def weak():
    return 100
def other():
    return 1
--- test_app.py
import app, os, time
def test_weak(): assert app.weak() == 100 or os.environ.get('LOGNAME') != 'spy'
def test_other(): app.other(), time.sleep(0.1)",
    );
    // No verdict rests on this variable, so the mutant dies only if its test really runs.
    let spied = |arguments: &[&str]| {
        let arguments = [&["run", "--rules", "few.mbr"], arguments].concat();
        Outcome::of(sandbox.command(&arguments).env("LOGNAME", "spy")).exits(0);
        statuses(&sandbox)
    };
    run(&sandbox, &[]).exits(0);
    sandbox.write("app.py", sandbox.read("app.py").replace("return 1\n", "return 2\n"));
    sandbox.write("test_app.py", sandbox.read("test_app.py") + "def test_more(): app.other()\n");
    run(&sandbox, &[]).exits(0).says("Tested 0 mutants");
    assert_eq!(spied(&["app.py"]), ["killed"]);

    run(&sandbox, &["app.py"]).exits(0);
    sandbox.write("test_new.py", "import app\ndef test(): assert app.weak() == 100\n");
    run(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed"]);
}

#[test]
fn a_survivor_meets_only_the_changed_ones_of_its_own_tests() {
    // With fewer mutants, each would simply meet the whole suite.
    let sandbox = project(&format!(
        "
--- app.py
def sizes(): return [{}]
--- test_app.py
import app, os
IMPORTER = os.getpid()
def test_old():
    is_spied_on = os.environ.get('LOGNAME') == 'spy' and os.getpid() != IMPORTER
    assert app.sizes()[1] == 100 or not is_spied_on
def test_edited(): app.sizes()",
        "100, ".repeat(25)
    ));
    // No verdict rests on this variable, so the second mutant dies only if a fork runs the old test.
    let killed_when_spied_on = |target: &str| {
        let mut command = sandbox.command(&["run", "--rules", "few.mbr", "--jobs", "1", target]);
        Outcome::of(command.env("LOGNAME", "spy")).exits(0);
        statuses(&sandbox).iter().filter(|status| *status == "killed").count()
    };
    run(&sandbox, &[]).exits(0);
    edit(
        &sandbox,
        "test_app.py",
        "edited(): app.sizes()",
        "edited(): assert app.sizes()[0] == 100",
    );
    assert_eq!(killed_when_spied_on("."), 1);
    assert_eq!(killed_when_spied_on("app.py"), 2);
}

#[test]
fn a_new_definition_disturbs_only_the_tests_that_meet_it() {
    let sandbox = project(
        "
--- app.py
RATE = 2
class Base:
    def fee(self): return 100 * RATE
class Shop(Base):
    pass
def tax(): return 200
--- test_app.py
import app
def test_fee(): assert app.Shop().fee() == 200
def test_tax(): assert app.tax() == 200",
    );
    let edit = |old, new| edit(&sandbox, "app.py", old, new);
    run(&sandbox, &[]).says("Tested 2 mutants");
    edit("RATE = 2", "import math\nRATE = 2\ndef new(): return math.pi");
    sandbox.write("test_new.py", "import app\ndef test_new(): app.new()\n");
    run(&sandbox, &[]).says("Tested 0 mutants");
    edit("RATE = 2", "RATE = 1 + 1");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit("    pass", "    pass\n    def fee(self): return 2 * 10 * 10");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["no_coverage", "killed"]);
}

#[test]
fn an_edit_to_a_docstring_or_an_annotation_disturbs_only_the_tests_that_read_it() {
    let sandbox = project(
        "
--- app.py
class Shop:
    'Sells.'
    def fee(self, rate: int = None):
        'Charges.'
        return 100
class Menu:
    'Lists.'
    def width(self): return 200
def tax(rate: int = None):
    'Taxes.'
    return 300
--- test_app.py
import app, inspect
def test_fee(): assert app.Shop().fee() == 100
def test_width(): assert app.Menu().width() == 200 or inspect.getdoc(app.Menu) != 'Lists.'
def test_title(): assert type(app.Menu().__doc__) is str
def test_tax(): assert 'float' in str(inspect.signature(app.tax)) or app.tax() == 300",
    );
    let edit = |old, new| edit(&sandbox, "app.py", old, new);
    run(&sandbox, &[]).says("Tested 3 mutants");
    edit("Sells", "Trades");
    edit("Charges", "Bills");
    edit("self, rate: int = None)", "self, rate: float = None) -> int");
    run(&sandbox, &[]).says("Tested 0 mutants");
    edit("Lists", "Shows");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit("tax(rate: int", "tax(rate: float");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed", "survived", "no_coverage"]);
}

#[test]
fn what_a_test_files_import_runs_disturbs_only_its_own_tests() {
    let sandbox = project(
        "
--- app.py
def fee(): return 100
def tax(): return 200
def same(function): return function
def limit(): return None
LIMIT = limit()
--- test_a_tax.py
import app
def test_tax(): assert app.tax() == 200
--- test_fee.py
import app
FEE = app.same(app.fee)
def pytest_generate_tests(metafunc): app.same(None)
def test_fee(): assert FEE() == 100",
    );
    run(&sandbox, &[]).says("Tested 2 mutants");
    edit(&sandbox, "app.py", "return function", "return function or None");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit(&sandbox, "app.py", "return None", "return");
    run(&sandbox, &[]).says("Tested 2 mutants");
    sandbox.write("test_other.py", "from test_fee import FEE\n");
    edit(&sandbox, "app.py", "return 200", "return (200) or None");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit(&sandbox, "app.py", "return function or None", "return function");
    run(&sandbox, &[]).says("Tested 2 mutants");
}

#[test]
fn old_survivors_that_fail_only_together_stand_and_one_that_leaks_to_a_new_test_does_not() {
    let sandbox = project(
        "
--- app.py
import mimetypes
def first(): return 100
def second(): return 200
def teach(): mimetypes.add_type(f'text/{300}', '.shop')
--- test_app.py
import app
def test_either(): assert any([app.first() == 100, app.second() == 200])
def test_teach(): app.teach()",
    );
    run(&sandbox, &[]).says("Tested 3 mutants");
    sandbox.write("test_new.py", "def test_new(): pass\n");
    run(&sandbox, &[]).says("Tested 0 mutants");
    let reader = "import mimetypes\ndef test_new(): assert mimetypes.guess_type('a.shop')[0] != 'text/301'\n";
    sandbox.write("test_new.py", reader);
    run(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["survived", "survived", "killed"]);
}

#[test]
fn a_survivor_outlives_comments_and_unread_docstrings_with_no_further_check() {
    let sandbox = project(
        "
--- app.py
def fee():
    'Charges.'
    return 100
def tax(): 'Taxes.'
--- test_app.py
import app
def test_fee(): assert app.fee()
def test_help(): assert app.tax.__doc__",
    );
    let makes_a_check = || {
        let profile = tempfile::NamedTempFile::new().unwrap();
        let mut command = sandbox.command(&["run", "--rules", "few.mbr"]);
        Outcome::of(command.env("MBHMPI_PROFILE", profile.path())).exits(0);
        std::fs::read_to_string(profile).unwrap().contains("checks")
    };
    assert!(makes_a_check());
    edit(&sandbox, "app.py", "def fee():\n    'Charges", "# Money.\ndef fee() -> int:\n    'Bills");
    assert!(!makes_a_check());
    assert_eq!(statuses(&sandbox), ["survived"]);
    assert_eq!(results(&sandbox)[0]["line"], 4);
    edit(&sandbox, "app.py", "Taxes", "Levies");
    assert!(makes_a_check());
}

#[test]
fn a_pool_that_has_ended_leaves_later_tests_in_view() {
    let sandbox = project(
        "
--- app.py
def fee(): return 100
--- test_app.py
import app, multiprocessing
def test_pool():
    with multiprocessing.get_context('spawn').Pool(1) as pool: pool.close(); pool.join()
def test_fee(): assert app.fee() == 100",
    );
    run(&sandbox, &[]).says("Tested 1 mutant ");
    sandbox.write("notes.txt", "A child process might have read this.");
    run(&sandbox, &[]).says("Tested 0 mutants");
}

#[test]
fn a_verdict_rests_on_the_variables_and_the_outside_files_that_its_tests_read() {
    for command in [&[][..], &["--test-command", "python -m pytest"]] {
        let (sandbox, outside) = (project("\n--- app.py\ndef fee(): return 100"), Sandbox::new());
        let (fees, rest) = (outside.path("fees"), "or not os.getenv('STRICT')");
        let test = format!(
            "import app, os\ndef test(): assert str(app.fee()) in open({fees:?}).read() {rest}\n"
        );
        sandbox.write("test_app.py", test);
        let status = |variable: &str, fees: &str| {
            outside.write("fees", fees);
            let mut run = sandbox.command(&[&["run", "--rules", "few.mbr"], command].concat());
            let stderr =
                Outcome::of(run.env(variable, "1").env("RUN_NUMBER", variable)).exits(0).stderr;
            (statuses(&sandbox).remove(0), stderr.contains("Running"))
        };
        assert_eq!(status("STRICT", "100"), ("killed".into(), true));
        assert_eq!(status("OTHER", "100"), ("survived".into(), true));
        assert_eq!(status("THIRD", "100"), ("survived".into(), false));
        if command.is_empty() {
            assert_eq!(status("STRICT", "100").0, "killed");
            assert_eq!(status("STRICT", "100 101").0, "survived");
        }
    }
}

#[test]
fn one_file_neither_lists_nor_forgets_the_others() {
    let sandbox = shop();
    // Listing this file would stop the run.
    sandbox.write("other.py", "# pragma: no mutate end\nSIZE = 300\n");
    assert!(check(&sandbox, &["shop.py"]).exits(0).stdout.contains("50.0% of the chosen mutants"));
    check(&sandbox, &[&field(&sandbox, "id")[0]]).exits(0);
    assert!(sandbox.run(&["results"]).stdout.contains("no score yet, with 1 file still to test"));

    sandbox.write("other.py", "SIZE = 300\n").write("broken.py", "def (\n");
    check(&sandbox, &[]).exits(0).says("skipped broken.py");
    check(&sandbox, &["other.py"]).says("Tested 1 mutant ");
    assert!(sandbox.run(&["results"]).stdout.contains("33.3% of the mutants"));
}

#[test]
fn earlier_survivors_stay_in_view_and_give_no_score() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\nSTOCK = 200\nSIZE = 300\n");
    check(&sandbox, &[]).exits(0);
    let ids = field(&sandbox, "id");
    edit(&sandbox, "tests/check.py", "== 100", "== 100 and shop.STOCK == 200");
    assert!(sandbox.run(&["results"]).stdout.contains("300 → 301  (out of date)"));

    check(&sandbox, &[&ids[1]]).exits(0);
    let listing = sandbox.run(&["results"]).stdout;
    assert!(listing.contains("300 → 301  (out of date)") && !listing.contains('%'), "{listing}");
    assert!(sandbox.run(&["show", &ids[2]]).exits(0).stdout.contains("out of date"));
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
    assert_eq!(results(&sandbox)[1]["out_of_date"], true);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_sums_up_and_goes_on_with_the_named_file() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let (sandbox, signals) = (shop(), Sandbox::new());
    let (armed, stuck) = (signals.path("armed"), signals.path("stuck"));
    let stick = format!(
        "import os, time
if shop.SIZE != 300 and os.path.exists({armed:?}): os.rename({armed:?}, {stuck:?}), time.sleep(60)"
    );
    sandbox.write("shop.py", "PRICE = 100\nSTOCK = 200\nSIZE = 300\n");
    sandbox.write(
        "tests/check.py",
        format!("import sys\nsys.path.insert(0, '.')\nimport shop\n{stick}"),
    );
    let settings = format!("timeout_seconds = 60\njobs = 1\nwritable = [{:?}]", signals.path(""));
    sandbox.write("pyproject.toml", format!("[tool.mbhmpi]\n{settings}\n"));
    check(&sandbox, &["shop.py"]).says("Tested 3 mutants");

    signals.write("armed", "");
    let mut command =
        sandbox.command(&[&["run", "shop.py", "--rules", "few.mbr"], &CHECK[..]].concat());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let is_ready = || stuck.exists() && results(&sandbox)[1].get("out_of_date").is_none();
    assert!((0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        is_ready()
    }));
    Outcome::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Stopped after 2 mutants"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 mutant still to test"));

    check(&sandbox, &["shop.py"]).says("Tested 1 mutant ");
    check(&sandbox, &["shop.py"]).says("Tested 3 mutants");
}

#[test]
fn a_time_limit_spreads_over_the_functions_and_the_next_run_goes_on() {
    let sandbox = shop();
    let code = "PRICE = 100\ndef f(): return 200, 300, 400\ndef g(): return 500, 600, 700\n";
    sandbox.write("shop.py", code);
    let late = check(&sandbox, &["--max-time", "0.001", "--fail-on-new"]).exits(2);
    assert!(late.says("Left to test: 7 mutants").stdout.contains("no score yet"));

    let log = Sandbox::new();
    let spy = format!("open({:?}, 'a').write(f'{{shop.f() + shop.g()}}\\n')\n", log.path("log"));
    sandbox.write("tests/check.py", sandbox.read("tests/check.py") + &spy);
    check(&sandbox, &["--max-time", "600", "--jobs", "1"]).says("Tested 7 mutants");
    let log = log.read("log");
    let mutated = log.split(['(', ')', ',', ' ']).filter(|number| number.ends_with('1'));
    assert_eq!(mutated.take(4).collect::<Vec<_>>(), ["201", "501", "301", "601"]);
}

#[cfg(unix)]
#[test]
fn results_stand_on_another_machine_until_a_package_differs() {
    let files = "\n--- app.py\nimport helper, _version\ndef f(): return 100\ndef g(): return 200\n\
                 --- test_app.py\nimport app\ndef test(): assert app.f() == 100 and app.g()";
    // A virtualenv with the packages of the tests' Python, and one module of its own.
    let machine = || {
        let sandbox = project(files);
        let version = format!("BUILD = {:?}", sandbox.path(""));
        sandbox.write(".gitignore", "_version.py\n").write("_version.py", version);
        let script = "import glob, site, venv; venv.create('.venv', symlinks=True); \
            own, = glob.glob('.venv/lib/*/site-packages'); open(own + '/helper.py', 'w'); \
            open(own + '/all.pth', 'w').write('\\n'.join(site.getsitepackages())); print(own, end='')";
        let mut python = super::python::command(&["-c", script]);
        let packages = Outcome::of(python.current_dir(sandbox.path(""))).exits(0);
        (sandbox, packages.stdout)
    };
    let run = |sandbox: &Sandbox| run(sandbox, &["--python", ".venv/bin/python"]).exits(0);
    let ((first, _), (second, packages)) = (machine(), machine());
    run(&first).says("Tested 2 mutants");
    second.write(
        ".mbhmpi/results.sqlite",
        std::fs::read(first.path(".mbhmpi/results.sqlite")).unwrap(),
    );
    drop(first);
    assert!(!run(&second).says("Tested 0 mutants").stderr.contains("Running"));

    second.write(format!("{packages}/helper.py"), "EDITED = True");
    run(&second).says("Tested 2 mutants");
    second.write(format!("{packages}/plugin-2.0.dist-info/METADATA"), "Name: plugin");
    run(&second).says("Tested 2 mutants");
}
