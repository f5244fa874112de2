//! Entries of the first format, which have no anchor. Only their id and their quotes say what they mean.
//!
//! That the last run has no mutant with an entry's id proves nothing, since the run may have had
//! other rules or other paths. A mutant is gone only if its file or its code is, or if the run makes
//! the same change to the same code under another id.

use std::ops::Range;
use std::sync::LazyLock;

use mbhmpi_python::{Node, Source};
use mbhmpi_runtime::Mutation;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Entry;
use super::code::Code;
use super::following::Fate;
use super::quoting::{ELLIPSIS, function_of, quotes};
use crate::places::qualified_name;
use crate::{RunError, Store};

/// Finds what has become of such entries.
#[derive(Default)]
pub(super) struct Reader<'t> {
    by_file: FxHashMap<&'t str, Tokens>,
    /// Every mutant, by its function and its quotes.
    by_quotes: Option<FxHashMap<[String; 3], Vec<&'t Mutation>>>,
}

impl<'t> Reader<'t> {
    pub(super) fn fate(
        &mut self,
        code: &Code<'t>,
        store: &Store,
        id: &str,
        entry: &Entry,
    ) -> Result<Fate, RunError> {
        if store.file_of(id)?.is_some() {
            return Ok(Fate::Found(id.to_owned()));
        }
        if code.is_deleted(&entry.file) {
            return Ok(self.in_renamed_file(code, entry).map_or(Fate::Gone, Fate::Found));
        }
        let is_lost = code.file(&entry.file).filter(|file| file.is_listed()).is_some_and(|file| {
            let tokens = || Tokens::new(file.source, file.mutants());
            self.by_file.entry(file.name).or_insert_with(tokens).has_lost(entry)
        });
        Ok(if is_lost { Fate::Gone } else { Fate::Unmatched })
    }

    /// The one mutant that has the entry's function and quotes.
    fn in_renamed_file(&mut self, code: &Code<'t>, entry: &Entry) -> Option<String> {
        let all = self.by_quotes.get_or_insert_with(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for file in code.files() {
                for mutant in file.mutants() {
                    let [clean, mutated] = quotes(mutant, file.source.text());
                    let key = [function_of(mutant, file.source), clean, mutated];
                    all.entry(key).or_default().push(mutant);
                }
            }
            all
        });
        match all.get(&[&entry.function, &entry.clean, &entry.mutated].map(String::clone))?[..] {
            [only] => Some(only.id.clone()),
            _ => None,
        }
    }
}

/// A file and its mutants as [`tokens`], in which quotes can be looked for.
struct Tokens {
    tokens: String,
    /// Where in `tokens` a line starts or ends.
    line_bounds: FxHashSet<usize>,
    /// Where in `tokens` a statement's first line starts.
    statement_starts: FxHashSet<usize>,
    /// By qualified name, where in `tokens` the lines of each definition are.
    definitions: FxHashMap<String, Vec<Range<usize>>>,
    /// By qualified name, the quotes of each mutant.
    changes: FxHashMap<String, Vec<[String; 2]>>,
}

