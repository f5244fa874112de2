//! Whether a run's results let a change through.

use crate::{Shard, Totals};

/// Why the last run's results cannot vouch for all that it was asked to test.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    /// The run failed, was stopped, or is still going.
    Unfinished,
    /// Python files have changed since the run began.
    Edited,
    MissingShards(Vec<Shard>),
    /// The merged runs had different Python files, such as tests.
    ShardsOfDifferentCode,
    /// The merged runs were not the shards of one run, and do not cover the project between them.
    ShardsOfDifferentChoices,
    /// This many mutants have no current verdict.
    Untested(usize),
    /// The type checker has yet to see this many survivors.
    NotTypeChecked(usize),
    UnlistedFiles(Vec<String>),
    UnreadableFiles(Vec<String>),
}

/// What a run must show to pass. With nothing set, every run passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    /// The lowest score, as a percentage.
    pub fail_under: Option<f64>,
    /// Whether every missed mutant must be accepted.
    pub fail_on_new: bool,
}

/// A failure that stands whatever the untested mutants turn out to be.
#[derive(Debug, PartialEq)]
pub enum Failure {
    ScoreUnder(f64),
    /// This many mutants are missed and not accepted.
    NewMisses(usize),
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Pass,
    Fail(Vec<Failure>),
    /// Nothing fails so far, but there are shortfalls.
    Undecided,
}

impl Gate {
    pub fn is_set(self) -> bool {
        self.fail_on_new || self.fail_under.is_some()
    }

    pub fn decide(self, totals: &Totals, shortfalls: &[Shortfall]) -> Decision {
        // Mutants that nobody has counted could raise the score by any amount.
        let is_counted = shortfalls.iter().all(|shortfall| {
            matches!(shortfall, Shortfall::Untested(_) | Shortfall::NotTypeChecked(_))
        });
        let best = totals.best_possible_score().filter(|_| is_counted);
        let too_low = self.fail_under.filter(|least| best.is_some_and(|best| best < *least));
        let new = Some(totals.new).filter(|new| self.fail_on_new && *new > 0);
        let failures = [too_low.map(Failure::ScoreUnder), new.map(Failure::NewMisses)];
        let failures: Vec<_> = failures.into_iter().flatten().collect();
        if !failures.is_empty() {
            Decision::Fail(failures)
        } else if self.is_set() && !shortfalls.is_empty() {
            Decision::Undecided
        } else {
            Decision::Pass
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status;

    #[test]
    fn a_partial_run_fails_only_if_the_rest_could_not_save_it_and_never_passes() {
        let mut totals = Totals::default();
        totals.add(Some(Status::Survived), true, true);
        totals.add(None, false, false);
        let under = |least| Gate { fail_under: Some(least), fail_on_new: true };
        let late = [Shortfall::Untested(1)];
        assert_eq!(under(0.0).decide(&totals, &late), Decision::Undecided);
        assert_eq!(under(50.0).decide(&totals, &late), Decision::Undecided);
        let too_low = Decision::Fail(vec![Failure::ScoreUnder(51.0)]);
        assert_eq!(under(51.0).decide(&totals, &late), too_low);
        assert_eq!(Gate::default().decide(&totals, &late), Decision::Pass);
        assert_eq!(under(100.0).decide(&Totals::default(), &[]), Decision::Pass);
    }
}
