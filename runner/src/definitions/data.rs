//! The data that a definition uses, and what that uses in turn.
//!
//! In a large project it is thousands of definitions for each of thousands of functions. So the
//! names are looked up once, and a search goes by numbers.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Definition, Definitions, is_test_module, module_of};

/// The number of a file, and the position of one of its definitions.
type Reference = (usize, usize);

#[derive(Default)]
pub(super) struct DataIndex {
    /// For each name of an attribute, the position in `holders` of the data that any file can reach by it.
    attributes: FxHashMap<String, usize>,
    holders: Vec<Vec<Reference>>,
    /// The files that an import can mean by the last part of a module's name.
    modules: FxHashMap<String, Vec<usize>>,
    /// For each definition of each file.
    uses: Vec<Vec<OnceLock<Uses>>>,
}

/// What one definition names itself.
struct Uses {
    /// In its own file, or in one that it imports from.
    data: Vec<Reference>,
    attributes: Vec<usize>,
}

impl DataIndex {
    pub(super) fn new(files: &[(String, Vec<Definition>)]) -> Self {
        let mut index = Self::default();
        for (number, (file, definitions)) in files.iter().enumerate() {
            let is_package = file.ends_with("__init__.py");
            index.modules.entry(module_of(file).to_owned()).or_default().push(number);
            index.uses.push(definitions.iter().map(|_| OnceLock::new()).collect());
            // Many test files have their own `app` or `client`, which no other file reads.
            let data = definitions.iter().enumerate().filter(|_| !is_test_module(file));
            for (position, definition) in data.filter(|(_, one)| !one.is_function) {
                let names =
                    definition.names.iter().filter(|_| is_package || definition.import.is_none());
                for name in names.chain(&definition.members) {
                    let attribute = *index.attributes.entry(name.clone()).or_insert_with(|| {
                        index.holders.push(Vec::new());
                        index.holders.len() - 1
                    });
                    index.holders[attribute].push((number, position));
                }
            }
        }
        index
    }
}

impl Definitions {
    /// The definitions of `file` that have this key and all the data that they use, with their files.
    pub(crate) fn with_data<'d>(
        &'d self,
        file: &str,
        key: &str,
    ) -> impl Iterator<Item = (&'d str, &'d Definition)> + use<'d> {
        let own = self.of(file).iter().enumerate().filter(|(_, one)| one.key == key);
        let number = self.number_of(file);
        let mut found: Vec<_> = own.filter_map(|(position, _)| Some((number?, position))).collect();
        let mut seen: FxHashSet<_> = found.iter().copied().collect();
        let (mut seen_attributes, mut next) = (FxHashSet::default(), 0);
        while let Some(&(file, position)) = found.get(next) {
            let uses = self.data.uses[file][position].get_or_init(|| self.uses_of(file, position));
            let attributes = uses.attributes.iter().filter(|&&one| seen_attributes.insert(one));
            let used = uses.data.iter().chain(attributes.flat_map(|&one| &self.data.holders[one]));
            found.extend(used.filter(|&&reference| seen.insert(reference)));
            next += 1;
        }
        found.sort_unstable();
        found.into_iter().map(|(file, position)| {
            let (name, definitions) = &self.files[file];
            (name.as_str(), &definitions[position])
        })
    }

    fn uses_of(&self, file: usize, position: usize) -> Uses {
        let (user, mut data) = (&self.files[file].1[position], Vec::new());
        let mut add_from = |file: usize, is_used: &dyn Fn(&Definition) -> bool| {
            let all = self.files[file].1.iter().enumerate().filter(|(_, one)| !one.is_function);
            data.extend(all.filter(|(_, one)| is_used(one)).map(|(position, _)| (file, position)));
        };
        add_from(file, &|data| {
            data.names.iter().any(|name| user.variables_used.contains(name))
                || data.members.iter().any(|name| user.attributes_used.contains(name))
        });
        if let Some((module, name)) = &user.import {
            for &other in self.data.modules.get(module).into_iter().flatten() {
                add_from(other, &|data| data.names.iter().any(|own| own == name || own == "*"));
            }
        }
        // After `import *`, a bare name may be that of any module.
        let has_star = self.files[file].1.iter().any(|one| one.names == ["*"]);
        let names =
            user.attributes_used.iter().chain(user.variables_used.iter().filter(|_| has_star));
        let attributes = names.filter_map(|name| self.data.attributes.get(name));
        Uses { data, attributes: attributes.copied().collect() }
    }
}
