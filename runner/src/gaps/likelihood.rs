//! How likely a gap is to be real, and not equivalent mutants or behaviour that nobody would test.
//!
//! Each survivor is a piece of evidence, as strong as its change and its place make it. Survivors
//! that change different parts of the code add up, since it is rare that all are equivalent. The
//! numbers are rough chances, checked against the labels of benchmarks/survivors.py.

use std::collections::BTreeMap;

use mbhmpi_python::{Field, Kind, Node};

use super::grouping::{Group, Member, is_private};
use super::repeats::{only_raises, raised_type};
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
/// A survivor that a test has killed, or could see. No doubt is left but whether anybody cares.
const SEEN: f64 = 0.9;
/// The factor for a survivor whose value differed, with no effect that a test could see.
const LOST: f64 = 0.8;
/// What each tenfold of evaluations without a difference leaves of a survivor's chance. The first is free.
const PER_TENFOLD_ALIKE: f64 = 0.7;
/// Code that no test runs. That is nearly always real, but a coverage report tells it too, so the
/// clearest survivors come before it.
const UNCOVERED: f64 = 0.62;
/// What each of the first mutants of such code adds, so that a long function comes before a getter.
const PER_UNCOVERED_MUTANT: f64 = 0.01;
const COUNTED_MUTANTS: usize = 10;
/// How many changed parts of the code add up.
const COUNTED_PARTS: usize = 3;

/// The factor for a survivor that changes what an exception carries, a decorator, a string that is
/// not compared, `*args`, a starting value, or a default that is a number or private. Most of those
/// are wording, tuning or equivalent.
const DETAIL: f64 = 0.35;
/// The factor for private code, whose callers may never need the case that is missed.
const PRIVATE: f64 = 0.8;
/// The further factor for a private block that no test enters, which is often merely defensive.
const DEFENSIVE: f64 = 0.8;
/// The factor for a check on something that cannot happen, as one for a type checker is.
const IMPOSSIBLE: f64 = 0.35;
/// The factor for a check that can be removed although tests provoke its error. Later code mostly
/// raises the same.
const REDUNDANT_CHECK: f64 = 0.7;
/// The factor for code outside functions, which is mostly tables and settings.
const OUTSIDE_FUNCTIONS: f64 = 0.6;
/// The factor for code that its authors have excused from coverage.
const EXCUSED: f64 = 0.4;
/// The factor for each likelier gap in the same function, whose test may close this one too.
pub(super) const REPEAT: f64 = 0.8;

pub(super) fn of_group(results: &Results, group: &Group<'_>) -> f64 {
    let mut by_part = BTreeMap::new();
    for member in group.members.iter().filter(|member| !member.is_uncovered()) {
        // The arguments of one call tend to matter together or not at all, so they are one part.
        let part = changed_part(member);
        let passed = part.parent().filter(|parent| parent.kind() == Kind::Keyword).unwrap_or(part);
        let part = passed.parent().filter(|list| list.kind() == Kind::Arguments).unwrap_or(part);
        let strongest = by_part.entry(part.id()).or_insert(0.0_f64);
        *strongest = strongest.max(of_survivor(results, member));
    }
    let mut chances: Vec<_> = by_part.into_values().collect();
    let uncovered = group.members.iter().filter(|member| member.is_uncovered()).count();
    if uncovered > 0 {
        chances.push(UNCOVERED + PER_UNCOVERED_MUTANT * uncovered.min(COUNTED_MUTANTS) as f64);
    }
    chances.sort_by(|a, b| b.total_cmp(a));
    let all_idle: f64 = chances.iter().take(COUNTED_PARTS).map(|chance| 1.0 - chance).product();

    let around = || group.region.ancestors();
    let is_private = is_in_private(group.region);
    let is_provoked =
        |member: &Member<'_>| member.line.kind() == Kind::Raise && !member.is_uncovered();
    let factors = [
        (is_private, PRIVATE),
        (is_private && group.is_never_entered(), DEFENSIVE),
        (
            group.members.iter().any(removes_check) && group.members.iter().any(is_provoked),
            REDUNDANT_CHECK,
        ),
        (around().all(|outer| outer.kind() != Kind::Def), OUTSIDE_FUNCTIONS),
        (around().any(is_excused), EXCUSED),
        (around().any(checks_the_impossible), IMPOSSIBLE),
    ];
    let factors = factors.into_iter().filter(|(applies, _)| *applies);
    factors.fold(1.0 - all_idle, |chance, (_, factor)| chance * factor)
}

