//! Finds mutations in one expression that undo each other, as `a - b` to `a + -b` does.
//!
//! Both versions are worked out on sample integers. Whatever is no operator, such as a name or a
//! call, stands for a number drawn from its hash: a small one, or one near a literal.

use mbhmpi_python::{Kind, hash_bytes};

use crate::outline::Part;
use crate::scoring::Sites;

const SAMPLES: u64 = 1000;

pub(super) fn any(sites: &Sites) -> bool {
    let expression = |site| {
        let host = sites.host(site);
        let first = site.clean.first().map_or(host, |changed| sites.clean.part(changed.index));
        first
            .ancestors()
            .take_while(|&part| part == first || is_operation(part))
            .last()
            .unwrap_or(first)
    };
    let mut expressions: Vec<_> =
        sites.all.iter().filter(|site| sites.is_inline(site)).map(expression).collect();
    expressions.sort_by_key(|part| part.index());
    expressions.chunk_by(|a, b| a == b).filter(|shared| shared.len() > 1).any(|shared| {
        let clean = shared[0];
        let images = sites.clean_to_mutant();
        let Some(inner) = clean.header_parts().find_map(|part| images.of(part)) else {
            return false;
        };
        let planted = inner
            .ancestors()
            .take_while(|&part| part == inner || is_operation(part))
            .last()
            .unwrap_or(inner);
        let literals = clean.header_parts().filter_map(literal);
        let near =
            literals.flat_map(|number| [number.wrapping_sub(1), number, number.wrapping_add(1)]);
        let numbers: Vec<_> = (-4..=4).chain(near).collect();
        (0..SAMPLES).all(|sample| {
            let drawn = |hash| {
                numbers[(hash_bytes(hash, &sample.to_le_bytes()) % numbers.len() as u64) as usize]
            };
            value(clean, &drawn) == value(planted, &drawn)
        })
    })
}

fn is_operation(part: Part) -> bool {
    matches!(
        part.kind(),
        Kind::BinOp | Kind::UnaryOp | Kind::Compare | Kind::BoolOp | Kind::AugAssign
    )
}

fn literal(part: Part) -> Option<i64> {
    match part.kind() {
        Kind::Bool => Some((part.syntax().label() == "True").into()),
        Kind::Int => part.syntax().label().parse().ok(),
        _ => None,
    }
}

fn value(part: Part, drawn: &impl Fn(u64) -> i64) -> i64 {
    if !is_operation(part) {
        return literal(part).unwrap_or_else(|| drawn(part.hash()));
    }
    let children: Vec<_> = part.header().collect();
    let right = value(children[children.len() - 1], drawn);
    let left = if children.len() == 3 { value(children[0], drawn) } else { 0 };
    let operator = children[children.len() - 2].syntax().label();
    let operator =
        if part.kind() == Kind::AugAssign { operator.trim_end_matches('=') } else { operator };
    let unknown = |name: &str| drawn(hash_bytes((left ^ (right << 8)) as u64, name.as_bytes()));
    match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "~" => !right,
        "not" => (right == 0).into(),
        "and" if left == 0 => left,
        "or" if left != 0 => left,
        "and" | "or" => right,
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "==" | "is" => (left == right).into(),
        "!=" | "is not" => (left != right).into(),
        "in" => (unknown("in") > 0).into(),
        "not in" => (unknown("in") <= 0).into(),
        other => unknown(other),
    }
}
