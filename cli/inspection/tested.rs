//! Tells what the user's tests say of the repairs that scoring cannot judge.

use std::collections::HashMap;
use std::path::Path;

use mbhmpi_inspection::{
    CopiedFile, FileKey, RepairToTest, Score, TestCommand, TestError, TestOutcome,
};
use mbhmpi_python::Source;
use miette::Result;

use super::paths::shown;
use super::replay::{Replayed, replay};
use super::suite::Testing;
use crate::output::{self, count, inert};

type Repairs<'a> = [(&'a FileKey, &'a Source)];

/// What the command of `--test` and the project's own tests have said of one repair.
#[derive(Default)]
struct Judgement {
    by_command: Option<TestOutcome>,
    replayed: Option<Replayed>,
}

impl Judgement {
    fn is_confirmed(&self) -> bool {
        self.by_command == Some(TestOutcome::Confirmed)
            || matches!(self.replayed, Some(Replayed::PassesTests | Replayed::SameOnInput))
    }

    fn sentence(&self, place: &str) -> Option<String> {
        let on_input = |verb| {
            format!(
                "The tests miss this fault. On an input that shows it, your repair at {place} \
                 {verb} what the clean code does."
            )
        };
        Some(match (&self.by_command, self.replayed) {
            (_, Some(Replayed::SameOnInput)) => on_input("does"),
            (_, Some(Replayed::DiffersOnInput)) => on_input("does not do"),
            _ if self.is_confirmed() => format!("The tests confirm your repair at {place}."),
            (Some(TestOutcome::Failed { refused }), _) => {
                let refusal = refused.iter().map(|path| format!("\n{}", refusal(path)));
                format!("The tests fail on your repair at {place}.{}", refusal.collect::<String>())
            }
            (_, Some(Replayed::FailsTests)) => format!("The tests fail on your repair at {place}."),
            (None, None) => return None,
            _ => format!(
                "The tests pass with the fault too, so they cannot judge your repair at {place}."
            ),
        })
    }
}

pub(super) struct Tests<'a> {
    testing: &'a Testing,
    /// By the repairs' fingerprints, so that a save which leaves a repair alone runs nothing.
    judgements: HashMap<u64, Judgement>,
}

impl<'a> Tests<'a> {
    pub(super) fn new(testing: &'a Testing) -> Self {
        Self { testing, judgements: HashMap::new() }
    }

    pub(super) fn has_command(&self) -> bool {
        self.testing.test.is_some()
    }

