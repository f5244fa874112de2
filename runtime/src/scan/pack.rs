//! Runs the `fix`es and `find`s of packs over a file.

use std::ops::Range;
use std::sync::Arc;

use mbhmpi_python::{Bindings, Edit, Field, Modules, Node, Overlay, Rewriter};
use rustc_hash::FxHashSet;

use crate::file::FileAnalysis;
use crate::ids::Ids;
use crate::program::{
    Class, Condition, Operator, Paths, Program, Purpose, Relation, Rewrite, Test, message_pieces,
};
use crate::ranking::Ranking;
use crate::scan::comments::with_comments;
use crate::scan::finding::{File, Finding, Remedy};
use crate::scan::ignore::Ignores;
use crate::scan::sound::{MINED_TAG, flaws, spelled_names};
use crate::{Match, Matcher};

/// A message quotes no more of a hole.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// Packs ready to search any number of files, from any number of threads.
pub struct Scanner {
    matcher: Matcher,
    /// For each program, the `paths` of each operator that has some.
    paths: Vec<Vec<Option<Paths>>>,
}

impl Scanner {
    pub fn new(programs: Vec<Program>) -> Self {
        let compiled = |operator: &Operator| {
            let patterns = Some(&operator.reporting.paths).filter(|patterns| !patterns.is_empty());
            Paths::new(patterns?).ok()
        };
        let of_program = |program: &Program| program.pack.operators.iter().map(compiled).collect();
        Self {
            paths: programs.iter().map(of_program).collect(),
            matcher: Matcher::for_fixes(programs),
        }
    }

    /// The same packs, for a project in which `files` have other contents than on disk, or none.
    pub fn overlaid(&self, files: &Overlay) -> Self {
        let mut scanner = Self::new(self.matcher.programs().cloned().collect());
        for program in &mut scanner.matcher.programs {
            program.modules = Modules::overlaid(files.clone());
        }
        scanner
    }

    /// Whether a file's findings can depend on the project's other files.
    pub fn reads_other_files(&self) -> bool {
        let searches = self.matcher.programs().flat_map(|program| program.pack.searches());
        let mut tests = searches.flat_map(Rewrite::conditions).flat_map(Condition::tests);
        tests.any(|(_, test)| match test {
            Test::Names(_) => true,
            Test::Is(classes) => {
                classes.iter().any(|class| matches!(class, Class::Own | Class::Coroutine))
            }
            Test::Related(relation, _) => {
                matches!(relation, Relation::Accepts | Relation::Omits | Relation::Fills)
            }
            _ => false,
        })
    }

    /// Whether the `paths` of some operator ask for the file that has this name in its project.
    pub fn asks_for(&self, name: &str) -> bool {
        self.paths.iter().flatten().flatten().any(|paths| paths.ask_for(name))
    }

