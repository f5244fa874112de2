//! `--test`: tells what the user's tests say of the repairs.

use mbhmpi_inspection::{CopiedFile, FileKey, Score, TestCommand, TestError, TestOutcome, Tested};
use mbhmpi_python::Source;
use miette::Result;

use crate::output::{self, inert};

#[derive(clap::Args)]
pub(super) struct Testing {
    /// A shell command that runs the tests, to judge repairs that differ from the clean code
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
}

impl Testing {
    pub(super) fn tests(&self) -> Result<Option<Tests<'_>>> {
        Ok(self.test.as_deref().map(|command| Tests { command }))
    }
}

pub(super) struct Tests<'a> {
    command: &'a str,
}

impl Tests<'_> {
    /// The repairs that the tests confirm, each as a file and a fault.
    pub(super) fn confirmed(
        &self,
        copied: &[CopiedFile],
        files: &[(&FileKey, &Source)],
        scores: &[Score],
    ) -> Result<Vec<(usize, usize)>> {
        if !Score::total(scores).may_hold_repair() {
            return Ok(Vec::new());
        }
        let tested = match TestCommand::new(self.command, copied)
            .and_then(|tests| tests.judge(files, scores))
        {
            Err(error @ TestError::FailsOnClean(_)) => {
                output::note(format_args!("{}.", output::report(error)));
                Vec::new()
            }
            tested => tested.map_err(output::report)?,
        };
        let mut confirmed = Vec::new();
        for Tested { file, mutation, outcome } in tested {
            let verb = match outcome {
                TestOutcome::Confirmed => "confirm",
                // The place of a fault that is still missed must not be given away.
                _ if !scores[file].mutations[mutation].found => continue,
                TestOutcome::Failed => "fail on",
                TestOutcome::Inconclusive => "pass with the fault too, so they cannot judge",
            };
            let (name, line) = (files[file].0.file(), scores[file].mutations[mutation].fixed_line);
            output::note(format_args!("The tests {verb} your repair at {}:{line}.", inert(name)));
            confirmed.extend((outcome == TestOutcome::Confirmed).then_some((file, mutation)));
        }
        Ok(confirmed)
    }

    /// Runs the tests on these sources, and shows their output.
    pub(super) fn show(&self, copied: &[CopiedFile], sources: &[Source]) -> Result<()> {
        let run = |command: TestCommand| command.run(sources, None, || std::io::stderr().into());
        let passes =
            TestCommand::new(self.command, copied).and_then(run).map_err(output::report)?;
        output::note(format_args!(
            "The tests {} on your copy.",
            if passes { "pass" } else { "fail" }
        ));
        Ok(())
    }
}
