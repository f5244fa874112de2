//! Calls that are put around code, so that the worker's study/watch.py hears of its values.

use std::ops::Range;

use mbhmpi_python::{Field, Kind, Node};

use super::syntax::{clipped, is_literal, quoted};

const WATCH: &str = "__mbhmpi__";
/// The label of an argument that only one version passes starts so, and ends with any name that it has.
pub(super) const ARGUMENT: &str = "argument ";

/// A text to insert.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub(super) offset: usize,
    /// Of marks at one offset, those that close come first, from the inside out. Those that open
    /// follow, from the outside in.
    order: (bool, isize),
    text: String,
}

/// Neighbouring statements of one block. There may be none.
#[derive(Clone)]
pub(super) struct Statements<'t> {
    pub(super) block: Node<'t>,
    pub(super) slots: Range<usize>,
}

impl<'t> Statements<'t> {
    pub(super) fn only(statement: Node<'t>) -> Option<Self> {
        Some(Self { block: statement.parent()?, slots: statement.slot()..statement.slot() + 1 })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let block = self.block;
        self.slots.clone().map(move |slot| block.child(slot))
    }

    /// The statements and all in them, but for the bodies of functions that they define.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let runs_now = |node: Node<'_>| !matches!(node.kind(), Kind::Def | Kind::Lambda);
        let statements = self.iter().filter(move |&statement| runs_now(statement));
        statements.flat_map(move |statement| statement.walk(runs_now))
    }
}

/// The marks of one site in one version of its file.
pub(super) struct Marker {
    site: usize,
    pub(super) marks: Vec<Mark>,
}

impl Marker {
    pub(super) fn new(site: usize) -> Self {
        Self { site, marks: Vec::new() }
    }

    /// With `enters`, each value is an evaluation of its own, and not part of that of statements.
    pub(super) fn value(&mut self, expression: Node<'_>, enters: bool) {
        let site = self.site;
        let method = if is_condition(expression) { "truth" } else { "value" };
        let site = if enters { format!("{WATCH}.enter({site})") } else { site.to_string() };
        self.wrap(expression, &format!("{method}({site}"), "");
    }

    pub(super) fn operand(&mut self, expression: Node<'_>, number: usize, is_truth: bool) {
        let method = if is_truth { "condition" } else { "operand" };
        self.wrap(expression, &format!("{method}({}, {number}", self.site), "");
    }

    /// Notes the values of `variables` before a statement, as the operands of their positions.
    pub(super) fn variables(&mut self, statement: Node<'_>, variables: &[&str]) {
        let site = self.site;
        let note = |(number, name)| format!("{WATCH}.operand({site}, {number}, {name})");
        let notes: Vec<_> = variables.iter().enumerate().map(note).collect();
        if !notes.is_empty() {
            self.before(statement, &notes.join("; "), -1);
        }
    }

    /// Notes how the statements end, and what they leave in `paths`.
    pub(super) fn statements(&mut self, own: &Statements<'_>, paths: &str) {
        let site = self.site;
        let (enter, leave) =
            (format!("{WATCH}.enter({site})"), format!("{WATCH}.leave({site}, \"{paths}\")"));
        let Range { start, end } = own.slots;
        match (own.block.try_child(start), end.checked_sub(1).map(|slot| own.block.child(slot))) {
            (Some(first), Some(last)) if start < end => {
                self.before(first, &enter, 0);
                self.after(last, &leave, 0);
            }
            (Some(next), _) => self.before(next, &format!("{enter}; {leave}"), -1),
            (None, Some(previous)) => self.after(previous, &format!("{enter}; {leave}"), -1),
            (None, None) => {}
        }
        for node in own.nodes() {
            match node.kind() {
                Kind::Return => self.exit(node, node.value(), "return"),
                Kind::Yield if !node.value().is_absent() => self.exit(node, node.value(), "yield"),
                Kind::Raise => {
                    self.exit(node, node.exception(), "raise");
                    if !node.cause().is_absent() {
                        self.exit(node, node.cause(), "from");
                    }
                }
                Kind::Break | Kind::Continue => self.note(node, node.text()),
                _ => {}
            }
        }
    }

    /// Has the watch listen to what a changed call does beside giving its value.
    pub(super) fn call(&mut self, call: Node<'_>) {
        let holder = call.ancestors().skip(1).find(|holder| holder.kind() != Kind::Await);
        let is_for_effect = holder.is_some_and(|holder| holder.kind() == Kind::Expression);
        let flag = if is_for_effect { ", True" } else { ", False" };
        self.wrap(call.callee(), &format!("callee({}", self.site), flag);
    }

