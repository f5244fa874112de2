//! A test with no assertion yet: some statements of an existing test, perhaps with a change.
//!
//! A scenario ends where there is something to look at. If its last statement is an expression,
//! that value is its subject.

use std::ops::Range;
use std::sync::Arc;

use mbhmpi_python::{Field, Kind, Node, Tree, parameters};

use super::job::{Observation, Observing, StandIn};
use super::seed::{Seed, is_sequence, resolved};
use super::syntax::{
    called_name, distinct, has_call, is_primary, is_word_part, positional_arguments, reindented,
    replaced, variables_bound, variables_read, with_its_comma,
};
use super::test_file::{is_assertion, is_expectation, subjects_of};

const MOST_SCENARIOS_OF_A_TEST: usize = 16;
const MOST_ROUNDS: usize = 3;
const CLOSING_METHODS: [&str; 7] =
    ["aclose", "cleanup", "close", "disconnect", "shutdown", "stop", "terminate"];

#[derive(Clone)]
pub(super) struct Scenario<'a> {
    pub(super) seed: Arc<Seed<'a>>,
    /// A function with no parameters. Its body has the seed's indentation.
    pub(super) tree: Arc<Tree>,
    pub(super) imports: Vec<String>,
    /// Whether the seed's own assertion, or its expected exception, is about the end.
    pub(super) is_asserted: bool,
    /// Whether it has none of the seed's statements.
    pub(super) is_from_scratch: bool,
    pub(super) change: Option<Change>,
}

/// How a scenario differs from its seed.
#[derive(Clone, Default)]
pub(super) struct Change {
    /// Words for a test's name, such as `empty_string`.
    pub(super) phrase: Option<String>,
    /// How far-fetched it is.
    pub(super) cost: u32,
    /// The input is of a type that the code never names, so only its refusal is worth a test.
    pub(super) must_raise: bool,
    /// It adds or drops a step, and an exception only shows that the step does not fit.
    pub(super) must_work: bool,
    /// It passes an option that the mutated code names, and that may need another input to matter.
    pub(super) sets_option: bool,
    /// It calls the mutated function, or one that leads to it, where the seed did not.
    pub(super) is_call: bool,
    /// The class of the object whose method it calls so.
    pub(super) receiver: Option<String>,
    /// It is in the last statement, so an exception there is its refusal.
    pub(super) is_at_end: bool,
    /// How the scenario ended without it.
    pub(super) before: Option<Arc<Observation>>,
}

impl<'a> Scenario<'a> {
    /// One for each place in the seed at which it has something new to look at.
    pub(super) fn all_of(seed: &Arc<Seed<'a>>) -> Vec<Self> {
        let mut scenarios: Vec<Self> = Vec::new();
        for scenario in ends_of(seed).iter().filter_map(|end| Self::cut(seed, end)) {
            // To name a variable that has just been set is no further step.
            let name = scenario.subject().filter(|subject| subject.kind() == Kind::Name);
            let steps = name.map(|name| scenario.code()[..name.range().start].trim_end());
            scenarios.retain(|other| Some(other.code().trim_end()) != steps);
            match scenarios.iter_mut().find(|other| other.code() == scenario.code()) {
                Some(same) => same.is_asserted |= scenario.is_asserted,
                None => scenarios.push(scenario),
            }
            if scenarios.len() == MOST_SCENARIOS_OF_A_TEST {
                break;
            }
        }
        scenarios
    }

    /// The one that goes furthest.
    pub(super) fn last_of(seed: &Arc<Seed<'a>>) -> Option<Self> {
        ends_of(seed).iter().rev().find_map(|end| Self::cut(seed, end))
    }

    fn cut(seed: &Arc<Seed<'a>>, end: &End<'_>) -> Option<Self> {
        let variables = seed.case.iter().map(|(name, _)| name.as_str()).collect();
        let mut writer =
            Writer { indentation: seed.indentation, end, text: header(seed), variables };
        for (name, code) in &seed.case {
            writer
                .text
                .extend(code.iter().map(|code| format!("{}{name} = {code}\n", seed.indentation)));
        }
        writer.block(seed.function.body(), 1);
        let scenario = Self::of_text(seed, &writer.text)?.tidied()?;
        let inlined = |scenario: Self, name: &&str| scenario.with_inlined(name).unwrap_or(scenario);
        let scenario = writer.variables.iter().fold(scenario, inlined);
        let scenario = std::iter::successors(Some(scenario), Self::with_keywords).last()?;
        Some(Self { is_asserted: end.is_asserted, ..scenario })
    }