pub(super) fn of_survivor(results: &Results, member: &Member<'_>) -> f64 {
    let (mutant, line) = (&member.judged.mutant, member.line);
    let chance = if removes_check(member) {
        UNPROVOKED_ERROR
    } else if matches!(line.kind(), Kind::TryClause | Kind::ExceptClause) {
        UNMET_ERROR
    } else if results.operators.get(&mutant.operator).is_some_and(|note| note.is_mined) {
        MINED
    } else {
        LIGHTEST + (HEAVIEST - LIGHTEST) * mutant.weight.clamp(0.0, 1.0)
    };
    let chance = given_why(chance, member.judged);
    if is_detail(member) { chance * DETAIL } else { chance }
}

/// The chance of a survivor, given what running it has shown.
fn given_why(chance: f64, judged: &Judged) -> f64 {
    let alike = |evaluations: u64| {
        chance * PER_TENFOLD_ALIKE.powf(((evaluations as f64).log10() - 1.0).max(0.0))
    };
    let has_been_killed = judged.suggestion().is_some() || judged.once_killed_by.is_some();
    match judged.study.as_ref().map(|study| (study.why, study.evaluations)) {
        _ if has_been_killed || !judged.skipped_tests.is_empty() => SEEN,
        Some((Why::Unchecked, _)) => SEEN,
        Some((Why::Lost, _)) => chance * LOST,
        Some((Why::SameValue, evaluations)) => alike(evaluations),
        _ => chance,
    }
}

/// Whether `node` is a clause such as `if x is None: raise RuntimeError`, or `else: raise AssertionError`.
fn checks_the_impossible(node: Node<'_>) -> bool {
    let is_check = matches!(node.kind(), Kind::IfClause | Kind::ElseClause) && only_raises(node);
    let is_for_none = node
        .get(Field::Test)
        .is_some_and(|test| test.kind() == Kind::Compare && test.right().kind() == Kind::None);
    match is_check.then(|| raised_type(node)).flatten().map(Node::label) {
        Some("AssertionError") => true,
        Some("RuntimeError") => is_for_none,
        _ => false,
    }
}

fn removes_check(member: &Member<'_>) -> bool {
    let last = member.line.get(Field::Body).and_then(|body| body.children().next_back());
    member.is_removal() && last.is_some_and(|last| last.kind() == Kind::Raise)
}

fn is_detail(member: &Member<'_>) -> bool {
    let (part, line) = (changed_part(member), member.line);
    let lies_in = |kind| part.ancestors().any(|outer| outer.kind() == kind);
    let is_in_initializer = line.function().and_then(Node::defined_name) == Some("__init__");
    let is_still_text = member.judged.mutant.replacement.ends_with(['"', '\'']);
    match (line.kind(), part.kind()) {
        (Kind::Raise, _) => !member.is_removal(),
        (_, Kind::Str | Kind::Bytes) if is_still_text => !lies_in(Kind::Compare),
        (_, Kind::Starred) => true,
        (Kind::Def | Kind::Class, Kind::Int | Kind::Float) => true,
        (Kind::Def | Kind::Class, _) => lies_in(Kind::Decorators) || is_in_private(line),
        (Kind::Assign | Kind::AnnAssign, _) => {
            let value = line.value();
            let is_constant = value.children().len() == 0 && value.kind() != Kind::Name;
            value.kind() == Kind::None || is_constant && is_in_initializer
        }
        _ => false,
    }
}

/// The smallest code that holds all that differs.
fn changed_part<'r>(member: &Member<'r>) -> Node<'r> {
    let mutant = &member.judged.mutant;
    let (old, new) = (mutant.original.as_bytes(), mutant.replacement.as_bytes());
    let same = |(a, b): &(&u8, &u8)| a == b;
    let head = old.iter().zip(new).take_while(same).count();
    // Two arguments may begin alike, as `*args` and `**options` do.
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_*".contains(byte);
    let head = head - old[..head].iter().rev().take_while(is_in_word).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let differing = &old[head..old.len() - tail];
    let is_separator = |byte: &&u8| **byte == b',' || byte.is_ascii_whitespace();
    let start = mutant.range.start + head + differing.iter().take_while(is_separator).count();
    let end = mutant.range.end - tail - differing.iter().rev().take_while(is_separator).count();
    let holds = |node: &Node<'_>| node.range().start <= start && end <= node.range().end;
    let inwards = std::iter::successors(Some(member.line), |node| node.children().find(holds));
    inwards.last().unwrap_or(member.line)
}

fn is_in_private(node: Node<'_>) -> bool {
    node.ancestors().filter_map(Node::defined_name).any(is_private)
}

/// Whether the line on which `node` starts has coverage.py's pragma.
fn is_excused(node: Node<'_>) -> bool {
    let start = node.defined_name().map_or(node, |_| node.name()).range().start;
    let first_line = node.tree().text()[start..].lines().next().unwrap_or_default();
    node.kind() != Kind::Module && first_line.contains("pragma: no cover")
}
