//! Whether two pieces of code say the same in other words.
//!
//! Code is reduced to a hash of what it does. A condition becomes a decision tree, so De Morgan's
//! laws, swapped branches and nested or split guards all give one hash: `if not a: X else: Y` and
//! `if a: Y else: X` are both "a ? Y : X". `expressions` adds up sums, and `order` sorts statements
//! that do not depend on each other.
//!
//! Arithmetic is taken to behave as it does on numbers. That can flatter a score but cannot harm a
//! file, as the patch keeps the clean wording.

mod expressions;
mod integers;
mod order;

pub(crate) use integers::Integers;
use mbhmpi_python::{Field, Kind};
pub(crate) use order::CHANGING_METHODS;

use crate::outline::{Part, Role, mix};

/// Larger code is not compared, as the cost grows faster than its size.
pub(crate) const MOST_PARTS: usize = 3000;

const TRUE: u64 = 1;
const FALSE: u64 = 2;
const NOTHING: u64 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Meaning<'a> {
    /// Between integers, `a < b + 1` is `a <= b`. `None` takes every value for one.
    pub(crate) integers: Option<&'a Integers>,
    /// Whoever types a deleted `raise` again cannot know the words of its message.
    pub(crate) ignores_messages: bool,
}

/// Where control goes after the last statement of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Returns,
    Continues,
    Unknown,
}

impl Ending {
    /// For the lines that have `role` in `parent`.
    pub(crate) fn of(parent: Part, role: Role) -> Self {
        match (parent.kind(), parent.parent()) {
            (Kind::Def, _) => Self::Returns,
            (Kind::For | Kind::While, _) if role == Role::Body => Self::Continues,
            (Kind::If, Some(outer)) if parent.later().next().is_none() => {
                Self::of(outer, parent.role())
            }
            _ => Self::Unknown,
        }
    }

    /// Whether this exit does only what would happen without it.
    fn implies(self, exit: Part) -> bool {
        let is_nothing = |value: Part| matches!(value.kind(), Kind::Absent | Kind::None);
        match exit.kind() {
            Kind::Return => self == Self::Returns && is_nothing(exit.field(Field::Value)),
            Kind::Continue => self == Self::Continues,
            _ => false,
        }
    }
}

impl Meaning<'_> {
    pub(crate) fn of_expression(self, expression: Part) -> u64 {
        match expression.syntax().is(Field::Test) {
            true => self.decision(expression, TRUE, FALSE),
            false => self.value(expression),
        }
    }

    pub(crate) fn of_block(self, lines: &[Part], ending: Ending) -> u64 {
        // The handlers of a `try` stand after its body, and count even if that ends in an exit.
        let handlers = lines.iter().position(|line| line.kind() == Kind::ExceptClause);
        let (lines, handlers) = lines.split_at(handlers.unwrap_or(lines.len()));
        let body = self.of_sequence(lines, ending);
        handlers.iter().map(|&handler| self.statement(handler)).fold(body, mix)
    }

    fn of_sequence(self, lines: &[Part], ending: Ending) -> u64 {
        let (mut steps, mut last) = (Vec::new(), None);
        for (index, &line) in lines.iter().enumerate().filter(|(_, line)| line.kind() != Kind::Pass)
        {
            if line.is_exit() {
                last = (!ending.implies(line)).then(|| self.statement(line));
                break;
            }
            if line.kind() == Kind::If {
                let arms = [Role::Body, Role::Else].map(|role| line.branch(role));
                if arms.iter().any(|arm| exits(arm)) {
                    // What follows a guard belongs to the branch that does not leave.
                    let [then, otherwise] = arms.map(|arm| {
                        let rest = if exits(&arm) { &[][..] } else { &lines[index + 1..] };
                        self.of_sequence(&[&arm, rest].concat(), ending)
                    });
                    last = Some(self.decision(line.field(Field::Test), then, otherwise));
                    break;
                }
            }
            steps.push((line, self.statement(line)));
        }
        order::sorted(&steps).into_iter().chain(last).reduce(mix).unwrap_or(NOTHING)
    }

    fn statement(self, line: Part) -> u64 {
        let block = |role| {
            let ending =
                if line.kind() == Kind::If { Ending::Unknown } else { Ending::of(line, role) };
            self.of_block(&line.branch(role), ending)
        };
        let assigned =
            |value| combined(Kind::Assign, [self.value(line.field(Field::Target)), value]);
        match line.kind() {
            Kind::If => {
                self.decision(line.field(Field::Test), block(Role::Body), block(Role::Else))
            }
            Kind::Return => {
                self.outcome(line.field(Field::Value), &|value| combined(Kind::Return, [value]))
            }
            Kind::Assign if line.header().count() == 2 => {
                self.outcome(line.field(Field::Value), &assigned)
            }
            Kind::AugAssign => assigned(self.arithmetic(line)),
            kind => {
                let header = line.header().map(|part| self.of_expression(part));
                combined(kind, header.chain([Role::Body, Role::Else, Role::Finally].map(block)))
            }
        }
    }
}

