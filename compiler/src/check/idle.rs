//! Warnings of rewrites that cannot do what their author meant: the two sides are the same, or a
//! `...` stands for a run.

use mbhmpi_python::{Node, Pattern};

use crate::check::defined::DefinedOperator;
use crate::{Diagnostic, ellipsis_advice};

pub(crate) fn warnings(defined: &DefinedOperator) -> Vec<Diagnostic> {
    let DefinedOperator { syntax, document, .. } = defined;
    let rewrites = || syntax.rewrites.iter().chain(&syntax.fixes);
    let unchanging = rewrites().filter(|own| is_same(&own.pattern.code, &own.replacement.code));
    let unchanging = unchanging.map(|rewrite| {
        let warning = document
            .at(&rewrite.span)
            .warning("the two sides are the same code, so this never fires");
        warning.help(
            "to report code without changing it, write `find` with the pattern alone".to_owned(),
        )
    });
    // An example with a `...` shows that the author means Python's own.
    let examples = syntax.examples.iter().chain(&syntax.fix_examples);
    let mut examples = examples.chain(syntax.find_examples.iter().map(|(example, _)| example));
    let is_meant = examples.any(|example| example.source.code.contains("..."));
    let patterns =
        rewrites().map(|own| &own.pattern).chain(syntax.finds.iter().map(|own| &own.pattern));
    let wildcards = patterns.filter(|_| !is_meant).filter_map(|pattern| {
        let advice = ellipsis_advice(&pattern.code)?;
        Some(
            document
                .at(&pattern.span)
                .warning("this pattern has a `...`, and no example does")
                .help(advice),
        )
    });
    unchanging.chain(wildcards).collect()
}

fn is_same(pattern: &str, replacement: &str) -> bool {
    let hashes =
        |code| Some(Pattern::parse(code).ok()?.roots().map(Node::hash).collect::<Vec<_>>());
    // `plain` is no part of the tree, and a hole's name is disguised there.
    let words = |code: &str| code.replace(|c: char| !c.is_alphanumeric() && c != '$', "");
    words(pattern) == words(replacement)
        && hashes(pattern).is_some_and(|own| Some(own) == hashes(replacement))
}
