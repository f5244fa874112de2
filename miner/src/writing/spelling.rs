//! A rewrite as text in the rule language.

use std::fmt::Write;

use mbhmpi_grammar::quote;
use mbhmpi_python::term::{self, Term, python, python_in_lines};
use mbhmpi_python::{Kind, Node, is_builtin_name};
use mbhmpi_runtime::program::{Place, Pool, Scale};

use super::hole_names::HoleNames;
use super::scales::{holes_in, renamed};
use crate::generalise::{Rewrite, Sides, Usage, Variable};
use crate::location::Location;

/// A rewrite with a name for each hole, and all that limits it.
#[derive(Clone)]
pub(crate) struct Spelling {
    pub(super) rewrite: Rewrite,
    pub(super) names: HoleNames,
    /// The holes that stand for imported names, each with its full name.
    pub(super) imported: Vec<(usize, String)>,
    /// The imports that the rewrite adds where they are lacking.
    pub(super) needs: Vec<Import>,
    pub(super) home: Home,
    /// A surrounding, and code that it must not have.
    lacking: Option<(&'static str, Vec<Term>)>,
    scales: Vec<Scale>,
    /// Whether a condition makes sure of each name that only a replacement reads.
    checks_names: bool,
}

/// A name that an import binds, and its full name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub(crate) name: String,
    pub(crate) meaning: String,
}

/// The innermost class and function around some code. By default it is anywhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Home {
    pub(crate) class: Option<String>,
    pub(crate) function: Option<String>,
}

impl Import {
    pub(super) fn statement(&self) -> String {
        let Self { name, meaning } = self;
        match meaning.rsplit_once('.') {
            None if name == meaning => format!("import {name}"),
            Some((module, own)) if own == name => format!("from {module} import {name}"),
            _ => format!("import {meaning} as {name}"),
        }
    }
}

impl Home {
    pub(crate) fn of(node: Node<'_>) -> Self {
        let named = |kind| {
            let definition = node.ancestors().skip(1).find(|outer| outer.kind() == kind);
            definition.and_then(Node::defined_name).map(String::from)
        };
        Self { class: named(Kind::Class), function: named(Kind::Def) }
    }

    /// As in `Cart.total`. `None` for a module's own code.
    pub(crate) fn name(&self) -> Option<String> {
        let names: Vec<_> = self.class.iter().chain(&self.function).map(String::as_str).collect();
        (!names.is_empty()).then(|| names.join("."))
    }
}

impl Spelling {
    /// Each hole is named for the part that it plays.
    pub(crate) fn of(rewrite: Rewrite) -> Self {
        Self::resolving(&rewrite, &[])
    }

    /// Each hole goes by its number, so that its code can be looked up in a match.
    pub(crate) fn numbered(rewrite: Rewrite) -> Self {
        Self { names: HoleNames::by_number(&rewrite.holes()), ..Self::of(rewrite) }
    }

    /// The `imports` that only a replacement reads are written as each file spells them.
    pub(crate) fn resolving(rewrite: &Rewrite, imports: &[Import]) -> Self {
        let first_hole = rewrite.holes().into_iter().max().map_or(0, |last| last + 1);
        let (mut imported, unmatched) = (Vec::<(usize, String)>::new(), unreached(rewrite));
        let rewrite = rewrite.mapped(|side| {
            term::with_variables(side, &mut |words| {
                let mut imports = imports.iter().filter(|import| unmatched.contains(&import.name));
                let import = imports.find(|import| import.name == words[0])?;
                let full = [&[&*import.meaning], &words[1..]].concat().join(".");
                let known = imported.iter().position(|(_, known)| *known == full);
                let hole = first_hole + known.unwrap_or(imported.len());
                imported.extend(known.is_none().then_some((hole, full)));
                Some(Term::Hole(hole))
            })
        });
        let given =
            imported.iter().map(|(hole, full)| (*hole, full.rsplit('.').next().unwrap_or(full)));
        let names = HoleNames::starting_with(given, &rewrite.patterns(), &rewrite.replacements());
        let (needs, home, lacking, scales) = Default::default();
        Self { rewrite, names, imported, needs, home, lacking, scales, checks_names: true }
    }

