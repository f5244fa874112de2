//! Files of pairs, as people save them.

use super::column;
use crate::sandbox::{Outcome, Sandbox};

const PAIR: &str = r#"{"buggy": "x = 1\n", "fixed": "x = 2\n"}"#;

fn fixes(contents: impl AsRef<[u8]>) -> Outcome {
    Sandbox::new().write("odd name.jsonl", contents).run(&["fixes", "--json", "odd name.jsonl"])
}

#[test]
fn marks_line_ends_and_blank_lines_change_nothing() {
    let clean = fixes(format!("{PAIR}\n{PAIR}\n")).exits(0);
    assert_eq!(column(&clean, "reference"), ["odd name.jsonl:1", "odd name.jsonl:2"]);
    for saved in
        [format!("\u{feff}{PAIR}\r\n\u{feff}{PAIR}"), format!("\n\t{PAIR}\t\n\n{PAIR}\n\n \r\n")]
    {
        assert_eq!(fixes(saved).exits(0).stdout, clean.stdout);
    }
}

#[test]
fn how_a_pair_s_sources_were_saved_and_how_its_path_is_spelled_change_no_pack() {
    let mine = |path: &str, save: fn(String) -> String| {
        let pairs = (0..4).map(|n| {
            let [buggy, fixed] = [")", ", None)"].map(|end| {
                save(format!("def café{n}(d{n}):\n    d{n}.pop('€'{end}\n    return d{n}\n"))
            });
            format!("{}\n", serde_json::json!({"buggy": buggy, "fixed": fixed}))
        });
        let sandbox = Sandbox::new();
        sandbox.write("data/pairs.jsonl", pairs.into_iter().collect::<String>());
        sandbox.run(&["mine", path]).exits(0).says("from 4 edits in 4 fixes").stdout
    };
    let clean = mine("data/pairs.jsonl", |code| code);
    assert_eq!(mine("./data/../data/pairs.jsonl", |code| code), clean);
    for save in [
        |code: String| format!("\u{feff}{}", code.replace('\n', "\r\n")),
        |code: String| code.replace("    ", "\t").trim_end().to_owned(),
        |code: String| format!("#!/bin/python\n# -*- coding: iso-8859-15 -*-\n{code}"),
    ] {
        assert_eq!(mine("data/pairs.jsonl", save), clean);
    }
}

#[test]
fn optional_fields_cite_the_fix_and_odd_ones_are_passed_over() {
    let cited = r#""repository": "acme/shop", "pull_request": 4, "date": "2024-03-01""#;
    let odd = r#""title": 7, "link": "javascript:alert(1)", "id": [1]"#;
    let found =
        fixes([cited, odd].map(|more| PAIR.replace('}', &format!(", {more}}}\n"))).concat());
    assert_eq!(column(&found, "reference"), ["acme/shop#4", "odd name.jsonl:2"]);
    assert_eq!(column(&found, "date"), ["2024-03-01T00:00:00Z", "null"]);
    assert_eq!(column(&found, "link"), ["null", "null"]);
}

#[test]
fn a_bad_line_is_named_with_its_fault() {
    let deep = format!(r#"{{"more": {}"#, "[".repeat(100_000));
    for (line, fault) in [
        (r#"{"buggy": "x"}"#.as_bytes(), r#"the object has no "fixed""#),
        (br#"{"buggy": null, "fixed": ""}"#, r#""buggy" is not a string"#),
        (br#"{"buggy": "x" "fixed"}"#, "not a JSON object: expected `,` or `}` (column 15)"),
        (b"{\"buggy\": \"\xe9\"}", "the file must be saved as UTF-8"),
        (b"\xff\xfe{\0}\0", "the file must be saved as UTF-8"),
        (b"[]", "not a JSON object\n"),
        (deep.as_bytes(), "not a JSON object: recursion limit exceeded"),
        (&vec![b'x'; 33 << 20], "the line is over 32 MiB long"),
    ] {
        let file = [PAIR.as_bytes(), b"\n\n", line].concat();
        fixes(file).exits(2).says(&format!("odd name.jsonl:3: {fault}"));
    }
}

#[test]
fn numbers_and_dates_are_read_as_exported_or_else_refused_where_they_decide() {
    let sandbox = crate::sandbox::Sandbox::new();
    let list = |fields: &str| {
        sandbox.write("p.jsonl", format!(r#"{{"buggy": "x = 1", "fixed": "x = 2", {fields}}}"#));
        sandbox.run(&["fixes", "--json", "p.jsonl", "--since=2024-01-01"])
    };
    for number in ["13", "13.0", "\"13\"", "\"#13\""] {
        let found = list(&format!(r#""pull_request": {number}"#));
        assert_eq!(super::column(&found, "reference"), ["p.jsonl#13"]);
    }
    for date in ["2019/03/14", "2019-03-14 10:00:00 +0100", "Thu Mar 14 10:00:00 2019 +0100"] {
        list(&format!(r#""date": "{date}""#)).exits(0).says("1 outside the dates");
    }
    list(r#""date": "03/14/19""#).exits(2).says("p.jsonl:1: the \"date\" \"03/14/19\" is not");
}
