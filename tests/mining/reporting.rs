//! Rules that only report, `--pattern` and `--diff`.

use serde_json::{Value, json};

use super::column;
use super::project::Project;
use crate::sandbox::{Outcome, Sandbox, in_repository};

const PACK: &str = r#"
operator any.redirect {
  message  "`$r` decides where to go, with $$rest. It costs $5."
  severity error
  link     "https://example.test/redirects"
  paths    "web/", "tests/test_web.py", "!web/old.py"
  find `redirect($r.path, $$rest)`
}
operator any.any_call { doc "Calls $f."  severity note  find `redirect($$_)` }
rule all { match k: _  apply any.* at k }
"#;
const VIEW: &str = "def go(request):\n    return redirect(request.path, 1,\n        2)\n";

fn site() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pyproject.toml", "").write(".git/HEAD", "").write("pack.mbr", PACK);
    for file in ["web/new.py", "web/old.py", "other/app.py", "tests/test_web.py"] {
        sandbox.write(file, VIEW);
    }
    sandbox
}

#[test]
fn the_examples_of_the_far_seeing_conditions_and_of_other_linters_rules_hold() {
    for pack in ["tests/mining/flow.mbr", "benchmarks/described_rules.mbr"] {
        Sandbox::new().run(&["check", "--strict", in_repository(pack).to_str().unwrap()]).exits(0);
    }
}

#[test]
fn a_find_reports_its_message_severity_and_link_within_its_paths() {
    let sandbox = site();
    sandbox.run(&["compile", "pack.mbr", "-o", "pack.mbc"]).exits(0);
    let found = sandbox.run(&["scan", "--rules", "pack.mbc", "--json"]).exits(1);
    let files = ["tests/test_web.py", "web/new.py", "other/app.py", "web/new.py", "web/old.py"];
    assert_eq!(column(&found, "file"), files);
    let first = &found.json_lines()[0];
    let fields =
        ["message", "severity", "link", "replacement", "fixable"].map(|field| first[field].clone());
    let message = "`request` decides where to go, with 1, 2. It costs $5.";
    assert_eq!(
        json!(fields),
        json!([message, "error", "https://example.test/redirects", null, false])
    );
    assert_eq!(column(&found, "message")[2], "Calls $f.");

    let shown = sandbox.run(&["scan", "web", "--rules", "pack.mbr", "--severity=warning"]).exits(1);
    let code = ">     return redirect(request.path, 1,\n>         2)";
    let expected = format!(
        "web/new.py:2:12  any.redirect  error\n{message}\n{code}\nhttps://example.test/redirects\n\n"
    );
    assert_eq!(shown.stdout, expected);
}

#[test]
fn paths_and_ids_do_not_depend_on_where_the_scan_runs() {
    let sandbox = site();
    let scan = |folder: &str, path: &str, format: &str| {
        let rules = sandbox.path("pack.mbr");
        let mut scan = sandbox.command(&["scan", path, format, "--rules", rules.to_str().unwrap()]);
        Outcome::of(scan.current_dir(sandbox.path(folder))).exits(1)
    };
    let ids = column(&scan(".", "web/new.py", "--json"), "id");
    assert_eq!(ids.len(), 2);
    for path in ["../web/new.py", sandbox.path("web/new.py").to_str().unwrap()] {
        assert_eq!(column(&scan("other", path, "--json"), "id"), ids);
        assert!(
            scan("other", path, "--format=github").stdout.starts_with("::error file=web/new.py,")
        );
        let log: Value =
            serde_json::from_str(&scan("other", path, "--format=sarif").stdout).unwrap();
        let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
        assert_eq!(
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "web/new.py"
        );
        assert_eq!(result["level"], "error");
        assert_eq!(run["automationDetails"]["id"], "mbhmpi/scan/pack/other/");
        assert_eq!(run["tool"]["driver"]["rules"][1]["helpUri"], "https://example.test/redirects");
    }
}

