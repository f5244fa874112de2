//! `grade`: many repairs, scored into one CSV.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{Grades, HandIn, History, Key, Row, Thresholds, Verdict, keys_in};
use miette::{Result, bail};

use super::editable::{Editable, Kind};
use super::paths::{make_directory, shown};
use super::report::{self, Scored};
use super::score::Judging;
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
        let hand_ins = HandIn::all_in(&self.repairs).map_err(output::report)?;
        let (is_class, thresholds) = (self.keys.is_dir(), self.judging.thresholds());
        let keys = match is_class {
            true => keys_in(&self.keys),
            false => Key::load_file(&self.keys).map(|key| vec![(String::new(), key)]),
        };
        let keys = keys.map_err(output::report)?;
        if keys.is_empty() {
            bail!("{} holds no .json file", shown(&self.keys));
        }
        let grades = match is_class {
            true => Grades::by_name(&keys, &hand_ins),
            false => Grades::against(&keys[0].1, &hand_ins),
        };
        let outputs = self.outputs(&grades)?;
        outputs.iter().try_for_each(Editable::check)?;
        if self.record {
            History::update(Path::new("."), |history| record(&grades, history))
                .map_err(output::report)?;
        }
        outputs.iter().try_for_each(Editable::write)?;
        if self.output.is_none() {
            output::data(grades.to_csv(thresholds))?;
        }
        output::note(summary(&grades, thresholds).trim_end());
        Ok(Exit::Done)
    }

    /// The files that the user asked for, in directories that exist.
    fn outputs(&self, grades: &Grades) -> Result<Vec<Editable>> {
        let (mut outputs, thresholds) = (Vec::new(), self.judging.thresholds());
        if let Some(directory) = &self.feedback {
            make_directory(directory)?;
            outputs.extend(grades.0.iter().filter_map(|row| {
                let path = directory.join(format!("{}.txt", row.name.replace('/', " - ")));
                Some(Editable {
                    kind: Kind::Feedback,
                    path,
                    bytes: feedback(row, thresholds)?.into(),
                })
            }));
        }
        let table = |path| {
            let csv = grades.to_csv(thresholds);
            // Without a byte order mark, Excel reads a file in the system's own encoding.
            let mark = if csv.is_ascii() { "" } else { "\u{feff}" };
            Editable { kind: Kind::Grades, path, bytes: [mark.as_bytes(), &csv].concat() }
        };
        outputs.extend(self.output.clone().map(table));
        Ok(outputs)
    }
}

fn record(grades: &Grades, history: &mut History) {
    for Row { name, key, scored, .. } in &grades.0 {
        if let Some((key, (_, score))) = key.zip(scored.as_ref()) {
            history.record(name, key, score, &[]);
        }
    }
}

/// `None` for a hand-in that is nobody's.
fn feedback(row: &Row, thresholds: Thresholds) -> Option<String> {
    let key = row.key?;
    let file = if row.file.is_empty() { String::new() } else { format!(", on {}", row.file) };
    let mut text = inert(&format!("Feedback for {}{file}\n\n", row.name)).into_owned();
    match &row.scored {
        Some((fixed, score)) => {
            let scored = [Scored { key, fixed, score }];
            text += &(report::mutations(&scored) + &report::own_work(&scored));
            text += &(report::summary(score, thresholds) + &report::questions(&scored[0]));
        }
        None => text += &format!("There is no score: {}.\n", inert(&row.note)),
    }
    Some(anstream::adapter::strip_str(&text).to_string())
}

fn summary(grades: &Grades, thresholds: Thresholds) -> String {
    let (scored, mut text) = (grades.scores().count(), String::new());
    if let Some([least, median, most]) = grades.mdr_range().map(|range| range.map(report::percent))
    {
        let verdicts = [Verdict::Continue, Verdict::Inspect, Verdict::Remutate].map(|verdict| {
            format!(
                "{} {}",
                grades.scores().filter(|score| score.verdict(thresholds) == verdict).count(),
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
