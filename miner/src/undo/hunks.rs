//! The edits of a fix that are to be undone.
//!
//! What the fix declared stays: functions, classes, constants and imports outside a function, and
//! parameters. A test then fails for the old behaviour, and not for a missing name. What the fix
//! only renamed stays too, and the old code is written with the new names.

use mbhmpi_python::{Field, Kind, Model, Node, Site, dice, parameters};
use rustc_hash::FxHashMap;

use super::unit::{
    is_bound_here, is_definition, is_member_name, names, plain_kind, qualified_name, unit_of, units,
};
use super::versions::Versions;
use crate::diff::{self, Edit, items};

/// Assignments to these say what a module or a class has, and not what it does.
const LISTS_OF_NAMES: [&str; 3] = ["__all__", "__slots__", "__version__"];

/// A unit that the fix changed.
pub(super) struct Changed<'t> {
    pub(super) versions: &'t Versions<'t>,
    pub(super) fixed: Node<'t>,
    pub(super) buggy: Node<'t>,
    pub(super) edits: Vec<Edit<'t>>,
}

pub(super) struct Hunks<'t> {
    pub(super) files: &'t [Versions<'t>],
    pub(super) units: Vec<Changed<'t>>,
    renamings: Vec<Renaming<'t>>,
}

struct Renaming<'t> {
    /// The fixed function whose variable this is. Any other name holds for the whole fix.
    function: Option<Node<'t>>,
    buggy: &'t str,
    fixed: &'t str,
}

impl<'t> Hunks<'t> {
    pub(super) fn of(files: &'t [Versions<'t>]) -> Self {
        let mut hunks = Self { files, units: Vec::new(), renamings: Vec::new() };
        files.iter().for_each(|versions| hunks.add(versions));
        let units = std::mem::take(&mut hunks.units);
        let signatures: Vec<_> = units.iter().map(|unit| (unit.fixed, unit.buggy)).collect();
        for mut unit in units {
            let fixed = unit.fixed;
            unit.edits.retain(|edit| {
                !hunks.only_renames(edit, fixed) && !follows_a_signature(edit, &signatures)
            });
            hunks.units.extend((!unit.edits.is_empty()).then_some(unit));
        }
        hunks
    }

    /// What the fix made of the buggy code's `name`, in the fixed `unit`.
    pub(super) fn renamed(&self, name: &'t str, unit: Node<'t>) -> &'t str {
        let applies = |renaming: &&Renaming<'t>| {
            renaming.buggy == name && renaming.function.is_none_or(|function| function == unit)
        };
        self.renamings.iter().find(applies).map_or(name, |renaming| renaming.fixed)
    }

    fn add(&mut self, versions: &'t Versions<'t>) {
        let mut added: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for unit in units(versions.fixed) {
            added.entry((unit.kind(), qualified_name(unit))).or_default().push(unit);
        }
        let mut removed = Vec::new();
        for buggy in units(versions.buggy) {
            let namesakes = added.get_mut(&(buggy.kind(), qualified_name(buggy)));
            match namesakes.and_then(|namesakes| take_likest(namesakes, buggy)) {
                Some(fixed) if fixed.hash() == buggy.hash() => {}
                Some(fixed) => self.add_unit(Changed { versions, fixed, buggy, edits: Vec::new() }),
                None => removed.push(buggy),
            }
        }
        let mut added: Vec<_> = added.into_values().flatten().collect();
        added.sort_by_key(|unit| unit.id());
        for buggy in removed {
            let is_renamed = |fixed: &&Node<'t>| fixed.body().hash() == buggy.body().hash();
            let renamed = added.iter().find(is_renamed).map(|fixed| fixed.name().label());
            let buggy = buggy.name().label();
            self.renamings.extend(renamed.map(|fixed| Renaming { function: None, buggy, fixed }));
        }
    }

    fn add_unit(&mut self, mut unit: Changed<'t>) {
        let Changed { versions, fixed, buggy, .. } = unit;
        let mut edits = match fixed.kind() {
            Kind::Def => diff::edits_with_imports(fixed, buggy),
            _ => diff::edits(fixed, buggy),
        };
        edits.retain(|edit| unit_of(edit.parent) == fixed && !only_adds_a_type(edit));
        let mut edits = with_whole_strings(edits);
        self.renamings.extend(edits.iter().filter_map(|edit| renaming(edit, &unit)));
        if fixed.kind() == Kind::Def {
            let [new, old] = [fixed, buggy]
                .map(|function| parameters(function).map(Node::label).collect::<Vec<_>>());
            let is_reordered =
                new != old && new.len() == old.len() && new.iter().all(|name| old.contains(name));
            if !is_reordered {
                // A `/` or a `*` changes how the same parameters are passed.
                let is_marker = |edit: &Edit<'t>| {
                    new == old
                        && edit
                            .fixed()
                            .iter()
                            .chain(&edit.buggy)
                            .all(|node| node.kind() == Kind::Marker)
                };
                edits.retain(|edit| !fixed.parameters().contains(edit.parent) || is_marker(edit));
                edits.splice(..0, changed_defaults(fixed, buggy));
            }
            unit.edits = edits;
        } else {
            let own = edits.into_iter().flat_map(|edit| without_declarations(edit, versions));
            unit.edits = own.collect();
        }
        self.units.push(unit);
    }

    fn only_renames(&self, edit: &Edit<'t>, unit: Node<'t>) -> bool {
        let fixed = edit.fixed().into_iter().flat_map(Node::descendants);
        let buggy = edit.buggy.iter().flat_map(|node| node.descendants());
        let head = |node: Node<'t>, label| (node.kind(), node.child_ids().len(), label);
        let as_fixed = |node: Node<'t>| match node.kind() {
            Kind::Name => head(node, self.renamed(node.label(), unit)),
            _ => head(node, node.label()),
        };
        fixed.map(|node| head(node, node.label())).eq(buggy.map(as_fixed))
    }
}

