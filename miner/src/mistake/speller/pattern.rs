//! Spells matched code down to a depth, and further where a replacement reuses a part of it.

use mbhmpi_python::term::{Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Field, Kind, Node, is_builtin_name};

use super::{Detail, Speller};
use crate::diff::{Edit, items};
use crate::mistake::vocabulary::{are_alike, is_self, is_text, may_quote};
use crate::names::{is_callee, is_current, names_attribute};

/// A longer list is spelled only where it must be.
const MAX_ITEMS: usize = 4;
const MAX_STATEMENTS: usize = 2;

impl<'t> Speller<'_, 't> {
    /// The fixed code of an edit. Its top is spelled even if it only moves, as it is the mistake.
    pub(super) fn matched(&mut self, edit: &Edit<'t>) -> Option<Vec<Term>> {
        let (roots, depth) = (edit.fixed(), self.detail.changed_depth());
        let is_kept = |root: &Node<'t>| edit.buggy.iter().any(|it| it.hash() == root.hash());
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
            true => self.detail.kept_depth(),
            false => depth,
        };
        let depths = Vec::from_iter(roots.iter().map(depth_of));
        roots.into_iter().zip(depths).map(|(root, depth)| self.root(root, edit, depth)).collect()
    }

    fn root(&mut self, root: Node<'t>, edit: &Edit<'t>, depth: usize) -> Option<Term> {
        let is_swapped = matches!(edit.buggy[..], [other] if other.kind().is_leaf());
        let term = match root.kind() {
            _ if is_text(root) && !is_swapped => self.spell(root, depth)?,
            Kind::Int | Kind::Float if is_swapped => Term::like(root, Vec::new()),
            Kind::Name if is_swapped && !self.words.is_variable(root) => {
                is_current(root.label()).then(|| Term::like(root, Vec::new()))?
            }
            _ if depth == 0 => self.spell(root, 0)?,
            Kind::Attribute if is_current(root.name().label()) => self.opened(root, depth)?,
            _ => self.unnoted(root, depth)?,
        };
        Some(self.note(root, term))
    }

    pub(super) fn spell(&mut self, node: Node<'t>, depth: usize) -> Option<Term> {
        let depth = if self.is_reused(node) && !is_callee(node) {
            depth.min(self.detail.kept_depth())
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
            Kind::Attribute if self.words.is_global(node) => false,
            Kind::Attribute => !is_callee(node) && self.detail < Detail::Fields,
            Kind::FString => !node.children().any(|part| is_text(part) && self.is_corrected(part)),
            Kind::Lambda | Kind::TString | Kind::Dict | Kind::Set | Kind::Match => true,
            _ => kind.is_comprehension(),
        };
        let is_root = self
            .edits
            .iter()
            .any(|it| node.parent() == Some(it.parent) && it.slots.contains(&node.slot()));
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
                let is_short = self.words.own.may_spell(leaf) || names_attribute(leaf);
                let is_wanted = depth > 0 && is_short && self.detail >= Detail::Fields;
                (is_wanted || self.is_corrected(leaf)) && may_quote(leaf)
            }
            Kind::Int | Kind::Float => depth > 0 && self.words.own.may_spell(leaf),
            kind => depth > 0 || !can_be_hole(kind),
        };
        Some(if is_spelled { Term::like(leaf, Vec::new()) } else { self.hole(leaf) })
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
        let (less, has_fields) = (depth.saturating_sub(1), self.detail >= Detail::Fields);
        let is_constant = matches!(child.kind(), Kind::None | Kind::Bool);
        match node.kind() {
            Kind::Attribute if self.words.is_global(node) => depth.max(1),
            Kind::Attribute if is_self(child) => depth.max(1),
            Kind::Attribute if is_callee(node) && has_fields && child.kind() == Kind::Attribute => {
                depth
            }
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
            _ if child.kind() == Kind::Block && !has_fields => less,
            _ => depth,
        }
    }

    fn list(&mut self, list: Node<'t>, depth: usize) -> Option<Vec<Term>> {
        let (all, is_block) = (Vec::from_iter(list.children()), list.kind() == Kind::Block);
        let is_short = all.len() <= if is_block { MAX_STATEMENTS } else { MAX_ITEMS };
        let is_telling = |item: Node<'t>| match item.kind() {
            Kind::Break | Kind::Continue | Kind::Return | Kind::Raise => all.len() == 1,
            Kind::Keyword => item.value().kind() == Kind::Bool,
            Kind::Bool => all.len() == 1,
            _ => false,
        };
        let is_inert = |item: Node<'t>| is_block && !items(list).contains(&item);
        let (mut terms, mut idle, mut slot) = (Vec::new(), Vec::new(), 0);
        while let Some(&item) = all.get(slot) {
            let run = self.reused.iter().filter(|run| run[0] == item).max_by_key(|run| run.len());
            let is_all = |run: &&Vec<Node<'t>>| {
                let is_opened =
                    run.len() == 1 && self.detail.kept_depth() > 0 && !item.kind().is_compound();
                let is_whole = run.len() == all.len() && is_block && !is_opened;
                (run.len() > 1 || is_whole) && !run.iter().any(|&it| self.holds_reused(it))
            };
            let run = run.filter(is_all).cloned();
            let is_needed =
                self.holds_reused(item) || self.reused.iter().any(|run| run.contains(&item));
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

    fn run_of(&mut self, items: &[Node<'t>]) -> Term {
        let run = self.run(items[0].parent().expect("an item is in a list"), items[0].slot());
        self.runs.push((hashes(items), run.clone()));
        run
    }
}

pub(super) fn hashes(nodes: &[Node<'_>]) -> Vec<u64> {
    nodes.iter().map(|node| node.hash()).collect()
}
