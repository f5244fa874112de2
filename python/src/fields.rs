//! The parts of a node, by name: `call.callee()`, `clause.body()`.

use crate::Kind::{self, *};
use crate::Node;

/// Declares each field with its accessor, and the slot that it has in each kind of node.
macro_rules! fields {
    ($($(#[$doc:meta])* $field:ident $accessor:ident { $($kinds:pat => $slot:expr),+ })*) => {
        /// A named part of a node. An optional one that is left out is a [`Kind::Absent`] node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field { $($(#[$doc])* $field),* }

        impl Field {
            #[inline]
            fn slot_in(self, kind: Kind) -> Option<usize> {
                match self {
                    $(Self::$field => match kind { $($kinds => Some($slot),)+ _ => Option::None }),*
                }
            }
        }

        /// Each accessor panics for a kind of node without that field. [`Node::get`] does not.
        impl Node<'_> {
            $($(#[$doc])*
            #[inline]
            #[track_caller]
            pub fn $accessor(self) -> Self {
                self.get(Field::$field).expect(concat!("this node has no ", stringify!($accessor)))
            })*
        }
    };
}

/// Stands for the last slot, however many there are.
const LAST: usize = usize::MAX;

fields! {
    /// The name after `as` in an import.
    Alias alias { Alias => 1 }
    /// What an `import` or a `from` lists.
    Aliases aliases { Import | ImportFrom => LAST }
    /// An annotation, a function's return annotation, or what a type alias stands for.
    Annotation annotation { AnnAssign | Parameter | TypeParameter => 1, Def => 5, TypeAlias => 2 }
    /// The arguments of a call or of a class pattern, or a class's bases.
    Arguments arguments { Call | ClassPattern => 1, Class => 3 }
    /// The `async` of a function, a loop, a `with` or a comprehension.
    Async async_marker { With | ForClause | Comprehension => 0, Def => 1 }
    /// The block of a clause, a `with` or a definition, or the expression of a lambda.
    Body body {
        With | Def | Class | Lambda | IfClause | ForClause | WhileClause | TryClause | ExceptClause
            | ElseClause | FinallyClause | Case => LAST
    }
    /// The function of a call, or the class of a class pattern.
    Callee callee { Call | ClassPattern => 0 }
    Cases cases { Match => 1 }
    /// What follows `from` in a `raise`.
    Cause cause { Raise => 1 }
    /// The `=` and the `!r` in an f-string's braces.
    Conversion conversion { Interpolation => 1 }
    Decorators decorators { Def | Class => 0 }
    Default default_value { Parameter | TypeParameter => 2 }
    /// What a comprehension yields: an expression, or a pair.
    Element element { ListComp | SetComp | DictComp | Generator => 0 }
    /// What is raised, or the types that an `except` catches.
    Exception exception { Raise => 0, ExceptClause => 1 }
    /// The clause that a compound statement begins with, or a comprehension's first `for`.
    FirstClause first_clause {
        If | For | While | Try => 0, ListComp | SetComp | DictComp | Generator => 1
    }
    /// What follows the colon in an f-string's braces.
    Format format_spec { Interpolation => 2 }
    /// What stands between the brackets of a subscript.
    Index index { Subscript => 1 }
    /// The items of a `with`.
    Items items { With => 1 }
    Iterable iterable { ForClause | Comprehension => 2 }
    Key key { Pair => 0 }
    Left left { BoolOp | BinOp | Compare => 0 }
    Lower lower { Slice => 0 }
    /// The `el` of an `elif`, or the star of an `except*`.
    Marker marker { IfClause | ExceptClause => 0 }
    /// The message of an `assert`.
    Message message { Assert => 1 }
    /// What follows `from` in an import, with its leading dots.
    Module module { ImportFrom => 0 }
    /// The identifier. That of a parameter may be a starred one.
    Name name {
        Keyword | Parameter | TypeParameter | Alias | TypeAlias => 0,
        Attribute | Class | AsPattern => 1,
        Def | ExceptClause => 2
    }
    Operand operand { UnaryOp => 1 }
    Operator operator { UnaryOp => 0, BoolOp | BinOp | Compare | AugAssign => 1 }
    /// What follows `else` in a conditional expression.
    Otherwise otherwise { Conditional => 2 }
    Parameters parameters { Lambda => 0, Def => 4 }
    Pattern pattern { Case | AsPattern => 0 }
    /// The `a` of `a.b` or `a[b]`.
    Receiver receiver { Attribute | Subscript => 0 }
    Right right { BoolOp | BinOp | Compare => 2 }
    Step step { Slice => 2 }
    /// What a `match` looks at.
    Subject subject { Match => 0 }
    /// What is assigned. Of `a = b = c`, it is `a`.
    Target target {
        Assign | AugAssign | AnnAssign | Walrus => 0, ForClause | Comprehension | WithItem => 1
    }
    /// A condition, or the guard of a `case`.
    Test test { Assert | WhileClause => 0, IfClause | Conditional | Case => 1 }
    TypeParameters type_parameters { TypeAlias => 1, Class => 2, Def => 3 }
    Upper upper { Slice => 1 }
    /// The one value that a node assigns, passes on or wraps. Of `a if c else b`, it is `a`.
    Value value {
        Expression | Return | Await | Yield | YieldFrom | Starred | DoubleStarred | Interpolation
            | Annotation | Decorator | WithItem | Conditional => 0,
        Assign | AugAssign | AnnAssign | Walrus | Keyword | Pair => LAST
    }
}

impl Node<'_> {
    /// This node's `field`, if nodes of its kind have one.
    #[inline]
    pub fn get(self, field: Field) -> Option<Self> {
        match field.slot_in(self.kind())? {
            LAST => self.children().next_back(),
            slot => self.try_child(slot),
        }
    }

    /// The parent, if this node is its `field`.
    #[inline]
    pub fn holder_as(self, field: Field) -> Option<Self> {
        self.parent().filter(|parent| parent.get(field) == Some(self))
    }

    /// Whether this node is its parent's `field`.
    #[inline]
    pub fn is(self, field: Field) -> bool {
        self.holder_as(field).is_some()
    }

    /// Whether this is an `async` function, loop, `with` or comprehension clause.
    pub fn is_async(self) -> bool {
        let head = if self.kind() == For { self.first_clause() } else { self };
        head.get(Field::Async).is_some_and(|marker| !marker.is_absent())
    }

    /// The name inside `*name` or `**name`. Any other node is itself.
    pub(crate) fn unstarred(self) -> Self {
        if matches!(self.kind(), Starred | DoubleStarred) { self.value() } else { self }
    }
}
