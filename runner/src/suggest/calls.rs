//! Scenarios that call the mutated function, or a public function that leads to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_python::{Kind, Model, ModuleName, Node, Source, Tree};

use super::catalogue::{Catalogue, Slot, default_of, initialiser, plain_parameters};
use super::hints::Hints;
use super::infection::Infection;
use super::job::{Observation, SUBJECT};
use super::scenario::{Change, Scenario};
use super::seed::Seed;
use super::syntax::{distinct, is_literal, last_name, quoted, snake_case, variables_bound};
use super::target::{ARGUMENTS, Target};
use super::values;

/// A change to an existing test reads better than a call from nowhere.
const COST: u32 = 6;
const MOST_ENTRIES: usize = 3;
const MOST_RECEIVERS: usize = 3;
const MOST_CALLS: usize = 3;

/// How a test writes the call of a special method, with `$` for the object and `@` for each argument.
const SPECIAL_METHODS: [(&str, &str); 30] = [
    ("aenter", "async with $ as entered:\n\tentered"),
    ("aexit", "async with $:\n\tpass\n$"),
    ("add", "$ + @"),
    ("and", "$ & @"),
    ("bool", "bool($)"),
    ("call", "$(@)"),
    ("contains", "@ in $"),
    ("delitem", "del $[@]"),
    ("enter", "with $ as entered:\n\tentered"),
    ("eq", "$ == @"),
    ("exit", "with $:\n\tpass\n$"),
    ("float", "float($)"),
    ("ge", "$ >= @"),
    ("getitem", "$[@]"),
    ("gt", "$ > @"),
    ("iadd", "$ += @"),
    ("int", "int($)"),
    ("iter", "list($)"),
    ("le", "$ <= @"),
    ("len", "len($)"),
    ("lt", "$ < @"),
    ("mul", "$ * @"),
    ("ne", "$ != @"),
    ("next", "next($)"),
    ("or", "$ | @"),
    ("repr", "repr($)"),
    ("reversed", "list(reversed($))"),
    ("setitem", "$[@] = @"),
    ("str", "str($)"),
    ("sub", "$ - @"),
];

pub(super) struct Caller<'c, 'a> {
    pub(super) root: &'c Path,
    pub(super) sources: &'c BTreeMap<String, Source>,
    pub(super) catalogue: &'c Catalogue<'c>,
    pub(super) target: &'c Target<'a>,
    pub(super) hints: &'c Hints,
    pub(super) infection: &'c Infection,
}

