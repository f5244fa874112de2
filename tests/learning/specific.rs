//! Operators that spell the very mistake of one fix.

use serde_json::Value;

use super::{mine, mutants, pair, with_pairs};

fn function(body: &str) -> String {
    format!("def f(self, key, table):\n    {}\n", body.replace('\n', "\n    "))
}

/// Mines one pair, whose heaviest mutant must be its bug after the variables are renamed.
#[track_caller]
fn relearn(fixed: &str, buggy: &str) -> Vec<Value> {
    let (fixed, buggy) = (function(fixed), function(buggy));
    let sandbox = with_pairs([pair(&fixed, &buggy)]);
    let operators = mine(&sandbox);
    let renamed = |code: &str| code.replace("table", "rows").replace("item", "row");
    assert_eq!(mutants(&sandbox, "mined.mbr", &renamed(&fixed))[0].code, renamed(&buggy));
    operators
}

#[test]
fn edits_that_belong_together_give_one_operator() {
    let handler = "except KeyError:\n    return None";
    let operators = relearn(
        &format!("try:\n    item = table[key]\n{handler}\nreturn item()"),
        &format!("try:\n    return table[key]()\n{handler}"),
    );
    let [only] = &operators[..] else { panic!("{operators:#?}") };
    assert_eq!(only["name"], "any.move_into_try_except_at_key_error");
}

#[test]
fn edits_that_lie_apart_are_one_mutation() {
    let between = "for item in table:\n    if item:\n        self.use(item)\n".repeat(2);
    relearn(
        &format!("self.check(key.strip())\n{between}self.flush()\nreturn key"),
        &format!("self.check(key)\n{between}return key"),
    );
}

#[test]
fn a_variable_is_told_by_its_use() {
    let start = "item = self.accept()\nb = 1\nc = 2\nd = 3\n";
    let operators = relearn(&format!("{start}send(b)"), &format!("{start}send(item)"));
    assert!(!operators[0]["text"].as_str().unwrap().contains("item"));
}

#[test]
fn a_corrected_string_is_spelled_if_it_is_harmless_or_strings_are_kept() {
    relearn(r#"return open(key, "rb")"#, r#"return open(key, "r")"#);
    let [fixed, buggy] =
        ["|<br>", ""].map(|more| function(&format!(r#"return split("[,;]+ *{more}", key)"#)));
    let sandbox = with_pairs([pair(&fixed, &buggy)]);
    assert_eq!(mine(&sandbox), [""; 0]);
    sandbox.run(&["mine", "pairs.jsonl", "--keep-strings", "-o", "mined.mbr"]).exits(0);
    assert_eq!(mutants(&sandbox, "mined.mbr", &fixed)[0].code, buggy);
}

#[test]
fn a_mutant_spells_no_name_that_its_file_lacks() {
    let code = |head, value| format!("{head}def f(self, data):\n    return {value}(data)\n");
    let import = "from hashlib import sha1\n";
    let sandbox = with_pairs([pair(&code(import, "self.algorithm"), &code(import, "sha1"))]);
    mine(&sandbox);
    let heaviest = |head| {
        let all = mutants(&sandbox, "mined.mbr", &code(head, "self.algorithm"));
        all.into_iter().next().map(|mutant| mutant.code)
    };
    assert_eq!(heaviest(""), None);
    assert_eq!(heaviest(import), Some(code(import, "sha1")));
    assert_eq!(heaviest("import hashlib\n"), Some(code("import hashlib\n", "hashlib.sha1")));
}

#[test]
fn no_family_puts_a_name_in_place_of_any_code() {
    let sandbox =
        with_pairs([pair(&function("self._inner.close()"), &function("super().close()"))]);
    mine(&sandbox);
    assert!(mutants(&sandbox, "mined.mbr", "def g(a):\n    return a.b\n").is_empty());
}

#[test]
fn a_mistake_without_a_title_is_named_for_what_it_does() {
    for (fixed, buggy, name) in [
        (
            "return self.matches(key, table)",
            "return self.matches(table, key)",
            "swap_arguments_at_matches",
        ),
        ("return send(key, binary=table)", "return send(key, table)", "pass_by_position_at_send"),
        ("return self.flush(key)", "self.flush(key)", "fail_to_return"),
    ] {
        let operators = relearn(fixed, buggy);
        assert_eq!(operators[0]["name"].as_str().unwrap().split('.').nth(1), Some(name));
    }
}

#[test]
fn a_method_that_a_dict_has_too_is_not_enough_to_find_a_mistake_by() {
    relearn("return table.get(key, timeout=5)", "return table.get(key)").iter().for_each(
        |operator| assert!(!operator["text"].as_str().unwrap().contains("fix `"), "{operator}"),
    );
}
