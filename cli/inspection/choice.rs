//! Chooses the faults of a session or a mutant: past bugs, then those that the tests have tried.

use std::path::Path;

use mbhmpi_inspection::{CleanFile, FileKey, Planter, Session, drop_crashes, plant_across};
use mbhmpi_python::STACK_BYTES;
use mbhmpi_runtime::Matcher;
use miette::{IntoDiagnostic, Result};

use super::planting::Planting;
use super::suite::Testing;
use super::{past_bugs, trials};
use crate::output::{self, inert};

/// Who will read the mutant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    Author,
    Anyone,
    /// Someone who reads only the changed lines.
    Reviewer,
}

pub(super) struct Chooser<'a> {
    planting: &'a Planting,
    testing: &'a Testing,
    matcher: Matcher,
    reader: Reader,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(
        planting: &'a Planting,
        testing: &'a Testing,
        reader: Reader,
    ) -> Result<Self> {
        Ok(Self { planting, testing, matcher: planting.matcher()?, reader })
    }

    /// A key for each file. `None` if there is nothing to plant.
    pub(super) fn plant(&self, files: &[CleanFile], seed: u64) -> Result<Option<Vec<FileKey>>> {
        Ok(self.choose(files, seed)?.map(|chosen| chosen.into_iter().map(|(key, _)| key).collect()))
    }

    /// A session of the files that have any place for a fault, whether or not they got one.
    pub(super) fn session(&self, files: &[CleanFile], seed: u64) -> Result<Option<Session>> {
        Ok(self.choose(files, seed)?.map(|chosen| {
            let to_read = files.iter().zip(chosen).filter(|(_, (_, has_places))| *has_places);
            Session::new(to_read.map(|(file, (key, _))| (file, key)))
        }))
    }

    /// For each file its key, and whether it has any place for a fault.
    fn choose(&self, files: &[CleanFile], seed: u64) -> Result<Option<Vec<(FileKey, bool)>>> {
        let mut planters: Vec<_> = files.iter().map(|file| file.planter(&self.matcher)).collect();
        let tried = self.gather_evidence(files, &mut planters, seed)?;
        let has_places: Vec<_> = planters.iter().map(Planter::has_places).collect();
        drop_crashes(&mut planters);
        let Some(keys) = plant_across(&planters, self.planting.count(), seed) else {
            return Ok(None);
        };
        match tried {
            Ok(tried) => {
                let faults = planters.iter().zip(&keys).flat_map(|(planter, key)| {
                    key.faults().iter().map(|fault| planter.trial_of(fault))
                });
                output::note(trials::summary(tried, &faults.collect::<Vec<_>>()));
            }
            Err(_) if self.testing.is_off() => {}
            Err(reason) => {
                output::note(inert(&format!("The faults are a static choice, as {reason}.")));
            }
        }
        Ok(Some(keys.into_iter().zip(has_places).collect()))
    }

    /// Adds past bugs and trials to the planters. It gives the number of trials, or why there are none.
    fn gather_evidence(
        &self,
        files: &[CleanFile],
        planters: &mut [Planter],
        seed: u64,
    ) -> Result<Result<usize, String>> {
        let paths = files.iter().map(|file| (Path::new(&file.name), &file.source));
        let has_places = planters.iter().any(Planter::has_places);
        let suite = self.testing.suite(paths)?.filter(|_| has_places);
        // Whoever names a pack wants its faults and no others.
        let past_bugs = || match self.planting.rules.packs.is_empty() {
            true => past_bugs::in_files(files, self.reader != Reader::Author),
            false => Vec::new(),
        };
        std::thread::scope(|scope| {
            // The history is read while the tests run for the first time.
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let mut reading = Some(thread.spawn_scoped(scope, past_bugs).into_diagnostic()?);
            let mut add_past_bugs = |planters: &mut [Planter]| {
                let found = reading.take().map(|reading| {
                    reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                });
                found
                    .into_iter()
                    .flatten()
                    .for_each(|(file, bug)| planters[file].add_past_bug(bug));
                if self.reader == Reader::Reviewer {
                    planters.iter_mut().for_each(Planter::keep_to_preferred);
                }
            };
            let tried = suite.ok_or("no tests are at hand".into()).and_then(|suite| {
                output::note(
                    "Running the tests, to try faults against them. --no-tests skips this.",
                );
                suite
                    .with_trials(|tests| {
                        add_past_bugs(planters);
                        trials::try_candidates(
                            tests,
                            &suite,
                            planters,
                            (self.planting.count(), seed),
                        )
                    })
                    .map_err(|reason| format!("none can be tried: {reason}"))
            });
            add_past_bugs(planters);
            Ok(tried)
        })
    }
}
