//! The machine that runs matcher code at one node. It neither recurses nor allocates.

mod keywords;

use std::ops::ControlFlow;

use crate::program::{Address, At, Capture, Instruction, Reach, Register};
use mbhmpi_python::{Binding, Bindings, Kind, Node, Site};

/// How much work the runs of a pattern may cause in one list, beyond its first run. The ways to
/// split a list grow exponentially with their number.
const SPLIT_BUDGET: usize = 200_000;

/// A place among a node's children, perhaps past the last.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    parent: Node<'a>,
    slot: u32,
    /// Where the list ends, or the stretch of it between two keywords.
    end: u32,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn new(parent: Node<'a>, slot: usize) -> Self {
        Self { parent, slot: slot as u32, end: parent.child_ids().len() as u32 }
    }

    /// What nested seeks may spend at each place of a seek in this list.
    fn allowance(self) -> usize {
        SPLIT_BUDGET / (self.end as usize + 1)
    }
}

/// An alternative to which the machine will backtrack.
enum ChoicePoint {
    Fork(Address),
    Seek {
        register: Register,
        next: Address,
        is_nested: bool,
    },
    /// The address of an [`Instruction::Keywords`].
    Keywords(Address),
}

/// The machine's state, which is reused from node to node within one tree.
#[derive(Default)]
pub(crate) struct Vm<'a> {
    registers: Vec<Cursor<'a>>,
    choices: Vec<ChoicePoint>,
    open_seeks: usize,
    /// What nested seeks may still spend at the outermost seek's present place.
    allowance: usize,
    /// Whether the allowance has run out, so that some matches were not tried.
    pub(crate) gave_up: bool,
    /// Whether the node is an operator in a chained comparison, which then reads as a comparison.
    is_link: bool,
}

/// Whether patterns are tried at `node`: a value that is read, a statement, a clause, or a link.
#[inline]
pub(crate) fn is_anchor(node: Node<'_>) -> bool {
    let kind = node.kind();
    kind.is_statement()
        || kind.is_clause()
        || (node.is_value() || is_link(node)) && !node.is_frozen()
}

#[inline]
pub(crate) fn is_link(node: Node<'_>) -> bool {
    node.kind() == Kind::Operator
        && node.parent().is_some_and(|parent| parent.kind() == Kind::Chain)
}

/// The kinds of node at which some code can match, so that it need not be started at the others.
pub(crate) struct FirstKinds([bool; 256]);

impl FirstKinds {
    pub(crate) fn of(code: &[Instruction]) -> Self {
        let (mut kinds, mut pending) = ([false; 256], vec![0]);
        while let Some(address) = pending.pop() {
            match code.get(address) {
                Some(Instruction::Fork(other)) => pending.extend([address + 1, *other as usize]),
                Some(Instruction::SwitchKind(At { register: 0, offset: 0 }, cases)) => {
                    cases.iter().for_each(|&(kind, _)| kinds[kind as usize] = true);
                }
                Some(Instruction::Fail) | None => {}
                Some(_) => return Self([true; 256]),
            }
        }
        // A link of a chained comparison reads as a comparison.
        kinds[Kind::Operator as usize] = kinds[Kind::Compare as usize];
        Self(kinds)
    }

    #[inline]
    pub(crate) fn allow(&self, node: Node<'_>) -> bool {
        self.0[node.kind() as usize]
    }
}

impl<'a> Vm<'a> {
    /// Calls `on_match` with each `Accept` or `Found` that the code from `entry` reaches at `node`.
    pub(crate) fn run<'c>(
        &mut self,
        code: &'c [Instruction],
        entry: Address,
        node: Node<'a>,
        mut on_match: impl FnMut(&mut Self, &'c Instruction) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(parent) = node.parent() else { return ControlFlow::Continue(()) };
        self.registers.clear();
        self.registers.push(Cursor::new(parent, node.slot()));
        self.choices.clear();
        (self.open_seeks, self.is_link) = (0, is_link(node));
        let mut next = Some(entry);
        while let Some(address) = next {
            next = match &code[address as usize] {
                reached @ (Instruction::Accept { .. } | Instruction::Found(_)) => {
                    on_match(self, reached).map_continue(|()| None)?
                }
                instruction => self.step(instruction, address + 1),
            }
            .or_else(|| self.backtrack(code));
        }
        ControlFlow::Continue(())
    }

