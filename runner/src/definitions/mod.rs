//! The project's Python files, cut into the definitions that a verdict can rest on.
//!
//! A function rests on its own code, and on the data that it names: the assignments, classes and
//! imports of those names, and what these name in turn. It does not rest on the functions that it
//! calls, since the baseline shows which of those ran. So a new definition disturbs only the code
//! that uses its name.
//!
//! The docstring and annotations of a function or class are a definition apart, its description.
//! Few programs read those, and the baseline shows which they read.

mod cutter;
mod data;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;

pub(crate) use self::cutter::{hash_of_code, names_bound_by, of_file};
use self::data::DataIndex;

/// The key of the statements outside functions that define no name, such as calls.
pub(crate) const EFFECTS: &str = "";

#[derive(Default)]
pub(crate) struct Definitions {
    /// In the order of their names.
    files: Vec<(String, Vec<Definition>)>,
    data: DataIndex,
}

pub(crate) struct Definition {
    /// What it is known by in its file. A method's key has the names of its classes.
    pub(crate) key: String,
    pub(crate) lines: RangeInclusive<usize>,
    pub(crate) is_function: bool,
    /// The name that it binds in its module or class.
    names: Vec<String>,
    /// The attributes that a class's body assigns.
    members: Vec<String>,
    /// The last part of the module and the name there, for a `from` import.
    import: Option<(String, String)>,
    hash: u64,
    variables_used: BTreeSet<String>,
    /// For data, those of them that it does more than assign.
    variables_read: BTreeSet<String>,
    attributes_used: BTreeSet<String>,
}

impl Definition {
    /// The last parts of the names of the modules that it may import, or import from.
    pub(crate) fn imported_modules(&self) -> impl Iterator<Item = &str> {
        self.import.iter().flat_map(|(from, name)| [from, name.rsplit('.').next().unwrap_or(name)])
    }

    pub(crate) fn is_import(&self) -> bool {
        self.import.is_some()
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        self.variables_used.contains(name) || self.attributes_used.contains(name)
    }
}

impl Definitions {
    /// `files` has what [`of_file`] gave for each of the project's Python files.
    pub(crate) fn new(files: BTreeMap<String, Vec<Definition>>) -> Self {
        let files: Vec<_> = files.into_iter().collect();
        Self { data: DataIndex::new(&files), files }
    }

    fn number_of(&self, file: &str) -> Option<usize> {
        self.files.binary_search_by_key(&file, |(name, _)| name).ok()
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.number_of(file).is_some()
    }

    pub(crate) fn of(&self, file: &str) -> &[Definition] {
        self.number_of(file).map_or(&[], |number| &self.files[number].1)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &[Definition])> {
        self.files.iter().map(|(file, definitions)| (file.as_str(), definitions.as_slice()))
    }

    /// The innermost definition that has this line.
    pub(crate) fn at(&self, file: &str, line: usize) -> Option<&Definition> {
        self.of(file).iter().rev().find(|definition| definition.lines.contains(&line))
    }

    /// The functions outside tests that `caller` names.
    pub(crate) fn functions_named_by<'d>(
        &'d self,
        caller: &'d Definition,
    ) -> impl Iterator<Item = (&'d str, &'d Definition)> {
        let files = self.files().filter(|(file, _)| !is_test_module(file));
        let all =
            files.flat_map(|(file, definitions)| definitions.iter().map(move |one| (file, one)));
        all.filter(|(_, one)| one.is_function && one.names.iter().any(|name| caller.uses(name)))
    }

    /// These names, and those of the data of `file` that is made from them.
    pub(crate) fn with_derived(&self, file: &str, names: &[String]) -> Vec<String> {
        let mut names = names.to_vec();
        // Data can only be made from what is above it.
        for data in self.of(file).iter().filter(|one| !one.is_function) {
            if names.iter().any(|name| data.variables_read.contains(name)) {
                names.extend(data.names.iter().chain(&data.members).cloned());
            }
        }
        names
    }

    /// The strings in the definitions of this key that look like names of environment variables.
    pub(crate) fn variables_named_by(&self, file: &str, key: &str) -> Vec<&str> {
        let names = self
            .of(file)
            .iter()
            .filter(move |one| one.key == key)
            .flat_map(|one| &one.attributes_used);
        names.map(String::as_str).filter(|name| !name.contains(char::is_lowercase)).collect()
    }

    /// A digest of the definitions of `file` that have this key, and of all the data that they use.
    pub(crate) fn digest(&self, file: &str, key: &str) -> Vec<u8> {
        self.with_data(file, key).flat_map(|(_, one)| one.hash.to_le_bytes()).collect()
    }
}

pub(crate) fn description_key(key: &str) -> String {
    format!("{key}.__doc__")
}

/// Whether a file holds tests, and so is no helper of other tests.
pub(crate) fn is_test_module(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    name != "conftest.py" && mbhmpi_project::names::is_test(name)
}

