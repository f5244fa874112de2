//! Runs the programs over a file, and keeps the pattern matches that lie at a rule's target.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use crate::program::Instruction;
use mbhmpi_python::{Bindings, Keyword, NodeId, Site};

use crate::conditions::Context;
use crate::file::FileAnalysis;
use crate::loaded::LoadedProgram;
use crate::parsed::ParsedRewrite;
use crate::places::nests_with;
use crate::targets::{NestSet, targets};
use crate::vm::Vm;

/// Which rewrite a match or a mutant comes from, and by which rule. Each is an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub program: usize,
    pub operator: usize,
    pub rewrite: usize,
    pub rule: usize,
}

/// A pattern that matches at a rule's target. Its conditions have not been asked yet.
pub(crate) struct Candidate<'a> {
    pub(crate) origin: Origin,
    pub(crate) keyword: Keyword,
    pub(crate) site: Site<'a>,
    pub(crate) parsed: &'a ParsedRewrite,
    loaded: &'a LoadedProgram,
}

impl<'a> Candidate<'a> {
    pub(crate) fn context<'s>(&'s self, file: &'s FileAnalysis<'a>) -> Context<'s, 'a> {
        Context::new(file, &self.site, &self.loaded)
    }
}

/// Calls `on_candidate` with each candidate and what its holes matched, program by program in order
/// of position. Gives the nodes at which a pattern had more ways to match than were tried.
pub(crate) fn find<'a>(
    programs: &'a [LoadedProgram],
    file: &FileAnalysis<'a>,
    mut on_candidate: impl FnMut(Candidate<'a>, &mut Bindings<'a>),
) -> Vec<NodeId> {
    let (mut vm, mut bindings, mut crowded) = (Vm::default(), Bindings::default(), Vec::new());
    for (program, loaded) in programs.iter().enumerate() {
        let targets = loaded.selectors.iter().map(|_| OnceCell::new()).collect();
        let pass = Pass { program, loaded, file, targets };
        let is_tried = |&node: &_| loaded.first_kinds.allow(node) && loaded.is_anchor(node);
        for node in file.tree.root().descendants().filter(is_tried) {
            let _ = vm.run(&loaded.program.code, 0, node, |vm, reached| {
                if let Some(candidate) = pass.accept(vm, reached, &mut bindings) {
                    on_candidate(candidate, &mut bindings);
                }
                ControlFlow::Continue(())
            });
            if std::mem::take(&mut vm.gave_up) {
                crowded.push(node.id());
            }
        }
    }
    crowded
}

/// One program at work on one file.
struct Pass<'p, 'a> {
    program: usize,
    loaded: &'a LoadedProgram,
    file: &'p FileAnalysis<'a>,
    /// The targets of each of the program's selectors.
    targets: Vec<OnceCell<NestSet>>,
}

impl<'a> Pass<'_, 'a> {
    fn accept(
        &self,
        vm: &mut Vm<'a>,
        reached: &'a Instruction,
        bindings: &mut Bindings<'a>,
    ) -> Option<Candidate<'a>> {
        let Instruction::Accept { operator, rewrite, end, captures } = reached else { return None };
        let (operator, rewrite) = (*operator as usize, *rewrite as usize);
        bindings.undo_to(0);
        vm.bind(captures, bindings).then_some(())?;
        let (site, parsed) = (vm.site(*end)?, self.loaded.parsed(operator, rewrite)?);
        parsed.counts_at(&site).then_some(())?;
        let (rule, keyword) = self.target(operator, &site, parsed)?;
        let origin = Origin { program: self.program, operator, rewrite, rule };
        Some(Candidate { origin, keyword, site, parsed, loaded: self.loaded })
    }

    /// The rule that applies `operator` at the innermost target with `site` in the right place.
    fn target(
        &self,
        operator: usize,
        site: &Site<'a>,
        parsed: &ParsedRewrite,
    ) -> Option<(usize, Keyword)> {
        let (definition, nesting) =
            (&self.loaded.program.pack.operators[operator], self.file.nesting());
        let mut nests = site
            .nodes()
            .flat_map(|node| nests_with(nesting, node, definition.place, parsed.fits_header()));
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
