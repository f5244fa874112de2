//! `score`: judges a repaired mutant, or a reviewer's findings.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{
    Assessment, Judged, Key, OwnEdit, PaperFigures, Patch, Placed, ProjectKey, Renamed, Thresholds,
    Verdict, unified_diff,
};
use mbhmpi_python::Source;
use miette::{Result, bail};
use serde::Serialize;

use super::report::{self, Scored};
use super::{findings, history, store, tested};
use crate::exit::Exit;
use crate::{files, output};

#[derive(clap::Args)]
pub(crate) struct Score {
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
    /// A shell command that runs the tests, to judge repairs that differ from the clean code
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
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
        let project = store::load(&self.key, "key", ProjectKey::from_json)?;
        match (&self.findings, &self.fixed) {
            (Some(found), _) => {
                findings::score(&project, found, self.baseline.as_deref(), self.json)
                    .map(|()| Exit::Done)
            }
            (None, fixed) => self.score_repair(&project, fixed.as_deref().unwrap_or(Path::new(""))),
        }
    }

    fn score_repair(&self, project: &ProjectKey, fixed: &Path) -> Result<Exit> {
        if project.is_of_project() && !fixed.is_dir() {
            bail!(
                "{} is the key of a project, so FIXED must be the copy's directory",
                store::shown(&self.key)
            );
        }
        let path_of =
            |key: &Key| if project.is_of_project() { fixed.join(key.file()) } else { fixed.into() };
        let paths = Vec::from_iter(project.keys.iter().map(path_of));
        let sources =
            paths.iter().map(|path| files::load_source(path)).collect::<Result<Vec<_>>>()?;
        let files = Vec::from_iter(project.keys.iter().zip(&sources));
        let (assessments, thresholds) = (self.assess(&files)?, self.judging.thresholds());
        let score = Assessment::total(&assessments, thresholds);
        let patch = (self.json || self.patch.is_some()).then(|| Patch::of(&files));
        if let Some((path, patch)) = self.patch.as_ref().zip(patch.as_ref()) {
            self.write_patch(path, patch, &project.keys, &paths)?;
        }
        if let Some(person) = &self.person {
            history::update(|history| {
                for (key, assessment) in project.keys.iter().zip(&assessments) {
                    history.record_file(person, key, &assessment.mutations, &[]);
                }
            })?;
        }
        match patch.filter(|_| self.json) {
            Some(patch) => output::json(&Json::of(project, &score, &assessments, &patch))?,
            None => {
                let scored = Scored::all(&files, &assessments);
                let summary = report::summary(&score, &assessments, thresholds);
                output::styled(report::mutations(&scored) + &report::own_work(&scored) + &summary)?;
            }
        }
        Ok(if score.verdict == Verdict::Continue { Exit::Done } else { Exit::No })
    }

    fn assess(&self, files: &[(&Key, &Source)]) -> Result<Vec<Assessment>> {
        let assess = |confirmed: &[(usize, usize)]| {
            let of_file = |(file, &(key, fixed)): (usize, &(&Key, &Source))| {
                let confirmed = confirmed.iter().filter(|it| it.0 == file).map(|it| it.1);
                Assessment::of(key, fixed, &Vec::from_iter(confirmed))
            };
            Vec::from_iter(files.iter().enumerate().map(of_file))
        };
        let assessments = assess(&[]);
        let Some(command) = &self.test else { return Ok(assessments) };
        let places = Vec::from_iter(files.iter().map(|(key, _)| Placed::of(key.file().as_ref())));
        Ok(assess(&tested::confirmed(command, &places, files, &assessments)?))
    }

    fn write_patch(
        &self,
        path: &Path,
        patch: &Patch,
        keys: &[Key],
        repairs: &[PathBuf],
    ) -> Result<()> {
        let mut diff = Vec::new();
        for ((key, fixed), source) in keys.iter().zip(repairs).zip(patch.sources()) {
            for input in
                [("KEY", &*self.key), ("FIXED", fixed), ("the clean file", key.file().as_ref())]
            {
                store::keep_apart(&[input, ("--patch", path)])?;
            }
            diff.extend(unified_diff(key.file(), key.clean().bytes(), source.bytes()));
        }
        output::write_file(path, diff)?;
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
    mutations: Vec<InFile<'a, Found<'a>>>,
    own_edits: Vec<InFile<'a, &'a OwnEdit>>,
    held_back: Vec<InFile<'a, HeldBack<'a>>>,
    renamed: Vec<InFile<'a, &'a Renamed>>,
    paper: &'a PaperFigures,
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
struct Found<'a> {
    #[serde(flatten)]
    judged: &'a Judged,
    found: bool,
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
    fn of(
        project: &'a ProjectKey,
        score: &'a mbhmpi_inspection::Score,
        files: &'a [Assessment],
        patch: &'a Patch,
    ) -> Self {
        let name = |file: usize| project.is_of_project().then(|| project.keys[file].file());
        let (mut mutations, mut own_edits, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for (file, it) in files.iter().enumerate().map(|(index, it)| (name(index), it)) {
            let judged = it.mutations.iter().zip(&it.found);
            mutations.extend(
                judged.map(|(judged, &found)| InFile { file, item: Found { judged, found } }),
            );
            own_edits.extend(it.own_edits.iter().map(|item| InFile { file, item }));
            renamed.extend(it.renamed.iter().map(|item| InFile { file, item }));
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
        Self {
            verdict: score.verdict,
            mdr: score.mdr,
            cmr: score.cmr,
            exact: score.exact,
            planted: mutations.len(),
            found: mutations.iter().filter(|it| it.item.found).count(),
            mutations,
            own_edits,
            held_back: held_back.collect(),
            renamed,
            paper: &score.paper,
        }
    }
}
