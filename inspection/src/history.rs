//! Past scores, and the kinds of fault that each person tends to miss.

use std::collections::BTreeMap;

use mbhmpi_python::hash_bytes;
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{Judged, Key, Score, Status};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    rounds: Vec<Round>,
}

#[derive(Serialize, Deserialize)]
struct Round {
    person: String,
    file: String,
    /// Tells one mutant from another.
    mutant: String,
    faults: Vec<Fault>,
}

#[derive(Serialize, Deserialize)]
struct Fault {
    operator: String,
    ask: Option<String>,
    status: Status,
    hints: u8,
}

/// How one person fares with one operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tendency {
    pub person: String,
    pub operator: String,
    pub planted: usize,
    /// Missed or changed.
    pub missed: usize,
    /// Restored, but only after a hint.
    pub hinted: usize,
    pub ask: Option<String>,
}

impl History {
    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        stored::read(json, VERSION)
    }

    pub fn to_json(&self) -> String {
        stored::write(self, VERSION)
    }

    /// A second score of the same mutant by the same person replaces the first.
    pub fn record(&mut self, person: &str, key: &Key, score: &Score, hints: &[u8]) {
        self.record_file(person, key, &score.mutations, hints);
    }

    /// The same for one of several files that were scored together.
    pub fn record_file(&mut self, person: &str, key: &Key, judged: &[Judged], hints: &[u8]) {
        let mutant = format!("{:016x}", hash_bytes(0, key.mutant().bytes()));
        self.rounds.retain(|round| round.person != person || round.mutant != mutant);
        let fault = |(index, mutation): (usize, &crate::Planted)| Fault {
            operator: mutation.mutation.operator.clone(),
            ask: mutation.ask.clone(),
            status: judged[index].status,
            hints: hints.get(index).copied().unwrap_or(0),
        };
        let faults = key.mutations().iter().enumerate().map(fault).collect();
        self.rounds.push(Round { person: person.into(), file: key.file().into(), mutant, faults });
    }

    /// By person, and for each the operator with the highest share of misses first.
    pub fn tendencies(&self) -> Vec<Tendency> {
        let mut tallies = BTreeMap::<_, Tendency>::new();
        for Round { person, faults, .. } in &self.rounds {
            for Fault { operator, ask, status, hints } in faults {
                let fresh = || Tendency {
                    person: person.clone(),
                    operator: operator.clone(),
                    ..Tendency::default()
                };
                let tally = tallies.entry((person, operator)).or_insert_with(fresh);
                tally.planted += 1;
                tally.missed += usize::from(*status != Status::Restored);
                tally.hinted += usize::from(*status == Status::Restored && *hints > 0);
                tally.ask.clone_from(ask);
            }
        }
        let mut tendencies: Vec<_> = tallies.into_values().collect();
        tendencies.sort_by(|a, b| {
            let by_share = (b.missed * a.planted).cmp(&(a.missed * b.planted));
            a.person
                .cmp(&b.person)
                .then(by_share)
                .then((b.missed, b.hinted).cmp(&(a.missed, a.hinted)))
        });
        tendencies
    }
}
