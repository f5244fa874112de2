//! How likely a gap is to be real, and not equivalent mutants or behaviour that nobody would test.
//!
//! Each survivor is a piece of evidence, as strong as its change and its place make it. Survivors
//! that change different parts of the code add up, since it is rare that all are equivalent. The
//! numbers are rough chances, checked against the labels of benchmarks/survivors.py.

use std::collections::BTreeMap;

use mbhmpi_python::Kind;

use super::grouping::{Group, Member};
use super::signs::{self, changed_part, checks_the_impossible, is_excused, is_in_private};
use crate::suggest::Why;
use crate::{Judged, Results};

/// A survivor of a mined operator. Its weight says how common the mistake is, which is another matter.
const MINED: f64 = 0.5;
/// A survivor of any other operator, at the weights 0 and 1.
const LIGHTEST: f64 = 0.25;
const HEAVIEST: f64 = 0.65;
/// A check that raises can be removed, so no test provokes its error.
const UNPROVOKED_ERROR: f64 = 0.8;
/// A `try` or an `except` can be changed, so no test meets the error that it handles.
const UNMET_ERROR: f64 = 0.7;
/// A survivor that a test has killed. No doubt is left but whether anybody cares.
const SEEN: f64 = 0.9;
/// One whose difference a test could see, but not pin.
const SIGHTED: f64 = 0.55;
/// The factor for a survivor to which `suggest` found no input that shows it.
const UNSEEN: f64 = 0.65;
/// The same for one that does change a value. Later code mostly makes up for that.
const LOST: f64 = 0.35;
/// What each tenfold of evaluations without a difference leaves of a survivor's chance. The first is free.
const PER_TENFOLD_ALIKE: f64 = 0.7;
/// Code that no test runs. That is nearly always real, but a coverage report tells it too, so the
/// clearest survivors come before it.
const UNCOVERED: f64 = 0.62;
/// What each of the first mutants of such code adds, so that a long function comes before a getter.
const PER_UNCOVERED_MUTANT: f64 = 0.01;
const COUNTED_MUTANTS: usize = 10;
/// How much the likeliest changed parts of the code count. Those of one gap often fail together.
const SHARES_OF_PARTS: [f64; 3] = [1.0, 0.6, 0.3];

/// The factor for a survivor that changes what an exception carries, a decorator, a string that is
/// not compared, `*args`, a hash, a starting value, or a default that is a number or private. Most of those
/// are wording, tuning or equivalent.
const DETAIL: f64 = 0.35;
/// The factor for a survivor that only says the same in other words, or does needless work.
const PARAPHRASE: f64 = 0.4;
/// The factor for private code, whose callers may never need the case that is missed.
const PRIVATE: f64 = 0.8;
/// The further factor for a private block that no test enters, which is often merely defensive.
const DEFENSIVE: f64 = 0.8;
/// The factor for a check on something that cannot happen, as one for a type checker is.
const IMPOSSIBLE: f64 = 0.35;
/// The factor for an early exit that can be removed although tests take it. Later code mostly returns
/// or raises the same.
const SHORT_CUT: f64 = 0.55;
/// The factor for code outside functions, which is mostly tables and settings.
const OUTSIDE_FUNCTIONS: f64 = 0.6;
/// The factor for an initialiser. A test can pin all that it stores, whether or not anything needs it.
const INITIALIZER: f64 = 0.85;
/// The factor for code that its authors have excused from coverage.
const EXCUSED: f64 = 0.4;
/// The factor for each likelier gap in the same function, whose test may close this one too.
pub(super) const REPEAT: f64 = 0.8;
/// The factor for a gap whose suggested tests are all those of likelier gaps.
pub(super) const SAME_TEST: f64 = 0.4;

