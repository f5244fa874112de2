//! `mutate --diff` and `score --findings`: any reviewer, scored by the lines that it names.

use serde_json::{Value, json};

use super::{CHECK, LOOSEN, assert_holds, statuses};
use crate::sandbox::{Outcome, Sandbox};

fn mutate(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    let command =
        ["mutate", "--rules", "../faults.mbr", "-o", "../planted", "--key", "../key.json"];
    let mut command = sandbox.command(&[&command, arguments].concat());
    Outcome::of(command.current_dir(sandbox.path("project")))
}

fn git(sandbox: &Sandbox, arguments: &[&str]) {
    let identity = ["-C", "project", "-c", "user.name=t", "-c", "user.email=t@example.com"];
    sandbox.tool("git", &[&identity, arguments].concat());
}

fn commit(sandbox: &Sandbox) {
    git(sandbox, &["add", "-A"]);
    git(sandbox, &["commit", "-qm."]);
}

/// A change of a.py and b.py, with a fault on line 2 of each.
fn planted() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).write("project/a.py", "").write("project/old.txt", "old\n");
    sandbox.write("project/lib/a.py", CHECK).write("project/.gitignore", "*.log\n");
    git(&sandbox, &["init", "-qb", "main"]);
    commit(&sandbox);
    std::fs::remove_file(sandbox.path("project/old.txt")).unwrap();
    sandbox.write("project/a.py", CHECK).write("project/b.py", format!("{CHECK}\n\nx = 1\n"));
    git(&sandbox, &["add", "-N", "b.py"]);
    sandbox.write("project/a.py.orig", CHECK).write("project/run.log", "");
    mutate(&sandbox, &["--diff", "main"]).exits(0).says("2 faults (no more fit)");
    sandbox
}

fn review(sandbox: &Sandbox, findings: &str, more: &[&str]) -> Value {
    let command = ["score", "key.json", "--findings", "review.txt", "--json"];
    let outcome = sandbox.write("review.txt", findings).run(&[&command, more].concat());
    outcome.exits(0).json_lines().remove(0)
}

fn figures(review: &Value) -> [u64; 3] {
    ["found", "planted", "false_alarms"].map(|field| review[field].as_u64().unwrap())
}

