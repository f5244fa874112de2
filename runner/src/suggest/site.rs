//! The code that one edit changes, as the smallest piece whose values are worth comparing.
//!
//! For `count > 10` to `count > 11` that is the comparison, since the two numbers always differ.
//! Where statements come or go, it is these, with the variables that they name.

use mbhmpi_python::{Field, Kind, Node, Tree};

use super::marks::{Mark, Marker, Statements, is_condition};
use super::syntax::{distinct, is_dotted, is_literal, positional_arguments};

const MOST_OPERANDS: usize = 3;
const MOST_PATHS: usize = 8;

pub(super) struct Site<'t> {
    pub(super) number: usize,
    /// The clean expression, or the first clean statement, or else the nearest one.
    pub(super) node: Node<'t>,
    /// The expression with the mutant, if the site is an expression.
    pub(super) mutated_expression: Option<String>,
    /// The code that only the mutant has, which may be empty.
    pub(super) mutated_code: String,
    pub(super) operands: Vec<Operand<'t>>,
    /// The handlers that only the clean code has.
    pub(super) removed_handlers: Vec<Node<'t>>,
    /// It changes a definition, whose value cannot be compared.
    pub(super) is_definition: bool,
    pub(super) clean_marks: Vec<Mark>,
    /// Their offsets are those of the file with this one edit.
    pub(super) mutant_marks: Vec<Mark>,
}

/// A part of the clean code whose values explain those of the whole.
pub(super) struct Operand<'t> {
    pub(super) node: Node<'t>,
    pub(super) is_truth: bool,
    /// The constants that either version compares it with, as Python shows them.
    pub(super) boundaries: Vec<String>,
}

/// The same part of the clean tree and of the mutant's.
enum Change<'t, 'm> {
    Expression(Node<'t>, Node<'m>),
    Statements(Statements<'t>, Statements<'m>),
}

impl<'t, 'm> Change<'t, 'm> {
    fn nodes(&self) -> (Vec<Node<'t>>, Vec<Node<'m>>) {
        match self {
            Self::Expression(old, new) => {
                (old.descendants().collect(), new.descendants().collect())
            }
            Self::Statements(old, new) => (old.nodes().collect(), new.nodes().collect()),
        }
    }
}

impl<'t> Site<'t> {
    /// `None` if the trees are equal, or differ only in their imports.
    pub(super) fn between(clean: &'t Tree, mutant: &Tree, number: usize) -> Option<Self> {
        let (mut before, mut after) = (Marker::new(number), Marker::new(number));
        let (old_part, new_part) = narrowest(clean.root(), mutant.root())?;
        let change = widened(old_part, new_part)?;
        let mut site = match &change {
            &Change::Expression(old, new) => {
                let around = statements_with_effects(old, new);
                if let Some((old, new)) = &around {
                    mark_statements(&mut before, &mut after, old, new);
                }
                before.value(old, around.is_none());
                after.value(new, around.is_none());
                Self {
                    mutated_expression: Some(new.text().to_owned()),
                    operands: operands_of_expression(old, new),
                    ..Self::at(old, number, format!("({})", new.text()))
                }
            }
            Change::Statements(old, new) => {
                let is_import =
                    |node: Node<'_>| matches!(node.kind(), Kind::Import | Kind::ImportFrom);
                if old.iter().next().is_none() && new.iter().all(is_import) {
                    return None;
                }
                mark_statements(&mut before, &mut after, old, new);
                Self::of_statements(old, new, number)
            }
        };
        if !mark_dropped_argument(&mut before, &mut after, old_part, new_part)
            && !mark_dropped_argument(&mut after, &mut before, new_part, old_part)
        {
            let (old, new) = change.nodes();
            changed_calls(&old, &new).for_each(|call| before.call(call));
            changed_calls(&new, &old).for_each(|call| after.call(call));
        }
        for (number, operand) in site.operands.iter().enumerate() {
            before.operand(operand.node, number, operand.is_truth);
        }
        (site.clean_marks, site.mutant_marks) = (before.marks, after.marks);
        Some(site)
    }

    fn at(node: Node<'t>, number: usize, mutated_code: String) -> Self {
        Self {
            number,
            node,
            mutated_expression: None,
            mutated_code,
            operands: Vec::new(),
            removed_handlers: Vec::new(),
            is_definition: false,
            clean_marks: Vec::new(),
            mutant_marks: Vec::new(),
        }
    }

