//! Runs an operator's examples: the operator alone, applied at every node, with results compared
//! by tree.

use crate::{Diagnostic, emit};
use mbhmpi_grammar::quote;
use mbhmpi_grammar::syntax::Example;
use mbhmpi_python::{Source, Tree};
use mbhmpi_runtime::program::{Operator, Pack, Program, Purpose, Rule};
use mbhmpi_runtime::{Matcher, Step};

use crate::check::defined::DefinedOperator;

/// An example with a `return`, an `await` or a `break` needs something around it to compile. It
/// gets the first of these in which both of its sides do.
const SURROUNDINGS: [&[&str]; 5] =
    [&[], &["while _:"], &["def _():"], &["def _():", "while _:"], &["async def _():", "while _:"]];
const INDENT: &str = "    ";
const MUTANTS_SHOWN: usize = 3;

pub(crate) fn run(defined: &DefinedOperator) -> Vec<Diagnostic> {
    let syntax = defined.syntax;
    let mut diagnostics = Vec::new();
    if syntax.examples.is_empty() && !syntax.rewrites.is_empty() {
        let help = "show what it does: example `before` => `after`".to_owned();
        diagnostics.push(defined.warning("has no example").help(help));
    }
    if syntax.fix_examples.is_empty() && !syntax.fixes.is_empty() {
        let help = "show what it finds: example fix `wrong` => `right`".to_owned();
        diagnostics.push(defined.warning("has no example of its fix").help(help));
    }
    if syntax.find_examples.is_empty() && !syntax.finds.is_empty() {
        let help = "show what it finds: example find `wrong`".to_owned();
        diagnostics.push(defined.warning("has no example of its find").help(help));
    }
    if !syntax.find_examples.is_empty() {
        let matcher = Matcher::for_fixes(vec![emit(applied_everywhere(defined.operator))]);
        let judge = |(example, is_found): &(Example, bool)| {
            judge_find(example, *is_found, &matcher, defined)
        };
        diagnostics.extend(syntax.find_examples.iter().map(judge).filter_map(Result::err));
    }
    let mut try_all = |examples: &[Example], matcher: fn(Vec<Program>) -> Matcher, noun| {
        if !examples.is_empty() {
            let matcher = matcher(vec![emit(applied_everywhere(defined.operator))]);
            diagnostics.extend(
                examples.iter().filter_map(|example| judge(example, &matcher, noun, defined).err()),
            );
        }
    };
    try_all(&syntax.examples, Matcher::new, "mutant");
    try_all(&syntax.fix_examples, Matcher::for_fixes, "fix");
    diagnostics
}

fn applied_everywhere(operator: &Operator) -> Pack {
    Pack { operators: vec![operator.clone()], rules: vec![Rule::everywhere("example", vec![0])] }
}

/// Holds the matcher to one example. An error calls what the matcher gives a `noun`.
fn judge(
    example: &Example,
    matcher: &Matcher,
    noun: &str,
    defined: &DefinedOperator,
) -> Result<(), Diagnostic> {
    let Staged { source, start, expected } = stage(example, defined)?;
    let mut mutants = matcher.mutants("example.py", &source, None).mutants;
    mutants.retain(|mutant| source.tree().node(mutant.node).range().start >= start);
    let message = match expected {
        None if mutants.is_empty() => return Ok(()),
        Some(tree) if mutants.iter().any(|mutant| mutant.result == tree) => return Ok(()),
        None => {
            format!("`{}` gives a {noun} where this example says `none`", defined.operator.name)
        }
        Some(_) => format!("`{}` does not give this example's {noun}", defined.operator.name),
    };
    let shown = mutants.iter().take(MUTANTS_SHOWN).map(|mutant| {
        let mut text = source.text().to_owned();
        text.replace_range(mutant.mutation.range.clone(), &mutant.mutation.replacement);
        quote::fragment(text.get(start..).unwrap_or_default())
    });
    let help = match (mutants.len(), shown.collect::<Vec<_>>().join(", ")) {
        (0, _) => format!("it gives none: {}", why_none(defined.operator, matcher, &source)),
        (..=MUTANTS_SHOWN, shown) => format!("it gives {shown}"),
        (count, shown) => format!("it gives {shown} and {} more", count - MUTANTS_SHOWN),
    };
    Err(defined.document.at(&example.span).error(message).help(help))
}

