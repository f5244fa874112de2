//! Finds the matched code in a draft, so that it keeps its own text and not the rule's.
//!
//! With `pad($a, $b)` => `pad($a, $b + 1)`, the draft's call has the rule's text at first. Here it
//! becomes the source's call with one argument replaced, so its comments and line breaks stay.

use super::Site;
use super::draft::{Built, Draft};
use crate::{Binding, Bindings, Field, Kind, Node};

/// `None` if the draft would change a type annotation.
pub(super) fn align<'a>(
    drafts: &mut [Draft<'a>],
    site: &Site<'a>,
    bindings: &Bindings<'a>,
) -> Option<()> {
    let is_captured = |node: Node<'a>| {
        bindings.iter().any(|(_, binding)| match binding {
            Binding::Node(bound) => *bound == node,
            Binding::Run(list, slots) => {
                node.parent() == Some(*list) && slots.contains(&node.slot())
            }
            Binding::Name(_) => false,
        })
    };
    let roots = site.nodes().filter(|&root| !is_captured(root));
    let spelled = roots
        .flat_map(|root| root.walk(|node| !is_captured(node)))
        .filter(|&node| !is_captured(node));
    let mut frame = Frame { nodes: spelled.map(|node| (node, false)).collect() };
    drafts.iter_mut().for_each(|draft| frame.keep_equal_code(draft));
    frame.adopt_list(drafts, Some(site.parent))
}

/// The matched nodes that the pattern spelled out, each with whether a draft has taken it.
struct Frame<'a> {
    nodes: Vec<(Node<'a>, bool)>,
}

impl<'a> Frame<'a> {
    fn is_free(&self, node: Node<'a>) -> bool {
        self.nodes.contains(&(node, false))
    }

    fn take(&mut self, node: Node<'a>) {
        self.nodes.iter_mut().filter(|entry| entry.0 == node).for_each(|entry| entry.1 = true);
    }

    fn keep_equal_code(&mut self, draft: &mut Draft<'a>) {
        let Draft::Built(built) = draft else { return };
        // A piece of an f-string only makes sense between its own quotes.
        let is_movable =
            !matches!(built.model.kind(), Kind::Text | Kind::Marker | Kind::FormatSpec);
        let equal = self
            .nodes
            .iter()
            .filter(|(node, _)| node.digest() == built.digest && has_same_brackets(*node, built));
        match equal.min_by_key(|(_, is_taken)| *is_taken).filter(|_| is_movable) {
            Some(&(node, _)) => {
                self.take(node);
                *draft = Draft::Kept(node);
            }
            None => built.children.iter_mut().for_each(|child| self.keep_equal_code(child)),
        }
    }

    /// The source node that holds the same pieces as `draft` does.
    fn home(&self, draft: &Draft<'a>) -> Option<Node<'a>> {
        match draft {
            // A name or a constant that the rule spells says nothing of where it was.
            Draft::Kept(node) => Some(*node)
                .filter(|&node| node.size() > 1 || !self.nodes.iter().any(|entry| entry.0 == node)),
            Draft::Built(built) => {
                let mut parents =
                    built.children.iter().filter_map(|child| self.home(child)?.parent());
                parents.find(|&parent| parent.kind() == built.model.kind() && self.is_free(parent))
            }
            Draft::Text { .. } => None,
        }
    }

    /// A member with no home takes the frame of the first like member of `list` that is left over.
    fn adopt_list(&mut self, drafts: &mut [Draft<'a>], list: Option<Node<'a>>) -> Option<()> {
        let is_built = |draft: &&Draft<'a>| matches!(draft, Draft::Built(_));
        let homes: Vec<_> =
            drafts.iter().filter(is_built).filter_map(|draft| self.home(draft)).collect();
        drafts.iter_mut().try_for_each(|draft| {
            let is_spare = |node: Node<'a>| {
                node.kind() == draft.kind() && node.parent() == list && !homes.contains(&node)
            };
            let spare = self
                .nodes
                .iter()
                .find(|&&(node, is_taken)| !is_taken && is_spare(node))
                .map(|entry| entry.0);
            self.adopt(draft, spare)
        })
    }

    fn adopt(&mut self, draft: &mut Draft<'a>, counterpart: Option<Node<'a>>) -> Option<()> {
        let home = self.home(draft);
        let Draft::Built(built) = draft else { return Some(()) };
        let base = [home, counterpart]
            .into_iter()
            .flatten()
            .find(|&node| self.is_free(node) && can_frame(node, built));
        if let Some(base) = base {
            self.take(base);
            (built.model, built.is_from_source) = (base, true);
            if let Some(docstring) = base.try_child(0).filter(|first| first.is_docstring()) {
                built.children.retain(|child| !child.is(docstring));
                built.children.insert(0, Draft::Kept(docstring));
            }
        }
        if built.model.kind().is_variadic() {
            self.adopt_list(&mut built.children, base)?;
        } else {
            for (slot, child) in built.children.iter_mut().enumerate() {
                let old = base.and_then(|base| base.try_child(slot));
                if old.is_some_and(|old| old.is_frozen() && !child.is(old)) {
                    return None;
                }
                self.adopt(child, old)?;
            }
        }
        built.rehash();
        Some(())
    }
}

/// A lambda's parameters and a bare class's bases have no brackets; those of others cannot go there.
fn has_same_brackets(node: Node<'_>, built: &Built<'_>) -> bool {
    !matches!(node.kind(), Kind::Arguments | Kind::Parameters)
        || node.is_bracketed() == built.model.is_bracketed()
}

/// Whether the text of `node` can stay around the children of `built`.
fn can_frame(node: Node<'_>, built: &Built<'_>) -> bool {
    let kind = node.kind();
    if kind != built.model.kind() || kind.is_leaf() {
        return false;
    }
    if kind.holds_commas() || kind.holds_lines() || kind == Kind::Decorators || built.is_spliced {
        return has_same_brackets(node, built);
    }
    let fits = |(old, new): (Node<'_>, &Draft<'_>)| {
        let either = |wanted: Kind| old.kind() == wanted || new.kind() == wanted;
        if either(Kind::Text)
            || kind == Kind::Interpolation && !old.is(Field::Value)
            || kind == Kind::UnaryOp && old.is(Field::Operator)
        {
            return new.is(old);
        }
        // A child that comes or goes changes the frame, unless it brings its own punctuation.
        old.is_absent() == (new.kind() == Kind::Absent)
            || [Kind::Marker, Kind::Annotation, Kind::TypeParameters].into_iter().any(either)
    };
    node.child_ids().len() == built.children.len() && node.children().zip(&built.children).all(fits)
}
