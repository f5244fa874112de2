//! Writes the buggy code from what the patterns have matched, and spells the rest.

use mbhmpi_python::term::{Term, can_hold_run};
use mbhmpi_python::{Kind, Node};

use super::pattern::hashes;
use super::{Key, Speller};
use crate::diff::items;
use crate::mistake::vocabulary::{is_text, may_quote};
use crate::names::is_current;

impl<'t> Speller<'_, 't> {
    pub(super) fn written_list(&mut self, mut nodes: &[Node<'t>]) -> Option<Vec<Term>> {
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
                    terms.push(self.written(first)?);
                    nodes = &nodes[1..];
                }
            }
        }
        Some(terms)
    }

    fn written(&mut self, node: Node<'t>) -> Option<Term> {
        let kind = node.kind();
        let is_identifier = kind == Kind::Name && !node.is_value() && !self.words.is_variable(node);
        let is_plain = is_identifier || matches!(kind, Kind::None | Kind::Bool | Kind::Absent);
        if let Some(term) = self.spelled.get(&node.hash()).filter(|_| !is_plain) {
            return Some(term.clone());
        }
        let children = match kind {
            Kind::Name if self.words.is_variable(node) => return self.wanted_variable(node),
            Kind::Name if self.words.is_module_variable(node) => Vec::new(),
            Kind::Name => is_current(node.label()).then(Vec::new)?,
            _ if is_text(node) => may_quote(node).then(Vec::new)?,
            Kind::Annotation if node.parent()?.kind() != Kind::AnnAssign => {
                return Some(Term::absent());
            }
            // Each of its names would be a variable of the author's choosing.
            Kind::Def | Kind::Class => return None,
            Kind::Block => self.written_list(&items(node))?,
            _ => self.written_list(&Vec::from_iter(node.children()))?,
        };
        Some(Term::like(node, children))
    }

    /// A hole for a variable that no pattern has, which a condition will find in the function.
    fn wanted_variable(&mut self, name: Node<'t>) -> Option<Term> {
        self.words.own.has_variable(name.label()).then_some(())?;
        let hole = self.number(Key::Code(name.hash()));
        self.wanted.push((name.label(), hole));
        self.spelled.insert(name.hash(), Term::Hole(hole));
        Some(Term::Hole(hole))
    }
}
