//! Changing mbhmpi-accepted.toml while keeping its comments and layout.

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use toml_edit::{DocumentMut, Item, RawString, Table, Value};

use super::anchor::Anchor;
use super::quoting::{function_of, quotes};
use super::{ACCEPTED_FILE, VERSION};
use crate::RunError;

const INTRODUCTION: &str = "\
# Mutants that the tests miss, each with the reason why that is acceptable.
# `mbhmpi accept` adds entries, and `mbhmpi accept --prune` removes those that are no longer needed.
";

pub(super) struct Document {
    toml: DocumentMut,
    /// The comments before the first entry that are not its own. They stay at the top.
    preamble: String,
    has_crlf: bool,
}

impl Document {
    pub(super) fn parse(saved: &str) -> Result<Self, RunError> {
        let text = match saved.trim() {
            "" => format!("{INTRODUCTION}version = {VERSION}\n"),
            _ => saved.replace("\r\n", "\n"),
        };
        let mut toml: DocumentMut =
            text.parse().map_err(|error| RunError::bad(ACCEPTED_FILE, error))?;
        replace(&mut toml, "version", Some(i64::from(VERSION).into()));
        let mut hidden = Table::new();
        hidden.set_implicit(true);
        let is_plain = |item: &Item| item.as_table().is_some_and(|table| !table.is_dotted());
        let mutants = toml.entry("mutants").or_insert(hidden.into());
        let is_regular = is_plain(mutants);
        let entries = mutants.as_table_mut().filter(|_| is_regular);
        let Some(entries) = entries.filter(|all| all.iter().all(|(_, entry)| is_plain(entry)))
        else {
            let cause = "write each entry as a table of its own: [mutants.ID]";
            return Err(RunError::bad(ACCEPTED_FILE, cause));
        };
        let first = entries.iter_mut().find_map(|(_, entry)| entry.as_table_mut());
        let preamble = match first {
            Some(first) => {
                let (apart, own) = comments_above(first);
                first.decor_mut().set_prefix(format!("\n{own}"));
                apart
            }
            None => {
                let comments = text_of(Some(toml.trailing())).to_owned();
                toml.set_trailing("");
                // The last line may lack its end, and an entry may follow it.
                comments.lines().flat_map(|line| [line, "\n"]).collect()
            }
        };
        Ok(Self { toml, preamble, has_crlf: saved.contains("\r\n") })
    }

    /// Accepts a mutant of `source`, or brings its entry up to date.
    pub(super) fn describe(&mut self, mutant: &Mutation, source: &Source, anchor: &Anchor) {
        let [clean, mutated] = quotes(mutant, source.text());
        let function = Some(function_of(mutant, source)).filter(|name| !name.is_empty());
        let anchor = toml::Value::try_from(anchor).expect("an anchor is plain data").to_string();
        let fields = [
            ("file", Some(Value::from(&mutant.file))),
            ("function", function.map(Value::from)),
            ("clean", Some(clean.into())),
            ("mutated", Some(mutated.into())),
            ("anchor", Some(anchor.parse().expect("a value is written as TOML"))),
        ];
        fields.into_iter().for_each(|(name, value)| self.set(&mutant.id, name, value));
    }

    pub(super) fn give_reason(&mut self, id: &str, reason: &str, renewed: u32) {
        self.set(id, "reason", Some(reason.into()));
        self.set(id, "renewed", (renewed > 0).then(|| i64::from(renewed).into()));
    }

    fn set(&mut self, id: &str, name: &str, value: Option<Value>) {
        let entry = self.entries().entry(id).or_insert_with(toml_edit::table);
        replace(entry.as_table_mut().expect("`parse` made sure of the tables"), name, value);
    }

