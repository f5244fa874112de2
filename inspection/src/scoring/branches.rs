//! Notices that the two branches of a mutated condition have changed places.
//!
//! Then the condition alone no longer says whether the fault is there: the planted
//! `if a != b: X else: Y` can be written as `if a == b: Y else: X`.

use mbhmpi_python::{Field, Kind};

use super::repair::Repair;
use super::sites::Site;
use crate::mapping::{Images, Tokens, likeness};
use crate::outline::{Part, Role};

/// How much more alike, in percent, the branches must be crosswise than side by side.
const MARGIN: u32 = 10;

pub(super) fn are_swapped(repair: &Repair, site: &Site) -> bool {
    let sites = repair.sites;
    let first =
        site.clean.first().map_or(sites.host(site), |changed| sites.clean.part(changed.index));
    let tests = first.ancestors_in_line();
    let choices = tests.filter(|part| part.syntax().is(Field::Test)).filter_map(Part::parent);
    // A fault in a branch can look like a swap, so both versions must see one.
    choices.into_iter().any(|clean| {
        let planted = sites.clean_to_mutant().of(clean);
        is_swapped(repair.clean_to_fixed(), clean)
            && planted.is_none_or(|planted| is_swapped(repair.mutant_to_fixed(), planted))
    })
}

fn is_swapped(images: Images, choice: Part) -> bool {
    let (Some([then, otherwise]), Some([new_then, new_otherwise])) =
        (branches(choice), images.of(choice).and_then(branches))
    else {
        return false;
    };
    likeness(&then, &new_otherwise) + likeness(&otherwise, &new_then)
        > likeness(&then, &new_then) + likeness(&otherwise, &new_otherwise) + MARGIN
}

/// What follows an `if` without `else` stands for its other branch.
fn branches(choice: Part) -> Option<[Tokens; 2]> {
    let branches = match choice.kind() {
        Kind::Conditional => {
            [Field::Value, Field::Otherwise].map(|field| vec![choice.field(field)])
        }
        Kind::If if choice.branch(Role::Else).is_empty() => {
            [choice.branch(Role::Body), choice.later().collect()]
        }
        Kind::If => [Role::Body, Role::Else].map(|role| choice.branch(role)),
        _ => return None,
    };
    Some(branches.map(|parts| Tokens::words(parts.into_iter().flat_map(Part::descendants))))
}
