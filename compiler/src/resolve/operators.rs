//! An operator's fields and rewrites.

use mbhmpi_bytecode::{Example, Operator, Rewrite, Scale};
use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_python::{Keyword, Pattern, Replacement};

use super::Reporter;
use super::conditions::Holes;

pub(super) fn resolve(operator: &syntax::Operator, reporter: &mut Reporter) -> Operator {
    let text = |word: &Word| word.text.clone();
    let example = |example: &syntax::Example| Example {
        before: example.source.code.clone(),
        after: example.mutant.as_ref().map(|mutant| mutant.code.clone()),
    };
    let support = operator.support.as_ref();
    Operator {
        name: text(&operator.name),
        keyword: keyword(&operator.name, reporter),
        doc: operator.doc.as_ref().map(text),
        ask: operator.ask.as_ref().map(text),
        tags: operator.tags.iter().map(text).collect(),
        weight: operator.weight.as_ref().map_or(1.0, |word| weight(word, reporter)),
        place: operator.place.as_ref().and_then(|word| reporter.word(word, "place")),
        support: support.and_then(|word| reporter.number(word, "a count", |_| true)),
        seen: operator.seen.iter().map(text).collect(),
        rewrites: operator.rewrites.iter().filter_map(|it| rewrite(it, reporter)).collect(),
        examples: operator.examples.iter().map(example).collect(),
    }
}

fn keyword(name: &Word, reporter: &mut Reporter) -> Option<Keyword> {
    let Some((prefix, _)) = name.text.split_once('.') else {
        let help = format!("write `for.{0}`, say, or `any.{0}` for all keywords", name.text);
        reporter.error(&name.span, "an operator's name begins with its keyword", help);
        return None;
    };
    let span = name.span.start..name.span.start + prefix.len();
    reporter.keyword(&Word { text: prefix.to_owned(), span }, "any")
}

fn weight(word: &Word, reporter: &mut Reporter) -> f64 {
    let is_weight = |weight: &f64| weight.is_finite() && weight.is_sign_positive();
    reporter.number(word, "a finite number, 0 or more", is_weight).unwrap_or(1.0)
}

fn rewrite(rewrite: &syntax::Rewrite, reporter: &mut Reporter) -> Option<Rewrite> {
    let pattern = reporter.python(&rewrite.pattern, &[], Pattern::parse)?;
    let mut holes = Holes::of(&pattern);
    let condition = rewrite.condition.as_ref().and_then(|it| holes.condition(it, reporter));
    reporter.python(&rewrite.replacement, holes.spellings(), |code| {
        Replacement::parse(code, &pattern, &holes.chosen())
    });
    let scale = |scale: &syntax::Scale| {
        let factor = weight(&scale.factor, reporter);
        Some(Scale { factor, when: holes.local_condition(&scale.condition, reporter)? })
    };
    Some(Rewrite {
        pattern: rewrite.pattern.code.clone(),
        replacement: rewrite.replacement.code.clone(),
        condition,
        scales: rewrite.scales.iter().filter_map(scale).collect(),
    })
}
