//! What running a missed mutant has shown. It is stored as JSON, so its fields are part of the
//! format of results.sqlite.

use serde::{Deserialize, Serialize};

use super::Suggestion;

/// How far a mutant's effect got on its way to an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// No test runs the code.
    NotRun,
    /// The mutated code never gave another value, so a new input is needed.
    SameValue,
    /// It gave another value, but the difference reached no test.
    Lost,
    /// A test could see the difference, and asserts nothing of it.
    Unchecked,
    /// None of these could be shown.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    pub why: Why,
    /// Plain sentences with the values that were seen. Code and values stand in backticks.
    pub explanation: String,
    /// How many runs of the mutated code were compared with the clean code's.
    pub evaluations: u64,
    /// Every difference that was found lies in a message for a person.
    #[serde(default)]
    pub is_only_wording: bool,
    /// A test that passes on the clean code, and fails with the mutant.
    pub suggestion: Option<Suggestion>,
}
