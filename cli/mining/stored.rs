//! An extract as a source.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use mbhmpi_history::Reading;
use mbhmpi_miner::{ExtractError, ExtractReader, Header, Record};
use miette::{Report, Result, bail, miette};

use super::search::{Search, spinner};
use crate::files::name_of;
use crate::output::{self, inert};

/// An extract of which only the header has been read, as there may be more than can be kept open.
pub(super) struct Stored {
    path: PathBuf,
    pub(super) header: Header,
    /// Whether another source's path ends in the same name.
    pub(super) has_namesake: bool,
}

/// The extract that a SOURCE argument names, if it names one.
pub(super) fn path_in(argument: &OsStr) -> Result<Option<&Path>> {
    let path = Path::new(argument);
    if let Some((name, file)) = argument.to_str().and_then(|text| text.split_once('='))
        && !path.exists()
        && Path::new(file).exists()
        && ExtractReader::recognises(Path::new(file))
    {
        bail!(
            help = format!("extract its source again, as {}=PATH", inert(name)),
            "{} has the name that it was extracted under",
            inert(file)
        );
    }
    Ok(Some(path).filter(|path| ExtractReader::recognises(path)))
}

impl Stored {
    pub(super) fn open(path: &Path, search: &Search) -> Result<Self> {
        let header = ExtractReader::open(path).map_err(explain)?.header;
        let (asked, used) = (&search.finding, &header.finding);
        let conflicts = [
            ("fix-pattern", asked.fix_pattern.is_some() && asked.fix_pattern != used.fix_pattern),
            ("fix-label", !asked.fix_labels.is_empty() && asked.fix_labels != used.fix_labels),
            ("exclude", asked.exclude.iter().any(|glob| !used.exclude.contains(glob))),
            ("commit", !search.choice.commits.is_empty()),
            ("pull", !search.choice.pulls.is_empty()),
        ];
        if let Some((flag, _)) = conflicts.iter().find(|(_, is_in_conflict)| *is_in_conflict) {
            bail!(
                help = format!("give --{flag} to `mbhmpi extract`, or read the source itself"),
                "--{flag} needs the history, and {} holds only the fixes that were found in it",
                inert(&name_of(path))
            );
        }
        Ok(Self { path: path.into(), header, has_namesake: false })
    }

    /// Gives `consume` the records that `search` does not leave out.
    pub(super) fn read(
        &self,
        Search { options, choice, .. }: &Search,
        mut consume: impl FnMut(Vec<Record>),
    ) -> Result<Reading> {
        let name = inert(&name_of(&self.path)).into_owned();
        if options.until.is_some() && choice.wants_snapshot && self.header.present_files > 0 {
            output::note(format_args!(
                "{name}: --until leaves out its later fixes, but its present code is as extracted"
            ));
        }
        let _spinner =
            spinner().with_message(name).with_finish(indicatif::ProgressFinish::AndClear);
        let mut reader = ExtractReader::open(&self.path).map_err(explain)?;
        let mut tally = reader.header.tally.clone();
        while let Some(mut records) = reader.batch().map_err(explain)? {
            records.retain_mut(|record| {
                self.qualify(&mut record.repository);
                let reason = choice.reason_to_skip(options, &record.outline());
                reason.map(|reason| tally.skip_after_all(reason)).is_none()
            });
            consume(records);
        }
        let mut snapshot = reader.finish(choice.wants_snapshot).map_err(explain)?;
        snapshot.iter_mut().for_each(|snapshot| self.qualify(&mut snapshot.repository));
        Ok(Reading { tally, snapshot, ..Reading::default() })
    }

    /// Tells a repository from a namesake, as if both had been read from their paths.
    fn qualify(&self, repository: &mut String) {
        if let Some([short, long]) = &self.header.path_names
            && self.has_namesake
            && repository == short
        {
            repository.clone_from(long);
        }
    }
}

pub(super) fn explain(error: ExtractError) -> Report {
    let message = inert(&error.to_string()).into_owned();
    match error {
        ExtractError::Damaged { .. } => miette!(help = "run `mbhmpi extract` again", "{message}"),
        ExtractError::Newer { .. } => miette!(help = "upgrade mbhmpi", "{message}"),
        _ => miette!("{message}"),
    }
}
