//! Brings a pack up to date: its figures, and the operators that it has not been offered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_compiler::{Analysis, Document, Errors, compile};
use mbhmpi_grammar::syntax::Operator;
use mbhmpi_runtime::Matcher;

use super::figures::{Figures, Refreshed};
use super::ledger::{self, Key};
use super::offers;
use crate::library::{Library, MinedOperator};
use crate::measure::Measured;
use crate::miner::Miner;

/// How many fixes a `seen` cites, as in a mined pack.
const MAX_CITED: usize = 6;
/// A written operator stands for a mined one whose fixes it shares, unless it has this many times more.
const MAX_BREADTH: usize = 2;

/// A pack that people have worked on.
pub struct Curated {
    document: Arc<Document>,
    analysis: Analysis,
    matcher: Matcher,
    /// What the review page's file of rejections holds.
    rejected: BTreeSet<Key>,
}

/// Which fixes the miner was given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The fixes of whole histories, so the miner's figures replace the pack's.
    Histories,
    /// A few fixes that the user named. They add to the pack's figures, and overrule a rejection.
    NamedFixes,
}

/// The pack's new text, and what has changed.
pub struct Update {
    pub text: String,
    pub refreshed: Vec<Refreshed>,
    /// The operators that no fix speaks for. They stay as they were.
    pub unsupported: Vec<String>,
    /// The operators that were appended.
    pub new: Library,
    /// How many mined operators were left out as rejected.
    pub rejected: usize,
}

/// Where the review page's rejections for `pack` are looked for: `NAME.rejected.mbr`.
fn rejections_path(pack: &Path) -> PathBuf {
    pack.with_extension("rejected.mbr")
}

impl Curated {
    /// Reads the pack, which has to compile, and the rejections beside it.
    pub fn open(path: &Path) -> Result<Self, Errors> {
        let document = Document::open(path)?;
        let matcher = Matcher::new(vec![compile(path, document.text())?]);
        let mut rejected = BTreeSet::new();
        if rejections_path(path).exists() {
            let rejections = Analysis::of(Document::open(&rejections_path(path))?);
            rejected.extend(rejections.operators().flat_map(|(_, operator)| keys(operator)));
            rejections.into_pack()?;
        }
        Ok(Self { analysis: Analysis::of(document.clone()), document, matcher, rejected })
    }

    /// `mined` is what `miner` has learned. An error says that the new text would not compile.
    pub fn update(&self, miner: &Miner, mined: &Library, scope: Scope) -> Result<Update, Errors> {
        let (path, old) = (self.document.path(), self.document.text());
        let measured = miner.measure(&self.matcher);
        let own = self.analysis.operators().zip(&measured);
        let own = own.filter(|((document, _), _)| Arc::ptr_eq(document, &self.document));
        let own: Vec<_> = own.map(|((_, operator), measured)| (operator, measured)).collect();

        let (mut edits, mut refreshed, mut unsupported) = (Vec::new(), Vec::new(), Vec::new());
        for &(operator, measured) in
            own.iter().filter(|(operator, _)| !operator.rewrites.is_empty())
        {
            let (name, before) = (operator.name.text.clone(), Figures::of(operator));
            if measured.support == 0 {
                unsupported.push(name);
                continue;
            }
            let after = figures(&before, measured, mined, scope);
            if after != before {
                edits.extend(after.edits(operator, old));
                refreshed.push(Refreshed { name, before, after });
            }
        }
        let mut text = old.to_owned();
        edits.sort_by_key(|(span, _)| span.start);
        edits.into_iter().rev().for_each(|(span, value)| text.replace_range(span, &value));

        let (mut new, rejected) = self.new_in(mined, &own, scope);
        offers::rename(&mut new.operators, &self.analysis);
        offers::drop_redundant(path, &text, &mut new);
        let mut offered = ledger::offered(old);
        offered.extend(
            own.iter()
                .flat_map(|(operator, _)| keys(operator))
                .chain(self.rejected.iter().copied()),
        );
        offered.extend(new.operators.iter().map(Key::of_mined));

        let mut text = ledger::without_ledger(&text.replace("\r\n", "\n"));
        let is_formatted = |text: &str| {
            mbhmpi_grammar::format(text)
                .is_ok_and(|formatted| formatted.trim_end() == text.trim_end())
        };
        if is_formatted(&ledger::without_ledger(&old.replace("\r\n", "\n"))) {
            text = mbhmpi_grammar::format(&text).unwrap_or(text);
        }
        if scope == Scope::Histories {
            text = with_fix_counts(&text, mined);
        }
        text = ledger::with_ledger(&offers::appended(path, &text, &new), &offered);
        if old.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        compile(path, &text)?;
        if refreshed.is_empty() && new.operators.is_empty() && offered == ledger::offered(old) {
            text = old.to_owned();
        }
        Ok(Update { text, refreshed, unsupported, new, rejected })
    }

