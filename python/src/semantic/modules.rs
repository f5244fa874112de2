//! The project's other modules, each read from disk when a rule first asks about a name in it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Model;
use super::definition::Definition;
use crate::{MAX_SOURCE_BYTES, ModuleName, Source, Tree};

/// How many imports a name is followed through. A longer chain is a circle.
const MAX_STEPS: usize = 32;

/// Files by their real paths, each with the contents that it is taken to have, or as absent.
pub type Overlay = Arc<FxHashMap<PathBuf, Option<Vec<u8>>>>;

/// A cache that any number of files and threads can share.
#[derive(Debug, Default)]
pub struct Modules {
    /// For each folder that holds a file, the folders in which that file's imports are looked for.
    roots: Cache<PathBuf, Arc<[PathBuf]>>,
    /// Each module by the first of those folders, which decides the others, and its name.
    modules: Cache<(PathBuf, String), Option<Arc<Module>>>,
    overlay: Overlay,
}

type Cache<K, V> = Mutex<FxHashMap<K, V>>;

#[derive(Debug, Default)]
struct Module {
    names: FxHashMap<String, Definition>,
    /// The modules of its `from … import *`.
    starred: Vec<String>,
}

/// A dotted name, followed to where it is defined.
pub(super) struct Resolved {
    /// The full name of the definition, or else of the module.
    name: String,
    pub(super) definition: Definition,
    /// The attributes that follow the definition's name.
    pub(super) rest: Vec<String>,
}

impl Modules {
    /// The project as it is on disk, but for these files.
    pub fn overlaid(overlay: Overlay) -> Self {
        Self { overlay, ..Self::default() }
    }

    /// Whether two full names mean one thing in the project around `file`, as `pkg.send` and
    /// `pkg.net.send` do if the package imports it.
    pub fn are_same(&self, one: &str, other: &str, file: &Tree) -> bool {
        let home = |name| self.resolve(name, file).map(|found| (found.name, found.rest));
        one == other
            || one.split('.').next() == other.split('.').next()
                && home(one).is_some_and(|home_of_one| Some(home_of_one) == home(other))
    }

    pub(super) fn resolve(&self, name: &str, file: &Tree) -> Option<Resolved> {
        let words: Vec<_> = name.split('.').collect();
        self.follow(&words, &self.roots_of(file)?, &mut { MAX_STEPS })
    }

    fn follow(&self, words: &[&str], roots: &[PathBuf], steps: &mut usize) -> Option<Resolved> {
        *steps = steps.checked_sub(1)?;
        let mut module = self.module(words[0], roots)?;
        for index in 1..words.len() {
            let (name, rest) = (words[..=index].join("."), &words[index + 1..]);
            let submodule = self.module(&name, roots);
            // After `from .send import send`, `pkg.send` is the function, and `pkg.send.x` is in the module.
            let own =
                module.names.get(words[index]).filter(|_| rest.is_empty() || submodule.is_none());
            let mut elsewhere = |start: &str, rest: &[&str]| {
                self.follow(
                    &start.split('.').chain(rest.iter().copied()).collect::<Vec<_>>(),
                    roots,
                    steps,
                )
            };
            module = match (own, submodule) {
                (Some(Definition::Alias(target)), _) if *target != name => {
                    return elsewhere(target, rest);
                }
                (None | Some(Definition::Alias(_)), Some(submodule)) => submodule,
                (Some(definition), _) => {
                    let rest = rest.iter().map(|&word| word.to_owned()).collect();
                    return Some(Resolved { name, definition: definition.clone(), rest });
                }
                (None, None) => {
                    return module
                        .starred
                        .iter()
                        .find_map(|other| elsewhere(other, &words[index..]));
                }
            };
        }
        Some(Resolved { name: words.join("."), definition: Definition::Unknown, rest: Vec::new() })
    }

    /// The folder above the file's top package, and then the root of its project and the `src` there.
    fn roots_of(&self, file: &Tree) -> Option<Arc<[PathBuf]>> {
        let path = file.path.as_deref()?;
        Some(cached(&self.roots, path.parent()?.to_owned(), || {
            let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let own = ModuleName::on_disk(&path).root_of(&path);
            let is_root = |folder: &&Path| {
                ["pyproject.toml", "setup.py", ".git"].iter().any(|name| folder.join(name).exists())
            };
            let project = own.ancestors().find(is_root).into_iter();
            let others = project.flat_map(|root| [root.to_owned(), root.join("src")]);
            std::iter::once(own.to_owned()).chain(others).collect()
        }))
    }

    fn module(&self, name: &str, roots: &[PathBuf]) -> Option<Arc<Module>> {
        cached(&self.modules, (roots[0].clone(), name.to_owned()), || {
            name.split('.').all(|word| !word.is_empty()).then_some(())?;
            let folders = roots.iter().map(|root| root.join(name.replace('.', "/")));
            let mut files = folders
                .clone()
                .flat_map(|folder| [folder.join("__init__.py"), folder.with_extension("py")]);
            let exists = |file: &PathBuf| {
                self.overlay.get(file).map_or_else(|| file.is_file(), Option::is_some)
            };
            match files.find(exists) {
                Some(file) => Some(Module::read(&file, &self.overlay).unwrap_or_default().into()),
                None => folders.into_iter().any(|folder| folder.is_dir()).then(Arc::default),
            }
        })
    }
}

impl Module {
    /// `None` for a file that cannot be read, of which nothing is then known.
    fn read(path: &Path, overlay: &Overlay) -> Option<Self> {
        let on_disk = || {
            (path.metadata().ok()?.len() <= MAX_SOURCE_BYTES as u64).then_some(())?;
            std::fs::read(path).ok()
        };
        let bytes = overlay.get(path).cloned().unwrap_or_else(on_disk)?;
        let source = Source::decode_unchecked(bytes).ok()?.saved_at(path);
        let model = Model::of(source.tree());
        let names = Definition::all_in(source.tree().root(), &model);
        Some(Self { names, starred: model.starred_modules().collect() })
    }
}

/// The value is made without the lock, so that a slow file keeps no other thread waiting.
fn cached<K: Eq + std::hash::Hash, V: Clone>(
    cache: &Cache<K, V>,
    key: K,
    make: impl FnOnce() -> V,
) -> V {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(&key).cloned();
    known.unwrap_or_else(|| {
        let value = make();
        lock().entry(key).or_insert(value).clone()
    })
}
