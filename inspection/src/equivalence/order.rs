//! One order for statements that could run in several.

use mbhmpi_python::{Field, Kind};

use super::integers::callee;
use crate::outline::Part;

/// Methods that change the container that they are called on, and nothing else.
#[rustfmt::skip]
pub(crate) const CHANGING_METHODS: [&str; 15] = [
    "add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem",
    "popleft", "remove", "reverse", "setdefault", "sort", "update",
];
/// Functions that change nothing.
#[rustfmt::skip]
const READING_FUNCTIONS: [&str; 12] = [
    "abs", "bool", "dict", "float", "int", "isinstance", "len", "max", "min", "range", "set", "str",
];

/// The statements' meanings, each as early as the statements that it depends on allow.
pub(super) fn sorted(steps: &[(Part, u64)]) -> Vec<u64> {
    let effects: Vec<_> = steps.iter().map(|&(line, _)| Effects::of(line)).collect();
    let mut ranked: Vec<(usize, u64)> = Vec::new();
    for (later, &(_, meaning)) in effects.iter().zip(steps) {
        let needed = effects.iter().zip(&ranked).filter(|(earlier, _)| earlier.clashes_with(later));
        ranked.push((needed.map(|(_, &(rank, _))| rank + 1).max().unwrap_or(0), meaning));
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, meaning)| meaning).collect()
}

/// A variable and the attributes after it, as the symbols of their names.
type AccessPath = Vec<u64>;

#[derive(Default)]
struct Effects {
    reads: Vec<AccessPath>,
    writes: Vec<AccessPath>,
    /// Two names may be one container, so any change of one counts for any look into one.
    reads_container: bool,
    changes_container: bool,
    /// The statement uses an attribute or a global.
    uses_shared: bool,
    /// The statement runs code that could do anything to containers, attributes and globals.
    calls_out: bool,
    /// The statement may leave the block, or let other code run, so nothing can pass it.
    is_fixed: bool,
}

impl Effects {
    fn of(line: Part) -> Self {
        let mut effects = Self::default();
        for part in line.descendants() {
            let node = part.syntax();
            effects.is_fixed |= part.is_exit() || part.is_definition();
            match part.kind() {
                Kind::Await | Kind::Yield | Kind::YieldFrom | Kind::Assert => {
                    effects.is_fixed = true;
                }
                Kind::With | Kind::Import | Kind::ImportFrom => effects.calls_out = true,
                Kind::Call => effects.add_call(part),
                Kind::Subscript if node.is_target() => effects.change(part.field(Field::Receiver)),
                Kind::Subscript | Kind::For | Kind::Comprehension => effects.reads_container = true,
                _ => {}
            }
            let is_receiver = node.holder_as(Field::Receiver).is_some_and(|holder| {
                holder.kind() == Kind::Attribute && !holder.is(Field::Callee)
            });
            let is_used = (node.is_value() || node.is_target()) && !node.is(Field::Callee);
            if let Some(path) = access_path(part).filter(|_| is_used && !is_receiver) {
                effects.uses_shared |= !part.is_local();
                if node.is_target() { &mut effects.writes } else { &mut effects.reads }.push(path);
            }
        }
        effects
    }

    fn add_call(&mut self, call: Part) {
        let function = call.field(Field::Callee);
        if function.kind() == Kind::Attribute && CHANGING_METHODS.contains(&callee(call)) {
            self.change(function.field(Field::Receiver));
        } else if function.kind() == Kind::Name && READING_FUNCTIONS.contains(&callee(call)) {
            self.reads_container = true;
        } else {
            self.calls_out = true;
            self.writes
                .extend(call.header_parts().filter(|part| part.is_local()).filter_map(access_path));
        }
    }

    fn change(&mut self, container: Part) {
        self.changes_container = true;
        self.writes.extend(container.header_parts().find_map(access_path));
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.disturbs(other) || other.disturbs(self)
    }

    fn disturbs(&self, other: &Self) -> bool {
        let overlaps = |written: &AccessPath| {
            let mut used = other.reads.iter().chain(&other.writes);
            used.any(|path| path.starts_with(written) || written.starts_with(path))
        };
        self.is_fixed
            || self.calls_out && (other.calls_out || other.uses_shared)
            || self.calls_out && (other.reads_container || other.changes_container)
            || self.changes_container && other.reads_container
            || self.writes.iter().any(overlaps)
    }
}

fn access_path(part: Part) -> Option<AccessPath> {
    match part.kind() {
        Kind::Name => Some(vec![part.symbol()]),
        Kind::Attribute => {
            let mut path = access_path(part.field(Field::Receiver))?;
            path.push(part.field(Field::Name).symbol());
            Some(path)
        }
        _ => None,
    }
}
