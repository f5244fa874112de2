//! A scenario with its assertions, written as a test in the style of its seed.

use mbhmpi_python::{Kind, Node, Tree};

use super::Suggestion;
use super::check::{Check, Relation, total_cost};
use super::job::{ERROR, SUBJECT, StandIn};
use super::layout::{WIDTH, wrapped};
use super::scenario::Scenario;
use super::syntax::{distinct, has_call, is_primary, reindented, variables_read};

/// A line that is longer with the subject in it gets a variable for the subject.
const LONGEST_LINE: usize = 80;
/// A float with more decimals is the result of rounding, which another platform may do otherwise.
const MOST_EXACT_DECIMALS: usize = 7;

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) scenario: Scenario<'a>,
    pub(super) checks: Vec<Check>,
    /// What the test is about, such as `cart_total`.
    pub(super) topic: String,
}

impl Draft<'_> {
    pub(super) fn cost(&self) -> u32 {
        self.scenario.cost() + total_cost(&self.checks)
    }

    /// The test as a fork runs it in its seed's place.
    pub(super) fn to_try(&self) -> StandIn {
        StandIn { imports: self.imports(), ..self.scenario.stand_in(self.function()) }
    }

    pub(super) fn suggestion(&self, name: &str) -> Option<Suggestion> {
        let seed = &self.scenario.seed;
        let tree = Tree::parse(&self.function()).ok()?;
        let (own, body) = (seed.function, tree.root().child(0).body());
        let mut parameters = seed.parameters(&variables_read(body).collect::<Vec<_>>());
        // A test that takes nothing from its seed does not belong in that one's class.
        let leaves_class = self.scenario.is_from_scratch && seed.path.len() > 1 && seed.is_plain();
        if leaves_class {
            parameters.clear();
        }
        let follows = seed.path[..if leaves_class { 1 } else { seed.path.len() }].to_vec();
        let id_start = match seed.id_start.split_once("::") {
            Some((file, _)) if leaves_class => format!("{file}::"),
            _ => seed.id_start.to_owned(),
        };
        let parameters: Vec<_> = parameters.into_iter().map(Node::text).collect();
        let decorators = seed.decorators().map(|one| reindented(one, one.range(), "") + "\n");
        let returns = if own.annotation().is_absent() { "" } else { " -> None" };
        let keyword = if own.is_async() { "async def" } else { "def" };
        let margin = if leaves_class { "" } else { own.tree().indentation_at(own.range().start) };
        let header = |parameters: &str| format!("{keyword} {name}({parameters}){returns}:");
        let mut parameters = parameters.join(", ");
        if margin.len() + header(&parameters).len() > WIDTH && !parameters.is_empty() {
            parameters = format!("\n{}{parameters}\n", seed.indentation);
        }
        let code = [
            decorators.collect::<String>().as_str(),
            &header(&parameters),
            &tree.text()[body.range().start..],
        ]
        .concat();
        let tree = wrapped(Tree::parse(&code).ok()?, margin.len(), seed.indentation);
        let function = tree.root().child(0);
        Some(Suggestion {
            file: seed.file.name.clone(),
            test: format!("{id_start}{name}"),
            code: format!("{margin}{}\n", reindented(function, 0..function.range().end, margin)),
            follows,
            imports: self.imports(),
        })
    }

    fn imports(&self) -> Vec<String> {
        let seed = &self.scenario.seed;
        let needs_pytest = |check: &Check| {
            matches!(check.relation, Relation::Raises | Relation::Warns) || is_rounded(check)
        };
        let lacks_pytest = self.checks.iter().any(needs_pytest)
            && !seed.uses_assert_methods()
            && !seed.file.knows("pytest");
        let own = self
            .checks
            .iter()
            .flat_map(|check| &check.imports)
            .chain(&self.scenario.imports)
            .cloned();
        distinct(own.chain(lacks_pytest.then(|| "import pytest".to_owned())))
    }

    /// The whole test, with no name or parameters of its own.
    fn function(&self) -> String {
        let (scenario, seed) = (&self.scenario, &self.scenario.seed);
        let (last, style) = (scenario.last(), Style { uses_methods: seed.uses_assert_methods() });
        let margin = scenario.tree.indentation_at(last.range().start);
        let (expectations, assertions): (Vec<_>, Vec<_>) = self
            .checks
            .iter()
            .partition(|check| matches!(check.relation, Relation::Raises | Relation::Warns));
        let mentions = |mark| {
            assertions
                .iter()
                .any(|check| check.expression.contains(mark) || check.value.contains(mark))
        };
        let inner = format!("{margin}{}", seed.indentation.repeat(expectations.len()));
        let error = if style.uses_methods { "caught" } else { "excinfo" };
        let mut lines = Vec::new();
        for (check, depth) in expectations.iter().rev().zip(0..) {
            let binds = check.relation == Relation::Raises && mentions(ERROR);
            let target = if binds { format!(" as {error}") } else { String::new() };
            lines.push(format!(
                "{margin}{}with {}{target}:",
                seed.indentation.repeat(depth),
                style.expectation(check)
            ));
        }
        let raises = expectations.iter().any(|check| check.relation == Relation::Raises);
        let is_plain_assignment = last.kind() == Kind::Assign && last.target().kind() == Kind::Name;
        let statement =
            if raises && is_plain_assignment { last.value().extent() } else { last.range() };
        let statement = reindented(last, statement, &inner);
        let written = |subject: &str| {
            let error =
                format!("{error}.{}", if style.uses_methods { "exception" } else { "value" });
            let line = |check: &&Check| {
                style.assertion(check).replace(SUBJECT, subject).replace(ERROR, &error)
            };
            assertions.iter().map(|check| format!("{margin}{}", line(check))).collect::<Vec<_>>()
        };
        let is_true =
            |check: &Check| check.value == "True" && check.expression.chars().eq([SUBJECT]);
        match scenario.subject() {
            Some(subject) if subject.kind() == Kind::Compare && self.checks.iter().all(is_true) => {
                lines.push(match style.uses_methods {
                    true => format!("{margin}self.assertTrue({statement})"),
                    false => format!("{margin}assert {statement}"),
                });
            }
            Some(subject) if mentions(SUBJECT) => {
                let argument = format!("({SUBJECT})");
                let is_whole = assertions.iter().all(|check| {
                    check.expression.chars().eq([SUBJECT]) || check.expression.contains(&argument)
                });
                // These bind more tightly than a comparison.
                let is_tight = matches!(subject.kind(), Kind::Await | Kind::BinOp)
                    || subject.kind() == Kind::UnaryOp && subject.operator().label() != "not";
                let is_bare = is_primary(subject) || is_tight && is_whole;
                let inline = written(&if is_bare {
                    subject.text().to_owned()
                } else {
                    format!("({})", subject.text())
                });
                let fits = inline.iter().all(|line| line.len() <= LONGEST_LINE)
                    && !subject.text().contains('\n');
                if is_primary(subject) && !has_call(subject) && expectations.is_empty()
                    || fits && self.checks.len() == 1
                {
                    lines.extend(inline);
                } else {
                    let is_taken = variables_read(scenario.body()).any(|name| name == "result");
                    let result = if is_taken { "actual" } else { "result" };
                    lines.push(format!("{inner}{result} = {statement}"));
                    lines.extend(written(result));
                }
            }
            Some(subject) if !has_call(subject) && expectations.is_empty() => {
                lines.extend(written(""))
            }
            _ => {
                lines.push(format!("{inner}{statement}"));
                lines.extend(written(""));
            }
        }
        lines.extend(
            scenario.closing_statements().iter().map(|line| format!("{}{line}", seed.indentation)),
        );
        format!("{}{}\n", &scenario.code()[..last.range().start - margin.len()], lines.join("\n"))
    }
}

