//! Gives the chosen operators their names, citations and text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use mbhmpi_grammar::quote;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::cluster::{self, Member};
use crate::corpus::Corpus;
use crate::library::{Evidence, Library, MinedOperator, MinedRule, MinedSource, formatted};
use crate::selection::Chosen;

/// How many fixes an operator's `seen` cites.
const MAX_CITED: usize = 6;
/// How many fixes are kept for review.
const MAX_EVIDENCE: usize = 5;
/// How many unchanged lines they show around the change.
const CONTEXT_LINES: usize = 3;

pub(crate) fn publish(corpus: &Corpus, families: Vec<Vec<Chosen<'_>>>, known: usize) -> Library {
    let mut library = Library { sources: sources(corpus), known, ..Library::default() };
    let (mut names, mut rules) = (FxHashSet::default(), BTreeSet::new());
    let is_sound: Vec<Vec<bool>> =
        families.par_iter().map(|family| family.iter().map(passes_its_example).collect()).collect();
    for (family, is_sound) in families.iter().zip(is_sound) {
        let mut general = None;
        for (chosen, _) in family.iter().zip(is_sound).filter(|&(_, is_sound)| is_sound) {
            let plain =
                format!("{}.{}", chosen.location.keyword(), identifier(&chosen.wording.name));
            let numbered = (2..).map(|number| format!("{plain}_{number}"));
            let name = std::iter::once(plain.clone())
                .chain(numbered)
                .find(|name| names.insert(name.clone()));
            let name = name.expect("the numbers never end");
            rules.insert(MinedRule {
                name: chosen.location.rule_name(),
                template: chosen.location.template(),
            });
            library.operators.push(operator(corpus, chosen, &name, general.clone()));
            general = general.or(chosen.is_general.then_some(name));
        }
    }
    library.rules = rules.into_iter().collect();
    library
}

fn identifier(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.into()
    } else {
        format!("use_{name}")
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
    let members = plainest_first(corpus, chosen.members);
    let references: Vec<_> = members
        .iter()
        .map(|member| corpus.origins[member.specimen.origin].citation.clone())
        .collect();
    MinedOperator {
        name: name.into(),
        keyword: chosen.location.keyword().into(),
        doc: format!("{}.", chosen.wording.doc),
        ask: chosen.wording.ask.clone(),
        support: cluster::support(chosen.members),
        weight: chosen.weight,
        parent,
        rule: chosen.location.rule_name(),
        text: formatted(&definition(chosen, name, &references)),
        evidence: members
            .iter()
            .take(MAX_EVIDENCE)
            .map(|member| evidence(corpus, member))
            .collect(),
        references,
    }
}

/// One edit of each fix. Small sure fixes lead, and among those pull requests, a project at a time.
fn plainest_first<'c>(corpus: &Corpus, members: &[Member<'c>]) -> Vec<Member<'c>> {
    let mut turns = BTreeMap::new();
    let mut ranked = Vec::new();
    for fix in members.chunk_by(|a, b| a.specimen.origin == b.specimen.origin).rev() {
        let credit = fix.iter().map(|member| member.sighting.credit).fold(0.0, f32::max);
        let origin = &corpus.origins[fix[0].specimen.origin];
        // The bits of a positive float sort as the float does.
        let merit = std::cmp::Reverse((credit.to_bits(), origin.is_pull_request));
        let turn: &mut usize = turns.entry((merit, &origin.repository)).or_default();
        *turn += 1;
        ranked.push((merit, *turn, fix[0]));
    }
    ranked.sort_by_key(|&(merit, turn, _)| (merit, turn));
    ranked.into_iter().map(|(.., member)| member).collect()
}

fn definition(chosen: &Chosen<'_>, name: &str, references: &[String]) -> String {
    let Chosen { wording, rewrite, example: [before, after], .. } = chosen;
    let (doc, ask) = (quote::string(&format!("{}.", wording.doc)), quote::string(&wording.ask));
    let mut text = format!(
        "operator {name} {{\ndoc {doc}\nask {ask}\ntags {}\nweight {}\n",
        wording.tag, chosen.weight
    );
    chosen.place.iter().for_each(|place| _ = writeln!(text, "in {place}"));
    if !references.is_empty() {
        let cited = Vec::from_iter(
            references.iter().take(MAX_CITED).map(|reference| quote::string(reference)),
        );
        _ = writeln!(text, "support {}\nseen {}", references.len(), cited.join(", "));
    }
    _ = writeln!(
        text,
        "{rewrite}\nexample {} => {}\n}}",
        quote::fragment(before),
        quote::fragment(after)
    );
    text
}

/// Whether the operator compiles, and makes the mutant that its example promises.
fn passes_its_example(chosen: &Chosen<'_>) -> bool {
    let name = format!("{}.trial", chosen.location.keyword());
    let text = format!(
        "{}rule trial {{ match {} apply {name} at k }}",
        definition(chosen, &name, &[]),
        chosen.location.template()
    );
    let [before, after] =
        chosen.example.clone().map(|code| mbhmpi_python::Source::decode(code.into_bytes()));
    let ok = match (mbhmpi_compiler::compile("trial.mbr", &text), before, after) {
        (Ok(program), Ok(before), Ok(after)) => {
            let listing = Matcher::new(vec![program]).mutants("", &before, None);
            listing.mutants.iter().any(|mutant| mutant.result == after.tree().root().hash())
        }
        (Err(e), ..) => {
            if crate::knob("WHY", 0.0) > 0.0 {
                eprintln!("{e}");
            }
            false
        }
        _ => false,
    };
    if !ok && crate::knob("WHY", 0.0) > 0.0 {
        eprintln!("UNSOUND {:?} {:?}", chosen.rewrite.lines().next(), chosen.example);
    }
    ok
}

fn evidence(corpus: &Corpus, member: &Member<'_>) -> Evidence {
    let (specimen, origin) = (member.specimen, &corpus.origins[member.specimen.origin]);
    let [buggy, fixed] = around_change(specimen.buggy.text(), specimen.fixed.text());
    let (citation, title, link) =
        (origin.citation.clone(), origin.title.clone(), origin.link.clone());
    Evidence { citation, title, link, path: specimen.path.clone(), buggy, fixed }
}

/// Both texts, from a little before the first line that differs to a little after the last.
pub(crate) fn around_change(buggy: &str, fixed: &str) -> [String; 2] {
    let [buggy, fixed] = [buggy, fixed].map(|text| Vec::from_iter(text.lines()));
    let start = buggy.iter().zip(&fixed).take_while(|(a, b)| a == b).count();
    let end = buggy[start..]
        .iter()
        .rev()
        .zip(fixed[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (start, end) = (start.saturating_sub(CONTEXT_LINES), end.saturating_sub(CONTEXT_LINES));
    [buggy, fixed].map(|lines| {
        lines[start..lines.len() - end].iter().flat_map(|&line| [line, "\n"]).collect()
    })
}
