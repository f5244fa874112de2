//! Operators that spell the very mistake of one fix.

use serde_json::{Value, json};

use super::{mine, mutants, pair, with_pairs};
use crate::sandbox::Sandbox;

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
    assert_eq!(only["name"], "try.widen_key_error_try");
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
fn a_module_s_variable_may_be_any_of_another_module_s() {
    let code =
        |name, value| format!("{name} = load()\ndef f(self):\n    return parse({value}, 1)\n");
    let sandbox = with_pairs([pair(&code("environ", "self.environ"), &code("environ", "environ"))]);
    mine(&sandbox);
    let all = mutants(&sandbox, "mined.mbr", &code("settings", "self.environ"));
    assert_eq!(all[0].code, code("settings", "settings"));
}

#[test]
fn a_mistake_is_named_for_what_it_does() {
    for (fixed, buggy, name) in [
        ("return self.matches(key, table)", "return self.matches(table, key)", "swap_in_matches"),
        ("return send(key, binary=table)", "return send(key, table)", "binary_by_position"),
        ("return self.flush(key)", "self.flush(key)", "discard_flush"),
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

/// A history with enough edits for counts to matter, in which one fix each shields a close, drops
/// a call that healthy code makes everywhere, changes a log line, and mends an undefined name.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let git = |arguments: &[&str]| {
        let mut command = std::process::Command::new("git");
        command.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments);
        crate::sandbox::Outcome::of(command.current_dir(sandbox.path("."))).exits(0);
    };
    let commit = |path: &str, versions: [String; 2], title: &str| {
        for (code, title) in versions.iter().zip(["Start", title]) {
            sandbox.write(path, code);
            git(&["add", "."]);
            git(&["commit", "-qm", title]);
        }
    };
    git(&["init", "-q"]);
    for file in 0..4 {
        let code = |value| {
            (0..30)
                .map(|n| format!("def f{file}_{n}(a):\n    return {value}\n"))
                .collect::<String>()
        };
        commit(&format!("noise{file}.py"), [code("a"), code("tidy(a)")], "Fix spaces");
    }
    let close = |name, body| format!("async def {name}(stream):\n    {body}\n");
    let (bare, shielded) =
        ("await stream.release()", "with Scope(shield=True):\n        await stream.release()");
    let rest =
        format!("class Scope: ...\ndef tidy(a): ...\n{}{}", close("b", shielded), close("c", bare));
    commit("net.py", [bare, shielded].map(|body| rest.clone() + &close("a", body)), "Fix a leak");
    commit(
        "text.py",
        ["a", "tidy(a)"].map(|code| format!("def g(a):\n    return {code}\n")),
        "Fix a name",
    );
    commit(
        "log.py",
        ["", ", a"].map(|code| format!("def g(a):\n    logger.warning(tidy(a){code})\n")),
        "Fix a line",
    );
    commit(
        "name.py",
        ["stream", "a.stream"].map(|code| format!("def g(a):\n    return Scope({code})\n")),
        "Fix a crash",
    );
    sandbox
}

#[test]
fn one_sure_fix_leads_the_pack_where_its_pattern_is_rare() {
    let sandbox = project();
    let mined = sandbox.run(&["mine", ".", "-o", "mined.mbr", "--json"]).exits(0);
    let operators =
        mined.says("in the project's own names").json_lines().remove(0)["operators"].take();
    let specific =
        operators.as_array().unwrap().iter().filter(|operator| operator["specific"] == true);
    let rows = specific.map(|operator| {
        json!([operator["name"], operator["own_names"], operator["places"], operator["support"]])
    });
    assert_eq!(
        json!(rows.into_iter().collect::<Vec<_>>()),
        json!([["with.drop_scope", ["Scope"], 2, 1]])
    );
    assert_eq!(operators[0]["specific"], true);
    // At their fitted weights, which `--general` keeps, they would displace those of std:mined.
    let weights = |operators: &Value| {
        let general = operators.as_array().unwrap().iter().filter(|own| own["specific"] == false);
        general.map(|operator| operator["weight"].as_f64().unwrap()).collect::<Vec<_>>()
    };
    let fitted = sandbox.run(&["mine", ".", "--general", "--json"]).exits(0).json_lines();
    let (written, fitted) = (weights(&operators), weights(&fitted[0]["operators"]));
    assert!(!written.is_empty() && written.len() == fitted.len(), "{written:?} {fitted:?}");
    let is_a_tenth = |(written, fitted): (&f64, &f64)| (10.0 * written / fitted - 1.0).abs() < 0.01;
    assert!(written.iter().zip(&fitted).all(is_a_tenth), "{written:?} {fitted:?}");
    sandbox.run(&["check", "--strict", "mined.mbr"]).exits(0);
    assert!(sandbox.read("mined.mbr").contains("fix `await $obj.release()`"));

    let strict = sandbox.run(&["mine", ".", "--min-support", "2"]).exits(0);
    assert!(!strict.stdout.contains("Scope"));
}
