//! `mbhmpi operators`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anstyle::Style;
use mbhmpi_bytecode::{Operator, Pack};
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
            let mut entries = entries(&program.pack);
            entries.retain(|(operator, _)| self.tag.iter().all(|tag| operator.tags.contains(tag)));
            if self.json {
                entries.iter().try_for_each(|entry| output::json(&record(source, entry)))?;
            } else {
                output::styled(table(source, &entries))?;
            }
        }
        Ok(Exit::Done)
    }
}

fn entries(pack: &Pack) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> = pack.operators.iter().map(|it| (it, BTreeSet::new())).collect();
    for rule in &pack.rules {
        for &operator in rule.applications.iter().flat_map(|application| &application.operators) {
            entries[operator as usize].1.insert(rule.name.as_str());
        }
    }
    entries
}

fn record(source: &Path, (operator, rules): &Entry) -> Value {
    let rewrites = operator.rewrites.iter();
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
        "rewrites": Value::from_iter(rewrites.map(|it| json!({ "pattern": it.pattern, "replacement": it.replacement }))),
        "examples": operator.examples,
    })
}

fn table(source: &Path, entries: &[Entry]) -> String {
    const WIDEST_COLUMN: usize = 48;
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let one_line = |text: &str| inert(text).replace(['\n', '\t'], " ");
    let names = entries.iter().map(|(operator, _)| operator.name.chars().count());
    let width = names.max().unwrap_or(0).min(WIDEST_COLUMN);
    let count = output::count(entries.len(), "operator");
    let mut table = format!("{bold}{}{bold:#}: {count}\n", one_line(&files::name_of(source)));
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