pub(super) fn of_group(results: &Results, group: &Group<'_>) -> f64 {
    let mut by_part = BTreeMap::new();
    for member in group.members.iter().filter(|member| !member.is_uncovered()) {
        // A call and its arguments tend to matter together or not at all, so they are one part.
        let part = changed_part(member);
        let passed = part.parent().filter(|parent| parent.kind() == Kind::Keyword).unwrap_or(part);
        let part = passed.parent().filter(|list| list.kind() == Kind::Arguments).unwrap_or(part);
        let part = part.parent().filter(|_| part.kind() == Kind::Arguments).unwrap_or(part);
        let strongest = by_part.entry(part.id()).or_insert(0.0_f64);
        *strongest = strongest.max(of_survivor(results, member));
    }
    let mut chances: Vec<_> = by_part.into_values().collect();
    let is_killable = group.members.iter().any(|one| one.is_uncovered() && is_seen(one.judged));
    let uncovered = group.members.iter().filter(|member| member.is_uncovered()).count();
    if is_killable {
        chances.push(SEEN);
    } else if uncovered > 0 {
        chances.push(UNCOVERED + PER_UNCOVERED_MUTANT * uncovered.min(COUNTED_MUTANTS) as f64);
    }
    chances.sort_by(|a, b| b.total_cmp(a));
    let all_idle: f64 =
        chances.iter().zip(SHARES_OF_PARTS).map(|(chance, share)| 1.0 - chance * share).product();

    let around = || group.region.ancestors();
    let is_private = is_in_private(group.region);
    let is_short_cut = group
        .members
        .iter()
        .any(|member| signs::removes_exit(member) && member.is_entered && !is_seen(member.judged));
    let factors = [
        (is_private, PRIVATE),
        (is_private && group.is_never_entered(), DEFENSIVE),
        (is_short_cut, SHORT_CUT),
        (around().all(|outer| outer.kind() != Kind::Def), OUTSIDE_FUNCTIONS),
        (around().any(|outer| outer.defined_name() == Some("__init__")), INITIALIZER),
        (around().any(is_excused), EXCUSED),
        (around().any(checks_the_impossible), IMPOSSIBLE),
    ];
    let factors = factors.into_iter().filter(|(applies, _)| *applies);
    factors.fold(1.0 - all_idle, |chance, (_, factor)| chance * factor)
}

pub(super) fn of_survivor(results: &Results, member: &Member<'_>) -> f64 {
    let (mutant, line) = (&member.judged.mutant, member.line);
    let chance = if signs::removes_check(member) {
        UNPROVOKED_ERROR
    } else if matches!(line.kind(), Kind::TryClause | Kind::ExceptClause) {
        UNMET_ERROR
    } else if results.operators.get(&mutant.operator).is_some_and(|note| note.is_mined) {
        MINED
    } else {
        LIGHTEST + (HEAVIEST - LIGHTEST) * mutant.weight.clamp(0.0, 1.0)
    };
    let chance = given_why(chance, member.judged);
    let is_only_wording = member.judged.study.as_ref().is_some_and(|study| study.is_only_wording);
    if is_only_wording || signs::is_detail(member) {
        chance * DETAIL
    } else if !is_seen(member.judged)
        && (signs::is_paraphrase(member) || signs::undoes_saving(member))
    {
        chance * PARAPHRASE
    } else {
        chance
    }
}

/// Whether a test has told the mutant from the clean code.
fn is_seen(judged: &Judged) -> bool {
    judged.suggestion().is_some()
        || judged.once_killed_by.is_some()
        || !judged.skipped_tests.is_empty()
}

/// The chance of a survivor, given what running it has shown.
fn given_why(chance: f64, judged: &Judged) -> f64 {
    match judged.study.as_ref().map(|study| (study.why, study.evaluations as f64)) {
        _ if is_seen(judged) => SEEN,
        Some((Why::Unchecked, _)) => SIGHTED,
        Some((Why::Lost, _)) => chance * LOST,
        Some((Why::Unknown | Why::NotRun, _)) => chance * UNSEEN,
        Some((Why::SameValue, evaluations)) => {
            chance * UNSEEN * PER_TENFOLD_ALIKE.powf((evaluations.log10() - 1.0).max(0.0))
        }
        _ => chance,
    }
}
