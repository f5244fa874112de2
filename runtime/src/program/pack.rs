//! What a pack's rules mean, with sets and `use` resolved.

use mbhmpi_python::Keyword;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::program::{Purpose, Reporting, Rewrite, nested};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    pub operators: Vec<Operator>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    /// The name with its prefix, as in `for.boundary`. Files compiled together may repeat a name.
    pub name: String,
    /// `None` for `any`.
    pub keyword: Option<Keyword>,
    pub doc: Option<String>,
    pub ask: Option<String>,
    pub tags: Vec<String>,
    pub weight: f64,
    /// `None` is header and body.
    pub place: Option<Place>,
    /// How many fixes showed this mistake, and which.
    pub support: Option<u32>,
    pub seen: Vec<String>,
    pub rewrites: Vec<Rewrite>,
    pub examples: Vec<Example>,
    pub reporting: Reporting,
}

/// Where in its target an operator looks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Place {
    Header,
    Body,
    Block,
    Statement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub before: String,
    /// `None` says that the operator gives no mutant.
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub template: Template,
    pub applications: Vec<Application>,
}

/// One `apply`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Application {
    /// Indices into [`Pack::operators`].
    pub operators: Vec<u32>,
    pub label: String,
    pub outermost: bool,
}

/// A shape in the nesting tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Template {
    pub label: Option<String>,
    /// Empty for `_`.
    pub keywords: Vec<Keyword>,
    /// The children that are not negated match in this order, and none inside another.
    #[serde(deserialize_with = "nested::bounded")]
    pub children: Vec<Child>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Child {
    /// `!`
    pub negated: bool,
    /// `...`
    pub any_depth: bool,
    pub template: Template,
}

impl Pack {
    /// The `fix`es and `find`s that `scan` would look for.
    pub fn searches(&self) -> impl Iterator<Item = &Rewrite> {
        let applications = self.rules.iter().flat_map(|rule| &rule.applications);
        let applied = applications.flat_map(|application| &application.operators);
        let operators = applied.map(|&index| &self.operators[index as usize]);
        let rewrites =
            operators.filter(|operator| operator.weight > 0.0).flat_map(|own| &own.rewrites);
        rewrites.filter(|rewrite| rewrite.purpose != Purpose::Mutate)
    }
}

impl Rule {
    /// `rule NAME { match k: _  apply OPERATORS at k }`
    pub fn everywhere(name: &str, operators: Vec<u32>) -> Self {
        let label = String::from("k");
        let template =
            Template { label: Some(label.clone()), keywords: Vec::new(), children: Vec::new() };
        let applications = vec![Application { operators, label, outermost: false }];
        Self { name: name.to_owned(), template, applications }
    }
}

impl Template {
    pub fn allows(&self, keyword: Keyword) -> bool {
        self.keywords.is_empty() || self.keywords.contains(&keyword)
    }

    /// Whether `label` is on this node or on one below it that is not negated.
    pub(crate) fn holds_label(&self, label: &str) -> bool {
        self.label.as_deref() == Some(label)
            || self.children.iter().any(|child| !child.negated && child.template.holds_label(label))
    }
}
