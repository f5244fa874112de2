//! What a verdict rests on. It stands for as long as the fingerprint of its inputs is the same.
//!
//! | input | stands for |
//! |---|---|
//! | `file:NAME` | a file's bytes, or a directory's entries |
//! | `function:FUNCTION:NAME` | the trees of a file's outermost functions of that name |
//! | `outline:NAME` | a file's tree without its tests and the bodies of its ordinary functions |
//! | `ending:TEXT` | the names and bytes of all files whose names end so |
//! | `tests:DIGEST`, `command:TEXT` | nothing but its own text: which tests or which checker ran |
//! | `all:` | the names and bytes of all files |
//! | `installed:NAME` | a module of an installed package, wherever Python finds it |
//! | `outside:PATH` | any other module from outside the project |

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::path::Path;
use std::time::SystemTime;

use blake3::{Hash, Hasher};
use mbhmpi_python::{Kind, Node, Source};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ACCEPTED_FILE;
use crate::environment::Environment;

/// Every verdict rests on these.
pub(crate) const CONFIGURATION: [&str; 9] = [
    "file:pyproject.toml",
    "file:setup.cfg",
    "file:tox.ini",
    "file:pytest.ini",
    "file:.pytest.ini",
    "file:pytest.toml",
    "file:.pytest.toml",
    "file:.coveragerc",
    "ending:conftest.py",
];

/// What tools such as setuptools-scm generate, and git then ignores.
const VERSION_FILES: [&str; 3] = ["_version.py", "version.py", "__version__.py"];

type Stamp = Option<(u64, Option<SystemTime>)>;

/// The project as it was when the run began.
pub(crate) struct Project<'a> {
    root: &'a Path,
    /// Its files, but for rules and those that are hidden or that git ignores.
    stamps: BTreeMap<String, Stamp>,
    environment: &'a Environment,
    /// The start of every fingerprint.
    seed: Hash,
    digests: FxHashMap<String, Hash>,
    sources: FxHashMap<String, Option<Source>>,
}

impl<'a> Project<'a> {
    pub(crate) fn new(root: &'a Path, environment: &'a Environment) -> Self {
        Self {
            root,
            stamps: files(root),
            environment,
            seed: blake3::hash(environment.description.as_bytes()),
            digests: FxHashMap::default(),
            sources: FxHashMap::default(),
        }
    }

    /// A worker's inputs, with each module from outside the project named as on any machine.
    pub(crate) fn portable(&self, inputs: &[String]) -> Vec<String> {
        let portable = |input: &String| match input.strip_prefix("outside:") {
            Some(path) => self.environment.input_for(Path::new(path)),
            None => Some(input.clone()),
        };
        inputs.iter().filter_map(portable).collect()
    }

