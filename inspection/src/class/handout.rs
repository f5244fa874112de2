//! Mutants of one file, of which no two are equal.

use rustc_hash::FxHashSet;

use crate::{Key, Planter};

/// So many repeats in a row mean that the file has no other mutant to give.
const MOST_REPEATS: usize = 200;

/// How many different mutants there were, which is fewer than were wanted.
#[derive(Debug)]
pub struct TooFew(pub usize);

/// The keys of `copies` mutants with `count` faults each, which also differ from those `given` out
/// before. Each takes the next seed that gives a new one.
pub fn distinct_mutants(
    planter: &Planter,
    count: usize,
    mut seed: u64,
    copies: usize,
    given: &[Key],
) -> Result<Vec<Key>, TooFew> {
    let identity = |key: &Key| key.mutant().tree().root().hash();
    let mut seen: FxHashSet<_> = given.iter().map(identity).collect();
    let used_seeds: FxHashSet<_> = given.iter().map(Key::seed).collect();
    let (mut made, mut repeats) = (Vec::new(), 0);
    while made.len() < copies {
        if !used_seeds.contains(&seed) {
            let key = planter.plant(count, seed).ok_or(TooFew(0))?;
            repeats += 1;
            if seen.insert(identity(&key)) {
                made.push(key);
                repeats = 0;
            } else if repeats > MOST_REPEATS {
                return Err(TooFew(seen.len()));
            }
        }
        seed = seed.wrapping_add(1);
    }
    Ok(made)
}
