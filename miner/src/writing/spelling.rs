//! A recipe as a rewrite in the rule language, and as an example.

use std::collections::BTreeSet;
use std::fmt::Write;

use mbhmpi_grammar::quote;
use mbhmpi_python::{Kind, Pattern};

use super::example::statement;
use super::hole_names::HoleNames;
use super::reach::{stand_ins, unreached};
use crate::cluster::Location;
use crate::recipe::{Pool, Recipe, Sides, Variable};
use crate::term::{self, Term, python};

/// A recipe with a name for each hole.
pub(crate) struct Spelling {
    recipe: Recipe,
    names: HoleNames,
    /// The holes that stand for imported names, each with its full name.
    imported: Vec<(usize, String)>,
}

impl Spelling {
    pub(crate) fn plain(recipe: &Recipe) -> Self {
        Self::resolving(recipe, &[])
    }

    /// `imports` are the names to match by meaning, each with its full name.
    pub(crate) fn resolving(recipe: &Recipe, imports: &[(String, String)]) -> Self {
        let first_hole = recipe.parts().filter_map(Term::hole).max().map_or(0, |last| last + 1);
        let mut imported: Vec<(usize, String)> = Vec::new();
        let recipe = recipe.mapped(|side| {
            term::with_variables(side, &mut |words| {
                let (_, full) = imports.iter().find(|(name, _)| name == words[0])?;
                let full =
                    Vec::from_iter([full.as_str()].into_iter().chain(words[1..].iter().copied()))
                        .join(".");
                if imported.iter().all(|(_, known)| *known != full) {
                    imported.push((first_hole + imported.len(), full.clone()));
                }
                imported.iter().find(|(_, known)| *known == full).map(|&(hole, _)| Term::Hole(hole))
            })
        });
        let given =
            imported.iter().map(|(hole, full)| (*hole, full.rsplit('.').next().unwrap_or(full)));
        let given = given.chain(recipe.variables.iter().map(|it| (it.hole, "other")));
        let names = HoleNames::starting_with(given, &recipe.patterns(), &recipe.replacements());
        Self { recipe, names, imported }
    }

    /// The rewrite with its conditions. `None` if the language cannot say it. A recipe that finds a
    /// buggy form is given the one that matches the `right` code, and passes over that.
    pub(crate) fn text(&self, right: Option<&Recipe>) -> Option<String> {
        let is_named = |hole| {
            self.recipe.parts().filter(|it| it.hole() == Some(hole)).count() > 1
                || self.imported.iter().any(|&(own, _)| own == hole)
                || self.recipe.variables.iter().any(|it| it.hole == hole)
        };
        let name = |hole| if is_named(hole) { self.names.get(hole) } else { "_" };
        let mut text = String::new();
        for (index, Sides { pattern, replacement }) in self.recipe.places.iter().enumerate() {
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
            term::holes(&place.pattern).chain(term::holes(&place.replacement)).any(|it| it == hole)
        };
        let is_new = |hole| self.recipe.places.iter().position(|it| has(it, hole)) == Some(index);
        let imported = self.imported.iter().filter(|(hole, _)| is_new(*hole));
        let mut conditions = Vec::from_iter(
            imported.map(|(hole, full)| format!("${} names {full}", self.names.get(*hole))),
        );
        for Variable { hole, pool, usage } in
            self.recipe.variables.iter().filter(|it| is_new(it.hole))
        {
            let name = self.names.get(*hole);
            let word = match pool {
                Pool::Parameters => "parameters",
                Pool::Locals => "locals",
                Pool::Globals => "globals",
            };
            conditions.push(format!("${name} in {word}"));
            if *pool == Pool::Globals {
                let earlier = self.recipe.variables.iter().take_while(|it| it.hole != *hole);
                let earlier = earlier.filter(|it| it.pool == *pool && is_new(it.hole));
                conditions
                    .extend(earlier.map(|it| format!("${name} != ${}", self.names.get(it.hole))));
                continue;
            }
            conditions.push(match usage {
                Some(usage) => {
                    let spell =
                        |it: &Term| with_sigil(it, if it.hole() == Some(0) { name } else { "_" });
                    format!(
                        "function has {}",
                        quote::fragment(&python(std::slice::from_ref(usage), &spell)?)
                    )
                }
                None => format!("reads(${name}) == 0"),
            });
        }
        let Sides { pattern, replacement } = &self.recipe.places[index];
        conditions
            .extend(unreached(pattern, replacement).iter().map(|name| format!("defined {name}")));
        Some(conditions)
    }

    /// A fix that adds code leaves the buggy form in place, so the added code must be ruled out.
    fn is_not_yet(&self, right: &Recipe) -> Option<String> {
        let words = |terms: &[Term]| {
            Vec::from_iter(
                term::parts(terms)
                    .filter(|it| it.hole().is_none())
                    .map(|it| (it.kind(), it.label().to_owned())),
            )
        };
        let (Sides { pattern, .. }, wrong) =
            (&right.places[0], words(&self.recipe.places[0].pattern));
        let fixed = words(&self.recipe.replacements());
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
        let Recipe { places, variables } = &self.recipe;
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
            let spell = |it: &Term| match it {
                Term::Hole(0) => self.names.example(*hole),
                _ => "it".to_owned(),
            };
            setting.push(statement(usage, true, &Location::default(), python(usage, &spell)?));
        }
        let [own, globals] = [false, true].map(|is_global| {
            let pooled = variables.iter().filter(|it| (it.pool == Pool::Globals) == is_global);
            Vec::from_iter(pooled.map(|it| self.names.example(it.hole)))
        });
        let modules =
            self.imported.iter().map(|(_, full)| full.rsplit_once('.').map_or(&**full, |it| it.0));
        let imports =
            BTreeSet::from_iter(modules).into_iter().map(|module| format!("import {module}\n"));
        let unreached = places.iter().flat_map(|it| unreached(&it.pattern, &it.replacement));
        let head = String::from_iter(imports)
            + &stand_ins(&Vec::from_iter(unreached))
            + &String::from_iter(globals.iter().map(|name| format!("{name} = load()\n")));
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
            let has = |kind| self.recipe.parts().any(|it| it.kind() == Some(kind));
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
        Some([whole(|it| &it.pattern)?, whole(|it| &it.replacement)?])
    }
}

fn with_sigil(hole: &Term, name: &str) -> String {
    format!("{}{name}", if matches!(hole, Term::Run(_)) { "$$" } else { "$" })
}
