//! Conditions: their words, and whether each hole is bound where it is mentioned.
//!
//! `$y in locals` and `$f names a.b` bind a new hole for what follows in their `and`. A binding
//! does not leave a `not`, and leaves an `or` only if every branch makes it.

use mbhmpi_bytecode::{Condition, Subject, Test};
use mbhmpi_grammar::syntax::{self, Fragment, Word};
use mbhmpi_python::{HoleShape, Pattern};

use super::Reporter;

/// Each hole that a condition binds multiplies the ways to match.
const MAX_CHOSEN: usize = 16;

/// The holes that are bound so far.
pub(super) struct Holes {
    /// With their dollar signs: first the pattern's, then those that conditions chose.
    spellings: Vec<String>,
    in_pattern: usize,
}

impl Holes {
    pub(super) fn of(pattern: &Pattern) -> Self {
        let sigil = |shape| if shape == HoleShape::Run { "$$" } else { "$" };
        let mut spellings: Vec<_> = pattern
            .named_holes()
            .map(|hole| format!("{}{}", sigil(hole.shape), hole.name))
            .collect();
        spellings.sort();
        spellings.dedup();
        Self { in_pattern: spellings.len(), spellings }
    }

    pub(super) fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// The names that conditions bound.
    pub(super) fn chosen(&self) -> Vec<&str> {
        self.spellings[self.in_pattern..].iter().map(|spelling| name(spelling)).collect()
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
            Written::Is { subject, classes } => {
                let classes = classes.iter().filter_map(|class| reporter.word(class, "class"));
                (subject, Some(Test::Is(classes.collect())))
            }
            Written::Regex { subject, regex } => {
                reporter.check_regex(regex);
                (subject, Some(Test::Search(regex.text.clone())))
            }
            Written::Has { subject, pattern } => (subject, probe(pattern, reporter).map(Test::Has)),
            Written::Matches { subject, pattern } => {
                (subject, probe(pattern, reporter).map(Test::Matches))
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
        let can_bind = subject.text.strip_prefix('$').is_some_and(|it| it != "_" && it == name(it));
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

fn name(spelling: &str) -> &str {
    spelling.trim_start_matches('$')
}

fn probe(pattern: &Fragment, reporter: &mut Reporter) -> Option<String> {
    reporter.python(pattern, &[], Pattern::parse).map(|_| pattern.code.clone())
}