/// A scenario that ran to its end, with the objects that it then held.
pub(super) type Observed<'o, 'a> = (&'o Scenario<'a>, &'o Observation);

impl<'a> Caller<'_, 'a> {
    /// `seeds` give a place to calls that need nothing from a test, and `observed` give objects.
    pub(super) fn scenarios(
        &self,
        seeds: &[Arc<Seed<'a>>],
        observed: &[Observed<'_, 'a>],
    ) -> Vec<Scenario<'a>> {
        let mut scenarios = Vec::new();
        for function in self.target.function().map(entries).unwrap_or_default() {
            let class = function
                .parent()
                .and_then(Node::parent)
                .filter(|holder| holder.kind() == Kind::Class);
            let is_constructor = function.name().label() == "__init__";
            match class {
                Some(class) if is_constructor => {
                    scenarios.extend(self.of_definition(class, function, seeds, observed))
                }
                Some(class) => scenarios.extend(self.of_method(class, function, seeds, observed)),
                None => scenarios.extend(self.of_definition(function, function, seeds, observed)),
            }
        }
        let change = Some(Change { cost: COST, ..Change::default() });
        let tidied = scenarios.iter().filter_map(Scenario::tidied);
        tidied
            .map(|scenario| Scenario { change: change.clone(), is_asserted: true, ..scenario })
            .collect()
    }

    /// Calls of a module's function or class, whose parameters are those of `function`.
    fn of_definition(
        &self,
        definition: Node<'_>,
        function: Node<'_>,
        seeds: &[Arc<Seed<'a>>],
        observed: &[Observed<'_, 'a>],
    ) -> Vec<Scenario<'a>> {
        let classes: Vec<_> =
            required(function).filter_map(|parameter| self.class_of(function, parameter)).collect();
        let holds_all = |(_, observation): &&Observed<'_, 'a>| {
            !classes.is_empty()
                && classes.iter().all(|class| variable_of(class, observation).is_some())
        };
        let base = observed.iter().filter(holds_all).min_by_key(|(scenario, _)| scenario.cost());
        let spelled =
            |seed: &Arc<Seed<'a>>| Some((Arc::clone(seed), self.spelled(definition, seed)?));
        let places: Vec<_> = match base {
            Some((scenario, _)) => spelled(&scenario.seed).into_iter().collect(),
            None => seeds.iter().filter_map(spelled).collect(),
        };
        let Some((seed, (name, import))) =
            places.into_iter().min_by_key(|(_, (_, import))| import.is_some())
        else {
            return Vec::new();
        };
        let scenario = |arguments: Vec<String>| {
            let call = completed(function, format!("{name}({})", arguments.join(", ")));
            let line = match definition.kind() {
                Kind::Class => {
                    format!("{} = {call}", variable_for(definition.name().label(), &seed))
                }
                _ => call,
            };
            let mut scenario = match base {
                Some((base, _)) if base.subject().is_some() => {
                    base.edited(base.last().range(), &line)?
                }
                Some((base, _)) => base.followed_by(&line)?,
                None => Scenario::of_lines(&seed, &[line])?,
            };
            scenario.imports.extend(import.clone());
            Some(scenario)
        };
        let lists =
            self.argument_lists(definition.name().label(), function, &seed, base.copied(), None);
        lists.into_iter().filter_map(scenario).collect()
    }

    fn of_method(
        &self,
        class: Node<'_>,
        method: Node<'_>,
        seeds: &[Arc<Seed<'a>>],
        observed: &[Observed<'_, 'a>],
    ) -> Vec<Scenario<'a>> {
        let mut receivers = Vec::new();
        for &(scenario, observation) in observed {
            let is_instance = |(_, classes): &&(String, Vec<String>)| {
                classes.iter().any(|name| name == class.name().label())
            };
            let Some((expression, classes)) = observation.classes.iter().find(is_instance) else {
                continue;
            };
            let variable = variable_for(&classes[0], &scenario.seed);
            let named = match scenario.subject() {
                _ if !expression.contains([SUBJECT, '.', '[']) => {
                    Some((scenario.clone(), expression.clone()))
                }
                Some(subject) if expression.contains(SUBJECT) => {
                    let value = expression.replace(SUBJECT, &scenario.code()[subject.extent()]);
                    scenario
                        .edited(scenario.last().range(), &format!("{variable} = {value}"))
                        .map(|one| (one, variable))
                }
                _ => scenario
                    .followed_by(&format!("{variable} = {expression}"))
                    .map(|one| (one, variable)),
            };
            receivers
                .extend(named.map(|(scenario, variable)| (scenario, variable, Some(observation))));
        }
        receivers.sort_by_key(|(scenario, ..)| scenario.cost());
        receivers.dedup_by_key(|(scenario, ..)| scenario.seed.test);
        receivers.truncate(MOST_RECEIVERS);
        if let Some(function) =
            initialiser(class).or(self.catalogue.functions(class.name().label()).first().copied())
        {
            let made = self.of_definition(class, function, seeds, &[]).into_iter().take(2);
            receivers.extend(made.map(|scenario| {
                let variable = variable_for(class.name().label(), &scenario.seed);
                (scenario, variable, None)
            }));
        }
        let mut scenarios = Vec::new();
        let is_of_class =
            |one: Node<'_>| matches!(last_name(one.value()), Some("classmethod" | "staticmethod"));
        if method.decorators().children().any(is_of_class) {
            let places = seeds.iter().filter_map(|seed| Some((seed, self.spelled(class, seed)?)));
            let Some((seed, (name, import))) =
                places.min_by_key(|(_, (_, import))| import.is_some())
            else {
                return scenarios;
            };
            let lists = self.argument_lists(method.name().label(), method, seed, None, None);
            let calls = lists.iter().filter_map(|arguments| method_call(method, &name, arguments));
            let made = calls.filter_map(|call| Scenario::of_lines(seed, &[call]));
            return made
                .map(|one| Scenario { imports: import.iter().cloned().collect(), ..one })
                .collect();
        }
        for (scenario, variable, observation) in &receivers {
            let base = observation.map(|observation| (scenario, observation));
            let lists = match method.name().label() {
                "__exit__" | "__aexit__" => vec![Vec::new()],
                name => self.argument_lists(
                    name,
                    method,
                    &scenario.seed,
                    base,
                    Some((variable, scenario)),
                ),
            };
            let lines =
                lists.into_iter().filter_map(|arguments| method_call(method, variable, &arguments));
            scenarios.extend(lines.filter_map(|line| scenario.followed_by(&line)));
        }
        scenarios
    }

    /// The class of what the tests passed for a parameter, if that is an object.
    fn class_of(&self, function: Node<'_>, parameter: Node<'_>) -> Option<&str> {
        self.recorded(function, parameter).first()?.strip_prefix('<')?.strip_suffix('>')
    }

    fn recorded(&self, function: Node<'_>, parameter: Node<'_>) -> &[String] {
        let position = plain_parameters(function).position(|other| other == parameter);
        let position = position.filter(|_| self.target.function() == Some(function));
        position
            .and_then(|number| self.infection.values_of(ARGUMENTS, number))
            .map_or(&[], |seen| &seen.values)
    }

    fn argument_lists(
        &self,
        callee: &str,
        function: Node<'_>,
        seed: &Seed<'_>,
        base: Option<Observed<'_, '_>>,
        receiver: Option<(&str, &Scenario<'_>)>,
    ) -> Vec<Vec<String>> {
        let quote = seed.file.quote;
        let choices = |(position, parameter): (usize, Node<'_>)| {
            let name = parameter.name().label();
            let class = self.class_of(function, parameter).or(parameter
                .annotation()
                .descendants()
                .rev()
                .find_map(last_name));
            let object = class
                .zip(base)
                .and_then(|(class, (_, observation))| variable_of(class, observation));
            let is_object = object.is_some();
            let itself = receiver.filter(|_| name == "other").and_then(|(variable, scenario)| {
                let makes =
                    |one: &Node<'_>| one.kind() == Kind::Assign && one.target().text() == variable;
                Some(scenario.statements().into_iter().rfind(makes)?.value().text().to_owned())
            });
            let recorded = self
                .recorded(function, parameter)
                .iter()
                .filter_map(|shown| as_literal(shown, quote));
            let examples = [Slot::Position(position), Slot::Keyword(name)]
                .map(|slot| self.catalogue.examples(callee, slot, seed.file));
            // A key that the object has is likely among the test's own strings.
            let nodes =
                receiver.into_iter().flat_map(|(_, scenario)| scenario.body().descendants());
            let is_key = |node: &Node<'_>| {
                node.kind() == Kind::Str && node.label().chars().all(char::is_alphanumeric)
            };
            let keys = nodes.filter(is_key).take(1).map(|key| key.text().to_owned());
            let guesses = values::for_parameter(parameter, self.hints, quote)
                .into_iter()
                .map(|value| value.code);
            let known = object
                .into_iter()
                .chain(itself)
                .chain(recorded.take(2))
                .chain(examples.concat().into_iter().take(2));
            let kind = parameter.annotation().text();
            let takes_anything =
                kind.is_empty() || kind.ends_with("Any") || kind.ends_with("object");
            let anything =
                ["1".to_owned(), quoted("a", quote)].into_iter().filter(|_| takes_anything);
            let mut codes = distinct(known.chain(keys).chain(guesses).chain(anything));
            codes.sort_by_key(|code| ["None", "''", "\"\"", "[]", "{}"].contains(&code.as_str()));
            if is_object {
                codes.truncate(1);
            }
            let is_keyword_only =
                std::iter::successors(parameter.previous_sibling(), |one| one.previous_sibling())
                    .any(|one| one.text().starts_with('*'));
            codes
                .into_iter()
                .map(|code| if is_keyword_only { format!("{name}={code}") } else { code })
                .collect::<Vec<_>>()
        };
        let mut parameters: Vec<_> = required(function).collect();
        if parameters.is_empty() && function.name().label() == "__init__" {
            // An empty object seldom shows anything.
            let has_example =
                !self.catalogue.examples(callee, Slot::Position(0), seed.file).is_empty();
            parameters.extend(
                plain_parameters(function)
                    .take(1)
                    .filter(|first| has_example || first.name().label() == "iterable"),
            );
        }
        let choices: Vec<_> = parameters.into_iter().enumerate().map(choices).collect();
        let list = |rank: usize| {
            choices
                .iter()
                .map(|codes| codes.get(rank).or(codes.last()).cloned())
                .collect::<Option<_>>()
        };
        distinct((0..MOST_CALLS).filter_map(list))
    }

    /// How the seed's file can name a public function or class, and the import that it then needs.
    fn spelled(&self, definition: Node<'_>, seed: &Seed<'_>) -> Option<(String, Option<String>)> {
        let (name, file) = (definition.name().label(), self.target.file());
        let mut homes = Vec::new();
        for folder in Path::new(file).ancestors().skip(1) {
            let package = folder.join("__init__.py");
            let source = package.to_str().and_then(|package| self.sources.get(package));
            if source.is_some_and(|source| {
                source.tree().root().children().flat_map(variables_bound).any(|bound| bound == name)
            }) {
                homes.insert(0, ModuleName::on_disk(&self.root.join(package)));
            }
        }
        homes.extend(is_exported(definition).then(|| ModuleName::on_disk(&self.root.join(file))));
        let homes = homes.iter().map(ModuleName::as_str);
        let homes: Vec<_> =
            homes.filter(|home| !home.split('.').any(|part| part.starts_with('_'))).collect();
        let model = Model::of(seed.file.source.tree());
        for import in model.imports().filter(|import| seed.file.knows(import.bound)) {
            for home in &homes {
                if import.meaning == format!("{home}.{name}") {
                    return Some((import.bound.to_owned(), None));
                } else if import.meaning == *home {
                    return Some((format!("{}.{name}", import.bound), None));
                }
            }
        }
        let is_free = !seed.file.knows(name) && !name.starts_with('_');
        Some((
            name.to_owned(),
            Some(format!("from {} import {name}", homes.first().filter(|_| is_free)?)),
        ))
    }
}

