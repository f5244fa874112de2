//! `mine`: from fixes to a rule pack.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mbhmpi_miner::update::{Curated, Refreshed, Scope, stamped};
use mbhmpi_miner::{Library, Miner};
use miette::{Result, bail};
use serde::Serialize;

use super::search::spinner;
use super::sources::{Batch, Sources};
use super::{destination, summary, update};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};
use crate::packs::Rules;
use crate::workbench::diagnostics;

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
    sources: Sources,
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
        for path in [&self.output, &self.html].into_iter().flatten() {
            self.check_destination(path)?;
        }
        let pack = self.output.as_deref().or(self.update.as_deref());
        let absolute =
            |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        if pack.is_some() && pack.map(absolute) == self.html.as_deref().map(absolute) {
            bail!("the pack and --html name the same file");
        }
        // A pack with a mistake is refused now, and not after minutes of mining.
        self.curated()?;
        let against = Rules { packs: self.against.clone() };
        let against = (!against.packs.is_empty()).then(|| against.matcher(&[])).transpose()?;
        let mut miner = Miner::default();
        self.min_support.iter().for_each(|fixes| miner.set_min_support(fixes.get()));
        let mut sources = self.sources.open()?;
        miner.set_chosen(sources.are_fixes_named());
        if self.general {
            miner.set_general();
        } else {
            sources.want_present();
        }
        let tallies = sources.read(|batch| match batch {
            Batch::Fixes(fixes) => miner.add(fixes),
            Batch::Records(records) => miner.add_records(records),
            Batch::Present(snapshot) => miner.add_present(&snapshot.repository, snapshot.files),
        })?;
        let spinner = spinner().with_message("learning");
        let mined = miner.learn(against.as_ref());
        let scope = if sources.are_fixes_named() { Scope::NamedFixes } else { Scope::Histories };
        // It is read again, as a person may have edited it meanwhile.
        let update = self.curated()?.map(|pack| pack.update(&miner, &mined, scope)).transpose();
        spinner.finish_and_clear();
        let update = update.map_err(|errors| diagnostics::report(&errors))?;
        let library = update.as_ref().map_or(&mined, |update| &update.new);

        if let Some(path) = &self.output {
            let text = stamped(library);
            update::keep_if_edited(path, &text)?;
            output::write_file(path, text)?;
        }
        if let Some((path, update)) = self.update.as_ref().zip(update.as_ref()) {
            output::write_file(path, &update.text)?;
        }
        if let Some(path) = &self.html {
            output::write_file(path, crate::reporting::formats::review_page(library))?;
        }
        if self.json {
            let sources = tallies.iter().map(|(name, tally)| JsonSource { name, tally }).collect();
            let Library { operators, rules, known, .. } = library;
            let learned = miner.tally();
            let update = update.as_ref().map(|it| JsonUpdate {
                refreshed: &it.refreshed,
                unsupported: &it.unsupported,
                rejected: it.rejected,
            });
            output::json(&Json { sources, learned, operators, rules, known: *known, update })?;
        } else if pack.is_none() && self.html.is_none() {
            output::data(stamped(library))?;
        }
        output::note(summary::of_sources(&tallies));
        match self.update.as_ref().zip(update.as_ref()) {
            Some((path, update)) if self.json => output::note(update::describe(path, update)),
            Some((path, update)) => output::data(update::describe(path, update))?,
            None => output::note(summary::of_learning(miner.tally(), library)),
        }
        self.say_what_next(library);
        Ok(Exit::Done)
    }

    fn curated(&self) -> Result<Option<Curated>> {
        let Some(path) = &self.update else { return Ok(None) };
        if !path.is_file() {
            bail!(
                help = "make a first pack with -o",
                "{} is not a file to update",
                inert(&name_of(path))
            );
        }
        Curated::open(path).map(Some).map_err(|errors| diagnostics::report(&errors))
    }

    /// Mining may take long, and a library takes longer still to review.
    fn check_destination(&self, path: &Path) -> Result<()> {
        destination::check(
            path,
            self.against.iter().map(PathBuf::as_path).chain(self.sources.paths()),
        )?;
        let name = inert(&path.to_string_lossy()).into_owned();
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("mbc") => {
                bail!(help = "write a .mbr, and compile that", "{name} would not hold bytecode")
            }
            Some("mbx") => bail!(help = "use `mbhmpi extract`", "{name} would not be an extract"),
            _ => Ok(()),
        }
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
