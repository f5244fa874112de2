//! Runs the parser, and turns its complaints into ours.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, PythonVersion};
use ruff_python_parser::{Mode, ParseError, ParseErrorType, ParseOptions, Parsed};

use crate::Tree;
use crate::limits::{MAX_DEPTH, MAX_SOURCE_BYTES, first_unsafe_depth};
use crate::lower::Builder;

/// The parser's tree is many times the size of its text. A module is parsed in pieces of about
/// this many bytes, so that the tree of each stays in the processor's cache until it is lowered.
const PIECE_BYTES: usize = 2 << 10;

/// Why some text is not Python that CPython would compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    /// A byte offset into the text.
    pub offset: usize,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, offset: usize) -> Self {
        Self { message: message.into(), offset }
    }

    pub(crate) fn too_large() -> Self {
        Self::new(
            format!("the source is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20),
            0,
        )
    }

    fn too_deep(offset: usize) -> Self {
        Self::new(
            format!("the code is nested more deeply than the limit of {MAX_DEPTH} levels"),
            offset,
        )
    }
}

impl Tree {
    /// Parses Python 3.8 to 3.14. Deep code needs a stack of [`crate::STACK_BYTES`].
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        parse(text, |_| false).map(|(tree, _)| tree)
    }
}

/// Parses, and counts the uses of syntax that Python 3.8 lacks.
pub(crate) fn parse_counting_new_syntax(text: &str) -> Result<(Tree, usize), SyntaxError> {
    parse(text, |_| false)
}

/// Parses a rule's code, where a run may follow a keyword argument or a default.
pub(crate) fn parse_with_holes(text: &str) -> Result<(Tree, usize), SyntaxError> {
    use ParseErrorType::*;
    parse(text, |error| {
        matches!(
            error,
            PositionalAfterKeywordArgument
                | PositionalAfterKeywordUnpacking
                | NonDefaultParamAfterDefaultParam
                | DuplicateKeywordArgumentError(_)
        )
    })
}

fn parse(
    text: &str,
    is_allowed: impl Fn(&ParseErrorType) -> bool,
) -> Result<(Tree, usize), SyntaxError> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(SyntaxError::too_large());
    }
    if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        return Err(SyntaxError::new("Python source cannot hold a NUL byte", offset));
    }
    if let Some(offset) = first_unsafe_depth(text) {
        return Err(SyntaxError::too_deep(offset));
    }
    let (mut builder, mut new_syntax, mut start) = (Builder::new(text), 0, 0);
    let mut end = end_of_piece(text, start);
    while start < text.len() {
        let piece = &text[start..end];
        let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY38);
        let parsed = ruff_python_parser::parse_unchecked(piece, options)
            .try_into_module()
            .expect("a module was asked for");
        match parsed.errors().iter().find(|error| !is_allowed(&error.error)) {
            // The piece may end inside a string, or after a decorator.
            Some(_) if end < text.len() => end = text.len(),
            Some(error) => {
                let SyntaxError { message, offset } = describe(error, &parsed, piece);
                return Err(SyntaxError::new(message, start + offset));
            }
            None => {
                builder.add(start..end, &parsed.syntax().body);
                new_syntax += parsed.unsupported_syntax_errors().len();
                (start, end) = (end, end_of_piece(text, end));
            }
        }
    }
    Ok((builder.finish().map_err(SyntaxError::too_deep)?, new_syntax))
}

/// The next line that looks like the start of a top-level definition. A definition continues no
/// statement, so it is one if the text before it parses.
fn end_of_piece(text: &str, start: usize) -> usize {
    let from = start + PIECE_BYTES;
    let Some(rest) = text.as_bytes().get(from..) else { return text.len() };
    let mut after_blank_lines = memchr::memmem::find_iter(rest, "\n\n\n").map(|at| from + at + 3);
    let starts_definition = |at: &usize| {
        ["def ", "async def ", "class ", "@"].iter().any(|word| text[*at..].starts_with(word))
    };
    after_blank_lines.find(starts_definition).unwrap_or(text.len())
}

fn describe(error: &ParseError, parsed: &Parsed<ModModule>, text: &str) -> SyntaxError {
    let offset = text.floor_char_boundary(error.location.start().to_usize());
    // The parser notices a bracket that was left open only lines later, far from the mistake.
    let mut open = Vec::new();
    for token in parsed.tokens().iter() {
        match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                open.push(token.as_tuple().1.start().to_usize())
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => _ = open.pop(),
            _ => {}
        }
    }
    let is_in_string = matches!(&error.error, ParseErrorType::Lexical(cause) if cause.to_string().contains("string"));
    match open.into_iter().rfind(|&bracket| bracket < offset && !is_in_string) {
        Some(bracket) => SyntaxError::new(
            format!("this `{}` is never closed", &text[bracket..=bracket]),
            bracket,
        ),
        None => SyntaxError::new(error.error.to_string(), offset),
    }
}
