//! What `explain` says of each step at which a rule can fail.

use super::project;
use crate::sandbox::Sandbox;

const RULES: &str = "
operator for.fires { `range($n)` => `range($n + 1)` }
operator for.repeats { weight 0.5 `range($n)` => `range($n + 1)` }
operator while.wrong_keyword { `$x` => `None` }
operator for.near_miss { `range($a, $b)` => `range($b)` }
operator for.wrong_place { in header `use($x)` => `$x` }
operator for.picky { `range($n)` => `range(0)` where $n is int }
operator for.invalid { `use($x)` => `await $x` }
rule loops { match k: for  apply for.* | while.* at k }
rule nested { match k: for { for }  apply for.fires at k }
";

#[test]
fn the_tree_is_drawn_and_each_failing_step_is_named() {
    let sandbox = project();
    sandbox.write("r.mbr", RULES);
    insta::assert_snapshot!(sandbox.run(&["explain", "a.py", "--rules", "r.mbr"]).exits(0).stdout);
}

#[test]
fn a_line_narrows_the_story() {
    let sandbox = project();
    sandbox.write("a.py", super::LOOP.repeat(2));
    let story = sandbox.run(&["explain", "a.py:5", "--rules", "r.mbr"]).exits(0).stdout;
    assert!(story.contains("for.boundary fired at line 5\n"), "{story}");
    sandbox.run(&["explain", "a.py:7"]).exits(2).says("a.py has lines 1 to 6 only");
}

#[test]
fn limits_further_edits_and_fixes_are_explained() {
    let rules = "operator any.one { `f($x)` => `g($x)`  fix `h()` => `f()` where it inside loop }
                 operator any.two { `h()` => `` also `i()` => `` }
                 rule r { match k: _  apply any.* at k limit 1 }";
    let sandbox = Sandbox::new();
    sandbox.write("r.mbr", rules).write("a.py", "f(1)\nf(2)\nh()\n");
    let explain = |arguments: &[&str]| {
        sandbox.run(&[&["explain", "--rules", "r.mbr"], arguments].concat()).exits(0).stdout
    };
    assert!(explain(&["a.py:2"]).contains("`limit 1` keeps other mutants"));
    assert!(explain(&["a.py:3"]).contains("has no other place for `also` `i()`"));
    assert!(explain(&["a.py:3", "--fixes"]).contains("`it inside loop` does not hold"));
}

#[test]
fn a_large_pack_is_explained_by_its_closest_operators_unless_more_are_asked_for() {
    let sandbox = project();
    let explain = |flags: &[&str]| {
        sandbox.run(&[&["explain", "a.py:2", "--rules", "std:mined"], flags].concat())
    };
    let failures = |flags| explain(flags).exits(0).stdout.matches('✗').count();
    assert!(failures(&[]) <= 6 && failures(&["--all"]) > 12);
    assert!(explain(&[]).stdout.contains("other operators did not fire"));
    explain(&["--operator", "no_such_thing"]).exits(2).says("no operator has such a name");
    sandbox.write("r.mbr", RULES);
    let one = sandbox.run(&["explain", "a.py", "--rules", "r.mbr", "--operator", "picky"]).stdout;
    assert!(one.contains("for.picky failed") && !one.contains("for.fires"), "{one}");
}