/// Overloads, a property's methods and versions for different Pythons share one name.
fn take_likest<'t>(namesakes: &mut Vec<Node<'t>>, unit: Node<'t>) -> Option<Node<'t>> {
    if namesakes.len() < 2 {
        return namesakes.pop();
    }
    let hashes = |unit: Node<'_>| {
        let mut hashes: Vec<_> =
            unit.descendants().filter(|node| !node.is_frozen()).map(Node::hash).collect();
        hashes.sort_unstable();
        hashes
    };
    let own = hashes(unit);
    let likeness = namesakes.iter().map(|&other| dice(&own, &hashes(other))).enumerate();
    let (index, _) = likeness.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(namesakes.remove(index))
}

/// The edit as a renaming, if it gives a new name where one is bound and the old one is no more.
fn renaming<'t>(edit: &Edit<'t>, unit: &Changed<'t>) -> Option<Renaming<'t>> {
    let (&[fixed], &[buggy]) = (&edit.fixed()[..], &edit.buggy[..]) else { return None };
    let name =
        |node: Node<'t>| node.get(Field::Name).filter(|_| !is_definition(node)).unwrap_or(node);
    let (fixed, buggy, versions) = (name(fixed), name(buggy), unit.versions);
    if [fixed, buggy].iter().any(|&name| name.kind() != Kind::Name || !is_bound_here(name)) {
        return None;
    }
    let is_local =
        versions.fixed_model.symbol(fixed).is_some_and(|symbol| symbol.is_function_variable());
    let dot = if is_member_name(fixed) { "." } else { "" };
    let (fixed, buggy) = (fixed.label(), buggy.label());
    let has = |unit, word| names(unit).any(|name| name.label() == word);
    let coexist = match is_local {
        true => has(unit.fixed, buggy) || has(unit.buggy, fixed),
        false => {
            versions.fixed_mentions(&[dot, buggy].concat())
                || versions.buggy_mentions(&[dot, fixed].concat())
        }
    };
    (!coexist).then(|| Renaming { function: is_local.then_some(unit.fixed), buggy, fixed })
}

/// Makes one edit of those to an f-string's own text, as its pieces only fit between its own quotes.
fn with_whole_strings(mut edits: Vec<Edit<'_>>) -> Vec<Edit<'_>> {
    let string_of = |node| Node::ancestors(node).filter(|node| node.kind() == Kind::FString).last();
    let as_whole = |edit: &Edit<'_>| {
        let is_piece =
            matches!(edit.parent.kind(), Kind::FString | Kind::FormatSpec | Kind::Interpolation);
        is_piece && edit.buggy.first().is_some_and(|old| !old.is_value())
    };
    while let Some(index) = edits.iter().position(as_whole) {
        let edit = edits.remove(index);
        let Some((fixed, buggy)) = string_of(edit.parent).zip(string_of(edit.buggy[0])) else {
            continue;
        };
        let Some(Site { parent, slots }) = Site::of(fixed) else { continue };
        edits.insert(index, Edit { parent, slots, buggy: vec![buggy], ..edit });
        edits.retain(|other| !fixed.contains(other.parent));
    }
    edits
}

fn only_adds_a_type(edit: &Edit<'_>) -> bool {
    let assigned = |node: Node<'_>| {
        (plain_kind(node) == Kind::Assign).then(|| [node.target().hash(), node.value().hash()])
    };
    let is_same = |(&fixed, &buggy): (&Node<'_>, &Node<'_>)| {
        fixed.hash() == buggy.hash()
            || fixed.kind() != buggy.kind()
                && assigned(fixed).is_some_and(|own| Some(own) == assigned(buggy))
    };
    edit.slots.len() == edit.buggy.len() && edit.fixed().iter().zip(&edit.buggy).all(is_same)
}

fn parameter_named<'t>(function: Node<'t>, name: &str) -> Option<Node<'t>> {
    let name = parameters(function).find(|own| own.label() == name)?;
    name.ancestors().find(|holder| holder.kind() == Kind::Parameter)
}

