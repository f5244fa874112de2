//! Telling a report that this or an earlier release wrote from a file of the user's.

use crate::reporting::formats::wording::INCOMPLETE;

/// Whether `bytes` are a report in any of the formats.
pub(crate) fn is_report(bytes: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let starts_and_has = |start, mark| text.starts_with(start) && text.contains(mark);
    starts_and_has("<!doctype html>", "<title>Mutation testing · mbhmpi</title>")
        || starts_and_has("<?xml ", r#"<testsuites name="mbhmpi" "#)
        || starts_and_has("{\"", r#""framework":{"name":"mbhmpi","#)
        || starts_and_has(r#"{"$schema":"#, r#""driver":{"name":"mbhmpi","#)
        || is_markdown(text)
        || text.lines().all(is_annotation)
}

fn is_markdown(text: &str) -> bool {
    let caution = format!("> [!CAUTION]\n> **{INCOMPLETE}**");
    let openings = ["The tests catch ", "There is no score yet", "There are no mutants", &caution];
    let body = text.strip_prefix("## Mutation testing\n\n");
    body.is_some_and(|body| openings.iter().any(|opening| body.starts_with(opening)))
}

fn is_annotation(line: &str) -> bool {
    line.starts_with("::") && (line.contains(",title=Mutant ") || line.contains(INCOMPLETE))
}
