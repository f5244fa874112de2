//! Conditions: their words, and whether each hole is bound where it is mentioned.
//!
//! `$y in locals` and `$f names a.b` bind a new hole for what follows in their `and`. A binding
//! does not leave a `not`, and leaves an `or` only if every branch makes it.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_python::{Hole, HoleShape, Pattern};
use mbhmpi_runtime::program::{Class, Condition, Enclosure, Subject, Surrounding, Test};
use strum::VariantArray;

use super::named_conditions::{NamedConditions, within_depth};
use super::python;
use super::reporter::Reporter;
use super::symbols::SymbolTable;

/// Each hole that a condition binds multiplies the ways to match.
const MAX_CHOSEN: usize = 16;

/// The holes that are bound so far.
pub(super) struct Holes<'n> {
    named: &'n NamedConditions<'n>,
    /// The holes with their dollar signs: first the patterns', then the ones that conditions bind.
    spellings: Vec<String>,
    in_pattern: usize,
}

impl<'n> Holes<'n> {
    pub(super) fn new(named: &'n NamedConditions<'n>, spellings: Vec<String>) -> Self {
        Self { named, in_pattern: spellings.len(), spellings }
    }

    /// Adds the holes of a pattern, which has matched.
    pub(super) fn add(&mut self, pattern: &Pattern) {
        let sigil = |shape| if shape == HoleShape::Run { "$$" } else { "$" };
        let mut new: Vec<_> = pattern
            .named_holes()
            .map(|hole| format!("{}{}", sigil(hole.shape), hole.name))
            .filter(|spelling| !self.spellings.contains(spelling))
            .collect();
        new.sort();
        new.dedup();
        self.in_pattern += new.len();
        self.spellings.splice(..0, new);
    }

    pub(super) fn spellings(&self) -> &[String] {
        &self.spellings
    }

    pub(super) fn bound(&self) -> Vec<Hole> {
        let shape = |spelling: &str| {
            if spelling.starts_with("$$") { HoleShape::Run } else { HoleShape::One }
        };
        let hole =
            |spelling: &String| Hole { name: name(spelling).to_owned(), shape: shape(spelling) };
        self.spellings.iter().map(hole).collect()
    }

    /// Runs `resolve`, and forgets the holes that it binds.
    pub(super) fn locally<T>(&self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        resolve(&mut Self { spellings: self.spellings.clone(), ..*self })
    }

    /// Resolves a condition and forgets what it binds.
    pub(super) fn local_condition(
        &mut self,
        condition: &syntax::Condition,
        reporter: &mut Reporter,
    ) -> Option<Condition> {
        let bound = self.spellings.len();
        let resolved = self.condition(condition, reporter);
        self.spellings.truncate(bound);
        resolved
    }

