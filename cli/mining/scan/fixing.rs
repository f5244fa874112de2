//! `--fix`: writes the fixes into the user's files, each file whole or not at all.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_inspection::real_path;
use mbhmpi_miner::twins::Twin;
use mbhmpi_python::MAX_SOURCE_BYTES;
use mbhmpi_runtime::scan::{File, Finding, Mended, Scanner, mend};
use miette::{Result, ensure};

use super::project::{Project, shown};
use crate::output::{self, inert};
use crate::{files, parallel};

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) fixes: usize,
    pub(super) files: usize,
    /// How many files had fixes that could not be written.
    pub(super) unwritten: usize,
}

/// `scanner` finds nested findings again once those inside them are fixed. The twins of a fix have none.
pub(super) fn fix(twins: &[Twin], scanner: Option<&Scanner>, project: &Project) -> Result<Outcome> {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for Twin { finding, .. } in twins.iter().filter(|twin| twin.is_current) {
        let finding =
            if scanner.is_some() { finding.clone() } else { finding.clone().with_comments() };
        by_path.entry(finding.file.source.path().map(Path::to_owned)).or_default().push(finding);
    }
    let files = project
        .files
        .iter()
        .filter_map(|file| Some((file, by_path.remove(&Some(file.path.clone()))?)));
    let mut files: Vec<_> = files.collect();
    // A file that a link leads to as well is fixed once.
    files.sort_by_cached_key(|(file, _)| real_path(&file.path));
    files.dedup_by_key(|(file, _)| real_path(&file.path));

    // Rules may look into other files, so none is written until all are mended.
    let mut mended = Vec::new();
    parallel::in_order(
        &files,
        |(listed, findings), _| {
            let search = |file: &Arc<File>| {
                scanner.map_or_else(Vec::new, |scanner| {
                    scanner.findings(file, listed.reason.is_some())
                })
            };
            mend(findings, search)
        },
        |file| {
            mended.push(file);
            Ok(())
        },
    )?;
    let mut outcome = Outcome::default();
    for ((listed, findings), mended) in files.iter().zip(mended) {
        let Some(mended) = mended else { continue };
        match write(&listed.path, &findings[0], &mended) {
            Ok(()) => {
                (outcome.fixes, outcome.files) = (outcome.fixes + mended.fixes, outcome.files + 1)
            }
            Err(error) => {
                output::show(&error);
                outcome.unwritten += 1;
            }
        }
    }
    Ok(outcome)
}

/// `finding` holds the file as it was searched.
fn write(path: &Path, finding: &Finding, mended: &Mended) -> Result<()> {
    let name = inert(&shown(path)).into_owned();
    let is_writable =
        path.metadata().is_ok_and(|file| file.is_file() && !file.permissions().readonly());
    ensure!(is_writable, "cannot fix {name}: it is read-only, or no ordinary file");
    let is_as_read = files::read(path, MAX_SOURCE_BYTES)? == finding.file.source.bytes();
    ensure!(is_as_read, "cannot fix {name}: it changed while it was searched");
    output::write_file(path, mended.file.source.bytes())
}
