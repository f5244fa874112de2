//! The uses of a value that a check of its type protects, as a type checker sees them.
//!
//! In `if x is not None: x.close()`, the check protects the call. A fault that drops or turns the
//! check leaves the call unprotected, which a type checker reports at once in annotated code.

use mbhmpi_python::{Field, Kind, Node, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// Methods whose result is `None` when they find nothing.
const SEARCHES: [&str; 5] = ["fullmatch", "get", "match", "pop", "search"];

/// That a value is, or is not, of a type. Both are hashes, and the type 0 is that of `None`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Fact {
    value: u64,
    of_type: u64,
    holds: bool,
}

/// What is known at a place. `None` where control cannot get.
type Known = Option<FxHashSet<Fact>>;

/// The checks that the annotated functions of the clean file make.
pub(super) struct Narrowing {
    /// For each value, the facts that some check establishes, each with its place in the counts.
    checked: FxHashMap<u64, Vec<(Fact, usize)>>,
    count: usize,
}

impl Narrowing {
    pub(super) fn of(tree: &Tree) -> Self {
        let nodes = tree.root().descendants();
        let optional: FxHashSet<_> = nodes.clone().filter_map(optional_name).collect();
        let mut facts = Vec::new();
        for node in nodes.filter(|node| node.kind().is_expression()) {
            let is_optional = optional.contains(node.get(Field::Name).unwrap_or(node).label());
            let checked = [true, false].into_iter().filter_map(|outcome| learned(node, outcome));
            facts.extend(
                checked
                    .filter(|_| is_optional || matches!(node.kind(), Kind::Compare | Kind::Call)),
            );
        }
        facts.retain(|fact| fact.of_type != 0 || !fact.holds);
        facts.sort_unstable();
        facts.dedup();
        let mut checked = FxHashMap::<_, Vec<_>>::default();
        for (index, &fact) in facts.iter().enumerate() {
            checked.entry(fact.value).or_default().push((fact, index));
        }
        Self { checked, count: facts.len() }
    }

    /// For each fact, how many uses of its value it does not protect.
    pub(super) fn unchecked_uses(&self, tree: &Tree) -> Vec<usize> {
        let mut walk = Walk { narrowing: self, counts: vec![0; self.count] };
        let is_annotated = |node: &Node| node.kind() == Kind::Def && !node.annotation().is_absent();
        for function in tree.root().descendants().filter(is_annotated) {
            walk.visit(function.body(), Some(FxHashSet::default()));
        }
        walk.counts
    }
}

/// The name that a node declares or assigns, if its value may be `None`.
fn optional_name(node: Node<'_>) -> Option<&str> {
    let name = match node.kind() {
        Kind::Parameter | Kind::AnnAssign | Kind::Def => {
            let is_none = |it: Node| it.kind() == Kind::None || it.label() == "Optional";
            node.annotation()
                .descendants()
                .any(is_none)
                .then(|| node.get(Field::Name).unwrap_or_else(|| node.target()))?
        }
        Kind::Assign | Kind::Walrus => {
            let method = node.value().get(Field::Callee).and_then(|callee| callee.get(Field::Name));
            let is_search = method.is_some_and(|method| SEARCHES.contains(&method.label()));
            (is_search || node.value().kind() == Kind::None).then(|| node.target())?
        }
        _ => return None,
    };
    Some(name.get(Field::Name).unwrap_or(name).label())
}

/// What follows if one check has this outcome.
fn learned(check: Node, outcome: bool) -> Option<Fact> {
    let fact = |value: Node, of_type, holds| {
        let value = value.get(Field::Target).unwrap_or(value);
        Some(Fact { value: value.hash(), of_type, holds })
    };
    match check.kind() {
        Kind::Compare if check.right().kind() == Kind::None => {
            fact(check.left(), 0, outcome == matches!(check.operator().label(), "is" | "=="))
        }
        Kind::Call if matches!(check.callee().label(), "isinstance" | "callable" | "hasattr") => {
            let arguments = check.arguments();
            fact(arguments.children().next()?, arguments.hash(), outcome)
        }
        Kind::Name | Kind::Attribute | Kind::Walrus if outcome => fact(check, 0, false),
        _ => None,
    }
}

