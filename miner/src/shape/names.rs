//! Tells the words that a pattern may spell from those that only one author would choose.
//!
//! `strip`, `timeout=` and `KeyError` say what a mistake is about. A variable's name or a message
//! says nothing, and would copy the mined source.

use mbhmpi_python::{Kind, Node};
use rustc_hash::FxHashSet;

const BUILT_IN_TYPES: [&str; 11] =
    ["bool", "bytes", "dict", "float", "frozenset", "int", "list", "object", "set", "str", "tuple"];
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
/// Long enough for a mode, a separator or a codec; too short for a message or a secret.
const MAX_STRING_LENGTH: usize = 8;
const MAX_NUMBER_LENGTH: usize = 5;

/// The names around an edit.
pub(crate) struct Names<'t> {
    /// The modules that the file imports.
    modules: FxHashSet<&'t str>,
    locals: FxHashSet<&'t str>,
    /// The attributes that the function uses.
    attributes: FxHashSet<&'t str>,
}

impl<'t> Names<'t> {
    /// For edits in `unit`, a function or a module.
    pub(crate) fn of(unit: Node<'t>) -> Self {
        let imports = unit.tree().root().children().filter(|node| node.kind() == Kind::Import);
        let aliases = imports.flat_map(|import| import.child(0).children());
        let modules = aliases.filter_map(|alias| alias.child(0).label().split('.').next());
        let attributes = unit.descendants().filter(|node| node.kind() == Kind::Attribute);
        let is_variable = |node: &Node<'_>| {
            let binder = node.parent().map(Node::kind);
            node.is_target() && !matches!(binder, Some(Kind::Alias | Kind::Def | Kind::Class))
        };
        Self {
            modules: modules.collect(),
            locals: unit.descendants().filter(is_variable).map(Node::label).collect(),
            attributes: attributes.map(|node| node.child(1).label()).collect(),
        }
    }

    pub(super) fn is_local(&self, name: Node<'_>) -> bool {
        name.kind() == Kind::Name && name.is_value() && self.locals.contains(name.label())
    }

    pub(super) fn has_attribute(&self, name: Node<'_>) -> bool {
        self.attributes.contains(name.label())
    }

    /// Whether a pattern may spell this leaf.
    pub(crate) fn may_spell(&self, leaf: Node<'_>) -> bool {
        let label = leaf.label();
        match leaf.kind() {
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

    /// The same for a leaf that is itself the mistake, as `.text` is in place of `.content`.
    pub(super) fn may_contrast(&self, leaf: Node<'_>) -> bool {
        let label = leaf.label();
        let is_constant =
            leaf.is_value() && !label.contains(char::is_lowercase) && !self.is_local(leaf);
        let is_public =
            leaf.kind() == Kind::Name && label.starts_with(|c: char| c.is_ascii_alphabetic());
        self.may_spell(leaf)
            || is_public && is_current(label) && (is_attribute_name(leaf) || is_constant)
    }

    fn is_public(&self, name: Node<'_>) -> bool {
        let (label, parent) = (name.label(), name.parent().expect("a name is never the root"));
        match (parent.kind(), name.slot()) {
            (Kind::Keyword, 0) => true,
            (Kind::Attribute, 1) => is_callee(parent) || self.is_in_module(parent),
            _ if label == "self" => true,
            _ if !name.is_value() || self.locals.contains(label) => false,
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
        let receiver = attribute.child(0);
        self.modules.contains(receiver.label()) && !self.is_local(receiver)
    }
}

fn is_current(name: &str) -> bool {
    name.is_ascii() && !PYTHON_2.contains(&name)
}

pub(super) fn is_callee(node: Node<'_>) -> bool {
    node.slot() == 0 && node.parent().is_some_and(|parent| parent.kind() == Kind::Call)
}

pub(super) fn is_attribute_name(node: Node<'_>) -> bool {
    node.slot() == 1 && node.parent().is_some_and(|parent| parent.kind() == Kind::Attribute)
}
