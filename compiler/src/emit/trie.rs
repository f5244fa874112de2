//! Merges the steps of many patterns, and lays them out as instructions.

use std::collections::BTreeMap;

use mbhmpi_runtime::program::{Address, Instruction};

use super::steps::Step;

#[derive(Default)]
pub(super) struct Trie {
    /// The patterns whose steps end here.
    matches: Vec<Instruction>,
    /// The branches are sorted, so that the tests of one place are neighbours and the output is reproducible.
    branches: BTreeMap<Step, Trie>,
}

impl Trie {
    pub(super) fn insert(&mut self, steps: Vec<Step>, on_match: Instruction) {
        let end = steps.into_iter().fold(self, |trie, step| trie.branches.entry(step).or_default());
        end.matches.push(on_match);
    }

    /// Appends the trie's code, and gives its address.
    pub(super) fn lay_out(self, code: &mut Vec<Instruction>) -> Address {
        let entry = code.len() as Address;
        let mut alternatives: Vec<Alternative> =
            self.matches.into_iter().map(Alternative::Match).collect();
        for (step, rest) in self.branches {
            match alternatives.last_mut() {
                Some(Alternative::Steps(cases)) if share_a_switch(&cases[0].0, &step) => {
                    cases.push((step, rest))
                }
                _ => alternatives.push(Alternative::Steps(vec![(step, rest)])),
            }
        }
        let last = alternatives.pop().unwrap_or(Alternative::Match(Instruction::Fail));
        for alternative in alternatives {
            let fork = code.len();
            code.push(Instruction::Fail);
            alternative.lay_out(code);
            code[fork] = Instruction::Fork(code.len() as Address);
        }
        last.lay_out(code);
        entry
    }
}

/// One of the ways on from a node of the trie, all of which are tried.
enum Alternative {
    Match(Instruction),
    /// One step, or the cases of one switch.
    Steps(Vec<(Step, Trie)>),
}

fn share_a_switch(first: &Step, second: &Step) -> bool {
    matches!((first, second), (Step::Kind(a, _), Step::Kind(b, _)) | (Step::Label(a, _), Step::Label(b, _)) if a == b)
}

impl Alternative {
    fn lay_out(self, code: &mut Vec<Instruction>) {
        let cases = match self {
            Self::Match(instruction) => return code.push(instruction),
            Self::Steps(cases) => cases,
        };
        let own = code.len();
        code.push(Instruction::Fail);
        for (step, rest) in cases {
            let next = rest.lay_out(code);
            match (&mut code[own], step) {
                (Instruction::SwitchKind(_, cases), Step::Kind(_, kind)) => {
                    cases.push((kind, next))
                }
                (Instruction::SwitchLabel(_, cases), Step::Label(_, label)) => {
                    cases.push((label, next))
                }
                (instruction, Step::Kind(at, kind)) => {
                    *instruction = Instruction::SwitchKind(at, vec![(kind, next)])
                }
                (instruction, Step::Label(at, label)) => {
                    *instruction = Instruction::SwitchLabel(at, vec![(label, next)])
                }
                (instruction, Step::Enter(to, at)) => *instruction = Instruction::Enter(to, at),
                (instruction, Step::Skip(to, at, back)) => {
                    *instruction = Instruction::Skip(to, at, back)
                }
                (instruction, Step::Seek(to, at)) => *instruction = Instruction::Seek(to, at),
                (instruction, Step::IsStart(at)) => *instruction = Instruction::IsStart(at),
                (instruction, Step::IsEnd(at)) => *instruction = Instruction::IsEnd(at),
                (instruction, Step::Keywords(to, at, names)) => {
                    *instruction = Instruction::Keywords(to, at, names)
                }
            }
        }
    }
}
