//! Scenarios that call the mutated function, or a public function that leads to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_python::{Kind, Model, ModuleName, Node, Source, Tree};

use super::catalogue::{Catalogue, Slot, initialiser, plain_parameters};
use super::hints::Hints;
use super::infection::Infection;
use super::job::{Fact, Observation, SUBJECT};
use super::scenario::{Change, Scenario};
use super::seed::Seed;
use super::siblings::{entries, required};
use super::syntax::{
    distinct, is_literal, last_name, quoted, quoted_bytes, snake_case, variables_bound,
    variables_read,
};
use super::target::{ARGUMENTS, Target};
use super::{special, values};

/// A change to an existing test reads better than a call from nowhere.
const COST: u32 = 6;
const MOST_RECEIVERS: usize = 5;
const MOST_CALLS: usize = 3;

pub(super) struct Caller<'c, 'a> {
    pub(super) root: &'c Path,
    pub(super) sources: &'c BTreeMap<String, Source>,
    pub(super) catalogue: &'c Catalogue<'c>,
    pub(super) target: &'c Target<'a>,
    pub(super) hints: &'c Hints,
    pub(super) infection: &'c Infection,
}

/// A scenario that ran to its end, with the objects that it then held.
pub(super) type Observed<'o, 'a> = (&'o Scenario<'a>, &'o Arc<Observation>);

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
        let call = |scenario: Scenario<'a>| {
            // A function that the tests reach only through others is likely not meant for callers.
            let is_inner = scenario.is_from_scratch
                && !scenario.imports.is_empty()
                && self.infection.count > 0;
            // Most code gives nothing for nothing, so that shows little.
            let is_nothing = |node: Node<'_>| {
                is_literal(node) && node.kind().is_leaf() && ["", "0"].contains(&node.label())
            };
            let has_nothing = scenario.body().descendants().any(is_nothing);
            let cost = COST + if is_inner { COST } else { 0 } + if has_nothing { 3 } else { 0 };
            let change =
                Change { cost, is_call: true, ..scenario.change.clone().unwrap_or_default() };
            Scenario { change: Some(change), is_asserted: true, ..scenario }
        };
        scenarios.iter().filter_map(Scenario::tidied).map(call).collect()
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
                && classes.iter().all(|class| instance_of(class, observation).is_some())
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
            let change = Change {
                before: Some(Arc::clone(observation)),
                receiver: Some(classes[0].clone()),
                ..Change::default()
            };
            let known = |(scenario, variable)| {
                (Scenario { change: Some(change), ..scenario }, variable, Some(observation))
            };
            receivers.extend(named.map(known));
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
        let is_enum = class.arguments().children().any(|base| base.text().ends_with("Enum"));
        let is_of_class = method.decorators().children().any(is_of_class);
        if is_of_class || is_enum {
            let places = seeds.iter().filter_map(|seed| Some((seed, self.spelled(class, seed)?)));
            let Some((seed, (name, import))) =
                places.min_by_key(|(_, (_, import))| import.is_some())
            else {
                return scenarios;
            };
            let mut members: Vec<_> = class
                .body()
                .children()
                .filter(|one| one.kind() == Kind::Assign)
                .flat_map(variables_bound)
                .collect();
            members.sort_by_key(|member| !self.hints.names(member));
            let objects = match is_of_class {
                true => vec![name],
                false => members
                    .iter()
                    .take(MOST_RECEIVERS)
                    .map(|member| format!("{name}.{member}"))
                    .collect(),
            };
            for arguments in self.argument_lists(method.name().label(), method, seed, None, None) {
                let calls = objects
                    .iter()
                    .filter_map(|object| method_call(method, object, &arguments, None));
                let made = calls.filter_map(|(call, _)| Scenario::of_lines(seed, &[call]));
                scenarios.extend(
                    made.map(|one| Scenario { imports: import.iter().cloned().collect(), ..one }),
                );
            }
            return scenarios;
        }
        let name = method.name().label();
        for (scenario, variable, observation) in &receivers {
            let base = observation.map(|observation| (scenario, observation));
            let lists = match special::bare_name(name).is_none_or(special::takes_arguments) {
                true => self.argument_lists(
                    name,
                    method,
                    &scenario.seed,
                    base,
                    Some((variable, scenario)),
                ),
                false => vec![Vec::new()],
            };
            let call = |arguments: Vec<String>| {
                let (line, module) =
                    method_call(method, variable, &arguments, maker_of(variable, scenario))?;
                let mut call = scenario.followed_by(&line)?;
                let lacking = module.filter(|module| !scenario.seed.file.knows(module));
                call.imports.extend(lacking.map(|module| format!("import {module}")));
                Some(call)
            };
            scenarios.extend(lists.into_iter().filter_map(call));
        }
        scenarios
    }

    /// A call that makes an object of this class from those that a scenario holds.
    fn made(&self, class: &str, seed: &Seed<'_>, observation: &Observation) -> Option<String> {
        let function = *self.catalogue.functions(class).first()?;
        let class = function.ancestors().find(|holder| holder.kind() == Kind::Class)?;
        let (name, _) = self.spelled(class, seed).filter(|(_, import)| import.is_none())?;
        let argument = |parameter| instance_of(annotated_class(parameter)?, observation);
        let arguments: Vec<_> = required(function).map(argument).collect::<Option<_>>()?;
        Some(format!("{name}({})", arguments.join(", ")))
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
            let class = self.class_of(function, parameter).or(annotated_class(parameter));
            let object = class.zip(base).and_then(|(class, (_, observation))| {
                let is_needed = self.hints.names(name) || !is_optional(parameter);
                let made = || is_needed.then(|| self.made(class, seed, observation))?;
                instance_of(class, observation).or_else(made)
            });
            let is_operand = name == "other";
            let is_arithmetic = special::bare_name(callee).is_some_and(special::is_arithmetic);
            let numbers = ["2", "5"].into_iter().filter(|_| is_arithmetic).map(String::from);
            let itself = receiver
                .filter(|_| is_operand)
                .and_then(|(variable, scenario)| maker_of(variable, scenario));
            // An object that meets itself shows little.
            let object = object.filter(|object| receiver.is_none_or(|(own, _)| own != object));
            let is_object = object.is_some() && !is_arithmetic;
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
            let kind = parameter.annotation().text();
            let is_read = variables_read(function.body()).any(|read| read == name);
            let takes_anything =
                is_read && (kind.is_empty() || kind.ends_with("Any") || kind.ends_with("object"));
            let held = base.zip(receiver).and_then(|((_, seen), (name, _))| key_of(name, seen));
            let keys =
                held.into_iter().chain(nodes.filter(is_key).map(|key| key.text().to_owned()));
            let is_for_key = ["key", "name"].iter().any(|word| name.contains(word));
            let keys = keys.take(1).filter(|_| is_for_key || takes_anything);
            let guesses = values::for_parameter(parameter, self.hints, quote)
                .into_iter()
                .map(|value| value.code);
            let known = numbers
                .chain(object)
                .chain(itself.map(String::from))
                .chain(recorded.take(2))
                .chain(keys.clone().filter(|_| is_for_key))
                .chain(examples.concat().into_iter().take(2));
            let anything =
                ["1".to_owned(), quoted("a", quote)].into_iter().filter(|_| takes_anything);
            let mut codes = distinct(
                known
                    .chain(keys)
                    .chain(guesses)
                    .chain(anything)
                    .chain((!is_read || is_optional(parameter)).then(|| "None".to_owned())),
            );
            codes.retain(|code| !is_misplaced_text(code, kind));
            // An empty argument makes a poor first test. A variation may still come to it.
            let is_empty = |code: &String| ["None", "''", "\"\"", "[]", "{}"].contains(&&**code);
            if !codes.iter().all(is_empty) {
                codes.retain(|code| !is_empty(code));
            }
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

/// The first key of the mapping in a variable.
fn key_of(variable: &str, observation: &Observation) -> Option<String> {
    let key = |fact: &Fact| {
        let key = fact.expression.strip_prefix(variable)?.strip_prefix('[')?.strip_suffix(']')?;
        (!key.contains(']')).then(|| key.to_owned())
    };
    observation.facts.iter().find_map(key)
}

/// The code that a scenario last assigns to a variable.
fn maker_of<'s>(variable: &str, scenario: &'s Scenario<'_>) -> Option<&'s str> {
    let makes = |one: &Node<'_>| one.kind() == Kind::Assign && one.target().text() == variable;
    Some(scenario.statements().into_iter().rfind(makes)?.value().text())
}

/// Whether `code` is a string for a parameter whose annotation asks for a container.
fn is_misplaced_text(code: &str, annotation: &str) -> bool {
    let kind = annotation.to_lowercase();
    let is_container = ["dict", "list", "set", "tuple"].iter().any(|name| kind.starts_with(name));
    code.starts_with(['"', '\'']) && is_container && !kind.contains('|')
}

fn annotated_class<'t>(parameter: Node<'t>) -> Option<&'t str> {
    parameter.annotation().descendants().rev().find_map(last_name)
}