    /// Writes one `**{"size": 1}`, which a case leaves once it is inlined, as `size=1`.
    fn with_keywords(&self) -> Option<Self> {
        let keyword = |pair: Node<'_>| {
            let key = pair.get(Field::Key).filter(|key| key.kind() == Kind::Str)?.label();
            key.chars().all(is_word_part).then(|| format!("{key}={}", pair.value().text()))
        };
        let written = |spread: Node<'_>| {
            let pairs = spread.try_child(0).filter(|value| value.kind() == Kind::Dict)?;
            let keywords = pairs.children().map(keyword).collect::<Option<Vec<_>>>()?;
            let range = if keywords.is_empty() { with_its_comma(spread) } else { spread.range() };
            self.edited(range, &keywords.join(", "))
        };
        let lists = self.body().descendants().filter(|node| node.kind() == Kind::Arguments);
        let arguments = lists.flat_map(Node::children);
        arguments.filter(|argument| argument.kind() == Kind::DoubleStarred).find_map(written)
    }

    /// One that takes nothing from the seed but its place.
    pub(super) fn of_lines(seed: &Arc<Seed<'a>>, lines: &[String]) -> Option<Self> {
        let body: String =
            lines.iter().map(|line| format!("{}{line}\n", seed.indentation)).collect();
        Some(Self { is_from_scratch: true, ..Self::of_text(seed, &(header(seed) + &body))? })
    }

    fn of_text(seed: &Arc<Seed<'a>>, text: &str) -> Option<Self> {
        let tree = Arc::new(Tree::parse(text).ok()?);
        Some(Self {
            seed: Arc::clone(seed),
            tree,
            imports: Vec::new(),
            is_asserted: false,
            is_from_scratch: false,
            change: None,
        })
    }

    pub(super) fn code(&self) -> &str {
        self.tree.text()
    }

    /// Scenarios with equal keys do the same.
    pub(super) fn key(&self) -> (usize, String) {
        (self.seed.test, self.code().to_owned())
    }

    pub(super) fn body(&self) -> Node<'_> {
        self.tree.root().child(0).body()
    }

    /// The statements in their order, with those in a `with` after it.
    pub(super) fn statements(&self) -> Vec<Node<'_>> {
        let nodes = self.body().walk(|node| matches!(node.kind(), Kind::With | Kind::Block));
        nodes.filter(|node| node.kind().is_statement()).collect()
    }

    pub(super) fn last(&self) -> Node<'_> {
        self.statements().pop().expect("a block has a statement")
    }

    pub(super) fn subject(&self) -> Option<Node<'_>> {
        Some(self.last()).filter(|last| last.kind() == Kind::Expression).map(Node::value)
    }

    /// How much there is to read.
    pub(super) fn cost(&self) -> u32 {
        let size =
            2 * self.code().lines().count() + self.code().len() / 40 + 4 * self.imports.len();
        size as u32 + self.change.as_ref().map_or(0, |change| change.cost)
    }

    /// Whether it can stand in a file as a test of its own.
    pub(super) fn is_writable(&self) -> bool {
        let lacks_code =
            |name: &str| self.seed.case.iter().any(|(own, code)| own == name && code.is_none());
        let checks = |node: Node<'_>| {
            (is_assertion(node) || is_expectation(node)) && node.function() == self.body().parent()
        };
        !self.seed.is_inherited
            && !variables_read(self.body()).any(lacks_code)
            && !self.body().descendants().any(checks)
    }

    pub(super) fn edited(&self, range: Range<usize>, new: &str) -> Option<Self> {
        let tree = Arc::new(Tree::parse(&replaced(self.code(), range, new)).ok()?);
        Some(Self { tree, ..self.clone() })
    }

    /// With more code at its end, in which a tab stands for one level of indentation.
    pub(super) fn followed_by(&self, code: &str) -> Option<Self> {
        let Range { start, end } = self.last().range();
        let line_break = format!("\n{}", self.tree.indentation_at(start));
        let code = code.replace('\t', self.seed.indentation).replace('\n', &line_break);
        self.edited(end..end, &(line_break + &code))
    }

    /// Up to the statement on this line.
    pub(super) fn ended_at(&self, line: usize) -> Option<Self> {
        let starts_earlier =
            |statement: &&Node<'_>| self.tree.position(statement.range().start).line <= line;
        let last = *self
            .statements()
            .iter()
            .rfind(starts_earlier)
            .filter(|last| last.kind() != Kind::With)?;
        self.edited(last.range().end..self.code().len(), "\n")?.tidied()
    }

    pub(super) fn without(&self, statements: &[Node<'_>]) -> Option<Self> {
        let mut text = self.code().to_owned();
        for statement in statements.iter().rev() {
            let Range { start, end } = statement.range();
            text.replace_range(text[..start].rfind('\n')?..end, "");
        }
        self.edited(0..self.code().len(), &text)
    }

    /// Without the statements that only bind names which nothing reads.
    pub(super) fn tidied(&self) -> Option<Self> {
        let mut statements = self.statements();
        let last = statements.pop()?;
        let functions = self
            .body()
            .descendants()
            .filter(|node| matches!(node.kind(), Kind::Def | Kind::Lambda));
        let read_later: Vec<_> =
            functions.flat_map(|function| variables_read(function.body())).collect();
        let (mut needed, mut dead): (Vec<_>, _) = (variables_read(last).collect(), Vec::new());
        for statement in statements.into_iter().rev() {
            let bound = variables_bound(statement);
            let is_read = |name: &&str| {
                needed.contains(name) || read_later.contains(name) || self.names_in_text(name)
            };
            let is_only_in_block =
                statement.parent().is_some_and(|block| block.child_ids().len() == 1);
            if self.only_binds(statement) && !bound.iter().any(is_read) && !is_only_in_block {
                dead.insert(0, statement);
                continue;
            }
            if statement.kind() == Kind::Assign {
                needed.retain(|name| !bound.contains(name));
            }
            needed.extend(variables_read(if statement.kind() == Kind::With {
                statement.items()
            } else {
                statement
            }));
        }
        if dead.is_empty() { Some(self.clone()) } else { self.without(&dead) }
    }

    /// Whether a string names a class, which a registry can then find.
    fn names_in_text(&self, name: &str) -> bool {
        let is_named = |node: Node<'_>| node.kind() == Kind::Str && node.label().ends_with(name);
        name.starts_with(char::is_uppercase) && self.body().descendants().any(is_named)
    }

    pub(super) fn only_binds(&self, statement: Node<'_>) -> bool {
        match statement.kind() {
            Kind::Assign | Kind::AnnAssign => {
                let sets_part = |node: Node<'_>| {
                    node.is_target() && matches!(node.kind(), Kind::Attribute | Kind::Subscript)
                };
                !statement.descendants().any(sets_part)
            }
            // A decorator such as `@app.route` registers the function with an object of the test's.
            Kind::Def | Kind::Class => {
                variables_read(statement.decorators()).all(|name| self.seed.file.knows(name))
            }
            Kind::Import | Kind::ImportFrom | Kind::Pass => true,
            Kind::Expression => statement.value().kind() == Kind::Str,
            _ => false,
        }
    }

    /// Writes a variable's value where it is used, if that is one plain place.
    fn with_inlined(&self, name: &str) -> Option<Self> {
        let is_mention = |node: &Node<'_>| {
            node.kind() == Kind::Name
                && node.label() == name
                && (node.is_value() || node.is_target())
        };
        let [binding, usage] = self.body().descendants().filter(is_mention).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let assignment =
            binding.holder_as(Field::Target).filter(|holder| holder.kind() == Kind::Assign)?;
        let value = assignment.value();
        let is_plain = !usage.ancestors().any(|holder| holder.kind() == Kind::FString)
            && (is_primary(value)
                || usage.parent().is_some_and(|holder| {
                    matches!(holder.kind(), Kind::Arguments | Kind::Keyword)
                }))
            && !self.code()[value.extent()].contains('\n');
        let inlined = self.edited(usage.range(), value.text()).filter(|_| is_plain)?;
        inlined.without(&[inlined.tree.node(assignment.id())])
    }

    /// The seed's later calls such as `db.close()`, for the objects that this scenario makes.
    pub(super) fn closing_statements(&self) -> Vec<&'a str> {
        let bound: Vec<_> = self.body().children().flat_map(variables_bound).collect();
        let closes = |statement: &Node<'_>| {
            statement.kind() == Kind::Expression
                && called_name(statement.value())
                    .is_some_and(|name| CLOSING_METHODS.contains(&name))
                && variables_read(*statement).all(|name| bound.contains(&name))
                && !self.code().contains(statement.text())
        };
        let in_flow = |node: Node<'_>| {
            matches!(node.kind(), Kind::Block | Kind::Try | Kind::TryClause | Kind::FinallyClause)
        };
        distinct(self.seed.function.body().walk(in_flow).filter(closes).map(Node::text))
    }

    /// The scenario as a fork runs it, to tell how it ends. With `may_share` it need not have a run
    /// of the seed to itself.
    pub(super) fn to_observe(&self, lists_facts: bool, may_share: bool) -> StandIn {
        let closing = self.closing_statements();
        let lines = closing.iter().map(|line| format!("{}{line}\n", self.seed.indentation));
        let own = self.body().children().rev().flat_map(variables_bound);
        let fixtures = variables_read(self.body())
            .filter(|name| !self.seed.file.knows(name) && *name != "self");
        let is_attribute =
            |node: &Node<'_>| node.kind() == Kind::Attribute && node.receiver().text() == "self";
        let attributes = self.body().descendants().filter(is_attribute).map(Node::text);
        let roots = distinct(own.chain(fixtures).chain(attributes).filter(|name| *name != "_"));
        let observing = Observing {
            roots: roots.into_iter().map(String::from).collect(),
            getters: self.seed.file.getters.clone(),
            quote: self.seed.file.quote,
            lists_facts,
            closing_statements: closing.len(),
        };
        StandIn {
            observing: Some(observing),
            needs_no_fixture: may_share && !self.seed.function.is_async() && !self.reads_fixture(),
            ..self.stand_in(self.code().to_owned() + &lines.collect::<String>())
        }
    }

    fn reads_fixture(&self) -> bool {
        let is_of_case =
            |name: &str| self.seed.case.iter().any(|(own, code)| own == name && code.is_some());
        let given: Vec<_> = parameters(self.seed.function).map(Node::label).collect();
        variables_read(self.body()).any(|name| given.contains(&name) && !is_of_case(name))
    }

    /// Other code for the seed's place.
    pub(super) fn stand_in(&self, code: String) -> StandIn {
        StandIn {
            path: self.seed.path.clone(),
            code,
            imports: self.imports.clone(),
            observing: None,
            needs_no_fixture: false,
        }
    }
}

