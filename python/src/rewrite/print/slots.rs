//! Puts one draft in the place of one child, with the parentheses that it needs there.

use super::{Patch, Printer};
use crate::layout::{has_line_break, is_line_break};
use crate::rewrite::draft::Draft;
use crate::rewrite::precedence::{Holder, Precedence, operator_of};
use crate::{Field, Kind, Node};

impl<'a> Printer<'_, 'a> {
    /// `None` if the old text can stay.
    pub(super) fn slot_patch(
        &self,
        holder: Holder<'a>,
        slot: usize,
        draft: &Draft<'a>,
        indent: &str,
    ) -> Option<Patch> {
        let old = holder.node.child(slot);
        let is_source = self.is_source(old);
        let is_unchanged = is_source && draft.is(old);
        let is_rules_own_leaf = matches!(draft, Draft::Built(built) if !is_source && built.model == old && old.kind().is_leaf());
        let fitted = || Holder::of(holder.node).takes(slot, Precedence::of(old));
        let fits = holder.takes(slot, draft.precedence());
        if is_rules_own_leaf && fits
            || is_unchanged && (holder.operator == operator_of(holder.node) || fits == fitted())
        {
            return None;
        }
        let kept = Draft::Kept(old);
        let draft = if is_unchanged { &kept } else { draft };
        if !draft.kind().is_expression() {
            let is_glued = draft.kind() == Kind::Marker;
            return Some(Patch { is_glued, ..Patch::new(old.extent(), self.print(draft, indent)) });
        }
        let (extent, text) = (old.extent(), self.print(draft, indent));
        if old.is_absent() && holder.node.kind() == Kind::ExceptClause && old.is(Field::Name) {
            let end = holder.node.exception().extent().end;
            return Some(Patch::new(end..end, format!(" as {text}")));
        }
        if extent != old.range() {
            // Parentheses go only if they were there for the old code's sake, and hold nothing else.
            let were_needed = !fitted() || has_bare_line_break(old.text());
            let are_spent = were_needed
                && fits
                && !has_bare_line_break(&text)
                && extent.len() == old.range().len() + 2;
            return Some(Patch::new(if are_spent { extent } else { old.range() }, text));
        }
        let text = self.grouped(holder, fits, draft, text, indent);
        Some(match holder.node.kind() {
            Kind::Interpolation if text.starts_with('{') => Patch::new(extent, format!(" {text} ")),
            _ => Patch::new(extent, text),
        })
    }

    /// A member of a list, with any parentheses that it needs.
    pub(super) fn member(&self, holder: Holder<'a>, draft: &Draft<'a>, indent: &str) -> String {
        self.grouped(
            holder,
            holder.takes(0, draft.precedence()),
            draft,
            self.print(draft, indent),
            indent,
        )
    }

    fn grouped(
        &self,
        holder: Holder<'a>,
        fits: bool,
        draft: &Draft<'a>,
        text: String,
        indent: &str,
    ) -> String {
        let breaks_loose = draft.kind().is_expression()
            && has_bare_line_break(&text)
            && !is_in_brackets(holder.node);
        match draft {
            _ if fits && !breaks_loose => text,
            Draft::Kept(node) if node.extent() != node.range() => {
                self.copy(*node, node.extent(), indent)
            }
            _ => format!("({text})"),
        }
    }
}

/// Whether the children of `holder` may run over several lines as they are.
fn is_in_brackets(holder: Node<'_>) -> bool {
    let mut around = holder
        .ancestors()
        .take_while(|node| !node.kind().is_statement() && !node.kind().is_clause());
    around.any(|node| {
        node.is_bracketed()
            || node.kind() == Kind::Generator
            || node.is(Field::Index)
            || node.extent() != node.range()
    })
}

/// Whether an expression's text has a line break that no bracket, string or backslash of its own
/// excuses.
fn has_bare_line_break(text: &str) -> bool {
    if !has_line_break(text) {
        return false;
    }
    let (mut rest, mut depth, mut quote) = (text, 0, None);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match (quote, c) {
            (_, '\\') if rest.starts_with("\\\r\n") => length = 3,
            (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (Some(closing), _) if rest.starts_with(closing) => {
                (quote, length) = (None, str::len(closing))
            }
            (Some(_), _) => {}
            (None, '"' | '\'') => {
                length = if rest.starts_with("\"\"\"") || rest.starts_with("'''") { 3 } else { 1 };
                quote = Some(&rest[..length]);
            }
            (None, '#') => length = rest.find(is_line_break).unwrap_or(rest.len()),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) if depth == 0 && is_line_break(c) => return true,
            (None, _) => {}
        }
        rest = &rest[length..];
    }
    false
}
