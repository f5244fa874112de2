//! `--commit`, `--pull`, `--certainty` and `--skip`.

use super::column;
use super::project::Project;
use crate::sandbox::Sandbox;

#[test]
fn named_changes_count_alone_whatever_their_titles() {
    let project = Project::new();
    project.change(&["stock.py"], "Fix the stock");
    project.branch(7, || {
        project.change(&["cart.py"], "Begin");
        project.change(&["price.py"], "Finish");
    });
    project.merge(7, "Add coupons");
    let id = project.change(&["stock.py"], "Tidy the docs");
    let found = project.fixes(&["shop", "--commit", "HEAD", "--pull", "7"]);
    assert_eq!(column(&found, "reference"), ["shop#7".to_owned(), format!("shop@{id:.7}")]);
    assert_eq!(column(&found, "certainty"), ["sure", "sure"]);
    assert_eq!(column(&found, "files"), [r#"["cart.py","price.py"]"#, r#"["stock.py"]"#]);
    assert_eq!(column(&project.fixes(&["shop", "--commit=:/Begin"]), "reference"), ["shop#7"]);

    project.sandbox.write("none.jsonl", "");
    for (arguments, cause) in [
        ("--commit=nowhere", "git knows no commit nowhere"),
        ("--commit=--all", "git knows no commit --all"),
        ("--commit=HEAD:cart.py", "no commit HEAD:cart.py"),
        ("--commit=:/Open", "no commit before :/Open"),
        ("--pull=8", "no merged pull request #8"),
        ("--pull=7 none.jsonl", "name changes of one source"),
    ] {
        let arguments: Vec<_> = ["fixes", "shop"].into_iter().chain(arguments.split(' ')).collect();
        project.sandbox.run(&arguments).exits(2).says(cause);
    }
}

#[test]
fn certainty_and_skip_leave_fixes_out_by_flag_or_setting() {
    let project = Project::new();
    project.change(&["cart.py"], "Fix a crash (#1)");
    let id = project.change(&["cart.py"], "Handle an empty cart");
    project.change(&["cart.py"], "Fix a warning (#3)");
    let titles = |flags: &[&str]| column(&project.fixes(&[&["shop"], flags].concat()), "title");
    assert_eq!(titles(&["--certainty=sure"]), ["Fix a crash"]);
    assert_eq!(titles(&["--certainty=likely"]), ["Fix a crash", "Handle an empty cart"]);
    assert_eq!(titles(&["--skip=shop#1", "--skip", &id[..8]]), [""; 0]);
    assert_eq!(titles(&["--certainty=doubtful"])[2], "Fix a warning");
    project.fixes(&["shop", "--skip=#9"]).says("--skip names no fix");
    let settings = "[tool.mbhmpi.mine]\ncertainty = 'likely'\nskip = ['#1']\n";
    project.sandbox.write("pyproject.toml", settings);
    assert_eq!(titles(&[]), ["Handle an empty cart"]);
}

#[test]
fn pairs_are_named_and_skipped_by_their_references() {
    let pair = |more| format!(r#"{{"buggy": "x = 1", "fixed": "x = 2"{more}}}"#) + "\n";
    let sandbox = Sandbox::new();
    sandbox.write("p.jsonl", ["", r#", "pull_request": 4"#].map(pair).concat());
    let run = |flag| sandbox.run(&["fixes", "--json", "p.jsonl", flag]);
    assert_eq!(column(&run("--pull=4"), "reference"), ["p.jsonl#4"]);
    assert_eq!(column(&run("--skip=p.jsonl:1"), "reference"), ["p.jsonl#4"]);
    run("--pull=5").exits(2).says("no pair of p.jsonl is from #5");
}
