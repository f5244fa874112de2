//! What one project's packaging metadata says that it ships.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::Files;
use super::setuptools::legacy_options;
use super::workspace::{Members, path_globs};
use crate::config::{at, elements, read_toml, strings};
use crate::names::{below, folders, is_docs_folder, is_script, join, may_be_test_folder, split};

/// The tables whose values are entry points, such as `shop.cli:main`.
#[rustfmt::skip]
const ENTRY_POINTS: [&str; 7] = [
    "project.scripts", "project.gui-scripts", "project.entry-points", "tool.setuptools.entry-points",
    "tool.poetry.scripts", "tool.poetry.plugins", "tool.flit.scripts",
];

/// One project's metadata. All names in it are from the root of the outermost project.
pub(super) struct Packaging<'f> {
    files: &'f Files,
    pub(super) folder: &'f str,
    pub(super) pyproject: Table,
    pub(super) members: Members,
    pub(super) shipped: BTreeSet<&'f str>,
    /// The folders that its top-level modules are in.
    pub(super) import_roots: Vec<String>,
    /// Whether it is built, and `shipped` is known to be all that its build takes.
    pub(super) is_complete: bool,
}

impl<'f> Packaging<'f> {
    /// Metadata that cannot be read says nothing: it may be a template's, or a test's.
    pub(super) fn of(files: &'f Files, folder: &'f str) -> Self {
        let path = files.root.join(folder).join("pyproject.toml");
        let mut pyproject: Table = read_toml(&path).unwrap_or_default();
        let legacy = legacy_options(files, folder);
        let is_turned_off = |path| at(&pyproject, path).and_then(Value::as_bool) == Some(false);
        let is_built = (legacy.is_some() || pyproject.contains_key("build-system"))
            && !is_turned_off("tool.poetry.package-mode")
            && !is_turned_off("tool.uv.package")
            && !is_turned_off("tool.pdm.distribution");
        add_setuptools_options(&mut pyproject, legacy.unwrap_or_default());

        let mut packaging = Self {
            files,
            folder,
            members: Members::of(&pyproject),
            pyproject: Table::new(),
            shipped: BTreeSet::new(),
            import_roots: vec![folder.to_owned(), join(folder, "src")],
            is_complete: false,
        };
        packaging.read_setuptools(&pyproject);
        packaging.read_hatch(&pyproject);
        packaging.read_poetry(&pyproject);
        packaging.read_others(&pyproject);
        let is_declared = !packaging.shipped.is_empty();
        if !is_declared {
            packaging.read_defaults(&pyproject);
        }
        packaging.is_complete = is_declared || is_built && !packaging.shipped.is_empty();
        packaging.read_scripts(&pyproject);
        Self { pyproject, ..packaging }
    }

