//! How many real bugs a pack re-creates from their fixed code, and at what rank.

use std::collections::BTreeMap;

use mbhmpi_python::{Kind, Source, Tree};
use mbhmpi_runtime::{Matcher, Mutant};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::corpus::Origin;
use crate::diff;
use crate::evidence::Evidence;
use crate::record::Record;
use crate::revision::{EditedLines, Revision, fingerprint, statements_changed};
use crate::tally::Tally;

/// The numbers of mutants a function at which recall is reported.
const LIMITS: [usize; 4] = [1, 5, 10, 30];

/// A larger bug takes up to this many changed statements of one function to repair.
const MAX_STATEMENTS: usize = 5;

/// Holds a pack against the bugs among some fixes: the small ones, which one changed statement
/// repaired, and apart from those the larger ones.
pub struct Evaluator<'m> {
    matcher: &'m Matcher,
    tally: Tally,
    fingerprints: FxHashSet<u64>,
    small: Scores,
    larger: Scores,
}

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub bugs: usize,
    /// At each limit, and last with none.
    pub recall: Vec<Recall>,
    /// The operators that made a mutant, the most successful first.
    pub operators: Vec<OperatorRecall>,
    /// The bugs that no mutant re-creates.
    pub missed: Vec<Evidence>,
    /// Here `too_large` counts the fixes that changed more than one statement.
    pub skipped: Tally,
    pub larger: LargerBugs,
}

