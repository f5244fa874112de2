//! The classes that depend on the rest of the file: on its names, its repeats or its comments.

use crate::program::Class;
use mbhmpi_python::{Node, Symbol};

use super::variables;
use crate::file::FileAnalysis;

#[rustfmt::skip]
const COMMON_BUILTINS: [&str; 50] = [
    "abs", "all", "any", "bool", "bytearray", "bytes", "callable", "chr", "dict", "dir", "divmod",
    "enumerate", "filter", "float", "format", "frozenset", "getattr", "hasattr", "hash", "hex", "id",
    "int", "isinstance", "issubclass", "iter", "len", "list", "map", "max", "min", "next", "object",
    "open", "ord", "pow", "print", "range", "repr", "reversed", "round", "set", "setattr", "slice",
    "sorted", "str", "sum", "super", "tuple", "type", "zip",
];

/// Whether `code`, which is not empty, is in `class`. `None` for a class that syntax alone decides.
pub(super) fn is_in<'a>(code: &[Node<'a>], class: Class, file: &FileAnalysis<'a>) -> Option<bool> {
    let (first, last) = (code[0], code[code.len() - 1]);
    let range = first.range().start..last.range().end;
    let symbol = || file.model().symbol(first.unwrapped()).filter(|_| code.len() == 1);
    let local = || symbol().filter(|_| file.model().is_local(first.unwrapped()));
    let parameter = || local().and_then(Symbol::parameter);
    let read_only_here = || variables::read_only_in(file.model(), code);
    Some(match class {
        Class::Local => local().is_some(),
        Class::Parameter => parameter().is_some(),
        Class::Optional => {
            parameter().is_some_and(|parameter| !parameter.default_value().is_absent())
        }
        Class::Builtin => {
            COMMON_BUILTINS.binary_search(&first.label()).is_ok()
                && symbol().is_some_and(|symbol| symbol.bindings.is_empty())
        }
        Class::Logging => code.iter().all(|node| file.model().logging(node.unwrapped()).is_some()),
        Class::Definition => variables::defines(file.model(), code),
        Class::SoleUse => read_only_here().any(|symbol| symbol.parameter().is_none()),
        Class::SoleParameterUse => read_only_here().any(|symbol| symbol.parameter().is_some()),
        Class::Repeated => {
            let occurrences = file.occurrences(first);
            code.iter().all(|&node| occurrences.count(node) > 1)
        }
        Class::Commented => file.comments().above(range.start).next().is_some(),
        Class::Remarked => file.comments().on(range).next().is_some(),
        Class::Cited => {
            file.comments().above(range.start).chain(file.comments().on(range)).any(cites)
        }
        Class::Diagnostic => code.iter().all(|&node| file.model().is_diagnostic(node)),
        Class::Message => code.iter().all(|&node| file.model().is_message(node)),
        Class::Explained => code.iter().all(|&node| file.model().is_explained(node)),
        Class::Redundant => code.iter().all(|&node| file.model().is_redundant(node)),
        _ => return None,
    })
}

/// Whether a comment holds a link or an issue's number.
pub fn cites(comment: &str) -> bool {
    let is_numbered = |mark| {
        comment[1..].split(mark).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    comment.contains("://") || ["#", "ssue ", "gh-"].into_iter().any(is_numbered)
}
