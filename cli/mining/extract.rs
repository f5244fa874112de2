//! `extract`: from one source to a file that `mine` and `eval` take in its place.

use std::ffi::OsString;
use std::path::PathBuf;

use indicatif::HumanBytes;
use mbhmpi_history::{Choice, Origin, Tally};
use mbhmpi_miner::{ExtractError, ExtractReader, Extraction, Header};
use miette::{Result, bail};
use serde::Serialize;

use super::search::{Search, SearchFlags};
use super::stored::{self, explain};
use super::summary;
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
        let name = inert(&name_of(&self.output)).into_owned();
        if stored::path_in(&self.source)?.is_some() {
            bail!(
                help = "to bring it up to date, name its source and give it to -o",
                "{} is an extract, and not a source to extract from",
                inert(&self.source.to_string_lossy())
            );
        }
        super::destination::check(&self.output, [])?;
        let origin = Origin::parse_all(&[&self.source]).map_err(crate::changes::explain)?.remove(0);
        let search = self.search.resolve()?;
        let (earlier, mut extraction) = self.earlier()?;
        let known_blobs = extraction.known_blobs();
        let choice = Choice { wants_snapshot: true, known_blobs, ..search.choice };
        let search = Search { choice, ..search };
        let reading = search.read(&origin, |fixes| extraction.add(fixes))?;

        let mut header = Header {
            source: origin.to_string(),
            path_names: origin.path_names(),
            are_fixes_named: search.choice.names_changes(),
            finding: search.finding,
            ..Header::default()
        };
        let new_fixes = extraction.read;
        let (bytes, edits) = extraction.finish(&mut header, reading);
        // A repository that has been renamed still has its old fixes.
        let has_earlier_fixes = new_fixes < header.records;
        if let Some(earlier) = earlier.filter(|it| !has_earlier_fixes && !is_alike(it, &header)) {
            bail!(
                help = "choose another name, or delete that file",
                "{name} is an extract of {}, and not of {}",
                inert(&earlier.source),
                inert(&header.source)
            );
        }
        output::write_file(&self.output, &bytes)?;

        let Header { source, tally, present_files, .. } = header;
        if self.json {
            let (file, bytes) = (name_of(&self.output), bytes.len());
            let (source, tally) = (&source, &tally);
            output::json(&Json { source, file, bytes, tally, new_fixes, edits, present_files })?;
        }
        let news = match has_earlier_fixes {
            true => format!(" Of its {} fixes, {new_fixes} had to be read.", tally.fixes),
            false => String::new(),
        };
        output::note(summary::of_sources(&[(source, tally)]).trim_end());
        let (size, edits) = (HumanBytes(bytes.len() as u64), count(edits, "edit"));
        let files = count(present_files, "present file");
        output::note(format_args!("Wrote {name} ({size}), with {edits} and {files}.{news}"));
        Ok(Exit::Done)
    }

    /// What the file holds now. A damaged one is made anew, and any other file is left as it is.
    fn earlier(&self) -> Result<(Option<Header>, Extraction)> {
        if !self.output.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            return Ok(Default::default());
        }
        let read = ExtractReader::open(&self.output)
            .and_then(|reader| Ok((Some(reader.header.clone()), Extraction::after(reader)?)));
        match read {
            Err(error @ ExtractError::Damaged { .. }) => {
                output::note(inert(&format!("{error}. It will be made anew.")));
                Ok(Default::default())
            }
            Err(error @ ExtractError::Foreign { .. }) => {
                bail!(help = "choose another name, or delete it", "{}", inert(&error.to_string()))
            }
            other => other.map_err(explain),
        }
    }
}

/// Whether both extracts seem to be of one source.
fn is_alike(one: &Header, other: &Header) -> bool {
    one.source == other.source
        || one.repository == other.repository
            && (one.repository.is_some() || one.path_names == other.path_names)
}
