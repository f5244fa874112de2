//! How large and how deep Python source may be.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

/// The largest source file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The deepest tree. Each link of a chain of `+` is one level; a chain of `elif` is flat.
pub(crate) const MAX_DEPTH: usize = 20_000;

/// The stack that a thread needs to work on any source within the limits. Only the pages that
/// deep code touches are ever backed by memory.
pub const STACK_BYTES: usize = 512 << 20;

/// The parser recurses at most once a token and has no limit of its own. [`STACK_BYTES`] holds
/// this many levels of it, so shorter text needs no look first.
const SAFE_TOKENS: usize = 100_000;

/// Where `text` may nest more deeply than the parser can follow.
pub(crate) fn first_unsafe_depth(text: &str) -> Option<usize> {
    if text.len() <= SAFE_TOKENS || !may_nest_too_deeply(text) {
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

/// Counts the tokens of the expressions that are open at each point: a comma or a closing bracket
/// ends one.
fn may_nest_too_deeply(text: &str) -> bool {
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut open_tokens, mut open_lambdas) = (0, 0_usize);
    let mut at_brackets = Vec::new();
    while open_tokens <= SAFE_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => continue,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                at_brackets.push(open_tokens + 1)
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                open_tokens = at_brackets.pop().unwrap_or(0)
            }
            TokenKind::Lambda => open_lambdas += 1,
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
