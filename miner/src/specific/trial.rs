//! Writes a mistake as rules at every level, and tries them in its own function.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, ModuleName, Node, Rewriter, Source, is_builtin_name};
use mbhmpi_runtime::scan::flaws;
use mbhmpi_runtime::{Match, Matcher};
use rustc_hash::FxHashSet;

use super::mistake::Mistake;
use crate::diff::Edit;
use crate::generalise::{Generalised, Level, Rewrite, Sides, Vocabulary, compiled, generalise};
use crate::location::Location;
use crate::names::is_built_in_method;
use crate::revision::{Revision, Snippet};
use crate::writing::{Home, Import, Spelling, place, unreached};

/// A longer rewrite retells one fix, and nobody would read it.
const MAX_TERMS: usize = 250;
/// A pattern with more mutants in its own function does not tell the mistake from healthy code.
const MAX_OWN_MUTANTS: usize = 3;
/// Each `also` multiplies a pattern's mutants, and each of those costs a parse to count.
const MAX_COUNTED_MUTANTS: usize = 20;
/// A longer buggy form is one function's, and is not looked for in others.
const MAX_GENERAL_TERMS: usize = 60;

/// A rule that works in the function of its mistake.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) rewrite: Rewrite,
    pub(super) spelling: Spelling,
    pub(super) role: Role,
    /// Whether it is limited to that function.
    pub(super) is_local: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Makes the mistake.
    Mutate,
    /// Finds the mistake, and mends it.
    Fix,
    /// Only finds it, as the fixed code has words that a pack may not hold.
    Find,
}

impl Rule {
    pub(super) fn text(&self) -> Option<String> {
        match self.role {
            Role::Mutate => self.spelling.text(),
            Role::Fix => Some(format!("fix {}", self.spelling.text()?)),
            Role::Find => Some(format!("find {}", self.spelling.pattern_text()?)),
        }
    }

    /// The rule as the inside of an operator.
    pub(super) fn body(&self) -> Option<(&'static str, String)> {
        let place = place(&self.rewrite.places[0].pattern, &Location::default());
        let place = place.filter(|_| self.role == Role::Mutate).map(|place| format!("in {place} "));
        Some(("any", place.unwrap_or_default() + &self.text()?))
    }
}

/// Both versions of a file, cut down to a fix, in which rules can run.
pub(super) struct Trial<'f> {
    fixed: Source,
    buggy: Source,
    module: &'f ModuleName,
}

impl<'f> Trial<'f> {
    pub(super) fn new(revision: &Revision<'_>, module: &'f ModuleName) -> Option<Self> {
        let [fixed, buggy] = [revision.fixed, revision.buggy].map(|source| {
            Some(Snippet::of(source.tree().root()).parse()?.in_module(module.clone()))
        });
        Some(Self { fixed: fixed?, buggy: buggy?, module })
    }

