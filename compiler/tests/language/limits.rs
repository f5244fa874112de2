//! Rules and code that could make the work explode.

use mbhmpi_python::Position;
use mbhmpi_runtime::{Listing, Matcher};

use crate::{program, source};

fn listing(rules: &str, text: &str) -> Listing {
    Matcher::new(vec![program(rules)]).mutants("case.py", &source(text), None)
}

fn numbered(count: usize, item: impl Fn(usize) -> String, separator: &str) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn many_runs_are_cut_short_and_reported() {
    let runs = numbered(20, |index| format!("$$r{index}, 1"), ", ");
    let rules = format!(
        "operator any.many {{ `f({runs}, $$z, 2)` => `0` }}  operator any.plain {{ `f($$a, 1)` => `f($$a)` }}"
    );
    let Listing { mutants, crowded } =
        listing(&rules, &format!("v = f({})\n", ["1"; 60].join(", ")));
    assert_eq!(crowded, [Position { line: 1, column: 5 }]);
    assert_eq!(
        mutants.iter().map(|mutant| &mutant.mutation.operator).collect::<Vec<_>>(),
        ["any.plain"]
    );
}

#[test]
fn three_runs_are_searched_in_full_in_a_list_of_ordinary_length() {
    let rules = "operator any.x { `[$$a, $_, $$b, $_, $$c]` => `[$$a, $$b, $$c]` }";
    let Listing { mutants, crowded } =
        listing(rules, &format!("v = [{}]\n", numbered(40, |index| index.to_string(), ", ")));
    assert_eq!((mutants.len(), crowded.len()), (40 * 39 / 2, 0));
}

#[test]
fn many_pools_are_cut_short_and_reported() {
    let pools = numbered(12, |index| format!("$v{index} in locals"), " and ");
    let rules =
        format!("operator any.x {{ `use()` => `use($v0)` where {pools} and $v11 is call }}");
    let text = format!("def f({}): use()\n", numbered(20, |index| format!("p{index}"), ", "));
    assert_eq!(listing(&rules, &text).crowded.len(), 1);
}

#[test]
fn a_limit_does_not_try_every_name_at_every_place() {
    let rules =
        "operator any.x { `use($x)` => `use($y)` where $y in locals  scale 2 when reads($y) > 9 }";
    let body = numbered(1_000, |index| format!("v{} = use(v{index})", index + 1), "\n ");
    let source = source(&format!("def f(v0):\n {body}\n"));
    let Listing { mutants, crowded } =
        Matcher::new(vec![program(rules)]).mutants("case.py", &source, Some(3));
    assert_eq!(mutants.len(), 3);
    assert!((800..1_000).contains(&crowded.len()), "{}", crowded.len());
}

#[test]
fn the_ways_to_assign_many_keywords_are_bounded_and_reported() {
    let keywords: Vec<_> = (0..30).map(|number| format!("k{number}=0")).collect();
    let pattern = format!("f($$_, {}$_=1)", "$_=$_, ".repeat(8));
    let matcher =
        Matcher::new(vec![program(&format!("operator any.x {{ `{pattern}` => `g()` }}"))]);
    let listing =
        matcher.mutants("case.py", &source(&format!("f({})\n", keywords.join(", "))), None);
    assert_eq!((listing.mutants.len(), listing.crowded.len()), (0, 1));
}
