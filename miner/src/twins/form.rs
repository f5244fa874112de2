//! The sites at which a lesson's edit can be made.

use mbhmpi_python::{Field, Kind, Node, Site};

use super::lesson::{Lesson, can_be_kept, is_identifier};

/// Each kept part and each variable of a lesson's old code, with what stands for it at a site.
pub(super) type Counterparts<'e, 't> = Vec<(Node<'e>, Node<'t>)>;

/// Calls `found` with each site in or below `root` that has the lesson's buggy form.
pub(super) fn sites<'t>(lesson: &Lesson<'_>, root: Node<'t>, mut found: impl FnMut(Site<'t>)) {
    let (old, mut counterparts) = (&lesson.old, Vec::new());
    let parent_kind = old.parent.kind();
    let is_in_function = old.parent.function().is_some();
    for node in root.descendants() {
        if old.slots.is_empty() {
            if node.kind() == parent_kind && node.function().is_some() == is_in_function {
                gaps(lesson, node).for_each(|slot| found(Site { parent: node, slots: slot..slot }));
            }
        } else if has_role(lesson, node)
            && let Some(parent) = node.parent()
        {
            let site = Site { parent, slots: node.slot()..node.slot() + old.slots.len() };
            counterparts.clear();
            if site.slots.end <= parent.child_ids().len() && fits(lesson, &site, &mut counterparts)
            {
                found(site);
            }
        }
    }
}

/// Whether the site has all that the edit takes away.
pub(super) fn fits<'e, 't>(
    lesson: &Lesson<'e>,
    site: &Site<'t>,
    counterparts: &mut Counterparts<'e, 't>,
) -> bool {
    lesson
        .old
        .nodes()
        .zip(site.nodes())
        .all(|(old, node)| fits_node(lesson, old, node, counterparts))
}

fn fits_node<'e, 't>(
    lesson: &Lesson<'e>,
    old: Node<'e>,
    node: Node<'t>,
    counterparts: &mut Counterparts<'e, 't>,
) -> bool {
    let is_root = old.parent() == Some(lesson.old.parent);
    if lesson.keeps(old) || lesson.is_variable(old) {
        let earlier = counterparts.iter().find(|(known, _)| known.hash() == old.hash());
        let is_alike = match lesson.keeps(old) {
            // Whatever is wrapped has to be the same sort of thing.
            true if is_root => node.kind() == old.kind() || is_reference(node) && is_reference(old),
            true => can_be_kept(node) && node.kind().is_statement() == old.kind().is_statement(),
            // If the variable was itself the mistake, only its name shows it.
            false if is_root => node.hash() == old.hash(),
            false => is_identifier(node),
        };
        let agrees = earlier.is_none_or(|(_, earlier)| earlier.hash() == node.hash());
        counterparts.push((old, node));
        return is_alike && agrees;
    }
    if node.kind() != old.kind() || node.child_ids().len() != old.child_ids().len() {
        return false;
    }
    // Each twin has its own message, unless the message was the mistake.
    let is_message =
        |it: Node<'_>| matches!(it.kind(), Kind::Str | Kind::Text) && it.label().contains(' ');
    (node.label() == old.label() || !is_root && is_message(old) && is_message(node))
        && old.children().zip(node.children()).all(|(a, b)| fits_node(lesson, a, b, counterparts))
}

fn is_reference(node: Node<'_>) -> bool {
    is_identifier(node) || node.kind() == Kind::Attribute
}

/// Whether `node` does in its parent what the lesson's old code did in its own.
fn has_role(lesson: &Lesson<'_>, node: Node<'_>) -> bool {
    let (old, Some(parent)) = (lesson.old.first(), node.parent()) else { return false };
    if (node.is_value(), node.is_target(), node.is_frozen())
        != (old.is_value(), old.is_target(), false)
    {
        return false;
    }
    let is_same_place = parent.kind() == lesson.old.parent.kind()
        && (parent.kind().is_variadic() || node.slot() == old.slot());
    // A bare name or constant, or a deleted value, means nothing apart from its place.
    let is_free = (old.is_value() && !old.kind().is_leaf()
        || is_identifier(old) && !lesson.is_variable(old) && !lesson.keeps(old))
        && lesson.new.len() == 1
        && lesson.old.slots.len() == 1
        && old.is(Field::Callee) == node.is(Field::Callee)
        // What was added to a condition belongs in no other value.
        && !(lesson.is_wrapping() && is_condition(old));
    is_same_place || is_free || is_condition(old) && is_condition(node)
}

/// Whether only the truth of the value is used.
fn is_condition(node: Node<'_>) -> bool {
    let is_logical = |it: &Node<'_>| it.kind() == Kind::BoolOp;
    let whole = node.ancestors().skip(1).take_while(is_logical).last().unwrap_or(node);
    node.is_value() && whole.is(Field::Test)
}

/// The slots of `list` at which the lesson's new code may be lacking.
fn gaps(lesson: &Lesson<'_>, list: Node<'_>) -> std::ops::Range<usize> {
    let (old, length) = (&lesson.old, list.child_ids().len());
    let slot = match list.kind() {
        Kind::Block | Kind::Module => {
            return usize::from(list.children().next().is_some_and(Node::is_frozen))..length + 1;
        }
        kind if kind.holds_lines() => return 1..length + 1,
        Kind::Arguments if list.parent().map(Node::kind) != old.parent.parent().map(Node::kind) => {
            None
        }
        Kind::Arguments if lesson.new.iter().all(|&new| is_named(new)) => {
            let is_starred = |it: &Node<'_>| it.kind() == Kind::DoubleStarred;
            // Keywords often come in one order, so the new one follows the same one if it can.
            let name = |it: Node<'_>| (it.kind() == Kind::Keyword).then(|| it.name().hash());
            let previous =
                old.slots.start.checked_sub(1).and_then(|slot| name(old.parent.child(slot)));
            let same = list.children().position(|it| previous.is_some() && name(it) == previous);
            let last = length - list.children().rev().take_while(is_starred).count();
            Some(same.map_or(last, |slot| slot + 1))
        }
        // What a position means depends on how many there are.
        Kind::Arguments | Kind::Tuple | Kind::Parameters => {
            let positions = |list: Node<'_>| list.children().filter(|&it| !is_named(it)).count();
            (positions(list) == positions(old.parent)).then_some(old.slots.start.min(length))
        }
        _ if old.slots.start == old.parent.child_ids().len() => Some(length),
        _ => Some(old.slots.start.min(length)),
    };
    slot.map_or(0..0, |slot| slot..slot + 1)
}

fn is_named(argument: Node<'_>) -> bool {
    matches!(argument.kind(), Kind::Keyword | Kind::DoubleStarred)
}
