//! What a file's names mean. The matcher, the miner and inspection all ask this one model.
//!
//! `build` finds the scopes and resolves each name to a [`Symbol`], as CPython's `symtable` does.
//! On that, `imports` gives full dotted names and `logging` recognises loggers. `flow` tells where
//! control can go, from syntax alone. `messages` and `redundancy` find the code that no test
//! would, or could, tell from its mutants.

mod build;
mod builtins;
mod flow;
mod imports;
mod logging;
mod messages;
mod model;
mod redundancy;
mod symbol;

pub use self::builtins::is_builtin_name;
pub use self::imports::Import;
pub use self::logging::Logging;
pub use self::model::{Model, Scope, ScopeId, ScopeKind};
pub use self::symbol::{BindingKind, Symbol, SymbolId};
