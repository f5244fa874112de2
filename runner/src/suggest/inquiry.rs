//! The study of the missed mutants of one function: first why, and then a test for each.

use mbhmpi_python::{Kind, Node};

use super::catalogue::plain_parameters;
use super::draft::Draft;
use super::infection::{Comparer, Infection};
use super::lab::Lab;
use super::marks::{Mark, Marker};
use super::material::Material;
use super::search::Search;
use super::syntax::distinct;
use super::target::{ARGUMENTS, Target};
use super::{Study, Why, explanation};
use crate::RunError;

/// The search takes its seeds from among this many tests.
const MOST_TESTS: usize = 64;

pub(super) struct Conclusion<'a> {
    /// It has no suggestion yet, since the draft is still to be verified.
    pub(super) study: Study,
    pub(super) draft: Option<Draft<'a>>,
}

/// `targets` have one [`Target::sharing_key`].
pub(super) fn inquire<'a>(
    lab: &mut Lab<'_>,
    material: &'a Material<'a>,
    targets: &[&Target<'a>],
) -> Result<Vec<Conclusion<'a>>, RunError> {
    let function = targets[0].function().filter(|_| !targets[0].is_outside_functions());
    let marks =
        function.map(|function| [marks_of_arguments(function), marks_of_approaches(targets)]);
    let clean =
        Target::marked_clean(targets, marks.unwrap_or_default().concat()).unwrap_or_default();
    let (mut comparer, mut search) = (Comparer::new(&clean), Search::new(material, &clean));
    let own_tests: Vec<_> = targets.iter().map(|target| material.own_tests(target)).collect();
    let (recording, mut conclusions) = (&material.coverage.recording, Vec::new());
    let mut unsolved = Vec::new();
    for (target, tests) in targets.iter().zip(&own_tests) {
        let callers = target
            .node()
            .function()
            .or(target.function())
            .map(|function| material.entering(target.file(), function));
        let is_in_header =
            target.node().ancestors().any(|holder| holder.kind() == Kind::Parameters);
        let is_unused =
            tests.is_empty() || is_in_header && callers.as_ref().is_some_and(Vec::is_empty);
        let (conclusion, infection) = if is_unused {
            let infection =
                Infection { imports: target.is_outside_functions(), ..Infection::default() };
            let (_, draft) =
                search.run(lab, target, &infection, &material.neighbouring_tests(target))?;
            let study = match tests.is_empty()
                && recording.lacks_children_in(target.file())
                && target.reach.is_run
            {
                true => explanation::study(Why::Unknown, explanation::ONLY_IN_CHILDREN),
                false => explanation::not_run(target, callers.map_or(0, |tests| tests.len())),
            };
            (Conclusion { study, draft }, infection)
        } else {
            let alike = targets.iter().zip(&own_tests).filter(|(_, others)| *others == tests);
            let sites = alike.flat_map(|(other, _)| other.sites()).map(|site| site.number);
            let sites: Vec<_> = sites.chain([ARGUMENTS]).collect();
            let infection = comparer.infection(lab, target, tests, &sites)?;
            let infected = infection.differences.iter().filter_map(|difference| difference.test);
            // Where a value differs in some tests, those in which it does not have nothing to show.
            let others = infection
                .tests
                .iter()
                .chain(tests)
                .copied()
                .filter(|&test| infection.may_differ_in(test));
            let nearest = infected.chain(others.take(MOST_TESTS));
            let (visibility, draft) = search.run(lab, target, &infection, &distinct(nearest))?;
            let study = explanation::of_survivor(target, &infection, &visibility, recording);
            (Conclusion { study, draft }, infection)
        };
        if conclusion.draft.is_none() {
            unsolved.push((conclusions.len(), infection, search.successes()));
        }
        conclusions.push(conclusion);
    }
    for (position, infection, known) in unsolved {
        conclusions[position].draft = search.retry(lab, targets[position], &infection, known)?;
    }
    for Conclusion { study, draft } in &mut conclusions {
        if let Some(draft) = draft {
            study.is_only_wording = draft.checks.iter().any(|check| check.is_of_message);
        }
    }
    Ok(conclusions)
}

/// These tell how near a scenario comes to a site that it does not reach.
fn marks_of_approaches(targets: &[&Target<'_>]) -> Vec<Mark> {
    let marks = |(number, statement)| {
        let mut marker = Marker::new(number);
        marker.arrival(statement);
        marker.marks
    };
    distinct(targets.iter().flat_map(|target| target.approach()))
        .into_iter()
        .flat_map(marks)
        .collect()
}

/// The arguments that the tests pass are a start for calls of our own.
fn marks_of_arguments(function: Node<'_>) -> Vec<Mark> {
    let names: Vec<_> =
        plain_parameters(function).map(|parameter| parameter.name().label()).collect();
    let mut marker = Marker::new(ARGUMENTS);
    if let Some(first) = function.body().children().find(|statement| {
        !statement.is_frozen() && !statement.try_child(0).is_some_and(Node::is_frozen)
    }) {
        marker.variables(first, &names);
    }
    marker.marks
}
