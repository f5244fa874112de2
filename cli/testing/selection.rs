//! Which mutants a run is about: paths, ids, changed lines and a shard.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use mbhmpi_runner::{Listed, Listing, Selection};
use miette::{Result, bail};

use super::ROOT;
use super::listing::relative;
use crate::changes::{Changes, changed_lines};
use crate::output::inert;

#[derive(clap::Args)]
pub(super) struct Choice {
    /// Directories, files or mutant ids. Files and ids are judged again even if nothing changed
    #[arg(value_name = "PATH | ID")]
    targets: Vec<PathBuf>,
    /// Only the lines that have changed since this git reference
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Only the Kth of N equal parts; `merge` joins their results
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = parse().filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

impl Choice {
    pub(super) fn paths(&self) -> Result<Vec<PathBuf>> {
        self.targets.iter().filter(|target| target.exists()).map(|path| relative(path)).collect()
    }

    /// What to do about each chosen mutant, by its id.
    pub(super) fn resolve(&self, listings: &[Listing]) -> Result<BTreeMap<String, Selection>> {
        let mutants = || listings.iter().flat_map(Listing::mutants);
        let ids = self.targets.iter().filter(|target| !target.exists());
        let ids: BTreeSet<_> = ids.map(|id| id.to_string_lossy()).collect();
        if let Some(unknown) = ids.iter().find(|id| !mutants().any(|mutant| mutant.id == **id)) {
            bail!("{} is neither a path nor the id of a mutant", inert(unknown));
        }
        let paths = self.paths()?;
        let changes =
            self.diff.as_ref().map(|name| changed_lines(ROOT.as_ref(), name)).transpose()?;
        let selection = |mutant: &Listed| {
            let file = Path::new(&mutant.file);
            if ids.contains(mutant.id.as_str()) || paths.iter().any(|path| path == file) {
                return Some(Selection::JudgeAgain);
            }
            let is_inside = paths.iter().any(|path| file.starts_with(path));
            (is_inside || self.targets.is_empty()).then_some(Selection::Judge)
        };
        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let changed =
            mutants().filter(|mutant| changes.as_ref().is_none_or(|c| touches(mutant, c)));
        let chosen = changed.filter_map(|mutant| Some((mutant.id.clone(), selection(mutant)?)));
        Ok(chosen.skip(number - 1).step_by(count).collect())
    }
}

fn touches(mutant: &Listed, changes: &Changes) -> bool {
    let last = mutant.line + mutant.original.trim_end().matches('\n').count();
    let mut changed = changes.get(Path::new(&mutant.file)).into_iter().flatten();
    changed.any(|lines| *lines.start() <= last && mutant.line <= *lines.end())
}
