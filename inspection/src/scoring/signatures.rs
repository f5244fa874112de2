//! Notices that a fault among parameters or arguments has only moved to the other end of the call.
//!
//! If `def f(b, a)` was planted, then `def f(a, b)` repairs nothing once its callers have changed
//! `f(x, y)` to `f(y, x)`.

use mbhmpi_python::{Field, Kind, Node};

use super::repair::Repair;
use super::sites::Site;
use crate::mapping::Images;
use crate::outline::Part;

pub(super) fn is_other_end_reordered(repair: &Repair, site: &Site) -> bool {
    let sites = repair.sites;
    let mut around = sites.host(site).ancestors_in_line();
    let Some((own, name)) = around.find_map(|list| Some((list, function_of(list)?))) else {
        return false;
    };
    let is_other_end = |list: &Part| list.kind() != own.kind() && function_of(*list) == Some(name);
    // Another fault may have reordered it, so both versions must see a new order.
    sites.clean.root().descendants().filter(is_other_end).any(|clean| {
        let planted = sites.clean_to_mutant().of(clean);
        is_reordered(repair.clean_to_fixed(), clean)
            && planted.is_some_and(|planted| is_reordered(repair.mutant_to_fixed(), planted))
    })
}

/// The name by which the function is called that has these parameters or gets these arguments.
fn function_of(list: Part<'_>) -> Option<&str> {
    let is_list = matches!(list.kind(), Kind::Parameters | Kind::Arguments);
    let holder = list.syntax().parent().filter(|_| is_list)?;
    match holder.get(Field::Callee) {
        Some(callee) => Some(callee.get(Field::Name).unwrap_or(callee).label()),
        None => holder.ancestors().filter_map(Node::defined_name).find(|&name| name != "__init__"),
    }
}

fn is_reordered(images: Images, list: Part) -> bool {
    let Some(image) = images.of(list) else { return false };
    let mut old: Vec<_> = list.header().map(Part::hash).collect();
    let mut new: Vec<_> = image.header().map(Part::hash).collect();
    let is_edited = old != new;
    old.sort_unstable();
    new.sort_unstable();
    is_edited && old == new
}
