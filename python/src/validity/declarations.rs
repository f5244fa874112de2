//! What `global` and `nonlocal` ask of their scope.

use rustc_hash::FxHashMap;

use super::{Checked, refuse_if};
use crate::{Field, Kind, Model, Node, ScopeKind};

pub(super) fn check(declarations: &[Node<'_>]) -> Checked {
    // No declaration reaches past its top-level statement, unless the module itself makes it.
    let reach = |declaration: Node<'_>| {
        let definitions = declaration.ancestors().filter(|outer| outer.defined_name().is_some());
        definitions.last().unwrap_or(declaration.tree().root()).id()
    };
    declarations.chunk_by(|&a, &b| reach(a) == reach(b)).try_for_each(|group| {
        check_names(&Model::within(group[0].tree().node(reach(group[0]))), group)
    })
}

/// A name must be declared before its first use, in one way only, and is then never annotated.
fn check_names<'t>(model: &Model<'t>, declarations: &[Node<'t>]) -> Checked {
    let mut declared = FxHashMap::default();
    for &declaration in declarations {
        let (scope, how) = (model.scope_of(declaration), declaration.kind());
        for name in declaration.children() {
            let Some(symbol) = model.symbol(name) else { continue };
            let earlier = declared.insert((scope.id, &symbol.name), how);
            let is_both = earlier.is_some_and(|kind| kind != how);
            refuse_if(is_both, name, "this name is both global and nonlocal")?;
            let is_unbound = how == Kind::Nonlocal && symbol.is_global();
            refuse_if(is_unbound, name, "no enclosing function binds this name")?;
            let uses = symbol.bindings.iter().chain(&symbol.reads).copied();
            for other in
                uses.filter(|&name| model.scope_of(name).id == scope.id && !name.is_frozen())
            {
                let holder = other.parent().map(Node::kind);
                let is_early = other.id() < name.id() && holder != Some(Kind::Alias);
                refuse_if(is_early, name, "this name is used before it is declared")?;
                let is_annotated = holder == Some(Kind::AnnAssign) && other.is(Field::Target);
                refuse_if(
                    is_annotated && scope.kind != ScopeKind::Module,
                    other,
                    "a global or nonlocal name cannot be annotated",
                )?;
            }
        }
    }
    Ok(())
}
