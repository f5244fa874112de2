//! Shares a number of faults among several files.

use super::Planter;
use super::candidates::Candidate;
use super::choice::{self, Draws};
use super::lints::Exposure;
use crate::Key;

/// A file's share grows with its places, up to this many for each fault that is wanted.
const PLACES_PER_FAULT: usize = 5;

/// One key for each planter, with `count` mutations in all if so many fit. A key may have none.
/// `None` if there is nothing to plant.
pub fn plant_across(planters: &[Planter], count: usize, seed: u64) -> Option<Vec<Key>> {
    if let [only] = planters {
        return only.plant(count, seed).map(|key| vec![key]);
    }
    // The places of each kind are used up in all files before any of the next kind is.
    let kinds: [fn(&Planter, &Candidate) -> bool; 3] = [
        |planter, it| it.is_preferred && planter.candidates.exposure(it) == Exposure::Hidden,
        |_, it| it.is_preferred,
        |_, _| true,
    ];
    let mut keys = Vec::from_iter(planters.iter().map(|planter| planter.untouched(seed)));
    let planted = |keys: &[Key]| keys.iter().map(|key| key.mutations().len()).sum::<usize>();
    let (mut draws, mut asked) = (Draws::new(!seed), vec![0; planters.len()]);
    for is_of_kind in kinds {
        if planted(&keys) == count {
            break;
        }
        let room = |planter: &Planter| {
            let places = planter.candidates.all.iter().filter(|it| is_of_kind(planter, it));
            choice::room(places.take(PLACES_PER_FAULT * count))
        };
        let (rooms, files) =
            (Vec::from_iter(planters.iter().map(room)), Vec::from_iter(0..planters.len()));
        // Mutations can clash, so a file may take fewer than it has room for.
        while planted(&keys) < count {
            let before = asked.clone();
            for _ in planted(&keys)..count {
                let open =
                    Vec::from_iter(files.iter().copied().filter(|&it| asked[it] < rooms[it]));
                let Some(&file) = draws.one_of(&open, |&it| (rooms[it] - asked[it]) as f64) else {
                    break;
                };
                asked[file] += 1;
            }
            if asked == before {
                break;
            }
            for file in files.iter().copied().filter(|&it| asked[it] > before[it]) {
                let wanted = keys[file].mutations().len() + asked[file] - before[file];
                keys[file] =
                    planters[file].plant(wanted, seed).unwrap_or_else(|| keys[file].clone());
            }
        }
    }
    (planted(&keys) > 0).then_some(keys)
}