struct Walk<'n> {
    narrowing: &'n Narrowing,
    counts: Vec<usize>,
}

impl Walk<'_> {
    /// Counts the uses in a node, and returns what is known after it.
    fn visit(&mut self, node: Node, known: Known) -> Known {
        known.as_ref()?;
        match node.kind() {
            Kind::Def | Kind::Class => known,
            Kind::If => {
                let (mut after, mut rest) = (None, known);
                for clause in node.children() {
                    let (taken, skipped) = match clause.get(Field::Test) {
                        Some(test) => self.branch(test, rest),
                        None => (rest, None),
                    };
                    (after, rest) = (joined(after, self.visit(clause.body(), taken)), skipped);
                }
                joined(after, rest)
            }
            Kind::WhileClause => {
                let (taken, skipped) = self.branch(node.test(), known);
                self.visit(node.body(), taken);
                skipped
            }
            Kind::Conditional => {
                let (taken, skipped) = self.branch(node.test(), known);
                joined(self.visit(node.value(), taken), self.visit(node.otherwise(), skipped))
            }
            Kind::Assert => self.branch(node.test(), known).0,
            Kind::BoolOp => {
                let (taken, skipped) = self.branch(node, known);
                joined(taken, skipped)
            }
            Kind::For | Kind::Try => {
                node.children().for_each(|clause| _ = self.visit(clause, known.clone()));
                known
            }
            Kind::Assign | Kind::AnnAssign => {
                // What is assigned is taken to be of whatever type is needed.
                let mut known = self.visit(node.value(), known)?;
                known.extend(self.facts_of(node.target()).iter().map(|&(fact, _)| fact));
                Some(known)
            }
            _ => {
                for (fact, index) in self.narrowing.checked.get(&node.hash()).into_iter().flatten()
                {
                    let is_unchecked = node.is_value() && !known.as_ref()?.contains(fact);
                    self.counts[*index] += usize::from(is_unchecked);
                }
                let known = node.children().fold(known, |known, child| self.visit(child, known));
                known.filter(|_| !node.is_exit())
            }
        }
    }

    /// What is known where a test holds, and where it does not.
    fn branch(&mut self, test: Node, known: Known) -> (Known, Known) {
        match (test.kind(), test.get(Field::Operator).map_or("", Node::label)) {
            (Kind::UnaryOp, "not") => {
                let (taken, skipped) = self.branch(test.operand(), known);
                (skipped, taken)
            }
            (Kind::BoolOp, "and") => {
                let (first, skipped) = self.branch(test.left(), known);
                let (taken, failed) = self.branch(test.right(), first);
                (taken, joined(skipped, failed))
            }
            (Kind::BoolOp, _) => {
                let (taken, first) = self.branch(test.left(), known);
                let (passed, skipped) = self.branch(test.right(), first);
                (joined(taken, passed), skipped)
            }
            _ => {
                let is_check = learned(test, true).is_some() && test.kind() != Kind::Attribute;
                let known = if is_check { known } else { self.visit(test, known) };
                let with = |outcome| {
                    let mut known = known.clone()?;
                    known.extend(learned(test, outcome));
                    Some(known)
                };
                (with(true), with(false))
            }
        }
    }

    fn facts_of(&self, value: Node) -> &[(Fact, usize)] {
        self.narrowing.checked.get(&value.hash()).map_or(&[], Vec::as_slice)
    }
}

/// What is known where two paths meet.
fn joined(one: Known, other: Known) -> Known {
    match (one, other) {
        (Some(one), Some(other)) => Some(&one & &other),
        (one, other) => one.or(other),
    }
}
