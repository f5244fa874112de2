//! The kinds of node, and the children that each has.

use serde::{Deserialize, Serialize};

/// The version of the tree's shape, which a compiled pack records.
pub const TREE_VERSION: u16 = 1;

/// What a node is. Each comment lists the children in slot order, which is also source order:
/// `x?` may be [`Kind::Absent`], and `xs…` is any number of nodes.
///
/// Only leaves carry a label. Matcher code depends on this list: a change raises [`TREE_VERSION`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Kind {
    /// An empty slot. It has no text, and sits where the child would.
    Absent,
    /// Any identifier: a variable, an attribute, a keyword, a dotted module.
    Name,
    /// Labelled with its value in decimal.
    Int,
    /// A float or an imaginary number.
    Float,
    /// Labelled with its value, whatever the quotes. Adjacent literals are one node.
    Str,
    Bytes,
    /// `True` or `False`.
    Bool,
    None,
    Ellipsis,
    /// `+`, `+=`, `not in`, `and` and the like.
    Operator,
    /// `async`, the `el` of `elif`, the star of `except*`, `/` or `*` among parameters, `!r`.
    Marker,
    /// The literal text of an f-string.
    Text,

    /// statements…
    Module,
    /// statements…; its text starts right after the colon.
    Block,
    /// value, [`Kind::Keyword`], [`Kind::Starred`] or [`Kind::DoubleStarred`]…
    Arguments,
    /// [`Kind::Parameter`] or [`Kind::Marker`]…
    Parameters,
    /// [`Kind::Decorator`]…
    Decorators,
    /// [`Kind::WithItem`]…
    WithItems,
    /// [`Kind::Alias`]…
    Aliases,
    /// [`Kind::Case`]…
    Cases,
    /// [`Kind::TypeParameter`]…
    TypeParameters,

    /// value
    Expression,
    /// targets…, value
    Assign,
    /// target, operator, value
    AugAssign,
    /// target, annotation, value?
    AnnAssign,
    /// value?
    Return,
    /// targets…
    Delete,
    /// exception?, cause?
    Raise,
    /// test, message?
    Assert,
    /// aliases
    Import,
    /// module (a name, with its leading dots), aliases
    ImportFrom,
    /// names…
    Global,
    /// names…
    Nonlocal,
    Pass,
    Break,
    Continue,
    /// name, type parameters?, annotation
    TypeAlias,

    /// [`Kind::IfClause`]…, perhaps a [`Kind::ElseClause`]
    If,
    /// a [`Kind::ForClause`], perhaps a [`Kind::ElseClause`]
    For,
    /// a [`Kind::WhileClause`], perhaps a [`Kind::ElseClause`]
    While,
    /// a [`Kind::TryClause`], then its `except`, `else` and `finally` clauses…
    Try,
    /// async?, items, block
    With,
    /// subject, cases
    Match,
    /// decorators, async?, name, type parameters?, parameters, annotation?, block
    Def,
    /// decorators, name, type parameters?, arguments, block
    Class,

    /// el?, test, block
    IfClause,
    /// async?, target, iterable, block
    ForClause,
    /// test, block
    WhileClause,
    /// block
    TryClause,
    /// star?, type?, name?, block
    ExceptClause,
    /// block
    ElseClause,
    /// block
    FinallyClause,
    /// pattern, guard?, block
    Case,

    /// left, operator, right; `a and b and c` nests to the left.
    BoolOp,
    /// left, operator, right
    BinOp,
    /// operator, operand
    UnaryOp,
    /// left, operator, right
    Compare,
    /// operand, operator, operand, operator, operand…
    Chain,
    /// target, value
    Walrus,
    /// parameters, value
    Lambda,
    /// value, test, other value
    Conditional,
    /// value
    Await,
    /// value?
    Yield,
    /// value
    YieldFrom,
    /// function, arguments
    Call,
    /// value, name
    Attribute,
    /// value, index
    Subscript,
    /// elements…
    List,
    /// elements…
    Tuple,
    /// elements…
    Set,
    /// [`Kind::Pair`] or [`Kind::DoubleStarred`]…
    Dict,
    /// element, [`Kind::Comprehension`]…
    ListComp,
    /// element, [`Kind::Comprehension`]…
    SetComp,
    /// pair, [`Kind::Comprehension`]…
    DictComp,
    /// element, [`Kind::Comprehension`]…; its text leaves out the parentheses.
    Generator,
    /// [`Kind::Text`] or [`Kind::Interpolation`]…
    FString,
    /// [`Kind::Text`] or [`Kind::Interpolation`]…
    TString,

    /// lower?, upper?, step?
    Slice,
    /// value
    Starred,
    /// value
    DoubleStarred,
    /// name, value
    Keyword,
    /// key, value
    Pair,
    /// async?, target, iterable, conditions…
    Comprehension,
    /// value, marker? (`=` and the conversion), format?
    Interpolation,
    /// [`Kind::Text`] or [`Kind::Interpolation`]…
    FormatSpec,
    /// name (perhaps starred or double starred), annotation?, default?
    Parameter,
    /// value; its text includes the `:`, `->` or `=` before it.
    Annotation,
    /// value
    Decorator,
    /// value, target?
    WithItem,
    /// name, other name?
    Alias,
    /// name (perhaps starred or double starred), bound?, default?
    TypeParameter,

    /// patterns…
    SequencePattern,
    /// [`Kind::Pair`] or [`Kind::DoubleStarred`]…
    MappingPattern,
    /// class, arguments
    ClassPattern,
    /// patterns…
    OrPattern,
    /// pattern, name
    AsPattern,
}

