//! No secret of a history leaves in anything that is made from it. The secrets are made up.

use std::io::Read;

use flate2::read::GzDecoder;
use serde_json::json;

use super::column;
use super::project::Project;
use crate::sandbox::Sandbox;

/// Each mistake, as the buggy and the fixed line.
const FIXES: [[&str; 2]; 8] = [
    [r#"connect("port=5433 password=Otter7")"#, r#"connect("port=5432 password=Otter7")"#],
    [r#"Client(host, key="3f2b8c1e-9d4a")"#, r#"Client(host, key=os.environ["KEY"])"#],
    [r#"get(host, auth=("admin", "heron"))"#, "get(host, auth=load())"],
    [r#"connect(host, "hunter2")"#, r#"connect(host, "hunter3")"#],
    [r#"sign(host, b"ibex")"#, "sign(host, load())"],
    [r#"get(f"https://me:gecko@{host}")"#, r#"get(f"https://me:gecko@{host.strip()}")"#],
    ["unlock(host, 48213)", "unlock(host, 48215)"],
    ["db.pop(1)  # lynx", "db.pop(1, None)  # lynx"],
];
const SECRETS: [&str; 14] = [
    "Otter7", "3f2b8c1e", "heron", "hunter", "ibex", "gecko", "4821", "lynx", "marten", "stoat",
    "walrus", "weasel", "Mink55", "badger",
];

/// Secrets stand in the edits, beside them, in docstrings, in titles and in the remote's address.
fn leaky() -> Project {
    let project = Project::new();
    project.git(&["remote", "add", "origin", "https://me:badger@example.test/acme/shop.git"]);
    project.sandbox.write("shop/old.py", "print 'weasel'\n");
    for (number, lines) in FIXES.iter().enumerate() {
        let title = if number == 2 { "Fix heron and stoat" } else { "Fix \"walrus\" for Mink55" };
        for (line, title) in lines.iter().zip(["Start", title]) {
            let head = "    '''Logs in as marten.'''\n    db = login(host, 'stoat')\n";
            let code =
                format!("import os\nfrom lib import *\ndef go{number}(host):\n{head}    {line}\n");
            project.sandbox.write(format!("shop/a{number}.py"), code);
            project.commit(title);
        }
    }
    project
}

/// The words of all that a command prints, and of what it writes to `out`.
fn output_of(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let outcome = sandbox.run(arguments).exits(0);
    let bytes = std::fs::read(sandbox.path("out")).unwrap_or_default();
    _ = std::fs::remove_file(sandbox.path("out"));
    let mut written = String::new();
    if GzDecoder::new(&bytes[..]).read_to_string(&mut written).is_err() {
        written = String::from_utf8(bytes).unwrap();
    }
    // The digits of a commit's id or of a checksum may be a short secret's by chance.
    let text = [outcome.stdout, outcome.stderr, written].concat();
    let is_id = |word: &&str| {
        word.len() > 6 && *word != "3f2b8c1e" && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !is_id(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn secrets_in(text: &str) -> Vec<&'static str> {
    SECRETS.into_iter().filter(|secret| text.contains(secret)).collect()
}

#[test]
fn nothing_that_is_made_from_a_history_or_from_an_unmasked_extract_has_one() {
    let sandbox = &leaky().sandbox;
    sandbox.run(&["extract", "shop", "--keep-strings", "-o", "kept.mbx"]).exits(0);
    for source in ["shop", "kept.mbx"] {
        for command in [
            &["mine"][..],
            &["mine", "--general"],
            &["mine", "--json", "--html", "out"],
            &["mine", "--update", "out"],
            &["fixes"],
            &["fixes", "--json"],
            &["eval", "--rules", "std:async"],
            &["eval", "--rules", "std:async", "--json"],
        ] {
            if command.contains(&"--update") {
                sandbox.write("out", "operator any.one { `1` => `2` }\n");
            }
            let text = output_of(sandbox, &[command, &[source]].concat());
            assert!(text.contains("acme shop"), "{command:?}: {text}");
            assert_eq!(secrets_in(&text), [""; 0], "{command:?} {source}");
        }
    }
    let extract = output_of(sandbox, &["extract", "shop", "-o", "out"]);
    assert!(extract.contains("db pop 1 None"));
    assert_eq!(secrets_in(&extract), [""; 0]);
}

#[test]
fn keep_strings_keeps_all_but_the_login_of_the_remote() {
    let sandbox = &leaky().sandbox;
    let extract = output_of(sandbox, &["extract", "shop", "--keep-strings", "-o", "out"]);
    assert_eq!(secrets_in(&extract), SECRETS[..SECRETS.len() - 1]);
    assert!(output_of(sandbox, &["mine", "shop", "--keep-strings"]).contains("hunter2"));
    sandbox.run(&["extract", "shop", "-o", "shop.mbx"]).exits(0);
    sandbox.run(&["mine", "shop.mbx", "--keep-strings"]).exits(0).says("its strings stay masked");
}

#[test]
fn a_pack_has_holes_and_no_placeholders_and_still_makes_the_mistake() {
    let sandbox = &leaky().sandbox;
    sandbox.run(&["mine", "shop", "-o", "shop.mbr"]).exits(0);
    let pack = sandbox.read("shop.mbr");
    assert!(!pack.contains("masked") && !pack.contains("999"), "{pack}");
    let mutants = sandbox.run(&["mutants", "shop/a5.py", "--rules", "shop.mbr"]).exits(0).stdout;
    assert!(mutants.contains(FIXES[5][0]), "{mutants}");
}

#[test]
fn an_extract_is_the_same_whatever_the_secrets_are() {
    let sandbox = Sandbox::new();
    let [one, other] = [["otter", "heron"], ["a-longer-1", "48213"]].map(|[old, new]| {
        let code = |key| format!("login(f('{key}'), '{old}')  # {key}\n");
        let pair = json!({
            "buggy": code(old), "fixed": code(new), "title": format!("Fix '{old}'"),
            "link": format!("https://me:{new}@example.test/1?token={new}"),
            "repository": format!("https://{new}@example.test/shop"), "pull_request": 1,
        });
        sandbox.write("p.jsonl", pair.to_string());
        output_of(&sandbox, &["extract", "p.jsonl", "-o", "out"])
    });
    assert!(one.contains("login f masked 1 masked 2"), "{one}");
    assert_eq!(one, other);
}

#[test]
fn an_update_of_an_extract_masks_what_the_earlier_one_kept() {
    let sandbox = &leaky().sandbox;
    let bytes = |flags: &[&str], name| {
        sandbox.run(&[&["extract", "shop", "-o", name], flags].concat()).exits(0);
        std::fs::read(sandbox.path(name)).unwrap()
    };
    let (masked, kept) = (bytes(&[], "a.mbx"), bytes(&["--keep-strings"], "b.mbx"));
    assert_eq!(bytes(&[], "a.mbx"), masked);
    assert_eq!(bytes(&[], "b.mbx"), masked);
    assert_eq!(bytes(&["--keep-strings"], "a.mbx"), kept);
}

#[test]
fn a_written_operator_that_spells_a_string_is_still_measured() {
    let sandbox = &leaky().sandbox;
    let pack = "operator any.ours { `'hunter3'` => `'hunter2'` }\n\
        rule all { match k: _  apply any.ours at k }\n";
    sandbox.write("ours.mbr", pack);
    let eval = sandbox.run(&["eval", "shop", "--rules", "ours.mbr", "--json"]).exits(0);
    assert_eq!(eval.json_lines()[0]["operators"][0]["recreated"], 1);
    let said = sandbox.run(&["mine", "shop", "--update", "ours.mbr"]).exits(0).stdout;
    assert!(said.contains("~ any.ours  support 0 -> 1"), "{said}");
}

#[test]
fn scan_shows_a_fix_masked_and_offers_none_that_only_the_history_spells() {
    let project = Project::new();
    let code = |login| {
        format!(
            "def send(session, url):\n    return session.post(url{login})\n\n\
             def send_again(session, url):  # lynx\n    return session.post(url)\n"
        )
    };
    project.sandbox.write("shop/net.py", code(""));
    project.commit("Start");
    project.sandbox.write("shop/net.py", code(", auth='heron'"));
    project.commit("Send heron");
    for format in ["text", "sarif", "github"] {
        let shown = project.scan(&["--like", "HEAD", "--format", format]).exits(1).stdout;
        assert!(shown.contains("auth='<masked-1>'"), "{shown}");
        assert!(!shown.contains("heron") && !shown.contains("lynx"), "{shown}");
    }
    let replacement = |flags: &[&str]| {
        let found = project.scan(&[&["--like", "HEAD", "--json"], flags].concat()).exits(1);
        column(&found, "replacement").remove(0)
    };
    assert!(replacement(&[]).contains("auth='heron'"));
    project.sandbox.write("shop/net.py", code(", auth=load()"));
    assert_eq!(replacement(&[]), "null");
    assert!(replacement(&["--keep-strings"]).contains("auth='heron'"));
}
