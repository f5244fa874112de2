//! What the words of an edit are: variables, names that other code shares, or messages.

use std::cell::RefCell;

use mbhmpi_python::{Field, Kind, Node, NodeId, dice, is_builtin_name};
use rustc_hash::FxHashMap;

use super::rewrite::Usage;
use crate::diff::Edit;
use crate::names::{Names, is_callee, is_current, is_prose};
use crate::placeholder::is_placeholder;

/// A longer string is never spelled.
const MAX_QUOTED_LENGTH: usize = 200;
/// Two strings that share this much are two versions of one.
const MIN_LIKENESS: f64 = 0.5;

/// The names of both versions of a function. `own` is the version that patterns match.
pub(crate) struct Vocabulary<'n, 't> {
    pub(crate) own: &'n Names<'n, 't>,
    pub(crate) other: &'n Names<'n, 't>,
    /// How each variable of a function is told from its others, which is slow to work out.
    pub(super) usages: RefCell<FxHashMap<(NodeId, &'t str), Usage>>,
}

impl<'n, 't> Vocabulary<'n, 't> {
    pub(crate) fn new(own: &'n Names<'n, 't>, other: &'n Names<'n, 't>) -> Self {
        Self { own, other, usages: RefCell::default() }
    }

    fn version_of(&self, node: Node<'t>) -> &Names<'_, 't> {
        if std::ptr::eq(node.tree(), self.own.unit.tree()) { self.own } else { self.other }
    }

    /// Whether this is a name that either version of the function binds, other than `self`.
    pub(crate) fn is_variable(&self, name: Node<'t>) -> bool {
        let label = name.label();
        name.kind() == Kind::Name
            && !is_self(name)
            && (self.own.has_variable(label) || self.other.has_variable(label))
            && self.version_of(name).model.symbol(name).is_some()
    }

    /// Whether this is a name that other functions use too: an import, a builtin, a function, a
    /// class or a constant, perhaps with attributes after it.
    pub(super) fn is_global(&self, node: Node<'t>) -> bool {
        let head = std::iter::successors(Some(node), |outer| {
            (outer.kind() == Kind::Attribute).then(|| outer.receiver())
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

    /// Whether this reads a variable that nothing binds. Functions and classes cannot be judged,
    /// as the excerpt of a file lacks their definitions.
    pub(crate) fn is_undefined(&self, name: Node<'t>) -> bool {
        name.kind() == Kind::Name
            && name.is_value()
            && !self.is_global(name)
            && !self.version_of(name).model.is_defined(name.label(), name)
    }

    /// The full name of what an import binds `name` to.
    pub(crate) fn import_of(&self, name: Node<'t>) -> Option<String> {
        Some(self.version_of(name).model.symbol(name)?.imports().next()?.meaning)
    }

    /// Whether `edits` only change a log line or the words of a message.
    pub(crate) fn are_wording(&self, edits: &[&Edit<'t>]) -> bool {
        let is_prose =
            |node: Node<'t>| (is_text(node) || node.kind() == Kind::FString) && has_prose(node);
        edits
            .iter()
            .flat_map(|edit| edit.nodes())
            .all(|node| self.is_report(node) || is_prose(node))
    }

    /// Whether this code only words a report for a person: a log line, or an error's message.
    fn is_report(&self, node: Node<'t>) -> bool {
        let model = self.version_of(node).model;
        let mut around = node.ancestors().take_while(|outer| !outer.kind().holds_lines());
        model.only_logs(node)
            || around.any(|holder| {
                let raised =
                    holder.holder_as(Field::Arguments).filter(|call| call.is(Field::Exception));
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
fn has_prose(node: Node<'_>) -> bool {
    node.descendants().any(|part| is_text(part) && is_prose(part.label()))
}

/// Whether a string that is itself the mistake may be spelled.
pub(super) fn may_quote(string: Node<'_>) -> bool {
    string.label().len() <= MAX_QUOTED_LENGTH && !is_placeholder(string)
}

/// Whether one string is a corrected version of the other.
pub(super) fn are_alike(one: &str, other: &str) -> bool {
    let pairs = |text: &str| {
        let mut pairs: Vec<_> = text.as_bytes().windows(2).map(|pair| [pair[0], pair[1]]).collect();
        pairs.sort_unstable();
        pairs
    };
    dice(&pairs(one), &pairs(other)) >= MIN_LIKENESS
}