    /// Notes an argument that the other version leaves out.
    pub(super) fn argument(&mut self, argument: Node<'_>) {
        let value = if argument.kind().is_expression() && !is_unpacked(argument) {
            argument
        } else {
            argument.value()
        };
        self.wrap(value, &format!("argument({}", self.site), &format!(", {}", label_of(argument)));
    }

    /// Notes what `call` gets in the place of an `argument` that only the other version passes.
    pub(super) fn omission(&mut self, call: Node<'_>, argument: Node<'_>) {
        let is_keyword = |one: Node<'_>| matches!(one.kind(), Kind::Keyword | Kind::DoubleStarred);
        let slot = match argument.kind() {
            Kind::Keyword => quoted(argument.name().label(), '\''),
            _ if !is_unpacked(argument) && argument.next_sibling().is_none_or(is_keyword) => {
                argument.slot().to_string()
            }
            _ => "None".to_owned(),
        };
        let rest = format!(", {}, {slot}", label_of(argument));
        self.wrap(call.callee(), &format!("omission({}", self.site), &rest);
    }

    /// Counts how often the code comes to a statement.
    pub(super) fn arrival(&mut self, statement: Node<'_>) {
        self.before(statement, &format!("{WATCH}.enter({})", self.site), -2);
    }

    fn exit(&mut self, statement: Node<'_>, value: Node<'_>, keyword: &str) {
        match value.is_absent() {
            true => self.note(statement, keyword),
            false => self.wrap(value, &format!("value({}", self.site), &format!(", '{keyword}'")),
        }
    }

    fn note(&mut self, statement: Node<'_>, keyword: &str) {
        self.before(statement, &format!("{WATCH}.value({}, None, '{keyword}')", self.site), 1);
    }

    fn wrap(&mut self, expression: Node<'_>, call: &str, last_arguments: &str) {
        let (Range { start, end }, depth) = (expression.range(), depth(expression));
        let (opener, closer) = (format!("({WATCH}.{call}, ("), format!("){last_arguments}))"));
        self.marks.push(Mark { offset: start, order: (true, depth), text: opener });
        self.marks.push(Mark { offset: end, order: (false, -depth), text: closer });
    }

    /// Of several marks of one statement, the one with the least `nearness` is furthest from it.
    fn before(&mut self, statement: Node<'_>, code: &str, nearness: isize) {
        let (offset, order) = (statement.range().start, (true, depth(statement) + nearness));
        self.marks.push(Mark { offset, order, text: format!("{code}{}", separator(statement)) });
    }

    fn after(&mut self, statement: Node<'_>, code: &str, nearness: isize) {
        let (offset, order) = (statement.range().end, (false, -depth(statement) - nearness));
        self.marks.push(Mark { offset, order, text: format!("{}{code}", separator(statement)) });
    }
}

fn is_unpacked(argument: Node<'_>) -> bool {
    matches!(argument.kind(), Kind::Starred | Kind::DoubleStarred)
}

fn label_of(argument: Node<'_>) -> String {
    let name = match argument.kind() {
        Kind::Keyword => argument.name().label().to_owned(),
        _ if is_literal(argument) => String::new(),
        _ => clipped(argument.text()),
    };
    quoted(&format!("{ARGUMENT}{name}"), '\'')
}

/// It leaves room for the nearness of statements' marks.
fn depth(node: Node<'_>) -> isize {
    4 * node.ancestors().count() as isize
}

fn separator(statement: Node<'_>) -> String {
    let tree = statement.tree();
    match statement.kind().is_compound() {
        true => format!("{}{}", tree.newline(), tree.indentation_at(statement.range().start)),
        false => "; ".to_owned(),
    }
}

/// Whether only the truth of an expression matters.
pub(super) fn is_condition(expression: Node<'_>) -> bool {
    let is_filter = |parent: Node<'_>| {
        parent.kind() == Kind::Comprehension && expression.slot() > parent.iterable().slot()
    };
    expression.is(Field::Test) || expression.parent().is_some_and(is_filter)
}

/// `text` with the marks in it.
pub(super) fn marked(text: &str, marks: impl IntoIterator<Item = Mark>) -> Option<String> {
    let mut marks: Vec<_> = marks.into_iter().zip(0_isize..).collect();
    // Of two marks around the same code, the first opens first and closes last.
    marks.sort_by_key(|(mark, at)| (mark.offset, mark.order, if mark.order.0 { *at } else { -at }));
    let (mut result, mut done) = (String::new(), 0);
    for (mark, _) in marks {
        result += text.get(done..mark.offset)?;
        result += &mark.text;
        done = mark.offset;
    }
    Some(result + &text[done..])
}
