//! Missed mutants, grouped by the test that they ask for.
//!
//! The mutants of one statement or clause line are one gap. So are all those of a block in which
//! the tests catch nothing, with the line that opens it: a test that enters the block and checks
//! its effect is likely to kill them together. A gap never reaches past its function.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use mbhmpi_python::{Kind, Node, NodeId, Tree};

use crate::{Judged, JudgedFile, Results, Status};

/// Missed mutants that one more test or assertion is likely to kill.
#[doc(hidden)]
pub struct Gap<'r> {
    pub file: &'r JudgedFile,
    /// Never empty. The one that shows the gap best comes first.
    pub mutants: Vec<&'r Judged>,
    /// With the classes and functions around it, as in `Cart.total`.
    pub function: Option<String>,
    /// From the first of its mutants to the last.
    pub lines: RangeInclusive<usize>,
    /// `Survived` if a test runs any of its mutants, or else `NoCoverage`.
    pub status: Status,
    /// What the tests lack, in one sentence.
    pub summary: String,
}

/// The gaps that the missed mutants show, among those to `keep`. The likeliest real gap is first.
#[doc(hidden)]
pub fn gaps<'r>(results: &'r Results, keep: impl Fn(&Judged) -> bool) -> Vec<Gap<'r>> {
    let mut gaps = Vec::new();
    for file in &results.files {
        for (region, mut members) in regions(file, &keep) {
            members.sort_by(|a, b| {
                let (a, b) = (a.judged, b.judged);
                a.status.cmp(&b.status).then(results.by_likeness(a, b))
            });
            gaps.push(Gap::new(file, file.source.tree().node(region), &members));
        }
    }
    gaps.sort_by(|a, b| {
        a.status.cmp(&b.status).then(results.by_likeness(a.mutants[0], b.mutants[0]))
    });
    gaps
}

struct Member<'r> {
    judged: &'r Judged,
    /// The statement or clause in which the change begins.
    line: Node<'r>,
}

/// The missed mutants of a file, by the statement or clause that holds their gap.
fn regions<'r>(
    file: &'r JudgedFile,
    keep: impl Fn(&Judged) -> bool,
) -> BTreeMap<NodeId, Vec<Member<'r>>> {
    let tree = file.source.tree();
    let caught = file.mutants.iter().filter(|judged| judged.status.is_caught());
    let mut caught = Vec::from_iter(caught.map(|judged| line_of(tree, judged).id()));
    caught.sort_unstable();
    let holds_caught = |block: Node<'_>| {
        let next = caught.get(caught.partition_point(|&line| line < block.id()));
        next.is_some_and(|&line| block.contains(tree.node(line)))
    };
    let mut regions = BTreeMap::<_, Vec<_>>::new();
    for judged in file.mutants.iter().filter(|judged| judged.status.is_missed() && keep(judged)) {
        let line = line_of(tree, judged);
        let mut region = line;
        for block in line.ancestors().filter(|node| node.kind() == Kind::Block) {
            let Some(owner) = block.parent() else { break };
            if region.kind() == Kind::Def || owner.kind() == Kind::Class || holds_caught(block) {
                break;
            }
            region = owner;
        }
        regions.entry(region.id()).or_default().push(Member { judged, line });
    }
    regions
}

fn line_of<'t>(tree: &'t Tree, judged: &Judged) -> Node<'t> {
    // The range of a removed statement takes in the indentation before it.
    let (range, original) = (&judged.mutant.range, &judged.mutant.original);
    let code = original.trim_start();
    let offset = if code.is_empty() { range.start } else { range.end - code.len() };
    let mut node = tree.root();
    loop {
        let children = node.child_ids();
        // An insertion belongs to the code that ends where it is.
        let is_before =
            |&child: &NodeId| tree.node(child).range().end < offset + usize::from(!code.is_empty());
        let next = children.get(children.partition_point(is_before)).map(|&id| tree.node(id));
        match next {
            Some(child) if child.range().start <= offset || node.kind().holds_lines() => {
                node = child;
            }
            _ => return node.line(),
        }
    }
}

