//! The one line that says what was left out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::{Reason, Sources};
use crate::names::folders;

const PLACES_PER_REASON: usize = 4;

/// What was left out, such as `scripts (setup.py), tests (tests/)`.
pub struct Summary {
    pub text: String,
    /// Whether the text counts some places and does not name them.
    pub is_cut_short: bool,
}

impl Sources {
    /// Sums up the files that are no sources and for which `is_relevant` holds, if there are any.
    pub fn summary(&self, is_relevant: impl Fn(&str) -> bool) -> Option<Summary> {
        // A folder stands for its files if all are left out and relevant.
        let others = self.files().filter(|&(name, reason)| reason.is_none() || !is_relevant(name));
        let mixed: HashSet<_> = others.flat_map(|(name, _)| folders(name)).collect();
        let mut places: BTreeMap<String, Vec<(Reason, &str)>> = BTreeMap::new();
        for (name, reason) in self.files().filter(|(name, _)| is_relevant(name)) {
            let Some(reason) = reason else { continue };
            let folder = folders(name).find(|folder| !mixed.contains(folder));
            let place = folder.map_or(name.to_owned(), |folder| format!("{folder}/"));
            places.entry(place).or_default().push((reason, name));
        }
        let mut by_reason: BTreeMap<Reason, Vec<_>> = BTreeMap::new();
        for (place, mut files) in places {
            files.sort();
            let commonest =
                files.chunk_by(|a, b| a.0 == b.0).min_by_key(|same| Reverse(same.len()));
            let (reason, first) = commonest?[0];
            let place =
                if files.len() == 1 && reason != Reason::Test { first.into() } else { place };
            by_reason.entry(reason).or_default().push((Reverse(files.len()), place));
        }
        let is_cut_short = by_reason.values().any(|places| places.len() > PLACES_PER_REASON);
        let describe = |(reason, mut places): (Reason, Vec<(Reverse<usize>, String)>)| {
            places.sort();
            let named = places.iter().take(PLACES_PER_REASON).map(|(_, place)| place.as_str());
            let rest = match places.len().saturating_sub(PLACES_PER_REASON) {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            format!("{} ({}{rest})", reason.label(), named.collect::<Vec<_>>().join(", "))
        };
        let parts: Vec<_> = by_reason.into_iter().map(describe).collect();
        (!parts.is_empty()).then(|| Summary { text: parts.join(", "), is_cut_short })
    }
}