#[test]
fn what_a_rule_cannot_mean_is_refused_with_what_to_write() {
    let sandbox = site();
    for (old, new, advice) in [
        ("`$r` decides", "`$request` decides", "the message quotes `$request`"),
        ("severity error", "severity fatal", "note, warning, error"),
        ("https://example.test/redirects", "javascript:go()", "a link begins with"),
        ("\"web/\"", "\"web/{a\"", "invalid path"),
        ("redirect($$_)`", "redirect($$$ARGS)`", "write `$$ARGS` for `$$$ARGS`"),
        ("redirect($$_)`", "redirect($...ARGS)`", "write `$$ARGS` for `$...ARGS`"),
        ("redirect($$_)`", "def go(...):`", "write `$$_`"),
        ("redirect($$_)`", "redirect($x)` => `$x`", "write `fix`"),
        ("find `redirect($$_)`", "fix `go(\"$X\")` => `$X`", "`where $X is str`"),
    ] {
        sandbox.write("pack.mbr", PACK.replace(old, new));
        sandbox.run(&["scan", "--rules", "pack.mbr"]).exits(2).says(advice);
    }
    sandbox.run(&["scan", "--pattern", "redirect(...)"]).exits(0).says("write `$$_`");
    sandbox.write(
        "pack.mbr",
        PACK.replace("find `redirect($$_)`", "fix `f($a, ...)` => `f(($a), ...)`"),
    );
    sandbox.run(&["check", "pack.mbr"]).says("the two sides are the same").says("has a `...`");
}

#[test]
fn a_name_and_a_callee_are_followed_through_a_package_s_exports() {
    let sandbox = Sandbox::new();
    sandbox.write("pyproject.toml", "");
    sandbox.write("src/shop/__init__.py", "from .net import send as post\nfrom .base import *\n");
    sandbox.write("src/shop/net.py", "def send(url, timeout=None): pass\n");
    sandbox.write("src/shop/base.py", "class Base:\n    def ask(self, timeout=1): pass\n");
    let code = "import shop\nfrom shop.net import send\nshop.post(1)\nsend(1, 2)\n\
                class A(shop.Base):\n    def f(self): self.ask()\n";
    sandbox.write("bin/app.py", code);
    let lines = |condition| {
        let found =
            sandbox.run(&["scan", "bin/app.py", "--json", "-p", "$f($$_)", "--where", condition]);
        column(&found, "line")
    };
    assert_eq!([lines("$f names shop.net.send"), lines("$f names shop.post")], [["3", "4"]; 2]);
    assert_eq!(lines("it omits \"timeout\""), ["3", "6"]);
}

#[test]
fn only_the_findings_that_a_change_brings_are_new() {
    let project = Project::new();
    let function = |name: &str| format!("def {name}(s):\n    s.post({name})\n");
    project.sandbox.write("shop/net.py", ["a", "b", "c"].map(function).concat());
    project.sandbox.write("shop/old.py", function("d")).write("shop/same.py", function("e"));
    project.commit("Start");
    let new = || project.scan(&["--json", "--pattern", "$s.post($u)", "--diff", "main"]);
    new().exits(0);

    // A copy is new. Code that is moved, wrapped or reformatted is not.
    project.git(&["rm", "old.py"]);
    let code = "def a(s):\n    s.post(a)\n    s.post(z)\n    if s:\n        s.post(\n  c)\n";
    project.sandbox.write("shop/net.py", function("d") + code);
    project.sandbox.write("shop/web.py", function("b") + &function("e"));
    let found = new().exits(1);
    assert_eq!(
        [column(&found, "file"), column(&found, "line")],
        [["net.py", "web.py"], ["5", "4"]]
    );
    project.scan(&["--pattern", "f()", "--diff", "nowhere"]).exits(2).says("nowhere");
}

#[test]
fn a_change_to_a_callee_brings_findings_to_its_unchanged_callers() {
    let project = Project::new();
    let net = "def send(url): pass\ndef ask(url, timeout=1): pass\n";
    let calls = "from net import send, ask\nsend(1)\nask(1)\n";
    project.sandbox.write("shop/net.py", net).write("shop/a.py", calls).write("shop/b.py", calls);
    project.commit("Start");
    let rule = ["--json", "-p", "$f($$_)", "--where", "it omits \"timeout\"", "--diff", "main"];
    project.sandbox.write("shop/b.py", format!("{calls}done = True\n"));
    project.scan(&rule).exits(0);

    project.sandbox.write("shop/net.py", net.replace("(url)", "(url, timeout=2)"));
    let found = project.scan(&rule).exits(1);
    assert_eq!([column(&found, "file"), column(&found, "line")], [["a.py", "b.py"], ["2", "2"]]);
}
