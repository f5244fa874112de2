//! Writes drafts as text. A node is printed as its model's text with patches for the children.

mod commas;
mod lines;
mod parts;
mod patch;
mod slots;

use std::ops::Range;

pub(super) use self::patch::Patch;
use self::patch::append;
use super::change::{Change, Focus, is_reshaped};
use super::draft::{Built, Draft};
use super::precedence::Holder;
use crate::layout::{has_line_break, is_blank, is_line_break};
use crate::{Kind, Node, Tree};

pub(super) struct Printer<'c, 'a> {
    change: &'c Change<'a>,
    source: &'a Tree,
    /// Whether the rule's `"` become `'`, and the reverse.
    swaps_quotes: bool,
}

/// Children of one node, and the drafts that take their place.
#[derive(Clone)]
struct Hunk<'c, 'a> {
    slots: Range<usize>,
    drafts: &'c [Draft<'a>],
}

/// The statement or clause whose indentation the lines of `node` are relative to.
fn line_owner(node: Node<'_>) -> Option<Node<'_>> {
    Some(node.line()).filter(|line| line.kind() != Kind::Module)
}

fn indentation_of(node: Node<'_>) -> &str {
    line_owner(node).map_or("", |owner| node.tree().indentation_at(owner.range().start))
}

impl<'c, 'a> Printer<'c, 'a> {
    pub(super) fn new(change: &'c Change<'a>, swaps_quotes: bool) -> Self {
        Self { change, source: change.site.parent.tree(), swaps_quotes }
    }

    /// The one patch of the source that makes the change.
    pub(super) fn patch(&self, focus: &Focus<'c, 'a>) -> Patch {
        let parent = focus.site.parent;
        let children = parent.child_ids().len() - focus.site.slots.len() + focus.drafts.len();
        let hunk = Hunk { slots: focus.site.slots.clone(), drafts: focus.drafts };
        let patches =
            self.patches(Holder { children, ..Holder::of(parent) }, hunk, indentation_of(parent));
        Patch::merged(self.source.text(), &patches)
    }

    fn is_source(&self, node: Node<'_>) -> bool {
        std::ptr::eq(node.tree(), self.source)
    }

    /// `indent` is that of the statement or clause which the text will be, or be part of.
    fn print(&self, draft: &Draft<'a>, indent: &str) -> String {
        match draft {
            Draft::Text { text, .. } => text.clone(),
            Draft::Kept(node) => self.copy(*node, node.range(), indent),
            Draft::Built(built) => self.print_built(built, indent),
        }
    }

    fn print_built(&self, built: &Built<'a>, indent: &str) -> String {
        let model = built.model;
        let holder =
            Holder { node: model, operator: built.operator(), children: built.children.len() };
        if built.is_spliced {
            return self.spliced_string(built, indent);
        }
        if is_reshaped(built) {
            return self.reshaped_list(holder, &built.children, indent);
        }
        if let (Kind::Parameter, false, [name, annotation, default]) =
            (model.kind(), built.is_from_source, &built.children[..])
            && ![annotation.kind(), default.kind()].contains(&Kind::Absent)
        {
            // PEP 8 spaces the `=` only after an annotation, which the rule could not foresee.
            return format!(
                "{}{} = {}",
                self.print(name, indent),
                self.print(annotation, indent),
                self.member(holder, default, indent)
            );
        }
        let hunk = Hunk { slots: 0..model.child_ids().len(), drafts: &built.children };
        let (mut text, mut cursor, mut is_glued) = (String::new(), model.range().start, false);
        for patch in self.patches(holder, hunk, indent) {
            append(
                &mut text,
                &self.copy(model, cursor..patch.range.start.max(cursor), indent),
                is_glued,
            );
            append(&mut text, &patch.text, false);
            (cursor, is_glued) = (patch.range.end.max(cursor), patch.is_glued);
        }
        append(
            &mut text,
            &self.copy(model, cursor..model.range().end.max(cursor), indent),
            is_glued,
        );
        text
    }

    /// The patches of the holder's text that put the hunk's drafts in, in order.
    fn patches(&self, holder: Holder<'a>, hunk: Hunk<'_, 'a>, indent: &str) -> Vec<Patch> {
        let kind = holder.node.kind();
        let is_one_to_one = hunk.slots.len() == hunk.drafts.len();
        if kind == Kind::Decorators {
            vec![self.decorators(holder.node, &hunk, indent)]
        } else if kind.holds_lines() {
            self.line_patches(holder.node, hunk, indent)
        } else if kind.holds_commas() && !is_one_to_one {
            split(holder.node, hunk)
                .into_iter()
                .filter_map(|hunk| self.comma_patch(holder, &hunk, indent))
                .collect()
        } else {
            hunk.slots
                .zip(hunk.drafts)
                .filter_map(|(slot, draft)| self.slot_patch(holder, slot, draft, indent))
                .collect()
        }
    }

    /// A range of the text around `node`, moved to `indent` and in the file's line ends.
    fn copy(&self, node: Node<'_>, range: Range<usize>, indent: &str) -> String {
        let (tree, is_source) = (node.tree(), self.is_source(node));
        let mut text = tree.text()[range.clone()].to_owned();
        if self.swaps_quotes && !is_source {
            text = text
                .chars()
                .map(|c| {
                    if c == '"' {
                        '\''
                    } else if c == '\'' {
                        '"'
                    } else {
                        c
                    }
                })
                .collect();
        }
        let old_indent = if has_line_break(&text) { indentation_of(node) } else { return text };
        if is_source && old_indent == indent {
            return text;
        }
        let (mut moved, mut offset) = (String::with_capacity(text.len()), range.start);
        // A range that ends with a line break has one more line, which goes on after it.
        for line in
            text.split_inclusive(is_line_break).chain(text.ends_with(is_line_break).then_some(""))
        {
            let is_empty_line = line.trim_start_matches(is_blank).starts_with(is_line_break);
            let moves = offset > range.start && !is_empty_line && !tree.is_inside_string(offset);
            offset += line.len();
            match line.strip_prefix(old_indent).filter(|_| moves) {
                Some(rest) => moved.extend([indent, rest]),
                None => moved.push_str(line),
            }
        }
        if is_source {
            moved
        } else {
            moved.replace("\r\n", "\n").replace('\n', self.source.newline())
        }
    }
}

/// Splits a hunk at the members that stay in their order. Each of those is a hunk of its own.
fn split<'c, 'a>(list: Node<'a>, hunk: Hunk<'c, 'a>) -> Vec<Hunk<'c, 'a>> {
    let (mut hunks, mut next_slot, mut next_draft) = (Vec::new(), hunk.slots.start, 0);
    for (index, draft) in hunk.drafts.iter().enumerate() {
        let stays = |origin: &Node<'a>| {
            origin.parent() == Some(list) && (next_slot..hunk.slots.end).contains(&origin.slot())
        };
        if let Some(slot) = draft.origin().filter(stays).map(Node::slot) {
            hunks.push(Hunk { slots: next_slot..slot, drafts: &hunk.drafts[next_draft..index] });
            hunks.push(Hunk { slots: slot..slot + 1, drafts: &hunk.drafts[index..=index] });
            (next_slot, next_draft) = (slot + 1, index + 1);
        }
    }
    hunks.push(Hunk { slots: next_slot..hunk.slots.end, drafts: &hunk.drafts[next_draft..] });
    hunks.retain(|hunk| !hunk.slots.is_empty() || !hunk.drafts.is_empty());
    hunks
}

/// The two drafts' nodes, if they stood next to each other in the source.
fn neighbours<'a>(first: &Draft<'a>, second: &Draft<'a>) -> Option<(Node<'a>, Node<'a>)> {
    first
        .origin()
        .zip(second.origin())
        .filter(|(first, second)| first.next_sibling() == Some(*second))
}
