//! An operator's fields.

use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_python::Keyword;
use mbhmpi_runtime::program::{Example, Operator, Paths, Reporting};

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
        reporting: reporting(operator, reporter),
    }
}

fn reporting(operator: &syntax::Operator, reporter: &mut Reporter) -> Reporting {
    let syntax::Operator { message, severity, link, paths, .. } = operator;
    let text = |word: &Word| word.text.clone();
    for path in paths {
        if let Err(cause) = Paths::new(std::slice::from_ref(&path.text)) {
            reporter.error(&path.span, format!("invalid path: {cause}"), None);
        }
    }
    // Reports make a link of it, which must not run a script.
    let is_web =
        |link: &Word| ["https://", "http://"].iter().any(|start| link.text.starts_with(start));
    if let Some(link) =
        link.as_ref().filter(|link| !is_web(link) || link.text.contains(char::is_whitespace))
    {
        reporter.error(
            &link.span,
            "a link begins with https:// or http://, and has no space",
            None,
        );
    }
    let first = message.iter().chain(severity).chain(paths).next();
    if let Some(idle) = first.filter(|_| operator.fixes.is_empty() && operator.finds.is_empty()) {
        let help = "to choose the files that are mutated, see `paths` in the project's settings"
            .to_owned();
        reporter.warning(
            &idle.span,
            "this is for `scan`, but the operator has no `fix` or `find`",
            help,
        );
    }
    Reporting {
        message: message.as_ref().map(text),
        severity: severity
            .as_ref()
            .and_then(|word| reporter.word(word, "severity"))
            .unwrap_or_default(),
        link: link.as_ref().map(text),
        paths: paths.iter().map(text).collect(),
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