#[test]
fn the_copy_and_its_diff_give_nothing_away() {
    let sandbox = planted();
    let names =
        std::fs::read_dir(sandbox.path("planted")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.collect();
    names.sort();
    assert_eq!(names, [".gitignore", "a.py", "b.py", "lib"]);
    assert_eq!(sandbox.read("planted/a.py"), CHECK.replace('<', "<="));
    assert_eq!([sandbox.read("planted/lib/a.py"), sandbox.read("project/a.py")], [CHECK; 2]);
    assert!(!sandbox.read("planted.diff").contains("n < 1"));

    sandbox.tool("git", &["-c", "core.autocrlf=false", "clone", "-q", "project", "base"]);
    sandbox.tool("git", &["-c", "core.autocrlf=false", "-C", "base", "apply", "../planted.diff"]);
    assert_eq!(sandbox.read("base/b.py"), sandbox.read("planted/b.py"));
    assert!(!sandbox.path("base/old.txt").exists());
    mutate(&sandbox, &["--diff", "main"]).exits(2).says("is there already");
}

#[test]
fn an_untracked_file_is_copied_only_if_it_is_named() {
    let sandbox = planted();
    let secret = format!("PASSWORD = 'hunter2'\n{CHECK}");
    sandbox.write("project/lib/local.py", &secret).write("project/new.py", CHECK);
    let paths: [&[&str]; 2] = [&[], &[".", "lib", "new.py"]];
    for paths in paths {
        std::fs::remove_dir_all(sandbox.path("planted")).unwrap();
        let outcome = mutate(&sandbox, &[&["--diff", "main"], paths].concat()).exits(0);
        outcome.says("untracked file").says("lib/local.py");
        assert!(!sandbox.path("planted/lib/local.py").exists());
        assert!(!(sandbox.read("planted.diff") + &sandbox.read("key.json")).contains("hunter2"));
        assert_eq!(sandbox.path("planted/new.py").exists(), !paths.is_empty());
    }
}

#[test]
#[cfg(unix)]
fn no_link_leads_out_of_the_copy() {
    use std::os::unix::fs::symlink;

    let sandbox = planted();
    let link = |name: &str, target: &std::path::Path| {
        symlink(target, sandbox.path("project").join(name)).unwrap();
    };
    sandbox.write("outside/secret.py", CHECK).write("project/data/secret.py", "");
    link("lib/absolute", &sandbox.path("project/a.py"));
    link("round_about", "../project/a.py".as_ref());
    link("alias.py", "lib/../a.py".as_ref());
    link("lib/top", "..".as_ref());
    link("above_top", "lib/top/..".as_ref());
    link("above", "..".as_ref());
    link("outside.py", &sandbox.path("outside/secret.py"));
    commit(&sandbox);
    std::fs::remove_dir_all(sandbox.path("project/data")).unwrap();
    link("data", &sandbox.path("outside"));
    for change in ["HEAD~1", "HEAD~1..HEAD"] {
        std::fs::remove_dir_all(sandbox.path("planted")).unwrap();
        let outcome = mutate(&sandbox, &["--diff", change]).exits(0).says("2 faults");
        outcome.says("Left out 2 links leading out of the project: above, outside.py.");
        let copy = sandbox.path("planted").canonicalize().unwrap();
        for name in ["lib/absolute", "round_about", "alias.py", "lib/top/a.py"] {
            assert_eq!(copy.join(name).canonicalize().unwrap(), copy.join("a.py"), "{name}");
        }
        assert!(copy.join("above_top").canonicalize().unwrap().starts_with(&copy));
        assert!(!copy.join("above").exists() && !copy.join("outside.py").exists());
        assert_eq!(std::fs::read(copy.join("data/secret.py")).unwrap_or_default(), b"");
    }
}

#[test]
fn a_range_gives_the_project_as_it_was_at_its_end() {
    let sandbox = planted();
    std::fs::remove_dir_all(sandbox.path("planted")).unwrap();
    commit(&sandbox);
    sandbox.write("project/a.py", "x = 1\n");
    mutate(&sandbox, &["--diff", "HEAD~1..HEAD", "a.py"]).exits(0);
    assert_eq!(sandbox.read("planted/a.py"), CHECK.replace('<', "<="));
    assert!(!sandbox.read("planted/b.py").contains("<="));
}

#[test]
fn findings_are_read_as_tools_write_them() {
    let sandbox = planted();
    let result = |uri: &str, line: u32| {
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        json!({"message": {"text": "?"}, "locations": [{"physicalLocation": place}]})
    };
    let results = [result("file:///my%20copy/a.py", 2), result("file:///my%20copy/lib/a.py", 2)];
    let sarif = json!({"runs": [{"results": results}]}).to_string();
    let reports = [
        "a.py:2: off by one\nb.py:7:1: unused name\n".into(),
        "\u{feff}.\\a.py:2:8: E1 one\r\nlib\\a.py:2: E2\r\nlib\\a.py:2: E3\r\nFound 3.\r\n".into(),
        "E1 one\n --> planted/a.py:2:8\n  |\n2 | if n <= 1:\n\nE2 two\n --> b.py:4:1\n".into(),
        "a.py:2: error: one\nb.py:2: note: see here\nb.py:1: error: two\n".into(),
        "- `a.py:1-3`: is this right?\n- `b.py:1-99`: all of it\n".into(),
        "a.py:2: off by one\rb.py:7:1: unused name\r".into(),
        sarif.replace(":2}", ":\"2\"}"),
        sarif.clone(),
    ];
    for report in reports {
        assert_eq!(figures(&review(&sandbox, &report, &[])), [1, 2, 1], "{report}");
    }
    let tally = json!([{"operator": "any.fault0", "planted": 2, "found": 0, "missed": 2}]);
    assert_eq!(review(&sandbox, "", &[])["operators"], tally);
    sandbox.write("review.txt", sarif.replace(":2}", ":\"two\"}"));
    let outcome = sandbox.run(&["score", "key.json", "--findings", "review.txt"]);
    outcome.exits(2).says("has \"two\" for a line's number");
    sandbox.write("review.txt", "[{}]");
    sandbox.run(&["score", "key.json", "--findings", "review.txt"]).exits(2).says("not SARIF");
}

#[test]
fn what_is_said_of_the_clean_code_too_does_not_count() {
    let sandbox = Sandbox::new();
    sandbox
        .write_faults(&["`a()` => ``"])
        .write("a.py", "def f():\n    a()\n    b()\n    c()\n    d()\n");
    sandbox.mutate(&["a.py", "--rules", "faults.mbr"]);
    sandbox.write("clean.txt", "a.py:3: no b\na.py:5: no d\n");
    let findings = "mutant.py:2: no b\nmutant.py:4: no d\n";
    assert_eq!(figures(&review(&sandbox, findings, &[])), [1, 1, 1]);
    assert_eq!(figures(&review(&sandbox, findings, &["--baseline", "clean.txt"])), [0, 1, 0]);
    let text = sandbox.run(&["score", "key.json", "--findings", "review.txt"]).stdout;
    assert_holds(&text, "Found         1 of 1 planted fault\nFalse alarms  1\n");
}

#[test]
fn a_finding_may_name_what_a_fault_did_to_a_name_on_another_line() {
    let sandbox = Sandbox::new();
    let source =
        "import os\n\ndef f(n):\n    a()\n    b()\n    c()\n    return os.sep\n\nos2 = 1\n";
    sandbox.write_faults(&["`os.sep` => `n`"]).write("a.py", source);
    sandbox.mutate(&["a.py", "--rules", "faults.mbr"]);
    let cases = [
        ("a.py:1:8: F401 `os` imported but unused", [1, 1, 0]),
        ("a.py:4: error: Name \"a\" is not defined", [0, 1, 1]),
        ("a.py:9: is `os` meant?", [0, 1, 1]),
    ];
    for (finding, expected) in cases {
        assert_eq!(figures(&review(&sandbox, finding, &[])), expected, "{finding}");
    }
}

#[test]
fn a_person_can_repair_the_copy() {
    let sandbox = planted();
    let score = sandbox.write("planted/a.py", CHECK).score(&["planted"]);
    assert_eq!(statuses(&score), ["restored", "missed"]);
    assert_eq!(score["mutations"][1]["file"], "b.py");
}
