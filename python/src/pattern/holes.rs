//! Finds the holes in a rule's Python, and hides them from the parser.

use std::ops::Range;

use crate::layout::line_start;
use crate::{Kind, Node, NodeId, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleShape {
    /// `$x`
    One,
    /// `$$xs`
    Run,
    /// `${n + 1}`; the name is the text between the braces.
    Computed,
    /// What a pattern leaves unsaid and a rewrite keeps: `async`, annotations, decorators, the
    /// body under a clause line. It matches anything, an absent child too.
    Carried,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hole {
    pub name: String,
    pub shape: HoleShape,
}

impl Hole {
    /// Whether a rule can refer to what the hole matched.
    pub fn is_named(&self) -> bool {
        matches!(self.shape, HoleShape::One | HoleShape::Run) && self.name != "_"
    }
}

/// A hole in the text.
pub(super) struct Mark {
    pub(super) range: Range<usize>,
    pub(super) hole: Hole,
    is_entries: bool,
}

pub(super) fn hole_marks(text: &str, is_entries: &dyn Fn(&str) -> bool) -> Vec<Mark> {
    let (mut marks, mut brackets, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        match byte {
            b'(' | b'[' | b'{' => brackets.push(byte),
            b')' | b']' | b'}' => _ = brackets.pop(),
            b'$' => {
                if let Some((length, hole)) = hole_at(&text[at..]) {
                    let is_entries = hole.shape == HoleShape::Run
                        && brackets.last() == Some(&b'{')
                        && is_entries(&hole.name);
                    marks.push(Mark { range: at..at + length, hole, is_entries });
                    at += length - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    marks
}

/// The hole that `text` begins with, and its length.
pub(super) fn hole_at(text: &str) -> Option<(usize, Hole)> {
    if let Some(rest) = text.strip_prefix("${") {
        let name = rest[..rest.find('}')?].to_owned();
        return Some((name.len() + "${}".len(), Hole { name, shape: HoleShape::Computed }));
    }
    let (sigil, shape) =
        if text.starts_with("$$") { (2, HoleShape::Run) } else { (1, HoleShape::One) };
    let name = text[sigil..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    name.starts_with(|c: char| !c.is_ascii_digit())
        .then(|| (sigil + name.len(), Hole { name: name.into(), shape }))
}

pub(super) fn disguise(text: &str, marks: &[Mark]) -> String {
    let mut text = text.to_owned();
    for Mark { range, is_entries, .. } in marks {
        let is_in_case =
            || text[line_start(&text, range.start)..].trim_start().starts_with("case ");
        // The pattern of a `case` may have `**` in its last entry only.
        let lead = if !is_entries {
            ""
        } else if is_in_case() {
            "0:"
        } else {
            "**"
        };
        text.replace_range(range.clone(), &format!("{lead:_<0$}", range.len()));
    }
    text
}

/// The node that a hole stands for. The parser saw a name, which it may have wrapped.
pub(super) fn place_of(
    name: Node<'_>,
    mark: &Mark,
    roots: &[NodeId],
) -> Result<NodeId, SyntaxError> {
    use Kind::*;
    let wrapper = name
        .parent()
        .filter(|parent| parent.children().all(|child| child == name || child.is_absent()));
    if mark.hole.shape != HoleShape::Run {
        let statement =
            wrapper.filter(|node| node.kind() == Expression && !roots.contains(&name.id()));
        return Ok(statement.unwrap_or(name).id());
    }
    let is_member = |node: &Node<'_>| {
        matches!(node.kind(), Expression | WithItem | Parameter | Decorator | Alias | Interpolation)
    };
    let entry = name.parent().filter(|entry| mark.is_entries && entry.range() == mark.range);
    let member = entry.or(wrapper.filter(is_member)).unwrap_or(name);
    match member.parent().map(Node::kind) {
        Some(Decorators | OrPattern | FString | TString | FormatSpec) => Ok(member.id()),
        Some(list) if list.holds_commas() || list.holds_statements() => Ok(member.id()),
        _ => Err(SyntaxError::new(
            "a run stands for arguments, parameters, elements, statements or the like; one `$` matches a single node",
            mark.range.start,
        )),
    }
}
