//! The name of a new test: what it is about, and then how its input or its assertion is new.

use std::path::Path;

use mbhmpi_python::Node;

use super::check::{Check, Relation};
use super::draft::Draft;
use super::scenario::Scenario;
use super::syntax::{called_name, snake_case};
use super::target::Target;

/// Words for what is mutated, such as `cart_total`, as far as the scenario shows that.
pub(super) fn topic(target: &Target<'_>, scenario: &Scenario<'_>) -> String {
    let [function, class] =
        [target.function(), target.class()].map(|one| one.and_then(Node::defined_name));
    let is_shown = |name: &&str| scenario.code().contains(name.trim_matches('_'));
    let is_telling = |name: &&str| {
        let is_special = name.ends_with("__");
        !["__init__", "__call__", "__new__"].contains(name)
            && (is_special
                || is_shown(name)
                || !name.starts_with('_') && !class.iter().any(is_shown))
    };
    let function = function.filter(is_telling);
    let called = || scenario.last().descendants().find_map(called_name);
    let module = || Path::new(target.file()).file_stem()?.to_str();
    let class = class.filter(|name| function.is_some() || is_shown(name) || called().is_none());
    let names: Vec<_> = class.into_iter().chain(function).collect();
    snake_case(&match names.is_empty() {
        true => called().or_else(module).unwrap_or_default().to_owned(),
        false => names.join("_"),
    })
}

/// Another test may have the same name.
pub(super) fn name_of(draft: &Draft<'_>) -> String {
    let phrase = draft.scenario.change.as_ref().and_then(|change| change.phrase.as_deref());
    let expects = |relation| draft.checks.iter().find(|check| check.relation == relation);
    let attribute = draft.checks.iter().find_map(Check::attribute).map(snake_case);
    let ending = match (expects(Relation::Raises), phrase, attribute) {
        (Some(_), _, Some(attribute)) => format!("error_{attribute}"),
        (Some(_), Some(phrase), _) => format!("rejects_{}", phrase.replace("no_", "missing_")),
        (Some(raises), ..) => {
            format!("raises_{}", snake_case(raises.value.rsplit('.').next().unwrap_or_default()))
        }
        (None, Some(phrase), _) => match phrase.strip_prefix("no_") {
            Some(missing) => format!("without_{missing}"),
            None => format!("with_{phrase}"),
        },
        _ if expects(Relation::Warns).is_some() => "warns".to_owned(),
        // It tells its seed's story, with another end.
        (.., None) if draft.scenario.change.is_none() => {
            let is_about_type = expects(Relation::IsInstance).is_some();
            let called = draft.scenario.last().descendants().find_map(called_name);
            let ending = if is_about_type { "type" } else { called.unwrap_or("result") };
            return format!(
                "{}_{}",
                draft.scenario.seed.function.name().label(),
                snake_case(ending)
            );
        }
        (.., attribute) => {
            attribute.filter(|name| !draft.topic.ends_with(name)).unwrap_or_default()
        }
    };
    snake_case(&format!("test_{}_{ending}", draft.topic))
}
