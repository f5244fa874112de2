//! One edit of a fix, read forwards.

use mbhmpi_python::{Field, Kind, Model, Node, Site};
use rustc_hash::FxHashSet;

use super::example::Versions;
use crate::diff;

/// An edit of more nodes is new work or a rewrite, which has no twins.
const MAX_NODES: usize = 300;
/// Smaller code, such as `self.x`, is the same in two places by chance.
const MIN_TELLING_NODES: usize = 4;

/// One file of the fix, with what its names mean.
pub(super) struct Subject<'e> {
    pub(super) versions: &'e Versions,
    pub(super) buggy: Model<'e>,
    pub(super) fixed: Model<'e>,
}

impl<'e> Subject<'e> {
    pub(super) fn of(versions: &'e Versions) -> Self {
        let (buggy, fixed) = (Model::of(versions.buggy.tree()), Model::of(versions.fixed.tree()));
        Self { versions, buggy, fixed }
    }
}

/// It holds all that it needs of its [`Subject`], so that threads can share it.
pub(super) struct Lesson<'e> {
    pub(super) versions: &'e Versions,
    /// The buggy code, or the gap where code was lacking.
    pub(super) old: Site<'e>,
    /// What the fix put there.
    pub(super) new: Vec<Node<'e>>,
    /// The largest parts of the new code that the old code has too.
    pub(super) kept: Vec<Node<'e>>,
    /// The names of the variables of the function, before and after the fix.
    variables: FxHashSet<&'e str>,
    /// The new code's other names that the file has to provide.
    pub(super) globals: Vec<Global<'e>>,
}

pub(super) struct Global<'e> {
    pub(super) name: &'e str,
    /// The statement that would bring it into another file.
    pub(super) import: Option<String>,
    /// A commit may use a name that it forgot to define, and a twin's fix then does no worse.
    pub(super) is_defined: bool,
}

impl<'e> Lesson<'e> {
    pub(super) fn all_of(subject: &Subject<'e>) -> Vec<Self> {
        let Versions { buggy, fixed, .. } = subject.versions;
        // The miner reads a fix backwards, so its two sides change places here.
        let edits = diff::edits(buggy.tree().root(), fixed.tree().root());
        let lessons = edits.into_iter().filter_map(|edit| {
            let (old, new) = (Site { parent: edit.parent, slots: edit.slots }, edit.buggy);
            let nodes = || old.nodes().chain(new.iter().copied());
            let is_small = nodes().map(Node::size).sum::<usize>() <= MAX_NODES;
            let defines = nodes().any(|node| node.defined_name().is_some());
            (is_small && !defines).then(|| Self::new(subject, old, new))
        });
        lessons.collect()
    }

