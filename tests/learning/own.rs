//! A pack that is mined from a project's own history.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};

const WEB: &str =
    "from lib import make_safe\ndef go(paths, p):\n    if p:\n        paths.append(p)\n";

struct History(Sandbox);

impl History {
    fn new() -> Self {
        let history = Self(Sandbox::new());
        history.git(&["init", "-q"]);
        history
    }

    fn git(&self, arguments: &[&str]) {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments);
        Outcome::of(command.current_dir(self.0.path("."))).exits(0);
    }

    fn commit(&self, path: &str, code: &str, title: &str) {
        self.0.write(path, code);
        self.git(&["add", "*.py"]);
        self.git(&["commit", "-qm", title]);
    }

    /// Commits `code`, and then a fix that makes its first `old` into `new`.
    fn fix(&self, path: &str, code: &str, [old, new]: [&str; 2], title: &str) {
        self.commit(path, code, "Start");
        self.commit(path, &code.replacen(old, new, 1), title);
    }

    /// Mines ours.mbr, which must be faultless, and gives its specific operators.
    #[track_caller]
    fn mine(&self, flags: &[&str]) -> Vec<Value> {
        let arguments = [&["mine", "acme/shop=.", "-o", "ours.mbr", "--json"], flags].concat();
        let mined = self.0.run(&arguments).exits(0).json_lines().remove(0);
        self.0.run(&["check", "--strict", "ours.mbr"]).exits(0);
        let operators = mined["operators"].as_array().unwrap().iter();
        operators.filter(|operator| operator["specific"] == true).cloned().collect()
    }

    /// The lines of the pack's findings, or with `mutants`, of its specific operators' mutants.
    fn lines(&self, command: &str) -> Vec<u64> {
        self.0.write("own.mbr", "use \"ours.mbr\"\napply tag:mined\n");
        let rules = if command == "scan" { "ours.mbr" } else { "own.mbr" };
        let listed = self.0.run(&[command, ".", "--rules", rules, "--json"]).json_lines();
        listed.iter().map(|row| row["line"].as_u64().unwrap()).collect()
    }
}

fn redirect() -> History {
    let history = History::new();
    history.commit("web.py", WEB, "Start");
    history.0.write("test_web.py", "def test_go(): ...\n");
    history.commit("web.py", &WEB.replace("(p)", "(make_safe(p))"), "Fix an open redirect (#7)");
    history
}

#[test]
fn an_operator_says_what_went_wrong_but_a_general_pack_has_no_title() {
    let history = redirect();
    let [operator] = &history.mine(&[])[..] else { panic!("{}", history.0.read("ours.mbr")) };
    let doc = "Undoes “Fix an open redirect” (acme/shop#7) in `go`: leaves out a `make_safe` call. \
        Its test is in test_web.py.";
    assert_eq!([&operator["name"], &operator["doc"]], ["any.open_redirect", doc]);
    assert!(!history.0.run(&["mine", ".", "--general"]).exits(0).stdout.contains("redirect"));
}

#[test]
fn an_operator_follows_its_code_and_goes_with_it() {
    let history = redirect();
    let moved = "from lib import make_safe\nclass Site:\n    def go(self, paths, all):\n        \
        for path in all:\n            paths.append(make_safe(path))\n";
    history.commit("web.py", moved, "Take several paths");
    assert_eq!(history.mine(&[])[0]["function"], "Site.go");
    assert_eq!(history.lines("mutants"), [5]);
    history.commit("web.py", "def go(paths): ...\n", "Drop the redirects");
    assert_eq!(history.mine(&[]), [""; 0]);
}

#[test]
fn every_fix_whose_code_lives_has_an_operator_and_the_latest_leads() {
    let history = History::new();
    let module = |fixed: usize| {
        let function = |n| {
            let value = if n < fixed { format!("clean{n}(a)") } else { "a".into() };
            format!("def f{n}(a):\n    return show({value})\n")
        };
        format!("from lib import *\n{}", (0..45).map(function).collect::<String>())
    };
    (0..=45)
        .for_each(|n| history.commit("m.py", &module(n), &format!("Fix the output of step {n}")));
    let operators = history.mine(&[]);
    assert_eq!((operators.len(), &operators[0]["function"]), (45, &json!("f44")));
}

