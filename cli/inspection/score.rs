//! `score`: judges one repaired mutant.

use std::path::PathBuf;

use mbhmpi_inspection::{Thresholds, Verdict, own_fixes, unified_diff};
use miette::Result;

use super::{history, report, store};
use crate::exit::Exit;
use crate::{files, output};

#[derive(clap::Args)]
pub(crate) struct Score {
    /// The key that `mutate` wrote
    key: PathBuf,
    /// The repaired mutant
    fixed: PathBuf,
    #[command(flatten)]
    judging: Judging,
    /// Write the author's own fixes, without any planted fault, as a patch to the clean file
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Add the result to this person's history
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Judging {
    /// The share of the faults to restore in order to continue
    #[arg(long, default_value_t = 0.8, value_parser = threshold)]
    tm: f64,
    /// The share of own changes from which the code is mutated again
    #[arg(long, default_value_t = 0.05, value_parser = threshold)]
    tc: f64,
    /// Which figures decide the verdict
    #[arg(long, value_enum, default_value_t = Metric::Status)]
    metric: Metric,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Metric {
    /// Each mutation judged on its own
    Status,
    /// The paper's formulas, taken literally
    Paper,
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share: &f64| share.is_finite() && *share >= 0.0);
    share.ok_or("expected a share such as 0.8")
}

impl Judging {
    pub(super) fn thresholds(&self) -> Thresholds {
        Thresholds { tm: self.tm, tc: self.tc, by_paper: self.metric == Metric::Paper }
    }
}

impl Score {
    pub(super) fn run(self) -> Result<Exit> {
        let (key, fixed) = (store::load_key(&self.key)?, files::load_source(&self.fixed)?);
        let thresholds = self.judging.thresholds();
        let score = mbhmpi_inspection::score(&key, &fixed, thresholds);
        if let Some(path) = &self.patch {
            for input in [
                ("KEY", &*self.key),
                ("FIXED", &*self.fixed),
                ("the clean file", key.file().as_ref()),
            ] {
                store::keep_apart(&[input, ("--patch", path)])?;
            }
            let fixes = own_fixes(&key, &fixed);
            output::write_file(
                path,
                unified_diff(key.file(), key.clean().bytes(), fixes.source.bytes()),
            )?;
            report::cautions(&fixes, &self.fixed).into_iter().for_each(output::note);
        }
        if let Some(person) = &self.person {
            history::update(|history| history.record(person, &key, &score, &[]))?;
        }
        if self.json {
            output::json(&score)?;
        } else {
            output::styled(
                report::mutations(&key, &fixed, &score)
                    + &report::own_work(&score)
                    + &report::summary(&score, thresholds),
            )?;
        }
        Ok(if score.verdict == Verdict::Continue { Exit::Done } else { Exit::No })
    }
}
