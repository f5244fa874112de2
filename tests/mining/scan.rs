//! The `scan` command: its arguments, its formats and its comments.

use super::column;
use super::project::Project;
use crate::sandbox::{Outcome, Sandbox};

const NET: &str = "\
def send(session, url):
    return session.post(url)

def send_again(client, address, body):
    return client.post(address, data=body)

def send_with_care(client, address):
    return client.post(address, timeout=9)

def label(parts):
    return \", \".join(parts)
";

const PACK: &str = r#"
operator any.eval { doc "Runs text as code."  weight 0.5  fix `eval($x)` => `float($x)` }
operator any.none { fix `$x == None` => `$x is None` }
rule all { match k: _  apply any.* at k }
"#;

fn half_fixed() -> Project {
    let project = Project::new();
    project.sandbox.write("shop/lib/net.py", NET);
    project.commit("Start");
    project.sandbox.write("shop/lib/net.py", NET.replace("post(url)", "post(url, timeout=3)"));
    project.commit("Stop waiting for ever");
    project
}

#[test]
fn a_person_sees_the_twin_of_a_fixed_bug_with_its_fix() {
    let project = half_fixed();
    let id = project.git(&["rev-parse", "--short=7", "HEAD"]);
    let shown = project.scan(&["--like", "HEAD"]).exits(1).says("1 finding in 4 files").stdout;
    let (place, rest) = shown.split_once('\n').unwrap();
    assert!(place.starts_with(&format!("lib/net.py:5:42  like.{id}  0.")), "{place}");
    let expected = "Stop waiting for ever\n  def send_again(client, address, body):\n\
        -     return client.post(address, data=body)\n\
        +     return client.post(address, data=body, timeout=3)\n\n\n";
    assert_eq!(rest, format!("Still has what {id} fixed: {expected}"));
}

#[test]
fn the_twins_that_a_change_adds_are_listed_and_fixed_without_the_old_ones() {
    let project = half_fixed();
    let fixed = project.sandbox.read("shop/lib/net.py");
    let new = "\ndef resend(session, url):\n    return session.post(url)  # again\n";
    project.scan(&["--like", "HEAD", "--diff", "HEAD"]).exits(0);
    project.sandbox.write("shop/lib/net.py", format!("{fixed}{new}"));
    let found = project.scan(&["--like", "HEAD", "--diff", "HEAD", "--json"]).exits(1);
    assert_eq!(column(&found, "line"), ["14"]);

    project.scan(&["--like", "HEAD", "--diff", "HEAD", "--fix"]).exits(0).says("Fixed 1 finding");
    let expected = fixed + &new.replace("post(url)", "post(url, timeout=3)");
    assert_eq!(project.sandbox.read("shop/lib/net.py"), expected);
    project.scan(&["--like", "HEAD", "--fix"]).exits(0).says("Fixed 1 finding");
    assert_eq!(
        project.sandbox.read("shop/lib/net.py"),
        expected.replace("body)\n\n", "body, timeout=3)\n\n")
    );
}

#[test]
fn a_range_is_one_fix_and_paths_start_at_the_current_directory() {
    let project = half_fixed();
    project.commit("Nothing");
    assert_eq!(project.scan(&["--like", "HEAD"]).exits(0).says("nothing to look for").stdout, "");
    let mut scan = project.sandbox.command(&["scan", "--like", "HEAD~2..", "--json"]);
    let found = Outcome::of(scan.current_dir(project.path().join("lib"))).exits(1);
    assert_eq!([column(&found, "file"), column(&found, "line")], [["net.py"], ["5"]]);
    project.scan(&["--like", "HEAD~1", "cart.py"]).exits(0);
}

#[test]
fn what_cannot_be_searched_is_refused_with_the_cause() {
    let project = half_fixed();
    project.sandbox.write("shop/broken.py", "def post(");
    project.scan(&[]).exits(2).says("--like");
    project.scan(&["--like", "nowhere"]).exits(2).says("git knows no commit nowhere");
    project.scan(&["--like", "HEAD~2"]).exits(2).says("no commit before HEAD~2");
    let found = project.scan(&["--like", "HEAD"]).exits(2).says("skipped broken.py:1");
    assert!(found.stdout.contains("timeout=3"));
    project.scan(&["--like", "HEAD", "broken.py"]).exits(2).says("broken.py:1");
}

#[test]
fn a_scan_that_could_not_read_a_file_is_not_green() {
    let project = Project::new();
    project.sandbox.write("shop/pack.mbr", PACK);
    project.scan(&["--rules", "pack.mbr"]).exits(0);
    project.sandbox.write("shop/cart.py", "print 'old'\n");
    project.scan(&["--rules", "pack.mbr"]).exits(2).says("1 file could not be read");
    project.commit("Break the cart");
    project.scan(&["--like", "HEAD", "price.py"]).exits(2).says("skipped cart.py");
}

#[test]
fn a_pack_s_findings_come_heaviest_first_unless_a_comment_ignores_them() {
    let code = "\
a = eval(x)
b = x == None
c = eval(x)  # mbhmpi: ignore
# mbhmpi: ignore[any.none, any.other] It is a column.
d = eval(x == None)
e = eval('# mbhmpi: ignore')
if (x == None
        and y):  # noqa # mbhmpi: ignore
    eval(x)
";
    let sandbox = Sandbox::new();
    sandbox.write("pack.mbr", PACK).write("a.py", code);
    sandbox.write("b.py", format!("\u{feff}# mbhmpi: ignore-file\r\n{code}"));
    let found = sandbox.run(&["scan", "--rules", "pack.mbr", "--json"]).exits(1);
    assert_eq!(column(&found, "line"), ["2", "1", "5", "6", "9"]);
    assert_eq!(column(&found, "replacement")[0], "x is None");
    sandbox.run(&["scan", "b.py", "--rules", "pack.mbr"]).exits(0);
}

#[test]
fn a_scan_that_can_find_nothing_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("good.mbr", PACK).write("empty/notes.txt", "").write("a.py", "x = 1\n");
    let unapplied = PACK.replace("any.* at", "any.a at") + "operator any.a { `a` => `b` }";
    for pack in [PACK.replace("fix ", ""), unapplied] {
        sandbox
            .write("pack.mbr", pack)
            .run(&["scan", "--rules", "pack.mbr"])
            .exits(2)
            .says("can find nothing");
    }
    sandbox
        .run(&["scan", "--rules", "pack.mbr", "--rules", "good.mbr"])
        .exits(0)
        .says("no rule of pack.mbr");
    sandbox.run(&["scan", "empty", "--rules", "good.mbr"]).exits(2).says("no source file");
}

#[test]
fn sarif_and_annotations_name_the_place_from_the_top_of_the_repository() {
    let project = half_fixed();
    let scan = |format| {
        let mut scan = project.sandbox.command(&["scan", "--like", "HEAD", "--format", format]);
        Outcome::of(scan.current_dir(project.path().join("lib"))).exits(1).stdout
    };
    let log: serde_json::Value = serde_json::from_str(&scan("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "lib/net.py");
    assert_eq!(place["region"]["startLine"], 5);
    assert!(result["fixes"].to_string().contains("timeout=3"), "{result}");
    let annotation = scan("github");
    assert!(annotation.starts_with("::warning file=lib/net.py,line=5,"), "{annotation}");
    assert!(annotation.contains("%0A+     return client.post(address, data=body, timeout=3)"));
}
