//! Which kind of word belongs at a place, told from the tokens before it.

use mbhmpi_grammar::syntax::SEPARATOR;
use mbhmpi_grammar::{Span, tokens};
use mbhmpi_runtime::program::Surrounding;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    /// Inside a comment or a string, or a name that the author makes up.
    Free,
    Item,
    Pack,
    /// The name after `operator` or `set`.
    Definition,
    Field,
    /// A field of the `pack` item.
    About,
    Place,
    Severity,
    Tag,
    Hole,
    Subject,
    Verb,
    Class,
    /// What follows `inside`.
    Around,
    Pool,
    Clause,
    Keyword,
    Member,
    Label,
}

pub(crate) struct Context<'a> {
    pub(crate) slot: Slot,
    /// The word at the cursor, perhaps empty.
    pub(crate) word: Span,
    /// The tokens from the start of the item up to that word.
    pub(crate) before: Vec<(&'a str, Span)>,
}

impl<'a> Context<'a> {
    pub(crate) fn at(text: &'a str, cursor: usize) -> Self {
        let word = word_at(text, cursor);
        let mut item = Item::default();
        let mut slot = None;
        for span in tokens(text).take_while(|token| token.start < word.start) {
            let token = &text[span.clone()];
            let is_comment = token.starts_with('#');
            let holds_cursor = word.start < span.end + usize::from(is_comment);
            if holds_cursor && token.starts_with(['#', '"', '/', '`']) {
                let is_hole = token.starts_with('`') && text[word.clone()].starts_with('$');
                if token.starts_with('"') && item.last(0) == "use" {
                    return Self { slot: Slot::Pack, word: span, before: item.tokens };
                }
                slot = Some(if is_hole { Slot::Hole } else { Slot::Free });
            }
            if !is_comment && token != "\u{feff}" {
                item.push(token, span);
            }
        }
        let word = match item.tokens.as_slice() {
            [("use", _), ("std", prefix), (":", _)] => prefix.start..word.end,
            [("use", _)] if text[word.end..].starts_with(':') => {
                word.start..word_at(text, word.end + 1).end
            }
            _ => word,
        };
        Self { slot: slot.unwrap_or_else(|| item.next_slot()), word, before: item.tokens }
    }
}

fn word_at(text: &str, cursor: usize) -> Span {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let around = |in_word: &dyn Fn(char) -> bool| {
        text[..cursor].trim_end_matches(in_word).len()
            ..text.len() - text[cursor..].trim_start_matches(in_word).len()
    };
    let name = around(&in_name);
    if text[name.clone()].starts_with('$') {
        return name;
    }
    let tag = around(&|c| in_name(c) || c == '-');
    if text[..tag.start].ends_with("tag:") {
        return tag;
    }
    // The dots of `...for` are no part of the keyword.
    let dotted = around(&|c| in_name(c) || c == '.');
    let mut start = dotted.end - text[dotted.clone()].trim_start_matches('.').len();
    while let Some(before) = text[..start].strip_suffix(SEPARATOR) {
        start = before.trim_end_matches(in_name).len();
    }
    start..dotted.end
}

/// The top-level item that is being read.
#[derive(Default)]
struct Item<'a> {
    tokens: Vec<(&'a str, Span)>,
    depth: usize,
}

impl<'a> Item<'a> {
    fn push(&mut self, token: &'a str, span: Span) {
        let begins_item = matches!(token, "operator" | "rule" | "set" | "use" | "version")
            || matches!(token, "pack" | "condition" | "weight" | "scale" | "apply");
        if begins_item && self.next_slot() == Slot::Item {
            self.tokens.clear();
        }
        match token {
            "{" => self.depth += 1,
            "}" => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.tokens.push((token, span));
    }

    /// The token `back` places before the last.
    fn last(&self, back: usize) -> &'a str {
        self.tokens.iter().rev().nth(back).map_or("", |(token, _)| token)
    }

