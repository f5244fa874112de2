//! Small questions about Python code, and ways to write it, that the whole study shares.

use std::ops::Range;

use mbhmpi_python::{Field, Kind, Node, is_builtin_name};

/// Whether a value is written out in full, with no name or call in it.
pub(super) fn is_literal(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::UnaryOp => matches!(node.operand().kind(), Kind::Int | Kind::Float),
        Kind::List | Kind::Tuple | Kind::Set | Kind::Dict | Kind::Pair => {
            node.children().all(is_literal)
        }
        kind => kind != Kind::Name && kind.is_leaf() && kind.is_expression(),
    }
}

pub(super) fn integer(node: Node<'_>) -> Option<i64> {
    match node.kind() {
        Kind::Int => node.label().parse().ok(),
        Kind::UnaryOp if node.operator().label() == "-" => integer(node.operand()).map(|n| -n),
        _ => None,
    }
}

/// Whether an expression needs no parentheses before a dot.
pub(super) fn is_primary(node: Node<'_>) -> bool {
    use Kind::*;
    matches!(node.kind(), Call | Attribute | Subscript | List | Set | Dict | FString | ListComp)
        || node.kind().is_leaf()
        || node.kind() == Tuple && node.text().starts_with('(') && node.text().ends_with(')')
}

pub(super) fn has_call(node: Node<'_>) -> bool {
    node.descendants().any(|part| matches!(part.kind(), Kind::Call | Kind::Await))
}

/// The `c` of `c`, `a.b.c` or `c[T]`.
pub(super) fn last_name<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        Kind::Name => Some(node.label()),
        Kind::Attribute => Some(node.name().label()),
        Kind::Subscript => last_name(node.receiver()),
        _ => None,
    }
}

/// The name of the function that a call, awaited or not, calls.
pub(super) fn called_name<'t>(node: Node<'t>) -> Option<&'t str> {
    match node.kind() {
        Kind::Await => called_name(node.value()),
        Kind::Call => last_name(node.callee()),
        _ => None,
    }
}

/// A word for what a statement or an expression does last, such as `append` or `delete_item`.
pub(super) fn action_of<'t>(code: Node<'t>) -> Option<&'t str> {
    match code.kind() {
        Kind::Delete => Some("delete_item"),
        Kind::BinOp => super::special::method_of(code.operator().label()),
        Kind::Subscript if !has_call(code) => Some("get_item"),
        Kind::Assign | Kind::AugAssign if code.target().kind() == Kind::Subscript => {
            Some("set_item")
        }
        Kind::Assign if code.target().kind() == Kind::Attribute => last_name(code.target()),
        Kind::Assign | Kind::Expression => action_of(code.value()),
        _ => code.descendants().filter_map(called_name).find(|name| !is_builtin_name(name)),
    }
}

/// Whether an expression is a name with nothing but attributes after it.
pub(super) fn is_dotted(node: Node<'_>) -> bool {
    node.kind() == Kind::Name || node.kind() == Kind::Attribute && is_dotted(node.receiver())
}

pub(super) fn positional_arguments<'t>(call: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    call.arguments().children().filter(|argument| argument.kind().is_expression())
}

/// The variables that code reads.
pub(super) fn variables_read<'t>(node: Node<'t>) -> impl Iterator<Item = &'t str> {
    let is_read = |part: &Node<'_>| {
        let is_updated = part.holder_as(Field::Target).is_some_and(|s| s.kind() == Kind::AugAssign);
        part.kind() == Kind::Name && (part.is_value() || is_updated)
    };
    node.descendants().filter(is_read).map(Node::label)
}

/// The variables that a statement binds in its own scope.
pub(super) fn variables_bound<'t>(statement: Node<'t>) -> Vec<&'t str> {
    match statement.kind() {
        Kind::Def | Kind::Class => vec![statement.name().label()],
        Kind::Import | Kind::ImportFrom => {
            let bound = |alias: Node<'t>| {
                let name = if alias.alias().is_absent() { alias.name() } else { alias.alias() };
                name.label().split('.').next()
            };
            statement.aliases().children().filter_map(bound).collect()
        }
        _ => {
            let is_own = |node: Node<'_>| {
                let kind = node.kind();
                !matches!(kind, Kind::Def | Kind::Class | Kind::Lambda) && !kind.is_comprehension()
            };
            let names = |node: Node<'t>| match node.kind() {
                Kind::Name if node.is_target() => vec![node.label()],
                Kind::Def | Kind::Class => vec![node.name().label()],
                _ => Vec::new(),
            };
            statement.walk(is_own).flat_map(names).collect()
        }
    }
}

