//! The concrete tree, with every token: what pest gives, item by item, within the stated limits.

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::parser::{Parser, Rule};
use crate::{Span, SyntaxError, expected, tokens};

/// The highest `version` that a file may state. All up to it mean the same.
pub(crate) const VERSION: u32 = 2;
/// The size of the largest rule file.
pub const MAX_BYTES: usize = 16 << 20;
/// How deep braces and parentheses may nest outside backticks.
pub const MAX_NESTING: usize = 64;
/// Past this many errors, the file is something other than rules.
const MAX_ERRORS: usize = 100;

pub(crate) const BOM: &str = "\u{feff}";

/// A token, or a phrase from its first token to its last.
pub(crate) struct Node<'a> {
    pub(crate) rule: Rule,
    pub(crate) span: Span,
    pub(crate) text: &'a str,
    pub(crate) children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    fn new(pair: Pair<'a, Rule>, offset: usize, file: &'a str) -> Self {
        let (rule, matched) = (pair.as_rule(), pair.as_span());
        let children: Vec<_> =
            pair.into_inner().map(|pair| Self::new(pair, offset, file)).collect();
        // pest counts the blanks before an absent optional part as part of the phrase.
        let end = children.last().map_or(offset + matched.end(), |last| last.span.end);
        let span = offset + matched.start()..end;
        Self { rule, text: &file[span.clone()], span, children }
    }

    pub(crate) fn all(&self, rule: Rule) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.rule == rule)
    }

    pub(crate) fn child(&self, rule: Rule) -> Option<&Self> {
        self.all(rule).next()
    }

    pub(crate) fn last(&self) -> &Self {
        self.children.last().unwrap_or(self)
    }
}

/// An item that does not parse, or a whole file that is refused.
pub(crate) struct Failure {
    pub(crate) error: SyntaxError,
    /// The name that the item was about to define.
    pub(crate) name: Option<Span>,
}

/// The items of a file, in order. After an error, parsing goes on at the next item.
pub(crate) fn items(text: &str) -> impl Iterator<Item = Result<Node<'_>, Failure>> {
    let first = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let refusal = refusal(text, first).map(|error| Failure { error, name: None });
    let mut position = if refusal.is_some() { text.len() } else { first };
    let mut errors = 0;
    let parsed = std::iter::from_fn(move || {
        let start = code_tokens(text, position).next().filter(|_| errors < MAX_ERRORS)?.start;
        let item = item_at(text, start);
        position = match &item {
            Ok(node) => node.span.end,
            Err(failure) => next_item(text, start, failure.error.span.start),
        };
        errors += usize::from(item.is_err());
        Some(item)
    });
    refusal.map(Err).into_iter().chain(parsed)
}

fn item_at(text: &str, start: usize) -> Result<Node<'_>, Failure> {
    let failure = match Parser::parse(Rule::item, &text[start..]) {
        Ok(mut pairs) => {
            return Ok(Node::new(pairs.next().expect("an item is one phrase"), start, text));
        }
        Err(failure) => failure,
    };
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = failure.location;
    let error = match failure.variant {
        ErrorVariant::ParsingError { positives, .. } => {
            expected::error(text, start + offset, &positives)
        }
        ErrorVariant::CustomError { message } => SyntaxError::new(start..start, message),
    };
    Err(Failure { error, name: code_tokens(text, start).nth(1) })
}

/// The tokens from `start` on, without comments.
fn code_tokens(text: &str, start: usize) -> impl Iterator<Item = Span> + '_ {
    tokens(&text[start..])
        .map(move |token| start + token.start..start + token.end)
        .filter(|token| !text[token.clone()].starts_with('#'))
}

/// Where the item after the broken one at `start` begins.
fn next_item(text: &str, start: usize, error: usize) -> usize {
    let begins_item = |token: &Span| {
        let mut following = code_tokens(text, token.end).map(|token| &text[token]);
        match &text[token.clone()] {
            "operator" | "rule" | "pack" => following.nth(1) == Some("{"),
            "condition" => following.nth(1) == Some("("),
            "set" => following.nth(1) == Some("="),
            "use" => following.next().is_some_and(|next| next == "std" || next.starts_with('"')),
            _ => false,
        }
    };
    // An unfinished item may have swallowed the next one's first word as a name.
    let resume = code_tokens(text, start).take_while(|token| token.start < error).last();
    code_tokens(text, resume.map_or(start, |token| token.start))
        .find(|token| token.start > start && begins_item(token))
        .map_or(text.len(), |token| token.start)
}

/// Why the file is not to be parsed at all.
fn refusal(text: &str, start: usize) -> Option<SyntaxError> {
    if text.len() > MAX_BYTES {
        let message = format!("a rule file may hold at most {} MiB", MAX_BYTES >> 20);
        return Some(
            SyntaxError::new(0..0, message).help("split it, and join the parts with `use`"),
        );
    }
    newer_version(text, start).or_else(|| too_deep(text, start))
}

fn newer_version(text: &str, start: usize) -> Option<SyntaxError> {
    let mut words = code_tokens(text, start);
    let number =
        words.next().filter(|first| &text[first.clone()] == "version").and(words.next())?;
    let version =
        text[number.clone()].parse::<u64>().ok().filter(|version| *version > VERSION.into())?;
    let message = format!("this file is in version {version} of the rule language");
    let help = format!("this mbhmpi reads up to version {VERSION}: upgrade it to use the file");
    Some(SyntaxError::new(number, message).help(help))
}

fn too_deep(text: &str, start: usize) -> Option<SyntaxError> {
    let mut depth = 0_usize;
    let bracket = code_tokens(text, start).find(|token| {
        match &text[token.clone()] {
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })?;
    Some(SyntaxError::new(bracket, format!("brackets may nest at most {MAX_NESTING} deep")))
}
