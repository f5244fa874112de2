//! Several edits of one file as one.

use super::print::Patch;
use super::{Edit, Rewriter};
use crate::{Tree, check};

impl Rewriter<'_> {
    /// One edit that spans all the `required` ones, and the `optional` ones that touch no other.
    /// `None` if two that are required overlap, or if the whole would not compile.
    pub fn combine(&self, required: Vec<Edit>, optional: Vec<Edit>) -> Option<Edit> {
        let source = self.tree.text();
        let mut range = required.first()?.range.clone();
        let mut patches: Vec<Patch> = Vec::new();
        let required = required.into_iter().map(|edit| (edit, true));
        for (edit, is_required) in required.chain(optional.into_iter().map(|edit| (edit, false))) {
            let patch = Patch::new(edit.range.clone(), edit.text).trimmed(source);
            let at = patches.partition_point(|other| other.range.start < patch.range.start);
            let (before, after) = (patches[..at].last(), patches.get(at));
            let is_apart = before.is_none_or(|other| other.range.end <= patch.range.start)
                && after.is_none_or(|other| {
                    patch.range.end <= other.range.start && patch.range != other.range
                });
            if is_apart {
                range = range.start.min(edit.range.start)..range.end.max(edit.range.end);
                patches.insert(at, patch);
            } else if is_required {
                return None;
            }
        }
        let (mut text, mut end) = (String::new(), range.start);
        for patch in &patches {
            text.extend([&source[end..patch.range.start], &patch.text]);
            end = patch.range.end;
        }
        text.push_str(&source[end..range.end]);
        let tree =
            Tree::parse(&[&source[..range.start], &text, &source[range.end..]].concat()).ok()?;
        check(&tree).ok()?;
        let result = tree.root().hash();
        (result != self.tree.root().hash()).then_some(Edit { range, text, result })
    }
}
