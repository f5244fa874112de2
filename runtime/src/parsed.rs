//! A rewrite with its Python parsed, and the code at which its pattern counts.

use crate::program::{Class, Condition, Limit, Purpose, Rewrite, Subject, Surrounding, Test};
use mbhmpi_python::{Form, Kind, NeededImport, Node, Pattern, Replacement, Site, Strictness};

#[derive(Debug)]
pub(crate) struct ParsedRewrite {
    pub(crate) pattern: Pattern,
    pub(crate) replacement: Replacement,
    /// The sides of each `also`.
    pub(crate) also: Vec<Vec<(Pattern, Replacement)>>,
    pub(crate) imports: Vec<NeededImport>,
    pub(crate) limit: Option<Limit>,
    pub(crate) purpose: Purpose,
    non_values: NonValues,
}

impl ParsedRewrite {
    pub(crate) fn new(rewrite: &Rewrite, strictness: Strictness) -> Option<Self> {
        let (pattern, replacement) = rewrite.parse(strictness).ok()?;
        let imports = rewrite.needs.iter().map(|import| NeededImport::parse(import).ok());
        Some(Self {
            also: rewrite.parse_also(&pattern, strictness).ok()?,
            pattern,
            replacement,
            imports: imports.collect::<Option<_>>()?,
            limit: rewrite.limit,
            purpose: rewrite.purpose,
            non_values: NonValues::asked_by(rewrite),
        })
    }

    pub(crate) fn counts_at(&self, site: &Site<'_>) -> bool {
        counts_at(&self.pattern, site, self.non_values)
    }

    /// Whether a whole compound statement counts as its header. So it is for a clause line, and for
    /// a `fix` or a `find`, which knows no place.
    pub(crate) fn fits_header(&self) -> bool {
        self.purpose != Purpose::Mutate || self.pattern.form() == Form::Header
    }
}

/// False for a lone `$x` at a statement that is only an expression, as that has its own match, for
/// a run of statements among clauses, and for code that is no value and was not asked for.
pub(crate) fn counts_at(pattern: &Pattern, site: &Site<'_>, non_values: NonValues) -> bool {
    let (first, kind) = (site.first(), site.first().kind());
    let is_reached =
        first.is_value() || kind.is_statement() || kind.is_clause() || non_values.includes(first);
    is_reached
        && (!Pattern::is_case_pattern(pattern.text()) || first.is_case_pattern())
        && match pattern.form() {
            Form::Expression => kind != Kind::Expression,
            Form::Statements => !kind.is_clause(),
            Form::Empty | Form::Header | Form::Clauses => true,
        }
}

/// The code other than values, statements and clauses at which a pattern is tried.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NonValues {
    pub(crate) targets: bool,
    pub(crate) case_patterns: bool,
}

impl NonValues {
    pub(crate) fn asked_by(rewrite: &Rewrite) -> Self {
        let asked = rewrite.condition.as_ref().map_or_else(Self::default, Self::asked_in);
        let is_case_pattern = Pattern::is_case_pattern(&rewrite.pattern);
        Self { case_patterns: asked.case_patterns || is_case_pattern, ..asked }
    }

    /// A condition asks with `it is target` or `it is pattern`, outside any `not`.
    pub(crate) fn asked_in(condition: &Condition) -> Self {
        match condition {
            Condition::Test(Subject::Surrounding(Surrounding::It), Test::Is(classes)) => Self {
                targets: classes.contains(&Class::Target),
                case_patterns: classes.contains(&Class::Pattern),
            },
            // The sealed condition of an `apply` only ever narrows.
            Condition::Call { body, .. } => Self::asked_in(body),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().map(Self::asked_in).fold(Self::default(), Self::or)
            }
            _ => Self::default(),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            targets: self.targets || other.targets,
            case_patterns: self.case_patterns || other.case_patterns,
        }
    }

    #[inline]
    pub(crate) fn includes(self, node: Node<'_>) -> bool {
        self.targets && node.is_assigned_or_deleted()
            || self.case_patterns && node.is_case_pattern()
    }
}
