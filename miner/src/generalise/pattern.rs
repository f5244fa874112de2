//! Spells matched code down to a depth, and further where a replacement reuses a part of it.

use mbhmpi_python::term::{Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Field, Kind, Node, is_builtin_name};

use super::builder::{Builder, Level, hashes};
use super::vocabulary::{are_alike, is_self, is_text, may_quote};
use crate::diff::{Edit, items};
use crate::names::{is_callee, is_current, is_prose};

/// A longer list is spelled only where it must be.
const MAX_ITEMS: usize = 4;
const MAX_STATEMENTS: usize = 2;

impl<'t> Builder<'_, 't> {
    /// The fixed code of an edit. Its top is spelled even if it only moves, as it is the mistake.
    pub(super) fn matched(&mut self, edit: &Edit<'t>) -> Option<Vec<Term>> {
        let (roots, depth) = (edit.fixed(), self.level.changed_depth());
        let is_kept = |root: &Node<'t>| edit.buggy.iter().any(|new| new.hash() == root.hash());
        if let [first, ref passed @ .., last] = roots[..]
            && first.kind().is_statement()
            && !passed.is_empty()
            && edit.buggy.windows(passed.len()).any(|run| hashes(run) == hashes(passed))
        {
            return Some(vec![
                self.root(first, edit, depth)?,
                self.run_of(passed),
                self.root(last, edit, depth)?,
            ]);
        }
        let depth_of = |root: &Node<'t>| match is_kept(root) && !root.kind().is_statement() {
            true => self.level.kept_depth(),
            false => depth,
        };
        let depths: Vec<_> = roots.iter().map(depth_of).collect();
        roots.into_iter().zip(depths).map(|(root, depth)| self.root(root, edit, depth)).collect()
    }

    fn root(&mut self, root: Node<'t>, edit: &Edit<'t>, depth: usize) -> Option<Term> {
        let is_swapped = matches!(edit.buggy[..], [other] if other.kind().is_leaf());
        let term = match root.kind() {
            _ if self.level == Level::Shape => return self.shape_of_edited(root, edit),
            // Any value of the same kind may need what was put around this one.
            kind if self.level == Level::Removed && self.is_reused(root) => {
                match kind.is_expression() && !kind.is_leaf() && kind != Kind::FString {
                    true => self.opened(root, 0)?,
                    false => self.hole(root),
                }
            }
            _ if is_text(root) && !is_swapped => self.spell(root, depth)?,
            Kind::Int | Kind::Float if is_swapped => Term::like(root, Vec::new()),
            Kind::Name if is_swapped && !self.words.is_variable(root) => {
                is_current(root.label()).then(|| Term::like(root, Vec::new()))?
            }
            _ if depth == 0 => self.spell(root, 0)?,
            Kind::Attribute if is_current(root.name().label()) => self.opened(root, depth)?,
            Kind::Dict if root.child_ids().is_empty() => Term::like(root, Vec::new()),
            _ => self.unnoted(root, depth)?,
        };
        Some(self.note(root, term))
    }

    pub(super) fn spell(&mut self, node: Node<'t>, depth: usize) -> Option<Term> {
        let depth = if self.is_reused(node) && !is_callee(node) {
            depth.min(self.level.kept_depth())
        } else {
            depth
        };
        let term = self.unnoted(node, depth)?;
        Some(self.note(node, term))
    }

    /// Remembers how a replacement can say `node`.
    fn note(&mut self, node: Node<'t>, term: Term) -> Term {
        if node.kind() != Kind::Name || node.is_value() || self.words.is_variable(node) {
            self.spelled.entry(node.hash()).or_insert_with(|| term.clone());
        }
        term
    }

    fn unnoted(&mut self, node: Node<'t>, depth: usize) -> Option<Term> {
        let kind = node.kind();
        if kind.is_leaf() {
            return self.leaf(node, depth);
        }
        if self.holds_reused(node) {
            return self.opened(node, depth.max(1));
        }
        let says_little = match kind {
            Kind::FString => !node.children().any(|part| is_text(part) && self.is_corrected(part)),
            Kind::Lambda | Kind::TString | Kind::Dict | Kind::Set | Kind::Match => true,
            _ => kind.is_comprehension(),
        } && (self.level != Level::Removed || kind == Kind::FString);
        let is_root = self
            .edits
            .iter()
            .any(|edit| node.parent() == Some(edit.parent) && edit.slots.contains(&node.slot()));
        if can_be_hole(kind)
            && (depth == 0
                || says_little && !(is_root && kind == Kind::FString && self.has_no_text(node)))
        {
            return Some(self.hole(node));
        }
        self.opened(node, depth)
    }

    fn has_no_text(&self, string: Node<'t>) -> bool {
        !string.children().any(is_text)
    }

    fn leaf(&mut self, leaf: Node<'t>, depth: usize) -> Option<Term> {
        let is_spelled = match leaf.kind() {
            Kind::Marker if leaf.label() == "async" => return Some(Term::absent()),
            Kind::Marker if leaf.parent().map(Node::kind) == Some(Kind::IfClause) => true,
            Kind::Name if self.words.is_variable(leaf) => false,
            Kind::Name if !leaf.is_value() && !leaf.is_target() => is_current(leaf.label()),
            Kind::Name if is_self(leaf) => depth > 0,
            Kind::Name if leaf.is(Field::Name) => depth > 0,
            Kind::Name => depth > 0 && self.words.is_global(leaf),
            Kind::Text => return may_quote(leaf).then(|| Term::like(leaf, Vec::new())),
            Kind::Str | Kind::Bytes => {
                let is_wanted = depth > 0 && !is_prose(leaf.label()) || self.is_the_point(leaf);
                (is_wanted || self.is_corrected(leaf)) && may_quote(leaf)
            }
            Kind::Int | Kind::Float => {
                depth > 0 && self.words.own.may_spell(leaf) || self.is_the_point(leaf)
            }
            kind => depth > 0 || !can_be_hole(kind),
        };
        Some(if is_spelled { Term::like(leaf, Vec::new()) } else { self.hole(leaf) })
    }

    /// Whether this is a literal that an edit takes away with the call that it is passed to, as the
    /// pattern of `re.sub("^//+", "/", path)` is.
    fn is_the_point(&self, literal: Node<'t>) -> bool {
        let is_literal =
            matches!(literal.kind(), Kind::Str | Kind::Bytes | Kind::Int | Kind::Float);
        let list = literal.parent().filter(|list| list.kind() == Kind::Arguments);
        is_literal
            && may_quote(literal)
            && !is_prose(literal.label())
            && !self.is_reused(literal)
            && list.is_some_and(|list| self.edits.iter().any(|edit| edit.holds(list)))
    }

    /// Whether the buggy code has another version of this string, or has it as a name.
    fn is_corrected(&self, string: Node<'t>) -> bool {
        let is_edited = |edit: &&&Edit<'t>| edit.fixed().iter().any(|root| root.contains(string));
        self.edits.iter().filter(is_edited).any(|edit| {
            let is_swapped = edit.fixed() == [string] && self.words.own.may_spell(string);
            let mut buggy = edit.buggy.iter().flat_map(|root| root.descendants());
            buggy.any(|other| match other.kind() {
                Kind::Name => other.label() == string.label() && !self.words.is_variable(other),
                _ => {
                    is_text(other)
                        && other.hash() != string.hash()
                        && (is_swapped || are_alike(other.label(), string.label()))
                }
            })
        }) && !self.is_reused(string)
            && may_quote(string)
    }

    /// The node itself, above what is spelled of its children.
    fn opened(&mut self, node: Node<'t>, depth: usize) -> Option<Term> {
        let kind = node.kind();
        if can_hold_run(kind) {
            return Some(Term::like(node, self.list(node, depth)?));
        }
        let is_carried = |child: Node<'t>| {
            child.kind() == Kind::TypeParameters
                || child.kind() == Kind::Annotation && kind != Kind::AnnAssign
        };
        let children = node.children().map(|child| match child.kind() {
            _ if is_carried(child) => Some(Term::absent()),
            Kind::Annotation => {
                let term = Term::like(child, vec![self.hole(child)]);
                Some(self.note(child, term))
            }
            _ => self.spell(child, self.depth_below(node, child, depth)),
        });
        Some(Term::like(node, children.collect::<Option<_>>()?))
    }

    /// A call, a receiver and a block each use up a level. An operator does not.
    fn depth_below(&self, node: Node<'t>, child: Node<'t>, depth: usize) -> usize {
        let less = depth.saturating_sub(1);
        let is_constant = matches!(child.kind(), Kind::None | Kind::Bool);
        match node.kind() {
            Kind::Attribute if self.words.is_global(node) => depth.max(1),
            Kind::Attribute if is_self(child) => depth.max(1),
            Kind::Attribute if is_callee(node) && child.kind() == Kind::Attribute => depth,
            Kind::Attribute => less,
            // A builtin says little without its arguments, as in `isinstance(x, Path)`.
            Kind::Call
                if child.kind() == Kind::Arguments && !is_builtin_name(node.callee().label()) =>
            {
                less
            }
            Kind::Keyword if is_constant => 1,
            Kind::Keyword => less,
            Kind::Subscript
                if child.is(Field::Index)
                    && !child.kind().is_leaf()
                    && child.kind() != Kind::Slice =>
            {
                less
            }
            _ => depth,
        }
    }

    fn list(&mut self, list: Node<'t>, depth: usize) -> Option<Vec<Term>> {
        let (all, is_block) = (list.children().collect::<Vec<_>>(), list.kind() == Kind::Block);
        let most = if is_block { MAX_STATEMENTS } else { MAX_ITEMS };
        let is_short = all.len() <= most || self.level == Level::Removed;
        let is_telling = |item: Node<'t>| match item.kind() {
            Kind::Break | Kind::Continue | Kind::Return | Kind::Raise => all.len() == 1,
            Kind::Keyword => item.value().kind() == Kind::Bool,
            Kind::Bool => all.len() == 1,
            _ => false,
        };
        let is_inert = |item: Node<'t>| is_block && !items(list).contains(&item);
        let (mut terms, mut idle, mut slot) = (Vec::new(), Vec::new(), 0);
        while let Some(&item) = all.get(slot) {
            let is_opened = self.level.kept_depth() > 0 && !item.kind().is_compound();
            let run = self.reused_run(item).filter(|run| run.len() > 1 || !is_opened);
            let is_needed =
                self.holds_reused(item) || self.is_reused(item) || self.is_the_point(item);
            let is_spelled =
                is_needed || is_telling(item) || depth > 0 && is_short && !is_inert(item);
            if (run.is_some() || is_spelled) && !idle.is_empty() {
                terms.push(self.run_of(&std::mem::take(&mut idle)));
            }
            match run {
                Some(run) => {
                    terms.push(self.run_of(&run));
                    slot += run.len() - 1;
                }
                None if is_telling(item) && !is_needed => {
                    terms.push(self.spell(item, depth.max(1))?)
                }
                None if is_spelled => terms.push(self.spell(item, depth)?),
                None => idle.push(item),
            }
            slot += 1;
        }
        if !idle.is_empty() {
            terms.push(self.run_of(&idle));
        }
        Some(terms)
    }
}
