//! Names each hole after the part that it plays, as in `$obj.$name($$args)`.

use std::collections::BTreeMap;

use mbhmpi_python::Kind;
use mbhmpi_python::term::{self, Term};

/// The name of a hole for as long as it is known by its number.
pub(crate) fn numbered(hole: usize) -> String {
    format!("h{hole}")
}

#[derive(Clone)]
pub(super) struct HoleNames(BTreeMap<usize, String>);

impl HoleNames {
    pub(super) fn by_number(holes: &[usize]) -> Self {
        Self(holes.iter().map(|&hole| (hole, numbered(hole))).collect())
    }

    pub(super) fn are_numbers(&self) -> bool {
        self.0.iter().all(|(&hole, name)| *name == numbered(hole))
    }

    pub(super) fn of(pattern: &[Term], replacement: &[Term]) -> Self {
        Self::starting_with([].into_iter(), pattern, replacement)
    }

    /// Names the holes, of which some are `given` their names.
    pub(super) fn starting_with<'g>(
        given: impl Iterator<Item = (usize, &'g str)>,
        pattern: &[Term],
        replacement: &[Term],
    ) -> Self {
        let mut names = Self(BTreeMap::new());
        given.for_each(|(hole, name)| names.name(hole, name));
        for term in term::parts(replacement) {
            if let Term::Name(hole) = *term {
                names.name(hole, "field");
            }
        }
        names.visit(pattern, Kind::Module, false);
        for hole in term::holes(replacement) {
            names.name(hole, "wrong");
        }
        names
    }

    /// A hole's name, without its `$`.
    pub(super) fn get(&self, hole: usize) -> &str {
        &self.0[&hole]
    }

    /// The code that an example has in place of a hole.
    pub(super) fn example(&self, hole: usize) -> String {
        match self.get(hole) {
            "body" => "work()".into(),
            name if name.starts_with("body") => format!("{}()", name.replace("body", "plan")),
            name if name.starts_with("step") => format!("{name}()"),
            name => name.into(),
        }
    }

    /// The runs around an item add nothing to an example.
    pub(super) fn without_padding(&self, side: &[Term]) -> Vec<Term> {
        let is_padding =
            |hole| ["before", "after"].iter().any(|word| self.get(hole).starts_with(word));
        term::filled(side, &|hole| match hole {
            Term::Run(run) if is_padding(*run) => Vec::new(),
            _ => vec![hole.clone()],
        })
    }

    fn visit(&mut self, terms: &[Term], holder: Kind, is_callee: bool) {
        for (slot, term) in terms.iter().enumerate() {
            match term {
                Term::Node { kind, children, .. } => {
                    self.visit(children, *kind, holder == Kind::Call && slot == 0)
                }
                Term::Run(hole) => self.name(*hole, run_role(holder, slot, terms.len())),
                Term::Hole(hole) | Term::Step(hole, _) | Term::Name(hole) => {
                    let role = role(holder, slot, terms.len(), is_callee);
                    let is_only_operand = matches!(role, "left" | "right")
                        && terms.iter().filter(|term| term.hole().is_some()).count() == 1;
                    self.name(*hole, if is_only_operand { "value" } else { role })
                }
            }
        }
    }

    fn name(&mut self, hole: usize, role: &str) {
        let numbered = (2..).map(|number| format!("{role}{number}"));
        let mut candidates = std::iter::once(role.to_owned()).chain(numbered);
        let free = candidates.find(|name| self.0.values().all(|taken| taken != name));
        self.0.entry(hole).or_insert(free.expect("the numbers never end"));
    }
}

fn run_role(holder: Kind, slot: usize, length: usize) -> &'static str {
    match holder {
        Kind::Block => "body",
        Kind::Module => "steps",
        _ if length > 1 && slot == 0 => "before",
        _ if length > 1 => "after",
        Kind::Arguments => "args",
        Kind::Parameters => "params",
        Kind::Global | Kind::Nonlocal => "names",
        _ => "items",
    }
}

fn role(holder: Kind, slot: usize, length: usize, is_callee: bool) -> &'static str {
    match (holder, slot) {
        (Kind::Module, _) if length == 1 => "x",
        (Kind::Module | Kind::Block, _) => "step",
        (Kind::Annotation, _) => "Type",
        (Kind::Call, _) | (Kind::Def, _) => "f",
        (Kind::Class, _) => "Name",
        (Kind::Decorator, _) => "decorator",
        (Kind::Arguments, _) => "arg",
        (Kind::Attribute | Kind::Subscript, 0) => "obj",
        (Kind::Attribute, _) if is_callee => "method",
        (Kind::Attribute, _) => "field",
        (Kind::Subscript, _) | (Kind::Keyword | Kind::Pair, 0) => "key",
        (Kind::BoolOp | Kind::BinOp | Kind::Compare, 0) => "left",
        (Kind::BoolOp | Kind::BinOp | Kind::Compare, _) => "right",
        (Kind::IfClause | Kind::WhileClause, _) | (Kind::Conditional, 1) | (Kind::Assert, 0) => {
            "test"
        }
        (Kind::Comprehension, 3..) => "test",
        (Kind::Conditional, 2) => "other",
        (Kind::Assign | Kind::AugAssign, _) if slot + 1 < length => "target",
        (Kind::ForClause | Kind::Comprehension, 2) => "items",
        (Kind::ForClause | Kind::Comprehension | Kind::List | Kind::Tuple | Kind::Set, _) => "item",
        (Kind::ExceptClause, 1) => "Error",
        (Kind::ExceptClause | Kind::Raise, _) => "error",
        (Kind::Parameter, 0) => "param",
        (Kind::Parameter, _) => "default",
        (Kind::Slice, _) => "bound",
        _ => "value",
    }
}
