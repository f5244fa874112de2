//! Settings, pragmas and the hook, ours and mutmut's.

use super::{CHECK, check, field, run, shop, statuses};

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
    assert!((1..=3).contains(&added()));
}
