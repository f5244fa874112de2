//! What a `case` pattern may bind and test.

use std::collections::BTreeSet;

use super::{Checked, distinct, refuse_if};
use crate::{Kind, Node, SyntaxError};

pub(super) fn check(case: Node<'_>) -> Checked {
    let (pattern, guard) = (case.pattern(), case.test());
    let hides_others =
        guard.is_absent() && case.next_sibling().is_some() && always_matches(pattern);
    refuse_if(hides_others, pattern, "this pattern always matches, so it must be the last")?;
    captures(pattern).map(drop)
}

fn always_matches(pattern: Node<'_>) -> bool {
    match pattern.kind() {
        Kind::Name => true,
        Kind::AsPattern => always_matches(pattern.pattern()),
        Kind::OrPattern => pattern.children().any(always_matches),
        _ => false,
    }
}

/// The real and imaginary parts of a numeric literal, spelled so that `1`, `1.0`, `True` and
/// `1 + 0j`, which are equal keys, come out the same.
fn number(literal: Node<'_>) -> Option<[String; 2]> {
    let exact = |float: &str| {
        let value: f64 = float.parse().ok()?;
        Some(if value.fract() == 0.0 { format!("{value:.0}") } else { value.to_string() })
    };
    let signed = |part: String, operator: Node<'_>| {
        if operator.label() == "-" && part != "0" { format!("-{part}") } else { part }
    };
    match (literal.kind(), literal.label()) {
        (Kind::Int, digits) => Some([digits.into(), "0".into()]),
        (Kind::Bool, word) => Some([u8::from(word == "True").to_string(), "0".into()]),
        (Kind::Float, float) => match float.strip_suffix('j') {
            Some(imaginary) => Some(["0".into(), exact(imaginary)?]),
            None => Some([exact(float)?, "0".into()]),
        },
        (Kind::UnaryOp, _) => {
            Some(number(literal.operand())?.map(|part| signed(part, literal.operator())))
        }
        (Kind::BinOp, _) => {
            let ([real, _], [_, imaginary]) = (number(literal.left())?, number(literal.right())?);
            Some([real, signed(imaginary, literal.operator())])
        }
        _ => None,
    }
}

/// The names that a pattern binds, each of which it must bind once.
fn captures(pattern: Node<'_>) -> Result<BTreeSet<&str>, SyntaxError> {
    let members = |kind: Kind| pattern.children().filter(move |child| child.kind() == kind);
    distinct(members(Kind::Keyword).map(Node::name), "this attribute is tested twice")?;
    let mut keys = BTreeSet::new();
    for key in members(Kind::Pair).map(Node::key).filter(|key| key.kind() != Kind::Attribute) {
        let value = number(key).ok_or(key.hash());
        refuse_if(!keys.insert(value), key, "this key is tested twice")?;
    }
    let mut names: BTreeSet<_> = pattern.is_target().then(|| pattern.label()).into_iter().collect();
    for child in pattern.children() {
        let inner = captures(child)?;
        if pattern.kind() == Kind::OrPattern {
            let hides_others = child.next_sibling().is_some() && always_matches(child);
            refuse_if(
                hides_others,
                child,
                "this alternative always matches, so it must be the last",
            )?;
            refuse_if(
                child.slot() > 0 && inner != names,
                child,
                "the alternatives bind different names",
            )?;
        } else {
            refuse_if(!names.is_disjoint(&inner), child, "this pattern binds a name twice")?;
        }
        names.extend(inner);
    }
    Ok(names)
}
