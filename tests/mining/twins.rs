//! What `scan --like` makes of each kind of fix.

use serde::Deserialize;

use super::project::Project;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    buggy: String,
    fixed: String,
    twin: String,
    repaired: Option<String>,
}

#[test]
fn each_fix_is_made_at_its_twin_and_nowhere_else() {
    let cases: std::collections::BTreeMap<String, Case> =
        toml::from_str(include_str!("twins.toml")).unwrap();
    let mut failures = Vec::new();
    for (name, Case { buggy, fixed, twin, repaired }) in cases {
        let project = Project::new();
        project.sandbox.write("shop/one.py", buggy).write("shop/other.py", &twin);
        project.commit("Begin");
        project.sandbox.write("shop/one.py", fixed);
        project.commit("Repair");
        let findings = project.scan(&["--like", "HEAD", "--json"]).json_lines();
        let applied = findings.iter().map(|finding| {
            let [start, end] =
                ["start", "end"].map(|field| finding[field].as_u64().unwrap() as usize);
            let new = finding["replacement"].as_str().unwrap();
            match finding["file"].as_str().unwrap() {
                "other.py" => [&twin[..start], new, &twin[end..]].concat(),
                file => format!("a finding in {file}"),
            }
        });
        let applied: Vec<_> = applied.into_iter().collect();
        if applied != repaired.into_iter().collect::<Vec<_>>() {
            failures.push(format!("{name}: {applied:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn code_that_a_fix_took_away_is_suspect_wherever_it_is_rare() {
    let guarded = |call, handler| {
        format!(
            "def run_{call}():\n    try:\n        {call}()\n    {handler}:\n        undo_{call}()\n"
        )
    };
    let project = Project::new();
    project.sandbox.write("shop/names.py", "name = other\n".repeat(3_000));
    project.sandbox.write("shop/one.py", guarded("pay", "except"));
    project.sandbox.write("shop/other.py", guarded("ship", "except"));
    project.commit("Begin");
    project.sandbox.write("shop/one.py", guarded("pay", "except Exception"));
    project.commit("Repair");
    let findings = project.scan(&["--like", "HEAD", "--json"]).json_lines();
    assert_eq!(findings.iter().map(|found| &found["file"]).collect::<Vec<_>>(), ["other.py"]);
}

#[test]
fn the_twins_of_a_fix_to_tests_alone_are_found_in_tests() {
    let test = |name: &str, more: &str| {
        format!(
            "def test_{name}(gateway, order):\n    gateway.charge(order.card, order.total{more})\n"
        )
    };
    let project = Project::new();
    project
        .sandbox
        .write("shop/tests/test_a.py", test("a", ""))
        .write("shop/tests/test_b.py", test("b", ""));
    project.commit("Begin");
    project.sandbox.write("shop/tests/test_a.py", test("a", ", once=True"));
    project.commit("Repair");
    assert_eq!(
        project.scan(&["--like", "HEAD", "--json"]).json_lines()[0]["file"],
        "tests/test_b.py"
    );
}

#[test]
fn a_long_function_has_as_many_twins_as_it_has_copies() {
    for count in [3, 120] {
        let call = |number| format!("    session.post(url, {number})\n");
        let project = Project::new();
        let calls: String = (0..count).map(call).collect();
        project.sandbox.write("shop/other.py", format!("def all(session, url):\n{calls}"));
        project.sandbox.write("shop/one.py", format!("def one(session, url):\n{}", call(0)));
        project.commit("Begin");
        let fixed = project.sandbox.read("shop/one.py").replace("0)", "0, timeout=3)");
        project.sandbox.write("shop/one.py", fixed);
        project.commit("Repair");
        assert_eq!(project.scan(&["--like", "HEAD", "--json"]).json_lines().len(), count);
    }
}

#[test]
fn an_edit_among_many_is_only_a_doubtful_guide_unless_a_function_lacks_them_all() {
    let function =
        |name: &str, lines: [&str; 4]| format!("def {name}(job):\n    {}\n", lines.join("\n    "));
    let buggy = ["job.open(1)", "job.send(job.rows)", "job.wait()", "return job.size"];
    let fixed = ["job.open(2)", "job.send(list(job.rows))", "job.wait(3)", "return job.size + 1"];
    let (project, one_of_them) =
        (Project::new(), ["job.start()", buggy[1], "job.stop()", "return"]);
    project
        .sandbox
        .write("shop/one.py", function("a", buggy))
        .write("shop/other.py", function("b", one_of_them));
    project.commit("Begin");
    project.sandbox.write("shop/one.py", function("a", fixed));
    project.commit("Rework the job");
    project.scan(&["--like", "HEAD"]).exits(0);
    assert_eq!(project.scan(&["--like", "HEAD", "--all", "--json"]).json_lines().len(), 1);
    project.sandbox.write("shop/other.py", function("b", buggy));
    assert_eq!(project.scan(&["--like", "HEAD", "--json"]).json_lines().len(), 4);
}
