//! Makes the names of the old code mean today what they meant then.
//!
//! A name is spelled as today's code spells it. What today's file lacks is imported, or its old
//! definition is brought back. The variables of functions are left to `groups`.

use mbhmpi_python::{
    BindingKind, Field, Import, Kind, Model, NeededImport, Node, Site, Tree, is_builtin_name,
    parameters,
};

use super::hunks::{Changed, Hunks};
use super::mapping::Mapping;
use super::merge::Merged;
use super::today::{File, Today, Unit, first_word, module_word};
use super::unit::{is_awaited, is_bound_here, is_member_name, names, unit_of, units};
use super::versions::Versions;
use crate::names::is_built_in_method;

/// Old code that needs more definitions than this belongs to another design.
const MAX_ADDITIONS: usize = 6;

/// Something that old code needs, and that by itself changes no behaviour.
#[derive(Clone)]
pub(super) struct Addition<'t> {
    pub(super) name: &'t str,
    pub(super) code: Added<'t>,
}

#[derive(Clone)]
pub(super) enum Added<'t> {
    Import(Box<NeededImport>),
    Definition(Merged<'t>),
}

/// The name that cannot be had.
pub(super) type Missing<'t> = &'t str;

pub(super) struct Needs<'n, 't> {
    pub(super) today: &'n Today<'t>,
    pub(super) hunks: &'n Hunks<'t>,
    pub(super) changed: &'n Changed<'t>,
    /// The file that the code at hand comes from.
    pub(super) versions: &'t Versions<'t>,
    pub(super) mapping: &'n Mapping<'t>,
    pub(super) additions: Vec<Addition<'t>>,
}

