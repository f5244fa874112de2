//! Parses a piece of Python with holes, which need not be a whole program.
//!
//! Each hole is disguised as an identifier of the same length, so that offsets hold, and a lone
//! clause is given the statement around it that the parser needs.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::parse::parse_with_holes;
use crate::{Kind, Node, NodeId, SyntaxError, Tree};

/// What a pattern or a replacement spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Empty,
    /// One expression. A lone `$x` is one too, although it also matches statements.
    Expression,
    /// One or more whole statements.
    Statements,
    /// Code that ends in a clause line with no body, such as `if $c:`.
    Header,
    /// Clauses with their bodies that cannot begin a statement, such as `else: $$_`.
    Clauses,
}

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

#[derive(Clone, Debug)]
pub(crate) struct Fragment {
    pub(crate) tree: Tree,
    /// The tree's text with the holes undisguised.
    pub(super) spelling: String,
    pub(crate) form: Form,
    /// How often the code uses syntax that Python 3.8 lacks.
    pub(crate) new_syntax: usize,
    roots: Vec<NodeId>,
    holes: BTreeMap<NodeId, Hole>,
    /// Where the rule's own text lies in the tree's.
    own_text: Range<usize>,
}

impl Fragment {
    /// `is_entries` says which runs stand for a dict's entries when they are inside braces.
    pub(crate) fn parse(
        text: &str,
        is_entries: &dyn Fn(&str) -> bool,
    ) -> Result<Self, SyntaxError> {
        let code = text.trim();
        let lead = text.len() - text.trim_start().len();
        let (before, code, after) = scaffold(code);
        let own_text = before.len()..before.len() + code.len();
        let whole = format!("{before}{code}{after}");
        let in_text = |error: SyntaxError| {
            let offset = lead + error.offset.clamp(own_text.start, own_text.end) - own_text.start;
            SyntaxError { offset: text.floor_char_boundary(offset), ..error }
        };
        let mut marks = hole_marks(&whole, is_entries);
        loop {
            let (tree, new_syntax) =
                parse_with_holes(&disguise(&whole, &marks)).map_err(in_text)?;
            let names: BTreeMap<_, _> = tree
                .root()
                .descendants()
                .filter(|node| node.kind() == Kind::Name)
                .map(|name| (name.range().end, name))
                .collect();
            // A `$` inside a string is text. Such marks show only after parsing.
            let count = marks.len();
            marks.retain(|mark| {
                names
                    .get(&mark.range.end)
                    .is_some_and(|name| name.range().start >= mark.range.start)
            });
            if marks.len() < count {
                continue;
            }
            let (form, roots) = roots_of(&tree, &own_text, &marks);
            let places = marks
                .into_iter()
                .map(|mark| Ok((place_of(names[&mark.range.end], &mark, &roots)?, mark.hole)));
            let holes = places.collect::<Result<_, _>>().map_err(in_text)?;
            let own_text = own_text.clone();
            return Ok(Self { tree, spelling: whole, form, new_syntax, roots, holes, own_text });
        }
    }

    pub(crate) fn roots(
        &self,
    ) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator + Clone {
        self.roots.iter().map(|&id| self.tree.node(id))
    }

    pub(crate) fn hole(&self, node: Node<'_>) -> Option<&Hole> {
        self.holes.get(&node.id())
    }

    pub(crate) fn holes(&self) -> impl Iterator<Item = (Node<'_>, &Hole)> {
        self.holes.iter().map(|(&id, hole)| (self.tree.node(id), hole))
    }

    pub(super) fn set_hole(&mut self, node: NodeId, hole: Hole) {
        self.holes.insert(node, hole);
    }

    pub(super) fn offset_of(&self, node: Node<'_>) -> usize {
        node.range().start.clamp(self.own_text.start, self.own_text.end) - self.own_text.start
    }

    /// Whether `node` is the body that was made up for a clause line.
    pub(super) fn is_made_up_body(&self, node: Node<'_>) -> bool {
        self.form == Form::Header
            && matches!(node.kind(), Kind::Block | Kind::Cases)
            && node.range().start == self.own_text.end
    }

