//! A cluster as a rewrite in the rule language.

use std::fmt::Write;

use mbhmpi_grammar::quote;
use mbhmpi_python::Kind;
use mbhmpi_python::Strictness;
use mbhmpi_python::term::{self, Term, python};
use mbhmpi_runtime::program::{Class, Condition, Place, Pool, Rewrite, Scale, Subject, Test};

use super::hole_names::HoleNames;
use super::reach::{frees_an_attribute, unreached};
use crate::location::Location;
use crate::shape::Shape;

/// The name of a hole for as long as it is known by its number.
pub(crate) fn numbered(hole: usize) -> String {
    format!("h{hole}")
}

fn number_of(name: &str) -> usize {
    name[1..].parse().expect("the miner numbered this hole")
}

/// The two sides of a family's shape, or of one of its clusters.
pub(crate) struct Draft<'s> {
    pub(crate) shape: &'s Shape,
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
}

impl<'s> Draft<'s> {
    pub(crate) fn of(shape: &'s Shape) -> Self {
        Self { shape, pattern: shape.pattern.clone(), replacement: shape.replacement.clone() }
    }

    /// The rewrite with every hole under its number. `None` if the language cannot say it.
    pub(crate) fn probe(&self) -> Option<Rewrite> {
        self.rewrite(&numbered).filter(|_| !frees_an_attribute(&self.pattern, &self.replacement))
    }

    /// The rewrite as a person would write it. The holes in `scales` go by their numbers.
    pub(crate) fn text(&self, scales: &[Scale]) -> Option<String> {
        let names = HoleNames::of(&self.pattern, &self.replacement);
        let conditions =
            self.condition().into_iter().chain(scales.iter().map(|scale| scale.when.clone()));
        let mut uses: Vec<_> =
            term::holes(&self.pattern).chain(term::holes(&self.replacement)).collect();
        conditions.for_each(|condition| uses.extend(holes_in(&condition)));
        let is_needed = |hole| uses.iter().filter(|&&used| used == hole).count() > 1;
        let name = |hole| String::from(if is_needed(hole) { names.get(hole) } else { "_" });
        let Rewrite { pattern, replacement, condition, .. } = self.rewrite(&name)?;
        let mut text =
            format!("{} => {}", quote::fragment(&pattern), quote::fragment(&replacement));
        let reached = unreached(&self.pattern, &self.replacement)
            .into_iter()
            .map(|name| format!("defined {name}"));
        let conditions: Vec<_> =
            condition.iter().map(Condition::to_string).chain(reached).collect();
        if !conditions.is_empty() {
            _ = write!(text, " where {}", conditions.join(" and "));
        }
        // A condition is displayed with one `$` before each name, and a run needs two.
        let is_run = |hole| term::parts(&self.pattern).any(|term| *term == Term::Run(hole));
        let spelled = |hole| if is_run(hole) { format!("${}", name(hole)) } else { name(hole) };
        for Scale { factor, when } in scales {
            _ = write!(text, "\nscale {factor} when {}", renamed(when, &spelled));
        }
        Some(text)
    }

    fn rewrite(&self, name: &dyn Fn(usize) -> String) -> Option<Rewrite> {
        let spell = |hole: &Term| match *hole {
            Term::Run(hole) => format!("$${}", name(hole)),
            Term::Name(hole) => format!("${{name({})}}", name(hole)),
            Term::Step(hole, step) => {
                format!("${{{} {} 1}}", name(hole), if step > 0 { '+' } else { '-' })
            }
            _ => format!("${}", name(hole.hole().unwrap_or_default())),
        };

        let rewrite = Rewrite {
            pattern: python(&self.pattern, &spell)?,
            replacement: python(&self.replacement, &spell)?,
            condition: self.condition().map(|condition| renamed(&condition, name)),
            ..Rewrite::default()
        };
        (rewrite.pattern != rewrite.replacement && rewrite.parse(Strictness::Relaxed).is_ok())
            .then_some(rewrite)
    }

    fn condition(&self) -> Option<Condition> {
        let test = |hole, test| Condition::Test(Subject::Hole(numbered(hole)), test);
        let changed = (0..self.shape.holes).find(|&hole| self.shape.needs_hole(hole))?;
        let wrong = self.shape.holes;
        Some(match self.shape.pool {
            None if self.shape.makes_name_of(changed) => test(changed, Test::Is(vec![Class::Str])),
            None => test(changed, Test::Is(vec![Class::Int])),
            Some(Pool::Locals) => Condition::All(vec![
                test(changed, Test::Is(vec![Class::Local])),
                test(wrong, Test::In(Pool::Locals)),
            ]),
            Some(pool) => test(wrong, Test::In(pool)),
        })
    }

    /// Whether every hole that `condition` speaks of is still a hole.
    pub(crate) fn can_say(&self, condition: &Condition) -> bool {
        holes_in(condition).all(|hole| {
            term::holes(&self.pattern).chain(term::holes(&self.replacement)).any(|own| own == hole)
        })
    }
}

/// The `in` of an operator with this pattern.
pub(crate) fn place(pattern: &[Term], location: &Location) -> Option<Place> {
    let has_body = |term: &Term| term.children().last().and_then(Term::kind) != Some(Kind::Absent);
    match &pattern[0] {
        first if first.kind().is_some_and(Kind::is_compound) && has_body(first) => {
            Some(Place::Statement)
        }
        first if location.is_header || first.kind().is_some_and(Kind::is_clause) => {
            Some(Place::Header)
        }
        _ => (!location.keywords.is_empty()).then_some(Place::Body),
    }
}

fn holes_in(condition: &Condition) -> impl Iterator<Item = usize> {
    let subjects = condition.tests().flat_map(|(subject, test)| match test {
        Test::Equals(other) | Test::Related(_, other) => vec![subject, other],
        _ => vec![subject],
    });
    subjects.filter_map(|subject| match subject {
        Subject::Hole(name) => Some(number_of(name)),
        Subject::Surrounding(_) | Subject::Name(_) => None,
    })
}

fn renamed(condition: &Condition, name: &dyn Fn(usize) -> String) -> Condition {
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
