//! The sentences that all the formats of `regress` share. Backticks hold code.

use super::row::{Guard, Piece, Row};
use crate::output::count;

/// How many of a fix's own tests a sentence names.
const OWN_TESTS_NAMED: usize = 3;

pub(super) const ADVICE: &str = "Add a test that fails with the undoing, or record why none is needed with \
                                 `mbhmpi accept ID --reason TEXT`.";

/// The word for a row: its status, `accepted`, or `untested`.
pub(super) fn status(row: &Row) -> &'static str {
    match (row.accepted(), row.guard()) {
        (Some(_), _) => "accepted",
        (None, guard) => guard.map_or("untested", Into::into),
    }
}

pub(super) fn day(row: &Row) -> String {
    row.about.date.map(|date| date.strftime("%F").to_string()).unwrap_or_default()
}

/// `12 fixes: 1 unguarded, 8 guarded, 3 gone.`
pub(super) fn tally(rows: &[Row]) -> String {
    let numbers = ["unguarded", "partly", "accepted", "guarded", "untested", "gone"].map(|word| {
        (
            rows.iter().filter(|row| status(row) == word).count(),
            word.replace("partly", "partly guarded"),
        )
    });
    let numbers = numbers.iter().filter(|(number, _)| *number > 0);
    let numbers: Vec<_> = numbers.map(|(number, word)| format!("{number} {word}")).collect();
    match rows.len() {
        0 => "There is no fix to undo. `mbhmpi fixes . --left-out` says why changes are left out."
            .into(),
        1 => format!("1 fix: {}.", numbers.join(", ")),
        all => format!("{all} fixes: {}.", numbers.join(", ")),
    }
}

/// What there is to say of a row, besides its missed pieces.
pub(super) fn remarks(row: &Row) -> Vec<String> {
    let mut remarks = Vec::new();
    remarks.extend(row.whole.as_ref().and_then(caught));
    if !row.missed().is_empty() {
        remarks.push(match &row.own_tests[..] {
            [] => "It came with no test.".into(),
            tests => format!(
                "It came with {}.",
                listed(&tests[..tests.len().min(OWN_TESTS_NAMED)], tests.len())
            ),
        });
    }
    if let [first, others @ ..] = &row.losses[..] {
        let lead = if row.guard() == Some(Guard::Gone) {
            "Nothing can be undone"
        } else {
            "Some of it cannot be undone"
        };
        let more =
            if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
        remarks.push(format!("{lead}: {first}{more}."));
    }
    remarks
}

fn caught(piece: &Piece) -> Option<String> {
    let judged = piece.verdict.as_ref().filter(|_| !piece.is_missed())?;
    Some(match (&judged.killed_by, &judged.reason) {
        (Some(test), _) => format!("Guarded by `{test}`."),
        (None, Some(reason)) => format!(
            "Caught by {}.",
            reason.lines().next().unwrap_or_default().trim_end_matches('.')
        ),
        (None, None) if judged.status == mbhmpi_runner::Status::Timeout => {
            "Without it the tests hang.".into()
        }
        (None, None) => "Without it the tests fail.".into(),
    })
}

/// What it means that the tests miss `piece`.
pub(super) fn miss(row: &Row, piece: &Piece) -> String {
    let what =
        if row.guard() == Some(Guard::Unguarded) { "the fix" } else { "this part of the fix" };
    let Some(judged) = &piece.verdict else { return String::new() };
    let tests = match &judged.tests[..] {
        _ if judged.status == mbhmpi_runner::Status::NoCoverage => {
            " No test runs this code.".into()
        }
        [] => String::new(),
        tests => {
            format!(
                " The code runs in {}.",
                listed(&tests[..1], judged.test_count.max(tests.len()))
            )
        }
    };
    let accepted =
        piece.accepted().map(|reason| format!(" Accepted: {reason}")).unwrap_or_default();
    format!("Every test passes without {what}.{tests}{accepted}")
}

/// Some of `total` tests.
fn listed(tests: &[String], total: usize) -> String {
    let named: Vec<_> = tests.iter().map(|test| format!("`{test}`")).collect();
    match total - named.len() {
        0 => named.join(", "),
        others => format!("{} and {}", named.join(", "), count(others, "more test")),
    }
}
