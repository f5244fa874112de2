//! All that the language has gained since the first release and that cannot be lowered to it.
//!
//! The released types cannot gain variants or fields. So an [`Extension`] is kept inside a
//! [`Condition`], in a shape that no rule text can spell: an `or` whose first branch imports a
//! module named `@word`, and whose other branches are the operands. The conditions among them stay
//! where [`Condition::parts`] finds their patterns and regexes. Only this file knows that shape.

use crate::program::{Condition, Enclosure, Landmark, LaterPool, Pool, Role, Subject, Test};

const SIGIL: char = '@';

#[derive(Clone, Debug, PartialEq)]
pub enum Extension<'a> {
    /// `defined NAME`
    Defined(&'a str),
    /// `SUBJECT is ROLE`
    Is(&'a Subject, Role),
    /// `SUBJECT in POOL`, which binds a hole that is not yet bound to each name in turn.
    In(&'a Subject, LaterPool),
    /// `SUBJECT inside ENCLOSURE`
    Enclosed(&'a Subject, Enclosure),
    /// The condition holds of some code around the subject, taken as the match.
    Inside(&'a Subject, &'a Condition),
    /// The condition holds with [`Landmark::hole`] bound to that code.
    With(Landmark, &'a Condition),
    /// The body holds with no holes bound but its parameters. That of an `apply` has no name.
    Call { name: &'a str, arguments: Vec<(&'a str, &'a Subject)>, body: &'a Condition },
    /// It always holds, and says something of the rewrite whose `where` it is a part of.
    Directive(Directive<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Directive<'a> {
    /// The rewrite mends the operator's mistake, and makes no mutant.
    Fix,
    Also(Also<'a>),
    /// The import statement that the new code needs.
    Needs(&'a str),
    Limit(Limit),
}

/// A further edit in the same mutation.
#[derive(Clone, Debug, PartialEq)]
pub struct Also<'a> {
    /// Whether all places are edited together. Otherwise each place gives a mutant.
    pub every: bool,
    /// Whether the places are those of the class, and not of the function.
    pub in_class: bool,
    /// The pattern and the replacement, in each of their variants.
    pub sides: Vec<(&'a str, &'a str)>,
    pub condition: &'a Condition,
}

/// How many mutants one `apply` may give in each outermost function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limit {
    /// Which `apply` of the program it is.
    pub group: u32,
    pub count: u32,
}

impl Landmark {
    /// The hole by which a test speaks of this code. No rule can spell it.
    pub fn hole(self) -> &'static str {
        match self {
            Self::Class => "@class",
            Self::Module => "@module",
            Self::Callee => "@callee",
        }
    }
}

fn text(value: impl ToString) -> Condition {
    Condition::Imported(value.to_string())
}

impl From<Extension<'_>> for Condition {
    fn from(extension: Extension<'_>) -> Self {
        let subject = |subject: &Subject| Self::Test(subject.clone(), Test::Is(Vec::new()));
        let (word, operands) = match extension {
            Extension::Defined(name) => ("defined", vec![text(name)]),
            Extension::Is(tested, role) => ("is", vec![subject(tested), text(role)]),
            // The operand is a test that binds, so that `chosen_holes` finds the hole.
            Extension::In(tested, pool) => {
                ("in", vec![Self::Test(tested.clone(), Test::In(Pool::Locals)), text(pool)])
            }
            Extension::Enclosed(tested, block) => ("enclosed", vec![subject(tested), text(block)]),
            Extension::Inside(tested, around) => ("inside", vec![subject(tested), around.clone()]),
            Extension::With(landmark, test) => ("with", vec![text(landmark), test.clone()]),
            Extension::Call { name, arguments, body } => {
                let pairs = arguments.iter().flat_map(|(hole, value)| [text(hole), subject(value)]);
                ("call", [text(name), body.clone()].into_iter().chain(pairs).collect())
            }
            Extension::Directive(Directive::Fix) => ("fix", Vec::new()),
            Extension::Directive(Directive::Also(also)) => {
                let Also { every, in_class, sides, condition } = also;
                let sides =
                    sides.into_iter().flat_map(|(before, after)| [text(before), text(after)]);
                (
                    "also",
                    [text(every), text(in_class), condition.clone()]
                        .into_iter()
                        .chain(sides)
                        .collect(),
                )
            }
            Extension::Directive(Directive::Needs(import)) => ("needs", vec![text(import)]),
            Extension::Directive(Directive::Limit(Limit { group, count })) => {
                ("limit", vec![text(group), text(count)])
            }
        };
        Self::Any(std::iter::once(text(format!("{SIGIL}{word}"))).chain(operands).collect())
    }
}

impl From<Directive<'_>> for Condition {
    fn from(directive: Directive<'_>) -> Self {
        Extension::Directive(directive).into()
    }
}

impl Condition {
    #[inline]
    pub fn extension(&self) -> Option<Extension<'_>> {
        self.escaped().and_then(|(word, operands)| read(word, operands))
    }

    /// The word and the operands, if this has the shape of an extension.
    #[inline]
    pub(crate) fn escaped(&self) -> Option<(&str, &[Self])> {
        let Self::Any(parts) = self else { return None };
        let (head, operands) = parts.split_first()?;
        Some((head.as_text()?.strip_prefix(SIGIL)?, operands))
    }

    fn as_text(&self) -> Option<&str> {
        if let Self::Imported(text) = self { Some(text) } else { None }
    }

    fn as_value<T: std::str::FromStr>(&self) -> Option<T> {
        self.as_text()?.parse().ok()
    }

    fn as_subject(&self) -> Option<&Subject> {
        if let Self::Test(subject, _) = self { Some(subject) } else { None }
    }
}

fn read<'a>(word: &str, operands: &'a [Condition]) -> Option<Extension<'a>> {
    Some(match (word, operands) {
        ("defined", [name]) => Extension::Defined(name.as_text()?),
        ("is", [subject, role]) => Extension::Is(subject.as_subject()?, role.as_value()?),
        ("in", [subject, pool]) => Extension::In(subject.as_subject()?, pool.as_value()?),
        ("enclosed", [subject, block]) => {
            Extension::Enclosed(subject.as_subject()?, block.as_value()?)
        }
        ("inside", [subject, around]) => Extension::Inside(subject.as_subject()?, around),
        ("with", [landmark, test]) => Extension::With(landmark.as_value()?, test),
        ("call", [name, body, pairs @ ..]) => {
            let argument = |pair: &'a [Condition]| pair[0].as_text().zip(pair.get(1)?.as_subject());
            let arguments = pairs.chunks(2).map(argument).collect::<Option<_>>()?;
            Extension::Call { name: name.as_text()?, arguments, body }
        }
        _ => Extension::Directive(read_directive(word, operands)?),
    })
}

fn read_directive<'a>(word: &str, operands: &'a [Condition]) -> Option<Directive<'a>> {
    Some(match (word, operands) {
        ("fix", []) => Directive::Fix,
        ("also", [every, in_class, condition, sides @ ..]) => {
            let both = |pair: &'a [Condition]| pair[0].as_text().zip(pair.get(1)?.as_text());
            let sides = sides.chunks(2).map(both).collect::<Option<_>>()?;
            Directive::Also(Also {
                every: every.as_value()?,
                in_class: in_class.as_value()?,
                sides,
                condition,
            })
        }
        ("needs", [import]) => Directive::Needs(import.as_text()?),
        ("limit", [group, count]) => {
            Directive::Limit(Limit { group: group.as_value()?, count: count.as_value()? })
        }
        _ => return None,
    })
}
