//! Where control can go, as far as syntax alone tells.

use crate::{Field, Kind, Node};

impl Node<'_> {
    /// Whether this is a `return`, a `raise`, a `break` or a `continue`.
    pub fn is_exit(self) -> bool {
        matches!(self.kind(), Kind::Return | Kind::Raise | Kind::Break | Kind::Continue)
    }

    /// Whether this statement is an exit, or its last block ends in one, as a guard's does.
    pub fn ends_in_exit(self) -> bool {
        match self.kind() {
            Kind::Def | Kind::Class => false,
            kind if kind.is_compound() || kind.is_clause() || kind == Kind::Block => {
                self.children().next_back().is_some_and(Self::ends_in_exit)
            }
            _ => self.is_exit(),
        }
    }

    /// Whether every path through this statement takes an exit, so that the next cannot run.
    pub fn always_exits(self) -> bool {
        let exits = |clause: Self| clause.body().children().any(Self::always_exits);
        match self.kind() {
            Kind::If => {
                let last = self.children().position(Self::is_always_taken);
                last.is_some_and(|last| self.children().take(last + 1).all(exits))
            }
            _ => self.is_exit(),
        }
    }

    /// Whether this statement or clause can never run, because of its own condition or of the
    /// one right before it. Those that follow it, or lie in it, are not marked.
    pub fn starts_dead_code(self) -> bool {
        let previous = self.previous_sibling();
        match self.kind() {
            Kind::IfClause | Kind::ElseClause | Kind::WhileClause => {
                self.is_never_taken() || previous.is_some_and(Self::is_always_taken)
            }
            kind => kind.is_statement() && previous.is_some_and(Self::always_exits),
        }
    }

    /// Whether this clause's condition is known to be false.
    pub fn is_never_taken(self) -> bool {
        self.get(Field::Test).and_then(Self::known_truth) == Some(false)
    }

    fn is_always_taken(self) -> bool {
        self.kind() == Kind::ElseClause
            || self.get(Field::Test).and_then(Self::known_truth) == Some(true)
    }

    /// A condition's value, if that is known without running it.
    pub fn known_truth(self) -> Option<bool> {
        match self.kind() {
            Kind::Bool | Kind::Int | Kind::None => {
                Some(!matches!(self.label(), "False" | "0" | "None"))
            }
            Kind::Name => (self.label() == "TYPE_CHECKING").then_some(false),
            Kind::Attribute => self.name().known_truth(),
            Kind::UnaryOp if self.operator().label() == "not" => {
                self.operand().known_truth().map(|value| !value)
            }
            Kind::BoolOp => {
                let decisive = Some(self.operator().label() == "or");
                [self.left(), self.right()]
                    .map(Self::known_truth)
                    .into_iter()
                    .find(|&truth| truth == decisive)?
            }
            _ => None,
        }
    }
}
