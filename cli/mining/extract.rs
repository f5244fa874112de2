//! `extract`: from one source to a file that `mine` and `eval` take in its place.

use std::ffi::OsString;
use std::path::PathBuf;

use indicatif::HumanBytes;
use mbhmpi_history::Tally;
use mbhmpi_miner::{Extraction, is_extract};
use miette::Result;
use serde::Serialize;

use super::lock::exclusively;
use super::progress::Meter;
use super::search::SearchFlags;
use super::sources::{Masking, explain};
use super::summary;
use crate::destination;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count, inert};

#[derive(clap::Args)]
pub(crate) struct Extract {
    /// owner/repo, a GitHub URL, a local clone, or a .jsonl of {"buggy": …, "fixed": …} pairs.
    /// NAME=PATH also says what to call a local one
    #[arg(value_name = "SOURCE", value_hint = clap::ValueHint::AnyPath)]
    source: OsString,

    /// The file to write. If it exists, it is brought up to date
    #[arg(short, long, value_name = "FILE.mbx")]
    output: PathBuf,

    /// Print the counts as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    masking: Masking,

    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Serialize)]
struct Json<'a> {
    source: &'a str,
    file: String,
    bytes: usize,
    #[serde(flatten)]
    tally: &'a Tally,
    new_fixes: usize,
    edits: usize,
    present_files: usize,
}

impl Extract {
    pub(crate) fn run(self) -> Result<Exit> {
        let path = &self.output;
        let check =
            || destination::check(path, "a file that `mbhmpi extract` wrote", |_| is_extract(path));
        check()?;
        let (options, strings) = (self.search.options()?, self.masking.strings());
        let meter = Meter::new();
        let extraction = Extraction::of(&self.source, path, options, strings, &|name, event| {
            meter.show(name, event);
        });
        drop(meter);
        let extraction = extraction.map_err(explain)?;
        exclusively(path, || {
            check()?;
            extraction.check_replaces(path).map_err(explain)?;
            output::write_file(path, &extraction.bytes)
        })?;

        let (source, tally) = (extraction.source(), extraction.tally());
        let Extraction { new_fixes, edits, .. } = extraction;
        let (bytes, present_files) = (extraction.bytes.len(), extraction.current_files());
        if self.json {
            let file = name_of(path);
            output::json(&Json { source, file, bytes, tally, new_fixes, edits, present_files })?;
        }
        let news = match new_fixes < tally.fixes {
            true => format!(" Of its {} fixes, {new_fixes} had to be read.", tally.fixes),
            false => String::new(),
        };
        output::note(summary::of_sources(&[(source.into(), tally.clone())]).trim_end());
        let (name, size) = (name_of(path), HumanBytes(bytes as u64));
        let (edits, files) = (count(edits, "edit"), count(present_files, "current file"));
        output::note(inert(&format!("Wrote {name} ({size}), with {edits} and {files}.{news}")));
        Ok(Exit::Done)
    }
}
