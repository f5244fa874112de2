//! `mine`: from fixes to a rule pack.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mbhmpi_miner::update::{Refreshed, Scope, is_unedited, stamped};
use mbhmpi_miner::{Library, Miner, Options};
use miette::{Result, bail};
use serde::Serialize;

use super::lock::exclusively;
use super::progress::Meter;
use super::sources::SourceFlags;
use super::{summary, update};
use crate::destination;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};
use crate::packs::Rules;
use crate::reporting::formats::{is_review_page, review_page};

#[derive(clap::Args)]
pub(crate) struct Mine {
    /// Write the pack here, not to stdout
    #[arg(short, long, value_name = "OUT.mbr")]
    output: Option<PathBuf>,

    /// Refresh this pack in place: renew its figures, and append what it has not been offered
    #[arg(long, value_name = "PACK.mbr", conflicts_with = "output")]
    update: Option<PathBuf>,

    /// Keep only what this library lacks: a .mbr, a .mbc or std:NAME; may be repeated
    #[arg(long, value_name = "LIB")]
    against: Vec<PathBuf>,

    /// Keep only the operators that this many fixes show [default: by the size of the history]
    #[arg(long, value_name = "N")]
    min_support: Option<NonZeroUsize>,

    /// Learn a pack for any project: no operators for the specific mistakes of these sources
    #[arg(long)]
    general: bool,

    /// Also write a page on which to review the operators and pick some
    #[arg(long, value_name = "PAGE.html")]
    html: Option<PathBuf>,

    /// Print the operators and the counts as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

#[derive(Serialize)]
struct Json<'a> {
    sources: Vec<JsonSource<'a>>,
    learned: &'a mbhmpi_miner::Tally,
    operators: &'a [mbhmpi_miner::MinedOperator],
    rules: &'a [mbhmpi_miner::MinedRule],
    known: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    update: Option<JsonUpdate<'a>>,
}

#[derive(Serialize)]
struct JsonUpdate<'a> {
    refreshed: &'a [Refreshed],
    unsupported: &'a [String],
    rejected: usize,
}

#[derive(Serialize)]
struct JsonSource<'a> {
    name: &'a str,
    #[serde(flatten)]
    tally: &'a mbhmpi_history::Tally,
}

impl Mine {
    pub(crate) fn run(self) -> Result<Exit> {
        self.check_destinations()?;
        let against = Rules { packs: self.against.clone() };
        let against = (!against.packs.is_empty()).then(|| against.matcher(&[])).transpose()?;
        let sources = self.sources.open(!self.general)?;
        let are_fixes_named = sources.are_fixes_named();
        let mut miner = Miner::new(Options {
            is_general: self.general,
            min_support: self.min_support.map(NonZeroUsize::get),
            are_fixes_named,
            will_measure: self.update.is_some(),
        });
        let tallies = self.sources.read(&sources, |batch| miner.add(batch))?;
        let meter = Meter::saying("learning");
        let mined = miner.learn(against.as_ref());
        let scope = if are_fixes_named { Scope::NamedFixes } else { Scope::Histories };
        let update = self.update.as_ref().map(|path| update::apply(path, &miner, &mined, scope));
        drop(meter);
        let update = update.transpose()?;
        let library = update.as_ref().map_or(&mined, |update| &update.new);

        if let Some(path) = &self.output {
            replace(path, check_pack, &stamped(library))?;
        }
        if let Some(path) = &self.html {
            replace(path, check_page, &review_page(library))?;
        }
        if self.json {
            let sources = tallies.iter().map(|(name, tally)| JsonSource { name, tally }).collect();
            let Library { operators, rules, known, .. } = library;
            let learned = miner.tally();
            let update = update.as_ref().map(|update| JsonUpdate {
                refreshed: &update.refreshed,
                unsupported: &update.unsupported,
                rejected: update.rejected,
            });
            output::json(&Json { sources, learned, operators, rules, known: *known, update })?;
        } else if self.pack().is_none() && self.html.is_none() {
            output::data(stamped(library))?;
        }
        output::note(summary::of_sources(&tallies));
        match self.update.as_ref().zip(update.as_ref()) {
            Some((path, update)) if self.json => output::note(update::describe(path, update)),
            Some((path, update)) => output::data(update::describe(path, update))?,
            None => output::note(summary::of_learning(miner.tally(), library)),
        }
        self.say_what_next(library);
        for citation in &mined.unlearned {
            output::note(format_args!(
                "{} gives no operator. It is too large or changes no behaviour, or its bug needs a \
                 variable that is gone or a masked literal (see --keep-strings).",
                inert(citation)
            ));
        }
        Ok(if mined.unlearned.is_empty() { Exit::Done } else { Exit::No })
    }

    fn pack(&self) -> Option<&Path> {
        self.output.as_deref().or(self.update.as_deref())
    }

    /// Refuses now what would be refused after minutes of mining.
    fn check_destinations(&self) -> Result<()> {
        let absolute =
            |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        if self.pack().is_some() && self.pack().map(absolute) == self.html.as_deref().map(absolute)
        {
            bail!("the pack and --html name the same file");
        }
        for path in [&self.output, &self.html].into_iter().flatten() {
            let name = inert(&path.to_string_lossy()).into_owned();
            let mut inputs = self.against.iter().map(PathBuf::as_path).chain(self.sources.paths());
            if path.is_file() && inputs.any(|input| absolute(input) == absolute(path)) {
                bail!(help = "choose another name", "{name} is an input, and would be overwritten");
            }
            match path.extension().and_then(|ending| ending.to_str()) {
                Some("mbc") => {
                    bail!(help = "write a .mbr, and compile that", "{name} would not hold bytecode")
                }
                Some("mbx") => {
                    bail!(help = "use `mbhmpi extract`", "{name} would not be an extract")
                }
                _ => {}
            }
        }
        self.output.as_deref().map_or(Ok(()), check_pack)?;
        self.html.as_deref().map_or(Ok(()), check_page)?;
        self.update.as_deref().map(update::open).transpose().map(drop)
    }

    fn say_what_next(&self, library: &Library) {
        if let Some(name) = self.output.as_deref().map(name_of) {
            output::note(format_args!("Wrote {}.", inert(&name)));
            if let (Ok(quoted), false) = (shlex::try_quote(&name), library.operators.is_empty()) {
                output::note(format_args!(
                    "See its mutants: mbhmpi mutants PATH --rules {}",
                    inert(&quoted)
                ));
            }
        }
        if let Some(name) = self.html.as_deref().map(name_of) {
            output::note(format_args!(
                "Open {} to review the operators and pick some.",
                inert(&name)
            ));
        }
    }
}

fn check_pack(path: &Path) -> Result<()> {
    let what = "a pack as `mine -o` left it (--update keeps a person's edits)";
    destination::check(path, what, |bytes| str::from_utf8(bytes).is_ok_and(is_unedited))
}

fn check_page(path: &Path) -> Result<()> {
    let what = "a review page as `mine` left it";
    destination::check(path, what, |bytes| str::from_utf8(bytes).is_ok_and(is_review_page))
}

/// The file is checked again, as it may have changed during the mining.
fn replace(path: &Path, check: fn(&Path) -> Result<()>, text: &str) -> Result<()> {
    exclusively(path, || check(path).and_then(|()| output::write_file(path, text)))
}