    /// Adds those of `imports` that only a replacement reads, to a file that lacks them.
    pub(crate) fn needing(mut self, imports: &[Import]) -> Self {
        let unmatched = unreached(&self.rewrite);
        self.needs
            .extend(imports.iter().filter(|import| unmatched.contains(&import.name)).cloned());
        self
    }

    /// Leaves it to the caller to see that the names which a replacement reads are defined.
    pub(crate) fn unchecked(self) -> Self {
        Self { checks_names: false, ..self }
    }

    pub(crate) fn within(self, home: &Home) -> Self {
        Self { home: home.clone(), ..self }
    }

    /// Passes over the places whose `surrounding` has `code`.
    pub(crate) fn unless(self, surrounding: &'static str, code: &[Term]) -> Self {
        Self { lacking: Some((surrounding, code.to_vec())), ..self }
    }

    /// The holes in `scales` go by their numbers.
    pub(crate) fn scaled(self, scales: Vec<Scale>) -> Self {
        Self { scales, ..self }
    }

    /// The rewrite, with its conditions. `None` if the language cannot say it.
    pub(crate) fn text(&self) -> Option<String> {
        let mut text = String::new();
        for (index, Sides { pattern, replacement }) in self.rewrite.places.iter().enumerate() {
            let (from, to) = (
                self.code(pattern)?,
                fragment(python_in_lines, replacement, &|hole| self.name(hole))?,
            );
            (pattern != replacement && !pattern.is_empty()).then_some(())?;
            let also = if index == 0 { "" } else { "\nalso " };
            _ = write!(text, "{also}{from} => {to}{}", where_all(&self.conditions(index)?));
        }
        for import in &self.needs {
            _ = write!(text, "\nneeds {}", quote::fragment(&import.statement()));
        }
        // A condition is displayed with one `$` before each name, and a run needs two.
        let is_run = |hole| self.rewrite.parts().any(|part| *part == Term::Run(hole));
        let spelled = |hole| format!("{}{}", if is_run(hole) { "$" } else { "" }, self.name(hole));
        for Scale { factor, when } in &self.scales {
            _ = write!(text, "\nscale {factor} when {}", renamed(when, &spelled));
        }
        Some(text)
    }

    /// The first pattern with its conditions, as a `find` has it.
    pub(crate) fn pattern_text(&self) -> Option<String> {
        Some(self.code(&self.rewrite.places[0].pattern)? + &where_all(&self.limits()?))
    }

    /// A hole's name, or `_` if nothing else refers to it.
    fn name(&self, hole: usize) -> &str {
        let uses = self.rewrite.parts().filter_map(Term::hole);
        let uses = uses.chain(self.scales.iter().flat_map(|scale| holes_in(&scale.when)));
        let is_needed = self.names.are_numbers()
            || uses.filter(|&used| used == hole).count() > 1
            || self.imported.iter().any(|&(own, _)| own == hole)
            || self.rewrite.variables.iter().any(|variable| variable.hole == hole)
            || self.wrong_local() == Some(hole);
        if is_needed { self.names.get(hole) } else { "_" }
    }

    /// The hole of a pattern that is only a variable, for which the rewrite puts another.
    pub(super) fn wrong_local(&self) -> Option<usize> {
        match (&self.rewrite.places[0].pattern[..], &self.rewrite.variables[..]) {
            (&[Term::Hole(hole)], [Variable { pool: Pool::Locals, .. }]) => Some(hole),
            _ => None,
        }
    }

    fn code(&self, side: &[Term]) -> Option<String> {
        fragment(python, side, &|hole| self.name(hole))
    }

    /// Where the first pattern counts.
    fn limits(&self) -> Option<Vec<String>> {
        let Home { class, function } = &self.home;
        let lines = [("def", function), ("class", class)].into_iter();
        let lines =
            lines.filter_map(|(word, name)| Some(format!("{word} {}($$_):", name.as_ref()?)));
        let mut limits: Vec<_> =
            lines.map(|line| format!("it inside {}", quote::fragment(&line))).collect();
        if let Some((surrounding, code)) = &self.lacking {
            limits.push(format!("not {surrounding} has {}", fragment(python, code, &|_| "_")?));
        }
        Some(limits)
    }

