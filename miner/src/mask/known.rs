//! Masks only what today's code lacks, for reports that show old code in the midst of today's.

use std::ops::Range;

use mbhmpi_history::FilePair;
use mbhmpi_python::{Kind, Node, Source, Tree};
use rustc_hash::FxHashSet;

use super::allow_list::AllowList;
use super::code::literals;
use super::masked_title;
use crate::placeholder;

/// The literals of today's files, which a reader of those files has anyway.
pub struct KnownLiterals<'t> {
    values: FxHashSet<&'t str>,
    allowed: AllowList<'t>,
}

impl<'t> KnownLiterals<'t> {
    pub fn of(trees: impl Iterator<Item = &'t Tree> + Clone) -> Self {
        let values = trees.clone().flat_map(literals).map(Node::label).collect();
        Self { values, allowed: AllowList::of(trees) }
    }

    /// An `edited` version of `today`, with placeholders for its other literals and comments.
    pub fn masked(&self, edited: &Tree, today: &Tree) -> String {
        let own: FxHashSet<_> = pieces(today).map(|range| &today.text()[range]).collect();
        let (text, mut masked, mut done, mut values) =
            (edited.text(), String::new(), 0, Vec::new());
        let mut put = |range: Range<usize>, placeholder: &str| {
            masked.extend([&text[done..range.start], placeholder]);
            done = range.end;
        };
        let mut strings = whole_literals(edited).peekable();
        for range in pieces(edited) {
            let literal = strings.next_if(|literal| literal.range() == range);
            match literal {
                _ if own.contains(&text[range.clone()]) => {}
                None => put(range, placeholder::comment(false)),
                // Between the lines of adjacent strings there may be comments.
                Some(literal) if literal.text().contains('\n') => {
                    put(range, &stand_in(literal, &mut values));
                }
                Some(literal) => {
                    let leaves = literal.descendants().filter(|&leaf| self.lacks(leaf));
                    leaves.for_each(|leaf| put(leaf.range(), &stand_in(leaf, &mut values)));
                }
            }
        }
        masked + &text[done..]
    }

    fn lacks(&self, leaf: Node<'_>) -> bool {
        matches!(leaf.kind(), Kind::Str | Kind::Bytes | Kind::Text | Kind::Int | Kind::Float)
            && !self.values.contains(leaf.label())
            && !self.allowed.has_literal(leaf)
    }

    /// The title of the fix that changed `files`, masked as in a pack.
    pub fn title(title: &str, files: &[FilePair]) -> String {
        let parse = |code: &[u8]| Source::decode_unchecked(code.to_vec()).ok();
        let parsed =
            files.iter().filter_map(|file| Some([parse(&file.fixed)?, parse(&file.buggy)?]));
        let parsed: Vec<_> = parsed.collect();
        let versions: Vec<_> =
            parsed.iter().map(|pair| pair.each_ref().map(Source::tree)).collect();
        masked_title(title, files.iter().map(|file| &*file.path), &versions)
    }
}

/// A placeholder of the literal's kind. Equal values get equal numbers.
fn stand_in(literal: Node<'_>, values: &mut Vec<u64>) -> String {
    if !values.contains(&literal.hash()) {
        values.push(literal.hash());
    }
    let number = 1 + values.iter().take_while(|&&value| value != literal.hash()).count();
    let string = placeholder::string(number, false);
    match literal.kind() {
        Kind::Int | Kind::Float => placeholder::integer(number),
        Kind::Text => string,
        Kind::Bytes => format!("b\"{string}\""),
        _ => format!("\"{string}\""),
    }
}

/// The literals that are no part of another.
fn whole_literals(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let is_literal = |node: Node<'_>| {
        use Kind::*;
        matches!(node.kind(), Str | Bytes | Int | Float | FString | TString)
    };
    tree.root().walk(move |node| !is_literal(node)).filter(move |&node| is_literal(node))
}

/// The ranges of the whole literals and of the comments between them, in order.
fn pieces(tree: &Tree) -> impl Iterator<Item = Range<usize>> {
    let (text, mut pieces, mut done) = (tree.text(), Vec::new(), 0);
    for literal in whole_literals(tree).map(Node::range).chain(Some(text.len()..text.len())) {
        while let Some(start) = text[done..literal.start].find('#').map(|at| done + at) {
            done = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
            pieces.push(start..done);
        }
        done = literal.end;
        pieces.extend((!literal.is_empty()).then_some(literal));
    }
    pieces.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_today_lacks_is_masked() {
        let today = Tree::parse("go('heron', 48213)  # ibex\n").unwrap();
        let edited = "go(\"heron\", 48213, 'otter', 'otter', 0)  # ibex\n\
                      f'{a} mink {b[\"vole\"]}'  # stoat\n\
                      x = (b'heron'  # shrew\n b''), 77312\n";
        let expected = "go(\"heron\", 48213, \"<masked-1>\", \"<masked-1>\", 0)  # ibex\n\
                        f'{a}<masked-2>{b[\"<masked-3>\"]}'  # <masked>\n\
                        x = (b\"<masked-4>\"), 999_999_000_050\n";
        let known = KnownLiterals::of([&today].into_iter());
        assert_eq!(known.masked(&Tree::parse(edited).unwrap(), &today), expected);
    }
}
