//! `mbhmpi operators`

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anstyle::Style;
use mbhmpi_grammar::syntax::{About, Word};
use mbhmpi_runtime::program::{Operator, Pack, Purpose, Reporting, Rewrite};
use miette::Result;
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::output::{self, inert};
use crate::{files, packs};

#[derive(clap::Args)]
pub(crate) struct Operators {
    /// .mbr files, .mbc files or std:NAME
    #[arg(default_value = "std:inspect")]
    rules: Vec<PathBuf>,
    /// List only the operators with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// An operator, and the names of the rules that apply it.
type Entry<'a> = (&'a Operator, BTreeSet<&'a str>);

impl Operators {
    pub(super) fn run(&self) -> Result<Exit> {
        for source in &self.rules {
            let program = packs::load(source)?;
            let about = packs::about(source);
            let mut entries = entries(&program.pack);
            entries.retain(|(operator, _)| self.tag.iter().all(|tag| operator.tags.contains(tag)));
            if self.json {
                entries
                    .iter()
                    .try_for_each(|entry| output::json(&record(source, about.as_ref(), entry)))?;
            } else {
                output::styled(table(source, about.as_ref(), &entries))?;
            }
        }
        Ok(Exit::Done)
    }
}

/// The copies that an `apply` with a `where` makes of an operator are listed as that operator.
fn entries(pack: &Pack) -> Vec<Entry<'_>> {
    let (mut entries, mut known, mut entry_of) = (Vec::new(), BTreeMap::new(), Vec::new());
    for operator in &pack.operators {
        let sides =
            operator.rewrites.iter().map(|rewrite| (&rewrite.pattern, &rewrite.replacement));
        let key =
            (&operator.name, &operator.doc, operator.weight.to_bits(), sides.collect::<Vec<_>>());
        entry_of.push(*known.entry(key).or_insert_with(|| {
            entries.push((operator, BTreeSet::new()));
            entries.len() - 1
        }));
    }
    for rule in &pack.rules {
        for &operator in rule.applications.iter().flat_map(|application| &application.operators) {
            entries[entry_of[operator as usize]].1.insert(rule.name.as_str());
        }
    }
    entries
}

fn record(source: &Path, about: Option<&About>, (operator, rules): &Entry) -> Value {
    let sides = |rewrite: &Rewrite| json!({ "pattern": rewrite.pattern, "replacement": rewrite.replacement });
    let rewrites = |purpose| operator.rewrites.iter().filter(move |own| own.purpose == purpose);
    let Reporting { message, severity, link, paths } = &operator.reporting;
    let about = about.map(|About { name, doc, version, license, link, .. }| {
        let [doc, version, license, link] = [doc, version, license, link].map(text);
        json!({ "name": name.text, "doc": doc, "version": version, "license": license, "link": link })
    });
    json!({
        "pack": files::name_of(source),
        "name": operator.name,
        "keyword": operator.keyword.map_or("any", Into::into),
        "place": operator.place.map(|place| place.to_string()),
        "weight": operator.weight,
        "doc": operator.doc,
        "ask": operator.ask,
        "tags": operator.tags,
        "support": operator.support,
        "seen": operator.seen,
        "rules": rules,
        "rewrites": rewrites(Purpose::Mutate).map(sides).collect::<Value>(),
        "fixes": rewrites(Purpose::Fix).map(sides).collect::<Value>(),
        "finds": rewrites(Purpose::Find).map(|find| json!({ "pattern": find.pattern })).collect::<Value>(),
        "message": message,
        "severity": severity,
        "link": link,
        "paths": paths,
        "examples": operator.examples,
        "about": about,
    })
}

fn text(field: &Option<Word>) -> Option<&str> {
    field.as_ref().map(|word| word.text.as_str())
}

fn table(source: &Path, about: Option<&About>, entries: &[Entry]) -> String {
    const WIDEST_COLUMN: usize = 48;
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let one_line = |text: &str| inert(text).replace(['\n', '\t'], " ");
    let names = entries.iter().map(|(operator, _)| operator.name.chars().count());
    let width = names.max().unwrap_or(0).min(WIDEST_COLUMN);
    let count = output::count(entries.len(), "operator");
    let mut table = format!("{bold}{}{bold:#}: {count}\n", one_line(&files::name_of(source)));
    if let Some(About { name, doc, version, license, link, .. }) = about {
        let facts = [version, license, link].into_iter().filter_map(text);
        let facts = std::iter::once(name.text.as_str()).chain(facts).collect::<Vec<_>>().join(", ");
        for line in std::iter::once(facts.as_str()).chain(text(doc)) {
            table += &format!("{dim}{}{dim:#}\n", one_line(line));
        }
    }
    for (operator, rules) in entries {
        let unused = rules.is_empty().then(|| "unused".to_owned());
        let notes: Vec<_> = operator.tags.iter().cloned().chain(unused).collect();
        let notes =
            if notes.is_empty() { String::new() } else { format!("[{}]", notes.join(", ")) };
        table += &format!(
            "  {:width$}  {:<6} {} {dim}{}{dim:#}\n",
            one_line(&operator.name),
            operator.weight,
            one_line(operator.doc.as_deref().unwrap_or("")),
            one_line(&notes),
        );
    }
    table
}