    /// What gives a meaning to the holes and names that first appear at one place.
    fn conditions(&self, index: usize) -> Option<Vec<String>> {
        let Sides { pattern, replacement } = &self.rewrite.places[index];
        let has = |place: &Sides, hole| {
            term::holes(&place.pattern)
                .chain(term::holes(&place.replacement))
                .any(|own| own == hole)
        };
        let is_new =
            |hole| self.rewrite.places.iter().position(|place| has(place, hole)) == Some(index);
        let mut conditions = if index == 0 { self.limits()? } else { Vec::new() };
        let classes = term::parts(replacement).filter_map(|part| match *part {
            Term::Step(hole, _) => Some((hole, "int")),
            Term::Name(hole) => Some((hole, "str")),
            _ => None,
        });
        for (hole, class) in classes.chain(self.wrong_local().map(|hole| (hole, "local"))) {
            conditions.push(format!("${} is {class}", self.name(hole)));
        }
        for (hole, full) in self.imported.iter().filter(|(hole, _)| is_new(*hole)) {
            conditions.push(format!("${} names {full}", self.name(*hole)));
        }
        for Variable { hole, pool, usage } in &self.rewrite.variables {
            let name = self.name(*hole);
            conditions.extend(is_new(*hole).then(|| format!("${name} in {pool}")));
            match usage {
                _ if !is_new(*hole) => {}
                Usage::Any => {}
                Usage::Unread => conditions.push(format!("reads(${name}) == 0")),
                Usage::Like(code) => {
                    let name = |hole| if hole == 0 { name } else { "_" };
                    let code = fragment(python, std::slice::from_ref(code), &name)?;
                    conditions.push(format!("function has {code}"));
                }
            }
        }
        let place = Sides { pattern: pattern.clone(), replacement: replacement.clone() };
        let own = unreached(&Rewrite { places: vec![place], variables: Vec::new() }).into_iter();
        // The rewrite was written in this very method.
        let is_in_method = self.home.class.is_some() && self.home.function.is_some();
        let own = own.filter(|name| !is_in_method || name != "self" && name != "cls");
        let lacking = own.filter(|name| self.needs.iter().all(|import| import.name != *name));
        conditions
            .extend(lacking.filter(|_| self.checks_names).map(|name| format!("defined {name}")));
        Some(conditions)
    }
}

type Print = fn(&[Term], &dyn Fn(&Term) -> String) -> Option<String>;

/// `code` between backticks, with each hole under the name that `name` gives for its number.
fn fragment<'n>(print: Print, code: &[Term], name: &dyn Fn(usize) -> &'n str) -> Option<String> {
    let spell = |hole: &Term| match *hole {
        Term::Run(hole) => format!("$${}", name(hole)),
        Term::Name(hole) => format!("${{name({})}}", name(hole)),
        Term::Step(hole, step) => {
            format!("${{{} {} 1}}", name(hole), if step > 0 { '+' } else { '-' })
        }
        _ => format!("${}", name(hole.hole().unwrap_or_default())),
    };
    print(code, &spell).map(|code| quote::fragment(&code))
}

fn where_all(conditions: &[String]) -> String {
    if conditions.is_empty() {
        String::new()
    } else {
        format!(" where {}", conditions.join(" and "))
    }
}

/// The names that the replacements read, and that neither the patterns nor Python vouch for.
pub(crate) fn unreached(rewrite: &Rewrite) -> Vec<String> {
    let [matched, mut written] =
        [rewrite.patterns(), rewrite.replacements()].map(|side| term::variables(&side));
    written.retain(|name| !matched.contains(name) && !is_builtin_name(name));
    written.sort();
    written.dedup();
    written
}

/// The `in` of an operator with this pattern.
pub(crate) fn place(pattern: &[Term], location: &Location) -> Option<Place> {
    let has_body = |term: &Term| term.children().last().and_then(Term::kind) != Some(Kind::Absent);
    match &pattern[0] {
        first if first.kind().is_some_and(Kind::is_compound) && has_body(first) => {
            Some(Place::Statement)
        }
        first if location.is_header || first.kind().is_some_and(Kind::is_clause) => {
            Some(Place::Header)
        }
        _ => (!location.keywords.is_empty()).then_some(Place::Body),
    }
}
