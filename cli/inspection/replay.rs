//! Judges a repair by an input on which its fault gives another value than the clean code.

use mbhmpi_inspection::{Planted, RepairToTest};
use mbhmpi_python::Source;
use mbhmpi_runner::RunError;
use mbhmpi_runner::suggest::Trials;
use mbhmpi_runtime::Mutation;

use super::suite::Suite;

/// What running a repair has shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replayed {
    /// One of the tests near the fault catches it, and they all pass on the repair.
    PassesTests,
    FailsTests,
    /// The tests miss the fault. On an input that shows it, the repair does as the clean code does.
    SameOnInput,
    DiffersOnInput,
    /// No input was found that shows the fault.
    Unknown,
}

pub(super) fn replay(
    trials: &mut Trials,
    suite: &Suite,
    repair: &RepairToTest,
    fault: &Planted,
) -> Result<Replayed, RunError> {
    let Some(repaired) = &repair.repaired else { return Ok(Replayed::FailsTests) };
    let (name, clean) = &suite.files[repair.file];
    let fault = Mutation { file: name.clone(), range: fault.range(), ..fault.mutation.clone() };
    let edit = edit_to(&repaired[repair.file], clean, &fault);
    let faults: Vec<_> = std::iter::once(&fault).chain(&edit).collect();
    let tried = trials.try_all(&faults, || {})?;
    // A trial edits one file, so it says nothing of a repair that edits others too.
    let mut others = suite.files.iter().zip(repaired).filter(|((other, _), _)| other != name);
    if edit.is_some() && others.all(|((_, clean), edited)| clean.bytes() == edited.bytes()) {
        if tried[1].is_caught {
            return Ok(Replayed::FailsTests);
        } else if tried[0].is_caught {
            return Ok(Replayed::PassesTests);
        }
    }
    let Some(input) = trials.witnesses(&[&fault], || {})?.remove(0) else {
        return Ok(Replayed::Unknown);
    };
    let files = suite.files.iter().zip(repaired).map(|((name, _), file)| (&**name, file.bytes()));
    Ok(match trials.replay(&files.collect::<Vec<_>>(), &[&input])?[0] {
        Some(true) => Replayed::SameOnInput,
        Some(false) => Replayed::DiffersOnInput,
        None => Replayed::Unknown,
    })
}

/// The one edit that makes `repaired` of `clean`. It spans the fault, and so meets the same tests.
fn edit_to(repaired: &Source, clean: &Source, fault: &Mutation) -> Option<Mutation> {
    let (old, new) = (clean.text(), repaired.text());
    let shared = |(old, new): (char, char)| (old == new).then(|| old.len_utf8());
    let start: usize = old[..fault.range.start].chars().zip(new.chars()).map_while(shared).sum();
    let ends = old[fault.range.end..].chars().rev().zip(new[start..].chars().rev());
    let kept: usize = ends.map_while(shared).sum();
    let (range, replacement) = (start..old.len() - kept, &new[start..new.len() - kept]);
    clean.encode(replacement)?;
    Some(Mutation {
        start: clean.byte_offset(range.start),
        end: clean.byte_offset(range.end),
        original: old[range.clone()].into(),
        replacement: replacement.into(),
        range,
        ..fault.clone()
    })
}
