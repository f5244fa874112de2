//! Examples and warnings, each with its near misses.

use mbhmpi_compiler::{Analysis, Document};

const EVERYWHERE: &str = "rule all { match k: _  apply any.* | for.* | if.* | try.* | def.* at k }";

/// The findings that hold `word`, with their help.
#[track_caller]
fn findings(text: &str, word: &str) -> Vec<String> {
    let analysis = Analysis::of(Document::new("a.mbr", text));
    assert!(analysis.errors().is_empty(), "{:?}", analysis.errors());
    let found = mbhmpi_compiler::check::check(&analysis).diagnostics.into_iter();
    let relevant = found.filter(|finding| finding.message.contains(word));
    relevant
        .map(|finding| format!("{}; {}", finding.message, finding.help.unwrap_or_default()))
        .collect()
}

fn failures(operator: &str) -> Vec<String> {
    findings(&format!("operator {operator}"), "this example")
}

#[test]
fn examples_are_compared_by_tree() {
    let passing =
        "any.a { `f($x)` => `f($x + 1)` example `f('a'); f(b)` => `f(\"a\"); f( (b+1) )` }";
    assert_eq!(failures(passing), [""; 0]);
    assert_eq!(
        failures(
            "any.a { `f($x)` => `f($x + 1)` example `f(a)` => `f(1 + a)` example `f(b)` => none }"
        ),
        [
            "`any.a` does not give this example's mutant; it gives `f(a + 1)`",
            "`any.a` gives a mutant where this example says `none`; it gives `f(b + 1)`",
        ]
    );
}

#[test]
fn an_example_gets_the_function_or_loop_that_it_needs() {
    for operator in [
        "any.a { `return $_` => `return` example `return a` => `return` }",
        "any.a { `await $x` => `$x` example `await a` => `a` }",
        "any.a { `break` => `` example `break` => `` }",
        "any.a { `f()` => `return` example `f()` => `return` }",
        "any.a { `while $_:` => `while False:` example `continue` => none }",
    ] {
        assert_eq!(failures(operator), [""; 0], "{operator}");
    }
}

#[test]
fn a_failed_example_says_why() {
    assert!(failures("for.a { `a` => `b` example `a` => `b` }")[0].contains("only at `for`"));
    assert!(failures("any.a { `a` => `b` example `a(` => none }")[0].contains("not valid Python"));
}

#[test]
fn an_operator_without_an_example_or_a_rule() {
    let text = "operator any.a { `a` => `b` }  operator any.b { `b` => `c` example `b` => `c` }
                rule r { match k: _ apply any.a at k }";
    assert!(matches!(&findings(text, "no example")[..], [only] if only.starts_with("`any.a`")));
    assert!(matches!(&findings(text, "unused")[..], [only] if only.starts_with("`any.b`")));
}

#[test]
fn the_operators_of_a_used_pack_are_not_this_files_to_mend() {
    assert_eq!(
        findings("use std:security rule r { match k: def apply security at k }", ""),
        [""; 0]
    );
}

#[test]
fn a_label_that_never_has_the_operators_keyword() {
    let with = |rules: &str| {
        let operators = "operator for.a { `a` => `b` } operator any.b { `if $_:` => `if b:` }";
        findings(&format!("{operators} set both = for.a | any.b {rules}"), "never fire")
    };
    assert_eq!(
        with("rule r { match for { k: if } apply for.a at k }"),
        ["`for.a` can never fire at `k`; `k` is `if`, and the operator fires only at `for`"]
    );
    assert!(with("rule r { match k: for apply both at k }")[0].starts_with("`any.b`"));
    assert_eq!(with("rule r { match k: (for | if) apply both at k }"), [""; 0]);
    assert_eq!(with("rule r { match k: for { j: if } apply both at k apply both at j }"), [""; 0]);
}

