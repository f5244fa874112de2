//! Which part of one file became which part of another.
//!
//! Definitions are paired first, by name, wherever they moved. The lines of each pair are then
//! aligned in order, and at last the parts of each pair of lines. Unlike an edit script, a mapping
//! need not be the shortest: it should be what the person who edited would say.

mod definitions;
mod expressions;
mod likeness;
mod lines;
mod sequence;

use likeness::{Tokens, likeness};

use crate::outline::{Outline, Part};

/// The pairs, as indexes. [`Mapping::between`] reads them as parts.
#[derive(Clone)]
pub(crate) struct Mapping {
    forward: Vec<Option<u32>>,
    backward: Vec<Option<u32>>,
}

/// For each file, the zone that a line lies in. Zones are numbered in the order of the text, and
/// only lines of the same zone are paired.
pub(crate) type Zones<'a> = [&'a dyn Fn(Part) -> usize; 2];

impl Mapping {
    pub(crate) fn of(old: &Outline, new: &Outline) -> Self {
        Self::within(old, new, [&|_| 0, &|_| 0])
    }

    pub(crate) fn within(old: &Outline, new: &Outline, zones: Zones) -> Self {
        let mut mapping = Self { forward: vec![None; old.len()], backward: vec![None; new.len()] };
        for (old, new) in definitions::pairs(old.root(), new.root()) {
            for (old, new) in lines::pairs(old, new, zones).into_iter().chain([(old, new)]) {
                expressions::pair_lines(old, new, &mut |old, new| {
                    mapping.forward[old.index()] = Some(new.index() as u32);
                    mapping.backward[new.index()] = Some(old.index() as u32);
                });
            }
        }
        mapping
    }

    pub(crate) fn between<'o>(&'o self, old: &'o Outline, new: &'o Outline) -> Images<'o> {
        Images { from: old, to: new, forward: &self.forward, backward: &self.backward }
    }
}

/// A mapping, read in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Images<'o> {
    pub(crate) from: &'o Outline<'o>,
    pub(crate) to: &'o Outline<'o>,
    forward: &'o [Option<u32>],
    backward: &'o [Option<u32>],
}

impl<'o> Images<'o> {
    pub(crate) fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, forward: self.backward, backward: self.forward }
    }

    pub(crate) fn of(self, part: Part) -> Option<Part<'o>> {
        self.forward[part.index()].map(|index| self.to.part(index as usize))
    }

    /// Whether the part has an image of the same kind and label.
    pub(crate) fn keeps(self, part: Part) -> bool {
        self.of(part).is_some_and(|image| image.symbol() == part.symbol())
    }

    /// Whether the part's image has the same parent, role and order among its siblings.
    pub(crate) fn keeps_place(self, part: Part) -> bool {
        let (Some(image), Some(parent)) = (self.of(part), part.parent()) else {
            return part.index() == 0;
        };
        self.of(parent) == image.parent() && image.role() == part.role() && self.keeps_order(part)
    }

    /// Whether the part's nearest siblings are still on their sides of it. Definitions may move.
    pub(crate) fn keeps_order(self, part: Part) -> bool {
        let Some(image) = self.of(part) else { return false };
        let place = |sibling: Part| {
            self.of(sibling).filter(|image| !image.is_definition()).map(Part::index)
        };
        part.is_definition()
            || part.earlier().find_map(place).is_none_or(|before| before < image.index())
                && part.later().find_map(place).is_none_or(|after| after > image.index())
    }

    /// Whether the line has an image that a reader would take for an edit of it.
    pub(crate) fn recognises(self, line: Part) -> bool {
        self.of(line).is_some_and(|image| likeness::is_edit_of(line, image))
    }
}
