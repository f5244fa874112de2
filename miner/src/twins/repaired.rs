//! Whether a site has a lesson's fix already, in the same or in other words.

use mbhmpi_python::{Field, Kind, Node, Site, hash_bytes};
use rustc_hash::FxHashSet;

use super::lesson::Lesson;
use super::names::Names;
use super::words::is_spelled;

/// Code that has this share of the words that the fix brought does the same.
const MIN_SHARE: f32 = 0.66;

pub(super) fn is_repaired(lesson: &Lesson<'_>, site: &Site<'_>, names: &Names<'_, '_>) -> bool {
    if lesson.is_wrapping() {
        is_wrapped(lesson, site)
    } else if !site.slots.is_empty() {
        false
    } else if site.parent.kind().holds_lines() {
        has_lines(lesson, site, names)
    } else {
        let identity = |it: Node<'_>| match it.kind() {
            Kind::Keyword => it.name().hash(),
            Kind::Pair => it.key().hash(),
            _ => renamed_hash(it, None),
        };
        let is_there = |&new: &Node<'_>| {
            let wanted = if new.get(Field::Name).or(new.get(Field::Key)).is_some()
                && !new.kind().is_expression()
            {
                identity(new)
            } else {
                renamed_hash(new, Some(names))
            };
            site.parent.children().any(|item| identity(item) == wanted)
        };
        lesson.new.iter().any(is_there) || may_pass_it(lesson, site)
    }
}

/// Whether a call may pass the lacking keyword in a way that the buggy call did not: by `**`.
fn may_pass_it(lesson: &Lesson<'_>, site: &Site<'_>) -> bool {
    let spreads = |list: Node<'_>| list.children().any(|it| it.kind() == Kind::DoubleStarred);
    site.parent.kind() == Kind::Arguments && spreads(site.parent) && !spreads(lesson.old.parent)
}

fn is_wrapped(lesson: &Lesson<'_>, site: &Site<'_>) -> bool {
    let wrapper = lesson.kept.first().and_then(|kept| holder(*kept));
    let is_same_wrapper = |node: Node<'_>| Some(node.kind()) == wrapper.map(Node::kind);
    let has_same_holder = holder(site.first()).is_some_and(is_same_wrapper)
        && !holder(lesson.old.first()).is_some_and(is_same_wrapper);
    has_words(lesson, around(&lesson.old), around(site)).unwrap_or(has_same_holder)
}

fn holder(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().skip(1).find(|it| !it.kind().is_list() && it.kind() != Kind::Expression)
}

/// The rest of an expression's line, or the clause lines above a statement in its function.
fn around<'t>(site: &Site<'t>) -> Vec<Node<'t>> {
    let is_statement = site.parent.kind().holds_lines();
    let holders = site.parent.line().ancestors().take_while(|it| it.kind() != Kind::Def);
    let lines = holders.filter(|it| is_statement && it.kind().is_compound());
    let lines = lines.chain((!is_statement).then(|| site.parent.line()));
    let nodes = lines.flat_map(|line| line.walk(|it| it.kind() != Kind::Block));
    nodes.filter(|&it| !site.nodes().any(|own| own.contains(it))).collect()
}

/// Whether the function has the new lines, or their words. Clauses belong to their own statement.
fn has_lines(lesson: &Lesson<'_>, site: &Site<'_>, names: &Names<'_, '_>) -> bool {
    let scope = |site: &Site<'_>| site.parent.kind().holds_statements();
    let [old, own] = [&lesson.old, site].map(|it| match scope(it) {
        true => it.parent.function().unwrap_or(it.parent).id(),
        false => it.parent.id(),
    });
    let (old, own) = (lesson.old.parent.tree().node(old), site.parent.tree().node(own));
    let first = lesson.new[0].get(Field::FirstClause).unwrap_or(lesson.new[0]);
    let count = |scope: Node<'_>, wanted| {
        let lines = scope.descendants().filter(|it| it.kind() == first.kind());
        lines.filter(|&line| renamed_hash(line, None) == wanted).count()
    };
    count(own, renamed_hash(first, Some(names))) > count(old, renamed_hash(first, None))
        || has_words(lesson, old.descendants(), own.descendants()) == Some(true)
}

/// Whether `own` has the words that the fix added to `old`. `None` if it added none.
fn has_words<'e, 't>(
    lesson: &Lesson<'e>,
    old: impl IntoIterator<Item = Node<'e>>,
    own: impl IntoIterator<Item = Node<'t>>,
) -> Option<bool> {
    let is_word = |&it: &Node<'e>| {
        is_spelled(it.kind()) && !lesson.is_variable(it) && !it.label().contains(' ')
    };
    let mut words: FxHashSet<_> = lesson.added().filter(is_word).map(Node::hash).collect();
    old.into_iter().for_each(|node| _ = words.remove(&node.hash()));
    let all = words.len();
    own.into_iter().for_each(|node| _ = words.remove(&node.hash()));
    (all > 0).then(|| (all - words.len()) as f32 >= MIN_SHARE * all as f32)
}

/// A hash of a node without its blocks, and with a site's names for the lesson's variables.
fn renamed_hash(node: Node<'_>, names: Option<&Names<'_, '_>>) -> u64 {
    node.walk(|part| part.kind() != Kind::Block).fold(0, |hash, part| {
        let label = names.and_then(|names| names.renamed(part)).unwrap_or(part.label());
        let label = if part.kind() == Kind::Marker { "" } else { label };
        hash_bytes(hash ^ part.kind() as u64, label.as_bytes())
    })
}
