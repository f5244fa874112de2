//! Adds and drops the members of a list with commas, in the list's own layout.

use std::ops::Range;

use super::lines::whole_lines;
use super::{Hunk, Patch, Printer, neighbours};
use crate::layout::{marks, tail_end};
use crate::rewrite::change::is_bases;
use crate::rewrite::draft::Draft;
use crate::rewrite::precedence::Holder;
use crate::{Kind, Node};

/// Where the last line of `member` ends, if no other member and no bracket shares its lines.
fn end_of_own_lines(member: Node<'_>) -> Option<usize> {
    let tree = member.tree();
    tail_end(tree.text(), member.extent().end, ',')
        .filter(|_| tree.starts_line(member.extent().start))
}

impl<'a> Printer<'_, 'a> {
    pub(super) fn comma_patch(
        &self,
        holder: Holder<'a>,
        hunk: &Hunk<'_, 'a>,
        indent: &str,
    ) -> Option<Patch> {
        let (list, Range { start, end }) = (holder.node, hunk.slots.clone());
        let members = match hunk.drafts {
            [] => return Some(Patch::new(dropped_range(list, start..end), String::new())),
            [only] if end - start == 1 => return self.slot_patch(holder, start, only, indent),
            drafts => self.members(holder, drafts, indent),
        };
        if start < end {
            return Some(Patch::new(
                list.child(start).extent().start..list.child(end - 1).extent().end,
                members,
            ));
        }
        let separator = self.separator(list, indent);
        let (at, text) =
            match (list.try_child(start), start.checked_sub(1).map(|slot| list.child(slot))) {
                (Some(next), _) => (next.extent().start, members + &separator),
                (None, Some(last)) => {
                    let has_comma =
                        marks(list.tree().text(), last.extent().end..list.interior().end)
                            .next()
                            .is_some();
                    match end_of_own_lines(last).filter(|_| has_comma) {
                        Some(line_end) => (line_end, format!("{}{members},", &separator[1..])),
                        None => (last.extent().end, separator + &members),
                    }
                }
                (None, None) => (list.interior().start, members),
            };
        Some(Patch::new(at..at, text))
    }

    /// A tuple, arguments or alternatives, written anew.
    pub(super) fn reshaped_list(
        &self,
        holder: Holder<'a>,
        drafts: &[Draft<'a>],
        indent: &str,
    ) -> String {
        if holder.node.kind() == Kind::OrPattern {
            let alternatives = drafts.iter().map(|draft| self.member(holder, draft, indent));
            return alternatives.collect::<Vec<_>>().join(" | ");
        }
        let comma = if holder.node.kind() == Kind::Tuple && drafts.len() == 1 { "," } else { "" };
        let members = self.members(holder, drafts, indent) + comma;
        let has_brackets =
            if drafts.is_empty() { !is_bases(holder.node) } else { holder.node.is_bracketed() };
        if has_brackets { format!("({members})") } else { members }
    }

    fn members(&self, holder: Holder<'a>, drafts: &[Draft<'a>], indent: &str) -> String {
        let mut text = String::new();
        for (index, draft) in drafts.iter().enumerate() {
            if let Some(previous) = index.checked_sub(1).map(|index| &drafts[index]) {
                let is_list = |node: Node<'_>| {
                    node.parent().is_some_and(|parent| parent.kind().holds_commas())
                };
                text += &match neighbours(previous, draft).filter(|&(first, _)| is_list(first)) {
                    Some((first, second)) => {
                        self.copy(first, first.extent().end..second.extent().start, indent)
                    }
                    None => self.separator(holder.node, indent),
                };
            }
            text += &self.member(holder, draft, indent);
        }
        text
    }

    /// A comma, and a new line if the list's last member has its own.
    fn separator(&self, list: Node<'a>, indent: &str) -> String {
        let last = list.children().next_back().filter(|last| {
            self.is_source(list)
                && list.is_bracketed()
                && self.source.starts_line(last.extent().start)
        });
        match last {
            Some(last) => format!(
                ",{}{}",
                self.source.newline(),
                self.moved_indentation(last.extent().start, list, indent)
            ),
            None => ", ".into(),
        }
    }
}

/// What to delete so that these members go, with one comma each and their own comments.
fn dropped_range(list: Node<'_>, slots: Range<usize>) -> Range<usize> {
    let (tree, first, last) = (list.tree(), list.child(slots.start), list.child(slots.end - 1));
    let (start, end) = (first.extent().start, last.extent().end);
    let line_end =
        tail_end(tree.text(), end, ',').filter(|_| list.is_bracketed() && tree.starts_line(start));
    match (first.previous_sibling(), last.next_sibling(), line_end) {
        (None, None, _) => list.interior(),
        (_, _, Some(line_end)) => whole_lines(tree.text(), start..line_end),
        (Some(previous), next, None) => {
            let gap = previous.extent().end..start;
            // Of the two gaps beside the members, the one with a comment or a line break stays.
            match next {
                Some(next) if tree.starts_line(start) || !tree.starts_line(next.extent().start) => {
                    start..next.extent().start
                }
                None if tree.text()[gap.clone()].contains('#') => {
                    start
                        ..marks(tree.text(), end..list.interior().end)
                            .next()
                            .map_or(end, |(comma, _)| comma + 1)
                }
                _ => gap.start..end,
            }
        }
        (None, Some(next), None) => start..next.extent().start,
    }
}
