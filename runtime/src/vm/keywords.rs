//! Runs [`Instruction::Keywords`]. The registers of the keywords count up as an odometer's wheels
//! do, so they are all the state that going on needs.

use mbhmpi_python::{Kind, Node};

use super::{ChoicePoint, Cursor, SPLIT_BUDGET, Vm};
use crate::program::{Address, At, Instruction};

/// How many nested seeks the search is as dear as.
fn seeks_in(names: &[Option<String>]) -> usize {
    names.iter().filter(|name| name.is_none()).count().max(1)
}

fn has_name(argument: Node<'_>, name: Option<&str>) -> bool {
    argument.kind() == Kind::Keyword && name.is_none_or(|name| argument.name().label() == name)
}

impl Vm<'_> {
    /// Finds the first assignment, into the registers from `first` on.
    #[inline(never)]
    pub(super) fn begin_keywords(
        &mut self,
        first: usize,
        at: At,
        names: &[Option<String>],
        address: Address,
    ) -> Option<()> {
        let list = self.node(at)?;
        let keywords = list.children().filter(|&argument| has_name(argument, None));
        (!names.is_empty() && keywords.count() >= names.len()).then_some(())?;
        let start = Cursor::new(list, 0);
        self.registers.resize(self.registers.len().max(first + 2 * names.len() + 1), start);
        self.registers[first..first + names.len()].fill(start);
        if self.open_seeks == 0 {
            self.allowance = SPLIT_BUDGET;
        }
        self.assign(first, names, None).then(|| {
            self.open_seeks += seeks_in(names);
            self.choices.push(ChoicePoint::Keywords(address));
        })
    }

    /// Finds the next assignment of the instruction at `address`.
    #[inline(never)]
    pub(super) fn resume_keywords(&mut self, code: &[Instruction], address: Address) -> bool {
        let Instruction::Keywords(first, _, names) = &code[address as usize] else { return false };
        let is_found = self.assign(usize::from(*first), names, Some(names.len() - 1));
        if is_found {
            self.choices.push(ChoicePoint::Keywords(address));
        } else {
            self.open_seeks -= seeks_in(names);
        }
        is_found
    }

    /// Gives each name an argument, from the start or by moving on the name with the index `moved`.
    fn assign(&mut self, first: usize, names: &[Option<String>], moved: Option<usize>) -> bool {
        let (taken, rest) = self.registers[first..].split_at_mut(names.len());
        let (mut index, mut is_moved) = (moved.unwrap_or(0), moved.is_some());
        while let Some(name) = names.get(index) {
            let Cursor { parent, slot, end } = taken[index];
            let fits = |&slot: &u32| {
                parent.try_child(slot as usize).is_some_and(|node| has_name(node, name.as_deref()))
                    && taken[..index].iter().all(|earlier| earlier.slot != slot)
            };
            match (if is_moved { slot + 1 } else { 0 }..end).find(fits) {
                Some(_) if is_moved && self.allowance == 0 => {
                    self.gave_up = true;
                    return false;
                }
                Some(slot) => {
                    self.allowance -= usize::from(is_moved);
                    taken[index].slot = slot;
                    (index, is_moved) = (index + 1, false);
                }
                None if index == 0 => return false,
                None => (index, is_moved) = (index - 1, true),
            }
        }
        cut(taken, &mut rest[..=names.len()]);
        true
    }
}

/// Sets the `stretches` to what lies before the first of the `taken` arguments, and after each.
fn cut<'a>(taken: &[Cursor<'a>], stretches: &mut [Cursor<'a>]) {
    stretches[..taken.len()].copy_from_slice(taken);
    stretches[taken.len()] = Cursor { slot: taken[0].end, ..taken[0] };
    stretches.sort_unstable_by_key(|boundary| boundary.slot);
    let mut start = 0;
    for stretch in stretches {
        let end = stretch.slot;
        (stretch.slot, stretch.end, start) = (start, end, end + 1);
    }
}
