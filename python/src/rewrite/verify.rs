//! Parses the smallest piece of source around an edit again, to see that the edit is sound.

use std::ops::Range;

use super::change::{Change, Focus, hash_with};
use super::draft::Draft;
use super::print::Patch;
use super::{Rewriter, Site};
use crate::digest::Digest;
use crate::layout::{has_line_break, line_start, marks, tail_end};
use crate::parse::parse_counting_new_syntax;
use crate::validity::Excerpt;
use crate::{Form, Kind, Node};

/// An expression or some whole statements, which can be parsed on their own.
struct Unit<'a> {
    site: Site<'a>,
    range: Range<usize>,
    before: &'static str,
    after: &'static str,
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
            || drops_inner_members(focus, patch) && !self.touches_declaration(&focus.site, patch)
        {
            return Some(change.result());
        }
        let source = self.tree.text();
        let mut unit = expression_unit(focus, patch).unwrap_or_else(|| {
            statement_unit(
                focus.statements.clone().filter(|site| !site.slots.is_empty()),
                focus.site.parent,
                patch,
            )
        });
        let mut new = patch.applied_to(source, unit.range.clone());
        if self.reaches_further(&unit, &new, patch) {
            let function = unit.site.first().outermost_function();
            let is_inside =
                |function: &Node<'_>| unit.site.nodes().all(|node| function.contains(node));
            unit = statement_unit(
                function.filter(is_inside).and_then(Site::of),
                unit.site.parent.tree().root(),
                patch,
            );
            new = patch.applied_to(source, unit.range.clone());
        }
        if new.trim().is_empty() {
            return Some(hash_with(&unit.site, Digest::default()))
                .filter(|&result| result == change.result());
        }
        let (tree, new_syntax) =
            parse_counting_new_syntax(&[unit.before, &new, unit.after].concat()).ok()?;
        if new_syntax > change.replacement.code.new_syntax {
            let (_, old_syntax) =
                parse_counting_new_syntax(&[unit.before, &source[unit.range], unit.after].concat())
                    .ok()?;
            (new_syntax <= old_syntax + change.replacement.code.new_syntax).then_some(())?;
        }
        let root = match (unit.before, tree.root().child_ids()) {
            ("", _) => tree.root(),
            ("(", &[statement]) => tree.node(statement),
            (_, &[statement]) if tree.node(statement).child_ids().len() == 1 => {
                tree.node(statement).first_clause().body()
            }
            _ => return None,
        };
        Excerpt { root, host: Some((unit.site.parent, unit.site.slots.start)) }.check().ok()?;
        let result = hash_with(
            &unit.site,
            root.children().fold(Digest::default(), |digest, node| digest.then(node.digest())),
        );
        // A new clause line may make another statement of the old one, which no draft foresees.
        let may_differ = matches!(change.replacement.code.form, Form::Header | Form::Clauses);
        (may_differ || result == change.result()).then_some(result)
    }

    /// Whether the edit's validity hangs on code outside the unit.
    fn reaches_further(&self, unit: &Unit<'_>, new: &str, patch: &Patch) -> bool {
        let has = |word: &str| new.contains(word);
        let is_in_coroutine = || unit.site.first().function().is_some_and(Node::is_async);
        let is_statement = unit.site.parent.kind().holds_statements();
        is_statement && (has("global") || has("nonlocal") || has("__future__"))
            || (has("yield") || has("return")) && is_in_coroutine()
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
        // They are in source order, so those of one function are neighbours.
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

/// The innermost value around the edit that means the same wherever it stands.
fn expression_unit<'a>(focus: &Focus<'_, 'a>, patch: &Patch) -> Option<Unit<'a>> {
    let stays_value = matches!(focus.drafts, [only] if only.kind().is_expression() && only.kind() != Kind::Tuple)
        && focus.site.slots.len() == 1;
    let innermost = if stays_value { focus.site.first() } else { focus.site.parent };
    let mut value = None;
    for node in innermost
        .ancestors()
        .take_while(|node| !node.kind().is_statement() && !node.kind().is_clause())
    {
        match node.kind() {
            // Python 3.8 allows less in these than elsewhere.
            Kind::Interpolation | Kind::Decorator => value = None,
            Kind::Tuple if !node.is_bracketed() => {}
            _ if value.is_none() && node.is_value() => value = Some(node),
            _ => {}
        }
    }
    let value = value?;
    let range = covering(value.extent(), patch);
    Some(Unit { site: Site::of(value)?, range, before: "(", after: "\n)" })
}

/// The given statements, or else the one around `inner`; and further out until the lines are whole.
fn statement_unit<'a>(statements: Option<Site<'a>>, inner: Node<'a>, patch: &Patch) -> Unit<'a> {
    let tree = inner.tree();
    let around = |node: Node<'a>| node.statement().and_then(Site::of);
    let mut candidates =
        std::iter::successors(statements.or_else(|| around(inner)), |site| around(site.parent));
    let lines = candidates.find_map(|site| {
        let (start, last) = (site.first().range().start, site.last().range().end);
        let end = tail_end(tree.text(), last, ';').filter(|_| tree.starts_line(start))?;
        let before = if tree.indentation_at(start).is_empty() { "" } else { "if _:\n" };
        // A deletion takes the line break before it.
        Some(Unit {
            site,
            range: covering(line_start(tree.text(), start)..end, patch),
            before,
            after: "",
        })
    });
    let whole = Site { parent: tree.root(), slots: 0..tree.root().child_ids().len() };
    lines.unwrap_or(Unit { site: whole, range: 0..tree.text().len(), before: "", after: "" })
}

fn covering(range: Range<usize>, patch: &Patch) -> Range<usize> {
    range.start.min(patch.range.start)..range.end.max(patch.range.end)
}
