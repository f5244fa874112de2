//! Past scores, and the kinds of fault that each person tends to miss.

use std::collections::BTreeMap;
use std::path::Path;

use mbhmpi_project::{state_directory, write_whole};
use mbhmpi_python::hash_bytes;
use serde::{Deserialize, Serialize};

use crate::stored::{self, FileError};
use crate::{FileKey, Planted, Score, Status};

const VERSION: u32 = 1;
const PATH: &str = ".mbhmpi/history.json";

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    rounds: Vec<Round>,
}

#[derive(Serialize, Deserialize)]
struct Round {
    person: String,
    file: String,
    /// The mutant's hash.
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
    /// The faults that were missed or changed.
    pub missed: usize,
    /// The faults that were restored only after a hint.
    pub hinted: usize,
    pub ask: Option<String>,
}

impl History {
    /// The history of the project at `root`, which may have none yet.
    pub fn load(root: &Path) -> Result<Self, FileError> {
        let from_json =
            |json: &[u8]| stored::version(json, VERSION).and_then(|_| stored::parse(json));
        let path = root.join(PATH);
        if path.exists() { stored::load(&path, "history", from_json) } else { Ok(Self::default()) }
    }

    /// Changes the stored history. Other processes that would change it wait until that is done.
    pub fn update(root: &Path, change: impl FnOnce(&mut Self)) -> Result<(), FileError> {
        let _lock = stored::lock(&state_directory(root)?.join("history.lock"))?;
        let mut history = Self::load(root)?;
        change(&mut history);
        Ok(write_whole(&root.join(PATH), stored::to_json(&history, VERSION))?)
    }

    /// Adds one file's score. A second score of a mutant by the same person replaces the first.
    pub fn record(&mut self, person: &str, key: &FileKey, score: &Score, hints: &[u8]) {
        let mutant = format!("{:016x}", hash_bytes(0, key.mutant().bytes()));
        self.rounds.retain(|round| round.person != person || round.mutant != mutant);
        let fault = |(index, fault): (usize, &Planted)| Fault {
            operator: fault.mutation.operator.clone(),
            ask: fault.ask.clone(),
            status: score.mutations[index].status,
            hints: hints.get(index).copied().unwrap_or(0),
        };
        let faults = key.faults().iter().enumerate().map(fault).collect();
        self.rounds.push(Round { person: person.into(), file: key.file().into(), mutant, faults });
    }

    /// The tendencies by person, and for each the operator with the highest share of misses first.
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
