//! `${…}`: a number, a string or a name worked out from what the holes matched.

use super::{Binding, Bindings, prefixes};
use crate::{Kind, Node, Tree};

const ALLOWED: &str = "`${…}` takes holes, numbers, strings, `+ - * // %`, `upper(…)`, `lower(…)`, `name(…)`, `with_f(…)` and `without_f(…)`";

#[derive(Clone, Debug)]
pub(crate) struct Computation {
    formula: Tree,
}

enum Value<'a> {
    /// An integer, and the literal that it came from, whose base it keeps.
    Int(i128, Option<&'a str>),
    Float(f64),
    /// A text, and the node that it came from, which gives its quotes or makes it a name.
    Text(String, Option<Node<'a>>),
    /// Python as it is to be written: an identifier that was a string, or a string with a new prefix.
    Code(String),
}

impl Computation {
    pub(super) fn parse(
        text: &str,
        check_hole: &dyn Fn(&str) -> Result<(), String>,
    ) -> Result<Self, String> {
        let formula = Tree::parse(&without_sigils(text.trim())).map_err(|error| error.message)?;
        match formula.root().child_ids() {
            &[only] if formula.node(only).kind() == Kind::Expression => {
                check(formula.node(only).value(), check_hole)?
            }
            _ => return Err(ALLOWED.into()),
        }
        Ok(Self { formula })
    }

    /// The result as Python source. `None` if a hole holds the wrong kind of value, or on overflow.
    pub(crate) fn evaluate(&self, bindings: &Bindings<'_>) -> Option<String> {
        Some(match evaluate(self.formula.root().children().next()?.value(), bindings)? {
            Value::Int(value, model) => spell_int(value, model.unwrap_or_default()),
            Value::Float(value) => value.is_finite().then(|| format!("{value:?}"))?,
            Value::Text(text, Some(model)) if model.kind() == Kind::Name => text,
            Value::Code(code) => code,
            Value::Text(text, model) => spell_string(&text, model),
        })
    }
}

/// Lets `${$n + 1}` mean `${n + 1}`.
fn without_sigils(text: &str) -> String {
    let mut quote = None;
    let keep = |&c: &char| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c != '$' || quote.is_some()
    };
    text.chars().filter(keep).collect()
}

fn check(node: Node<'_>, check_hole: &dyn Fn(&str) -> Result<(), String>) -> Result<(), String> {
    match node.kind() {
        Kind::Name => check_hole(node.label()),
        Kind::Int | Kind::Float | Kind::Str => Ok(()),
        Kind::UnaryOp if node.operator().label() == "-" => check(node.operand(), check_hole),
        Kind::BinOp if matches!(node.operator().label(), "+" | "-" | "*" | "//" | "%") => {
            check(node.left(), check_hole).and_then(|()| check(node.right(), check_hole))
        }
        Kind::Call
            if matches!(
                node.callee().text(),
                "upper" | "lower" | "name" | "with_f" | "without_f"
            ) && node.arguments().child_ids().len() == 1 =>
        {
            node.arguments().children().try_for_each(|argument| check(argument, check_hole))
        }
        _ => Err(ALLOWED.into()),
    }
}

fn evaluate<'a>(node: Node<'_>, bindings: &Bindings<'a>) -> Option<Value<'a>> {
    match node.kind() {
        Kind::Name => match bindings.get(node.label())? {
            Binding::Node(bound) => value_of(bound.unwrapped()),
            _ => None,
        },
        Kind::Int => Some(Value::Int(node.label().parse().ok()?, None)),
        Kind::Float => Some(Value::Float(node.label().parse().ok()?)),
        Kind::Str => Some(Value::Text(node.label().into(), None)),
        Kind::UnaryOp => combine(Value::Int(0, None), "-", evaluate(node.operand(), bindings)?),
        Kind::BinOp => combine(
            evaluate(node.left(), bindings)?,
            node.operator().label(),
            evaluate(node.right(), bindings)?,
        ),
        _ => call(node.callee().label(), node.arguments().children().next()?, bindings),
    }
}

fn call<'a>(function: &str, argument: Node<'_>, bindings: &Bindings<'a>) -> Option<Value<'a>> {
    let string =
        || match bindings.get(argument.label()).filter(|_| argument.kind() == Kind::Name)? {
            Binding::Node(bound) => Some(bound.unwrapped()),
            _ => None,
        };
    match (function, evaluate(argument, bindings)) {
        ("with_f", _) => prefixes::with_f(string()?).map(Value::Code),
        ("without_f", _) => prefixes::without_f(string()?).map(Value::Code),
        ("upper", Some(Value::Text(text, model))) => Some(Value::Text(text.to_uppercase(), model)),
        ("lower", Some(Value::Text(text, model))) => Some(Value::Text(text.to_lowercase(), model)),
        (_, Some(Value::Text(text, _))) => is_identifier(&text).then_some(Value::Code(text)),
        _ => None,
    }
}

