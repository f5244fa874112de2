//! A syntax error, and the advice that every stage gives on a misspelt word.

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// "did you mean `x`?", if one of `known` is close enough to `word` to be what was meant.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LONGEST_TYPED_WORD: usize = 200;
    if word.len() > LONGEST_TYPED_WORD {
        return None;
    }
    let tolerance = (word.chars().count() / 3).max(1);
    let lowered = word.to_lowercase();
    known
        .into_iter()
        .filter(|name| *name != word && name.len().abs_diff(word.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&lowered, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, name)| format!("did you mean `{name}`?"))
}
