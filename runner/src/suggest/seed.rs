//! An existing test from which new ones are made. It lends them its file, class and fixtures.

use mbhmpi_python::{Field, Kind, Node, parameters};

use super::suggestion::definition;
use super::syntax::{
    called_name, is_primary, last_name, positional_arguments, reindented, variables_bound,
    variables_read,
};
use super::test_file::{TestFile, is_assertion};

/// The tests with these decorators draw their input, or do not pass.
const UNFIT_DECORATORS: [&str; 3] = ["given", "xfail", "expectedFailure"];

const MOST_BASES: usize = 8;

pub(super) struct Seed<'a> {
    /// Its number in the recording.
    pub(super) test: usize,
    /// Its id up to its own name.
    pub(super) id_start: &'a str,
    /// The file that defines its function.
    pub(super) file: &'a TestFile,
    /// Its class has the function from a base. Such a seed only explains.
    pub(super) is_inherited: bool,
    pub(super) function: Node<'a>,
    /// The names of its classes, and its own.
    pub(super) path: Vec<String>,
    /// One level of indentation.
    pub(super) indentation: &'a str,
    /// The parameters of its case, each with its code if that is written in the file.
    pub(super) case: Vec<(String, Option<String>)>,
}

/// An id up to its case.
pub(super) fn function_of(id: &str) -> &str {
    id.split_once('[').map_or(id, |(function, _)| function)
}

impl<'a> Seed<'a> {
    /// `case` is the test's position among the cases of its function. `None` if it is no function in
    /// `file` or in a base class among `files`, as a doctest is.
    pub(super) fn new(
        test: usize,
        id: &'a str,
        case: usize,
        file: &'a TestFile,
        files: &[&'a TestFile],
    ) -> Option<Self> {
        let id = function_of(id);
        let path: Vec<_> = match id.split_once("::") {
            Some((_, names)) => names.split("::").map(String::from).collect(),
            None => {
                let (rest, method) = id.rsplit_once('.')?;
                vec![rest.rsplit('.').next()?.to_owned(), method.to_owned()]
            }
        };
        let (is_inherited, (file, function)) = match definition(file.source.tree(), &path) {
            Some(function) => (false, (file, function)),
            None => {
                let (name, classes) = path.split_last()?;
                let class =
                    definition(file.source.tree(), classes).filter(|_| !classes.is_empty())?;
                (true, inherited(name, (file, class), files)?)
            }
        };
        let tree = Some(file.source.tree()).filter(|_| function.kind() == Kind::Def)?;
        let own = tree.indentation_at(function.range().start);
        let indentation =
            tree.indentation_at(function.body().child(0).range().start).strip_prefix(own)?;
        let is_unfit = |decorator: Node<'_>| {
            name_of(decorator).is_some_and(|name| UNFIT_DECORATORS.contains(&name))
        };
        if function.decorators().children().any(is_unfit) {
            return None;
        }
        Some(Self {
            test,
            id_start: id.strip_suffix(path.last()?.as_str())?,
            indentation: if indentation.is_empty() { "    " } else { indentation },
            case: case_of(function, case, indentation),
            file,
            is_inherited,
            function,
            path,
        })
    }

    /// The decorators that a test with no cases still needs.
    pub(super) fn decorators(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.function.decorators().children().filter(|&one| name_of(one) != Some("parametrize"))
    }

    /// The parameters that a new test needs, if it reads `used`.
    pub(super) fn parameters(&self, used: &[&str]) -> Vec<Node<'a>> {
        // A decorator such as `patch` passes its arguments by position.
        let takes_all = self.decorators().any(|decorator| !decorator.text().contains("mark."));
        let own_variables: Vec<_> = variables_read(self.function.body()).collect();
        let is_needed = |name: &Node<'_>| {
            let name = name.label();
            // A fixture that the test never reads is there for its effect.
            let is_wanted =
                name == "self" || used.contains(&name) || !own_variables.contains(&name);
            (takes_all || is_wanted) && self.case.iter().all(|(own, _)| own != name)
        };
        parameters(self.function).filter(is_needed).filter_map(Node::parent).collect()
    }

    /// Whether a function outside its class could do what it does.
    pub(super) fn is_plain(&self) -> bool {
        !self.uses_assert_methods()
            && !self.function.is_async()
            && self.decorators().next().is_none()
    }

    /// Whether the tests around it check with `self.assertEqual` and its like.
    pub(super) fn uses_assert_methods(&self) -> bool {
        let style = |scope: Node<'_>| {
            let assertions = scope.descendants().filter(|&node| is_assertion(node));
            let votes =
                assertions.map(|one| if one.text().starts_with("self.assert") { 1 } else { -1 });
            votes.reduce(|a, b| a + b).map(|sum: isize| sum > 0)
        };
        let is_method = self.path.len() > 1;
        let is_without_pytest = !self.id_start.contains("::");
        let found = self.function.ancestors().skip(1).find_map(style);
        is_method && (is_without_pytest || found == Some(true))
    }
}

