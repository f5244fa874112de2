//! A test file, and the habits that a new test in it must follow.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mbhmpi_python::{Kind, Node, Source, is_builtin_name};
use rustc_hash::FxHashSet;

use super::syntax::{called_name, distinct, is_literal, positional_arguments, variables_bound};

const MOST_GETTERS: usize = 6;
/// Calling one of these to look at an object would change it.
const CHANGING_METHODS: [&str; 9] =
    ["clear", "close", "copy", "next", "pop", "popitem", "read", "readline", "wait"];

pub(super) struct TestFile {
    pub(super) name: String,
    pub(super) source: Source,
    /// The quote that most of its strings have.
    pub(super) quote: char,
    /// The methods that its assertions call with no argument, the commonest first.
    pub(super) getters: Vec<String>,
    globals: FxHashSet<String>,
}

impl TestFile {
    pub(super) fn new(name: String, source: Source) -> Self {
        let root = source.tree().root();
        let strings = root.descendants().filter(|node| node.kind() == Kind::Str);
        let singles: isize =
            strings.map(|one| if one.text().ends_with('\'') { 1 } else { -1 }).sum();
        let mut calls = BTreeMap::<_, usize>::new();
        let assertions = root.descendants().filter(|&node| is_assertion(node));
        for call in assertions.flat_map(Node::descendants).filter(|node| node.kind() == Kind::Call)
        {
            let is_getter =
                call.callee().kind() == Kind::Attribute && call.arguments().child_ids().is_empty();
            let is_harmless =
                |name: &&str| !name.starts_with('_') && !CHANGING_METHODS.contains(name);
            if let Some(name) = called_name(call).filter(|name| is_getter && is_harmless(name)) {
                *calls.entry(name).or_default() += 1;
            }
        }
        let mut getters: Vec<_> = calls.into_iter().collect();
        getters.sort_by_key(|(_, count)| Reverse(*count));
        Self {
            name,
            quote: if singles > 0 { '\'' } else { '"' },
            getters: getters.iter().take(MOST_GETTERS).map(|(name, _)| name.to_string()).collect(),
            globals: root.children().flat_map(variables_bound).map(String::from).collect(),
            source,
        }
    }

    /// Whether a name means something everywhere in the file.
    pub(super) fn knows(&self, name: &str) -> bool {
        self.globals.contains(name) || is_builtin_name(name)
    }
}

/// An `assert`, or a call such as `self.assertEqual(…)` or `mock.assert_called()`.
pub(super) fn is_assertion(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Assert => true,
        Kind::Expression => called_name(statement.value()).is_some_and(|name| {
            name.trim_start_matches('_').starts_with("assert") || ["raises", "fail"].contains(&name)
        }),
        _ => false,
    }
}

/// A `with` that expects an exception, a warning or a log record.
pub(super) fn is_expectation(statement: Node<'_>) -> bool {
    let expects = |item: Node<'_>| {
        called_name(item.value()).is_some_and(|name| {
            name.starts_with("assert") || ["raises", "warns", "deprecated_call"].contains(&name)
        })
    };
    statement.kind() == Kind::With && statement.items().children().any(expects)
}

/// The expressions whose values an assertion is about.
pub(super) fn subjects_of<'t>(assertion: Node<'t>) -> Vec<Node<'t>> {
    let mut subjects = Vec::new();
    match assertion.kind() {
        Kind::Assert => collect_subjects(assertion.test(), &mut subjects),
        _ if assertion.value().kind() == Kind::Call => {
            let arguments = positional_arguments(assertion.value()).take(2);
            arguments.for_each(|argument| collect_subjects(argument, &mut subjects));
        }
        _ => {}
    }
    // An expected value is seldom a call of the project's, and a bare name is looked at anyway.
    let is_computed = |subject: &Node<'_>| subject.kind() != Kind::Name;
    match subjects.iter().any(is_computed) {
        true => distinct(subjects.into_iter().filter(is_computed)),
        false => subjects.into_iter().take(1).collect(),
    }
}

fn collect_subjects<'t>(node: Node<'t>, subjects: &mut Vec<Node<'t>>) {
    match node.kind() {
        _ if is_literal(node) || !node.kind().is_expression() => {}
        Kind::BoolOp | Kind::Chain => {
            node.children().for_each(|part| collect_subjects(part, subjects))
        }
        Kind::UnaryOp if node.operator().label() == "not" => {
            collect_subjects(node.operand(), subjects)
        }
        Kind::Compare => {
            let (left, right) = (node.left(), node.right());
            let is_membership = node.operator().label().ends_with("in");
            collect_subjects(
                if is_membership || is_literal(left) { right } else { left },
                subjects,
            );
        }
        Kind::Call if matches!(called_name(node), Some("isinstance" | "len" | "type" | "bool")) => {
            positional_arguments(node).take(1).for_each(|one| collect_subjects(one, subjects));
        }
        _ => subjects.push(node),
    }
}
