//! What a set of results comes to, in words.

use anstyle::{AnsiColor, Style};
use mbhmpi_runner::{
    ACCEPTED_FILE, Gap, Judged, JudgedFile, LastRun, Results, Status, Summary, Totals, gaps,
};
use miette::Result;

use super::report;
use crate::output::{self, count, inert};
use crate::reporting::formats::wording;

/// A summary shows this many gaps, and as many stale entries.
pub(super) const LEADING: usize = 5;
const LEADING_MUTANTS: usize = 2;
const LEADING_TESTS: usize = 2;
const LONGEST_LINE: usize = 96;
const LONGEST_QUOTE: usize = 48;
const QUOTED_BEFORE_CHANGE: usize = 16;
pub(super) const NOT_YET_CHECKED: &str = "missed so far, and awaits a run of the whole suite";
pub(super) const BOLD: Style = Style::new().bold();
const QUIET: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();

/// The likeliest gaps that are not accepted, then the totals.
pub(super) fn text(summary: &Summary) -> String {
    let gaps = gaps(&summary.results);
    let mut text = String::new();
    if !gaps.is_empty() {
        text += &format!("{BOLD}The likeliest gaps in the tests{BOLD:#}\n");
        text.extend(gaps.iter().take(LEADING).map(|gap| gap_text(gap, LEADING_MUTANTS)));
        text += "`mbhmpi results` lists them all, `browse` steps through them, and `suggest` writes tests.\n\n";
    }
    text + &totals(&summary.totals)
}

/// Every gap that is not accepted, with all its mutants.
pub(super) fn all_gaps(results: &Results) -> String {
    gaps(results).iter().map(|gap| gap_text(gap, usize::MAX) + "\n").collect()
}

/// The missed mutants that wait for their check.
pub(super) fn unchecked(results: &Results) -> String {
    section("not yet checked", NOT_YET_CHECKED, results.mutants().map(line).collect())
}

/// Lines under a heading, or nothing if there are none.
pub(super) fn section(name: &str, meaning: &str, lines: String) -> String {
    match lines.is_empty() {
        true => lines,
        false => format!("{BOLD}{name}{BOLD:#} ({meaning})\n{lines}\n"),
    }
}

fn gap_text(gap: &Gap<'_>, most_mutants: usize) -> String {
    let (file, first) = (inert(&gap.file.name), gap.lines.start());
    let mut text = format!("{BOLD}{file}:{first}{BOLD:#}  {}\n", inert(&gap.summary));
    text += &mutant_lines(gap, most_mutants);
    text.extend(tests(gap.mutants[0], LEADING_TESTS).map(|tests| format!("  {}\n", inert(&tests))));
    if gap.repeats.is_empty() {
        return text;
    }
    text += &format!("  {}:\n", wording::repeats(gap));
    for repeat in gap.repeats.iter().take(most_mutants) {
        let function = repeat.function.as_ref().map(|name| format!(" in `{name}`"));
        let place = format!(
            "{}:{}{}",
            repeat.file.name,
            repeat.lines.start(),
            function.unwrap_or_default()
        );
        text += &format!("  {}\n", inert(&place));
        if most_mutants > LEADING_MUTANTS {
            text += &mutant_lines(repeat, most_mutants);
        }
    }
    text + &and_more(gap.repeats.len(), most_mutants)
}

/// The first mutants of one place, each under its line of code and above what is known of it.
fn mutant_lines(gap: &Gap<'_>, most: usize) -> String {
    let (mut text, mut last_code, mut last_notes) = (String::new(), String::new(), Vec::new());
    for judged in gap.mutants.iter().take(most) {
        let code = code_line(gap.file, judged);
        if code != last_code {
            text += &format!("  {QUIET}│ {}{QUIET:#}\n", inert(&code));
        }
        let is_odd = judged.status != gap.status;
        let status =
            if is_odd { format!("  ({})", wording::status(judged.status)) } else { String::new() };
        text += &format!("  {}{status}\n", line(judged).trim_end());
        let suggested =
            judged.suggestion().map(|test| format!("The suggested {} kills it.", test.test));
        let why = wording::why(judged);
        let notes: Vec<_> =
            [wording::former_killer(judged), why, suggested].into_iter().flatten().collect();
        for note in notes.iter().filter(|note| !last_notes.contains(*note)) {
            text.extend(inert(note).lines().map(|line| format!("    {line}\n")));
        }
        (last_code, last_notes) = (code, notes);
    }
    text + &and_more(gap.mutants.len(), most)
}

fn and_more(all: usize, shown: usize) -> String {
    if all > shown { format!("  and {} more\n", all - shown) } else { String::new() }
}

/// The line on which a mutant's change begins. A long one is cut around the change.
fn code_line(file: &JudgedFile, judged: &Judged) -> String {
    let (text, mutant) = (file.source.text(), &judged.mutant);
    let start = mutant.range.end - mutant.original.trim_start().len();
    let before = text[..start].rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("").trim_start();
    let after = text[start..].split(['\n', '\r']).next().unwrap_or("").trim_end();
    let length = |code: &str| code.chars().count();
    let skipped = length(before).saturating_sub(LONGEST_LINE - length(after).min(LONGEST_QUOTE));
    excerpt(&[before, after].concat(), skipped, LONGEST_LINE)
}

