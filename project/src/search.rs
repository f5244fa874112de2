//! The Python files at the paths that a user gives.

use std::collections::HashSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::io;
use std::path::{Path, PathBuf};

use crate::config::{ConfigError, settings};
use crate::names::{below, name_of};
use crate::root::{is_root, project_root};
use crate::sources::{Reason, Sources, Summary};
use crate::walk::{PythonFiles, Unreadable};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Config(#[from] ConfigError),
}

/// A file that a search met.
pub struct Listed {
    /// The path as the user gave it, or that of its folder, goes on to the file.
    pub path: PathBuf,
    /// The file's name in its project, however the path was typed. Mutants' ids depend on it.
    pub name: String,
    /// Whether the file itself was given.
    pub is_named: bool,
    /// Why it is left out, if it is.
    pub reason: Option<Reason>,
}

#[derive(Default)]
pub struct Search {
    /// Each file once, in the order of the paths.
    pub files: Vec<Listed>,
    /// What was left out, for each project in which a folder was searched.
    pub left_out: Vec<Summary>,
    pub unreadable: Vec<Unreadable>,
}

impl Search {
    /// The files that `paths` name, and the sources in the folders that they name.
    pub fn for_sources(paths: &[PathBuf]) -> Result<Self, SearchError> {
        Self::new(paths, Here::judging_root)
    }

    /// The same, but with every Python file of a folder.
    pub fn for_all_files(paths: &[PathBuf]) -> Result<Self, SearchError> {
        Self::new(paths, |_, _| None)
    }

    fn new(
        paths: &[PathBuf],
        judging_root: for<'p> fn(&'p Here, &'p Path) -> Option<&'p Path>,
    ) -> Result<Self, SearchError> {
        let (here, mut search) = (Here::new()?, Self::default());
        let mut projects: BTreeMap<PathBuf, (Sources, Vec<String>)> = BTreeMap::new();
        for path in paths {
            let real = real_path(path)?;
            let is_folder = real.is_dir();
            let root = here.root_of(if is_folder { &real } else { real.parent().unwrap_or(&real) });
            let mut add = |rest: &str, reason| {
                let [path, real] =
                    [path, &real].map(|start| start.join(rest).components().collect::<PathBuf>());
                let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
                let name = here.name(&real, &path, root, Path::new(rest).iter().count());
                search.files.push(Listed { path, name, is_named: !is_folder, reason });
            };
            if !is_folder {
                add("", None);
            } else if let Some(root) = judging_root(&here, &real) {
                let (sources, folders) = match projects.entry(root.to_owned()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let root = if root == here.folder { Path::new(".") } else { root };
                        new.insert((Sources::find(root, &settings(root)?)?, Vec::new()))
                    }
                };
                let folder = name_of(real.strip_prefix(root).unwrap_or(&real));
                sources.bring_in(&folder, Reason::Link);
                for (name, reason) in sources.files() {
                    below(name, &folder).into_iter().for_each(|rest| add(rest, reason));
                }
                folders.push(folder);
            } else {
                let found = PythonFiles::below(path);
                found.names.iter().for_each(|rest| add(rest, None));
                let folder = name_of(path);
                search
                    .unreadable
                    .extend(found.unreadable.into_iter().map(|place| place.within(&folder)));
            }
        }
        search.sort();
        let named = search.files.iter().filter(|file| file.is_named);
        let named: HashSet<_> = named.map(|file| file.name.as_str()).collect();
        for (sources, folders) in projects.into_values() {
            let is_asked = |name: &str| folders.iter().any(|folder| below(name, folder).is_some());
            search.left_out.extend(sources.summary(|name| is_asked(name) && !named.contains(name)));
            search
                .unreadable
                .extend(sources.unreadable.into_iter().filter(|place| is_asked(&place.name)));
        }
        Ok(search)
    }

    /// Of a file that is met twice, the meeting that counts is the one that takes it most surely.
    fn sort(&mut self) {
        self.files.sort_by_key(|file| (!file.is_named, file.reason.is_some()));
        let mut seen = HashSet::new();
        self.files.retain(|file| seen.insert(std::path::absolute(&file.path).ok()));
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }
}

/// The current folder, and the root of its project. Both are real paths.
struct Here {
    folder: PathBuf,
    root: Option<PathBuf>,
}

impl Here {
    fn new() -> Result<Self, SearchError> {
        let folder = real_path(Path::new("."))?;
        Ok(Self { root: project_root(&folder).map(Path::to_owned), folder })
    }

    /// The current project comes first, so that from a workspace its members' files are its own.
    fn root_of<'p>(&'p self, folder: &'p Path) -> Option<&'p Path> {
        let own = self.root.as_deref().filter(|root| folder.starts_with(root));
        own.or_else(|| project_root(folder))
    }

    /// The project whose sources a folder is held to. With none around it, that is the current
    /// folder, as it is for `run`. Any other folder, such as Python's own library, counts whole.
    fn judging_root<'p>(&'p self, folder: &'p Path) -> Option<&'p Path> {
        let holds_home = std::env::home_dir().is_some_and(|home| home.starts_with(&self.folder));
        let is_here = folder == self.folder || folder.starts_with(&self.folder) && !holds_home;
        self.root_of(folder).or(is_here.then_some(&self.folder))
    }

    /// The name of the file at `real`, which was reached as `typed`. `root` is that of the path that
    /// the user gave, which is `depth` parts above the file.
    fn name(&self, real: &Path, typed: &Path, root: Option<&Path>, depth: usize) -> String {
        let mut searched = real.ancestors().take(depth).skip(1);
        let root = root.or_else(|| searched.find(|folder| is_root(folder)));
        let leaves = |typed: &Path| typed.is_absolute() || typed.iter().any(|part| part == "..");
        match real.strip_prefix(root.unwrap_or(&self.folder)) {
            Ok(name) => name_of(name),
            // A link that leads out of every project is known only by its own name.
            Err(_) => name_of(if leaves(typed) { real } else { typed }),
        }
    }
}

fn real_path(path: &Path) -> Result<PathBuf, SearchError> {
    // A pipe, such as /dev/stdin, has no real path.
    let real =
        path.metadata().and_then(|_| path.canonicalize().or_else(|_| std::path::absolute(path)));
    real.map_err(|cause| SearchError::Unreadable { path: path.to_owned(), cause })
}
