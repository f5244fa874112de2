//! What the variables of a fix's new code are called at a site.

use mbhmpi_python::{Kind, Model, Node, Site, parameters};
use rustc_hash::FxHashMap;

use super::likeness::{header, neighbours};
use super::mistake::Mistake;

/// `None` if the new code uses a variable for which the site has none.
///
/// The best guide is a name in the same place of the same line. Then comes a variable of the same name,
/// then a name in the same place of a neighbouring line, and last the parameter in the same place of a
/// signature as long.
pub(super) fn names_at<'a>(
    mistake: &Mistake<'a>,
    site: &Site<'a>,
    model: &Model<'a>,
) -> Option<Vec<&'a str>> {
    let old = &mistake.old;
    let (mut on_line, mut nearby) = (FxHashMap::default(), FxHashMap::default());
    old.nodes().zip(site.nodes()).for_each(|(old, own)| pair_names(old, own, &mut on_line));
    let holders = old.parent.ancestors().zip(site.parent.ancestors());
    let holders = holders.take_while(|(old, _)| !old.kind().holds_lines());
    holders.for_each(|(old, own)| pair_names(old, own, &mut on_line));
    let ([old_before, old_after], [before, after]) = (neighbours(old), neighbours(site));
    old_after.zip(after).into_iter().for_each(|(old, own)| pair_names(old, own, &mut nearby));
    // A signature says nothing of which variable a statement is about, where the next line does.
    let is_told_below = |name: &Node<'a>| {
        old_after.into_iter().flat_map(header).any(|node| node.hash() == name.hash())
    };
    let before = old_before
        .zip(before)
        .filter(|(old, _)| old.kind() != Kind::Def || !mistake.variables.iter().any(is_told_below));
    before.into_iter().for_each(|(old, own)| pair_names(old, own, &mut nearby));
    let signature = |site: &Site<'a>| {
        site.parent.function().into_iter().flat_map(parameters).collect::<Vec<_>>()
    };
    if site.parent.kind() == Kind::Arguments && signature(old).len() == signature(site).len() {
        signature(old)
            .into_iter()
            .zip(signature(site))
            .for_each(|(old, own)| pair_names(old, own, &mut nearby));
    }

    let function = old.parent.outermost_function().unwrap_or(old.parent);
    let start = site
        .parent
        .try_child(site.slots.start)
        .map_or(site.parent.range().end, |next| next.range().start);
    let name_for = |variable: &Node<'a>| {
        let name = variable.label();
        let symbol = model.lookup(name, site.first());
        let mut bindings = symbol.into_iter().flat_map(|symbol| &symbol.bindings);
        if !function.descendants().any(|node| is_identifier(node) && node.label() == name)
            || is_short_lived(*variable)
        {
            // The fix brings this variable, so it must not overwrite one that is in use.
            return bindings.all(|&binding| is_short_lived(binding)).then_some(name);
        }
        let is_at_hand =
            bindings.any(|binding| variable.is_target() || binding.range().start < start);
        // `size=size` passes an option on, and no other variable is that option.
        let is_option = variable
            .parent()
            .is_some_and(|holder| holder.kind() == Kind::Keyword && holder.name().label() == name);
        let similar = nearby.get(name).copied().filter(|_| !is_option);
        on_line.get(name).copied().or(is_at_hand.then_some(name)).or(similar)
    };
    mistake.variables.iter().map(name_for).collect()
}

/// A name that is read or bound, and not that of an attribute or a keyword.
fn is_identifier(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && (node.is_value() || node.is_target())
}

/// Whether an `except`, a lambda or a comprehension has this name for its own use.
fn is_short_lived(name: Node<'_>) -> bool {
    let binds = |outer: Node<'_>| {
        let own = outer.descendants().any(|node| node.is_target() && node.hash() == name.hash());
        own && (outer.kind().is_comprehension() || outer.kind() == Kind::Lambda)
    };
    name.parent().is_some_and(|parent| parent.kind() == Kind::ExceptClause && name.is_target())
        || name.ancestors().take_while(|outer| !outer.kind().is_statement()).any(binds)
}

/// Notes the names that stand in the same places of two pieces of code, as far as those are alike.
fn pair_names<'a>(old: Node<'a>, own: Node<'a>, names: &mut FxHashMap<&'a str, &'a str>) {
    let mut pending = vec![(old, own)];
    while let Some((old, own)) = pending.pop() {
        if is_identifier(old) && is_identifier(own) && own.label() != "_" {
            names.entry(old.label()).or_insert(own.label());
        } else if old.kind() == own.kind() {
            let is_other_keyword =
                old.kind() == Kind::Keyword && old.name().hash() != own.name().hash();
            pending.extend(old.children().zip(own.children()).rev().filter(|_| !is_other_keyword));
        }
    }
}
