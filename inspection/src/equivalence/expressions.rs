//! The meaning of conditions and of values.

use std::collections::BTreeMap;

use mbhmpi_python::{Field, Kind};

use super::{FALSE, Meaning, NOTHING, TRUE, combined};
use crate::outline::{Part, mix};

/// More operands of one `and` or `or` keep their order, as each pair would have to be compared.
const MOST_REORDERED: usize = 8;

/// Terms with their factors, and a constant.
#[derive(Default)]
struct Sum {
    terms: BTreeMap<u64, i64>,
    constant: i64,
    /// Whether a term is not known to be an integer.
    has_fraction: bool,
}

impl Sum {
    fn hash(&self) -> u64 {
        let terms = self.terms.iter().flat_map(|(&term, &factor)| [term, factor as u64]);
        combined(Kind::BinOp, terms.chain([self.constant as u64]))
    }

    fn negated(mut self) -> Self {
        self.terms.values_mut().for_each(|factor| *factor = -*factor);
        Self { constant: -self.constant, ..self }
    }

    /// True for just one of a sum and its negation, so that the other can stand for both.
    fn leads_with_minus(&self) -> bool {
        self.terms.values().next().is_some_and(|&factor| factor < 0)
    }
}

impl Meaning<'_> {
    /// The meaning of going on with `then` if `test` holds, and else with `otherwise`.
    pub(super) fn decision(self, test: Part, then: u64, otherwise: u64) -> u64 {
        match (test.kind(), test.operator()) {
            (Kind::UnaryOp, "not") => self.decision(test.field(Field::Operand), otherwise, then),
            (Kind::BoolOp, "and") => {
                let operands = self.operands(test).into_iter().rev();
                operands.fold(then, |then, operand| self.decision(operand, then, otherwise))
            }
            (Kind::BoolOp, _) => {
                let operands = self.operands(test).into_iter().rev();
                operands.fold(otherwise, |rest, operand| self.decision(operand, then, rest))
            }
            (Kind::Compare | Kind::Chain, _) => {
                let parts: Vec<_> = test.header().collect();
                let links = parts.windows(3).step_by(2);
                let mut links: Vec<_> =
                    links.map(|link| self.link(link[0], link[1], link[2])).collect();
                if is_plain(test) {
                    links.sort_unstable();
                }
                links.into_iter().rev().fold(then, |then, (question, answer)| match answer {
                    true => combined(Kind::If, [question, then, otherwise]),
                    false => combined(Kind::If, [question, otherwise, then]),
                })
            }
            _ => combined(Kind::If, [self.value(test), then, otherwise]),
        }
    }

    /// The operands of a run of `and` or of `or`. They are sorted unless one may guard another, as
    /// `x is not None` guards `x > 0`.
    fn operands<'o>(self, run: Part<'o>) -> Vec<Part<'o>> {
        let mut operands = flattened(run, run.operator());
        let names = |part: Part<'o>| {
            part.header_parts().filter(|name| name.kind() == Kind::Name && name.syntax().is_value())
        };
        let is_ordering =
            |part: Part| matches!(unnegated(part).operator(), "<" | "<=" | ">" | ">=");
        let are_apart = |a: Part<'o>, b: Part<'o>| {
            is_ordering(a) && is_ordering(b)
                || names(a).all(|name| names(b).all(|other| other.symbol() != name.symbol()))
        };
        let is_free = |(index, &operand): (usize, &Part<'o>)| {
            is_plain(operand) && operands[..index].iter().all(|&other| are_apart(operand, other))
        };
        if operands.len() <= MOST_REORDERED && operands.iter().enumerate().all(is_free) {
            // The key is the same for an operand and its negation, as De Morgan's laws need.
            operands.sort_by_cached_key(|&operand| match unnegated(operand) {
                test if test.kind() == Kind::Compare => {
                    let [left, operator, right] =
                        [Field::Left, Field::Operator, Field::Right].map(|field| test.field(field));
                    self.link(left, operator, right).0
                }
                test => self.value(test),
            });
        }
        operands
    }

    /// A comparison as a question and the answer that it expects: `a != b` is "a - b == 0?", "no".
    fn link(self, left: Part, operator: Part, right: Part) -> (u64, bool) {
        let difference = |left, right| {
            let mut sum = Sum::default();
            self.add(left, 1, &mut sum);
            self.add(right, -1, &mut sum);
            sum
        };
        let operator = operator.syntax().label();
        let (mut sum, answer) = match operator {
            "<" | ">=" => (difference(left, right), operator == "<"),
            ">" | "<=" => (difference(right, left), operator == ">"),
            "==" | "!=" => {
                let sum = difference(left, right);
                let sum = if sum.leads_with_minus() { sum.negated() } else { sum };
                return (combined(Kind::Operator, [sum.hash()]), operator == "==");
            }
            "is" | "is not" => {
                let operands = unordered([left, right].map(|side| self.value(side)));
                return (combined(Kind::None, operands), operator == "is");
            }
            _ => {
                let operands = [left, right].map(|side| self.value(side));
                return (combined(Kind::Set, operands), operator == "in");
            }
        };
        if sum.has_fraction {
            // Two sets, or a number and NaN, can be neither `<` nor `>=`.
            let question = if answer { sum } else { sum.negated() };
            return (combined(Kind::Chain, [question.hash(), answer.into()]), true);
        }
        if !sum.leads_with_minus() {
            return (combined(Kind::Compare, [sum.hash()]), answer);
        }
        // Between integers, `d < 0` is the opposite of `-d - 1 < 0`.
        sum.constant += 1;
        (combined(Kind::Compare, [sum.negated().hash()]), !answer)
    }

    /// The meaning of doing `action` with a value, which may come of a decision.
    pub(super) fn outcome(self, value: Part, action: &dyn Fn(u64) -> u64) -> u64 {
        match value.kind() {
            Kind::Conditional => {
                let [then, otherwise] = [Field::Value, Field::Otherwise]
                    .map(|field| self.outcome(value.field(field), action));
                self.decision(value.field(Field::Test), then, otherwise)
            }
            _ if is_boolean(value) => self.decision(value, action(TRUE), action(FALSE)),
            _ => action(self.plain_value(value)),
        }
    }

    pub(super) fn value(self, value: Part) -> u64 {
        self.outcome(value, &|value| value)
    }

    fn plain_value(self, part: Part) -> u64 {
        let values = || part.header().map(|child| self.value(child));
        let holder = part.parent().map(Part::kind);
        match part.kind() {
            Kind::None => NOTHING,
            // Elsewhere, as after `raise … from` or for a default, `None` is more than nothing.
            Kind::Absent if matches!(holder, Some(Kind::Return | Kind::Yield | Kind::Slice)) => {
                NOTHING
            }
            Kind::Bool if part.syntax().label() == "True" => TRUE,
            Kind::Bool => FALSE,
            Kind::Int if is_default_start(part) => NOTHING,
            Kind::Str | Kind::FString if self.ignores_messages && is_message(part) => NOTHING,
            kind if kind.is_leaf() => part.symbol(),
            Kind::BinOp => self.arithmetic(part),
            Kind::Tuple if holder == Some(Kind::ExceptClause) => {
                combined(Kind::Tuple, unordered(values()))
            }
            Kind::Set | Kind::Aliases => combined(part.kind(), unordered(values())),
            Kind::Arguments => {
                let is_symmetric = matches!(callee_name(part), "min" | "max");
                let (free, ordered): (Vec<_>, Vec<_>) = (part.header())
                    .filter(|&argument| !is_default_start(argument))
                    .partition(|argument| is_symmetric || argument.kind() == Kind::Keyword);
                let free = unordered(free.into_iter().map(|argument| self.value(argument)));
                combined(
                    Kind::Arguments,
                    ordered.into_iter().map(|argument| self.value(argument)).chain(free),
                )
            }
            kind => combined(kind, values()),
        }
    }

    /// The value of a binary operation, or the one that an augmented assignment stores.
    pub(super) fn arithmetic(self, operation: Part) -> u64 {
        if self.is_sum(operation) {
            let mut sum = Sum::default();
            self.add_operands(operation, 1, &mut sum);
            return sum.hash();
        }
        let operator = binary_operator(operation);
        let name = mbhmpi_python::hash_bytes(0, operator.as_bytes());
        let operands = sides(operation).map(|side| self.value(side));
        match operator {
            "*" | "&" | "^" => unordered(operands).into_iter().fold(name, mix),
            _ => operands.into_iter().fold(name, mix),
        }
    }

    /// Whether the operation adds or subtracts numbers. The order of `a + b` matters if they may be strings.
    fn is_sum(self, operation: Part) -> bool {
        let is_number = |side: Part| {
            matches!(side.kind(), Kind::Int | Kind::Float)
                || self.integers.is_some_and(|integers| integers.holds(side))
                || side.kind() == Kind::BinOp && self.is_sum(side)
        };
        match binary_operator(operation) {
            "+" => sides(operation).into_iter().rev().any(is_number),
            operator => operator == "-",
        }
    }

    fn add_operands(self, operation: Part, sign: i64, sum: &mut Sum) {
        let signs = [sign, if binary_operator(operation) == "-" { -sign } else { sign }];
        for (side, sign) in sides(operation).into_iter().zip(signs) {
            match (side.kind(), side.operator()) {
                (Kind::BinOp, "+" | "-") => self.add_operands(side, sign, sum),
                _ => self.add(side, sign, sum),
            }
        }
    }

    fn add(self, term: Part, sign: i64, sum: &mut Sum) {
        match (term.kind(), term.syntax().label().parse::<i32>()) {
            (Kind::Int, Ok(number)) => sum.constant += sign * i64::from(number),
            (Kind::BinOp, _) if self.is_sum(term) => self.add_operands(term, sign, sum),
            (Kind::UnaryOp, _) if term.operator() == "-" => {
                self.add(term.field(Field::Operand), -sign, sum);
            }
            _ => {
                *sum.terms.entry(self.value(term)).or_default() += sign;
                sum.has_fraction |= self.integers.is_some_and(|integers| !integers.holds(term));
            }
        }
    }
}

