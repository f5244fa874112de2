//! A specific rewrite as text in the rule language, and as an example.

use std::collections::BTreeSet;
use std::fmt::Write;

use mbhmpi_grammar::quote;
use mbhmpi_python::term::{self, Term, python};
use mbhmpi_python::{Kind, Pattern};

use super::example::statement;
use super::hole_names::HoleNames;
use super::reach::{stand_ins, unreached};
use crate::location::Location;
use crate::rewrite::{Pool, Sides, SpecificRewrite, Variable};

/// A rewrite with a name for each hole.
pub(crate) struct Spelling {
    rewrite: SpecificRewrite,
    names: HoleNames,
    /// The holes that stand for imported names, each with its full name.
    imported: Vec<(usize, String)>,
}

impl Spelling {
    pub(crate) fn plain(rewrite: &SpecificRewrite) -> Self {
        Self::resolving(rewrite, &[])
    }

    /// `imports` are the names to match by meaning, each with its full name.
    pub(crate) fn resolving(rewrite: &SpecificRewrite, imports: &[(String, String)]) -> Self {
        let first_hole = rewrite.parts().filter_map(Term::hole).max().map_or(0, |last| last + 1);
        let mut imported: Vec<(usize, String)> = Vec::new();
        let rewrite = rewrite.mapped(|side| {
            term::with_variables(side, &mut |words| {
                let (_, full) = imports.iter().find(|(name, _)| name == words[0])?;
                let full = [full.as_str()]
                    .into_iter()
                    .chain(words[1..].iter().copied())
                    .collect::<Vec<_>>()
                    .join(".");
                if imported.iter().all(|(_, known)| *known != full) {
                    imported.push((first_hole + imported.len(), full.clone()));
                }
                imported.iter().find(|(_, known)| *known == full).map(|&(hole, _)| Term::Hole(hole))
            })
        });
        let given =
            imported.iter().map(|(hole, full)| (*hole, full.rsplit('.').next().unwrap_or(full)));
        let given = given.chain(rewrite.variables.iter().map(|variable| (variable.hole, "other")));
        let names = HoleNames::starting_with(given, &rewrite.patterns(), &rewrite.replacements());
        Self { rewrite, names, imported }
    }

    /// The rewrite with its conditions. `None` if the language cannot say it. A rewrite that finds a
    /// buggy form is given the one that matches the `right` code, and passes over that.
    pub(crate) fn text(&self, right: Option<&SpecificRewrite>) -> Option<String> {
        let is_named = |hole| {
            self.rewrite.parts().filter(|term| term.hole() == Some(hole)).count() > 1
                || self.imported.iter().any(|&(own, _)| own == hole)
                || self.rewrite.variables.iter().any(|variable| variable.hole == hole)
        };
        let name = |hole| if is_named(hole) { self.names.get(hole) } else { "_" };
        let mut text = String::new();
        for (index, Sides { pattern, replacement }) in self.rewrite.places.iter().enumerate() {
            let [from, to] = [pattern, replacement].map(|side| {
                python(side, &|hole| with_sigil(hole, name(hole.hole().unwrap_or_default())))
            });
            let (from, to) = from.zip(to).filter(|(from, to)| from != to && !from.is_empty())?;
            let also = if index == 0 { "" } else { "\nalso " };
            _ = write!(text, "{also}{} => {}", quote::fragment(&from), quote::fragment(&to));
            let mut conditions = self.conditions(index)?;
            conditions
                .extend(right.filter(|_| index == 0).and_then(|right| self.is_not_yet(right)));
            if !conditions.is_empty() {
                _ = write!(text, " where {}", conditions.join(" and "));
            }
        }
        Some(text)
    }

    /// What gives a meaning to the holes and names that first appear at one place.
    fn conditions(&self, index: usize) -> Option<Vec<String>> {
        let has = |place: &Sides, hole| {
            term::holes(&place.pattern)
                .chain(term::holes(&place.replacement))
                .any(|own| own == hole)
        };
        let is_new =
            |hole| self.rewrite.places.iter().position(|place| has(place, hole)) == Some(index);
        let imported = self.imported.iter().filter(|(hole, _)| is_new(*hole));
        let mut conditions: Vec<_> = imported
            .map(|(hole, full)| format!("${} names {full}", self.names.get(*hole)))
            .collect();
        for Variable { hole, pool, usage } in
            self.rewrite.variables.iter().filter(|variable| is_new(variable.hole))
        {
            let name = self.names.get(*hole);
            let word = match pool {
                Pool::Parameters => "parameters",
                Pool::Locals => "locals",
                Pool::Globals => "globals",
            };
            conditions.push(format!("${name} in {word}"));
            if *pool == Pool::Globals {
                let earlier =
                    self.rewrite.variables.iter().take_while(|variable| variable.hole != *hole);
                let earlier =
                    earlier.filter(|variable| variable.pool == *pool && is_new(variable.hole));
                conditions.extend(
                    earlier
                        .map(|variable| format!("${name} != ${}", self.names.get(variable.hole))),
                );
                continue;
            }
            conditions.push(match usage {
                Some(usage) => {
                    let spell = |term: &Term| {
                        with_sigil(term, if term.hole() == Some(0) { name } else { "_" })
                    };
                    format!(
                        "function has {}",
                        quote::fragment(&python(std::slice::from_ref(usage), &spell)?)
                    )
                }
                None => format!("reads(${name}) == 0"),
            });
        }
        let Sides { pattern, replacement } = &self.rewrite.places[index];
        conditions
            .extend(unreached(pattern, replacement).iter().map(|name| format!("defined {name}")));
        Some(conditions)
    }

