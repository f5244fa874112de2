//! One rewrite of an operator, with all that goes with it.

use mbhmpi_python::{Hole, HoleShape, Pattern, Replacement, Strictness, SyntaxError};
use serde::{Deserialize, Serialize};

use crate::program::Condition;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    /// The text between the backticks, dedented.
    pub pattern: String,
    pub replacement: String,
    pub condition: Option<Condition>,
    pub scales: Vec<Scale>,
    pub purpose: Purpose,
    pub also: Vec<Also>,
    /// The import statements that the new code needs.
    pub needs: Vec<String>,
    pub limit: Option<Limit>,
}

/// What a rewrite does about its operator's mistake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Mutate,
    Fix,
    /// It only reports the mistake, and its replacement means nothing.
    Find,
}

/// Multiplies the weight of the mutants for which a condition holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub factor: f64,
    pub when: Condition,
}

/// A further edit in the same mutation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Also {
    /// Whether all places are edited together. Otherwise each place gives a mutant.
    pub every: bool,
    /// Whether the places are those of the class, and not of the function.
    pub in_class: bool,
    /// The compiler writes one pair. A .mbc of format 2 has one for each order of keywords.
    pub sides: Vec<Sides>,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sides {
    pub pattern: String,
    pub replacement: String,
}

/// How many mutants one `apply` may give in each outermost function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limit {
    /// Which `apply` of the program it is.
    pub group: u32,
    pub count: u32,
}

impl Rewrite {
    pub fn parse(&self, strictness: Strictness) -> Result<(Pattern, Replacement), SyntaxError> {
        let pattern = Pattern::parse_as(&self.pattern, strictness)?;
        let chosen: Vec<_> = chosen_holes(self.condition.iter()).collect();
        let replacement = match self.purpose {
            Purpose::Find => Replacement::parse("", &Pattern::parse("_")?, &[])?,
            _ => Replacement::parse(&self.replacement, &pattern, &chosen)?,
        };
        Ok((pattern, replacement))
    }

    /// The `where`, that of each `also`, and the condition of each `scale`.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let further = self.also.iter().flat_map(|also| &also.condition);
        self.condition.iter().chain(further).chain(self.scales.iter().map(|scale| &scale.when))
    }

    /// The sides of each `also`. A replacement may use the holes of the patterns before it, of
    /// which the rewrite's own is the `first`.
    pub(crate) fn parse_also(
        &self,
        first: &Pattern,
        strictness: Strictness,
    ) -> Result<Vec<Vec<(Pattern, Replacement)>>, SyntaxError> {
        let chosen = chosen_holes(self.conditions());
        let mut bound: Vec<_> = first.named_holes().cloned().chain(chosen).collect();
        let parse = |also: &Also| {
            let parse_sides = |sides: &Sides| {
                let pattern = Pattern::parse_as(&sides.pattern, strictness)?;
                let replacement = Replacement::parse(&sides.replacement, &pattern, &bound)?;
                Ok((pattern, replacement))
            };
            let parsed = also.sides.iter().map(parse_sides).collect::<Result<Vec<_>, _>>()?;
            if let Some((pattern, _)) = parsed.first().filter(|_| !also.every) {
                bound.splice(..0, pattern.named_holes().cloned());
            }
            Ok(parsed)
        };
        self.also.iter().map(parse).collect()
    }
}

fn chosen_holes<'c>(conditions: impl Iterator<Item = &'c Condition>) -> impl Iterator<Item = Hole> {
    let names = conditions.flat_map(Condition::chosen_holes);
    names.map(|name| Hole { name: name.to_owned(), shape: HoleShape::One })
}
