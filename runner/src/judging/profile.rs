//! Where a run's time goes, as lines of JSON in the file that `MBHMPI_PROFILE` names.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

use serde_json::{Value, json};

use super::subject::Subject;
use super::verdict::Verdict;
use crate::RunError;

pub(super) struct Profile {
    file: Option<File>,
    pub(super) started: Instant,
}

impl Profile {
    pub(super) fn open() -> Result<Self, RunError> {
        let open = |path: std::ffi::OsString| {
            File::options()
                .create(true)
                .append(true)
                .open(&path)
                .map_err(RunError::at(path.as_ref()))
        };
        Ok(Self {
            file: std::env::var_os("MBHMPI_PROFILE").map(open).transpose()?,
            started: Instant::now(),
        })
    }

    pub(super) fn phase(&self, phase: &str, started: Instant) {
        self.add(json!({ "phase": phase, "status": null, "floor_seconds": 0 }), started);
    }

    /// A mutant that the first few tests did not kill has no verdict.
    pub(super) fn mutant(
        &self,
        subject: &Subject<'_>,
        verdict: Option<&Verdict>,
        started: Instant,
    ) {
        let floor = verdict.and_then(|verdict| {
            let (coverage, tests) = verdict.tests.as_ref()?;
            let from = if verdict.status.is_missed() { 0 } else { tests.len().saturating_sub(1) };
            Some(coverage.recording.seconds(&tests[from..]))
        });
        let edit = subject.first_edit();
        let (file, line, status) =
            (edit.file, edit.first_line, verdict.map(|verdict| verdict.status));
        self.add(json!({ "phase": "mutants", "file": file, "line": line, "status": status, "floor_seconds": floor.unwrap_or(0.0) }), started);
    }

    fn add(&self, mut line: Value, started: Instant) {
        let Some(mut file) = self.file.as_ref() else { return };
        line["start"] = started.saturating_duration_since(self.started).as_secs_f64().into();
        line["seconds"] = started.elapsed().as_secs_f64().into();
        // A profile that cannot be written is no reason to lose a run.
        let _ = file.write_all(format!("{line}\n").as_bytes());
    }
}
