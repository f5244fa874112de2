//! The words that conditions are made of. A .mbc stores them by name, so their order is free.

use mbhmpi_python::Kind;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// Declares an enum of words. The doc comments are the help that an editor shows.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(Display, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
        #[serde(into = "&'static str", try_from = "&str")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($variants)* }
    };
}

words! {
    /// Code around the match that a condition can speak of.
    Surrounding {
        /// The matched code.
        It,
        /// The expression, statement or clause that holds the match.
        Parent,
        /// The statement that is or holds the match.
        Statement,
        /// The statement before that one in its block.
        Previous,
        /// The statement after that one in its block.
        Next,
        /// The innermost function around the match.
        Function,
        /// The innermost class around the match.
        Class,
        /// The whole file.
        Module,
        /// The function of the innermost call that is or holds the match.
        Callee,
        /// Each statement that can run after the match in its function, at any depth.
        Later,
        /// Each statement or condition that can have run before the match in its function, at any depth.
        Earlier,
    }
}

words! {
    /// What follows `is`: a kind of code, or the part that it plays.
    Class {
        /// A plain name.
        Name,
        /// `a.b`
        Attribute,
        /// `f(…)`
        Call,
        /// `a[…]`
        Subscript,
        /// `a:b`, inside a subscript.
        Slice,
        /// An integer literal.
        Int,
        /// A float or imaginary literal.
        Float,
        /// An integer, float or imaginary literal.
        Number,
        /// A string literal that is no f-string.
        Str,
        /// A bytes literal.
        Bytes,
        /// An f-string.
        Fstring,
        /// `True` or `False`.
        Bool,
        /// `None`
        None,
        /// A number, a string, bytes, `True`, `False`, `None` or `...`.
        Constant,
        /// `[a, b]`
        List,
        /// `(a, b)`
        Tuple,
        /// `{a, b}`
        Set,
        /// `{a: b}`
        Dict,
        /// A comprehension or a generator expression.
        Comprehension,
        /// `lambda: …`
        Lambda,
        /// `a if c else b`
        Conditional,
        /// `a < b`, `a in b`, `a is b` and the like, chained or not.
        Comparison,
        /// `a + b`, `a & b` and the like.
        Binary,
        /// `a and b` or `a or b`.
        Logical,
        /// `not a`, `-a`, `+a` or `~a`.
        Unary,
        /// `await a`
        Await,
        /// `yield` or `yield from`.
        Yield,
        /// `k=v` among arguments.
        Keyword,
        /// `*a` or `**a`.
        Starred,
        /// `a = b`, with or without an annotation.
        Assignment,
        /// `a += b` and the like.
        AugmentedAssignment,
        /// A statement that is only an expression.
        ExpressionStatement,
        /// `return`
        Return,
        /// `raise`
        Raise,
        /// `assert`
        Assert,
        /// `import` or `from … import`.
        Import,
        /// `del`
        Delete,
        /// `pass`
        Pass,
        /// `break`
        Break,
        /// `continue`
        Continue,
        /// An `if` statement, or its `if` or `elif` clause.
        If,
        /// A `for` statement, or its first clause.
        For,
        /// A `while` statement, or its first clause.
        While,
        /// A `try` statement, or its first clause.
        Try,
        /// An `except` clause.
        Except,
        /// A `with` statement.
        With,
        /// A `match` statement.
        Match,
        /// A function definition.
        Def,
        /// A class definition.
        Class,
        /// Any expression.
        Expression,
        /// Any statement.
        Statement,
        /// A statement that holds other statements.
        Compound,
        /// An `async` function, loop or `with`.
        Async,
        /// A run of nothing, or a surrounding that is not there.
        Empty,
        /// Tested for truth: by `if`, `while`, `assert`, a conditional or a filter, through `and`, `or` and `not`.
        Condition,
        /// Passed to a call, by position or by keyword.
        Argument,
        /// The function of a call.
        Callee,
        /// The `a` of `a.b` or `a[b]`.
        Receiver,
        /// The value of a `return`.
        Returned,
        /// The value of an assignment.
        Assigned,
        /// First in its block or list.
        First,
        /// Last in its block or list.
        Last,
        /// Alone in its block or list.
        Only,
        /// Code with a blank line after it.
        Paragraph,
        /// Statements that end in `return`, `raise`, `break` or `continue`, in their last block if they have one.
        Exit,
        /// An assignment that reads its own target, as `a = f(a)` and `a += 1` do.
        Update,
        /// A call of `print`, of `warn`, or of a logger's method.
        Logging,
        /// A function called `__init__`.
        Initializer,
        /// An attribute of `self` or `cls`.
        Field,
        /// A name or an attribute that begins with an underscore.
        Private,
        /// A name that the function binds, as a parameter or otherwise.
        Local,
        /// The name of one of the function's parameters.
        Parameter,
        /// The name of a parameter that has a default.
        Optional,
        /// One of the common built-in functions and types, such as `len` or `str`.
        Builtin,
        /// Code that gives its first value to a variable that other code reads.
        Definition,
        /// Code without which a variable that the function assigns would never be read.
        SoleUse,
        /// Code without which a parameter would never be read.
        SoleParameterUse,
        /// Code that occurs more than once in the function.
        Repeated,
        /// Code with a comment on the line above it.
        Commented,
        /// Code with a comment on one of its own lines.
        Remarked,
        /// Code with a comment, above it or on its lines, that holds a link or an issue number.
        Cited,
        /// An expression whose value is read.
        Read,
        /// An expression that is assigned or deleted.
        Target,
        /// A part of the pattern of a `case`.
        Pattern,
        /// Code that only logs, warns or gets a logger. Unlike `logging`, it is no plain `print`.
        Diagnostic,
        /// The text of an exception, an `assert` or a line of help, or code that only words one.
        Message,
        /// A call with a `message` among its arguments.
        Explained,
        /// A literal stored and never read, an exit to where control goes anyway, or an argument that repeats its default.
        Redundant,
        /// A statement after which its function ends. For `break`, that is said of its loop.
        Tail,
        /// A function that does nothing, or only raises `NotImplementedError`.
        Stub,
        /// A call or a name of a function or class that the project defines, whose parameters are known.
        Own,
        /// A call or a name of one of the project's `async` functions, which must be awaited.
        Coroutine,
    }
}