    /// The address to go on at, or `None` if the instruction fails.
    #[inline]
    fn step(&mut self, instruction: &Instruction, following: Address) -> Option<Address> {
        match *instruction {
            Instruction::Fork(other) => self.choices.push(ChoicePoint::Fork(other)),
            Instruction::SwitchKind(at, ref cases) => {
                let kind = if self.is_at_link(at) { Kind::Compare } else { self.node(at)?.kind() };
                return cases
                    .binary_search_by_key(&kind, |case| case.0)
                    .ok()
                    .map(|index| cases[index].1);
            }
            Instruction::SwitchLabel(at, ref cases) => {
                let label = self.node(at)?.label();
                return cases
                    .binary_search_by(|case| case.0.as_str().cmp(label))
                    .ok()
                    .map(|index| cases[index].1);
            }
            Instruction::Enter(register, at) if self.is_at_link(at) => {
                let link = self.cursor(at)?;
                self.set(register, Cursor { slot: link.slot.checked_sub(1)?, ..link });
            }
            Instruction::Enter(register, at) => self.set(register, Cursor::new(self.node(at)?, 0)),
            Instruction::Skip(register, at, back) => {
                let from = self.cursor(at)?;
                let slot = from.end.checked_sub(back).filter(|&slot| slot >= from.slot)?;
                self.set(register, Cursor { slot, ..from });
            }
            Instruction::Seek(register, at) => {
                let from = self.cursor(at)?;
                self.set(register, from);
                self.choices.push(ChoicePoint::Seek {
                    register,
                    next: following,
                    is_nested: self.open_seeks > 0,
                });
                if self.open_seeks == 0 {
                    self.allowance = from.allowance();
                }
                self.open_seeks += 1;
            }
            Instruction::Keywords(register, at, ref names) => {
                self.begin_keywords(usize::from(register), at, names, following - 1)?
            }
            Instruction::IsStart(at) => (self.cursor(at)?.slot == 0).then_some(())?,
            Instruction::IsEnd(at) => {
                self.cursor(at).filter(|cursor| cursor.slot == cursor.end).map(drop)?
            }
            Instruction::Accept { .. } | Instruction::Found(_) | Instruction::Fail => return None,
        }
        Some(following)
    }

    #[inline]
    fn backtrack(&mut self, code: &[Instruction]) -> Option<Address> {
        loop {
            let (register, next, is_nested) = match self.choices.pop()? {
                ChoicePoint::Fork(other) => return Some(other),
                ChoicePoint::Seek { register, next, is_nested } => (register, next, is_nested),
                ChoicePoint::Keywords(address) if self.resume_keywords(code, address) => {
                    return Some(address + 1);
                }
                ChoicePoint::Keywords(_) => continue,
            };
            let cursor = &mut self.registers[usize::from(register)];
            let has_more = cursor.slot < cursor.end;
            self.gave_up |= has_more && is_nested && self.allowance == 0;
            if !has_more || is_nested && self.allowance == 0 {
                self.open_seeks -= 1;
                continue;
            }
            cursor.slot += 1;
            self.allowance = if is_nested { self.allowance - 1 } else { cursor.allowance() };
            self.choices.push(ChoicePoint::Seek { register, next, is_nested });
            return Some(next);
        }
    }

    fn is_at_link(&self, at: At) -> bool {
        self.is_link && at == At { register: 0, offset: 0 }
    }

    #[inline]
    fn set(&mut self, register: Register, cursor: Cursor<'a>) {
        let index = usize::from(register);
        if self.registers.len() <= index {
            self.registers.resize(index + 1, cursor);
        }
        self.registers[index] = cursor;
    }

    #[inline]
    fn cursor(&self, at: At) -> Option<Cursor<'a>> {
        let base = self.registers.get(usize::from(at.register))?;
        Some(Cursor { slot: base.slot.checked_add(at.offset)?, ..*base })
            .filter(|cursor| cursor.slot <= cursor.end)
    }

    #[inline]
    fn node(&self, at: At) -> Option<Node<'a>> {
        let base = self.registers.get(usize::from(at.register))?;
        base.parent.try_child(base.slot as usize + at.offset as usize)
    }

    fn between(&self, from: At, to: At) -> Option<Site<'a>> {
        let (from, to) = (self.cursor(from)?, self.cursor(to)?);
        (from.parent == to.parent && from.slot <= to.slot)
            .then_some(Site { parent: from.parent, slots: from.slot as usize..to.slot as usize })
    }

    /// What has been matched, given the `end` of an `Accept`.
    pub(crate) fn site(&self, end: At) -> Option<Site<'a>> {
        let site = self.between(At { register: 0, offset: 0 }, end)?;
        match site.slots.len() {
            1 if self.is_link => {
                Some(Site { slots: site.slots.start.checked_sub(1)?..site.slots.end + 1, ..site })
            }
            length => {
                (length == 1 || length > 1 && site.parent.kind().holds_lines()).then_some(site)
            }
        }
    }

    /// Binds the holes of a pattern that has matched. False if one cannot take what it finds.
    pub(crate) fn bind(&mut self, captures: &'a [Capture], bindings: &mut Bindings<'a>) -> bool {
        let mut members = 0;
        let are_bound = captures.iter().all(|Capture { name, at, reach }| {
            let binding = match *reach {
                Reach::One => {
                    self.node(*at).filter(|node| node.kind().fills_hole()).map(Binding::Node)
                }
                Reach::Carried => self.node(*at).map(Binding::Node),
                Reach::KeywordsUntil(end)
                    if (self.between(*at, end).and_then(|run| run.nodes().next()))
                        .is_some_and(|first| first.kind() != Kind::Keyword) =>
                {
                    None
                }
                Reach::Until(end) | Reach::KeywordsUntil(end) => {
                    self.between(*at, end).map(|run| {
                        members += run.slots.len();
                        Binding::Run(run.parent, run.slots)
                    })
                }
            };
            binding.is_some_and(|binding| bindings.bind(name, binding))
        });
        if are_bound && self.open_seeks > 1 {
            // A match is dearer than a step: it will be drafted, member by member.
            self.allowance = self.allowance.saturating_sub(5 + members / 4);
        }
        are_bound
    }
}
