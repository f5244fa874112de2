//! GitHub's Markdown, short enough for a pull request's comment or a job's summary.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use mbhmpi_runner::suggest::CAVEAT;
use mbhmpi_runner::{Gap, Judged, JudgedFile, gaps};
use similar::TextDiff;

use crate::escaping::{visible, without_commands};
use crate::output::count;
use crate::reporting::formats::lines::Lines;
use crate::reporting::formats::report::Report;
use crate::reporting::formats::wording::{self, INCOMPLETE, OUT_OF_DATE};

/// How many gaps are shown with their diffs, and how many are listed in all.
const LEADING_GAPS: usize = 10;
const LISTED_GAPS: usize = 50;
/// How many are listed of the lost kills, the accepted mutants and the entries that are no longer needed.
const LISTED_ENTRIES: usize = 20;
const TESTS_NAMED: usize = 3;
const PLACES_NAMED: usize = 5;
/// A diff shows this many runs of kept, removed or added lines, and this many lines of each.
const MAX_DIFF_RUNS: usize = 7;
const MAX_RUN_LINES: usize = 8;
/// In characters, for a line of code or any other text of the user's.
const MAX_WIDTH: usize = 160;
/// What the gaps may take, in bytes. With the other lists that is within the 65,536 characters
/// that GitHub allows a comment.
const ROOM_FOR_GAPS: usize = 28_000;

