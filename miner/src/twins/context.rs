//! How much the code around a site is like the code around a lesson's edit.

use mbhmpi_python::{Field, Kind, Node, Site};

use super::lesson::Lesson;
use super::words::{Counts, Occurrences, Vocabulary, Word, is_spelled};

/// The nearness of the words that say what the code at a site is: the function that is called or
/// takes it, the keyword or key that it is the value of.
const KEY: f32 = 1.0;
const INSIDE: f32 = 0.6;
const ON_LINE: f32 = 0.5;
/// Each step up from the site, within its line, leaves this much nearness.
const DECAY: f32 = 0.8;
/// For the statements before and after the site's, the nearest first.
const NEIGHBOURS: [f32; 2] = [0.12, 0.05];
/// The same where the site is a gap, and has nothing but its neighbours.
const NEIGHBOURS_OF_GAP: [f32; 2] = [0.6, 0.2];
const CLAUSE: f32 = 0.15;
const FUNCTION: f32 = 0.2;
/// What is left of a variable's weight, since a twin is free to use another name.
const VARIABLE: f32 = 0.5;
/// What a variable counts for under another name, where all the other words of its zone are there.
const RENAMED: f32 = 0.7;
/// What a word counts for that is on the other side of the site, or nearer or further.
const OTHER_ZONE: f32 = 0.5;
/// The weight that no site can match, so that a few common words never make a high score.
const DOUBT: f32 = 0.25;
/// The share of the key words' weight without which a site is other code.
const MIN_KEY_SHARE: f32 = 0.3;
/// The weight of having what the edit takes away, beyond that of its words.
const FORM: f32 = 0.15;
/// The most that a site loses for being larger or smaller than the edit's.
const OTHER_SIZE: f32 = 0.2;
/// The score that a site needs, less a part for the rarest word that it is sure to have.
const GOOD_SCORE: f32 = 0.62;
const RARITY_DISCOUNT: f32 = 0.3;
/// What a word that a file lacks is hoped to count for there, by a similar one.
const SIMILAR_WORD: f32 = 0.25;
/// A longer line is told by its beginning, which keeps the cost linear.
const MAX_VISITED: usize = 60;
const MAX_STEPS_UP: usize = 8;

/// Where a word is, seen from a site.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Key,
    Line,
    Before,
    After,
    Above,
}

const ZONES: usize = 5;

/// The words around a lesson's edit.
pub(super) struct Context {
    features: Vec<Feature>,
    /// What a site has earned by having the code that the edit takes away.
    form: f32,
    size: usize,
    /// The key words, and those that the edit takes away.
    required: Vec<Word>,
    /// The names that the edit takes away, which every site has.
    removed_names: Vec<Word>,
}

struct Feature {
    word: Word,
    zone: Zone,
    nearness: f32,
    factor: f32,
    is_key: bool,
    is_variable: bool,
    /// A name or a string that is no variable.
    is_term: bool,
}

/// How near each word is to the site that is being scored. It is reused from site to site.
pub(super) struct Profile(Vec<[f32; ZONES]>);

impl Profile {
    pub(super) fn new(vocabulary: &Vocabulary<'_>) -> Self {
        Self(vec![[0.0; ZONES]; vocabulary.len()])
    }
}

