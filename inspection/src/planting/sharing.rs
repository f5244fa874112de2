//! Shares a number of faults among several files.

use super::Planter;
use super::candidates::CandidateFault;
use super::lints::Exposure;
use super::selection::{self, Draws, Tier};
use super::trial::Trial;
use crate::FileKey;

/// A file's share grows with its places, up to this many for each fault that is wanted.
const PLACES_PER_FAULT: usize = 5;

type IsWanted = fn(&Planter, &CandidateFault) -> bool;

/// One key for each planter, with `count` mutations in all if so many fit. A key may have none.
/// `None` if there is nothing to plant.
pub fn plant_across(planters: &[Planter], count: usize, seed: u64) -> Option<Vec<FileKey>> {
    if let [only] = planters {
        return only.plant(count, seed).map(|key| vec![key]);
    }
    // The places of each kind are used up in all files before any of the next kind is.
    let kinds: [(Tier, IsWanted); 8] = [
        (Tier::PastBug, |_, _| true),
        (Tier::Proven, |planter, candidate| {
            candidate.trial == Some(Trial::Missed) && is_first_choice(planter, candidate)
        }),
        (Tier::Proven, is_first_choice),
        (Tier::Proven, |_, candidate| candidate.is_preferred),
        (Tier::Proven, |_, _| true),
        (Tier::Other, is_first_choice),
        (Tier::Other, |_, candidate| candidate.is_preferred),
        (Tier::Other, |_, _| true),
    ];
    let mut keys: Vec<_> = planters.iter().map(|planter| planter.untouched(seed)).collect();
    let planted = |keys: &[FileKey]| keys.iter().map(|key| key.faults().len()).sum::<usize>();
    let (mut draws, mut asked) = (Draws::new(!seed), vec![0; planters.len()]);
    for (tier, is_wanted) in kinds {
        if planted(&keys) == count {
            break;
        }
        let room = |planter: &Planter| {
            let places = planter.candidates.all.iter().filter(|candidate| {
                Tier::of(candidate) < tier
                    || Tier::of(candidate) == tier && is_wanted(planter, candidate)
            });
            selection::room(places.take(PLACES_PER_FAULT * count))
        };
        let rooms: Vec<_> = planters.iter().map(room).collect();
        // Mutations can clash, so a file may take fewer than it has room for.
        while planted(&keys) < count {
            let before = asked.clone();
            draws.share_out(count - planted(&keys), &rooms, &mut asked);
            if asked == before {
                break;
            }
            for file in (0..planters.len()).filter(|&file| asked[file] > before[file]) {
                let wanted = keys[file].faults().len() + asked[file] - before[file];
                keys[file] =
                    planters[file].plant(wanted, seed).unwrap_or_else(|| keys[file].clone());
            }
        }
    }
    (planted(&keys) > 0).then_some(keys)
}

fn is_first_choice(planter: &Planter, candidate: &CandidateFault) -> bool {
    candidate.is_preferred && planter.candidates.exposure(candidate) == Exposure::Hidden
}
