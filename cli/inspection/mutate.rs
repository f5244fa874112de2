//! `mutate`: one mutant with several faults, and its key.

use std::path::PathBuf;

use mbhmpi_inspection::Planter;
use miette::Result;

use super::planting::{Planting, Target, nothing_to_plant};
use super::store::{keep_apart, shown};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count};

#[derive(clap::Args)]
pub(crate) struct Mutate {
    /// A Python file, or FILE::function to plant only there
    file: PathBuf,
    #[command(flatten)]
    planting: Planting,
    /// The same seed gives the same mutant
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write the mutant
    #[arg(short, long, value_name = "MUTANT")]
    output: PathBuf,
    /// Where to write the key, which holds the answers
    #[arg(long)]
    key: PathBuf,
}

impl Mutate {
    pub(super) fn run(self) -> Result<Exit> {
        let target = Target::of(&self.file);
        let packs = self.planting.rules.packs.iter().map(|pack| ("--rules", pack.as_path()));
        for input in packs.chain([("FILE", target.path.as_path())]) {
            keep_apart(&[input, ("-o", &self.output), ("--key", &self.key)])?;
        }
        let ((source, focus), name) = (target.load()?, name_of(&target.path));
        let planter = Planter::new(&name, &source, &self.planting.matcher()?, &focus);
        let wanted = self.planting.count();
        let key = planter.plant(wanted, self.seed).ok_or_else(|| nothing_to_plant(&target.path))?;
        // The key comes first: a mutant without one could never be undone.
        output::write_file(&self.key, key.to_json())?;
        output::write_file(&self.output, key.mutant().bytes())?;
        let planted = key.mutations().len();
        let (mutant, answers) = (shown(&self.output), shown(&self.key));
        output::note(format_args!(
            "Planted {}{} in {mutant}, a copy of {}. The answers are in {answers}.\n\
             Repair what you can find, then run: mbhmpi score {}",
            count(planted, "fault"),
            if planted < wanted { " (no more fit)" } else { "" },
            shown(&target.path),
            shlex::try_join([&*answers, &*mutant]).unwrap_or_default(),
        ));
        Ok(Exit::Done)
    }
}