    /// Each use gets a new copy, since the user may have added a test meanwhile.
    fn in_new_copy(&self, copied: &[CopiedFile]) -> Result<Option<TestCommand<'a>>> {
        let Some(command) = &self.testing.test else { return Ok(None) };
        let tests = TestCommand::new(command, Path::new("."), copied, self.testing.sandbox()?);
        tests.map(Some).map_err(output::report)
    }

    /// The repairs that the tests confirm, each as a file and a fault. With `is_thorough`, all are
    /// judged anew, and so are the edits that may make up for a fault elsewhere.
    pub(super) fn confirmed(
        &mut self,
        copied: &[CopiedFile],
        files: &Repairs,
        scores: &[Score],
        is_thorough: bool,
    ) -> Result<Vec<(usize, usize)>> {
        if self.testing.are_none() {
            return Ok(Vec::new());
        } else if is_thorough {
            self.judgements.clear();
        }
        let repairs = RepairToTest::all(files, scores, is_thorough);
        let is_new = |repair: &&RepairToTest| !self.judgements.contains_key(&repair.fingerprint());
        let new: Vec<_> = repairs.iter().filter(is_new).collect();
        let judgements = if new.is_empty() { Vec::new() } else { self.judge(copied, files, &new)? };
        for (repair, judgement) in new.into_iter().zip(judgements) {
            let judged = &scores[repair.file].mutations[repair.fault];
            let place = format!("{}:{}", inert(files[repair.file].0.file()), judged.fixed_line);
            // The place of a fault that is still missed must not be given away.
            if judged.found || judgement.is_confirmed() {
                judgement.sentence(&place).into_iter().for_each(output::note);
            }
            self.judgements.insert(repair.fingerprint(), judgement);
        }
        let confirmed =
            repairs.iter().filter(|repair| self.judgements[&repair.fingerprint()].is_confirmed());
        Ok(confirmed.map(|repair| (repair.file, repair.fault)).collect())
    }

    /// The command comes first. What it cannot judge goes to the project's own tests.
    fn judge(
        &self,
        copied: &[CopiedFile],
        files: &Repairs,
        repairs: &[&RepairToTest],
    ) -> Result<Vec<Judgement>> {
        let mut judgements: Vec<_> = repairs.iter().map(|_| Judgement::default()).collect();
        let paths = copied.iter().zip(files).map(|(file, (key, _))| (&*file.original, key.clean()));
        let (command, suite) = (self.in_new_copy(copied)?, self.testing.suite(paths)?);
        if command.is_none() && suite.is_none() {
            return Ok(judgements);
        }
        output::note(format_args!("Running the tests on {}.", count(repairs.len(), "edit")));
        if let Some(command) = command {
            let clean: Vec<_> = files.iter().map(|(key, _)| key.clean().clone()).collect();
            let bar = output::progress(repairs.len() as u64 + 1);
            let outcomes = command.judge(&clean, repairs, || bar.inc(1));
            bar.finish_and_clear();
            if let Err(error @ TestError::FailsOnClean { advice, .. }) = &outcomes {
                let message = format!("{error}. {}", advice.as_deref().unwrap_or_default());
                output::note(inert(message.trim_end()));
                return Ok(judgements);
            }
            for (judgement, outcome) in judgements.iter_mut().zip(outcomes.map_err(output::report)?)
            {
                judgement.by_command = Some(outcome);
            }
        }
        let mut open: Vec<_> = repairs.iter().zip(&mut judgements).collect();
        open.retain(|(_, judged)| {
            matches!(judged.by_command, None | Some(TestOutcome::Inconclusive))
        });
        if let Some(suite) = suite.filter(|_| !open.is_empty()) {
            let bar = output::progress(open.len() as u64);
            let outcome = suite.with_trials(|trials| {
                for (repair, judgement) in open {
                    let fault = &files[repair.file].0.faults()[repair.fault];
                    judgement.replayed = Some(replay(trials, &suite, repair, fault)?);
                    bar.inc(1);
                }
                Ok(())
            });
            bar.finish_and_clear();
            if let Err(reason) = outcome {
                output::note(inert(&format!("No input can be tried on a repair: {reason}.")));
            }
        }
        Ok(judgements)
    }

    /// Runs the tests on the repaired files, and shows their output.
    pub(super) fn show(&self, copied: &[CopiedFile], files: &Repairs) -> Result<()> {
        let (clean, fixed): (Vec<_>, Vec<_>) =
            files.iter().map(|&(key, fixed)| (key.clean().clone(), fixed.clone())).unzip();
        let Some(tests) = self.in_new_copy(copied)? else { return Ok(()) };
        let run = || tests.run_into(&fixed, || std::io::stderr().into()).map_err(output::report);
        let mut passes = run()?;
        // Most suites write only in their copy, and are spared a run on the clean code.
        if tests.take_refusal().is_some() {
            output::note(
                "The tests write outside their copy. They run again, with the paths that the clean code writes.",
            );
            tests.run_clean(&clean).map_err(output::report)?;
            passes = run()?;
        }
        output::note(format_args!(
            "The tests {} on your copy.",
            if passes { "pass" } else { "fail" }
        ));
        tests.take_refusal().iter().for_each(|path| output::note(refusal(path)));
        Ok(())
    }
}

fn refusal(path: &Path) -> String {
    format!("A write to {} was refused.", shown(path))
}
