//! Damages real rule text at random, and runs every stage that reads rules on the result.
//!
//! Each run has its own seed, so a failure names the run that repeats it. `MBHMPI_FUZZ_RUNS` raises
//! the count.

use std::panic::catch_unwind;

use fastrand::Rng;
use mbhmpi_compiler::{Analysis, Document, emit};
use mbhmpi_grammar::{format, parse, tokens};
use mbhmpi_runtime::program::Program;

const SPLINTERS: &[&str] = &[
    "`", "``", "```", "\"", "\\", "/", "#", "{", "}", "(", ")", "[", "]", "$", "$$", "${", "$_",
    "$$_", "$x", "$$a", "=>", "|", "&", "-", "!", "...", ":", ",", ";", "*", "@", "=", ".", "'",
    "f'{", "\n", "\r", "\t", "\n    ", "\0", "\u{feff}", "é", "🐍", "\u{85}", "1e999", "-0", "not",
    "or", "in", "else:", "case", "async", "lambda", "version", "tag:", "std:", "\\u{",
];

/// The items of the standard packs, at most so many of each that a large one does not drown the rest.
fn corpus() -> Vec<&'static str> {
    let items = |text: &'static str| {
        let file = parse(text);
        let operators = file.operators.into_iter().map(|operator| operator.span).take(50);
        let others = file
            .sets
            .into_iter()
            .map(|set| set.span)
            .chain(file.rules.into_iter().map(|rule| rule.span));
        operators.chain(others).map(move |span| &text[span]).filter(|item| item.len() < 2_000)
    };
    mbhmpi_rules::names().into_iter().filter_map(mbhmpi_rules::text).flat_map(items).collect()
}

fn damaged(corpus: &[&str], rng: &mut Rng) -> String {
    let mut text = rng.choice(corpus).unwrap().to_string();
    text += "\nrule all { match k: _ { !try } apply any.* | for.* | if.* | with.* at k }";
    for _ in 0..rng.usize(1..4) {
        let donor = *rng.choice(corpus).unwrap();
        let token_of = |text: &str, rng: &mut Rng| rng.choice(tokens(text).collect::<Vec<_>>());
        let fragment_of = |text: &str, rng: &mut Rng| {
            rng.choice(
                tokens(text)
                    .filter(|token| text[token.clone()].starts_with('`'))
                    .collect::<Vec<_>>(),
            )
        };
        let (place, graft) = match rng.u8(..6) {
            0 => (token_of(&text, rng), token_of(donor, rng).map(|token| &donor[token])),
            1 => (fragment_of(&text, rng), fragment_of(donor, rng).map(|token| &donor[token])),
            kind => {
                let within = fragment_of(&text, rng).filter(|_| kind > 2).unwrap_or(0..text.len());
                let start = text.floor_char_boundary(rng.usize(within));
                let end = text.floor_char_boundary(start + rng.usize(..4));
                (Some(start..end), rng.choice(SPLINTERS).copied().filter(|_| kind < 5))
            }
        };
        text.replace_range(place.unwrap_or(0..0), graft.unwrap_or(""));
    }
    text
}

/// Returns whether the text compiled.
fn run_every_stage(text: &str) -> bool {
    let formatted = format(text).ok();
    formatted
        .iter()
        .for_each(|once| assert_eq!(&format(once).unwrap(), once, "formatting is unstable"));
    let analyse = |text: &str| Analysis::of(Document::new("fuzz.mbr", text));
    let analysis = analyse(text);
    let is_valid = analysis.errors().is_empty();
    let findings = if is_valid {
        mbhmpi_compiler::check::check(&analysis).diagnostics
    } else {
        analysis.errors().to_vec()
    };
    for finding in findings {
        let location = &finding.location;
        assert!(location.document.text().get(location.span.clone()).is_some(), "{finding}");
        assert!(!finding.to_string().is_empty());
    }
    if let Ok(pack) = analysis.into_pack() {
        assert_eq!(analyse(&formatted.unwrap()).pack(), &pack, "formatting changed the meaning");
        let bytes = emit(pack).to_bytes();
        assert_eq!(Program::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    }
    is_valid
}

#[test]
fn damaged_rules_are_refused_or_work() {
    let runs = std::env::var("MBHMPI_FUZZ_RUNS").map_or(600, |runs| runs.parse().unwrap());
    let corpus = corpus();
    let (mut compiled, mut failures) = (0, Vec::new());
    for seed in 0..runs {
        let text = damaged(&corpus, &mut Rng::with_seed(seed));
        match catch_unwind(|| run_every_stage(&text)) {
            Ok(is_valid) => compiled += u64::from(is_valid),
            Err(_) => failures.push(format!("run {seed}: {text:?}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compiled > runs / 20, "only {compiled} runs got past the compiler");
}
