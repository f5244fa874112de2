//! What the miner learned, as data and as a rule file.

use std::fmt::Write;

use mbhmpi_grammar::quote;
use serde::Serialize;

use crate::evidence::Evidence;

/// Operators, the rules that apply them, and the fixes behind them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Library {
    /// The specific operators first, the latest fix leading. Then the families, the best
    /// attested first, each followed by its likelier cases.
    pub operators: Vec<MinedOperator>,
    pub rules: Vec<MinedRule>,
    /// How many operators were left out because another library makes their mutants.
    pub known: usize,
    /// The citations of the named fixes that gave no operator.
    pub unlearned: Vec<String>,
    /// The repositories and files that the fixes came from.
    pub sources: Vec<MinedSource>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MinedOperator {
    /// The name with its keyword, as in `if.drop_guard`.
    pub name: String,
    pub keyword: String,
    pub doc: String,
    pub ask: String,
    /// How many fixes showed this mistake.
    pub support: usize,
    pub weight: f64,
    /// The citations of the fixes, the plainest first.
    pub references: Vec<String>,
    /// The general operator of which this one is a likelier case.
    pub parent: Option<String>,
    /// The name of the rule that applies it.
    pub rule: String,
    /// The definition in the rule language.
    pub text: String,
    /// Whether the operator spells the very code of its fixes, and is no family of many.
    pub specific: bool,
    /// The names in the operator that the project itself defines.
    pub own_names: Vec<String>,
    /// For a specific operator: the title of its fix, the function where that is today, and the file of
    /// the test that came with it.
    pub title: Option<String>,
    pub function: Option<String>,
    pub test: Option<String>,
    /// The places that have its buggy form today. The pack is silent on them.
    pub suspects: Vec<Suspect>,
    /// How many places the operator fires at in today's tree, if that is known.
    pub places: Option<usize>,
    /// The first rewrite in plain form, by which the operator is known again in a library.
    #[serde(skip)]
    pub sides: String,
    /// Mined code, which is for review and never goes into a rule file.
    #[serde(skip)]
    pub evidence: Vec<Evidence>,
}

/// A line of today's code that may have a fixed bug.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    pub path: String,
    pub line: usize,
    /// The line's text, masked as all mined code is.
    pub code: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct MinedRule {
    pub name: String,
    /// The template's target has the label `k`.
    pub template: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MinedSource {
    pub name: String,
    pub fixes: usize,
}

const PREFACE: &str = "\
#
# Each operator is a kind of fix, read backwards. `support` counts the fixes that showed it, and
# `seen` cites the plainest. A mutant's weight is about the chance that it is the bug of a function
# that has one; each `scale` is a context in which the mistake was more or less common.
# The specific operators come first, the latest fix leading. With a `fix` or a `find`,
# `mbhmpi scan --rules` tells when that bug is back.
";

impl Library {
    /// The rule file, as `fmt` would leave it.
    pub fn text(&self) -> String {
        let mut text = String::from("# Mined by mbhmpi from:\n");
        for MinedSource { name, fixes } in &self.sources {
            _ = writeln!(
                text,
                "#   {}, {fixes} {}",
                quote::string(name),
                if *fixes == 1 { "fix" } else { "fixes" }
            );
        }
        text += PREFACE;
        self.operators.iter().for_each(|operator| _ = writeln!(text, "\n{}", operator.text));
        for MinedRule { name, template } in &self.rules {
            let applied = self.applied_by(name);
            _ = writeln!(text, "\nrule {name} {{\nmatch {template}\napply {applied} at k\n}}");
        }
        formatted(&text)
    }

    /// A wildcard where one will do, so that deleting an operator takes no second edit.
    fn applied_by(&self, rule: &str) -> String {
        let (own, others): (Vec<_>, Vec<_>) =
            self.operators.iter().partition(|operator| operator.rule == rule);
        match own[..] {
            [first, _, ..] if others.iter().all(|other| other.keyword != first.keyword) => {
                format!("{}.*", first.keyword)
            }
            _ => own.iter().map(|operator| &*operator.name).collect::<Vec<_>>().join(" | "),
        }
    }
}

/// A pattern and its replacement as one text, the same whatever their layout and the names of their
/// holes. A hole that a new `scale` speaks of gets a name, and its rewrite is still the same.
pub(crate) fn plain_rewrite(sides: [&str; 2]) -> String {
    let (mut holes, mut plain) = (Vec::new(), String::new());
    for (index, piece) in sides.iter().flat_map(|side| side.split('$').enumerate()) {
        let is_name = |c: char| index > 0 && (c.is_alphanumeric() || c == '_');
        let (hole, rest) = piece.split_at(piece.find(|c| !is_name(c)).unwrap_or(piece.len()));
        // Each `$_` is a hole of its own.
        let number =
            holes.iter().position(|&known| known == hole && known != "_").unwrap_or_else(|| {
                holes.push(hole);
                holes.len() - 1
            });
        _ = write!(plain, "${number}");
        let code = rest.chars().filter(|c| !c.is_whitespace());
        plain.extend(code.map(|c| if c == '\'' { '"' } else { c }));
    }
    plain
}

pub(crate) fn formatted(text: &str) -> String {
    mbhmpi_grammar::format(text).expect("every mined word is quoted, so the text parses")
}
