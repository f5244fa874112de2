//! `grade`: many repairs, scored into one CSV.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use csv::QuoteStyle;
use mbhmpi_inspection::{Score, Status, score};
use mbhmpi_python::{MAX_SOURCE_BYTES, Source};
use miette::{IntoDiagnostic, Result, bail, miette};

use super::history;
use super::score::Judging;
use super::store::{keep_apart, load_key, shown};
use crate::exit::Exit;
use crate::{files, output};

const COLUMNS: [&str; 13] = [
    "name",
    "verdict",
    "planted",
    "restored",
    "missed",
    "changed",
    "mdr",
    "cmr",
    "paper_mdr",
    "paper_cmr",
    "own_edits",
    "not_restored",
    "note",
];

#[derive(clap::Args)]
pub(crate) struct Grade {
    /// A directory of NAME.json, or one key for all
    keys: PathBuf,
    /// A directory of NAME.py
    repairs: PathBuf,
    #[command(flatten)]
    judging: Judging,
    /// Where to write the CSV [default: stdout]
    #[arg(short, long, value_name = "CSV")]
    output: Option<PathBuf>,
    /// Add each result to that person's history
    #[arg(long)]
    record: bool,
}

impl Grade {
    pub(super) fn run(self) -> Result<Exit> {
        let repairs = by_name(&self.repairs, "py")?;
        let keys = match self.keys.is_dir() {
            true => by_name(&self.keys, "json")?,
            false => repairs.keys().map(|name| (name.clone(), self.keys.clone())).collect(),
        };
        if let Some(csv) = &self.output {
            keys.values()
                .chain(repairs.values())
                .try_for_each(|input| keep_apart(&[("an input", input), ("-o", csv)]))?;
        }
        let mut rows = BTreeMap::from_iter(
            repairs.keys().map(|name| (name, unscored("no key has this name"))),
        );
        for (name, key) in &keys {
            let key = load_key(key)?;
            let row = match repairs
                .get(name)
                .ok_or("no repair was handed in".into())
                .and_then(|path| read(path))
            {
                Ok(fixed) => {
                    let score = score(&key, &fixed, self.judging.thresholds());
                    if self.record {
                        history::update(|history| history.record(name, &key, &score, &[]))?;
                    }
                    scored(&score)
                }
                Err(cause) => unscored(&cause),
            };
            rows.insert(name, row);
        }
        // Unquoted, a name with a semicolon is two cells where that is the local separator.
        let mut table =
            csv::WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
        table.write_record(COLUMNS).into_diagnostic()?;
        for (name, row) in &rows {
            table.write_record(std::iter::once(&as_text(name)).chain(row)).into_diagnostic()?;
        }
        let table = table.into_inner().into_diagnostic()?;
        match &self.output {
            Some(path) => output::write_file(path, table)?,
            None => output::data(table)?,
        }
        let failed = rows.values().filter(|row| row[0].is_empty()).count();
        if failed > 0 {
            output::note(format_args!(
                "{failed} of {} could not be scored; the column `note` says why.",
                rows.len()
            ));
        }
        Ok(Exit::Done)
    }
}

/// The files of a directory that have this ending, by what comes before it.
fn by_name(directory: &Path, ending: &str) -> Result<BTreeMap<String, PathBuf>> {
    let entries = std::fs::read_dir(directory).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| miette!("cannot read {}: {error}", shown(directory)))?;
    let paths = entries
        .iter()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|it| it == ending));
    let named: BTreeMap<_, _> = paths
        .filter_map(|path| Some((path.file_stem()?.to_string_lossy().into_owned(), path)))
        .collect();
    if named.is_empty() {
        bail!("{} holds no .{ending} file", shown(directory));
    }
    Ok(named)
}

fn read(path: &Path) -> Result<Source, String> {
    let bytes = files::read(path, MAX_SOURCE_BYTES).map_err(|error| error.to_string())?;
    Source::decode(bytes).map_err(|error| format!("not Python, at {error}"))
}

fn scored(score: &Score) -> Vec<String> {
    let counts =
        [Status::Restored, Status::Missed, Status::Changed].map(|status| score.count(status));
    let open =
        score.mutations.iter().filter(|it| it.status != Status::Restored).map(|it| &*it.operator);
    let note = match (score.exact, score.paper.exact) {
        (true, true) => "",
        (true, false) => "paper_mdr and paper_cmr are lower bounds",
        (false, true) => "cmr is a lower bound",
        (false, false) => "cmr, paper_mdr and paper_cmr are lower bounds",
    };
    let mut row = vec![score.verdict.name().into(), score.mutations.len().to_string()];
    row.extend(counts.map(|count| count.to_string()));
    row.extend(
        [score.mdr, score.cmr, score.paper.mdr, score.paper.cmr].map(|it| format!("{it:.4}")),
    );
    row.extend([
        score.own_edits.len().to_string(),
        as_text(&open.collect::<Vec<_>>().join(" ")),
        note.into(),
    ]);
    row
}

fn unscored(cause: &str) -> Vec<String> {
    std::iter::repeat_n(String::new(), COLUMNS.len() - 2).chain([as_text(cause)]).collect()
}

/// A spreadsheet runs what begins like a formula, and reads `007`, `1-2` or `true` as a number, a
/// date or a truth value. An apostrophe before it keeps it text.
fn as_text(cell: &str) -> String {
    let is_value = ["true", "false"].contains(&&*cell.to_lowercase());
    let is_read = is_value || cell.starts_with(|first: char| !first.is_alphabetic());
    format!("{}{}", if is_read { "'" } else { "" }, output::inert(cell))
}
