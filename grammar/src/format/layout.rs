//! The style: what goes before each token, by the phrase that holds it.

use crate::concrete::Node;
use crate::parser::Rule;

pub(super) const INDENT: usize = 2;
/// Field values line up after the longest field name and a space.
const FIELD_WIDTH: usize = "example ".len();

pub(super) struct Piece<'a> {
    pub(super) gap: Gap,
    pub(super) token: &'a Node<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Gap {
    Spaces(usize),
    /// A space, or a line break if what follows does not fit. What follows ends at the next joint
    /// that is no tighter, so that a line breaks at its loosest joints first.
    Joint(Tightness),
    Line {
        indent: usize,
        blank: Blank,
    },
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Tightness {
    /// How many brackets and lists of alternatives are around. A new line hangs that much deeper.
    pub(super) depth: usize,
    rank: u8,
}

/// Whether an empty line goes before a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blank {
    Never,
    AsWritten,
    Always,
}

/// The tokens of an item, which follows an item of the kind `previous`.
pub(super) fn pieces<'a>(item: &'a Node<'a>, previous: Option<Rule>) -> Vec<Piece<'a>> {
    let is_block = matches!(item.rule, Rule::operator | Rule::rule_item | Rule::pack);
    let in_a_list = !is_block && previous == Some(item.rule);
    let blank = if in_a_list { Blank::AsWritten } else { Blank::Always };
    let mut pieces = Vec::new();
    add(item, Gap::Line { indent: 0, blank }, 0, &mut pieces);
    pieces
}

fn add<'a>(node: &'a Node<'a>, gap: Gap, depth: usize, pieces: &mut Vec<Piece<'a>>) {
    let Some(first) = node.children.first() else {
        return pieces.push(Piece { gap, token: node });
    };
    add(first, gap, depth, pieces);
    for pair in node.children.windows(2) {
        let is_bracketed = pair[0].rule == Rule::open_paren || pair[1].rule == Rule::child;
        let gap = gap_between(node.rule, &pair[0], &pair[1], depth);
        add(&pair[1], gap, depth + usize::from(is_bracketed), pieces);
    }
}

fn gap_between(phrase: Rule, left: &Node, right: &Node, depth: usize) -> Gap {
    use Rule as R;
    let line = |indent, blank| Gap::Line { indent, blank };
    let joint = |depth, rank| Gap::Joint(Tightness { depth, rank });
    match (phrase, left.rule, right.rule) {
        (R::operator | R::rule_item | R::pack, _, R::close_brace) => line(0, Blank::Never),
        (R::operator | R::rule_item | R::pack, R::open_brace, _) => line(INDENT, Blank::Never),
        (R::operator | R::rule_item | R::pack, _, _) if !right.children.is_empty() => {
            line(INDENT, Blank::AsWritten)
        }
        (_, _, R::also | R::needs | R::scale) => line(2 * INDENT, Blank::Never),
        (R::doc | R::ask | R::weight | R::place | R::support | R::link, _, _)
        | (_, R::kw_tags | R::kw_seen | R::kw_paths, _) => {
            Gap::Spaces(FIELD_WIDTH - left.text.len())
        }
        (_, R::open_paren | R::bang | R::tag_prefix, _)
        | (_, _, R::close_paren | R::comma | R::colon)
        | (R::measure | R::call | R::definition, _, R::open_paren) => Gap::Spaces(0),
        (_, _, R::kw_where | R::kw_at | R::kw_limit) => joint(depth, 0),
        (_, _, R::arrow | R::kw_or) => joint(depth, 1),
        (_, _, R::kw_and) | (_, R::comma, _) => joint(depth, 2),
        (R::test, _, R::bar) => joint(depth + 1, 3),
        (_, _, R::bar | R::ampersand | R::minus) => joint(depth, 3),
        _ => Gap::Spaces(1),
    }
}
