//! Evaluates `where` and `when` for one match.

mod classes;
mod measures;
mod relations;
mod roles;
mod variables;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::program::{Class, Condition, Pool, Subject, Surrounding, Test};
use mbhmpi_python::{Binding, Bindings, Kind, Node, Site, parameters};

use crate::file::File;
use crate::vm::is_anchor;

/// How many names the conditions of one match may try. Each further pool multiplies them.
const CHOICE_BUDGET: usize = 10_000;

/// Searches for what a condition spells out. The VM and the interpreter each have their way.
pub(crate) trait Searcher<'a> {
    fn regex_matches(&self, regex: &str, text: &str) -> bool;

    /// Whether `pattern` matches at one of `nodes`, in agreement with `bindings`.
    fn pattern_matches(
        &self,
        pattern: &str,
        nodes: &mut dyn Iterator<Item = Node<'a>>,
        bindings: &mut Bindings<'a>,
    ) -> bool;
}

/// A match, as conditions see it.
pub(crate) struct Scene<'s, 'a> {
    pub(crate) file: &'s File<'a>,
    pub(crate) site: &'s Site<'a>,
    searcher: &'s dyn Searcher<'a>,
    choices: Cell<usize>,
}

type OnSolution<'k, 'a> = &'k mut dyn FnMut(&mut Bindings<'a>) -> ControlFlow<()>;

impl<'s, 'a> Scene<'s, 'a> {
    pub(crate) fn new(
        file: &'s File<'a>,
        site: &'s Site<'a>,
        searcher: &'s dyn Searcher<'a>,
    ) -> Self {
        Self { file, site, searcher, choices: Cell::new(0) }
    }

