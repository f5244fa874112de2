//! Settings, pragmas and the hook, ours and mutmut's.

use serde_json::Value;

use super::{CHECK, check, field, project, run, shop, statuses};
use crate::sandbox::Sandbox;

#[test]
fn pragmas_and_settings_skip_mutants() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\nA = 200  # pragma: no mutate\nprint(300)\n");
    sandbox.write("pyproject.toml", "[tool.mutmut]\ndo_not_mutate_patterns = ['print\\(']\n");
    check(&sandbox, &["--fail-under", "100"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "skipped", "skipped"]);
    sandbox.write("pyproject.toml", "[tool.mutmut]\ndisable_mutation_types = ['number']\n");
    check(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["skipped"; 3]);
}

#[test]
fn setup_cfg_names_the_paths_the_runner_and_synonyms_of_dict() {
    let sandbox = shop();
    sandbox.write("other.py", "A = 100\n").write("lib/old/a.py", "A = 100\n");
    sandbox.write("lib/gen_a.py", "A = 100\n").write("lib/b.py", "B = Struct(size=1)\n");
    let config = "[mutmut]\npaths_to_mutate = shop.py,lib/\npaths_to_exclude = old\n\
                  do_not_mutate =\n  *gen_*.py\ndict_synonyms = Struct, Bag\nrunner = ";
    sandbox.write("setup.cfg", format!("{config}{}\n", CHECK[1]));
    run(&sandbox, &[]).exits(0);
    assert_eq!(field(&sandbox, "file"), ["lib/b.py", "shop.py", "shop.py"]);
    assert!(field(&sandbox, "replacement")[0].contains("sizeXX"));
}

#[test]
fn the_hook_skips_a_mutant_or_changes_its_command() {
    let sandbox = shop();
    let hook = "def pre_mutation(context):
    context.skip = context.current_source_line.startswith('PRICE')
    context.config.test_command += ' && grep -q 200 ' + context.filename\n";
    check(&sandbox, &[]).exits(0);
    sandbox.write("mutmut_config.py", hook);
    check(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["skipped", "killed"]);
    sandbox.write("mutmut_config.py", "def pre_mutation(context): 1 / 0\n");
    check(&sandbox, &[]).exits(2).says("the hook failed").says("ZeroDivisionError");
}

#[test]
fn a_wrong_setting_is_named() {
    let sandbox = shop();
    for (setting, cause) in [
        ("timeout = 3", "unknown field `timeout`"),
        ("timeout_factor = 0", "timeout_factor must be"),
        ("skip_lines = ['(']", "skip_lines"),
        ("paths = ['absent']", "cannot read"),
        ("python = 'absent'", "no such Python"),
    ] {
        sandbox.write("pyproject.toml", format!("[tool.mbhmpi]\n{setting}\n"));
        check(&sandbox, &[]).exits(2).says(cause);
    }
}

#[test]
fn the_default_rules_give_each_result_once() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\ndef f(a):\n    return not a\n");
    sandbox.run(&[&["run"], &CHECK[..]].concat()).exits(0);
    let mut changes: Vec<_> = super::results(&sandbox)
        .iter()
        .map(|mutant| format!("{} {} {}", mutant["start"], mutant["end"], mutant["replacement"]))
        .collect();
    let listed = changes.len();
    changes.sort();
    changes.dedup();
    assert_eq!(changes.len(), listed);
    let operators = field(&sandbox, "operator");
    assert!(operators.contains(&"any.assign_nothing".into()) && listed > 3, "{operators:?}");
}

#[test]
fn mined_mutants_are_added_only_in_functions() {
    let sandbox = shop();
    let listed = |setting: &str| {
        sandbox.write("pyproject.toml", format!("[tool.mbhmpi]\n{setting}\n"));
        sandbox.run(&[&["run"], &CHECK[..]].concat()).exits(0);
        statuses(&sandbox).len()
    };
    let added = || listed("") - listed("mined_per_function = 0");
    let code = "found = dict(a=1).get('a', 0) or len(sorted([PRICE]))";
    sandbox.write("shop.py", format!("PRICE = 100\n{code}\n"));
    assert_eq!(added(), 0);
    sandbox.write("shop.py", format!("PRICE = 100\ndef f():\n    {code}\n"));
    assert!((1..=4).contains(&added()));
}

