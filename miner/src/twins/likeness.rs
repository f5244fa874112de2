//! How much the code at a site reads like the code at a fix.
//!
//! Code is a set of words: `read_timeout` has `read` and `timeout`. A word weighs more the fewer of the
//! project's files have it, so repeats within one file do not make it common.

use mbhmpi_python::{Field, Kind, Node, Site, hash_bytes};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::is_callee;

/// Files that every project is taken to have besides its own, so that a small one has rare words.
const ASSUMED_FILES: f32 = 30.0;
/// The weight of an operator, a constant or a kind of node. That of a word which no file has is 1.
const SYNTAX_WEIGHT: f32 = 0.1;
/// What is left of a variable's weight, since a twin is free to use another name.
const VARIABLE_SHARE: f32 = 0.4;
/// The weight that no two lines share, so that a few common words never make them alike.
const UNSHARED_WEIGHT: f32 = 0.3;
/// A longer line is told by its beginning, which keeps the cost linear.
const MAX_NODES: usize = 80;

/// The hash of a word.
pub(super) type Word = u64;

/// How many files have each word.
pub(super) struct Rarity {
    files: f32,
    counts: FxHashMap<Word, u32>,
}

/// The words around a site, each with its weight.
pub(super) struct Context {
    /// Those of the edited code and those of its line. `None` where a statement is lacking, or is only
    /// one too many: nothing but the neighbours can tell such a place.
    own: Option<[Words; 2]>,
    /// Those of the line before, and those of the line after.
    neighbours: [Words; 2],
}

pub(super) type Words = FxHashMap<Word, f32>;

/// The words of any text, such as a file that has not been parsed.
pub(super) fn words_of(text: &[u8]) -> FxHashSet<Word> {
    let mut words = FxHashSet::default();
    let belongs = |a: &u8, b: &u8| {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        is_letter(a) && is_letter(b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    for word in
        text.chunk_by(belongs).filter(|word| word[0].is_ascii_alphanumeric() || !word[0].is_ascii())
    {
        words.insert(hash_bytes(0, &word.to_ascii_lowercase()));
    }
    words
}

impl Rarity {
    pub(super) fn of(files: &[FxHashSet<Word>]) -> Self {
        let mut counts = FxHashMap::default();
        files.iter().flatten().for_each(|&word| *counts.entry(word).or_default() += 1);
        Self { files: files.len() as f32 + ASSUMED_FILES, counts }
    }

    fn weight(&self, word: Word) -> f32 {
        let count = self.counts.get(&word).copied().unwrap_or(0) as f32;
        (self.files / (count + 1.0)).ln() / self.files.ln()
    }

    fn weighed<'t>(&self, nodes: impl Iterator<Item = Node<'t>>) -> Words {
        let mut weights = FxHashMap::default();
        for node in nodes.filter(|node| !node.is_frozen() && !node.is_absent()).take(MAX_NODES) {
            if matches!(node.kind(), Kind::Name | Kind::Str | Kind::Bytes | Kind::Text)
                && node.label() != "self"
            {
                let words = words_of(node.label().as_bytes());
                // A long message says no more of its line than a name does.
                let is_variable = (node.is_value() || node.is_target())
                    && node.kind() == Kind::Name
                    && !is_callee(node);
                let share =
                    if is_variable { VARIABLE_SHARE } else { 1.0 } / (words.len() as f32).sqrt();
                weights.extend(words.iter().map(|&word| (word, self.weight(word) * share)));
            } else if !node.kind().is_list() {
                weights.insert(
                    hash_bytes(node.kind() as u64 + 1, node.label().as_bytes()),
                    SYNTAX_WEIGHT,
                );
            }
        }
        weights
    }

    /// The words of all the names in some code.
    pub(super) fn names<'t>(&self, code: impl IntoIterator<Item = Node<'t>>) -> Words {
        let nodes = code.into_iter().flat_map(Node::descendants);
        let names = nodes.filter(|node| node.kind() == Kind::Name);
        names.flat_map(|name| self.weighed(std::iter::once(name))).collect()
    }

    /// `is_gap` says that the site's own code is not to be compared.
    pub(super) fn context(&self, site: &Site<'_>, is_gap: bool) -> Context {
        let parent = site.parent;
        let own = || match site.nodes().map(Node::size).sum() {
            _ if parent.kind().holds_lines() => {
                [(); 2].map(|()| self.weighed(site.nodes().flat_map(header)))
            }
            // A word or a missing item says little without what holds it.
            0 | 1 => {
                let holder =
                    parent.ancestors().find(|holder| !holder.kind().is_list()).unwrap_or(parent);
                [holder, parent.line()].map(|code| self.weighed(header(code)))
            }
            _ => [
                self.weighed(site.nodes().flat_map(Node::descendants)),
                self.weighed(header(parent.line())),
            ],
        };
        // A clause's own line, such as `try:`, says too little of where another clause is lacking.
        let is_clause = parent.kind().holds_lines() && !parent.kind().holds_statements();
        let words = |line: Node<'_>| {
            if is_clause { self.weighed(line.descendants()) } else { self.weighed(header(line)) }
        };
        let neighbours = neighbours(site).map(|line| line.map(words).unwrap_or_default());
        Context { own: (!is_gap).then(own), neighbours }
    }
}

