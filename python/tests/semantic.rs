//! The semantic model: scopes as CPython has them, full names, logging and exits.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use mbhmpi_python::{Kind, Logging, Model, ModuleName, Node, Scope, Source, Symbol, Tree};

/// The tree of `text` as the file `pack/streams/m.py`.
fn tree(text: &str) -> Tree {
    let name = ModuleName::of(Path::new("src/pack/streams/m.py"), |folder| folder != "src");
    Tree::parse(text).unwrap().in_module(name)
}

fn last_call(tree: &Tree) -> Node<'_> {
    tree.root().descendants().rfind(|node| node.kind() == Kind::Call).unwrap()
}

#[test]
fn a_name_belongs_to_the_scope_that_python_gives_it() {
    for (text, owner) in [
        ("def f():\n global x\n x = 1\n x()", Kind::Module),
        ("def f():\n [x for x in y]\n x()", Kind::Module),
        ("def f():\n [x := 1 for a in y]\n x()", Kind::Def),
        ("def f():\n [x for x in x()]", Kind::Module),
        ("def f():\n [a for x in y for a in x()]", Kind::ListComp),
        ("def f(x=x()): pass", Kind::Module),
        ("def f(x):\n lambda x: x()", Kind::Lambda),
        ("class C:\n x = 1\n y = x()", Kind::Class),
        ("class C:\n x = 1\n def f(): x()", Kind::Module),
        ("class C:\n x = 1\n def f[T](a: x()): pass", Kind::Class),
        ("class C[x]:\n def f(): x()", Kind::TypeParameters),
        ("def f(x):\n def g():\n  global x\n  def h(): x()", Kind::Module),
        ("def f():\n match v:\n  case {**x}: x()", Kind::Def),
        ("class C:\n def f(_C__x): __x()", Kind::Def),
    ] {
        let tree = tree(text);
        let model = Model::of(&tree);
        assert_eq!(model.symbol(last_call(&tree).callee()).unwrap().owner.kind(), owner, "{text}");
    }
}

#[test]
fn a_callee_has_the_full_names_that_its_imports_give_it() {
    for (text, names) in [
        ("import os.path\nos.path.join()", &["os.path.join"][..]),
        ("import numpy as np\ndef f(): np.sum()", &["numpy.sum"]),
        ("from ..low import pause\npause()", &["pack.low.pause"]),
        ("from . import other\nother.f()", &["pack.streams.other.f"]),
        ("from ... import beyond\nbeyond()", &["...beyond"]),
        ("try: import a as j\nexcept E: import b as j\nj.load()", &["a.load", "b.load"]),
        ("import shlex\ndef f(shlex):\n def g(): shlex.quote()", &[]),
        ("class C:\n import json\n def f(): json.load()", &["json.load"]),
        ("from math import *\nceil()", &["ceil", "math.ceil"]),
        ("open()", &["open", "builtins.open"]),
        ("def open(): pass\nopen()", &["pack.streams.m.open"]),
        ("def pause(): pass\npause()", &["pack.streams.m.pause", "pause"]),
        ("yaml = 1\nyaml.load()", &["pack.streams.m.yaml.load"]),
    ] {
        let tree = tree(text);
        assert_eq!(Model::of(&tree).qualified_names(last_call(&tree).callee()), names, "{text}");
    }
}

#[test]
fn a_full_name_is_spelled_only_where_the_file_can_reach_it() {
    for (text, name, spelling) in [
        ("import math as m\nf()", "math.floor", Some("m.floor")),
        ("import math as m\ndef g(m): f()", "math.floor", None),
        ("def h():\n import math\ndef g(): f()", "math.floor", None),
        ("from .. import low\nf()", "pack.low.pause", Some("low.pause")),
        ("def pause(): f()", "pack.streams.m.pause", Some("pause")),
        ("f()", "len", Some("len")),
        ("def g(len): f()", "len", None),
        ("f()", "sha1", None),
    ] {
        let tree = tree(text);
        let found = Model::of(&tree).spelling_of(name, last_call(&tree));
        assert_eq!(found.as_deref(), spelling, "{text}");
    }
}

#[test]
fn a_module_is_named_from_the_top_of_its_package() {
    let name = |path: &str| ModuleName::of(Path::new(path), |folder| folder.ends_with("pack"));
    assert_eq!(name("src/pack/namespace/m.py").as_str(), "pack.namespace.m");
    assert_eq!(name("tools/script.py").as_str(), "script");
    assert_eq!(name("pack/__init__.py").resolve(".low").as_deref(), Some("pack.low"));
    assert_eq!(name("pack/m.py").resolve("."), Some("pack".into()));
    assert_eq!(name("pack/m.py").resolve("..low"), None);
}

#[test]
fn logging_is_known_by_what_is_called() {
    for (text, expected) in [
        ("import logging as lg\nlg.info(a)", Some(Logging::Log)),
        ("trail = getLogger()\ndef f(): trail.error(a)", Some(Logging::Log)),
        ("self._logger.isEnabledFor(a)", Some(Logging::Log)),
        ("access_log.info(a)", Some(Logging::Log)),
        ("print(a, file=sys.stderr)", Some(Logging::Log)),
        ("from warnings import warn as w\nw(a)", Some(Logging::Warning)),
        ("print(a)", Some(Logging::Print)),
        ("def f(print): print(a)", None),
        ("log.append(a)", None),
        ("y = math.log(a)", None),
        ("parser.error(a)", None),
    ] {
        let tree = tree(text);
        assert_eq!(Model::of(&tree).logging(last_call(&tree)), expected, "{text}");
    }
}

