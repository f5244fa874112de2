//! Keeps the clean file's layout in the patched one, where the author cannot have meant to change it.

use mbhmpi_python::{Kind, Node, Tree};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::FileKey;
use crate::text::{self, without_break};

const BOM: char = '\u{feff}';

/// The text of `fixed` with the clean file's byte order mark and line ends. Where a mutation was,
/// it also gets back the spacing and the comments, which a repair cannot be expected to guess.
pub(super) fn as_in_clean(key: &FileKey, fixed: &Tree) -> String {
    let clean = key.clean().tree();
    let [old, new] = [clean, fixed]
        .map(|tree| text::lines(tree.text().trim_start_matches(BOM)).collect::<Vec<_>>());
    let [old_rows, new_rows] =
        [&old, &new].map(|lines| lines.iter().map(|line| without_break(line)).collect::<Vec<_>>());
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
    let sites: Vec<_> = key
        .faults()
        .iter()
        .map(|fault| (row(fault.range().start), row(fault.range().end)))
        .collect();
    for (index, hunk) in hunks.iter().enumerate() {
        let rows = hunk.old_range();
        if !is_clean[index]
            && sites.iter().any(|&(first, last)| first <= rows.end && rows.start <= last + 1)
        {
            is_clean[index] = true;
            is_clean[index] = reparsed(fixed, &joined(&is_clean))
                .is_some_and(|tree| tree.root().hash() == fixed.root().hash());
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
