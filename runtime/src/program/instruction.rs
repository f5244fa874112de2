//! The matcher's instructions.
//!
//! The code is a trie laid out flat. It runs once at each node of the source, from address 0, and
//! reports every pattern that matches there. An instruction that fails, or that reports a match,
//! returns to the latest [`Instruction::Fork`], [`Instruction::Seek`] or
//! [`Instruction::Keywords`] that has more to try.
//!
//! A register holds a place among some node's children, and the end of the stretch that it lies
//! in, which is the list's end unless `Keywords` has cut it. Register 0 is the place of the node
//! at which the code runs.

use mbhmpi_python::{Kind, Strictness};
use serde::{Deserialize, Serialize};

use crate::program::Pack;

pub type Address = u32;
pub type Register = u16;

/// The place that lies `offset` siblings after the one in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct At {
    pub register: Register,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instruction {
    /// Goes on, and later tries the code at the address as well.
    Fork(Address),
    /// Jumps by the kind of the node at a place. The cases are in order.
    SwitchKind(At, Vec<(Kind, Address)>),
    /// Jumps by the label of the leaf at a place. The cases are in order.
    SwitchLabel(At, Vec<(String, Address)>),
    /// Sets the register to the first child's place of the node at a place.
    Enter(Register, At),
    /// Sets the register to the place that lies this many siblings before the end. Fails if that
    /// is before the given place.
    Skip(Register, At, u32),
    /// Sets the register to each place from the given one to the end, in turn.
    Seek(Register, At),
    /// Fails unless the place is the first.
    IsStart(At),
    /// Fails unless the place is just past the last.
    IsEnd(At),
    /// A rewrite's pattern matches from register 0 up to `end`, if its holes can be bound.
    Accept {
        operator: u32,
        rewrite: u32,
        end: At,
        captures: Vec<Capture>,
    },
    /// A probe's pattern matches, if its holes can be bound.
    Found(Vec<Capture>),
    Fail,
    /// Gives each of n names a keyword argument of its own from the list at a place, in each way
    /// in turn. `None` takes any keyword. It sets n registers, from the given one on, to those
    /// arguments, and n + 1 more to the stretches into which they cut the list.
    Keywords(Register, At, Vec<Option<String>>),
}

/// Where to read what a hole matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    pub name: String,
    pub at: At,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// One node that `$x` may stand for.
    One,
    /// One node of any kind.
    Carried,
    /// A run, up to this place.
    Until(At),
    /// A run up to this place, which is empty or begins with a keyword argument.
    KeywordsUntil(At),
}

/// The code for the pattern of a `has` or a `matches`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub pattern: String,
    pub entry: Address,
}

/// A pack and its matcher code: the content of a .mbc.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub pack: Pack,
    pub code: Vec<Instruction>,
    /// The probes, sorted by their patterns.
    pub probes: Vec<Probe>,
    /// How the code matches the patterns. It is exact only if an old format was read.
    pub strictness: Strictness,
}

impl Instruction {
    /// The addresses that may come after this instruction, which stands at `address`.
    pub(crate) fn successors(&self, address: Address) -> Vec<Address> {
        match self {
            Self::Fork(other) => vec![address + 1, *other],
            Self::SwitchKind(_, cases) => cases.iter().map(|case| case.1).collect(),
            Self::SwitchLabel(_, cases) => cases.iter().map(|case| case.1).collect(),
            Self::Accept { .. } | Self::Found(_) | Self::Fail => Vec::new(),
            _ => vec![address + 1],
        }
    }
}
