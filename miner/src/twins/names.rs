//! What a lesson's variables are called at a site.

use mbhmpi_python::{Field, Kind, Model, Node, Site};
use rustc_hash::FxHashMap;

use super::form::Counterparts;
use super::lesson::{Lesson, is_identifier};

/// How many statements on each side of a site may show what a variable is called there.
const NEIGHBOURS: usize = 2;

pub(super) struct Names<'e, 't>(FxHashMap<&'e str, Option<&'t str>>);

impl<'e, 't> Names<'e, 't> {
    /// `None` if the new code uses a variable for which the site has none.
    ///
    /// The best witness is a name in the same place of the same line. Then comes a variable of the
    /// same name, then a name in the same place of a neighbouring line, and for an argument, the
    /// parameter in the same place of a signature as long.
    pub(super) fn at(
        lesson: &Lesson<'e>,
        site: &Site<'t>,
        counterparts: &Counterparts<'e, 't>,
        model: &Model<'t>,
    ) -> Option<Self> {
        let (mut on_line, mut nearby) = (FxHashMap::default(), FxHashMap::default());
        counterparts.iter().for_each(|&(old, own)| pair_names(old, own, &mut on_line));
        let holders = lesson.old.parent.ancestors().zip(site.parent.ancestors());
        let holders = holders.take_while(|(old, _)| !old.kind().holds_lines());
        holders.for_each(|(old, own)| pair_names(old, own, &mut on_line));
        for distance in 0..NEIGHBOURS {
            let pairs =
                neighbours(&lesson.old, distance).into_iter().zip(neighbours(site, distance));
            let pairs = pairs.filter_map(|(old, own)| old.zip(own));
            pairs.for_each(|(old, own)| pair_names(old, own, &mut nearby));
        }
        if site.parent.kind() == Kind::Arguments
            && let Some((old, own)) = parameters(lesson.old.parent).zip(parameters(site.parent))
            && old.len() == own.len()
        {
            old.into_iter().zip(own).for_each(|(old, own)| _ = nearby.entry(old).or_insert(own));
        }

        let place = site.first();
        let start = site
            .parent
            .try_child(site.slots.start)
            .map_or(site.parent.range().end, |it| it.range().start);
        let function = lesson.old.parent.outermost_function().unwrap_or(lesson.old.parent);
        let mut names = FxHashMap::default();
        for variable in lesson.added().filter(|&node| lesson.is_variable(node)) {
            let name = variable.label();
            let symbol = model.lookup(name, place).filter(|symbol| symbol.is_function_variable());
            let is_old = |it: Node<'_>| is_identifier(it) && it.label() == name;
            let is_bound_here =
                lesson.added().any(|it| is_old(it) && it.is_target() && is_short_lived(it));
            let own = if is_bound_here {
                None
            } else if !function.descendants().any(is_old) {
                // The fix brings this variable, so it must not overwrite one that is in use.
                symbol
                    .is_none_or(|it| it.bindings.iter().all(|&it| is_short_lived(it)))
                    .then_some(None)?
            } else if let Some(&own) = on_line.get(name) {
                Some(own)
            } else if symbol.is_some_and(|it| {
                variable.is_target()
                    || it.bindings.iter().any(|it| it.range().start < start || is_short_lived(*it))
            }) {
                None
            } else {
                Some(*nearby.get(name)?)
            };
            names.insert(name, own);
        }
        Some(Self(names))
    }

    /// The site's other name for a node of the new code.
    pub(super) fn renamed(&self, node: Node<'_>) -> Option<&'t str> {
        *self.0.get(node.label()).filter(|_| is_identifier(node))?
    }
}

/// The named parameters of the function around `node`.
fn parameters(node: Node<'_>) -> Option<Vec<&str>> {
    let all = node.function()?.get(Field::Parameters)?.children();
    let names = all.filter_map(|it| it.get(Field::Name)).filter(|it| it.kind() == Kind::Name);
    Some(names.map(Node::label).collect())
}

/// Whether an `except`, a lambda or a comprehension binds this name for its own use.
fn is_short_lived(binding: Node<'_>) -> bool {
    binding.parent().is_some_and(|parent| parent.kind() == Kind::ExceptClause)
        || binding
            .ancestors()
            .take_while(|it| !it.kind().is_statement())
            .any(|it| matches!(it.kind(), Kind::Comprehension | Kind::Lambda))
}

/// The lines before and after the site's own, with `distance` others between. A block's first line
/// follows its clause line.
fn neighbours<'t>(site: &Site<'t>, distance: usize) -> [Option<Node<'t>>; 2] {
    let statement = site.parent.statement().and_then(Site::of);
    let Site { parent, slots } =
        statement.filter(|_| !site.parent.kind().holds_lines()).unwrap_or(site.clone());
    let before = match slots.start.checked_sub(distance + 1) {
        Some(slot) => parent.try_child(slot),
        None => parent.parent(),
    };
    [before, parent.try_child(slots.end + distance)]
}

/// Notes the names that stand in the same places of two pieces of code, as far as those are alike.
fn pair_names<'e, 't>(old: Node<'e>, own: Node<'t>, names: &mut FxHashMap<&'e str, &'t str>) {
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
