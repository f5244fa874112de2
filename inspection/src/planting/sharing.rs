//! Shares a number of faults among several files.

use super::Planter;
use super::candidates::CandidateFault;
use super::lints::Exposure;
use super::selection::{self, Draws};
use crate::FileKey;

/// A file's share grows with its places, up to this many for each fault that is wanted.
const PLACES_PER_FAULT: usize = 5;

/// One key for each planter, with `count` mutations in all if so many fit. A key may have none.
/// `None` if there is nothing to plant.
pub fn plant_across(planters: &[Planter], count: usize, seed: u64) -> Option<Vec<FileKey>> {
    if let [only] = planters {
        return only.plant(count, seed).map(|key| vec![key]);
    }
    // The places of each kind are used up in all files before any of the next kind is.
    let kinds: [fn(&Planter, &CandidateFault) -> bool; 3] = [
        |planter, candidate| {
            candidate.is_preferred && planter.candidates.exposure(candidate) == Exposure::Hidden
        },
        |_, candidate| candidate.is_preferred,
        |_, _| true,
    ];
    let mut keys: Vec<_> = planters.iter().map(|planter| planter.untouched(seed)).collect();
    let planted = |keys: &[FileKey]| keys.iter().map(|key| key.faults().len()).sum::<usize>();
    let (mut draws, mut asked) = (Draws::new(!seed), vec![0; planters.len()]);
    for is_of_kind in kinds {
        if planted(&keys) == count {
            break;
        }
        let room = |planter: &Planter| {
            let places =
                planter.candidates.all.iter().filter(|candidate| is_of_kind(planter, candidate));
            selection::room(places.take(PLACES_PER_FAULT * count))
        };
        let (rooms, files) = (
            planters.iter().map(room).collect::<Vec<_>>(),
            (0..planters.len()).collect::<Vec<_>>(),
        );
        // Mutations can clash, so a file may take fewer than it has room for.
        while planted(&keys) < count {
            let before = asked.clone();
            for _ in planted(&keys)..count {
                let open: Vec<_> =
                    files.iter().copied().filter(|&file| asked[file] < rooms[file]).collect();
                let Some(&file) = draws.one_of(&open, |&file| (rooms[file] - asked[file]) as f64)
                else {
                    break;
                };
                asked[file] += 1;
            }
            if asked == before {
                break;
            }
            for file in files.iter().copied().filter(|&file| asked[file] > before[file]) {
                let wanted = keys[file].faults().len() + asked[file] - before[file];
                keys[file] =
                    planters[file].plant(wanted, seed).unwrap_or_else(|| keys[file].clone());
            }
        }
    }
    (planted(&keys) > 0).then_some(keys)
}
