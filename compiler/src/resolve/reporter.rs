//! Collects errors, and reads the words and numbers that may have one.

use std::fmt::Display;
use std::str::FromStr;

use mbhmpi_grammar::syntax::{Fragment, Word};
use mbhmpi_grammar::{Span, did_you_mean};
use mbhmpi_python::{Keyword, SyntaxError};
use rustc_hash::FxHashSet;
use strum::VariantArray;

use crate::{Diagnostic, Location, Unit, dialects};

/// The most Python that one pair of backticks may hold.
const MAX_CODE_BYTES: usize = 64 << 10;
/// A suggestion looks at every known name, so only the first errors get one.
const MAX_SUGGESTIONS: usize = 100;
/// A named condition is copied to each place that calls it, and that of an `apply` to each rewrite.
/// A few lines could otherwise stand for more than any memory holds.
const MAX_COPIED_BYTES: usize = 64 << 20;

pub(super) struct Reporter<'a> {
    units: &'a [Unit],
    /// The unit that is being resolved.
    unit: usize,
    errors: &'a mut Vec<Diagnostic>,
    /// The warnings of the last unit only: the other units are checked by themselves.
    warnings: Vec<Diagnostic>,
    copied_bytes: usize,
    /// Compiling a regex costs far more than all else in an operator.
    valid_regexes: FxHashSet<String>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(units: &'a [Unit], errors: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            units,
            unit: 0,
            errors,
            warnings: Vec::new(),
            copied_bytes: 0,
            valid_regexes: FxHashSet::default(),
        }
    }

    pub(super) fn into_warnings(self) -> Vec<Diagnostic> {
        self.warnings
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

    pub(super) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(super) fn warning(&mut self, span: &Span, message: impl Into<String>, help: String) {
        if self.unit == self.units.len() - 1 {
            self.warnings.push(self.at(span).warning(message).help(help));
        }
    }

    /// Counts a copy of about this many bytes toward the limit, and tells whether it is within it.
    pub(super) fn may_copy(&mut self, bytes: usize, span: &Span) -> bool {
        let was_within = self.copied_bytes <= MAX_COPIED_BYTES;
        self.copied_bytes += bytes;
        if was_within && self.copied_bytes > MAX_COPIED_BYTES {
            let limit = MAX_COPIED_BYTES >> 20;
            let message =
                format!("with its conditions written out, a pack may hold at most {limit} MiB");
            self.error(span, message, None);
        }
        self.copied_bytes <= MAX_COPIED_BYTES
    }

    pub(super) fn defined_twice(&mut self, name: &Word, first: Location, help: Option<String>) {
        let error = self.at(&name.span).error(format!("`{}` is defined twice", name.text));
        self.errors.push(error.related(first, "the first definition").help(help));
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
        self.word_beside(word, noun, &[] as &[&str])
    }

    /// Like [`Self::word`], where the caller has tried the `others` already.
    pub(super) fn word_beside<T>(
        &mut self,
        word: &Word,
        noun: &str,
        others: &[impl Display],
    ) -> Option<T>
    where
        T: FromStr + VariantArray + Display,
    {
        let parsed = word.text.parse().ok();
        if parsed.is_none() {
            self.unknown::<T>(word, noun, others);
        }
        parsed
    }

    pub(super) fn weight(&mut self, word: &Word) -> f64 {
        let is_weight = |weight: &f64| weight.is_finite() && weight.is_sign_positive();
        self.number(word, "a finite number, 0 or more", is_weight).unwrap_or(1.0)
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
                    self.unknown::<Keyword>(word, "keyword", &[wildcard]);
                }
                return keyword;
            }
        };
        let help = format!("`{}` belongs to its statement: write `{owner}`", word.text);
        self.error(&word.span, format!("unknown keyword `{}`", word.text), help);
        None
    }

    fn unknown<T: VariantArray + Display>(
        &mut self,
        word: &Word,
        noun: &str,
        others: &[impl Display],
    ) {
        let known: Vec<_> = T::VARIANTS
            .iter()
            .map(T::to_string)
            .chain(others.iter().map(ToString::to_string))
            .collect();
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
        let help = dialects::advice(&fragment.code).or(help);
        self.error(&fragment.locate(error.offset..error.offset + word.len()), error.message, help);
        None
    }
}