/// The method `name` of the nearest base of a class. Bases are known by their bare names.
fn inherited<'a>(
    name: &str,
    class: (&'a TestFile, Node<'a>),
    files: &[&'a TestFile],
) -> Option<(&'a TestFile, Node<'a>)> {
    let mut classes = vec![class];
    for next in 0..MOST_BASES {
        let &(file, class) = classes.get(next)?;
        if let Some(method) =
            class.get(Field::Body)?.children().rfind(|one| one.defined_name() == Some(name))
        {
            return Some((file, method));
        }
        for base in class.get(Field::Arguments)?.children().filter_map(last_name) {
            let in_file = |file: &'a TestFile| {
                Some((file, definition(file.source.tree(), &[base.to_owned()])?))
            };
            classes.extend([file].into_iter().chain(files.iter().copied()).find_map(in_file));
        }
    }
    None
}

fn name_of<'t>(decorator: Node<'t>) -> Option<&'t str> {
    called_name(decorator.value()).or(last_name(decorator.value()))
}

/// pytest runs the rows of the top decorator fastest.
fn case_of(
    function: Node<'_>,
    mut case: usize,
    indentation: &str,
) -> Vec<(String, Option<String>)> {
    let mut values = Vec::new();
    for decorator in function.decorators().children() {
        let call = decorator.value();
        if called_name(call) != Some("parametrize") {
            continue;
        }
        let arguments: Vec<_> = call.arguments().children().collect();
        let value_of = |argument: &Node<'_>| {
            argument.kind() == Kind::Keyword && argument.name().label() == "indirect"
        };
        let is_indirect = arguments.iter().any(value_of);
        let mut positional = positional_arguments(call).map(resolved);
        let (Some(names), rows) = (positional.next(), positional.next()) else { continue };
        let texts = names.descendants().filter(|node| node.kind() == Kind::Str);
        let is_bare = names.kind() == Kind::Str;
        let names: Vec<_> = texts
            .flat_map(|text| text.label().split(','))
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect();
        let rows =
            rows.filter(|rows| is_sequence(*rows) && !rows.child_ids().is_empty() && !is_indirect);
        let row = rows.map(|rows| {
            let count = rows.child_ids().len();
            let row = rows.child(case % count);
            case /= count;
            match row {
                _ if called_name(row) == Some("param") => positional_arguments(row).collect(),
                _ if names.len() == 1 && is_bare => vec![row],
                _ if is_sequence(row) => row.children().collect(),
                _ => Vec::new(),
            }
        });
        let row = row.filter(|row| {
            row.len() == names.len() && row.iter().all(|one| one.kind().is_expression())
        });
        for (position, name) in names.into_iter().enumerate() {
            let code = |value: Node<'_>| {
                let range = if is_primary(value) && !value.text().contains('\n') {
                    value.range()
                } else {
                    value.extent()
                };
                let code = reindented(value, range, indentation);
                // Adjacent literals on several lines were held together by the list's brackets.
                let is_loose = code.contains('\n')
                    && value.kind() != Kind::Call
                    && !code.ends_with([')', ']', '}'])
                    && !code.ends_with("\"\"\"");
                if is_loose {
                    format!(
                        "(\n{indentation}{indentation}{}\n{indentation})",
                        reindented(value, value.range(), &indentation.repeat(2))
                    )
                } else {
                    code
                }
            };
            values.push((name.to_owned(), row.as_ref().map(|row| code(row[position]))));
        }
    }
    values
}

pub(super) fn is_sequence(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::List | Kind::Tuple)
}

/// What a name was last assigned before, in its function or at the top of the file. Any other node
/// is itself.
pub(super) fn resolved(node: Node<'_>) -> Node<'_> {
    let assigns = |statement: &Node<'_>| {
        statement.kind() == Kind::Assign
            && node.kind() == Kind::Name
            && statement.range().end < node.range().start
            && variables_bound(*statement) == [node.label()]
    };
    let own = node.function().into_iter().flat_map(|function| function.body().children());
    node.tree().root().children().chain(own).rfind(assigns).map_or(node, Node::value)
}