impl Tokens {
    fn new<'m>(source: &Source, mutants: impl Iterator<Item = &'m Mutation>) -> Self {
        let (module, text) = (source.tree().root(), source.text());
        // The bounds of the lines, in the text and in its tokens.
        let (mut all, mut offsets, mut bounds) = (String::new(), vec![0], vec![0]);
        for line in text.split_inclusive(['\n', '\r']) {
            all += &tokens(line);
            offsets.push(offsets[offsets.len() - 1] + line.len());
            bounds.push(all.len());
        }
        let lines_of = |node: Node<'_>| {
            let first = offsets.partition_point(|offset| *offset <= node.range().start) - 1;
            bounds[first]..bounds[offsets.partition_point(|offset| *offset < node.range().end)]
        };
        let statements = || module.descendants().filter(|node| node.kind().is_statement());
        let statement_starts = statements().map(|node| lines_of(node).start).collect();
        let mut definitions = FxHashMap::<_, Vec<_>>::default();
        definitions.entry(String::new()).or_default().push(0..all.len());
        for node in statements().filter(|node| node.defined_name().is_some()) {
            definitions.entry(qualified_name(node)).or_default().push(lines_of(node));
        }
        let mut changes = FxHashMap::<_, Vec<_>>::default();
        for mutant in mutants {
            let quotes = quotes(mutant, text).map(|quote| quoted_tokens(&quote));
            changes.entry(function_of(mutant, source)).or_default().push(quotes);
        }
        let line_bounds = bounds.into_iter().collect();
        Self { tokens: all, line_bounds, statement_starts, definitions, changes }
    }

    /// Whether no rules could give the entry's mutant, which is not among this file's.
    fn has_lost(&self, entry: &Entry) -> bool {
        let [clean, mutated] = [&entry.clean, &entry.mutated].map(|quote| quoted_tokens(quote));
        // A whole statement has changed if its line now goes on. Any other quote may have been
        // joined with its next line.
        let is_whole = is_closed(&entry.clean);
        let is_extended = |start: usize| {
            is_whole
                && self.statement_starts.contains(&start)
                && !self.line_bounds.contains(&(start + clean.len()))
        };
        let starts_in = |lines: &Range<usize>| {
            let starts = self.tokens[lines.start..].match_indices(&clean);
            let starts = starts.map(|(at, _)| lines.start + at);
            starts.take_while(|start| *start <= lines.end).any(|start| !is_extended(start))
        };
        let is_same_change = |[before, after]: &[String; 2]| {
            clean != mutated && before != after && before.replacen(&clean, &mutated, 1) == *after
        };
        let mut places = self.definitions.get(&entry.function).into_iter().flatten();
        let mut changes = self.changes.get(&entry.function).into_iter().flatten();
        !clean.is_empty() && (!places.any(starts_in) || changes.any(is_same_change))
    }
}

/// A line's words and signs, each followed by a space, less all that a formatter may change: an id
/// outlives that. A `#` in a string cuts the line too, which only makes a quote easier to find.
fn tokens(line: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\w+|[^\s'"(),;\\\x{feff}]"#).expect("the pattern is well formed")
    });
    let code = line.split('#').next().unwrap_or_default().to_lowercase();
    TOKEN.find_iter(&code).flat_map(|token| [token.as_str(), " "]).collect()
}

/// Whether a statement can end where the quote does.
fn is_closed(quote: &str) -> bool {
    let code = quote.split('#').next().unwrap_or_default().trim_end();
    code.matches(['(', '[', '{']).count() == code.matches([')', ']', '}']).count()
        && !code.ends_with('\\')
        && !code.ends_with(ELLIPSIS)
}

fn quoted_tokens(quote: &str) -> String {
    match quote.strip_suffix(ELLIPSIS) {
        // The cut may have split a word.
        Some(start) => tokens(start.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')),
        None => tokens(quote),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_lost(text: &str, function: &str, clean: &str) -> bool {
        let [reason, file, function, clean, mutated] =
            ["", "a.py", function, clean, "pass"].map(String::from);
        let code = Tokens::new(&Source::from_text(text.to_owned()).unwrap(), std::iter::empty());
        code.has_lost(&Entry { reason, file, function, clean, mutated, anchor: None, renewed: 0 })
    }

    #[test]
    fn code_that_was_only_reformatted_is_still_there() {
        let text = "class C:\r\n  def f():\r\n    return g(  # Why.\r\n      \"a\",\r\n      0XF,\r\n    )\r\n";
        assert!(!has_lost(text, "C.f", "return g('a', 0xf)  # An older comment."));
        assert!(!has_lost(text, "C.f", "turn g('a', 0x…"));
        assert!(!has_lost("x = g(a, b)", "", "x = g(a,") && !has_lost("x = g(a, b)", "", "a,"));
        assert!(!has_lost(text, "other", ""), "an entry with no quote proves nothing");
    }

    #[test]
    fn code_that_changed_or_left_its_function_is_lost() {
        let text = "def f(n):\n    return n < 2000\ndef g(n):\n    return n < 200\n";
        assert!(has_lost(text, "f", "return n < 200"));
        assert!(has_lost(text, "h", "return n < 200"));
        assert!(has_lost("x = sorted(a, key=b)", "", "x = sorted(a)"));
        assert!(!has_lost(text, "g", "return n < 200"));
    }
}