impl<'t> Needs<'_, 't> {
    /// Spells the names that `merged` writes, and gives what must be added for them.
    pub(super) fn meet(
        mut self,
        mut merged: Merged<'t>,
    ) -> Result<(Merged<'t>, Vec<Addition<'t>>), Missing<'t>> {
        let model = &self.changed.versions.buggy_model;
        self.meet_in(&mut merged, model, true)?;
        Ok((merged, self.additions))
    }

    /// `model` is that of the tree which the new code comes from. A definition that comes back is not
    /// `in_unit`, so the unit's renamings are not its own.
    fn meet_in(
        &mut self,
        merged: &mut Merged<'t>,
        model: &Model<'t>,
        in_unit: bool,
    ) -> Result<(), Missing<'t>> {
        let written = merged.written();
        for &name in written.iter().filter(|node| node.kind() == Kind::Name) {
            let fixed = self.hunks.renamed(name.label(), self.changed.fixed);
            let word = self.mapping.renamed(fixed, name).unwrap_or(fixed);
            let word = if in_unit { word } else { name.label() };
            let spelling = match model.symbol(name) {
                _ if is_member_name(name) => {
                    self.member(name, word, merged, model).map(|()| word.into())?
                }
                Some(symbol) if symbol.is_function_variable() => {
                    self.parameter(symbol.parameter(), word, merged);
                    word.into()
                }
                Some(_) if word == name.label() && !name.is_target() => {
                    self.global(name, merged, model)?
                }
                _ => word.into(),
            };
            if spelling != name.label() {
                merged.renamed.push((name, spelling));
            }
        }
        Ok(())
    }

    fn file(&self, merged: &Merged<'t>) -> &File<'t> {
        &self.today.files[merged.file]
    }

    fn has(&self, name: &str) -> bool {
        self.additions.iter().any(|addition| addition.name == name)
    }

    /// An attribute or a keyword that no file mentions today was either the bug itself, or a part of
    /// the project that is gone.
    fn member(
        &mut self,
        name: Node<'t>,
        word: &'t str,
        merged: &Merged<'t>,
        model: &Model<'t>,
    ) -> Result<(), Missing<'t>> {
        // If the fixed code awaited the method too, that was no bug, and it has changed since.
        let awaits =
            |tree: &Tree| names(tree.root()).any(|one| one.label() == word && is_awaited(one));
        if is_awaited(name)
            && self.today.is_synchronous(word)
            && self.versions.whole_fixed().is_some_and(awaits)
        {
            return Err(word);
        }
        let receiver = name.parent().and_then(|holder| holder.get(Field::Receiver));
        let head =
            receiver.and_then(|receiver| receiver.descendants().find(|node| node.kind().is_leaf()));
        let import = head.and_then(|head| model.symbol(head)?.imports().next());
        let is_foreign = import.is_some_and(|import| !self.is_own(&import));
        let is_known =
            self.today.member(word).is_some() || is_built_in_method(word) || word.ends_with("__");
        if is_known || is_foreign || is_bound_here(name) || self.has(word) {
            return Ok(());
        }
        let old_class = name.ancestors().find(|node| node.kind() == Kind::Class);
        let class = merged.place().ancestors().find(|node| node.kind() == Kind::Class);
        let is_on_self =
            receiver.is_some_and(|receiver| matches!(receiver.label(), "self" | "cls"));
        if let (Some(old_class), Some(class), Some(tree), true) =
            (old_class, class, self.versions.whole_buggy(), is_on_self)
            && let Some(old_class) =
                units(tree).find(|unit| unit.defined_name() == old_class.defined_name())
            && let Some(member) = old_class.body().children().find(|&member| defines(member, word))
        {
            let end = class.body().child_ids().len();
            return self.bring_back(
                word,
                member,
                merged.file,
                Site { parent: class.body(), slots: end..end },
            );
        }
        let is_projects =
            is_on_self || receiver.is_none() && self.is_parameter(word) || word.starts_with('_');
        if is_projects && self.versions.fixed_mentions(word) { Err(word) } else { Ok(()) }
    }

    fn is_parameter(&self, word: &str) -> bool {
        let functions = self.versions.whole_fixed().into_iter().flat_map(units);
        functions.flat_map(parameters).any(|name| name.label() == word)
    }

    /// Brings back a parameter that is gone, if callers can do without it.
    fn parameter(&mut self, old: Option<Node<'t>>, word: &'t str, merged: &Merged<'t>) {
        let (place, function) = (merged.place(), unit_of(merged.place()));
        let Some(old) =
            old.filter(|&old| self.changed.buggy.get(Field::Parameters) == old.parent())
        else {
            return;
        };
        let has_default = old.default_value().kind().is_leaf()
            && !matches!(old.default_value().kind(), Kind::Absent | Kind::Name);
        let is_there = self
            .file(merged)
            .model
            .lookup(word, place)
            .is_some_and(|symbol| symbol.is_function_variable());
        let Some(list) = function.get(Field::Parameters).filter(|_| !is_there && !self.has(word))
        else {
            return;
        };
        let rest = list.children().find(|parameter| {
            parameter.get(Field::Name).is_some_and(|name| name.kind() == Kind::DoubleStarred)
        });
        if has_default && word == old.name().label() {
            let slot = rest.map_or(list.child_ids().len(), Node::slot);
            let code = Added::Definition(inserted(
                old,
                merged.file,
                Site { parent: list, slots: slot..slot },
            ));
            self.additions.push(Addition { name: word, code });
        }
    }

    /// How to spell a name that the old code read from its module, its class or the builtins.
    fn global(
        &mut self,
        name: Node<'t>,
        merged: &Merged<'t>,
        model: &Model<'t>,
    ) -> Result<String, Missing<'t>> {
        let (word, place, today) = (name.label(), merged.place(), self.today);
        let now = &today.files[merged.file].model;
        let import = model.symbol(name).and_then(|symbol| symbol.imports().next());
        let meanings = now.lookup(word, place).map_or_else(Vec::new, |_| now.meanings(word, place));
        let is_other = import.as_ref().is_some_and(|import| {
            !self.is_own(import)
                && !meanings.is_empty()
                && !meanings.contains(&import.meaning)
                && meanings.iter().all(|meaning| first_word(meaning) == first_word(&import.meaning))
        });
        if now.lookup(word, place).is_some() && !is_other || self.has(word) {
            return Ok(word.into());
        }
        if let Some(spelling) =
            import.as_ref().and_then(|import| now.spelling_of(&import.meaning, place))
        {
            return Ok(spelling);
        }
        match import {
            _ if is_other => return Err(word),
            Some(import) if !self.is_own(&import) => {
                let module = first_word(&import.path);
                if !is_standard(module) && !today.imports(module) {
                    return Err(word);
                }
                let from = import
                    .alias
                    .line()
                    .get(Field::Module)
                    .map(|module| format!("from {} ", module.label()));
                self.import(
                    word,
                    &format!("{}import {}", from.unwrap_or_default(), import.alias.text()),
                )?;
            }
            Some(_) if is_builtin_name(word) && today.homes_of(word).next().is_none() => {}
            Some(import) => {
                let imported = self.import_own(word, &import.path, merged.file);
                imported.or_else(|_| self.bring_back_imported(word, &import.path, merged))?;
            }
            None => self.unimported(name, merged)?,
        }
        Ok(word.into())
    }

    /// Meets the need for a name that the old file defined itself, if it was defined at all.
    fn unimported(&mut self, name: Node<'t>, merged: &Merged<'t>) -> Result<(), Missing<'t>> {
        let word = name.label();
        if is_builtin_name(word) {
            return Ok(());
        }
        let Some(definition) = self.old_definition(word) else {
            // A name that the fix took away was the bug. One that it left came from Python 2, or by
            // an `import *`.
            let is_read =
                |model: &Model<'_>| model.undefined_names().any(|name| name.label() == word);
            let now = &self.file(merged).model;
            let is_lost = !now.is_defined(word, merged.place())
                && !is_read(now)
                && self.versions.whole_fixed().is_some_and(|fixed| is_read(&Model::of(fixed)));
            return if is_lost { Err(word) } else { Ok(()) };
        };
        if self.versions.fixed_mentions(word) && self.import_own(word, word, merged.file).is_ok() {
            return Ok(());
        }
        self.bring_back(word, definition, merged.file, before(merged))
    }

    fn old_definition(&self, word: &str) -> Option<Node<'t>> {
        self.versions.whole_buggy()?.root().children().rfind(|&statement| defines(statement, word))
    }

    /// Brings back what the fix removed from another of its files, into the file that imported it.
    fn bring_back_imported(
        &mut self,
        word: &'t str,
        path: &str,
        merged: &Merged<'t>,
    ) -> Result<(), Missing<'t>> {
        let module = path.strip_suffix(word).and_then(|rest| rest.rsplit('.').nth(1));
        let home = self.hunks.files.iter().find(|file| Some(module_word(file.path)) == module);
        let own = std::mem::replace(&mut self.versions, home.ok_or(word)?);
        let definition = self.old_definition(word).ok_or(word);
        let outcome =
            definition.and_then(|old| self.bring_back(word, old, merged.file, before(merged)));
        self.versions = own;
        outcome
    }

    /// Whether an old import was of the project's own code.
    fn is_own(&self, import: &Import<'_>) -> bool {
        let module = first_word(&import.path);
        module.is_empty() || self.today.has_module(module) && !is_standard(module)
    }

    /// Imports `word` from the one module that defines the last word of `path` today.
    fn import_own(&mut self, word: &'t str, path: &str, file: usize) -> Result<(), Missing<'t>> {
        let name = path.rsplit('.').next().unwrap_or(path);
        let module_of = |node: Node<'t>| Some(node.tree().module_name()?.as_str());
        let homes = self.today.homes_of(name).filter(|home| home.file != file);
        let mut homes: Vec<_> = homes.filter_map(|home| module_of(home.node)).collect();
        if homes.is_empty() {
            // The old module may still pass on a name that it imports itself.
            let modules = path.rsplit('.').nth(1).into_iter().flat_map(|old| self.today.named(old));
            let has_name = |unit: &Unit<'t>| {
                let model = &self.today.files[unit.file].model;
                unit.node.kind() == Kind::Module
                    && unit.file != file
                    && model.lookup(name, unit.node).is_some()
            };
            homes.extend(modules.filter(has_name).filter_map(|unit| module_of(unit.node)));
        }
        if homes.is_empty() {
            let modules = self.today.named(name).filter(|unit| unit.node.kind() == Kind::Module);
            homes
                .extend(modules.filter_map(|unit| Some(module_of(unit.node)?.rsplit_once('.')?.0)));
        }
        if homes.len() > 1 {
            homes.retain(|home| format!("{home}.{name}").ends_with(path));
        }
        let [home] = homes[..] else { return Err(word) };
        let alias = if name == word { String::new() } else { format!(" as {word}") };
        self.import(word, &format!("from {home} import {name}{alias}"))
    }

    fn import(&mut self, name: &'t str, statement: &str) -> Result<(), Missing<'t>> {
        let code = Added::Import(NeededImport::parse(statement).map_err(|_| name)?.into());
        self.additions.push(Addition { name, code });
        Ok(())
    }

    fn bring_back(
        &mut self,
        name: &'t str,
        definition: Node<'t>,
        file: usize,
        site: Site<'t>,
    ) -> Result<(), Missing<'t>> {
        let (mut merged, index) = (inserted(definition, file, site), self.additions.len());
        if index >= MAX_ADDITIONS {
            return Err(name);
        }
        // It is noted first, as it may need itself.
        self.additions.push(Addition { name, code: Added::Definition(merged.clone()) });
        self.meet_in(&mut merged, &Model::of(definition.tree()), false).map_err(|_| name)?;
        self.additions.remove(index);
        self.additions.push(Addition { name, code: Added::Definition(merged) });
        Ok(())
    }
}

