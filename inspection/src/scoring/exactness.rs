//! Whether the clean code is back at a site, with the formula around it.

use mbhmpi_python::Kind;

use super::repair::Repair;
use super::sites::Site;
use super::status::{Status, literal_status};
use crate::outline::Part;

/// This asks more than the status does, which lets the author edit a restored formula. Such an edit
/// can undo the repair: `a - -b` has the clean `-` of `a - b`, and means the planted `a + b`.
pub(crate) fn is_exactly_back(repair: &Repair, site: &Site) -> bool {
    let (sites, images) = (repair.sites, repair.clean_to_fixed());
    let changed_parts = site.clean.iter().map(|changed| sites.clean.part(changed.index));
    let mut parts = changed_parts.chain(site.clean.is_empty().then(|| sites.host(site)));
    let keeps_formula = |part: Part| {
        let Some(image) = images.of(part) else { return false };
        // Adding another condition with `and` or `or` leaves this one as it is.
        let is_added =
            |new: &Part| new.kind() == Kind::BoolOp && images.reversed().of(*new).is_none();
        let old: Vec<_> = operations_around(part).collect();
        let new: Vec<_> = operations_around(image).filter(|new| !is_added(new)).collect();
        let is_same = |(old, new): (&Part, &Part)| match old.kind() {
            Kind::BoolOp | Kind::UnaryOp => {
                (old.kind(), old.operator()) == (new.kind(), new.operator())
            }
            _ => old.hash() == new.hash(),
        };
        // A formula that has moved to another kind of statement may be used in another way.
        part.line().kind() == image.line().kind()
            && old.len() == new.len()
            && old.iter().zip(&new).all(is_same)
    };
    literal_status(repair, site) == Status::Restored
        && parts.all(|part| part.is_line() || keeps_formula(part))
}

pub(crate) fn operations_around(part: Part<'_>) -> impl Iterator<Item = Part<'_>> {
    let is_operation = |part: &Part| !part.operator().is_empty() || part.kind() == Kind::Chain;
    part.ancestors_in_line().filter(is_operation)
}
