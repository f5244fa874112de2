//! The function of the project that a call reaches, and which parameter each argument fills.
//!
//! There are no types, so a method is found only through `self`, `cls`, `super()`, its class, or a
//! variable that holds nothing but a new instance.

use std::sync::Arc;

use super::definition::{Class, Definition, Parameter, Signature, has_decorator};
use super::{Model, Modules};
use crate::{Kind, Node};

/// How many names and base classes one question may follow.
const MAX_STEPS: usize = 64;
/// Bases that define no method which a project would call.
const PLAIN_BASES: [&str; 4] = ["object", "abc.ABC", "typing.Generic", "typing.Protocol"];

/// A function as its caller sees it.
pub struct Callee {
    signature: Arc<Signature>,
    /// Whether Python fills the first parameter, as `self` or `cls`.
    is_bound: bool,
}

impl Callee {
    /// `function` is what stands before a call's parentheses. A class gives its `__init__`.
    pub fn of<'t>(function: Node<'t>, model: &Model<'t>, modules: &Modules) -> Option<Self> {
        let mut search = Search { model, modules, steps: MAX_STEPS };
        let called = match search.expression(function)? {
            Object::Class(class)
                if class.is_decorated && !class.members.contains_key("__init__") =>
            {
                None
            }
            Object::Class(class) => search.member(Object::Instance(class), "__init__"),
            instance @ Object::Instance(_) => search.member(instance, "__call__"),
            function => Some(function),
        };
        if let Object::Function(callee) = called? { Some(callee) } else { None }
    }

    pub fn is_coroutine(&self) -> bool {
        self.signature.is_coroutine
    }

    /// Whether a call may pass this keyword.
    pub fn accepts(&self, keyword: &str) -> bool {
        self.signature.takes_any_keyword
            || self.parameters().any(|parameter| parameter.by_keyword && parameter.name == keyword)
    }

    /// The parameter that one of a call's arguments fills, unless a `*` before it hides that.
    pub fn parameter_of(&self, argument: Node<'_>) -> Option<&str> {
        let parameter = match argument.kind() {
            Kind::Keyword => {
                self.parameters().find(|own| own.by_keyword && own.name == argument.name().label())
            }
            _ => {
                let mut so_far = argument.parent()?.children().take(argument.slot() + 1);
                so_far.all(|own| !is_unpacked(own)).then_some(())?;
                self.parameters().nth(argument.slot()).filter(|own| own.by_position)
            }
        };
        parameter.map(|parameter| parameter.name.as_str())
    }

    /// Whether there is a parameter of this name, and `call` surely gives it no value.
    pub fn is_omitted(&self, name: &str, call: Node<'_>) -> bool {
        let Some(parameter) = self.parameters().find(|own| own.name == name) else { return false };
        call.arguments().children().all(|argument| match argument.kind() {
            Kind::Starred => !parameter.by_position,
            Kind::DoubleStarred => !parameter.by_keyword,
            _ => self.parameter_of(argument) != Some(name),
        })
    }

    fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let all = &self.signature.parameters;
        all.iter()
            .skip(usize::from(self.is_bound && all.first().is_some_and(|own| own.by_position)))
    }
}

fn is_unpacked(argument: Node<'_>) -> bool {
    matches!(argument.kind(), Kind::Starred | Kind::DoubleStarred)
}

enum Object {
    Function(Callee),
    Class(Arc<Class>),
    Instance(Arc<Class>),
}

struct Search<'m, 't> {
    model: &'m Model<'t>,
    modules: &'m Modules,
    steps: usize,
}

