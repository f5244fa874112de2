//! Python source as one flat tree, and rewrites that keep its layout.
//!
//! [`Source`] reads a file and [`Tree`] holds its syntax; [`Kind`] lists the nodes. [`Nesting`] is
//! the tree of keywords that templates match. A rule's code is a [`Pattern`] and a
//! [`Replacement`], and [`Rewriter`] turns a match into an [`Edit`] that CPython will compile.
//! `semantic` says what the names mean, and `fields` names the parts of each node.

mod digest;
mod encoding;
mod fields;
mod kind;
mod layout;
mod limits;
mod lower;
mod module_name;
mod nesting;
mod parse;
mod pattern;
mod rewrite;
mod scopes;
mod semantic;
mod similarity;
mod source;
pub mod term;
mod tree;
mod validity;

pub use digest::{hash_bytes, leaf_hash};
pub use fields::Field;
pub use kind::{Kind, TREE_VERSION};
pub use layout::Position;
pub use limits::{MAX_SOURCE_BYTES, STACK_BYTES};
pub use module_name::ModuleName;
pub use nesting::{Keyword, Nest, Nesting};
pub use parse::SyntaxError;
pub use pattern::{
    Binding, Bindings, Form, Hole, HoleShape, Item, Pattern, Replacement, Strictness, Unordered,
    with_braced_runs,
};
pub use rewrite::{Change, Edit, NeededImport, Rewriter, Site};
pub use scopes::parameters;
pub use semantic::{
    BindingKind, Callee, Import, Logging, Model, Modules, Overlay, Scope, ScopeId, ScopeKind,
    Symbol, SymbolId, is_builtin_name,
};
pub use similarity::{best_alignment, dice};
pub use source::{Source, SourceError};
pub use tree::{Node, NodeId, Tree};
pub(crate) use validity::check;
