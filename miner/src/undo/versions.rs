//! One file of a fix, before and after it.

use std::cell::OnceCell;

use mbhmpi_history::{Excerpts, FilePair};
use mbhmpi_python::{Model, Source, Tree};

/// The parsed text that a [`Versions`] borrows.
pub(super) struct Parsed<'f> {
    pair: &'f FilePair,
    /// Without the definitions that the fix left alone, which few undoings need.
    excerpts: &'f Excerpts,
    whole_fixed: OnceCell<Option<Source>>,
    whole_buggy: OnceCell<Option<Source>>,
}

impl<'f> Parsed<'f> {
    pub(super) fn of(pair: &'f FilePair) -> Option<Self> {
        let excerpts = pair.excerpts().ok()?;
        Some(Self { pair, excerpts, whole_fixed: OnceCell::new(), whole_buggy: OnceCell::new() })
    }
}

pub(super) struct Versions<'t> {
    parsed: &'t Parsed<'t>,
    pub(super) path: &'t str,
    pub(super) fixed: &'t Tree,
    pub(super) buggy: &'t Tree,
    pub(super) fixed_model: Model<'t>,
    pub(super) buggy_model: Model<'t>,
}

impl<'t> Versions<'t> {
    pub(super) fn new(parsed: &'t Parsed<'t>) -> Self {
        let (fixed, buggy) = (parsed.excerpts.fixed.tree(), parsed.excerpts.buggy.tree());
        let (fixed_model, buggy_model) = (Model::of(fixed), Model::of(buggy));
        Self { parsed, path: &parsed.pair.path, fixed, buggy, fixed_model, buggy_model }
    }

    pub(super) fn whole_fixed(&self) -> Option<&'t Tree> {
        parse_once(&self.parsed.whole_fixed, &self.parsed.pair.fixed)
    }

    pub(super) fn whole_buggy(&self) -> Option<&'t Tree> {
        parse_once(&self.parsed.whole_buggy, &self.parsed.pair.buggy)
    }

    pub(super) fn fixed_mentions(&self, word: &str) -> bool {
        has_word(&self.parsed.pair.fixed, word)
    }

    pub(super) fn buggy_mentions(&self, word: &str) -> bool {
        has_word(&self.parsed.pair.buggy, word)
    }
}

fn parse_once<'t>(cell: &'t OnceCell<Option<Source>>, bytes: &[u8]) -> Option<&'t Tree> {
    cell.get_or_init(|| Source::decode_unchecked(bytes.to_vec()).ok()).as_ref().map(Source::tree)
}

fn has_word(text: &[u8], word: &str) -> bool {
    let is_letter = |at| text.get(at).is_some_and(|c: &u8| c.is_ascii_alphanumeric() || *c == b'_');
    let mut starts = memchr::memmem::find_iter(text, word.as_bytes());
    let begins = |start: usize| !is_letter(start) || !is_letter(start.wrapping_sub(1));
    starts.any(|start| begins(start) && !is_letter(start + word.len()))
}
