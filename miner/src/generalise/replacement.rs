//! Writes the new code from what the patterns have matched, and spells the rest.

use mbhmpi_python::term::{Term, can_hold_run};
use mbhmpi_python::{Kind, Node, leaf_hash};

use super::builder::{Builder, Key, Level, hashes};
use super::shape::{step, wrong_name};
use super::vocabulary::{is_text, may_quote};
use crate::diff::{Edit, items};
use crate::names::{is_attribute_name, is_current};

impl<'t> Builder<'_, 't> {
    /// The code that an edit puts in place. `None` if a rule may not spell it.
    pub(super) fn written(&mut self, edit: &Edit<'t>) -> Option<Vec<Term>> {
        let is_shape = self.level == Level::Shape;
        if let Some(step) = step(edit).filter(|_| is_shape) {
            return Some(vec![Term::Step(self.hole(edit.site()).hole()?, step)]);
        }
        if is_shape && wrong_name(edit, self.words).is_some() {
            return Some(vec![self.wanted_name(edit.buggy[0])]);
        }
        self.written_list(&edit.buggy)
    }

    fn written_list(&mut self, mut nodes: &[Node<'t>]) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        while let [first, ..] = *nodes {
            let may_run = first
                .parent()
                .is_some_and(|list| can_hold_run(list.kind()) || list.kind() == Kind::Module);
            let own = hashes(nodes);
            let runs = self.runs.iter().filter(|(run, _)| may_run && own.starts_with(run));
            let is_single = |run: &Vec<u64>| run.len() == 1 && self.spelled.contains_key(&run[0]);
            match runs.filter(|(run, _)| !is_single(run)).max_by_key(|(run, _)| run.len()) {
                Some((run, term)) => {
                    terms.push(term.clone());
                    nodes = &nodes[run.len()..];
                }
                None => {
                    terms.push(self.written_node(first)?);
                    nodes = &nodes[1..];
                }
            }
        }
        Some(terms)
    }

    fn written_node(&mut self, node: Node<'t>) -> Option<Term> {
        let (kind, level) = (node.kind(), self.level);
        let is_identifier = kind == Kind::Name && !node.is_value() && !self.words.is_variable(node);
        let is_plain = is_identifier || matches!(kind, Kind::None | Kind::Bool | Kind::Absent);
        let matched = self.spelled.get(&node.hash());
        if let Some(term) = matched.filter(|_| !is_plain || level == Level::Shape) {
            return Some(term.clone());
        }
        if level == Level::Shape
            && is_attribute_name(node)
            && let Some(string) = self.spelled.get(&leaf_hash(Kind::Str, node.label()))
        {
            return string.hole().map(Term::Name);
        }
        let children = match kind {
            Kind::Annotation if node.parent()?.kind() != Kind::AnnAssign => {
                return Some(Term::absent());
            }
            // Each of its names would be a variable of the author's choosing.
            Kind::Def | Kind::Class => return None,
            _ if kind.is_leaf() && level == Level::Shape => {
                self.words.own.may_contrast(node).then(Vec::new)?
            }
            Kind::Name if self.words.is_variable(node) => {
                let is_at_hand = self.words.own.has_variable(node.label());
                return (is_at_hand || level == Level::Removed).then(|| self.wanted_name(node));
            }
            // A marker is printed as it is labelled, so the string keeps its quotes and its prefix.
            Kind::Str | Kind::Bytes if level == Level::Removed && !node.text().contains('\n') => {
                return Some(Term::leaf(Kind::Marker, node.text()));
            }
            _ if kind.is_leaf() && level == Level::Removed => Vec::new(),
            Kind::Name => is_current(node.label()).then(Vec::new)?,
            _ if is_text(node) => may_quote(node).then(Vec::new)?,
            Kind::Block => self.written_list(&items(node))?,
            _ => self.written_list(&node.children().collect::<Vec<_>>())?,
        };
        Some(Term::like(node, children))
    }

    /// A hole for a name that no pattern has, which is to be found in the function.
    fn wanted_name(&mut self, name: Node<'t>) -> Term {
        let hole = self.number(Key::Code(name.hash()), &[name]);
        self.wanted.push((name, hole));
        self.spelled.insert(name.hash(), Term::Hole(hole));
        Term::Hole(hole)
    }
}
