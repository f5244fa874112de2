//! Which expressions need parentheses where, by Python 3.8's grammar.

use crate::{Kind, Node};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Generator,
    Yield,
    Tuple,
    Walrus,
    Lambda,
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Await,
    /// An integer, which cannot be followed by a dot.
    Integer,
    Atom,
}

impl Precedence {
    pub(super) fn of(node: Node<'_>) -> Self {
        Self::of_parts(node.kind(), operator_of(node), node.is_bracketed())
    }

    pub(crate) fn of_parts(kind: Kind, operator: &str, is_bracketed: bool) -> Self {
        match (kind, operator) {
            (Kind::Generator, _) => Self::Generator,
            (Kind::Yield | Kind::YieldFrom, _) => Self::Yield,
            (Kind::Tuple, _) if !is_bracketed => Self::Tuple,
            (Kind::Walrus, _) => Self::Walrus,
            (Kind::Lambda, _) => Self::Lambda,
            (Kind::Conditional, _) => Self::Conditional,
            (Kind::BoolOp, "or") => Self::Or,
            (Kind::BoolOp, _) => Self::And,
            (Kind::UnaryOp, "not") => Self::Not,
            (Kind::UnaryOp, _) => Self::Sign,
            (Kind::Compare | Kind::Chain, _) => Self::Comparison,
            (Kind::BinOp, "|") => Self::BitOr,
            (Kind::BinOp, "^") => Self::BitXor,
            (Kind::BinOp, "&") => Self::BitAnd,
            (Kind::BinOp, "<<" | ">>") => Self::Shift,
            (Kind::BinOp, "+" | "-") => Self::Sum,
            (Kind::BinOp, "**") => Self::Power,
            (Kind::BinOp, _) => Self::Product,
            (Kind::Await, _) => Self::Await,
            (Kind::Int, _) => Self::Integer,
            _ => Self::Atom,
        }
    }
}

pub(super) fn operator_of(node: Node<'_>) -> &str {
    node.children().take(2).find(|child| child.kind() == Kind::Operator).map_or("", Node::label)
}

/// A node as its children see it.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) node: Node<'a>,
    /// The node's operator after the change.
    pub(super) operator: &'a str,
    /// How many children the node has after the change.
    pub(super) children: usize,
}

impl<'a> Holder<'a> {
    pub(super) fn of(node: Node<'a>) -> Self {
        Self { node, operator: operator_of(node), children: node.child_ids().len() }
    }

    /// Whether code of this precedence may stand in `slot` without parentheses.
    pub(super) fn takes(self, slot: usize, child: Precedence) -> bool {
        use Precedence as P;
        let own = P::of_parts(self.node.kind(), self.operator, false);
        let outer = self.node.parent().map(Node::kind);
        let plain = child >= P::Lambda;
        let or_tuple = plain || child == P::Tuple;
        let or_walrus = child >= P::Walrus;
        match (self.node.kind(), slot) {
            (Kind::Expression | Kind::Assign | Kind::AugAssign | Kind::AnnAssign, _) => {
                or_tuple || child == P::Yield
            }
            (Kind::Return | Kind::Yield | Kind::ForClause | Kind::Match, _)
            | (Kind::Subscript | Kind::Comprehension, 1) => or_tuple,
            (Kind::Arguments, _) => {
                or_walrus
                    || child == P::Generator && self.children == 1 && outer == Some(Kind::Call)
            }
            (
                Kind::IfClause
                | Kind::WhileClause
                | Kind::Case
                | Kind::List
                | Kind::ListComp
                | Kind::Generator,
                _,
            ) => or_walrus,
            (Kind::Tuple, _) if self.node.is_bracketed() => or_walrus,
            (Kind::Comprehension, _) | (Kind::Conditional, 0 | 1) => child >= P::Or,
            // A colon would start the format.
            (Kind::Interpolation, _) => {
                child >= P::Or || child == P::Conditional || child == P::Tuple
            }
            (Kind::Starred | Kind::DoubleStarred, _) if outer != Some(Kind::Arguments) => {
                child >= P::BitOr
            }
            (Kind::BinOp, 0) if own == P::Power => child >= P::Await,
            (Kind::BinOp, _) if own == P::Power => child >= P::Sign,
            (Kind::BinOp | Kind::BoolOp, 0) | (Kind::UnaryOp, _) => child >= own,
            (Kind::BinOp | Kind::BoolOp | Kind::Compare | Kind::Chain | Kind::Await, _) => {
                child > own
            }
            (Kind::Attribute, 0) => child == P::Atom,
            (Kind::Call | Kind::Subscript, 0) => child >= P::Integer,
            _ => plain,
        }
    }
}