fn header(seed: &Seed<'_>) -> String {
    format!("{}def test():\n", if seed.function.is_async() { "async " } else { "" })
}

/// A statement of the seed at which a scenario ends.
struct End<'t> {
    statement: Node<'t>,
    /// What takes the place of an assertion.
    subject: Option<Subject<'t>>,
    is_asserted: bool,
    /// Which round of the loops around it is meant.
    round: usize,
}

enum Subject<'t> {
    Expression(Node<'t>),
    /// The call that `raises(Error, function, …)` makes.
    Deferred(Node<'t>),
}

/// The block of a `with` or a `try`, whose statements simply run in their order.
fn inner_block(statement: Node<'_>) -> Option<Node<'_>> {
    match statement.kind() {
        Kind::With => Some(statement.body()),
        Kind::Try => Some(statement.first_clause().body()),
        _ => None,
    }
}

/// For a loop that checks one case after another, the code of its variables in each round, if that
/// is written in the file.
fn rounds<'t>(statement: Node<'t>) -> Vec<Vec<(&'t str, Node<'t>)>> {
    if statement.kind() != Kind::For || !checks_at_once(statement) {
        return Vec::new();
    }
    let (target, cases) = (statement.first_clause().target(), statement.first_clause().iterable());
    let round = |case: Node<'t>| match target.kind() {
        Kind::Name => Some(vec![(target.label(), case)]),
        _ if is_sequence(case) && case.child_ids().len() == target.child_ids().len() => {
            let named = |(name, value): (Node<'t>, _)| {
                (name.kind() == Kind::Name).then(|| (name.label(), value))
            };
            target.children().zip(case.children()).map(named).collect()
        }
        _ => None,
    };
    match resolved(cases) {
        cases if is_sequence(cases) => cases.children().filter_map(round).collect(),
        // The first bound of a range is its start, or else a number like those in it.
        cases if called_name(cases) == Some("range") => {
            positional_arguments(cases).take(1).filter_map(round).collect()
        }
        _ => Vec::new(),
    }
}