impl<'t> Search<'_, 't> {
    fn expression(&mut self, node: Node<'t>) -> Option<Object> {
        self.steps = self.steps.checked_sub(1)?;
        let imported = || {
            let head = node.descendants().find(|part| part.kind() != Kind::Attribute)?;
            let symbol = self.model.symbol(head)?;
            let is_imported = symbol.bindings.is_empty() || symbol.imports().next().is_some();
            is_imported.then(|| self.model.qualified_names(node))
        };
        if let Some(names) = imported() {
            return names.iter().find_map(|name| self.in_project(name));
        }
        match node.kind() {
            Kind::Attribute => {
                let holder = self.expression(node.receiver())?;
                self.member(holder, node.name().label())
            }
            Kind::Call if node.callee().label() == "super" => {
                let class = Class::of(class_of(node.function()?)?, self.model);
                Some(Object::Instance(Class { members: Default::default(), ..class }.into()))
            }
            Kind::Call => match self.expression(node.callee())? {
                Object::Class(class) => Some(Object::Instance(class)),
                _ => None,
            },
            Kind::Name => self.variable(node),
            _ => None,
        }
    }

    fn variable(&mut self, name: Node<'t>) -> Option<Object> {
        let symbol = self.model.symbol(name)?;
        if let Some(parameter) = symbol.parameter() {
            let is_receiver = parameter.slot() == 0 && !has_decorator(symbol.owner, "staticmethod");
            let class =
                Class::of(class_of(symbol.owner).filter(|_| is_receiver)?, self.model).into();
            let is_class = has_decorator(symbol.owner, "classmethod");
            return Some(if is_class { Object::Class(class) } else { Object::Instance(class) });
        }
        match self.model.values(name)[..] {
            [only] if only != name => self.expression(only),
            _ => self.defined(Definition::of(symbol, self.model)),
        }
    }

    fn defined(&mut self, definition: Definition) -> Option<Object> {
        match definition {
            Definition::Function(signature) => {
                Some(Object::Function(Callee { signature, is_bound: false }))
            }
            Definition::Class(class) => Some(Object::Class(class)),
            Definition::Alias(name) => self.named(&name),
            Definition::Unknown => None,
        }
    }

    /// What has a full name, in this file or in another.
    fn named(&mut self, name: &str) -> Option<Object> {
        self.steps = self.steps.checked_sub(1)?;
        let root = self.model.root;
        let own = match root.tree().module_name() {
            Some(module) => {
                name.strip_prefix(module.as_str()).and_then(|rest| rest.strip_prefix('.'))
            }
            None => Some(name),
        };
        match own.and_then(|own| self.model.lookup(own, root)) {
            Some(symbol) => self.defined(Definition::of(symbol, self.model)),
            None => self.in_project(name),
        }
    }

    fn in_project(&mut self, name: &str) -> Option<Object> {
        let found = self.modules.resolve(name, self.model.root.tree())?;
        let start = self.defined(found.definition)?;
        found.rest.iter().try_fold(start, |holder, name| self.member(holder, name))
    }

    fn member(&mut self, holder: Object, name: &str) -> Option<Object> {
        let (Object::Class(class) | Object::Instance(class)) = &holder else { return None };
        match self.inherited(class, name)?? {
            Definition::Function(signature) => {
                let is_bound = signature.is_of_class
                    || !signature.is_static && matches!(holder, Object::Instance(_));
                Some(Object::Function(Callee { signature, is_bound }))
            }
            other => self.defined(other),
        }
    }

    /// `None` if a base is unknown, and `Some(None)` if no class defines the name.
    fn inherited(&mut self, class: &Class, name: &str) -> Option<Option<Definition>> {
        if let Some(definition) = class.members.get(name) {
            return Some(Some(definition.clone()));
        }
        for base in class.bases.iter().filter(|base| !PLAIN_BASES.contains(&base.as_str())) {
            let Object::Class(base) = self.named(base)? else { return None };
            if let Some(definition) = self.inherited(&base, name)? {
                return Some(Some(definition));
            }
        }
        Some(None)
    }
}

/// The class of which `function` is a method.
fn class_of(function: Node<'_>) -> Option<Node<'_>> {
    let holder = function.ancestors().skip(1).find(|node| node.defined_name().is_some());
    holder.filter(|holder| function.kind() == Kind::Def && holder.kind() == Kind::Class)
}
