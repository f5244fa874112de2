//! Parses the smallest piece of source around an edit again, to see that the edit is sound.

use super::change::{Change, Focus, hash_with};
use super::draft::Draft;
use super::print::Patch;
use super::unit::{Unit, covering};
use super::{Rewriter, Site};
use crate::digest::Digest;
use crate::layout::{has_line_break, line_start, marks};
use crate::parse::parse_counting_new_syntax;
use crate::validity::Excerpt;
use crate::{Form, Kind};

enum Reparsed {
    /// The structural hash of the whole file.
    Hash(u64),
    /// The text is Python, but no longer the kind of code that the unit was.
    OtherShape,
}

impl Rewriter<'_> {
    /// The hash of the file that the patch gives, if that is sound.
    pub(super) fn verify(
        &self,
        change: &Change<'_>,
        focus: &Focus<'_, '_>,
        patch: &Patch,
    ) -> Option<u64> {
        if swaps_only_an_operator(focus)
            || (drops_inner_members(focus, patch) || drops_operands(focus, patch))
                && !self.touches_declaration(&focus.site, patch)
        {
            return Some(change.result());
        }
        let mut unit = Unit::smallest(focus, patch);
        if self.reaches_further(&unit, patch) {
            unit = unit.whole_function(patch);
        }
        let result = match self.reparse(change, &unit, patch)? {
            Reparsed::Hash(result) => result,
            Reparsed::OtherShape => {
                match self.reparse(change, &unit.whole_statement(patch)?, patch)? {
                    Reparsed::Hash(result) => result,
                    Reparsed::OtherShape => return None,
                }
            }
        };
        // A new clause line may make another statement of the old one, which no draft foresees.
        let may_differ = matches!(change.replacement.code.form, Form::Header | Form::Clauses);
        (may_differ || result == change.result()).then_some(result)
    }

    /// `None` if the patched unit does not compile, or needs a newer Python than the rule does.
    fn reparse(&self, change: &Change<'_>, unit: &Unit<'_>, patch: &Patch) -> Option<Reparsed> {
        let source = self.tree.text();
        let new = patch.applied_to(source, unit.range.clone());
        if new.trim().is_empty() {
            let result = hash_with(&unit.site, Digest::default());
            return (result == change.result()).then_some(Reparsed::Hash(result));
        }
        let (tree, new_syntax) = parse_counting_new_syntax(&unit.framed(&new)).ok()?;
        if new_syntax > change.replacement.code.new_syntax {
            let (_, old_syntax) =
                parse_counting_new_syntax(&unit.framed(&source[unit.range.clone()])).ok()?;
            (new_syntax <= old_syntax + change.replacement.code.new_syntax).then_some(())?;
        }
        let Some((root, made_up)) = unit.content(&tree) else { return Some(Reparsed::OtherShape) };
        Excerpt { root, host: Some((unit.site.parent, unit.site.slots.start)) }.check().ok()?;
        let nodes = root.children().skip(made_up);
        let digest = nodes.fold(Digest::default(), |digest, node| digest.then(node.digest()));
        Some(Reparsed::Hash(hash_with(&unit.site, digest)))
    }

    /// Whether the edit's validity hangs on code outside the unit.
    fn reaches_further(&self, unit: &Unit<'_>, patch: &Patch) -> bool {
        let new = patch.applied_to(self.tree.text(), unit.range.clone());
        let has = |word: &str| new.contains(word);
        // An async generator cannot return a value.
        let may_return_from_generator = || {
            let coroutine = unit.site.first().function().filter(|function| function.is_async());
            coroutine.is_some_and(|function| has("yield") || function.text().contains("yield"))
        };
        let has_statements = unit.site.parent.kind().holds_lines();
        has_statements && (has("global") || has("nonlocal") || has("__future__"))
            || (has("yield") || has("return")) && may_return_from_generator()
            || self.touches_declaration(&unit.site, patch)
    }

    /// Whether the edit may add or drop a name that its function declares `global` or `nonlocal`.
    fn touches_declaration(&self, site: &Site<'_>, patch: &Patch) -> bool {
        let old = &self.tree.text()[patch.range.clone()];
        let declarations = self.declarations.get_or_init(|| {
            self.tree
                .root()
                .descendants()
                .filter(|node| matches!(node.kind(), Kind::Global | Kind::Nonlocal))
                .collect()
        });
        // The declarations are in source order, so those of one function are neighbours.
        let function = site.parent.outermost_function();
        let scope = function.unwrap_or(self.tree.root());
        let first = declarations.partition_point(|declaration| declaration.id() < scope.id());
        let within = declarations[first..].iter().take_while(|&&node| scope.contains(node));
        within
            .filter(|declaration| declaration.outermost_function() == function)
            .flat_map(|declaration| declaration.children())
            .any(|name| old.contains(name.label()) || patch.text.contains(name.label()))
    }
}