impl Report<'_> {
    pub(crate) fn markdown(&self) -> String {
        let gaps = gaps(self.results);
        let mut text = "## Mutation testing\n\n".to_owned();
        if !self.shortfalls.is_empty() {
            _ = writeln!(text, "> [!CAUTION]\n> **{INCOMPLETE}**");
            for shortfall in self.shortfalls.chunks(1) {
                _ = writeln!(text, "> {}", escaped(&wording::shortfalls(shortfall)));
            }
            text += "\n";
        }
        _ = writeln!(text, "{} {}", self.score(), self.tally());
        let is_complete = self.totals.is_whole() && self.shortfalls.is_empty();
        text += &self.lost_kills();
        text += &match gaps.len() {
            0 if is_complete => "\nNo missed mutant needs attention.\n".to_owned(),
            0 => String::new(),
            number => format!("\n### {} in the tests\n", count(number, "gap")),
        };
        text += &self.gap_list(&gaps);
        let accepted = self.results.mutants().filter_map(|judged| {
            let (mutant, reason) = (&judged.mutant, judged.accepted.as_ref()?);
            let place = code(&format!("{}:{}", mutant.file, mutant.line));
            Some(format!("{place} {}: {}", code(&mutant.id), escaped(reason)))
        });
        text += &folded_list("accepted mutant", "", accepted);
        let stale = self.stale_entries.iter().map(|entry| {
            format!("{} {}: {}", code(&entry.file), code(&entry.id), wording::staleness(entry.why))
        });
        let advice =
            " whose entries no longer hold, which <code>mbhmpi accept --prune</code> removes";
        without_commands(&(text + &folded_list("accepted mutant", advice, stale)))
    }

    /// The mutants by outcome, as a sentence.
    fn tally(&self) -> String {
        let outcome = |judged: &Judged| match judged.accepted {
            Some(_) => "accepted",
            None => wording::status(judged.status),
        };
        let mut counts = BTreeMap::<_, usize>::new();
        self.results.mutants().for_each(|judged| *counts.entry(outcome(judged)).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, number)| Reverse(number));
        let counts: Vec<_> =
            counts.iter().map(|(word, number)| format!("{number} {word}")).collect();
        if counts.is_empty() { String::new() } else { format!("Mutants: {}.", counts.join(", ")) }
    }

    /// The misses that an earlier run saw killed, each with the test that did it.
    fn lost_kills(&self) -> String {
        let items = self.results.mutants().filter(|judged| judged.is_new()).filter_map(|judged| {
            let (mutant, killer) = (&judged.mutant, judged.once_killed_by.as_deref()?);
            let place = code(&format!("{}:{}", mutant.file, mutant.line));
            let killer = if killer.is_empty() { "The tests".to_owned() } else { code(killer) };
            let change = prose(&shortened(&wording::change(mutant)));
            Some(format!("{place} {change} ({}). {killer} used to kill it.", code(&mutant.id)))
        });
        match list(items) {
            (0, _) => String::new(),
            (all, list) => {
                format!("\n### {} that the tests no longer kill\n\n{list}\n", count(all, "mutant"))
            }
        }
    }

    fn gap_list(&self, gaps: &[Gap<'_>]) -> String {
        let (mut text, mut listed) = (String::new(), 0);
        for gap in gaps.iter().take(LISTED_GAPS) {
            let item = match listed {
                ..LEADING_GAPS => self.leading_gap(gap),
                LEADING_GAPS => format!("\n#### Further gaps\n\n{}", self.further_gap(gap)),
                _ => self.further_gap(gap),
            };
            if text.len() + item.len() > ROOM_FOR_GAPS {
                break;
            }
            text += &item;
            listed += 1;
        }
        if listed < gaps.len() {
            let more = count(gaps.len() - listed, "more gap");
            _ = writeln!(text, "\n`mbhmpi results` lists {more}.");
        }
        if listed > 0 {
            text += "\nKill a mutant with a test, or record why it needs none with \
                     `mbhmpi accept ID --reason TEXT`, to which `--gap` adds the rest of its gap.\n";
        }
        text
    }

    fn leading_gap(&self, gap: &Gap<'_>) -> String {
        let first = gap.mutants[0];
        let mut text = format!("\n#### {} {}\n\n", place(gap), prose(&gap.summary));
        _ = write!(text, "{}\nMutant {}", diff(gap.file, first), code(&first.mutant.id));
        _ = match self.doc(first) {
            Some(doc) => write!(text, ": {}", prose(doc)),
            None => write!(text, "."),
        };
        let others = gap.all_mutants().count() - 1;
        if others > 0 {
            _ = write!(text, " The gap has {}.", count(others, "more mutant"));
        }
        if first.is_out_of_date {
            _ = write!(text, " **{OUT_OF_DATE}**");
        }
        if let Some(why) = wording::why(first) {
            _ = write!(text, "\n\n{}", prose(&why));
        }
        if !gap.repeats.is_empty() {
            let places: Vec<_> = gap.repeats.iter().take(PLACES_NAMED).map(place).collect();
            let rest = if gap.repeats.len() > places.len() { ", …" } else { "." };
            _ = write!(text, "\n\n{}: {}{rest}", wording::repeats(gap), places.join(", "));
        }
        let tests = first.tests.iter().take(TESTS_NAMED);
        let tests: Vec<_> = tests.map(|test| code(test)).collect();
        if !tests.is_empty() {
            let others = first.test_count.saturating_sub(tests.len());
            let others = if others > 0 { format!(" and {others} more") } else { String::new() };
            _ = write!(text, "\n\nThe line runs in {}{others}.", tests.join(", "));
        }
        if let Some(test) = gap.mutants.iter().find_map(|judged| judged.suggestion()) {
            let lines: String = wording::with_imports(test)
                .lines()
                .map(|line| visible(line, "\t").into_owned() + "\n")
                .collect();
            _ = write!(
                text,
                "\n\n<details><summary>A suggested test</summary>\n\nFor {}. {}\n\n{}\n</details>",
                code(&test.file),
                prose(CAVEAT),
                fenced("python", &lines)
            );
        }
        text + "\n"
    }

    fn further_gap(&self, gap: &Gap<'_>) -> String {
        let first = gap.mutants[0];
        let age = if first.is_out_of_date { ", out of date" } else { "" };
        let item =
            format!("- {} {} ({}{age})", place(gap), prose(&gap.summary), code(&first.mutant.id));
        if gap.repeats.is_empty() {
            item + "\n"
        } else {
            format!("{item} {}.\n", wording::repeats(gap))
        }
    }
}

fn place(gap: &Gap<'_>) -> String {
    code(&format!("{}:{}", gap.file.name, gap.mutants[0].mutant.line))
}

/// How many items there are, and a list of the first.
fn list(mut items: impl Iterator<Item = String>) -> (usize, String) {
    let listed: Vec<_> = items.by_ref().take(LISTED_ENTRIES).collect();
    let more = items.count();
    let last = if more > 0 { format!("\n- and {more} more") } else { String::new() };
    (listed.len() + more, format!("- {}{last}", listed.join("\n- ")))
}

