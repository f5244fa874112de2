//! Splits the difference between two trees into separate edits, each read from fixed to buggy.
//!
//! The walk goes down both trees while they agree. From `f(a.strip(), b, c=1)` to `f(a, b)` it
//! finds two edits: `a.strip()` becomes `a`, and `c=1` goes. Docstrings, annotations, `pass` and
//! imports that come or go are no edits.

mod align;
mod items;
mod moves;

use std::ops::Range;

use mbhmpi_python::{Kind, Node, Site};

pub(crate) use self::items::items;
use self::moves::{hoisted_block, is_one_move, is_reordered};

/// How far below a node its other version is looked for, as `x` lies below `x.strip()`.
const WRAPPING_DEPTH: usize = 3;

/// One step that brings a bug back: some children of a fixed node become buggy ones.
#[derive(Clone, Debug)]
pub(crate) struct Edit<'t> {
    pub(crate) unit: Unit<'t>,
    pub(crate) parent: Node<'t>,
    /// Empty where the fix only removed something.
    pub(crate) slots: Range<usize>,
    /// Empty where the fix only added something.
    pub(crate) buggy: Vec<Node<'t>>,
}

/// Both versions of the outermost function around an edit, or else of the module.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit<'t> {
    pub(crate) fixed: Node<'t>,
    pub(crate) buggy: Node<'t>,
}

impl<'t> Edit<'t> {
    pub(crate) fn fixed(&self) -> Vec<Node<'t>> {
        self.slots.clone().map(|slot| self.parent.child(slot)).collect()
    }

    /// The nodes that the edit takes away, and those that it puts in their place.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'t>> {
        self.fixed().into_iter().chain(self.buggy.iter().copied())
    }

    /// Whether `node` is part of the code that the edit takes away.
    pub(crate) fn holds(&self, node: Node<'_>) -> bool {
        self.slots.clone().any(|slot| self.parent.child(slot).contains(node))
    }

    /// Whether changing `site` could be this edit, or a rewrite around it.
    pub(crate) fn is_near(&self, site: &Site<'t>) -> bool {
        if site.parent == self.parent {
            return site.slots.start <= self.slots.end && self.slots.start <= site.slots.end;
        }
        site.nodes().any(|node| node.contains(self.parent))
            || !self.buggy.is_empty() && self.fixed().iter().any(|node| node.contains(site.parent))
    }

    /// The first fixed node, or else the one that the edit lies in.
    pub(crate) fn site(&self) -> Node<'t> {
        if self.slots.is_empty() { self.parent } else { self.parent.child(self.slots.start) }
    }
}

/// The edits that turn `fixed` into `buggy`, two nodes of one kind.
pub(crate) fn edits<'t>(fixed: Node<'t>, buggy: Node<'t>) -> Vec<Edit<'t>> {
    Differ::run(Unit { fixed, buggy }, false)
}

/// Like [`edits`], but an import that comes, goes or changes is an edit too.
pub(crate) fn edits_with_imports<'t>(fixed: Node<'t>, buggy: Node<'t>) -> Vec<Edit<'t>> {
    Differ::run(Unit { fixed, buggy }, true)
}

/// The edits of each function, and those of the module's own code.
pub(crate) fn by_unit<'e, 't>(edits: &'e [Edit<'t>]) -> Vec<Vec<&'e Edit<'t>>> {
    let mut sorted: Vec<_> = edits.iter().collect();
    sorted.sort_by_key(|edit| edit.unit.fixed.id());
    sorted.chunk_by(|a, b| a.unit == b.unit).map(<[_]>::to_vec).collect()
}

struct Differ<'t> {
    unit: Unit<'t>,
    counts_imports: bool,
    edits: Vec<Edit<'t>>,
}

