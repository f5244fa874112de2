//! What a verdict rests on. It stands for as long as the fingerprint of its inputs is the same.
//!
//! | input | stands for |
//! |---|---|
//! | `file:NAME` | a file's bytes, or a directory's entries |
//! | `settings:TOOLS` | the `tool_settings` of these tools |
//! | `uses:KEY:NAME` | a file's `definitions` of that key, and the data that they use |
//! | `code:` | all Python files, but for their comments, layout and functions' descriptions |
//! | `variable:NAME` | an environment variable |
//! | `variables:` | the environment variables that the project's files or the test command name |
//! | `ending:TEXT` | the names and bytes of all files whose names end so |
//! | `test:TEXT`, `command:TEXT` | nothing but its own text: which test or which checker ran |
//! | `all:` | the names and bytes of all files |
//! | `installed:NAME` | a module of an installed package, wherever Python finds it |
//! | `outside:PATH` | any other module from outside the project |

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use blake3::{Hash, Hasher};
use mbhmpi_python::Source;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::definitions::{self, Definitions};
use crate::environment::Environment;
use crate::{ACCEPTED_FILE, tool_settings};

/// What tools such as setuptools-scm generate, and git then ignores.
const VERSION_FILES: [&str; 3] = ["_version.py", "version.py", "__version__.py"];

type Stamp = Option<(u64, Option<SystemTime>)>;

/// The project as it was when the run began.
pub(crate) struct Project {
    root: PathBuf,
    /// Its files, but for rules and those that git ignores.
    stamps: BTreeMap<String, Stamp>,
    environment: Environment,
    /// The start of every fingerprint.
    seed: Hash,
    digests: FxHashMap<String, Hash>,
    definitions: Option<Arc<Definitions>>,
    /// The hash of the code of each file that has definitions.
    code: BTreeMap<String, u64>,
}

impl Project {
    pub(crate) fn new(root: &Path, sources: &[String], environment: Environment) -> Self {
        let mut stamps = files(root);
        // git may track a source that its rules ignore.
        stamps.extend(sources.iter().map(|name| (name.clone(), stamp(root.join(name).metadata()))));
        Self {
            root: root.to_owned(),
            stamps,
            seed: blake3::hash(environment.description.as_bytes()),
            environment,
            digests: FxHashMap::default(),
            definitions: None,
            code: BTreeMap::new(),
        }
    }

    /// The inputs, with each module from outside the project named as on any machine.
    pub(crate) fn portable(&self, inputs: BTreeSet<String>) -> BTreeSet<String> {
        let portable = |input: String| match input.strip_prefix("outside:") {
            Some(path) => self.environment.input_for(Path::new(path)),
            None => Some(input),
        };
        inputs.into_iter().filter_map(portable).collect()
    }

    pub(crate) fn definitions(&mut self) -> Arc<Definitions> {
        if self.definitions.is_none() {
            let cut = |name: &String| {
                let source = Source::decode_unchecked(self.read(name)).ok()?;
                let code = (name.clone(), definitions::hash_of_code(&source));
                Some(((name.clone(), definitions::of_file(name, &source)), code))
            };
            let names: Vec<_> = self.stamps.keys().filter(|name| name.ends_with(".py")).collect();
            let (files, code) = names.into_par_iter().filter_map(cut).unzip();
            (self.definitions, self.code) = (Some(Arc::new(Definitions::new(files))), code);
        }
        Arc::clone(self.definitions.as_ref().expect("they have just been made"))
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
            "test" | "command" => Vec::new(),
            "file" | "outside" => self.read(name),
            "settings" => tool_settings::of_tools(name, |file| self.read(file)),
            "uses" => {
                let (key, name) = name.split_once(':').unwrap_or_default();
                match self.definitions() {
                    definitions if definitions.has(name) => {
                        // A test may read a variable only on the path that a mutant sends it down.
                        let named = definitions.variables_named_by(name, key).into_iter();
                        let values = named.flat_map(|variable| self.environment.variable(variable));
                        definitions.digest(name, key).into_iter().chain(values).collect()
                    }
                    _ => self.read(name),
                }
            }
            "code" => {
                self.definitions();
                let of_file = |name: &String| match self.code.get(name) {
                    Some(hash) => [name.as_bytes(), &hash.to_le_bytes()].concat(),
                    None => [name.as_bytes(), &self.read(name)].concat(),
                };
                self.stamps.keys().filter(|name| name.ends_with(".py")).flat_map(of_file).collect()
            }
            "variable" => self.environment.variable(name),
            "variables" => self.named_variables(),
            _ => {
                let names = self.stamps.keys().filter(|file| file.ends_with(name));
                // A file of variables is usually one that git ignores.
                let variables = (kind == "all").then_some(".env");
                let files: Vec<_> = names
                    .map(String::as_str)
                    .chain(variables)
                    .map(|file| format!("file:{file}"))
                    .collect();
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
            // Those of our settings that a verdict depends on are in the environment's description.
            Some(_) if name == "pyproject.toml" => {
                tool_settings::without_ours(fs::read(path).unwrap_or_default())
            }
            _ if path.is_dir() => entries(&path),
            _ if path.is_file() => fs::read(path).unwrap_or_default(),
            _ => b"\0absent".to_vec(),
        }
    }

    /// A child process may read any variable, but only for a reason that is written somewhere.
    fn named_variables(&self) -> Vec<u8> {
        let set: BTreeSet<_> =
            std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
        let names_in = |text: &[u8]| -> Vec<&String> {
            let words = text.split(|byte| !(byte.is_ascii_alphanumeric() || *byte == b'_'));
            words.filter_map(|word| set.get(str::from_utf8(word).ok()?)).collect()
        };
        // A CI service's own files name the variables that differ in each of its runs.
        let is_read = |name: &&String| {
            !name.ends_with(".yml") && !name.ends_with(".yaml") && !name.ends_with(".md")
        };
        let files: Vec<_> = self.stamps.keys().filter(is_read).collect();
        let mut named: BTreeSet<_> =
            files.into_par_iter().flat_map_iter(|name| names_in(&self.read(name))).collect();
        named.extend(names_in(self.environment.description.as_bytes()));
        named.into_iter().flat_map(|name| self.environment.variable(name)).collect()
    }
}

fn files(root: &Path) -> BTreeMap<String, Stamp> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.require_git(false).parents(false).hidden(false);
    walk.filter_entry(|entry| !is_of_tools(entry.path()));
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

/// Whether a tool keeps this for itself, and changes it as it likes.
fn is_of_tools(path: &Path) -> bool {
    const NAMES: [&str; 5] = [".git", ".hg", ".mbhmpi", ".hypothesis", ".coverage"];
    NAMES.iter().any(|name| path.ends_with(name)) || mbhmpi_project::is_filled_by_tool(path)
}
