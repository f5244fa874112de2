//! The project's past fixes of some files, undone on those files as they are now.

use std::path::Path;

use mbhmpi_history::{Fix, Options, Origin, WorkTree};
use mbhmpi_inspection::{CleanFile, PastBug, real_path};
use mbhmpi_miner::KnownLiterals;
use mbhmpi_miner::undo::{FileEdit, Today};
use mbhmpi_python::{Source, Tree};
use rayon::prelude::*;

use crate::files::name_of;
use crate::mining::SearchFlags;

/// Older fixes seldom still fit, and a long history is slow to read.
const MOST_CHANGES: usize = 2000;
/// A longer undoing is an old design and no slip, and nobody could put it right from memory.
const MOST_LINES: usize = 8;

/// For each fix, a file's index and the pieces that can be undone in that file. Outside a
/// repository there are none. With `is_for_others`, a piece brings back no literal or comment that
/// the files now lack, as the fix may have removed a secret.
pub(super) fn in_files(files: &[CleanFile], is_for_others: bool) -> Vec<(usize, Vec<PastBug>)> {
    let Some((files, fixes)) = fixes_of(files) else { return Vec::new() };
    let today = Today::new(&files);
    let known = is_for_others.then(|| KnownLiterals::of(files.iter().map(|(_, file)| file.tree())));
    let pieces_of = |fix: &Fix| {
        let title = if is_for_others {
            KnownLiterals::title(&fix.title, &fix.files)
        } else {
            fix.title.clone()
        };
        let (story, parts) = (story(fix, &title), today.undo(&fix.files).parts);
        let file = parts.first()?.first()?.file;
        let piece = |edits: &Vec<FileEdit>| piece(edits, &files[file].1, known.as_ref(), &story);
        let in_file = parts.iter().filter(|edits| edits.iter().all(|edit| edit.file == file));
        Some((file, in_file.filter_map(piece).collect()))
    };
    fixes.par_iter().rev().filter_map(pieces_of).collect()
}

/// The files by their paths from the top of the repository, and their fixes, the oldest first.
#[expect(clippy::type_complexity)]
fn fixes_of(files: &[CleanFile]) -> Option<(Vec<(String, Source)>, Vec<Fix>)> {
    let top = real_path(&WorkTree::around(Path::new(".")).ok()?.top);
    let named = |file: &CleanFile| {
        Some((name_of(real_path(file.name.as_ref()).strip_prefix(&top).ok()?), file.source.clone()))
    };
    let files: Vec<_> = files.iter().map(named).collect::<Option<_>>()?;
    let paths: Vec<_> = files.iter().map(|(name, _)| name.clone()).collect();
    let options = Options {
        latest: Some(MOST_CHANGES),
        only_paths: paths.clone(),
        ..SearchFlags::default().options().ok()?
    };
    let mut fixes = Vec::new();
    Origin::parse(&top).ok()?.read(&options, &|_| {}, |batch| fixes.extend(batch)).ok()?;
    fixes.iter_mut().for_each(|fix| fix.files.retain(|file| paths.contains(&file.path)));
    Some((files, fixes))
}

fn story(fix: &Fix, title: &str) -> String {
    let date = fix.date.map_or(String::new(), |date| date.strftime(" on %Y-%m-%d").to_string());
    let link = fix.link.as_ref().map_or(String::new(), |link| format!(" ({link})"));
    let citation = fix.reference.citation(&fix.repository);
    format!("This bug was real. {citation} fixed it{date}: \"{title}\"{link}")
}

/// The edits of one piece as a single one, unless that is too long or would tell a secret.
fn piece(
    edits: &[FileEdit],
    source: &Source,
    known: Option<&KnownLiterals>,
    story: &str,
) -> Option<PastBug> {
    let (range, undone) =
        (edits.first()?.range.start..edits.last()?.range.end, FileEdit::applied(edits, source));
    let replacement = &undone[range.start..undone.len() - (source.text().len() - range.end)];
    let is_short = |code: &str| code.trim().lines().count() <= MOST_LINES;
    let tells_nothing = |known: &KnownLiterals| {
        Tree::parse(&undone).is_ok_and(|tree| known.masked(&tree, source.tree()) == undone)
    };
    let fits = is_short(&source.text()[range.clone()])
        && is_short(replacement)
        && known.is_none_or(tells_nothing);
    fits.then(|| PastBug {
        id: format!("{:012x}", edits[0].fingerprint >> 16),
        range,
        replacement: replacement.into(),
        keyword: edits[0].keyword.to_string(),
        story: story.into(),
    })
}
