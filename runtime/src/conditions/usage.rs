//! How a function uses its names, and where its comments are: what tells a likely omission from
//! code that could never have been missing.

use std::ops::Range;
use std::rc::Rc;

use mbhmpi_python::{Kind, Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of a subject's nodes are looked at, so that a huge one costs no more than a large one.
const MAX_NODES: usize = 400;

/// Facts about an outermost function, or about a module for the code outside its functions.
pub(crate) struct Usage<'a> {
    variables: FxHashMap<&'a str, Variable>,
    /// How often each subtree occurs, by its hash.
    occurrences: FxHashMap<u64, usize>,
    comments: Vec<Range<usize>>,
    /// The first use of each name after a dot.
    pub(super) attributes: Rc<[Node<'a>]>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Variable {
    pub(super) reads: usize,
    /// `None` for a name from outside the function.
    pub(super) first_bound: Option<NodeId>,
    pub(super) is_parameter: bool,
    pub(super) has_default: bool,
}

impl<'a> Usage<'a> {
    pub(crate) fn of(unit: Node<'a>) -> Self {
        let mut variables = FxHashMap::<_, Variable>::default();
        let mut occurrences = FxHashMap::default();
        for node in unit.descendants() {
            *occurrences.entry(node.hash()).or_default() += 1;
            if is_read(node) {
                variables.entry(node.label()).or_default().reads += 1;
            } else if is_bound(node) && node.parent() != Some(unit) {
                let variable = variables.entry(node.label()).or_default();
                let parameter =
                    node.ancestors().take(3).find(|holder| holder.kind() == Kind::Parameter);
                variable.first_bound.get_or_insert(node.id());
                variable.is_parameter |= parameter.is_some();
                variable.has_default |= parameter.is_some_and(|found| !found.child(2).is_absent());
            }
        }
        let mut seen = FxHashSet::default();
        let attributes =
            unit.descendants().filter(|it| it.kind() == Kind::Attribute && !it.is_frozen());
        let attributes = attributes.map(|it| it.child(1)).filter(|name| seen.insert(name.hash()));
        Self { variables, occurrences, comments: comments(unit), attributes: attributes.collect() }
    }

    /// The function's own variable that `node` spells, if it is one.
    pub(super) fn variable(&self, node: Node<'_>) -> Option<Variable> {
        let variable = self.variables.get(node.label()).filter(|_| node.kind() == Kind::Name);
        variable.copied().filter(|variable| variable.first_bound.is_some())
    }

    pub(super) fn occurrences(&self, node: Node<'_>) -> usize {
        self.occurrences.get(&node.hash()).copied().unwrap_or(0)
    }

    /// The variables that are bound elsewhere and read only in `code`.
    pub(super) fn read_only_in(&self, code: &[Node<'_>]) -> impl Iterator<Item = Variable> {
        counted(inside(code).filter(|&node| is_read(node))).filter_map(move |(name, reads)| {
            self.variable(name).filter(|variable| {
                variable.reads == reads && name.label() != "self" && !binds_first(code, *variable)
            })
        })
    }

    /// Whether `code` gives its first value to a variable that other code reads.
    pub(super) fn is_defined_by(&self, code: &[Node<'_>]) -> bool {
        inside(code).filter(|&node| is_bound(node)).any(|name| {
            let own_reads =
                || inside(code).filter(|&n| is_read(n) && n.hash() == name.hash()).count();
            self.variable(name)
                .is_some_and(|it| it.first_bound == Some(name.id()) && it.reads > own_reads())
        })
    }

    /// How many names, attributes and keywords occur in `code` and nowhere else.
    pub(super) fn novelty(&self, code: &[Node<'_>]) -> usize {
        let names = counted(inside(code).filter(|node| node.kind() == Kind::Name));
        names.filter(|&(name, count)| self.occurrences(name) == count).count()
    }

    /// The comments within `range` or on its last line.
    pub(super) fn comments_on<'t>(
        &self,
        text: &'t str,
        range: Range<usize>,
    ) -> impl Iterator<Item = &'t str> {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        let reaches = move |comment: &&Range<usize>| {
            comment.start < range.end || !text[range.end..comment.start].contains(['\n', '\r'])
        };
        self.comments[first..].iter().take_while(reaches).map(|comment| &text[comment.clone()])
    }

    /// The comments on lines of their own right above `start`, if code begins its line there.
    pub(super) fn comments_above<'t>(
        &self,
        text: &'t str,
        mut start: usize,
    ) -> impl Iterator<Item = &'t str> {
        let last = self.comments.partition_point(|comment| comment.start < start);
        self.comments[..last].iter().rev().map_while(move |comment| {
            let gap = &text[comment.end..std::mem::replace(&mut start, comment.start)];
            let is_alone =
                text[..comment.start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
            (is_alone && gap.trim_ascii_start().is_empty()).then(|| &text[comment.clone()])
        })
    }
}

/// The nodes of `code`, in order.
pub(super) fn inside<'t>(code: &[Node<'t>]) -> impl Iterator<Item = Node<'t>> + Clone {
    code.iter().flat_map(|node| node.descendants()).take(MAX_NODES)
}

pub(super) fn is_read(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && node.is_value() && !node.is_frozen()
}

fn is_bound(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && node.is_target()
}

fn binds_first(code: &[Node<'_>], variable: Variable) -> bool {
    let holds = |id| code.iter().any(|node| node.contains(node.tree().node(id)));
    variable.first_bound.is_some_and(holds)
}

/// Each distinct name, with how often it comes.
fn counted<'t>(names: impl Iterator<Item = Node<'t>>) -> impl Iterator<Item = (Node<'t>, usize)> {
    let mut counts: Vec<(Node<'t>, usize)> = Vec::new();
    for name in names {
        match counts.iter_mut().find(|(known, _)| known.hash() == name.hash()) {
            Some((_, count)) => *count += 1,
            None => counts.push((name, 1)),
        }
    }
    counts.into_iter()
}

/// A `#` outside every string begins a comment.
fn comments(unit: Node<'_>) -> Vec<Range<usize>> {
    let text = unit.tree().text();
    let is_string = |node: Node<'_>| {
        matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::FString | Kind::TString)
    };
    let strings = unit.walk(move |node| !is_string(node)).filter(|&node| is_string(node));
    let Range { start: mut from, end } = unit.range();
    let mut found = Vec::new();
    for string in strings.map(Node::range).chain(std::iter::once(end..end)) {
        while let Some(at) = text.get(from..string.start).and_then(|gap| gap.find('#')) {
            let start = from + at;
            from = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
            found.push(start..from);
        }
        from = from.max(string.end);
    }
    found
}
