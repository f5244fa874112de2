//! Runs a fix's rules over a project, and keeps the sites that are most like the fix's own.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mbhmpi_python::{Edit, Keyword, Kind, Model, Node, NodeId, Site, Source, Tree, hash_bytes};
use mbhmpi_runtime::scan::{File, Finding, Ignores, likeliest_first};
use mbhmpi_runtime::{Matcher, Mutation};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::example::{Example, Versions};
use super::likeness::{Context, Rarity, Word, Words, holder, share, words_of};
use super::mistake::Mistake;
use super::repair::repair;
use super::twin::Twin;
use crate::generalise::compiled;

/// The score that a finding needs. A score is a likeness with the bonuses below, times the share of the
/// fix's mistakes that the site's function has: the more a fix changed, the less likely one edit is the bug.
const GOOD_SCORE: f32 = 0.5;
/// The likeness that a doubtful finding needs, whatever the rest of its score.
const DOUBTFUL_LIKENESS: f32 = 0.2;
/// Likeness counts twice in a namesake of the fixed function, and up to twice in its file. There the
/// bonus falls to a third over so many lines.
const NEAR_LINES: f32 = 100.0;
/// The bonus for a buggy form that only this many functions have.
const RARE_BONUS: f32 = 0.3;
const RARE_FUNCTIONS: usize = 5;
/// The author has just read the function that was fixed, and has left the rest of it alone.
const SAME_FUNCTION_SHARE: f32 = 0.5;
/// A function that shares this much of its words with the fixed one does a like job. A score falls to
/// half in one that shares none.
const LIKE_FUNCTION: f32 = 0.4;
/// New code that takes more than this weight of words from its own place, where a site lacks them, was
/// written for that place alone.
const MAX_FOREIGN_WEIGHT: f32 = 1.0;
/// A larger change is searched for by its first mistakes.
const MAX_MISTAKES: usize = 16;

/// A search for the twins of one fix.
pub struct Search<'e> {
    example: &'e Example,
    mistakes: Vec<Sought<'e>>,
    /// How many different mistakes the fix repaired, and one more if it repaired some twice, as its
    /// author has then looked for twins already.
    size: usize,
    matcher: Matcher,
    rarity: Rarity,
    /// The words of each of the project's files.
    words: Vec<FxHashSet<Word>>,
    /// Whether doubtful findings are wanted too.
    wants_all: bool,
}

struct Sought<'e> {
    mistake: Mistake<'e>,
    context: Context,
    /// The words of its function, and those of its new code.
    function: Words,
    new: Words,
    /// How many functions have its buggy form, in the files that were searched so far.
    functions: AtomicUsize,
}

/// The sites of one file that may be twins.
pub struct Twins {
    file: Arc<File>,
    /// The file's canonical path.
    path: Option<PathBuf>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    mistake: usize,
    /// Where the rule's pattern begins, and the code that it changes.
    anchor: NodeId,
    parent: NodeId,
    slots: Range<usize>,
    likeness: f32,
    nearness: f32,
    /// The share of words that its function has in common with the fixed one.
    kinship: f32,
    /// How many different mistakes of the fix its function has.
    company: usize,
    /// Whether it is in a function that the fix changed.
    is_beside: bool,
}