#[test]
fn a_pattern_that_cannot_stand_in_its_place() {
    let help = |operator: &str| {
        let found = findings(&format!("operator {operator} {EVERYWHERE}"), "never fire");
        found.iter().map(|finding| finding.split_once("; ").unwrap().1).collect::<String>()
    };
    assert_eq!(help("if.a { `if $_: $$_` => `` }"), "such a pattern needs `in statement`");
    assert_eq!(help("for.a { in header `break` => `` }"), "such a pattern needs `in body`");
    assert_eq!(help("try.a { in body `else: $$_` => `` }"), "such a pattern needs `in header`");
    assert_eq!(help("if.a { in statement `a` => `b` }"), "such a pattern needs `in header`");
    assert_eq!(help("for.a { `if $_:` => `if a:` }"), "it can only match `in header` of `if`");
    assert_eq!(help("for.a { `assert $_` => `` }"), "such a pattern needs `in block`");
    for fine in [
        "if.a { in statement `if $_: $$_` => `` }",
        "any.a { `assert $_` => `` }",
        "def.a { `def $f($a):` => `def $f():` }",
        "any.a { ```\na()\nif b: c()\n``` => `` }",
    ] {
        assert_eq!(help(fine), "", "{fine}");
    }
}

fn subsumes(general: &str, special: &str) -> bool {
    let text = format!("operator any.general {{ {general} }} operator any.special {{ {special} }}");
    !findings(&(text + EVERYWHERE), "`any.special` is subsumed by `any.general`").is_empty()
}

#[test]
fn an_instance_is_subsumed() {
    assert!(subsumes("`$f($x)` => `$f($x + 1)`", "`range($n)` => `range($n + 1)`"));
    assert!(subsumes("`$f($$a, $_)` => `$f($$a)`", "`$d.pop($k, None)` => `$d.pop($k)`"));
    assert!(subsumes("`$a < $b` => `$a <= $b`", "in header `if $x < 3:` => `if $x <= 3:`"));
    assert!(subsumes("`f($x)` => `$x` where $x is int", "`f(1)` => `1`"));
    assert!(subsumes(
        "`f($x)` => `$x` where $x ~ /a/",
        "`f($y)` => `$y` where it is last and $y ~ /a/"
    ));
    let scaled = "`f($x)` => `$x` scale 2 when it is last";
    assert!(subsumes(scaled, scaled));
    assert!(subsumes("`$n` => `${n + 1}`", "`$n` => `${n + 1}` where $n is int"));
}

#[test]
fn what_adds_a_mutant_or_a_rank_is_not_subsumed() {
    let general = "`$f($x)` => `$f($x + 1)`";
    assert!(!subsumes(general, "`f($n)` => `f($n - 1)`"));
    assert!(!subsumes(general, "`f($$n)` => `f($$n, 1)`"));
    assert!(!subsumes(general, "`f($n)` => `f($n + 1)`  `g()` => ``"));
    assert!(!subsumes(general, "weight 2 `f($n)` => `f($n + 1)`"));
    assert!(!subsumes(general, "`f($n)` => `f($n + 1)` scale 2 when it is last"));
    assert!(!subsumes(general, "in block `f($n)` => `f($n + 1)`"));
    assert!(!subsumes("`$x + $x` => `0`", "`$_ + $_` => `0`"));
    assert!(!subsumes("`f($x)` => `$x` where $x is int", "`f($x)` => `$x`"));
    assert!(!subsumes("`a` => `b`", "`a = 1` => `b = 1`"));
}

#[test]
fn only_one_of_two_equal_operators_is_subsumed() {
    let twins = "operator any.a { `f($x)` => `$x` } operator any.b { `f($y)` => `$y` }";
    assert_eq!(findings(&format!("{twins} {EVERYWHERE}"), "subsumed").len(), 1);
    let apart = "rule r { match k: for { j: if } apply any.a at k apply any.b at j }";
    assert_eq!(findings(&format!("{twins} {apart}"), "subsumed"), [""; 0]);
}

#[test]
fn huge_rewrites_are_compared_by_their_text_alone() {
    let rewrite = |first: &str| format!("`f({first}{})` => `0`", ", a".repeat(1_000));
    assert!(subsumes(&rewrite("a"), &rewrite("a")));
    assert!(!subsumes(&rewrite("$x"), &rewrite("a")));
}
