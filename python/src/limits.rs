//! How large and how deep Python source may be.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

/// The largest source file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The deepest tree. Each link of a chain of `+` is one level; a chain of `elif` is flat.
pub(crate) const MAX_DEPTH: usize = 20_000;

/// The stack that a thread needs to work on any source within the limits. Only the pages that
/// deep code touches are ever backed by memory.
pub const STACK_BYTES: usize = 160 << 20;

/// The parser has no limit of its own, and each operator, keyword or opening bracket may take it
/// one level deeper, for up to 2.5 kB of stack. [`STACK_BYTES`] holds this many levels.
const SAFE_TOKENS: usize = 50_000;

/// Where `text` may nest more deeply than the parser can follow.
pub(crate) fn first_unsafe_depth(text: &str) -> Option<usize> {
    if text.len() <= SAFE_TOKENS || most_tokens(text) <= SAFE_TOKENS || !may_nest_too_deeply(text) {
        return None;
    }
    // The lexer tells no offsets, so look for the shortest prefix that shows the fault.
    let (mut safe, mut deep) = (0, text.len());
    while deep - safe > 64 {
        let middle = text.floor_char_boundary(safe.midpoint(deep));
        *(if may_nest_too_deeply(&text[..middle]) { &mut deep } else { &mut safe }) = middle;
    }
    Some(safe)
}

/// A bound on the tokens that can nest, which is far cheaper than lexing. Each is punctuation, or a
/// keyword and so ends a run of lowercase letters.
fn most_tokens(text: &str) -> usize {
    let may_end_token = |(byte, next): (&u8, &u8)| {
        u8::from(
            byte.is_ascii_punctuation() | byte.is_ascii_lowercase() & !next.is_ascii_lowercase(),
        )
    };
    // Sums that fit in a byte are compiled to vector instructions.
    let chunks = text.as_bytes().chunks(128).zip(text.as_bytes()[1..].chunks(128));
    let count = |(bytes, next): (&[u8], &[u8])| {
        bytes.iter().zip(next).map(may_end_token).fold(0, u8::wrapping_add)
    };
    chunks.map(count).map(usize::from).sum()
}

/// Counts the tokens that can nest in the expressions that are open at each point. A comma or a
/// closing bracket ends an expression.
fn may_nest_too_deeply(text: &str) -> bool {
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut open_tokens, mut open_lambdas) = (0, 0_usize);
    let mut at_brackets = Vec::new();
    while open_tokens <= SAFE_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Name
            | TokenKind::Int
            | TokenKind::Float
            | TokenKind::String
            | TokenKind::Comment
            | TokenKind::NonLogicalNewline => continue,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                at_brackets.push(open_tokens + 1)
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                open_tokens = at_brackets.pop().unwrap_or(0);
                continue;
            }
            TokenKind::Lambda => open_lambdas += 1,
            TokenKind::Comma if open_lambdas > 0 => continue,
            TokenKind::Colon => open_lambdas = open_lambdas.saturating_sub(1),
            TokenKind::Comma | TokenKind::Newline | TokenKind::Semi if open_lambdas == 0 => {
                open_tokens = at_brackets.last().copied().unwrap_or(0);
            }
            _ => {}
        }
        open_tokens += 1;
    }
    true
}
