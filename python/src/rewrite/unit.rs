//! The smallest piece of source around an edit that can be parsed on its own.

use std::ops::Range;

use super::Site;
use super::change::Focus;
use super::print::Patch;
use crate::layout::{line_end, line_start, tail_end};
use crate::pattern::literals;
use crate::{Kind, Node, Tree};

/// A statement with more clauses than this, or an f-string with more parts, is not parsed whole.
const LONG: usize = 8;

pub(super) struct Unit<'a> {
    pub(super) site: Site<'a>,
    pub(super) range: Range<usize>,
    shape: Shape<'a>,
}

enum Shape<'a> {
    Expression,
    /// One field of an f-string, with the prefix and the quote of its literal.
    Field {
        prefix: &'a str,
        quote: &'a str,
    },
    Statements,
    /// Some neighbouring clauses or cases.
    Clauses,
}

impl<'a> Unit<'a> {
    pub(super) fn smallest(focus: &Focus<'_, 'a>, patch: &Patch) -> Self {
        let unit = Self::expression(focus, patch).unwrap_or_else(|| {
            let matched = focus.statements.clone().filter(|site| !site.slots.is_empty());
            Self::statements(matched, focus.site.parent, patch)
        });
        unit.field(focus, patch).or_else(|| unit.clauses(focus, patch)).unwrap_or(unit)
    }

    /// The statement of which this unit is some clauses.
    pub(super) fn whole_statement(&self, patch: &Patch) -> Option<Self> {
        matches!(self.shape, Shape::Clauses)
            .then(|| Self::statements(None, self.site.parent, patch))
    }

    /// The outermost function around this unit, or else the file.
    pub(super) fn whole_function(&self, patch: &Patch) -> Self {
        let is_around = |function: &Node<'_>| self.site.nodes().all(|node| function.contains(node));
        let function = self.site.first().outermost_function().filter(is_around);
        Self::statements(function.and_then(Site::of), self.site.parent.tree().root(), patch)
    }

    /// The innermost value around the edit that means the same wherever it stands.
    fn expression(focus: &Focus<'_, 'a>, patch: &Patch) -> Option<Self> {
        let stays_value = matches!(focus.drafts, [only] if only.kind().is_expression() && only.kind() != Kind::Tuple)
            && focus.site.slots.len() == 1;
        let innermost = if stays_value { focus.site.first() } else { focus.site.parent };
        let mut value = None;
        for node in innermost
            .ancestors()
            .take_while(|node| !node.kind().is_statement() && !node.kind().is_clause())
        {
            match node.kind() {
                // Python 3.8 allows less in these than elsewhere.
                Kind::Interpolation | Kind::Decorator => value = None,
                Kind::Tuple if !node.is_bracketed() => {}
                _ if value.is_none() && node.is_value() => value = Some(node),
                _ => {}
            }
        }
        let value = value?;
        let range = covering(value.extent(), patch);
        Some(Self { site: Site::of(value)?, range, shape: Shape::Expression })
    }

    /// The given statements, or else the one around `inner`; and further out until the lines are whole.
    fn statements(statements: Option<Site<'a>>, inner: Node<'a>, patch: &Patch) -> Self {
        let tree = inner.tree();
        let around = |node: Node<'a>| node.statement().and_then(Site::of);
        let mut candidates =
            std::iter::successors(statements.or_else(|| around(inner)), |site| around(site.parent));
        let lines = candidates.find_map(|site| {
            let (start, last) = (site.first().range().start, site.last().range().end);
            let end = tail_end(tree.text(), last, ';').filter(|_| tree.starts_line(start))?;
            // A deletion takes the line break before it.
            Some((site, covering(line_start(tree.text(), start)..end, patch)))
        });
        let whole = Site { parent: tree.root(), slots: 0..tree.root().child_ids().len() };
        let (site, range) = lines.unwrap_or((whole, 0..tree.text().len()));
        Self { site, range, shape: Shape::Statements }
    }

    fn holds(&self, node: Node<'_>) -> bool {
        self.site.nodes().any(|own| own.contains(node))
    }

