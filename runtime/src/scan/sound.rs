//! The one check for a fix that was learned at another place: what would it break at this one?
//!
//! Each flaw is counted in the file before and after the fix, so one that was there already does no harm.

use mbhmpi_python::{Edit, Field, Kind, Model, Node, Pattern, Symbol, Tree};
use rustc_hash::FxHashSet;

/// The tag of an operator whose fixes are checked. A person who writes a fix may well mean it to add a
/// `return` or a `yield`.
pub const MINED_TAG: &str = "mined";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Some code can no longer run.
    Unreachable,
    /// A function becomes a generator.
    Generator,
    /// A function comes to call itself.
    Recursion,
    /// A loop gains a `return` or a `break`.
    LeavesLoop,
    /// A condition tests what an earlier or outer one has.
    RepeatedGuard,
    /// An `__init__` no longer gives a field its value.
    LostField,
    /// A name is read where it is not bound.
    Undefined,
    /// The new code reads a name that means something else there.
    OtherMeaning,
}

/// What `edit` would break, if it were made for a match at `place`. `globals` are the names that it means
/// as builtins or as the module's.
pub fn flaws(place: Node<'_>, edit: &Edit, globals: &[String]) -> Vec<Flaw> {
    let (old, mut text) = (place.tree(), place.tree().text().to_owned());
    text.replace_range(edit.range.clone(), &edit.text);
    let Ok(new) = Tree::parse(&text) else { return vec![Flaw::Unreachable] };
    let mut flaws = flaws_between(old.root(), new.root());
    let model = Model::of(old);
    let is_hidden = |name: &String| {
        let symbol = model.lookup(name, place).filter(|symbol| symbol.imports().next().is_none());
        symbol.is_some_and(Symbol::is_function_variable)
    };
    flaws.extend(globals.iter().any(is_hidden).then_some(Flaw::OtherMeaning));
    flaws.extend(
        (unbound_reads(&Model::of(&new)) > unbound_reads(&model)).then_some(Flaw::Undefined),
    );
    flaws
}

/// The flaws of control flow and of state that `new` has more of than `old`.
pub fn flaws_between(old: Node<'_>, new: Node<'_>) -> Vec<Flaw> {
    let counts = [old, new].map(|root| {
        let count = |is_flaw: fn(Node<'_>) -> bool| {
            root.descendants().filter(|&node| is_flaw(node)).count() as isize
        };
        [
            (Flaw::Unreachable, count(|node| node.starts_dead_code())),
            (Flaw::Generator, count(is_generator)),
            (Flaw::Recursion, count(calls_own_function)),
            (Flaw::LeavesLoop, count(leaves_loop)),
            (Flaw::RepeatedGuard, repeated_guards(root, &mut Vec::new()) as isize),
            (Flaw::LostField, -(root.descendants().map(fields_set_by).sum::<usize>() as isize)),
        ]
    });
    let [before, after] = counts;
    before.into_iter().zip(after).filter(|(old, new)| new.1 > old.1).map(|(old, _)| old.0).collect()
}

/// The variables that a rule's `replacement` spells, but for `self` and `cls`.
pub(super) fn spelled_names(replacement: &str) -> Vec<String> {
    let Ok(code) = Pattern::parse(replacement) else { return Vec::new() };
    let is_spelled = |name: &Node<'_>| {
        name.kind() == Kind::Name && name.is_value() && !code.text_of(*name).starts_with('$')
    };
    let names = code.roots().flat_map(Node::descendants).filter(is_spelled).map(Node::label);
    names.filter(|name| !matches!(*name, "self" | "cls")).map(String::from).collect()
}

fn is_generator(function: Node<'_>) -> bool {
    let own = function.walk(|node| !matches!(node.kind(), Kind::Def | Kind::Lambda));
    function.kind() == Kind::Def
        && own.into_iter().any(|node| matches!(node.kind(), Kind::Yield | Kind::YieldFrom))
}

fn calls_own_function(call: Node<'_>) -> bool {
    let Some((callee, function)) =
        call.get(Field::Callee).and_then(|callee| Some((callee, call.function()?)))
    else {
        return false;
    };
    let is_method = function.ancestors().nth(2).is_some_and(|outer| outer.kind() == Kind::Class);
    let name = match callee.kind() {
        Kind::Name if !is_method => callee,
        Kind::Attribute if is_method && callee.receiver().text() == "self" => callee.name(),
        _ => return false,
    };
    function.defined_name() == Some(name.label())
}

fn leaves_loop(statement: Node<'_>) -> bool {
    let mut around = statement.ancestors().take_while(|outer| outer.kind() != Kind::Def);
    matches!(statement.kind(), Kind::Return | Kind::Break)
        && around.any(|outer| matches!(outer.kind(), Kind::ForClause | Kind::WhileClause))
}

fn fields_set_by(function: Node<'_>) -> usize {
    let fields =
        function.descendants().filter(|node| node.kind() == Kind::Attribute && node.is_target());
    match function.defined_name() {
        Some("__init__") => fields.map(Node::hash).collect::<FxHashSet<_>>().len(),
        _ => 0,
    }
}

