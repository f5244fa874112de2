//! Which edits can be made at all, and which only together.
//!
//! Edits are tied by the variables and attributes that only one version has: the line that sets a
//! new variable goes with the lines that read it, and stays if later code reads it too. The two ends
//! of a move are tied as well.

use std::collections::BTreeMap;

use mbhmpi_python::{Field, Kind, Node, NodeId, Site};

use super::footprint::Footprint;
use super::hunks::Changed;
use super::loss::Loss;
use super::merge::Merged;
use super::needs::{Added, Addition};
use super::today::{Today, Uses};
use super::unit::{is_bound_here, is_member_name, names, plain_kind, unit_of};

/// An edit of the fix, carried over to today's code.
pub(super) struct Step<'t> {
    pub(super) changed: &'t Changed<'t>,
    pub(super) merged: Merged<'t>,
    pub(super) additions: Vec<Addition<'t>>,
    pub(super) footprint: Footprint<'t>,
}

/// Some steps that cannot be made.
pub(super) struct Obstacle {
    /// In rising order.
    pub(super) steps: Vec<usize>,
    /// `None` if they would only remove a new name that later code reads, which loses nothing.
    pub(super) loss: Option<Loss>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    /// By its file and its scope. One that today's code lacks there counts as the outermost function's.
    Variable(usize, NodeId, String),
    Attribute(String),
}

/// What one step does with a name.
#[derive(Clone, Copy, Default)]
struct Touch {
    removed: Uses,
    written: Uses,
}

impl Touch {
    fn binds(&self) -> bool {
        self.removed.bindings + self.written.bindings > 0
    }
}

type Touches = BTreeMap<Name, BTreeMap<usize, Touch>>;

/// The steps, in the smallest groups that can be made alone.
pub(super) fn groups<'t>(
    today: &Today<'t>,
    steps: &[Step<'t>],
) -> Result<Vec<Vec<usize>>, Obstacle> {
    let mut touches = Touches::new();
    for (index, step) in steps.iter().enumerate() {
        note(today, index, step, &mut touches);
    }
    let mut ties = Ties { leaders: (0..steps.len()).collect() };
    for (index, step) in steps.iter().enumerate() {
        let other = steps.iter().position(|other| other.footprint.is_other_end(&step.footprint));
        ties.tie(other.into_iter().chain([index]));
    }
    for (name, by_step) in &touches {
        let impossible = impossible(name, by_step, today, steps);
        if !impossible.is_empty() {
            let (Name::Variable(.., word) | Name::Attribute(word)) = name;
            let only_declares = |&index: &usize| {
                let Step { merged, changed, .. } = &steps[index];
                let is_assignment = |node: Node<'_>| plain_kind(node) == Kind::Assign;
                let is_new = names(changed.buggy).all(|name| name.label() != word);
                is_new && merged.new.is_empty() && merged.site.nodes().all(is_assignment)
            };
            let loss = (!impossible.iter().all(only_declares)).then(|| Loss::Name(word.clone()));
            return Err(Obstacle { steps: impossible, loss });
        }
        if is_read_too_early(name, by_step, today, steps) {
            let (Name::Variable(.., word) | Name::Attribute(word)) = name;
            let binding = by_step.iter().filter(|(_, touch)| touch.binds());
            let steps = binding.map(|(&index, _)| index).collect();
            return Err(Obstacle { steps, loss: Some(Loss::Name(word.clone())) });
        }
        let (now, all) = (uses_today(name, today), total(by_step));
        if all.removed.bindings >= now.bindings && all.binds() {
            let is_one_sided = now.bindings == 0 || all.written.bindings == 0;
            ties.tie(
                by_step
                    .iter()
                    .filter(|(_, touch)| is_one_sided || touch.binds())
                    .map(|(&index, _)| index),
            );
        }
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for index in 0..steps.len() {
        groups.entry(ties.leader(index)).or_default().push(index);
    }
    Ok(groups.into_values().collect())
}

fn note<'t>(today: &Today<'t>, index: usize, step: &Step<'t>, touches: &mut Touches) {
    let merged = &step.merged;
    let function = unit_of(merged.site.parent);
    let versions = [
        (merged.discarded(), &today.files[merged.file].model, true),
        (merged.written(), &step.changed.versions.buggy_model, false),
    ];
    let restored = step.additions.iter().flat_map(|addition| match &addition.code {
        Added::Definition(definition) => definition.written(),
        Added::Import(_) => Vec::new(),
    });
    for node in restored.filter(|&node| is_own_attribute(node)) {
        let name = Name::Attribute(node.label().into());
        touches.entry(name).or_default().entry(index).or_default().written.count(node);
    }
    for (nodes, model, is_removed) in versions {
        for &node in nodes.iter().filter(|node| node.kind() == Kind::Name) {
            let word = merged.spelling(node).to_owned();
            let name = match model.symbol(node) {
                _ if step.additions.iter().any(|addition| addition.name == word) => continue,
                Some(symbol) if symbol.is_function_variable() && function.kind() == Kind::Def => {
                    let seen = || today.files[merged.file].model.lookup(&word, merged.place());
                    let own = if is_removed { Some(symbol) } else { seen() };
                    let scope = own.filter(|own| own.is_function_variable()).map(|own| own.owner);
                    Name::Variable(merged.file, scope.unwrap_or(function).id(), word)
                }
                None if is_own_attribute(node) => Name::Attribute(word),
                _ => continue,
            };
            let touch = touches.entry(name).or_default().entry(index).or_default();
            (if is_removed { &mut touch.removed } else { &mut touch.written }).count(node);
        }
    }
}

