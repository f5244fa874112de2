//! SARIF 2.1.0, for code scanning: one result for each mutant that the tests miss.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::results::{Results, Status};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `prefix` leads from the top of the repository to the project: empty, or ending in `/`.
pub fn sarif(results: &Results, prefix: &str) -> String {
    let gaps = results.gaps();
    let operators: BTreeSet<_> = gaps.iter().map(|(_, gap, _)| &gap.judged.operator).collect();
    let rules = operators.into_iter().map(|name| {
        let doc = results.doc(name).unwrap_or(name);
        let ask = results.operators.get(name).and_then(|note| note.ask.as_deref());
        json!({"id": name, "shortDescription": message(doc), "help": message(ask.unwrap_or(doc))})
    });
    let findings = gaps.iter().map(|(file, gap, sentence)| {
        let uri =
            utf8_percent_encode(&format!("{prefix}{}", file.path), ESCAPED_IN_PATH).to_string();
        json!({
            "ruleId": gap.judged.operator,
            "level": if gap.judged.status == Status::Survived { "warning" } else { "note" },
            "message": message(sentence),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
                "region": {
                    "startLine": gap.start.line, "startColumn": gap.start.column,
                    "endLine": gap.end.line, "endColumn": gap.end.column,
                },
            }}],
            "partialFingerprints": {"mutantId/v1": gap.judged.id},
            "properties": {"status": gap.judged.status, "weight": gap.judged.weight},
        })
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "mbhmpi",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules),
            }},
            "columnKind": "utf16CodeUnits",
            "results": Value::from_iter(findings),
        }],
    });
    format!("{log}\n")
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::tests::survivor;

    #[test]
    fn code_is_no_link_or_placeholder_and_a_path_is_a_uri() {
        let results = survivor("a b#é.py", "x = f[0](1)\n", "f[0](1)", "{0}");
        let log: Value = serde_json::from_str(&sarif(&results, "lib/")).unwrap();
        let finding = &log["runs"][0]["results"][0];
        assert_eq!(
            finding["message"]["text"],
            "The tests still pass if `f[0] (1)` becomes `{{0}}`."
        );
        let place = &finding["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "lib/a%20b%23%C3%A9.py");
    }
}
