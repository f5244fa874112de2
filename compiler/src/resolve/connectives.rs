//! Puts resolved tests together into conditions that bytecode can hold.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::Word;
use mbhmpi_runtime::program::{
    Class, Condition, Enclosure, Extension, Landmark, MAX_NESTING, Role, Subject, Test,
};
use strum::VariantArray;

use super::reporter::Reporter;

/// The only branch as it is, or several under an `or`.
pub(super) fn any(branches: Vec<Condition>) -> Condition {
    <[_; 1]>::try_from(branches).map_or_else(Condition::Any, |[only]| only)
}

/// `SUBJECT is WORDS`, if there is a subject and a word. An error suggests the `others` too.
pub(super) fn is<'w>(
    subject: Option<&Subject>,
    words: impl Iterator<Item = &'w Word>,
    others: &[impl std::fmt::Display],
    reporter: &mut Reporter,
) -> Option<Condition> {
    let (mut classes, mut roles) = (Vec::new(), Vec::new());
    for word in words {
        match word.text.parse::<Role>() {
            Ok(role) => roles.push(role),
            Err(_) if word.text.parse::<Enclosure>().is_ok() => {
                let help = format!("write `inside {}`", word.text);
                reporter.error(
                    &word.span,
                    format!("`{}` is a block, and no class", word.text),
                    help,
                );
            }
            Err(_) => classes.extend(reporter.word_beside::<Class>(word, "class", others)),
        }
    }
    let subject = subject?;
    let of_classes =
        (!classes.is_empty()).then(|| Condition::Test(subject.clone(), Test::Is(classes)));
    let of_roles = roles.into_iter().map(|role| Extension::Is(subject, role).into());
    let branches: Vec<_> = of_classes.into_iter().chain(of_roles).collect();
    (!branches.is_empty()).then(|| any(branches))
}

/// Binds the landmarks among the subjects of a test.
pub(super) fn with_landmarks<'s>(
    subjects: impl IntoIterator<Item = &'s Subject>,
    test: Condition,
) -> Condition {
    let subjects: Vec<_> = subjects.into_iter().collect();
    let is_subject = |landmark: &&Landmark| {
        subjects.iter().any(|it| matches!(it, Subject::Hole(hole) if hole == landmark.hole()))
    };
    let landmarks = Landmark::VARIANTS.iter().filter(is_subject);
    landmarks.fold(test, |test, &landmark| Extension::With(landmark, &test).into())
}

/// Refuses a condition that calls have made too deep for a .mbc to hold.
pub(super) fn within_depth(
    condition: Condition,
    span: &Span,
    reporter: &mut Reporter,
) -> Option<Condition> {
    /// Leaves room for the `and` that joins the condition to others.
    const MAX_DEPTH: usize = MAX_NESTING - 8;
    fn depth(condition: &Condition) -> usize {
        match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                1 + parts.iter().map(depth).max().unwrap_or(0)
            }
            Condition::Not(part) => 1 + depth(part),
            Condition::Imported(_) | Condition::Test(..) => 0,
        }
    }
    if depth(&condition) > MAX_DEPTH {
        let message =
            format!("with its calls written out, a condition may nest at most {MAX_DEPTH} deep");
        reporter.error(span, message, None);
        return None;
    }
    Some(condition)
}
