//! A file's place in its package, which gives relative imports their full names.

use std::path::Path;

/// The dotted name by which a file is imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleName {
    dotted: String,
    /// Whether the file is an `__init__.py`, so that `.` means the module itself.
    is_package: bool,
}

impl ModuleName {
    /// The name of the file at `path` on disk.
    pub fn on_disk(path: &Path) -> Self {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self::of(&path, |folder| folder.join("__init__.py").is_file())
    }

    /// The name of the file at `path`. `is_package` tells the folders that hold an `__init__.py`.
    ///
    /// The name starts at the top of the nearest chain of packages. Folders between the file and
    /// that chain are namespace packages.
    pub fn of(path: &Path, is_package: impl Fn(&Path) -> bool) -> Self {
        let folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        let top = folders
            .skip_while(|folder| !is_package(folder))
            .take_while(|folder| is_package(folder))
            .last();
        let root = top.unwrap_or(path).parent().unwrap_or(path);
        let relative = path.strip_prefix(root).unwrap_or(path).with_extension("");
        let mut words: Vec<_> = relative.iter().map(|word| word.to_string_lossy()).collect();
        let is_package = words.pop_if(|last| last == "__init__").is_some();
        Self { dotted: words.join("."), is_package }
    }

    /// The folder from which this name leads to the module's file, which is at `path`.
    pub(crate) fn root_of<'p>(&self, path: &'p Path) -> &'p Path {
        let depth = self.dotted.split('.').count() + usize::from(self.is_package);
        path.ancestors().nth(depth).unwrap_or(path)
    }

    pub fn as_str(&self) -> &str {
        &self.dotted
    }

    /// The full name of a relative `module` such as `..low`, unless it leaves the top package.
    pub fn resolve(&self, module: &str) -> Option<String> {
        let rest = module.trim_start_matches('.');
        let mut words: Vec<_> = self.dotted.split('.').collect();
        let levels = (module.len() - rest.len()).checked_sub(usize::from(self.is_package))?;
        words.truncate(words.len().checked_sub(levels).filter(|&kept| kept > 0)?);
        words.extend(Some(rest).filter(|rest| !rest.is_empty()));
        Some(words.join("."))
    }
}
