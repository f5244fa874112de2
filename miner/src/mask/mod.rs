//! Keeps a history's secrets out of all that is made from it.
//!
//! `sources` passes every fix and every file through a [`Masker`] before anything else sees them,
//! so packs, extracts, pages and summaries need no filter of their own. `allow_list` says which
//! literals are harmless, `code` puts placeholders for the other literals and for comments, and
//! `title` does the same for a title's words.

mod allow_list;
mod code;
mod known;
mod title;

use mbhmpi_history::{LeftOut, Snapshot};
use mbhmpi_python::{Node, Source, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use url::Url;

use self::allow_list::AllowList;
pub(crate) use self::code::hidden_texts;
use self::code::{CodeMasker, literals};
pub use self::known::KnownLiterals;
use crate::record::{Excerpt, Record};

/// What becomes of the literals that the allow-list does not show to be harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strings {
    Masked,
    Kept,
}

/// Masks the fixes of one source, and then its current files.
#[derive(Default)]
pub(crate) struct Masker {
    /// The names that a fix spells as strings. A pattern may have those strings, so they stay in
    /// the current files too, where the pattern's places are counted.
    quoted_names: FxHashSet<String>,
}

impl Masker {
    pub(crate) fn mask_records(&mut self, records: &mut [Record]) {
        let names: Vec<_> = records.par_iter_mut().flat_map_iter(mask_record).collect();
        self.quoted_names.extend(names);
    }

    /// A file that does not parse keeps only its path, which may still mark a package.
    pub(crate) fn mask_snapshot(&self, snapshot: &mut Snapshot) {
        snapshot.files.par_iter_mut().for_each(|(_, code)| {
            let source = Source::decode_unchecked(std::mem::take(code)).ok();
            let masked = source.and_then(|source| {
                let mut allowed = AllowList::of([source.tree()]);
                allowed.quoted_names = Some(&self.quoted_names);
                CodeMasker::new(&allowed).masked(source.tree())
            });
            *code = masked.unwrap_or_default().into_bytes();
        });
    }
}

/// Two versions of a file, with equal placeholders for equal values.
pub(crate) fn masked_versions([one, other]: [&Tree; 2]) -> Option<[String; 2]> {
    let allowed = AllowList::of([one, other]);
    let mut masker = CodeMasker::new(&allowed);
    Some([masker.masked(one)?, masker.masked(other)?])
}

/// The title of a fix that changed the files with these `paths`, of which `versions` are known.
pub(crate) fn masked_title<'t>(
    title: &str,
    paths: impl IntoIterator<Item = &'t str>,
    versions: &[[&'t Tree; 2]],
) -> String {
    let mut allowed = AllowList::of(versions.iter().flatten().copied());
    allowed.add_paths(paths);
    let values = versions.iter().flatten().flat_map(|tree| literals(tree)).map(Node::label);
    title::masked(title, &allowed, values)
}

/// The code of a change that was left out is not at hand, so its title keeps no name.
pub(crate) fn mask_left_out(change: &mut LeftOut) {
    change.title = masked_title(&change.title, [], &[]);
    change.link = change.link.as_deref().and_then(without_credentials);
    // A pair's `repository` may be an address with a login.
    if let Some((login, rest)) = change.citation.split_once('@')
        && login.contains(':')
    {
        change.citation = rest.to_owned();
    }
}

/// Gives the names that the record still spells as strings.
fn mask_record(record: &mut Record) -> Vec<String> {
    let originals = std::mem::take(&mut record.change.excerpts);
    let parse = |code: &str| Source::decode_unchecked(code.into()).ok();
    let parsed: Vec<_> = originals
        .iter()
        .filter_map(|file| Some((&file.path, [parse(&file.fixed)?, parse(&file.buggy)?])))
        .collect();
    let versions: Vec<_> =
        parsed.iter().map(|(_, pair)| pair.each_ref().map(Source::tree)).collect();
    let mut quoted_names = Vec::new();
    for (&(path, _), &pair) in parsed.iter().zip(&versions) {
        let Some([fixed, buggy]) = masked_versions(pair) else { continue };
        record.change.excerpts.push(Excerpt { path: path.clone(), buggy, fixed });
        let allowed = AllowList::of(pair);
        let names = pair.into_iter().flat_map(literals).filter_map(|leaf| allowed.name_in(leaf));
        quoted_names.extend(names.map(String::from));
    }
    record.title = masked_title(&record.title, record.paths(), &versions);
    record.link = record.link.as_deref().and_then(without_credentials);
    if record.repository.contains(':') {
        record.repository = without_credentials(&record.repository)
            .unwrap_or_else(|| record.repository.rsplit('@').next().unwrap_or_default().into());
    }
    record.unmasked = Some(originals);
    quoted_names
}

/// A web address without its login, query and fragment, any of which may hold a token.
fn without_credentials(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    // An unescaped `/` in a password makes the parser take the rest of it for the path.
    (!url.path().contains('@')).then(|| url.origin().ascii_serialization() + url.path())
}
