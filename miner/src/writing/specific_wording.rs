//! Says in words what a specific operator gets wrong, by the names that it spells.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, is_builtin_name};

use super::difference::Difference;
use super::hole_names::HoleNames;
use super::nouns::{indefinite, noun, short_slug};
use super::wording::{Wording, mistake, outline};
use crate::names::is_built_in_method;
use crate::rewrite::{Sides, SpecificRewrite};

/// Longer code is cut short in a sentence.
const MAX_QUOTED: usize = 72;

/// Two longer words do not fit in one name.
const MAX_NAMED_PAIR: usize = 28;

/// `own_names` lead in the name, as they tell a maintainer most.
pub(crate) fn specific_wording(rewrite: &SpecificRewrite, own_names: &[String]) -> Wording {
    let holes = HoleNames::of(&rewrite.patterns(), &rewrite.replacements());
    let teller = Teller { holes, own_names };
    let mut told: Vec<_> = rewrite.places.iter().map(|place| teller.tell(place)).collect();
    let is_named =
        |wording: &Wording| rewrite.names().any(|word| wording.name.contains(&short_slug(&[word])));
    let mut wording = told.remove(told.iter().position(is_named).unwrap_or(0));
    if let Some(next) = told.first() {
        let mut rest = next.doc.chars();
        let lowered: String =
            rest.next().into_iter().flat_map(char::to_lowercase).chain(rest).collect();
        let more = if told.len() > 1 { ", among other changes" } else { "" };
        wording.doc = format!("{}, and {lowered}{more}", wording.doc);
    }
    let spoken = |word: &&str| wording.name.contains(&short_slug(&[word]));
    let others = rewrite.names().filter(|word| !spoken(word));
    wording.longer_names =
        others.map(|word| format!("{}_{}", wording.name, short_slug(&[word]))).collect();
    wording.doc.push('.');
    wording
}

struct Teller<'a> {
    holes: HoleNames,
    own_names: &'a [String],
}

