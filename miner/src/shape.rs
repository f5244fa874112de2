//! The most general rewrite that makes an edit.
//!
//! What both versions share becomes a hole. If the buggy code holds nothing else, the mistake is
//! an omission, and what was left out becomes a hole too: `d.pop(k, None)` to `d.pop(k)` has the
//! shape `$f($$a, $x, $$b)` => `$f($$a, $$b)`. Otherwise the names that change are spelled out, as
//! in `$d.get($k)` => `$d[$k]`. Edits of one shape are the root of one hierarchy of clusters.

use mbhmpi_bytecode::Pool;
use mbhmpi_python::{Kind, Node};

use crate::diff::{Edit, items};
use crate::names::{Names, is_attribute_name, is_callee};
use crate::term::{self, Term, can_be_hole, can_hold_run};

/// How far below the edit shared code is looked for.
const SHARING_DEPTH: usize = 4;
/// A longer rewrite describes one fix, not a kind of mistake.
const MAX_TERMS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
    /// How many holes the pattern has. They are numbered in the order of their appearance.
    pub(crate) holes: usize,
    /// Where the replacement's one further hole takes a wrong name from.
    pub(crate) pool: Option<Pool>,
}

/// An edit as a match of its shape.
pub(crate) struct Instance<'t> {
    pub(crate) shape: Shape,
    /// The first node that the pattern matches.
    pub(crate) anchor: Node<'t>,
    /// What each hole stands for, the pool's last.
    pub(crate) bindings: Vec<Vec<Node<'t>>>,
}

/// `None` if the buggy code cannot be made from the fixed code, as when a message changed.
pub(crate) fn instance<'t>(edit: &Edit<'t>, names: &Names<'t>) -> Option<Instance<'t>> {
    let mut builder = Builder { names, bindings: Vec::new(), is_omission: true, wrong_name: None };
    let mut sides = builder.core(edit)?;
    let anchor = builder.widen(edit, &mut sides)?;
    let size = term::parts(&sides.pattern).chain(term::parts(&sides.replacement)).count();
    (size <= MAX_TERMS).then(|| builder.finish(sides, anchor))
}

struct Sides {
    pattern: Vec<Term>,
    replacement: Vec<Term>,
}

struct Builder<'n, 't> {
    names: &'n Names<'t>,
    bindings: Vec<Binding<'t>>,
    is_omission: bool,
    wrong_name: Option<Pool>,
}

struct Binding<'t> {
    nodes: Vec<Node<'t>>,
    is_run: bool,
}