    /// The modules that its commands and plugins are in.
    pub(super) fn entry_modules(&self) -> Vec<&str> {
        let mut pending: Vec<_> =
            ENTRY_POINTS.iter().filter_map(|path| at(&self.pyproject, path)).collect();
        let mut modules = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::Table(table) => pending.extend(table.values()),
                Value::Array(array) => pending.extend(array),
                // setup.py and setup.cfg write each as `name = module:function`.
                Value::String(text) => modules.extend(text.lines().filter_map(|line| {
                    line.rsplit('=').next()?.trim_start().split([':', ' ', '[']).next()
                })),
                _ => {}
            }
        }
        modules
    }

    fn read_setuptools(&mut self, pyproject: &Table) {
        let Some(options) = at(pyproject, "tool.setuptools") else { return };
        let places = options.get("package-dir").and_then(Value::as_table).into_iter().flatten();
        let mut root = "";
        for (package, place) in places.filter_map(|(name, place)| Some((name, place.as_str()?))) {
            if package.is_empty() { root = place } else { self.ship(place) }
        }
        let (packages, modules) = (options.get("packages"), options.get("py-modules"));
        for module in [strings(packages), strings(modules)].concat() {
            self.ship_module(root, module);
        }
        if let Some(find) = packages.and_then(|packages| packages.get("find")) {
            let places = strings(find.get("where"));
            for place in if places.is_empty() { vec![root] } else { places } {
                self.find_packages(place, find);
            }
        } else if packages.is_none() && modules.is_none() && !join("", root).is_empty() {
            self.ship_all_in(root);
        }
    }

    /// As setuptools' `find`. Where that takes any folder at all, a bare `docs` is no evidence.
    fn find_packages(&mut self, place: &str, options: &Value) {
        let [included, excluded] =
            ["include", "exclude"].map(|key| path_globs(strings(options.get(key)).into_iter()));
        let finds_namespaces = options.get("namespaces").and_then(Value::as_bool).unwrap_or(true);
        let root = join(self.folder, place);
        for name in self.files.below(&root) {
            let Some(path) = below(split(name).0, &root).filter(|path| !path.is_empty()) else {
                continue;
            };
            let (top, package) = (path.split('/').next().unwrap_or(path), path.replace('/', "."));
            let is_asked_for = included.is_match(&package);
            let is_found = self.files.is_package(&join(&root, top))
                || finds_namespaces && (is_asked_for || !is_docs_folder(top) && !is_script(top));
            let is_accident = !is_asked_for && (may_be_test_folder(top) || is_docs_folder(top));
            let is_included = is_asked_for || included.is_empty();
            if is_found && is_included && !is_accident && !excluded.is_match(&package) {
                self.shipped.insert(name);
            }
        }
        self.import_roots.push(root);
    }

    fn read_hatch(&mut self, pyproject: &Table) {
        let option = |key| {
            let places = ["tool.hatch.build.targets.wheel", "tool.hatch.build"];
            places.into_iter().find_map(|place| at(pyproject, place)?.get(key))
        };
        for package in strings(option("packages")) {
            let package = join("", package);
            self.ship_module(split(&package).0, split(&package).1);
        }
        strings(option("only-include")).into_iter().for_each(|path| self.ship(path));
        // These are patterns as in .gitignore, where one without a slash matches at any depth.
        let anchored = |pattern: &str| match pattern.trim_end_matches('/').contains('/') {
            true => pattern.to_owned(),
            false => format!("**/{pattern}"),
        };
        self.ship_matches("", strings(option("include")).into_iter().map(anchored));
        let sources = strings(option("sources"));
        self.import_roots.extend(sources.into_iter().map(|root| join(self.folder, root)));
    }

    fn read_poetry(&mut self, pyproject: &Table) {
        for package in elements(at(pyproject, "tool.poetry.packages")) {
            let formats = strings(package.get("format"));
            if formats.is_empty() || formats.contains(&"wheel") {
                let root = package.get("from").and_then(Value::as_str).unwrap_or_default();
                self.ship_matches(root, strings(package.get("include")).into_iter());
            }
        }
    }

    /// The keys of flit, PDM, uv, maturin and scikit-build-core.
    fn read_others(&mut self, pyproject: &Table) {
        let values = |path| strings(at(pyproject, path));
        for module in
            [values("tool.flit.module.name"), values("tool.flit.metadata.module")].concat()
        {
            self.ship_module("", module);
            self.ship_module("src", module);
        }

        self.ship_matches("", values("tool.pdm.build.includes").into_iter());
        let uv_root = values("tool.uv.build-backend.module-root").pop().unwrap_or("src");
        for module in values("tool.uv.build-backend.module-name") {
            self.ship_module(uv_root, module);
        }
        self.import_roots.push(join(self.folder, uv_root));

        for root in
            [values("tool.pdm.build.package-dir"), values("tool.maturin.python-source")].concat()
        {
            self.ship_all_in(root);
        }
        let maturin_root = values("tool.maturin.python-source").pop().unwrap_or_default();
        for module in
            [values("tool.maturin.python-packages"), values("tool.maturin.module-name")].concat()
        {
            self.ship_module(maturin_root, module.split('.').next().unwrap_or(module));
        }
        for package in values("tool.scikit-build.wheel.packages") {
            self.ship_module(split(package).0, split(package).1);
        }
    }

    /// With no key to say otherwise, backends take the module that is named as the project is, or
    /// the packages in `src`.
    fn read_defaults(&mut self, pyproject: &Table) {
        let keys = ["project.name", "tool.poetry.name", "tool.setuptools.name"];
        let Some(name) = keys.iter().find_map(|path| strings(at(pyproject, path)).pop()) else {
            return;
        };
        let module = name.replace(['-', '.'], "_");
        for root in self.import_roots.clone() {
            for module in [&module, &module.to_lowercase()] {
                self.shipped.extend(self.files.at(&join(&root, module)));
            }
        }
        let src = join(self.folder, "src");
        if self.files.below(&src).any(|name| split(name).1 == "__init__.py") {
            self.ship("src");
        }
    }

    fn read_scripts(&mut self, pyproject: &Table) {
        let values_at = |path| at(pyproject, path).and_then(Value::as_table).into_iter().flatten();
        let references =
            values_at("tool.poetry.scripts").filter_map(|(_, script)| script.get("reference"));
        let mut paths = strings(at(pyproject, "tool.setuptools.script-files"));
        paths.extend(references.filter_map(Value::as_str));
        for table in [
            "tool.hatch.build.targets.wheel.shared-scripts",
            "tool.hatch.build.targets.wheel.force-include",
        ] {
            paths.extend(values_at(table).map(|(path, _)| path.as_str()));
        }
        paths.into_iter().for_each(|path| self.ship(path));
    }

    fn ship(&mut self, path: &str) {
        self.shipped.extend(self.files.at(&join(self.folder, path)));
    }

    fn ship_module(&mut self, root: &str, module: &str) {
        self.ship(&join(root, &module.replace('.', "/")));
        self.import_roots.push(join(self.folder, root));
    }

    /// Ships all the modules in `root`, unless that is the project's own folder.
    fn ship_all_in(&mut self, root: &str) {
        if !join("", root).is_empty() {
            self.ship_module(root, "");
        }
    }

    /// Ships the files in `root` that a glob matches, or that are in a folder which it matches.
    fn ship_matches(&mut self, root: &str, patterns: impl Iterator<Item = impl AsRef<str>>) {
        let (globs, root) = (path_globs(patterns), join(self.folder, root));
        if globs.is_empty() {
            return;
        }
        let is_match = |path: &str| folders(path).chain([path]).any(|part| globs.is_match(part));
        let files = self.files.below(&root);
        self.shipped.extend(files.filter(|name| below(name, &root).is_some_and(is_match)));
        self.import_roots.push(root);
    }
}

/// A key of pyproject.toml wins over the same in `options`.
fn add_setuptools_options(pyproject: &mut Table, mut options: Table) {
    options.extend(
        at(pyproject, "tool.setuptools").and_then(Value::as_table).cloned().unwrap_or_default(),
    );
    if let Value::Table(tools) = pyproject.entry("tool").or_insert(Table::new().into()) {
        tools.insert("setuptools".into(), options.into());
    }
}
