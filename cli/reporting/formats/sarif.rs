//! SARIF 2.1.0, for code scanning: one result for each remark.
//!
//! An accepted mutant is left out and not marked as suppressed, since GitHub does not read
//! `suppressions` and closes an alert only when its result is gone.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::escaping::for_json;
use crate::reporting::formats::remark::{self, Finding, Remark, Subject};
use crate::reporting::formats::report::Report;

/// GitHub keeps no more of a run's results, and would choose them by severity alone.
pub(crate) const MAX_SARIF_RESULTS: usize = 5_000;
/// GitHub's limit on the description of a rule, in characters.
const MAX_DESCRIPTION: usize = 1000;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `prefix` leads from the top of the repository to the project: empty, or ending in `/`. GitHub
/// takes one upload of each `category` from a job, and closes only the alerts of that category.
pub(crate) fn findings_sarif(findings: &[Finding<'_>], prefix: &str, category: &str) -> String {
    log(remark::of_findings(findings), prefix, category, json!({}), None)
}

impl Report<'_> {
    pub(crate) fn sarif(&self, prefix: &str) -> String {
        let accepted = self.results.mutants().filter(|judged| judged.accepted.is_some()).count();
        let properties = json!({"summary": self.score(), "accepted": accepted});
        log(self.remarks(), prefix, "mutants", properties, self.incompleteness())
    }
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    automation_details: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<[Value; 1]>,
    column_kind: &'static str,
    properties: Value,
    results: RunResults<'a>,
}

/// Each result becomes text as it is made. A tree of JSON values for them all would take twenty
/// times the memory of the text.
struct RunResults<'a> {
    remarks: &'a [Remark<'a>],
    prefix: &'a str,
}

impl Serialize for RunResults<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.remarks.iter().map(|remark| result(remark, self.prefix)))
    }
}

fn log<'a>(
    mut remarks: impl Iterator<Item = Remark<'a>>,
    prefix: &str,
    category: &str,
    mut properties: Value,
    error: Option<String>,
) -> String {
    let kept: Vec<_> = remarks.by_ref().take(MAX_SARIF_RESULTS).collect();
    properties["leftOut"] = remarks.count().into();
    let mut rules = BTreeMap::new();
    for remark in &kept {
        rules.entry(remark.operator).or_insert_with(|| rule(remark));
    }
    let tool = json!({"driver": {
        "name": "mbhmpi",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().collect::<Value>(),
    }});
    let invocations = error.map(|text| {
        let notification = json!({"level": "error", "message": {"text": plain(&text)}});
        [json!({"executionSuccessful": false, "toolExecutionNotifications": [notification]})]
    });
    let results = RunResults { remarks: &kept, prefix };
    // What follows the last slash would name one run, and not the category.
    let automation_details = json!({"id": format!("mbhmpi/{category}/{prefix}")});
    let log = Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool,
            automation_details,
            invocations,
            column_kind: "utf16CodeUnits",
            properties,
            results,
        }],
    };
    let json = serde_json::to_string(&log).expect("a log has only strings as keys");
    format!("{}\n", for_json(&json))
}

fn rule(remark: &Remark<'_>) -> Value {
    let Remark { operator, doc, ask, .. } = remark;
    let doc = doc.unwrap_or(operator);
    let whole = ask.map_or_else(|| doc.to_owned(), |ask| format!("{doc} {ask}"));
    let description =
        |text: &str| json!({"text": plain(text).chars().take(MAX_DESCRIPTION).collect::<String>()});
    let mut rule = json!({
        "id": operator,
        "shortDescription": description(doc),
        "fullDescription": description(&whole),
        "help": {"text": plain(ask.unwrap_or(doc))},
    });
    if let Some(link) = remark.link() {
        rule["helpUri"] = link.into();
    }
    rule
}

fn result(remark: &Remark<'_>, prefix: &str) -> Value {
    let Remark { id, file, start, end, .. } = remark;
    let uri = utf8_percent_encode(&format!("{prefix}{file}"), ESCAPED_IN_PATH).to_string();
    let artifact = json!({"uri": uri, "uriBaseId": "%SRCROOT%"});
    let region = json!({
        "startLine": start.line, "startColumn": start.column,
        "endLine": end.line, "endColumn": end.column,
    });
    let mut result = json!({
        "ruleId": remark.operator,
        "level": remark.severity(),
        "message": {"text": plain(&remark.message)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        // GitHub's upload action adds its own `primaryLocationLineHash`, and warns of any other.
        "partialFingerprints": {"mutantId/v1": id},
        "properties": {"weight": remark.weight},
    });
    match remark.subject {
        Subject::Mutant { status, is_out_of_date } => {
            result["properties"]["status"] = json!(status);
            if is_out_of_date {
                result["properties"]["outOfDate"] = true.into();
            }
        }
        Subject::Finding { fix: Some(fix), .. } => {
            let replacement = json!({"deletedRegion": region, "insertedContent": {"text": fix}});
            let change = json!({"artifactLocation": artifact, "replacements": [replacement]});
            result["fixes"] = json!([{"artifactChanges": [change]}]);
        }
        Subject::Finding { fix: None, .. } => {}
    }
    result
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reporting::formats::report::tests::{report_of, survivor};

    #[test]
    fn code_is_no_link_or_placeholder_and_a_path_is_a_uri() {
        let results = survivor("a b#é.py", "x = f[0](1)\n", "f[0](1)", "{0}");
        let log: Value = serde_json::from_str(&report_of(&results).sarif("lib/")).unwrap();
        let finding = &log["runs"][0]["results"][0];
        assert_eq!(
            finding["message"]["text"],
            "The tests still pass if `f[0] (1)` becomes `{{0}}`."
        );
        let place = &finding["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "lib/a%20b%23%C3%A9.py");
    }

    #[test]
    fn github_gets_what_it_requires_and_no_more_results_than_it_takes() {
        let mut results = survivor("a.py", "x = a + b\n", "+", "-");
        let mutants = &mut results.files[0].mutants;
        mutants.resize(MAX_SARIF_RESULTS + 2, mutants[0].clone());
        let log: Value = serde_json::from_str(&report_of(&results).sarif("")).unwrap();
        let run = &log["runs"][0];
        assert_eq!(run["tool"]["driver"]["rules"][0]["fullDescription"]["text"], "any.swap");
        assert_eq!(run["results"][0]["partialFingerprints"], json!({"mutantId/v1": "a1"}));
        assert_eq!(run["automationDetails"]["id"], "mbhmpi/mutants/");
        assert_eq!(run["results"].as_array().unwrap().len(), MAX_SARIF_RESULTS);
        assert_eq!(run["properties"]["leftOut"], 2);
    }
}