/// Holds an operator's `find`s to one example, which they should find or not.
fn judge_find(
    example: &Example,
    is_found: bool,
    matcher: &Matcher,
    defined: &DefinedOperator,
) -> Result<(), Diagnostic> {
    let Staged { source, start, .. } = stage(example, defined)?;
    let (operator, mut first) = (defined.operator, None);
    matcher.matches(source.tree(), |found| {
        let (node, purpose) = (found.site.first(), operator.rewrites[found.origin.rewrite].purpose);
        if purpose == Purpose::Find && found.weight > 0.0 && node.range().start >= start {
            first.get_or_insert(node.text().to_owned());
        }
    });
    let (message, help) = match first {
        None if is_found => ("finds nothing in this example", why_none(operator, matcher, &source)),
        Some(code) if !is_found => (
            "has a finding where this example says `none`",
            format!("it finds {}", quote::fragment(&code)),
        ),
        _ => return Ok(()),
    };
    Err(defined
        .document
        .at(&example.span)
        .error(format!("`{}` {message}", operator.name))
        .help(help))
}

/// The step at which the operator failed, as `explain` finds it.
fn why_none(operator: &Operator, matcher: &Matcher, source: &Source) -> String {
    let applications =
        matcher.explain(source, None).rules.into_iter().flat_map(|rule| rule.applications);
    match applications.flat_map(|application| application.operators).map(|(_, step)| step).max() {
        Some(Step::Keyword) if let Some(keyword) = operator.keyword => {
            format!("it fires only at `{keyword}`, which the example lacks")
        }
        Some(Step::Pattern(Some(reason))) => format!("it failed at the pattern: {reason}"),
        Some(Step::Place(reason)) => format!("it failed at the place: {reason}"),
        Some(Step::Condition(reason)) => format!("it failed at the condition: {reason}"),
        Some(Step::Replacement(reason)) => format!("it failed at the replacement: {reason}"),
        _ => "it failed at the pattern, as nothing in the example is like it".to_owned(),
    }
}

/// An example as a file that compiles.
struct Staged {
    source: Source,
    /// Where the example's own code begins.
    start: usize,
    /// The hash of the mutant's tree.
    expected: Option<u64>,
}

fn stage(example: &Example, defined: &DefinedOperator) -> Result<Staged, Diagnostic> {
    let sides = || std::iter::once(&example.source).chain(&example.mutant);
    let invalid = |span, cause: &str| {
        defined.document.at(&span).error(format!("this example is not valid Python: {cause}"))
    };
    for side in sides() {
        Tree::parse(&side.code)
            .map_err(|error| invalid(side.locate(error.offset..error.offset), &error.message))?;
    }
    let within = |surrounding: &[&str]| {
        let lines = surrounding.iter().enumerate().map(|(depth, line)| indented(line, depth));
        let opening: String = lines.collect();
        let mut compiled = sides().map(|side| {
            let code = if side.code.is_empty() { "pass" } else { &side.code };
            Source::from_text(opening.clone() + &indented(code, surrounding.len()))
                .map_err(|error| invalid(side.span.clone(), &error.message))
        });
        let source = compiled.next().expect("an example has a source")?;
        let expected = compiled.next().transpose()?.map(|mutant| mutant.tree().root().hash());
        Ok(Staged { source, start: opening.len(), expected })
    };
    let (last, others) = SURROUNDINGS.split_last().expect("there are surroundings");
    others.iter().find_map(|surrounding| within(surrounding).ok()).map_or_else(|| within(last), Ok)
}

fn indented(code: &str, depth: usize) -> String {
    code.lines().map(|line| format!("{}{line}\n", INDENT.repeat(depth))).collect()
}