impl<'e> Search<'e> {
    /// `read` gives the text of each of the project's files, which shows how rare a word is.
    pub fn new<F: Sync>(
        example: &'e Example,
        files: &[F],
        read: impl Fn(&F) -> Vec<u8> + Sync,
        wants_all: bool,
    ) -> Self {
        let (mistakes, others): (Vec<_>, Vec<_>) =
            example.files.iter().map(Mistake::all_of).unzip();
        let mut mistakes: Vec<_> = mistakes.into_iter().flatten().collect();
        let different =
            mistakes.iter().map(|mistake| &mistake.rewrite).collect::<FxHashSet<_>>().len();
        let size =
            different + usize::from(different < mistakes.len()) + others.iter().sum::<usize>();
        mistakes.truncate(MAX_MISTAKES);
        let words: Vec<_> = files.par_iter().map(|file| words_of(&read(file))).collect();
        let rarity = Rarity::of(&words);
        let rule = |mistake: &Mistake<'e>| {
            let names: Vec<_> = mistake.variables.iter().map(|name| name.label()).collect();
            mistake.rule(1, &names, &[], &[])
        };
        let matcher = Matcher::for_fixes(compiled(mistakes.iter().map(rule).collect::<Vec<_>>()));
        let sought = |mistake: Mistake<'e>| Sought {
            context: rarity.context(&mistake.old, mistake.is_gap()),
            function: rarity.names([holder(&mistake.old)]),
            new: rarity.names(mistake.new.iter().copied()),
            mistake,
            functions: AtomicUsize::default(),
        };
        let mistakes = mistakes.into_iter().map(sought).collect();
        Self { example, mistakes, size, matcher, rarity, words, wants_all }
    }

    /// Whether the fix has no edit that could have a twin.
    pub fn is_empty(&self) -> bool {
        self.mistakes.is_empty()
    }

    /// Whether the file with this index has the names that some rule asks for. Most files lack them, and
    /// parsing is most of a search's time.
    pub fn is_worth_parsing(&self, file: usize) -> bool {
        let has_names = |Sought { mistake, .. }: &Sought<'_>| {
            mistake
                .rewrite
                .matched_names()
                .all(|name| words_of(name.as_bytes()).is_subset(&self.words[file]))
        };
        // A file that could not be read has no words, and parsing it says why.
        self.words[file].is_empty() || self.mistakes.iter().any(has_names)
    }

    /// The candidates in one file, which lies at `path`. `None` if none can become a finding, so that its
    /// tree is not kept.
    pub fn twins_in(&self, path: &Path, file: File) -> Option<Twins> {
        let (path, mut candidates) = (path.canonicalize().ok(), Vec::new());
        let is_here = |versions: &Versions| Some(&versions.path) == path.as_ref();
        let fixed = self.example.files.iter().find(|versions| is_here(versions));
        let (new_functions, mut functions) =
            (fixed.map(new_functions).unwrap_or_default(), FxHashSet::default());
        let mistakes = self.mistakes.iter().map(|sought| &sought.mistake);
        let here: Vec<_> = mistakes.filter(|mistake| is_here(mistake.versions)).collect();
        let mut holders = FxHashMap::default();
        self.matcher.matches(file.source.tree(), |found| {
            let index = found.origin.operator;
            let sought @ Sought { mistake, context, functions: count, .. } = &self.mistakes[index];
            let Some(site) = found.change().map(|change| change.changed()) else { return };
            let function = site.parent.function();
            let is_beside =
                here.iter().any(|own| qualified(own.old.parent).eq(qualified(site.parent)));
            let is_the_fix = || {
                let items = site.parent.children().filter(|_| site.slots.is_empty());
                let mut around = site.nodes().chain(items).chain(site.parent.ancestors());
                let is_new = |node: Node<'_>| {
                    here.iter().flat_map(|own| &own.new).any(|new| new.hash() == node.hash())
                };
                mistake.is_gap() || around.any(is_new)
            };
            if !mistake.has_role(&site)
                || function.is_some_and(|function| new_functions.contains(&function.hash()))
                || is_beside && is_the_fix()
            {
                return;
            }
            count.fetch_add(
                usize::from(functions.insert((index, function.map(Node::id)))),
                Ordering::Relaxed,
            );
            let name = function.and_then(Node::defined_name).filter(|&name| name != "__init__");
            let is_namesake = name.is_some()
                && name == mistake.old.parent.function().and_then(Node::defined_name);
            if !(is_namesake || self.wants_all || mistake.has_step(&site)) {
                return;
            }
            let (own, holder) = (self.rarity.context(&site, mistake.is_gap()), holder(&site));
            let likeness = context.likeness(&own);
            let distance = line_of(&site).abs_diff(line_of(&mistake.old)) as f32;
            let nearness = match () {
                () if is_beside => 0.0,
                () if is_namesake => 1.0,
                () if is_here(mistake.versions) => (-distance / NEAR_LINES).exp(),
                () => 0.0,
            };
            let mut candidate = Candidate {
                mistake: index,
                anchor: found.site.first().id(),
                parent: site.parent.id(),
                slots: site.slots,
                likeness,
                is_beside,
                kinship: 1.0,
                company: self.size,
                nearness,
            };
            // A score can only fall as more functions are counted, and as its company is.
            if self.is_good(&candidate) && context.surplus(&sought.new, &own) <= MAX_FOREIGN_WEIGHT
            {
                let words =
                    holders.entry(holder.id()).or_insert_with(|| self.rarity.names([holder]));
                candidate.kinship = share(&sought.function, words);
                candidates.extend(self.is_good(&candidate).then_some(candidate));
            }
        });
        self.count_company(&mut candidates, file.source.tree());
        candidates.retain(|candidate| self.is_good(candidate));
        (!candidates.is_empty()).then(|| Twins { file: Arc::new(file), path, candidates })
    }

    /// Only a site that would be a finding of a fix with one mistake counts.
    fn count_company(&self, candidates: &mut [Candidate], tree: &Tree) {
        let function = |one: &Candidate| tree.node(one.parent).function().map(Node::id);
        let mut mistakes = FxHashMap::<_, FxHashSet<_>>::default();
        for one in candidates.iter().filter(|one| !one.is_beside && self.score(one) >= GOOD_SCORE) {
            let rewrite = &self.mistakes[one.mistake].mistake.rewrite;
            mistakes.entry(function(one)).or_default().insert(rewrite);
        }
        for one in candidates {
            let own = function(one).and_then(|function| mistakes.get(&Some(function)));
            one.company = own.map_or(1, FxHashSet::len);
        }
    }

    fn score(&self, candidate: &Candidate) -> f32 {
        let Sought { mistake, functions, .. } = &self.mistakes[candidate.mistake];
        // Code that is only lacking has no form, and few places have room for it only by chance.
        let has_form = !mistake.is_gap() || mistake.new.is_empty();
        let rarity = if has_form && functions.load(Ordering::Relaxed) <= RARE_FUNCTIONS {
            RARE_BONUS
        } else {
            0.0
        };
        let share = match candidate.is_beside {
            true => SAME_FUNCTION_SHARE,
            false => (1.0 + (candidate.kinship / LIKE_FUNCTION).min(1.0)) / 2.0,
        };
        let part = candidate.company as f32 / self.size as f32;
        part * share * (candidate.likeness * (1.0 + candidate.nearness) + rarity)
    }

    fn is_good(&self, candidate: &Candidate) -> bool {
        self.score(candidate) >= GOOD_SCORE
            || self.wants_all && candidate.likeness >= DOUBTFUL_LIKENESS
    }

    /// The findings, likeliest first.
    pub fn findings(&self, twins: &[Twins]) -> Vec<Twin> {
        let mut findings: Vec<_> =
            twins.par_iter().flat_map_iter(|file| self.findings_in(file)).collect();
        likeliest_first(&mut findings);
        findings
            .into_par_iter()
            .filter_map(|finding| Twin::of(finding.with_comments(), self.example))
            .collect()
    }

    fn findings_in(&self, Twins { file, path, candidates }: &Twins) -> Vec<Finding> {
        let tree = file.source.tree();
        let (model, ignores) = (Model::of(tree), Ignores::of(tree));
        let mut good: Vec<_> =
            candidates.iter().filter(|candidate| self.is_good(candidate)).collect();
        good.sort_by(|a, b| self.score(b).total_cmp(&self.score(a)));
        let (mut taken, mut ids, mut findings) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for candidate in good {
            let mistake = &self.mistakes[candidate.mistake].mistake;
            let site = Site { parent: tree.node(candidate.parent), slots: candidate.slots.clone() };
            // A line has one finding, and a function lacks a statement once, however many gaps it has.
            let owner = match site.parent.kind().holds_lines() {
                true if site.slots.is_empty() => site.parent.function().unwrap_or(site.parent),
                _ => site.first().line(),
            };
            let is_own_file = Some(&mistake.versions.path) == path.as_ref();
            let edit = (!taken.contains(&owner.id()))
                .then(|| repair(mistake, &site, candidate.anchor, &model, is_own_file));
            let Some(edit) = edit.flatten().filter(|edit| file.source.encode(&edit.text).is_some())
            else {
                continue;
            };
            taken.insert(owner.id());
            let finding = self.describe(file, &site, edit, self.score(candidate), &mut ids);
            let node =
                site.parent.try_child(site.slots.start).or(site.parent.children().next_back());
            findings.extend(
                (!ignores.cover(node.unwrap_or(site.parent), &finding.fix.operator))
                    .then_some(finding),
            );
        }
        findings
    }

    fn describe(
        &self,
        file: &Arc<File>,
        site: &Site<'_>,
        edit: Edit,
        score: f32,
        ids: &mut FxHashSet<u64>,
    ) -> Finding {
        let (File { name, source }, Example { id: commit, title, .. }) = (&**file, self.example);
        // Like that of a mutant, the id survives edits elsewhere in the file.
        let names = qualified(site.parent).chain([&**name, &**commit]);
        let code = site.parent.try_child(site.slots.start).unwrap_or(site.parent).hash();
        let mut id = names.fold(code, |hash, name| hash_bytes(hash, name.as_bytes())) >> 16;
        while !ids.insert(id) {
            id = hash_bytes(id, b"again") >> 16;
        }
        let keyword = site.parent.ancestors().find_map(|node| Keyword::of(node.kind()));
        let fix = Mutation {
            id: format!("{id:012x}"),
            file: name.clone(),
            line: 0,
            column: 0,
            start: source.byte_offset(edit.range.start),
            end: source.byte_offset(edit.range.end),
            original: source.text()[edit.range.clone()].to_owned(),
            replacement: edit.text,
            operator: format!("like.{commit}"),
            rule: "like".to_owned(),
            keyword: keyword.unwrap_or(Keyword::Module).to_string(),
            weight: (f64::from(score / (2.0 + RARE_BONUS)) * 100.0).round() / 100.0,
            range: edit.range,
        };
        Finding {
            doc: Some(format!("Still has what {commit} fixed: {title}")),
            ask: Some("Does this place need the same fix?".to_owned()),
            ..Finding::new(file, fix, place(site))
        }
    }
}

