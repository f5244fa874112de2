//! `handout`, `grade` and `history`.

use std::collections::BTreeSet;

use super::{CHECK, LOOSEN, WINDOW, assert_holds, column};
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
    assert_eq!(mutants.collect::<BTreeSet<_>>().len(), 30);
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
        ("Name\n\nTotal\n", "names.txt lists no name"),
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
    let names: Vec<_> =
        grades(&sandbox, &["key.json", "in"]).into_iter().map(|[name, ..]| name).collect();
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

/// A task of twelve functions, and a mutant with four faults for each name of the roster.
fn course(roster: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let task: String = (0..12).map(|n| CHECK.replace("f(", &format!("f{n}("))).collect();
    sandbox.write_faults(&[LOOSEN]).write("task.py", task).write("names.csv", roster);
    hand_out(&sandbox, &[]).exits(0);
    sandbox
}

fn hand_out(sandbox: &Sandbox, more: &[&str]) -> crate::sandbox::Outcome {
    let command = "handout task.py --names names.csv -n 4 --rules faults.mbr -o class";
    sandbox.run(&[&command.split(' ').collect::<Vec<_>>(), more].concat())
}

/// The verdict and the note of one student.
fn grade_of(sandbox: &Sandbox, hand_ins: &str, name: &str) -> [String; 2] {
    let rows = grades(sandbox, &["class/keys", hand_ins]);
    let [_, verdict, note] = rows.into_iter().find(|row| row[0] == name).unwrap();
    [verdict, note]
}

#[test]
fn a_roster_may_be_a_table() {
    let rosters = [
        "name,email\nAna Paz,a@example.com\n",
        "Week 3\n\nID;First name;Last name\r\n7;Ana;Paz\r\n;;\r\n",
        "\u{feff}\"Email\"\t\"Student\"\na@example.com\t\"Ana Paz\"\n",
        "Ana Paz\n",
    ];
    for roster in rosters {
        let sandbox = course(roster);
        let names = std::fs::read_dir(sandbox.path("class/mutants")).unwrap();
        assert_eq!(
            names.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(),
            ["Ana Paz.py"]
        );
    }
    let sandbox = course("ana\n");
    hand_out(sandbox.write("names.csv", "Vorname,Kurs\nBo,1\n"), &[]).exits(2).says("--column");
    hand_out(&sandbox, &["--column", "vorname"]).exits(0);
    hand_out(sandbox.write("names.csv", b"Jos\xe9\n"), &[]).exits(2).says("save it as UTF-8");
}

#[test]
fn a_late_student_gets_a_mutant_of_their_own() {
    let sandbox = course("ana\nkim\n");
    let mutant = |name: &str| sandbox.read(format!("class/mutants/{name}.py"));
    let given = [mutant("ana"), mutant("kim")];
    hand_out(sandbox.write("names.csv", "lee\n"), &[]).exits(0);
    hand_out(sandbox.write("names.csv", "Ana\nkim\nlee\nmax\n"), &[]).exits(0).says("1 mutant");
    assert_eq!([mutant("ana"), mutant("kim")], given);
    assert_eq!(BTreeSet::from(["ana", "kim", "lee", "max"].map(mutant)).len(), 4);
}

#[test]
fn a_hand_in_is_matched_as_students_name_and_pack_it() {
    let sandbox = course("ana\nJosé\nkim\n");
    let names = [
        "JOSÉ.py",
        "Jose\u{301}.py",
        "José (1).py",
        "José_fixed.PY",
        "week 3/José.py",
        "jose_4711_88_task.py.txt",
        "José_4711_assignsubmission_file_/task.py",
    ];
    for (index, name) in names.into_iter().enumerate() {
        sandbox.write(format!("in{index}/{name}"), sandbox.read("task.py"));
        assert_eq!(grade_of(&sandbox, &format!("in{index}"), "José"), ["continue", ""], "{name}");
    }
    sandbox.write("work/task.py", sandbox.read("task.py")).write("work/util.py", "x = 1\n");
    sandbox.write("work/__MACOSX/._task.py", "\0").write("in/kim.zip", "not packed");
    sandbox.tool("python3", &["-m", "zipfile", "-c", "in/José.zip", "work"]);
    sandbox.tool("python3", &["-m", "zipfile", "-c", "all.zip", "in"]);
    for hand_ins in ["in", "all.zip"] {
        assert_eq!(grade_of(&sandbox, hand_ins, "José"), ["continue", ""]);
        assert_holds(&grade_of(&sandbox, hand_ins, "kim")[1], "invalid Zip archive");
    }
}

#[test]
fn an_ambiguous_hand_in_is_reported_and_not_scored() {
    let sandbox = course("ana\nJosé\nkim\n");
    let task = sandbox.read("task.py");
    sandbox.write("in/ana_kim.py", &task).write("in/José.py", &task);
    sandbox.write("in/José (1).py", task.replace("low", "none"));
    let rows = grades(&sandbox, &["class/keys", "in"]);
    assert!(rows.iter().all(|[_, verdict, note]| verdict.is_empty() && note.contains("ambiguous")));
    assert_holds(&grade_of(&sandbox, "in", "ana_kim")[1], "it could be ana or kim");
}

#[test]
fn a_classmates_mutant_earns_nothing() {
    let sandbox = course("ana\nkim\n");
    let kims = sandbox.read("class/mutants/kim.py");
    let [verdict, note] = grade_of(sandbox.write("in/ana.py", &kims), "in", "ana");
    assert_eq!([verdict, note], ["", "it comes from the mutant of kim, with 4 of its 4 faults"]);
    sandbox.write("in/ana.py", kims.replace("'fine'", "'good'"));
    assert_holds(&grade_of(&sandbox, "in", "ana")[1], "from the mutant of kim");
}

#[test]
fn each_student_gets_feedback_and_the_class_a_summary() {
    let sandbox = course("ana\nJosé\nkim\n");
    sandbox.write("in/ana.py", sandbox.read("task.py"));
    sandbox.write("in/kim.py", sandbox.read("class/mutants/kim.py"));
    let outcome = sandbox.run(&["grade", "class/keys", "in", "--feedback", "out"]).exits(0);
    let outcome = outcome.says("Scored 2 hand-ins: 1 continue, 1 inspect, 0 remutate.");
    outcome.says("The median MDR is 50%, from 0% to 100%.").says("4 of 8   any.fault0");
    assert_holds(&sandbox.read("out/kim.txt"), "    planted  if n <= 1:\n");
    assert_holds(&sandbox.read("out/kim.txt"), "To ask next time\n  Question 0?\n");
    assert_holds(&sandbox.read("out/José.txt"), "no repair was handed in");
}

#[test]
fn two_students_of_one_name_are_graded_apart_and_excel_reads_their_accents() {
    let sandbox = course("Name,ID\nJosé,17\nJosé,23\n");
    sandbox.write("in/jose_23_task.py", sandbox.read("task.py"));
    assert_eq!(grade_of(&sandbox, "in", "José (23)")[0], "continue");
    assert_eq!(grade_of(&sandbox, "in", "José (17)")[0], "");
    sandbox.run(&["grade", "class/keys", "in", "-o", "grades.csv"]).exits(0);
    assert!(sandbox.read("grades.csv").starts_with("\u{feff}\"name\""));
}
