//! Why each rule did or did not fire in a file, or at one of its lines.

mod operators;
mod templates;

use mbhmpi_python::{Keyword, Node, Source};

use crate::file::FileAnalysis;
use crate::interpreter::all_targets;
use crate::loaded::LoadedProgram;
use crate::{Matcher, Mutant};

#[derive(Clone, Debug)]
pub struct Explanation {
    /// The nesting tree in preorder; for one line, only the nests around it and their children.
    pub nests: Vec<NestLine>,
    pub rules: Vec<RuleTrace>,
}

#[derive(Clone, Debug)]
pub struct NestLine {
    pub depth: usize,
    pub keyword: Keyword,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct RuleTrace {
    pub name: String,
    pub template: String,
    pub applications: Vec<ApplicationTrace>,
}

#[derive(Clone, Debug)]
pub struct ApplicationTrace {
    /// What follows `at` in the rule, such as `outermost k`.
    pub at: String,
    /// The lines of the targets, or why the template gave none.
    pub targets: Result<Vec<usize>, String>,
    pub operators: Vec<(String, Step)>,
}

/// The furthest step that an operator reached, in the order in which they are taken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// No target has the operator's keyword.
    Keyword,
    /// No pattern matches. With the nearest miss, if one got past its first node.
    Pattern(Option<String>),
    Place(String),
    Condition(String),
    Replacement(String),
    /// Another operator gives the same mutants, and owns them.
    Duplicate(String),
    /// The operator gives mutants, at these lines.
    Fired(Vec<usize>),
}

/// Explains one program for a file, or for one of its lines.
struct Explainer<'i, 'a> {
    loaded: &'a LoadedProgram,
    file: &'i FileAnalysis<'a>,
    line: Option<usize>,
    /// The nests that hold the line, or all.
    nests: &'i [usize],
    mutants: &'i [Mutant],
}

impl Matcher {
    /// `line` narrows the question to the code on that line.
    pub fn explain(&self, source: &Source, line: Option<usize>) -> Explanation {
        let (file, mutants) =
            (FileAnalysis::new(source.tree()), self.mutants("", source, None).mutants);
        let all = file.nesting().nests();
        let nests: Vec<_> = (0..all.len())
            .filter(|&nest| nest == 0 || covers(file.tree.node(all[nest].node), line))
            .collect();
        let is_shown = |&nest: &usize| {
            all[nest].parent.is_none_or(|parent| {
                nests.binary_search(&nest).is_ok()
                    || parent > 0 && nests.binary_search(&parent).is_ok()
            })
        };
        let row = |nest: usize| NestLine {
            depth: file.nesting().ancestors(nest).count() - 1,
            keyword: all[nest].keyword,
            line: line_of_nest(&file, nest),
        };
        let rules = self.programs.iter().flat_map(|loaded| {
            Explainer { loaded, file: &file, line, nests: &nests, mutants: &mutants }.rules()
        });
        Explanation {
            nests: (0..all.len()).filter(is_shown).map(row).collect(),
            rules: rules.collect(),
        }
    }
}

impl Explainer<'_, '_> {
    fn rules(&self) -> Vec<RuleTrace> {
        let rules = self.loaded.program.pack.rules.iter().zip(all_targets(self.loaded, self.file));
        let trace = |(rule, targets): (&crate::program::Rule, Vec<Vec<usize>>)| {
            let applications =
                rule.applications.iter().zip(targets).map(|(application, mut targets)| {
                    targets.retain(|nest| self.nests.binary_search(nest).is_ok());
                    let operators = application
                        .operators
                        .iter()
                        .filter(|_| !targets.is_empty())
                        .map(|&operator| self.operator(operator as usize, &targets));
                    ApplicationTrace {
                        at: format!(
                            "{}{}",
                            if application.outermost { "outermost " } else { "" },
                            application.label
                        ),
                        operators: operators.collect(),
                        targets: match targets.as_slice() {
                            [] => Err(self.why_no_target(&rule.template, application)),
                            nests => Ok(nests
                                .iter()
                                .map(|&nest| line_of_nest(self.file, nest))
                                .collect()),
                        },
                    }
                });
            RuleTrace {
                name: rule.name.clone(),
                template: rule.template.to_string(),
                applications: applications.collect(),
            }
        };
        rules.map(trace).collect()
    }
}

fn line_of(node: Node<'_>) -> usize {
    node.tree().position(node.range().start).line
}

/// The line of the keyword, below any decorators.
fn line_of_nest(file: &FileAnalysis<'_>, nest: usize) -> usize {
    let node = file.tree.node(file.nesting().nests()[nest].node);
    line_of(if node.defined_name().is_some() { node.name() } else { node })
}

fn covers(node: Node<'_>, line: Option<usize>) -> bool {
    line.is_none_or(|line| {
        (line_of(node)..=node.tree().position(node.range().end).line).contains(&line)
    })
}
