//! Which of the project's files a file imports.

use std::collections::HashSet;
use std::sync::LazyLock;

use mbhmpi_python::{Kind, Model, Node, Source};
use regex::bytes::Regex;

use super::Files;
use super::generated::regex;
use super::layout::Layout;
use crate::names::{below, folders, join, split};

pub(super) struct Imports<'f> {
    files: &'f Files,
    layout: &'f Layout<'f>,
    /// Each folder that may be on `sys.path`.
    roots: Vec<&'f str>,
}

impl<'f> Imports<'f> {
    pub(super) fn new(files: &'f Files, layout: &'f Layout<'f>, pythonpath: Vec<&'f str>) -> Self {
        let declared = layout.projects().flat_map(|project| &project.import_roots);
        let mut roots = pythonpath;
        roots.extend(layout.sites().iter().copied().chain(declared.map(String::as_str)));
        let mut seen = HashSet::new();
        roots.retain(|root| seen.insert(*root) && files.has(root));
        Self { files, layout, roots }
    }

    /// Words of which an import must spell one to reach any of `targets` from `importers`.
    ///
    /// Most files spell none and need not be parsed, as `tests/models.py` is reached only through
    /// the word `tests`.
    pub(super) fn words_leading_to(
        &self,
        targets: &[&'f str],
        importers: &[&str],
    ) -> HashSet<&'f [u8]> {
        let mut entered: HashSet<_> = importers.iter().flat_map(|name| folders(name)).collect();
        entered.extend(self.roots.iter().chain(&[""]));
        let mut words = HashSet::new();
        for &target in targets {
            let module = target.trim_end_matches(".py").trim_end_matches("/__init__");
            let steps = folders(module).filter(|folder| !entered.contains(folder)).chain([module]);
            let first_steps = steps.map(split).filter(|(folder, _)| entered.contains(folder));
            words.extend(first_steps.map(|(_, word)| word.as_bytes()));
        }
        words
    }

    /// As [`Self::of`], but it gives nothing for a file whose imports spell none of `words`.
    pub(super) fn spelling(&self, name: &str, words: &HashSet<&[u8]>) -> Vec<&'f str> {
        static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?mx-u) (^|[:;\r\xBF])[\ \t]* (from[\ \t.]|import[\ \t]) (\\\r?\n|[^\n(])* (\([^)]*)?
                | (import_module|__import__)\([^)]*",
            )
        });
        let code = self.files.read(name);
        let is_separator =
            |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
        let statements = STATEMENT.find_iter(&code);
        let mut spelled = statements.flat_map(|found| found.as_bytes().split(is_separator));
        if spelled.any(|word| words.contains(word)) { self.of(name) } else { Vec::new() }
    }

    /// The files that `name` imports: by a statement, or by a literal name through importlib.
    pub(super) fn of(&self, name: &str) -> Vec<&'f str> {
        let Some(source) = self.files.parse(name) else { return Vec::new() };
        let dynamic = source.tree().root().descendants().filter_map(imported_by_call);
        let model = Model::of(source.tree());
        let paths = model.imports().map(|import| import.path);
        let modules = paths.chain(dynamic.map(str::to_owned));
        modules.flat_map(|module| self.resolve(name, &module)).collect()
    }

    /// The files of each module or package that a string in `name` names, as those in Django's
    /// `INSTALLED_APPS` do.
    pub(super) fn named_by_strings(&self, name: &str) -> Vec<&'f str> {
        let strings = |source: &Source| -> Vec<String> {
            let nodes = source.tree().root().descendants().filter(|node| node.kind() == Kind::Str);
            let is_listed = |node: &Node<'_>| {
                node.parent().is_some_and(|list| matches!(list.kind(), Kind::List | Kind::Tuple))
            };
            nodes.filter(is_listed).map(|node| node.label().to_owned()).collect()
        };
        let mut found = Vec::new();
        for text in self.files.parse(name).iter().flat_map(strings) {
            let app = text.split(".apps.").next().unwrap_or_default();
            if !app.is_empty() && !app.starts_with('.') && !app.contains('/') {
                found.extend(self.resolve(name, app));
                found.extend(self.path_of(name, app).iter().flat_map(|path| self.files.at(path)));
            }
        }
        found
    }

    /// The files that run when `importer` imports the dotted name `module`.
    pub(super) fn resolve(&self, importer: &str, module: &str) -> Vec<&'f str> {
        let Some(path) = self.path_of(importer, module) else { return Vec::new() };
        let steps = folders(&path).chain([path.as_str()]);
        let names = steps.flat_map(|step| [format!("{step}.py"), join(step, "__init__.py")]);
        names.filter_map(|name| self.files.get(&name)).collect()
    }

    /// Where a dotted name leads, if its first word is a module of the project.
    fn path_of(&self, importer: &str, module: &str) -> Option<String> {
        let (folder, dotted) = (split(importer).0, module.trim_start_matches('.'));
        let path = dotted.replace('.', "/");
        if let Some(levels_up) = (module.len() - dotted.len()).checked_sub(1) {
            return Some(join(folder, &("../".repeat(levels_up) + &path)));
        }
        let above_package = folders(importer).rev().find(|folder| !self.files.is_package(folder));
        let project = self.layout.around(importer).pop().map_or("", |project| project.folder);
        let own = self.roots.iter().copied().filter(|root| below(root, project).is_some());
        let mut roots =
            [above_package.unwrap_or("")].into_iter().chain(own).chain(self.roots.iter().copied());
        let first = dotted.split('.').next().filter(|first| !first.is_empty())?;
        // As in Python, a folder without an __init__.py is tried only after all the others.
        let is_module = |root: &&str| {
            let place = join(root, first);
            self.files.is_package(&place) || self.files.get(&format!("{place}.py")).is_some()
        };
        let root = roots.clone().find(is_module);
        root.or_else(|| roots.find(|root| self.files.has(&join(root, first))))
            .map(|root| join(root, &path))
    }
}

/// The name in `import_module("name")` or `__import__("name")`.
fn imported_by_call(node: Node<'_>) -> Option<&str> {
    let callee = (node.kind() == Kind::Call).then(|| node.callee().dotted())??;
    let name = node.arguments().try_child(0).filter(|name| name.kind() == Kind::Str)?;
    (callee.ends_with("import_module") || callee == "__import__").then(|| name.label())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_step_towards_a_doubted_file_makes_a_file_worth_parsing() {
        let importers = ["shop/models.py"];
        let targets = ["shop/ab_test.py", "shop/tests/models.py", "tools/lib/rates.py"];
        let names = importers.into_iter().chain(targets).map(String::from).collect();
        let (files, projects) = (Files { root: "absent".into(), names }, Default::default());
        let layout = Layout::of(&files, &projects, Vec::new());
        let words =
            Imports::new(&files, &layout, vec!["tools/lib"]).words_leading_to(&targets, &importers);
        assert_eq!(words, ["ab_test", "tests", "tools", "rates"].map(str::as_bytes).into());
    }
}
