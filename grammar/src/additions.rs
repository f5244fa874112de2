//! The syntax that the released types of [`syntax`](crate::syntax) have no room for.
//!
//! Those types cannot gain fields or variants. So [`Additions`] stands beside a file's tree, and a
//! [`LaterTest`] is kept inside a [`Condition`] in a shape that no rule text can spell.

use crate::Span;
use crate::syntax::{Condition, Example, Fragment, Members, Rewrite, Word};

/// What separates a namespace from a name in it.
pub const SEPARATOR: &str = "::";

#[derive(Clone, Debug, Default)]
pub struct Additions {
    /// The version of the language that the file states, if it states one.
    pub version: Option<u32>,
    pub about: Option<About>,
    /// The `as NAME` of each of the file's uses, in their order.
    pub aliases: Vec<Option<Word>>,
    /// One for each of the file's operators, in their order.
    pub operators: Vec<OperatorAdditions>,
    /// One for each `apply` of each of the file's rules, in their order.
    pub restrictions: Vec<Vec<Restriction>>,
    pub conditions: Vec<NamedCondition>,
    pub adjustments: Vec<Adjustment>,
    pub reapplications: Vec<Reapplication>,
}

/// `pack NAME { … }`
#[derive(Clone, Debug)]
pub struct About {
    pub name: Word,
    pub doc: Option<Word>,
    pub version: Option<Word>,
    pub license: Option<Word>,
    pub link: Option<Word>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct OperatorAdditions {
    /// The advice to those who still use the operator.
    pub deprecated: Option<Word>,
    /// One for each of the operator's rewrites, in their order.
    pub further: Vec<FurtherEdits>,
    pub fixes: Vec<(Rewrite, FurtherEdits)>,
    pub fix_examples: Vec<Example>,
}

/// What a rewrite changes besides its match.
#[derive(Clone, Debug)]
pub struct FurtherEdits {
    pub also: Vec<Also>,
    /// The import of each `needs`.
    pub imports: Vec<Fragment>,
}

/// `also [every] [in class] REWRITE`
#[derive(Clone, Debug)]
pub struct Also {
    pub every: bool,
    pub in_class: bool,
    pub rewrite: Rewrite,
}

/// The `where` and the `limit` of an `apply`.
#[derive(Clone, Debug)]
pub struct Restriction {
    pub condition: Option<Condition>,
    pub limit: Option<Word>,
}

/// `condition NAME(PARAMETERS) = BODY`
#[derive(Clone, Debug)]
pub struct NamedCondition {
    pub name: Word,
    pub parameters: Vec<Word>,
    pub body: Condition,
    pub span: Span,
}

/// `weight NUMBER for MEMBERS`, or `scale NUMBER for MEMBERS [when CONDITION]`
#[derive(Clone, Debug)]
pub struct Adjustment {
    /// Whether the number multiplies the weight, and does not replace it.
    pub is_factor: bool,
    pub number: Word,
    pub members: Members,
    pub when: Option<Condition>,
}

/// An `apply` outside any rule, which applies operators by the rules of the packs in use.
#[derive(Clone, Debug)]
pub struct Reapplication {
    pub members: Members,
    pub restriction: Restriction,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LaterTest<'a> {
    /// `SUBJECT inside (AROUND)`. Classes and a pattern are short for `it is` and `it matches`.
    Inside { subject: &'a Word, around: &'a Condition },
    /// `defined NAME`
    Defined { name: &'a Word },
    /// `NAME(ARGUMENTS)`
    Call { name: &'a Word, arguments: Vec<&'a Word> },
}

const INSIDE: &str = "@inside";
const DEFINED: &str = "@defined";
const CALL: &str = "@call";

impl From<LaterTest<'_>> for Condition {
    fn from(test: LaterTest<'_>) -> Self {
        let operand = |word: &Word| Self::Imported { module: word.clone() };
        let head = |text: &str| operand(&Word { text: text.to_owned(), span: 0..0 });
        Self::AnyOf(match test {
            LaterTest::Inside { subject, around } => {
                vec![head(INSIDE), operand(subject), around.clone()]
            }
            LaterTest::Defined { name } => vec![head(DEFINED), operand(name)],
            LaterTest::Call { name, arguments } => [head(CALL), operand(name)]
                .into_iter()
                .chain(arguments.into_iter().map(operand))
                .collect(),
        })
    }
}

impl Condition {
    pub fn later_test(&self) -> Option<LaterTest<'_>> {
        let Self::AnyOf(parts) = self else { return None };
        let [head, first, rest @ ..] = parts.as_slice() else { return None };
        match (head.operand()?.text.as_str(), rest) {
            (INSIDE, [around]) => Some(LaterTest::Inside { subject: first.operand()?, around }),
            (DEFINED, []) => Some(LaterTest::Defined { name: first.operand()? }),
            (CALL, _) => Some(LaterTest::Call {
                name: first.operand()?,
                arguments: rest.iter().filter_map(Self::operand).collect(),
            }),
            _ => None,
        }
    }

    fn operand(&self) -> Option<&Word> {
        if let Self::Imported { module } = self { Some(module) } else { None }
    }
}
