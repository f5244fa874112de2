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
        [format!("\u{feff}{PAIR}\r\n\u{feff}{PAIR}"), format!("\t{PAIR}\t\n{PAIR}\n\n \r\n")]
    {
        assert_eq!(fixes(saved).exits(0).stdout, clean.stdout);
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
        (b"{\"buggy\": \"\xe9\"}", "not a JSON object: invalid unicode"),
        (deep.as_bytes(), "not a JSON object: recursion limit exceeded"),
        (&vec![b'x'; 33 << 20], "the line is over 32 MiB long"),
    ] {
        let file = [PAIR.as_bytes(), b"\n\n", line].concat();
        fixes(file).exits(2).says(&format!("odd name.jsonl:3: {fault}"));
    }
}