/// Some characters of `code`, with an ellipsis for those that are left out.
fn excerpt(code: &str, skipped: usize, length: usize) -> String {
    let mut rest = code.chars().skip(skipped);
    let quote: String = rest.by_ref().take(length).collect();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{quote}{}", dots(skipped > 0), dots(rest.next().is_some()))
}

/// A mutant's operator, with what it does and asks.
pub(super) fn operator(results: &Results, judged: &Judged) -> String {
    let note = results.operators.get(&judged.mutant.operator);
    let sentences = note.into_iter().flat_map(|note| [&note.doc, &note.ask]).flatten();
    let about: String = sentences.flat_map(|sentence| [" ", sentence]).collect();
    format!("{}:{about}", judged.mutant.operator)
}

/// A sentence that names the tests which run a survivor's line, and so could catch it.
pub(super) fn tests(judged: &Judged, most: usize) -> Option<String> {
    let named = &judged.tests[..most.min(judged.tests.len())];
    let more = match judged.test_count.saturating_sub(named.len()) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!named.is_empty()).then(|| format!("Run by {}{more}", named.join(", ")))
}

pub(super) fn totals(totals: &Totals) -> String {
    let row = |status| (totals.count(status), wording::status(status), meaning(status));
    let pending = [
        (totals.unchecked, "unchecked", NOT_YET_CHECKED),
        (totals.not_type_checked, "unchecked", "survived, and awaits the type checker"),
        (totals.out_of_date, "out of date", "missed before the last change"),
        (totals.untested - totals.unchecked, "untested", "no verdict on the code as it is"),
    ];
    let pending = pending.map(|(number, name, meaning)| (number, name, (meaning, Style::new())));
    let rows = STATUSES.map(row).into_iter().chain(pending);
    let mut text = String::new();
    for (number, name, (meaning, style)) in rows.filter(|(number, ..)| *number > 0) {
        text += &format!("{style}{number:>7} {name:<12}{style:#}{meaning}\n");
    }
    if totals.accepted > 0 {
        let missed = count(totals.accepted + totals.new, "missed mutant");
        text += &format!("{ACCEPTED_FILE} accepts {} of the {missed}.\n", totals.accepted);
    }
    text + &format!("{BOLD}{}{BOLD:#}\n", wording::score(totals))
}

pub(super) fn note_stale_entries(last: &LastRun, most: usize) -> Result<()> {
    let stale = last.stale_entries().map_err(report)?;
    if !stale.is_empty() {
        output::note(format_args!(
            "{ACCEPTED_FILE} no longer needs to accept {}, which `mbhmpi accept --prune` removes:",
            count(stale.len(), "mutant")
        ));
    }
    for entry in stale.iter().take(most) {
        let why = wording::staleness(entry.why);
        output::note(inert(&format!("  {}  {}: {why}", entry.id, entry.file)));
    }
    Ok(())
}

pub(super) const STATUSES: [Status; 5] =
    [Status::Survived, Status::NoCoverage, Status::Killed, Status::Timeout, Status::Skipped];

/// What a status means, and its colour.
pub(super) fn meaning(status: Status) -> (&'static str, Style) {
    match status {
        Status::Killed => ("good: a test failed", GOOD),
        Status::Timeout => ("good: the tests never finished", GOOD),
        Status::Survived => ("bad: every test still passed", BAD),
        Status::NoCoverage => ("bad: no test runs this code", BAD),
        Status::Skipped => ("left out at your request", Style::new()),
    }
}

/// A mutant's id, place and change.
pub(super) fn line(judged: &Judged) -> String {
    let mutant = &judged.mutant;
    let change = match quotes(&mutant.original, &mutant.replacement) {
        [old, new] if new.is_empty() => format!("drops {BAD}{old}{BAD:#}"),
        [old, new] if old.is_empty() => format!("adds {GOOD}{new}{GOOD:#}"),
        [old, new] => format!("{BAD}{old}{BAD:#} → {GOOD}{new}{GOOD:#}"),
    };
    let age = if judged.is_out_of_date { "  (out of date)" } else { "" };
    format!("{}  {}:{}  {change}{age}\n", inert(&mutant.id), inert(&mutant.file), mutant.line)
}

/// Both sides of a change, each on one short line. Long ones start shortly before they differ.
fn quotes(original: &str, replacement: &str) -> [String; 2] {
    let [old, new] =
        [original, replacement].map(|code| code.split_whitespace().collect::<Vec<_>>().join(" "));
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let is_long = old.chars().count().max(new.chars().count()) > LONGEST_QUOTE;
    let skipped = if is_long { shared.saturating_sub(QUOTED_BEFORE_CHANGE) } else { 0 };
    [old, new].map(|code| inert(&excerpt(&code, skipped, LONGEST_QUOTE)).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_at_the_end_of_a_long_call_is_in_the_quote() {
        let call = |last| format!("send({}{last})", "argument, ".repeat(9));
        let expected = ["…ment, argument, 1)", "…ment, argument, 2)"];
        assert_eq!(quotes(&call(1), &call(2)), expected);
        assert_eq!(quotes("a  +\n b", ""), ["a + b", ""]);
    }
}
