//! The patch as text: the clean file's layout where it should stay, and the unified diff.

use mbhmpi_python::{Kind, Node, Tree};
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::Key;
use crate::text::{self, without_break};

const BOM: char = '\u{feff}';
const CONTEXT: usize = 3;

/// The text of `fixed` with the clean file's byte order mark and line ends. Where a mutation was,
/// it also gets back the spacing and the comments, which a repair cannot be expected to guess.
pub(super) fn as_in_clean(key: &Key, fixed: &Tree) -> String {
    let clean = key.clean().tree();
    let [old, new] = [clean, fixed]
        .map(|tree| text::lines(tree.text().trim_start_matches(BOM)).collect::<Vec<_>>());
    let [old_rows, new_rows] =
        [&old, &new].map(|lines| lines.iter().map(|it| without_break(it)).collect::<Vec<_>>());
    let hunks = capture_diff_slices(Algorithm::Myers, &old_rows, &new_rows);
    let mut is_clean: Vec<_> = hunks.iter().map(|hunk| hunk.tag() == DiffTag::Equal).collect();
    let joined = |is_clean: &[bool]| {
        let mut text = String::from(if clean.text().starts_with(BOM) { "\u{feff}" } else { "" });
        let mut ends_bare = false;
        for (hunk, &is_clean) in hunks.iter().zip(is_clean) {
            for line in if is_clean { &old[hunk.old_range()] } else { &new[hunk.new_range()] } {
                text += if ends_bare { clean.newline() } else { "" };
                ends_bare = without_break(line) == *line;
                text += if is_clean { line } else { without_break(line) };
                text += if is_clean || ends_bare { "" } else { clean.newline() };
            }
        }
        text
    };
    let row = |offset| clean.position(offset).line - 1;
    let sites: Vec<_> =
        key.mutations().iter().map(|it| (row(it.range().start), row(it.range().end))).collect();
    for (index, hunk) in hunks.iter().enumerate() {
        let rows = hunk.old_range();
        if !is_clean[index]
            && sites.iter().any(|&(first, last)| first <= rows.end && rows.start <= last + 1)
        {
            is_clean[index] = true;
            is_clean[index] = reparsed(fixed, &joined(&is_clean))
                .is_some_and(|it| it.root().hash() == fixed.root().hash());
        }
    }
    joined(&is_clean)
}

/// An edit of `tree`, unless it is no Python or begins to mix tabs and spaces.
fn reparsed(tree: &Tree, text: &str) -> Option<Tree> {
    let edited = Tree::parse(text).ok()?;
    (!mixes_indentation(&edited) || mixes_indentation(tree)).then_some(edited)
}

/// Whether some statement's indentation does not begin with that of the line that opens its block.
fn mixes_indentation(tree: &Tree) -> bool {
    let indentation = |node: Node| tree.indentation_at(node.range().start);
    let mut blocks = tree.root().descendants().filter(|node| node.kind() == Kind::Block);
    tree.text().contains('\t')
        && blocks.any(|block| {
            let outer = block.parent().map_or("", indentation);
            block.children().any(|line| !indentation(line).starts_with(outer))
        })
}

/// A diff of two versions of the file `name`, byte for byte, for `git apply` or `patch -p1`. It is
/// empty if they are equal.
pub fn unified_diff(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    diff_between([Some(name); 2], old, new)
}

/// Like [`unified_diff`], for a file that has no name on the side where it does not exist.
#[doc(hidden)]
pub fn diff_between(names: [Option<&str>; 2], old: &[u8], new: &[u8]) -> Vec<u8> {
    let header =
        |side, name: Option<&str>| name.map_or("/dev/null".into(), |it| header_name(side, it));
    let [old, new] =
        [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let mut diff = Vec::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT) {
        if diff.is_empty() {
            diff.extend(
                format!("--- {}\n+++ {}\n", header("a", names[0]), header("b", names[1])).bytes(),
            );
        }
        diff.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group)).bytes());
        for change in group.iter().flat_map(|hunk| hunk.iter_changes(&old, &new)) {
            diff.extend(change.tag().to_string().bytes().chain(change.value().iter().copied()));
            if !diff.ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}

/// Quoted as git does it, where the name would otherwise be misread.
fn header_name(side: &str, name: &str) -> String {
    let path = format!("{side}/{}", name.trim_start_matches('/'));
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if path.bytes().all(is_plain) {
        return path;
    }
    let escaped = |byte| {
        if is_plain(byte) || byte == b' ' {
            char::from(byte).into()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{}\"", path.bytes().map(escaped).collect::<String>())
}
