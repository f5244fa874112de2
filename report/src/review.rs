//! The page on which a maintainer reviews mined operators.

use mbhmpi_miner::{Evidence, Library, MinedOperator};
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use crate::page::{Page, page};

/// Mined operators with their real diffs, from which to pick some into a .mbr.
pub fn review_page(library: &Library) -> String {
    let operators = Value::from_iter(library.operators.iter().map(operator));
    let sources = Value::from_iter(library.sources.iter().map(|source| source.name.as_str()));
    let data = json!({"operators": operators, "rules": library.rules, "sources": sources});
    page!("review", "Mined operators").with(&data)
}

fn operator(operator: &MinedOperator) -> Value {
    let mut value = json!(operator);
    value["evidence"] = operator.evidence.iter().map(evidence).collect();
    value
}

fn evidence(Evidence { citation, title, link, path, buggy, fixed, .. }: &Evidence) -> Value {
    let diff = TextDiff::from_lines(buggy.as_str(), fixed.as_str());
    let lines = diff.iter_all_changes().map(|line| {
        let kind = match line.tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        json!([kind, line.value().trim_end()])
    });
    let hunks = Value::from_iter(lines);
    json!({"citation": citation, "title": title, "link": link, "path": path, "hunks": hunks})
}
