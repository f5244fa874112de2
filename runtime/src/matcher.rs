//! Finds every place in a file where a rule applies a rewrite.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use mbhmpi_bytecode::{Instruction, Operator, Program};
use mbhmpi_python::{Bindings, Change, Form, Keyword, NodeId, Replacement, Site, Tree};

use crate::conditions::Scene;
use crate::file::File;
use crate::loaded::{Loaded, Parsed};
use crate::places::nests_with;
use crate::targets::{NestSet, targets};
use crate::vm::{Vm, is_anchor};

/// Programs ready to run over any number of files, from any number of threads.
pub struct Matcher {
    pub(crate) programs: Vec<Loaded>,
}

/// Which rewrite a match or a mutant comes from, and by which rule. Each is an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub program: usize,
    pub operator: usize,
    pub rewrite: usize,
    pub rule: usize,
}

/// A pattern that matches at a rule's target, with its `where` holding.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    pub origin: Origin,
    /// The target's keyword.
    pub keyword: Keyword,
    pub site: Site<'a>,
    pub bindings: Bindings<'a>,
    /// The operator's weight, times each scale that holds.
    pub weight: f64,
    pub(crate) replacement: &'a Replacement,
}

impl<'a> Match<'a> {
    /// The new code. It is not yet known to compile. `None` if it is no different, or does not fit.
    pub fn change(&self) -> Option<Change<'a>> {
        Change::new(self.site.clone(), self.replacement, &self.bindings)
    }
}

impl Matcher {
    pub fn new(programs: Vec<Program>) -> Self {
        Self { programs: programs.into_iter().map(Loaded::new).collect() }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.programs.iter().map(|loaded| &loaded.program)
    }

    pub(crate) fn operator_of(&self, origin: Origin) -> &Operator {
        &self.programs[origin.program].program.pack.operators[origin.operator]
    }

    /// Calls `on_match` with each match, program by program in order of position. Gives the nodes
    /// at which a pattern had more ways to match than were tried.
    pub fn matches<'a>(
        &'a self,
        tree: &'a Tree,
        mut on_match: impl FnMut(Match<'a>),
    ) -> Vec<NodeId> {
        self.matches_in(&File::new(tree), &mut |found, _| on_match(found))
    }

    pub(crate) fn matches_in<'a>(
        &'a self,
        file: &File<'a>,
        on_match: OnMatch<'_, 'a>,
    ) -> Vec<NodeId> {
        let (mut vm, mut bindings, mut crowded) = (Vm::default(), Bindings::default(), Vec::new());
        for (program, loaded) in self.programs.iter().enumerate() {
            let pass = Pass {
                program,
                loaded,
                file,
                targets: loaded.selectors.iter().map(|_| OnceCell::new()).collect(),
            };
            for node in file.tree.root().descendants().filter(|&node| is_anchor(node)) {
                let _ = vm.run(&loaded.program.code, 0, node, |vm, reached| {
                    pass.accept(vm, reached, &mut bindings, on_match);
                    ControlFlow::Continue(())
                });
                if std::mem::take(&mut vm.gave_up) {
                    crowded.push(node.id());
                }
            }
        }
        crowded
    }
}

/// Gets each match, and the scene in which more conditions can be put to it.
pub(crate) type OnMatch<'k, 'a> = &'k mut dyn FnMut(Match<'a>, &Scene<'_, 'a>);

/// One program at work on one file.
struct Pass<'p, 'a> {
    program: usize,
    loaded: &'a Loaded,
    file: &'p File<'a>,
    /// For each of the program's selectors.
    targets: Vec<OnceCell<NestSet>>,
}

impl<'a> Pass<'_, 'a> {
    fn accept(
        &self,
        vm: &mut Vm<'a>,
        reached: &'a Instruction,
        bindings: &mut Bindings<'a>,
        on_match: OnMatch<'_, 'a>,
    ) -> Option<()> {
        let Instruction::Accept { operator, rewrite, end, captures } = reached else { return None };
        let (operator, rewrite) = (*operator as usize, *rewrite as usize);
        bindings.undo_to(0);
        vm.bind(captures, bindings).then_some(())?;
        let (site, parsed) = (vm.site(*end)?, self.loaded.parsed(operator, rewrite)?);
        parsed.counts_at(&site).then_some(())?;
        let (rule, keyword) = self.target(operator, &site, parsed)?;
        let origin = Origin { program: self.program, operator, rewrite, rule };
        let scene = Scene::new(self.file, &site, &self.loaded);
        let definition = &self.loaded.program.pack.operators[operator];
        solve(&scene, definition, rewrite, bindings, |bindings, weight| {
            let (site, bindings) = (site.clone(), bindings.clone());
            on_match(
                Match { origin, keyword, site, bindings, weight, replacement: &parsed.replacement },
                &scene,
            );
        });
        vm.gave_up |= scene.gave_up();
        Some(())
    }

    /// The rule that applies `operator` at the innermost target with `site` in the right place.
    fn target(
        &self,
        operator: usize,
        site: &Site<'a>,
        parsed: &Parsed,
    ) -> Option<(usize, Keyword)> {
        let (definition, nesting) =
            (&self.loaded.program.pack.operators[operator], self.file.nesting());
        let mut nests = site.nodes().flat_map(|node| {
            nests_with(nesting, node, definition.place, parsed.pattern.form() == Form::Header)
        });
        nests.find_map(|nest| {
            let keyword = nesting.nests()[nest].keyword;
            definition.keyword.is_none_or(|wanted| wanted == keyword).then_some(())?;
            let (rule, _) = self.loaded.applications[operator]
                .iter()
                .find(|&&(_, selector)| self.targets_of(selector)[nest])?;
            Some((*rule, keyword))
        })
    }

    fn targets_of(&self, index: usize) -> &NestSet {
        let selector = &self.loaded.selectors[index];
        self.targets[index].get_or_init(|| {
            targets(self.file.nesting(), &selector.template, &selector.label, selector.outermost)
        })
    }
}

/// Calls `then` with each way in which a rewrite's `where` holds, and the weight that it has then.
pub(crate) fn solve<'a>(
    scene: &Scene<'_, 'a>,
    operator: &'a Operator,
    rewrite: usize,
    bindings: &mut Bindings<'a>,
    mut then: impl FnMut(&Bindings<'a>, f64),
) {
    let rewrite = &operator.rewrites[rewrite];
    let mut weigh = |bindings: &mut Bindings<'a>| {
        let scales = rewrite.scales.iter().filter(|scale| scene.holds(&scale.when, bindings));
        let weight =
            scales.fold(operator.weight, |weight, scale| (weight * scale.factor).min(f64::MAX));
        then(bindings, weight);
        ControlFlow::Continue(())
    };
    let _ = match &rewrite.condition {
        Some(condition) => scene.solve(condition, bindings, &mut weigh),
        None => weigh(bindings),
    };
}
