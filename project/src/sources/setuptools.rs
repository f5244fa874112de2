//! What setup.cfg and setup.py say, in the shape of pyproject.toml's `[tool.setuptools]`.

use mbhmpi_python::{Kind, Node};
use toml::{Table, Value};

use super::Files;
use crate::config::{ini_section, read_text};
use crate::names::join;

/// The keys of `[tool.setuptools]`, by their names as arguments of `setup()`. The first two stand
/// elsewhere in pyproject.toml.
const KEYS: [(&str, &str); 6] = [
    ("name", "name"),
    ("entry_points", "entry-points"),
    ("packages", "packages"),
    ("py_modules", "py-modules"),
    ("package_dir", "package-dir"),
    ("scripts", "script-files"),
];

/// The options in `folder`, or `None` if neither file is there to build it.
pub(super) fn legacy_options(files: &Files, folder: &str) -> Option<Table> {
    let setup_cfg = read_text(&files.root.join(folder).join("setup.cfg")).unwrap_or_default();
    let mut options = from_setup_cfg(&setup_cfg);
    let setup_py = files.get(&join(folder, "setup.py")).and_then(|name| files.parse(name));
    if let Some(source) = &setup_py {
        options.extend(from_setup_py(source.tree().root()));
    }
    (setup_py.is_some() || !options.is_empty()).then_some(options)
}

fn from_setup_cfg(text: &str) -> Table {
    let section = |name| ini_section(text, name).unwrap_or_default();
    let items = |lines: &[String]| -> Vec<String> {
        let items = lines.iter().flat_map(|line| line.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    };
    let mut written = section("options");
    written.extend(section("metadata").remove_entry("name"));
    let entry_points: Vec<_> = section("options.entry_points").into_values().flatten().collect();
    written.extend((!entry_points.is_empty()).then(|| ("entry_points".into(), entry_points)));
    let option = |(written_key, key): (&str, &str)| {
        let values = items(written.get(written_key)?);
        let value = match (key, values.first()?.as_str()) {
            ("packages", finder @ ("find:" | "find_namespace:")) => {
                let options = section("options.packages.find").into_iter();
                find(options.map(|(key, lines)| (key, items(&lines).into())), finder != "find:")
            }
            ("package-dir", _) => {
                let pairs = values.iter().filter_map(|pair| pair.split_once('='));
                let pairs = pairs.map(|(name, path)| (name.trim().to_owned(), path.trim().into()));
                Value::Table(pairs.collect())
            }
            _ => values.into(),
        };
        Some((key.to_owned(), value))
    };
    KEYS.into_iter().filter_map(option).collect()
}

fn from_setup_py(module: Node<'_>) -> Table {
    let calls = module.descendants().filter(|&node| callee(node).as_deref() == Some("setup"));
    let option = |(written_key, value): (String, Node<'_>)| {
        let (_, key) = KEYS.into_iter().find(|&(known, _)| known == written_key)?;
        // Packages that code computes are most likely all that there are.
        let value = literal(value).or_else(|| (key == "packages").then(|| find([], false)));
        Some((key.to_owned(), value?))
    };
    calls.flat_map(keywords).filter_map(option).collect()
}

/// The value of an expression that needs no code to be run, or that of a search for packages.
fn literal(node: Node<'_>) -> Option<Value> {
    let text = |key: Node<'_>| (key.kind() == Kind::Str).then(|| key.label().to_owned());
    match node.kind() {
        Kind::Str => text(node).map(Value::String),
        Kind::List | Kind::Tuple => {
            node.children().map(literal).collect::<Option<_>>().map(Value::Array)
        }
        Kind::Dict => {
            let pairs = node.children().filter(|pair| pair.kind() == Kind::Pair);
            let pairs = pairs.map(|pair| text(pair.key()).zip(literal(pair.value())));
            pairs.collect::<Option<_>>().map(Value::Table)
        }
        _ => {
            let finder = callee(node)?;
            let finds_namespaces = finder == "find_namespace_packages";
            let names = ["where", "exclude", "include"].map(String::from);
            let arguments =
                names.into_iter().zip(node.arguments().children()).chain(keywords(node));
            let options = arguments.filter_map(|(name, value)| Some((name, literal(value)?)));
            (finds_namespaces || finder == "find_packages").then(|| find(options, finds_namespaces))
        }
    }
}

fn find(options: impl IntoIterator<Item = (String, Value)>, finds_namespaces: bool) -> Value {
    let mut options: Table = options.into_iter().collect();
    options.insert("namespaces".into(), finds_namespaces.into());
    Value::Table([("find".to_owned(), Value::Table(options))].into_iter().collect())
}

/// The last word of what a call calls.
fn callee(node: Node<'_>) -> Option<String> {
    let dotted = (node.kind() == Kind::Call).then(|| node.callee().dotted())??;
    dotted.rsplit('.').next().map(str::to_owned)
}

fn keywords(call: Node<'_>) -> impl Iterator<Item = (String, Node<'_>)> {
    let keywords = call.arguments().children().filter(|argument| argument.kind() == Kind::Keyword);
    keywords.map(|keyword| (keyword.name().label().to_owned(), keyword.value()))
}