    /// The rules that make `mistake` and little else in its function, the plainest first. The last is
    /// the plainest again, limited to that function.
    pub(super) fn makers(&self, mistake: &Mistake<'_, '_>) -> Vec<Rule> {
        let mut versions = versions(&mistake.edits, mistake.words);
        versions.retain(|version| version.is_complete);
        let imports = self.imports(mistake);
        let rule = |version: &Generalised<'_>| Rule {
            spelling: Spelling::resolving(&version.rewrite, &imports),
            rewrite: version.rewrite.clone(),
            role: Role::Mutate,
            is_local: false,
        };
        let rules: Vec<_> = versions.iter().map(rule).collect();
        let mut outcomes = vec![(false, FxHashSet::default()); rules.len()];
        let matcher = Matcher::new(compiled(rules.iter().map(Rule::body).collect::<Vec<_>>()));
        each_match_in(mistake.words.own.unit, &self.fixed, &matcher, |found| {
            let index = found.origin.operator;
            let (works, mutants) = &mut outcomes[index];
            let may_prove = !*works && begins_at(found, versions[index].anchor);
            if may_prove || mutants.len() < MAX_COUNTED_MUTANTS {
                let result = found.result();
                *works |= may_prove && result.is_some();
                mutants.extend(result);
            }
        });
        let counts = outcomes.iter().map(|(works, mutants)| works.then_some(mutants.len()));
        let most = counts.clone().flatten().min().unwrap_or(0).max(MAX_OWN_MUTANTS);
        let tried = rules.into_iter().zip(&versions).zip(counts);
        let working = tried.filter(|(_, count)| count.is_some_and(|count| count <= most));
        let (mut rules, anchors): (Vec<_>, Vec<_>) =
            working.map(|((rule, version), _)| (rule, version.anchor)).unzip();
        rules.extend(
            rules.first().cloned().zip(anchors.first()).map(|(rule, &anchor)| local(rule, anchor)),
        );
        rules
    }

    /// The rules that find `mistake` in the buggy function, and nothing in the fixed one. Those for the
    /// whole project come first. `right` are its makers, whose patterns are the right code.
    pub(super) fn finders(&self, mistake: &Mistake<'_, '_>, right: &[Rule]) -> Vec<Rule> {
        let (forwards, imports) = (mistake.forwards(), self.imports(mistake));
        let words = Vocabulary::new(mistake.words.other, mistake.words.own);
        let whole = if words.own.unit.kind() == Kind::Def { "function" } else { "module" };
        // A fix that adds code leaves the buggy form in place, so the added code must be ruled out.
        let guards = right.iter().filter(|maker| !maker.is_local).take(2).map(|maker| {
            let pattern = &maker.rewrite.places[0].pattern[..];
            let is_value = pattern[0].kind().is_some_and(Kind::is_expression);
            Some((if is_value { "statement" } else { whole }, pattern))
        });
        let guards: Vec<_> = std::iter::once(None).chain(guards).collect();
        let finder = |Generalised { rewrite, anchor, is_complete, .. }: Generalised<'_>| {
            // A function of the file's own may be gone when the bug is back.
            let is_reached =
                |name: &String| name == "self" || imports.iter().any(|own| own.name == *name);
            let is_writable = is_complete
                && rewrite.variables.is_empty()
                && unreached(&rewrite).iter().all(is_reached);
            let fix = is_writable.then(|| (Role::Fix, rewrite.clone()));
            let rule = fix.into_iter().chain([(Role::Find, only_pattern(&rewrite))]).find_map(
                |(role, rewrite)| {
                    let guarded = guards.iter().map(|guard| {
                        let spelling = Spelling::of(rewrite.clone()).needing(&imports);
                        let spelling = guard
                            .iter()
                            .fold(spelling, |own, (around, code)| own.unless(around, code));
                        Rule { rewrite: rewrite.clone(), spelling, role, is_local: false }
                    });
                    self.first_to_tell_apart(guarded.collect(), &words, anchor)
                },
            )?;
            Some((local(rule.clone(), anchor), rule))
        };
        let versions = versions(&forwards.iter().collect::<Vec<_>>(), &words).into_iter();
        let (locals, general): (Vec<_>, Vec<_>) = versions.filter_map(finder).take(2).unzip();
        general.into_iter().filter(is_recognisable).chain(locals).collect()
    }

    /// The first of some finders that matches the buggy function at `anchor`, and not the fixed one.
    fn first_to_tell_apart(
        &self,
        rules: Vec<Rule>,
        words: &Vocabulary<'_, '_>,
        anchor: Node<'_>,
    ) -> Option<Rule> {
        let finder = Matcher::for_fixes(compiled(rules.iter().map(Rule::body).collect::<Vec<_>>()));
        let mut works = vec![false; rules.len()];
        each_match_in(words.own.unit, &self.buggy, &finder, |found| {
            let index = found.origin.operator;
            works[index] |=
                begins_at(found, anchor) && (rules[index].role == Role::Find || is_sound(found));
        });
        each_match_in(words.other.unit, &self.fixed, &finder, |found| {
            works[found.origin.operator] = false
        });
        rules.into_iter().zip(works).find_map(|(rule, works)| works.then_some(rule))
    }

    /// The imported names in a mistake's function, each with its full name.
    pub(super) fn imports<'t>(&self, mistake: &Mistake<'_, 't>) -> Vec<Import> {
        let import = |name: Node<'t>| {
            let meaning = mistake.words.import_of(name)?;
            let meaning =
                if meaning.starts_with('.') { self.module.resolve(&meaning)? } else { meaning };
            Some(Import { name: name.label().into(), meaning })
        };
        let names = mistake.nodes().filter(|node| node.kind() == Kind::Name);
        let mut imports: Vec<_> = names.filter_map(import).collect();
        imports.sort();
        imports.dedup_by(|later, earlier| later.name == earlier.name);
        imports
    }
}

