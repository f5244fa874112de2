//! The values of a function that its own code shows to be integers.

use mbhmpi_python::{Field, Kind};
use rustc_hash::FxHashSet;

use crate::outline::Part;

/// The hashes of the expressions that are integers.
pub(crate) struct Integers(FxHashSet<u64>);

impl Integers {
    pub(crate) fn of(function: Part) -> Self {
        let mut integers = Self(FxHashSet::default());
        for part in function.descendants() {
            match part.kind() {
                Kind::Slice => part.header().for_each(|bound| integers.note(bound)),
                Kind::Call if callee(part) == "range" => {
                    part.field(Field::Arguments).header().for_each(|bound| integers.note(bound));
                }
                Kind::For | Kind::Comprehension => {
                    let target = part.field(Field::Target);
                    match (callee(part.field(Field::Iterable)), target.header().next()) {
                        ("range", _) => integers.note(target),
                        ("enumerate", Some(counter)) => integers.note(counter),
                        _ => {}
                    }
                }
                Kind::Parameter | Kind::AnnAssign => {
                    let annotation = part.syntax().annotation().get(Field::Value);
                    let name = part.header().next();
                    if let Some(name) =
                        name.filter(|_| annotation.is_some_and(|hint| hint.label() == "int"))
                    {
                        integers.note(name);
                    }
                }
                // A literal is no evidence, since a sum of floats starts as `total = 0` too.
                Kind::Assign if counts(part.field(Field::Value)) => {
                    integers.note(part.field(Field::Target));
                }
                _ => {}
            }
        }
        integers
    }

    /// If a sum or a product is an integer, so are its operands.
    fn note(&mut self, integer: Part) {
        match integer.operator() {
            "+" | "-" | "*" => {
                let operands = integer.header().filter(|part| part.kind() != Kind::Operator);
                operands.for_each(|operand| self.note(operand));
            }
            _ => _ = self.0.insert(integer.hash()),
        }
    }

    pub(super) fn holds(&self, value: Part) -> bool {
        value.kind() == Kind::Int || counts(value) || self.0.contains(&value.hash())
    }
}

/// Whether the value is a call that gives a length or a position.
fn counts(value: Part) -> bool {
    matches!(callee(value), "len" | "int" | "ord" | "count" | "find" | "rfind" | "index")
}

/// The name of the function or the method that a call calls, or else nothing.
pub(super) fn callee(call: Part<'_>) -> &str {
    let callee = call.syntax().get(Field::Callee);
    callee.map_or("", |callee| callee.get(Field::Name).unwrap_or(callee).label())
}
