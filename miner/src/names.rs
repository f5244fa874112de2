//! Tells the words that a pattern may spell from those that only one author would choose.
//!
//! `strip`, `timeout=` and `KeyError` say what a mistake is about. A variable's name or a message
//! says nothing, and would tie the pattern to one place.

use mbhmpi_python::{Field, Kind, Model, Node};
use rustc_hash::FxHashSet;

use crate::placeholder::is_placeholder;

const BUILT_IN_TYPES: [&str; 11] =
    ["bool", "bytes", "dict", "float", "frozenset", "int", "list", "object", "set", "str", "tuple"];
/// Methods of the built-in types, which say nothing of a project even if its classes have them too.
#[rustfmt::skip]
const BUILT_IN_METHODS: [&str; 42] = [
    "add", "append", "args", "clear", "copy", "count", "decode", "discard", "encode", "endswith",
    "extend", "find", "format", "get", "index", "insert", "items", "join", "keys", "lower",
    "lstrip", "partition", "pop", "popitem", "popleft", "remove", "replace", "reverse", "rfind",
    "rpartition", "rsplit", "rstrip", "setdefault", "sort", "split", "splitlines", "startswith",
    "strip", "title", "update", "upper", "values",
];
/// Names that are gone. A port is no mistake that anyone will make again.
const PYTHON_2: [&str; 9] = [
    "basestring",
    "has_key",
    "iteritems",
    "iterkeys",
    "itervalues",
    "long",
    "unichr",
    "unicode",
    "xrange",
];
/// Long enough for a mode, a separator or a codec; too short for a message.
const MAX_STRING_LENGTH: usize = 8;
const MAX_NUMBER_LENGTH: usize = 5;

/// The names around an edit, in one version of its file.
pub(crate) struct Names<'m, 't> {
    pub(crate) model: &'m Model<'t>,
    pub(crate) unit: Node<'t>,
    /// The names that the file's `import` statements bind, as against its `from` statements.
    modules: FxHashSet<&'t str>,
    /// The variables of the unit and of the functions in it.
    variables: FxHashSet<&'t str>,
    /// The attributes that the unit uses.
    attributes: FxHashSet<&'t str>,
}

impl<'m, 't> Names<'m, 't> {
    /// For edits in `unit`, a function or a module of the file of `model`.
    pub(crate) fn of(model: &'m Model<'t>, unit: Node<'t>) -> Self {
        let modules = model.imports().filter(|import| import.alias.line().kind() == Kind::Import);
        let own = model.symbols().iter().filter(|symbol| unit.contains(symbol.owner));
        let attributes = unit.descendants().filter(|node| node.kind() == Kind::Attribute);
        Self {
            model,
            unit,
            modules: modules.map(|import| import.bound).collect(),
            variables: own
                .filter_map(|symbol| symbol.first_assignment())
                .map(Node::label)
                .collect(),
            attributes: attributes.map(|node| node.name().label()).collect(),
        }
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.variables.contains(name)
    }

    pub(crate) fn is_local(&self, name: Node<'_>) -> bool {
        name.kind() == Kind::Name && name.is_value() && self.has_variable(name.label())
    }

    pub(crate) fn has_attribute(&self, name: Node<'_>) -> bool {
        self.attributes.contains(name.label())
    }

    /// Whether a family's pattern may spell this leaf.
    pub(crate) fn may_spell(&self, leaf: Node<'_>) -> bool {
        let label = leaf.label();
        match leaf.kind() {
            _ if is_placeholder(leaf) => false,
            Kind::Name => is_current(label) && self.is_public(leaf),
            Kind::Str | Kind::Bytes => {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || " -_.,:;/*=\n".contains(c);
                label.len() <= MAX_STRING_LENGTH && label.chars().all(is_plain)
            }
            Kind::Int | Kind::Float => label.len() <= MAX_NUMBER_LENGTH,
            Kind::Text => false,
            _ => true,
        }
    }

    /// Whether a pattern may spell a leaf that is itself the mistake, as `.text` is in place of `.content`.
    pub(crate) fn may_contrast(&self, leaf: Node<'_>) -> bool {
        let label = leaf.label();
        let is_constant =
            leaf.is_value() && !label.contains(char::is_lowercase) && !self.is_local(leaf);
        let is_public =
            leaf.kind() == Kind::Name && label.starts_with(|c: char| c.is_ascii_alphabetic());
        self.may_spell(leaf)
            || is_public && is_current(label) && (is_attribute_name(leaf) || is_constant)
    }

    fn is_public(&self, name: Node<'_>) -> bool {
        let label = name.label();
        match name.holder_as(Field::Name).map(|holder| (holder.kind(), holder)) {
            Some((Kind::Keyword, _)) => true,
            Some((Kind::Attribute, holder)) => is_callee(holder) || self.is_in_module(holder),
            _ if label == "self" => true,
            _ if !name.is_value() || self.has_variable(label) => false,
            _ => {
                let is_class =
                    label.starts_with(char::is_uppercase) && label.contains(char::is_lowercase);
                is_callee(name)
                    || is_class
                    || BUILT_IN_TYPES.contains(&label)
                    || self.modules.contains(label)
            }
        }
    }

    fn is_in_module(&self, attribute: Node<'_>) -> bool {
        let receiver = attribute.receiver();
        self.modules.contains(receiver.label()) && !self.is_local(receiver)
    }
}

pub(crate) fn is_current(name: &str) -> bool {
    name.is_ascii() && !PYTHON_2.contains(&name)
}

pub(crate) fn is_built_in_method(name: &str) -> bool {
    BUILT_IN_METHODS.contains(&name)
}

pub(crate) fn is_callee(node: Node<'_>) -> bool {
    node.holder_as(Field::Callee).is_some_and(|holder| holder.kind() == Kind::Call)
}

pub(crate) fn is_attribute_name(node: Node<'_>) -> bool {
    node.holder_as(Field::Name).is_some_and(|holder| holder.kind() == Kind::Attribute)
}

/// Whether this is the name in `hasattr(stream, "fileno")` or the like.
pub(crate) fn names_attribute(string: Node<'_>) -> bool {
    let callee = || string.parent()?.holder_as(Field::Arguments)?.get(Field::Callee);
    string.kind() == Kind::Str
        && string.slot() == 1
        && callee().is_some_and(|name| matches!(name.label(), "getattr" | "hasattr" | "setattr"))
        && string.label().chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Whether a string is made of several words.
pub(crate) fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.chars().filter(char::is_ascii_alphabetic).count() > 1;
    text.split(' ').filter(is_word).count() > 1
}
