//! One function for each thing that an editor asks. `None` is the protocol's "nothing here".

use std::sync::Arc;

use lsp_types as lsp;
use mbhmpi_compiler::{Diagnostic, Severity, Unit};
use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::Word;

use crate::lsp::context::{Context, Slot};
use crate::lsp::convert;
use crate::lsp::meanings::{Meaning, meanings, members};
use crate::lsp::workspace::Workspace;

pub(crate) fn diagnostics(workspace: &Workspace, uri: &lsp::Uri) -> Option<Vec<lsp::Diagnostic>> {
    let analysis = workspace.analyse(uri)?;
    let findings = match analysis.errors() {
        [] => mbhmpi_compiler::check::check(&analysis).diagnostics,
        errors => errors.to_vec(),
    };
    Some(findings.iter().map(|finding| diagnostic(workspace, analysis.root(), finding)).collect())
}

fn diagnostic(workspace: &Workspace, root: &Unit, finding: &Diagnostic) -> lsp::Diagnostic {
    let Diagnostic { location, message, .. } = finding;
    let (span, mut message, related) = if Arc::ptr_eq(&location.document, &root.document) {
        (location.span.clone(), message.clone(), finding.related.as_deref().cloned())
    } else {
        let related = Some((location.clone(), message.clone()));
        (use_that_leads_to(finding, root), format!("{location}: {message}"), related)
    };
    if let Some(help) = &finding.help {
        message += &format!("\n{help}");
    }
    let related = related.and_then(|(location, message)| {
        Some(vec![lsp::DiagnosticRelatedInformation {
            location: workspace.locate(&location)?,
            message,
        }])
    });
    lsp::Diagnostic {
        range: convert::range(&root.document, &span),
        severity: Some(match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
        }),
        source: Some("mbhmpi".to_owned()),
        message,
        related_information: related,
        ..Default::default()
    }
}

/// Where to show an error of another file: at its `use`, or at the first if it is further off.
fn use_that_leads_to(finding: &Diagnostic, root: &Unit) -> Span {
    let is_faulty = |used: &Option<_>| {
        used.as_ref().is_some_and(|document| Arc::ptr_eq(document, &finding.location.document))
    };
    let import = root.syntax.uses.get(root.used.iter().position(is_faulty).unwrap_or(0));
    import.map_or(0..0, |import| import.source.span.clone())
}

pub(crate) fn completion(
    workspace: &Workspace,
    parameters: lsp::CompletionParams,
) -> Option<lsp::CompletionResponse> {
    let at = parameters.text_document_position;
    let analysis = workspace.analyse(&at.text_document.uri)?;
    let document = &analysis.root().document;
    let cursor = convert::offset(document, at.position);
    let context = Context::at(document.text(), cursor);
    // Editors disagree on whether `.`, `:` and `$` are part of a word, so each item has its range.
    let range = convert::range(document, &(context.word.start.min(cursor)..cursor));
    let item = |meaning: Meaning| lsp::CompletionItem {
        text_edit: Some(lsp::TextEdit::new(range, meaning.word.clone()).into()),
        label: meaning.word,
        kind: Some(meaning.kind),
        documentation: markdown(meaning.explanation).map(lsp::Documentation::MarkupContent),
        ..Default::default()
    };
    Some(meanings(&context, &analysis).into_iter().map(item).collect::<Vec<_>>().into())
}

pub(crate) fn hover(workspace: &Workspace, parameters: lsp::HoverParams) -> Option<lsp::Hover> {
    let (meaning, range) = meaning_at(workspace, &parameters.text_document_position_params)?;
    let contents = lsp::HoverContents::Markup(markdown(meaning.explanation)?);
    Some(lsp::Hover { contents, range: Some(range) })
}

pub(crate) fn definition(
    workspace: &Workspace,
    parameters: lsp::GotoDefinitionParams,
) -> Option<lsp::GotoDefinitionResponse> {
    let (meaning, _) = meaning_at(workspace, &parameters.text_document_position_params)?;
    workspace.locate(&meaning.definition?).map(Into::into)
}

fn meaning_at(
    workspace: &Workspace,
    at: &lsp::TextDocumentPositionParams,
) -> Option<(Meaning, lsp::Range)> {
    let analysis = workspace.analyse(&at.text_document.uri)?;
    let document = &analysis.root().document;
    let context = Context::at(document.text(), convert::offset(document, at.position));
    let candidates = match context.slot {
        Slot::Definition => members(&analysis).collect(),
        _ => meanings(&context, &analysis),
    };
    let word = &document.text()[context.word.clone()];
    let meaning = candidates.into_iter().find(|meaning| meaning.word == word)?;
    Some((meaning, convert::range(document, &context.word)))
}

fn markdown(value: String) -> Option<lsp::MarkupContent> {
    (!value.is_empty()).then_some(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value })
}

pub(crate) fn symbols(
    workspace: &Workspace,
    parameters: lsp::DocumentSymbolParams,
) -> Option<lsp::DocumentSymbolResponse> {
    let document = workspace.document(&parameters.text_document.uri)?;
    let file = mbhmpi_grammar::parse(document.text());
    #[expect(deprecated, reason = "the protocol's type has a deprecated field and no default")]
    let symbol = |name: &Word, span: &Span, kind| lsp::DocumentSymbol {
        name: name.text.clone(),
        kind,
        range: convert::range(document, span),
        selection_range: convert::range(document, &name.span),
        detail: None,
        tags: None,
        deprecated: None,
        children: None,
    };
    let operators = file
        .operators
        .iter()
        .map(|operator| symbol(&operator.name, &operator.span, lsp::SymbolKind::FUNCTION));
    let sets = file.sets.iter().map(|set| symbol(&set.name, &set.span, lsp::SymbolKind::ENUM));
    let rules =
        file.rules.iter().map(|rule| symbol(&rule.name, &rule.span, lsp::SymbolKind::CLASS));
    let conditions = file
        .conditions
        .iter()
        .map(|condition| symbol(&condition.name, &condition.span, lsp::SymbolKind::METHOD));
    let about =
        file.about.iter().map(|about| symbol(&about.name, &about.span, lsp::SymbolKind::PACKAGE));
    let mut symbols: Vec<_> =
        operators.chain(sets).chain(rules).chain(conditions).chain(about).collect();
    symbols.sort_by_key(|symbol| symbol.range.start);
    Some(symbols.into())
}

pub(crate) fn formatting(
    workspace: &Workspace,
    parameters: lsp::DocumentFormattingParams,
) -> Option<Vec<lsp::TextEdit>> {
    let document = workspace.document(&parameters.text_document.uri)?;
    let formatted = mbhmpi_grammar::format(document.text()).ok()?;
    let whole = convert::range(document, &(0..document.text().len()));
    let edit = (formatted != document.text()).then(|| lsp::TextEdit::new(whole, formatted));
    Some(edit.into_iter().collect())
}
