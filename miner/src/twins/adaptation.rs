//! Makes a lesson's edit in one file, with the imports that it needs.

use std::ops::Range;

use mbhmpi_python::{Edit, Kind, Model, NeededImport, Node, Rewriter, Site, Source, Symbol, Tree};
use rustc_hash::FxHashSet;

use super::lesson::Lesson;
use super::names::Names;
use super::repaired::is_repaired;
use super::{form, spelling};

/// What a lesson comes to at a site.
pub(super) enum Outcome {
    Edit(Edit),
    /// The site has the fix already.
    Repaired,
    /// The fix cannot be written there.
    Unfit,
}

pub(super) fn adapt<'t>(lesson: &Lesson<'_>, site: &Site<'t>, model: &Model<'t>) -> Outcome {
    let mut counterparts = Vec::new();
    form::fits(lesson, site, &mut counterparts);
    match Names::at(lesson, site, &counterparts, model) {
        Some(names) if is_repaired(lesson, site, &names) => Outcome::Repaired,
        Some(names) => spelling::edit(lesson, site, &counterparts, &names)
            .map_or(Outcome::Unfit, Outcome::Edit),
        None => Outcome::Unfit,
    }
}

/// All of `edits` as one, with the imports that their lessons need. `None` if the file would then
/// not compile, or would read a name that nothing defines.
pub(super) fn complete<'t>(
    edits: Vec<(&Lesson<'_>, Edit)>,
    site: &Site<'t>,
    source: &'t Source,
    model: &Model<'t>,
) -> Option<Edit> {
    let (lessons, mut edits): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
    let mut excused: FxHashSet<_> = model.undefined_names().map(|name| name.label()).collect();
    let mut imported = FxHashSet::default();
    for global in lessons.iter().flat_map(|lesson| &lesson.globals) {
        if !global.is_defined {
            excused.insert(global.name);
        } else if !model.is_defined(global.name, site.first()) && imported.insert(global.name) {
            edits.push(NeededImport::parse(global.import.as_ref()?).ok()?.insertion(source.tree()));
        }
    }
    let edit = Rewriter::new(source.tree()).combine(edits, Vec::new())?;
    let mut text = source.text().to_owned();
    text.replace_range(edit.range.clone(), &edit.text);
    let fixed = Tree::parse(&text).ok()?;
    let fixed = Model::of(&fixed);
    let is_sound = fixed.undefined_names().all(|name| excused.contains(name.label()))
        && reads_outside_handlers(&fixed) <= reads_outside_handlers(model);
    (is_sound && source.encode(&edit.text).is_some()).then_some(edit)
}

/// How often the `e` of an `except … as e` is read where Python has not bound it.
fn reads_outside_handlers(model: &Model<'_>) -> usize {
    let count = |symbol: &Symbol<'_>| {
        let handlers = symbol
            .bindings
            .iter()
            .map(|it| it.parent().filter(|it| it.kind() == Kind::ExceptClause));
        let handlers: Vec<Node<'_>> = handlers.collect::<Option<_>>().unwrap_or_default();
        let is_outside =
            |read: &&Node<'_>| !handlers.iter().any(|handler| handler.contains(**read));
        if handlers.is_empty() { 0 } else { symbol.reads.iter().filter(is_outside).count() }
    };
    model.symbols().iter().map(count).sum()
}

/// Where to point for an edit: at the code that it replaces, or at the gap that it fills.
pub(super) fn place(site: &Site<'_>) -> Range<usize> {
    let Site { parent, slots } = site;
    match site.nodes().next_back() {
        Some(last) => site.first().range().start..last.range().end,
        None => {
            let next = parent.try_child(slots.start).map(|next| next.range().start);
            let previous = || Some(parent.try_child(slots.start.checked_sub(1)?)?.range().end);
            let at = match parent.kind().holds_lines() {
                true => next.or_else(previous),
                false => previous().or(next),
            };
            let at = at.unwrap_or(parent.range().start);
            at..at
        }
    }
}
