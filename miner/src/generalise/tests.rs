use mbhmpi_python::{Model, Tree};

use super::*;
use crate::diff;
use crate::names::Names;
use crate::writing::Spelling;

/// The rewrite of the edits between two bodies of `def f(a, b)`, on one line.
fn rewrite_at(level: Level, fixed: &str, buggy: &str) -> Option<String> {
    let parse = |body: &str| {
        let body = body.replace('\n', "\n ");
        Tree::parse(&format!("import re\ndef f(a, b):\n start()\n {body}\n")).unwrap()
    };
    let (fixed, buggy) = (parse(fixed), parse(buggy));
    let (edits, models) =
        (diff::edits(fixed.root(), buggy.root()), [&fixed, &buggy].map(Model::of));
    let unit = edits[0].unit;
    let (own, other) = (Names::of(&models[0], unit.fixed), Names::of(&models[1], unit.buggy));
    let found =
        generalise(&edits.iter().collect::<Vec<_>>(), &Vocabulary::new(&own, &other), level);
    let rewrite = found.filter(|found| found.is_complete)?.rewrite;
    (level != Level::Shape || Shape::of(rewrite.clone()).is_some()).then_some(())?;
    let text = Spelling::of(rewrite).text().expect("the language can say it");
    Some(text.replace("```", "`").split_whitespace().collect::<Vec<_>>().join(" "))
}

fn rewrite(fixed: &str, buggy: &str) -> Option<String> {
    rewrite_at(Level::Shape, fixed, buggy)
}

#[test]
fn each_level_spells_more_than_the_last() {
    let levels = [Level::Shape, Level::Names, Level::Context, Level::Statement, Level::Neighbour];
    let patterns = levels.map(|level| {
        let text = rewrite_at(level, "return b.put(a.key.strip())", "return b.put(a.key)").unwrap();
        text.split(" => ").next().unwrap().to_owned()
    });
    let expected = [
        "`$obj.$_($$_)`",
        "`$obj.strip()`",
        "`$obj.key.strip()`",
        "`return $obj.put($obj2.key.strip())`",
        "` start() return $obj.put($obj2.key.strip()) `",
    ];
    assert_eq!(patterns, expected);
}

#[test]
fn a_word_keeps_its_role_and_a_call_its_literals() {
    let at_names = |fixed, buggy| rewrite_at(Level::Names, fixed, buggy).unwrap();
    assert_eq!(
        at_names("return isinstance(a, Decimal)", "return isinstance(a, (Decimal, Fraction))"),
        "`isinstance($arg, Decimal)` => `isinstance($arg, (Decimal, Fraction))` where defined Fraction"
    );
    assert_eq!(
        at_names("return re.sub('^//+', '/', a)", "return a"),
        r#"`re.sub("^//+", "/", $arg)` => `$arg`"#
    );
}

#[track_caller]
fn assert_rewrites(cases: &[[&str; 3]]) {
    let found = cases.iter().map(|[fixed, buggy, _]| rewrite(fixed, buggy).unwrap_or_default());
    assert_eq!(found.collect::<Vec<_>>(), cases.iter().map(|case| case[2]).collect::<Vec<_>>());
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