    pub(super) fn condition(
        &mut self,
        condition: &syntax::Condition,
        reporter: &mut Reporter,
    ) -> Option<Condition> {
        use syntax::Condition as Written;
        let (subject, test) = match condition {
            Written::AllOf(parts) => {
                let parts = parts.iter().filter_map(|part| self.condition(part, reporter));
                return Some(Condition::All(parts.collect()));
            }
            Written::AnyOf(branches) => return Some(self.any_of(branches, reporter)),
            Written::Not(part) => {
                return Some(Condition::Not(self.local_condition(part, reporter)?.into()));
            }
            Written::Imported { module } => return Some(Condition::Imported(module.text.clone())),
            Written::Defined { name } => return Some(Condition::Defined(name.text.clone())),
            Written::Inside { subject, around } => return self.inside(subject, around, reporter),
            Written::Traced { subject, trail, source } => {
                let (subject, source) =
                    (self.subject(subject, reporter), self.local_condition(source, reporter));
                return Some(Condition::Traced(
                    subject?,
                    reporter.word(trail, "verb")?,
                    source?.into(),
                ));
            }
            Written::Call { name, arguments } => return self.call(name, arguments, reporter),
            Written::Is { subject, classes } => (subject, is(classes.iter(), &[], reporter)),
            Written::Regex { subject, regex } => {
                reporter.check_regex(regex);
                (subject, Some(Test::Search(regex.text.clone())))
            }
            Written::Has { subject, pattern } => {
                (subject, python::pattern(pattern, reporter).map(|(_, code)| Test::Has(code)))
            }
            Written::Matches { subject, pattern } => {
                (subject, python::pattern(pattern, reporter).map(|(_, code)| Test::Matches(code)))
            }
            Written::Same { left, right } => {
                (left, self.subject(right, reporter).map(Test::Equals))
            }
            Written::Related { left, relation, right } => {
                let parts = reporter.word(relation, "relation").zip(self.subject(right, reporter));
                (left, parts.map(|(relation, right)| Test::Related(relation, right)))
            }
            Written::Measure { measure, subject, comparison, bound } => {
                let words =
                    reporter.word(measure, "measure").zip(reporter.word(comparison, "sign"));
                let parts = words.zip(reporter.number(bound, "an integer", |_| true));
                (
                    subject,
                    parts.map(|((measure, sign), bound)| Test::Measured(measure, sign, bound)),
                )
            }
            Written::In { subject, pool } => {
                self.choose(subject, reporter);
                (subject, reporter.word(pool, "pool").map(Test::In))
            }
            Written::Names { subject, names } => {
                self.choose(subject, reporter);
                (subject, Some(Test::Names(names.iter().map(|name| name.text.clone()).collect())))
            }
        };
        Some(Condition::Test(self.subject(subject, reporter)?, test?))
    }

    fn inside(
        &mut self,
        subject: &Word,
        around: &syntax::Condition,
        reporter: &mut Reporter,
    ) -> Option<Condition> {
        let subject = self.subject(subject, reporter);
        let (mut enclosures, mut others) = (Vec::new(), Vec::new());
        let around = match around {
            syntax::Condition::Is { subject: it, classes } if it.text == "it" => {
                for class in classes {
                    class
                        .text
                        .parse::<Enclosure>()
                        .map_or_else(|_| others.push(class), |block| enclosures.push(block));
                }
                let test = is(others.into_iter(), Enclosure::VARIANTS, reporter);
                test.map(|test| Condition::Test(Subject::Surrounding(Surrounding::It), test))
            }
            _ => self.local_condition(around, reporter),
        };
        let subject = subject?;
        let enclosed = |block| Condition::Test(subject.clone(), Test::Enclosed(block));
        let inside = around.map(|around| Condition::Inside(subject.clone(), around.into()));
        Condition::any(enclosures.into_iter().map(enclosed).chain(inside).collect())
    }

    fn call(&self, name: &Word, arguments: &[Word], reporter: &mut Reporter) -> Option<Condition> {
        let values: Vec<_> = arguments.iter().map(|word| self.subject(word, reporter)).collect();
        let definition = self.named.called(name, values.len(), reporter)?;
        let values = values.into_iter().collect::<Option<Vec<_>>>()?;
        Some(Condition::Call {
            name: name.text.clone(),
            arguments: definition.parameters.iter().cloned().zip(values).collect(),
            body: definition.body.clone().into(),
        })
    }

    /// Resolves a condition that stands outside any rewrite, and so knows none of its holes.
    pub(super) fn sealed(
        named: &'n NamedConditions<'n>,
        condition: &syntax::Condition,
        span: &Span,
        reporter: &mut Reporter,
    ) -> Option<Condition> {
        let body = Self::new(named, Vec::new()).condition(condition, reporter)?;
        within_depth(Condition::Sealed(body.into()), span, reporter)
    }

    fn any_of(&mut self, branches: &[syntax::Condition], reporter: &mut Reporter) -> Condition {
        let bound = self.spellings.len();
        let (mut resolved, mut in_all) = (Vec::new(), None::<Vec<String>>);
        for branch in branches {
            resolved.extend(self.condition(branch, reporter));
            let chosen = self.spellings.split_off(bound);
            in_all.get_or_insert_with(|| chosen.clone()).retain(|hole| chosen.contains(hole));
        }
        self.spellings.extend(in_all.unwrap_or_default());
        Condition::Any(resolved)
    }