/// The names of the definitions around `node`, the innermost first.
fn qualified(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.ancestors().filter_map(Node::defined_name)
}

fn line_of(site: &Site<'_>) -> usize {
    site.parent.tree().position(place(site).start).line
}

/// The hashes of the functions that the fix added. Such a one often wraps the buggy call on purpose.
fn new_functions(Versions { buggy, fixed, .. }: &Versions) -> Vec<u64> {
    fn functions(source: &Source) -> impl Iterator<Item = Node<'_>> {
        source.tree().root().descendants().filter(|node| node.kind() == Kind::Def)
    }
    let old: FxHashSet<_> = functions(buggy).map(Node::defined_name).collect();
    functions(fixed)
        .filter(|function| !old.contains(&function.defined_name()))
        .map(Node::hash)
        .collect()
}

/// Where to point for an edit: at the code that it replaces, or at the gap that it fills.
fn place(site: &Site<'_>) -> Range<usize> {
    let Site { parent, slots } = site;
    match site.nodes().next_back() {
        Some(last) => site.first().range().start..last.range().end,
        None => {
            let next = parent.try_child(slots.start).map(|next| next.range().start);
            let previous = || Some(parent.try_child(slots.start.checked_sub(1)?)?.range().end);
            let at = match parent.kind().holds_lines() {
                true => next.or_else(previous),
                false => previous().or(next),
            };
            let at = at.unwrap_or(parent.range().start);
            at..at
        }
    }
}