#[test]
fn a_guard_ends_in_an_exit_and_does_not_always_take_it() {
    for (text, expected) in [
        ("raise E", (true, true)),
        ("if a: return", (true, false)),
        ("if a: return\nelse: raise E", (true, true)),
        ("if True: return\nelse: pass", (false, true)),
        ("def f(): return", (false, false)),
    ] {
        let tree = tree(text);
        let statement = tree.root().child(0);
        assert_eq!((statement.ends_in_exit(), statement.always_exits()), expected, "{text}");
    }
}

#[test]
fn undefined_names_are_those_that_nothing_binds() {
    let tree = tree("import a\nclass C:\n b = __module__\n def f(c): a, b, c, len, __class__");
    let model = Model::of(&tree);
    assert_eq!(model.undefined_names().map(Node::label).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn the_model_agrees_with_symtable_over_the_standard_library() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/library_scopes.py");
    let output = Command::new("python3").args(["-X", "utf8", script]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<_> = report.lines().collect();
    let mut compared = 0;
    for file in lines.chunk_by(|_, next| next.starts_with('\t')) {
        let source = Source::decode(std::fs::read(file[0]).unwrap()).expect(file[0]);
        let theirs: BTreeSet<_> = file[1..].iter().map(|fact| fact.trim().to_owned()).collect();
        let Facts { certain, possible } = Facts::of(source.tree(), &theirs);
        let missing: Vec<_> = certain.difference(&theirs).collect();
        let is_implicit = |fact: &&String| {
            let name = fact.split(' ').nth(2).unwrap();
            name.starts_with('.') || name.starts_with("__") && name.ends_with("__")
        };
        let extra: Vec<_> =
            theirs.difference(&possible).filter(|name| !is_implicit(name)).collect();
        assert!(missing.is_empty() && extra.is_empty(), "{}: {missing:?} {extra:?}", file[0]);
        compared += certain.len();
    }
    assert!(compared > 50_000, "only {compared} names were compared");
}

/// What the model says of each name in each function and class, as library_scopes.py words it.
#[derive(Default)]
struct Facts {
    /// What every version of CPython must list.
    certain: BTreeSet<String>,
    /// The symbols above, and what only some versions list: the names in annotations, and a comprehension's
    /// names in the function that inlines it.
    possible: BTreeSet<String>,
}

impl Facts {
    fn of(tree: &Tree, theirs: &BTreeSet<String>) -> Self {
        let (model, mut facts) = (Model::of(tree), Self::default());
        let has_table = |scope: &Scope<'_>| {
            let prefix = heading(scope) + " ";
            theirs.range(prefix.clone()..).next().is_some_and(|fact| fact.starts_with(&prefix))
        };
        for name in tree.root().descendants() {
            let Some(symbol) = model.symbol(name) else { continue };
            let is_walrus = name.parent().is_some_and(|parent| parent.kind() == Kind::Walrus);
            let written_in = if is_walrus { name.parent().unwrap() } else { name };
            for (level, scope) in model.scopes_around(written_in).enumerate() {
                let inlines = |inner: &Scope<'_>| {
                    inner.node.kind().is_comprehension() && scope.node.contains(inner.node)
                };
                let is_comprehension = scope.node.kind().is_comprehension();
                let is_listed = scope.node.kind() == Kind::Generator
                    || scope.node.defined_name().is_some_and(|name| name != "top")
                    || scope.node.kind() == Kind::Lambda
                    || is_comprehension && has_table(scope);
                let is_inlined = level > 0
                    && model
                        .scopes()
                        .iter()
                        .any(|scope| scope.node == symbol.owner && inlines(scope));
                let fact = fact(scope, symbol, is_inlined);
                if level == 0 && is_listed && !name.is_frozen() {
                    facts.certain.insert(fact.clone());
                }
                facts.possible.insert(fact);
                if !is_comprehension && scope.node.kind() != Kind::TypeParameters {
                    break;
                }
            }
        }
        facts
    }
}

fn fact(scope: &Scope<'_>, symbol: &Symbol<'_>, is_inlined: bool) -> String {
    let place = match symbol {
        _ if symbol.is_global() => "global",
        _ if symbol.owner == scope.node || is_inlined => "local",
        _ => "free",
    };
    format!("{} {} {place}", heading(scope), symbol.name)
}

/// CPython's name for a scope, and the line on which it begins.
fn heading(scope: &Scope<'_>) -> String {
    let node = scope.node;
    let (name, start) = match node.kind() {
        Kind::Def | Kind::Class => (node.name().label(), node.decorators().range().end),
        // The generator's opening parenthesis, which may be that of a call.
        Kind::Generator => {
            ("genexpr", node.tree().text()[..node.range().start].rfind('(').unwrap())
        }
        Kind::ListComp => ("listcomp", node.range().start),
        Kind::SetComp => ("setcomp", node.range().start),
        Kind::DictComp => ("dictcomp", node.range().start),
        Kind::Lambda => ("lambda", node.range().start),
        _ => ("", 0),
    };
    format!("{name} {}", node.tree().position(start).line)
}
