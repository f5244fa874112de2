//! The syntax tree: what a file says, in its own words, with the place of each.

pub use crate::fragment::Fragment;
use crate::{Span, SyntaxError};

/// The items that parse, and an error for each of the others.
#[derive(Clone, Debug, Default)]
pub struct File {
    pub uses: Vec<Use>,
    pub operators: Vec<Operator>,
    pub sets: Vec<Set>,
    pub rules: Vec<Rule>,
    pub errors: Vec<SyntaxError>,
    /// The names of the items that do not parse. A mention of one is no second error.
    pub broken: Vec<String>,
}

/// A name, a number, a sign, or what a string or a regex holds.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Use {
    /// `use std:NAME`, with the `std:`.
    Standard(Word),
    /// `use "path"`
    File(Word),
}

#[derive(Clone, Debug)]
pub struct Operator {
    pub name: Word,
    pub doc: Option<Word>,
    pub ask: Option<Word>,
    pub tags: Vec<Word>,
    pub weight: Option<Word>,
    pub place: Option<Word>,
    pub support: Option<Word>,
    pub seen: Vec<Word>,
    pub rewrites: Vec<Rewrite>,
    pub examples: Vec<Example>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub pattern: Fragment,
    pub replacement: Fragment,
    pub condition: Option<Condition>,
    pub scales: Vec<Scale>,
    pub span: Span,
}

/// `scale FACTOR when CONDITION`
#[derive(Clone, Debug)]
pub struct Scale {
    pub factor: Word,
    pub condition: Condition,
}

#[derive(Clone, Debug)]
pub struct Example {
    pub source: Fragment,
    /// Absent for `=> none`.
    pub mutant: Option<Fragment>,
    pub span: Span,
}

/// A subject is a hole, with its dollar signs, or a word such as `parent`.
#[derive(Clone, Debug)]
pub enum Condition {
    AnyOf(Vec<Condition>),
    AllOf(Vec<Condition>),
    Not(Box<Condition>),
    Imported {
        module: Word,
    },
    Is {
        subject: Word,
        classes: Vec<Word>,
    },
    Regex {
        subject: Word,
        regex: Word,
    },
    Has {
        subject: Word,
        pattern: Fragment,
    },
    Matches {
        subject: Word,
        pattern: Fragment,
    },
    /// `==`; `!=` is its negation.
    Same {
        left: Word,
        right: Word,
    },
    Related {
        left: Word,
        relation: Word,
        right: Word,
    },
    Measure {
        measure: Word,
        subject: Word,
        comparison: Word,
        bound: Word,
    },
    In {
        subject: Word,
        pool: Word,
    },
    Names {
        subject: Word,
        names: Vec<Word>,
    },
}

#[derive(Clone, Debug)]
pub struct Set {
    pub name: Word,
    pub members: Members,
    pub span: Span,
}

/// An expression that gives a set of operators.
#[derive(Clone, Debug)]
pub enum Members {
    /// An operator or a set.
    Name(Word),
    /// `tag:NAME`, without the `tag:`.
    Tag(Word),
    /// `KEYWORD.*`, without the `.*`.
    Keyword(Word),
    Union(Vec<Members>),
    Intersection(Vec<Members>),
    /// The first, less all the others.
    Difference(Vec<Members>),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Word,
    pub template: Template,
    pub applications: Vec<Application>,
    pub span: Span,
}

/// `apply MEMBERS at [outermost] LABEL`
#[derive(Clone, Debug)]
pub struct Application {
    pub members: Members,
    pub outermost: bool,
    pub label: Word,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub label: Option<Word>,
    /// The alternatives, of which `_` is one.
    pub keywords: Vec<Word>,
    pub children: Vec<Child>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Child {
    /// `!`
    pub negated: bool,
    /// `...`
    pub any_depth: bool,
    pub template: Template,
}
