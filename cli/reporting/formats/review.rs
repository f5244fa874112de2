//! The page on which a maintainer reviews mined operators.

use std::collections::BTreeSet;

use mbhmpi_miner::{Evidence, Library, MinedOperator};
use mbhmpi_python::hash_bytes;
use serde_json::{Value, json};
use similar::{Change, ChangeTag, TextDiff};

use crate::reporting::formats::page::{Page, page};

/// Begins the last line of a page.
const CHECKSUM: &str = "<!-- unedited/1";

/// Mined operators with their real diffs, from which to pick some into a .mbr.
pub(crate) fn review_page(library: &Library) -> String {
    let page = page!("review", "Mined operators", ["decisions"]).with(&json!({
        "operators": library.operators.iter().map(|mined| operator(mined, library)).collect::<Value>(),
        "fixes": marks_of_fixes(library),
        "sources": library.sources.iter().map(|source| source.name.as_str()).collect::<Value>(),
    }));
    format!("{page}{CHECKSUM} {:016x} -->\n", checksum(&page))
}

/// Whether `text` is a page that [`review_page`] wrote, and that nobody has edited since.
pub(crate) fn is_review_page(text: &str) -> bool {
    match text.rsplit_once(CHECKSUM) {
        Some((page, rest)) => rest.trim() == format!("{:016x} -->", checksum(page)),
        // Earlier releases wrote no checksum.
        None => {
            text.contains("<title>Mined operators · mbhmpi</title>")
                && text.trim_end().ends_with("</html>")
        }
    }
}

/// Line ends do not count, as git may convert them.
fn checksum(page: &str) -> u64 {
    page.lines().fold(0, |hash, line| hash_bytes(hash_bytes(hash, line.as_bytes()), b"\n"))
}

/// A digest of each fix on the page. Pages of one project share some, whatever its folder is called.
fn marks_of_fixes(library: &Library) -> BTreeSet<String> {
    let mark = |fix: &Evidence| {
        let parts = [&fix.citation, &fix.title, &fix.path, &fix.fixed];
        format!("{:x}", parts.iter().fold(0, |hash, part| hash_bytes(hash, part.as_bytes())) >> 16)
    };
    library.operators.iter().flat_map(|operator| &operator.evidence).map(mark).collect()
}

/// The start of the rule that applies an operator, and the operator's own part of it, as `fmt` leaves them.
fn application(operator: &MinedOperator, library: &Library) -> Option<[String; 2]> {
    let rule = library.rules.iter().find(|rule| rule.name == operator.rule)?;
    let (name, template) = (&rule.name, &rule.template);
    let text = format!("rule {name} {{\nmatch {template}\napply {} at k\n}}", operator.name);
    let text = mbhmpi_grammar::format(&text).ok()?;
    let (start, own) = text.strip_suffix("}\n")?.split_at(text.rfind("\n  apply ")? + 1);
    Some([start, own].map(String::from))
}

fn operator(operator: &MinedOperator, library: &Library) -> Value {
    let mut value = json!(operator);
    // An operator's name, support and weight change as the history grows, and its key must not.
    value["key"] = json!([operator.rule, operator.sides]).to_string().into();
    value["application"] = json!(application(operator, library));
    value["rewrite"] = rewrites(&operator.text).into();
    value["evidence"] = operator.evidence.iter().map(evidence).collect();
    value
}

/// What a formatted operator does: its rewrites and their conditions, without their scales.
fn rewrites(definition: &str) -> String {
    let (mut lines, mut is_kept, mut is_fenced) = (Vec::new(), false, false);
    for line in definition.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)) {
        if !is_fenced && !line.starts_with(' ') {
            is_kept = line.starts_with('`');
        } else if !is_fenced && line.trim_start().starts_with("scale ") {
            is_kept = false;
        }
        is_fenced ^= line.matches("```").count() % 2 == 1;
        if is_kept {
            lines.push(line);
        }
    }
    lines.join("\n")
}

fn evidence(fix: &Evidence) -> Value {
    let Evidence { citation, title, link, path, buggy, fixed, .. } = fix;
    let diff = TextDiff::from_lines(buggy.as_str(), fixed.as_str());
    let changes: Vec<_> = diff.iter_all_changes().collect();
    let hunks = changes.chunk_by(|a, b| a.tag() == b.tag()).map(|hunk| {
        let kind = match hunk[0].tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        json!([kind, hunk.iter().map(|line| line.value().trim_end()).collect::<Value>()])
    });
    let is_in_edit = |change: &Change<&str>| {
        change.old_index().is_some_and(|line| fix.buggy_edit.contains(&line))
            || change.new_index().is_some_and(|line| fix.fixed_edit.contains(&line))
    };
    let edit = (0..changes.len()).filter(|&row| is_in_edit(&changes[row]));
    json!({
        "citation": citation, "title": title, "link": link, "path": path,
        "hunks": hunks.into_iter().collect::<Value>(), "edit": edit.into_iter().collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_is_shown_without_its_scales_and_examples() {
        let definition = "\
operator any.drop {
  doc     \"Drops `it`.\"
  ```
    scale = 1
    f($a)
  ``` => ``
    where $a is name
    scale 2 when it is last
  example ```
    f(a)
  ``` => `pass`
}";
        assert_eq!(
            rewrites(definition),
            "```\n  scale = 1\n  f($a)\n``` => ``\n  where $a is name"
        );
    }
}
