//! The syntax tree: what a file says, in its own words, with the place of each.

pub use crate::fragment::Fragment;
use crate::{Span, SyntaxError};

/// What separates a namespace from a name in it.
pub const SEPARATOR: &str = "::";

/// The items that parse, and an error for each of the others.
#[derive(Clone, Debug, Default)]
pub struct File {
    pub about: Option<About>,
    pub uses: Vec<Use>,
    pub operators: Vec<Operator>,
    pub sets: Vec<Set>,
    pub conditions: Vec<NamedCondition>,
    pub adjustments: Vec<Adjustment>,
    pub rules: Vec<Rule>,
    pub reapplications: Vec<Reapplication>,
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

/// `use std:NAME [as ALIAS]`, or `use "path" [as ALIAS]`
#[derive(Clone, Debug)]
pub struct Use {
    /// The name with its `std:`, or the path.
    pub source: Word,
    pub is_standard: bool,
    pub alias: Option<Word>,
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
    /// The advice to those who still use the operator.
    pub deprecated: Option<Word>,
    pub rewrites: Vec<Rewrite>,
    pub examples: Vec<Example>,
    pub fixes: Vec<Rewrite>,
    pub fix_examples: Vec<Example>,
    pub finds: Vec<Find>,
    /// Each example, and whether it should have a finding.
    pub find_examples: Vec<(Example, bool)>,
    pub message: Option<Word>,
    pub severity: Option<Word>,
    pub link: Option<Word>,
    pub paths: Vec<Word>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub pattern: Fragment,
    pub replacement: Fragment,
    pub condition: Option<Condition>,
    pub also: Vec<Also>,
    /// The import of each `needs`.
    pub needs: Vec<Fragment>,
    pub scales: Vec<Scale>,
    pub span: Span,
}

/// `find PATTERN [where CONDITION]`
#[derive(Clone, Debug)]
pub struct Find {
    pub pattern: Fragment,
    pub condition: Option<Condition>,
    pub scales: Vec<Scale>,
    pub span: Span,
}

/// `also [every] [in class] PATTERN => REPLACEMENT [where CONDITION]`
#[derive(Clone, Debug)]
pub struct Also {
    pub every: bool,
    pub in_class: bool,
    pub pattern: Fragment,
    pub replacement: Fragment,
    pub condition: Option<Condition>,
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

/// A subject is a hole, with its dollar signs, a word such as `parent`, or a name with its quotes.
#[derive(Clone, Debug)]
pub enum Condition {
    AnyOf(Vec<Condition>),
    AllOf(Vec<Condition>),
    Not(Box<Condition>),
    Imported {
        module: Word,
    },
    Defined {
        name: Word,
    },
    /// A call of a named condition.
    Call {
        name: Word,
        arguments: Vec<Word>,
    },
    /// Classes and a pattern after `inside` are short for `(it is …)` and `(it matches …)`.
    Inside {
        subject: Word,
        around: Box<Condition>,
    },
    /// `holds` or `from`, which take the same short forms.
    Traced {
        subject: Word,
        trail: Word,
        source: Box<Condition>,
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
    /// `*`, with its namespaces.
    Everything(Word),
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
    pub restriction: Restriction,
    pub span: Span,
}

/// An `apply` outside any rule, which applies operators by the rules of the packs in use.
#[derive(Clone, Debug)]
pub struct Reapplication {
    pub members: Members,
    pub restriction: Restriction,
    pub span: Span,
}

/// The `where` and the `limit` of an `apply`.
#[derive(Clone, Debug)]
pub struct Restriction {
    pub condition: Option<Condition>,
    pub limit: Option<Word>,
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
