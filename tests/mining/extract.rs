//! `extract`, and its files as sources.

use std::io::{Read, Write};

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::project::Project;
use crate::sandbox::{Sandbox, in_repository};

/// Three fixes, a feature, a rewrite, and a fix of a file that is not in UTF-8.
fn shop() -> Project {
    let project = Project::new();
    let latin = |call: &str| {
        [b"# coding: latin-1\ndef caf\xe9(name):\n    return name", call.as_bytes(), b"\n"].concat()
    };
    let table = |value: u8| (0..50).map(|n| format!("secret{n} = {value}\n")).collect::<String>();
    project.sandbox.write("shop/menu.py", latin("")).write("shop/table.py", table(1));
    project.commit("Add a menu");
    project.change(&["cart.py"], "Fix a missing item");
    project.change(&["price.py", "stock.py"], "Fix two lookups");
    project.change(&["cart.py"], "Handle an empty cart");
    project.sandbox.write("shop/menu.py", latin(".strip()"));
    project.commit("Fix padded names");
    project.sandbox.write("shop/table.py", table(2));
    project.commit("Fix the whole table");
    project
}

fn extract(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[&["extract", "--json"], arguments].concat()).exits(0).json_lines().remove(0)
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    std::fs::read(sandbox.path(name)).unwrap()
}

fn unzipped(bytes: &[u8]) -> String {
    let mut text = String::new();
    GzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

fn zipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_same_output(sandbox: &Sandbox, command: &[&str], one: &[&str], other: &[&str]) {
    let [one, other] =
        [one, other].map(|sources| sandbox.run(&[command, sources].concat()).exits(0).stdout);
    assert!(!one.is_empty());
    assert_eq!(one, other, "{command:?}");
}

#[test]
fn every_command_prints_the_same_for_a_source_and_its_extract() {
    let sandbox = &shop().sandbox;
    let summary = extract(sandbox, &["shop", "-o", "shop.mbx"]);
    let counts = ["fixes", "new_fixes", "edits", "present_files"].map(|field| &summary[field]);
    assert_eq!(json!(counts), json!([5, 5, 5, 5]));
    for command in [
        &["mine"][..],
        &["mine", "--json"],
        &["mine", "--general", "--certainty", "sure"],
        &["eval", "--json", "--rules", "std:classic"],
        &["eval", "--since", "2024-01-06"],
        &["fixes", "--json", "--until", "2024-01-05"],
    ] {
        assert_same_output(sandbox, command, &["shop"], &["shop.mbx"]);
    }
}

#[test]
fn extracts_and_sources_mix_in_any_order_and_two_of_one_name_stay_apart() {
    let (project, other) = (shop(), Project::with(&[], &["tax.py"]));
    other.change(&["cart.py"], "Fix the same missing item");
    other.change(&["tax.py"], "Fix a missing rate");
    let (sandbox, other) = (&project.sandbox, other.path().display().to_string());
    extract(sandbox, &["shop", "-o", "a.mbx"]);
    extract(sandbox, &[&other, "-o", "b"]);
    for sources in [&["b", "a.mbx"][..], &["a.mbx", &other], &["a.mbx", "b", "./b"]] {
        assert_same_output(sandbox, &["mine"], &["shop", &other], sources);
        assert_same_output(sandbox, &["eval", "--json"], &["shop", &other], sources);
    }
}

#[test]
fn an_update_reads_only_the_new_fixes_and_gives_the_file_of_a_fresh_run() {
    let project = shop();
    let sandbox = &project.sandbox;
    let reverted = project.change(&["price.py"], "Fix a price");
    extract(sandbox, &["shop", "-o", "shop.mbx"]);
    project.git(&["revert", "--no-edit", &reverted]);
    project.change(&["stock.py"], "Fix the stock");
    let summary = extract(sandbox, &["shop", "-o", "shop.mbx"]);
    assert_eq!((&summary["fixes"], &summary["new_fixes"]), (&6.into(), &1.into()));
    extract(sandbox, &["shop", "-o", "fresh.mbx"]);
    assert_eq!(bytes(sandbox, "shop.mbx"), bytes(sandbox, "fresh.mbx"));
}

#[test]
fn named_fixes_stay_named() {
    let sandbox = &shop().sandbox;
    extract(sandbox, &["shop", "--commit", "HEAD~1", "-o", "one.mbx"]);
    assert_same_output(sandbox, &["mine"], &["shop", "--commit", "HEAD~1"], &["one.mbx"]);
}

#[test]
fn a_damaged_or_half_written_file_is_named_and_extract_makes_it_anew() {
    let sandbox = &shop().sandbox;
    extract(sandbox, &["shop", "-o", "whole.mbx"]);
    let whole = bytes(sandbox, "whole.mbx");
    let (text, size) = (unzipped(&whole), whole.len());
    let cut = [0, 1, 30, size / 2, size - 1].map(|length| whole[..length].to_vec());
    let flipped = [40, size / 2, size - 6].map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        bytes
    });
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let edited =
        [lines[..lines.len() - 1].concat(), text.replace("\"title\"", "\"x\""), text.repeat(2)];
    for damaged in cut.into_iter().chain(flipped).chain(edited.map(|text| zipped(&text))) {
        sandbox.write("bad.mbx", damaged);
        let mine = sandbox.run(&["mine", "whole.mbx", "bad.mbx", "-o", "out.mbr"]);
        mine.exits(2).says("bad.mbx is damaged or half-written");
        assert!(!sandbox.path("out.mbr").exists());
        extract(sandbox, &["shop", "-o", "bad.mbx"]);
        assert_eq!(bytes(sandbox, "bad.mbx"), whole);
    }
    sandbox.write("bad.mbx", &whole[..size - 1]);
    sandbox.run(&["eval", "bad.mbx"]).exits(2).says("bad.mbx is damaged");
}

