//! Runs witnesses against other content for some files, such as a person's repair of a fault.

use std::collections::BTreeMap;

use super::Suggestion;
use super::test_file::TestFile;
use super::verification::{cases_of, overlay_of};
use crate::RunError;
use crate::judging::executor::{Executor, FIRST_TEST_SECONDS, Files, Stop};
use crate::protocol::{Part, PlainOrder};

/// Beside ten times its usual time, a witness has this long for the start of a process.
const SLACK_SECONDS: f64 = 20.0;

pub(super) fn replay(
    executor: &mut Executor<'_>,
    test_files: &BTreeMap<String, TestFile>,
    files: &Files,
    witnesses: &[&Suggestion],
) -> Result<Vec<Option<bool>>, RunError> {
    let mut extended = BTreeMap::new();
    for witness in witnesses {
        let own = test_files.get(&witness.file).map(|file| &file.source);
        let new = extended.get(&witness.file).or(own).and_then(|old| witness.added_to(old));
        extended.extend(new.map(|new| (witness.file.clone(), new)));
    }
    let usual = executor.overlay.clone();
    executor.overlay.extend(overlay_of(&extended));
    executor.stop_servers()?;
    let names: Vec<_> = extended.into_keys().collect();
    let passes = passes(executor, &names, files, witnesses)?;
    executor.overlay = usual;
    executor.stop_servers()?;
    Ok(passes)
}

fn passes(
    executor: &mut Executor<'_>,
    test_files: &[String],
    files: &Files,
    witnesses: &[&Suggestion],
) -> Result<Vec<Option<bool>>, RunError> {
    let part = Part { files: Some(test_files), ..Part::default() };
    let recording = match executor.record(part, FIRST_TEST_SECONDS, |_, _| {}) {
        Ok(recording) => recording,
        Err(Stop::Forks(_)) => return Ok(vec![None; witnesses.len()]),
        Err(Stop::Run(error)) => return Err(error),
    };
    let passes = |witness: &&Suggestion| {
        let cases = cases_of(witness, &recording);
        if cases.is_empty() {
            return Ok(None);
        }
        let ids: Vec<_> = cases.iter().map(|&case| recording.tests[case].id.clone()).collect();
        let limit = Some(SLACK_SECONDS + 10.0 * recording.seconds(&cases));
        let order = PlainOrder { only: Some(&ids), limit, ..PlainOrder::default() };
        let run = executor.plain(files.clone(), order)?;
        Ok(Some(run.is_complete && run.failed_tests.is_empty()))
    };
    witnesses.iter().map(passes).collect()
}