/// The recall of the bugs that two to five changed statements of one function repaired.
#[derive(Clone, Debug, Serialize)]
pub struct LargerBugs {
    pub bugs: usize,
    pub recall: Vec<Recall>,
    pub missed: Vec<Evidence>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recall {
    pub limit: Option<usize>,
    pub recreated: usize,
    /// `recreated` as a share of the bugs.
    pub recall: f64,
    pub mutants_per_function: f64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct OperatorRecall {
    pub name: String,
    pub mutants: usize,
    pub recreated: usize,
    /// The bugs that it re-created among their function's best 10 mutants.
    pub recreated_at_10: usize,
}

/// One bug, against the mutants of its function.
struct Trial {
    repository: String,
    fingerprint: u64,
    is_larger: bool,
    /// The operator of each mutant, by falling weight.
    operators: Vec<String>,
    /// The index of the first mutant that is the bug.
    rank: Option<usize>,
    /// The fix, if no mutant is the bug.
    evidence: Option<Evidence>,
}

impl<'m> Evaluator<'m> {
    pub fn new(matcher: &'m Matcher) -> Self {
        Self {
            matcher,
            tally: Tally::default(),
            fingerprints: FxHashSet::default(),
            small: Scores::default(),
            larger: Scores::default(),
        }
    }

    pub fn add(&mut self, records: &[Record]) {
        for change in records.iter().map(|record| &record.change) {
            // With a file that does not parse, nobody knows how large the fix was.
            self.tally += change.tally(Some(if change.unread() == 0 { 1 } else { u32::MAX }));
        }
        let trials = records.par_iter().filter_map(|record| trial(record, self.matcher));
        for trial in trials.collect::<Vec<_>>() {
            match (self.fingerprints.insert(trial.fingerprint), trial.is_larger) {
                (true, false) => self.small.add(trial),
                (true, true) => self.larger.add(trial),
                (false, is_larger) => self.tally.repeated += usize::from(!is_larger),
            }
        }
    }

    pub fn finish(self) -> Evaluation {
        let Self { small, larger, tally, .. } = self;
        Evaluation {
            bugs: small.ranks.len(),
            recall: small.recall(),
            operators: small.by_operator(),
            missed: small.missed(),
            skipped: tally,
            larger: LargerBugs {
                bugs: larger.ranks.len(),
                recall: larger.recall(),
                missed: larger.missed(),
            },
        }
    }
}

/// What is kept of the trials.
#[derive(Default)]
struct Scores {
    /// For each bug, its rank and the number of mutants.
    ranks: Vec<(Option<usize>, usize)>,
    operators: BTreeMap<String, OperatorRecall>,
    /// Each missed bug, with its repository.
    missed: Vec<(String, Evidence)>,
}

impl Scores {
    fn add(&mut self, trial: Trial) {
        self.ranks.push((trial.rank, trial.operators.len()));
        for (rank, name) in trial.operators.into_iter().enumerate() {
            let (operator, is_bug) =
                (self.operators.entry(name).or_default(), trial.rank == Some(rank));
            operator.mutants += 1;
            operator.recreated += usize::from(is_bug);
            operator.recreated_at_10 += usize::from(is_bug && rank < 10);
        }
        self.missed.extend(trial.evidence.map(|evidence| (trial.repository, evidence)));
    }

    fn recall(&self) -> Vec<Recall> {
        let per_bug = |count: usize| count as f64 / self.ranks.len().max(1) as f64;
        let recall = |limit: Option<usize>| {
            let most = limit.unwrap_or(usize::MAX);
            let ranks = self.ranks.iter().filter_map(|&(rank, _)| rank);
            let recreated = ranks.filter(|&rank| rank < most).count();
            let mutants = self.ranks.iter().map(|&(_, mutants)| mutants.min(most)).sum();
            Recall {
                limit,
                recreated,
                recall: per_bug(recreated),
                mutants_per_function: per_bug(mutants),
            }
        };
        LIMITS.into_iter().map(Some).chain([None]).map(recall).collect()
    }

    fn by_operator(&self) -> Vec<OperatorRecall> {
        let named = |(name, operator): (&String, &OperatorRecall)| OperatorRecall {
            name: name.clone(),
            ..*operator
        };
        let mut operators: Vec<_> = self.operators.iter().map(named).collect();
        operators.sort_by_key(|operator| (std::cmp::Reverse(operator.recreated), operator.mutants));
        operators
    }

    fn missed(mut self) -> Vec<Evidence> {
        self.missed.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.missed.into_iter().map(|(_, evidence)| evidence).collect()
    }
}

fn trial(record: &Record, matcher: &Matcher) -> Option<Trial> {
    let change = &record.change;
    (change.unread() == 0 && change.statements as usize <= MAX_STATEMENTS).then_some(())?;
    let files = record.unmasked_files();
    let revisions = Revision::all_of(&files, &mut Tally::default());
    let edits: Vec<_> = revisions.iter().map(Revision::edits).collect();
    let statements: usize = edits.iter().map(|edits| statements_changed(edits)).sum();
    let (revision, own) = revisions.iter().zip(&edits).find(|(_, own)| !own.is_empty())?;
    let (edit, source) = (&own[0], revision.fixed);
    let is_in_one_function = edit.unit.fixed.kind() == Kind::Def
        && edits.iter().flatten().all(|other| other.unit == edit.unit);
    (statements == 1 || statements <= MAX_STATEMENTS && is_in_one_function).then_some(())?;
    let function_of = |mutant: &Mutant| {
        let node = source.tree().node(mutant.node);
        node.ancestors()
            .filter(|holder| holder.kind() == Kind::Def)
            .last()
            .unwrap_or(source.tree().root())
    };
    let mut mutants = matcher.mutants(revision.path, source, None).mutants;
    mutants.retain(|mutant| function_of(mutant) == edit.unit.fixed);
    // The order in which `--limit-per-function` keeps them.
    mutants.sort_by(|a, b| {
        b.mutation.weight.total_cmp(&a.mutation.weight).then_with(|| {
            (&a.mutation.operator, a.node, a.origin).cmp(&(&b.mutation.operator, b.node, b.origin))
        })
    });
    let sites =
        own.iter().map(|edit| edit.site().statement().unwrap_or(source.tree().root()).range());
    let is_near = |mutant: &Mutant| {
        sites.clone().all(|site| {
            mutant.mutation.range.start <= site.end && site.start <= mutant.mutation.range.end
        })
    };
    let rank = mutants.iter().position(|mutant| {
        mutant.result == revision.buggy.tree().root().hash()
            || is_near(mutant) && is_bug(mutant, source, revision.buggy)
    });
    let (fingerprint, evidence) = masked_edit(record)?;
    Some(Trial {
        repository: record.repository.clone(),
        fingerprint: fingerprint ^ u64::from(statements > 1),
        is_larger: statements > 1,
        operators: mutants.into_iter().map(|mutant| mutant.mutation.operator).collect(),
        rank,
        evidence: rank.is_none().then_some(evidence),
    })
}

/// The fix as it may be shown, and a fingerprint that its copy in a masked extract has too.
fn masked_edit(record: &Record) -> Option<(u64, Evidence)> {
    let files = record.files();
    Revision::all_of(&files, &mut Tally::default()).iter().find_map(|revision| {
        let edits = revision.edits();
        let (unit, lines) = (edits.first()?.unit, EditedLines::of(&edits));
        let (buggy, fixed) = (unit.buggy.text(), unit.fixed.text());
        let evidence = Evidence::new(&Origin::of(record), revision.path, buggy, fixed, &lines);
        Some((fingerprint(&edits[0]), evidence))
    })
}

/// Whether the mutant is the buggy code, but for docstrings, annotations and the like.
fn is_bug(mutant: &Mutant, fixed: &Source, buggy: &Source) -> bool {
    let mut text = fixed.text().to_owned();
    text.replace_range(mutant.mutation.range.clone(), &mutant.mutation.replacement);
    Tree::parse(&text).is_ok_and(|tree| diff::edits(tree.root(), buggy.tree().root()).is_empty())
}
