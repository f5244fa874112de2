//! `handout`, `grade` and `history`.

use std::collections::BTreeSet;

use super::{WINDOW, column};
use crate::sandbox::Sandbox;

/// The name, the verdict and the note of each row.
fn grades(sandbox: &Sandbox, arguments: &[&str]) -> Vec<[String; 3]> {
    let table = sandbox.run(&[&["grade"], arguments].concat()).exits(0).stdout;
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    rows.map(|row| [0, 1, row.len() - 1].map(|at| row[at].to_owned())).collect()
}

#[test]
fn each_copy_is_different_and_its_seed_makes_it_again() {
    let sandbox = Sandbox::with_window();
    let handout = ["handout", "window.py", "-n", "3", "--copies", "30", "-o", "class"];
    sandbox.run(&handout).exits(0);
    let mutants = (1..=30).map(|n| sandbox.read(format!("class/mutants/copy-{n:02}.py")));
    assert_eq!(BTreeSet::from_iter(mutants).len(), 30);
    let key: serde_json::Value =
        serde_json::from_str(&sandbox.read("class/keys/copy-17.json")).unwrap();
    sandbox.mutate(&["window.py", "-n", "3", "--seed", &key["seed"].to_string()]);
    assert_eq!(sandbox.read("mutant.py"), sandbox.read("class/mutants/copy-17.py"));
    sandbox.run(&handout).exits(2).says("is there already");
}

#[test]
fn a_handout_that_cannot_be_made_writes_nothing() {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`break` => ``"]);
    let rosters = [
        ("ann\nbo\n", "gives only 1 different mutant"),
        ("ann\n\nAnn\n", "names.txt:3: Ann is listed twice"),
        ("a/b\n", "cannot be the name of a file"),
    ];
    for (roster, cause) in rosters {
        let handout = [
            "handout",
            "window.py",
            "--names",
            "names.txt",
            "--rules",
            "faults.mbr",
            "-o",
            "class",
        ];
        sandbox.write("names.txt", roster).run(&handout).exits(2).says(cause);
        assert!(!sandbox.path("class").exists());
    }
}

#[test]
fn every_name_gets_a_row_whatever_was_handed_in() {
    let sandbox = Sandbox::with_window();
    sandbox.write("names.txt", "\u{feff}Ann\r\nBo\r\n\r\nCy \r\nDé");
    sandbox.run(&["handout", "window.py", "--names", "names.txt", "-o", "class"]).exits(0);
    sandbox.write("in/Ann.py", WINDOW).write("in/Bo.py", sandbox.read("class/mutants/Bo.py"));
    sandbox.write("in/Cy.py", "\nreturn\n").write("in/Ed.py", WINDOW);
    let rows = grades(&sandbox, &["class/keys", "in"]);
    assert_eq!(rows[..2], [["Ann", "continue", ""], ["Bo", "inspect", ""]]);
    assert!(rows[2][2].starts_with("not Python, at 2:1"), "{rows:?}");
    assert_eq!(
        rows[3..],
        [["Dé", "", "no repair was handed in"], ["Ed", "", "no key has this name"]]
    );
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let sandbox = Sandbox::with_window();
    sandbox.mutate(&["window.py"]);
    for name in ["+1", "-x", "007", "=1+1", "@a", "Lee, Jo", "TRUE", "a;b"] {
        sandbox.write(format!("in/{name}.py"), WINDOW);
    }
    let names =
        Vec::from_iter(grades(&sandbox, &["key.json", "in"]).into_iter().map(|[name, ..]| name));
    assert_eq!(names, ["'+1", "'-x", "'007", "'=1+1", "'@a", "Lee, Jo", "'TRUE", "a;b"]);
    assert!(sandbox.run(&["grade", "key.json", "in"]).stdout.contains("\n\"a;b\","));
}

#[test]
fn the_history_leads_with_what_a_person_misses() {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`size < 1` => `size < 2`", "`break` => ``"]);
    sandbox.mutate(&["window.py", "--rules", "faults.mbr"]);
    sandbox.write("in/ann.py", sandbox.read("mutant.py").replace("< 2", "< 1"));
    sandbox.score(&["mutant.py", "--person", "ann"]);
    sandbox.score(&["window.py", "--person", "bo"]);
    grades(&sandbox, &["key.json", "in", "--record"]);
    let history = sandbox.run(&["history", "--person", "ann", "--json"]).json_lines();
    assert_eq!(column(&history, "operator"), ["any.fault1", "any.fault0"]);
    // The second score of the mutant replaced the first.
    assert_eq!([&history[0]["missed"], &history[1]["missed"], &history[1]["planted"]], [1, 0, 1]);
}
