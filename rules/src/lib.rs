//! The standard packs, embedded as text.

/// The packs of the first release: each one's name, as it follows `std:`, and its rules.
pub const PACKS: [(&str, &str); 5] = [
    ("classic", include_str!("../classic.mbr")),
    ("inspect", include_str!("../inspect.mbr")),
    ("mined", include_str!("../mined.mbr")),
    ("resources", include_str!("../resources.mbr")),
    ("security", include_str!("../security.mbr")),
];

/// The packs that came later. The length of [`PACKS`] is part of its type, and so is fixed.
const LATER_PACKS: &[(&str, &str)] =
    &[("async", include_str!("../async.mbr")), ("run", include_str!("../run.mbr"))];

/// The `NAME` of every `std:NAME`, in order.
pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = PACKS.iter().chain(LATER_PACKS).map(|(name, _)| *name).collect();
    names.sort_unstable();
    names
}

/// The text of `std:NAME`.
pub fn text(name: &str) -> Option<&'static str> {
    PACKS.iter().chain(LATER_PACKS).find(|(known, _)| *known == name).map(|(_, text)| *text)
}
