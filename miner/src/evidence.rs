//! The lines of a real fix, to show to a person.

use serde::Serialize;

use crate::corpus::Origin;

/// How many unchanged lines are shown around the change.
const CONTEXT_LINES: usize = 3;

/// The lines that one fix changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    pub citation: String,
    pub title: String,
    pub link: Option<String>,
    pub path: String,
    pub buggy: String,
    pub fixed: String,
}

impl Evidence {
    pub(crate) fn new(origin: &Origin, path: &str, buggy: &str, fixed: &str) -> Self {
        let (Origin { citation, title, link, .. }, path) = (origin.clone(), path.into());
        let [buggy, fixed] = around_change(buggy, fixed);
        Self { citation, title, link, path, buggy, fixed }
    }
}

/// Both texts, from a little before the first line that differs to a little after the last.
fn around_change(buggy: &str, fixed: &str) -> [String; 2] {
    let [buggy, fixed] = [buggy, fixed].map(|text| Vec::from_iter(text.lines()));
    let is_same = |(a, b): &(&&str, &&str)| a == b;
    let start = buggy.iter().zip(&fixed).take_while(is_same).count();
    let end =
        buggy[start..].iter().rev().zip(fixed[start..].iter().rev()).take_while(is_same).count();
    let (start, end) = (start.saturating_sub(CONTEXT_LINES), end.saturating_sub(CONTEXT_LINES));
    [buggy, fixed].map(|lines| {
        let mut lines = lines[start..lines.len() - end].to_vec();
        // Each definition that the fix left alone was cut down to `...`, and one stands for several.
        lines.dedup_by(|next, kept| kept.trim() == "..." && matches!(next.trim(), "..." | ""));
        lines.iter().flat_map(|&line| [line, "\n"]).collect()
    })
}
