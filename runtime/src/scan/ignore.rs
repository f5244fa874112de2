//! `# mbhmpi: ignore` and `# mbhmpi: ignore-file`, each perhaps with `[operator, …]`.

use std::ops::RangeInclusive;

use mbhmpi_python::{Field, Kind, Node, Tree};

const MARK: &str = "mbhmpi:";

/// The comments of one file that silence findings.
pub struct Ignores<'t>(Vec<Ignore<'t>>);

struct Ignore<'t> {
    lines: RangeInclusive<usize>,
    /// Empty for every operator.
    operators: Vec<&'t str>,
}

impl<'t> Ignores<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        Self(tree.text().match_indices(MARK).filter_map(|(at, _)| ignore_at(tree, at)).collect())
    }

    /// Whether a finding in the statement or clause line around `node` is silenced.
    pub fn cover(&self, node: Node<'_>, operator: &str) -> bool {
        let own = lines_of(node);
        self.0.iter().any(|Ignore { lines, operators }| {
            (operators.is_empty() || operators.contains(&operator))
                && lines.start() <= own.end()
                && own.start() <= lines.end()
        })
    }
}

fn ignore_at(tree: &Tree, at: usize) -> Option<Ignore<'_>> {
    let (before, after) = (&tree.text()[..at], &tree.text()[at + MARK.len()..]);
    let before = before.trim_end_matches([' ', '\t']).strip_suffix('#')?;
    let comment = after.split(['\n', '\r']).next()?.trim_start().strip_prefix("ignore")?;
    let (is_for_file, rest) =
        comment.strip_prefix("-file").map_or((false, comment), |rest| (true, rest));
    if rest.starts_with(|c: char| c.is_alphanumeric() || c == '-') || is_in_literal(tree, at) {
        return None;
    }
    let listed = rest.trim_start().strip_prefix('[').and_then(|list| list.split(']').next());
    let operators = listed.into_iter().flat_map(|list| list.split(',')).map(str::trim).collect();
    let line = tree.position(at).line;
    let is_alone = before.rsplit(['\n', '\r', '\u{feff}']).next()?.trim().is_empty();
    let lines = if is_for_file { 1..=usize::MAX } else { line..=line + usize::from(is_alone) };
    Some(Ignore { lines, operators })
}

fn is_in_literal(tree: &Tree, at: usize) -> bool {
    let mut path = std::iter::successors(Some(tree.root()), |node| {
        node.children().find(|child| child.range().contains(&at))
    });
    path.any(|node| matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::Text))
}

/// The lines of the simple statement that holds `node`, or of a clause down to its colon.
fn lines_of(node: Node<'_>) -> RangeInclusive<usize> {
    let line = node.line().get(Field::FirstClause).unwrap_or(node.line());
    let body = line.get(Field::Body).or(line.get(Field::Cases));
    let end = body.map_or(line.range().end, |body| body.range().start);
    node.tree().position(line.range().start).line..=node.tree().position(end).line
}