/// A part of a file, with the indentation of its first line replaced by `indentation` on all its
/// later lines. Lines inside strings stay as they are, and each line break becomes `\n`.
pub(super) fn reindented(node: Node<'_>, range: Range<usize>, indentation: &str) -> String {
    let tree = node.tree();
    let (old, mut at, mut text) = (tree.indentation_at(range.start), range.start, String::new());
    for line in tree.text()[range.clone()].split_inclusive('\n') {
        match line.strip_prefix(old) {
            Some(rest) if at > range.start && !tree.is_inside_string(at) => {
                text += if rest.trim().is_empty() { "" } else { indentation };
                text += rest;
            }
            _ => text += line,
        }
        at += line.len();
    }
    text.replace("\r\n", "\n")
}

pub(super) fn replaced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

pub(super) fn with_its_comma(argument: Node<'_>) -> Range<usize> {
    match (
        argument.previous_sibling(),
        argument.next_sibling(),
        argument.parent().and_then(Node::parent),
    ) {
        (Some(previous), ..) => previous.extent().end..argument.extent().end,
        (None, Some(next), _) => argument.extent().start..next.extent().start,
        (None, None, Some(call)) => call.callee().extent().end + 1..call.range().end - 1,
        (None, None, None) => argument.extent(),
    }
}

/// A string literal with this value, in these quotes unless the others spare an escape.
pub(super) fn quoted(value: &str, quote: char) -> String {
    let other = if quote == '"' { '\'' } else { '"' };
    let quote = if value.contains(quote) && !value.contains(other) { other } else { quote };
    let escaped = |c: char| match c {
        '\n' => r"\n".to_owned(),
        '\r' => r"\r".to_owned(),
        '\t' => r"\t".to_owned(),
        _ if c == '\\' || c == quote => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ if c.is_alphanumeric() => c.to_string(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", u32::from(c)),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("{quote}{}{quote}", value.chars().map(escaped).collect::<String>())
}

/// A bytes literal. Each character of `value` stands for a byte.
pub(super) fn quoted_bytes(value: &str, quote: char) -> String {
    let escaped = |c: char| match c.is_ascii() {
        true => c.to_string(),
        false => format!("\\x{:02x}", u32::from(c) & 0xff),
    };
    format!("b{}", quoted(value, quote).chars().map(escaped).collect::<String>())
}

/// `OrderedSet` as `ordered_set`. What cannot be in a name becomes one underscore.
pub(super) fn snake_case(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let mut name = String::new();
    for (at, &c) in characters.iter().enumerate() {
        let follows_word = at > 0 && characters[at - 1].is_ascii_lowercase();
        let leads_word = at > 0
            && characters[at - 1].is_ascii_uppercase()
            && characters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        if c.is_ascii_uppercase() && (follows_word || leads_word) {
            name.push('_');
        }
        name.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
    }
    name.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

pub(super) fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where `word` stands in `text`, and is no part of a longer word.
pub(super) fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Range<usize>> {
    let ranges = text.match_indices(word).map(|(at, word)| at..at + word.len());
    ranges.filter(|at| {
        !text[..at.start].ends_with(is_word_part) && !text[at.end..].starts_with(is_word_part)
    })
}

pub(super) fn on_one_line(code: &str) -> String {
    let line = code.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")");
    if code.contains('\n') { line } else { code.to_owned() }
}

/// Code on one line, cut short if it is long.
pub(super) fn clipped(code: &str) -> String {
    const MOST: usize = 70;
    let line = on_one_line(code);
    match line.char_indices().nth(MOST) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// `items` without the repeats, in their order.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

    use super::*;

    #[test]
    fn a_quoted_text_stays_that_text() {
        for text in ["a", "it's", "\"'", "\\", "a\nb\r\0", "é\u{202e}\u{1f600}", "\"); exit(\""] {
            let tree = Tree::parse(&quoted(text, '"')).unwrap();
            let literal = tree.root().child(0).value();
            assert_eq!((literal.kind(), literal.label()), (Kind::Str, text));
        }
        assert_eq!(quoted_bytes("a\u{ff}", '\''), r"b'a\xff'");
    }

    #[test]
    fn reindenting_leaves_the_lines_of_a_string_alone() {
        let tree =
            Tree::parse("if a:\r\n    f(\r\n        '''x\r\n    y''',\r\n    )\r\n").unwrap();
        let call = tree.root().child(0).first_clause().body().child(0);
        assert_eq!(reindented(call, call.range(), "\t"), "f(\n\t    '''x\n    y''',\n\t)");
    }

    #[test]
    fn names_are_written_in_snake_case() {
        let names = ["OrderedSet.__eq__", "TOMLFile", "'a-b'"].map(snake_case);
        assert_eq!(names, ["ordered_set_eq", "toml_file", "a_b"]);
    }
}
