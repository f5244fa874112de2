//! Holds formatting and quoting to parsing, on generated files. `PROPTEST_CASES` raises the count.

use mbhmpi_grammar::syntax::Condition;
use mbhmpi_grammar::{format, parse, quote, tokens};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// A phrase of the language. Layout goes between its tokens later.
type Tokens = Vec<String>;

/// Tokens that are separated by spaces, with a phrase in the place of each `@`.
fn phrase(shape: &str, parts: impl IntoIterator<Item = Tokens>) -> Tokens {
    let mut parts = parts.into_iter();
    let fill = |word: &str| if word == "@" { parts.next().unwrap() } else { vec![word.to_owned()] };
    shape.split(' ').flat_map(fill).collect()
}

fn one_of(
    shapes: &'static [&str],
    part: impl Strategy<Value = Tokens>,
) -> impl Strategy<Value = Tokens> {
    (select(shapes), vec(part, 2)).prop_map(|(shape, parts)| phrase(shape, parts))
}

fn name() -> impl Strategy<Value = Tokens> {
    select(&["k", "in", "set", "rule", "match", "é", "a_name_that_is_long_enough_to_fill_a_line"])
        .prop_map(|name| vec![name.to_owned()])
}

fn fragment() -> impl Strategy<Value = Tokens> {
    prop_oneof![
        "`[a#\"$ {]{0,30}`",
        "```\n[a#\\\\ \t\r\n]{0,30}```",
        "```` (a`|a```|\n| ){0,8} ````"
    ]
    .prop_map(|fragment| vec![fragment])
}

fn condition() -> impl Strategy<Value = Tokens> {
    let test = prop_oneof![
        one_of(&["$x is @ | @", "$$x in @", "it names @ | a.b", "imported @", "$x != @"], name()),
        one_of(&["$x ~ /#\\/\"/", "size ( $x ) >= -2", "$x resembles it", "it has @"], fragment()),
    ];
    test.prop_recursive(3, 8, 2, |inner| one_of(&["not @", "( @ )", "@ and @", "@ or @"], inner))
}

fn field() -> impl Strategy<Value = Tokens> {
    let rewrite =
        (one_of(&["@ => @"], fragment()), one_of(&["where @", "scale 2 when @"], condition()));
    prop_oneof![
        one_of(
            &["tags @ , cwe-1", "in @", "seen \"#`\" , \"\\\"\"", "weight 0.5", "doc \"{\""],
            name()
        ),
        one_of(&["example @ => @", "example @ => none", "@ => @"], fragment()),
        rewrite.prop_map(|(sides, condition)| [sides, condition].concat()),
    ]
}

fn members() -> impl Strategy<Value = Tokens> {
    one_of(&["for.a", "any.*", "tag: @", "some.operator_with_a_long_name"], name()).prop_recursive(
        3,
        12,
        2,
        |inner| one_of(&["( @ )", "@ | @", "@ & @", "@ - @"], inner),
    )
}

fn template() -> impl Strategy<Value = Tokens> {
    one_of(&["_", "@ : for", "( if | @ )"], name())
        .prop_recursive(3, 8, 2, |inner| one_of(&["for { @ }", "k : _ { ! ... @ , @ , }"], inner))
}

fn item() -> impl Strategy<Value = Tokens> {
    prop_oneof![
        one_of(&["use std:classic", "use \"a.mbr\"", "set s = @"], members()),
        vec(field(), 0..5).prop_map(|fields| phrase("operator any.a { @ }", [fields.concat()])),
        (template(), members()).prop_map(|parts| phrase(
            "rule r { match @ apply @ at outermost k }",
            <[_; 2]>::from(parts)
        )),
    ]
}

/// A file with blanks and comments wherever they may stand.
fn file() -> impl Strategy<Value = String> {
    let gap =
        prop_oneof![6 => " ", 2 => "[ \t\n]{1,4}|\r\n", 1 => "( ?\n{0,3}#[a`\"{ ]{0,4}\n){1,2}\n?"];
    (vec(item(), 0..4), vec(gap, 1..60)).prop_map(|(items, gaps)| {
        let spaced = items.concat().into_iter().zip(gaps.iter().cycle());
        gaps[gaps.len() - 1].clone() + &spaced.map(|(token, gap)| token + gap).collect::<String>()
    })
}

/// The syntax tree without its places, which are the only numbers outside quotes.
fn meaning(text: &str) -> String {
    let tree = format!("{:#?}", parse(text));
    let is_place =
        |line: &str| line.trim().trim_start_matches("span: ").starts_with(char::is_numeric);
    tree.lines().filter(|line| !is_place(line)).collect()
}

fn comments(text: &str) -> Vec<&str> {
    tokens(text)
        .map(|token| text[token].trim_end())
        .filter(|token| token.starts_with('#'))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn formatting_keeps_meaning_and_comments_and_is_stable(text in file()) {
        let formatted = format(&text).unwrap();
        prop_assert_eq!(meaning(&formatted), meaning(&text));
        prop_assert_eq!(comments(&formatted), comments(&text));
        prop_assert_eq!(format(&formatted).unwrap(), formatted);
    }

    #[test]
    fn any_text_is_one_string(text in "(?s)(.|[\"\\\\\n\r\u{202e}])*") {
        let file = parse(&format!("operator any.a {{ doc {} `a` => `` }}", quote::string(&text)));
        prop_assert_eq!(&file.errors, &[]);
        prop_assert_eq!(&file.operators[0].doc.as_ref().unwrap().text, &text);
    }

    #[test]
    fn any_code_is_one_fragment(code in "[a`]([a`}\" \t\n]{0,20}[a`])?") {
        let file = parse(&format!("operator any.a {{ {} => `` }}", quote::fragment(&code)));
        prop_assert_eq!(&file.errors, &[]);
        prop_assert_eq!(&file.operators[0].rewrites[0].pattern.code, &code);
    }

    #[test]
    fn any_literal_is_one_regex(text in "[a/\\\\.\n\r#é]{0,12}") {
        let literal = quote::regex(&format!("^{}$", regex::escape(&text)));
        let file = parse(&format!("operator any.a {{ `a` => `` where it ~ {literal} }}"));
        let Some(Condition::Regex { regex, .. }) = &file.operators[0].rewrites[0].condition else {
            panic!("{file:?}");
        };
        prop_assert!(regex::Regex::new(&regex.text).unwrap().is_match(&text));
    }
}
