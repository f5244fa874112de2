//! `# pragma: no mutate`, with the meaning that mutmut gives it, and `no mutate[NAME, …]`.

use std::ops::RangeInclusive;

use mbhmpi_python::{Kind, Node, Tree};

use crate::RunError;

/// Lines on which mutants are skipped.
#[derive(Debug)]
pub(crate) struct Pragma<'t> {
    pub(crate) lines: RangeInclusive<usize>,
    /// The operators, tags and mutant ids that the pragma is limited to. Empty means all.
    pub(crate) only: Vec<&'t str>,
}

/// The pragmas of the file `name`.
pub(crate) fn read<'t>(name: &str, tree: &'t Tree) -> Result<Vec<Pragma<'t>>, RunError> {
    let line_of = |offset| tree.position(offset).line;
    let refuse = |line, cause| Err(RunError::bad(format!("{name}:{line}"), cause));
    let (mut skipped, mut started) = (Vec::new(), None);
    for (at, only, word) in comments(tree) {
        let (line, around) = (line_of(at), innermost(tree.root(), at));
        // A block's text starts right after its colon.
        let is_after_colon = around.kind().is_list() && line_of(around.range().start) == line;
        let header = around.parent().filter(|_| around.kind() != Kind::Arguments && is_after_colon);
        match (word, started.clone()) {
            ("start", None) => started = Some((line, only)),
            ("start", Some(_)) => return refuse(line, "`no mutate start` comes twice"),
            ("end", None) => return refuse(line, "`no mutate end` has no `start`"),
            ("end", Some((first, only))) => {
                skipped.push(Pragma { lines: first..=line, only });
                started = None;
            }
            ("block", _) => {
                let range = header.map_or_else(|| at..rest_of_block(around, at), Node::range);
                let lines = line_of(range.start)..=line_of(range.end).max(line);
                skipped.push(Pragma { lines, only });
            }
            _ => {
                let ended = around.children().rev().find(|node| node.range().end <= at);
                let ended = ended.filter(|node| node.kind().is_statement());
                let statement = ended.filter(|node| line_of(node.range().end) == line).or(header);
                let first = statement.map_or(line, |node| line_of(first_keyword(node)));
                skipped
                    .extend([first, line].map(|at| Pragma { lines: at..=at, only: only.clone() }));
            }
        }
    }
    started.map_or(Ok(skipped), |(line, _)| refuse(line, "`no mutate start` has no `end`"))
}

/// Where each pragma is, the names in its brackets, and the word after them.
fn comments(tree: &Tree) -> impl Iterator<Item = (usize, Vec<&str>, &str)> {
    tree.text().match_indices("# pragma:").filter_map(|(at, _)| {
        let comment = tree.text()[at..].split(['\n', '\r']).next()?;
        let rest = comment.split_once("no mutate")?.1;
        let bracketed = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (names, rest) = bracketed.unwrap_or(("", rest));
        let names = names.split([',', ' ']).filter(|name| !name.is_empty()).collect();
        let word = rest.trim_start_matches([':', ' ']).split([',', ' ', '\t']).next()?;
        (!is_in_string(tree, at)).then_some((at, names, word))
    })
}

fn is_in_string(tree: &Tree, offset: usize) -> bool {
    let node = innermost(tree.root(), offset);
    // Adjacent literals on several lines are one node, and may have comments between them.
    let is_one_literal = || !node.text().contains(['\n', '\r']) || tree.is_inside_string(offset);
    matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::Text) && is_one_literal()
}

fn innermost(mut node: Node<'_>, offset: usize) -> Node<'_> {
    while let Some(child) = node.children().find(|child| child.range().contains(&offset)) {
        node = child;
    }
    node
}

/// The end of the statements that follow `offset` in their block.
fn rest_of_block(around: Node<'_>, offset: usize) -> usize {
    let last = around.children().next_back().filter(|_| around.kind().holds_lines());
    last.map_or(offset, |last| last.range().end.max(offset))
}

/// Where a statement starts, its decorators aside.
fn first_keyword(node: Node<'_>) -> usize {
    match node.kind() {
        Kind::Def | Kind::Class => node.name().range().start,
        _ => node.range().start,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that exactly the lines with an `x` are skipped, those with only a comment aside.
    #[track_caller]
    fn skips_each_x(text: &str) {
        let text = text.replace("@@", "# pragma: no mutate");
        let tree = Tree::parse(&text).unwrap();
        let skipped = read("a.py", &tree).unwrap();
        for (line, number) in
            text.lines().zip(1..).filter(|(line, _)| !line.trim().starts_with('#'))
        {
            let is_skipped = skipped.iter().any(|pragma| pragma.lines.contains(&number));
            assert_eq!(is_skipped, line.contains('x'), "line {number} of\n{text}");
        }
    }

    #[test]
    fn a_bare_pragma_takes_its_line_and_the_first_of_the_statement_that_it_ends() {
        skips_each_x("a = 1\nx = 2  @@\nb = 3\n");
        skips_each_x("x = f(\n  1,\n  x)  # pragma: no cover, no mutate\n");
        skips_each_x("a = [\n  x,  @@\n  2]\nb = [  # x @@\n  1]\n");
        skips_each_x("if (x and\n    x):  @@\n  a = 1\n  x = 2  @@\nb = 3\n");
        skips_each_x("a = '@@'\nb = '''\n@@ block\n'''\nc = 1\n".replace("\n@@", "\n.@@").as_str());
    }

    #[test]
    fn a_block_pragma_takes_one_clause_or_the_rest_of_a_block() {
        skips_each_x("a = 1\n@x\ndef x():  @@ block\n  x = 1\nb = 2\n");
        skips_each_x("if a:\n  b = 1\n  @@ block\n  x = 1\n  x = 2\nelse:\n  c = 1\n");
        skips_each_x("if x:  @@ block\n  x = 1\nelif a:\n  b = 1\nelse:\n  c = 1\n");
        skips_each_x("try:\n  a = 1\nexcept E:  @@ block\n  x = 1\nfinally:\n  c = 1\n");
        skips_each_x("def f():\n  @@ block\n  x = 1\nb = 2\n");
        skips_each_x("match x:  @@ block\n  case x: pass\nb = 2\n");
        skips_each_x("a = 1\r\n@@ start\r\nx = 1\r\nx = 2\r\n@@ end\r\nb = 1");
    }

    #[test]
    fn an_unpaired_pragma_is_an_error_with_its_place() {
        let tree = Tree::parse("a = 1\n# pragma: no mutate start\n").unwrap();
        let error = read("a.py", &tree).unwrap_err();
        assert_eq!(error.to_string(), "a.py:2: `no mutate start` has no `end`");
    }
}