#[test]
fn a_fix_of_a_log_line_or_of_an_undefined_name_gives_no_operator() {
    let history = History::new();
    let code = "def g(a):\n    logger.warning(str(a))\n    return open(stream)\n";
    history.fix("log.py", code, ["str(a)", "str(a), a"], "Fix a line");
    history.fix("name.py", code, ["stream", "a.stream"], "Fix a crash");
    assert_eq!(history.mine(&[]), [""; 0]);
}

#[test]
fn a_pack_is_silent_on_its_own_tree_and_speaks_when_a_bug_is_back() {
    let code = "def a(p):\n    p.flush_all()\n\ndef b(p):\n    if p.open and p.full:\n        \
        p.flush_all()\n\ndef c(p):\n    p.flush_all()\n";
    let history = History::new();
    history.fix(
        "m.py",
        code,
        ["p.flush_all()", "if p.full: p.flush_all()"],
        "Fix a crash on flush",
    );
    let suspects = history.mine(&[])[0]["suspects"].clone();
    assert_eq!(suspects, json!([{"path": "m.py", "line": 9, "code": "p.flush_all()"}]));
    assert_eq!(history.lines("scan"), [0; 0]);
    history.0.write("m.py", code);
    assert_eq!(history.lines("scan"), [2]);
}

#[test]
fn a_rule_with_nothing_to_tell_its_code_by_keeps_to_its_own_function() {
    let code = "import re\ndef a(n, p):\n    return n > 3, p\ndef b(n, p):\n    return n >= 3, re.sub('x', '/', p)\n";
    for edit in [["n > 3", "n >= 3"], ["3, p", "3, re.sub('^(ab)+/', '/', p)"]] {
        let history = History::new();
        history.fix("m.py", code, edit, "Fix a wrong result");
        history.mine(&[]);
        assert_eq!(history.lines("mutants"), [3]);
    }
}

#[test]
fn a_named_fix_gives_only_its_own_operators_or_says_that_it_has_none() {
    let history = redirect();
    history.mine(&["--commit", "HEAD"]);
    assert_eq!(history.0.read("ours.mbr").matches("\noperator ").count(), 1);
    history.fix("key.py", "KEY = 'one secret'\n", ["one", "another"], "Change the key");
    history.0.run(&["mine", ".", "--commit", "HEAD"]).exits(1).says("gives no operator");
}

#[test]
fn a_fix_counts_once_whatever_its_source_is_called() {
    let history = redirect();
    history.mine(&[]);
    history.0.run(&["mine", "acme/store=.", "--update", "ours.mbr"]).exits(0);
    let pack = history.0.read("ours.mbr");
    assert!(pack.contains("\"acme/store#7\"") && !pack.contains("support 2"), "{pack}");
}

#[test]
fn the_general_operators_of_a_long_history_get_a_tenth_of_their_weights() {
    let history = History::new();
    for file in 0..4 {
        let code: String =
            (0..30).map(|n| format!("def f{file}_{n}(a):\n    return a\n")).collect();
        history.commit(&format!("m{file}.py"), &code, "Start");
        history.commit(
            &format!("m{file}.py"),
            &code.replace("return a", "return str(a)"),
            "Fix a crash",
        );
    }
    // At their fitted weights, which `--general` keeps, they would displace those of std:mined.
    let [written, fitted] = [&["mine", ".", "--json"][..], &["mine", ".", "--json", "--general"]]
        .map(|arguments| {
            let mined = history.0.run(arguments).exits(0).json_lines().remove(0);
            let general = mined["operators"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|own| own["specific"] == false);
            general.map(|operator| operator["weight"].as_f64().unwrap()).collect::<Vec<_>>()
        });
    assert!(!written.is_empty() && written.len() == fitted.len(), "{written:?} {fitted:?}");
    let is_a_tenth = |(written, fitted): (&f64, &f64)| (10.0 * written / fitted - 1.0).abs() < 0.01;
    assert!(written.iter().zip(&fitted).all(is_a_tenth), "{written:?} {fitted:?}");
}
