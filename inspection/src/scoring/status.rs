//! Whether a mutation was restored, missed or changed.

use mbhmpi_python::Kind;
use serde::{Deserialize, Serialize};

use super::repair::Repair;
use super::sites::{ChangeKind, ChangedPart, Site};
use crate::mapping::Images;
use crate::outline::Part;

/// An expression with this many parts is enough to recognise a site by, without its line.
const LONG: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The clean code is back, or code that says the same.
    Restored,
    /// The mutation is still there.
    Missed,
    /// Something else is there now.
    Changed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Restored => "restored",
            Self::Missed => "missed",
            Self::Changed => "changed",
        }
    }
}

/// What became of the code of a site. It does not see through other words, as `rewording` does.
pub(crate) fn literal_status(repair: &Repair, site: &Site) -> Status {
    let (host, across) = (repair.sites.host(site), repair.sites.clean_to_mutant());
    let clean = SiteSide {
        images: repair.clean_to_fixed(),
        other: repair.mutant_to_fixed(),
        changed_parts: &site.clean,
        host: Some(host),
        is_inline: repair.sites.is_inline(site),
    };
    let planted = SiteSide {
        images: clean.other,
        other: clean.images,
        changed_parts: &site.planted,
        host: across.of(host),
        ..clean
    };
    // A version that only lacks something is also found wherever the other is, so it comes last.
    if planted.has_code_of_its_own() && planted.is_present() {
        Status::Missed
    } else if clean.is_present() && (!site.clean.is_empty() || !planted.has_stand_in()) {
        Status::Restored
    } else if planted.is_present()
        && (!site.planted.is_empty() && planted.is_inline || !clean.has_stand_in())
    {
        Status::Missed
    } else {
        Status::Changed
    }
}

/// Whether the clean code is back with the formula or the call around it. A status lets the author edit
/// that, but `a - -b` has the clean `-` of `a - b`, and means the planted `a + b`.
pub(crate) fn is_exactly_back(repair: &Repair, site: &Site) -> bool {
    let (sites, images) = (repair.sites, repair.clean_to_fixed());
    let changed_parts = site.clean.iter().map(|changed| sites.clean.part(changed.index));
    let mut parts = changed_parts.chain(site.clean.is_empty().then(|| sites.host(site)));
    // Another operand of `and` or `or` leaves a condition as it is.
    let setting = |part: Part| {
        let formula = formula_around(part).filter(|operation| operation.kind() != Kind::BoolOp);
        let call =
            part.parent().filter(|list| list.kind() == Kind::Arguments).and_then(Part::parent);
        let callee = call.and_then(|call| call.header().next());
        (part.line().kind(), formula.last().map(Part::hash), callee.map(Part::hash))
    };
    literal_status(repair, site) == Status::Restored
        && parts.all(|part| part.is_line() || images.of(part).map(setting) == Some(setting(part)))
}

/// The operations that hold a part, from the inside out.
pub(crate) fn formula_around(part: Part<'_>) -> impl Iterator<Item = Part<'_>> {
    let is_operation = |part: &Part| !part.operator().is_empty() || part.kind() == Kind::Chain;
    part.ancestors_in_line().filter(is_operation)
}

/// The clean or the planted version of a site, mapped onto the repaired file.
struct SiteSide<'a> {
    images: Images<'a>,
    /// The other version's mapping.
    other: Images<'a>,
    changed_parts: &'a [ChangedPart],
    host: Option<Part<'a>>,
    is_inline: bool,
}

impl<'a> SiteSide<'a> {
    fn parts(&self) -> impl Iterator<Item = (Part<'a>, ChangeKind)> {
        self.changed_parts
            .iter()
            .map(|changed| (self.images.from.part(changed.index), changed.kind))
    }

    fn has_code_of_its_own(&self) -> bool {
        self.parts().any(|(part, kind)| kind != ChangeKind::Moved && part.kind() != Kind::Pass)
    }

    fn is_present(&self) -> bool {
        // The author may have rewritten some of the lines that a mutation only moved.
        let matters = |&(part, kind): &(Part, ChangeKind)| {
            kind != ChangeKind::Moved || !part.is_line() || self.images.of(part).is_some()
        };
        (self.changed_parts.is_empty() || self.parts().any(|changed| matters(&changed)))
            && self.parts().filter(matters).all(|(part, kind)| self.is_intact(part, kind))
            && self.has_its_context()
    }

