//! `--test`: tells what the user's tests say of the repairs.

use mbhmpi_inspection::{Assessment, Key, Placed, TestCommand, TestError, TestOutcome, Tested};
use mbhmpi_python::Source;
use miette::Result;

use super::store::failure;
use crate::output::{self, inert};

/// The repairs that the tests confirm, each as a file and a mutation.
pub(super) fn confirmed(
    command: &str,
    places: &[Placed],
    files: &[(&Key, &Source)],
    assessments: &[Assessment],
) -> Result<Vec<(usize, usize)>> {
    if !Assessment::may_hold_repair(assessments) {
        return Ok(Vec::new());
    }
    let tested = match TestCommand::new(command, places).and_then(|it| it.judge(files, assessments))
    {
        Err(error @ TestError::FailsOnClean(_)) => {
            output::note(format_args!("{}.", failure(error)));
            Vec::new()
        }
        tested => tested.map_err(failure)?,
    };
    let mut confirmed = Vec::new();
    for Tested { file, mutation, outcome } in tested {
        let verb = match outcome {
            TestOutcome::Confirmed => "confirm",
            // The place of a fault that is still missed must not be given away.
            _ if !assessments[file].found[mutation] => continue,
            TestOutcome::Failed => "fail on",
            TestOutcome::Inconclusive => "pass with the fault too, so they cannot judge",
        };
        let (name, line) = (files[file].0.file(), assessments[file].mutations[mutation].fixed_line);
        output::note(format_args!("The tests {verb} your repair at {}:{line}.", inert(name)));
        confirmed.extend((outcome == TestOutcome::Confirmed).then_some((file, mutation)));
    }
    Ok(confirmed)
}

/// Runs the tests on these sources, and shows their output.
pub(super) fn show(command: &str, places: &[Placed], sources: &[Source]) -> Result<()> {
    let run = |command: TestCommand| command.run(sources, None, || std::io::stderr().into());
    let passes = TestCommand::new(command, places).and_then(run).map_err(failure)?;
    output::note(format_args!("The tests {} on your copy.", if passes { "pass" } else { "fail" }));
    Ok(())
}
