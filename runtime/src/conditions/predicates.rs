//! Finds the code that a subject stands for, and puts one test to it.

use std::rc::Rc;

use mbhmpi_python::{Binding, Bindings, Kind, Node, Site, parameters};

use super::{Context, classes, measures, relations, roles};
use crate::program::{Class, Condition, Pool, Subject, Surrounding, Test};
use crate::vm::is_anchor;

impl<'a> Context<'_, 'a> {
    /// The names that a test can bind its hole to.
    pub(super) fn choices_for(&self, test: &Condition) -> Vec<Binding<'a>> {
        match test {
            Condition::Test(_, Test::In(pool)) => {
                self.pool(*pool).iter().copied().map(Binding::Node).collect()
            }
            Condition::Test(_, Test::Names(names)) => names
                .iter()
                .filter_map(|name| self.file.model().spelling_of(name, self.site.first()))
                .map(Binding::Name)
                .collect(),
            _ => Vec::new(),
        }
    }

    fn pool(&self, pool: Pool) -> Rc<[Node<'a>]> {
        let place = self.site.first();
        match (pool, place.function()) {
            (Pool::Locals, Some(function)) => self.file.locals(function),
            (Pool::Parameters, Some(function)) => parameters(function).collect(),
            (Pool::Attributes, Some(function)) => {
                self.file.occurrences(function).attributes.clone()
            }
            (Pool::Locals | Pool::Parameters | Pool::Attributes, None) => Rc::new([]),
            (Pool::Globals, _) => {
                let is_in_sight = |name: &Node<'a>| {
                    let symbol = self.file.model().lookup(name.label(), place);
                    symbol.is_some_and(|symbol| symbol.is_global())
                };
                self.file
                    .locals(self.file.tree.root())
                    .iter()
                    .copied()
                    .filter(is_in_sight)
                    .collect()
            }
        }
    }

    /// The code that a subject stands for. A surrounding that is not there is an empty run.
    pub(super) fn resolve(&self, subject: &Subject, bindings: &Bindings<'a>) -> Binding<'a> {
        let Site { parent, slots } = self.site.clone();
        let (first, last) = (self.site.first(), self.site.nodes().next_back().unwrap_or(parent));
        let node = match subject {
            Subject::Hole(name) => {
                return bindings.get(name).cloned().unwrap_or(Binding::Run(parent, 0..0));
            }
            Subject::Name(name) => return Binding::Name(name.clone()),
            // `any_of` goes through their statements, if they have any.
            Subject::Surrounding(Surrounding::Later | Surrounding::Earlier) => None,
            Subject::Surrounding(Surrounding::It) if self.site.is_link() => Some(parent),
            Subject::Surrounding(Surrounding::It) if slots.len() > 1 => {
                return Binding::Run(parent, slots);
            }
            Subject::Surrounding(Surrounding::It) => Some(first),
            Subject::Surrounding(Surrounding::Parent) => {
                parent.ancestors().find(|node| !node.kind().is_list())
            }
            Subject::Surrounding(Surrounding::Statement) => first.statement(),
            Subject::Surrounding(Surrounding::Previous) => {
                first.statement().and_then(Node::previous_sibling)
            }
            Subject::Surrounding(Surrounding::Next) => {
                last.statement().and_then(Node::next_sibling)
            }
            Subject::Surrounding(Surrounding::Function) => first.function(),
            Subject::Surrounding(Surrounding::Class) => {
                first.ancestors().skip(1).find(|node| node.kind() == Kind::Class)
            }
            Subject::Surrounding(Surrounding::Module) => Some(first.tree().root()),
            Subject::Surrounding(Surrounding::Callee) => {
                let call = first.unwrapped().ancestors().find(|node| node.kind() == Kind::Call);
                call.map(Node::callee)
            }
        };
        node.map_or(Binding::Run(parent, 0..0), Binding::Node)
    }

    pub(super) fn passes(
        &self,
        subject: &Binding<'a>,
        test: &Test,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        // A target is no value, but a pattern that asks about it by name should still match it.
        let own = || {
            subject
                .nodes()
                .flat_map(|node| [node, node.unwrapped()])
                .chain(subject.nodes().filter_map(first_clause))
        };
        match test {
            Test::Is(classes) => classes.iter().any(|&class| self.is_in(subject, class)),
            Test::Search(regex) => self.searcher.regex_matches(regex, subject.text()),
            Test::Has(pattern) => {
                let below = subject
                    .nodes()
                    .flat_map(|node| node.descendants().skip(1))
                    .filter(|&node| is_anchor(node));
                self.searcher.pattern_matches(pattern, &mut subject.nodes().chain(below), bindings)
            }
            Test::Matches(pattern) => self.searcher.pattern_matches(pattern, &mut own(), bindings),
            Test::Equals(other) => self.any_of(other, bindings, |other, _| subject.is_same(&other)),
            Test::Related(relation, other) => self.any_of(other, bindings, |other, _| {
                (self.has_parameter(subject, *relation, other.text())).unwrap_or_else(|| {
                    relations::are_related(subject, *relation, &other, self.file)
                })
            }),
            Test::Measured(measure, comparison, number) => {
                measures::measure(subject, *measure, self.file)
                    .is_some_and(|found| measures::compare(found, *comparison, *number))
            }
            Test::In(pool) => {
                self.pool(*pool).iter().any(|&name| subject.is_same(&Binding::Node(name)))
            }
            Test::Names(names) => {
                let (modules, file) = (self.searcher.modules(), self.file.tree);
                let is_named = |meaning: &String| {
                    names.iter().any(|name| modules.are_same(name, meaning, file))
                };
                self.meanings(subject).iter().any(is_named)
            }
            Test::Enclosed(block) => {
                subject.nodes().next().is_some_and(|node| classes::is_enclosed(node, *block))
            }
        }
    }

    /// The full dotted names that the subject can mean.
    fn meanings(&self, subject: &Binding<'a>) -> Vec<String> {
        match subject {
            Binding::Node(node) => self.file.model().qualified_names(node.unwrapped()),
            Binding::Name(name) => self.file.model().meanings(name, self.site.first()),
            Binding::Run(..) => Vec::new(),
        }
    }

    fn is_in(&self, subject: &Binding<'a>, class: Class) -> bool {
        let role = match subject {
            Binding::Node(node) => roles::is_in(&[*node], class, self.file),
            Binding::Run(_, slots) if !slots.is_empty() && class.kinds().is_none() => {
                roles::is_in(&subject.nodes().collect::<Vec<_>>(), class, self.file)
            }
            _ => None,
        };
        role.or_else(|| self.is_callee_in(subject, class))
            .unwrap_or_else(|| classes::is_in(subject, class))
    }
}

/// Lets ``statement matches `if $c:` `` see the clause line that a statement begins with.
fn first_clause(statement: Node<'_>) -> Option<Node<'_>> {
    matches!(statement.kind(), Kind::If | Kind::For | Kind::While | Kind::Try)
        .then(|| statement.first_clause())
}