    /// The scene of other code in the same file.
    pub(crate) fn at<'o>(&'o self, site: &'o Site<'a>) -> Scene<'o, 'a> {
        Scene::new(self.file, site, self.searcher)
    }

    /// Notes that some ways to match went untried.
    pub(crate) fn give_up(&self) {
        self.choices.set(self.choices.get() + CHOICE_BUDGET + 1);
    }

    fn is_in(&self, subject: &Binding<'a>, class: Class) -> bool {
        let role = match subject {
            Binding::Node(node) => roles::is_in(&[*node], class, self.file),
            Binding::Run(_, slots) if !slots.is_empty() && class.kinds().is_none() => {
                roles::is_in(&Vec::from_iter(subject.nodes()), class, self.file)
            }
            _ => None,
        };
        role.unwrap_or_else(|| classes::is_in(subject, class))
    }

    /// Whether some names went untried.
    pub(crate) fn gave_up(&self) -> bool {
        self.choices.get() > CHOICE_BUDGET
    }

    /// How many names have been tried.
    pub(crate) fn choices_made(&self) -> usize {
        self.choices.get()
    }

    pub(crate) fn holds(&self, condition: &'a Condition, bindings: &mut Bindings<'a>) -> bool {
        self.solve(condition, bindings, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Solves a `where` that may be absent.
    pub(crate) fn solve_where(
        &self,
        condition: Option<&'a Condition>,
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        match condition {
            Some(condition) => self.solve(condition, bindings, then),
            None => then(bindings),
        }
    }

    /// Calls `then` for each way to bind the condition's open holes so that it holds.
    pub(crate) fn solve(
        &self,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        if let Some(hole) = open_hole(condition, bindings) {
            let names = self.choices_for(condition).into_iter();
            return names.map_while(|name| self.choose().map(|()| name)).try_for_each(|name| {
                let mark = bindings.mark();
                let flow = if bindings.bind(hole, name) {
                    then(bindings)
                } else {
                    ControlFlow::Continue(())
                };
                bindings.undo_to(mark);
                flow
            });
        }
        let holds = match condition {
            Condition::All(parts) => return self.solve_all(parts, bindings, then),
            Condition::Any(parts) if parts.iter().any(|part| has_open_hole(part, bindings)) => {
                return parts.iter().try_for_each(|part| {
                    self.choose()
                        .map_or(ControlFlow::Continue(()), |()| self.solve(part, bindings, then))
                });
            }
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part, bindings)),
            Condition::Not(part) => !self.holds(part, bindings),
            Condition::Imported(name) => self.file.model().has_import(name, self.site.first()),
            Condition::Defined(name) => self.file.model().is_defined(name, self.site.first()),
            Condition::Inside(subject, around) => {
                let first = self.resolve(subject, bindings).nodes().next();
                first.is_some_and(|node| self.holds_around(node, around, bindings))
            }
            Condition::Call { arguments, body, .. } => {
                let mut own = Bindings::default();
                arguments.iter().all(|(hole, value)| own.bind(hole, self.resolve(value, bindings)))
                    && self.holds(body, &mut own)
            }
            Condition::Sealed(body) => self.holds(body, &mut Bindings::default()),
            Condition::Test(subject, test) => {
                self.passes(&self.resolve(subject, bindings), test, bindings)
            }
        };
        if holds { then(bindings) } else { ControlFlow::Continue(()) }
    }

    fn solve_all(
        &self,
        parts: &'a [Condition],
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        for (index, part) in parts.iter().enumerate() {
            if has_open_hole(part, bindings) {
                return self.solve(part, bindings, &mut |bindings| {
                    self.solve_all(&parts[index + 1..], bindings, then)
                });
            }
            if !self.holds(part, bindings) {
                return ControlFlow::Continue(());
            }
        }
        then(bindings)
    }

    /// Whether the condition holds with some code around `node` as the match.
    fn holds_around(
        &self,
        node: Node<'a>,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        // An expression is the same as the statement made of it.
        let is_around = |outer: &Node<'a>| !outer.kind().is_list() && outer.unwrapped() != node;
        node.ancestors().skip(1).filter(is_around).filter_map(Site::of).any(|site| {
            let scene = self.at(&site);
            // All scenes of one match draw on one budget.
            scene.choices.set(self.choices.get());
            let holds = scene.holds(condition, bindings);
            self.choices.set(scene.choices.get());
            holds
        })
    }

    /// Spends one choice, if any is left.
    fn choose(&self) -> Option<()> {
        self.choices.set(self.choices.get() + 1);
        (!self.gave_up()).then_some(())
    }

    fn choices_for(&self, test: &Condition) -> Vec<Binding<'a>> {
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

    /// A surrounding that is not there is an empty run.
    fn resolve(&self, subject: &Subject, bindings: &Bindings<'a>) -> Binding<'a> {
        let Site { parent, slots } = self.site.clone();
        let (first, last) = (self.site.first(), self.site.nodes().next_back().unwrap_or(parent));
        let node = match subject {
            Subject::Hole(name) => {
                return bindings.get(name).cloned().unwrap_or(Binding::Run(parent, 0..0));
            }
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

    fn passes(&self, subject: &Binding<'a>, test: &Test, bindings: &mut Bindings<'a>) -> bool {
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
            Test::Equals(other) => subject.is_same(&self.resolve(other, bindings)),
            Test::Related(relation, other) => relations::are_related(
                subject,
                *relation,
                &self.resolve(other, bindings),
                self.file,
            ),
            Test::Measured(measure, comparison, number) => {
                measures::measure(subject, *measure, self.file)
                    .is_some_and(|found| measures::compare(found, *comparison, *number))
            }
            Test::In(pool) => {
                self.pool(*pool).iter().any(|&name| subject.is_same(&Binding::Node(name)))
            }
            Test::Names(names) => self.meanings(subject).iter().any(|it| names.contains(it)),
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
}

/// Lets ``statement matches `if $c:` `` see the clause line that a statement begins with.
fn first_clause(statement: Node<'_>) -> Option<Node<'_>> {
    matches!(statement.kind(), Kind::If | Kind::For | Kind::While | Kind::Try)
        .then(|| statement.first_clause())
}

/// The hole that a test binds, if it is not bound yet.
fn open_hole<'c>(test: &'c Condition, bindings: &Bindings<'_>) -> Option<&'c str> {
    match test {
        Condition::Test(Subject::Hole(hole), Test::In(_) | Test::Names(_)) => {
            bindings.get(hole).is_none().then_some(hole)
        }
        _ => None,
    }
}

fn has_open_hole(condition: &Condition, bindings: &Bindings<'_>) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().any(|part| has_open_hole(part, bindings))
        }
        _ => open_hole(condition, bindings).is_some(),
    }
}