impl Teller<'_> {
    fn quoted(&self, code: &[Term]) -> String {
        let text = outline(code, &self.holes).replace('`', "'");
        match text.char_indices().nth(MAX_QUOTED) {
            Some((end, _)) => {
                format!(
                    "`{} …`",
                    text[..end].rsplit_once(' ').map_or(&text[..end], |parts| parts.0)
                )
            }
            None => format!("`{text}`"),
        }
    }

    /// The most telling word that `code` spells and `other` does not.
    fn word<'c>(&self, code: &'c [Term], other: &[Term]) -> Option<&'c str> {
        let is_word = |term: &&Term| match term.kind() {
            Some(Kind::Name) => term.is_telling(),
            Some(Kind::Str) => {
                term.label().len() < 24
                    && term.label().starts_with(char::is_alphabetic)
                    && !term.label().contains(' ')
            }
            _ => false,
        };
        let words = term::parts(code)
            .filter(is_word)
            .filter(|&term| term::parts(other).all(|other| bare(other) != bare(term)));
        let is_module = |word: &Term| {
            let receivers = term::parts(code)
                .filter(|term| term.kind() == Some(Kind::Attribute))
                .map(|term| &term.children()[0]);
            receivers.map(|term| term.children().last().unwrap_or(term)).any(|last| last == word)
        };
        let rank = |term: &&Term| {
            (
                is_built_in_method(term.label()),
                is_module(term),
                !self.own_names.iter().any(|own| own == term.label()),
                is_builtin_name(term.label()),
            )
        };
        words.min_by_key(rank).map(Term::label)
    }

    fn tell(&self, Sides { pattern, replacement }: &Sides) -> Wording {
        let difference = Difference::between(pattern, replacement);
        let Difference { holder, callee, lost, gained } = difference;
        let general = mistake(pattern, replacement, None, &difference);
        let (lost_word, gained_word) = (self.word(lost, gained), self.word(gained, lost));
        let subject =
            self.word(lost, &[]).or(callee).or(self.word(pattern, &[])).unwrap_or_default();
        let (word, missing) = (lost_word.unwrap_or(subject), self.quoted(lost));
        let said = |tag, name: &[&str], doc: String, ask: String| Wording {
            name: short_slug(name),
            longer_names: Vec::new(),
            doc,
            ask,
            tag,
        };
        let omission = |name: &[&str], doc, ask| said("omission", name, doc, ask);
        let is_checked = || format!("Is `{word}` checked wherever it must be?");
        let is_needed = || format!("Is `{word}` used wherever it is needed?");
        let is_inside = |term: &Term| term::parts(lost).any(|part| part == term);
        let is_unwrapped = lost.len() == 1 && !gained.is_empty() && gained.iter().all(is_inside);
        let block = if gained.iter().all(|term| term.hole().is_some()) {
            "a block".into()
        } else {
            self.quoted(gained)
        };
        let kind = lost.first().and_then(Term::kind);
        match (kind, gained, callee) {
            _ if word.is_empty() && gained_word.is_none() => {
                let doc = format!(
                    "Writes {} where {} is meant",
                    self.quoted(replacement),
                    self.quoted(pattern)
                );
                let is_plain = general.tag != "confusion";
                let name = if widens_try(lost, gained) { "widen try" } else { &general.name };
                said(general.tag, &[name], if is_plain { general.doc } else { doc }, general.ask)
            }
            _ if widens_try(lost, gained) => {
                let handler = &gained[0].children()[1..2];
                let caught = self
                    .word(handler[0].children().get(1..2).unwrap_or_default(), &[])
                    .unwrap_or(subject);
                let doc = format!(
                    "Puts too much inside the `try` for `{caught}`, which then hides other errors"
                );
                said(
                    "excess",
                    &["widen", caught, "try"],
                    doc,
                    format!("Can more than one call in a `try` raise `{caught}`?"),
                )
            }
            (Some(Kind::Keyword), [], Some(callee)) => {
                let keyword = lost[0].children()[0].label();
                let ask = format!("Does each call of `{callee}` pass `{keyword}` if it must?");
                omission(
                    &[callee, "without", keyword],
                    format!("Calls `{callee}` without {missing}"),
                    ask,
                )
            }
            (_, [], Some(callee)) if holder.is_some_and(|(kind, _)| kind == Kind::Arguments) => {
                omission(
                    &[callee, "without", lost_word.unwrap_or(&noun(&lost[0], holder))],
                    format!(
                        "Calls {} where {} is meant",
                        self.quoted(replacement),
                        self.quoted(pattern)
                    ),
                    format!("Does each call of `{callee}` pass all that it must?"),
                )
            }
            (Some(Kind::If | Kind::IfClause), [], _) => omission(
                &["drop", word, "check"],
                format!("Leaves out the case {missing}"),
                is_checked(),
            ),
            (Some(Kind::ExceptClause), [], _) => omission(
                &["drop", word, "handler"],
                format!("Leaves out the handler {missing}"),
                format!("Is `{word}` handled wherever it can be raised?"),
            ),
            (_, [], _) if holder.is_some_and(|(kind, _)| kind.holds_commas()) => omission(
                &["drop", word],
                format!("Leaves {missing} out of {}", self.quoted(pattern)),
                is_needed(),
            ),
            (_, [], _) => omission(&["drop", word], format!("Leaves out {missing}"), is_needed()),
            _ if lost.is_empty() => {
                let word = gained_word.unwrap_or(subject);
                let doc = format!(
                    "Adds {}, which does not belong with {}",
                    self.quoted(gained),
                    self.quoted(pattern)
                );
                said(
                    "excess",
                    &["stray", word],
                    doc,
                    format!("Does each `{word}` belong where it is?"),
                )
            }
            (Some(Kind::If), ..) if is_unwrapped => {
                let test = &lost[0].children()[0].children()[1..2];
                omission(
                    &["drop", word, "check"],
                    format!("Runs {block} without testing {}", self.quoted(test)),
                    is_checked(),
                )
            }
            (Some(Kind::BoolOp), ..) if is_unwrapped => {
                let operands = lost[0].children();
                let dropped = if term::parts(&operands[..1]).any(|term| *term == gained[0]) {
                    &operands[2..]
                } else {
                    &operands[..1]
                };
                let doc = format!(
                    "Leaves {} out of {}",
                    self.quoted(dropped),
                    indefinite(&format!("`{}`", operands[1].label()))
                );
                omission(&["drop", word, "check"], doc, is_checked())
            }
            (Some(Kind::Try), ..) if is_unwrapped => {
                let rest = &lost[0].children()[1..];
                let (word, ending) = (
                    self.word(&rest[..1], gained).unwrap_or(word),
                    if rest[0].kind() == Some(Kind::FinallyClause) { "finally" } else { "handler" },
                );
                omission(
                    &["drop", word, ending],
                    format!("Runs {block} without {}", self.quoted(rest)),
                    general.ask,
                )
            }
            (Some(Kind::With), ..) if is_unwrapped => {
                let doc = format!(
                    "Runs {block} outside `with {}",
                    &self.quoted(&lost[0].children()[1..2])[1..]
                );
                omission(&["drop", word], doc, is_needed())
            }
            (Some(Kind::Keyword), [_], Some(callee)) if is_unwrapped => {
                let keyword = lost[0].children()[0].label();
                let doc = format!("Passes `{keyword}` to `{callee}` by position");
                said("confusion", &[keyword, "by position"], doc, general.ask)
            }
            (Some(Kind::Return), [bare], _) if bare.children() == lost[0].children() => omission(
                &["discard", subject],
                format!("Does not return the value of {}", self.quoted(gained)),
                general.ask,
            ),
            _ if is_reordered(lost, gained) => {
                let (verb, phrase) = match holder {
                    Some((kind, _)) if !kind.holds_lines() => ("swap in", "Swaps two values"),
                    _ => ("misplace", "Misplaces code"),
                };
                let doc = format!(
                    "{phrase}: writes {} where {} is meant",
                    self.quoted(replacement),
                    self.quoted(pattern)
                );
                said(
                    "order",
                    &[verb, subject],
                    doc,
                    format!("Is the order right around `{subject}`?"),
                )
            }
            _ if gained.iter().all(|term| term.hole().is_some()) && lost.len() > 1 => omission(
                &["drop", word],
                format!("Leaves out all but the inner code of {missing}"),
                is_needed(),
            ),
            _ => {
                let is_short = self.quoted(pattern).len() < MAX_QUOTED
                    || lost[0].kind().is_none_or(|kind| kind.is_leaf());
                let (meant, written) =
                    if is_short { (&pattern[..], &replacement[..]) } else { (lost, gained) };
                let doc = format!(
                    "Writes {} where {} is meant",
                    self.quoted(written),
                    self.quoted(meant)
                );
                let ask =
                    format!("Is each use of `{}` exactly right?", gained_word.unwrap_or(word));
                match (gained_word, lost_word) {
                    (Some(gained), Some(lost)) if gained.len() + lost.len() > MAX_NAMED_PAIR => {
                        said("confusion", &["replace", lost], doc, ask)
                    }
                    (Some(gained), Some(lost)) => {
                        said("confusion", &[gained, "for", lost], doc, ask)
                    }
                    (None, Some(lost)) => omission(&["drop", lost], doc, is_needed()),
                    (Some(gained), None) => said("excess", &["stray", gained], doc, ask),
                    (None, None) if gained[0].hole().is_some() && lost[0].hole().is_some() => {
                        said("wrong_name", &["wrong variable", "in", subject], doc, ask)
                    }
                    (None, None)
                        if [lost, gained]
                            .iter()
                            .all(|pair| pair[0].kind().is_some_and(Kind::is_leaf)) =>
                    {
                        said("wrong_value", &[subject, &general.name], doc, ask)
                    }
                    (None, None) => said("confusion", &["wrong", subject], doc, ask),
                }
            }
        }
    }
}

/// `_list`, `list` and `"list"` are one word in an operator's name.
fn bare(word: &Term) -> &str {
    word.label().trim_matches('_')
}

/// Whether code that follows a `try` in the right form stands inside it in the wrong one.
fn widens_try(lost: &[Term], gained: &[Term]) -> bool {
    let is_try = |term: &Term| term.kind() == Some(Kind::Try);
    let handlers = |side: &[Term]| {
        side.iter().find(|term| is_try(term)).map(|term| term.children()[1..].to_vec())
    };
    matches!(gained, [only] if is_try(only)) && lost.len() > 1 && handlers(lost) == handlers(gained)
}

/// Whether both are made of the same parts.
fn is_reordered(lost: &[Term], gained: &[Term]) -> bool {
    let [lost, gained] = [lost, gained].map(|side| {
        let mut heads: Vec<_> =
            term::parts(side).map(|term| (term.kind(), term.label(), term.hole())).collect();
        heads.sort_unstable();
        heads
    });
    lost == gained
}
