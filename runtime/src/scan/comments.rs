//! Keeps each comment with its code when a fix moves that code.
//!
//! A comment belongs to the code that ends before it on its line, or else to the code after it. One
//! that an edit has lost, or left beside other code, is put where its own code now is. Each placing is
//! parsed again, and must give the same tree.

use std::ops::Range;

use mbhmpi_python::{Edit, Kind, Node, Tree};

use crate::comments::Comments;

/// The same edit with its comments in place, and whether one is lost because its code is.
pub(super) fn with_comments(tree: &Tree, comments: &Comments<'_>, edit: Edit) -> (Edit, bool) {
    let text = tree.text();
    // Most fixes stay within one line, and leave its comment at its end.
    if ![&text[edit.range.clone()], &edit.text].iter().any(|code| code.contains(['\n', '\r', '#']))
    {
        return (edit, false);
    }
    let near = line_start(text, edit.range.start).saturating_sub(2)..line_end(text, edit.range.end);
    let near = line_start(text, near.start)..near.end;
    let Some(part) = comments.within(near).next().map(|_| statements_around(tree, &edit.range))
    else {
        return (edit, false);
    };
    let new = [&text[part.start..edit.range.start], &edit.text, &text[edit.range.end..part.end]];
    let (Ok(old), Ok(mut new)) = (Tree::parse(&text[part.clone()]), Tree::parse(&new.concat()))
    else {
        let loses_one =
            comments.within(edit.range.clone()).any(|own| !edit.text.contains(&text[own]));
        return (edit, loses_one);
    };
    let (edited, mut loses_one, mut has_moved) = (edit.range.start - part.start, false, false);
    let edited = edited..edited + edit.range.len();
    let old_comments: Vec<_> = Comments::of(&old).within(0..old.text().len()).collect();
    for (index, range) in old_comments.iter().enumerate() {
        let comment = Comment::of(&old, range.clone());
        if !comment.may_be_affected(&edited) {
            continue;
        }
        let words = &old.text()[range.clone()];
        let is_same = |other: &&Range<usize>| old.text()[(*other).clone()] == *words;
        let copies = [&old_comments[..index], &old_comments[..]]
            .map(|list| list.iter().filter(is_same).count());
        match comment.restored(&new, copies, edited.start, tree.newline()) {
            Ok(Some(moved)) => (new, has_moved) = (moved, true),
            Ok(None) => {}
            Err(Lost) => loses_one = true,
        }
    }
    if !has_moved {
        return (edit, loses_one);
    }
    let (old, new) = (old.text(), new.text());
    let head = old.floor_char_boundary(common(old.bytes(), new.bytes()).min(edited.start));
    let tail =
        common(old[head..].bytes().rev(), new[head..].bytes().rev()).min(old.len() - edited.end);
    let tail = old.len() - old.ceil_char_boundary(old.len() - tail);
    let (range, text) =
        (part.start + head..part.end - tail, new[head..new.len() - tail].to_owned());
    (Edit { range, text, ..edit }, loses_one)
}

struct Lost;

struct Comment<'t> {
    words: &'t str,
    range: Range<usize>,
    /// Whether it goes before its code, and not after.
    leads: bool,
    /// Its code, the largest piece first and then each smaller one that is as near to it.
    owners: Vec<Node<'t>>,
}

