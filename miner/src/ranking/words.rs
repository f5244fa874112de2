//! Makes contexts of the words that a hole's code has more often, or less, where it is the bug.
//!
//! Among thousands of words, some stand out by chance or as the habit of one project. So the
//! projects are dealt into folds, and the rows of each fold are marked by the words that the other
//! folds choose. The factor that is then fitted says how well such words do in a new project.

use mbhmpi_runtime::program::{Condition, Subject, Test};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::factors::Factors;
use super::hits::Hits;
use super::survey::{Function, Row};
use crate::placeholder;
use crate::writing::numbered;

const FOLDS: usize = 8;
/// A word must occur in this many folds, and so in as many projects.
const MIN_FOLDS: usize = 4;
/// A family with fewer hits has too few for any word.
const MIN_HITS: f32 = 20.0;
/// How many made-up hits draw a word's ratio toward 1.
const PRIOR: f32 = 3.0;
/// How far that ratio must be from 1, and how much it must raise the log-likelihood.
const MIN_RATIO: f32 = 1.25;
const MIN_GAIN: f32 = 0.7;
/// More would not fit on a line or two.
const MAX_WORDS: usize = 14;

type Counts<'t> = Vec<(&'t str, [Hits; FOLDS])>;

pub(super) fn add_contexts(factors: &mut Factors, functions: &[Function]) {
    if factors.all.seen < MIN_HITS {
        return;
    }
    let fold = |row: &Row| functions[row.function].repository % FOLDS;
    for hole in 0..factors.rows[0].spans.len() {
        let words = |row: &Row| {
            let span = &row.spans[hole];
            words_of(&functions[row.function].text[span.start as usize..span.end as usize])
        };
        let words: Vec<_> = factors.rows.iter().map(words).collect();
        let (mut counts, level) =
            (FxHashMap::<_, [Hits; FOLDS]>::default(), factors.all.ratio(1e-6));
        for (index, (row, words)) in factors.rows.iter().zip(&words).enumerate() {
            for &word in words {
                counts.entry(word).or_default()[fold(row)] += factors.hits(index).scaled(level);
            }
        }
        let is_spread =
            |folds: &[Hits]| folds.iter().filter(|hits| hits.expected > 0.0).count() >= MIN_FOLDS;
        let counts: Counts<'_> = counts.into_iter().filter(|(_, folds)| is_spread(folds)).collect();
        for is_raising in [true, false] {
            let by_fold: [_; FOLDS] =
                std::array::from_fn(|fold| telling(&counts, Some(fold), is_raising));
            let rows = factors.rows.iter().zip(&words).zip(0..).filter(|((row, words), _)| {
                by_fold[fold(row)].iter().any(|word| words.binary_search(word).is_ok())
            });
            let (rows, all) =
                (rows.map(|(_, index)| index).collect(), telling(&counts, None, is_raising));
            if !all.is_empty() {
                let test = Test::Search(format!(r"\b({})\b", all.join("|")));
                let condition = Condition::Test(Subject::Hole(numbered(hole)), test);
                factors.add(Context { condition, topic: None }, rows);
            }
        }
    }
}

/// The words that most raise or lower the odds outside one fold, in alphabetical order.
fn telling<'t>(counts: &Counts<'t>, left_out: Option<usize>, is_raising: bool) -> Vec<&'t str> {
    let gains = counts.iter().filter_map(|(word, folds)| {
        let mut hits = Hits::default();
        (0..FOLDS).filter(|&fold| Some(fold) != left_out).for_each(|fold| hits += folds[fold]);
        let lead = if is_raising { hits.ratio(PRIOR) } else { hits.ratio(PRIOR).recip() };
        (lead >= MIN_RATIO && hits.gain(PRIOR) >= MIN_GAIN).then(|| (*word, hits.gain(PRIOR)))
    });
    let mut gains: Vec<_> = gains.into_iter().collect();
    gains.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    let mut words: Vec<_> = gains.into_iter().take(MAX_WORDS).map(|(word, _)| word).collect();
    words.sort_unstable();
    words
}

/// The words outside placeholders, as `\b` tells them apart: sorted, and each once.
fn words_of(code: &str) -> Vec<&str> {
    let words = placeholder::text_around(code)
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut words: Vec<_> = words.filter(|word| !word.is_empty() && word.is_ascii()).collect();
    words.sort_unstable();
    words.dedup();
    words
}
