//! A file as a set of facts about where its values go, which most edits leave true.
//!
//! The clean code at a site repairs nothing if the author has turned its meaning round elsewhere:
//! with a `not`, by swapping two branches, or by reordering the other end of a call. So the facts
//! that tell the two versions of a site apart are compared with those of the repaired file.
//!
//! | code | facts |
//! |---|---|
//! | `if not a: g()` | `a` leads to `g`: when false |
//! | `if a or not b: g()` | of `a` and `b`, `g` needs: either |
//! | `f(x, y)` | in `f`, of `x` and `y`: `x` comes first |
//! | `f(x)` with `def f(p)` | in `f`, `x` goes to: `p` |

use mbhmpi_python::{Field, Kind, Node, hash_bytes};
use rustc_hash::FxHashMap;

use crate::outline::{Outline, Part, Role, mix};

/// A branch is known by its first words, so that the facts grow no faster than the file.
const WORDS_OF_BRANCH: usize = 40;

/// The order of a longer list is known only between items this near to each other.
const NEAR_ITEMS: usize = 8;

/// What a question is about: `If`, `Call` or `Arguments`, and a hash of the rest.
type Question = (Kind, u64);

/// For each question, how often the file gives each answer.
#[derive(Default)]
pub(super) struct NormalForm(FxHashMap<Question, FxHashMap<u64, usize>>);

/// An answer that a file gives to a question, and how often.
#[derive(Clone, Copy)]
struct Fact {
    question: Question,
    answer: u64,
    count: usize,
}

impl NormalForm {
    pub(super) fn of(file: &Outline) -> Self {
        let (mut form, mut signatures) = (Self::default(), FxHashMap::<_, Vec<_>>::default());
        for function in file.root().lines().filter(|line| line.kind() == Kind::Def) {
            let (name, parameters) = (called_as(function.syntax()), parameters_of(function));
            // A caller may give an argument by its keyword, so here a name counts as it is spelled.
            let spelled: Vec<_> = parameters.iter().map(|name| name.syntax().hash()).collect();
            form.add_order(name, &spelled);
            let parameters = parameters.into_iter().map(Part::symbol).collect();
            signatures.entry(name).or_default().push(parameters);
        }
        for part in file.root().descendants() {
            if part.kind() == Kind::Call {
                form.add_call(part, &signatures);
            } else if part.syntax().is(Field::Test) {
                let branches = part.parent().map(branches).unwrap_or_default();
                form.add_condition(part, true, &branches);
            } else if is_logic(part) && !part.parent().is_some_and(is_logic) {
                form.add_condition(part, true, &[vec![part.line().kind() as u64], Vec::new()]);
            }
        }
        form
    }

    /// Whether this file gives another answer to any question of `version`.
    pub(super) fn contradicts_any_of(&self, version: &Self) -> bool {
        version.facts().any(|fact| self.holds(fact) == Some(false))
    }

    /// Whether this file contradicts what `version` has and `other` lacks. One argument in another
    /// place is enough, but a branch is known only by most of its words.
    pub(super) fn contradicts(&self, version: &Self, other: &Self) -> bool {
        let telling = version.facts().filter(|&fact| other.holds(fact) != Some(true));
        let (of_branches, of_calls): (Vec<_>, Vec<_>) =
            telling.partition(|fact| fact.question.0 == Kind::If);
        let count = |facts: &[Fact], holds| {
            facts.iter().filter(|&&fact| self.holds(fact) == Some(holds)).count()
        };
        count(&of_calls, false) > 0 || count(&of_branches, false) > count(&of_branches, true)
    }

    /// A question with several answers, as for a word that both branches have, tells nothing.
    fn facts(&self) -> impl Iterator<Item = Fact> {
        let settled = self.0.iter().filter(|(_, answers)| answers.len() == 1);
        settled.flat_map(|(&question, answers)| {
            answers.iter().map(move |(&answer, &count)| Fact { question, answer, count })
        })
    }

    /// False if another answer has taken the fact's place, and `None` if nothing has.
    fn holds(&self, Fact { question, answer, count }: Fact) -> Option<bool> {
        let answers = self.0.get(&question)?;
        let is_kept = answers.get(&answer).is_some_and(|&own| own >= count);
        (is_kept || answers.keys().any(|&other| other != answer)).then_some(is_kept)
    }

    fn add(&mut self, kind: Kind, about: &[u64], answer: u64) {
        let answers = self.0.entry((kind, about.iter().copied().fold(0, mix))).or_default();
        *answers.entry(answer).or_default() += 1;
    }