words! {
    /// A block that code lies `inside`, at any depth within its function.
    Enclosure {
        /// The body of a `for` or a `while`.
        Loop,
        /// The body of a `try`.
        TryBody,
        /// The body of an `except`.
        Handler,
        /// The body of a `finally`.
        Finally,
    }
}

words! {
    /// A number to compare, as in `size($x) > 5`.
    Measure {
        /// How many expressions and statements it is made of.
        Size,
        /// How many members a run or a display has, or how many characters a string or a name.
        Length,
        /// The value of an integer literal.
        Value,
        /// How many lines it spans.
        Lines,
        /// How many characters its first line has, up to 500.
        Width,
        /// How many keywords lie around it within its function.
        Depth,
        /// How often the function reads this variable of its own.
        Reads,
        /// How many of its names, attributes and keywords occur nowhere else in the function.
        Novelty,
    }
}

words! {
    /// A likeness of two subjects, as in `$a resembles $b`.
    Relation {
        /// Their names and literals are spelled much alike, or share a word.
        Resembles,
        /// They mention the same variable or field.
        Shares,
        /// The first assigns something that the second mentions.
        Feeds,
        /// The first begins before the second. A name from a pool is where it is first bound.
        Precedes,
        /// The first is a variable whose value, in some assignment or loop, mentions the second.
        DerivesFrom,
        /// They begin with the same kinds of syntax, as two calls of one object's methods do.
        Mirrors,
        /// The first is, or calls, a function of the project that can be passed the second as a keyword.
        Accepts,
        /// The first calls a function of the project, and gives no value to the parameter that the second names.
        Omits,
        /// The first is the argument for the parameter that the second names, by position or by keyword.
        Fills,
    }
}

