//! What the project's tests have shown of a fault, and which faults to put to them.

use mbhmpi_runtime::Mutation;

use super::Planter;
use super::candidates::CandidateFault;
use super::selection::{self, Draws};

/// What a fault did in the tests that reach it. The best for a reader comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trial {
    /// It changed a value, and the tests passed.
    Missed,
    /// It changed a value, and an assertion failed.
    Caught,
    /// It raised in some of the tests, and not in others.
    SometimesRaises,
    /// No test ran it, or none showed a difference.
    NoDifference,
    /// It raised in every test, or hung.
    Raises,
}

impl Trial {
    pub fn shows_change(self) -> bool {
        self < Self::NoDifference
    }
}

/// A fault that is to be tried.
pub struct Shortlisted {
    /// The index of its file's planter.
    pub file: usize,
    pub mutation: Mutation,
    pub is_past_bug: bool,
    index: usize,
}

impl Shortlisted {
    pub fn record(&self, planters: &mut [Planter], trial: Trial) {
        planters[self.file].candidates.all[self.index].trial = Some(trial);
    }
}

/// Up to `count` of the faults that have had no trial, as the static choice prefers them.
pub fn shortlist(planters: &[Planter], count: usize, seed: u64) -> Vec<Shortlisted> {
    let kinds: [fn(&CandidateFault) -> bool; 3] = [
        |candidate| candidate.fault.is_past_bug(),
        |candidate| candidate.fault.is_past_bug() || candidate.is_preferred,
        |_| true,
    ];
    let (mut draws, mut shares) = (Draws::new(!seed), vec![0; planters.len()]);
    for is_of_kind in kinds {
        let untried = |planter: &Planter| {
            let all = planter.candidates.all.iter();
            all.filter(|candidate| candidate.trial.is_none() && is_of_kind(candidate)).count()
        };
        let more = count - shares.iter().sum::<usize>();
        draws.share_out(more, &planters.iter().map(untried).collect::<Vec<_>>(), &mut shares);
    }
    let mut listed = Vec::new();
    for (file, (planter, share)) in planters.iter().zip(shares).enumerate() {
        for index in selection::to_try(&planter.candidates, share, seed) {
            let fault = &planter.candidates.all[index].fault;
            let mutation = Mutation { range: fault.range(), ..fault.mutation.clone() };
            listed.push(Shortlisted { file, mutation, is_past_bug: fault.is_past_bug(), index });
        }
    }
    listed
}

/// How many statements have a fault that is shown to change a value.
pub fn proven_places(planters: &[Planter]) -> usize {
    let places = |planter: &Planter| {
        let proven = planter.candidates.all.iter().filter(|candidate| candidate.is_proven());
        let mut statements: Vec<_> = proven.map(|candidate| candidate.statement).collect();
        statements.sort_unstable();
        statements.dedup();
        statements.len()
    };
    planters.iter().map(places).sum()
}

/// Drops the faults that raised in every test, unless there are no others.
pub fn drop_crashes(planters: &mut [Planter]) {
    let is_kept = |candidate: &CandidateFault| candidate.trial != Some(Trial::Raises);
    if planters.iter().any(|planter| planter.candidates.all.iter().any(is_kept)) {
        planters.iter_mut().for_each(|planter| planter.candidates.all.retain(is_kept));
    }
}
