//! Turns one pattern into the steps that match it.
//!
//! Steps come in preorder and registers are numbered as they are needed, so patterns that begin
//! alike begin with the same steps. For `$d.get($$a)`: the node is a call; enter it; the first
//! child is an attribute; enter that; the second child is a name, labelled `get`; and so on.

use mbhmpi_python::{Form, HoleShape, Kind, Node, Pattern};
use mbhmpi_runtime::program::{At, Capture, Condition, Reach, Register, Subject, Test};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Kind(At, Kind),
    Label(At, String),
    Enter(Register, At),
    Skip(Register, At, u32),
    Seek(Register, At),
    IsStart(At),
    IsEnd(At),
}

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    /// Where the match ends.
    pub(super) end: At,
    pub(super) captures: Vec<Capture>,
}

const ROOT: At = At { register: 0, offset: 0 };

/// The ways to match `pattern`, no two of which match the same code.
pub(super) fn plans(pattern: &Pattern, condition: Option<&Condition>) -> Vec<Plan> {
    let mut planner = Planner { pattern, steps: Vec::new(), captures: Vec::new(), registers: 0 };
    let roots: Vec<_> = pattern.roots().collect();
    if roots.first().is_some_and(|&first| planner.is_run(first)) {
        planner.steps.push(Step::IsStart(ROOT));
    }
    let is_closed = roots.last().is_some_and(|&last| planner.is_run(last));
    let end = planner.siblings(&roots, ROOT, is_closed);
    let plan = Plan { steps: planner.steps, end, captures: planner.captures };
    // A lone hole would be tried at every node, so its kind is tested by the trie if it is known.
    let lone_hole = pattern.hole(roots[0]).filter(|_| pattern.form() == Form::Expression);
    match lone_hole
        .zip(condition)
        .and_then(|(hole, condition)| required_kinds(&hole.name, condition))
    {
        Some(kinds) => kinds
            .into_iter()
            .map(|kind| Plan { steps: vec![Step::Kind(ROOT, kind)], ..plan.clone() })
            .collect(),
        None => vec![plan],
    }
}

/// The kinds to which `condition` holds a hole that is the whole match.
fn required_kinds(hole: &str, condition: &Condition) -> Option<Vec<Kind>> {
    condition.conjuncts().into_iter().find_map(|part| {
        let Condition::Test(Subject::Hole(name), Test::Is(classes)) = part else { return None };
        let mut kinds =
            classes.iter().map(|class| class.kinds()).collect::<Option<Vec<_>>>()?.concat();
        kinds.sort();
        kinds.dedup();
        (name == hole).then_some(kinds)
    })
}

struct Planner<'p> {
    pattern: &'p Pattern,
    steps: Vec<Step>,
    captures: Vec<Capture>,
    registers: Register,
}

impl Planner<'_> {
    fn is_run(&self, node: Node<'_>) -> bool {
        self.pattern.hole(node).is_some_and(|hole| hole.shape == HoleShape::Run)
    }

    /// Adds a step that sets a new register, and gives that register's place.
    fn set(&mut self, step: impl FnOnce(Register) -> Step) -> At {
        self.registers = self.registers.saturating_add(1);
        self.steps.push(step(self.registers));
        At { register: self.registers, offset: 0 }
    }

    /// Matches `nodes` from the place `at` on, and to the end of the list if it `is_closed`.
    /// Gives the place after them.
    fn siblings(&mut self, nodes: &[Node<'_>], mut at: At, is_closed: bool) -> At {
        let last_run = nodes.iter().rposition(|&node| self.is_run(node));
        if is_closed && last_run.is_none() {
            self.steps.push(Step::IsEnd(At { offset: at.offset + nodes.len() as u32, ..at }));
        }
        for (index, &node) in nodes.iter().enumerate() {
            let Some(run) = self.pattern.hole(node).filter(|hole| hole.shape == HoleShape::Run)
            else {
                self.node(node, at);
                at.offset += 1;
                continue;
            };
            // The last run of a closed list has one possible length; the others are searched.
            let end = if is_closed && last_run == Some(index) {
                self.set(|register| Step::Skip(register, at, (nodes.len() - index - 1) as u32))
            } else {
                self.set(|register| Step::Seek(register, at))
            };
            self.captures.push(Capture { name: run.name.clone(), at, reach: Reach::Until(end) });
            at = end;
        }
        at
    }

    fn node(&mut self, node: Node<'_>, at: At) {
        if let Some(hole) = self.pattern.hole(node) {
            let reach = if hole.shape == HoleShape::Carried { Reach::Carried } else { Reach::One };
            return self.captures.push(Capture { name: hole.name.clone(), at, reach });
        }
        self.steps.push(Step::Kind(at, node.kind()));
        if node.kind().is_leaf()
            && !matches!(node.kind(), Kind::Absent | Kind::None | Kind::Ellipsis)
        {
            self.steps.push(Step::Label(at, node.label().to_owned()));
        } else if node.kind().is_variadic() || node.size() > 1 {
            let first = self.set(|register| Step::Enter(register, at));
            self.siblings(&node.children().collect::<Vec<_>>(), first, node.kind().is_variadic());
        }
    }
}
