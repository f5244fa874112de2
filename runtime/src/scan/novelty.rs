//! Tells the findings that a change brought from those that the code had before.
//!
//! Each old finding excuses one new finding of its operator: on the same line if that is unchanged, or
//! else with the same code in the same function, or else with the same code anywhere.

use std::hash::Hash;
use std::sync::Arc;

use mbhmpi_python::Node;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::scan::finding::Finding;

/// The findings of `now` that `before` has no counterpart for. A file has the same path in both.
pub fn new_findings(mut now: Vec<Finding>, mut before: Vec<Finding>) -> Vec<Finding> {
    let old_files: FxHashMap<_, _> =
        before.iter().map(|old| (old.fix.file.clone(), Arc::clone(&old.file))).collect();
    let mut unchanged = FxHashMap::default();
    for Finding { file, fix, .. } in &now {
        if let Some(old) = old_files.get(&fix.file) {
            let lines = || unchanged_lines(old.source.text(), file.source.text());
            unchanged.entry(fix.file.clone()).or_insert_with(lines);
        }
    }
    excuse(&mut now, &mut before, |Finding { fix, .. }, is_old| {
        let line = if is_old { fix.line } else { *unchanged.get(&fix.file)?.get(&fix.line)? };
        Some((fix.file.clone(), line))
    });
    excuse(&mut now, &mut before, |finding, _| {
        let node = matched_node(finding);
        let scopes: Vec<_> =
            node.ancestors().filter_map(Node::defined_name).map(String::from).collect();
        Some((finding.fix.file.clone(), scopes, code_of(node)))
    });
    excuse(&mut now, &mut before, |finding, _| Some(code_of(matched_node(finding))));
    now
}

/// Whether the `old` version of a finding's file has its line.
pub fn is_on_old_line(finding: &Finding, old: &[u8]) -> bool {
    unchanged_lines(&String::from_utf8_lossy(old), finding.file.source.text())
        .contains_key(&finding.fix.line)
}

/// Takes out of both lists the pairs that have the same operator and the same key. `key` is also told
/// whether the finding is an old one.
fn excuse<K: Hash + Eq>(
    now: &mut Vec<Finding>,
    before: &mut Vec<Finding>,
    key: impl Fn(&Finding, bool) -> Option<K>,
) {
    let key =
        |finding: &Finding, is_old| Some((finding.fix.operator.clone(), key(finding, is_old)?));
    let (mut spare, mut others) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for old in before.drain(..) {
        match key(&old, true) {
            Some(key) => spare.entry(key).or_default().push(old),
            None => others.push(old),
        }
    }
    now.retain(|finding| key(finding, false).and_then(|key| spare.get_mut(&key)?.pop()).is_none());
    before.extend(others.into_iter().chain(spare.into_values().flatten()));
}

/// For each line of `new` that `old` has too, its number there. Indentation does not count.
fn unchanged_lines(old: &str, new: &str) -> FxHashMap<usize, usize> {
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    equal
        .flat_map(|step| step.new_range().zip(step.old_range()))
        .map(|(new, old)| (new + 1, old + 1))
        .collect()
}

/// The smallest node that holds all that was matched.
fn matched_node(finding: &Finding) -> Node<'_> {
    let (root, code) = (finding.file.source.tree().root(), &finding.matched);
    let holders = std::iter::successors(Some(root), |node| {
        node.children()
            .find(|child| child.range().start <= code.start && code.end <= child.range().end)
    });
    holders.last().unwrap_or(root)
}

/// A hash of a node without its bodies, whatever its layout.
fn code_of(node: Node<'_>) -> Vec<u64> {
    let line =
        if node.kind().holds_lines() { node.children().next().unwrap_or(node) } else { node };
    match line.children().any(|part| part.kind().holds_lines()) {
        true => line.children().filter(|part| !part.kind().holds_lines()).map(Node::hash).collect(),
        false => vec![line.hash()],
    }
}
