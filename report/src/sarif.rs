//! SARIF 2.1.0, for code scanning: one result for each mutant that the tests miss.

use std::collections::BTreeSet;

use mbhmpi_runner::{Judged, Results, Status};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::placed::{self, Placed};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `prefix` leads from the top of the repository to the project: empty, or ending in `/`.
pub fn sarif(results: &Results, prefix: &str) -> String {
    let missed = placed::missed(results);
    let operators: BTreeSet<_> = missed.iter().map(|one| &one.judged.mutant.operator).collect();
    let rules = operators.into_iter().map(|name| {
        let note = results.operators.get(name);
        let doc = note.and_then(|note| note.doc.as_deref()).unwrap_or(name);
        let ask = note.and_then(|note| note.ask.as_deref());
        json!({"id": name, "shortDescription": message(doc), "help": message(ask.unwrap_or(doc))})
    });
    let findings = missed.iter().map(|placed| {
        let Placed { judged: Judged { mutant, status, .. }, start, end, .. } = placed;
        let uri =
            utf8_percent_encode(&format!("{prefix}{}", mutant.file), ESCAPED_IN_PATH).to_string();
        json!({
            "ruleId": mutant.operator,
            "level": if *status == Status::Survived { "warning" } else { "note" },
            "message": message(&placed.complaint()),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
                "region": {
                    "startLine": start.line, "startColumn": start.column,
                    "endLine": end.line, "endColumn": end.column,
                },
            }}],
            "partialFingerprints": {"mutantId/v1": mutant.id},
            "properties": {"status": status, "weight": mutant.weight},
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
    use crate::placed::tests::survivor;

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
