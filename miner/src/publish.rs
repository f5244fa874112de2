//! Gives the chosen operators their names, citations and text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use mbhmpi_compiler::{Analysis, Document};
use mbhmpi_grammar::{Span, quote};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::cluster::{self, Member};
use crate::corpus::{Corpus, Specimen};
use crate::evidence::Evidence;
use crate::library::{Library, MinedOperator, MinedRule, MinedSource, formatted};
use crate::selection::Chosen;
use crate::writing::Wording;

/// How many fixes an operator's `seen` cites.
const MAX_CITED: usize = 6;
/// How many fixes are kept for review.
const MAX_EVIDENCE: usize = 5;

/// The library of those operators that `check` finds no fault with. What it refuses here is a
/// rewrite that only its own fix could use, or one that a heavier operator subsumes.
pub(crate) fn publish(corpus: &Corpus, mut chosen: Vec<Chosen<'_>>) -> Library {
    loop {
        let library = assemble(corpus, &chosen);
        let faulty = faulty_operators(&library.text());
        if !faulty.contains(&true) {
            return library;
        }
        chosen = chosen
            .into_iter()
            .zip(faulty)
            .filter(|&(_, is_faulty)| !is_faulty)
            .map(|(it, _)| it)
            .collect();
    }
}

/// For each operator in `text`, whether it draws an error or a warning.
fn faulty_operators(text: &str) -> Vec<bool> {
    let analysis = Analysis::of(Document::new("mined.mbr", text));
    let diagnostics = match analysis.errors() {
        [] => mbhmpi_checker::check(&analysis).diagnostics,
        errors => errors.to_vec(),
    };
    let is_faulty =
        |span: &Span| diagnostics.iter().any(|it| span.contains(&it.location.span.start));
    analysis.operators().map(|(_, operator)| is_faulty(&operator.span)).collect()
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
    let names: Vec<_> = chosen.iter().map(&mut unique_name).collect();
    let operators = chosen.par_iter().zip(&names).map(|(own, name)| {
        let general = chosen.iter().position(|other| other.is_general && other.shape == own.shape);
        let parent = general.filter(|_| !own.is_general).map(|general| names[general].clone());
        operator(corpus, own, name, parent)
    });
    let rule = |it: &Chosen<'_>| MinedRule {
        name: it.location.rule_name(),
        template: it.location.template(),
    };
    let rules = BTreeSet::from_iter(chosen.iter().map(rule)).into_iter().collect();
    Library { operators: operators.collect(), rules, known: 0, sources: sources(corpus) }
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
    let members =
        corpus.plainest_first(chosen.members, |it| (it.specimen.origin, it.sighting.credit));
    let references: Vec<_> = members
        .iter()
        .map(|member| corpus.origins[member.specimen.origin].citation.clone())
        .collect();
    let text = formatted(&definition(chosen, name, &references));
    MinedOperator {
        name: name.into(),
        keyword: chosen.location.keyword().into(),
        doc: chosen.wording.doc.clone(),
        ask: chosen.wording.ask.clone(),
        support: cluster::support(chosen.members),
        weight: chosen.weight,
        parent,
        rule: chosen.location.rule_name(),
        sides: sides(&text),
        text,
        specific: false,
        own_names: Vec::new(),
        places: None,
        evidence: members
            .iter()
            .take(MAX_EVIDENCE)
            .map(|member| evidence(corpus, member))
            .collect(),
        references,
    }
}

fn definition(chosen: &Chosen<'_>, name: &str, references: &[String]) -> String {
    let Chosen { wording, rewrite, example: [before, after], .. } = chosen;
    let (doc, ask) = (quote::string(&wording.doc), quote::string(&wording.ask));
    let mut text = format!(
        "operator {name} {{\ndoc {doc}\nask {ask}\ntags {}\nweight {}\n",
        wording.tag, chosen.weight
    );
    chosen.place.iter().for_each(|place| _ = writeln!(text, "in {place}"));
    let cited = Vec::from_iter(references.iter().take(MAX_CITED).map(|it| quote::string(it)));
    _ = writeln!(text, "support {}\nseen {}", references.len(), cited.join(", "));
    _ = writeln!(
        text,
        "{rewrite}\nexample {} => {}\n}}",
        quote::fragment(before),
        quote::fragment(after)
    );
    text
}

fn evidence(corpus: &Corpus, member: &Member<'_>) -> Evidence {
    let Specimen { origin, path, buggy, fixed, .. } = member.specimen;
    Evidence::new(
        &corpus.origins[*origin],
        path,
        buggy.text(),
        fixed.text(),
        &member.sighting.lines,
    )
}

fn sides(definition: &str) -> [String; 2] {
    let file = mbhmpi_grammar::parse(definition);
    let rewrite = &file.operators[0].rewrites[0];
    [&rewrite.pattern, &rewrite.replacement].map(|side| side.code.clone())
}