impl<'r> Gap<'r> {
    fn new(file: &'r JudgedFile, region: Node<'_>, members: &[Member<'r>]) -> Self {
        let mutants = Vec::from_iter(members.iter().map(|member| member.judged));
        let numbers = mutants.iter().map(|judged| judged.mutant.line);
        let (first, last) =
            numbers.fold((usize::MAX, 0), |(a, b), line| (a.min(line), b.max(line)));
        let function = function_name(region);
        let summary = summary(region, members, function.as_deref());
        Self { file, status: mutants[0].status, mutants, function, lines: first..=last, summary }
    }
}

fn function_name(region: Node<'_>) -> Option<String> {
    let mut names = Vec::from_iter(region.ancestors().filter_map(Node::defined_name));
    names.reverse();
    (!names.is_empty()).then(|| names.join("."))
}

fn summary(region: Node<'_>, members: &[Member<'_>], function: Option<&str>) -> String {
    let within = function.map_or_else(String::new, |name| format!(" in `{name}`"));
    let is_uncovered = |member: &Member<'_>| member.judged.status == Status::NoCoverage;
    let body = region.children().find(|child| child.kind() == Kind::Block);
    // Only some lines may have mutants, so nothing but its first shows that a block never runs.
    let opening = body.and_then(|body| body.children().find(|statement| !is_docstring(*statement)));
    let is_never_entered = members.iter().any(|member| {
        let opens_statement = !member.line.kind().is_clause() || member.line.slot() == 0;
        is_uncovered(member) && opens_statement && member.line.statement() == opening
    });
    let line = members[0].line;
    match (region.kind(), function) {
        (Kind::Def, Some(name)) if is_never_entered => format!("No test calls `{name}`."),
        _ if is_never_entered => {
            let keyword = region.text().split(|c: char| !c.is_alphabetic()).next();
            format!("No test enters this `{}` block{within}.", keyword.unwrap_or_default())
        }
        _ if members.iter().all(is_uncovered) => format!("No test runs this code{within}."),
        _ if members.iter().any(|member| member.line != line) => {
            format!("The tests do not check what these lines do{within}.")
        }
        _ => {
            let part = match line.kind() {
                Kind::IfClause | Kind::WhileClause | Kind::Assert => "condition",
                Kind::ForClause => "loop",
                Kind::TryClause | Kind::ExceptClause => "error handling",
                Kind::Def => "signature",
                Kind::Return => "returned value",
                Kind::Assign | Kind::AugAssign | Kind::AnnAssign => "assignment",
                _ => "statement",
            };
            format!("The tests do not fully check this {part}{within}.")
        }
    }
}

fn is_docstring(statement: Node<'_>) -> bool {
    statement.kind() == Kind::Expression && statement.children().all(Node::is_frozen)
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Source;

    use super::*;
    use crate::Listed;

    /// Each letter of a line's comment is a mutant that removes the line: killed, survived or
    /// uncovered.
    fn results(text: &str) -> Results {
        let (mut mutants, mut start) = (Vec::new(), 0);
        for (code, line) in text.split_inclusive('\n').zip(1..) {
            let end = start + code.len();
            for letter in code.split_once("# ").map_or("", |(_, letters)| letters.trim()).chars() {
                let mutant = Listed {
                    id: mutants.len().to_string(),
                    file: "a.py".to_owned(),
                    line,
                    column: 1,
                    start,
                    end,
                    original: code.to_owned(),
                    replacement: String::new(),
                    operator: "any.drop".to_owned(),
                    rule: "all".to_owned(),
                    keyword: "def".to_owned(),
                    weight: 0.5,
                    range: start..end,
                };
                let status = match letter {
                    'k' => Status::Killed,
                    's' => Status::Survived,
                    _ => Status::NoCoverage,
                };
                mutants.push(Judged { mutant, status, killed_by: None });
            }
            start = end;
        }
        let source = Source::from_text(text.to_owned()).unwrap();
        let files = vec![JudgedFile { name: "a.py".to_owned(), source, mutants }];
        Results { files, operators: BTreeMap::new(), pending: 0 }
    }

    fn gaps_in(text: &str) -> Vec<String> {
        let results = results(text);
        let mut gaps = gaps(&results, |_| true);
        gaps.sort_by_key(|gap| *gap.lines.start());
        gaps.iter().map(|gap| format!("{:?} {}", gap.lines, gap.summary)).collect()
    }

    #[test]
    fn a_branch_that_no_test_takes_is_one_gap_with_its_condition() {
        let text = "\
def f(a):
    if a:  # ks
        b = 1  # uu
        for c in a:  # u
            g(c)  # u
    return g(  # ks
        a)  # s
";
        let expected = [
            "2..=5 No test enters this `if` block in `f`.",
            "6..=7 The tests do not fully check this returned value in `f`.",
        ];
        assert_eq!(gaps_in(text), expected);
    }

    #[test]
    fn a_function_in_which_nothing_is_caught_is_one_gap_apart_from_its_neighbours() {
        let text = "\
class C:
    size = 1  # s
    def f(self):
        'Says so.'
        a = 1  # u
        return a  # u
    def g(self):
        a = 1  # s
        if a:  # s
            def h():
                return 1  # u
";
        let expected = [
            "2..=2 The tests do not fully check this assignment in `C`.",
            "5..=6 No test calls `C.f`.",
            "8..=9 The tests do not check what these lines do in `C.g`.",
            "11..=11 No test calls `C.g.h`.",
        ];
        assert_eq!(gaps_in(text), expected);
    }

    #[test]
    fn a_function_is_not_called_unused_because_its_only_tested_line_is() {
        let text = "def f(a):\n    if a:\n        g()  # u\n";
        assert_eq!(gaps_in(text), ["3..=3 No test runs this code in `f`."]);
    }

    #[test]
    fn mutants_that_are_not_kept_show_no_gap() {
        let results = results("a = 1  # s\nb = 2  # s\n");
        let gaps = gaps(&results, |judged| judged.mutant.line == 2);
        assert_eq!(Vec::from_iter(gaps.iter().map(|gap| gap.lines.clone())), [2..=2]);
    }
}
