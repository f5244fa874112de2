//! What the parser accepts, and what it says of the rest.

use mbhmpi_grammar::syntax::{Condition, File, Members};
use mbhmpi_grammar::{MAX_BYTES, MAX_NESTING, parse};

#[track_caller]
fn valid(text: &str) -> File {
    let file = parse(text);
    assert_eq!(file.errors, []);
    file
}

/// Each error as the text that it points at, its message and its help.
fn errors(text: &str) -> Vec<String> {
    let describe = |error: mbhmpi_grammar::SyntaxError| {
        let help = error.help.map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{}: {}{help}", &text[error.span], error.message)
    };
    parse(text).errors.into_iter().map(describe).collect()
}

fn code(fragment: &str) -> String {
    let file = valid(&format!("operator any.a {{ {fragment} => `` }}"));
    file.operators[0].rewrites[0].pattern.code.clone()
}

#[test]
fn no_word_is_reserved() {
    let file = valid(
        "operator if.always { tags in, set, cwe-78 in header `a` => `b` }
         set rule_faults = if.always set set = rule set rule = tag:in - if.*
         rule match { match match: match { _ } apply at at outermost apply set at outermost at }",
    );
    let tags: Vec<_> = file.operators[0].tags.iter().map(|tag| &tag.text).collect();
    assert_eq!(tags, ["in", "set", "cwe-78"]);
    assert_eq!(file.sets.len(), 3);
    let labels = file.rules[0]
        .applications
        .iter()
        .map(|application| (application.outermost, application.label.text.as_str()));
    assert_eq!(labels.collect::<Vec<_>>(), [(false, "outermost"), (true, "at")]);
}

#[test]
fn sets_bind_as_in_python() {
    let file = valid("set s = a | b & tag:c-d - e");
    let Members::Union(union) = &file.sets[0].members else { panic!("{file:?}") };
    let Members::Intersection(intersection) = &union[1] else { panic!("{file:?}") };
    let Members::Difference(difference) = &intersection[1] else { panic!("{file:?}") };
    assert!(matches!(&difference[0], Members::Tag(tag) if tag.text == "c-d"));
}

#[test]
fn not_binds_tighter_than_and_than_or() {
    let file =
        valid("operator any.a { `$x` => `` where not $x is int and imported a or $x ~ /#/ }");
    let Some(Condition::AnyOf(branches)) = &file.operators[0].rewrites[0].condition else {
        panic!("{file:?}")
    };
    assert!(matches!(&branches[0], Condition::AllOf(all) if matches!(all[0], Condition::Not(_))));
    assert!(matches!(&branches[1], Condition::Regex { regex, .. } if regex.text == "#"));
}

#[test]
fn fragments_are_dedented() {
    assert_eq!(code("` a # b `"), "a # b");
    assert_eq!(code("```\n    if a:\n\n        b\n  ```"), "if a:\n\n    b");
    assert_eq!(code("```\r\n\tif a:\r\n\t\tb\r\n```"), "if a:\n\tb");
    assert_eq!(code("```` '```' ````"), "'```'");
}

#[test]
fn a_place_in_a_fragment_is_found_in_the_file() {
    let text = "\u{feff}operator any.a { ```\r\n   é()\r\n   wrong\r\n``` => `` }";
    let pattern = &valid(text).operators[0].rewrites[0].pattern;
    let start = pattern.code.find("wrong").unwrap();
    assert_eq!(&text[pattern.locate(start..start + 5)], "wrong");
}

#[test]
fn each_item_reports_its_own_error() {
    let text = r#"
        operator any.a { `a` -> `b` }
        operator any.b { `a` => `b
        }
        operator any.c { `a` => `b` where }
        set unfinished =
        rule r { match k: for { } }
        operator any.d { doc "\d" doc "" }
        rule q { match k: for }
        version 1
        operator any.e { `a` => ``` b"#;
    insta::assert_snapshot!(errors(text).join("\n"), @r#"
    -: expected `=>`, found `-` (a rewrite reads `pattern` => `replacement`)
    `: this backtick is not closed on its line (several lines of Python go between three backticks)
    }: expected a condition, found `}`
    rule: expected an operator or a set, found `rule`
    }: expected a template, such as `for { if }`, found `}`
    doc: this operator already has its `doc`
    \d: unknown escape in a string (the escapes are \\, \", \n, \r, \t and \u{1f40d})
    any.d: this operator has no rewrite (add one, such as `range($n)` => `range($n + 1)`)
    q: this rule has no `apply` (a rule reads `match k: for { if }  apply for.* at k`)
    version 1: `version` must come first in the file
    ```: these backticks are never closed (end the Python with as many backticks)
    "#);
}

#[test]
fn a_misspelt_word_gets_a_suggestion() {
    assert!(errors("operator any.a { wieght 2 }")[0].ends_with("(did you mean `weight`?)"));
    assert!(errors("opertor any.a {}")[0].ends_with("(did you mean `operator`?)"));
}

#[test]
fn a_where_after_an_example_is_sent_back_to_its_rewrite() {
    let errors = errors("operator any.a { `a` => `b` example `a` => `b` where it is name }");
    assert!(errors[0].starts_with("where: `where` must follow its rewrite"), "{errors:?}");
}

#[test]
fn a_missing_brace_does_not_hide_the_next_item() {
    let file = parse("operator any.a { `a` => `b`\noperator any.b { `a` => `b` }");
    assert_eq!(file.errors[0].help.as_deref(), Some("the item above lacks its closing brace"));
    assert_eq!((file.errors.len(), file.operators.len()), (1, 1));
    assert_eq!(file.broken, ["any.a"]);
}

#[test]
fn a_newer_version_is_refused_whatever_follows() {
    valid("# Rules.\nversion 1");
    let errors = errors("version 3\nmacro m!");
    assert!(matches!(&errors[..], [only] if only.contains("upgrade")), "{errors:?}");
}

#[test]
fn nesting_and_size_have_limits() {
    let nested = |depth| format!("set s = {}a{}", "(".repeat(depth), ")".repeat(depth));
    valid(&nested(MAX_NESTING));
    assert_eq!(errors(&nested(1_000_000)), ["(: brackets may nest at most 64 deep"]);
    assert!(errors(&" ".repeat(MAX_BYTES + 1))[0].contains("at most 16 MiB"));
}

#[test]
fn long_chains_do_not_recurse() {
    valid(&format!("set s = a{}", " | a - b".repeat(5_000)));
    valid(&format!("operator any.a {{ `a` => `` where {}it is int }}", "not ".repeat(5_000)));
}
