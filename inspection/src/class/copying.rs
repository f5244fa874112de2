//! Tells when a hand-in was made from another student's mutant.
//!
//! Against one's own key, a classmate's untouched mutant looks well repaired, since it is clean
//! wherever one's own faults were. What gives it away is that it holds the classmate's faults.

use mbhmpi_python::{Source, Tree};
use rustc_hash::FxHashMap;

use crate::FileKey;
use crate::outline::{Outline, mix};

/// How many more or fewer times than the clean file a text has each of its lines.
type Difference = FxHashMap<u64, i32>;

/// Another student's faults in a hand-in.
pub(super) struct CopiedFrom {
    pub(super) student: usize,
    pub(super) held: usize,
    pub(super) planted: usize,
    /// One or two of the faults could be the student's own mistakes, but not most of them.
    pub(super) is_certain: bool,
}

pub(super) struct CopyDetector<'k> {
    keys: Vec<&'k FileKey>,
    /// For each student, what each of their faults does to the lines.
    faults: Vec<Vec<Difference>>,
}

impl<'k> CopyDetector<'k> {
    pub(super) fn new(keys: Vec<&'k FileKey>) -> Self {
        // Students share most of their faults with some classmate.
        let mut known = FxHashMap::default();
        let mut faults_of = |key: &&'k FileKey| {
            let fault = |(index, fault): (usize, &'k crate::Planted)| {
                let identity = (
                    key.clean().tree().root().hash(),
                    fault.mutation.start,
                    &fault.mutation.original,
                    &fault.mutation.replacement,
                );
                let made =
                    || difference(key.clean().tree(), &key.with_faults(|other| other == index));
                known.entry(identity).or_insert_with(made).clone()
            };
            key.faults().iter().enumerate().map(fault).collect()
        };
        Self { faults: keys.iter().map(&mut faults_of).collect(), keys }
    }

    /// The classmate whose mutant explains the hand-in better than the student's own does.
    pub(super) fn of(&self, student: usize, hand_in: &Source) -> Option<CopiedFrom> {
        let is_mutant =
            |key: &FileKey| key.mutant().tree().root().hash() == hand_in.tree().root().hash();
        if is_mutant(self.keys[student]) {
            return None;
        }
        let written = difference(self.keys[student].clean().tree(), hand_in.tree());
        let is_held = |fault: &&Difference| {
            let shows = |(line, change): (&u64, &i32)| {
                written.get(line).is_some_and(|written| written * change > 0)
            };
            !fault.is_empty() && fault.iter().all(shows)
        };
        let own = &self.faults[student];
        let copied_from = |(other, faults): (usize, &Vec<Difference>)| {
            // A wrong repair of one's own fault can be a classmate's fault at the same place.
            let is_apart = |fault: &&Difference| {
                own.iter().all(|own| own.keys().all(|line| !fault.contains_key(line)))
            };
            let foreign: Vec<_> = faults.iter().filter(is_apart).collect();
            let held = foreign.iter().copied().filter(is_held).count();
            let own_held =
                own.iter().filter(|fault| !faults.contains(fault)).filter(is_held).count();
            let is_untouched = is_mutant(self.keys[other]);
            (is_untouched || held > own_held).then(|| CopiedFrom {
                student: other,
                held: if is_untouched {
                    faults.len()
                } else {
                    faults.iter().filter(is_held).count()
                },
                planted: faults.len(),
                is_certain: is_untouched || held > 2 && 2 * held > foreign.len(),
            })
        };
        let copies = self.faults.iter().enumerate().filter_map(copied_from);
        copies.max_by_key(|copy| (copy.is_certain, copy.held))
    }
}

fn difference(clean: &Tree, other: &Tree) -> Difference {
    let mut counts = Difference::default();
    for (tree, step) in [(clean, -1), (other, 1)] {
        let outline = Outline::of(tree);
        for line in outline.root().lines() {
            let function = line.function().map_or(0, |function| function.syntax().name().hash());
            *counts.entry(mix(function, line.hash())).or_default() += step;
        }
    }
    counts.retain(|_, count| *count != 0);
    counts
}