fn folded_list(noun: &str, remark: &str, items: impl Iterator<Item = String>) -> String {
    match list(items) {
        (0, _) => String::new(),
        (all, list) => {
            let summary = count(all, noun);
            format!("\n<details><summary>{summary}{remark}</summary>\n\n{list}\n\n</details>\n")
        }
    }
}

fn diff(file: &JudgedFile, judged: &Judged) -> String {
    let before = Lines::new(file.source.text()).plain_text();
    let after = Lines::new(&judged.mutant.text_in(&file.source)).plain_text();
    let diff = TextDiff::from_lines(&before, &after);
    let groups = diff.grouped_ops(1);
    let changes = groups.iter().flatten().flat_map(|operation| diff.iter_changes(operation));
    let changes: Vec<_> = changes.collect();
    let mut lines = String::new();
    // Each run is cut by itself, so that many removed lines do not hide those that replace them.
    let mut runs = changes.chunk_by(|a, b| a.tag() == b.tag());
    for run in runs.by_ref().take(MAX_DIFF_RUNS) {
        for change in run.iter().take(MAX_RUN_LINES) {
            _ = writeln!(lines, "{}{}", change.tag(), shortened(change.value().trim_end()));
        }
        if run.len() > MAX_RUN_LINES {
            _ = writeln!(lines, "{}…", run[0].tag());
        }
    }
    if runs.next().is_some() {
        lines += " …\n";
    }
    fenced("diff", &lines)
}

pub(crate) fn fenced(language: &str, lines: &str) -> String {
    let fence = "`".repeat(longest_backticks(lines).max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One line of at most [`MAX_WIDTH`] characters.
pub(crate) fn shortened(text: &str) -> String {
    let mut text = visible(text, "\t").into_owned();
    if let Some((end, _)) = text.char_indices().nth(MAX_WIDTH) {
        text.replace_range(end.., "…");
    }
    text
}

pub(crate) fn code(text: &str) -> String {
    let text = shortened(text);
    let fence = "`".repeat(longest_backticks(&text) + 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// A sentence in which backticks hold code.
pub(crate) fn prose(text: &str) -> String {
    if text.contains("``") {
        return escaped(text);
    }
    let is_code = [false, true].into_iter().cycle();
    let parts = text.split('`').zip(is_code).filter(|(part, _)| !part.is_empty());
    parts.map(|(part, is_code)| if is_code { code(part) } else { escaped(part) }).collect()
}

/// Text that is neither markup nor a mention of a person or an issue.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in shortened(text).chars() {
        match c {
            // GitHub finds these after it has read the escapes, so a word joiner parts them.
            '@' | '#' => escaped.extend(['\\', c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' | '|' => {
                escaped.extend(['\\', c]);
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reporting::formats::report::tests::{report_of, survivor};

    #[test]
    fn code_and_names_stay_text() {
        let results = survivor("a`b\n# c.py", "x = '```' + b\n", "+", "-");
        let text = report_of(&results).markdown();
        assert!(text.contains("\n#### `` a`b\\n# c.py:1 `` The tests"), "{text}");
        assert!(text.contains("\n````diff\n-x = '```' + b\n+x = '```' - b\n````\n"), "{text}");
        assert_eq!(prose("<b> @all `a_b` [x](y)"), "\\<b\\> \\@\u{2060}all `a_b` \\[x\\](y)");
    }

    #[test]
    fn a_long_removal_does_not_hide_what_replaces_it() {
        let list = format!("[\n{}]", "    1,\n".repeat(30));
        let text = report_of(&survivor("a.py", &format!("x = {list}\n"), &list, "None")).markdown();
        assert!(text.contains("\n-    1,\n-…\n+x = None\n"), "{text}");
    }

    #[test]
    fn a_large_run_fits_in_a_comment() {
        let name = "é".repeat(150);
        let text = format!("{name} = [\n{}]\n", format!("    {name},\n").repeat(40));
        let mut results = survivor(&name, &text, &text, &text.replace('é', "ü"));
        let one = |number| survivor(&name, &text, &text, &format!("f({number})")).files.remove(0);
        results.files.extend((0..200).map(one));
        let text = report_of(&results).markdown();
        assert!(text.len() < 65_536 && text.contains("### 201 gaps in the tests"));
        assert!(text.contains("more gaps.\n"));
    }
}
