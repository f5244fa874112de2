//! A program made ready to run. Its patterns and regexes are parsed when first needed.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use crate::program::{Instruction, Program, Purpose, Rule, Template, Test};
use mbhmpi_python::{Bindings, Modules, Node, Pattern};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::conditions::Searcher;
use crate::parsed::{NonValues, ParsedRewrite};
use crate::vm::{FirstKinds, Vm, is_anchor};

pub(crate) struct LoadedProgram {
    pub(crate) program: Program,
    pub(crate) first_kinds: FirstKinds,
    /// Each different way in which the rules pick targets.
    pub(crate) selectors: Vec<Selector>,
    /// For each operator, the rules that apply it, in order of their names, with their selectors.
    pub(crate) applications: Vec<Vec<(usize, usize)>>,
    /// Whether the operators' `fix`es and `find`s are matched, in place of their other rewrites.
    finds_fixes: bool,
    /// The code other than values at which any rewrite is tried.
    non_values: NonValues,
    rewrites: Vec<Vec<OnceLock<Option<ParsedRewrite>>>>,
    regexes: FxHashMap<String, OnceLock<Option<Regex>>>,
    /// The pattern of each of the program's probes, for the interpreter.
    probed: Vec<OnceLock<Option<Pattern>>>,
    pub(crate) modules: Modules,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    pub(crate) template: Template,
    pub(crate) label: String,
    pub(crate) outermost: bool,
}

impl LoadedProgram {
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
        let all = operators.iter().flat_map(|operator| &operator.rewrites);
        let non_values = all.map(NonValues::asked_by).fold(NonValues::default(), NonValues::or);
        Self {
            first_kinds: FirstKinds::of(&program.code),
            program,
            selectors,
            applications,
            finds_fixes: false,
            non_values,
            rewrites,
            regexes,
            probed,
            modules: Modules::default(),
        }
    }

    /// Keywords, places and templates describe right code, so a fix is looked for everywhere.
    pub(crate) fn for_fixes(mut program: Program) -> Self {
        for operator in &mut program.pack.operators {
            (operator.keyword, operator.place) = (None, None);
        }
        for rule in &mut program.pack.rules {
            let applied = rule.applications.iter().flat_map(|application| &application.operators);
            *rule = Rule::everywhere(&rule.name, applied.copied().collect());
        }
        Self { finds_fixes: true, ..Self::new(program) }
    }

    /// Whether any of the program's patterns is tried at `node`.
    #[inline]
    pub(crate) fn is_anchor(&self, node: Node<'_>) -> bool {
        is_anchor(node) || self.non_values.includes(node)
    }

    pub(crate) fn probed_pattern(&self, text: &str) -> Option<&Pattern> {
        let index =
            self.program.probes.binary_search_by(|probe| probe.pattern.as_str().cmp(text)).ok()?;
        self.probed[index]
            .get_or_init(|| Pattern::parse_as(text, self.program.strictness).ok())
            .as_ref()
    }

    /// `None` for a rewrite that is not to be matched.
    pub(crate) fn parsed(&self, operator: usize, rewrite: usize) -> Option<&ParsedRewrite> {
        let parse = || {
            let rewrite = &self.program.pack.operators[operator].rewrites[rewrite];
            ((rewrite.purpose != Purpose::Mutate) == self.finds_fixes)
                .then(|| ParsedRewrite::new(rewrite, self.program.strictness))
                .flatten()
        };
        self.rewrites[operator][rewrite].get_or_init(parse).as_ref()
    }
}

impl<'a> Searcher<'a> for &'a LoadedProgram {
    fn modules(&self) -> &Modules {
        &self.modules
    }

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
