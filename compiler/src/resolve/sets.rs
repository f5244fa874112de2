//! Set expressions to sorted lists of operators. A set means what it means in its own file.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::{Members, Word};

use super::order;
use super::reporter::Reporter;
use super::symbols::{Meaning, Sort, SymbolTable};

/// How many operators the operands of all sets and `apply`s may stand for, together. A few
/// megabytes of `any.*` would otherwise stand for more than any memory holds.
const MAX_MENTIONS: usize = 20_000_000;

pub(super) struct Sets<'a> {
    symbols: &'a SymbolTable<'a>,
    /// `None` until a set is evaluated.
    members: Vec<Option<Vec<u32>>>,
    mentions: usize,
}

impl<'a> Sets<'a> {
    pub(super) fn evaluate(symbols: &'a SymbolTable<'a>, reporter: &mut Reporter) -> Self {
        let mut sets = Self { symbols, members: vec![None; symbols.sets.len()], mentions: 0 };
        let inner_sets = |set: usize| {
            let (unit, definition) = symbols.sets[set];
            let inner = |name: &Word| match symbols.meaning(Sort::Members, &name.text, unit)? {
                Meaning::Set(inner) => Some(inner),
                _ => None,
            };
            names(&definition.members).into_iter().filter_map(inner).collect()
        };
        for set in order::by_dependency(symbols.sets.len(), inner_sets) {
            let (unit, definition) = symbols.sets[set];
            reporter.enter(unit);
            sets.members[set] = Some(sets.operators(&definition.members, reporter));
        }
        sets
    }

    pub(super) fn into_members(self) -> Vec<Vec<u32>> {
        self.members.into_iter().map(Option::unwrap_or_default).collect()
    }

    pub(super) fn operators(&mut self, members: &Members, reporter: &mut Reporter) -> Vec<u32> {
        if self.mentions > MAX_MENTIONS {
            return Vec::new();
        }
        let (word, operators) = match members {
            Members::Everything(all) => (all, self.symbols.everything(all, reporter)),
            Members::Name(name) => (name, self.named(name, reporter)),
            Members::Tag(tag) => (tag, self.symbols.tagged(tag, reporter)),
            Members::Keyword(keyword) => (keyword, self.symbols.of_keyword(keyword, reporter)),
            Members::Union(parts) => return self.union(parts, reporter),
            Members::Intersection(parts) => {
                let mut common = self.operators(&parts[0], reporter);
                for part in &parts[1..] {
                    let other = self.operators(part, reporter);
                    common.retain(|operator| other.binary_search(operator).is_ok());
                }
                return common;
            }
            Members::Difference(parts) => {
                let mut kept = self.operators(&parts[0], reporter);
                let removed = self.union(&parts[1..], reporter);
                kept.retain(|operator| removed.binary_search(operator).is_err());
                return kept;
            }
        };
        self.count(operators.len(), &word.span, reporter);
        operators
    }

    /// Counts more operators toward the limit, and tells whether they are within it.
    pub(super) fn count(&mut self, operators: usize, span: &Span, reporter: &mut Reporter) -> bool {
        let was_within = self.mentions <= MAX_MENTIONS;
        self.mentions += operators;
        if was_within && self.mentions > MAX_MENTIONS {
            let message =
                format!("a pack's sets may mention at most {MAX_MENTIONS} operators in all");
            reporter.error(span, message, None);
        }
        self.mentions <= MAX_MENTIONS
    }

    fn union(&mut self, parts: &[Members], reporter: &mut Reporter) -> Vec<u32> {
        let mut all: Vec<_> =
            parts.iter().flat_map(|part| self.operators(part, reporter)).collect();
        all.sort();
        all.dedup();
        all
    }

    fn named(&self, name: &Word, reporter: &mut Reporter) -> Vec<u32> {
        match self.symbols.meaning(Sort::Members, &name.text, reporter.unit()) {
            Some(Meaning::Operator(operator)) => {
                self.symbols.check_mention(operator, name, reporter);
                return vec![operator];
            }
            Some(Meaning::Set(set)) if let Some(members) = &self.members[set] => {
                return members.clone();
            }
            Some(Meaning::Set(_)) => {
                let message = format!("the set `{}` is defined in terms of itself", name.text);
                reporter.error(&name.span, message, None);
            }
            _ => self.symbols.report_unknown(Sort::Members, name, reporter),
        }
        Vec::new()
    }
}

fn names(members: &Members) -> Vec<&Word> {
    match members {
        Members::Name(name) => vec![name],
        Members::Tag(_) | Members::Keyword(_) | Members::Everything(_) => Vec::new(),
        Members::Union(parts) | Members::Intersection(parts) | Members::Difference(parts) => {
            parts.iter().flat_map(names).collect()
        }
    }
}