words! {
    /// The names that `$y in …` goes through.
    Pool {
        /// The parameters and assigned names of the enclosing function.
        Locals,
        /// The parameters of the enclosing function.
        Parameters,
        /// The names that follow a dot in the outermost function around the match.
        Attributes,
        /// The names that the module assigns, unless a variable hides them at the match.
        Globals,
    }
}

words! {
    /// A way to follow variables back to their assignments.
    Trail {
        /// Its value can be that of such code, through the variables that it was assigned to.
        Holds,
        /// Such code is a part of it, or of something that its variables were made from.
        From,
    }
}

words! {
    /// How much a finding matters, the least first.
    #[derive(Default)]
    Severity {
        /// Worth knowing.
        Note,
        /// Likely a mistake.
        #[default]
        Warning,
        /// Surely a mistake, or a dangerous one.
        Error,
    }
}

words! {
    Comparison {
        #[strum(serialize = "<")]
        Less,
        #[strum(serialize = "<=")]
        AtMost,
        #[strum(serialize = "==")]
        Equal,
        #[strum(serialize = ">=")]
        AtLeast,
        #[strum(serialize = ">")]
        Greater,
    }
}

impl Class {
    /// The kinds of node in this class. `None` if the kind alone does not tell.
    pub fn kinds(self) -> Option<&'static [Kind]> {
        Some(match self {
            Self::Name => &[Kind::Name],
            Self::Attribute => &[Kind::Attribute],
            Self::Call => &[Kind::Call],
            Self::Subscript => &[Kind::Subscript],
            Self::Slice => &[Kind::Slice],
            Self::Int => &[Kind::Int],
            Self::Float => &[Kind::Float],
            Self::Number => &[Kind::Int, Kind::Float],
            Self::Str => &[Kind::Str],
            Self::Bytes => &[Kind::Bytes],
            Self::Fstring => &[Kind::FString],
            Self::Bool => &[Kind::Bool],
            Self::None => &[Kind::None],
            Self::Constant => &[
                Kind::Int,
                Kind::Float,
                Kind::Str,
                Kind::Bytes,
                Kind::Bool,
                Kind::None,
                Kind::Ellipsis,
            ],
            Self::List => &[Kind::List],
            Self::Tuple => &[Kind::Tuple],
            Self::Set => &[Kind::Set],
            Self::Dict => &[Kind::Dict],
            Self::Comprehension => {
                &[Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::Generator]
            }
            Self::Lambda => &[Kind::Lambda],
            Self::Conditional => &[Kind::Conditional],
            Self::Comparison => &[Kind::Compare, Kind::Chain],
            Self::Binary => &[Kind::BinOp],
            Self::Logical => &[Kind::BoolOp],
            Self::Unary => &[Kind::UnaryOp],
            Self::Await => &[Kind::Await],
            Self::Yield => &[Kind::Yield, Kind::YieldFrom],
            Self::Keyword => &[Kind::Keyword],
            Self::Starred => &[Kind::Starred, Kind::DoubleStarred],
            Self::Assignment => &[Kind::Assign, Kind::AnnAssign],
            Self::AugmentedAssignment => &[Kind::AugAssign],
            Self::ExpressionStatement => &[Kind::Expression],
            Self::Return => &[Kind::Return],
            Self::Raise => &[Kind::Raise],
            Self::Assert => &[Kind::Assert],
            Self::Import => &[Kind::Import, Kind::ImportFrom],
            Self::Delete => &[Kind::Delete],
            Self::Pass => &[Kind::Pass],
            Self::Break => &[Kind::Break],
            Self::Continue => &[Kind::Continue],
            Self::If => &[Kind::If, Kind::IfClause],
            Self::For => &[Kind::For, Kind::ForClause],
            Self::While => &[Kind::While, Kind::WhileClause],
            Self::Try => &[Kind::Try, Kind::TryClause],
            Self::Except => &[Kind::ExceptClause],
            Self::With => &[Kind::With],
            Self::Match => &[Kind::Match],
            Self::Def => &[Kind::Def],
            Self::Class => &[Kind::Class],
            _ => return None,
        })
    }
}
