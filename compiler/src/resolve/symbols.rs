//! The operators, sets and conditions of all units, by name, tag and keyword.
//!
//! One table holds the names of all units. A lookup follows the namespaces of a name to a unit, and
//! then leaves out what that unit does not see.

use std::collections::BTreeMap;

use mbhmpi_grammar::did_you_mean;
use mbhmpi_grammar::syntax::{self, NamedCondition, SEPARATOR, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reporter::Reporter;
use crate::Unit;

/// The tag that every deprecated operator has.
pub(super) const DEPRECATED: &str = "deprecated";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Operator(u32),
    Set(usize),
    Condition(usize),
}

struct Definition<'a> {
    unit: usize,
    name: &'a Word,
    meaning: Meaning,
}

/// Conditions have names of their own, as a call tells them from a set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Members,
    Condition,
}

/// A name by which the root can mention each definition, in the order of the files.
#[derive(Debug)]
pub struct Mentions {
    pub operators: Vec<String>,
    pub sets: Vec<String>,
    pub conditions: Vec<String>,
}

type Index<'a> = FxHashMap<&'a str, Vec<u32>>;

pub(super) struct SymbolTable<'a> {
    units: &'a [Unit],
    /// Every operator's unit and name, and its advice if it is deprecated.
    operators: Vec<(usize, &'a str, Option<&'a Word>)>,
    /// Every set, with its unit.
    pub(super) sets: Vec<(usize, &'a syntax::Set)>,
    pub(super) conditions: Vec<(usize, &'a NamedCondition)>,
    /// The definitions of a name are in the order of their units, so one hides those before it.
    names: FxHashMap<(Sort, &'a str), Vec<Definition<'a>>>,
    by_tag: Index<'a>,
    by_keyword: Index<'a>,
    /// Items that do not parse. They have their error, so a mention of one needs none.
    broken: FxHashSet<&'a str>,
    /// Likewise, any name may be in a file that could not be read.
    lacks_a_file: bool,
}

impl<'a> SymbolTable<'a> {
    pub(super) fn new(units: &'a [Unit], reporter: &mut Reporter) -> Self {
        let mut symbols = Self {
            units,
            operators: Vec::new(),
            sets: Vec::new(),
            conditions: Vec::new(),
            names: FxHashMap::default(),
            by_tag: Index::default(),
            by_keyword: Index::default(),
            broken: units.iter().flat_map(|unit| &unit.syntax.broken).map(String::as_str).collect(),
            lacks_a_file: units.iter().flat_map(|unit| &unit.used).any(Option::is_none),
        };
        for (unit, Unit { syntax, .. }) in units.iter().enumerate() {
            reporter.enter(unit);
            for operator in &syntax.operators {
                symbols.add_operator(operator, reporter);
            }
            for set in &syntax.sets {
                symbols.define(
                    Sort::Members,
                    &set.name,
                    Meaning::Set(symbols.sets.len()),
                    reporter,
                );
                symbols.sets.push((unit, set));
            }
            for condition in &syntax.conditions {
                let meaning = Meaning::Condition(symbols.conditions.len());
                symbols.define(Sort::Condition, &condition.name, meaning, reporter);
                symbols.conditions.push((unit, condition));
            }
        }
        symbols
    }

    fn add_operator(&mut self, operator: &'a syntax::Operator, reporter: &mut Reporter) {
        let (index, deprecated) = (self.operators.len() as u32, operator.deprecated.as_ref());
        self.operators.push((reporter.unit(), &operator.name.text, deprecated));
        self.define(Sort::Members, &operator.name, Meaning::Operator(index), reporter);
        let keyword = operator.name.text.split('.').next().unwrap_or_default();
        self.by_keyword.entry(keyword).or_default().push(index);
        let tags = operator.tags.iter().map(|tag| tag.text.as_str());
        for tag in tags.chain(deprecated.map(|_| DEPRECATED)) {
            self.by_tag.entry(tag).or_default().push(index);
        }
    }

    fn define(&mut self, sort: Sort, name: &'a Word, meaning: Meaning, reporter: &mut Reporter) {
        let (units, unit) = (self.units, reporter.unit());
        let is_hidden = |first: usize| first != unit && units[unit].sees.contains(&first);
        let clashes = |first: &&Definition| {
            let sees_both =
                |user: &Unit| user.sees.contains(&first.unit) && user.sees.contains(&unit);
            !is_hidden(first.unit) && units[unit..].iter().any(sees_both)
        };
        let definitions = self.names.entry((sort, &name.text)).or_default();
        let Some(first) = definitions.iter().find(clashes) else {
            return definitions.push(Definition { unit, name, meaning });
        };
        let help = (first.unit != unit).then(|| {
            "keep the names of a pack apart with `use … as NAME`, and write `NAME::` before them"
                .to_owned()
        });
        reporter.defined_twice(name, units[first.unit].document.at(&first.name.span), help);
    }

    /// The unit that the namespaces of `path` lead to from `unit`, and the rest of the path. The
    /// error is the namespace that is unknown, and the unit that lacks it.
    fn follow<'p>(&self, path: &'p str, unit: usize) -> Result<(usize, &'p str), (usize, &'p str)> {
        let Some((namespaces, name)) = path.rsplit_once(SEPARATOR) else { return Ok((unit, path)) };
        let step =
            |unit: usize, word| self.units[unit].namespaces.get(word).copied().ok_or((unit, word));
        Ok((namespaces.split(SEPARATOR).try_fold(unit, step)?, name))
    }

    fn follow_or_report<'p>(
        &self,
        path: &'p Word,
        reporter: &mut Reporter,
    ) -> Option<(usize, &'p str)> {
        let (unit, word) = match self.follow(&path.text, reporter.unit()) {
            Ok(found) => return Some(found),
            Err(unknown) => unknown,
        };
        if !self.lacks_a_file {
            let known = self.units[unit].namespaces.keys().map(String::as_str);
            let help = reporter.suggest(word, known);
            let help = help.unwrap_or_else(|| format!("give a pack that name: `use … as {word}`"));
            reporter.error(&path.span, format!("unknown namespace `{word}`"), help);
        }
        None
    }

    /// What `path` means in `unit`.
    pub(super) fn meaning(&self, sort: Sort, path: &str, unit: usize) -> Option<Meaning> {
        let (unit, name) = self.follow(path, unit).ok()?;
        let mut definitions = self.names.get(&(sort, name))?.iter();
        definitions
            .rfind(|definition| self.units[unit].sees.contains(&definition.unit))
            .map(|definition| definition.meaning)
    }

    pub(super) fn report_unknown(&self, sort: Sort, path: &Word, reporter: &mut Reporter) {
        let Some((_, name)) = self.follow_or_report(path, reporter) else { return };
        if self.lacks_a_file || self.broken.contains(name) {
            return;
        }
        let help = match self.names.get(&(sort, name)).and_then(|all| all.first()) {
            Some(Definition { unit, .. }) => Some(match self.prefixes(reporter.unit()).get(unit) {
                Some(prefix) => format!("did you mean `{prefix}{name}`?"),
                None => {
                    let path = self.units[*unit].document.path().display();
                    format!("it is defined in {path}, which this file does not use")
                }
            }),
            None => self.suggestion(sort, name, reporter),
        };
        let noun = if sort == Sort::Members { "operator or set" } else { "condition" };
        reporter.error(&path.span, format!("unknown {noun} `{}`", path.text), help);
    }

    /// A name that is spelt much like `name`, or that is `name` with the keyword that it lacks.
    fn suggestion(&self, sort: Sort, name: &str, reporter: &Reporter) -> Option<String> {
        let known = reporter.is_suggesting().then(|| self.names.keys())?;
        let known = known.filter(|(other, _)| *other == sort).map(|(_, name)| *name);
        let is_prefixed =
            |known: &&str| known.split_once('.').is_some_and(|(_, bare)| bare == name);
        let prefixed = known.clone().filter(is_prefixed).min();
        prefixed.map(|name| format!("did you mean `{name}`?")).or_else(|| did_you_mean(name, known))
    }

    /// Warns of a mention of a deprecated operator outside its own file.
    pub(super) fn check_mention(&self, operator: u32, mention: &Word, reporter: &mut Reporter) {
        if let (unit, name, Some(advice)) = self.operators[operator as usize]
            && unit != reporter.unit()
        {
            reporter.warning(&mention.span, format!("`{name}` is deprecated"), advice.text.clone());
        }
    }

    pub(super) fn tagged(&self, path: &Word, reporter: &mut Reporter) -> Vec<u32> {
        let Some((unit, tag)) = self.follow_or_report(path, reporter) else { return Vec::new() };
        let operators = self.visible(&self.by_tag, tag, unit);
        if operators.is_empty() && !self.lacks_a_file && self.broken.is_empty() && tag != DEPRECATED
        {
            let help = reporter.suggest(tag, self.by_tag.keys().copied());
            reporter.error(&path.span, format!("no operator has the tag `{tag}`"), help);
        }
        operators
    }

    pub(super) fn of_keyword(&self, path: &Word, reporter: &mut Reporter) -> Vec<u32> {
        let Some((unit, keyword)) = self.follow_or_report(path, reporter) else {
            return Vec::new();
        };
        reporter.keyword(&Word { text: keyword.to_owned(), span: path.span.clone() }, "any");
        self.visible(&self.by_keyword, keyword, unit)
    }

    /// What a `*` stands for: the operators of a unit and of all that it uses.
    pub(super) fn everything(&self, path: &Word, reporter: &mut Reporter) -> Vec<u32> {
        let Some((unit, _)) = self.follow_or_report(path, reporter) else { return Vec::new() };
        let start =
            |unit: usize| self.operators.partition_point(|operator| operator.0 < unit) as u32;
        self.units[unit].reaches.iter().flat_map(|&unit| start(unit)..start(unit + 1)).collect()
    }

    fn visible(&self, index: &Index, key: &str, unit: usize) -> Vec<u32> {
        let entries = index.get(key).into_iter().flatten().copied();
        let mut operators: Vec<_> =
            entries.filter(|&operator| self.is_visible(operator, unit)).collect();
        operators.dedup();
        operators
    }

    fn is_visible(&self, operator: u32, unit: usize) -> bool {
        let (_, name, _) = self.operators[operator as usize];
        self.meaning(Sort::Members, name, unit) == Some(Meaning::Operator(operator))
    }

    /// The fewest namespaces that lead from `from` to the names of each unit that they can reach.
    fn prefixes(&self, from: usize) -> BTreeMap<usize, String> {
        let (mut prefixes, mut followed) = (BTreeMap::new(), FxHashSet::default());
        let mut pending = std::collections::VecDeque::from([(from, String::new())]);
        while let Some((unit, prefix)) = pending.pop_front() {
            for (word, &inner) in
                self.units[unit].namespaces.iter().filter(|entry| followed.insert(*entry.1))
            {
                let prefix = format!("{prefix}{word}{SEPARATOR}");
                for &seen in &self.units[inner].sees {
                    prefixes.entry(seen).or_insert_with(|| prefix.clone());
                }
                pending.push_back((inner, prefix));
            }
        }
        prefixes
    }

    pub(super) fn mentions(&self) -> Mentions {
        let root = self.units.len() - 1;
        let prefixes = self.prefixes(root);
        let mention = |sort, unit: usize, name: &str, meaning| match prefixes.get(&unit) {
            Some(prefix) if self.meaning(sort, name, root) != Some(meaning) => {
                format!("{prefix}{name}")
            }
            _ => name.to_owned(),
        };
        let operators = (0..).zip(&self.operators);
        let (sets, conditions) = (self.sets.iter().enumerate(), self.conditions.iter().enumerate());
        Mentions {
            operators: operators
                .map(|(index, (unit, name, _))| {
                    mention(Sort::Members, *unit, name, Meaning::Operator(index))
                })
                .collect(),
            sets: sets
                .map(|(index, (unit, set))| {
                    mention(Sort::Members, *unit, &set.name.text, Meaning::Set(index))
                })
                .collect(),
            conditions: conditions
                .map(|(index, (unit, condition))| {
                    mention(Sort::Condition, *unit, &condition.name.text, Meaning::Condition(index))
                })
                .collect(),
        }
    }

    /// Whether the root has an operator of its own by the name of one that it must qualify.
    pub(super) fn is_hidden_by_root(&self, name: &str, mention: &str) -> bool {
        let last = self.names.get(&(Sort::Members, name)).and_then(|all| all.last());
        name != mention && last.is_some_and(|definition| definition.unit == self.units.len() - 1)
    }
}