/// The edits of the defaults of the parameters that both versions have.
fn changed_defaults<'t>(fixed: Node<'t>, buggy: Node<'t>) -> impl Iterator<Item = Edit<'t>> {
    let both = move |name: Node<'t>| {
        parameter_named(fixed, name.label()).zip(parameter_named(buggy, name.label()))
    };
    let edits = parameters(fixed).filter_map(both).flat_map(|(new, old)| diff::edits(new, old));
    edits.filter(|edit| edit.site().ancestors().any(|node| node.is(Field::Default)))
}

/// Whether the edit passes an argument more or less only because the fix changed the parameters of
/// the function that is called. Those stay as they are, so the old call would be refused.
fn follows_a_signature(edit: &Edit<'_>, functions: &[(Node<'_>, Node<'_>)]) -> bool {
    let Some(call) =
        edit.parent.holder_as(Field::Arguments).filter(|call| call.kind() == Kind::Call)
    else {
        return false;
    };
    let callee = call.callee().get(Field::Name).unwrap_or(call.callee()).label();
    let is_called = |function: Node<'_>| match function.defined_name() {
        _ if function.kind() != Kind::Def => false,
        Some("__init__") => {
            callee == "__init__"
                || function.ancestors().any(|class| class.defined_name() == Some(callee))
        }
        name => name == Some(callee),
    };
    let required = |function: Node<'_>| {
        let is_required = |parameter: &Node<'_>| {
            parameter.get(Field::Default).is_some_and(Node::is_absent)
                && parameter.name().kind() == Kind::Name
        };
        function.parameters().children().filter(is_required).count()
    };
    functions.iter().filter(|(fixed, _)| is_called(*fixed)).any(|&(fixed, buggy)| {
        match edit.slots.len().cmp(&edit.buggy.len()) {
            std::cmp::Ordering::Greater => required(fixed) > required(buggy),
            std::cmp::Ordering::Less => parameters(fixed).count() < parameters(buggy).count(),
            std::cmp::Ordering::Equal => false,
        }
    })
}

/// What is left of an edit outside functions, without the statements that declare a name which only
/// one version has.
fn without_declarations<'t>(edit: Edit<'t>, versions: &Versions<'t>) -> Vec<Edit<'t>> {
    let is_added = |statement: Node<'t>| {
        declares(statement, &versions.fixed_model, (&versions.buggy_model, edit.unit.buggy))
    };
    let is_removed = |statement: Node<'t>| {
        declares(statement, &versions.buggy_model, (&versions.fixed_model, edit.unit.fixed))
    };
    if !edit.parent.kind().holds_statements() {
        let statement = edit.parent.statement().filter(|&node| !is_definition(node));
        return if statement.is_some_and(is_added) { Vec::new() } else { vec![edit] };
    }
    let (mut fixed, mut buggy) = (edit.fixed(), edit.buggy.clone());
    fixed.retain(|&statement| !is_added(statement));
    buggy.retain(|&statement| !is_removed(statement));
    let is_run = fixed.windows(2).all(|pair| pair[0].slot() + 1 == pair[1].slot());
    let start = fixed.first().map_or(edit.slots.start, |first| first.slot());
    let with = |slots, buggy| Edit { slots, buggy, ..edit.clone() };
    let mut edits = match is_run {
        true => vec![with(start..start + fixed.len(), buggy)],
        false => {
            let each = fixed.iter().map(|statement| statement.slot()..statement.slot() + 1);
            each.map(|slots| with(slots, std::mem::take(&mut buggy))).collect()
        }
    };
    edits.retain(|edit| !edit.slots.is_empty() || !edit.buggy.is_empty());
    edits
}

/// Whether all that `statement` does is to define things, or names that the `other` version's unit
/// lacks.
fn declares<'t>(statement: Node<'t>, model: &Model<'t>, other: (&Model<'t>, Node<'t>)) -> bool {
    let (other_model, other_unit) = other;
    let is_unshared = |name: Node<'t>| {
        let place = other_unit.get(Field::Body).unwrap_or(other_unit);
        let symbol = other_model.lookup(name.label(), place);
        symbol.is_none_or(|symbol| symbol.owner != other_unit)
            || LISTS_OF_NAMES.contains(&name.label())
    };
    let bound =
        || names(statement).filter(|&name| name.is_target() && model.symbol(name).is_some());
    match statement.kind() {
        Kind::Def | Kind::Class | Kind::TypeAlias | Kind::Pass => true,
        Kind::Import | Kind::ImportFrom => bound().any(is_unshared),
        Kind::Assign | Kind::AnnAssign | Kind::AugAssign => {
            let target = statement.target();
            let mut targets = target.descendants().filter(|node| node.kind() != Kind::Tuple);
            targets.all(|name| name.kind() == Kind::Name && is_unshared(name))
        }
        Kind::If | Kind::Try => {
            let mut inner = statement.children().flat_map(|clause| items(clause.body()));
            inner.all(|statement| declares(statement, model, other))
        }
        Kind::Expression => statement.value().kind().is_leaf(),
        _ => false,
    }
}