impl Context {
    pub(super) fn of<'e>(lesson: &Lesson<'e>, vocabulary: &mut Vocabulary<'e>) -> Self {
        let mut features: Vec<Feature> = Vec::new();
        let mut add = |node: Node<'e>, zone, nearness: f32| {
            let (word, is_variable) = (vocabulary.add(node), lesson.is_variable(node));
            // A variable that the fix is about matters as much as any other name.
            let is_used = lesson.added().any(|added| added.hash() == node.hash());
            let factor = if is_variable && !is_used && nearness < KEY { VARIABLE } else { 1.0 };
            let is_term = is_spelled(node.kind()) && !is_variable;
            let is_key = is_term && nearness >= KEY;
            let feature = Feature { word, zone, nearness, factor, is_key, is_variable, is_term };
            match features.iter_mut().find(|it| (it.word, it.zone) == (word, zone)) {
                Some(known) if known.nearness < nearness => *known = feature,
                Some(_) => {}
                None => features.push(feature),
            }
        };
        visit_line(&lesson.old, &mut add);
        visit_surroundings(&lesson.old, &mut add);
        let removed =
            lesson.removed().filter(|&it| is_spelled(it.kind()) && !lesson.is_variable(it));
        let removed = Vec::from_iter(removed);
        let names = removed.iter().filter(|it| it.kind() == Kind::Name && it.label().is_ascii());
        let removed_names = names.map(|&node| vocabulary.add(node)).collect();
        let keys = features.iter().filter(|feature| feature.is_key).map(|feature| feature.word);
        let required = removed.into_iter().map(|node| vocabulary.add(node)).chain(keys).collect();
        Self {
            features,
            required,
            removed_names,
            form: if lesson.takes_away() { FORM } else { 0.0 },
            size: size(&lesson.old),
        }
    }

    /// The score from which a site is worth showing. A call of a rare function needs little else,
    /// while any value can be wrapped, and a statement may be lacking anywhere.
    pub(super) fn good_score(&self, vocabulary: &Vocabulary<'_>) -> f32 {
        let rarest = self.required.iter().map(|&word| vocabulary.weight(word)).fold(0.0, f32::max);
        GOOD_SCORE - RARITY_DISCOUNT * rarest
    }

    /// Whether a file with these counts has all the names that the edit takes away.
    pub(super) fn may_fit(&self, vocabulary: &Vocabulary<'_>, counts: &Counts<'_>) -> bool {
        self.removed_names.iter().all(|&word| vocabulary.occurs(word, counts))
    }

    /// The likeness of a site that had all of its file's words in the right places.
    pub(super) fn best_likeness(&self, vocabulary: &Vocabulary<'_>, counts: &Counts<'_>) -> f32 {
        let (mut shared, mut all) = (0.0, 0.0);
        for feature in &self.features {
            let weight = vocabulary.weight(feature.word) * feature.factor * feature.nearness;
            let share = match feature {
                Feature { is_term: false, is_variable: false, .. } => 1.0,
                _ if vocabulary.occurs(feature.word, counts) => 1.0,
                Feature { is_variable: true, .. } => RENAMED,
                _ => SIMILAR_WORD,
            };
            (shared, all) = (shared + share * weight, all + weight);
        }
        (shared + self.form) / (all + self.form + DOUBT)
    }

    /// From 0 to 1: the share of this context's weight that the site has too.
    pub(super) fn likeness(
        &self,
        site: &Site<'_>,
        vocabulary: &Vocabulary<'_>,
        occurrences: &mut Occurrences<'_>,
        Profile(profile): &mut Profile,
    ) -> f32 {
        self.features.iter().for_each(|feature| profile[feature.word] = [0.0; ZONES]);
        let mut note = |profile: &mut [[f32; ZONES]], node, zone: Zone, nearness: f32| {
            for &(word, resemblance) in occurrences.at(node) {
                let known = &mut profile[word][zone as usize];
                *known = known.max(nearness * resemblance);
            }
        };
        visit_line(site, &mut |node, zone, nearness| note(profile, node, zone, nearness));
        let keys = self.features.iter().filter(|feature| feature.is_key);
        let weighed =
            keys.map(|key| (vocabulary.weight(key.word), profile[key.word][Zone::Key as usize]));
        if weighed.map(|(weight, found)| weight * (found - MIN_KEY_SHARE)).sum::<f32>() < 0.0 {
            return 0.0;
        }
        visit_surroundings(site, &mut |node, zone, nearness| note(profile, node, zone, nearness));
        let (shared, all) = shared_weight(&self.features, vocabulary, profile);
        let (own, other) = (self.size as f32, size(site) as f32);
        let proportion = 1.0 - OTHER_SIZE * (own - other).abs() / own.max(other);
        proportion * (shared + self.form) / (all + self.form + DOUBT)
    }
}

/// The nodes of the smallest piece of code that holds the site and is more than a leaf.
fn size(site: &Site<'_>) -> usize {
    match site.nodes().map(Node::size).sum() {
        0 | 1 if site.parent.kind().holds_lines() || site.parent.get(Field::Body).is_some() => 1,
        0 | 1 => site.parent.size(),
        size => size,
    }
}

/// The weight of `features` that the profile has too, and their whole weight.
fn shared_weight(
    features: &[Feature],
    vocabulary: &Vocabulary<'_>,
    profile: &[[f32; ZONES]],
) -> (f32, f32) {
    let (mut shared, mut all) = (0.0, 0.0);
    // For each zone: the shared and the whole weight of its terms, and what its variables lack.
    let mut zones = [[0.0; 3]; ZONES];
    for feature in features {
        let (nearness, weight) =
            (profile[feature.word], vocabulary.weight(feature.word) * feature.factor);
        let anywhere = nearness.into_iter().fold(0.0, f32::max).min(feature.nearness);
        let found =
            nearness[feature.zone as usize].min(feature.nearness).max(OTHER_ZONE * anywhere);
        let (found, whole) = (weight * found, weight * feature.nearness);
        (shared, all) = (shared + found, all + whole);
        let [terms_shared, terms, lacking] = &mut zones[feature.zone as usize];
        if feature.is_term {
            (*terms_shared, *terms) = (*terms_shared + found, *terms + whole);
        } else if feature.is_variable {
            *lacking += whole - found;
        }
    }
    let renamed =
        zones.map(|[shared, terms, lacking]| lacking * (shared / (terms + DOUBT / 2.0)).powi(2));
    (shared + RENAMED * renamed.iter().sum::<f32>(), all)
}