/// The last part of the name by which a file is imported.
pub(crate) fn module_of(file: &str) -> &str {
    let path = Path::new(file.strip_suffix("/__init__.py").unwrap_or(file));
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Source;

    use super::*;

    const RATES: &str = "BASE = 1\nRATE = BASE * 2\nOTHER = 3\nclass Tax:\n    floor = 4\n    def of(self): return 5\n";
    const SHOP: &str = "from .rates import RATE\nimport os\ndef fee(tax):\n    return RATE + tax.floor + len(os.sep)\n";

    fn digest(rates: &str, shop: &str) -> Vec<u8> {
        let cut = |(file, text): (&str, &str)| {
            (file.to_owned(), of_file(file, &Source::from_text(text.to_owned()).unwrap()))
        };
        let files = [("pack/rates.py", rates), ("pack/shop.py", shop)].map(cut);
        Definitions::new(files.into()).digest("pack/shop.py", "fee")
    }

    #[test]
    fn a_function_rests_on_the_data_that_it_names() {
        let clean = digest(RATES, SHOP);
        for (old, new) in
            [("BASE = 1", "BASE = 0"), ("floor = 4", "floor = 0"), ("Tax:", "Tax(Exception):")]
        {
            assert_ne!(digest(&RATES.replace(old, new), SHOP), clean, "{new}");
        }
        for (old, new) in [
            ("import RATE", "import OTHER as RATE"),
            ("import os", "import ntpath as os\n"),
            ("import os", "import os\nlen = id"),
        ] {
            assert_ne!(digest(RATES, &SHOP.replace(old, new)), clean, "{new}");
        }
    }

    #[test]
    fn other_definitions_do_not_disturb_it() {
        let rates = RATES
            .replace("OTHER = 3", "import os\nOTHER = 0")
            .replace("return 5", "return 6\n    def new(self): pass");
        let shop =
            format!("import math\nfrom .rates import OTHER\n{SHOP}def new(): return math.pi\n");
        assert_eq!(digest(&rates, &shop), digest(RATES, SHOP));
    }

    #[test]
    fn docstrings_and_annotations_are_apart_from_the_code() {
        let digests = |text: &str| {
            let cut = of_file("a.py", &Source::from_text(text.to_owned()).unwrap());
            let definitions = Definitions::new([("a.py".to_owned(), cut)].into());
            ["A.f", "A.f.__doc__", "A.__doc__"].map(|key| definitions.digest("a.py", key))
        };
        let text = "Size = int\nclass A:\n 'Sums.'\n def f(self, n: Size):\n  m: str = n\n  \
                    class B: size: bool\n";
        for (old, new, changes) in [
            ("Sums", "Adds", [false, false, true]),
            ("'Sums.'", "", [true, false, true]),
            ("= int", "= float", [false, true, false]),
            ("n: Size):", "n) -> Size:", [false, true, false]),
            ("Size):", "Size):\n  'Adds.'", [false, true, false]),
            (" def", " @overload\n def f(self): ...\n def", [false, true, false]),
            ("str", "bytes", [false, true, false]),
            ("= n", "= 1", [true, false, false]),
            ("bool", "int", [true, false, false]),
        ] {
            let (before, after) = (digests(text), digests(&text.replace(old, new)));
            assert_eq!([0, 1, 2].map(|key| before[key] != after[key]), changes, "{new}");
        }
    }

    #[test]
    fn a_future_import_changes_the_definitions_of_its_file_alone() {
        let with_feature = |text| format!("from __future__ import annotations\n{text}");
        assert_ne!(digest(RATES, &with_feature(SHOP)), digest(RATES, SHOP));
        let cut = of_file("a.py", &Source::from_text(with_feature(SHOP)).unwrap());
        assert!(cut.iter().all(|definition| definition.key != EFFECTS));
    }

    #[test]
    fn data_derives_from_what_it_reads_and_not_from_what_it_assigns() {
        let cut = of_file("rates.py", &Source::from_text(RATES.to_owned()).unwrap());
        let definitions = Definitions::new([("rates.py".to_owned(), cut)].into());
        let derived = |name: &str| definitions.with_derived("rates.py", &[name.to_owned()]);
        assert_eq!(derived("BASE"), ["BASE", "RATE"]);
        assert_eq!(derived("floor"), ["floor"]);
    }

    #[test]
    fn a_line_belongs_to_its_outermost_function() {
        let text = "class A:\n    size = 1\n    @patch(lambda: 0)\n    def f(self):\n        def g(): pass\nrun()\n";
        let files =
            [("a.py".to_owned(), of_file("a.py", &Source::from_text(text.to_owned()).unwrap()))];
        let definitions = Definitions::new(files.into());
        let keys: Vec<_> =
            (1..=6).map(|line| &*definitions.at("a.py", line).unwrap().key).collect();
        assert_eq!(keys, ["A", "A", "A.f", "A.f", "A.f", EFFECTS]);
    }
}