    /// The first of `branches` is taken when the condition is `truth`.
    fn add_condition(&mut self, condition: Part, truth: bool, branches: &[Vec<u64>; 2]) {
        // A stack, as a chain of `and` is as deep as it is long.
        let mut pending = vec![(condition, truth)];
        while let Some((condition, truth)) = pending.pop() {
            if condition.operator() == "not" {
                pending.push((condition.field(Field::Operand), !truth));
                continue;
            }
            let operands = operands_of(condition);
            let joined = match operands[..] {
                [left, right] => Some([end_of(left, 1), end_of(right, 0)]),
                _ => None,
            };
            for (words, truth) in branches.iter().zip([truth, !truth]) {
                let needs_both = truth == (condition.operator() == "and");
                for &word in words {
                    self.add(Kind::If, &[condition.hash(), word], truth.into());
                    if let Some([left, right]) = joined {
                        self.add(Kind::If, &[left, right, word], needs_both.into());
                    }
                }
            }
            let parts = operands.into_iter().chain(assigned_value(condition));
            pending.extend(parts.map(|part| (part, truth)));
        }
    }

    fn add_call(&mut self, call: Part, signatures: &FxHashMap<u64, Vec<Vec<u64>>>) {
        let name = called_as(call.syntax().callee());
        let positional = |argument: &Part| argument.kind() != Kind::Keyword;
        let arguments = call.field(Field::Arguments).header().take_while(positional);
        let arguments: Vec<_> = arguments.map(Part::hash).collect();
        match signatures.get(&name).map(Vec::as_slice) {
            Some([parameters]) => {
                for (&argument, &parameter) in arguments.iter().zip(parameters) {
                    self.add(Kind::Call, &[name, argument], parameter);
                }
            }
            _ => self.add_order(name, &arguments),
        }
    }

    fn add_order(&mut self, function: u64, items: &[u64]) {
        for (index, &first) in items.iter().enumerate() {
            for &later in items[index + 1..].iter().take(NEAR_ITEMS) {
                self.add(Kind::Arguments, &[function, first.min(later), first.max(later)], first);
            }
        }
    }
}

/// The sides of an `and` or an `or`.
fn operands_of(condition: Part<'_>) -> Vec<Part<'_>> {
    let is_operand =
        |part: &Part| condition.kind() == Kind::BoolOp && part.kind() != Kind::Operator;
    condition.header().filter(is_operand).collect()
}

/// A hash of the simple condition at the left (0) or right (1) end, which is the same if that is negated.
fn end_of(mut condition: Part, side: usize) -> u64 {
    loop {
        let negated = (condition.operator() == "not").then(|| condition.field(Field::Operand));
        let Some(inner) = negated.or_else(|| operands_of(condition).get(side).copied()) else {
            break;
        };
        condition = inner;
    }
    let sides = condition.header().filter(|part| part.kind() != Kind::Operator);
    match condition.kind() {
        Kind::Compare => sides.map(Part::hash).fold(0, mix),
        _ => condition.hash(),
    }
}

fn is_logic(part: Part) -> bool {
    matches!(part.kind(), Kind::Compare | Kind::Chain | Kind::BoolOp) || part.operator() == "not"
}

/// The words of what runs if the test of `choice` holds, and of what runs if it does not.
fn branches(choice: Part) -> [Vec<u64>; 2] {
    fn words<'o>(parts: impl IntoIterator<Item = Part<'o>>) -> Vec<u64> {
        let parts = parts.into_iter().flat_map(Part::descendants);
        let words = parts.filter(|part| part.is_word() || part.is_exit());
        let mut words: Vec<_> = words.take(WORDS_OF_BRANCH).map(Part::symbol).collect();
        words.sort_unstable();
        words.dedup();
        words
    }
    if choice.kind() == Kind::Conditional {
        return [Field::Value, Field::Otherwise].map(|field| words([choice.field(field)]));
    }
    let [then, otherwise] = [Role::Body, Role::Else].map(|role| choice.branch(role));
    match then.last() {
        None => [vec![choice.kind() as u64], Vec::new()],
        // What follows a guard is its other branch.
        Some(last) if last.is_exit() && otherwise.is_empty() => {
            [words(then), words(choice.later())]
        }
        Some(_) => [words(then), words(otherwise)],
    }
}

/// The value that an earlier line of the same block gives to this local.
fn assigned_value(name: Part<'_>) -> Option<Part<'_>> {
    let assigns = |line: &Part| {
        line.kind() == Kind::Assign && line.field(Field::Target).hash() == name.hash()
    };
    let mut earlier = name.is_local().then(|| name.line().earlier())?;
    earlier.find(assigns).map(|line| line.field(Field::Value))
}

/// The last name of a callee, or the name by which a definition is called.
fn called_as(function: Node) -> u64 {
    let name = match function.kind() {
        Kind::Def => {
            function.ancestors().filter_map(Node::defined_name).find(|&name| name != "__init__")
        }
        _ => Some(function.get(Field::Name).unwrap_or(function).label()),
    };
    hash_bytes(0, name.unwrap_or_default().as_bytes())
}

/// The names that positional arguments go to.
fn parameters_of(function: Part<'_>) -> Vec<Part<'_>> {
    let names = function.field(Field::Parameters).header().filter_map(|item| item.header().next());
    let is_static =
        function.syntax().decorators().descendants().any(|node| node.label() == "staticmethod");
    let is_method = function.parent().is_some_and(|parent| parent.kind() == Kind::Class);
    let names = names.skip(usize::from(is_method && !is_static));
    names.take_while(|name| name.kind() == Kind::Name).collect()
}
