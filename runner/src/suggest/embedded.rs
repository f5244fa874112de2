//! Edits inside a string that holds a small program or document, such as a template or a TOML file.
//!
//! Nothing here knows the language. Most have numbers, quoted strings, lists, calls and lines, and an
//! edit that the project's parser refuses is dropped. The literal's source is edited, so it keeps its
//! layout.

use std::ops::Range;

use mbhmpi_python::Node;

use super::catalogue::{default_of, plain_parameters};
use super::hints::Hints;
use super::syntax::{is_word_part, occurrences, quoted};
use super::values::{self, Value};

const MOST_PLACES: usize = 3;
const MOST_LINES: usize = 5;
const MOST_VALUES: usize = 4;
const SHORTEST_NAME: usize = 3;

/// New code for a range of the file that holds the literal.
pub(super) type Edit = (Range<usize>, Value);

struct Text<'t> {
    /// The source between the quotes.
    content: &'t str,
    /// The quote that a string inside it can have.
    quote: char,
    hints: &'t Hints,
}

/// `functions` are those that the text may call.
pub(super) fn edits(literal: Node<'_>, functions: &[Node<'_>], hints: &Hints) -> Vec<Edit> {
    let source = literal.text();
    let (Some(start), Some(outer)) = (source.find(['"', '\'']), source.chars().next_back()) else {
        return Vec::new();
    };
    let is_triple =
        source.len() >= start + 6 && source[start..].starts_with(&outer.to_string().repeat(3));
    let width = if is_triple { 3 } else { 1 };
    let Some(content) = source.get(start + width..source.len() - width) else { return Vec::new() };
    let text = Text { content, quote: if outer == '"' { '\'' } else { '"' }, hints };
    let line_break = if is_triple && content.contains('\n') { "\n" } else { r"\n" };
    let mut edits = [text.numbers(), text.strings(), text.words(), text.lines(line_break)];
    for &function in functions {
        let calls = calls_in(content, function.name().label()).into_iter().rev().take(MOST_PLACES);
        edits[0].extend(calls.flat_map(|name| text.arguments(function, name)));
    }
    let offset = literal.range().start + start + width;
    let moved = |(range, value): Edit| (offset + range.start..offset + range.end, value);
    edits.into_iter().flatten().map(moved).collect()
}

/// Runs of a literal's inner lines that it may do without, the longest first.
pub(super) fn cuts(literal: Node<'_>) -> Vec<Range<usize>> {
    let breaks = literal.text().match_indices('\n');
    let starts: Vec<_> = breaks.map(|(at, _)| literal.range().start + at + 1).collect();
    let lengths = std::iter::successors(Some(starts.len() / 2), |length| Some(length / 2));
    let runs = |length: usize| {
        let runs = starts.windows(length + 1).step_by(length.div_ceil(2));
        runs.map(move |run| run[0]..run[length])
    };
    lengths.take_while(|&length| length > 0).flat_map(runs).collect()
}

/// Where a text seems to call the function `name`, perhaps without a prefix such as `do_`.
pub(super) fn calls_in(text: &str, name: &str) -> Vec<Range<usize>> {
    let is_call = |word: &Range<usize>| {
        text[word.end..].starts_with('(') || text[..word.start].trim_end().ends_with('|')
    };
    let mut lists =
        endings(name).map(|ending| occurrences(text, ending).filter(is_call).collect::<Vec<_>>());
    lists.find(|calls| !calls.is_empty()).unwrap_or_default()
}

/// `do_a_b`, `a_b` and `b`, as far as each is long enough to mean something.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    let shorter = std::iter::successors(Some(name), |name| Some(name.split_once('_')?.1));
    shorter.take(if name.starts_with('_') { 0 } else { 3 }).filter(|one| one.len() >= SHORTEST_NAME)
}