fn is_exported(definition: Node<'_>) -> bool {
    let root = definition.tree().root();
    let list = root.children().find(|statement| variables_bound(*statement) == ["__all__"]);
    let name = definition.name().label();
    definition.parent() == Some(root)
        && list.is_none_or(|list| list.descendants().any(|node| node.label() == name))
}

/// The function itself if it is public, or else the public ones beside it that lead to it.
fn entries(function: Node<'_>) -> Vec<Node<'_>> {
    let is_public = |function: &Node<'_>| {
        let name = function.name().label();
        !name.starts_with('_') || name.ends_with("__")
    };
    let mut found = vec![function];
    for next in 0..MOST_ENTRIES {
        let Some(name) =
            found.get(next).filter(|one| !is_public(one)).map(|one| one.name().label())
        else {
            continue;
        };
        let siblings = function
            .parent()
            .into_iter()
            .flat_map(Node::children)
            .filter(|one| one.kind() == Kind::Def);
        let callers =
            siblings.filter(|one| one.body().descendants().any(|node| node.label() == name));
        found = distinct(found.into_iter().chain(callers));
    }
    found.into_iter().filter(is_public).take(MOST_ENTRIES).collect()
}

fn required<'t>(function: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    plain_parameters(function).filter(|&parameter| default_of(parameter).is_none())
}