/// How many conditions in the statements of `node` test something that is among `tested`, or that a
/// guard before them or a clause around them tests.
fn repeated_guards(node: Node<'_>, tested: &mut Vec<u64>) -> usize {
    let (outer, mut repeats) = (tested.len(), 0);
    for subject in
        node.get(Field::Test).filter(|_| node.kind().is_clause()).map(subjects).unwrap_or_default()
    {
        repeats += usize::from(tested.contains(&subject));
        tested.push(subject);
    }
    let is_lines = |child: &Node<'_>| {
        child.kind().holds_lines() || child.kind().is_compound() || child.kind().is_clause()
    };
    for child in node.children().filter(is_lines) {
        repeats += repeated_guards(child, tested);
        let guard = child.get(Field::FirstClause).filter(|_| child.kind() == Kind::If);
        tested.extend(guard.into_iter().flat_map(|clause| subjects(clause.test())));
    }
    tested.truncate(outer);
    repeats
}

/// The hash of each thing that a condition tests. `x`, `not x` and `x is None` all test `x`.
fn subjects(test: Node<'_>) -> Vec<u64> {
    let (mut pending, mut subjects) = (vec![test], Vec::new());
    while let Some(test) = pending.pop() {
        match test.kind() {
            Kind::BoolOp => pending.extend([test.left(), test.right()]),
            Kind::UnaryOp => pending.push(test.operand()),
            Kind::Compare if test.right().kind() == Kind::None => pending.push(test.left()),
            Kind::Compare if test.operator().label().ends_with("in") => {
                subjects.push(test.left().hash() ^ test.right().hash().rotate_left(1));
            }
            _ => subjects.push(test.hash()),
        }
    }
    subjects
}

/// How many reads are of a name that nothing defines, of a variable before its first value, or of a
/// handler's name outside that handler.
fn unbound_reads(model: &Model<'_>) -> usize {
    let too_early = |symbol: &Symbol<'_>| {
        let is_bound_at = |read: Node<'_>, binding: &Node<'_>| match binding.parent() {
            Some(handler) if handler.kind() == Kind::ExceptClause => handler.contains(read),
            _ => binding.id() < read.id() || binding.function() != read.function(),
        };
        let is_unbound =
            |read: &&Node<'_>| !symbol.bindings.iter().any(|binding| is_bound_at(**read, binding));
        if symbol.owner.kind() == Kind::Def {
            symbol.reads.iter().filter(is_unbound).count()
        } else {
            0
        }
    };
    model.undefined_names().count() + model.symbols().iter().map(too_early).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flaws_of(marked: &str, globals: &[&str]) -> Vec<Flaw> {
        let [before, old, new, after] = marked.split('|').collect::<Vec<_>>()[..] else {
            panic!("{marked}")
        };
        let tree = Tree::parse(&[before, old, after].concat()).unwrap();
        let edit =
            Edit { range: before.len()..before.len() + old.len(), text: new.into(), result: 0 };
        let place = tree.root().descendants().rfind(|node| node.range().start <= before.len());
        flaws(place.unwrap(), &edit, &globals.iter().map(|&name| name.into()).collect::<Vec<_>>())
    }

    #[test]
    fn each_flaw_is_told_and_a_harmless_fix_has_none() {
        for (marked, flaw) in [
            ("def f(a):\n |a()|return a|\n a()", Flaw::Unreachable),
            ("def f(a):\n |a()|yield a|", Flaw::Generator),
            ("def f(a):\n |a()|f(a)|", Flaw::Recursion),
            ("class A:\n def f(self):\n  |self.g()|self.f()|", Flaw::Recursion),
            ("def f(a):\n for b in a:\n  |b()|if b.x: return|", Flaw::LeavesLoop),
            ("def f(a):\n if a.x and a.y:\n  |a()|if a.y: a()|", Flaw::RepeatedGuard),
            ("def f(a):\n if not a: return\n |a()|if a is not None: a()|", Flaw::RepeatedGuard),
            ("def __init__(self):\n |self.a = {}|self.a.clear()|", Flaw::LostField),
            ("def f(a):\n |a()|b()|", Flaw::Undefined),
            ("def f(a):\n |a()|a(b)|\n b = 1", Flaw::Undefined),
            ("def f(a):\n try: a()\n except OSError as e: pass\n |a()|a(e)|", Flaw::Undefined),
            ("def f(a, list):\n return |a|list(a)|", Flaw::OtherMeaning),
        ] {
            assert_eq!(
                flaws_of(
                    marked,
                    &spelled_names("list($x)").iter().map(|name| &**name).collect::<Vec<_>>()
                ),
                [flaw],
                "{marked}"
            );
        }
        assert_eq!(flaws_of("def f(a):\n yield a\n |a()|if a: yield list(a)|", &["list"]), []);
    }
}
