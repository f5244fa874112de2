//! `grade`: many repairs, scored into one CSV.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{Grades, HandIn, Row, Verdict};
use miette::{Result, bail};

use super::history;
use super::report::{self, Scored};
use super::score::Judging;
use super::store::{self, failure, keep_apart, load_key, make_directory, shown};
use crate::exit::Exit;
use crate::output::{self, count, inert};

/// How many of the operators that the class missed most are named.
const HARDEST: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Grade {
    /// A directory of NAME.json, or one key for all
    keys: PathBuf,
    /// A directory or a zip archive of hand-ins, each with a name in its path
    repairs: PathBuf,
    #[command(flatten)]
    judging: Judging,
    /// Where to write the CSV [default: stdout]
    #[arg(short, long, value_name = "CSV")]
    output: Option<PathBuf>,
    /// Write NAME.txt for each student here, with the faults that they missed
    #[arg(long, value_name = "DIRECTORY")]
    feedback: Option<PathBuf>,
    /// Add each result to that person's history
    #[arg(long)]
    record: bool,
}

impl Grade {
    pub(super) fn run(self) -> Result<Exit> {
        let hand_ins = HandIn::all_in(&self.repairs).map_err(failure)?;
        let (is_class, thresholds) = (self.keys.is_dir(), self.judging.thresholds());
        let keys = if is_class {
            store::keys_in(&self.keys)?
        } else {
            vec![(String::new(), load_key(&self.keys)?)]
        };
        if keys.is_empty() {
            bail!("{} holds no .json file", shown(&self.keys));
        }
        if let Some(csv) = &self.output {
            let keys = keys.iter().map(|(name, _)| self.keys.join(format!("{name}.json")));
            let inputs = keys.chain(hand_ins.iter().map(|it| self.repairs.join(&it.path)));
            let mut inputs = inputs.chain([self.keys.clone(), self.repairs.clone()]);
            inputs.try_for_each(|input| keep_apart(&[("an input", &input), ("-o", csv)]))?;
        }
        let grades = match is_class {
            true => Grades::by_name(&keys, &hand_ins, thresholds),
            false => Grades::against(&keys[0].1, &hand_ins, thresholds),
        };
        if self.record {
            history::update(|history| {
                for Row { name, key, scored, .. } in &grades.0 {
                    if let Some((key, (.., score))) = key.zip(scored.as_ref()) {
                        history.record(name, key, score, &[]);
                    }
                }
            })?;
        }
        if let Some(directory) = &self.feedback {
            grades.0.iter().try_for_each(|row| self.write_feedback(row, directory))?;
        }
        match &self.output {
            Some(path) => output::write_file(path, grades.to_csv())?,
            None => output::data(grades.to_csv())?,
        }
        output::note(summary(&grades).trim_end());
        Ok(Exit::Done)
    }

    fn write_feedback(&self, row: &Row, directory: &Path) -> Result<()> {
        let Some(key) = row.key else { return Ok(()) };
        let file = if row.file.is_empty() { String::new() } else { format!(", on {}", row.file) };
        let mut text = inert(&format!("Feedback for {}{file}\n\n", row.name)).into_owned();
        match &row.scored {
            Some((fixed, assessment, score)) => {
                let scored = [Scored { key, fixed, assessment }];
                text += &(report::mutations(&scored) + &report::own_work(&scored));
                text += &report::summary(
                    score,
                    std::slice::from_ref(assessment),
                    self.judging.thresholds(),
                );
                text += &report::questions(&scored[0]);
            }
            None => text += &format!("There is no score: {}.\n", inert(&row.note)),
        }
        make_directory(directory)?;
        let path = directory.join(format!("{}.txt", row.name.replace('/', " - ")));
        output::write_file(&path, anstream::adapter::strip_str(&text).to_string())
    }
}

fn summary(grades: &Grades) -> String {
    let (scored, mut text) = (grades.scores().count(), String::new());
    if let Some([least, median, most]) = grades.mdr_range().map(|it| it.map(report::percent)) {
        let verdicts = [Verdict::Continue, Verdict::Inspect, Verdict::Remutate].map(|verdict| {
            format!(
                "{} {}",
                grades.scores().filter(|it| it.verdict == verdict).count(),
                verdict.name()
            )
        });
        text += &format!("Scored {}: {}.\n", count(scored, "hand-in"), verdicts.join(", "));
        text += &format!("The median MDR is {median}, from {least} to {most}.\n");
    }
    let hardest = grades.hardest().into_iter().take(HARDEST).filter(|&(_, open, _)| open > 0);
    for (index, (operator, open, planted)) in hardest.enumerate() {
        text += if index == 0 { "Least often restored:\n" } else { "" };
        text += &format!("  {:>3} of {planted:<3} {}\n", planted - open, inert(operator));
    }
    let (failed, all) = (grades.0.len() - scored, grades.0.len());
    if failed > 0 {
        text += &format!("{failed} of {all} could not be scored; the column `note` says why.\n");
    }
    text
}