impl Text<'_> {
    fn numbers(&self) -> Vec<Edit> {
        let content = self.content;
        let is_start = |&(at, _): &(usize, &str)| {
            !content[..at].ends_with(|c: char| is_word_part(c) || c == '\\')
        };
        let run = |(at, _)| {
            let rest: &str = &content[at..];
            at..at + rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())
        };
        let starts = content.match_indices(|c: char| c.is_ascii_digit()).filter(is_start);
        let mut runs: Vec<Range<usize>> = starts.map(run).collect();
        runs.sort_by_key(|run| !self.hints.seen.iter().any(|seen| *seen == content[run.clone()]));
        let others = |run: Range<usize>| {
            let own = content[run.clone()].parse().ok();
            let numbers = own.into_iter().flat_map(|own| values::integers(own, self.hints));
            numbers.map(move |value| (run.clone(), value.dearer(3)))
        };
        runs.into_iter().take(MOST_PLACES).flat_map(others).collect()
    }

    fn strings(&self) -> Vec<Edit> {
        let quotes: Vec<_> = self.content.match_indices(self.quote).map(|(at, _)| at).collect();
        let others = |pair: &[usize]| {
            let mut texts = values::texts(&self.content[pair[0] + 1..pair[1]], self.hints);
            texts.retain(|text| !text.code.contains(['"', '\'']));
            texts.sort_by_key(|text| text.cost);
            let range = pair[0]..pair[1] + 1;
            texts.into_iter().take(2 * MOST_VALUES).map(move |text| {
                (range.clone(), Value { code: quoted(&text.code, self.quote), ..text }.dearer(2))
            })
        };
        quotes.chunks_exact(2).take(MOST_PLACES).flat_map(others).collect()
    }

    /// Turns a truth value round, empties a list, or puts a constant of the code for a value that
    /// the code saw.
    fn words(&self) -> Vec<Edit> {
        let content = self.content;
        let truths = [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
        let turned = truths.into_iter().flat_map(|(old, new)| {
            occurrences(content, old).take(MOST_PLACES).map(move |at| (at, Value::new(new, "", 5)))
        });
        let lists = content.match_indices('[').filter_map(|(at, _)| items(content, at));
        let lists = lists.filter(|items| content[items.clone()].contains(',')).take(MOST_PLACES);
        let emptied = lists.map(|items| (items, Value::new("", "no_items", 5)));
        let mut edits: Vec<_> = turned.chain(emptied).collect();
        let seen =
            self.hints.seen.iter().filter_map(|one| one.strip_prefix('\'')?.strip_suffix('\''));
        let parts = seen.filter(|part| !part.is_empty() && *part != content);
        for part in parts.filter_map(|part| occurrences(content, part).next()).take(MOST_PLACES) {
            for (wanted, rank) in self.hints.texts.iter().zip(0..) {
                let code = quoted(wanted, '"');
                let value = Value::new(&code[1..code.len() - 1], values::name_of_text(wanted), 3);
                edits.push((part.clone(), value.dearer(rank / 2)));
            }
        }
        edits
    }

    fn lines(&self, line_break: &str) -> Vec<Edit> {
        let (content, mut edits, mut start) = (self.content, Vec::new(), 0);
        if !content.contains(line_break) {
            return edits;
        }
        let hints = self.hints;
        let cost = |topics: &[&str], text: &str, usual| {
            let is_topic =
                |name: &String| topics.iter().any(|one| name.to_lowercase().contains(one));
            let is_hinted =
                hints.names.iter().any(is_topic) || hints.texts.iter().any(|one| one == text);
            if is_hinted { 3 } else { usual }
        };
        if let Some(rest) = content.strip_suffix(line_break) {
            let value = Value::new("", "no_final_newline", cost(&["trail", "newline"], "\n", 5));
            edits.push((rest.len()..content.len(), value));
        }
        let mut lines = Vec::new();
        for line in content.split_inclusive(line_break) {
            let code = line.strip_suffix(line_break);
            // A line break in the source of a line lies between adjacent literals.
            if code.is_some_and(|code| code.contains(is_word_part) && !code.contains('\n')) {
                lines.push(start..start + line.len());
            }
            start += line.len();
        }
        for (position, line) in lines.iter().enumerate().rev().take(MOST_LINES) {
            let (own, at) = (&content[line.clone()], line.start..line.start);
            let end = line.end - line_break.len();
            let (blank, comment) = (cost(&["whitespace"], "\n", 8), cost(&["comment"], "#", 9));
            edits.extend([
                (at.clone(), Value::new("  ", "indented_line", cost(&["indent"], " ", 8))),
                (at.clone(), Value::new(line_break, "blank_line", blank)),
                (end..end, Value::new(" # note", "comment", comment)),
                (line.clone(), Value::new("", "", 6)),
                (at, Value::new(own, "repeated_line", 8)),
            ]);
            if let Some(earlier) = position.checked_sub(1).map(|earlier| &lines[earlier]) {
                let between = &content[earlier.end..line.start];
                let swapped = [own, between, &content[earlier.clone()]].concat();
                edits.push((earlier.start..line.end, Value::new(swapped, "other_order", 7)));
            }
        }
        edits
    }

    /// Gives the call of `function` whose name is at `name` one keyword more, or one argument less.
    fn arguments(&self, function: Node<'_>, name: Range<usize>) -> Vec<Edit> {
        let (list, mut edits) = (items(self.content, name.end), Vec::new());
        let given = list.clone().map_or("", |list| &self.content[list]);
        for parameter in plain_parameters(function).filter(|&one| default_of(one).is_some()) {
            let keyword = parameter.name().label();
            let distance = if self.hints.names(keyword) { 0 } else { 5 };
            let values = values::for_parameter(parameter, self.hints, self.quote);
            for value in values.into_iter().take(MOST_VALUES).filter(|_| !given.contains(keyword)) {
                let argument = format!("{keyword}={}", value.code);
                let (at, code) = match &list {
                    None => (name.end, format!("({argument})")),
                    Some(list) if given.trim().is_empty() => (list.end, argument),
                    Some(list) => (list.end, format!(", {argument}")),
                };
                let phrase = values::named(Some(keyword), &value.phrase);
                edits.push((at..at, Value::new(code, phrase, value.cost.min(3) + distance)));
            }
        }
        if let Some(list) = list.filter(|list| !list.is_empty()) {
            let last = list.start + given.rfind(',').unwrap_or(0);
            let phrase = if last == list.start { "no_arguments" } else { "fewer_arguments" };
            edits.push((last..list.end, Value::new("", phrase, 3)));
        }
        edits
    }
}

