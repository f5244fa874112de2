//! The page on which a maintainer reviews mined operators.

use mbhmpi_grammar::syntax::Rewrite;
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
    value["rewrite"] = rewrite(&operator.text).into();
    value
}

/// What an operator does: its rewrite and condition, without the scales of its weight.
fn rewrite(definition: &str) -> Option<String> {
    let file = mbhmpi_grammar::parse(definition);
    let Rewrite { span, scales, .. } = file.operators.first()?.rewrites.first()?;
    let text = match scales.first() {
        Some(scale) => definition[span.start..scale.factor.span.start].rsplit_once("scale")?.0,
        None => &definition[span.clone()],
    };
    Some(text.trim_end().replace("\n  ", "\n"))
}

fn evidence(Evidence { citation, title, link, path, buggy, fixed, .. }: &Evidence) -> Value {
    let diff = TextDiff::from_lines(buggy.as_str(), fixed.as_str());
    let changes = Vec::from_iter(diff.iter_all_changes());
    let hunks = changes.chunk_by(|a, b| a.tag() == b.tag()).map(|hunk| {
        let kind = match hunk[0].tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        json!([kind, Value::from_iter(hunk.iter().map(|line| line.value().trim_end()))])
    });
    let hunks = Value::from_iter(hunks);
    json!({"citation": citation, "title": title, "link": link, "path": path, "hunks": hunks})
}
