//! `--test`: tells what the user's tests say of the repairs.

use std::path::Path;

use mbhmpi_inspection::{
    CopiedFile, FileKey, Score, TestCommand, TestError, TestOutcome, Tested, repairs_to_test,
};
use mbhmpi_project::sandbox::Options;
use mbhmpi_python::Source;
use miette::Result;

use super::paths::shown;
use crate::confinement::Confinement;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(super) struct Testing {
    /// A shell command that runs the tests, to judge repairs that differ from the clean code
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    #[command(flatten)]
    confinement: Confinement,
}

impl Testing {
    pub(super) fn tests(&self) -> Result<Option<Tests<'_>>> {
        let Some(command) = &self.test else { return Ok(None) };
        Ok(Some(Tests { command, options: self.confinement.options(Path::new("."))? }))
    }
}

pub(super) struct Tests<'a> {
    command: &'a str,
    options: Options,
}

impl Tests<'_> {
    /// Each use gets a new copy, since the user may have added a test meanwhile.
    fn in_new_copy(&self, copied: &[CopiedFile]) -> Result<TestCommand<'_>> {
        TestCommand::new(self.command, Path::new("."), copied, self.options.clone())
            .map_err(output::report)
    }

    /// The repairs that the tests confirm, each as a file and a fault.
    pub(super) fn confirmed(
        &self,
        copied: &[CopiedFile],
        files: &[(&FileKey, &Source)],
        scores: &[Score],
    ) -> Result<Vec<(usize, usize)>> {
        let (repairs, mut confirmed) = (repairs_to_test(files, scores), Vec::new());
        if repairs.is_empty() {
            return Ok(confirmed);
        }
        let tested = self.in_new_copy(copied)?.judge(files, &repairs);
        if let Err(error @ TestError::FailsOnClean { advice, .. }) = &tested {
            let message = format!("{error}. {}", advice.as_deref().unwrap_or_default());
            output::note(inert(message.trim_end()));
            return Ok(confirmed);
        }
        for Tested { file, fault, outcome } in tested.map_err(output::report)? {
            let judged = &scores[file].mutations[fault];
            let verb = match outcome {
                TestOutcome::Confirmed => "confirm",
                // The place of a fault that is still missed must not be given away.
                _ if !judged.found => continue,
                TestOutcome::Failed { .. } => "fail on",
                TestOutcome::Inconclusive => "pass with the fault too, so they cannot judge",
            };
            let (name, line) = (inert(files[file].0.file()), judged.fixed_line);
            output::note(format_args!("The tests {verb} your repair at {name}:{line}."));
            if let TestOutcome::Failed { refused: Some(path) } = &outcome {
                tell_of_refusal(path);
            }
            confirmed.extend((outcome == TestOutcome::Confirmed).then_some((file, fault)));
        }
        Ok(confirmed)
    }

    /// Runs the tests on the repaired files, and shows their output.
    pub(super) fn show(&self, copied: &[CopiedFile], files: &[(&FileKey, &Source)]) -> Result<()> {
        let (clean, fixed): (Vec<_>, Vec<_>) =
            files.iter().map(|&(key, fixed)| (key.clean().clone(), fixed.clone())).unzip();
        let tests = self.in_new_copy(copied)?;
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
        tests.take_refusal().iter().for_each(|path| tell_of_refusal(path));
        Ok(())
    }
}

fn tell_of_refusal(path: &Path) {
    output::note(format_args!("A write to {} was refused.", shown(path)));
}