/// What lies between the bracket at `at`, if there is one, and the bracket that closes it.
fn items(text: &str, at: usize) -> Option<Range<usize>> {
    let mut depth = 0;
    for (offset, c) in text[at..].char_indices() {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        if depth <= 0 {
            return (offset > 0).then_some(at + 1..at + offset);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

    use super::super::syntax::replaced;
    use super::*;

    fn edited(literal: &str) -> Vec<String> {
        let function = Tree::parse("def do_cut(text, hard=False): pass").unwrap();
        let tree = Tree::parse(literal).unwrap();
        let edits =
            edits(tree.root().child(0).value(), &[function.root().child(0)], &Hints::default());
        edits.into_iter().map(|(range, value)| replaced(literal, range, &value.code)).collect()
    }

    #[test]
    fn a_call_in_a_template_gets_other_arguments() {
        let texts = [edited(r#""{{ 'ab'|cut(3) }}""#), edited(r#""{{ a | cut }}""#)].concat();
        for expected in ["'ab'|cut(3, hard=True)", "'ab'|cut()", "''|cut(3)", "a | cut(hard=True)"]
        {
            assert!(texts.contains(&format!("\"{{{{ {expected} }}}}\"")), "{expected}: {texts:?}");
        }
    }

    #[test]
    fn a_document_keeps_its_layout() {
        let texts = edited("'''\\\n[a]\nb = é\n'''");
        for expected in ["[a]\nb = é", "b = é\n[a]\n", "[a]\n  b = é\n"] {
            assert!(texts.contains(&format!("'''\\\n{expected}'''")), "{expected}: {texts:?}");
        }
    }
}