impl<'t> Builder<'_, 't> {
    fn hole(&mut self, node: Node<'t>) -> Term {
        self.bind(vec![node], false)
    }

    fn run(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Term {
        self.bind(nodes.into_iter().collect(), true)
    }

    fn bind(&mut self, nodes: Vec<Node<'t>>, is_run: bool) -> Term {
        let known = self.bindings.iter().position(|old| !nodes.is_empty() && old.nodes == nodes);
        let hole = known.unwrap_or_else(|| {
            self.bindings.push(Binding { nodes, is_run });
            self.bindings.len() - 1
        });
        if self.bindings[hole].is_run { Term::Run(hole) } else { Term::Hole(hole) }
    }

    /// The two sides of the edit itself, without what surrounds it.
    fn core(&mut self, edit: &Edit<'t>) -> Option<Sides> {
        let fixed = edit.fixed();
        if fixed.len().max(edit.buggy.len()) > MAX_TERMS
            || fixed.iter().any(|n| n.defined_name().is_some())
        {
            return None;
        }
        if let (&[fixed], &[buggy]) = (&fixed[..], &edit.buggy[..])
            && let Some(sides) = self.leaf_for_leaf(fixed, buggy)
        {
            return Some(sides);
        }
        let mut shareable = fixed.clone();
        let mut level = 0;
        for _ in 0..SHARING_DEPTH {
            let below: Vec<_> =
                shareable[level..].iter().flat_map(|node| node.children()).collect();
            level = shareable.len();
            shareable.extend(below.into_iter().take(4 * MAX_TERMS));
        }
        // `$x` alone would not say that the expression is a statement.
        shareable.retain(|node| {
            !node.parent().is_some_and(|p| p.kind() == Kind::Expression && fixed.contains(&p))
        });
        let replacement = self.buggy_list(&edit.buggy, &shareable, 0)?;
        let pattern = fixed.iter().map(|&node| self.fixed_root(node)).collect::<Option<_>>()?;
        Some(Sides { pattern, replacement })
    }

    /// An integer that is off by one, or a wrong name that the function has to hand.
    fn leaf_for_leaf(&mut self, fixed: Node<'t>, buggy: Node<'t>) -> Option<Sides> {
        let pool = match (fixed.kind(), buggy.kind()) {
            (Kind::Int, Kind::Int) => {
                let step =
                    buggy.label().parse::<i64>().ok()? - fixed.label().parse::<i64>().ok()?;
                let step = i8::try_from(step).ok().filter(|step| matches!(step, -1 | 1))?;
                return Some(Sides {
                    pattern: vec![self.hole(fixed)],
                    replacement: vec![Term::Step(0, step)],
                });
            }
            _ if self.names.is_local(fixed) && self.names.is_local(buggy) => Pool::Locals,
            _ if is_attribute_name(fixed) && self.names.has_attribute(buggy) => Pool::Attributes,
            _ => return None,
        };
        self.wrong_name = Some(pool);
        Some(Sides { pattern: vec![self.hole(fixed)], replacement: vec![self.hole(buggy)] })
    }

    fn buggy_list(
        &mut self,
        mut buggy: &[Node<'t>],
        shareable: &[Node<'t>],
        depth: usize,
    ) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        let lists =
            shareable.iter().filter(|list| matches!(list.kind(), Kind::Block | Kind::Arguments));
        let begins_both = |list: &Node<'t>| {
            let (list, same) =
                (items(*list), |(a, b): &(&Node<'_>, &Node<'_>)| a.hash() == b.hash());
            let shared = list.iter().zip(buggy).take_while(same).count();
            let is_whole = shared == list.len() || shared == buggy.len() && depth > 0;
            let is_statements = list.first().is_some_and(|first| first.kind().is_statement());
            let is_same_list = depth > 0 && shared == list.len() && shared == buggy.len();
            (shared > 0 && (is_statements && is_whole || is_same_list))
                .then(|| list[..shared].to_vec())
        };
        if let Some(shared) = lists.filter_map(begins_both).next() {
            buggy = &buggy[shared.len()..];
            terms.push(self.run(shared));
        }
        for &node in buggy {
            terms.push(self.buggy(node, shareable, depth)?);
        }
        Some(terms)
    }

    fn buggy(&mut self, node: Node<'t>, shareable: &[Node<'t>], depth: usize) -> Option<Term> {
        let overlaps = |a: Node<'_>, b: &Binding<'_>| {
            b.nodes != [a] && b.nodes.iter().any(|&b| a.contains(b) || b.contains(a))
        };
        let is_free =
            |shared: &&Node<'_>| !self.bindings.iter().any(|bound| overlaps(**shared, bound));
        let equal = shareable.iter().filter(|shared| shared.hash() == node.hash()).filter(is_free);
        let shared = equal.min_by_key(|shared| shared.is_value() != node.is_value());
        if let Some(&shared) = shared.filter(|shared| can_be_hole(shared.kind())) {
            return Some(self.hole(shared));
        }
        if depth > SHARING_DEPTH || node.child_ids().len() > MAX_TERMS {
            return None;
        }
        self.is_omission &= shared.is_some()
            || node.kind().is_list()
            || node.kind().is_clause()
            || node.kind().is_compound();
        let children = match node.kind() {
            Kind::Annotation => return Some(Term::absent()),
            kind if kind.is_leaf() => self.names.may_spell(node).then(Vec::new)?,
            kind if can_hold_run(kind) => self.buggy_list(&items(node), shareable, depth + 1)?,
            _ => node
                .children()
                .map(|child| self.buggy(child, shareable, depth + 1))
                .collect::<Option<_>>()?,
        };
        Some(Term::like(node, children))
    }

    /// A root keeps its head, unless it is only an item that a list loses.
    fn fixed_root(&mut self, node: Node<'t>) -> Option<Term> {
        let is_bound = self.bindings.iter().any(|bound| bound.nodes == [node]);
        let is_lost_item =
            self.is_omission && self.bindings.is_empty() && node.kind().is_expression();
        match node.kind() {
            _ if is_bound || is_lost_item => Some(self.hole(node)),
            Kind::Name if !self.names.may_spell(node) => Some(self.hole(node)),
            kind if kind.is_leaf() => {
                self.names.may_spell(node).then(|| Term::like(node, Vec::new()))
            }
            Kind::Expression => Some(Term::like(node, vec![self.fixed_head(node.child(0))])),
            _ => Some(self.fixed_head(node)),
        }
    }

    fn fixed_head(&mut self, node: Node<'t>) -> Term {
        if !can_hold_run(node.kind()) {
            return Term::like(node, node.children().map(|child| self.fixed(child)).collect());
        }
        // In an omission, the items that play no part fall into runs.
        let is_open = self.is_omission && !matches!(node.kind(), Kind::Block | Kind::Tuple);
        let (mut terms, mut idle) = (Vec::new(), Vec::new());
        let all = items(node);
        let mut rest = &all[..];
        while let [item, after @ ..] = rest {
            let run = self
                .bindings
                .iter()
                .find(|bound| bound.is_run && bound.nodes.first() == Some(item));
            if let Some(length) = run.map(|run| run.nodes.len()) {
                terms.push(self.run(rest[..length].iter().copied()));
                rest = &rest[length..];
                continue;
            }
            if is_open && self.holds_bound(*item) {
                terms.extend([self.run(std::mem::take(&mut idle)), self.fixed(*item)]);
            } else if is_open || !self.holds_bound(node) {
                idle.push(*item);
            } else {
                terms.push(self.fixed(*item));
            }
            rest = after;
        }
        if terms.is_empty() || is_open && terms.len() > 1 {
            terms.push(self.run(idle));
        }
        Term::like(node, terms)
    }

    fn fixed(&mut self, node: Node<'t>) -> Term {
        if self.bindings.iter().any(|bound| !bound.is_run && bound.nodes == [node]) {
            return self.hole(node);
        }
        let says_what_changes = !self.is_omission && (is_callee(node) || is_attribute_name(node));
        match node.kind() {
            Kind::Annotation => Term::absent(),
            Kind::Name if says_what_changes && self.names.may_spell(node) => {
                Term::like(node, Vec::new())
            }
            Kind::Attribute if says_what_changes => self.fixed_head(node),
            kind if can_be_hole(kind) && !self.holds_bound(node) => self.hole(node),
            _ => self.fixed_head(node),
        }
    }

    fn holds_bound(&self, node: Node<'_>) -> bool {
        self.bindings.iter().flat_map(|bound| &bound.nodes).any(|&bound| node.contains(bound))
    }

    /// Adds the code around the edit until the pattern can stand alone and says where it applies.
    fn widen(&mut self, edit: &Edit<'t>, sides: &mut Sides) -> Option<Node<'t>> {
        let (mut parent, mut slots) = (edit.parent, edit.slots.clone());
        if parent.kind().holds_statements() && slots.is_empty() {
            // A statement too many is told by the one that it follows.
            slots.start = slots.start.checked_sub(1)?;
            let previous = parent.child(slots.start);
            self.is_omission = true;
            sides.pattern =
                vec![self.fixed_root(previous).filter(|_| !previous.kind().is_compound())?];
            sides.replacement.insert(0, sides.pattern[0].clone());
        }
        loop {
            let first = parent.try_child(slots.start).filter(|_| !slots.is_empty());
            if let Some(first) = first.filter(|&first| self.stands_alone(first, sides)) {
                return Some(first);
            }
            let (before, after) = self.surroundings(parent, slots, sides)?;
            for side in [&mut sides.pattern, &mut sides.replacement] {
                let children = [&before[..], side, &after[..]].concat();
                *side = vec![Term::like(parent, children)];
            }
            slots = parent.slot()..parent.slot() + 1;
            parent = parent.parent()?;
        }
    }

    fn stands_alone(&self, first: Node<'_>, sides: &Sides) -> bool {
        let is_bare = matches!(sides.pattern[..], [Term::Hole(_)]) && self.wrong_name.is_none();
        match (&sides.pattern[..], &sides.replacement[..]) {
            (_, [Term::Step(..)]) => true,
            _ if is_bare || is_callee(first) && self.wrong_name.is_none() => false,
            _ if first.kind().is_statement() => true,
            ([_], []) => first.kind().is_clause() && first.slot() > 0,
            ([_], [other]) if first.kind().is_clause() => {
                first.slot() > 0 || other.kind() == Some(first.kind())
            }
            ([_], [other]) => first.is_value() && other.kind().is_none_or(Kind::is_expression),
            _ => false,
        }
    }

    /// Holes for the children of `parent` before and after `slots`.
    fn surroundings(
        &mut self,
        parent: Node<'t>,
        slots: std::ops::Range<usize>,
        sides: &Sides,
    ) -> Option<(Vec<Term>, Vec<Term>)> {
        let (before, after) =
            (parent.children().take(slots.start), parent.children().skip(slots.end));
        if parent.kind().holds_statements() || parent.kind() == Kind::Decorators {
            return None;
        }
        // A pattern that says nothing of the code that changes must at least name its function.
        let is_vague = |term: &Term| matches!(term, Term::Hole(_) | Term::Run(_));
        let needs_name = !self.is_omission
            && sides.pattern.iter().all(|term| {
                is_vague(term)
                    || term.kind() == Some(Kind::Arguments) && term.children().iter().all(is_vague)
            });
        if can_hold_run(parent.kind()) {
            let before = vec![self.run(before)];
            let adds_last = slots.is_empty() && after.len() == 0;
            return Some((before, if adds_last { Vec::new() } else { vec![self.run(after)] }));
        }
        if parent.child_ids().len() > MAX_TERMS {
            return None;
        }
        let was_omission = std::mem::replace(&mut self.is_omission, !needs_name);
        let mut sibling = |node: Node<'t>| match node.kind() {
            Kind::Block | Kind::Decorators | Kind::TypeParameters => Term::absent(),
            Kind::Marker if parent.kind() != Kind::ExceptClause => Term::absent(),
            _ => self.fixed(node),
        };
        let terms = (before.map(&mut sibling).collect(), after.map(&mut sibling).collect());
        self.is_omission = was_omission;
        Some(terms)
    }

    /// Numbers the holes by their order in the pattern, so that equal shapes compare equal.
    fn finish(self, sides: Sides, anchor: Node<'t>) -> Instance<'t> {
        let mut order: Vec<usize> = Vec::new();
        for hole in term::holes(&sides.pattern).chain(term::holes(&sides.replacement)) {
            if !order.contains(&hole) {
                order.push(hole);
            }
        }
        let number =
            |old| order.iter().position(|&hole| hole == old).expect("every hole is in order");
        let renumber = |hole: &Term| match *hole {
            Term::Run(old) => vec![Term::Run(number(old))],
            Term::Step(old, step) => vec![Term::Step(number(old), step)],
            _ => Vec::from_iter(hole.hole().map(number).map(Term::Hole)),
        };
        let pool = self.wrong_name;
        let shape = Shape {
            pattern: term::filled(&sides.pattern, &renumber),
            replacement: term::filled(&sides.replacement, &renumber),
            holes: order.len() - usize::from(pool.is_some()),
            pool,
        };
        let bindings = order.iter().map(|&hole| self.bindings[hole].nodes.clone()).collect();
        Instance { shape, anchor, bindings }
    }
}

impl Shape {
    /// Whether the rewrite computes from this hole or replaces its name, so that it must stay a hole.
    pub(crate) fn needs_hole(&self, hole: usize) -> bool {
        let is_wrong_name =
            self.pool.is_some() && term::holes(&self.replacement).all(|kept| kept != hole);
        is_wrong_name || matches!(self.replacement[..], [Term::Step(..)])
    }
}