impl Context {
    /// The weight of those `words` that this context has and the `other` lacks.
    pub(super) fn surplus(&self, words: &Words, other: &Self) -> f32 {
        let has = |context: &Self, word| {
            context
                .own
                .iter()
                .flatten()
                .chain(&context.neighbours)
                .any(|own| own.contains_key(word))
        };
        words
            .iter()
            .filter(|(word, _)| has(self, word) && !has(other, word))
            .map(|(_, weight)| weight)
            .sum()
    }

    /// From 0 to 1: the mean, over the four parts, of the share of their words that both have.
    pub(super) fn likeness(&self, other: &Self) -> f32 {
        let shares = |own: &[Words; 2], others: &[Words; 2]| {
            [0, 1].map(|part| share(&own[part], &others[part]))
        };
        let [before, after] = shares(&self.neighbours, &other.neighbours);
        let own = self.own.as_ref().zip(other.own.as_ref());
        let [code, line] =
            own.map_or([0.0, before.max(after)], |(own, others)| shares(own, others));
        (code + line + before + after) / 4.0
    }
}

/// The function that holds a site, or else its line.
pub(super) fn holder<'t>(site: &Site<'t>) -> Node<'t> {
    site.parent.function().unwrap_or_else(|| site.first().line())
}

/// The Dice coefficient, by weight.
pub(super) fn share(one: &Words, other: &Words) -> f32 {
    let shared = one.iter().filter_map(|(word, weight)| Some(weight.min(*other.get(word)?)));
    2.0 * shared.sum::<f32>() / (one.values().chain(other.values()).sum::<f32>() + UNSHARED_WEIGHT)
}

/// The nodes of a statement or a clause, without the blocks below its first line.
pub(super) fn header(line: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let first = line.get(Field::FirstClause).filter(|_| line.kind().holds_lines()).unwrap_or(line);
    first.walk(|node| !matches!(node.kind(), Kind::Block | Kind::Cases) && !node.is_frozen())
}

/// The lines before and after the site's own. A block's first line follows its clause line, and a clause
/// line is followed by its block's first.
pub(super) fn neighbours<'t>(site: &Site<'t>) -> [Option<Node<'t>>; 2] {
    let is_lines = site.parent.kind().holds_lines();
    let statement = site.parent.statement().and_then(Site::of).filter(|_| !is_lines);
    let Site { parent, slots } = statement.unwrap_or(site.clone());
    let previous = slots.start.checked_sub(1).map(|slot| parent.child(slot));
    let body = site.parent.line().get(Field::Body).filter(|_| !is_lines);
    let inner = body.and_then(|body| body.children().find(|line| !line.is_frozen()));
    [
        previous.filter(|line| !line.is_frozen()).or(parent.parent()),
        inner.or(parent.try_child(slots.end)),
    ]
}
