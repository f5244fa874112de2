//! Running the tests against the undoings, as mutants with a store of their own.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use mbhmpi_miner::KnownLiterals;
use mbhmpi_miner::undo::FileEdit;
use mbhmpi_runner::{
    Filter, LastRun, Listing, OperatorNote, Plan, Run, Scope, Settings, Status, Store,
};
use mbhmpi_runtime::Mutation;
use miette::{Result, bail, miette};
use rayon::prelude::*;

use super::Files;
use super::diff::undone;
use super::row::{Piece, Row};
use crate::files;
use crate::output::inert;
use crate::testing::{Meter, REGRESS_STATE, ROOT, VerdictFlags, claimed, report};

pub(super) struct Judge<'a> {
    pub(super) flags: &'a VerdictFlags,
    pub(super) settings: &'a Settings,
    /// The names of all sources, with those that could not be read.
    pub(super) names: &'a [String],
    pub(super) files: &'a Files,
    pub(super) known: &'a KnownLiterals<'a>,
}

impl Judge<'_> {
    /// Gives each piece its verdict. Those that an earlier run gave, and that still stand, are kept.
    pub(super) fn judge(&self, rows: &mut [Row], deadline: Option<Instant>) -> Result<()> {
        if rows.iter().all(|row| row.whole.is_none()) {
            return Ok(());
        }
        let (root, state) = (Path::new(ROOT), Path::new(REGRESS_STATE));
        self.refuse_compiled_modules(rows)?;
        files::state_directory(root)?;
        std::fs::create_dir_all(state)
            .map_err(|error| miette!("cannot make {REGRESS_STATE}: {error}"))?;
        let (store, meter) = (&claimed(Store::claim(state))?, Meter::start());
        let listings = self.listings(rows);
        let chosen = &Scope::default().choose(&listings).map_err(report)?;
        let (settings, sandbox) = (self.settings, &self.flags.sandbox(root)?);
        let run = Run { root, state, store, settings, sandbox, confirm: self.flags.confirm };
        let plan = Plan { sources: self.names, listings, unreadable: &[], chosen, deadline };
        let outcome = run.carry_out(plan, |event| meter.read().show(event));
        meter.read().finish();
        outcome.map_err(report)?;

        let results =
            LastRun::open(root, state).and_then(|last| last.load(Filter::All)).map_err(report)?;
        let current = results
            .mutants()
            .filter(|judged| !judged.is_out_of_date && judged.status != Status::Skipped);
        let verdicts: HashMap<_, _> = current.map(|judged| (&judged.mutant.id, judged)).collect();
        for piece in rows.iter_mut().flat_map(|row| row.whole.iter_mut().chain(&mut row.parts)) {
            piece.verdict = verdicts.get(&piece.id).map(|&judged| judged.clone());
        }
        Ok(())
    }

    /// An edit of a source that Python does not import would seem to be missed.
    fn refuse_compiled_modules(&self, rows: &[Row]) -> Result<()> {
        let edits = rows.iter().flat_map(|row| &row.whole).flat_map(|whole| &whole.edits);
        let names: HashSet<_> = edits.map(|edit| &*self.files[edit.file].0).collect();
        let names: Vec<_> = names.into_iter().collect();
        let compiled = self.settings.compiled_modules(ROOT.as_ref(), &names).map_err(report)?;
        if let Some((name, module)) = compiled.into_iter().next() {
            bail!(
                help =
                    "delete the compiled module to test its source, or put the source in `exclude`",
                "Python imports {} in place of {}",
                inert(&module),
                inert(&name)
            );
        }
        Ok(())
    }

    fn listings(&self, rows: &[Row]) -> Vec<Listing> {
        let mut ids = HashSet::new();
        let pieces = rows
            .iter()
            .flat_map(|row| row.whole.iter().chain(&row.parts).map(move |piece| (row, piece)));
        let pieces: Vec<_> = pieces.filter(|(_, piece)| ids.insert(&piece.id)).collect();
        let mutants: Vec<_> =
            pieces.par_iter().map(|(row, piece)| self.mutant(row, piece)).collect();
        let empty =
            |(name, source): &(String, _)| Listing::empty(name.clone(), Clone::clone(source));
        let mut listings: Vec<_> = self.files.iter().map(empty).collect();
        for ((row, piece), (shown, edits)) in pieces.into_iter().zip(mutants) {
            let doc = Some(format!("Undoes {}: {}", row.about.reference, row.about.title));
            listings[piece.main_edit().file].add(
                shown,
                edits,
                OperatorNote { doc, ask: None, is_mined: true },
            );
        }
        listings
    }

    /// The mutation that stands for a piece, and its edits unless that is the only one. `accept`
    /// quotes the first in a file that is committed, so it has no literal that today's code lacks.
    fn mutant(&self, row: &Row, piece: &Piece) -> (Mutation, Vec<Mutation>) {
        let main = piece.main_edit();
        let own_file =
            piece.edits_by_file().find(|edits| edits[0].file == main.file).unwrap_or_default();
        let [exact, masked] =
            [None, Some(self.known)].map(|known| undone(own_file, self.files, known));
        let shown = match exact == masked {
            true => main.clone(),
            false => spanning(main, self.files[main.file].1.text(), &masked),
        };
        let edits: Vec<_> =
            piece.edits.iter().map(|edit| past_line_end(edit, self.files)).collect();
        let is_ordinary = edits == std::slice::from_ref(&shown);
        let edits =
            edits.iter().filter(|_| !is_ordinary).map(|edit| row.mutation(piece, edit, self.files));
        (row.mutation(piece, &shown, self.files), edits.collect())
    }
}

/// Lines that are added after a statement may run where that does not, as an `elif` after a `raise`
/// does. The runner asks which tests run the statement that holds an edit, so such an edit is made
/// to reach beyond it.
fn past_line_end(edit: &FileEdit, files: &Files) -> FileEdit {
    let (mut edit, text) = (edit.clone(), files[edit.file].1.text());
    let Range { start, end } = edit.range;
    let line_end =
        ["\r\n", "\n", "\r"].into_iter().find(|line_end| text[end..].starts_with(line_end));
    let adds_lines = edit
        .text
        .strip_prefix(&text[start..end])
        .is_some_and(|added| added.starts_with(['\n', '\r']));
    if let Some(line_end) = line_end.filter(|_| adds_lines) {
        edit.text += line_end;
        edit.range.end += line_end.len();
    }
    edit
}

/// An edit like `main` that makes `new` of `old`.
fn spanning(main: &FileEdit, old: &str, new: &str) -> FileEdit {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start = shared(&mut old.chars().zip(new.chars()));
    let rest = shared(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
    FileEdit {
        range: start..old.len() - rest,
        text: new[start..new.len() - rest].into(),
        ..main.clone()
    }
}