fn ends_of<'t>(seed: &Seed<'t>) -> Vec<End<'t>> {
    let mut ends = Vec::new();
    collect_ends(seed.function.body(), false, 0, &mut ends);
    ends
}

fn collect_ends<'t>(block: Node<'t>, is_expected: bool, round: usize, ends: &mut Vec<End<'t>>) {
    for statement in block.children() {
        if let Some(inner) = inner_block(statement) {
            collect_ends(inner, is_expectation(statement), round, ends);
        } else if let count @ 1.. = rounds(statement).len() {
            let body = statement.first_clause().body();
            (0..count.min(MOST_ROUNDS)).for_each(|round| collect_ends(body, false, round, ends));
        } else if is_assertion(statement) {
            let end = |subject| End { statement, subject: Some(subject), is_asserted: true, round };
            let call = statement.get(Field::Value).filter(|call| call.kind() == Kind::Call);
            match call.filter(|&call| matches!(called_name(call), Some("raises" | "assertRaises")))
            {
                Some(call) => ends.push(end(Subject::Deferred(call))),
                None => {
                    for whole in subjects_of(statement) {
                        ends.extend(with_its_calls(whole).into_iter().rev().map(|part| End {
                            is_asserted: part == whole,
                            ..end(Subject::Expression(part))
                        }));
                    }
                }
            }
        } else if has_call(statement)
            || matches!(statement.kind(), Kind::Class | Kind::Delete)
            || is_expected
            || sets_part(statement)
        {
            ends.push(End { statement, subject: None, is_asserted: is_expected, round });
        }
    }
}

