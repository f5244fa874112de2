//! Turns one pattern into the steps that match it.
//!
//! Steps come in preorder and registers are numbered as they are needed, so patterns that begin
//! alike begin with the same steps. For `$d.get($$a)`: the node is a call; enter it; the first
//! child is an attribute; enter that; the second child is a name, labelled `get`; and so on.

use mbhmpi_python::{Form, HoleShape, Item, Kind, Node, Pattern, Unordered};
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
    Keywords(Register, At, Vec<Option<String>>),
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
    let roots = pattern.items(pattern.roots());
    if roots.first().is_some_and(is_run) {
        planner.steps.push(Step::IsStart(ROOT));
    }
    let is_closed = roots.last().is_some_and(is_run);
    let end = planner.siblings(&roots, ROOT, is_closed);
    let plan = Plan { steps: planner.steps, end, captures: planner.captures };
    // A lone hole would be tried at every node, so its kind is tested by the trie if it is known.
    let lone_hole = pattern
        .roots()
        .next()
        .and_then(|root| pattern.hole(root))
        .filter(|_| pattern.form() == Form::Expression);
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

fn is_run(item: &Item<'_>) -> bool {
    !matches!(item, Item::Node(_))
}

struct Planner<'p> {
    pattern: &'p Pattern,
    steps: Vec<Step>,
    captures: Vec<Capture>,
    registers: Register,
}

impl<'p> Planner<'p> {
    /// Adds a step that sets a new register, and gives that register's place.
    fn set(&mut self, step: impl FnOnce(Register) -> Step) -> At {
        self.registers = self.registers.saturating_add(1);
        self.steps.push(step(self.registers));
        At { register: self.registers, offset: 0 }
    }

    /// Matches `items` from the place `at` on, and to the end of the list if it `is_closed`.
    /// Gives the place after them.
    fn siblings(&mut self, items: &[Item<'p>], mut at: At, is_closed: bool) -> At {
        let last_run = items.iter().rposition(is_run);
        if is_closed && last_run.is_none() {
            self.steps.push(Step::IsEnd(At { offset: at.offset + items.len() as u32, ..at }));
        }
        for (index, &item) in items.iter().enumerate() {
            let (name, reach): (_, fn(At) -> Reach) = match item {
                Item::Node(node) => {
                    self.node(node, at);
                    at.offset += 1;
                    continue;
                }
                Item::Run(name) => (name, Reach::Until),
                Item::KeywordRun(name) => (name, Reach::KeywordsUntil),
            };
            // The last run of a closed list has one possible length; the others are searched.
            let end = if is_closed && last_run == Some(index) {
                self.set(|register| Step::Skip(register, at, (items.len() - index - 1) as u32))
            } else {
                self.set(|register| Step::Seek(register, at))
            };
            self.captures.push(Capture { name: name.to_owned(), at, reach: reach(end) });
            at = end;
        }
        at
    }

    fn unordered(&mut self, Unordered { mut keywords, stretches }: Unordered<'p>, list: At) {
        let pattern = self.pattern;
        let name = |keyword: Node<'_>| {
            pattern.hole(keyword.name()).is_none().then(|| keyword.name().label().to_owned())
        };
        // A name that the call lacks then fails before any hole has gone through the keywords.
        keywords.sort_by_key(|&(keyword, _)| name(keyword).is_none());
        let names = keywords.iter().map(|&(keyword, _)| name(keyword)).collect();
        let first = self.set(|register| Step::Keywords(register, list, names)).register;
        let nth =
            |index: usize| At { register: first.saturating_add(index as Register), offset: 0 };
        self.registers = nth(2 * keywords.len()).register;
        for (index, &(keyword, place)) in keywords.iter().enumerate() {
            let at = nth(index);
            self.node(keyword, at);
            self.captures.push(Capture { name: place.to_owned(), at, reach: Reach::Until(at) });
        }
        for (index, stretch) in stretches.iter().enumerate() {
            self.siblings(stretch, nth(keywords.len() + index), true);
        }
    }

    fn node(&mut self, node: Node<'p>, at: At) {
        if let Some(hole) = self.pattern.hole(node) {
            let reach = if hole.shape == HoleShape::Carried { Reach::Carried } else { Reach::One };
            return self.captures.push(Capture { name: hole.name.clone(), at, reach });
        }
        self.steps.push(Step::Kind(at, node.kind()));
        if node.kind().is_leaf()
            && !matches!(node.kind(), Kind::Absent | Kind::None | Kind::Ellipsis)
        {
            self.steps.push(Step::Label(at, node.label().to_owned()));
        } else if let Some(unordered) = self.pattern.unordered(node) {
            self.unordered(unordered, at);
        } else if node.kind().is_variadic() || node.size() > 1 {
            let first = self.set(|register| Step::Enter(register, at));
            self.siblings(&self.pattern.items(node.children()), first, node.kind().is_variadic());
        }
    }
}
