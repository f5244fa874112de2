//! Recognises the ways in which ast-grep and Semgrep spell patterns, to say what to write here.

use mbhmpi_python::{Kind, Node, Pattern};

const RUNS: &str = "write `$$_` for any number of arguments, parameters, elements or statements, \
                    or `$$name` to use them again";

/// Advice for code that does not parse.
pub(crate) fn advice(code: &str) -> Option<String> {
    let named = ["$$$", "$..."].into_iter().find_map(|sign| Some((sign, code.split_once(sign)?.1)));
    if let Some((sign, rest)) = named {
        let name =
            rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let own = if name.is_empty() { "_" } else { name };
        return Some(format!("a run has two dollar signs: write `$${own}` for `{sign}{name}`"));
    }
    if code.contains("<...") {
        return Some(
            "write a hole, and `where $hole has …` for what lies somewhere inside it".into(),
        );
    }
    (code.contains("...") && !Pattern::is_case_pattern(code))
        .then(|| format!("`...` is no wildcard: {RUNS}"))
}

/// Advice for a pattern that parses, if it has a `...` that may be meant as a wildcard.
pub fn ellipsis_advice(pattern: &str) -> Option<String> {
    let pattern = Some(pattern)
        .filter(|code| code.contains("..."))
        .and_then(|code| Pattern::parse(code).ok())?;
    let is_member = |node: Node<'_>| {
        let holder = node.parent().map(Node::kind);
        matches!(holder, Some(Kind::Arguments | Kind::List | Kind::Set | Kind::Expression))
    };
    let mut nodes = pattern.roots().flat_map(Node::descendants);
    let has_one = nodes.any(|node| node.kind() == Kind::Ellipsis && is_member(node));
    has_one.then(|| format!("`...` matches only Python's own `...`; {RUNS}"))
}

/// A hole that `replacement` uses and that the pattern has only as the whole of a string, as in `"$X"`.
/// `bound` are the holes that are known.
pub(crate) fn quoted_hole<'p>(
    pattern: &'p Pattern,
    replacement: &str,
    bound: &[String],
) -> Option<&'p str> {
    let strings =
        pattern.roots().flat_map(Node::descendants).filter(|node| node.kind() == Kind::Str);
    let mut unbound = strings
        .map(Node::label)
        .filter(|text| text.starts_with('$') && !bound.iter().any(|own| own == text));
    unbound.find(|text| {
        Pattern::parse(replacement)
            .is_ok_and(|code| code.named_holes().any(|hole| hole.name == text[1..]))
    })
}
