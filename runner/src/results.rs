//! Mutants with their verdicts, as they are stored and shown.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize, Serializer};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::suggest::{Study, Suggestion};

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
    /// A pragma, a setting or the hook left the mutant out.
    Skipped,
}

impl Status {
    /// Whether the tests noticed the mutant.
    pub(crate) fn is_caught(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    /// Whether the mutant shows a gap in the tests.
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

/// A mutant with all that is known of it, which serialises to a line of `results --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutation,
    pub status: Status,
    /// The id of a test that failed, where pytest named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killed_by: Option<String>,
    /// The test that killed a missed mutant in an earlier run. It is empty if none was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once_killed_by: Option<String>,
    /// What killed a mutant that no one test killed, such as an error at import.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The first few of the tests that run a survivor's line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// How many tests run a survivor's line.
    #[serde(skip)]
    pub test_count: usize,
    /// The tests that skip themselves when a survivor is in place, and only then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped_tests: Vec<String>,
    /// What `suggest` has found of a missed mutant.
    #[serde(flatten, serialize_with = "why_and_explanation")]
    pub study: Option<Study>,
    /// The reason that mbhmpi-accepted.toml gives for a missed mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// Whether something that the verdict rests on has changed since it was given.
    #[serde(rename = "out_of_date", skip_serializing_if = "std::ops::Not::not")]
    pub is_out_of_date: bool,
}

fn why_and_explanation<S: Serializer>(study: &Option<Study>, to: S) -> Result<S::Ok, S::Error> {
    let fields =
        |study: &Study| serde_json::json!({"why": study.why, "explanation": study.explanation});
    study.as_ref().map(fields).serialize(to)
}

impl Judged {
    /// A current verdict of which only the status is known.
    pub fn new(mutant: Mutation, status: Status) -> Self {
        Self {
            mutant,
            status,
            killed_by: None,
            once_killed_by: None,
            reason: None,
            tests: Vec::new(),
            test_count: 0,
            skipped_tests: Vec::new(),
            study: None,
            accepted: None,
            is_out_of_date: false,
        }
    }

    /// A test that kills this mutant.
    pub fn suggestion(&self) -> Option<&Suggestion> {
        self.study.as_ref()?.suggestion.as_ref()
    }

    /// Whether the tests miss this mutant, and nobody has accepted that.
    pub fn is_new(&self) -> bool {
        self.status.is_missed() && self.accepted.is_none()
    }
}

pub struct JudgedFile {
    pub name: String,
    /// The file as it was when its mutants were listed.
    pub source: Source,
    pub mutants: Vec<Judged>,
    /// The file's mutants that have no verdict to show.
    pub(crate) untested: Vec<Mutation>,
}

impl JudgedFile {
    pub fn new(name: String, source: Source, mutants: Vec<Judged>) -> Self {
        Self { name, source, mutants, untested: Vec::new() }
    }
}

/// A file's mutants that have no verdict to show.
pub struct UntestedFile {
    pub name: String,
    pub source: Source,
    pub mutants: Vec<Mutation>,
}

#[derive(Clone, Debug)]
pub struct OperatorNote {
    pub doc: Option<String>,
    pub ask: Option<String>,
    /// Whether real fixes stand behind the operator.
    pub is_mined: bool,
}

/// The current verdicts, and the misses that are out of date, in order of file and position.
pub struct Results {
    pub files: Vec<JudgedFile>,
    pub operators: BTreeMap<String, OperatorNote>,
}

impl Results {
    pub fn mutants(&self) -> impl Iterator<Item = &Judged> {
        self.files.iter().flat_map(|file| &file.mutants)
    }

    pub fn mutants_with_files(&self) -> impl Iterator<Item = (&JudgedFile, &Judged)> {
        self.files.iter().flat_map(|file| file.mutants.iter().map(move |judged| (file, judged)))
    }

    /// Puts the mutant more like a real bug first: one of a mined operator, then by weight.
    pub fn by_likeness(&self, a: &Judged, b: &Judged) -> Ordering {
        let is_mined = |judged: &Judged| {
            self.operators.get(&judged.mutant.operator).is_some_and(|note| note.is_mined)
        };
        is_mined(b).cmp(&is_mined(a)).then(b.mutant.weight.total_cmp(&a.mutant.weight))
    }
}
