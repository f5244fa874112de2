//! What other files can know of a function or a class, without its tree.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Model, Symbol};
use crate::{Kind, Node};

/// Decorators that leave a function's parameters as they are. Any other may change them.
#[rustfmt::skip]
const TRANSPARENT: [&str; 11] = [
    "abstractmethod", "asynccontextmanager", "cache", "classmethod", "contextmanager", "deprecated",
    "final", "lru_cache", "override", "staticmethod", "wraps",
];

#[derive(Clone, Debug)]
pub(super) enum Definition {
    Function(Arc<Signature>),
    Class(Arc<Class>),
    /// Another name for what has this full name, as an import makes.
    Alias(String),
    Unknown,
}

#[derive(Debug)]
pub(super) struct Class {
    pub(super) members: FxHashMap<String, Definition>,
    /// The full name of each base. One that has none is empty.
    pub(super) bases: Vec<String>,
    /// A decorator such as `dataclass` may add an `__init__`.
    pub(super) is_decorated: bool,
}

#[derive(Debug, Default)]
pub(super) struct Signature {
    pub(super) parameters: Vec<Parameter>,
    pub(super) takes_any_keyword: bool,
    /// Whether a call gives something that must be awaited.
    pub(super) is_coroutine: bool,
    pub(super) is_static: bool,
    pub(super) is_of_class: bool,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) by_position: bool,
    pub(super) by_keyword: bool,
}

impl Definition {
    pub(super) fn of<'t>(symbol: &Symbol<'t>, model: &Model<'t>) -> Self {
        if let Some(import) = symbol.imports().next() {
            return Self::Alias(import.meaning);
        }
        let binders = symbol.bindings.iter().filter_map(|name| name.parent());
        let binders: Vec<_> = binders.filter(|&binder| !binder.is_overload()).collect();
        match binders[..] {
            [only] if only.kind() == Kind::Def => {
                Signature::of(only).map_or(Self::Unknown, |own| Self::Function(own.into()))
            }
            [only] if only.kind() == Kind::Class => Self::Class(Class::of(only, model).into()),
            [only] if only.kind() == Kind::Assign && symbol.is_global() => model
                .qualified_names(only.value())
                .into_iter()
                .next()
                .map_or(Self::Unknown, Self::Alias),
            _ => Self::Unknown,
        }
    }

    /// The names that a module or a class binds.
    pub(super) fn all_in<'t>(holder: Node<'t>, model: &Model<'t>) -> FxHashMap<String, Self> {
        let symbols = model.symbols_of(holder).into_iter();
        symbols
            .map(|symbol| (symbol.bindings[0].label().to_owned(), Self::of(symbol, model)))
            .collect()
    }
}

impl Class {
    pub(super) fn of<'t>(class: Node<'t>, model: &Model<'t>) -> Self {
        let bases = class.arguments().children().filter(|base| base.kind() != Kind::Keyword);
        let name = |base: Node<'t>| {
            let plain = if base.kind() == Kind::Subscript { base.receiver() } else { base };
            model.qualified_names(plain).into_iter().next().unwrap_or_default()
        };
        Self {
            members: Definition::all_in(class, model),
            bases: bases.map(name).collect(),
            is_decorated: class.decorators().try_child(0).is_some(),
        }
    }
}

impl Signature {
    fn of(function: Node<'_>) -> Option<Self> {
        decorators(function).all(|name| TRANSPARENT.contains(&name)).then_some(())?;
        let own_code =
            function.body().walk(|node| !matches!(node.kind(), Kind::Def | Kind::Lambda));
        let mut signature = Self {
            is_coroutine: function.is_async()
                && !own_code.into_iter().any(|node| node.kind() == Kind::Yield),
            is_static: has_decorator(function, "staticmethod"),
            is_of_class: has_decorator(function, "classmethod"),
            ..Self::default()
        };
        let mut by_position = true;
        for parameter in function.parameters().children() {
            let name = if parameter.kind() == Kind::Marker { parameter } else { parameter.name() };
            match name.kind() {
                Kind::Marker if name.label() == "/" => {
                    signature.parameters.iter_mut().for_each(|earlier| earlier.by_keyword = false);
                }
                Kind::Marker | Kind::Starred => by_position = false,
                Kind::DoubleStarred => signature.takes_any_keyword = true,
                _ => {
                    let name = name.label().to_owned();
                    signature.parameters.push(Parameter { name, by_position, by_keyword: true });
                }
            }
        }
        Some(signature)
    }
}

pub(super) fn has_decorator(definition: Node<'_>, name: &str) -> bool {
    definition.defined_name().is_some() && decorators(definition).any(|own| own == name)
}

/// The last word of each decorator's name.
fn decorators<'t>(definition: Node<'t>) -> impl Iterator<Item = &'t str> {
    definition.decorators().children().map(Node::value).map(|decorator| {
        let name = if decorator.kind() == Kind::Call { decorator.callee() } else { decorator };
        if name.kind() == Kind::Attribute { name.name().label() } else { name.label() }
    })
}