fn is_own_attribute(name: Node<'_>) -> bool {
    let receiver = name.parent().and_then(|holder| holder.get(Field::Receiver));
    is_member_name(name) && receiver.is_some_and(|receiver| receiver.label() == "self")
}

fn uses_today(name: &Name, today: &Today<'_>) -> Uses {
    match name {
        Name::Attribute(word) => today.member(word).unwrap_or_default(),
        Name::Variable(file, scope, word) => {
            let (file, mut uses) = (&today.files[*file], Uses::default());
            let is_variable = |name: &Node<'_>| {
                name.label() == word
                    && file.model.symbol(*name).is_some_and(|symbol| symbol.owner.id() == *scope)
            };
            names(file.source.tree().node(*scope))
                .filter(is_variable)
                .for_each(|name| uses.count(name));
            uses
        }
    }
}

fn total(by_step: &BTreeMap<usize, Touch>) -> Touch {
    let add =
        |a: Uses, b: Uses| Uses { bindings: a.bindings + b.bindings, reads: a.reads + b.reads };
    by_step.values().fold(Touch::default(), |sum, touch| Touch {
        removed: add(sum.removed, touch.removed),
        written: add(sum.written, touch.written),
    })
}

/// The steps that would leave `name` read but never set, or would set it for readers that are gone.
fn impossible<'t>(
    name: &Name,
    by_step: &BTreeMap<usize, Touch>,
    today: &Today<'t>,
    steps: &[Step<'t>],
) -> Vec<usize> {
    let (now, Touch { removed, written }) = (uses_today(name, today), total(by_step));
    let is_read = now.reads + written.reads > removed.reads;
    let (Name::Variable(.., word) | Name::Attribute(word)) = name;
    let in_buggy = |changed: &Changed<'t>| {
        let (root, mut uses) = (changed.buggy, Uses::default());
        let root = if matches!(name, Name::Attribute(_)) { root.tree().root() } else { root };
        let is_use = |node: &Node<'_>| {
            node.label() == word && is_member_name(*node) == matches!(name, Name::Attribute(_))
        };
        names(root).filter(is_use).for_each(|node| uses.count(node));
        uses
    };
    let is_at_fault = |index: usize, touch: &Touch| {
        let changed = steps[index].changed;
        // Which of a new variable's values a later reader gets is not known, so it keeps them all.
        let is_new = matches!(name, Name::Variable(..))
            && in_buggy(changed).bindings == 0
            && removed.bindings > 0;
        let is_set = now.bindings + written.bindings > removed.bindings && !is_new;
        match name {
            _ if is_set => {
                let is_unread = !is_read && now.bindings == 0 && touch.written.bindings > 0;
                is_unread && in_buggy(changed).reads > 0
            }
            _ if !is_read => false,
            Name::Attribute(_) => {
                touch.removed.bindings > 0 && !changed.versions.buggy_mentions(word)
            }
            Name::Variable(..) => {
                let then = in_buggy(changed);
                let was_the_bug = then.bindings == 0 && then.reads > 0;
                let count =
                    if removed.bindings > 0 { touch.removed.bindings } else { touch.written.reads };
                count > 0 && !was_the_bug
            }
        }
    };
    by_step
        .iter()
        .filter(|&(&index, touch)| is_at_fault(index, touch))
        .map(|(&index, _)| index)
        .collect()
}

/// Whether the steps would move a variable's first value below code that reads it, as the bug did not.
fn is_read_too_early<'t>(
    name: &Name,
    by_step: &BTreeMap<usize, Touch>,
    today: &Today<'t>,
    steps: &[Step<'t>],
) -> bool {
    let Name::Variable(file, function, word) = name else { return false };
    let uses = |root| names(root).filter(|node| node.label() == word && !is_member_name(*node));
    let function = today.files[*file].source.tree().node(*function);
    let touching = || by_step.iter().map(|(&index, touch)| (&steps[index], touch));
    let discarded: Vec<_> = touching().flat_map(|(step, _)| step.merged.discarded()).collect();
    let loses_first =
        uses(function).next().is_some_and(|one| is_bound_here(one) && discarded.contains(&one));
    let Some(read) = uses(function).find(|one| !discarded.contains(one)).filter(|_| loses_first)
    else {
        return false;
    };
    let comes_late = |(step, _): (&Step<'t>, &Touch)| {
        let Site { parent, slots } = &step.merged.site;
        let next = parent.try_child(slots.start);
        next.map_or(parent.range().end, |next| next.range().start) > read.range().start
            && uses(step.changed.buggy).next().is_some_and(is_bound_here)
    };
    let mut setting = touching().filter(|(_, touch)| touch.written.bindings > 0).peekable();
    !is_bound_here(read) && setting.peek().is_some() && setting.all(comes_late)
}

/// A partition of the steps.
struct Ties {
    leaders: Vec<usize>,
}

impl Ties {
    fn leader(&self, mut index: usize) -> usize {
        while self.leaders[index] != index {
            index = self.leaders[index];
        }
        index
    }

    fn tie(&mut self, steps: impl Iterator<Item = usize>) {
        let leaders: Vec<_> = steps.map(|index| self.leader(index)).collect();
        let first = leaders.iter().copied().min().unwrap_or_default();
        leaders.into_iter().for_each(|leader| self.leaders[leader] = first);
    }
}