#[test]
fn a_pragma_may_name_the_mutants_that_it_skips() {
    let sandbox = shop();
    let code = "PRICE = 100\nundo = print\nundo(200)  # pragma: no mutate[any.drop]\n\
                undo(300)  # pragma: no mutate[tag:number, any.other]\n";
    sandbox.write("shop.py", code);
    check(&sandbox, &[]).exits(0);
    let skipped =
        super::results(&sandbox).into_iter().filter(|mutant| mutant["status"] == "skipped");
    let skipped = skipped.map(|mutant| format!("{} {}", mutant["line"], mutant["operator"]));
    assert_eq!(skipped.collect::<Vec<_>>(), [r#"3 "any.drop""#, r#"4 "any.bump""#]);
}

/// The mutants that a run would test, each as its line and its replacement.
fn for_run(sandbox: &Sandbox, arguments: &[&str]) -> Vec<(u64, String)> {
    let listed = sandbox.run(&[&["mutants", ".", "--for-run", "--json"], arguments].concat());
    let brief =
        |one: &Value| (one["line"].as_u64().unwrap(), one["replacement"].as_str().unwrap().into());
    listed.exits(0).json_lines().iter().map(brief).collect()
}

#[test]
fn a_pattern_skips_the_whole_call_that_starts_on_its_line() {
    let sandbox = shop();
    sandbox.write("shop.py", "if show(\n    100,\n    200,\n):\n    A = 300\n");
    sandbox.write("setup.cfg", "[mutmut]  # old\ndo_not_mutate_patterns = show\\(\n");
    assert_eq!(for_run(&sandbox, &["--rules", "few.mbr"]), [(5, "301".into())]);
}

#[test]
fn a_disabled_type_takes_the_mined_mutants_of_its_tokens_with_it() {
    let sandbox = shop();
    sandbox.write("shop.py", "def f(a):\n    return a[100]\n");
    let numbers = |disabled: &str| {
        let settings = "[tool.mbhmpi]\nmined_per_function = 99\n[tool.mutmut]\n";
        sandbox.write("pyproject.toml", format!("{settings}disable_mutation_types = [{disabled}]"));
        for_run(&sandbox, &[]).iter().filter(|(_, text)| text.parse::<i64>().is_ok()).count()
    };
    assert!(numbers("") > 1);
    assert_eq!(numbers("'number'"), 0);
}

#[test]
fn only_the_projects_own_code_is_mutated() {
    let sandbox = project(
        "
--- manage.py
import os, django.core
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'config.settings'), 100
--- config/settings.py
A = 200
--- config/wsgi.py
from django.core.wsgi import get_wsgi_application
A = 300
--- shop/migrations/0001_initial.py
class Migration(migrations.Migration): size = 400
--- shop/settings.py
A = 500
--- vendor/.git
gitdir: ../.git/modules/vendor
--- vendor/lib.py
A = 600
--- made/table.py
A = 700",
    );
    for pattern in ["made", "made/", "**/made/"] {
        sandbox.write("pyproject.toml", format!("[tool.mbhmpi]\nexclude = ['{pattern}']\n"));
        assert_eq!(for_run(&sandbox, &["--rules", "few.mbr"]), [(1, "501".into())]);
    }
    sandbox.write("pyproject.toml", "[tool.mbhmpi]\npaths = ['vendor']\n");
    assert_eq!(for_run(&sandbox, &["--rules", "few.mbr"]), [(1, "601".into())]);
}

#[test]
fn mutmut_2_has_colons_between_paths_and_drops_those_that_are_gone() {
    let sandbox = shop();
    sandbox.write("lib/a.py", "A = 300\n").write("other.py", "A = 400\n");
    sandbox.write("tests/test_a.py", "from lib import a\ndef test_a(): assert a.A == 300\n");
    sandbox.write("slow/test_b.py", "def test_b(): assert False\n");
    let config = "[mutmut]\npaths_to_mutate = lib/:gone:shop.py\ntests_dir = tests/:test/\n";
    run(sandbox.write("setup.cfg", config), &[]).exits(0);
    assert_eq!(field(&sandbox, "file"), ["lib/a.py", "shop.py", "shop.py"]);
    run(sandbox.write("setup.cfg", "[mutmut]\npaths_to_mutate = gone\n"), &[])
        .exits(2)
        .says("cannot read gone");
}

#[test]
fn mutmut_2_has_names_of_its_own_for_types() {
    let sandbox = shop();
    let code =
        "def f(a):\n    @cache\n    def g(b): return a and b\n    c = g\n    return lambda: c\n";
    sandbox.write("shop.py", code);
    let operators = |disabled: &str| -> Vec<Value> {
        let settings = "[tool.mbhmpi]\nmined_per_function = 99\n[tool.mutmut]\n";
        sandbox.write("pyproject.toml", format!("{settings}disable_mutation_types = '{disabled}'"));
        let listed = sandbox.run(&["mutants", ".", "--for-run", "--json"]).exits(0).json_lines();
        listed.iter().map(|mutant| mutant["operator"].clone()).collect()
    };
    let all = operators("");
    for (name, operator) in [
        ("and_test", "any.swap_logic"),
        ("or_test", "any.swap_logic"),
        ("lambdef", "any.empty_lambda"),
        ("expr_stmt", "any.assign_nothing"),
        ("annassign", "any.assign_nothing"),
        ("decorator", "def.drop_decorator"),
    ] {
        assert!(
            all.contains(&operator.into()) && !operators(name).contains(&operator.into()),
            "{name}"
        );
    }
}

#[test]
fn settings_must_be_saved_as_utf_8() {
    for name in ["setup.cfg", "pyproject.toml", "mbhmpi-accepted.toml"] {
        let sandbox = shop();
        sandbox.write(name, b"\xff\xfe[\0m\0]\0");
        check(&sandbox, &[]).exits(2).says(&format!("{name}: it must be saved as UTF-8"));
    }
}

#[test]
fn pytests_arguments_come_from_the_flag_and_outlast_an_old_runner() {
    let sandbox = project(
        "
--- app.py
def f():
    return 100
def g():
    return 200
--- test_app.py
import app
def test_one(): assert app.f() == 100
def test_two(): assert app.g() == 200",
    );
    run(&sandbox, &["--pytest-args=-k 'not two'"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "no_coverage"]);
    let settings = "[tool.mutmut]\nrunner = 'pytest -x'\npytest_add_cli_args = ['-k', 'two']\n";
    sandbox.write("pyproject.toml", settings);
    run(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["no_coverage", "killed"]);
    run(&sandbox, &["--pytest-args", "-k 'two"]).exits(2).says("a quote is not closed");
}