    fn new(subject: &Subject<'e>, old: Site<'e>, new: Vec<Node<'e>>) -> Self {
        let parts = old.nodes().flat_map(Node::descendants).filter(|&node| can_be_kept(node));
        let parts: FxHashSet<_> = parts.map(Node::hash).collect();
        let is_kept = |node: Node<'_>| can_be_kept(node) && parts.contains(&node.hash());
        let mut kept: Vec<Node<'e>> = Vec::new();
        for node in new.iter().flat_map(|root| root.descendants()) {
            if is_kept(node) && !kept.last().is_some_and(|last| last.contains(node)) {
                kept.push(node);
            }
        }
        let around = |node: Node<'e>| node.outermost_function().unwrap_or(node.line());
        let variables_in = |model: &Model<'e>, node: Node<'e>| {
            let is_variable = |&name: &Node<'e>| {
                model.symbol(name).is_some_and(|symbol| {
                    symbol.is_function_variable() && symbol.imports().next().is_none()
                }) && !matches!(name.label(), "self" | "cls")
            };
            Vec::from_iter(around(node).descendants().filter(is_variable).map(Node::label))
        };
        let mut variables = FxHashSet::from_iter(variables_in(&subject.buggy, old.first()));
        variables.extend(new.first().into_iter().flat_map(|&it| variables_in(&subject.fixed, it)));
        let mut lesson =
            Self { versions: subject.versions, old, new, kept, variables, globals: Vec::new() };
        let is_global = |&name: &Node<'e>| {
            name.kind() == Kind::Name && name.is_value() && !lesson.is_variable(name)
        };
        let globals = lesson.added().filter(is_global).map(|name| Global::of(name, &subject.fixed));
        lesson.globals = globals.collect();
        lesson
    }

    /// Whether a node of the buggy or the fixed code is a variable, which a twin may call otherwise.
    pub(super) fn is_variable(&self, node: Node<'_>) -> bool {
        is_identifier(node) && self.variables.contains(node.label())
    }

    /// Whether a node of the old code lives on in the new.
    pub(super) fn keeps(&self, old: Node<'_>) -> bool {
        can_be_kept(old) && self.kept.iter().any(|kept| kept.hash() == old.hash())
    }

    /// The nodes of the new code that the old code did not have.
    pub(super) fn added(&self) -> impl Iterator<Item = Node<'e>> {
        let nodes = self.new.iter().flat_map(|root| root.descendants());
        nodes.filter(|&node| !node.is_absent() && !self.kept.iter().any(|kept| kept.contains(node)))
    }

    /// The nodes of the old code that the new code does not have.
    pub(super) fn removed(&self) -> impl Iterator<Item = Node<'e>> {
        let roots = self.old.nodes().filter(|&root| !self.keeps(root));
        roots.flat_map(|root| root.walk(|node| !self.keeps(node))).filter(|&node| !self.keeps(node))
    }

    /// Whether the edit takes nothing away, but puts code around the old.
    pub(super) fn is_wrapping(&self) -> bool {
        !self.old.slots.is_empty()
            && self.old.nodes().all(|node| self.keeps(node.unwrapped()) || self.keeps(node))
    }

    pub(super) fn takes_away(&self) -> bool {
        !self.old.slots.is_empty() && !self.is_wrapping()
    }

    /// Whether a site is the very code that the edit changed, and that is more than a word or two.
    pub(super) fn is_about_code_of(&self, site: &Site<'_>) -> bool {
        self.old.nodes().map(Node::size).sum::<usize>() >= MIN_TELLING_NODES
            && self.old.nodes().map(Node::hash).eq(site.nodes().map(Node::hash))
    }

    /// Whether a site of the fixed function lies in the code that the edit put there.
    pub(super) fn has_written(&self, site: &Site<'_>) -> bool {
        let mut around = site.nodes().chain(site.parent.ancestors());
        around.any(|node| self.new.iter().any(|new| new.hash() == node.hash()))
    }

    /// Whether the edit only adds or changes the annotation of an assignment.
    pub(super) fn only_annotates(&self) -> bool {
        let ([new], 1) = (&self.new[..], self.old.slots.len()) else { return false };
        let value = |node: Node<'_>| node.get(Field::Value).map(Node::hash);
        [self.old.first(), *new].iter().any(|it| it.kind() == Kind::AnnAssign)
            && value(self.old.first()) == value(*new)
    }

    /// Whether the fix made both edits in one function.
    pub(super) fn is_beside(&self, other: &Self) -> bool {
        let home = |it: &Self| it.old.parent.function().unwrap_or(it.old.first().line());
        home(self) == home(other)
    }

    /// Equal for edits that make the same change in different places.
    pub(super) fn change(&self) -> Vec<(Kind, &'e str)> {
        let nodes = self.removed().chain(self.added());
        let words = nodes.map(|it| (it.kind(), if self.is_variable(it) { "" } else { it.label() }));
        words.chain([(self.old.parent.kind(), "")]).collect()
    }
}

impl<'e> Global<'e> {
    fn of(name: Node<'e>, model: &Model<'e>) -> Self {
        let symbol = model.symbol(name).filter(|symbol| !symbol.bindings.is_empty());
        let import = match symbol.map(|symbol| (symbol.imports().next(), symbol.is_global())) {
            Some((Some(import), _)) if import.alias.line().kind() == Kind::Import => {
                Some(format!("import {}", import.alias.text()))
            }
            Some((Some(import), _)) => {
                let module = import.path.rsplit_once('.').filter(|_| !import.path.starts_with('.'));
                module.map(|(module, _)| format!("from {module} import {}", import.alias.text()))
            }
            Some((None, true)) => {
                let module = name.tree().module_name();
                module.map(|module| format!("from {} import {}", module.as_str(), name.label()))
            }
            _ => None,
        };
        Self { name: name.label(), import, is_defined: model.is_defined(name.label(), name) }
    }
}

/// A name that is read or bound, and not that of an attribute or a keyword.
pub(super) fn is_identifier(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && (node.is_value() || node.is_target())
}

/// Whether a hole can stand for the node.
pub(super) fn can_be_kept(node: Node<'_>) -> bool {
    node.kind().is_statement()
        || node.kind().is_expression() && (node.is_value() || node.is_target())
}
