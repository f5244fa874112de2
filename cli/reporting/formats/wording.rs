//! Words that the terminal and the report formats share.

use mbhmpi_runner::suggest::Suggestion;
use mbhmpi_runner::{Gap, Judged, Shortfall, Staleness, Status, Totals};
use mbhmpi_runtime::Mutation;

use crate::output::count;
use crate::reporting::formats::lines::with_plain_line_ends;

/// The longest piece of code that a one-line message quotes, in characters.
const MAX_QUOTE: usize = 200;
/// How many files or shards a sentence names.
const MAX_NAMED: usize = 10;

pub(crate) const INCOMPLETE: &str = "These results are incomplete.";
pub(crate) const OUT_OF_DATE: &str =
    "Out of date: the code or its tests have changed since this mutant was tested.";

pub(crate) fn status(status: Status) -> &'static str {
    match status {
        Status::Killed => "killed",
        Status::Timeout => "timed out",
        Status::Survived => "survived",
        Status::NoCoverage => "not covered",
        Status::Skipped => "skipped",
    }
}

/// A clause about the mutant of a stale entry.
pub(crate) fn staleness(why: Staleness) -> &'static str {
    match why {
        Staleness::Killed => "it is now killed",
        Staleness::Skipped => "it is now skipped",
        Staleness::Gone => "it is gone, or its code or a condition that guards it has changed",
        Staleness::Outlived => "a test has killed it since, so the entry no longer holds",
    }
}

/// Why a mutant survived, as far as that is known.
pub(crate) fn why(judged: &Judged) -> Option<String> {
    // The status of a mutant that no test runs says it all.
    let study = judged.study.as_ref().filter(|_| judged.status == Status::Survived);
    let explanation = study.map(|study| study.explanation.clone()).filter(|text| !text.is_empty());
    let skips = judged.skipped_tests.first().map(|first| match judged.skipped_tests.len() - 1 {
        0 => format!("With this mutant, `{first}` skips itself."),
        more => format!("With this mutant, `{first}` and {more} more skip themselves."),
    });
    skips.into_iter().chain(explanation).reduce(|first, second| format!("{first} {second}"))
}

/// What killed a missed mutant in an earlier run.
pub(crate) fn former_killer(judged: &Judged) -> Option<String> {
    Some(match judged.once_killed_by.as_deref()? {
        "" => "The tests used to kill it.".to_owned(),
        test => format!("`{test}` used to kill it."),
    })
}

/// A suggested test below the imports that it needs, with no line end after it.
pub(crate) fn with_imports(test: &Suggestion) -> String {
    let imports: String = test.imports.iter().flat_map(|import| [import, "\n"]).collect();
    format!("{imports}{}{}", if imports.is_empty() { "" } else { "\n" }, test.code.trim_end())
}

/// Where a gap begins, as `FILE:LINE`.
pub(crate) fn place(gap: &Gap<'_>) -> String {
    format!("{}:{}", gap.file.name, gap.lines.start())
}

/// In how many other places a gap is.
pub(crate) fn repeats(gap: &Gap<'_>) -> String {
    format!("The same in {}", count(gap.repeats.len(), "other place"))
}

/// Rounded down, so that 100% means all.
pub(crate) fn percentage(score: f64) -> String {
    format!("{:.1}%", (score * 10.0).floor() / 10.0)
}

/// The score in words, or why there is none.
pub(crate) fn score(totals: &Totals) -> String {
    let mut text = match totals.score() {
        Some(score) => {
            let which = if totals.is_selection { "chosen mutants" } else { "mutants" };
            format!("The tests catch {} of the {which}.", percentage(score))
        }
        None if totals.is_whole() => "There are no mutants to score.".to_owned(),
        None => {
            let left = [(totals.pending(), "mutant"), (totals.unlisted_files.len(), "file")];
            let left = left.into_iter().filter(|(number, _)| *number > 0);
            let left: Vec<_> = left.map(|(number, noun)| count(number, noun)).collect();
            format!(
                "There is no score yet, with {} still to test. So far the tests catch {} of {}.",
                left.join(" and "),
                totals.caught(),
                totals.tested()
            )
        }
    };
    if !totals.unreadable_files.is_empty() {
        let files = count(totals.unreadable_files.len(), "file");
        text += &format!(" That leaves out {files} that could not be read.");
    }
    if totals.is_edited {
        text += " That is out of date: Python files have changed since the last run.";
    }
    text
}

/// What the last run lacks, with a sentence for each shortfall.
pub(crate) fn shortfalls(shortfalls: &[Shortfall]) -> String {
    let sentence = |shortfall: &Shortfall| match shortfall {
        Shortfall::Unfinished => "The last run failed, was stopped or is still going.".to_owned(),
        Shortfall::Edited => "Python files have changed since the last run began.".to_owned(),
        Shortfall::MissingShards(shards) => format!("Missing shards: {}.", named(shards)),
        Shortfall::ShardsOfDifferentCode => "The shards had different Python files.".to_owned(),
        Shortfall::ShardsOfDifferentChoices => {
            "These are not the shards of one run, so the whole project counts.".to_owned()
        }
        Shortfall::Untested(number) => format!("Left to test: {}.", count(*number, "mutant")),
        Shortfall::NotTypeChecked(number) => {
            format!("Left to type-check: {}.", count(*number, "survivor"))
        }
        Shortfall::UnlistedFiles(files) => format!("No run has read: {}.", named(files)),
        Shortfall::UnreadableFiles(files) => format!("Could not be read: {}.", named(files)),
    };
    shortfalls.iter().map(sentence).collect::<Vec<_>>().join(" ")
}

fn named(items: &[impl ToString]) -> String {
    let names: Vec<_> = items.iter().take(MAX_NAMED).map(ToString::to_string).collect();
    match items.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// A mutation as a clause, such as "`a` becomes `b`".
pub(crate) fn change(mutant: &Mutation) -> String {
    describe(&mutant.original, &mutant.replacement)
}

fn describe(original: &str, replacement: &str) -> String {
    match (original.trim(), replacement.trim()) {
        (original, "") => format!("{} is removed", quote(original)),
        ("", replacement) => format!("{} is added", quote(replacement)),
        (original, replacement) => format!("{} becomes {}", quote(original), quote(replacement)),
    }
}

fn quote(code: &str) -> String {
    let end = code.char_indices().nth(MAX_QUOTE).map_or(code.len(), |(end, _)| end);
    let start = with_plain_line_ends(&code[..end]);
    let lines: Vec<_> = start.lines().map(str::trim).collect();
    format!("`{}{}`", lines.join(" "), if end < code.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_of_the_mutants_gives_no_score() {
        let mut totals = Totals::default();
        totals.add(Some(Status::Killed), true, false);
        totals.add(Some(Status::Skipped), true, false);
        assert_eq!(score(&totals), "The tests catch 100.0% of the mutants.");
        totals.add(Some(Status::Survived), false, false);
        totals.add(Some(Status::Killed), false, false);
        totals.unlisted_files.push("new.py".to_owned());
        assert_eq!((totals.score(), totals.new, totals.untested), (None, 1, 1));
        assert_eq!(
            score(&totals),
            "There is no score yet, with 2 mutants and 1 file still to test. \
             So far the tests catch 1 of 1."
        );
    }

    #[test]
    fn a_change_is_told_in_one_short_line() {
        assert_eq!(describe("if a:\r\n    b\r\n", ""), "`if a: b` is removed");
        assert_eq!(describe("", &"é".repeat(300)), format!("`{}…` is added", "é".repeat(200)));
    }
}