    /// The nodes that stand for what the code leaves unsaid; see [`HoleShape::Carried`].
    pub(super) fn unspoken_slots(&self) -> Vec<NodeId> {
        let is_unspoken = |node: &Node<'_>| {
            let Some(parent) = node.parent() else { return false };
            let is_optional = match (parent.kind(), node.slot()) {
                (Kind::IfClause, 0) => self.roots.first() == Some(&parent.id()),
                (Kind::ForClause | Kind::With | Kind::Comprehension | Kind::ExceptClause, 0) => {
                    true
                }
                (Kind::Def, 0 | 1 | 3 | 5) | (Kind::Class, 0 | 2) | (Kind::Parameter, 1) => true,
                _ => false,
            };
            is_optional && node.range().is_empty() && self.hole(parent).is_none()
                || self.is_made_up_body(*node)
        };
        self.roots().flat_map(Node::descendants).filter(is_unspoken).map(Node::id).collect()
    }
}

/// The text to put before and after `code` so that it parses, and the code as it must then be.
fn scaffold(code: &str) -> (&'static str, String, String) {
    let first_word =
        code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let is_header = code.ends_with(':')
        && !code.lines().next_back().is_some_and(|line| line.trim_start().starts_with('#'));
    let body = match first_word {
        _ if !is_header => "",
        "match" if !code.contains('\n') => "\n case _: _",
        "try" if !code.contains('\n') => " _\nfinally: _",
        _ => " _",
    };
    let is_case = || code.contains(':') && parse_with_holes(&code.replace('$', "_")).is_err();
    match first_word {
        "elif" | "else" => ("if _: _\n", code.into(), body.into()),
        "except" | "finally" => ("try: _\n", code.into(), body.into()),
        "case" if is_case() => ("match _:\n ", code.replace("\ncase", "\n case"), body.into()),
        _ => ("", code.into(), body.into()),
    }
}

fn roots_of(tree: &Tree, own_text: &Range<usize>, marks: &[Mark]) -> (Form, Vec<NodeId>) {
    let is_header = own_text.end < tree.text().len();
    let own = |list: Node<'_>| {
        list.children()
            .filter(|node| own_text.contains(&node.range().start))
            .map(Node::id)
            .collect()
    };
    let Some(first) = tree.root().try_child(0) else { return (Form::Empty, Vec::new()) };
    let is_alone = first.next_sibling().is_none();
    let is_run = || {
        marks.iter().any(|mark| mark.hole.shape == HoleShape::Run && mark.range == first.range())
    };
    let form = |otherwise| if is_header { Form::Header } else { otherwise };
    match first.kind() {
        Kind::Match if own_text.start > 0 => (form(Form::Clauses), own(first.child(1))),
        _ if own_text.start > 0 => (form(Form::Clauses), own(first)),
        kind if is_header && is_alone && kind.holds_lines() => (Form::Header, own(first)),
        Kind::Expression if is_alone && !is_run() => (Form::Expression, vec![first.child(0).id()]),
        _ => (form(Form::Statements), own(tree.root())),
    }
}

/// A hole in the text.
struct Mark {
    range: Range<usize>,
    hole: Hole,
    is_entries: bool,
}

fn hole_marks(text: &str, is_entries: &dyn Fn(&str) -> bool) -> Vec<Mark> {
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
fn hole_at(text: &str) -> Option<(usize, Hole)> {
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

fn disguise(text: &str, marks: &[Mark]) -> String {
    let mut text = text.to_owned();
    for Mark { range, is_entries, .. } in marks {
        let stars = if *is_entries { "**" } else { "" };
        text.replace_range(range.clone(), &format!("{stars:_<0$}", range.len()));
    }
    text
}

/// The node that a hole stands for. The parser saw a name, which it may have wrapped.
fn place_of(name: Node<'_>, mark: &Mark, roots: &[NodeId]) -> Result<NodeId, SyntaxError> {
    use Kind::*;
    let wrapper = name
        .parent()
        .filter(|parent| parent.children().all(|child| child == name || child.is_absent()));
    if mark.hole.shape != HoleShape::Run {
        let statement =
            wrapper.filter(|node| node.kind() == Expression && !roots.contains(&name.id()));
        return Ok(statement.unwrap_or(name).id());
    }
    let is_member = |node: &Node<'_>| match node.kind() {
        Expression | WithItem | Parameter | Decorator | Alias => true,
        kind => kind == DoubleStarred && mark.is_entries,
    };
    let member = wrapper.filter(is_member).unwrap_or(name);
    match member.parent().map(Node::kind) {
        Some(list) if list.holds_commas() || list.holds_statements() || list == Decorators => {
            Ok(member.id())
        }
        _ => Err(SyntaxError::new(
            "a run stands for arguments, parameters, elements or statements; one `$` matches a single node",
            mark.range.start,
        )),
    }
}
