//! Gives the chosen operators their names, citations and text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use mbhmpi_compiler::{Analysis, Document, emit};
use mbhmpi_grammar::{Span, quote};
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::Pack;
use mbhmpi_runtime::scan::MINED_TAG;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::corpus::{ChangedUnit, Corpus};
use crate::current_tree::CurrentTree;
use crate::evidence::Evidence;
use crate::library::{Library, MinedOperator, MinedRule, MinedSource, formatted, plain_rewrite};
use crate::operator::{Chosen, Hit, Level};
use crate::writing::Wording;

/// How many fixes an operator's `seen` cites.
const MAX_CITED: usize = 6;
/// How many fixes are kept for review.
const MAX_EVIDENCE: usize = 5;

/// The library of those operators that `check` finds no fault with. What it refuses here is a
/// rewrite that only its own fix could use, or one that a heavier operator subsumes.
pub(crate) fn publish(
    corpus: &Corpus,
    current: &CurrentTree,
    mut chosen: Vec<Chosen<'_>>,
) -> Library {
    loop {
        let mut library = assemble(corpus, &chosen);
        let analysis = Analysis::of(Document::new("mined.mbr", library.text()));
        let faulty = faulty_operators(&analysis);
        if !faulty.contains(&true) {
            count_places(&mut library, analysis.pack().clone(), current);
            return library;
        }
        // An operator is worth more than the rules that find its bug, so those go first.
        let mut faulty = faulty.into_iter();
        chosen
            .retain_mut(|operator| faulty.next() != Some(true) || operator.finding.pop().is_some());
    }
}

/// For each operator, whether it draws an error or a warning.
pub(crate) fn faulty_operators(analysis: &Analysis) -> Vec<bool> {
    let diagnostics = match analysis.errors() {
        [] => mbhmpi_compiler::check::check(analysis).diagnostics,
        errors => errors.to_vec(),
    };
    let is_faulty = |span: &Span| {
        diagnostics.iter().any(|diagnostic| span.contains(&diagnostic.location.span.start))
    };
    analysis.operators().map(|(_, operator)| is_faulty(&operator.span)).collect()
}

fn count_places(library: &mut Library, mut pack: Pack, current: &CurrentTree) {
    if current.is_known() {
        // Scales only rank the mutants, and are most of the cost of finding them.
        pack.operators
            .iter_mut()
            .flat_map(|operator| &mut operator.rewrites)
            .for_each(|rewrite| rewrite.scales.clear());
        let places =
            current.places(&Matcher::new(vec![emit(pack)]), |found| found.change().map(drop));
        library
            .operators
            .iter_mut()
            .zip(places)
            .for_each(|(operator, places)| operator.places = Some(places.len()));
    }
}

fn assemble(corpus: &Corpus, chosen: &[Chosen<'_>]) -> Library {
    let mut taken = FxHashSet::default();
    let mut unique_name = |chosen: &Chosen<'_>| {
        let Wording { name, longer_names, .. } = &chosen.wording;
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let names = std::iter::once(name).chain(longer_names).cloned().chain(numbered);
        let mut names = names.map(|name| format!("{}.{name}", chosen.location.keyword()));
        names.find(|name| taken.insert(name.clone())).expect("the numbers never end")
    };
    // A general operator has first claim to a name, so that it is called the same in every pack.
    let mut names = vec![String::new(); chosen.len()];
    let mut turns: Vec<_> = chosen.iter().zip(&mut names).collect();
    turns.sort_by_key(|(own, _)| own.level == Level::Specific);
    turns.into_iter().for_each(|(own, name)| *name = unique_name(own));
    let operators = chosen.par_iter().zip(&names).map(|(own, name)| {
        let general = chosen
            .iter()
            .position(|other| other.level == Level::Family && other.shape == own.shape);
        let parent =
            general.filter(|_| own.level != Level::Family).map(|general| names[general].clone());
        operator(corpus, own, name, parent)
    });
    let rule = |operator: &Chosen<'_>| MinedRule {
        name: operator.location.rule_name(),
        template: operator.location.template(),
    };
    let rules = chosen.iter().map(rule).collect::<BTreeSet<_>>().into_iter().collect();
    Library {
        operators: operators.collect(),
        rules,
        known: 0,
        unlearned: Vec::new(),
        sources: sources(corpus),
    }
}