fn is_identifier(text: &str) -> bool {
    let is_all = |node: Node<'_>| node.kind() == Kind::Name && node.text() == text;
    Tree::parse(text).is_ok_and(|tree| tree.root().descendants().any(is_all))
}

fn value_of(node: Node<'_>) -> Option<Value<'_>> {
    match node.kind() {
        Kind::Int => Some(Value::Int(node.label().parse().ok()?, Some(node.text()))),
        Kind::Float => Some(Value::Float(node.label().parse().ok()?)),
        Kind::Str | Kind::Bytes | Kind::Name => Some(Value::Text(node.label().into(), Some(node))),
        Kind::UnaryOp if node.operator().label() == "-" => {
            combine(Value::Int(0, None), "-", value_of(node.operand())?)
        }
        _ => None,
    }
}

fn combine<'a>(left: Value<'a>, operator: &str, right: Value<'a>) -> Option<Value<'a>> {
    let float = |value: &Value<'_>| match *value {
        Value::Int(value, _) => Some(value as f64),
        Value::Float(value) => Some(value),
        Value::Text(..) | Value::Code(_) => None,
    };
    match (left, right) {
        (Value::Text(a, model), Value::Text(b, other)) => {
            (operator == "+").then(|| Value::Text(a + &b, model.or(other)))
        }
        (Value::Int(a, model), Value::Int(b, other)) => {
            // Python rounds a quotient down, not toward zero.
            let quotient =
                || Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
            let value = match operator {
                "+" => a.checked_add(b),
                "-" => a.checked_sub(b),
                "*" => a.checked_mul(b),
                "//" => quotient(),
                _ => a.checked_sub(quotient()?.checked_mul(b)?),
            };
            Some(Value::Int(value?, model.or(other)))
        }
        (left, right) => {
            let (a, b) = (float(&left)?, float(&right)?);
            Some(Value::Float(match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "//" => (a / b).floor(),
                _ => a - (a / b).floor() * b,
            }))
        }
    }
}

/// Writes `value` in the base of `model`, and with its separators.
fn spell_int(value: i128, model: &str) -> String {
    let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    let (prefix, digits) = model.split_at_checked(2).unwrap_or_default();
    let width = digits.bytes().filter(|&digit| digit != b'_').count();
    match prefix {
        "0x" | "0X" if digits.contains(char::is_uppercase) => {
            format!("{sign}{prefix}{size:0width$X}")
        }
        "0x" | "0X" => format!("{sign}{prefix}{size:0width$x}"),
        "0o" | "0O" => format!("{sign}{prefix}{size:0width$o}"),
        "0b" | "0B" => format!("{sign}{prefix}{size:0width$b}"),
        _ => {
            let mut digits = size.to_string();
            for at in (1..digits.len()).rev().skip(2).step_by(3).filter(|_| model.contains('_')) {
                digits.insert(at, '_');
            }
            format!("{sign}{digits}")
        }
    }
}

/// Writes `text` as a literal with the prefix and quotes of `model`, where they can hold it.
fn spell_string(text: &str, model: Option<Node<'_>>) -> String {
    let spelling = model.map_or("\"\"", Node::text);
    let (prefix, quoted) = spelling.split_at(spelling.find(['"', '\'']).unwrap_or(0));
    let quote = if quoted.starts_with('\'') { '\'' } else { '"' };
    let is_bytes = model.is_some_and(|node| node.kind() == Kind::Bytes);
    let needs_escape = |c: char| c == quote || c.is_control() || is_bytes && !c.is_ascii();
    if prefix.contains(['r', 'R']) && !text.contains(needs_escape) && !text.ends_with('\\') {
        return format!("{prefix}{quote}{text}{quote}");
    }
    let mut literal = format!("{}{quote}", prefix.replace(['r', 'R'], ""));
    for c in text.chars() {
        match c {
            '\\' | '\n' | '\r' | '\t' => literal.extend(c.escape_default()),
            _ if c == quote => literal.extend(['\\', c]),
            _ if needs_escape(c) => literal.push_str(&format!("\\x{:02x}", u32::from(c))),
            // What the author wrote as an escape may be beyond the file's encoding.
            _ if !c.is_ascii() && !spelling.contains(c) && spelling.is_ascii() => {
                literal.push_str(&match u32::from(c) {
                    code @ ..=0xffff => format!("\\u{code:04x}"),
                    code => format!("\\U{code:08x}"),
                })
            }
            _ => literal.push(c),
        }
    }
    literal.push(quote);
    literal
}