    pub(crate) fn fingerprint(&mut self, inputs: &[String]) -> String {
        let mut hasher = Hasher::new();
        hasher.update(self.seed.as_bytes());
        for input in inputs {
            hasher.update(input.as_bytes()).update(self.digest_of(input).as_bytes());
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }

    fn digest_of(&mut self, input: &str) -> Hash {
        if let Some(known) = self.digests.get(input) {
            return *known;
        }
        let (kind, name) = input.split_once(':').unwrap_or_default();
        let content = match kind {
            "installed" => match self.environment.find_installed(name) {
                // A compiled module is large, and each build of it from one source differs.
                Some(path) if !name.ends_with(".py") => {
                    path.metadata().map_or(0, |metadata| metadata.len()).to_le_bytes().to_vec()
                }
                Some(path) => fs::read(path).unwrap_or_default(),
                None => b"\0absent".to_vec(),
            },
            "tests" | "command" => Vec::new(),
            "file" | "outside" => self.read(name),
            "outline" => self.of_tree(name, outline),
            "function" => {
                let (function, name) = name.split_once(':').unwrap_or_default();
                self.of_tree(name, |module| functions(module, function))
            }
            _ => {
                let names = self.stamps.keys().filter(|file| file.ends_with(name));
                let files: Vec<_> = names.map(|file| format!("file:{file}")).collect();
                self.fingerprint(&files).into_bytes()
            }
        };
        *self.digests.entry(input.to_owned()).or_insert(blake3::hash(&content))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        let path = self.root.join(name);
        match self.stamps.get(name) {
            // Edited during the run: the workers have the old text, so this must match nothing.
            Some(before) if *before != stamp(path.metadata()) => b"\0edited".to_vec(),
            // A build writes the commit into this file, and no verdict would outlive a commit.
            None if VERSION_FILES.iter().any(|file| path.ends_with(file))
                && !name.starts_with(['.', '/']) =>
            {
                Vec::new()
            }
            Some(_) if name == "pyproject.toml" => without_our_settings(&path),
            _ if path.is_dir() => entries(&path),
            _ if path.is_file() => fs::read(path).unwrap_or_default(),
            _ => b"\0absent".to_vec(),
        }
    }

    fn of_tree(&mut self, name: &str, hashes: impl Fn(Node<'_>) -> Vec<u64>) -> Vec<u8> {
        if !self.sources.contains_key(name) {
            self.sources.insert(name.to_owned(), Source::decode_unchecked(self.read(name)).ok());
        }
        match &self.sources[name] {
            Some(source) => {
                hashes(source.tree().root()).iter().flat_map(|h| h.to_le_bytes()).collect()
            }
            None => self.read(name),
        }
    }
}

/// Those of our settings that a verdict depends on are in the environment's description.
fn without_our_settings(pyproject: &Path) -> Vec<u8> {
    let bytes = fs::read(pyproject).unwrap_or_default();
    let Ok(mut tables) = String::from_utf8_lossy(&bytes).parse::<toml::Table>() else {
        return bytes;
    };
    let mut tools = tables.remove("tool").unwrap_or_else(|| toml::Table::new().into());
    if let Some(tools) = tools.as_table_mut() {
        tools.remove("mbhmpi");
    }
    format!("{tables}{tools}").into_bytes()
}

fn files(root: &Path) -> BTreeMap<String, Stamp> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.require_git(false).parents(false);
    walk.filter_entry(|entry| !entry.path().is_dir() || !is_generated(entry.path()));
    let is_ours = |path: &Path| {
        path.ends_with(ACCEPTED_FILE) || path.extension().is_some_and(|e| e == "mbr" || e == "mbc")
    };
    let files = walk.build().flatten().filter(|e| e.path().is_file() && !is_ours(e.path()));
    let stamps = files.filter_map(|entry| {
        let name = entry.path().strip_prefix(root).ok()?.to_str()?.to_owned();
        Some((name, stamp(entry.path().metadata())))
    });
    stamps.collect()
}

/// A digest of the names and bytes of the project's Python files. It needs no Python.
pub(crate) fn python_files_digest(root: &Path) -> String {
    let mut hasher = Hasher::new();
    for name in files(root).into_keys().filter(|name| name.ends_with(".py")) {
        let content = blake3::hash(&fs::read(root.join(&name)).unwrap_or_default());
        hasher.update(name.as_bytes()).update(content.as_bytes());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

fn functions(module: Node<'_>, name: &str) -> Vec<u64> {
    let outermost = module.walk(|node| node.kind() != Kind::Def);
    let named =
        outermost.filter(|node| node.kind() == Kind::Def && node.defined_name() == Some(name));
    let with_classes = |function: Node<'_>| {
        let classes: Vec<_> = function.ancestors().filter_map(Node::defined_name).collect();
        [function.hash(), FxBuildHasher.hash_one(classes)]
    };
    named.flat_map(with_classes).collect()
}

/// A special method stays whole, since it is called without being named. A test goes altogether,
/// so that adding one disturbs no other.
fn outline(module: Node<'_>) -> Vec<u64> {
    let is_test = |node: Node<'_>| {
        node.kind() == Kind::Def && node.defined_name().is_some_and(|name| name.starts_with("test"))
    };
    let is_body = |node: Node<'_>| {
        let function = node.parent().filter(|parent| parent.kind() == Kind::Def);
        let name = function.and_then(Node::defined_name);
        node.kind() == Kind::Block && name.is_some_and(|name| !name.ends_with("__"))
    };
    let shape = |node: Node<'_>| match node.children().len() {
        _ if is_body(node) => 0,
        0 => node.hash(),
        _ => {
            (node.children().filter(|&one| !is_test(one)).count() as u64) << 8 | node.kind() as u64
        }
    };
    let nodes = module.walk(|node| !is_body(node) && !is_test(node));
    nodes.filter(|&node| !is_test(node)).map(shape).collect()
}

fn stamp(metadata: std::io::Result<Metadata>) -> Stamp {
    metadata.ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

fn entries(directory: &Path) -> Vec<u8> {
    let names = fs::read_dir(directory).into_iter().flatten().flatten();
    let names = names.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let names: BTreeSet<_> = names.filter(|name| !is_unseen(name)).collect();
    format!("{names:?}").into_bytes()
}

/// Whether no test is taken to care that a directory has this entry.
fn is_unseen(name: &str) -> bool {
    name == "__pycache__" || name == ACCEPTED_FILE || name.starts_with('.')
}

pub(crate) fn is_generated(path: &Path) -> bool {
    path.ends_with("__pycache__")
        || path.ends_with("node_modules")
        || ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists())
}