    fn of_statements(old: &Statements<'t>, new: &Statements<'_>, number: usize) -> Self {
        let is_kept = |node: Node<'_>| new.nodes().any(|other| other.hash() == node.hash());
        let clauses: Vec<_> = old.iter().flat_map(Node::children).collect();
        let tests = clauses.iter().filter(|clause| clause.kind() == Kind::IfClause);
        let tests = tests.map(|clause| clause.test());
        let values = old.iter().filter(|statement| {
            matches!(statement.kind(), Kind::Assign | Kind::AugAssign | Kind::Return)
                && !statement.value().is_absent()
                && !is_literal(statement.value())
        });
        let operands = tests.chain(values.map(Node::value)).take(MOST_OPERANDS);
        let operand = |node| Operand { node, is_truth: is_condition(node), boundaries: Vec::new() };
        let handlers = clauses.iter().copied().filter(|clause| clause.kind() == Kind::ExceptClause);
        let nearest = old.block.try_child(old.slots.start).or(old.block.children().next_back());
        let defines = |statement: Node<'_>| statement.defined_name().is_some();
        let code = new.iter().filter(|statement| !statement.kind().is_compound()).map(Node::text);
        let call = |statements: &Statements<'_>| {
            statements.slots.len() == 1
                && statements.iter().all(|one| one.kind() == Kind::Expression)
        };
        let operands = match old.iter().zip(new.iter()).next().filter(|_| call(old) && call(new)) {
            Some((old, new)) => operands_of_expression(old.value(), new.value()),
            None => operands.map(operand).collect(),
        };
        Self {
            operands,
            removed_handlers: handlers.filter(|&handler| !is_kept(handler)).collect(),
            is_definition: old.iter().any(defines) || new.iter().any(defines),
            ..Self::at(nearest.unwrap_or(old.block), number, code.collect::<Vec<_>>().join("\n"))
        }
    }
}

/// The smallest nodes that hold all that differs.
fn narrowest<'t, 'm>(mut old: Node<'t>, mut new: Node<'m>) -> Option<(Node<'t>, Node<'m>)> {
    loop {
        let differs = |(a, b): &(Node<'_>, Node<'_>)| a.hash() != b.hash();
        let is_alike = old.kind() == new.kind() && old.child_ids().len() == new.child_ids().len();
        let mut differing = old.children().zip(new.children()).filter(differs);
        match (differing.next(), differing.next()) {
            (Some(pair), None) if is_alike => (old, new) = pair,
            _ if old.hash() == new.hash() => return None,
            _ => return Some((old, new)),
        }
    }
}

/// The whole computation or the statements that hold two nodes which differ.
fn widened<'t, 'm>(mut old: Node<'t>, mut new: Node<'m>) -> Option<Change<'t, 'm>> {
    loop {
        if old.kind().holds_statements() {
            let is_same = |(a, b): &(Node<'_>, Node<'_>)| a.hash() == b.hash();
            let start = old.children().zip(new.children()).take_while(is_same).count();
            let ends = old.children().skip(start).rev().zip(new.children().skip(start).rev());
            let kept = ends.take_while(is_same).count();
            return Some(Change::Statements(
                Statements { block: old, slots: start..old.child_ids().len() - kept },
                Statements { block: new, slots: start..new.child_ids().len() - kept },
            ));
        }
        if stands_alone(old) && stands_alone(new) {
            return Some(Change::Expression(old, new));
        }
        (old, new) = (old.parent()?, new.parent()?);
    }
}

/// Whether a node is a value that is no mere step in computing another.
fn stands_alone(node: Node<'_>) -> bool {
    use Kind::*;
    let Some(parent) = node.parent() else { return false };
    let is_step = matches!(
        parent.kind(),
        BoolOp | BinOp | UnaryOp | Compare | Chain | Attribute | Subscript | Slice | Call | Await
    );
    let is_literal_part = matches!(parent.kind(), List | Tuple | Set | Pair | Starred)
        && parent.ancestors().take(3).any(|holder| matches!(holder.kind(), Compare | Subscript));
    let is_in_pattern_or_text = node
        .ancestors()
        .skip(1)
        .any(|holder| matches!(holder.kind(), FString | TString) || holder.is(Field::Pattern))
        || node.is(Field::Pattern);
    // What an argument of such a call does shows in its result, and nowhere else.
    let call = node.ancestors().skip(1).take(3).find(|holder| holder.kind() == Call);
    let is_setting = matches!(parent.kind(), Arguments | Keyword) && call.is_some_and(is_pure);
    let is_exception_type = node.is(Field::Exception) && parent.kind() == ExceptClause;
    node.is_value()
        && node.kind().is_expression()
        && parent.kind() != Expression
        && !(is_step || is_literal_part || is_in_pattern_or_text || is_setting || is_exception_type)
}

