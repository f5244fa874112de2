//! What the code around a mutant suggests as input: its constants, its types and its names.

use mbhmpi_python::{Field, Kind, Node, Tree};

use super::catalogue::{any_keywords, initialiser};
use super::infection::Infection;
use super::syntax::{
    called_name, distinct, integer, is_word_part, last_name, positional_arguments,
};
use super::target::Target;

/// A longer string is a message or a pattern, and no value that an input could have.
const LONGEST_TEXT: usize = 24;
const MOST_CONSTANTS: usize = 8;

/// In each list, what is nearest to the change comes first.
#[derive(Default)]
pub(super) struct Hints {
    pub(super) integers: Vec<i64>,
    pub(super) texts: Vec<String>,
    /// Variables, attributes and functions, without leading underscores.
    pub(super) names: Vec<String>,
    /// The keys that are looked up in a `**` parameter, each with the code of its default.
    pub(super) options: Vec<(String, String)>,
    /// The types that `isinstance` asks for, and the exceptions that are caught.
    pub(super) types: Vec<String>,
    pub(super) mentions_none: bool,
    /// Whether the mutated function ever returns a value.
    pub(super) returns_value: bool,
    /// The values that the operands had, as Python shows them.
    pub(super) seen: Vec<String>,
}

impl Hints {
    pub(super) fn new(target: &Target<'_>, infection: &Infection) -> Self {
        let mut hints = Self::default();
        for site in target.sites() {
            hints.read(site.node);
            if let Ok(mutated) = Tree::parse(&site.mutated_code) {
                // That a mutant passes `None` does not make it an input that the code takes.
                let mentions_none = hints.mentions_none;
                hints.read(mutated.root());
                hints.mentions_none = mentions_none;
            }
            let operands = infection.operands.iter().filter(|operand| operand.site == site.number);
            hints.seen.extend(operands.flat_map(|operand| operand.values.iter().cloned()));
        }
        let node = target.node();
        let gives_value = |node: Node<'_>| node.kind() == Kind::Return && !node.value().is_absent();
        hints.returns_value =
            target.function().is_some_and(|own| own.descendants().any(gives_value));
        hints.read(head(node.line()));
        guards(node).into_iter().for_each(|guard| hints.read(guard));
        // A name's value comes from the assignments to it.
        let scopes = [
            target.function(),
            target.class().and_then(initialiser),
            target.class(),
            Some(node.tree().root()),
        ];
        for scope in scopes.into_iter().flatten() {
            let enters =
                |inner: Node<'_>| scope.kind() == Kind::Def || inner.defined_name().is_none();
            let assignments = scope
                .walk(enters)
                .filter(|one| matches!(one.kind(), Kind::Assign | Kind::AnnAssign));
            for assignment in assignments.collect::<Vec<_>>().into_iter().rev() {
                if last_name(assignment.target()).is_some_and(|name| hints.names(name)) {
                    hints.read(assignment.value());
                }
            }
        }
        let seen =
            hints.seen.iter().filter_map(|value| value.parse::<i64>().ok()).take(MOST_CONSTANTS);
        let mut integers = distinct(hints.integers.iter().copied());
        integers.truncate(MOST_CONSTANTS / 2);
        let neighbours = integers
            .iter()
            .flat_map(|&number| [number.saturating_add(1), number.saturating_sub(1)]);
        hints.integers = distinct(integers.iter().copied().chain(neighbours).chain(seen));
        hints.integers.truncate(MOST_CONSTANTS);
        hints.texts = distinct(hints.texts).into_iter().take(MOST_CONSTANTS).collect();
        hints
    }

    pub(super) fn names(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name.trim_start_matches('_'))
    }

    pub(super) fn names_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.names(name))
    }

    pub(super) fn default_of_option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(own, _)| own == name).map(|(_, default)| default.as_str())
    }

    pub(super) fn has_type(&self, names: &[&str]) -> bool {
        self.types.iter().any(|own| names.contains(&own.as_str()))
    }

    fn read(&mut self, code: Node<'_>) {
        for node in code.descendants().filter(|node| !node.is_frozen()) {
            match node.kind() {
                Kind::Int | Kind::UnaryOp => self.integers.extend(integer(node)),
                Kind::Str | Kind::Bytes => {
                    let is_message =
                        node.line().kind() == Kind::Raise || node.label().len() > LONGEST_TEXT;
                    if !is_message && !node.label().starts_with("XX") {
                        self.texts.push(node.label().to_owned());
                        if is_option(node) && !self.names(node.label()) {
                            let default = node.next_sibling().map_or("", Node::text);
                            self.names.push(node.label().to_owned());
                            self.options.push((node.label().to_owned(), default.to_owned()));
                        }
                    }
                }
                Kind::None => self.mentions_none = true,
                Kind::Name if !self.names(node.label()) => {
                    self.names.push(node.label().trim_start_matches('_').to_owned());
                }
                Kind::Call if called_name(node) == Some("isinstance") => {
                    positional_arguments(node).skip(1).for_each(|types| self.read_types(types));
                }
                _ => {}
            }
            if node.is(Field::Exception) && node.line().kind() == Kind::ExceptClause {
                self.read_types(node);
            }
        }
    }

    fn read_types(&mut self, types: Node<'_>) {
        let names = types.descendants().filter(|node| node.kind() == Kind::Name);
        self.types.extend(names.map(|name| name.label().to_owned()));
    }
}

/// Whether a string is a key of its function's `**` parameter, as in `options.get("wrap", False)`,
/// `kwargs["wrap"]`, `"wrap" in kwargs` or `read(options, "wrap")`.
fn is_option(text: Node<'_>) -> bool {
    let Some(keywords) = text.function().and_then(any_keywords) else { return false };
    let is_keywords = |node: Node<'_>| node.kind() == Kind::Name && node.label() == keywords;
    let holder = text.ancestors().skip(1).find(|holder| !holder.kind().is_list());
    let is_name =
        text.label().starts_with(char::is_alphabetic) && text.label().chars().all(is_word_part);
    is_name
        && text.previous_sibling().is_none_or(|before| before.kind() != Kind::Str)
        && holder.is_some_and(|holder| holder.descendants().any(is_keywords))
}

/// What a clause tests. Any other line is itself.
fn head(line: Node<'_>) -> Node<'_> {
    match line.kind() {
        Kind::IfClause | Kind::WhileClause => line.test(),
        Kind::ForClause => line.iterable(),
        Kind::ExceptClause => line.exception(),
        Kind::Def => line.parameters(),
        Kind::Class | Kind::Module => line.child(0),
        _ => line,
    }
}

/// The conditions that decide whether `node` runs, the innermost first.
fn guards(node: Node<'_>) -> Vec<Node<'_>> {
    let mut guards = Vec::new();
    for holder in node.ancestors().take_while(|holder| holder.defined_name().is_none()) {
        if holder.kind().is_clause() {
            let earlier = std::iter::successors(Some(holder), |clause| clause.previous_sibling());
            let has_head = |clause: &Node<'_>| {
                !matches!(
                    clause.kind(),
                    Kind::ElseClause | Kind::TryClause | Kind::FinallyClause | Kind::Case
                )
            };
            guards.extend(earlier.filter(has_head).take(2).map(head));
        } else if holder.kind().is_statement() {
            let before = holder.previous_sibling().filter(|before| before.kind() == Kind::If);
            guards.extend(before.map(|before| before.first_clause().test()));
        }
    }
    guards
}
