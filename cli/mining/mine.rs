//! `mine`: from fixes to a rule pack.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mbhmpi_miner::{Library, Miner};
use miette::{Result, bail};
use serde::Serialize;

use super::sources::{Sources, spinner};
use super::summary;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};
use crate::packs::Rules;

#[derive(clap::Args)]
pub(crate) struct Mine {
    /// Write the pack here, not to stdout
    #[arg(short, long, value_name = "OUT.mbr")]
    output: Option<PathBuf>,

    /// Keep only what this library lacks: a .mbr, a .mbc or std:NAME; may be repeated
    #[arg(long, value_name = "LIB")]
    against: Vec<PathBuf>,

    /// Keep only the operators that this many fixes show [default: by the size of the history]
    #[arg(long, value_name = "N")]
    min_support: Option<NonZeroUsize>,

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
        if self.output.is_some() && self.output == self.html {
            bail!("--output and --html name the same file");
        }
        let against = Rules { packs: self.against.clone() };
        let against = (!against.packs.is_empty()).then(|| against.matcher(&[])).transpose()?;
        let mut miner = Miner::default();
        self.min_support.iter().for_each(|fixes| miner.set_min_support(fixes.get()));
        miner.set_chosen(self.sources.names_changes());
        let mut snapshots = Vec::new();
        let tallies = self.sources.read_with(Some(&mut snapshots), |batch| miner.add(batch))?;
        snapshots.into_iter().for_each(|it| miner.add_present(&it.repository, it.files));
        let spinner = spinner().with_message("learning");
        let library = miner.learn(against.as_ref());
        spinner.finish_and_clear();

        if let Some(path) = &self.output {
            output::write_file(path, library.text())?;
        }
        if let Some(path) = &self.html {
            output::write_file(path, mbhmpi_report::review_page(&library))?;
        }
        if self.json {
            let sources = tallies.iter().map(|(name, tally)| JsonSource { name, tally }).collect();
            let Library { operators, rules, known, .. } = &library;
            let learned = miner.tally();
            output::json(&Json { sources, learned, operators, rules, known: *known })?;
        } else if self.output.is_none() && self.html.is_none() {
            output::data(library.text())?;
        }
        output::note(summary::of_sources(&tallies));
        output::note(summary::of_learning(miner.tally(), &library));
        self.say_what_next(&library);
        Ok(Exit::Done)
    }

    /// Mining may take long, and a library takes longer still to review.
    fn check_destination(&self, path: &Path) -> Result<()> {
        let name = inert(&path.to_string_lossy()).into_owned();
        if path.is_dir() {
            bail!("cannot write {name}: it is a directory");
        }
        if path.extension().is_some_and(|ending| ending == "mbc") {
            bail!(help = "write a .mbr, and compile that", "{name} would not hold bytecode");
        }
        if path.parent().is_some_and(|folder| !Path::new(".").join(folder).is_dir()) {
            bail!("cannot write {name}: its directory does not exist");
        }
        let Ok(existing) = path.canonicalize() else { return Ok(()) };
        let mut inputs = self.against.iter().map(PathBuf::as_path).chain(self.sources.paths());
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
            bail!(help = "choose another name", "{name} is an input, and would be overwritten");
        }
        Ok(())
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