impl Kind {
    #[inline]
    fn within(self, first: Self, last: Self) -> bool {
        (first..=last).contains(&self)
    }

    /// Whether a node of this kind is told from its like by a label, and has no children.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self <= Self::Text
    }

    #[inline]
    pub fn is_expression(self) -> bool {
        self.within(Self::Name, Self::Ellipsis) || self.within(Self::BoolOp, Self::TString)
    }

    #[inline]
    pub fn is_statement(self) -> bool {
        self.within(Self::Expression, Self::Class)
    }

    /// A statement that holds other statements.
    #[inline]
    pub fn is_compound(self) -> bool {
        self.within(Self::If, Self::Class)
    }

    #[inline]
    pub fn is_clause(self) -> bool {
        self.within(Self::IfClause, Self::Case)
    }

    /// A node that only groups its children, and has no counterpart in CPython's tree.
    pub fn is_list(self) -> bool {
        self.within(Self::Block, Self::TypeParameters)
    }

    /// A block or a module.
    #[inline]
    pub fn holds_statements(self) -> bool {
        matches!(self, Self::Module | Self::Block)
    }

    /// Whether the children are a list with commas between them.
    pub fn holds_commas(self) -> bool {
        use Kind::*;
        matches!(self, Arguments | Parameters | WithItems | Aliases | TypeParameters)
            || matches!(self, Delete | Global | Nonlocal | SequencePattern | MappingPattern)
            || self.within(List, Dict)
    }

    /// Whether each child starts a line of its own: statements, clauses or cases.
    #[inline]
    pub fn holds_lines(self) -> bool {
        self.holds_statements() || self == Self::Cases || self.within(Self::If, Self::Try)
    }

    /// Whether nodes of this kind differ in their number of children.
    pub fn is_variadic(self) -> bool {
        use Kind::*;
        self.holds_commas()
            || self.holds_lines()
            || self.within(ListComp, TString)
            || matches!(self, Decorators | Assign | Chain | Comprehension | FormatSpec | OrPattern)
    }

    pub fn is_comprehension(self) -> bool {
        self.within(Self::ListComp, Self::Generator)
    }

    /// Whether a `$x` hole may stand for a node of this kind.
    #[inline]
    pub fn fills_hole(self) -> bool {
        !self.is_clause()
            && !matches!(
                self,
                Self::Absent
                    | Self::Operator
                    | Self::Marker
                    | Self::Starred
                    | Self::DoubleStarred
                    | Self::Keyword
            )
    }
}