    /// The mined operators that the pack neither has nor has rejected, and how many it has rejected.
    fn new_in(
        &self,
        mined: &Library,
        own: &[(&Operator, &Measured)],
        scope: Scope,
    ) -> (Library, usize) {
        let existing: BTreeSet<_> =
            self.analysis.operators().flat_map(|(_, operator)| keys(operator)).collect();
        let offered = ledger::offered(self.document.text());
        let learned: BTreeSet<_> = mined.operators.iter().map(Key::of_mined).collect();
        let written =
            own.iter().filter(|(operator, _)| !keys(operator).any(|key| learned.contains(&key)));
        let written: Vec<_> = written.map(|(_, measured)| &measured.references).collect();
        let is_covered = |operator: &MinedOperator| {
            written.iter().any(|fixes| {
                fixes.len() <= MAX_BREADTH * operator.support
                    && operator.references.iter().all(|fix| fixes.contains(fix))
            })
        };
        let (mut new, mut rejected) = (mined.clone(), 0);
        new.operators.retain(|operator| {
            let key = Key::of_mined(operator);
            let is_new = !existing.contains(&key) && !is_covered(operator);
            let is_rejected = scope == Scope::Histories
                && (offered.contains(&key) || self.rejected.contains(&key));
            rejected += usize::from(is_new && is_rejected);
            is_new && !is_rejected
        });
        new.rules.retain(|rule| new.operators.iter().any(|operator| operator.rule == rule.name));
        (new, rejected)
    }
}

fn keys(operator: &Operator) -> impl Iterator<Item = Key> {
    operator.rewrites.iter().map(Key::of)
}

/// Whether two citations of one operator name the same change. A clone is called otherwise once it has a
/// remote, while two projects hardly make one mistake under one number.
fn is_same_fix(one: &str, other: &str) -> bool {
    let [one, other] =
        [one, other].map(|citation| &citation[citation.rfind(['#', '@']).unwrap_or(0)..]);
    one == other
}

/// Citations of anything but the mined sources stay, as only a person can judge those.
fn figures(old: &Figures, measured: &Measured, mined: &Library, scope: Scope) -> Figures {
    if scope == Scope::NamedFixes {
        let new: Vec<_> = measured
            .references
            .iter()
            .filter(|citation| !old.seen.iter().any(|seen| is_same_fix(seen, citation)))
            .cloned()
            .collect();
        let seen = [&old.seen[..], &new].concat();
        return Figures { weight: old.weight, support: old.support + new.len(), seen };
    }
    let is_mined = |citation: &str| {
        let mut rests =
            mined.sources.iter().filter_map(|source| citation.strip_prefix(&source.name));
        rests.any(|rest| rest.starts_with(['#', '@', ':']))
            || measured.references.iter().any(|fix| is_same_fix(fix, citation))
    };
    let others: Vec<_> = old.seen.iter().filter(|citation| !is_mined(citation)).cloned().collect();
    Figures {
        weight: measured.weight.unwrap_or(old.weight),
        support: measured.support + others.len(),
        seen: measured.references.iter().take(MAX_CITED).cloned().chain(others).collect(),
    }
}

/// Renews the lines of a mined pack's heading that count each source's fixes.
fn with_fix_counts(text: &str, mined: &Library) -> String {
    let fresh = mined.text();
    let source_of = |line: &str| {
        let (source, count) = line.trim_end().strip_prefix("#   \"")?.rsplit_once("\", ")?;
        (count.ends_with(" fix") || count.ends_with(" fixes")).then(|| source.to_owned())
    };
    let counts: Vec<_> =
        fresh.split_inclusive('\n').filter_map(|line| Some((source_of(line)?, line))).collect();
    let renewed = |line| {
        let source = source_of(line);
        counts.iter().find(|(own, _)| Some(own) == source.as_ref()).map_or(line, |count| count.1)
    };
    text.split_inclusive('\n').map(renewed).collect()
}
