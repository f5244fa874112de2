//! The author's own fixes, without any planted fault.
//!
//! The patch starts from the clean file and never takes part of a function. `pieces` cuts both
//! versions into functions and other statements, and each piece that differs is an [`Edit`]. One is
//! applied only if no chain of uses links it to a fault that was not put back exactly (`uses`,
//! `faults`), or to another edit that is held back. The held edits wait for the author's [`Resolution`].

mod conflict;
mod copied_faults;
mod edit;
mod faults;
mod holding;
mod layout;
mod pieces;
mod uses;

use std::collections::BTreeSet;

pub use conflict::Conflict;
pub use edit::{BrokenFile, Edit, Resolution};
use holding::UseGraph;
use mbhmpi_python::{Model, Source};
use pieces::Slot;

use crate::scoring::{Repair, Reworded, Site, Sites};
use crate::text::{self, LineMap};
use crate::{FileKey, Status};

/// The edits to the files of one inspection, and the files that come of them.
pub struct Patch<'k> {
    keys: Vec<&'k FileKey>,
    slots: Vec<Slot>,
    edits: Vec<Edit>,
    resolutions: Vec<Resolution>,
    /// For each file, the names that the clean version has or the repaired one defines.
    defined: Vec<BTreeSet<String>>,
    sources: Vec<Source>,
}

