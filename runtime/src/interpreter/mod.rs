//! The rules read plainly: each pattern on its own, by recursion, with no bytecode.
//!
//! This is the meaning that the compiler and the VM must keep, and tests hold them to it. It is
//! slow, but it can say where a match failed, which is what `explain` needs.

pub(crate) mod pattern;
pub(crate) mod template;

use std::ops::ControlFlow;

use mbhmpi_python::{Bindings, Keyword, Modules, Node, Site, Tree};

use self::pattern::Attempt;
use crate::conditions::{Context, Searcher};
use crate::file::FileAnalysis;
use crate::loaded::LoadedProgram;
use crate::matcher::solve;
use crate::parsed::ParsedRewrite;
use crate::places::nests_with;
use crate::{Match, Matcher, Origin};

/// Searches without the VM.
pub(crate) struct PlainSearcher<'a> {
    pub(crate) loaded: &'a LoadedProgram,
}

impl<'a> Searcher<'a> for PlainSearcher<'a> {
    fn modules(&self) -> &Modules {
        &self.loaded.modules
    }

    fn regex_matches(&self, regex: &str, text: &str) -> bool {
        self.loaded.regex_matches(regex, text)
    }

    fn pattern_matches(
        &self,
        pattern: &str,
        mut nodes: &mut dyn Iterator<Item = Node<'a>>,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        let Some(pattern) = self.loaded.probed_pattern(pattern) else { return false };
        (&mut nodes).any(|node| {
            Attempt::new(pattern).at(node, bindings, &mut |_, _| ControlFlow::Break(())).is_break()
        })
    }
}

/// For each rule and each of its applications, the nests that are its targets.
pub(crate) fn all_targets(loaded: &LoadedProgram, file: &FileAnalysis<'_>) -> Vec<Vec<Vec<usize>>> {
    let rules = loaded.program.pack.rules.iter();
    rules
        .map(|rule| {
            rule.applications
                .iter()
                .map(|application| template::targets(file.nesting(), &rule.template, application))
                .collect()
        })
        .collect()
}

/// The nests of the operator's keyword that have `site` in the operator's place, innermost first.
pub(crate) fn nests_for(
    loaded: &LoadedProgram,
    file: &FileAnalysis<'_>,
    operator: usize,
    parsed: &ParsedRewrite,
    site: &Site<'_>,
) -> Vec<(usize, Keyword)> {
    let (operator, nesting) = (&loaded.program.pack.operators[operator], file.nesting());
    let nests = site
        .nodes()
        .flat_map(|node| nests_with(nesting, node, operator.place, parsed.fits_header()));
    nests
        .map(|nest| (nest, nesting.nests()[nest].keyword))
        .filter(|&(_, keyword)| operator.keyword.is_none_or(|wanted| wanted == keyword))
        .collect()
}

impl Matcher {
    /// The same matches as [`Matcher::matches`] finds, in another order and without the bytecode.
    pub fn interpret<'a>(&'a self, tree: &'a Tree) -> Vec<Match<'a>> {
        let (file, mut matches) = (FileAnalysis::new(tree), Vec::new());
        for (program, loaded) in self.programs.iter().enumerate() {
            let targets = all_targets(loaded, &file);
            for (operator, definition) in loaded.program.pack.operators.iter().enumerate() {
                for rewrite in 0..definition.rewrites.len() {
                    interpret_rewrite(
                        loaded,
                        &file,
                        &targets,
                        Origin { program, operator, rewrite, rule: 0 },
                        &mut matches,
                    );
                }
            }
        }
        matches
    }
}

fn interpret_rewrite<'a>(
    loaded: &'a LoadedProgram,
    file: &FileAnalysis<'a>,
    targets: &[Vec<Vec<usize>>],
    origin: Origin,
    matches: &mut Vec<Match<'a>>,
) {
    let Some(parsed) = loaded.parsed(origin.operator, origin.rewrite) else { return };
    let (rules, definition) =
        (&loaded.program.pack.rules, &loaded.program.pack.operators[origin.operator]);
    let applies = |rule: usize, nest: usize| {
        let mut applications = rules[rule].applications.iter().zip(&targets[rule]);
        applications.any(|(application, targets)| {
            application.operators.contains(&(origin.operator as u32)) && targets.contains(&nest)
        })
    };
    for node in file.tree.root().descendants().filter(|&node| loaded.is_anchor(node)) {
        let _ = Attempt::new(&parsed.pattern).at(
            node,
            &mut Bindings::default(),
            &mut |site, bindings| {
                let target = nests_for(loaded, file, origin.operator, parsed, site)
                    .into_iter()
                    .find_map(|(nest, keyword)| {
                        (0..rules.len())
                            .filter(|&rule| applies(rule, nest))
                            .min_by_key(|&rule| &rules[rule].name)
                            .map(|rule| (rule, keyword))
                    });
                if let Some((rule, keyword)) = target.filter(|_| parsed.counts_at(site)) {
                    let plain = PlainSearcher { loaded };
                    let (context, origin) =
                        (Context::new(file, site, &plain), Origin { rule, ..origin });
                    solve(&context, definition, parsed, (origin, keyword), bindings, |found| {
                        matches.push(found)
                    });
                }
                ControlFlow::Continue(())
            },
        );
    }
}
