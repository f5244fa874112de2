//! The words around a fix's edits, how rare each is, and which nodes of a file have them.

use mbhmpi_python::{Kind, Node, Tree, dice};
use rustc_hash::FxHashMap;

/// Words that every project is taken to have besides its own, so that a small one has rare words.
const ASSUMED_WORDS: f32 = 20_000.0;
/// The weight of an operator, a constant or a kind of node.
const SYNTAX_WEIGHT: f32 = 0.12;
/// What a name counts for that shares all its parts with another: `dot_html` and `htmlDot`.
const NEAR_MATCH: f32 = 0.9;
/// Names that share less than this are not alike at all.
const MIN_SHARED_PARTS: f64 = 0.4;
/// A longer string is told by its beginning.
const MAX_PARTS: usize = 12;

/// A word's place in its [`Vocabulary`].
pub(super) type Word = usize;

/// The labels of leaves and the kinds of other nodes that some lesson's context holds.
#[derive(Default)]
pub(super) struct Vocabulary<'e> {
    words: Vec<(Kind, &'e str)>,
    parts: Vec<Vec<String>>,
    /// The words that have each part.
    by_part: FxHashMap<String, Vec<Word>>,
    indices: FxHashMap<(Kind, &'e str), Word>,
    weights: Vec<f32>,
}

/// How often each identifier of a vocabulary occurs in some text, and how many there are in all.
#[derive(Default)]
pub(super) struct Counts<'e> {
    each: FxHashMap<&'e [u8], usize>,
    pub(super) all: usize,
}

impl<'e> Counts<'e> {
    pub(super) fn with(mut self, text: &[u8]) -> Self {
        for identifier in identifiers(text) {
            self.all += 1;
            self.each.get_mut(identifier).into_iter().for_each(|count| *count += 1);
        }
        self
    }

    pub(super) fn merged(mut self, other: &Self) -> Self {
        self.all += other.all;
        other.each.iter().for_each(|(&key, count)| *self.each.entry(key).or_default() += count);
        self
    }
}

impl<'e> Vocabulary<'e> {
    pub(super) fn add(&mut self, node: Node<'e>) -> Word {
        let (key, next) = ((node.kind(), node.label()), self.words.len());
        let word = *self.indices.entry(key).or_insert(next);
        if word == next {
            let parts = if is_spelled(key.0) { parts(key.1) } else { Vec::new() };
            parts.iter().for_each(|part| self.by_part.entry(part.clone()).or_default().push(word));
            self.words.push(key);
            self.parts.push(parts);
        }
        word
    }

    pub(super) fn no_counts(&self) -> Counts<'e> {
        let identifiers = self.words.iter().flat_map(|(_, label)| identifiers(label.as_bytes()));
        Counts { each: identifiers.map(|identifier| (identifier, 0)).collect(), all: 0 }
    }

    /// Weighs each word by the square of its inverse frequency, from 0 to 1. A string is as rare as
    /// the rarest identifier in it.
    pub(super) fn weigh(&mut self, counts: &Counts<'_>) {
        let all = counts.all as f32 + ASSUMED_WORDS;
        let weight = |&(kind, label): &(Kind, &str)| {
            let rarest = identifiers(label.as_bytes()).map(|it| counts.each[it]).min();
            match rarest.filter(|_| is_spelled(kind)) {
                Some(count) => ((all / (count as f32 + 1.0)).ln() / all.ln()).powi(2),
                None => SYNTAX_WEIGHT,
            }
        };
        self.weights = self.words.iter().map(weight).collect();
    }

    /// Whether the text that was counted has a word, as far as its identifiers show.
    pub(super) fn occurs(&self, word: Word, counts: &Counts<'_>) -> bool {
        identifiers(self.words[word].1.as_bytes()).all(|it| counts.each[it] > 0)
    }

    pub(super) fn weight(&self, word: Word) -> f32 {
        self.weights[word]
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    /// The words that a node is or resembles, each with how much, up to 1.
    fn resembling(&self, node: Node<'_>) -> Vec<(Word, f32)> {
        let own = self.indices.get(&(node.kind(), node.label())).copied();
        let parts = if is_spelled(node.kind()) { parts(node.label()) } else { Vec::new() };
        let sharing = parts.iter().filter_map(|part| self.by_part.get(part)).flatten();
        let near = sharing.filter(|&&word| Some(word) != own).filter_map(|&word| {
            let shared = dice(&parts, &self.parts[word]);
            (shared >= MIN_SHARED_PARTS).then_some((word, NEAR_MATCH * shared as f32))
        });
        own.map(|word| (word, 1.0)).into_iter().chain(near).collect()
    }
}

/// The words of a vocabulary that the nodes of one file have, each looked up when first needed.
pub(super) struct Occurrences<'v> {
    vocabulary: &'v Vocabulary<'v>,
    /// For each node, an index into `found`.
    of_node: Vec<Option<u32>>,
    known: FxHashMap<u64, u32>,
    found: Vec<Vec<(Word, f32)>>,
}

impl<'v> Occurrences<'v> {
    pub(super) fn new(vocabulary: &'v Vocabulary<'v>, tree: &Tree) -> Self {
        let of_node = vec![None; tree.root().size()];
        Self { vocabulary, of_node, known: FxHashMap::default(), found: Vec::new() }
    }

    pub(super) fn at(&mut self, node: Node<'_>) -> &[(Word, f32)] {
        let index = *self.of_node[node.id().index()].get_or_insert_with(|| {
            let key = if node.kind().is_leaf() { node.hash() } else { node.kind() as u64 };
            *self.known.entry(key).or_insert_with(|| {
                self.found.push(self.vocabulary.resembling(node));
                self.found.len() as u32 - 1
            })
        });
        &self.found[index as usize]
    }
}

/// Whether the label of such a leaf is the author's own word.
pub(super) fn is_spelled(kind: Kind) -> bool {
    matches!(kind, Kind::Name | Kind::Str | Kind::Bytes | Kind::Text)
}

fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_apart = |&byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_';
    text.split(is_apart).filter(|identifier| !identifier.is_empty())
}

/// `HtmlWriter` and `html_writer` both give `html` and `writer`, sorted.
fn parts(label: &str) -> Vec<String> {
    let (mut parts, mut previous) = (Vec::<String>::new(), ' ');
    for c in label.chars().take(MAX_PARTS * 10) {
        if c.is_alphanumeric() {
            match parts.last_mut() {
                Some(part)
                    if previous.is_alphanumeric()
                        && !(previous.is_lowercase() && c.is_uppercase()) =>
                {
                    part.extend(c.to_lowercase());
                }
                _ => parts.push(c.to_lowercase().collect()),
            }
        }
        previous = c;
    }
    parts.truncate(MAX_PARTS);
    parts.sort_unstable();
    parts
}