    /// Gives each of these entries its new id. One that had that id and gets no other is removed.
    pub(super) fn rename(&mut self, ids: &[(&str, &str)]) {
        let take =
            |&(old, new): &(&str, &'_ str)| Some((new.to_owned(), self.entries().remove(old)?));
        for (new, entry) in ids.iter().filter_map(take).collect::<Vec<_>>() {
            self.remove(&new);
            self.entries().insert(&new, entry);
        }
    }

    /// Removes an entry with its own comments. Those that stand apart from it stay in the file.
    pub(super) fn remove(&mut self, id: &str) {
        let Some(Item::Table(removed)) = self.entries().remove(id) else { return };
        let (apart, _) = comments_above(&removed);
        if apart.is_empty() {
            return;
        }
        let mut entries = self.entries().iter_mut().filter_map(|(_, entry)| entry.as_table_mut());
        let next = entries.find(|entry| entry.position() > removed.position());
        if let Some(next) = next {
            prepend(next, &apart);
        } else {
            drop(entries);
            self.toml.set_trailing(format!("{apart}{}", text_of(Some(self.toml.trailing()))));
        }
    }

    /// The text of the file, with its entries sorted.
    pub(super) fn into_text(mut self) -> String {
        let preamble = std::mem::take(&mut self.preamble);
        let mut entries: Vec<_> = (self.entries().iter_mut())
            .filter_map(|(id, entry)| Some((id.get().to_owned(), entry.as_table_mut()?)))
            .collect();
        entries.sort_by_cached_key(|(id, entry)| {
            let field = |name| entry.get(name).and_then(Item::as_str).unwrap_or("").to_owned();
            (["file", "function", "clean"].map(field), id.clone())
        });
        // Lower positions are the root's, and that of a `[mutants]` header.
        for ((_, entry), position) in entries.iter_mut().zip(isize::MAX / 2..) {
            entry.set_position(Some(position));
        }
        match entries.first_mut() {
            Some((_, first)) if !preamble.is_empty() => prepend(first, &preamble),
            _ => self.toml.set_trailing(preamble + text_of(Some(self.toml.trailing()))),
        }
        let text = self.toml.to_string();
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }

    fn entries(&mut self) -> &mut Table {
        self.toml["mutants"].as_table_mut().expect("`parse` made sure of the table")
    }
}

/// Sets or removes a field, and keeps the comment beside it.
fn replace(table: &mut Table, name: &str, value: Option<Value>) {
    let Some(mut value) = value else { return drop(table.remove(name)) };
    let earlier = table.get(name).and_then(Item::as_value);
    *value.decor_mut() = earlier.map(|earlier| earlier.decor().clone()).unwrap_or_default();
    table[name] = value.into();
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or("\n")
}

/// The comments before an entry's header: those that an empty line parts from it, and its own.
fn comments_above(entry: &Table) -> (String, String) {
    let lines: Vec<_> = text_of(entry.decor().prefix()).split_inclusive('\n').collect();
    let gap = lines.iter().rposition(|line| line.ends_with('\n') && line.trim().is_empty());
    let Some(gap) = gap else { return (String::new(), lines.concat()) };
    let apart = Some(lines[..gap].concat()).filter(|apart| apart.contains('#'));
    (apart.unwrap_or_default(), lines[gap + 1..].concat())
}

fn prepend(entry: &mut Table, comments: &str) {
    let prefix = format!("{comments}{}", text_of(entry.decor().prefix()));
    entry.decor_mut().set_prefix(prefix);
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNSORTED: &str = "\
version = 2

# Ours.

# Ask the billing team first.
[mutants.bb]
reason = 'two' # for now
file = 'z.py'

# Reviewed up to here.

[mutants.aa]
reason = '''
[mutants.cc]'''
file = 'a.py'
";

    #[test]
    fn entries_are_sorted_and_keep_their_text() {
        let parts: Vec<_> = UNSORTED.trim().split("\n\n").collect();
        let sorted = [0, 1, 3, 4, 2].map(|part| parts[part]).join("\n\n") + "\n";
        assert_eq!(Document::parse(UNSORTED).unwrap().into_text(), sorted);
        let from_windows = Document::parse(&UNSORTED.replace('\n', "\r\n"));
        assert_eq!(from_windows.unwrap().into_text(), sorted.replace('\n', "\r\n"));
    }

    #[test]
    fn only_an_entrys_own_comments_go_with_it() {
        let mut document = Document::parse(UNSORTED).unwrap();
        document.remove("aa");
        document.remove("bb");
        assert_eq!(document.into_text(), "version = 2\n\n# Ours.\n\n# Reviewed up to here.\n");
    }

    #[test]
    fn a_file_that_was_begun_by_hand_gets_a_version() {
        for text in ["# Ours.\n", "# Ours.\n\n[mutants.aa]\nreason = ''\n"] {
            assert_eq!(Document::parse(text).unwrap().into_text(), format!("version = 2\n{text}"));
        }
    }

    #[test]
    fn entries_that_could_not_be_sorted_are_refused() {
        for text in ["[mutants]\naa = { reason = '' }", "mutants.aa.reason = ''", "mutants = {}"] {
            let error = Document::parse(text).err().unwrap();
            assert!(error.to_string().contains("[mutants.ID]"), "{text}");
        }
    }
}
