//! mbhmpi-accepted.toml: the missed mutants that a team has decided to live with.
//!
//! The file is made to be reviewed and merged. An entry holds no line number, so edits elsewhere
//! leave it alone. Entries are sorted by file and function, so two branches seldom add theirs at
//! one place. When they do, the entries differ in their first and last lines, so git's conflict
//! holds both whole.

use std::collections::BTreeMap;
use std::path::Path;

use mbhmpi_python::{Node, Source};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::{RunError, text_file};
use mbhmpi_runtime::Mutation;

pub const ACCEPTED_FILE: &str = "mbhmpi-accepted.toml";
const VERSION: u32 = 1;
const INTRODUCTION: &str = "\
# Mutants that the tests miss, each with the reason why that is acceptable.
# `mbhmpi accept` adds entries, and `mbhmpi accept --prune` removes those that are no longer needed.
";
/// An entry quotes this many characters of code at most.
const LONGEST_QUOTE: usize = 160;

/// The accepted mutants of a project.
pub struct Accepted {
    /// The text before the first entry.
    head: String,
    /// By mutant id, each with its text in the file, so that the user's comments are kept.
    entries: BTreeMap<String, (Entry, String)>,
    has_crlf: bool,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    reason: String,
    file: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    function: String,
    #[serde(default)]
    clean: String,
    #[serde(default)]
    mutated: String,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    mutants: BTreeMap<Spanned<String>, Entry>,
}

impl Accepted {
    /// Reads the project's file. A project without one has accepted nothing.
    pub fn read(root: &Path) -> Result<Self, RunError> {
        Self::parse(&text_file::read(root, ACCEPTED_FILE)?)
    }

    fn parse(saved: &str) -> Result<Self, RunError> {
        let refuse = |error| RunError::bad(ACCEPTED_FILE, error);
        let text = saved.replace("\r\n", "\n");
        let Versioned { version } = toml::from_str(&text).map_err(refuse)?;
        if let Some(version) = version.filter(|version| *version > VERSION) {
            let cause = format!("it has format {version}, from a newer release; upgrade mbhmpi");
            return Err(RunError::bad(ACCEPTED_FILE, cause));
        }
        let Document { mutants, .. } = toml::from_str(&text).map_err(refuse)?;
        let mut mutants = Vec::from_iter(mutants);
        mutants.sort_by_key(|(id, _)| id.span().start);
        let (mut entries, mut rest) = (BTreeMap::new(), text.as_str());
        for (id, entry) in mutants.into_iter().rev() {
            let Some(start) = start_of_entry(rest, id.span().start) else {
                let cause = format!("write each entry as a table of its own: [mutants.{id}]");
                return Err(RunError::bad(ACCEPTED_FILE, cause));
            };
            entries.insert(id.into_inner(), (entry, rest[start..].trim().to_owned()));
            rest = &rest[..start];
        }
        let head = match rest.trim() {
            "" => format!("{INTRODUCTION}version = {VERSION}"),
            head => head.to_owned(),
        };
        Ok(Self { head, entries, has_crlf: saved.contains("\r\n") })
    }

    /// Why the mutant with this id is accepted, if it is.
    pub fn reason(&self, id: &str) -> Option<&str> {
        self.entries.get(id).map(|(entry, _)| entry.reason.as_str())
    }

    /// The id and the file of each entry.
    pub(crate) fn places(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|(id, (entry, _))| (id.as_str(), entry.file.as_str()))
    }

    /// Accepts a mutant of `source`, or changes the reason why it is accepted.
    pub fn add(&mut self, mutant: &Mutation, source: &Source, reason: &str) {
        let (clean, mutated) = quotes(mutant, source.text());
        let entry = Entry {
            reason: reason.to_owned(),
            file: mutant.file.clone(),
            function: qualified_name(source.tree().root(), mutant.range.start),
            clean,
            mutated,
        };
        let earlier = self.entries.get(&mutant.id).map_or("", |(_, text)| text);
        let comments = earlier.split_inclusive('\n').filter(|line| is_comment(line));
        let comments: String = comments.map(|line| format!("{}\n", line.trim_end())).collect();
        let table = BTreeMap::from([("mutants", BTreeMap::from([(&mutant.id, &entry)]))]);
        let text = toml::to_string(&table).expect("an entry is plain text");
        self.entries.insert(mutant.id.clone(), (entry, comments + text.trim()));
    }

    pub fn remove(&mut self, id: &str) {
        self.entries.remove(id);
    }

    /// The text of the file.
    pub fn to_text(&self) -> String {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_by_key(|(entry, _)| (&entry.file, &entry.function, &entry.clean));
        let mut parts = vec![self.head.as_str()];
        parts.extend(entries.into_iter().map(|(_, text)| text.as_str()));
        let text = parts.join("\n\n") + "\n";
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Where the table header that holds `offset` starts, with the comments right above it.
fn start_of_entry(text: &str, offset: usize) -> Option<usize> {
    let mut lines = text.get(..offset)?.rsplit('\n');
    let header = lines.next().filter(|line| line.trim_start().starts_with('['))?;
    let comments = lines.take_while(|line| is_comment(line)).map(|line| line.len() + 1);
    Some(offset - header.len() - comments.sum::<usize>())
}

/// The names of the classes and functions around `offset`, with dots between them.
fn qualified_name(module: Node<'_>, offset: usize) -> String {
    let holds = |node: Node<'_>| node == module || node.range().contains(&offset);
    let around = module.walk(holds).filter(|&node| holds(node));
    around.filter_map(Node::defined_name).collect::<Vec<_>>().join(".")
}

/// The lines that the mutant changes, before and after, each on one line.
fn quotes(mutant: &Mutation, text: &str) -> (String, String) {
    let before = text[..mutant.range.start].rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
    // The change must be in the quote, however long its line is.
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(80))..];
    let after = text[mutant.range.end..].split(['\n', '\r']).next();
    let after = after.filter(|_| !mutant.original.ends_with(['\n', '\r'])).unwrap_or("");
    let quote = |code: &str| {
        let lines = [before, code, after].concat();
        let mut line = lines.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(LONGEST_QUOTE) {
            line.replace_range(end.., "…");
        }
        line
    };
    (quote(&mutant.original), quote(&mutant.replacement))
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNSORTED: &str = "\
# Ours.
version = 1

# Ask the billing team first.
[mutants.bb]
reason = 'two' # for now
file = 'z.py'

[mutants.aa]
reason = '''
[mutants.cc]'''
file = 'a.py'
";

    #[test]
    fn entries_are_sorted_and_keep_their_text() {
        let parts: Vec<_> = UNSORTED.trim().split("\n\n").collect();
        let sorted = [parts[0], parts[2], parts[1]].join("\n\n") + "\n";
        assert_eq!(Accepted::parse(UNSORTED).unwrap().to_text(), sorted);
        let from_windows = Accepted::parse(&UNSORTED.replace('\n', "\r\n"));
        assert_eq!(from_windows.unwrap().to_text(), sorted.replace('\n', "\r\n"));
    }

    #[test]
    fn a_file_that_could_not_be_written_back_is_refused() {
        let cause = |text| Accepted::parse(text).err().unwrap().to_string();
        assert!(cause("version = 2\nother = 1").contains("newer release"));
        assert!(cause("[mutants.aa]\nfile = 'a.py'").contains("missing field `reason`"));
        assert!(cause("[mutants]\naa = { reason = '', file = '' }").contains("[mutants.aa]"));
        assert!(cause("version = 1\n<<<<<<< HEAD\n").contains("line 2"));
    }
}