fn sources(corpus: &Corpus) -> Vec<MinedSource> {
    let mut fixes = BTreeMap::<&str, usize>::new();
    corpus.origins.iter().for_each(|origin| *fixes.entry(&origin.repository).or_default() += 1);
    fixes.into_iter().map(|(name, fixes)| MinedSource { name: name.into(), fixes }).collect()
}

fn operator(
    corpus: &Corpus,
    chosen: &Chosen<'_>,
    name: &str,
    parent: Option<String>,
) -> MinedOperator {
    let hits = corpus.plainest_first(&chosen.hits, |hit| (hit.unit.origin, hit.confidence));
    let references: Vec<_> =
        hits.iter().map(|hit| corpus.origins[hit.unit.origin].citation.clone()).collect();
    let latest = chosen.hits.last().filter(|_| chosen.level == Level::Specific);
    let own_fix = latest.map(|hit| &corpus.origins[hit.unit.origin]);
    let text = formatted(&definition(chosen, name, &references));
    MinedOperator {
        name: name.into(),
        keyword: chosen.location.keyword().into(),
        doc: chosen.wording.doc.clone(),
        ask: chosen.wording.ask.clone(),
        support: references.len(),
        weight: chosen.weight,
        parent,
        rule: chosen.location.rule_name(),
        sides: sides(&text),
        text,
        specific: chosen.level == Level::Specific,
        own_names: chosen.own_names.clone(),
        title: own_fix.map(|origin| origin.title.clone()).filter(|title| !title.is_empty()),
        test: own_fix.and_then(|origin| origin.tests.first().cloned()),
        function: chosen.function.clone(),
        suspects: chosen.suspects.clone(),
        places: None,
        evidence: hits.iter().take(MAX_EVIDENCE).map(|hit| evidence(corpus, hit)).collect(),
        references,
    }
}

fn definition(chosen: &Chosen<'_>, name: &str, references: &[String]) -> String {
    let Chosen { wording, making, finding, .. } = chosen;
    let (doc, ask) = (quote::string(&wording.doc), quote::string(&wording.ask));
    let mined =
        if chosen.level == Level::Specific { format!(", {MINED_TAG}") } else { String::new() };
    let mut text = format!(
        "operator {name} {{\ndoc {doc}\nask {ask}\ntags {}{mined}\nweight {}\n",
        wording.tag, chosen.weight
    );
    chosen.place.iter().for_each(|place| _ = writeln!(text, "in {place}"));
    let cited: Vec<_> =
        references.iter().take(MAX_CITED).map(|citation| quote::string(citation)).collect();
    _ = writeln!(text, "support {}\nseen {}", references.len(), cited.join(", "));
    let all = std::iter::once(making).chain(finding);
    all.clone().for_each(|written| _ = writeln!(text, "{}", written.rule));
    all.for_each(|written| _ = writeln!(text, "example {}", written.example));
    text + "}\n"
}

fn evidence(corpus: &Corpus, hit: &Hit<'_>) -> Evidence {
    let ChangedUnit { origin, path, buggy, fixed, .. } = hit.unit;
    Evidence::new(&corpus.origins[*origin], path, buggy.text(), fixed.text(), hit.lines)
}

fn sides(definition: &str) -> String {
    let file = mbhmpi_grammar::parse(definition);
    let rewrite = &file.operators[0].rewrites[0];
    plain_rewrite([&rewrite.pattern.code, &rewrite.replacement.code])
}