fn variable_of(class: &str, observation: &Observation) -> Option<String> {
    let is_variable = |(expression, classes): &&(String, Vec<String>)| {
        !expression.contains([SUBJECT, '.', '[']) && classes.iter().any(|name| name == class)
    };
    observation.classes.iter().find(is_variable).map(|(variable, _)| variable.clone())
}

/// A name for an instance that hides nothing in the file.
fn variable_for(class: &str, seed: &Seed<'_>) -> String {
    let name = snake_case(class);
    let is_name = Tree::parse(&format!("{name} = 1")).is_ok();
    if is_name && !seed.file.knows(&name) { name } else { "instance".to_owned() }
}

/// A value that Python has shown, if that text is a literal.
fn as_literal(shown: &str, quote: char) -> Option<String> {
    let tree = Tree::parse(shown).ok().filter(|_| !shown.contains('…'))?;
    let statement =
        tree.root().try_child(0).filter(|statement| statement.kind() == Kind::Expression)?;
    let value = Some(statement.value()).filter(|&value| is_literal(value))?;
    let mut code = shown.to_owned();
    for text in value.descendants().rev().filter(|node| node.kind() == Kind::Str) {
        code.replace_range(text.range(), &quoted(text.label(), quote));
    }
    Some(code)
}

/// Code that runs a call to its end.
fn completed(function: Node<'_>, call: String) -> String {
    let is_own = |node: Node<'_>| !matches!(node.kind(), Kind::Def | Kind::Lambda);
    let yields = function
        .body()
        .walk(is_own)
        .any(|node| matches!(node.kind(), Kind::Yield | Kind::YieldFrom));
    // A decorator may make a context manager of a generator.
    match (function.is_async(), yields && !function.decorators().text().contains("contextmanager"))
    {
        (true, true) => format!("[item async for item in {call}]"),
        (true, false) => format!("await {call}"),
        (false, true) => format!("list({call})"),
        (false, false) => call,
    }
}

fn method_call(method: Node<'_>, variable: &str, arguments: &[String]) -> Option<String> {
    let name = method.name().label();
    let decorators: Vec<_> =
        method.decorators().children().filter_map(|one| last_name(one.value())).collect();
    if let Some(special) = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")) {
        let form = SPECIAL_METHODS.iter().find(|(own, _)| *own == special)?.1;
        let joined = [arguments.join(", ")];
        let mut arguments = if special == "call" { &joined[..] } else { arguments }.iter();
        let filled = |c| match c {
            '$' => Some(variable.to_owned()),
            '@' => arguments.next().cloned(),
            _ => Some(String::from(c)),
        };
        form.chars().map(filled).collect()
    } else if decorators.contains(&"setter") {
        Some(format!("{variable}.{name} = {}", arguments.first()?))
    } else if decorators.iter().any(|decorator| decorator.ends_with("property")) {
        Some(format!("{variable}.{name}"))
    } else {
        Some(completed(method, format!("{variable}.{name}({})", arguments.join(", "))))
    }
}