fn is_rounded(check: &Check) -> bool {
    let is_long = |(_, fraction): (&str, &str)| fraction.len() > MOST_EXACT_DECIMALS;
    check.value.split_once('.').is_some_and(is_long) && check.value.parse::<f64>().is_ok()
}

#[derive(Clone, Copy)]
struct Style {
    /// unittest's `self.assertEqual`, or else pytest's `assert`.
    uses_methods: bool,
}

impl Style {
    fn expectation(self, check: &Check) -> String {
        let function = match (check.relation == Relation::Raises, self.uses_methods) {
            (true, true) => "self.assertRaises",
            (true, false) => "pytest.raises",
            (false, true) => "self.assertWarns",
            (false, false) => "pytest.warns",
        };
        format!("{function}({})", check.value)
    }

    fn assertion(self, check: &Check) -> String {
        let Check { expression, value, .. } = check;
        if !self.uses_methods {
            return match check.relation {
                Relation::Is => format!("assert {expression} is {value}"),
                Relation::IsNot => format!("assert {expression} is not {value}"),
                Relation::IsInstance => format!("assert isinstance({expression}, {value})"),
                Relation::Contains => format!("assert {value} in {expression}"),
                _ if is_rounded(check) => format!("assert {expression} == pytest.approx({value})"),
                _ => format!("assert {expression} == {value}"),
            };
        }
        match check.relation {
            Relation::Is if value == "None" => format!("self.assertIsNone({expression})"),
            Relation::Is => format!("self.assertIs({expression}, {value})"),
            Relation::IsNot => format!("self.assertIsNot({expression}, {value})"),
            Relation::IsInstance => format!("self.assertIsInstance({expression}, {value})"),
            Relation::Contains => format!("self.assertIn({value}, {expression})"),
            _ if is_rounded(check) => format!("self.assertAlmostEqual({expression}, {value})"),
            _ => format!("self.assertEqual({expression}, {value})"),
        }
    }
}
