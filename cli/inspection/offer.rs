//! The end of a round: the user's own fixes, for their files or for the next round.

use std::path::Path;

use mbhmpi_inspection::{Choice, Patch, Placed, Session, unified_diff};
use miette::Result;

use super::report::{self, BOLD};
use super::store::shown;
use super::{console, held_back};
use crate::files::name_of;
use crate::output::{self, count};

pub(super) struct Offer<'a> {
    pub(super) files: &'a [Placed],
    pub(super) sessions: &'a [Session],
    pub(super) folder: &'a Path,
    pub(super) round_folder: &'a Path,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    No,
    Yes,
    Review,
}

const REVIEW: (&str, Answer) = ("review what is held back", Answer::Review);

/// Whether the user's file is as it was when the session began.
pub(super) fn is_unchanged(file: &Placed, session: &Session) -> bool {
    std::fs::read(&file.original).is_ok_and(|bytes| bytes == session.original.bytes())
}

/// Each method gives false if the input ended before the answer.
impl Offer<'_> {
    /// Settles which held edits the next round has.
    pub(super) fn carry_over(&self, patch: &mut Patch) -> Result<bool> {
        if !self.tell_of_held_edits(patch) {
            return Ok(true);
        }
        match console::choose("Next?", &[REVIEW, ("go on without it", Answer::No)]) {
            Some(Answer::Review) => self.review(patch),
            answer => Ok(answer.is_some()),
        }
    }

    /// Shows the fixes as a diff, and writes them to the user's files on a yes.
    pub(super) fn apply(&self, patch: &mut Patch) -> Result<bool> {
        let (path, target) = (self.folder.join("fixes.patch"), self.target());
        loop {
            let diff = self.diff(patch);
            if diff.is_empty() {
                output::note(format_args!("There is no fix of your own to apply to {target}."));
            } else {
                output::styled(format!("{BOLD}Your own fixes{BOLD:#}\n{}", report::patch(&diff)))?;
            }
            if !diff.is_empty() || path.exists() {
                output::write_file(&path, &diff)?;
            }
            let review = Vec::from_iter(self.tell_of_held_edits(patch).then_some(REVIEW));
            let answer = match (diff.is_empty(), review.is_empty()) {
                (true, true) => return Ok(true),
                (true, false) => console::choose("Next?", &[REVIEW, ("finish", Answer::No)]),
                _ if self.stale(patch).is_some() => Some(Answer::Yes),
                _ => {
                    let answers =
                        [&[("no", Answer::No), ("yes", Answer::Yes)], &review[..]].concat();
                    console::choose(&format!("Apply them to {target}?"), &answers)
                }
            };
            let kept = format!("The patch is in {}.", shown(&path));
            match (answer, self.stale(patch)) {
                (Some(Answer::Review), _) if self.review(patch)? => continue,
                (Some(Answer::Review), _) => return Ok(false),
                _ if diff.is_empty() => return Ok(true),
                (None, _) => output::note(kept),
                (Some(Answer::No), _) => output::note(format_args!("Not applied. {kept}")),
                (Some(Answer::Yes), Some(file)) => output::note(format_args!(
                    "{file} has changed since the inspection began, so it is left alone. {kept}"
                )),
                (Some(Answer::Yes), None) => {
                    self.edited(patch).try_for_each(|(file, _, bytes)| {
                        output::write_file(&file.original, bytes)
                    })?;
                    output::note(format_args!("Applied to {target}."));
                }
            }
            return Ok(answer.is_some());
        }
    }

    fn review(&self, patch: &mut Patch) -> Result<bool> {
        let keys = Vec::from_iter(self.sessions.iter().map(Session::key));
        held_back::review(patch, &keys, self.round_folder)
    }

    /// False if every held edit has been taken or settled.
    fn tell_of_held_edits(&self, patch: &Patch) -> bool {
        let left_out =
            patch.held_back().filter(|&(index, _)| patch.choices()[index] == Choice::Drop).count();
        if left_out > 0 {
            output::note(format_args!(
                "Held back: {} that may depend on a planted fault. Your copy stays in {}.",
                count(left_out, "edit"),
                shown(self.round_folder),
            ));
        }
        left_out > 0
    }

    fn target(&self) -> String {
        if let [only] = self.files { shown(&only.original) } else { "your files".into() }
    }

    /// The files that the patch changes, each with its new bytes.
    fn edited<'p>(
        &'p self,
        patch: &'p Patch,
    ) -> impl Iterator<Item = (&'p Placed, &'p Session, &'p [u8])> {
        let files = self.files.iter().zip(self.sessions).zip(patch.sources());
        let files = files.map(|((file, session), source)| (file, session, source.bytes()));
        files.filter(|(_, session, bytes)| session.original.bytes() != *bytes)
    }

    fn diff(&self, patch: &Patch) -> Vec<u8> {
        let diff = |(file, session, bytes): (&Placed, &Session, _)| {
            unified_diff(&name_of(&file.original), session.original.bytes(), bytes)
        };
        self.edited(patch).flat_map(diff).collect()
    }

    /// A file that the patch changes, and that the user has changed meanwhile.
    fn stale(&self, patch: &Patch) -> Option<String> {
        let stale = self.edited(patch).find(|(file, session, _)| !is_unchanged(file, session));
        stale.map(|(file, ..)| shown(&file.original))
    }
}
