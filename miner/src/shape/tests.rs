use mbhmpi_python::{Model, Tree};

use super::*;
use crate::diff;
use crate::writing::Draft;

/// The rewrite of the one edit between two bodies of `def f(a, b)`, on one line.
fn rewrite(fixed: &str, buggy: &str) -> Option<String> {
    let parse = |body: &str| {
        Tree::parse(&format!("def f(a, b):\n start()\n {}\n", body.replace('\n', "\n "))).unwrap()
    };
    let (fixed, buggy) = (parse(fixed), parse(buggy));
    let edits = diff::edits(fixed.root(), buggy.root());
    let [edit] = &edits[..] else { panic!("not one edit: {edits:?}") };
    let model = Model::of(&fixed);
    let shape = instance(edit, &Names::of(&model, edit.unit.fixed))?.shape;
    let text = Draft::of(&shape).text(&[]).expect("the language can say it");
    Some(Vec::from_iter(text.replace("```", "`").split_whitespace()).join(" "))
}

#[track_caller]
fn assert_rewrites(cases: &[[&str; 3]]) {
    let found = cases.iter().map(|[fixed, buggy, _]| rewrite(fixed, buggy).unwrap_or_default());
    assert_eq!(Vec::from_iter(found), Vec::from_iter(cases.iter().map(|case| case[2])));
}

#[test]
fn what_was_left_out_becomes_a_hole() {
    assert_rewrites(&[
        ["a.pop(b, None)", "a.pop(b)", "`$f($$before, $_, $$after)` => `$f($$before, $$after)`"],
        [
            "get(a, timeout=3)",
            "get(a)",
            "`$f($$before, $_=$_, $$after)` => `$f($$before, $$after)`",
        ],
        ["a.close()", "", "`$_($$_)` => ``"],
        ["if a is None: return", "", "`if $_: $$_` => ``"],
        ["if a and b: go()", "if a: go()", "`$left and $_` => `$left`"],
    ]);
}

#[test]
fn what_was_wrapped_stays() {
    assert_rewrites(&[
        ["return str(a)", "return a", "`$_($$_, $arg, $$_)` => `$arg`"],
        ["return a.strip()", "return a", "`$obj.$_($$_)` => `$obj`"],
        ["if a: go(b)", "go(b)", "`if $_: $$body` => `$$body`"],
        ["try: go()\nexcept OSError: stop()", "go()", "` try: $$body except $_: $$_ ` => `$$body`"],
        ["with a: go()", "go()", "`with $$_: $$body` => `$$body`"],
    ]);
}

#[test]
fn a_confusion_spells_the_words_that_change() {
    assert_rewrites(&[
        ["return a.get(b)", "return a[b]", "`$obj.get($arg)` => `$obj[$arg]`"],
        ["return a <= b", "return a < b", "`$left <= $right` => `$left < $right`"],
        ["return min(a, b)", "return max(a, b)", "`min($$args)` => `max($$args)`"],
        ["return a.content", "return a.text", "`$obj.content` => `$obj.text`"],
        ["return a[2]", "return a[1]", "`$x` => `${x - 1}` where $x is int"],
    ]);
}

#[test]
fn a_wrong_name_comes_from_a_pool() {
    assert_rewrites(&[
        ["return g(a)", "return g(b)", "`$x` => `$wrong` where $x is local and $wrong in locals"],
        [
            "return a.low + b.high",
            "return a.high + b.high",
            "`$obj.$_` => `$obj.$wrong` where $wrong in attributes",
        ],
    ]);
}

#[test]
fn moved_code_keeps_its_holes() {
    assert_rewrites(&[
        ["lock()\ngo()", "go()\nlock()", "` $step $step2 ` => ` $step2 $step `"],
        [
            "g(a, b)",
            "g(b, a)",
            "`$f($$before, $arg, $arg2, $$after)` => `$f($$before, $arg2, $arg, $$after)`",
        ],
    ]);
}

#[test]
fn an_author_s_own_words_give_no_shape() {
    assert_eq!(rewrite("fail('no such customer')", "fail('no such client here')"), None);
    assert_eq!(rewrite("return a._ledger", "return a._journal"), None);
}