type Visitor<'v, 't> = &'v mut dyn FnMut(Node<'t>, Zone, f32);

/// Visits the site and the rest of its line.
fn visit_line<'t>(site: &Site<'t>, visit: Visitor<'_, 't>) {
    for node in site.nodes() {
        visit_code(node, Zone::Line, INSIDE, visit);
        head(node).into_iter().for_each(|name| visit(name, Zone::Key, KEY));
    }
    if site.parent.kind().holds_lines() {
        return;
    }
    let holders = site.parent.ancestors().take_while(|node| !node.kind().holds_lines());
    let (mut below, mut nearness, mut has_key) = (site.slots.clone(), ON_LINE, false);
    for holder in holders.take(MAX_STEPS_UP) {
        visit(holder, Zone::Line, nearness);
        let nearby = below.start.saturating_sub(MAX_STEPS_UP)..below.end + MAX_STEPS_UP;
        let others =
            nearby.filter(|slot| !below.contains(slot)).filter_map(|slot| holder.try_child(slot));
        others.for_each(|other| visit_code(other, Zone::Line, nearness, visit));
        // What takes a call's result says less than the call itself.
        let is_call = site.nodes().any(|node| node.kind() == Kind::Call);
        if let Some(name) = key(holder).filter(|_| {
            !has_key && !is_call && site.parent.ancestors().take(2).any(|it| it == holder)
        }) {
            visit(name, Zone::Key, KEY);
            has_key = true;
        }
        nearness *= if holder.kind().is_list() { 1.0 } else { DECAY };
        below = holder.slot()..holder.slot() + 1;
    }
}

/// Visits the statements next to the site's line, the clause above it and the function's name.
fn visit_surroundings<'t>(site: &Site<'t>, visit: Visitor<'_, 't>) {
    let is_lines = site.parent.kind().holds_lines();
    let statement = site.parent.statement().and_then(Site::of).filter(|_| !is_lines);
    let Site { parent: block, slots } = statement.unwrap_or(site.clone());
    let nearness = if is_lines && slots.is_empty() { NEIGHBOURS_OF_GAP } else { NEIGHBOURS };
    let clause = block.line();
    for (distance, nearness) in nearness.into_iter().enumerate() {
        match slots.start.checked_sub(distance + 1).and_then(|slot| block.try_child(slot)) {
            Some(before) if !before.is_frozen() => {
                visit_code(before, Zone::Before, nearness, visit)
            }
            _ if distance == 0 && block.kind() == Kind::Block => {
                visit_code(clause, Zone::Before, nearness, visit);
                // Being first in its block is a feature of the site.
                visit(block, Zone::Before, nearness);
            }
            _ => {}
        }
        match block.try_child(slots.end + distance) {
            Some(after) => visit_code(after, Zone::After, nearness, visit),
            None if distance == 0 => visit(block, Zone::After, nearness),
            None => {}
        }
    }
    let function = block.function();
    if clause.kind() != Kind::Module && Some(clause) != function {
        visit_code(clause, Zone::Above, CLAUSE, visit);
    }
    function.into_iter().for_each(|function| visit(function.name(), Zone::Above, FUNCTION));
}

/// Visits a node and what is below it. The statements in its blocks count for half.
fn visit_code<'t>(node: Node<'t>, zone: Zone, nearness: f32, visit: Visitor<'_, 't>) {
    let is_header =
        zone == Zone::Above || !node.kind().holds_lines() && node.get(Field::Body).is_some();
    if node.kind() == Kind::Block {
        return;
    }
    let own_line =
        node.get(Field::FirstClause).filter(|_| node.kind().holds_lines()).unwrap_or(node).line();
    let is_body = |part: Node<'_>| is_header && part.kind() == Kind::Block;
    let parts = node.walk(|part| !is_body(part) && !part.is_frozen());
    for part in parts.take(MAX_VISITED) {
        if !part.is_absent() && !part.is_frozen() && !part.kind().is_list() {
            visit(part, zone, if part.line() == own_line { nearness } else { nearness / 2.0 });
        }
    }
}

/// The leaf by which a reader would name this code.
fn head(node: Node<'_>) -> Option<Node<'_>> {
    let inner = |node: &Node<'_>| match node.kind() {
        Kind::Call => Some(Field::Callee),
        Kind::Attribute | Kind::Keyword => Some(Field::Name),
        Kind::Pair => Some(Field::Key),
        Kind::Expression | Kind::Await => Some(Field::Value),
        _ => None,
    };
    let last = std::iter::successors(Some(node), |node| node.get(inner(node)?)).last();
    last.filter(|node| node.kind().is_leaf() && !node.is_absent())
}

/// The name that says what the parts of `holder` are for.
fn key(holder: Node<'_>) -> Option<Node<'_>> {
    match holder.kind() {
        Kind::Call | Kind::Attribute | Kind::Keyword | Kind::Pair => head(holder),
        Kind::Def => Some(holder.name()),
        _ => None,
    }
}