    /// The findings, heaviest first. Where several fixes change the same code, only the heaviest is
    /// kept, as they are one mistake to the reader. Where an operator has a fix, its `find` is silent.
    ///
    /// A file that `is_extra`, as a test is, gets only the operators whose `paths` ask for it.
    pub fn findings(&self, file: &Arc<File>, is_extra: bool) -> Vec<Finding> {
        let tree = file.source.tree();
        let (analysis, rewriter) = (FileAnalysis::new(tree), Rewriter::new(tree));
        let mut ranking = Ranking::new(&self.matcher, &analysis, None);
        let (mut ids, ignores) = (Ids::new(&file.name), Ignores::of(tree));
        let (mut results, mut changed, mut said) =
            <(FxHashSet<_>, FxHashSet<_>, FxHashSet<_>)>::default();
        let mut findings = Vec::new();
        while let Some(found) = ranking.next() {
            let operator = self.matcher.operator_of(found.origin);
            let applies = match &self.paths[found.origin.program][found.origin.operator] {
                Some(paths) if is_extra => paths.ask_for(&file.name),
                Some(paths) => paths.allow(&file.name),
                None => !is_extra,
            };
            if !applies || found.weight == 0.0 {
                continue;
            }
            let message =
                operator.reporting.message.as_deref().map(|text| quoting(text, &found.bindings));
            let (id, edit) = if operator.rewrites[found.origin.rewrite].purpose == Purpose::Find {
                if !said.insert((&operator.name, found.site.first().id(), message.clone())) {
                    continue;
                }
                (
                    ids.next(&found.site, mbhmpi_python::hash_bytes(0, operator.name.as_bytes())),
                    None,
                )
            } else {
                let Some(change) = found.change() else { continue };
                let Some(edit) = found.edit(&change, &rewriter) else { continue };
                let site = change.changed();
                let is_flawed = || {
                    let globals =
                        spelled_names(&operator.rewrites[found.origin.rewrite].replacement);
                    !flaws(found.site.first(), &edit, &globals).is_empty()
                };
                if file.source.encode(&edit.text).is_none()
                    || operator.tags.iter().any(|tag| tag == MINED_TAG) && is_flawed()
                    || !results.insert(edit.result)
                    || !changed.insert((site.parent.id(), site.slots))
                {
                    continue;
                }
                (ids.next(&found.site, change.fingerprint()), Some(edit))
            };
            ranking.count(&found);
            if !ignores.cover(found.site.first(), &operator.name) {
                let own = (!found.is_single()).then(|| found.change()).flatten();
                let own_edit = own.and_then(|change| rewriter.edit(&change));
                let finding = self.finding(file, &found, id, edit, &analysis);
                findings.push(Finding { message, own_edit, ..finding });
            }
        }
        let key = |finding: &Finding| (finding.fix.operator.clone(), finding.matched.start);
        let fixed: FxHashSet<_> =
            findings.iter().filter(|finding| finding.remedy != Remedy::None).map(key).collect();
        findings.retain(|finding| finding.remedy != Remedy::None || !fixed.contains(&key(finding)));
        findings
    }

    fn finding(
        &self,
        file: &Arc<File>,
        found: &Match<'_>,
        id: String,
        edit: Option<Edit>,
        analysis: &FileAnalysis<'_>,
    ) -> Finding {
        let (tree, operator) = (file.source.tree(), self.matcher.operator_of(found.origin));
        let (first, last) = (found.site.first(), found.site.nodes().next_back());
        let matched = first.range().start..last.unwrap_or(first).range().end;
        let (place, (range, text), remedy) = match edit {
            None => {
                let place = if found.site.slots.len() == 1 { head(first) } else { matched.clone() };
                (place.clone(), (place.clone(), tree.text()[place].to_owned()), Remedy::None)
            }
            Some(edit) => {
                // An import or a second edit may lie far above the mistake.
                let line_of = |offset| tree.position(offset).line;
                let starts_above = line_of(edit.range.start) < line_of(first.line().range().start);
                let place = if starts_above { first.range() } else { edit.range.clone() };
                let (edit, loses_one) = with_comments(tree, analysis.comments(), edit);
                (
                    place,
                    (edit.range, edit.text),
                    if loses_one { Remedy::Shown } else { Remedy::Safe },
                )
            }
        };
        let fix = self.matcher.mutation(found, id, range, text, &file.name, &file.source);
        Finding {
            matched,
            remedy,
            doc: operator.doc.clone(),
            ask: operator.ask.clone(),
            severity: operator.reporting.severity,
            link: operator.reporting.link.clone(),
            ..Finding::new(file, fix, place)
        }
    }
}

/// A node without its body.
fn head(node: Node<'_>) -> Range<usize> {
    let line =
        if node.kind().is_compound() { node.get(Field::FirstClause).unwrap_or(node) } else { node };
    let body = line.children().find(|part| part.kind().holds_lines());
    node.range().start..body.map_or(node.range().end, |body| body.range().start)
}

/// The message with each hole's code, on one line and cut short.
fn quoting(message: &str, bindings: &Bindings<'_>) -> String {
    let mut text = String::new();
    for (words, hole) in message_pieces(message) {
        let code = bindings.get(hole.trim_start_matches('$')).map_or("", |code| code.text());
        let mut characters =
            code.lines().flat_map(|line| " ".chars().chain(line.trim().chars())).skip(1);
        text += words;
        text.extend(characters.by_ref().take(MAX_QUOTED_CHARACTERS));
        text.extend(characters.next().map(|_| '…'));
    }
    text
}
