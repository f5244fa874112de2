//! Puts candidates to the project's tests before any is planted, and says what came of it.

use mbhmpi_inspection::{Planter, Shortlisted, Trial, proven_places, shortlist};
use mbhmpi_runner::RunError;
use mbhmpi_runner::suggest::{self, Effect, Trials};
use mbhmpi_runtime::Mutation;

use super::suite::Suite;
use crate::output::{self, count};

// The effort is bounded by counts and never by the clock, so that a seed gives the same mutant.
const FAULTS_IN_BATCH: usize = 32;
/// A further batch is tried only while too few faults qualify.
const MOST_BATCHES: usize = 2;
/// For this many faults that no test showed to differ, a new input is looked for.
const MOST_SEARCHES: usize = 6;

/// Records a trial for some of the planters' candidates, and returns how many those are.
pub(super) fn try_candidates(
    trials: &mut Trials,
    suite: &Suite,
    planters: &mut [Planter],
    (wanted, seed): (usize, u64),
) -> Result<usize, RunError> {
    let (mut tried, mut unchanged) = (0, Vec::new());
    let bar = output::progress(0).with_message("faults tried");
    for _ in 0..MOST_BATCHES {
        let batch = shortlist(planters, FAULTS_IN_BATCH.max(2 * wanted), seed);
        bar.inc_length(batch.len() as u64);
        let faults = mutations(&batch, suite);
        let outcomes = trials.try_all(&faults.iter().collect::<Vec<_>>(), || bar.inc(1))?;
        tried += batch.len();
        for (listed, outcome) in batch.into_iter().zip(outcomes) {
            listed.record(planters, trial_of(outcome));
            unchanged.extend((outcome.effect == Effect::SameValue).then_some(listed));
        }
        if proven_places(planters) >= wanted {
            unchanged.retain(|listed| listed.is_past_bug);
            break;
        }
    }
    unchanged.sort_by_key(|listed| !listed.is_past_bug);
    unchanged.truncate(MOST_SEARCHES);
    bar.inc_length(unchanged.len() as u64);
    let faults = mutations(&unchanged, suite);
    let inputs = trials.witnesses(&faults.iter().collect::<Vec<_>>(), || bar.inc(1))?;
    for (listed, _) in unchanged.iter().zip(inputs).filter(|(_, input)| input.is_some()) {
        listed.record(planters, Trial::Missed);
    }
    bar.finish_and_clear();
    Ok(tried)
}

/// The runner names each file from the root.
fn mutations(listed: &[Shortlisted], suite: &Suite) -> Vec<Mutation> {
    let mutation = |listed: &Shortlisted| Mutation {
        file: suite.files[listed.file].0.clone(),
        ..listed.mutation.clone()
    };
    listed.iter().map(mutation).collect()
}

fn trial_of(suggest::Trial { effect, is_caught, crashes }: suggest::Trial) -> Trial {
    match effect {
        Effect::Raises => Trial::Raises,
        Effect::ChangesValue if crashes => Trial::SometimesRaises,
        Effect::ChangesValue if is_caught => Trial::Caught,
        Effect::ChangesValue => Trial::Missed,
        Effect::NotRun | Effect::SameValue | Effect::Unknown => Trial::NoDifference,
    }
}

/// What the trials have shown of the faults that were planted, without giving one away.
pub(super) fn summary(tried: usize, planted: &[Option<Trial>]) -> String {
    let having =
        |is: fn(Trial) -> bool| planted.iter().flatten().filter(|&&trial| is(trial)).count();
    let (proven, missed) = (having(Trial::shows_change), having(|trial| trial == Trial::Missed));
    let (tried, all) = (count(tried, "candidate"), planted.len());
    if having(|trial| trial == Trial::Raises) > 0 {
        return format!("Tried {tried}, and each crashes the tests. These are a static choice.");
    }
    let rest = match all - proven {
        0 => String::new(),
        rest => format!(" Too few qualified, so the static choice gave {rest}."),
    };
    format!(
        "Tried {tried}. Shown to change a value: {proven} of the {all} planted. \
         Of those, the tests tried miss {missed}.{rest}"
    )
}