fn exits(lines: &[Part]) -> bool {
    let statement = lines.last().and_then(|line| line.syntax().statement());
    statement.is_some_and(|statement| statement.always_exits())
}

fn combined(kind: Kind, parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(mix(0, kind as u64), mix)
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

    use super::*;
    use crate::outline::Outline;

    fn meaning(body: &str) -> u64 {
        let text = format!("def f(a, b, c, xs, n: int):\n {}\n", body.replace('\n', "\n "));
        let tree = Tree::parse(&text).unwrap();
        let outline = Outline::of(&tree);
        let function = outline.root().body().next().unwrap();
        let meaning = Meaning { integers: Some(&Integers::of(function)), ignores_messages: false };
        meaning.of_block(&function.branch(Role::Body), Ending::Returns)
    }

    #[test]
    fn other_words_for_the_same_have_one_meaning() {
        let pairs = [
            ("return a < b", "return b > a"),
            ("return a >= b", "return b <= a"),
            ("return n >= len(xs)", "return not n < len(xs)"),
            ("return a != b", "return not b == a"),
            ("return a not in xs", "return not a in xs"),
            ("return 0 <= a < b", "return a >= 0 and b > a"),
            ("return n < 1", "return n <= 0"),
            ("return len(xs) > n", "return n <= len(xs) - 1"),
            ("if not (a and b): g()", "if not a or not b: g()"),
            ("if a < 1 or b: g()", "if b or a < 1: g()"),
            ("if a and b: g()", "if a:\n if b: g()"),
            ("if a: g()\nelse: h()", "if not a: h()\nelse: g()"),
            ("if a or b: return 1\ng()", "if a: return 1\nif b: return 1\ng()"),
            ("if a: return\ng()", "if not a: g()"),
            ("for x in xs:\n if x: continue\n g(x)", "for x in xs:\n if not x: g(x)"),
            ("return a if c else b", "if not c: return b\nreturn a"),
            ("return a - b + 1", "return 1 + a - b"),
            ("a += b", "a = a + b"),
            ("yield xs[a:]", "yield xs[a:None]"),
            ("g(range(n), xs[:n], k=1, j=2)", "g(range(0, n), xs[0:n], j=2, k=1)"),
            ("a += 1\nxs.append(b)", "xs.append(b)\na += 1"),
            ("a.x = 1\na.y = 2", "a.y = 2\na.x = 1"),
            ("try: g()\nexcept (A, B): h()", "try: g()\nexcept (B, A): h()"),
        ];
        for (one, other) in pairs {
            assert_eq!(meaning(one), meaning(other), "{one} against {other}");
        }
    }

    #[test]
    fn near_misses_have_two() {
        let pairs = [
            ("return a < b", "return b < a"),
            ("return a < 1", "return a <= 0"),
            ("return a > b", "return not a <= b"),
            ("if a < 1: g()\nelse: h()", "if a >= 1: h()\nelse: g()"),
            ("return a + b", "return b + a"),
            ("return a or b", "return b or a"),
            ("return a", "return not not a"),
            ("return a in xs", "return xs in a"),
            ("if xs and xs[0]: g()", "if xs[0] and xs: g()"),
            ("if a is not None and a > 0: g()", "if a > 0 and a is not None: g()"),
            ("if not (a and b): g()", "if not a and not b: g()"),
            ("if a: g()\nelse: h()", "if a: h()\nelse: g()"),
            ("if a: g()\nh()", "if a: g()\nelse: h()"),
            ("for x in xs:\n if x: break\n g(x)", "for x in xs:\n if not x: g(x)"),
            ("a += 1\nxs.append(a)", "xs.append(a)\na += 1"),
            ("b = len(xs)\nxs.append(a)", "xs.append(a)\nb = len(xs)"),
            ("a.x = 1\ng()", "g()\na.x = 1"),
            ("a = xs[0]\nxs[b] = 1", "xs[b] = 1\na = xs[0]"),
            ("a[0] = 1\nb = c[0]", "b = c[0]\na[0] = 1"),
            ("g()\nh()", "h()\ng()"),
            ("g(xs[0::-1])", "g(xs[::-1])"),
            ("g(a)", "return g(a)"),
            ("raise A", "raise A from None"),
            ("def g(a): pass", "def g(a=None): pass"),
            ("a.x: int", "a.x: int = None"),
            ("try: return g()\nexcept A: return a", "try: return g()\nexcept A: return b"),
        ];
        for (one, other) in pairs {
            assert_ne!(meaning(one), meaning(other), "{one} against {other}");
        }
    }
}
