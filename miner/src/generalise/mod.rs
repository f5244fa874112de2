//! From the edits of one mistake to a rewrite, at a [`Level`] of detail.
//!
//! `groups` finds the edits that belong together, and `region` the code that a pattern must cover.
//! `builder` then finds the code that both versions share, which becomes holes. `skeleton` writes the
//! code around the edits, `pattern` and `shape` the code that they replace, and `replacement` the code
//! that takes its place. From `d.pop(key, None)` to `d.pop(key)`, the levels give:
//!
//! | level | pattern | used by |
//! |---|---|---|
//! | shape | `$f($$before, $_, $$after)` | the general operators of `mine` |
//! | names | `$obj.pop($arg, None)` | its specific operators, and `scan --like` |
//! | [`Exact`] | that call, at its own place alone | `regress` |
//!
//! An edit is read from the version that patterns match to the other. That is from fixed to buggy for a
//! mutant, and from buggy to fixed for a finding.

mod builder;
mod exact;
mod groups;
mod pattern;
mod probe;
mod region;
mod replacement;
mod rewrite;
mod shape;
mod skeleton;
#[cfg(test)]
mod tests;
mod variables;
mod vocabulary;

use mbhmpi_python::Node;

pub(crate) use self::builder::Level;
use self::builder::{Builder, Built};
pub(crate) use self::exact::{Exact, Part};
pub(crate) use self::groups::group_edits;
pub(crate) use self::probe::compiled;
use self::region::Region;
pub(crate) use self::rewrite::{Rewrite, Sides, Usage, Variable};
pub(crate) use self::shape::Shape;
pub(crate) use self::vocabulary::Vocabulary;
use crate::diff::Edit;

/// An edit of more nodes is new work, and no mistake.
const MAX_EDITED_NODES: usize = 600;
/// Past this many terms, edits that lie apart are written as separate places.
const MAX_TERMS_AT_ONE_PLACE: usize = 70;

/// A rewrite, and how it matches the code that it was made from.
pub(crate) struct Generalised<'t> {
    pub(crate) rewrite: Rewrite,
    /// The first node that its first pattern matches.
    pub(crate) anchor: Node<'t>,
    /// What each hole stands for.
    pub(crate) bindings: Vec<Vec<Node<'t>>>,
    /// Whether the replacements could be written. If not, they are empty, and the patterns can only
    /// find code.
    pub(crate) is_complete: bool,
}

/// `None` if no pattern can match the code of `edits`, which are all in one function.
pub(crate) fn generalise<'t>(
    edits: &[&Edit<'t>],
    words: &Vocabulary<'_, 't>,
    level: Level,
) -> Option<Generalised<'t>> {
    let nodes = || edits.iter().flat_map(|edit| edit.nodes());
    if nodes().map(Node::size).sum::<usize>() > MAX_EDITED_NODES
        || nodes().any(|node| node.defined_name().is_some()) && edits.len() == 1
    {
        return None;
    }
    let mut regions = regions(edits, words, level)?;
    if let [region] = &mut regions[..] {
        region.widen_for(level);
    }
    let mut built = Builder::build(&regions, words, level)?;
    for index in 0..regions.len() {
        // The narrowest pattern that names something, or else the narrowest that is more than a word.
        let (mut wider, mut trial) = (regions.clone(), Some(built.clone()));
        while let Some(next) = trial {
            let is_named = next.names_something(index, level);
            if is_named || built.is_bare(index, level) {
                (regions, built) = (wider.clone(), next);
            }
            trial = wider[index].widened().filter(|_| !is_named).and_then(|region| {
                wider[index] = region;
                Builder::build(&wider, words, level)
            });
        }
    }
    if level == Level::Shape && built.is_bare(0, level) {
        return None;
    }
    let Built { rewrite, bindings, is_complete } = built;
    Some(Generalised { rewrite, anchor: regions[0].site.first(), bindings, is_complete })
}

/// One region if that is easy to read, and else several.
fn regions<'e, 't>(
    edits: &[&'e Edit<'t>],
    words: &Vocabulary<'_, 't>,
    level: Level,
) -> Option<Vec<Region<'e, 't>>> {
    let is_inside =
        |region: &Region<'e, 't>| region.is_header() || words.own.unit.contains(region.site.parent);
    let may_be_callee = level == Level::Shape && shape::wrong_name(edits[0], words).is_some();
    let one = Region::around(edits, may_be_callee).filter(is_inside).map(|region| vec![region]);
    let size = |regions: &[Region<'e, 't>]| {
        let built = Builder::build(regions, words, level.min(Level::Names))?;
        Some((!built.is_complete, built.rewrite.size()))
    };
    let is_readable = |size| size <= (false, MAX_TERMS_AT_ONE_PLACE);
    if edits.len() == 1 || one.as_deref().and_then(size).is_some_and(is_readable) {
        return one;
    }
    let mut apart = Region::apart(edits).filter(|regions| regions.iter().all(is_inside));
    // A replacement can use only the holes of its own place and of earlier ones.
    apart.iter_mut().for_each(|regions| regions.sort_by_key(Region::turn));
    let sized = [apart, one].into_iter().flatten().filter_map(|all| Some((size(&all)?, all)));
    sized.min_by_key(|(size, _)| *size).map(|(_, regions)| regions)
}
