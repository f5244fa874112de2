//! The standard packs, embedded as text.

/// Each pack's name, as it follows `std:`, and its rules.
const PACKS: &[(&str, &str)] = &[
    ("async", include_str!("../async.mbr")),
    ("classic", include_str!("../classic.mbr")),
    ("inspect", include_str!("../inspect.mbr")),
    ("mined", include_str!("../mined.mbr")),
    ("resources", include_str!("../resources.mbr")),
    ("run", include_str!("../run.mbr")),
    ("security", include_str!("../security.mbr")),
];

/// The `NAME` of every `std:NAME`, in order.
pub fn names() -> Vec<&'static str> {
    PACKS.iter().map(|(name, _)| *name).collect()
}

/// The text of `std:NAME`.
pub fn text(name: &str) -> Option<&'static str> {
    PACKS.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}
