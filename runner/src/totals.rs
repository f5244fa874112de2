//! The numbers of a project's mutants, and the score.

use strum::VariantArray;

use crate::Status;

/// The numbers of a project's mutants, or of those that a run chose.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    current: [usize; Status::VARIANTS.len()],
    /// Missed mutants that are accepted, whether their verdict is current or not.
    pub accepted: usize,
    /// Missed mutants that are not accepted.
    pub new: usize,
    /// Missed mutants whose verdict is out of date.
    pub out_of_date: usize,
    /// Mutants with no verdict, or with a kill that is out of date.
    pub untested: usize,
    /// Those of the `untested` that have passed their own tests, and wait for the whole suite.
    pub unchecked: usize,
    /// Survivors of the tests that the type checker has yet to see. No other number counts them.
    pub not_type_checked: usize,
    /// Source files whose mutants no run has listed since they last changed.
    pub unlisted_files: Vec<String>,
    /// Source files that could not be read as Python.
    pub unreadable_files: Vec<String>,
    /// Whether Python files have changed since the last run began.
    pub is_edited: bool,
    /// Whether these are the numbers of a run that chose only some of the mutants.
    pub is_selection: bool,
}

impl Totals {
    /// Counts a mutant with its last status.
    pub fn add(&mut self, status: Option<Status>, is_current: bool, is_accepted: bool) {
        match status {
            Some(status) if is_current => self.current[status as usize] += 1,
            Some(status) if status.is_missed() => self.out_of_date += 1,
            _ => self.untested += 1,
        }
        if status.is_some_and(Status::is_missed) {
            *(if is_accepted { &mut self.accepted } else { &mut self.new }) += 1;
        }
    }

    /// How many mutants have this as their current verdict.
    pub fn count(&self, status: Status) -> usize {
        self.current[status as usize]
    }

    /// How many mutants need a run.
    pub fn pending(&self) -> usize {
        self.out_of_date + self.untested + self.not_type_checked
    }

    /// Whether every mutant of the readable files has a current verdict.
    pub fn is_whole(&self) -> bool {
        self.pending() == 0 && self.unlisted_files.is_empty()
    }

    pub fn caught(&self) -> usize {
        self.count(Status::Killed) + self.count(Status::Timeout)
    }

    /// How many mutants have a current verdict, skipped ones aside.
    pub fn tested(&self) -> usize {
        self.caught() + self.count(Status::Survived) + self.count(Status::NoCoverage)
    }

    /// The percentage that the tests catch, if every mutant has a current verdict.
    pub fn score(&self) -> Option<f64> {
        self.best_possible_score().filter(|_| self.is_whole())
    }

    /// The score if the tests turn out to catch every pending mutant.
    pub(crate) fn best_possible_score(&self) -> Option<f64> {
        let (caught, all) = (self.caught() + self.pending(), self.tested() + self.pending());
        (all > 0).then(|| 100.0 * caught as f64 / all as f64)
    }
}