/// The different rewrites of `edits`, the plainest first.
fn versions<'t>(edits: &[&Edit<'t>], words: &Vocabulary<'_, 't>) -> Vec<Generalised<'t>> {
    let levels = Level::SPECIFIC.into_iter().filter(|_| !edits.is_empty());
    let mut versions: Vec<_> = levels.filter_map(|level| generalise(edits, words, level)).collect();
    versions.retain(|version| version.rewrite.size() <= MAX_TERMS);
    versions.dedup_by(|later, earlier| later.rewrite == earlier.rewrite);
    versions
}

/// Calls `on_match` with the matches in `unit`, of whose tree `source` is a copy.
fn each_match_in<'a>(
    unit: Node<'_>,
    source: &'a Source,
    matcher: &'a Matcher,
    mut on_match: impl FnMut(&Match<'a>),
) {
    let unit = source.tree().node(unit.id());
    matcher.matches(source.tree(), |found| {
        if unit.contains(found.site.first()) {
            on_match(&found);
        }
    });
}

/// Whether the fix of a match can be made, and breaks nothing.
pub(super) fn is_sound(found: &Match<'_>) -> bool {
    let rewriter = Rewriter::new(found.site.parent.tree());
    let edit = found.change().and_then(|change| found.edit(&change, &rewriter));
    edit.is_some_and(|edit| flaws(found.site.first(), &edit, &[]).is_empty())
}

fn begins_at(found: &Match<'_>, anchor: Node<'_>) -> bool {
    found.site.first().unwrapped().id() == anchor.unwrapped().id()
}

fn local(rule: Rule, anchor: Node<'_>) -> Rule {
    Rule { spelling: rule.spelling.within(&Home::of(anchor)), is_local: true, ..rule }
}

fn only_pattern(rewrite: &Rewrite) -> Rewrite {
    let place = Sides { pattern: rewrite.places[0].pattern.clone(), replacement: Vec::new() };
    Rewrite { places: vec![place], variables: Vec::new() }
}

/// Whether a buggy form says enough to be looked for in a whole project. `get` alone does not tell a
/// session from a dict, and a statement belongs with a new neighbour only if the two share a value.
fn is_recognisable(Rule { rewrite, role, .. }: &Rule) -> bool {
    let [Sides { pattern, replacement }] = &rewrite.places[..] else { return false };
    let added: Vec<Term> =
        replacement.iter().filter(|root| !pattern.contains(root)).cloned().collect();
    let is_addition = pattern.iter().all(|root| replacement.contains(root));
    // Masking may hide such a string from the count of today's places.
    let is_word =
        |part: &Term| part.kind() == Some(Kind::Str) && part.label().contains(char::is_alphabetic);
    *role == Role::Fix
        && rewrite.size() <= MAX_GENERAL_TERMS
        && !added.is_empty()
        && (!is_addition || term::holes(&added).next().is_some())
        && !term::parts(pattern).any(is_word)
        && rewrite.matched_names().any(|name| !is_built_in_method(name) && !is_builtin_name(name))
}
