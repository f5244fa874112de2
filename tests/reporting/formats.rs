//! What `report` writes for other programs, and where.

use std::process::Command;

use serde_json::{Value, json};

use super::tested_shop;
use crate::sandbox::{Outcome, Sandbox};

#[test]
fn a_file_s_ending_chooses_the_format_unless_the_flag_does() {
    let sandbox = tested_shop(".");
    assert_eq!(sandbox.run(&["report"]).exits(0).says("Wrote .mbhmpi/report.html").stdout, "");
    assert!(sandbox.read(".mbhmpi/report.html").starts_with("<!doctype html>"));
    for (name, format) in
        [("r.json", "json"), ("r.XML", "junit"), ("r.sarif", "sarif"), ("r.sarif.json", "sarif")]
    {
        sandbox.run(&["report", "-o", name]).exits(0);
        assert_eq!(sandbox.read(name), sandbox.run(&["report", "--format", format]).stdout);
    }
    sandbox.run(&["report", "-o", "r.json", "--format", "github"]).exits(0);
    assert!(sandbox.read("r.json").starts_with("::warning "));
}

#[test]
fn github_gets_the_survivors_by_weight_with_paths_from_the_top_of_the_repository() {
    let sandbox = tested_shop("apps/shop");
    sandbox.write(".git/HEAD", "");
    let report = |format| {
        let mut command = sandbox.command(&["report", "--format", format]);
        Outcome::of(command.current_dir(sandbox.path("apps/shop"))).exits(0)
    };
    let annotations = report("github").stdout;
    let places = annotations.lines().map(|line| line.split_once(",col=").unwrap().0);
    let expected = [10, 6].map(|n| format!("::warning file=apps/shop/shop & co.py,line={n}"));
    assert_eq!(places.collect::<Vec<_>>(), expected);

    let log = report("sarif").json_lines().remove(0);
    let findings = log["runs"][0]["results"].as_array().unwrap();
    let rules: Value = findings.iter().map(|finding| finding["ruleId"].clone()).collect();
    assert_eq!(rules, json!(["any.strict", "any.minus"]));
    let place = &findings[1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "apps/shop/shop%20%26%20co.py");
    assert_eq!(place["region"]["startLine"], 6);
}

#[test]
fn an_xml_parser_reads_the_junit_report_back_as_text() {
    let sandbox = tested_shop(".");
    sandbox.run(&["report", "-o", "r.xml"]).exits(0);
    let read = "import sys, xml.etree.ElementTree as xml
for case in xml.parse(sys.argv[1]).iter('testcase'):
    print(case.get('file'), case.get('line'), *(f.get('message').split('. ')[1:] for f in case))";
    let cases = Outcome::of(Command::new("python3").args(["-c", read]).arg(sandbox.path("r.xml")));
    assert_eq!(
        cases.exits(0).stdout,
        "shop & co.py 2\nshop & co.py 6 ['Subtracts <b>instead</b>.']\nshop & co.py 10 []\n"
    );
}

#[test]
fn a_report_needs_a_run() {
    Sandbox::new().run(&["report"]).exits(2).says("mbhmpi run");
}

#[test]
fn markdown_has_the_score_and_a_diff_for_each_gap() {
    let sandbox = tested_shop(".");
    sandbox.run(&["report", "-o", "summary.md"]).exits(0);
    let text = sandbox.read("summary.md");
    assert!(text.contains("The tests catch 33.3% of the mutants. Mutants: 2 survived, 1 killed."));
    assert!(text.contains("\n### 2 gaps in the tests\n"));
    assert!(text.contains("\n-    return price + 1\n+    return price - 1\n"));
    assert!(text.contains(r"Subtracts \<b\>instead\</b\>."), "{text}");
}

#[test]
fn no_format_complains_of_an_accepted_mutant() {
    let sandbox = tested_shop(".");
    let results = sandbox.run(&["results", "--json"]).json_lines();
    let id = results[1]["id"].as_str().unwrap();
    sandbox.run(&["accept", id, "--reason", "a <flat> fee"]).exits(0);
    let report = |format| sandbox.run(&["report", "--format", format]).exits(0);

    for format in ["github", "sarif"] {
        let text = report(format).stdout;
        assert!(!text.contains(id) && text.contains("any.strict"), "{text}");
    }
    let junit = report("junit").stdout;
    assert!(junit.contains(r#"failures="1" errors="0" skipped="1""#));
    assert!(junit.contains(r#"<skipped message="Accepted: a &lt;flat&gt; fee"/>"#));
    let mutant = &report("json").json_lines()[0]["files"]["shop & co.py"]["mutants"][1];
    assert_eq!([&mutant["status"], &mutant["statusReason"]], ["Ignored", "Accepted: a <flat> fee"]);
    let markdown = report("markdown").stdout;
    assert!(markdown.contains("### 1 gap in") && markdown.contains(r"a \<flat\> fee"));
}

#[test]
fn every_format_marks_the_survivors_as_out_of_date_after_an_edit() {
    let sandbox = tested_shop(".");
    sandbox.write("tests/check.py", sandbox.read("tests/check.py") + "assert True\n");
    // A JUnit failure has its message twice, as readers show either the attribute or the text.
    for (format, marks) in [("github", 2), ("sarif", 2), ("junit", 4), ("json", 2), ("markdown", 2)]
    {
        let report = sandbox.run(&["report", "--format", format]).exits(0).says("out of date");
        assert_eq!(report.stdout.matches("Out of date: ").count(), marks, "{format}");
    }
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    let sandbox = tested_shop(".");
    for format in ["html", "markdown", "json", "junit", "sarif", "github", "html"] {
        sandbox.run(&["report", "--format", format, "-o", "report"]).exits(0);
    }
    let files = [
        ("notes.md", "## Mutation testing\n\nHow we do it.\n"),
        ("package.json", r#"{"name":"mbhmpi"}"#),
        ("index.html", "<!doctype html>\n<title>Mutation testing</title>"),
        ("pytest.xml", r#"<?xml version="1.0"?><testsuites name="pytest tests" />"#),
        ("shop & co.py", &sandbox.read("shop & co.py")),
    ];
    for (name, text) in files {
        sandbox
            .write(name, text)
            .run(&["report", "-o", name])
            .exits(2)
            .says("would be overwritten");
        assert_eq!(sandbox.read(name), text);
    }
}
