//! The operators and sets of all units, by name, tag and keyword.
//!
//! The root sees every unit, so a name may be defined only once among them all, and one table
//! serves. A lookup then leaves out what the asking unit does not use.

use std::collections::hash_map::Entry;

use mbhmpi_grammar::did_you_mean;
use mbhmpi_grammar::syntax::{self, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reporter;
use crate::Unit;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Operator(u32),
    Set(usize),
}

struct Definition<'a> {
    unit: usize,
    name: &'a Word,
    meaning: Meaning,
}

/// Operators, each with its unit.
type Index<'a> = FxHashMap<&'a str, Vec<(usize, u32)>>;

pub(super) struct Scope<'a> {
    units: &'a [Unit],
    /// Every set, with its unit.
    pub(super) sets: Vec<(usize, &'a syntax::Set)>,
    names: FxHashMap<&'a str, Definition<'a>>,
    by_tag: Index<'a>,
    by_keyword: Index<'a>,
    /// Items that do not parse. They have their error, so a mention of one needs none.
    broken: FxHashSet<&'a str>,
    /// Likewise, any name may be in a file that could not be read.
    lacks_a_file: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn new(units: &'a [Unit], reporter: &mut Reporter) -> Self {
        let mut scope = Self {
            units,
            sets: Vec::new(),
            names: FxHashMap::default(),
            by_tag: Index::default(),
            by_keyword: Index::default(),
            broken: units.iter().flat_map(|it| &it.syntax.broken).map(String::as_str).collect(),
            lacks_a_file: units.iter().flat_map(|unit| &unit.used).any(Option::is_none),
        };
        let mut indices = 0..;
        for (unit, Unit { syntax, .. }) in units.iter().enumerate() {
            reporter.enter(unit);
            for (operator, index) in syntax.operators.iter().zip(&mut indices) {
                scope.define(&operator.name, Meaning::Operator(index), reporter);
                let keyword = operator.name.text.split('.').next().unwrap_or_default();
                scope.by_keyword.entry(keyword).or_default().push((unit, index));
                for tag in &operator.tags {
                    scope.by_tag.entry(&tag.text).or_default().push((unit, index));
                }
            }
            for set in &syntax.sets {
                scope.define(&set.name, Meaning::Set(scope.sets.len()), reporter);
                scope.sets.push((unit, set));
            }
        }
        scope
    }

    fn define(&mut self, name: &'a Word, meaning: Meaning, reporter: &mut Reporter) {
        match self.names.entry(&name.text) {
            Entry::Vacant(entry) => {
                _ = entry.insert(Definition { unit: reporter.unit(), name, meaning })
            }
            Entry::Occupied(entry) => {
                let first = entry.get();
                reporter.defined_twice(name, self.units[first.unit].document.at(&first.name.span));
            }
        }
    }

    /// What `name` means in `unit`.
    pub(super) fn meaning(&self, name: &str, unit: usize) -> Option<Meaning> {
        let definition = self.names.get(name)?;
        self.units[unit].sees.contains(&definition.unit).then_some(definition.meaning)
    }

    pub(super) fn report_unknown(&self, name: &Word, reporter: &mut Reporter) {
        if self.lacks_a_file || self.broken.contains(name.text.as_str()) {
            return;
        }
        let help = match self.names.get(name.text.as_str()) {
            Some(Definition { unit, .. }) => {
                let path = self.units[*unit].document.path().display();
                Some(format!("it is defined in {path}, which this file does not use"))
            }
            None => self.suggestion(&name.text, reporter),
        };
        reporter.error(&name.span, format!("unknown operator or set `{}`", name.text), help);
    }

    /// A name that is spelt much like `name`, or that is `name` with the keyword that it lacks.
    fn suggestion(&self, name: &str, reporter: &Reporter) -> Option<String> {
        let known = reporter.is_suggesting().then(|| self.names.keys().copied())?;
        let is_prefixed = |known: &&str| known.split_once('.').is_some_and(|(_, it)| it == name);
        let prefixed = known.clone().filter(is_prefixed).min();
        prefixed.map(|it| format!("did you mean `{it}`?")).or_else(|| did_you_mean(name, known))
    }

    pub(super) fn tagged(&self, tag: &Word, reporter: &mut Reporter) -> Vec<u32> {
        let operators = self.visible(&self.by_tag, tag, reporter.unit());
        if operators.is_empty() && !self.lacks_a_file && self.broken.is_empty() {
            let help = reporter.suggest(&tag.text, self.by_tag.keys().copied());
            reporter.error(&tag.span, format!("no operator has the tag `{}`", tag.text), help);
        }
        operators
    }

    pub(super) fn of_keyword(&self, keyword: &Word, reporter: &mut Reporter) -> Vec<u32> {
        reporter.keyword(keyword, "any");
        self.visible(&self.by_keyword, keyword, reporter.unit())
    }

    fn visible(&self, index: &Index, key: &Word, unit: usize) -> Vec<u32> {
        let entries = index.get(key.text.as_str()).into_iter().flatten();
        let seen = entries.filter(|(owner, _)| self.units[unit].sees.contains(owner));
        let mut operators: Vec<_> = seen.map(|&(_, operator)| operator).collect();
        operators.dedup();
        operators
    }
}
