//! What a `case` pattern may bind and test.

use std::collections::BTreeSet;

use super::{Verdict, distinct, refuse_if};
use crate::{Kind, Node, SyntaxError};

pub(super) fn check(case: Node<'_>) -> Verdict {
    let (pattern, guard) = (case.child(0), case.child(1));
    let hides_others =
        guard.is_absent() && case.next_sibling().is_some() && always_matches(pattern);
    refuse_if(hides_others, pattern, "this pattern always matches, so it must be the last")?;
    captures(pattern).map(drop)
}

fn always_matches(pattern: Node<'_>) -> bool {
    match pattern.kind() {
        Kind::Name => true,
        Kind::AsPattern => always_matches(pattern.child(0)),
        Kind::OrPattern => pattern.children().any(always_matches),
        _ => false,
    }
}

/// The names that a pattern binds, each of which it must bind once.
fn captures(pattern: Node<'_>) -> Result<BTreeSet<&str>, SyntaxError> {
    let keys = |kind: Kind| {
        pattern.children().filter(move |child| child.kind() == kind).map(|child| child.child(0))
    };
    distinct(keys(Kind::Keyword), "this attribute is tested twice")?;
    distinct(
        keys(Kind::Pair).filter(|key| key.kind() != Kind::Attribute),
        "this key is tested twice",
    )?;
    let mut names = BTreeSet::from_iter(pattern.is_target().then(|| pattern.label()));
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
