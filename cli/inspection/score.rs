//! `score`: judges a repaired mutant, or a reviewer's findings.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{
    CopiedFile, FileKey, History, Judged, Key, OwnEdit, PaperFigures, Patch, Renamed, Score,
    Thresholds, Verdict, unified_diff,
};
use mbhmpi_python::Source;
use miette::{Result, bail};
use serde::Serialize;

use super::editable::{Editable, Kind};
use super::findings;
use super::paths::{keep_apart, shown};
use super::report::{self, Scored};
use super::suite::Testing;
use super::tested::Tests;
use crate::exit::Exit;
use crate::{files, output};

#[derive(clap::Args)]
pub(crate) struct ScoreCommand {
    /// The key that `mutate` wrote
    key: PathBuf,
    /// The repaired mutant, or the repaired copy of a project
    #[arg(required_unless_present = "findings")]
    fixed: Option<PathBuf>,
    /// Score a reviewer by what it reported: SARIF, or lines that begin path:line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fixed", "patch", "person", "test"])]
    findings: Option<PathBuf>,
    /// What the same reviewer says of the clean code, which then does not count
    #[arg(long, value_name = "FILE", requires = "findings", conflicts_with = "fixed")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    testing: Testing,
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

impl ScoreCommand {
    pub(super) fn run(self) -> Result<Exit> {
        let key = Key::load(&self.key).map_err(output::report)?;
        match (&self.findings, &self.fixed) {
            (Some(found), _) => findings::score(&key, found, self.baseline.as_deref(), self.json)
                .map(|()| Exit::Done),
            (None, fixed) => self.score_repair(&key, fixed.as_deref().unwrap_or(Path::new(""))),
        }
    }

    fn score_repair(&self, key: &Key, fixed: &Path) -> Result<Exit> {
        if key.is_of_project() && !fixed.is_dir() {
            bail!(
                "{} is the key of a project, so FIXED must be the copy's directory",
                shown(&self.key)
            );
        }
        let path_of = |file: &FileKey| {
            if key.is_of_project() { fixed.join(file.file()) } else { fixed.into() }
        };
        let paths: Vec<_> = key.files.iter().map(path_of).collect();
        let sources =
            paths.iter().map(|path| files::load_source(path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = key.files.iter().zip(&sources).collect();
        let patch = (self.json || self.patch.is_some()).then(|| Patch::of(&files));
        if let Some((path, patch)) = self.patch.as_ref().zip(patch.as_ref()) {
            self.write_patch(path, patch, &key.files, &paths)?;
        }
        let (scores, thresholds) = (self.scores(&files)?, self.judging.thresholds());
        if let Some(person) = &self.person {
            let record = |history: &mut History| {
                for (file, score) in key.files.iter().zip(&scores) {
                    history.record(person, file, score, &[]);
                }
            };
            History::update(Path::new("."), record).map_err(output::report)?;
        }
        let total = Score::total(&scores);
        match patch.filter(|_| self.json) {
            Some(patch) => output::json(&Json::of(key, &scores, &patch, thresholds))?,
            None => {
                let (scored, summary) =
                    (Scored::all(&files, &scores), report::summary(&total, thresholds));
                output::styled(report::mutations(&scored) + &report::own_work(&scored) + &summary)?;
            }
        }
        Ok(if total.verdict(thresholds) == Verdict::Continue { Exit::Done } else { Exit::No })
    }

    /// The score of each file, with the repairs that the tests confirm.
    fn scores(&self, files: &[(&FileKey, &Source)]) -> Result<Vec<Score>> {
        let scores_with = |confirmed: &[(usize, usize)]| {
            let of_file = |(index, &(key, fixed)): (usize, &(&FileKey, &Source))| {
                let faults = confirmed.iter().filter(|&&(file, _)| file == index);
                Score::of(key, fixed, &faults.map(|&(_, fault)| fault).collect::<Vec<_>>())
            };
            files.iter().enumerate().map(of_file).collect::<Vec<_>>()
        };
        let scores = scores_with(&[]);
        let mut tests = Tests::new(&self.testing);
        let copied: Vec<_> = files
            .iter()
            .map(|(key, _)| CopiedFile::of(Path::new("."), key.file().as_ref()))
            .collect();
        let confirmed = tests.confirmed(&copied, files, &scores, tests.has_command())?;
        Ok(if confirmed.is_empty() { scores } else { scores_with(&confirmed) })
    }

    fn write_patch(
        &self,
        path: &Path,
        patch: &Patch,
        keys: &[FileKey],
        repairs: &[PathBuf],
    ) -> Result<()> {
        let mut bytes = Vec::new();
        for ((key, fixed), source) in keys.iter().zip(repairs).zip(patch.sources()) {
            for input in
                [("KEY", &*self.key), ("FIXED", fixed), ("the clean file", key.file().as_ref())]
            {
                keep_apart(&[input, ("--patch", path)])?;
            }
            bytes.extend(unified_diff(key.file(), key.clean().bytes(), source.bytes()));
        }
        let diff = Editable { kind: Kind::OwnFixes, path: path.into(), bytes };
        diff.check()?;
        diff.write()?;
        for (_, edit) in patch.held_back() {
            output::note(report::held_edit(edit, &files::name_of(&repairs[edit.file])));
        }
        Ok(())
    }
}

/// The output of `score --json`.
#[derive(Serialize)]
struct Json<'a> {
    verdict: Verdict,
    mdr: f64,
    cmr: f64,
    exact: bool,
    planted: usize,
    found: usize,
    mutations: Vec<InFile<'a, &'a Judged>>,
    own_edits: Vec<InFile<'a, &'a OwnEdit>>,
    held_back: Vec<InFile<'a, HeldBack<'a>>>,
    renamed: Vec<InFile<'a, &'a Renamed>>,
    paper: PaperFigures,
}

/// Only the items of a project's score name their file.
#[derive(Serialize)]
struct InFile<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize)]
struct HeldBack<'a> {
    line: usize,
    function: Option<&'a str>,
    before: &'a str,
    after: &'a str,
    reason: Option<&'a str>,
    holds_fault: bool,
}

impl<'a> Json<'a> {
    fn of(key: &'a Key, scores: &'a [Score], patch: &'a Patch, thresholds: Thresholds) -> Self {
        let name = |file: usize| key.is_of_project().then(|| key.files[file].file());
        let (mut mutations, mut own_edits, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for (file, score) in scores.iter().enumerate().map(|(index, score)| (name(index), score)) {
            mutations.extend(score.mutations.iter().map(|item| InFile { file, item }));
            own_edits.extend(score.own_edits.iter().map(|item| InFile { file, item }));
            renamed.extend(score.renamed.iter().map(|item| InFile { file, item }));
        }
        let held_back = patch.held_back().map(|(_, edit)| InFile {
            file: name(edit.file),
            item: HeldBack {
                line: edit.line,
                function: edit.name.as_deref(),
                before: &edit.before,
                after: &edit.after,
                reason: edit.reason.as_deref(),
                holds_fault: edit.holds_fault,
            },
        });
        let total = Score::total(scores);
        Self {
            verdict: total.verdict(thresholds),
            mdr: total.mdr(),
            cmr: total.cmr(),
            exact: total.is_exact(),
            planted: mutations.len(),
            found: total.mutations.iter().filter(|judged| judged.found).count(),
            mutations,
            own_edits,
            held_back: held_back.collect(),
            renamed,
            paper: total.paper(),
        }
    }
}