fn sets_part(statement: Node<'_>) -> bool {
    matches!(statement.kind(), Kind::Assign | Kind::AugAssign)
        && statement.target().kind() != Kind::Name
}

/// For `f(x).g(y).a[0]` these are itself, `f(x).g(y)` and `f(x)`, whose other parts may go unchecked.
fn with_its_calls(subject: Node<'_>) -> Vec<Node<'_>> {
    let steps = std::iter::successors(Some(subject), |node| {
        node.get(Field::Receiver).or(node.get(Field::Callee))
    });
    steps.filter(|&step| step == subject || step.kind() == Kind::Call).collect()
}

/// Writes the statements that lead to an end, without the seed's assertions.
struct Writer<'w> {
    indentation: &'w str,
    end: &'w End<'w>,
    text: String,
    /// Those of the seed's case, and of its loops.
    variables: Vec<&'w str>,
}

impl<'w> Writer<'w> {
    /// Gives whether the end has been written.
    fn block(&mut self, block: Node<'w>, depth: usize) -> bool {
        for statement in block.children() {
            let holds_end = statement.contains(self.end.statement);
            match inner_block(statement) {
                None if statement == self.end.statement => self.last(depth),
                None if holds_end => self.round(statement, depth),
                Some(_) if is_expectation(statement) && !holds_end => {}
                Some(inner) if is_expectation(statement) || statement.kind() == Kind::Try => {
                    self.block(inner, depth);
                }
                Some(inner) => {
                    self.line(statement, statement.range().start..inner.range().start, depth);
                    let length = self.text.len();
                    self.block(inner, depth + 1);
                    if self.text.len() == length {
                        self.text += &format!("{}pass\n", self.indentation.repeat(depth + 1));
                    }
                }
                None if checks_at_once(statement) => {}
                None => self.line(statement, statement.range(), depth),
            }
            if holds_end {
                return true;
            }
        }
        false
    }

    fn round(&mut self, statement: Node<'w>, depth: usize) {
        let (mut rounds, indentation) = (rounds(statement), self.indentation.repeat(depth));
        for (name, value) in rounds.swap_remove(self.end.round.min(rounds.len() - 1)) {
            let code = reindented(value, value.extent(), &indentation);
            self.text += &format!("{indentation}{name} = {code}\n");
            self.variables.push(name);
        }
        self.block(statement.first_clause().body(), depth);
    }

