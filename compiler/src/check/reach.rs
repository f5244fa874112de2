//! At which keywords a pattern can match, given the place where its operator looks.
//!
//! The answer errs toward "it can", so that a warning is always right.

use mbhmpi_python::{Form, Keyword, Kind, Pattern};
use mbhmpi_runtime::program::{Operator, Place};
use strum::VariantArray;

/// The keywords of the targets at which `pattern`, as one of `operator`'s, may match.
pub(crate) fn keywords(operator: &Operator, pattern: &Pattern) -> Vec<Keyword> {
    let fits = |keyword: &Keyword| {
        operator.keyword.is_none_or(|own| own == *keyword)
            && fits(pattern, operator.place, *keyword)
    };
    Keyword::VARIANTS.iter().copied().filter(fits).collect()
}

/// Whether `pattern` may match in that place of a target with that keyword. Of several statements,
/// one in the place is enough.
pub(crate) fn fits(pattern: &Pattern, place: Option<Place>, keyword: Keyword) -> bool {
    let Some(place) = place else {
        return [Place::Header, Place::Body].iter().any(|&part| fits(pattern, Some(part), keyword));
    };
    let has_header = keyword != Keyword::Module;
    let has_body = !matches!(keyword, Keyword::Assert | Keyword::Import);
    pattern.roots().any(|root| {
        let kind = root.kind();
        let is_target = owners(kind).contains(&keyword);
        let is_open = pattern.hole(root).is_some();
        let is_simple = is_open || !kind.is_compound() && !kind.is_clause();
        match place {
            _ if Pattern::is_case_pattern(pattern.text()) => {
                (place, keyword) == (Place::Header, Keyword::Match)
            }
            Place::Header if is_open || kind.is_expression() => has_header,
            Place::Header => is_target && (!kind.is_compound() || pattern.form() == Form::Header),
            Place::Body => has_body && is_simple && Keyword::of(kind).is_none(),
            Place::Block => is_simple && (has_body || is_open || is_target || kind.is_expression()),
            Place::Statement => is_target || is_open && has_header,
        }
    })
}

/// The keywords of the statements that are, or may have as a clause, a node of this kind.
fn owners(kind: Kind) -> Vec<Keyword> {
    match kind {
        Kind::IfClause => vec![Keyword::If],
        Kind::ForClause => vec![Keyword::For],
        Kind::WhileClause => vec![Keyword::While],
        Kind::TryClause | Kind::ExceptClause | Kind::FinallyClause => vec![Keyword::Try],
        Kind::ElseClause => vec![Keyword::If, Keyword::For, Keyword::While, Keyword::Try],
        Kind::Case => vec![Keyword::Match],
        whole => Keyword::of(whole).into_iter().collect(),
    }
}
