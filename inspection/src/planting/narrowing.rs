//! The uses of a value that a check of its type protects, as a type checker sees them.
//!
//! In `if x is not None: x.close()`, the check protects the call. A fault that drops or turns the
//! check leaves the call unprotected, which a type checker reports at once in annotated code.

use mbhmpi_python::{Field, Kind, Node, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::is_annotated;

/// Methods whose result is `None` when they find nothing.
const SEARCHES: [&str; 5] = ["fullmatch", "get", "match", "pop", "search"];

/// The type of `None`.
const NONE: u64 = 0;

/// The knowledge that a value is, or is not, of a type. Both are hashes.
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
        facts.retain(|fact| fact.of_type != NONE || !fact.holds);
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
        for function in tree.root().descendants().filter(|&node| is_annotated(node)) {
            walk.visit(function.body(), Some(FxHashSet::default()));
        }
        walk.counts
    }
}

/// The name that a node declares or assigns, if its value may be `None`.
fn optional_name(node: Node<'_>) -> Option<&str> {
    let name = match node.kind() {
        Kind::Parameter | Kind::AnnAssign | Kind::Def => {
            let is_none = |part: Node| part.kind() == Kind::None || part.label() == "Optional";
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

/// The value whose type a test looks at.
fn checked_value(test: Node<'_>) -> Option<Node<'_>> {
    match test.kind() {
        Kind::Compare if test.right().kind() == Kind::None => Some(test.left()),
        Kind::Call if matches!(test.callee().label(), "isinstance" | "callable" | "hasattr") => {
            test.arguments().children().next()
        }
        Kind::Name | Kind::Attribute | Kind::Walrus => Some(test),
        _ => None,
    }
}

/// What follows if one check has this outcome.
fn learned(check: Node, outcome: bool) -> Option<Fact> {
    let value = checked_value(check)?;
    let (of_type, holds) = match check.kind() {
        Kind::Compare => (NONE, outcome == matches!(check.operator().label(), "is" | "==")),
        Kind::Call => (check.arguments().hash(), outcome),
        // To a type checker, a false value is as good as `None`.
        _ => (NONE, !outcome),
    };
    Some(Fact { value: value.get(Field::Target).unwrap_or(value).hash(), of_type, holds })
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
                // The value of `a and b` may be `a`, where that is `None`.
                if node.operator().label() == "and" {
                    self.count_use(node.left(), known.as_ref()?);
                }
                let (taken, skipped) = self.branch(node, known);
                joined(taken, skipped)
            }
            Kind::For | Kind::Try => {
                node.children().for_each(|clause| _ = self.visit(clause, known.clone()));
                known
            }
            // A comprehension's conditions come before its element.
            kind if kind.is_comprehension() => {
                let clauses = node.children().skip(1).flat_map(Node::children);
                let inside =
                    clauses.fold(known.clone(), |known, part| match part.is(Field::Iterable) {
                        true => self.visit(part, known),
                        false if part.is_value() => self.branch(part, known).0,
                        false => known,
                    });
                self.visit(node.element(), inside);
                known
            }
            Kind::Assign | Kind::AnnAssign => {
                let (target, value) = (node.target(), node.value());
                let known = self.visit(value, known);
                let mut known = self.visit(target, known)?;
                // After a check of a value, what is assigned to it is taken to be what is needed.
                let before = known.len();
                known.retain(|fact| fact.value != target.hash());
                if known.len() < before && value.kind() != Kind::None {
                    known.extend(self.facts_of(target).iter().map(|&(fact, _)| fact));
                }
                Some(known)
            }
            _ => {
                self.count_use(node, known.as_ref()?);
                let known = self.visit_children(node, known);
                known.filter(|_| !node.is_exit())
            }
        }
    }

    fn visit_children(&mut self, node: Node, known: Known) -> Known {
        node.children().fold(known, |known, child| self.visit(child, known))
    }

    fn count_use(&mut self, value: Node, known: &FxHashSet<Fact>) {
        for (fact, index) in self.narrowing.checked.get(&value.hash()).into_iter().flatten() {
            self.counts[*index] += usize::from(value.is_value() && !known.contains(fact));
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
                // A check is no use of its value, but `a.b is None` is one of `a`.
                let known = match checked_value(test) {
                    Some(value) => self.visit_children(value, known),
                    None => self.visit(test, known),
                };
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
