//! What the code around a survivor, and its change, suggest of it. `likelihood` weighs these signs.

use mbhmpi_python::{Field, Kind, Node};

use super::grouping::{Member, is_private};
use super::repeats::{only_raises, raised_type};

/// A number of this many digits is mostly a limit or a size, whose exact value nobody tests.
const DIGITS_OF_A_SIZE: usize = 4;
/// These give a value that serves where their argument did, as a rule.
const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "dict", "float", "frozenset", "int", "iter", "list", "str", "tuple"];

/// Whether `node` is a clause such as `if x is None: raise RuntimeError`, or `else: raise AssertionError`.
pub(super) fn checks_the_impossible(node: Node<'_>) -> bool {
    let is_check = matches!(node.kind(), Kind::IfClause | Kind::ElseClause) && only_raises(node);
    let is_for_none = node
        .get(Field::Test)
        .is_some_and(|test| test.kind() == Kind::Compare && test.right().kind() == Kind::None);
    match is_check.then(|| raised_type(node)).flatten().map(Node::label) {
        Some("AssertionError") => true,
        Some("RuntimeError") => is_for_none,
        _ => false,
    }
}

pub(super) fn removes_check(member: &Member<'_>) -> bool {
    let last = member.line.get(Field::Body).and_then(|body| body.children().next_back());
    member.is_removal() && last.is_some_and(|last| last.kind() == Kind::Raise)
}

pub(super) fn is_detail(member: &Member<'_>) -> bool {
    let (part, line) = (changed_part(member), member.line);
    let lies_in = |kind| part.ancestors().any(|outer| outer.kind() == kind);
    let function = line.function().and_then(Node::defined_name);
    let is_in_initializer = function == Some("__init__");
    let is_still_text = member.judged.mutant.replacement.ends_with(['"', '\'']);
    match (line.kind(), part.kind()) {
        (Kind::Raise, _) => !member.is_removal(),
        (_, Kind::Str | Kind::Bytes) if is_still_text => !lies_in(Kind::Compare),
        (_, Kind::Starred | Kind::DoubleStarred) => true,
        (_, Kind::Int) if part.label().len() >= DIGITS_OF_A_SIZE => !lies_in(Kind::Compare),
        (Kind::Assert, _) => true,
        _ if is_in_enum(line) || function == Some("__hash__") => true,
        (Kind::Def | Kind::Class, Kind::Int | Kind::Float) => true,
        (Kind::Def | Kind::Class, _) => lies_in(Kind::Decorators) || is_in_private(line),
        (Kind::Assign | Kind::AnnAssign, _) => {
            let value = line.value();
            let is_constant = value.children().len() == 0 && value.kind() != Kind::Name;
            let is_empty =
                value.get(Field::Arguments).is_some_and(|list| list.children().len() == 0);
            value.kind() == Kind::None || (is_constant || is_empty) && is_in_initializer
        }
        _ => false,
    }
}

/// The smallest code that holds all that differs.
pub(super) fn changed_part<'r>(member: &Member<'r>) -> Node<'r> {
    let mutant = &member.judged.mutant;
    let (old, new) = (mutant.original.as_bytes(), mutant.replacement.as_bytes());
    let same = |(a, b): &(&u8, &u8)| a == b;
    let head = old.iter().zip(new).take_while(same).count();
    // Two arguments may begin alike, as `*args` and `**options` do.
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_*".contains(byte);
    let splits_word =
        [old, new].iter().any(|code| code.get(head).is_some_and(|byte| is_in_word(&byte)));
    let head =
        head - old[..head].iter().rev().take_while(|byte| splits_word && is_in_word(byte)).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let differing = &old[head..old.len() - tail];
    let is_separator = |byte: &&u8| **byte == b',' || byte.is_ascii_whitespace();
    let start = mutant.range.start + head + differing.iter().take_while(is_separator).count();
    let end = mutant.range.end - tail - differing.iter().rev().take_while(is_separator).count();
    let holds = |node: &Node<'_>| node.range().start <= start && end <= node.range().end;
    let inwards = std::iter::successors(Some(member.line), |node| node.children().find(holds));
    inwards.last().unwrap_or(member.line)
}

pub(super) fn is_in_private(node: Node<'_>) -> bool {
    node.ancestors().filter_map(Node::defined_name).any(is_private)
}

/// Whether the line on which `node` starts has coverage.py's pragma.
pub(super) fn is_excused(node: Node<'_>) -> bool {
    let start = node.defined_name().map_or(node, |_| node.name()).range().start;
    let first_line = node.tree().text()[start..].lines().next().unwrap_or_default();
    node.kind() != Kind::Module && first_line.contains("pragma: no cover")
}

/// Whether the mutant says the same in other words, for all but unusual values: a truth value for a
/// comparison with `None`, or a value for its conversion.
pub(super) fn is_paraphrase(member: &Member<'_>) -> bool {
    let mutant = &member.judged.mutant;
    let (old, new) = (mutant.original.trim(), mutant.replacement.trim());
    let [is_none, is_not_none] = [" is None", " is not None"].map(|test| old.strip_suffix(test));
    let converted = old.strip_suffix(')').and_then(|call| call.split_once('('));
    is_not_none == Some(new)
        || is_none.is_some() && is_none == new.strip_prefix("not ")
        || converted.is_some_and(|(name, value)| value == new && CONVERSIONS.contains(&name))
}

/// Whether the mutant removes an `if` that leaves early.
pub(super) fn removes_exit(member: &Member<'_>) -> bool {
    member.is_removal() && member.line.kind() == Kind::IfClause && member.line.ends_in_exit()
}

/// Whether the mutant does the work of an `if` also where that would have saved it: filling a cache,
/// or looping over nothing.
pub(super) fn undoes_saving(member: &Member<'_>) -> bool {
    let (line, mutant) = (member.line, &member.judged.mutant);
    let is_unwrapped = line.kind() == Kind::IfClause
        && mutant.range.start <= line.range().start
        && line.test().range().end < mutant.range.end
        && !member.is_removal();
    is_unwrapped && {
        let (test, last) = (line.test(), line.body().children().next_back().unwrap_or(line));
        let target = last.get(Field::Target).filter(|target| target.kind() == Kind::Subscript);
        match (test.kind(), last.kind()) {
            (Kind::Compare, _) if test.operator().label() == "not in" => {
                target.is_some_and(|target| target.receiver().hash() == test.right().hash())
            }
            (_, Kind::For) => last.first_clause().iterable().hash() == test.hash(),
            _ => false,
        }
    }
}

/// Whether `node` is in the body of a class that derives from an `Enum`.
fn is_in_enum(node: Node<'_>) -> bool {
    let class = node.ancestors().find(|outer| outer.defined_name().is_some());
    let bases = class.and_then(|class| class.get(Field::Arguments));
    bases.is_some_and(|bases| bases.children().any(|base| base.text().ends_with("Enum")))
}
