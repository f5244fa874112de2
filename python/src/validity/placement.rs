//! Code that may only stand in a function, a loop, a coroutine or at the top of a module.

use super::{Checked, Excerpt, refuse_if};
use crate::scopes::{holders, scopes};
use crate::{Field, Kind, Node};

const FUTURE_FEATURES: [&str; 10] = [
    "absolute_import",
    "annotations",
    "barry_as_FLUFL",
    "division",
    "generator_stop",
    "generators",
    "nested_scopes",
    "print_function",
    "unicode_literals",
    "with_statement",
];

fn is_coroutine(scope: Node<'_>) -> bool {
    scope.kind() == Kind::Def && scope.is_async()
}

impl<'t> Excerpt<'t> {
    #[inline(always)]
    pub(super) fn check_placement(self, node: Node<'t>) -> Checked {
        let scope = || scopes(self.holders(node)).next();
        if matches!(node.kind(), Kind::Yield | Kind::YieldFrom | Kind::Await | Kind::Walrus) {
            refuse_if(
                is_in_annotation(node),
                node,
                "this cannot stand in an annotation, or in the bases of a generic class",
            )?;
        }
        match node.kind() {
            Kind::Break | Kind::Continue => self.check_jump(
                node,
                &[Kind::ForClause, Kind::WhileClause],
                "this is outside a loop",
            ),
            Kind::Return => self.check_jump(node, &[Kind::Def], "`return` is outside a function"),
            Kind::Yield | Kind::YieldFrom => {
                let in_function =
                    scope().is_some_and(|scope| matches!(scope.kind(), Kind::Def | Kind::Lambda));
                refuse_if(
                    !in_function,
                    node,
                    "`yield` is outside a function, or in a comprehension",
                )?;
                let is_refused =
                    node.kind() == Kind::YieldFrom && scope().is_some_and(is_coroutine);
                refuse_if(is_refused, node, "`yield from` is inside an async function")
            }
            Kind::Await => self.check_await(node),
            Kind::Comprehension if node.is_async() => self.check_await(node.async_marker()),
            Kind::ForClause | Kind::With if node.is_async() => refuse_if(
                !scope().is_some_and(is_coroutine),
                node,
                "this is outside an async function",
            ),
            Kind::Def if is_coroutine(node) => check_async_generator(node),
            Kind::Walrus => self.check_walrus(node),
            Kind::ImportFrom => {
                let is_starred = node.aliases().children().any(|alias| alias.name().label() == "*");
                let is_nested = || scope().is_some_and(|scope| scope.kind() != Kind::Module);
                refuse_if(
                    is_starred && is_nested(),
                    node,
                    "`import *` is only allowed at module level",
                )?;
                check_future_import(node)
            }
            _ => Ok(()),
        }
    }

    /// A jump must find one of `goals` before it leaves its function or an `except*`.
    fn check_jump(self, jump: Node<'t>, goals: &[Kind], message: &str) -> Checked {
        let stops = |holder: &Node<'_>| match holder.kind() {
            Kind::Def | Kind::Class => true,
            Kind::ExceptClause => !holder.marker().is_absent(),
            kind => goals.contains(&kind),
        };
        let stop = self.holders(jump).map(|(holder, _)| holder).find(stops).map(Node::kind);
        refuse_if(stop == Some(Kind::ExceptClause), jump, "this cannot leave an `except*` clause")?;
        refuse_if(!stop.is_some_and(|kind| goals.contains(&kind)), jump, message)
    }

    /// A generator expression may await anywhere; other comprehensions need a coroutine.
    fn check_await(self, node: Node<'t>) -> Checked {
        let decides =
            |scope: &Node<'_>| scope.kind() == Kind::Generator || !scope.kind().is_comprehension();
        let scope = scopes(self.holders(node)).find(decides);
        let is_allowed =
            scope.is_some_and(|scope| scope.kind() == Kind::Generator || is_coroutine(scope));
        refuse_if(!is_allowed, node, "this awaits outside an async function")
    }

    fn check_walrus(self, walrus: Node<'t>) -> Checked {
        let in_iterable = self.holders(walrus).any(|(holder, slot)| {
            holder.kind() == Kind::Comprehension && slot == holder.iterable().slot()
        });
        refuse_if(in_iterable, walrus, "`:=` cannot stand in a comprehension's iterable")?;
        let mut in_comprehension = false;
        for scope in scopes(self.holders(walrus)) {
            if !scope.kind().is_comprehension() {
                let is_refused = in_comprehension && scope.kind() == Kind::Class;
                return refuse_if(
                    is_refused,
                    walrus,
                    "`:=` cannot stand in a comprehension in a class body",
                );
            }
            in_comprehension = true;
            let mut variables =
                scope.children().skip(1).flat_map(|clause| clause.target().descendants());
            let rebinds =
                variables.any(|name| name.is_target() && name.hash() == walrus.target().hash());
            refuse_if(rebinds, walrus, "`:=` cannot rebind a comprehension's variable")?;
        }
        Ok(())
    }
}

/// Whether `node` runs in one of the scopes that Python gives to annotations and type parameters.
fn is_in_annotation(node: Node<'_>) -> bool {
    let is_generic_base = |part: Node<'_>| {
        let class = part.holder_as(Field::Arguments).filter(|holder| holder.kind() == Kind::Class);
        class.is_some_and(|class| !class.type_parameters().is_absent())
    };
    (node.is_frozen() || node.line().kind() == Kind::Class)
        && (node.ancestors().take_while(|part| !part.is(Field::Body)))
            .any(|part| part.kind() == Kind::Annotation || is_generic_base(part))
}

fn check_async_generator(function: Node<'_>) -> Checked {
    let own = |kind: Kind| {
        function.descendants().filter(move |&node| {
            node.kind() == kind && scopes(holders(node)).next() == Some(function)
        })
    };
    if own(Kind::Yield).next().is_none() {
        return Ok(());
    }
    own(Kind::Return).try_for_each(|node| {
        refuse_if(!node.value().is_absent(), node, "an async generator cannot return a value")
    })
}

fn check_future_import(import: Node<'_>) -> Checked {
    if !import.is_future_import() {
        return Ok(());
    }
    let is_first = import.parent().is_some_and(|module| {
        let mut earlier = module.children().take(import.slot());
        module.kind() == Kind::Module
            && earlier.all(|node| node.is_future_import() || node.slot() == 0 && node.is_frozen())
    });
    refuse_if(!is_first, import, "a `__future__` import must come first in the file")?;
    let mut features = import.aliases().children().map(Node::name);
    features.try_for_each(|name| {
        refuse_if(!FUTURE_FEATURES.contains(&name.label()), name, "there is no such future feature")
    })
}
