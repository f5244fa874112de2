//! Gaps that are the same change to the same code, and so ask for one decision.

use std::collections::BTreeSet;

use mbhmpi_python::{Kind, Model, Node};
use rustc_hash::FxHashMap;

use super::Gap;
use super::grouping::Group;
use crate::Status;
use crate::shapes::{TokenChange, header, shape};

/// What a gap must share with another to repeat it.
pub(super) struct Likeness {
    code: u64,
    /// The two must have one of these changes in common.
    changes: BTreeSet<u64>,
}

impl Likeness {
    /// Local variables may differ. So may all the names in a check that only raises, and its error.
    pub(super) fn of<'t>(group: &Group<'t>, model: &Model<'t>) -> Self {
        let region = group.region;
        let clause = region.ancestors().find(|node| node.kind().is_clause());
        let check = clause.filter(|clause| clause.kind() == Kind::IfClause && only_raises(*clause));
        let is_local =
            |name| model.symbol(name).is_some_and(|symbol| symbol.is_function_variable());
        let spell = |name: Node<'t>| if is_local(name) { "" } else { name.label() };
        let code = match check {
            Some(check) => {
                shape(check.test().descendants().filter(is_in_check), |_| "")
                    ^ shape(raised_type(check), Node::label)
            }
            None => {
                let is_one_line = group.members.iter().all(|member| member.line == region);
                let body =
                    region.descendants().filter(|node| !is_one_line && node.line() != region);
                let around = clause.into_iter().flat_map(header);
                shape(header(region).chain(body).chain(around), spell)
            }
        };
        let changes = group.members.iter().map(|member| match member.is_removal() {
            true => 0,
            false => TokenChange::of(&member.judged.mutant, member.line).digest(|token| token),
        });
        Self { code, changes: changes.collect() }
    }
}

pub(super) fn only_raises(clause: Node<'_>) -> bool {
    clause.body().children().all(|statement| statement.kind() == Kind::Raise)
}

/// The name of the error that a clause which only raises does raise.
pub(super) fn raised_type(clause: Node<'_>) -> Option<Node<'_>> {
    let error = clause.body().child(0).exception();
    let class = if error.kind() == Kind::Call { error.callee() } else { error };
    class.descendants().next_back().filter(|name| name.kind() == Kind::Name)
}

/// `self.file` counts as one name, as `file` does.
fn is_in_check(node: &Node<'_>) -> bool {
    let is_dotted = |node: Node<'_>| node.kind() == Kind::Attribute;
    !is_dotted(*node) && (!node.parent().is_some_and(is_dotted) || node.slot() == 0)
}

/// Puts each gap among the repeats of the first that is like it.
pub(super) fn joined<'r>(gaps: Vec<(f64, Gap<'r>, Likeness)>) -> Vec<(f64, Gap<'r>)> {
    let mut firsts = FxHashMap::<(u64, bool, u64), usize>::default();
    let mut joined: Vec<(f64, Gap<'r>)> = Vec::new();
    for (chance, gap, Likeness { code, changes }) in gaps {
        let is_run = gap.status == Status::Survived;
        let keys = changes.iter().map(|&change| (code, is_run, change));
        match keys.clone().find_map(|key| firsts.get(&key)) {
            Some(&first) => joined[first].1.repeats.push(gap),
            None => {
                firsts.extend(keys.map(|key| (key, joined.len())));
                joined.push((chance, gap));
            }
        }
    }
    joined
}
