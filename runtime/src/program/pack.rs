//! What a pack's rules mean, with sets and `use` resolved.

use mbhmpi_python::{Hole, HoleShape, Keyword, Pattern, Replacement, SyntaxError};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::program::{Also, Condition, Directive, Extension, Limit, nested};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    pub operators: Vec<Operator>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    /// With its prefix, as in `for.boundary`. Files compiled together may repeat a name.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    /// The text between the backticks, dedented.
    pub pattern: String,
    pub replacement: String,
    pub condition: Option<Condition>,
    pub scales: Vec<Scale>,
}

impl Rewrite {
    pub fn parse(&self) -> Result<(Pattern, Replacement), SyntaxError> {
        let pattern = Pattern::parse(&self.pattern)?;
        let chosen = self.condition.iter().flat_map(Condition::chosen_holes).collect::<Vec<_>>();
        let replacement = Replacement::parse(&self.replacement, &pattern, &chosen)?;
        Ok((pattern, replacement))
    }

    /// The `where`, then the condition of each `scale`.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.condition.iter().chain(self.scales.iter().map(|scale| &scale.when))
    }

    pub fn directives(&self) -> impl Iterator<Item = Directive<'_>> {
        let parts = self.condition.iter().flat_map(Condition::conjuncts);
        parts.filter_map(|part| match part.extension()? {
            Extension::Directive(directive) => Some(directive),
            _ => None,
        })
    }

    /// Whether this mends the operator's mistake instead of making it.
    pub fn is_fix(&self) -> bool {
        self.directives().any(|directive| directive == Directive::Fix)
    }

    pub fn limit(&self) -> Option<Limit> {
        self.directives().find_map(|it| if let Directive::Limit(it) = it { Some(it) } else { None })
    }

    pub fn also(&self) -> impl Iterator<Item = Also<'_>> {
        self.directives()
            .filter_map(|it| if let Directive::Also(it) = it { Some(it) } else { None })
    }

    /// The import statements that the new code needs.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.directives()
            .filter_map(|it| if let Directive::Needs(it) = it { Some(it) } else { None })
    }

    /// Both sides of each variant of each `also`. A replacement may use the holes of the patterns before it.
    pub fn parse_also(&self) -> Result<Vec<Vec<(Pattern, Replacement)>>, SyntaxError> {
        if self.also().next().is_none() {
            return Ok(Vec::new());
        }
        let chosen = self.condition.iter().flat_map(Condition::chosen_holes);
        let chosen = chosen.map(|name| Hole { name: name.to_owned(), shape: HoleShape::One });
        let first = Pattern::parse(&self.pattern)?;
        let mut bound: Vec<_> = first.named_holes().cloned().chain(chosen).collect();
        let parse = |also: Also<'_>| {
            let parse_sides = |&(pattern, replacement): &(&str, &str)| {
                let pattern = Pattern::parse(pattern)?;
                Replacement::parse_with(replacement, &pattern, &bound).map(|it| (pattern, it))
            };
            let variants = also.sides.iter().map(parse_sides).collect::<Result<Vec<_>, _>>()?;
            if let Some((pattern, _)) = variants.first().filter(|_| !also.every) {
                bound.splice(..0, pattern.named_holes().cloned());
            }
            Ok(variants)
        };
        self.also().map(parse).collect()
    }
}

/// Multiplies the weight of the mutants for which a condition holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub factor: f64,
    pub when: Condition,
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
    /// Those that are not negated match in this order, and none inside another.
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

impl Template {
    pub fn allows(&self, keyword: Keyword) -> bool {
        self.keywords.is_empty() || self.keywords.contains(&keyword)
    }

    /// Whether `label` is on this node or on one below it that is not negated.
    pub fn holds_label(&self, label: &str) -> bool {
        self.label.as_deref() == Some(label)
            || self.children.iter().any(|child| !child.negated && child.template.holds_label(label))
    }
}
