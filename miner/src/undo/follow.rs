//! Finds the units of today's code that a fixed unit has become.

use mbhmpi_python::{Field, Kind, Node};

use super::hunks::Changed;
use super::mapping::Mapping;
use super::today::{Today, Unit, module_word};
use super::unit::{names, qualified_name, units};

/// How many units of each sort are compared with the fixed one.
const MAX_COMPARED: usize = 4;
/// A function of another name must share this many nodes with the fixed one.
const MIN_SHARED: usize = 10;

pub(super) struct Successor<'t> {
    pub(super) unit: Unit<'t>,
    pub(super) mapping: Mapping<'t>,
}

impl<'t> Successor<'t> {
    fn new(changed: &Changed<'t>, unit: Unit<'t>) -> Self {
        Self { unit, mapping: Mapping::new(changed.fixed, unit.node) }
    }

    /// Whether it holds half of the fixed unit.
    fn has_most(&self) -> bool {
        2 * self.mapping.shared >= self.mapping.sizes[0]
    }

    /// Whether it is mostly made of the fixed unit's code.
    fn is_extract(&self) -> bool {
        2 * self.mapping.shared >= self.mapping.sizes[1]
    }
}

/// The unit that has the fixed one's full name, in the file with the likest path.
pub(super) fn namesake<'t>(today: &Today<'t>, changed: &Changed<'t>) -> Option<Successor<'t>> {
    let (fixed, path) = (changed.fixed, changed.versions.path);
    let full_name = qualified_name(fixed);
    let closeness = |unit: &Unit<'t>| {
        let other = today.files[unit.file].path;
        let shared = path.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count();
        if module_word(path) == module_word(other) { 1 + shared } else { 0 }
    };
    let mut namesakes: Vec<_> =
        today.named(fixed.defined_name().unwrap_or(module_word(path))).collect();
    namesakes
        .retain(|unit| unit.node.kind() == fixed.kind() && qualified_name(unit.node) == full_name);
    let closest = namesakes.iter().map(closeness).max()?;
    namesakes.retain(|unit| closeness(unit) == closest);
    let is_only_file = namesakes.iter().all(|unit| unit.file == namesakes[0].file);
    // Overloads come before the function that has the code.
    let compared = namesakes.iter().rev().take(MAX_COMPARED);
    let best =
        compared.map(|&unit| Successor::new(changed, unit)).max_by_key(|one| one.mapping.shared);
    best.filter(|best| closest > 0 || is_only_file || best.has_most())
}

/// The units of other names that have the fixed one's code, since it was renamed, moved or split.
pub(super) fn heirs<'t>(
    today: &Today<'t>,
    changed: &Changed<'t>,
    namesake: Option<Unit<'t>>,
) -> Vec<Successor<'t>> {
    let fixed = changed.fixed;
    let mut candidates: Vec<_> = match fixed.defined_name() {
        Some(name) => {
            let named: Vec<_> = today.named(name).take(MAX_COMPARED + 1).collect();
            let rare = if named.len() <= MAX_COMPARED { named } else { Vec::new() };
            rare.into_iter().chain(today.like(fixed).take(MAX_COMPARED)).collect()
        }
        None => {
            let statements = changed.edits.iter().filter_map(|edit| edit.site().statement());
            let targets = statements.filter_map(|statement| statement.get(Field::Target));
            targets.flat_map(|name| today.homes_of(name.label()).take(MAX_COMPARED)).collect()
        }
    };
    candidates.sort_by_key(|unit| (unit.file, unit.node.id()));
    candidates.dedup();
    let has_same_name = |unit: Unit<'t>| unit.node.defined_name() == fixed.defined_name();
    // While the function lives, its code can only have gone to one that it calls or inherits.
    let is_reached = |unit: Unit<'t>| {
        let name = unit.node.defined_name();
        namesake.is_none_or(|namesake| {
            name.is_none()
                || names(namesake.node)
                    .skip(1)
                    .any(|word| Some(word.label()) == name && word != namesake.node.name())
        })
    };
    candidates.retain(|&unit| {
        unit.node.kind() == fixed.kind() && Some(unit) != namesake && is_reached(unit)
    });
    let is_heir = |heir: &Successor<'t>| {
        let is_large = heir.mapping.shared >= MIN_SHARED;
        fixed.kind() == Kind::Module
            || match (has_same_name(heir.unit), namesake) {
                (true, _) => heir.has_most() || is_large && heir.is_extract(),
                (false, Some(_)) => is_large && (heir.has_most() || heir.is_extract()),
                (false, None) => {
                    is_large
                        && heir.has_most()
                        && (heir.is_extract() || heir.mapping.shared >= 3 * MIN_SHARED)
                }
            } && !stood_beside(changed, heir.unit.node)
    };
    let heirs = candidates.into_iter().map(|unit| Successor::new(changed, unit));
    let mut heirs: Vec<_> = heirs.filter(is_heir).collect();
    heirs.sort_by_key(|heir| (!has_same_name(heir.unit), std::cmp::Reverse(heir.mapping.shared)));
    heirs
}

/// Whether the fixed file had `unit` as well, which is then a twin of the fixed one and no heir.
fn stood_beside(changed: &Changed<'_>, unit: Node<'_>) -> bool {
    let (versions, full_name) = (changed.versions, qualified_name(unit));
    full_name != qualified_name(changed.fixed)
        && full_name.split('.').all(|word| versions.fixed_mentions(word))
        && versions
            .whole_fixed()
            .into_iter()
            .flat_map(units)
            .any(|old| qualified_name(old) == full_name)
}
