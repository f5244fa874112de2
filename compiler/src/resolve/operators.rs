//! An operator's fields.

use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_python::Keyword;
use mbhmpi_runtime::program::{Example, Operator};

use super::named_conditions::NamedConditions;
use super::reporter::Reporter;
use super::rewrites;
use super::symbols::DEPRECATED;

pub(super) fn resolve(
    operator: &syntax::Operator,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Operator {
    let text = |word: &Word| word.text.clone();
    let example = |example: &syntax::Example| Example {
        before: example.source.code.clone(),
        after: example.mutant.as_ref().map(|mutant| mutant.code.clone()),
    };
    let deprecated = operator.deprecated.as_ref().map(|_| DEPRECATED.to_owned());
    let support = operator.support.as_ref();
    Operator {
        name: text(&operator.name),
        keyword: keyword(&operator.name, reporter),
        doc: operator.doc.as_ref().map(text),
        ask: operator.ask.as_ref().map(text),
        tags: operator.tags.iter().map(text).chain(deprecated).collect(),
        weight: operator.weight.as_ref().map_or(1.0, |word| reporter.weight(word)),
        place: operator.place.as_ref().and_then(|word| reporter.word(word, "place")),
        support: support.and_then(|word| reporter.number(word, "a count", |_| true)),
        seen: operator.seen.iter().map(text).collect(),
        rewrites: rewrites::resolve(operator, named, reporter),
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
