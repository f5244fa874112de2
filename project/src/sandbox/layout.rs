//! What a copy of the project holds: which files are copied, and which are only linked.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::process::SCRATCH_PREFIX;
use super::{Places, git, moved};

const LEFT_OUT: [&str; 6] =
    [".hg", ".mbhmpi", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];
/// mutmut's own copy of the project has this file. pytest would collect the tests in there.
const MARK_OF_MUTMUT: &str = "mutmut-stats.json";

const LARGEST_FILE: u64 = 64 << 20;
/// For all that git ignores; each ignored tree has its own count of entries.
const IGNORED: Budget = Budget { largest_file: 256 << 10, bytes: 16 << 20, entries: 5_000 };
/// For the rest of a larger repository.
const SURROUNDINGS: Budget = Budget { largest_file: LARGEST_FILE, bytes: 32 << 20, entries: 5_000 };
const PROJECT: Budget = Budget { largest_file: LARGEST_FILE, bytes: u64::MAX, entries: usize::MAX };

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Directory,
    /// A copy of this file.
    File(PathBuf),
    Link(PathBuf),
    Text(Vec<u8>),
}

/// By their paths in the copy. A directory sorts just before what it holds.
pub(super) type Entries = BTreeMap<PathBuf, Entry>;

/// How much more may be copied. What is beyond it is linked.
#[derive(Clone, Copy)]
struct Budget {
    largest_file: u64,
    bytes: u64,
    entries: usize,
}

pub(super) fn of(places: &Places) -> Entries {
    let ignored = topmost_ignored(&places.root);
    let mut layout =
        Layout { places, ignored, ignored_bytes: IGNORED.bytes, entries: Entries::new() };
    layout.add_directory(&places.root, children(&places.root), &mut { PROJECT });
    // pytest's settings, and files that tests reach by `..`, may be anywhere in the repository.
    let (mut budget, mut inner) = (SURROUNDINGS, places.root.as_path());
    while let Some(folder) = inner.parent().filter(|folder| folder.starts_with(&places.top)) {
        let mut others = children(folder);
        others.retain(|(path, _)| path != inner);
        layout.add_directory(folder, others, &mut budget);
        inner = folder;
    }
    let mut entries = layout.entries;
    entries.insert(places.area.join("copy"), Entry::Directory);
    entries.insert(places.temporary.clone(), Entry::Directory);
    entries
}

struct Layout<'a> {
    places: &'a Places,
    ignored: BTreeSet<PathBuf>,
    ignored_bytes: u64,
    entries: Entries,
}

impl Layout<'_> {
    fn add_directory(&mut self, path: &Path, children: Children, budget: &mut Budget) {
        self.insert(path, Entry::Directory);
        for (child, metadata) in children {
            if self.ignored.contains(&child) {
                let mut own = Budget { bytes: self.ignored_bytes, ..IGNORED };
                self.add(&child, &metadata, &mut own);
                self.ignored_bytes = own.bytes;
            } else {
                self.add(&child, &metadata, budget);
            }
        }
    }

    fn add(&mut self, path: &Path, metadata: &Metadata, budget: &mut Budget) {
        let is_named = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
        if path.ends_with(".git") {
            git::add(path, &self.in_copy(path), &mut self.entries);
        } else if is_named(&LEFT_OUT) || path.join(MARK_OF_MUTMUT).exists() {
        } else if metadata.is_symlink() {
            self.insert(path, Entry::Link(self.target_of(path)));
        } else if metadata.is_dir() {
            // The system's temporary directory may be in the project.
            if is_scratch(path, self.places) {
                return;
            }
            let is_tools = crate::is_filled_by_tool(path);
            let children = (!is_tools).then(|| children(path));
            match children.filter(|children| children.len() <= budget.entries) {
                Some(children) => {
                    budget.entries -= children.len();
                    self.add_directory(path, children, budget);
                }
                None => self.insert(path, Entry::Link(path.to_owned())),
            }
        } else if metadata.is_file() && is_module(path) && metadata.len() <= LARGEST_FILE {
            // A module finds its data from its own real path.
            self.insert(path, Entry::File(path.to_owned()));
        } else if metadata.is_file() && metadata.len() <= budget.largest_file.min(budget.bytes) {
            budget.bytes -= metadata.len();
            self.insert(path, Entry::File(path.to_owned()));
        } else {
            self.insert(path, Entry::Link(path.to_owned()));
        }
    }

    /// Where the copy of the user's own link must lead: within the repository, to the copy.
    fn target_of(&self, link: &Path) -> PathBuf {
        let Places { top, copied_top, .. } = self.places;
        let text = link.read_link().unwrap_or_default();
        let folder = link.parent().unwrap_or(link);
        let depth = folder.strip_prefix(top).map_or(0, |below| below.iter().count());
        let real = link.canonicalize().unwrap_or_else(|_| folder.join(&text));
        let stays_inside = text.iter().filter(|part| *part == "..").count() <= depth;
        match moved(&real, top, copied_top) {
            // git compares the text of a link.
            Some(_) if text.is_relative() && stays_inside => text,
            inside => inside.unwrap_or(real),
        }
    }

    fn insert(&mut self, original: &Path, entry: Entry) {
        self.entries.insert(self.in_copy(original), entry);
    }

    fn in_copy(&self, original: &Path) -> PathBuf {
        self.places.in_copy(original).expect("only the repository is walked")
    }
}

type Children = Vec<(PathBuf, Metadata)>;

/// Files first, so that a budget goes to what is near. None if the directory cannot be read.
pub(super) fn children(directory: &Path) -> Children {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut children: Children =
        entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
    children.sort_by(|(a, of_a), (b, of_b)| (of_a.is_dir(), a).cmp(&(of_b.is_dir(), b)));
    children
}

/// Whether this is the directory of a sandbox, ours or one beside it.
fn is_scratch(directory: &Path, places: &Places) -> bool {
    let name = directory.file_name().unwrap_or_default().as_encoded_bytes();
    directory.parent() == places.area.ancestors().nth(2)
        && name.starts_with(SCRATCH_PREFIX.as_bytes())
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "py")
}

fn topmost_ignored(root: &Path) -> BTreeSet<PathBuf> {
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).hidden(false).ignore(false).filter_entry(|entry| {
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_directory && (entry.file_name() == ".git" || crate::is_filled_by_tool(entry.path())))
    });
    let mut unvisited = BTreeSet::new();
    for entry in walk.build().flatten() {
        unvisited.remove(entry.path());
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let children = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            unvisited.extend(children.map(|child| child.path()));
        }
    }
    unvisited
}
