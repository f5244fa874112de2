//! Collects errors, and reads the words and numbers that may have one.

use std::fmt::Display;
use std::str::FromStr;

use mbhmpi_grammar::syntax::{Fragment, Word};
use mbhmpi_grammar::{Span, did_you_mean};
use mbhmpi_python::{Keyword, SyntaxError};
use rustc_hash::FxHashSet;
use strum::VariantArray;

use crate::{Diagnostic, Location, Unit};

/// The most Python that one pair of backticks may hold.
const MAX_CODE_BYTES: usize = 64 << 10;
/// A suggestion looks at every known name, so only the first errors get one.
const MAX_SUGGESTIONS: usize = 100;

pub(super) struct Reporter<'a> {
    units: &'a [Unit],
    /// The unit that is being resolved.
    unit: usize,
    errors: &'a mut Vec<Diagnostic>,
    /// Compiling a regex costs far more than all else in an operator.
    valid_regexes: FxHashSet<String>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(units: &'a [Unit], errors: &'a mut Vec<Diagnostic>) -> Self {
        Self { units, unit: 0, errors, valid_regexes: FxHashSet::default() }
    }

    pub(super) fn enter(&mut self, unit: usize) {
        self.unit = unit;
    }

    pub(super) fn unit(&self) -> usize {
        self.unit
    }

    pub(super) fn at(&self, span: &Span) -> Location {
        self.units[self.unit].document.at(span)
    }

    pub(super) fn error(
        &mut self,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<Option<String>>,
    ) {
        self.errors.push(self.at(span).error(message).help(help));
    }

    pub(super) fn defined_twice(&mut self, name: &Word, first: Location) {
        let error = self.at(&name.span).error(format!("`{}` is defined twice", name.text));
        self.errors.push(error.related(first, "the first definition"));
    }

    pub(super) fn is_suggesting(&self) -> bool {
        self.errors.len() < MAX_SUGGESTIONS
    }

    pub(super) fn suggest<'n>(
        &self,
        word: &str,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Option<String> {
        self.is_suggesting().then(|| did_you_mean(word, known)).flatten()
    }

    /// One of the words of `T`, which an error calls a `noun`.
    pub(super) fn word<T>(&mut self, word: &Word, noun: &str) -> Option<T>
    where
        T: FromStr + VariantArray + Display,
    {
        let parsed = word.text.parse().ok();
        if parsed.is_none() {
            self.unknown::<T>(word, noun, None);
        }
        parsed
    }

    /// A keyword of the nesting tree. `None` for `wildcard`, where one is allowed, and for an error.
    pub(super) fn keyword(&mut self, word: &Word, wildcard: &str) -> Option<Keyword> {
        let owner = match word.text.as_str() {
            text if text == wildcard => return None,
            "elif" | "else" => "if",
            "except" | "finally" => "try",
            "case" => "match",
            "from" => "import",
            text => {
                let keyword = text.parse().ok();
                if keyword.is_none() {
                    self.unknown::<Keyword>(word, "keyword", Some(wildcard));
                }
                return keyword;
            }
        };
        let help = format!("`{}` belongs to its statement: write `{owner}`", word.text);
        self.error(&word.span, format!("unknown keyword `{}`", word.text), help);
        None
    }

    fn unknown<T: VariantArray + Display>(&mut self, word: &Word, noun: &str, also: Option<&str>) {
        let known: Vec<_> =
            T::VARIANTS.iter().map(T::to_string).chain(also.map(Into::into)).collect();
        let help = did_you_mean(&word.text, known.iter().map(String::as_str))
            .unwrap_or_else(|| format!("expected one of: {}", known.join(", ")));
        self.error(&word.span, format!("unknown {noun} `{}`", word.text), help);
    }

    /// A number that `is_valid` accepts. An error says that it must be `wanted`.
    pub(super) fn number<T: FromStr>(
        &mut self,
        word: &Word,
        wanted: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let number = word.text.parse().ok().filter(is_valid);
        if number.is_none() {
            self.error(&word.span, format!("expected {wanted}, found `{}`", word.text), None);
        }
        number
    }

    pub(super) fn check_regex(&mut self, regex: &Word) {
        if self.valid_regexes.contains(&regex.text) {
            return;
        }
        match regex::Regex::new(&regex.text) {
            Ok(_) => _ = self.valid_regexes.insert(regex.text.clone()),
            Err(error) => {
                // The lines above the last draw the place, which our own report does.
                let description = error.to_string();
                let cause = description.lines().last().unwrap_or_default();
                let message = format!("invalid regex: {}", cause.trim_start_matches("error: "));
                self.error(&regex.span, message, None);
            }
        }
    }

    /// Parses the Python of a fragment. `holes` are those that it may have meant to mention.
    pub(super) fn python<T>(
        &mut self,
        fragment: &Fragment,
        holes: &[String],
        parse: impl FnOnce(&str) -> Result<T, SyntaxError>,
    ) -> Option<T> {
        if fragment.code.len() > MAX_CODE_BYTES {
            let message = format!("backticks may hold at most {} KiB", MAX_CODE_BYTES >> 10);
            self.error(&fragment.span, message, None);
            return None;
        }
        let error = match parse(&fragment.code) {
            Ok(parsed) => return Some(parsed),
            Err(error) => error,
        };
        let rest = fragment.code.get(error.offset..).unwrap_or_default();
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let word = &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())];
        let is_meant = |hole: &String| hole.trim_start_matches('$') == word.trim_start_matches('$');
        let is_stray_hole = word.starts_with('$') && !holes.iter().any(is_meant);
        let help = (is_stray_hole && !holes.is_empty())
            .then(|| format!("the holes here are {}", holes.join(", ")))
            .map(|listing| self.suggest(word, holes.iter().map(String::as_str)).unwrap_or(listing));
        self.error(&fragment.locate(error.offset..error.offset + word.len()), error.message, help);
        None
    }
}
