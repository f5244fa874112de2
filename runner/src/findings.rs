//! What is known of a project's mutants beyond their verdicts, and what they all come to.

use rustc_hash::FxHashMap;
use strum::VariantArray;

use crate::{Judged, Results, Status};

/// Which mutants to load. A kill that is out of date says nothing, so only its id finds it.
#[derive(Clone, Copy, Debug)]
pub enum Filter<'a> {
    All,
    /// Those that survived, or that no test covers.
    Missed,
    /// All the mutants of each file that has a missed one, which is what gaps are found from.
    FilesWithMisses,
    File(&'a str),
    Id(&'a str),
}

/// Verdicts, with the missed mutants whose verdict is out of date.
pub struct Findings {
    pub results: Results,
    pub notes: Notes,
}

/// What [`Judged`] has no field for.
#[derive(Default)]
pub struct Notes(pub(crate) FxHashMap<String, Note>);

#[derive(Default, PartialEq)]
pub(crate) struct Note {
    pub(crate) accepted: Option<String>,
    pub(crate) is_out_of_date: bool,
    pub(crate) tests: Vec<String>,
    pub(crate) test_count: usize,
    pub(crate) reason: Option<String>,
}

impl Notes {
    fn of(&self, judged: &Judged) -> Option<&Note> {
        self.0.get(&judged.mutant.id)
    }

    /// The reason that mbhmpi-accepted.toml gives for this missed mutant.
    pub fn accepted(&self, judged: &Judged) -> Option<&str> {
        self.of(judged)?.accepted.as_deref()
    }

    /// Whether something that the verdict rests on has changed since it was given.
    pub fn is_out_of_date(&self, judged: &Judged) -> bool {
        self.of(judged).is_some_and(|note| note.is_out_of_date)
    }

    /// The first few of the tests that run a survivor's line.
    pub fn tests(&self, judged: &Judged) -> &[String] {
        self.of(judged).map_or(&[], |note| &note.tests)
    }

    /// How many tests run a survivor's line.
    pub fn test_count(&self, judged: &Judged) -> usize {
        self.of(judged).map_or(0, |note| note.test_count)
    }

    /// What killed a mutant that no one test killed, such as an error at import.
    pub fn reason(&self, judged: &Judged) -> Option<&str> {
        self.of(judged)?.reason.as_deref()
    }

    /// Whether the tests miss this mutant, and nobody has accepted that.
    pub fn is_new(&self, judged: &Judged) -> bool {
        judged.status.is_missed() && self.accepted(judged).is_none()
    }
}

/// The numbers of a project's mutants, or of those that a run chose.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    current: [usize; Status::VARIANTS.len()],
    /// Missed mutants that are accepted, whether their verdict is current or not.
    pub accepted: usize,
    /// Missed mutants that are not.
    pub new: usize,
    /// Missed mutants whose verdict is out of date.
    pub out_of_date: usize,
    /// Mutants with no verdict, or with a kill that is out of date.
    pub untested: usize,
    /// Source files whose mutants no run has listed since they last changed.
    pub unlisted_files: usize,
    /// Whether Python files have changed since the last run.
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
        self.out_of_date + self.untested
    }

    /// Whether every mutant has a current verdict.
    pub fn is_whole(&self) -> bool {
        self.pending() == 0 && self.unlisted_files == 0
    }

    fn caught(&self) -> usize {
        self.count(Status::Killed) + self.count(Status::Timeout)
    }

    fn tested(&self) -> usize {
        self.caught() + self.count(Status::Survived) + self.count(Status::NoCoverage)
    }

    /// The percentage that the tests catch, if every mutant has a current verdict.
    pub fn score(&self) -> Option<f64> {
        self.score_so_far().filter(|_| self.is_whole())
    }

    /// The percentage that the tests catch of the mutants that have a current verdict.
    pub fn score_so_far(&self) -> Option<f64> {
        (self.tested() > 0).then(|| 100.0 * self.caught() as f64 / self.tested() as f64)
    }

    /// The score in words, or why there is none.
    pub fn sentence(&self) -> String {
        let mut sentence = match self.score() {
            Some(score) => {
                // Rounded down, so that 100% means all.
                let score = (score * 10.0).floor() / 10.0;
                let which = if self.is_selection { "chosen mutants" } else { "mutants" };
                format!("The tests catch {score:.1}% of the {which}.")
            }
            None if self.is_whole() => "There are no mutants to score.".to_owned(),
            None => {
                let left = [(self.pending(), "mutant"), (self.unlisted_files, "file")];
                let left = left
                    .into_iter()
                    .filter(|(number, _)| *number > 0)
                    .map(|(n, noun)| format!("{n} {noun}{}", if n == 1 { "" } else { "s" }));
                format!(
                    "There is no score yet, with {} still to test. So far the tests catch {} of {}.",
                    left.collect::<Vec<_>>().join(" and "),
                    self.caught(),
                    self.tested()
                )
            }
        };
        if self.is_edited {
            sentence += " That is out of date: Python files have changed since the last run.";
        }
        sentence
    }
}

/// An entry of mbhmpi-accepted.toml that is no longer needed.
#[derive(Clone, Debug)]
pub struct StaleEntry {
    pub id: String,
    pub file: String,
    /// A clause about its mutant, such as "it is now killed".
    pub why: &'static str,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_of_the_mutants_gives_no_score() {
        let mut totals = Totals::default();
        totals.add(Some(Status::Killed), true, false);
        totals.add(Some(Status::Skipped), true, false);
        assert_eq!(totals.sentence(), "The tests catch 100.0% of the mutants.");
        totals.add(Some(Status::Survived), false, false);
        totals.add(Some(Status::Killed), false, false);
        totals.unlisted_files = 1;
        assert_eq!((totals.score(), totals.new, totals.untested), (None, 1, 1));
        assert_eq!(
            totals.sentence(),
            "There is no score yet, with 2 mutants and 1 file still to test. \
             So far the tests catch 1 of 1."
        );
    }
}
