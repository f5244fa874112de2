//! What the project's functions take, and what its tests pass to them. Both are known by bare
//! names, which is enough to guess: a wrong guess fails when it runs, and is dropped.

use mbhmpi_python::{Kind, Node, Source};
use rustc_hash::FxHashMap;

use super::steps::Steps;
use super::syntax::{called_name, distinct, last_name, positional_arguments, variables_read};
use super::test_file::TestFile;

const MOST_EXAMPLES: usize = 12;
const LONGEST_EXAMPLE: usize = 40;
const MOST_BASES: usize = 6;

#[derive(Default)]
pub(super) struct Catalogue<'a> {
    /// Functions and classes, and assignments that give one another name.
    definitions: FxHashMap<&'a str, Vec<Node<'a>>>,
    /// By the callee's name, which is empty for any callee.
    examples: FxHashMap<(&'a str, Slot<'a>), Vec<Node<'a>>>,
    pub(super) steps: Steps<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot<'a> {
    Position(usize),
    Keyword(&'a str),
}

impl<'a> Catalogue<'a> {
    pub(super) fn new(
        sources: impl Iterator<Item = &'a Source>,
        tests: impl Iterator<Item = &'a TestFile>,
    ) -> Self {
        let mut catalogue = Self::default();
        for source in sources {
            let is_scope = |node: Node<'_>| matches!(node.kind(), Kind::Class | Kind::Block);
            source.tree().root().walk(is_scope).for_each(|node| catalogue.add_definition(node));
        }
        for node in tests.flat_map(|file| file.source.tree().root().descendants()) {
            match node.kind() {
                Kind::Class => catalogue.add_definition(node),
                Kind::Def => catalogue.steps.learn_from(node),
                Kind::Call => catalogue.add_examples(node),
                _ => {}
            }
        }
        catalogue
    }

    fn add_definition(&mut self, node: Node<'a>) {
        let is_alias = node.kind() == Kind::Assign
            && [node.target(), node.value()].iter().all(|side| side.kind() == Kind::Name);
        let name = node.defined_name().or(is_alias.then(|| node.target().label()));
        // An overload's annotations allow only a part of what the function takes.
        if let Some(name) = name.filter(|_| !node.is_overload()) {
            self.definitions.entry(name).or_default().push(node);
        }
    }

    fn add_examples(&mut self, call: Node<'a>) {
        let Some(callee) = called_name(call) else { return };
        let function = self.functions(callee).first().copied();
        let mut parameters = function.into_iter().flat_map(plain_parameters);
        let mut add = |key, value: Node<'a>| {
            let known = self.examples.entry(key).or_default();
            let is_short = value.text().len() <= LONGEST_EXAMPLE && !value.text().contains('\n');
            if is_short
                && known.len() < MOST_EXAMPLES
                && known.iter().all(|old| old.hash() != value.hash())
            {
                known.push(value);
            }
        };
        for (position, value) in positional_arguments(call).enumerate() {
            add((callee, Slot::Position(position)), value);
            // What suits one function's `sql` likely suits another's.
            if let Some(parameter) = parameters.next() {
                add(("", Slot::Keyword(parameter.name().label())), value);
            }
        }
        for keyword in call.arguments().children().filter(|one| one.kind() == Kind::Keyword) {
            let slot = Slot::Keyword(keyword.name().label());
            add((callee, slot), keyword.value());
            add(("", slot), keyword.value());
        }
    }

    /// What the tests pass there, as far as it means something in `file` too.
    pub(super) fn examples(&self, callee: &str, slot: Slot<'_>, file: &TestFile) -> Vec<String> {
        let any_callee = matches!(slot, Slot::Keyword(_)).then_some("");
        let lists = [callee]
            .into_iter()
            .chain(any_callee)
            .filter_map(|name| self.examples.get(&(name, slot)));
        let fits = |value: &&Node<'_>| variables_read(**value).all(|name| file.knows(name));
        distinct(lists.flatten().filter(fits).map(|value| value.text().to_owned()))
    }

    pub(super) fn has_example(&self, callee: &str, keyword: &str) -> bool {
        self.examples.contains_key(&(callee, Slot::Keyword(keyword)))
    }

    /// The functions that a call of this name may run. For a class, these are its own initialiser
    /// and those of its bases that it passes keywords on to.
    pub(super) fn functions(&self, name: &str) -> Vec<Node<'a>> {
        let (mut functions, mut names) = (Vec::new(), vec![name]);
        for next in 0..MOST_BASES {
            let Some(name) = names.get(next) else { break };
            for &node in self.definitions.get(name).into_iter().flatten() {
                match node.kind() {
                    Kind::Def => functions.push(node),
                    Kind::Class => {
                        let own = initialiser(node);
                        functions.extend(own);
                        if own.is_none_or(takes_any_keyword) {
                            let bases = node.arguments().children().filter_map(last_name);
                            names = distinct(names.into_iter().chain(bases));
                        }
                    }
                    _ => names.push(node.value().label()),
                }
            }
        }
        functions
    }
}

pub(super) fn initialiser(class: Node<'_>) -> Option<Node<'_>> {
    class.body().children().rfind(|member| member.defined_name() == Some("__init__"))
}

/// The name of its `**` parameter.
pub(super) fn any_keywords<'t>(function: Node<'t>) -> Option<&'t str> {
    let parameters = function.parameters().children().filter(|one| one.kind() == Kind::Parameter);
    let starred = parameters.map(Node::name).find(|name| name.kind() == Kind::DoubleStarred)?;
    Some(starred.text().trim_start_matches('*').trim())
}

pub(super) fn takes_any_keyword(function: Node<'_>) -> bool {
    any_keywords(function).is_some()
}

/// The parameters that a caller fills one by one, without `self` or `cls`.
pub(super) fn plain_parameters<'t>(function: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let is_plain = |parameter: &Node<'_>| {
        parameter.kind() == Kind::Parameter
            && parameter.name().kind() == Kind::Name
            && !(parameter.slot() == 0 && ["self", "cls"].contains(&parameter.name().label()))
    };
    function.parameters().children().filter(is_plain)
}

pub(super) fn default_of(parameter: Node<'_>) -> Option<Node<'_>> {
    Some(parameter.default_value()).filter(|default| !default.is_absent())
}
