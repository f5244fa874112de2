//! What `mutants` prints.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::{LOOP, mutants_of, project};
use crate::sandbox::Outcome;

#[test]
fn json_has_the_documented_fields() {
    assert_eq!(
        mutants_of(&project(), "a.py"),
        [json!({
            "id": "b52179346b3a", "file": "a.py", "line": 2, "column": 14, "start": 23, "end": 31,
            "original": "range(n)", "replacement": "range(n + 1)",
            "operator": "for.boundary", "rule": "loops", "keyword": "for", "weight": 1.0,
        })]
    );
}

#[test]
fn a_person_sees_the_line_before_and_after() {
    let outcome = project().run(&["mutants", "a.py", "--rules", "r.mbr"]).exits(0);
    insta::assert_snapshot!(outcome.says("1 mutant in 1 file").stdout);
}

#[test]
fn each_pack_has_its_own_names() {
    let sandbox = project();
    sandbox.write("s.mbr", super::RULES.replace("+ 1", "- 1"));
    let arguments = ["mutants", "a.py", "--json", "--rules", "r.mbr", "--rules", "s.mbr"];
    let mutants = sandbox.run(&arguments).exits(0).json_lines();
    let replacements: Vec<_> = mutants.iter().map(|mutant| &mutant["replacement"]).collect();
    assert_eq!(replacements, ["range(n + 1)", "range(n - 1)"]);
}

#[test]
fn the_output_does_not_depend_on_the_number_of_threads() {
    let sandbox = project();
    for index in 0..100 {
        sandbox.write(format!("p/m{index}.py"), LOOP.repeat(1 + index % 7));
    }
    let with = |threads| {
        let mut command = sandbox.command(&["mutants", "p", "--json"]);
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).exits(0).stdout
    };
    assert_eq!(with("1"), with("5"));
}

#[test]
fn colour_is_for_those_who_want_it() {
    let sandbox = project();
    let mut command = sandbox.command(&["mutants", "a.py"]);
    let is_coloured = |command: &mut _| Outcome::of(command).stdout.contains('\x1b');
    assert!(!is_coloured(command.env("CLICOLOR_FORCE", "1")));
    assert!(is_coloured(command.env_remove("NO_COLOR")));
    assert!(!is_coloured(command.env_remove("CLICOLOR_FORCE")));
}

#[test]
fn source_text_cannot_drive_the_terminal() {
    let sandbox = project();
    sandbox.write("a.py", "for i in range(n): use('\x1b]0;title\x07')\n");
    let mut command = sandbox.command(&["mutants", "a.py", "--rules", "r.mbr"]);
    let shown = Outcome::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).stdout;
    assert!(shown.contains(r"\u{1b}]0;title\u{7}"), "{shown}");
}

#[test]
fn a_closed_pipe_ends_the_listing_quietly() {
    let sandbox = project();
    sandbox.write("a.py", LOOP.repeat(2_000));
    let mut command = sandbox.command(&["mutants", "a.py", "--rules", "r.mbr", "--json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

#[test]
fn code_in_json_or_in_a_diff_gives_a_ci_server_no_command() {
    let sandbox = crate::sandbox::Sandbox::new();
    let rules = "operator any.a { `f($x)` => `$x`\n  example ```\nx[\n::2]\n``` => none }\n\
                 rule r { match k: _  apply any.a at k } ##[error]\n";
    sandbox.write("r.mbr", rules).write("a.py", "f('##[error]')\n");
    let listing = sandbox.run(&["mutants", "a.py", "--rules", "r.mbr", "--json"]).exits(0);
    assert_eq!(listing.json_lines()[0]["replacement"], "'##[error]'");
    let formatted = sandbox.run(&["fmt", "r.mbr"]).exits(0);
    sandbox.write("r.mbr", sandbox.read("r.mbr").replace("=> none", "=>  none") + "\n\n");
    let diff = sandbox.run(&["fmt", "--check", "r.mbr"]).exits(1);
    for text in [listing.stdout, formatted.stdout, diff.stdout] {
        let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!text.lines().any(is_command), "{text}");
    }
}
