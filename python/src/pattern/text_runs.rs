//! `f"$$parts"`, which is short for `f"{$$parts}"`.

use std::ops::Range;

use super::Fragment;
use super::holes::hole_at;
use crate::Kind;

/// `code` with braces around each `$$name` in the text of an f-string for which `is_run` holds.
pub fn with_braced_runs(code: &str, is_run: impl Fn(&str) -> bool) -> String {
    let mut braced = code.to_owned();
    for range in runs_in_text(code).into_iter().rev() {
        if code.get(range.clone()).and_then(|run| run.strip_prefix("$$")).is_some_and(&is_run) {
            braced.insert(range.end, '}');
            braced.insert(range.start, '{');
        }
    }
    braced
}

fn runs_in_text(code: &str) -> Vec<Range<usize>> {
    let may_have_one = code.contains("$$") && code.contains(['"', '\'']);
    let Some(Ok(parsed)) = may_have_one.then(|| Fragment::parse_either_way(code, &|_| false))
    else {
        return Vec::new();
    };
    let runs = parsed.nodes_of(Kind::Text).flat_map(|text| {
        let (start, spelling) = (parsed.offset_of(text), &parsed.spelling[text.range()]);
        spelling.match_indices("$$").filter_map(move |(at, _)| {
            let (length, hole) = hole_at(&spelling[at..])?;
            (!hole.name.is_empty()).then_some(start + at..start + at + length)
        })
    });
    runs.collect()
}