/// `+` for both `a + b` and `a += b`.
fn binary_operator(operation: Part<'_>) -> &str {
    operation.operator().trim_end_matches('=')
}

fn sides(operation: Part<'_>) -> [Part<'_>; 2] {
    let is_update = operation.kind() == Kind::AugAssign;
    let fields =
        if is_update { [Field::Target, Field::Value] } else { [Field::Left, Field::Right] };
    fields.map(|field| operation.field(field))
}

fn flattened<'o>(part: Part<'o>, operator: &str) -> Vec<Part<'o>> {
    if part.kind() != Kind::BoolOp || part.operator() != operator {
        return vec![part];
    }
    let [mut left, right] = sides(part).map(|side| flattened(side, operator));
    left.extend(right);
    left
}

fn unnegated(test: Part<'_>) -> Part<'_> {
    if test.operator() == "not" { unnegated(test.field(Field::Operand)) } else { test }
}

/// Whether the value is `True` or `False`, and not merely tested like one.
fn is_boolean(value: Part) -> bool {
    match value.kind() {
        Kind::Compare | Kind::Chain => true,
        Kind::BoolOp => sides(value).into_iter().rev().all(is_boolean),
        _ => value.operator() == "not",
    }
}

/// Whether evaluating the test changes nothing, and depends on no check before it.
fn is_plain(test: Part) -> bool {
    test.header_parts().all(|part| match part.kind() {
        Kind::Call => part.field(Field::Callee).syntax().label() == "len",
        Kind::Operator => !matches!(part.syntax().label(), "/" | "//" | "%"),
        Kind::Subscript | Kind::Walrus | Kind::Await | Kind::Yield | Kind::YieldFrom => false,
        _ => true,
    })
}

/// The `0` of `range(0, n)` and of `xs[0:n]`.
fn is_default_start(part: Part) -> bool {
    let node = part.syntax();
    let is_zero = part.kind() == Kind::Int && node.label() == "0";
    let starts_range = |arguments: Part| {
        callee_name(arguments) == "range" && arguments.header().count() == 2 && node.slot() == 0
    };
    is_zero
        && (node.holder_as(Field::Lower).is_some_and(|slice| slice.step().is_absent())
            || part.parent().is_some_and(starts_range))
}

/// The plain name of the function that gets these arguments, or else nothing.
fn callee_name(arguments: Part<'_>) -> &str {
    let callee =
        arguments.syntax().holder_as(Field::Arguments).and_then(|call| call.get(Field::Callee));
    callee.map_or("", |callee| callee.label())
}

fn is_message(text: Part) -> bool {
    let is_argument = text.parent().is_some_and(|parent| parent.kind() == Kind::Arguments);
    text.syntax().is(Field::Message) || is_argument && text.line().kind() == Kind::Raise
}

fn unordered(hashes: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let mut hashes: Vec<_> = hashes.into_iter().collect();
    hashes.sort_unstable();
    hashes
}
