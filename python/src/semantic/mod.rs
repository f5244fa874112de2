//! What a file's names mean. The matcher, the miner and inspection all ask this one model.
//!
//! `build` finds the scopes and resolves each name to a [`Symbol`], as CPython's `symtable` does.
//! On that, `imports` gives full dotted names and `logging` recognises loggers. `flow` tells where
//! control can go, from syntax alone. `messages` and `redundancy` find the code that no test
//! would, or could, tell from its mutants.
//!
//! The rest is worked out only for a rule that asks. `order` lists the code before and after a place.
//! `reaching` finds the bindings that a variable can have there, and `values` follows those. `callee`
//! finds the `definition` that a call reaches, in this file or in the project's other `modules`.

mod build;
mod builtins;
mod callee;
mod definition;
mod flow;
mod imports;
mod logging;
mod messages;
mod model;
mod modules;
mod order;
mod reaching;
mod redundancy;
mod symbol;
mod values;

pub use self::builtins::is_builtin_name;
pub use self::callee::Callee;
pub use self::imports::Import;
pub use self::logging::Logging;
pub use self::model::{Model, Scope, ScopeId, ScopeKind};
pub use self::modules::{Modules, Overlay};
pub use self::symbol::{BindingKind, Symbol, SymbolId};
