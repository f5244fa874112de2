//! Structural hashes that can be put together piece by piece.
//!
//! A tree is read as a string with one symbol for entering each node and one for leaving it, and
//! hashed as a polynomial. So the hash of a mutated file follows from a few multiplications, with
//! no walk over the file. The values are the same on every machine: mutant ids rest on them.

use crate::Kind;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const LEAVE: u64 = 0xd6e8_feb8_6659_fd93;

/// The hash of a string of symbols, and its length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Digest {
    pub(crate) hash: u64,
    pub(crate) symbols: u32,
}

impl Digest {
    #[inline]
    pub(crate) fn enter(kind: Kind, label: &str) -> Self {
        Self { hash: hash_bytes(kind as u64, label.as_bytes()), symbols: 1 }
    }

    pub(crate) fn leave() -> Self {
        Self { hash: LEAVE, symbols: 1 }
    }

    #[inline]
    pub(crate) fn then(self, next: Self) -> Self {
        let hash = shifted(self.hash, next.symbols).wrapping_add(next.hash);
        Self { hash, symbols: self.symbols + next.symbols }
    }

    /// What follows `prefix`, which this string begins with.
    #[inline]
    pub(crate) fn after(self, prefix: Self) -> Self {
        let symbols = self.symbols - prefix.symbols;
        Self { hash: self.hash.wrapping_sub(shifted(prefix.hash, symbols)), symbols }
    }
}

/// The first powers of [`BASE`], which serve nearly every node.
const POWERS: [u64; 256] = {
    let (mut powers, mut exponent) = ([1_u64; 256], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1].wrapping_mul(BASE);
        exponent += 1;
    }
    powers
};

#[inline]
fn shifted(hash: u64, symbols: u32) -> u64 {
    let small = hash.wrapping_mul(POWERS[symbols as usize % 256]);
    match symbols / 256 {
        0 => small,
        rest => small.wrapping_mul(BASE.wrapping_pow(256).wrapping_pow(rest)),
    }
}

/// The structural hash that a leaf of this kind and label has in any tree.
pub fn leaf_hash(kind: Kind, label: &str) -> u64 {
    Digest::enter(kind, label).then(Digest::leave()).hash
}

/// Mixes `bytes` into `seed`. The result is the same on every machine and in every release.
#[inline]
pub fn hash_bytes(seed: u64, bytes: &[u8]) -> u64 {
    let fold = |state: u64, word: u64| {
        let product = u128::from(state ^ word ^ LEAVE) * u128::from(BASE);
        (product as u64) ^ (product >> 64) as u64
    };
    let (words, rest) = bytes.as_chunks::<8>();
    let start = fold(seed, (bytes.len() as u64) << 32);
    let state = words.iter().fold(start, |state, word| fold(state, u64::from_le_bytes(*word)));
    fold(state, big_endian(rest))
}

/// Up to seven bytes as a number. Two reads that may overlap are quicker than a loop whose length
/// the processor cannot predict.
#[inline]
fn big_endian(bytes: &[u8]) -> u64 {
    let at = |index: usize| u64::from(bytes[index]) << (8 * (bytes.len() - 1 - index));
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&head), Some(&tail)) => {
            let [head, tail] = [head, tail].map(|word| u64::from(u32::from_be_bytes(word)));
            head << (8 * (bytes.len() - 4)) | tail
        }
        _ if bytes.is_empty() => 0,
        _ => at(0) | at(bytes.len() / 2) | at(bytes.len() - 1),
    }
}