impl<'k> Patch<'k> {
    /// Each file is a key, and the repair of its mutant.
    pub fn of(files: &[(&'k FileKey, &Source)]) -> Self {
        Self::leaving(files, None)
    }

    /// The author's versions keep the fault `left`, a file and a mutation, as the author has it.
    fn leaving(files: &[(&'k FileKey, &Source)], left: Option<(usize, usize)>) -> Self {
        let sites: Vec<_> = files.iter().map(|(key, _)| Sites::of(key)).collect();
        let authored: Vec<_> = (0..files.len())
            .map(|file| {
                let left = left.filter(|left| left.0 == file).map(|left| left.1);
                Authored::of(&sites[file], files[file].1, left)
            })
            .collect();
        let repairs: Vec<_> = sites
            .iter()
            .zip(&authored)
            .map(|(sites, file)| Repair::of(sites, file.source.tree()))
            .collect();
        let pieces = pieces::of(&repairs);
        let open: Vec<_> = authored.iter().map(|file| &file.open[..]).collect();
        let mut graph = UseGraph::of(&repairs, &pieces, &open);
        let (slots, mut edits) = pieces::as_text(&repairs, &pieces);
        for edit in &mut edits {
            let Authored { lines, reworded, .. } = &authored[edit.file];
            for line in [&mut edit.line, &mut edit.first_lines[1]] {
                *line = reworded.line_as_written(lines.nearest(*line));
            }
        }
        let defined = |repair: &Repair| {
            let [clean, fixed] = [repair.sites.clean.tree(), repair.fixed.tree()].map(Model::of);
            // What the clean file reads and does not bind may come from `import *`.
            let bound = fixed.symbols().iter().filter(|symbol| !symbol.bindings.is_empty());
            bound.chain(clean.symbols()).map(|symbol| symbol.name.to_string()).collect()
        };
        let mut patch = Self {
            keys: files.iter().map(|&(key, _)| key).collect(),
            resolutions: vec![Resolution::Drop; edits.len()],
            defined: repairs.iter().map(defined).collect(),
            sources: files.iter().map(|(key, _)| key.clean().clone()).collect(),
            slots,
            edits,
        };
        // With every edit held back the files are the clean ones, so this ends.
        loop {
            graph.describe(&mut patch.edits);
            let resolution = |edit: &Edit| {
                if edit.reason.is_none() { Resolution::Take } else { Resolution::Drop }
            };
            match patch.resolve(patch.edits.iter().map(resolution).collect()) {
                Ok(()) => return patch,
                Err(broken) => graph.mend(&broken),
            }
        }
    }

    /// The files, with the edits that are taken.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// For each edit, what has become of it.
    pub fn resolutions(&self) -> &[Resolution] {
        &self.resolutions
    }

    /// The edits that are applied only if the author says so, with their indexes.
    pub fn held_back(&self) -> impl Iterator<Item = (usize, &Edit)> {
        self.edits.iter().enumerate().filter(|(_, edit)| edit.reason.is_some())
    }

    /// The clean text of an edit and the author's, for the author to make one of them.
    pub fn conflict(&self, edit: usize) -> Conflict {
        let slots = || self.slots.iter().filter(|slot| slot.edit == Some(edit));
        Conflict {
            clean: slots().map(|slot| &*slot.old).collect(),
            yours: slots().map(|slot| &*slot.new).collect(),
        }
    }

    /// Takes these resolutions, one for each edit, unless they would break a file.
    pub fn resolve(&mut self, resolutions: Vec<Resolution>) -> Result<(), BrokenFile> {
        self.sources = self.with(&resolutions)?;
        self.resolutions = resolutions;
        Ok(())
    }

    /// Whether an edit is held back that may be meant to repair this mutation.
    pub(crate) fn has_edit_for(&self, file: usize, mutation: usize) -> bool {
        self.edits.iter().any(|edit| edit.faults.contains(&(file, mutation)))
    }

    /// The files with one fault as the author left it, and with the edits that may depend on it.
    /// The other edits are left out, as the tests may not yet expect what the author fixed.
    pub(crate) fn trial(
        files: &[(&'k FileKey, &Source)],
        file: usize,
        mutation: usize,
    ) -> Result<Vec<Source>, BrokenFile> {
        let patch = Self::leaving(files, Some((file, mutation)));
        let is_wanted = |edit: &Edit| {
            edit.faults.contains(&(file, mutation)) || edit.only_adds && edit.reason.is_none()
        };
        let resolution = |edit| if is_wanted(edit) { Resolution::Take } else { Resolution::Drop };
        patch.with(&patch.edits.iter().map(resolution).collect::<Vec<_>>())
    }

    fn with(&self, resolutions: &[Resolution]) -> Result<Vec<Source>, BrokenFile> {
        (0..self.keys.len()).map(|file| self.source(file, resolutions)).collect()
    }

    fn source(&self, file: usize, resolutions: &[Resolution]) -> Result<Source, BrokenFile> {
        let (key, mut edits) = (self.keys[file], self.edits.iter().zip(resolutions));
        if edits.all(|(edit, resolution)| edit.file != file || *resolution == Resolution::Drop) {
            return Ok(key.clean().clone());
        }
        let slots = self.slots.iter().filter(|slot| slot.file == file);
        let parse = |text| Source::from_text(text).map_err(|error| BrokenFile::Syntax(file, error));
        let joined = parse(pieces::joined(slots, resolutions, key.clean().tree().newline()))?;
        let source = parse(layout::as_in_clean(key, joined.tree()))?;
        let undefined = |source: &Source| -> BTreeSet<_> {
            Model::of(source.tree()).undefined_names().map(|name| name.label().to_owned()).collect()
        };
        let lost = &undefined(&source) - &undefined(key.clean());
        match lost.into_iter().find(|name| self.defined[file].contains(name)) {
            Some(name) => Err(BrokenFile::Undefined(file, name)),
            None => Ok(source),
        }
    }
}

/// The author's version of a file: right repairs are in the clean words, and missed faults are
/// taken out where the author left their text alone, so that a held edit is fit to be taken.
struct Authored {
    source: Source,
    /// The mutations that were not put back exactly.
    open: Vec<usize>,
    reworded: Reworded,
    /// From `source` to the reworded file.
    lines: LineMap,
}

impl Authored {
    fn of(sites: &Sites, fixed: &Source, left: Option<usize>) -> Self {
        let newline = sites.clean.tree().newline();
        let with_newline = |line| match text::without_break(line) {
            row if row == line => row.to_owned(),
            row => format!("{row}{newline}"),
        };
        let converted = (fixed.tree().newline() != newline)
            .then(|| Source::from_text(text::lines(fixed.text()).map(with_newline).collect()).ok());
        let reworded = Reworded::of(sites, converted.flatten().as_ref().unwrap_or(fixed), &[]);
        let repair = Repair::of(sites, reworded.source.tree());
        let open = sites.all.iter().filter(|site| !faults::is_put_back(&repair, &reworded, site));
        let open = open.map(|site| site.index).collect();
        let is_missed = |site: &&Site| reworded.statuses[site.index] == Status::Missed;
        let missed = sites.all.iter().filter(is_missed).filter(|site| Some(site.index) != left);
        let source = faults::without(&repair, missed);
        let source = source.unwrap_or_else(|| reworded.source.clone());
        let lines = LineMap::between(source.text(), reworded.source.text());
        Self { source, open, reworded, lines }
    }
}
