//! The lines of a real fix, to show to a person.

use serde::Serialize;

use crate::corpus::Origin;
use crate::revision::EditedLines;

/// How many unchanged lines are shown around the change.
const CONTEXT_LINES: usize = 3;

/// The lines that one fix changed.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub citation: String,
    pub title: String,
    pub link: Option<String>,
    pub path: String,
    pub buggy: String,
    pub fixed: String,
    /// The lines of `buggy` that hold the mistake, counted from 0.
    #[serde(skip)]
    pub buggy_edit: Vec<usize>,
    /// The lines of `fixed` that repair it, counted from 0.
    #[serde(skip)]
    pub fixed_edit: Vec<usize>,
}

impl Evidence {
    pub(crate) fn new(
        origin: &Origin,
        path: &str,
        buggy: &str,
        fixed: &str,
        edited: &EditedLines,
    ) -> Self {
        let (Origin { citation, title, link, .. }, path) = (origin.clone(), path.into());
        let [buggy, fixed] = around_change(buggy, fixed);
        let (buggy, buggy_edit) = marked(&buggy, &edited.buggy);
        let (fixed, fixed_edit) = marked(&fixed, &edited.fixed);
        Self { citation, title, link, path, buggy, fixed, buggy_edit, fixed_edit }
    }
}

/// The lines of both texts with their numbers, from a little before the first that differs to a
/// little after the last.
fn around_change<'a>(buggy: &'a str, fixed: &'a str) -> [Vec<(usize, &'a str)>; 2] {
    let [buggy, fixed] = [buggy, fixed].map(|text| text.lines().enumerate().collect::<Vec<_>>());
    let is_same = |(a, b): &(&(usize, &str), &(usize, &str))| a.1 == b.1;
    let start = buggy.iter().zip(&fixed).take_while(is_same).count();
    let end =
        buggy[start..].iter().rev().zip(fixed[start..].iter().rev()).take_while(is_same).count();
    let (start, end) = (start.saturating_sub(CONTEXT_LINES), end.saturating_sub(CONTEXT_LINES));
    [buggy, fixed].map(|lines| {
        let mut lines = lines[start..lines.len() - end].to_vec();
        // Each definition that the fix left alone was cut down to `...`, and one stands for several.
        lines.dedup_by(|next, kept| kept.1.trim() == "..." && matches!(next.1.trim(), "..." | ""));
        lines
    })
}

/// The text of `lines`, and where in it the `edited` ones are.
fn marked(lines: &[(usize, &str)], edited: &[usize]) -> (String, Vec<usize>) {
    let marks = (0..lines.len()).filter(|&index| edited.contains(&lines[index].0));
    (lines.iter().flat_map(|&(_, line)| [line, "\n"]).collect(), marks.collect())
}