    fn spelling_of(&self, hole: &str) -> Option<&String> {
        self.spellings.iter().find(|spelling| name(spelling) == name(hole))
    }

    fn choose(&mut self, subject: &Word, reporter: &mut Reporter) {
        let can_bind =
            subject.text.strip_prefix('$').is_some_and(|bare| bare != "_" && bare == name(bare));
        if !can_bind || self.spelling_of(&subject.text).is_some() {
            return;
        }
        if self.spellings.len() - self.in_pattern < MAX_CHOSEN {
            self.spellings.push(subject.text.clone());
        } else {
            reporter.error(
                &subject.span,
                format!("a condition may bind at most {MAX_CHOSEN} holes"),
                None,
            );
        }
    }

    fn subject(&self, word: &Word, reporter: &mut Reporter) -> Option<Subject> {
        let hole = &word.text;
        if let Some(name) = hole.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                let help = "to test the text of code, write `~ /regex/` or `matches`".to_owned();
                reporter.error(&word.span, "only a name can stand in quotes here", help);
            }
            return Some(Subject::Name(name.to_owned()));
        }
        if !hole.starts_with('$') && self.spelling_of(hole).is_none() {
            return reporter.word(word, "subject").map(Subject::Surrounding);
        }
        let (message, help) = match self.spelling_of(hole) {
            Some(spelling) if spelling == hole => {
                return Some(Subject::Hole(name(hole).to_owned()));
            }
            // A hole may share its name with a surrounding, as `$next` does.
            Some(_) if let Ok(surrounding) = hole.parse() => {
                return Some(Subject::Surrounding(surrounding));
            }
            Some(spelling) => {
                (format!("there is no `{hole}`"), format!("did you mean `{spelling}`?"))
            }
            None if name(hole) == "_" => {
                (format!("`{hole}` binds nothing"), "give the hole a name".to_owned())
            }
            None => (
                format!("the hole `{hole}` is not bound here"),
                reporter.suggest(hole, self.spellings.iter().map(String::as_str)).unwrap_or_else(
                    || format!("bind it in the pattern, or first with `{hole} in locals and …`"),
                ),
            ),
        };
        reporter.error(&word.span, message, help);
        None
    }
}

/// `is WORDS`, if one of them is a class. An error suggests the `others` too.
fn is<'w>(
    words: impl Iterator<Item = &'w Word>,
    others: &[Enclosure],
    reporter: &mut Reporter,
) -> Option<Test> {
    let mut classes = Vec::new();
    for word @ Word { text, span } in words {
        if text.parse::<Enclosure>().is_ok() {
            let message = format!("`{text}` is a block, and no class");
            reporter.error(span, message, format!("write `inside {text}`"));
        } else {
            classes.extend(reporter.word_beside::<Class>(word, "class", others));
        }
    }
    (!classes.is_empty()).then_some(Test::Is(classes))
}

fn name(spelling: &str) -> &str {
    spelling.trim_start_matches('$')
}

/// Resolves each named condition after those that it calls.
pub(super) fn define_all<'a>(
    symbols: &'a SymbolTable<'a>,
    reporter: &mut Reporter,
) -> NamedConditions<'a> {
    let mut named = NamedConditions::new(symbols);
    for index in named.order() {
        let (unit, written) = symbols.conditions[index];
        reporter.enter(unit);
        let mut holes = Holes::new(&named, Vec::new());
        for parameter in &written.parameters {
            if name(&parameter.text) == "_" || holes.spelling_of(&parameter.text).is_some() {
                reporter.error(&parameter.span, "each parameter needs a name of its own", None);
            }
            holes.spellings.push(parameter.text.clone());
            holes.in_pattern += 1;
        }
        let body = holes.condition(&written.body, reporter);
        let body = body.and_then(|body| within_depth(body, &written.name.span, reporter));
        let parameters =
            written.parameters.iter().map(|parameter| name(&parameter.text).to_owned()).collect();
        named.define(index, parameters, body.unwrap_or(Condition::All(Vec::new())));
    }
    named
}
