//! Which words of a fix a specific operator may spell.

use std::cell::RefCell;

use mbhmpi_python::term::Term;
use mbhmpi_python::{Field, Kind, Node, NodeId, dice, is_builtin_name};
use rustc_hash::FxHashMap;

use crate::names::{Names, is_callee, is_current, is_prose};
use crate::placeholder::is_placeholder;

/// A longer string is never spelled.
const MAX_QUOTED_LENGTH: usize = 200;
/// Two strings that share this much are two versions of one.
const MIN_LIKENESS: f64 = 0.5;

/// The names of both versions of a function. `own` is the version that patterns match.
pub(super) struct Vocabulary<'n, 't> {
    pub(super) own: &'n Names<'n, 't>,
    pub(super) other: &'n Names<'n, 't>,
    /// How each variable of a function is told from its others, which is slow to work out.
    pub(super) usages: RefCell<FxHashMap<(NodeId, &'t str), Option<Term>>>,
}

impl<'n, 't> Vocabulary<'n, 't> {
    pub(super) fn new(own: &'n Names<'n, 't>, other: &'n Names<'n, 't>) -> Self {
        Self { own, other, usages: RefCell::default() }
    }

    fn version_of(&self, node: Node<'t>) -> &Names<'_, 't> {
        if std::ptr::eq(node.tree(), self.own.unit.tree()) { self.own } else { self.other }
    }

    /// Whether this is a name that either version of the function binds, other than `self`.
    pub(super) fn is_variable(&self, name: Node<'t>) -> bool {
        let label = name.label();
        name.kind() == Kind::Name
            && !is_self(name)
            && (self.own.has_variable(label) || self.other.has_variable(label))
            && self.version_of(name).model.symbol(name).is_some()
    }

    /// Whether this is a name that other functions use too: an import, a builtin, a function, a
    /// class or a constant, perhaps with attributes after it.
    pub(super) fn is_global(&self, node: Node<'t>) -> bool {
        let head = std::iter::successors(Some(node), |it| {
            (it.kind() == Kind::Attribute).then(|| it.receiver())
        });
        let head = head.last().unwrap_or(node);
        let label = head.label();
        head.kind() == Kind::Name
            && !is_self(head)
            && !self.is_variable(head)
            && is_current(label)
            && (is_callee(head)
                || is_builtin_name(label)
                || label.trim_start_matches('_').starts_with(char::is_uppercase)
                || self.import_of(head).is_some())
    }

    /// Whether this is a name that its module assigns, and that other modules therefore lack.
    pub(super) fn is_module_variable(&self, name: Node<'t>) -> bool {
        let symbol = self.version_of(name).model.symbol(name).filter(|_| !self.is_variable(name));
        symbol.is_some_and(|it| it.is_global() && it.first_assignment().is_some())
    }

    /// Whether this reads a variable that nothing binds. Functions and classes cannot be judged,
    /// as the excerpt of a file lacks their definitions.
    pub(super) fn is_undefined(&self, name: Node<'t>) -> bool {
        name.kind() == Kind::Name
            && name.is_value()
            && !self.is_global(name)
            && !self.version_of(name).model.is_defined(name.label(), name)
    }

    /// The full name of what an import binds `name` to.
    pub(super) fn import_of(&self, name: Node<'t>) -> Option<String> {
        Some(self.version_of(name).model.symbol(name)?.imports().next()?.meaning)
    }

    /// Whether this code only words a report for a person: a log line, or an error's message.
    pub(super) fn is_report(&self, node: Node<'t>) -> bool {
        let model = self.version_of(node).model;
        let mut around = node.ancestors().take_while(|it| !it.kind().holds_lines());
        model.only_logs(node)
            || around.any(|holder| {
                let raised =
                    holder.holder_as(Field::Arguments).filter(|it| it.is(Field::Exception));
                let is_message = holder.is(Field::Message) || raised.is_some() && has_prose(holder);
                is_message || model.logging(holder.unwrapped()).is_some()
            })
    }
}

pub(super) fn is_self(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && matches!(node.label(), "self" | "cls")
}

pub(super) fn is_text(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::Text)
}

/// Whether some string in `node` is made of several words.
pub(super) fn has_prose(node: Node<'_>) -> bool {
    node.descendants().any(|it| is_text(it) && is_prose(it.label()))
}

/// Whether a string that is itself the mistake may be spelled.
pub(super) fn may_quote(string: Node<'_>) -> bool {
    string.label().len() <= MAX_QUOTED_LENGTH && !is_placeholder(string)
}

/// Whether one string is a corrected version of the other.
pub(super) fn are_alike(one: &str, other: &str) -> bool {
    let pairs = |text: &str| {
        let mut pairs = Vec::from_iter(text.as_bytes().windows(2).map(|pair| [pair[0], pair[1]]));
        pairs.sort_unstable();
        pairs
    };
    dice(&pairs(one), &pairs(other)) >= MIN_LIKENESS
}
