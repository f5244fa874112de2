//! Mutants with their verdicts, as they are stored and shown.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// A test failed.
    Killed,
    /// The tests ran far longer than they do with no mutant.
    Timeout,
    /// Every test passed.
    Survived,
    /// No test runs the mutated code.
    NoCoverage,
    /// A pragma, a setting or the hook left it out.
    Skipped,
}

impl Status {
    /// Whether the tests noticed the mutant.
    pub(crate) fn is_caught(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    /// Whether it shows a gap in the tests.
    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage)
    }

    /// The percentage that the tests caught, skipped mutants aside.
    pub fn score(statuses: impl IntoIterator<Item = Self>) -> Option<f64> {
        let (mut caught, mut tested) = (0.0, 0.0);
        for status in statuses.into_iter().filter(|status| *status != Self::Skipped) {
            caught += f64::from(status.is_caught());
            tested += 1.0;
        }
        (tested > 0.0).then(|| 100.0 * caught / tested)
    }
}

/// It serialises to a line of `results --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutation,
    pub status: Status,
    /// The id of a test that failed, where pytest named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killed_by: Option<String>,
}

pub struct JudgedFile {
    pub name: String,
    /// The file as it was when its mutants were listed.
    pub source: Source,
    pub mutants: Vec<Judged>,
}

#[derive(Clone, Debug)]
pub struct OperatorNote {
    pub doc: Option<String>,
    pub ask: Option<String>,
    /// Whether real fixes stand behind it.
    pub is_mined: bool,
}

/// Every verdict that stood at the end of the last run, in order of file and position.
pub struct Results {
    pub files: Vec<JudgedFile>,
    pub operators: BTreeMap<String, OperatorNote>,
    /// How many mutants have no verdict yet.
    pub pending: usize,
}

impl Results {
    /// Puts the mutant more like a real bug first: one of a mined operator, then by weight.
    pub fn by_likeness(&self, a: &Judged, b: &Judged) -> Ordering {
        let is_mined = |judged: &Judged| {
            self.operators.get(&judged.mutant.operator).is_some_and(|note| note.is_mined)
        };
        is_mined(b).cmp(&is_mined(a)).then(b.mutant.weight.total_cmp(&a.mutant.weight))
    }
}