/// Whether the patch takes members out of the middle of a list, and leaves its neighbours properly
/// apart. That is sound as it stands, and a long list is not parsed once for each of its members.
fn drops_inner_members(focus: &Focus<'_, '_>, patch: &Patch) -> bool {
    let (site, tree) = (&focus.site, focus.site.parent.tree());
    if !focus.drafts.is_empty() || site.slots.is_empty() {
        return false;
    }
    let (Some(previous), Some(next)) =
        (site.first().previous_sibling(), site.last().next_sibling())
    else {
        return false;
    };
    let gap = previous.extent().end..next.extent().start;
    if covering(gap.clone(), patch) != gap {
        return false;
    }
    let left = patch.applied_to(tree.text(), gap.clone());
    let last_line = &left[line_start(&left, left.len())..];
    let mut marks = marks(&left, 0..left.len()).map(|(_, mark)| mark);
    let are_apart = match site.parent.kind() {
        Kind::List | Kind::Tuple | Kind::Set | Kind::Dict | Kind::Arguments => {
            site.parent.is_bracketed() && marks.eq([b','])
        }
        Kind::If | Kind::Cases => {
            let starts_line = has_line_break(&left) && last_line == tree.indentation_at(gap.end);
            starts_line && marks.next().is_none()
        }
        _ => false,
    };
    are_apart && !last_line.contains('#') && !left.contains('\\')
}

/// Whether the patch turns `a or b or c` into `a or b`, or the like, and keeps that text as it was.
/// What is left binds as the whole did, and a long chain is not parsed once for each operand.
fn drops_operands(focus: &Focus<'_, '_>, patch: &Patch) -> bool {
    let (whole, [Draft::Kept(left)]) = (focus.site.first(), focus.drafts) else { return false };
    let is_chain = matches!(whole.kind(), Kind::BoolOp | Kind::BinOp)
        && focus.site.slots.len() == 1
        && whole.contains(*left)
        && left.kind() == whole.kind()
        && left.operator().label() == whole.operator().label();
    is_chain
        && whole.is_value()
        && patch.range == whole.range()
        && left.range() == left.extent()
        && patch.text == left.text()
}

/// No operator makes code invalid, and the printer has seen to the parentheses.
fn swaps_only_an_operator(focus: &Focus<'_, '_>) -> bool {
    match focus.drafts {
        [Draft::Built(built)]
            if built.is_from_source
                && built.model == focus.site.first()
                && focus.site.slots.len() == 1 =>
        {
            let is_operation = matches!(
                built.model.kind(),
                Kind::BinOp | Kind::BoolOp | Kind::Compare | Kind::AugAssign
            );
            is_operation
                && built.model.is_value() | built.model.kind().is_statement()
                && [0, 2].into_iter().all(|slot| built.children[slot].is(built.model.child(slot)))
        }
        [only] => only.kind() == Kind::Operator,
        _ => false,
    }
}