impl<'t> Comment<'t> {
    fn of(tree: &'t Tree, range: Range<usize>) -> Self {
        let text = tree.text();
        let before = text[line_start(text, range.start)..range.start].trim_end();
        let leads = before.is_empty() || before.ends_with(['(', '[', '{']);
        let is_code = |node: &Node<'_>| {
            !node.kind().holds_lines() && !node.kind().is_list() && !node.range().is_empty()
        };
        // The innermost node that holds the comment, of which only the children need be searched.
        let holders = std::iter::successors(Some(tree.root()), |node| {
            node.children()
                .find(|child| child.range().start < range.start && range.end < child.range().end)
        });
        let holder = holders.last().unwrap_or(tree.root());
        // A block begins right after its colon, and so holds the comment on its clause line.
        let holder = if holder.kind() == Kind::Block && !leads { holder.line() } else { holder };
        let nodes = holder.descendants().skip(1).filter(is_code);
        let edge = |node: Node<'_>| if leads { node.range().start } else { node.range().end };
        let nearest = match leads {
            true => nodes.clone().map(edge).filter(|&start| start >= range.end).min(),
            false => nodes
                .clone()
                .map(edge)
                .filter(|end| (line_start(text, range.start)..=range.start).contains(end))
                .max(),
        };
        let owners = nodes.filter(|&node| Some(edge(node)) == nearest).collect();
        Self { words: &text[range.clone()], range, leads, owners }
    }

    fn may_be_affected(&self, edited: &Range<usize>) -> bool {
        let touches = |range: Range<usize>| range.start <= edited.end && edited.start <= range.end;
        touches(self.range.clone())
            || self.owners.first().is_some_and(|owner| touches(owner.range()))
    }

    /// `new` with this comment at its code, or `None` if nothing need change. Of the comments with the
    /// same words, `copies` says how many came before this one, and how many there were.
    fn restored(
        &self,
        new: &Tree,
        copies: [usize; 2],
        start: usize,
        newline: &str,
    ) -> Result<Option<Tree>, Lost> {
        // Another comment may have been put after this one on its line.
        let is_same = |own: &Range<usize>| {
            let rest = new.text()[own.clone()].strip_prefix(self.words);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("  #"))
        };
        let same: Vec<_> = Comments::of(new).within(0..new.text().len()).filter(is_same).collect();
        let is_at_its_code = |range: &Range<usize>| {
            let now = Comment::of(new, range.clone());
            let hash = |comment: &Comment<'_>| comment.owners.first().map(|owner| owner.hash());
            hash(&now) == hash(self)
        };
        if same.len() < copies[1] {
            let was_kept = same.iter().any(is_at_its_code) && copies[0] < same.len();
            return if was_kept {
                Ok(None)
            } else {
                self.placed(new, start, newline).map(Some).ok_or(Lost)
            };
        }
        let stray = Comment::of(new, same[copies[0]].clone());
        let (Some(&owner), Some(other)) = (self.owners.first(), stray.owners.first()) else {
            return Ok(None);
        };
        if stray.words != self.words
            || !self.follows_its_code(owner)
            || other.descendants().any(|part| part.hash() == owner.hash())
        {
            return Ok(None);
        }
        let Ok(without) = Tree::parse(&without_comment(new.text(), stray.range)) else {
            return Ok(None);
        };
        let whole = Self { owners: vec![owner], range: self.range.clone(), ..*self };
        Ok(whole.placed(&without, start, newline))
    }

    /// Whether the comment should move although the edit has kept it. One that stands apart, or at the
    /// top of the file, may be about more than the next statement.
    fn follows_its_code(&self, owner: Node<'_>) -> bool {
        let text = owner.tree().text();
        let is_apart = || {
            let between =
                &text[self.range.end..line_start(text, owner.range().start).max(self.range.end)];
            between.lines().skip(1).any(|line| line.trim().is_empty())
        };
        let heads_file = owner.slot() == 0 && owner.parent() == Some(owner.tree().root());
        owner.parent().is_some_and(|list| {
            list.kind().holds_commas()
                || self.leads && list.kind().holds_statements() && !heads_file && !is_apart()
        })
    }

    /// `new` with this comment added at its code. `start` is where the edit begins.
    fn placed(&self, new: &Tree, start: usize, newline: &str) -> Option<Tree> {
        // If its code was taken apart, the comment goes with some value in that.
        let line = self.owners.first()?.line();
        let parts =
            self.owners[0].descendants().filter(|part| part.is_value() && part.line() == line);
        let mut candidates = self.owners.iter().copied().chain(parts);
        let (old, node) = candidates.find_map(|old| Some((old, counterpart(old, new, start)?)))?;
        let (text, words) = (new.text(), self.words);
        let (line, end) = (node.line().range().start, node.extent().end);
        let outer = new.indentation_at(line);
        let own = old.tree().indentation_at(old.range().start);
        let deeper = own.strip_prefix(old.tree().indentation_at(old.line().range().start));
        let inner =
            format!("{outer}{}", deeper.filter(|deeper| !deeper.is_empty()).unwrap_or("    "));
        let above = |at: usize| {
            let start = line_start(text, at);
            (start..start, format!("{}{words}{newline}", new.indentation_at(at)))
        };
        let at_end_of_line = (line_end(text, end)..line_end(text, end), format!("  {words}"));
        let options = if self.leads {
            let at = node.extent().start;
            let gap = text[..at].trim_end_matches([' ', '\t']).len()..at;
            match gap.start == line_start(text, at) {
                true => vec![above(at), above(line)],
                false => {
                    vec![(gap, format!("{newline}{inner}{words}{newline}{inner}")), above(line)]
                }
            }
        } else {
            let after = text[end..].strip_prefix(',').unwrap_or(&text[end..]);
            let rest = after.trim_start_matches([' ', '\t']);
            let gap = text.len() - after.len()..text.len() - rest.len();
            let closes = rest.starts_with([')', ']', '}']);
            let had_comma = old.tree().text()[old.extent().end..].starts_with(',');
            let broken = format!("  {words}{newline}{}", if closes { outer } else { &inner });
            let with_comma = (closes && had_comma && gap.start == end)
                .then(|| (gap.clone(), format!(",{broken}")));
            match rest.is_empty() || rest.starts_with(['\n', '\r', '#']) {
                true => vec![at_end_of_line, above(line)],
                false => with_comma
                    .into_iter()
                    .chain([(gap, broken), at_end_of_line, above(line)])
                    .collect(),
            }
        };
        options.into_iter().find_map(|(range, inserted)| {
            let tree = Tree::parse(&[&text[..range.start], &inserted, &text[range.end..]].concat())
                .ok()?;
            (tree.root().hash() == new.root().hash()).then_some(tree)
        })
    }
}

