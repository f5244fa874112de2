//! What a mined file says, and what it never holds.

use serde_json::{Value, json};

use super::{mine, pair, with_pairs};
use crate::sandbox::Outcome;

fn cited(repository: &str, number: u64, mut pair: Value) -> Value {
    (pair["repository"], pair["pull_request"]) = (json!(repository), json!(number));
    pair
}

#[test]
fn an_operator_explains_itself_and_cites_its_fixes() {
    let pairs =
        [("acme/shop", 7, "cart"), ("acme/mail", 12, "queue")].map(|(name, number, items)| {
            let code =
                |default| format!("def drop({items}, key):\n    {items}.pop(key{default})\n");
            cited(name, number, pair(&code(", None"), &code("")))
        });
    let sandbox = with_pairs(pairs);
    mine(&sandbox);
    insta::assert_snapshot!(sandbox.read("mined.mbr"));
}

#[test]
fn no_variable_message_or_secret_is_copied() {
    let code = |guard, key| {
        format!("def zebra(walrus):\n{guard}    return login(walrus.otter, {key})  # heron\n")
    };
    let guard = "    if walrus._mink == 'ibex':\n        raise ValueError('no such gecko here')\n";
    let sandbox = with_pairs([
        pair(&code(guard, "1"), &code("", "1")),
        pair(&code("", "1, token='hunter2'"), &code("", "1")),
        pair(&code("", "'lynx', 2"), &code("", "'lynx'")),
    ]);
    assert!(mine(&sandbox).len() >= 3);
    let text = sandbox.read("mined.mbr");
    for word in "zebra walrus heron ibex gecko hunter2 lynx".split(' ') {
        assert!(!text.contains(word), "{word} in:\n{text}");
    }
    let general = sandbox.run(&["mine", "pairs.jsonl", "--general"]).exits(0).stdout;
    assert!(text.contains("_mink") && !general.contains("mink") && !general.contains("otter"));
}

#[test]
fn text_from_a_source_never_becomes_syntax() {
    let hostile = "x\" }\noperator any.planted { `1` => `2` } # \\\r\u{2028}\u{1b}[2J```";
    let mut fix = cited(hostile, 1, pair("f(a, '`$b\"')", "f(a)"));
    (fix["title"], fix["path"]) = (json!(hostile), json!(hostile));
    let sandbox = with_pairs([fix]);
    let mined = mine(&sandbox);
    let listed = sandbox.run(&["operators", "mined.mbr", "--json"]).exits(0).json_lines();
    let names = |operators: &[Value]| {
        operators.iter().map(|operator| operator["name"].clone()).collect::<Vec<_>>()
    };
    assert!(!mined.is_empty());
    assert_eq!(names(&listed), names(&mined));
    assert!(!sandbox.read("mined.mbr").contains(['\u{1b}', '\r']));
}

#[test]
fn the_file_is_the_same_on_any_number_of_threads() {
    let mistakes = [
        ("g(a, b)", "g(a)"),
        ("a.strip()", "a"),
        ("a or b", "a"),
        ("a[1]", "a[2]"),
        ("h(a)", "h(b)"),
    ];
    let sandbox = with_pairs((0..150).map(|n| {
        let healthy = "    b.use(a or 1, b.name.lower())\n".repeat(n % 7);
        let code = |value| format!("def f{n}(a, b):\n{healthy}    return {value}\n");
        let (fixed, buggy) = mistakes[n * n % 11 % 5];
        pair(&code(fixed), &code(buggy))
    }));
    let [one, many] = ["1", "7"].map(|threads| {
        let mut command = sandbox.command(&["mine", "pairs.jsonl"]);
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).exits(0).stdout
    });
    assert!(one.contains("scale"));
    assert_eq!(one, many);
}

#[test]
fn the_order_of_the_sources_changes_nothing() {
    let sandbox = crate::sandbox::Sandbox::new();
    for (file, value) in [("a.jsonl", "a.strip()"), ("b.jsonl", "g(a)")] {
        let code = |n, value| format!("def f{n}(a):\n    h(a.lower(), g(1))\n    return {value}\n");
        let pairs =
            (0..60).map(|n| pair(&code(n, if n < 9 { "a or 0" } else { value }), &code(n, "a")));
        sandbox.write(file, pairs.map(|pair| format!("{pair}\n")).collect::<String>());
    }
    let mine = |first, second| sandbox.run(&["mine", first, second]).exits(0).stdout;
    assert_eq!(mine("a.jsonl", "b.jsonl"), mine("b.jsonl", "a.jsonl"));
}

#[test]
fn a_base_class_is_no_argument() {
    let class = |bases| format!("class Job({bases}):\n    x = 1\n");
    let operators = mine(&with_pairs([pair(&class("Base, Mixin"), &class("Base"))]));
    assert_eq!(operators.last().unwrap()["doc"], "Leaves out a base class.");
}

#[test]
fn a_secret_that_a_fix_removed_is_not_spelled() {
    let code = |value| format!("def f():\n    return connect({value})\n");
    let sandbox = with_pairs([
        pair(&code("password=read()"), &code("password='correct horse battery'")),
        pair(&code("load()"), &code("'AKIA4X7Q9Z2M8B1C5D3E'")),
    ]);
    mine(&sandbox);
    assert!(["horse", "AKIA"].iter().all(|word| !sandbox.read("mined.mbr").contains(word)));
}

#[test]
fn a_mined_pack_can_be_used_with_the_standard_one() {
    let sandbox =
        with_pairs([pair("def f(d):\n    d.pop(1, None)\n", "def f(d):\n    d.pop(1)\n")]);
    mine(&sandbox);
    let both = "use std:mined as std\nuse \"mined.mbr\" as ours\napply std::* | ours::*\n";
    sandbox.write("both.mbr", both);
    assert_eq!(super::mutants(&sandbox, "both.mbr", "d.pop(k, None)")[0].code, "d.pop(k)");
}

#[test]
fn fixes_that_teach_nothing_are_counted_and_leave_a_valid_file() {
    let sandbox = with_pairs([
        pair("x = (1)  # One.", "x=1"),
        pair("print 'a', b", "print 'a'"),
        pair("def f(:", "def f(): pass"),
        pair(&"f()\n".repeat(50), "g = 1"),
    ]);
    assert!(mine(&sandbox).is_empty());
    let mined = sandbox.run(&["mine", "pairs.jsonl", "--json"]).exits(0).json_lines();
    for reason in ["reformatted", "python2", "unparsable", "too_large"] {
        assert_eq!(mined[0]["learned"][reason], 1, "{reason}");
    }
}
