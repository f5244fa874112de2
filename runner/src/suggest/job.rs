//! What a fork is asked to do for a study, and what it finds. The worker's study/job.py is the
//! other end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// In a fact's expression, the value of the scenario's last line.
pub(super) const SUBJECT: char = '\0';
/// In a fact's expression, the exception that ended the scenario.
pub(super) const ERROR: char = '\u{1}';

#[derive(Clone, Default, Serialize)]
pub(super) struct Job {
    pub(super) attempts: Vec<Attempt>,
    /// The sites whose values are read. Of the others, only the evaluations are counted.
    pub(super) compared_sites: Vec<usize>,
    /// Whether each evaluation is listed, or else only summed up in a digest.
    pub(super) lists_evaluations: bool,
    /// Whether to notice clocks and random numbers, which slows the code down.
    pub(super) looks_for_volatility: bool,
    /// Whether an attempt that takes too long is the last.
    pub(super) stops_at_overrun: bool,
    /// Whether its fork may have served other such jobs. All its attempts must be observed.
    pub(super) shares_fork: bool,
}

/// One run of a test, or of other code in its place.
#[derive(Clone, Serialize)]
pub(super) struct Attempt {
    #[serde(skip)]
    pub(super) test: usize,
    /// The processor time after which it is given up.
    pub(super) seconds: f64,
    pub(super) stand_in: Option<StandIn>,
}

#[derive(Clone, Serialize)]
pub(super) struct StandIn {
    /// The names of the test's classes, and its own.
    pub(super) path: Vec<String>,
    /// A function, of which only the body counts.
    pub(super) code: String,
    pub(super) imports: Vec<String>,
    /// `None` if the code has assertions of its own.
    pub(super) observing: Option<Observing>,
    /// Whether it may share one run of the test with others. It must be observed then.
    pub(super) needs_no_fixture: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct Observing {
    /// The variables to look at, and attributes such as `self.cart`.
    pub(super) roots: Vec<String>,
    /// The methods that may be called to look at an object.
    pub(super) getters: Vec<String>,
    pub(super) quote: char,
    /// Without facts, an observation tells only what was raised.
    pub(super) lists_facts: bool,
    /// This many statements at the end only clean up, and run after the observation.
    pub(super) closing_statements: usize,
}

#[derive(Default, Deserialize)]
pub(super) struct Findings {
    /// What the sites did before the first test, if the fork imported them.
    pub(super) start_up: Traces,
    /// One for each attempt.
    pub(super) results: Vec<Attempted>,
    pub(super) operands: Vec<OperandValues>,
    #[serde(skip)]
    pub(super) is_imported: bool,
}

#[derive(Default, Deserialize)]
pub(super) struct Attempted {
    pub(super) has_passed: bool,
    /// It took too long, or ended with an exception that is no failed assertion.
    pub(super) has_crashed: bool,
    /// It took too long, or was left out since others in its test's place did. It has no observation.
    pub(super) has_overrun: bool,
    pub(super) traces: Traces,
    pub(super) observation: Option<Observation>,
    /// It read a clock, drew a random number or asked where it runs.
    pub(super) is_volatile: bool,
}

/// By the sites' numbers. A site that did not run has none.
pub(super) type Traces = BTreeMap<usize, Trace>;

#[derive(Default, Deserialize)]
pub(super) struct Trace {
    pub(super) count: u64,
    /// The evaluations that came too late in the test for their values to be read.
    pub(super) uncompared: u64,
    pub(super) digest: i64,
    /// The site calls or makes something whose state cannot be read.
    pub(super) is_opaque: bool,
    pub(super) evaluations: Vec<Vec<Noted>>,
}

/// One value that an evaluation gave.
#[derive(Clone, Deserialize, PartialEq)]
pub(super) struct Noted {
    /// Empty for the expression's own value. Else a variable, or a keyword such as `return`.
    pub(super) label: String,
    pub(super) shown: String,
    pub(super) digest: i64,
}

#[derive(Clone, Deserialize)]
pub(super) struct OperandValues {
    pub(super) site: usize,
    pub(super) number: usize,
    /// The distinct values, in the order in which they first came.
    pub(super) values: Vec<String>,
    pub(super) has_more: bool,
}

/// How a scenario ended.
#[derive(Deserialize)]
pub(super) struct Observation {
    pub(super) raised: Option<Raised>,
    pub(super) facts: Vec<Fact>,
    /// For each of the project's objects, its expression and the names of its class and bases.
    pub(super) classes: Vec<(String, Vec<String>)>,
}

#[derive(Deserialize)]
pub(super) struct Raised {
    pub(super) class: String,
    /// The scenario's line.
    pub(super) line: usize,
    /// It came from a `raise` in the project, and so is no accident.
    pub(super) is_deliberate: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub(super) struct Fact {
    pub(super) expression: String,
    pub(super) aspect: Aspect,
    pub(super) value: String,
    /// Whether `value` is code that a test can hold, or else only a text for a person.
    pub(super) is_spelled: bool,
    pub(super) imports: Vec<String>,
    /// How many steps the expression takes from a variable.
    pub(super) depth: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub(super) enum Aspect {
    Value,
    Type,
    /// Another expression for the same object.
    Identity,
    /// One of the lines of a text.
    Line,
    /// The text of an exception.
    Message,
    /// The category of a warning. It has no expression.
    Warning,
}
