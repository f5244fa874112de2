//! Notices that the clean code is at a site, but not in the context that gave it its meaning.
//!
//! The planted `a is None` can be written as `not a is not None`, which holds the clean operator.
//! And the clean order of arguments says nothing once they go to another function.

use mbhmpi_python::{Field, Kind};

use super::repair::Repair;
use super::sites::Site;
use crate::mapping::Images;
use crate::outline::Part;

pub(super) fn is_changed(repair: &Repair, site: &Site) -> bool {
    let images = repair.clean_to_fixed();
    site.clean.iter().any(|changed| {
        let part = repair.sites.clean.part(changed.index);
        images.of(part).filter(|_| !part.is_line()).is_some_and(|image| {
            is_negated(part) != is_negated(image)
                || is_in_condition(part) && !is_in_condition(image)
                || is_in_other_list(images, part, image)
        })
    })
}

fn is_negated(part: Part) -> bool {
    part.ancestors_in_line().filter(|ancestor| ancestor.operator() == "not").count() % 2 == 1
}

fn is_in_condition(part: Part) -> bool {
    part.ancestors_in_line().any(|ancestor| ancestor.syntax().is(Field::Test))
}

/// Whether a variable is now passed to another function, or a parameter has another one's name.
fn is_in_other_list(images: Images, part: Part, image: Part) -> bool {
    let holds_names = |ancestor: &Part| matches!(ancestor.kind(), Kind::Name | Kind::Parameter);
    let Some(list) =
        part.ancestors().find(|ancestor| !holds_names(ancestor)).filter(|&list| list != part)
    else {
        return false;
    };
    match (list.kind(), list.parent()) {
        (Kind::Arguments, Some(call)) if call.kind() == Kind::Call => {
            let name = call.field(Field::Callee).header_parts().rfind(|word| word.is_word());
            name.is_some_and(|name| !images.keeps(name))
        }
        (Kind::Parameters, _) => {
            let [old, new] = [part, image].map(first_name);
            old != new && list.header().any(|other| first_name(other) == new)
        }
        _ => false,
    }
}

/// As it is spelled, whatever renaming has been found.
fn first_name(part: Part<'_>) -> Option<&str> {
    part.header_parts().find(|inner| inner.kind() == Kind::Name).map(|name| name.syntax().label())
}