    /// Narrows the unit to the field of a long f-string that holds the edit.
    fn field(&self, focus: &Focus<'_, 'a>, patch: &Patch) -> Option<Self> {
        let around = focus.site.parent.ancestors().take_while(|&node| self.holds(node));
        let field = around.filter(|node| node.kind() == Kind::Interpolation).last()?;
        let string = field
            .parent()
            .filter(|string| string.kind() == Kind::FString && string.child_ids().len() > LONG)?;
        let range = Some(field.range()).filter(|range| covering(range.clone(), patch) == *range)?;
        let literal = literals(string).find(|literal| literal.end >= range.end)?;
        let shape = Shape::Field { prefix: literal.prefix, quote: literal.quote };
        Some(Self { site: Site::of(field)?, range, shape })
    }

    /// Narrows the unit to the clauses of a long statement that the edit touches, and one more on
    /// either side. Whether a clause may stand where it does depends on its neighbours alone.
    fn clauses(&self, focus: &Focus<'_, 'a>, patch: &Patch) -> Option<Self> {
        let sites = std::iter::successors(Some(focus.site.clone()), |site| Site::of(site.parent));
        let Site { parent, slots } =
            sites.take_while(|site| self.holds(site.parent)).find(|site| {
                matches!(site.parent.kind(), Kind::If | Kind::Try | Kind::Cases)
                    && site.parent.child_ids().len() > LONG
            })?;
        let slots = slots.start.saturating_sub(1)..parent.child_ids().len().min(slots.end + 1);
        let (site, text) = (Site { parent, slots }, parent.tree().text());
        let range =
            line_start(text, site.first().range().start)..line_end(text, site.last().range().end);
        let can_begin = !matches!(site.first().kind(), Kind::ElseClause | Kind::FinallyClause);
        (can_begin && covering(range.clone(), patch) == range).then_some(Self {
            site,
            range,
            shape: Shape::Clauses,
        })
    }

    fn indentation(&self) -> &'a str {
        self.site.parent.tree().indentation_at(self.site.first().range().start)
    }

    fn is_in_block(&self) -> bool {
        self.site.parent.kind() != Kind::Module && !self.indentation().is_empty()
    }

    /// The unit's text, old or new, with what it needs around it to parse.
    pub(super) fn framed(&self, text: &str) -> String {
        let block = || if self.is_in_block() { "if _:\n" } else { "" };
        match (&self.shape, self.site.parent.kind()) {
            (Shape::Expression, _) => format!("({text}\n)"),
            (Shape::Field { prefix, quote }, _) => format!("({prefix}{quote}{text}{quote})"),
            (Shape::Clauses, Kind::Cases) => format!("match _:\n{text}"),
            (Shape::Clauses, kind) if self.site.slots.start > 0 => {
                let first = if kind == Kind::If { "if _" } else { "try" };
                format!("{}{}{first}: _\n{text}", block(), self.indentation())
            }
            (Shape::Statements | Shape::Clauses, _) => format!("{}{text}", block()),
        }
    }

    /// The node of the [framed](Self::framed) text whose children take the place of the site, and
    /// how many of them come first that were made up. `None` if the text has broken out of its frame.
    pub(super) fn content<'t>(&self, parsed: &'t Tree) -> Option<(Node<'t>, usize)> {
        let only =
            |list: Node<'t>| list.children().next().filter(|first| first.next_sibling().is_none());
        let statements = || {
            if self.is_in_block() {
                only(only(parsed.root())?).map(Node::body)
            } else {
                Some(parsed.root())
            }
        };
        match (&self.shape, self.site.parent.kind()) {
            (Shape::Expression, _) => Some((only(parsed.root())?, 0)),
            (Shape::Field { .. }, _) => Some((
                only(only(parsed.root())?).filter(|string| string.kind() == Kind::FString)?,
                0,
            )),
            (Shape::Statements, _) => Some((statements()?, 0)),
            (Shape::Clauses, Kind::Cases) => Some((only(parsed.root())?.cases(), 0)),
            (Shape::Clauses, kind) => {
                let statement = only(statements()?).filter(|statement| statement.kind() == kind)?;
                Some((statement, usize::from(self.site.slots.start > 0)))
            }
        }
    }
}

pub(super) fn covering(range: Range<usize>, patch: &Patch) -> Range<usize> {
    range.start.min(patch.range.start)..range.end.max(patch.range.end)
}
