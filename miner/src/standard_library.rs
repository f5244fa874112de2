//! Tells the functions of Python and its standard library from those of a project.

use mbhmpi_python::term::Term;
use mbhmpi_python::{Kind, is_builtin_name};

/// The modules whose functions are commonly called by a dotted name.
const MODULES: &str = "ast asyncio atexit base64 binascii bisect calendar codecs collections \
    contextlib copy csv dataclasses datetime decimal difflib errno fnmatch functools gc glob gzip \
    hashlib heapq hmac html importlib inspect io itertools json locale logging math mimetypes \
    multiprocessing ntpath operator os pathlib pickle platform posixpath queue random re select \
    shlex shutil signal socket ssl stat string struct subprocess sys sysconfig tarfile tempfile \
    textwrap threading time tokenize traceback types unicodedata urllib uuid warnings weakref zipfile";
/// The methods of strings, containers, files and paths.
const METHODS: &str = "add append as_posix clear close copy decode discard encode endswith \
    expanduser extend find flush format get index insert items join keys lower lstrip mkdir \
    partition pop remove replace resolve rfind rpartition rsplit rstrip seek setdefault sort split \
    splitlines startswith strip update upper values";

/// Whether `pattern` is a call of one of those functions or methods, or takes a part of its result.
/// A guard or a condition that merely holds such a call is no mistake with it.
pub(crate) fn is_subject_of(pattern: &[Term]) -> bool {
    let [code] = pattern else { return false };
    let (Some(kind), Some(first)) = (code.kind(), code.children().first()) else { return false };
    match kind {
        Kind::Call if is_function(first) => true,
        Kind::Call | Kind::Attribute | Kind::Subscript | Kind::Expression => {
            is_subject_of(std::slice::from_ref(first))
        }
        _ => false,
    }
}

/// Whether `name` is one of the standard library's commoner modules.
pub(crate) fn is_module(name: &str) -> bool {
    is_among(MODULES, name)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_function(callee: &Term) -> bool {
    match (callee.dotted().as_deref(), callee.kind(), callee.children()) {
        (Some([name]), ..) => is_builtin_name(name) && name.starts_with(char::is_lowercase),
        (Some([module, ..]), ..) => is_module(module),
        (None, Some(Kind::Attribute), [_, method]) => is_among(METHODS, method.label()),
        _ => false,
    }
}