#[test]
fn a_file_that_is_not_this_sources_extract_is_never_replaced() {
    let sandbox = &shop().sandbox;
    sandbox.write("pairs.jsonl", json!({"buggy": "f()", "fixed": "f(1)"}).to_string());
    extract(sandbox, &["pairs.jsonl", "-o", "pairs.mbx"]);
    let pairs = bytes(sandbox, "pairs.mbx");
    let newer = zipped(&unzipped(&pairs).replacen("\"version\":2", "\"version\":3", 1));
    for (contents, complaint) in [
        (pairs, "kept.mbx is an extract of pairs.jsonl, and not of shop"),
        (newer, "kept.mbx is an extract of version 3"),
        (zipped("notes\n"), "kept.mbx is not a file that `mbhmpi extract` wrote"),
        (b"notes\n".to_vec(), "kept.mbx is not a file that `mbhmpi extract` wrote"),
    ] {
        sandbox.write("kept.mbx", &contents);
        sandbox.run(&["extract", "shop", "-o", "kept.mbx"]).exits(2).says(complaint);
        assert_eq!(bytes(sandbox, "kept.mbx"), contents);
    }
    let backup = &zipped("notes\n")[..15];
    sandbox.write("notes.gz", backup).run(&["extract", "shop", "-o", "notes.gz"]).exits(2);
    assert_eq!(bytes(sandbox, "notes.gz"), backup);
    sandbox.run(&["extract", "nowhere", "-o", "new.mbx"]).exits(2);
    assert!(!sandbox.path("new.mbx").exists());
}

#[test]
fn what_needs_the_history_is_refused_with_advice() {
    let sandbox = &shop().sandbox;
    extract(sandbox, &["shop", "--exclude", "menu.py", "-o", "shop.mbx"]);
    sandbox.run(&["mine", "shop.mbx", "--exclude", "menu.py"]).exits(0);
    for flag in ["--exclude=cart.py", "--fix-pattern=x", "--commit=HEAD"] {
        sandbox.run(&["mine", "shop.mbx", flag]).exits(2).says("needs the history");
    }
    sandbox.run(&["mine", "other=shop.mbx"]).exits(2).says("the name that it was extracted under");
    sandbox.run(&["mine", "absent.mbx"]).exits(2).says("cannot read absent.mbx");
    sandbox.run(&["extract", "shop.mbx", "-o", "again.mbx"]).exits(2).says("is an extract");
}

#[test]
fn it_holds_no_old_code_of_a_rewrite() {
    let sandbox = &shop().sandbox;
    extract(sandbox, &["shop", "-o", "shop.mbx"]);
    let text = unzipped(&bytes(sandbox, "shop.mbx"));
    assert!(text.contains("secret7 = 2") && !text.contains("secret7 = 1"));
}

#[test]
fn the_sample_of_version_1_opens_whole() {
    opens_whole("tests/mining/samples/shop-v1.mbx");
}

#[test]
fn the_sample_of_version_2_opens_whole() {
    opens_whole("tests/mining/samples/shop-v2.mbx");
}

fn opens_whole(sample: &str) {
    let sample = in_repository(sample);
    let run = |command| Sandbox::new().run(&[command, sample.to_str().unwrap(), "--json"]).exits(0);
    let fixes = run("fixes").json_lines();
    let references: Vec<_> = fixes.iter().map(|fix| fix["reference"].as_str().unwrap()).collect();
    assert_eq!((references.len(), references[0]), (3, "acme/shop#7"));
    assert_eq!(fixes[0]["link"], "https://github.com/acme/shop/pull/7");
    assert_eq!(run("eval").json_lines()[0]["bugs"], 2);
    let mined = run("mine").json_lines().remove(0);
    assert_eq!((&mined["learned"]["edits"], &mined["learned"]["python2"]), (&2.into(), &1.into()));
    let operators = mined["operators"].as_array().unwrap();
    let own =
        operators.iter().find(|operator| operator["own_names"] == json!(["normalise"])).unwrap();
    assert_eq!(own["places"], 2);
}