    /// The word before the list that the last token, a separator, continues.
    fn head_of_list(&self) -> &'a str {
        let every_other = self.tokens.iter().rev().step_by(2).map(|(token, _)| *token);
        every_other.into_iter().find(|token| *token != self.last(0)).unwrap_or("")
    }

    fn next_slot(&self) -> Slot {
        let first = self.tokens.first().map_or("", |(token, _)| token);
        match (first, self.tokens.len(), self.last(0)) {
            ("use", 1, _) | ("use", _, ":") => Slot::Pack,
            ("operator" | "set", 1, _) => Slot::Definition,
            ("rule" | "pack" | "condition", 1, _) | ("use", _, "as") => Slot::Free,
            (_, _, ":") if self.last(1) == "tag" => Slot::Tag,
            ("set", _, "=" | "|" | "&" | "-" | "(") => Slot::Member,
            ("operator", ..) if self.depth > 0 => self.in_operator(),
            ("pack", ..) if self.depth > 0 => Slot::About,
            ("condition", ..) if self.tokens.iter().all(|(token, _)| *token != "=") => Slot::Free,
            ("condition", ..) => self.in_condition().unwrap_or(Slot::Item),
            ("apply" | "scale", ..) if self.has_begun_condition() => {
                self.in_condition().unwrap_or(Slot::Item)
            }
            ("apply", 1, _) | ("apply" | "weight" | "scale", _, "for" | "|" | "&" | "-" | "(") => {
                Slot::Member
            }
            ("rule", ..) if self.depth > 0 => self.in_rule(),
            _ => Slot::Item,
        }
    }

    /// Whether the last `apply`, or else the item, has come to its `where` or `when`.
    fn has_begun_condition(&self) -> bool {
        let mut clause = self.tokens.iter().rev().take_while(|(token, _)| *token != "apply");
        clause.any(|(token, _)| matches!(*token, "where" | "when"))
    }

    /// `None` where a condition may be at its end.
    fn in_condition(&self) -> Option<Slot> {
        let begins_test =
            |token| matches!(token, "where" | "when" | "and" | "or" | "not" | "(" | "=");
        let is_subject = |back: usize| {
            let token = self.last(back);
            let is_word = token.parse::<Surrounding>().is_ok();
            // The `==` of a test is two tokens, and what follows it is no new subject.
            (token.starts_with(['$', '"']) || is_word)
                && begins_test(self.last(back + 1))
                && !matches!(self.last(back + 2), "=" | "!")
        };
        Some(match self.last(0) {
            "in" if is_subject(1) => Slot::Pool,
            "is" | "holds" | "from" => Slot::Class,
            "inside" => Slot::Around,
            "|" if matches!(self.head_of_list(), "is" | "holds" | "from") => Slot::Class,
            "|" if self.head_of_list() == "inside" => Slot::Around,
            "names" | "imported" | "defined" | "|" | "-" => Slot::Free,
            "," if self.last(1).starts_with('$') => Slot::Subject,
            token if begins_test(token) => Slot::Subject,
            _ if is_subject(0) => Slot::Verb,
            ")" => return None,
            _ if is_subject(1) => Slot::Subject,
            _ => return None,
        })
    }

    fn in_operator(&self) -> Slot {
        self.in_condition().unwrap_or(match self.last(0) {
            "in" if matches!(self.last(1), "also" | "every") => Slot::Free,
            "in" => Slot::Place,
            "severity" => Slot::Severity,
            "tags" => Slot::Tag,
            "," if self.last(1).starts_with('"') => Slot::Free,
            "," => Slot::Tag,
            _ => Slot::Field,
        })
    }

    fn in_rule(&self) -> Slot {
        let clause =
            self.tokens.iter().rev().find(|(token, _)| matches!(*token, "match" | "apply"));
        match (clause.map_or("", |(token, _)| token), self.last(0)) {
            ("apply", _) if self.has_begun_condition() => {
                self.in_condition().unwrap_or(Slot::Clause)
            }
            ("apply", "apply" | "|" | "&" | "-" | "(") => Slot::Member,
            ("apply", "at" | "outermost") => Slot::Label,
            ("match", "match" | "{" | "," | "(" | "|" | ":" | "!" | "...") => Slot::Keyword,
            _ => Slot::Clause,
        }
    }
}