    fn last(&mut self, depth: usize) {
        match self.end.subject {
            None => self.line(self.end.statement, self.end.statement.range(), depth),
            Some(Subject::Expression(subject)) => self.line(subject, subject.extent(), depth),
            Some(Subject::Deferred(call)) => {
                let function = positional_arguments(call).nth(1).map_or("", Node::text);
                let arguments: Vec<_> =
                    call.arguments().children().skip(2).map(Node::text).collect();
                self.text += &format!(
                    "{}{function}({})\n",
                    self.indentation.repeat(depth),
                    arguments.join(", ")
                );
            }
        }
    }

    fn line(&mut self, node: Node<'_>, range: Range<usize>, depth: usize) {
        let indentation = self.indentation.repeat(depth);
        self.text += &format!("{indentation}{}\n", reindented(node, range, &indentation));
    }
}

/// Whether running a statement runs an assertion, as a loop over cases does.
fn checks_at_once(statement: Node<'_>) -> bool {
    let runs_now = |node: Node<'_>| !matches!(node.kind(), Kind::Def | Kind::Class);
    runs_now(statement)
        && statement.walk(runs_now).any(|node| is_assertion(node) || is_expectation(node))
}

#[cfg(test)]
pub(super) mod tests {
    use mbhmpi_python::Source;

    use super::super::test_file::TestFile;
    use super::*;

    /// Passes on the scenarios of this case of `test_it`.
    pub(in super::super) fn with_scenarios<T>(
        text: &str,
        case: usize,
        then: impl FnOnce(Vec<Scenario<'_>>) -> T,
    ) -> T {
        let file =
            TestFile::new("test_a.py".to_owned(), Source::from_text(text.to_owned()).unwrap());
        then(Scenario::all_of(&Arc::new(
            Seed::new(0, "test_a.py::test_it[x]", case, &file, &[]).unwrap(),
        )))
    }

    fn bodies(text: &str, case: usize) -> Vec<String> {
        let body = |scenario: &Scenario<'_>| {
            scenario.code().lines().skip(1).map(str::trim).collect::<Vec<_>>().join("; ")
        };
        with_scenarios(text, case, |scenarios| scenarios.iter().map(body).collect())
    }

    #[test]
    fn a_scenario_keeps_what_its_end_needs_and_no_assertion() {
        let text = "\
def test_it():
    a = A(1)
    b = B(2)
    assert b.size == 2
    a.add(3)
    with pytest.raises(E):
        a.add(-1)
    assert 4 == a.total()
";
        let expected = [
            "a = A(1)",
            "b = B(2)",
            "b = B(2); b.size",
            "a = A(1); a.add(3)",
            "a = A(1); a.add(3); a.add(-1)",
            "a = A(1); a.add(3); a.total()",
        ];
        assert_eq!(bodies(text, 0), expected);
    }

    #[test]
    fn each_round_of_a_loop_over_cases_is_a_scenario() {
        let text = "def test_it():\n    for a, b in [(1, 2), (3, 4)]:\n        assert f(a) == b\n";
        assert_eq!(bodies(text, 0), ["f(1)", "f(3)"]);
    }

    #[test]
    fn a_case_that_is_spread_becomes_keywords() {
        let text = "\
@pytest.mark.parametrize('given', [{'a': 1, 'b': 2}, {}, {'a-b': 1}])
def test_it(given):
    assert f(0, **given)
";
        let expected = [["f(0, a=1, b=2)"], ["f(0)"], ["f(0, **{'a-b': 1})"]];
        assert_eq!([0, 1, 2].map(|case| bodies(text, case)), expected);
    }

    #[test]
    fn a_case_is_written_into_the_scenario() {
        let text = "\
@pytest.mark.parametrize('a, expected', [(1, 2), pytest.param(-3, 4, id='x')])
@pytest.mark.parametrize('b', ['p', 'q'])
def test_it(a, b, expected):
    assert f(a, b, b) == expected
";
        assert_eq!(bodies(text, 3), ["b = 'q'; f(-3, b, b)"]);
    }
}