/// Whether a call is likely one of Python's own that only computes its result.
fn is_pure(call: Node<'_>) -> bool {
    const NAMES: &str = "abs all any bool callable count endswith enumerate find float get getattr \
        hasattr index int isinstance issubclass join len ljust lstrip max min partition range replace \
        rfind rjust round rpartition rsplit rstrip sorted split startswith str strip sum type";
    super::syntax::called_name(call).is_some_and(|name| NAMES.split(' ').any(|pure| pure == name))
}

/// The statement that holds a changed call, which may do more than give its value.
fn statements_with_effects<'t, 'm>(
    old: Node<'t>,
    new: Node<'m>,
) -> Option<(Statements<'t>, Statements<'m>)> {
    let calls = |node: Node<'_>| {
        let calls = node.descendants().filter(|part| part.kind() == Kind::Call && !is_pure(*part));
        calls.map(Node::hash).collect::<Vec<_>>()
    };
    let is_assigned = old.parent()?.kind() == Kind::Assign;
    if !is_assigned || calls(old) == calls(new) {
        return None;
    }
    Statements::only(old.line()).zip(Statements::only(new.line()))
}

fn mark_statements(
    before: &mut Marker,
    after: &mut Marker,
    old: &Statements<'_>,
    new: &Statements<'_>,
) {
    let mut paths: Vec<_> = old.nodes().filter_map(path).collect();
    paths.extend(new.nodes().filter_map(path));
    paths.sort_by_key(|(is_read, _)| *is_read);
    let mut paths = distinct(paths.into_iter().map(|(_, path)| path));
    paths.truncate(MOST_PATHS);
    // A property or a method keeps its state somewhere else in the object.
    let roots: Vec<_> =
        paths.iter().filter_map(|path| Some(path.split_once('.')?.0.to_owned())).collect();
    let is_super = |node: Node<'_>| node.kind() == Kind::Name && node.label() == "super";
    let instance = old.nodes().any(is_super).then(|| "self".to_owned());
    let paths = distinct(paths.into_iter().chain(roots).chain(instance)).join(" ");
    before.statements(old, &paths);
    after.statements(new, &paths);
}

/// The calls that only `own` has, and that may do more than give a value. A condition only asks.
fn changed_calls<'n>(own: &[Node<'n>], other: &[Node<'_>]) -> impl Iterator<Item = Node<'n>> {
    let is_changed = |node: &Node<'_>| {
        node.kind() == Kind::Call
            && !is_pure(*node)
            && !node.ancestors().any(is_condition)
            && other.iter().all(|other| other.hash() != node.hash())
    };
    own.iter().copied().filter(is_changed)
}

/// If `fewer` is the arguments `more` without one, that one is compared with the callee's default.
/// The call's result would not show what the callee does with it. Gives whether that is so.
fn mark_dropped_argument(
    passing: &mut Marker,
    omitting: &mut Marker,
    more: Node<'_>,
    fewer: Node<'_>,
) -> bool {
    let call = fewer.parent().filter(|call| call.kind() == Kind::Call && !is_pure(*call));
    let Some(call) = call.filter(|_| [more.kind(), fewer.kind()] == [Kind::Arguments; 2]) else {
        return false;
    };
    let is_dropped = |argument: &Node<'_>| {
        let others = more.children().filter(|other| other != argument);
        others.map(Node::hash).eq(fewer.children().map(Node::hash))
    };
    let Some(argument) = more.children().find(is_dropped) else { return false };
    passing.argument(argument);
    omitting.omission(call, argument);
    true
}

/// A whole dotted name that may hold state, and whether it is only read.
fn path(node: Node<'_>) -> Option<(bool, String)> {
    let is_variable = is_dotted(node) && (node.is_value() || node.is_target());
    let attribute =
        node.holder_as(Field::Receiver).filter(|holder| holder.kind() == Kind::Attribute);
    let is_whole = attribute.is_none_or(|attribute| attribute.is(Field::Callee));
    (is_variable && is_whole && !node.is(Field::Callee)).then(|| {
        let names = node.descendants().filter(|part| part.kind() == Kind::Name).map(Node::label);
        (!node.is_target(), names.collect::<Vec<_>>().join("."))
    })
}

fn operands_of_expression<'t>(old: Node<'t>, new: Node<'_>) -> Vec<Operand<'t>> {
    let mut nodes = Vec::new();
    collect_operands(old, true, &mut nodes);
    // What the mutant drops, or what stands beside its change, says the most.
    let is_kept = |node: Node<'_>| new.descendants().any(|other| other.hash() == node.hash());
    let is_far = |node: &Node<'_>| {
        node.parent().is_some_and(|parent| old.contains(parent) && is_kept(parent))
    };
    nodes.sort_by_key(|node| (is_kept(*node), is_far(node)));
    if old.kind() == Kind::Call && nodes.first().is_some_and(|&first| !is_kept(first)) {
        nodes.retain(|&node| !is_kept(node));
    }
    let mut operands: Vec<Operand<'t>> = Vec::new();
    for node in nodes {
        if operands.len() < MOST_OPERANDS
            && operands.iter().all(|one| one.node.hash() != node.hash())
        {
            let mut constants = boundaries(old, node.hash());
            constants.extend(boundaries(new, node.hash()));
            operands.push(Operand { node, is_truth: false, boundaries: distinct(constants) });
        }
    }
    operands
}

