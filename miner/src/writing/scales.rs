//! The holes in a `scale`'s condition, which the ranking knows by their numbers.

use mbhmpi_runtime::program::{Condition, Subject, Test};

fn number_of(name: &str) -> usize {
    name[1..].parse().expect("the miner numbered this hole")
}

pub(crate) fn holes_in(condition: &Condition) -> impl Iterator<Item = usize> {
    let subjects = condition.tests().flat_map(|(subject, test)| match test {
        Test::Equals(other) | Test::Related(_, other) => vec![subject, other],
        _ => vec![subject],
    });
    subjects.filter_map(|subject| match subject {
        Subject::Hole(name) => Some(number_of(name)),
        Subject::Surrounding(_) | Subject::Name(_) => None,
    })
}

pub(super) fn renamed(condition: &Condition, name: &dyn Fn(usize) -> String) -> Condition {
    let subject = |subject: &Subject| match subject {
        Subject::Hole(number) => Subject::Hole(name(number_of(number))),
        surrounding => surrounding.clone(),
    };
    match condition {
        Condition::All(parts) => {
            Condition::All(parts.iter().map(|part| renamed(part, name)).collect())
        }
        Condition::Any(parts) => {
            Condition::Any(parts.iter().map(|part| renamed(part, name)).collect())
        }
        Condition::Test(own, Test::Equals(other)) => {
            Condition::Test(subject(own), Test::Equals(subject(other)))
        }
        Condition::Test(own, Test::Related(relation, other)) => {
            Condition::Test(subject(own), Test::Related(*relation, subject(other)))
        }
        Condition::Test(own, test) => Condition::Test(subject(own), test.clone()),
        other => other.clone(),
    }
}
