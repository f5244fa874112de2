//! The top of the code that a hole stood for, and the anti-unification of several such.

use mbhmpi_python::term::{Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Kind, Node};
use rustc_hash::FxHashMap;

use crate::names::Names;

/// How many levels below a hole a pattern may spell out.
const DEPTH: usize = 3;
/// A longer list is only ever a run.
const MAX_ITEMS: usize = 3;

/// A few levels of a subtree, without the names and strings that no pattern may spell.
#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    hash: u64,
    kind: Kind,
    /// `None` where the sketch stops.
    label: Option<Box<str>>,
    children: Vec<Sketch>,
}

impl Sketch {
    /// The sketches of a hole's node, or of the members of a run.
    pub(crate) fn all_of(nodes: &[Node<'_>], names: &Names<'_, '_>) -> Vec<Self> {
        let depth = if nodes.len() <= MAX_ITEMS { DEPTH } else { 0 };
        nodes.iter().take(MAX_ITEMS + 1).map(|&node| Self::of(node, names, depth)).collect()
    }

    fn of(node: Node<'_>, names: &Names<'_, '_>, depth: usize) -> Self {
        let kind = node.kind();
        let is_spelled = match kind {
            _ if kind.is_leaf() => names.may_spell(node),
            Kind::FString | Kind::TString | Kind::Lambda | Kind::Set | Kind::Annotation => false,
            Kind::AnnAssign | Kind::Import | Kind::ImportFrom | Kind::Global | Kind::Nonlocal => {
                false
            }
            _ if kind.is_compound() || kind.is_comprehension() => false,
            _ => depth > 0 && node.child_ids().len() <= MAX_ITEMS,
        };
        // A method's name and a statement's expression belong to the head above them.
        let below = |child: Node<'_>| {
            let is_part_of_head =
                kind == Kind::Expression || kind == Kind::Attribute || kind == Kind::Arguments;
            Self::of(child, names, depth - usize::from(!is_part_of_head || child.kind() == kind))
        };
        Self {
            hash: node.unwrapped().hash(),
            kind,
            label: is_spelled.then(|| node.label().into()),
            children: if is_spelled { node.children().map(below).collect() } else { Vec::new() },
        }
    }

    /// The kind, label and, where a run cannot hide it, the number of children.
    fn head(&self) -> Option<(Kind, &str, usize)> {
        let arity = if can_hold_run(self.kind) { 0 } else { self.children.len() };
        Some((self.kind, self.label.as_deref()?, arity))
    }
}

/// Calls `found` with a number for each thing that a pattern could spell of `sketches`, such as
/// "the second member is `None`". Sketches that share one anti-unify to a pattern that spells it.
pub(crate) fn traits(sketches: &[Sketch], path: u64, is_list: bool, found: &mut impl FnMut(u64)) {
    let mix = |path, number: usize| mbhmpi_python::hash_bytes(path, &number.to_le_bytes());
    if sketches.len() > MAX_ITEMS {
        return;
    }
    let path = mix(path, sketches.len());
    if is_list {
        found(path);
    }
    for (slot, sketch) in sketches.iter().enumerate() {
        if let Some((kind, label, _)) = sketch.head() {
            let path =
                mbhmpi_python::hash_bytes(mix(mix(path, slot), kind as usize), label.as_bytes());
            found(path);
            traits(&sketch.children, path, can_hold_run(kind), found);
        }
    }
}

/// Finds the most specific terms of which all members are instances (Plotkin's least general
/// generalisation). From `d.pop(k, None)` and `seen.pop(x.id, None)` it makes `$0.pop($1, None)`.
pub(crate) struct AntiUnifier {
    /// Places that differ in the same way in every member share a hole.
    holes: FxHashMap<Vec<u64>, usize>,
    next_hole: usize,
    spells_strings: bool,
}

impl AntiUnifier {
    /// The holes that it makes are numbered from `first_hole`. A string that only one fix has is
    /// that project's data, so it takes a `support` of two to spell one.
    pub(crate) fn new(first_hole: usize, support: usize) -> Self {
        Self { holes: FxHashMap::default(), next_hole: first_hole, spells_strings: support > 1 }
    }

    /// Generalises the members' versions of one run. If they have nothing in common it is `own`.
    pub(crate) fn list(&mut self, members: &[&[Sketch]], own: Option<usize>) -> Vec<Term> {
        let length = members[0].len();
        let is_even = length <= MAX_ITEMS && members.iter().all(|member| member.len() == length);
        let items = is_even.then(|| self.columns(members)).flatten();
        items.unwrap_or_else(|| vec![Term::Run(own.unwrap_or_else(|| self.fresh()))])
    }

    fn columns(&mut self, members: &[&[Sketch]]) -> Option<Vec<Term>> {
        let column = |slot: usize| members.iter().map(|member| &member[slot]).collect::<Vec<_>>();
        (0..members[0].len()).map(|slot| self.node(&column(slot), None)).collect()
    }

    /// Generalises the members' versions of one node. `None` if no hole can stand for them.
    pub(crate) fn node(&mut self, members: &[&Sketch], own: Option<usize>) -> Option<Term> {
        let head = members[0]
            .head()
            .filter(|(kind, ..)| self.spells_strings || !matches!(kind, Kind::Str | Kind::Bytes))
            .filter(|&head| members.iter().all(|member| member.head() == Some(head)));
        let children: Vec<_> = members.iter().map(|member| &member.children[..]).collect();
        let spelled = head.and_then(|(kind, label, _)| {
            let children = if can_hold_run(kind) {
                self.list(&children, None)
            } else {
                self.columns(&children)?
            };
            Some(Term::Node { kind, label: label.into(), children })
        });
        if spelled.is_some() {
            return spelled;
        }
        if members.iter().all(|member| member.kind == Kind::Arguments) {
            let children = vec![Term::Run(self.fresh())];
            return Some(Term::Node { kind: Kind::Arguments, label: "".into(), children });
        }
        members.iter().all(|member| can_be_hole(member.kind)).then(|| {
            let hashes: Vec<_> = members.iter().map(|member| member.hash).collect();
            let known = self.holes.get(&hashes).copied();
            let hole = known.or(own).unwrap_or_else(|| self.fresh());
            self.holes.insert(hashes, hole);
            Term::Hole(hole)
        })
    }

    fn fresh(&mut self) -> usize {
        self.next_hole += 1;
        self.next_hole - 1
    }
}