fn is_optional(parameter: Node<'_>) -> bool {
    let annotation = parameter.annotation().text();
    annotation.ends_with("| None")
        || annotation.split('[').next().is_some_and(|head| head.ends_with("Optional"))
}

/// The shortest way from a scenario's variables to an object of this class.
fn instance_of(class: &str, observation: &Observation) -> Option<String> {
    let is_instance = |(expression, classes): &&(String, Vec<String>)| {
        !expression.contains(SUBJECT) && classes.iter().any(|name| name == class)
    };
    observation.classes.iter().find(is_instance).map(|(expression, _)| expression.clone())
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
    for text in
        value.descendants().rev().filter(|node| matches!(node.kind(), Kind::Str | Kind::Bytes))
    {
        let write = if text.kind() == Kind::Str { quoted } else { quoted_bytes };
        code.replace_range(text.range(), &write(text.label(), quote));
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

/// The call, and the module that it must import. `twin` makes another such object.
fn method_call(
    method: Node<'_>,
    object: &str,
    arguments: &[String],
    twin: Option<&str>,
) -> Option<(String, Option<&'static str>)> {
    let name = method.name().label();
    let decorators: Vec<_> =
        method.decorators().children().filter_map(|one| last_name(one.value())).collect();
    let code = if let Some(name) = special::bare_name(name) {
        return special::call(name, object, arguments, twin);
    } else if decorators.contains(&"setter") {
        format!("{object}.{name} = {}", arguments.first()?)
    } else if decorators.iter().any(|decorator| decorator.ends_with("property")) {
        format!("{object}.{name}")
    } else {
        completed(method, format!("{object}.{name}({})", arguments.join(", ")))
    };
    Some((code, None))
}
