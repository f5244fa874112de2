//! Code that is not read, which a pattern matches only when its rewrite asks for it.

use crate::{Field, Kind, Node};

impl Node<'_> {
    /// Whether this is a target that is an expression, as a parameter or the name of a function is not.
    pub fn is_assigned_or_deleted(self) -> bool {
        use Kind::*;
        let is_part = |node: &Node<'_>| matches!(node.kind(), Tuple | List | Starred);
        let owner = || self.ancestors().skip(1).find(|node| !is_part(node)).map(Node::kind);
        self.is_target()
            && self.kind().is_expression()
            && matches!(
                owner(),
                Some(
                    Assign
                        | AugAssign
                        | AnnAssign
                        | Delete
                        | Walrus
                        | ForClause
                        | Comprehension
                        | WithItem
                )
            )
    }

    /// Whether this is the pattern of a `case`, or a pattern or a value within one.
    pub fn is_case_pattern(self) -> bool {
        use Kind::*;
        let is_in_pattern =
            || self.line().get(Field::Pattern).is_some_and(|pattern| pattern.contains(self));
        let is_label = || match self.parent().map(Node::kind) {
            Some(Attribute) => true,
            Some(Keyword) => self.is(Field::Name),
            _ => false,
        };
        (self.kind().is_expression() || self.kind() >= SequencePattern)
            && is_in_pattern()
            && !is_label()
    }
}