impl<'t> Differ<'t> {
    fn run(unit: Unit<'t>, counts_imports: bool) -> Vec<Edit<'t>> {
        let mut differ = Self { unit, counts_imports, edits: Vec::new() };
        differ.children(unit.fixed, unit.buggy);
        differ.edits
    }

    fn replace(&mut self, fixed: &[Node<'t>], buggy: &[Node<'t>]) {
        let (first, last) = (fixed[0], fixed[fixed.len() - 1]);
        let parent = first.parent().expect("the root is never replaced");
        let slots = first.slot()..last.slot() + 1;
        self.edits.push(Edit { unit: self.unit, parent, slots, buggy: buggy.to_vec() });
    }

    fn nodes(&mut self, fixed: Node<'t>, buggy: Node<'t>) {
        if !differ(fixed, buggy) {
            return;
        }
        if is_changed_inside(fixed, buggy) && !(self.counts_imports && is_import(fixed)) {
            let outer = self.unit;
            if fixed.kind() == Kind::Def && outer.fixed.kind() != Kind::Def {
                self.unit = Unit { fixed, buggy };
            }
            self.children(fixed, buggy);
            self.unit = outer;
        } else {
            self.replace(&[fixed], &[buggy]);
        }
    }

    fn children(&mut self, fixed: Node<'t>, buggy: Node<'t>) {
        if fixed.kind().is_variadic() {
            self.lists(fixed, buggy);
        } else {
            fixed.children().zip(buggy.children()).for_each(|(a, b)| self.nodes(a, b));
        }
    }

    fn lists(&mut self, parent: Node<'t>, buggy: Node<'t>) {
        let (fixed, buggy) = (items(parent), items(buggy));
        let same = |(a, b): &(&Node<'_>, &Node<'_>)| a.hash() == b.hash();
        let start = fixed.iter().zip(&buggy).take_while(same).count();
        let has_docstring =
            parent.kind().holds_statements() && parent.try_child(0).is_some_and(Node::is_frozen);
        let next_slot =
            fixed[..start].last().map_or(usize::from(has_docstring), |node| node.slot() + 1);
        let (fixed, buggy) = (&fixed[start..], &buggy[start..]);
        let end = fixed.iter().rev().zip(buggy.iter().rev()).take_while(same).count();
        let (fixed, buggy) = (&fixed[..fixed.len() - end], &buggy[..buggy.len() - end]);
        if is_reordered(fixed, buggy) {
            if fixed.iter().any(|item| item.kind() != Kind::Keyword) {
                self.replace(fixed, buggy);
            }
        } else if is_one_move(fixed, buggy) {
            self.replace(fixed, buggy);
        } else {
            self.with_hoisted_blocks(parent, next_slot, fixed, buggy);
        }
    }

    /// Finds the statements that the fix put under a new `if`, `try` or `with`, then pairs the rest.
    fn with_hoisted_blocks(
        &mut self,
        parent: Node<'t>,
        mut next_slot: usize,
        fixed: &[Node<'t>],
        mut buggy: &[Node<'t>],
    ) {
        let mut done = 0;
        for (index, &statement) in fixed.iter().enumerate() {
            if let Some(hoisted) = hoisted_block(statement, buggy) {
                self.aligned(parent, next_slot, &fixed[done..index], &buggy[..hoisted.start]);
                self.replace(&[statement], &buggy[hoisted.clone()]);
                (done, next_slot, buggy) = (index + 1, statement.slot() + 1, &buggy[hoisted.end..]);
            }
        }
        self.aligned(parent, next_slot, &fixed[done..], buggy);
    }

    fn aligned(
        &mut self,
        parent: Node<'t>,
        mut slot: usize,
        fixed: &[Node<'t>],
        buggy: &[Node<'t>],
    ) {
        let mut done = (0, 0);
        for (i, j) in align::pairs(fixed, buggy) {
            self.unpaired(parent, slot, &fixed[done.0..i], &buggy[done.1..j]);
            self.nodes(fixed[i], buggy[j]);
            (done, slot) = ((i + 1, j + 1), fixed[i].slot() + 1);
        }
        self.unpaired(parent, slot, &fixed[done.0..], &buggy[done.1..]);
    }

    fn unpaired(&mut self, parent: Node<'t>, slot: usize, fixed: &[Node<'t>], buggy: &[Node<'t>]) {
        let counts_imports = self.counts_imports;
        let code = |nodes: &[Node<'t>]| {
            nodes
                .iter()
                .copied()
                .filter(|&node| counts_imports || !is_import(node))
                .collect::<Vec<_>>()
        };
        match (&code(fixed)[..], &code(buggy)[..]) {
            (&[fixed], &[buggy]) => self.nodes(fixed, buggy),
            // Neighbouring arguments or items that a fix adds were forgotten together.
            (added @ [_, _, ..], []) if parent.kind().holds_commas() => self.replace(added, &[]),
            (added, []) => added.iter().for_each(|&node| self.replace(&[node], &[])),
            ([], removed) => {
                self.edits.push(Edit {
                    unit: self.unit,
                    parent,
                    slots: slot..slot,
                    buggy: removed.to_vec(),
                });
            }
            (fixed, buggy) => self.replace(fixed, buggy),
        }
    }
}

fn is_import(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Import | Kind::ImportFrom)
}

fn differ(fixed: Node<'_>, buggy: Node<'_>) -> bool {
    let is_inert = |node: Node<'_>| {
        let begins_elif = node.slot() == 0 && node.parent().map(Node::kind) == Some(Kind::IfClause);
        node.is_frozen() || matches!(node.kind(), Kind::Annotation | Kind::Aliases) || begins_elif
    };
    fixed.hash() != buggy.hash() && !is_inert(fixed) && !is_inert(buggy)
}

/// Whether the two are one node with changes below it, not one put in place of the other.
fn is_changed_inside(fixed: Node<'_>, buggy: Node<'_>) -> bool {
    let kind = fixed.kind();
    if kind != buggy.kind() || kind.is_leaf() || fixed.defined_name() != buggy.defined_name() {
        return false;
    }
    let changed = fixed.children().zip(buggy.children()).filter(|&(a, b)| differ(a, b));
    let (ours, theirs): (Vec<_>, Vec<_>) = changed.unzip();
    if !kind.is_expression() || ours.len() == 1 && !kind.is_variadic() {
        return true;
    }
    if wraps(fixed, buggy.hash(), WRAPPING_DEPTH) || wraps(buggy, fixed.hash(), WRAPPING_DEPTH) {
        return false;
    }
    match kind {
        _ if kind.is_variadic() => true,
        _ if is_reordered(&ours, &theirs) => false,
        Kind::BoolOp | Kind::BinOp | Kind::Compare => {
            fixed.operator().hash() == buggy.operator().hash()
        }
        Kind::Call => {
            let (a, b) = (fixed.callee(), buggy.callee());
            a.kind() == Kind::Attribute
                && b.kind() == Kind::Attribute
                && a.name().hash() == b.name().hash()
        }
        _ => kind == Kind::Conditional,
    }
}

fn wraps(outer: Node<'_>, inner: u64, depth: usize) -> bool {
    depth > 0
        && outer.children().any(|child| child.hash() == inner || wraps(child, inner, depth - 1))
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

    use super::*;

    fn between(fixed: &str, buggy: &str) -> Vec<String> {
        let (fixed, buggy) = (Tree::parse(fixed).unwrap(), Tree::parse(buggy).unwrap());
        let text =
            |nodes: &[Node<'_>]| nodes.iter().map(|n| n.text()).collect::<Vec<_>>().join("; ");
        let edits = edits(fixed.root(), buggy.root());
        edits
            .iter()
            .map(|edit| format!("{} => {}", text(&edit.fixed()), text(&edit.buggy)))
            .collect()
    }

    #[test]
    fn a_larger_fix_falls_into_its_edits() {
        assert_eq!(
            between("if a: g()\nf(x.strip(), y, z=1)\nh()\nk()\n", "g()\nf(x, y)\nk()\n"),
            ["if a: g() => g()", "x.strip() => x", "z=1 => ", "h() => "]
        );
    }

    #[test]
    fn what_changes_no_behaviour_is_no_edit() {
        let fixed = "import os\ndef f(a: int) -> str:\n    'Doc.'\n    return g(x=1, y=(2))\n";
        assert_eq!(between(fixed, "def f(a):\n  return g(y=2,  # two\n x=1)"), [""; 0]);
    }

    #[test]
    fn a_move_is_one_edit() {
        assert_eq!(between("a()\nb()\nc()\n", "b()\na()\nc()\n"), ["a(); b() => b(); a()"]);
        assert_eq!(between("for x in y:\n a()\nb()\n", "for x in y:\n a()\n b()\n").len(), 1);
    }
}
