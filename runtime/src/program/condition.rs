//! What a `where` or a `when` asks of a match.

use serde::{Deserialize, Serialize};

use crate::program::{
    Class, Comparison, Enclosure, Measure, Pool, Relation, Surrounding, Trail, nested,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Condition {
    /// `and`, from left to right: a hole that one part binds is known to those after it.
    All(#[serde(deserialize_with = "nested::bounded")] Vec<Condition>),
    /// `or`
    Any(#[serde(deserialize_with = "nested::bounded")] Vec<Condition>),
    Not(#[serde(deserialize_with = "nested::bounded")] Box<Condition>),
    /// `imported NAME`
    Imported(String),
    /// `defined NAME`
    Defined(String),
    Test(Subject, Test),
    /// The condition holds of some code around the subject, taken as the match.
    Inside(Subject, #[serde(deserialize_with = "nested::bounded")] Box<Condition>),
    /// A named condition. Its body knows no holes but its parameters, and binds none for the caller.
    Call {
        name: String,
        /// Each parameter, with what it stands for.
        arguments: Vec<(String, Subject)>,
        #[serde(deserialize_with = "nested::bounded")]
        body: Box<Condition>,
    },
    /// The condition of an `apply` or of a `scale … for`, which knows none of the rewrite's holes.
    Sealed(#[serde(deserialize_with = "nested::bounded")] Box<Condition>),
    /// The condition holds of some code that the subject's value comes from, taken as the match.
    Traced(Subject, Trail, #[serde(deserialize_with = "nested::bounded")] Box<Condition>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// The name of a hole, without its `$` or `$$`.
    Hole(String),
    Surrounding(Surrounding),
    /// A name in quotes, without them.
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    /// `is a | b`
    Is(Vec<Class>),
    /// `~ /regex/`
    Search(String),
    /// ``has `pattern` ``. A hole that is already bound must match the same code in the pattern.
    Has(String),
    /// ``matches `pattern` ``
    Matches(String),
    /// `==`; `!=` is its negation.
    Equals(Subject),
    Related(Relation, Subject),
    Measured(Measure, Comparison, i64),
    /// `in locals`. Binds a hole that is not yet bound to each name in turn.
    In(Pool),
    /// `names a.b | c`. Binds a hole that is not yet bound to the file's spelling of each.
    Names(Vec<String>),
    /// `inside loop`
    Enclosed(Enclosure),
}

impl Condition {
    /// The only part as it is, or several under an `and`. `None` if there are none.
    pub fn all(mut parts: Vec<Self>) -> Option<Self> {
        if parts.len() > 1 { Some(Self::All(parts)) } else { parts.pop() }
    }

    /// The only branch as it is, or several under an `or`. `None` if there are none.
    pub fn any(mut branches: Vec<Self>) -> Option<Self> {
        if branches.len() > 1 { Some(Self::Any(branches)) } else { branches.pop() }
    }

    /// The conditions directly inside this one.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Not(body)
            | Self::Inside(_, body)
            | Self::Traced(_, _, body)
            | Self::Call { body, .. }
            | Self::Sealed(body) => std::slice::from_ref(body),
            Self::Imported(_) | Self::Defined(_) | Self::Test(..) => &[],
        }
    }

    /// This condition and all inside it.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Self::parts)).collect()
    }

    pub fn tests(&self) -> impl Iterator<Item = (&Subject, &Test)> {
        self.parts().into_iter().filter_map(|part| match part {
            Self::Test(subject, test) => Some((subject, test)),
            _ => None,
        })
    }

    /// The holes that this condition binds, unless the pattern has.
    pub fn chosen_holes(&self) -> impl Iterator<Item = &str> {
        self.tests().filter_map(|test| match test {
            (Subject::Hole(name), Test::In(_) | Test::Names(_)) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }
}