/// The same code as `old` in the edited tree: among its equals, the one in the same position, counting
/// from the start of the edit. `None` if there are fewer than before, as this may be the one that went.
fn counterpart<'n>(old: Node<'_>, new: &'n Tree, start: usize) -> Option<Node<'n>> {
    fn equals<'t>(tree: &'t Tree, code: u64, start: usize) -> impl Iterator<Item = Node<'t>> {
        tree.root()
            .descendants()
            .filter(move |node| node.hash() == code && node.range().end >= start)
    }
    let start = start.min(old.range().end);
    let before: Vec<_> = equals(old.tree(), old.hash(), start).collect();
    let after: Vec<_> = equals(new, old.hash(), start).collect();
    let position = before.iter().position(|&node| node == old)?;
    (after.len() >= before.len()).then(|| after[position])
}

/// The lines of the module's statements that hold `range`, with the comments above them.
fn statements_around(tree: &Tree, range: &Range<usize>) -> Range<usize> {
    let text = tree.text();
    let mut ends = tree.root().children().map(|statement| line_end(text, statement.range().end));
    let before =
        tree.root().children().rev().find(|own| line_end(text, own.range().end) < range.start);
    // The statement before stays in, so that a comment can tell whether it heads the file.
    let start = before.map_or(0, |own| line_start(text, own.range().start));
    start..ends.find(|&end| end >= range.end).unwrap_or(text.len())
}

fn without_comment(text: &str, comment: Range<usize>) -> String {
    let (before, after) =
        (text[..comment.start].trim_end_matches([' ', '\t']), &text[comment.end..]);
    let is_alone = before.is_empty() || before.ends_with(['\n', '\r']);
    let next_line = ["\r\n", "\n", "\r"].iter().find_map(|end| after.strip_prefix(end));
    [before, next_line.filter(|_| is_alone).unwrap_or(after)].concat()
}

fn line_start(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset]
        .iter()
        .rposition(|byte| matches!(byte, b'\n' | b'\r'))
        .map_or(0, |at| at + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |length| offset + length)
}

fn common(one: impl Iterator<Item = u8>, other: impl Iterator<Item = u8>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}