fn collect_operands<'t>(node: Node<'t>, is_whole: bool, operands: &mut Vec<Node<'t>>) {
    let mut collect = |part| collect_operands(part, false, operands);
    match node.kind() {
        Kind::BoolOp | Kind::BinOp | Kind::UnaryOp | Kind::Compare | Kind::Chain => {
            node.children().for_each(collect);
        }
        Kind::Conditional => collect(node.test()),
        Kind::Await => collect_operands(node.value(), is_whole, operands),
        Kind::Call if is_whole || super::syntax::called_name(node) == Some("isinstance") => {
            let receiver = node.callee().get(Field::Receiver);
            let keywords = node.arguments().children().filter(|one| one.kind() == Kind::Keyword);
            let count = if is_whole { usize::MAX } else { 1 };
            let arguments = positional_arguments(node).chain(keywords.map(Node::value));
            arguments.take(count).chain(receiver).for_each(collect);
        }
        Kind::Name if ["self", "cls"].contains(&node.label()) => {}
        Kind::Name | Kind::Attribute | Kind::Subscript | Kind::Call => operands.push(node),
        _ => {}
    }
}

fn boundaries(expression: Node<'_>, operand: u64) -> Vec<String> {
    let uses = expression.descendants().filter(|node| node.hash() == operand);
    let in_comparisons = uses.filter(|node| {
        node.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Compare | Kind::Chain))
    });
    let neighbours = in_comparisons.flat_map(|node| {
        [node.slot().wrapping_sub(2), node.slot() + 2].map(|slot| node.parent()?.try_child(slot))
    });
    let shown = |constant: Node<'_>| match constant.kind() {
        Kind::None | Kind::Bool => Some(constant.text().to_owned()),
        _ => super::syntax::integer(constant).map(|number| number.to_string()),
    };
    neighbours.flatten().filter_map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::super::marks::marked;
    use super::*;

    /// Both versions with their marks, in which `w` stands for the watch.
    fn watched(clean: &str, mutant: &str) -> [String; 2] {
        let trees = [clean, mutant].map(|text| Tree::parse(text).unwrap());
        let site = Site::between(&trees[0], &trees[1], 7).unwrap();
        [(clean, site.clean_marks), (mutant, site.mutant_marks)].map(|(text, marks)| {
            let text = marked(text, marks).unwrap();
            Tree::parse(&text).unwrap();
            text.replace("__mbhmpi__", "w")
        })
    }

    #[test]
    fn a_changed_constant_is_watched_through_its_comparison() {
        assert_eq!(
            watched("x = 0 if n > 10 else 3", "x = 0 if n > 11 else 3"),
            [
                "x = 0 if (w.truth(w.enter(7), ((w.operand(7, 0, (n))) > 10))) else 3",
                "x = 0 if (w.truth(w.enter(7), (n > 11))) else 3"
            ]
        );
    }

    #[test]
    fn a_removed_statement_is_watched_through_what_it_names() {
        assert_eq!(
            watched("if a:\n    b.c = 1  # d\ne()\n", "e()\n"),
            [
                "w.enter(7)\nif (w.condition(7, 0, (a))):\n    b.c = 1  # d\nw.leave(7, \"b.c a b\")\ne()\n",
                "w.enter(7); w.leave(7, \"b.c a b\"); e()\n"
            ]
        );
    }

    #[test]
    fn marks_fit_wherever_a_change_can_be() {
        let pairs = [
            ("while a: b(); break", "while a: b(); continue"),
            ("def f():\n\treturn", "def f():\n\tyield"),
            ("@d\ndef f(): pass", "def f(): pass"),
            ("x = f'{a + 1}'", "x = f'{a - 1}'"),
            ("a[1:2, 3] = b", "a[1:2, 4] = b"),
            ("f(x for x in y if x)", "f(x for x in y)"),
            ("match a:\n case 1: pass", "match a:\n case 2: pass"),
            ("try: a()\nexcept E: raise F from None", "a()"),
            ("if a:\n b()\n c()", "if a:\n b()"),
        ];
        for (clean, mutant) in pairs {
            assert!(watched(clean, mutant).iter().all(|text| text.contains("w.enter(7)")));
        }
    }
}
