//! A program made ready to run. Its patterns and regexes are parsed when first needed.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use mbhmpi_bytecode::{Instruction, Program, Template, Test};
use mbhmpi_python::{Bindings, Form, Kind, Node, Pattern, Replacement, Site};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::conditions::Searcher;
use crate::vm::Vm;

pub(crate) struct Loaded {
    pub(crate) program: Program,
    /// Each different way in which the rules pick targets.
    pub(crate) selectors: Vec<Selector>,
    /// For each operator, the rules that apply it, in order of their names, with their selectors.
    pub(crate) applications: Vec<Vec<(usize, usize)>>,
    rewrites: Vec<Vec<OnceLock<Option<Parsed>>>>,
    regexes: FxHashMap<String, OnceLock<Option<Regex>>>,
    /// For the interpreter, in the order of the program's probes.
    probed: Vec<OnceLock<Option<Pattern>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    pub(crate) template: Template,
    pub(crate) label: String,
    pub(crate) outermost: bool,
}

pub(crate) struct Parsed {
    pub(crate) pattern: Pattern,
    pub(crate) replacement: Replacement,
}

impl Parsed {
    /// False for a lone `$x` at a statement that is only an expression, as that has its own match,
    /// and for a run of statements among clauses.
    pub(crate) fn counts_at(&self, site: &Site<'_>) -> bool {
        match self.pattern.form() {
            Form::Expression => site.first().kind() != Kind::Expression,
            Form::Statements => !site.first().kind().is_clause(),
            Form::Empty | Form::Header | Form::Clauses => true,
        }
    }
}

impl Loaded {
    pub(crate) fn new(program: Program) -> Self {
        let (operators, rules) = (&program.pack.operators, &program.pack.rules);
        let mut by_name: Vec<_> = rules.iter().enumerate().collect();
        by_name.sort_by_key(|(_, rule)| &rule.name);
        let (mut selectors, mut known) = (Vec::new(), FxHashMap::default());
        let mut applications = vec![Vec::new(); operators.len()];
        for (index, rule) in by_name {
            for application in &rule.applications {
                let selector = *known
                    .entry((&rule.template, &application.label, application.outermost))
                    .or_insert_with(|| {
                        selectors.push(Selector {
                            template: rule.template.clone(),
                            label: application.label.clone(),
                            outermost: application.outermost,
                        });
                        selectors.len() - 1
                    });
                application
                    .operators
                    .iter()
                    .for_each(|&operator| applications[operator as usize].push((index, selector)));
            }
        }
        let rewrites = operators
            .iter()
            .map(|operator| operator.rewrites.iter().map(|_| OnceLock::new()).collect())
            .collect();
        let conditions = operators
            .iter()
            .flat_map(|operator| &operator.rewrites)
            .flat_map(|rewrite| rewrite.conditions());
        let regexes =
            conditions.flat_map(|condition| condition.tests()).filter_map(|(_, test)| match test {
                Test::Search(regex) => Some((regex.clone(), OnceLock::new())),
                _ => None,
            });
        let regexes = regexes.collect();
        let probed = program.probes.iter().map(|_| OnceLock::new()).collect();
        Self { program, selectors, applications, rewrites, regexes, probed }
    }

    pub(crate) fn probed_pattern(&self, text: &str) -> Option<&Pattern> {
        let index =
            self.program.probes.binary_search_by(|probe| probe.pattern.as_str().cmp(text)).ok()?;
        self.probed[index].get_or_init(|| Pattern::parse(text).ok()).as_ref()
    }

    pub(crate) fn parsed(&self, operator: usize, rewrite: usize) -> Option<&Parsed> {
        let parse = || {
            let (pattern, replacement) =
                self.program.pack.operators[operator].rewrites[rewrite].parse().ok()?;
            Some(Parsed { pattern, replacement })
        };
        self.rewrites[operator][rewrite].get_or_init(parse).as_ref()
    }
}

impl<'a> Searcher<'a> for &'a Loaded {
    fn regex_matches(&self, regex: &str, text: &str) -> bool {
        let compiled = self
            .regexes
            .get(regex)
            .and_then(|cell| cell.get_or_init(|| Regex::new(regex).ok()).as_ref());
        compiled.is_some_and(|compiled| compiled.is_match(text))
    }

    fn pattern_matches(
        &self,
        pattern: &str,
        mut nodes: &mut dyn Iterator<Item = Node<'a>>,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        let Some(entry) = self.program.probe(pattern) else { return false };
        let (mut vm, mark) = (Vm::default(), bindings.mark());
        let code = &self.program.code;
        (&mut nodes).any(|node| {
            let flow = vm.run(code, entry, node, |vm, reached| {
                let is_found =
                    matches!(reached, Instruction::Found(captures) if vm.bind(captures, bindings));
                bindings.undo_to(mark);
                if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            flow.is_break()
        })
    }
}