/// The place in the module right before the statement that holds `merged`.
fn before<'t>(merged: &Merged<'t>) -> Site<'t> {
    let module = merged.place().tree().root();
    let user = merged.place().ancestors().find(|node| node.parent() == Some(module));
    let slot = user.map_or(merged.site.slots.start, Node::slot);
    Site { parent: module, slots: slot..slot }
}

fn inserted<'t>(old: Node<'t>, file: usize, site: Site<'t>) -> Merged<'t> {
    Merged { file, site, new: vec![old], kept: Vec::new(), renamed: Vec::new() }
}

/// Whether a statement of a module or a class binds `word` there.
fn defines(statement: Node<'_>, word: &str) -> bool {
    let is_binding = |name: Node<'_>| {
        name.is_target() && name.label() == word && BindingKind::of(name) != BindingKind::Deletion
    };
    let opens_scope = |node: Node<'_>| {
        matches!(node.kind(), Kind::Def | Kind::Class | Kind::Lambda)
            || node.kind().is_comprehension()
    };
    match statement.defined_name() {
        Some(name) => name == word,
        None => statement
            .walk(|node| !opens_scope(node))
            .any(|node| node.defined_name() == Some(word) || is_binding(node)),
    }
}

/// Whether this is a top-level module of the standard library, as of Python 3.13.
fn is_standard(module: &str) -> bool {
    include_str!("standard_modules.txt").split_whitespace().any(|listed| listed == module)
}