    /// A fix that adds code leaves the buggy form in place, so the added code must be ruled out.
    fn is_not_yet(&self, right: &SpecificRewrite) -> Option<String> {
        let words = |terms: &[Term]| {
            term::parts(terms)
                .filter(|term| term.hole().is_none())
                .map(|term| (term.kind(), term.label().to_owned()))
                .collect::<Vec<_>>()
        };
        let (Sides { pattern, .. }, wrong) =
            (&right.places[0], words(&self.rewrite.places[0].pattern));
        let fixed = words(&self.rewrite.replacements());
        wrong.iter().all(|word| fixed.contains(word)).then_some(())?;
        let code = python(pattern, &|hole| with_sigil(hole, "_"))
            .filter(|code| Pattern::parse(code).is_ok())?;
        let scope = if pattern[0].kind().is_some_and(Kind::is_expression) {
            "statement"
        } else {
            "function"
        };
        Some(format!("not {scope} has {}", quote::fragment(&code)))
    }

    /// Made-up code that the rewrite applies to at `location`, and what it makes of it.
    pub(crate) fn example(&self, location: &Location) -> Option<[String; 2]> {
        let SpecificRewrite { places, variables } = &self.rewrite;
        let spell = |hole: &Term| {
            let (number, is_run) = (hole.hole().unwrap_or_default(), matches!(hole, Term::Run(_)));
            match (self.imported.iter().find(|(own, _)| *own == number), self.names.example(number))
            {
                (Some((_, full)), _) => full.clone(),
                // A plain argument could not follow a keyword.
                (None, name) if is_run && name.starts_with("args") => format!("*{name}"),
                (None, name) => name,
            }
        };
        let mut setting = Vec::new();
        for Variable { hole, usage, .. } in variables {
            let Some(usage) = usage.as_ref().map(std::slice::from_ref) else { continue };
            let spell = |term: &Term| match term {
                Term::Hole(0) => self.names.example(*hole),
                _ => "it".to_owned(),
            };
            setting.push(statement(usage, true, &Location::default(), python(usage, &spell)?));
        }
        let [own, globals] = [false, true].map(|is_global| {
            let pooled =
                variables.iter().filter(|variable| (variable.pool == Pool::Globals) == is_global);
            pooled.map(|variable| self.names.example(variable.hole)).collect::<Vec<_>>()
        });
        let modules = self
            .imported
            .iter()
            .map(|(_, full)| full.rsplit_once('.').map_or(&**full, |parts| parts.0));
        let imports = modules
            .into_iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|module| format!("import {module}\n"));
        let unreached =
            places.iter().flat_map(|place| unreached(&place.pattern, &place.replacement));
        let head = imports.into_iter().collect::<String>()
            + &stand_ins(&unreached.into_iter().collect::<Vec<_>>())
            + &globals.iter().map(|name| format!("{name} = load()\n")).collect::<String>();
        let whole = |side: fn(&Sides) -> &[Term]| {
            let mut lines = setting.clone();
            let mut header = (!own.is_empty()).then(|| format!("def run({}):", own.join(", ")));
            for (index, place) in places.iter().enumerate() {
                let code = python(&self.names.without_padding(side(place)), &spell)?;
                if place.pattern[0].kind() == Some(Kind::Def) && places.len() + own.len() > 1 {
                    header = Some(code);
                } else {
                    let location = if index == 0 { location.clone() } else { Location::default() };
                    let is_wrapped = header.is_some() || places.len() > 1;
                    let location = if is_wrapped && location.is_plain_body() {
                        Location::default()
                    } else {
                        location
                    };
                    lines.push(statement(
                        &place.pattern,
                        !place.replacement.is_empty(),
                        &location,
                        code,
                    ));
                }
            }
            let body = if lines.is_empty() { "work()".into() } else { lines.join("\n") };
            let header = header.or((places.len() > 1).then(|| "def run():".into()));
            let has = |kind| self.rewrite.parts().any(|term| term.kind() == Some(kind));
            let (awaits, leaves_loop) = (has(Kind::Await), has(Kind::Break) || has(Kind::Continue));
            let body = match leaves_loop && header.is_some() && !location.is_plain_body() {
                true => format!("while ready:\n    {}", body.replace('\n', "\n    ")),
                false => body,
            };
            let code = header.map_or(body.clone(), |header| {
                format!("{header}\n    {}", body.replace('\n', "\n    "))
            });
            Some(head.clone() + &if awaits { code.replace("def ", "async def ") } else { code })
        };
        Some([whole(|place| &place.pattern)?, whole(|place| &place.replacement)?])
    }
}

fn with_sigil(hole: &Term, name: &str) -> String {
    format!("{}{name}", if matches!(hole, Term::Run(_)) { "$$" } else { "$" })
}
