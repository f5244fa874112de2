//! Parses a piece of Python with holes, which need not be a whole program.
//!
//! Each hole is disguised as an identifier of the same length, so that offsets hold, and a lone
//! clause is given the statement around it that the parser needs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::holes::{Hole, HoleShape, Mark, disguise, hole_marks, place_of};
use super::keywords::Item;
use crate::layout::line_start;
use crate::parse::parse_with_holes;
use crate::{Field, Kind, Node, NodeId, SyntaxError, Tree};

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
    pub(super) own_text: Range<usize>,
}

/// What begins a part of the pattern of a `case`.
const CASE_PART: &str = "case ... ";
/// What makes a whole `case` of it.
const CASE_PART_END: &str = ": _";
const PLAIN: &str = "plain ";

impl Fragment {
    /// `is_entries` says which runs stand for a dict's entries when they are inside braces.
    fn parse(text: &str, is_entries: &dyn Fn(&str) -> bool) -> Result<Self, SyntaxError> {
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
                parse_with_own_words(&disguise(&whole, &marks), &own_text).map_err(in_text)?;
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
            let (form, roots) = if Self::is_case_part(&code) {
                let case = tree.root().descendants().find(|node| node.kind() == Kind::Case);
                (Form::Expression, case.map(|case| case.pattern().id()).into_iter().collect())
            } else {
                roots_of(&tree, &own_text, &marks)
            };
            let places = marks
                .into_iter()
                .map(|mark| Ok((place_of(names[&mark.range.end], &mark, &roots)?, mark.hole)));
            let holes = places.collect::<Result<_, _>>().map_err(in_text)?;
            let own_text = own_text.clone();
            return Ok(Self { tree, spelling: whole, form, new_syntax, roots, holes, own_text });
        }
    }

    pub(super) fn is_case_part(code: &str) -> bool {
        code.starts_with(CASE_PART)
    }

    /// Only a failure tells `{$$a, $k: $v}` from a set.
    pub(super) fn parse_either_way(
        text: &str,
        is_entries: &dyn Fn(&str) -> bool,
    ) -> Result<Self, SyntaxError> {
        Self::parse(text, is_entries).or_else(|error| Self::parse(text, &|_| true).or(Err(error)))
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

    /// The name of the run that stands in the place of `node`.
    pub(super) fn run(&self, node: Node<'_>) -> Option<&str> {
        self.hole(node).filter(|hole| hole.shape == HoleShape::Run).map(|hole| hole.name.as_str())
    }

    pub(super) fn item<'f>(&'f self, node: Node<'f>) -> Item<'f> {
        self.run(node).map_or(Item::Node(node), Item::Run)
    }

    pub(super) fn nodes_of(&self, kind: Kind) -> impl Iterator<Item = Node<'_>> {
        self.roots().flat_map(Node::descendants).filter(move |node| node.kind() == kind)
    }

    /// Whether a node of this code and one of the `other` mention the same hole.
    pub(super) fn shares_hole(&self, node: Node<'_>, other: &Self, other_node: Node<'_>) -> bool {
        let holes = node.descendants().filter_map(|part| self.hole(part));
        holes
            .filter(|hole| hole.is_named())
            .any(|hole| other_node.descendants().any(|part| other.hole(part) == Some(hole)))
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

    /// Where the code says `plain`, if it does.
    pub(super) fn plain_offset(&self) -> Option<usize> {
        let mut nodes = self.roots().flat_map(Node::descendants);
        nodes.find(|&node| self.is_said_to_be_plain(node)).map(|node| self.offset_of(node))
    }

    fn is_said_to_be_plain(&self, owner: Node<'_>) -> bool {
        let is_word = |at: usize| {
            self.spelling[at..].starts_with(PLAIN) && !self.tree.text()[at..].starts_with(PLAIN)
        };
        match owner.kind() {
            Kind::ForClause | Kind::With => is_word(owner.range().start),
            // A function begins with its decorators.
            Kind::Def => {
                let line =
                    &self.tree.text()[line_start(self.tree.text(), owner.name().range().start)..];
                is_word(self.spelling.len() - line.trim_start().len())
            }
            _ => false,
        }
    }

    /// The nodes that stand for what the code leaves unsaid; see [`HoleShape::Carried`].
    pub(super) fn unspoken_slots(&self) -> Vec<NodeId> {
        let is_unspoken = |node: &Node<'_>| {
            let Some(parent) = node.parent() else { return false };
            let is_optional = match parent.kind() {
                _ if node.is(Field::Async) => !self.is_said_to_be_plain(parent),
                Kind::IfClause => {
                    node.is(Field::Marker) && self.roots.first() == Some(&parent.id())
                }
                Kind::ExceptClause | Kind::Def | Kind::Class | Kind::Parameter => {
                    let fields = [
                        Field::Marker,
                        Field::Decorators,
                        Field::TypeParameters,
                        Field::Annotation,
                    ];
                    fields.into_iter().any(|field| node.is(field))
                }
                _ => false,
            };
            is_optional && node.range().is_empty() && self.hole(parent).is_none()
                || self.is_made_up_body(*node)
        };
        self.roots().flat_map(Node::descendants).filter(is_unspoken).map(Node::id).collect()
    }
}

/// Parses Python that may hold the words which only patterns have: the dots of `case ...`, and a
/// `plain` before `for`, `with` or `def`. They become blanks, so that offsets hold.
fn parse_with_own_words(text: &str, own_text: &Range<usize>) -> Result<(Tree, usize), SyntaxError> {
    if text[own_text.clone()].starts_with(CASE_PART) && text.ends_with(CASE_PART_END) {
        return parse_with_holes(&text.replacen(CASE_PART, "case     ", 1));
    }
    let without_plain = |line: &str| {
        let rest = line.trim_start().strip_prefix(PLAIN).unwrap_or_default();
        match ["for ", "with ", "def "].into_iter().find(|keyword| rest.starts_with(keyword)) {
            Some(keyword) => {
                let blanks = " ".repeat(PLAIN.len());
                line.replacen(&format!("{PLAIN}{keyword}"), &format!("{keyword}{blanks}"), 1)
            }
            None => line.to_owned(),
        }
    };
    parse_with_holes(text).or_else(|error| {
        let plain: String = text.split_inclusive('\n').map(without_plain).collect();
        if plain == text { Err(error) } else { parse_with_holes(&plain) }
    })
}

/// The text to put before and after `code` so that it parses, and the code as it must then be.
fn scaffold(code: &str) -> (&'static str, String, String) {
    if Fragment::is_case_part(code) {
        return ("match _:\n ", code.into(), CASE_PART_END.into());
    }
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
        Kind::Match if own_text.start > 0 => (form(Form::Clauses), own(first.cases())),
        _ if own_text.start > 0 => (form(Form::Clauses), own(first)),
        kind if is_header && is_alone && kind.holds_lines() => (Form::Header, own(first)),
        Kind::Expression if is_alone && !is_run() => (Form::Expression, vec![first.value().id()]),
        _ => (form(Form::Statements), own(tree.root())),
    }
}
