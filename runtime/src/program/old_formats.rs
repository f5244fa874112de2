//! Reads a .mbc of format 1 or 2.
//!
//! The types here are those formats' own, and never change. The other types that they hold are
//! shared with today's format: postcard is positional, so those may only gain variants at their
//! end, or else must be copied here first.
//!
//! Format 2 has the types of format 1. It stores what format 1 lacks as an `or` whose first branch
//! imports a module named `@word`, and whose other branches are the operands. Both have a rewrite
//! for each order of a pattern's keywords that is meant, so their patterns are exact.

use std::str::FromStr;

use mbhmpi_python::{Keyword, Strictness};
use serde::Deserialize;

use crate::program::{self, Also, Limit, Sides, Subject, Test, nested};

#[derive(Deserialize)]
pub(super) struct Program {
    operators: Vec<Operator>,
    rules: Vec<program::Rule>,
    code: Vec<program::Instruction>,
    probes: Vec<program::Probe>,
}

#[derive(Deserialize)]
struct Operator {
    name: String,
    keyword: Option<Keyword>,
    doc: Option<String>,
    ask: Option<String>,
    tags: Vec<String>,
    weight: f64,
    place: Option<program::Place>,
    support: Option<u32>,
    seen: Vec<String>,
    rewrites: Vec<Rewrite>,
    examples: Vec<program::Example>,
}

#[derive(Deserialize)]
struct Rewrite {
    pattern: String,
    replacement: String,
    condition: Option<Condition>,
    /// Each factor, with its condition.
    scales: Vec<(f64, Condition)>,
}

#[derive(Deserialize)]
enum Condition {
    All(#[serde(deserialize_with = "nested::bounded")] Vec<Condition>),
    Any(#[serde(deserialize_with = "nested::bounded")] Vec<Condition>),
    Not(#[serde(deserialize_with = "nested::bounded")] Box<Condition>),
    Imported(String),
    Test(Subject, Test),
}

impl Program {
    /// `None` if a condition is unknown.
    pub(super) fn convert(self) -> Option<program::Program> {
        let Self { operators, rules, code, probes } = self;
        let operators = operators.into_iter().map(Operator::convert).collect::<Option<_>>()?;
        let pack = program::Pack { operators, rules };
        Some(program::Program { pack, code, probes, strictness: Strictness::Exact })
    }
}

impl Operator {
    fn convert(self) -> Option<program::Operator> {
        Some(program::Operator {
            name: self.name,
            keyword: self.keyword,
            doc: self.doc,
            ask: self.ask,
            tags: self.tags,
            weight: self.weight,
            place: self.place,
            support: self.support,
            seen: self.seen,
            rewrites: self.rewrites.into_iter().map(Rewrite::convert).collect::<Option<_>>()?,
            examples: self.examples,
            reporting: program::Reporting::default(),
        })
    }
}

impl Rewrite {
    /// `fix`, `also`, `needs` and `limit` stand among the parts of the `where`.
    fn convert(self) -> Option<program::Rewrite> {
        let Self { pattern, replacement, condition, scales } = self;
        let mut rewrite = program::Rewrite { pattern, replacement, ..Default::default() };
        for (factor, when) in scales {
            rewrite.scales.push(program::Scale { factor, when: when.convert()? });
        }
        let mut tests = Vec::new();
        for part in condition.iter().flat_map(Condition::conjuncts) {
            match part.escaped() {
                Some(("fix", [])) => rewrite.purpose = program::Purpose::Fix,
                Some(("needs", [import])) => rewrite.needs.push(import.value()?),
                // Of several limits, the first counts.
                Some(("limit", [group, count])) => {
                    rewrite
                        .limit
                        .get_or_insert(Limit { group: group.value()?, count: count.value()? });
                }
                Some(("also", [every, in_class, condition, sides @ ..])) => {
                    let pair = |pair: &[Condition]| {
                        Some(Sides {
                            pattern: pair[0].value()?,
                            replacement: pair.get(1)?.value()?,
                        })
                    };
                    rewrite.also.push(Also {
                        every: every.value()?,
                        in_class: in_class.value()?,
                        sides: sides.chunks(2).map(pair).collect::<Option<_>>()?,
                        condition: program::Condition::all(converted(condition.conjuncts())?),
                    });
                }
                _ => tests.push(part.convert()?),
            }
        }
        Some(program::Rewrite { condition: program::Condition::all(tests), ..rewrite })
    }
}

fn converted<'c>(
    parts: impl IntoIterator<Item = &'c Condition>,
) -> Option<Vec<program::Condition>> {
    parts.into_iter().map(Condition::convert).collect()
}

impl Condition {
    fn convert(&self) -> Option<program::Condition> {
        use program::Condition as New;
        let Some((word, operands)) = self.escaped() else {
            return Some(match self {
                Self::All(parts) => New::All(converted(parts)?),
                Self::Any(parts) => New::Any(converted(parts)?),
                Self::Not(part) => New::Not(part.convert()?.into()),
                Self::Imported(name) => New::Imported(name.clone()),
                Self::Test(_, test) => {
                    let mut test = test.clone();
                    if let Test::Equals(other) | Test::Related(_, other) = &mut test {
                        *other = subject(other)?;
                    }
                    New::Test(self.subject()?, test)
                }
            });
        };
        Some(match (word, operands) {
            ("defined", [name]) => New::Defined(name.value()?),
            ("is", [tested, class]) => New::Test(tested.subject()?, Test::Is(vec![class.value()?])),
            ("in", [tested, pool]) => New::Test(tested.subject()?, Test::In(pool.value()?)),
            ("enclosed", [tested, block]) => {
                New::Test(tested.subject()?, Test::Enclosed(block.value()?))
            }
            ("inside", [tested, around]) => {
                New::Inside(tested.subject()?, around.convert()?.into())
            }
            // This bound a hole such as `@class` for the test, which `subject` reads by itself.
            ("with", [_, test]) => test.convert()?,
            ("call", [Self::Imported(name), body]) if name.is_empty() => {
                New::Sealed(body.convert()?.into())
            }
            ("call", [name, body, pairs @ ..]) => {
                let argument = |pair: &[Self]| pair[0].value().zip(pair.get(1)?.subject());
                let arguments = pairs.chunks(2).map(argument).collect::<Option<_>>()?;
                New::Call { name: name.value()?, arguments, body: body.convert()?.into() }
            }
            _ => return None,
        })
    }

    fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// The word and the operands, if this stores a construct of format 2.
    fn escaped(&self) -> Option<(&str, &[Self])> {
        let Self::Any(parts) = self else { return None };
        let [Self::Imported(word), operands @ ..] = parts.as_slice() else { return None };
        Some((word.strip_prefix('@')?, operands))
    }

    /// An operand that is a text, a word, a number or a truth value.
    fn value<T: FromStr>(&self) -> Option<T> {
        if let Self::Imported(text) = self { text.parse().ok() } else { None }
    }

    fn subject(&self) -> Option<Subject> {
        if let Self::Test(tested, _) = self { subject(tested) } else { None }
    }
}

/// The surroundings `class`, `module` and `callee` are stored as holes, with an `@`.
fn subject(stored: &Subject) -> Option<Subject> {
    match stored {
        Subject::Hole(hole) if let Some(word) = hole.strip_prefix('@') => {
            word.parse().ok().map(Subject::Surrounding)
        }
        _ => Some(stored.clone()),
    }
}
