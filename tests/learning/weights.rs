//! The hierarchy, the weights and the templates.

use serde_json::Value;

use super::{mine, mutants, pair, with_pairs};

/// `count` fixes, each of which adds `added` at the `@` of `body` in a function of its own.
fn fixes(count: usize, body: &str, added: &str) -> impl Iterator<Item = Value> {
    (0..count).map(move |n| {
        let code = format!("def f{n}(rows{n}, key):\n    {}\n", body.replace('\n', "\n    "));
        let code = code.replace("rows.", &format!("rows{n}."));
        pair(&code.replace('@', added), &code.replace('@', ""))
    })
}

#[test]
fn a_specific_operator_outweighs_the_general_one_above_it() {
    let sandbox = with_pairs(fixes(3, "return rows.pop(key@)", ", None"));
    let operators = mine(&sandbox);
    let [specific, general] = &operators[..] else { panic!("{operators:#?}") };
    assert_eq!((&specific["parent"], &specific["support"]), (&general["name"], &3.into()));
    assert!(
        specific["text"].as_str().unwrap().contains("`$obj.pop($arg, None)` => `$obj.pop($arg)`")
    );

    let mutants = mutants(&sandbox, "mined.mbr", "f(1); d.pop(k, None)");
    assert_eq!(mutants[0].code, "f(1); d.pop(k)");
    assert_eq!(mutants[0].operator, specific["name"]);
    assert!(mutants.iter().any(|mutant| mutant.code == "f(); d.pop(k, None)"));
}

#[test]
fn of_two_mistakes_made_as_often_the_one_with_fewer_matches_weighs_more() {
    let healthy = "log(1, 2, 3, 4, 5, 6, 7, 8)\n";
    let (argument, fallback) =
        (format!("{healthy}rows.put(key@)"), format!("{healthy}return key@"));
    let sandbox = with_pairs(fixes(4, &argument, ", 0").chain(fixes(4, &fallback, " or 0")));
    let operators = mine(&sandbox);
    let weight = |name: &str| {
        operators.iter().find(|operator| operator["name"] == name).unwrap()["weight"]
            .as_f64()
            .unwrap()
    };
    assert!(weight("any.drop_right_side_of_or") > 2.0 * weight("any.drop_argument"));
}

#[test]
fn the_context_of_the_fixes_raises_a_mutant() {
    let body = "rows.a = key\nrows.b = key\n# Why.\n@\nrows.d = key";
    let sandbox = with_pairs(fixes(120, body, "rows.c = key"));
    mine(&sandbox);
    let code = "def g(s, v):\n    s.w = v\n    s.x = v\n    s.y = v\n    # Note.\n    s.z = v\n    s.q = v\n";
    let mutants = mutants(&sandbox, "mined.mbr", code);
    assert!(!mutants[0].code.contains("s.z") && mutants[0].weight > 2.0 * mutants[1].weight);
}

#[test]
fn a_template_says_where_the_edits_sat() {
    let healthy = "log(key, level=1)\n".repeat(6);
    let body = format!("{healthy}for row in key:\n    if row:\n        rows.put(row@)");
    let sandbox = with_pairs((0..12).flat_map(|n| {
        let body = body.replace("put", &format!("put{n}"));
        fixes(1, &body, &format!(", option{n}={n}")).collect::<Vec<_>>()
    }));
    sandbox.run(&["mine", "pairs.jsonl", "--general", "-o", "mined.mbr"]).exits(0);
    assert!(sandbox.read("mined.mbr").contains("k: if"), "{}", sandbox.read("mined.mbr"));
    let code = "q.put(1, block=False)\nfor a in b:\n    if a:\n        q.put(2, block=False)\n";
    let mutants = mutants(&sandbox, "mined.mbr", code);
    assert!(mutants[0].code.ends_with("q.put(2)\n") && mutants[0].weight > mutants[1].weight);
}