    fn is_intact(&self, part: Part, kind: ChangeKind) -> bool {
        let images = self.images;
        let Some(image) = images.of(part).filter(|_| images.keeps(part)) else { return false };
        let is_whole = kind != ChangeKind::Gone || part.header().count() == image.header().count();
        match (kind, part.is_line()) {
            (ChangeKind::Moved, true) => images.keeps_place(part) && !is_a_sibling(part, image),
            (ChangeKind::Moved, false) => {
                let (kept, all) = self.kept_words(part);
                images.keeps_place(part) && (all == 0 || 2 * kept > all)
            }
            (_, true) => {
                is_whole && self.keeps_place_if_wrapped(part, image) && self.keeps_duplicates(part)
            }
            (_, false) => is_whole && images.keeps_place(part) && !is_regrouped(part, image),
        }
    }

    /// A line is still in its place when the author puts a `try` or a `with` around it.
    fn keeps_place_if_wrapped(&self, line: Part, image: Part) -> bool {
        let back = self.images.reversed();
        let outermost = image
            .ancestors()
            .find(|ancestor| ancestor.parent().is_some_and(|parent| back.of(parent).is_some()));
        let parent = line.parent().and_then(|parent| self.images.of(parent));
        let is_below =
            outermost.is_some_and(|outer| outer.parent() == parent && outer.role() == line.role());
        (is_below || parent.is_none()) && self.images.keeps_order(line)
    }

    /// Equal lines in a row could stand for one another, so all must be there.
    fn keeps_duplicates(&self, line: Part) -> bool {
        let is_duplicate = |other: &Part| other.deep_hash() == line.deep_hash();
        let mut duplicates =
            line.earlier().take_while(is_duplicate).chain(line.later().take_while(is_duplicate));
        duplicates.all(|duplicate| self.images.of(duplicate).is_some())
    }

    /// Whether the code around the site is still there, so that a match is no accident.
    fn has_its_context(&self) -> bool {
        let Some(host) = self.host else { return true };
        if !self.is_inline {
            return !self.changed_parts.is_empty() || self.images.of(host).is_some();
        }
        // Another fault may have replaced most of a long line, so the code near the site counts too.
        let near = host.ancestors().find(|part| part.is_line() || part.header_size() >= LONG);
        let is_kept = |part: Part| {
            let (kept, all) = self.kept_words(part);
            4 * kept >= all
        };
        self.images.of(host).is_some()
            && (is_kept(host.line()) || near.is_some_and(is_kept))
            && !self.is_mistaken(host.line())
    }

    /// Whether a line seems to have moved, but the other version has that very line in that place.
    fn is_mistaken(&self, line: Part) -> bool {
        let is_in_place = |image: Part| {
            let owner = self.other.reversed().of(image);
            owner.is_some_and(|owner| owner.hash() == image.hash() && self.other.keeps_place(owner))
        };
        !self.images.keeps_place(line) && self.images.of(line).is_some_and(is_in_place)
    }

    fn kept_words(&self, part: Part) -> (usize, usize) {
        let words = part.header_parts().filter(|part| part.is_word());
        (words.clone().filter(|&word| self.images.keeps(word)).count(), words.count())
    }

    /// Whether the author wrote something like the code that only this version has.
    fn has_stand_in(&self) -> bool {
        self.parts().filter(|&(_, kind)| kind == ChangeKind::Gone).any(|(part, _)| {
            let Some(image) = self.images.of(part) else { return false };
            let is_alike = match part.is_line() {
                true if part.is_exit() && part.kind() != image.kind() => {
                    image.is_exit() && self.images.keeps_place(part)
                }
                true => self.images.recognises(part) || part.is_exit(),
                false => self.is_inline,
            };
            is_alike && self.other.reversed().of(image).is_none()
        })
    }
}

/// Whether a line's image is really another line of its block. Two that are much alike and have
/// changed places can pass for two edits.
fn is_a_sibling(line: Part, image: Part) -> bool {
    line.hash() != image.hash()
        && line.earlier().chain(line.later()).any(|sibling| sibling.hash() == image.hash())
}

/// Whether an operator's image stands between other operands. Both `a + b + c` and `a + b * c` have
/// a `+` on top, but it is not the same one.
fn is_regrouped(operator: Part, image: Part) -> bool {
    let words_around = |operator: Part| {
        let words = operator
            .parent()
            .into_iter()
            .flat_map(Part::header_parts)
            .filter(|part| part.is_word());
        (words.clone().take_while(|&word| word != operator).count(), words.count())
    };
    operator.kind() == Kind::Operator && {
        let ((before, all), (now_before, now_all)) = (words_around(operator), words_around(image));
        all == now_all && before != now_before
    }
}
