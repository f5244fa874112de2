//! A fix, its undoing, and what the tests made of that.

use jiff::Timestamp;
use mbhmpi_miner::undo::{FileEdit, Undoing};
use mbhmpi_python::{Position, hash_bytes};
use mbhmpi_runner::Judged;
use mbhmpi_runtime::Mutation;
use serde::Serialize;
use serde_json::{Value, json};

use super::Files;

pub(super) struct Row {
    pub(super) about: About,
    /// `None` if the fix is gone.
    pub(super) whole: Option<Piece>,
    pub(super) parts: Vec<Piece>,
    /// Why some of the fix, or all of it, cannot be undone.
    pub(super) losses: Vec<String>,
    /// The tests that the fix added or changed. They are looked up only if a piece is missed.
    pub(super) own_tests: Vec<String>,
}

/// What the history says of a fix.
#[derive(Default)]
pub(super) struct About {
    /// The commits after and before it. The work tree's change has neither.
    pub(super) commit: Option<String>,
    pub(super) base: Option<String>,
    pub(super) reference: String,
    pub(super) title: String,
    /// The title as reports show it.
    pub(super) shared_title: String,
    pub(super) link: Option<String>,
    pub(super) date: Option<Timestamp>,
    /// From the top of the repository.
    pub(super) test_files: Vec<String>,
}

/// The whole of an undoing or one of its parts, which is tested as one mutant.
pub(super) struct Piece {
    pub(super) id: String,
    pub(super) edits: Vec<FileEdit>,
    pub(super) verdict: Option<Judged>,
}

/// How well the tests hold a fix. The order is that of the rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Guard {
    Unguarded,
    Partly,
    Guarded,
    Gone,
}

impl Row {
    pub(super) fn new(about: About, Undoing { whole, parts, losses }: Undoing) -> Self {
        Self {
            about,
            whole: (!whole.is_empty()).then(|| Piece::new(whole)),
            parts: parts.into_iter().map(Piece::new).collect(),
            losses: losses.iter().map(ToString::to_string).collect(),
            own_tests: Vec::new(),
        }
    }

    /// `None` until the verdicts that decide it are in.
    pub(super) fn guard(&self) -> Option<Guard> {
        let Some(whole) = &self.whole else { return Some(Guard::Gone) };
        if whole.is_missed() {
            return Some(Guard::Unguarded);
        }
        whole.verdict.as_ref()?;
        if self.parts.iter().any(Piece::is_missed) {
            return Some(Guard::Partly);
        }
        self.parts.iter().all(|part| part.verdict.is_some()).then_some(Guard::Guarded)
    }

    /// The pieces that show a gap in the tests: the whole, or else some parts.
    pub(super) fn missed(&self) -> Vec<&Piece> {
        match self.whole.as_ref().filter(|whole| whole.is_missed()) {
            Some(whole) => vec![whole],
            None => self.parts.iter().filter(|part| part.is_missed()).collect(),
        }
    }

    /// Why the team lives with the gap, if it has accepted each missed piece.
    pub(super) fn accepted(&self) -> Option<&str> {
        let reasons: Option<Vec<_>> = self.missed().into_iter().map(Piece::accepted).collect();
        reasons?.first().copied()
    }

    /// Sorts what needs attention first.
    pub(super) fn urgency(&self) -> (bool, bool, Guard) {
        let is_open = !self.missed().is_empty() && self.accepted().is_none();
        (!is_open, self.guard().is_some(), self.guard().unwrap_or(Guard::Gone))
    }

    /// The operator of the row's mutants.
    pub(super) fn operator(&self) -> String {
        format!("regress.{:.7}", self.about.commit.as_deref().unwrap_or("change"))
    }

    /// An edit of `piece` as the runner takes it.
    pub(super) fn mutation(&self, piece: &Piece, edit: &FileEdit, files: &Files) -> Mutation {
        let ((name, source), range) = (&files[edit.file], edit.range.clone());
        let Position { line, column } = source.tree().position(range.start);
        Mutation {
            id: piece.id.clone(),
            file: name.clone(),
            line,
            column,
            start: source.byte_offset(range.start),
            end: source.byte_offset(range.end),
            original: source.text()[range.clone()].to_owned(),
            replacement: edit.text.clone(),
            operator: self.operator(),
            rule: "regress".into(),
            keyword: edit.keyword.to_string(),
            weight: 1.0,
            range,
        }
    }

    /// A line of `--json`.
    pub(super) fn json(&self, files: &Files) -> Value {
        let undo = |piece: &Piece| -> Value {
            let edit = |edit| {
                let Mutation { file, start, end, replacement, .. } =
                    self.mutation(piece, edit, files);
                json!({"file": file, "start": start, "end": end, "replacement": replacement})
            };
            piece.edits.iter().map(edit).collect()
        };
        let part = |piece: &Piece| {
            let mutant = self.mutation(piece, piece.main_edit(), files);
            let mut fields = match piece.verdict.clone() {
                Some(mut judged) => {
                    judged.mutant = mutant;
                    json!(judged)
                }
                None => json!(mutant),
            };
            fields["status"] = json!(piece.verdict.as_ref().map(|judged| judged.status));
            fields["undo"] = undo(piece);
            fields
        };
        let (About { commit, reference, title, link, date, .. }, whole) =
            (&self.about, self.whole.as_ref());
        json!({
            "commit": commit, "reference": reference, "title": title, "link": link, "date": date,
            "status": self.guard(),
            "id": whole.map(|whole| &whole.id),
            "killed_by": whole.and_then(|whole| whole.verdict.as_ref()?.killed_by.as_ref()),
            "accepted": self.accepted(),
            "reason": (!self.losses.is_empty()).then(|| self.losses.join("; ")),
            "own_tests": self.own_tests,
            "undo": whole.map_or(json!([]), undo),
            "parts": self.parts.iter().map(part).collect::<Value>(),
        })
    }
}

impl Piece {
    fn new(edits: Vec<FileEdit>) -> Self {
        let hash =
            edits.iter().fold(0, |hash, edit| hash_bytes(hash, &edit.fingerprint.to_le_bytes()));
        Self { id: format!("{:012x}", hash >> 16), edits, verdict: None }
    }

    /// The edit at which the piece is shown to be.
    pub(super) fn main_edit(&self) -> &FileEdit {
        self.edits.iter().find(|edit| !edit.is_support).unwrap_or(&self.edits[0])
    }

    pub(super) fn edits_by_file(&self) -> impl Iterator<Item = &[FileEdit]> {
        self.edits.chunk_by(|a, b| a.file == b.file)
    }

    pub(super) fn is_missed(&self) -> bool {
        self.verdict.as_ref().is_some_and(|judged| judged.status.is_missed())
    }

    pub(super) fn accepted(&self) -> Option<&str> {
        self.verdict.as_ref()?.accepted.as_deref()
    }
}
