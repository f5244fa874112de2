//! Which of today's nodes each node of a fixed unit has become.
//!
//! The two versions are read as lists of lines, so that code is still found after it was put under
//! an `if` or a `try`. Lines pair in order, then those that moved, then the nodes in each pair.

use mbhmpi_python::{Field, Kind, Node, NodeId, dice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expressions::Aligner;
use super::sequences::aligned;
use super::shapes::Shapes;
use super::unit::{body, is_member_name, is_variable, lines, nodes_of, plain_kind};

/// Lines that share less than this are not two versions of one line.
const MIN_LIKENESS: f64 = 0.34;
/// A line that is out of order must be this alike to have moved.
const MIN_LIKENESS_IF_MOVED: f64 = 0.7;
/// What each equal neighbour adds, which tells equal lines apart.
const NEIGHBOUR_BONUS: f64 = 0.1;
/// Code with fewer nodes than this turns up by chance.
pub(super) const MIN_TELLING_SIZE: usize = 5;
/// Past this many possible pairs, moved lines are not looked for.
const MAX_MOVED_PAIRS: usize = 40_000;

pub(super) struct Mapping<'t> {
    nodes: FxHashMap<NodeId, Node<'t>>,
    /// Today's nodes that some fixed node has become.
    images: FxHashSet<NodeId>,
    /// By whether the name is a member's, and the name.
    renames: FxHashMap<(bool, &'t str), &'t str>,
    /// How many nodes of the two bodies pair.
    pub(super) shared: usize,
    /// The number of nodes in the fixed body and in today's.
    pub(super) sizes: [usize; 2],
}

/// One version of the unit.
struct Version<'t> {
    lines: Vec<Node<'t>>,
    /// The nodes of each line.
    nodes: Vec<Vec<Node<'t>>>,
    names: FxHashSet<(bool, &'t str)>,
}

/// A version's lines, as they are compared.
struct Compared {
    shapes: Shapes,
    hashes: Vec<u64>,
    /// For each line, the sorted hashes of its kind and its nodes.
    features: Vec<Vec<u64>>,
}

impl<'t> Version<'t> {
    fn of(unit: Node<'t>) -> Self {
        let lines = lines(unit);
        let nodes: Vec<_> = lines.iter().map(|&line| nodes_of(line)).collect();
        let names = nodes.iter().flatten().filter(|node| node.kind() == Kind::Name);
        Self { lines, names: names.map(|&name| word(name)).collect(), nodes }
    }

    /// The variables that `other` lacks all count as one name, since they may have been renamed.
    fn compared(&self, unit: Node<'t>, other: &Self) -> Compared {
        let bound = self.nodes.iter().flatten().filter(|&&node| node.is_target());
        let own = bound.filter(|&&name| is_variable(name) && !other.names.contains(&word(name)));
        let own: FxHashSet<_> =
            own.filter(|_| unit.kind() == Kind::Def).map(|&name| word(name)).collect();
        let shapes = Shapes::new(unit, &self.lines, &|name| own.contains(&word(name)));
        let features = self.nodes.iter().map(|nodes| {
            let present = nodes.iter().skip(1).filter(|node| !node.is_absent());
            let mut features: Vec<_> = present.map(|&node| shapes.of(node)).collect();
            features.push(plain_kind(nodes[0]) as u64);
            features.sort_unstable();
            features
        });
        let hashes = self.lines.iter().map(|&line| shapes.of(line)).collect();
        Compared { features: features.collect(), hashes, shapes }
    }

    /// The nodes below the unit's own header.
    fn inner_nodes(&self, unit: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let inner = self.nodes.iter().filter(move |nodes| nodes[0] != unit);
        inner.flatten().copied().filter(|node| !node.is_absent())
    }
}

fn is_display(kind: Kind) -> bool {
    matches!(kind, Kind::List | Kind::Dict | Kind::Set)
}

fn word(name: Node<'_>) -> (bool, &str) {
    (is_member_name(name), name.label())
}

impl<'t> Mapping<'t> {
    /// The units are two functions, two classes or two modules.
    pub(super) fn new(fixed: Node<'t>, today: Node<'t>) -> Self {
        let (old, new) = (Version::of(fixed), Version::of(today));
        let (left, right) = (old.compared(fixed, &new), new.compared(today, &old));
        let mut aligner = Aligner::new([&left.shapes, &right.shapes]);
        let mut pairs = Vec::new();
        for (i, j) in paired_lines(&left, &right, fixed.kind() != Kind::Module) {
            aligner.pair(old.lines[i], new.lines[j], &mut pairs);
        }
        let mut renames = renames(&pairs, &old, &new);
        // A function that is still defined beside this one was not renamed: another is called now.
        for sibling in
            today.parent().into_iter().flat_map(Node::children).filter(|&node| node != today)
        {
            let is_method = sibling.parent() != Some(today.tree().root());
            renames.remove(&(is_method, sibling.defined_name().unwrap_or_default()));
        }
        // A variable that gets values of another sort now is not the old one under a new name.
        let assigned =
            |name: Node<'t>| Some(name.holder_as(Field::Target)?.get(Field::Value)?.kind());
        for &(name, image) in pairs.iter().filter(|&&(name, _)| is_variable(name)) {
            if assigned(name)
                .zip(assigned(image))
                .is_some_and(|(old, new)| is_display(old) && old != new)
            {
                renames.remove(&word(name));
            }
        }
        let is_same = |&(old, new): &(Node<'t>, Node<'t>)| {
            old.kind() != Kind::Name
                || old.label() == new.label()
                || renames.get(&word(old)) == Some(&new.label())
        };
        pairs.retain(is_same);
        let sizes = [old.inner_nodes(fixed).count(), new.inner_nodes(today).count()];
        let (nodes, images) = Default::default();
        let mut mapping = Self { nodes, images, renames, shared: 0, sizes };
        mapping.add(pairs);
        mapping.add([(fixed, today)]);

        // An expression may have moved to another line, as when it got a variable of its own.
        let mut pairs = Vec::new();
        let lost = by_shape(old.inner_nodes(fixed), &left, |node| mapping.get(node).is_none());
        let found = by_shape(new.inner_nodes(today), &right, |node| !mapping.is_image(node));
        for (shape, node) in lost {
            if let (Some(node), Some(&Some(image))) = (node, found.get(&shape)) {
                aligner.pair(node, image, &mut pairs);
            }
        }
        mapping.add(pairs);
        mapping.shared = old.inner_nodes(fixed).filter(|&node| mapping.get(node).is_some()).count();
        mapping
    }

    /// A pair of lines brings its bodies along, and a pair of clauses its statements.
    fn add(&mut self, pairs: impl IntoIterator<Item = (Node<'t>, Node<'t>)>) {
        for (old, new) in pairs {
            let bodies = body(old).zip(body(new)).filter(|_| !old.kind().holds_lines());
            let statements = old.parent().zip(new.parent()).filter(|(ours, theirs)| {
                old.kind().is_clause()
                    && old.kind() != Kind::ElseClause
                    && ours.kind() == theirs.kind()
            });
            for (old, new) in [Some((old, new)), bodies, statements].into_iter().flatten() {
                self.images.insert(self.nodes.entry(old.id()).or_insert(new).id());
            }
        }
    }

    /// The very node that `fixed` has become.
    pub(super) fn get(&self, fixed: Node<'t>) -> Option<Node<'t>> {
        self.nodes.get(&fixed.id()).copied()
    }

    pub(super) fn is_image(&self, today: Node<'t>) -> bool {
        self.images.contains(&today.id())
    }

    /// What stands in the place of `fixed` today, with all that has been done to it since.
    pub(super) fn successor(&self, fixed: Node<'t>) -> Option<Node<'t>> {
        let parent = fixed.parent()?;
        let Some(holder) = self.get(parent) else { return self.get(fixed) };
        let by_slot = || {
            let has_slots = holder.kind() == parent.kind()
                && holder.child_ids().len() == parent.child_ids().len();
            let child = holder.try_child(fixed.slot()).filter(|_| has_slots)?;
            let mut siblings = parent.children().filter(|&sibling| sibling != fixed);
            siblings.all(|sibling| self.trace_in(sibling, holder) != Some(child)).then_some(child)
        };
        self.trace_in(fixed, holder).or_else(by_slot).or_else(|| self.get(fixed))
    }

    /// The child of `holder` that is or holds what is left of `fixed`.
    pub(super) fn trace_in(&self, fixed: Node<'t>, holder: Node<'t>) -> Option<Node<'t>> {
        let mut images = fixed.descendants().filter_map(|node| self.get(node));
        images.find_map(|image| image.ancestors().find(|node| node.parent() == Some(holder)))
    }

    /// Today's word for the fixed code's `name`, which is a member's or a variable's as `like` is.
    pub(super) fn renamed(&self, name: &'t str, like: Node<'t>) -> Option<&'t str> {
        self.renames.get(&(is_member_name(like), name)).copied()
    }
}

/// With `has_header`, the first lines are the units' own, which always pair.
fn paired_lines(left: &Compared, right: &Compared, has_header: bool) -> Vec<(usize, usize)> {
    let first = usize::from(has_header);
    let likeness = |i: usize, j: usize| dice(&left.features[i], &right.features[j]);
    let score = |i: usize, j: usize| {
        let (likeness, size) = (likeness(i, j), left.features[i].len());
        let is_equal = |step: isize| {
            left.hashes.get(i.wrapping_add_signed(step))
                == right.hashes.get(j.wrapping_add_signed(step))
        };
        let neighbours = [-1, 1].into_iter().filter(|&step| is_equal(step)).count();
        // A longer line is better evidence than an `else:` or a bare `return`.
        let score =
            likeness * likeness * (size as f64).sqrt() + NEIGHBOUR_BONUS * neighbours as f64;
        if likeness < MIN_LIKENESS { 0.0 } else { score }
    };
    let in_order =
        aligned(&left.hashes[first..], &right.hashes[first..], |i, j| score(first + i, first + j));
    let mut pairs: Vec<_> = in_order.into_iter().map(|(i, j)| (first + i, first + j)).collect();

    // A line that is nearly the same elsewhere has moved, whatever faintly like it stands in order.
    let firm = pairs.iter().filter(|&&(i, j)| likeness(i, j) >= MIN_LIKENESS_IF_MOVED);
    let (mut old_taken, mut new_taken): (FxHashSet<_>, FxHashSet<_>) = firm.copied().unzip();
    let open = |version: &Compared, taken: &FxHashSet<usize>| -> Vec<_> {
        let is_open = |index: &usize| !taken.contains(index) && version.features[*index].len() > 2;
        (first..version.hashes.len()).filter(is_open).collect()
    };
    let (old, new) = (open(left, &old_taken), open(right, &new_taken));
    if old.len() * new.len() <= MAX_MOVED_PAIRS {
        let mut moves: Vec<_> =
            old.iter().flat_map(|&i| new.iter().map(move |&j| (i, j))).collect();
        moves.retain(|&(i, j)| likeness(i, j) >= MIN_LIKENESS_IF_MOVED);
        moves.sort_by(|a, b| score(b.0, b.1).total_cmp(&score(a.0, a.1)));
        for (i, j) in moves {
            if !old_taken.contains(&i) && new_taken.insert(j) {
                old_taken.insert(i);
                pairs.retain(|pair| pair.0 != i && pair.1 != j);
                pairs.push((i, j));
            }
        }
    }
    pairs.extend(has_header.then_some((0, 0)));
    pairs.sort_unstable();
    pairs
}

/// A name was renamed if only the fixed unit has it, and most of its places have one other name
/// that only today's has.
fn renames<'t>(
    pairs: &[(Node<'t>, Node<'t>)],
    old: &Version<'t>,
    new: &Version<'t>,
) -> FxHashMap<(bool, &'t str), &'t str> {
    let mut votes: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &(name, image) in pairs.iter().filter(|(name, _)| name.kind() == Kind::Name) {
        if !new.names.contains(&word(name)) && is_member_name(name) == is_member_name(image) {
            votes.entry(word(name)).or_default().push(word(image));
        }
    }
    let winner = |(name, mut votes): (_, Vec<(bool, &'t str)>)| {
        votes.sort_unstable();
        let most = votes.chunk_by(PartialEq::eq).max_by_key(|equal| equal.len())?;
        (2 * most.len() > votes.len() && !old.names.contains(&most[0])).then_some((name, most[0].1))
    };
    votes.into_iter().filter_map(winner).collect()
}

/// The telling expressions for which `is_wanted` holds, by shape. `None` stands for several.
fn by_shape<'t>(
    nodes: impl Iterator<Item = Node<'t>>,
    version: &Compared,
    is_wanted: impl Fn(Node<'t>) -> bool,
) -> FxHashMap<u64, Option<Node<'t>>> {
    let mut found = FxHashMap::default();
    let telling = nodes.filter(|node| node.is_value() && node.size() >= MIN_TELLING_SIZE);
    for node in telling.filter(|&node| is_wanted(node)) {
        found.entry(version.shapes.of(node)).and_modify(|one| *one = None).or_insert(Some(node));
    }
    found
}
