//! What a project's changelog says of a change: by the entry that the change adds, or by an entry
//! that cites it later.

use std::collections::{HashMap, HashSet};

use crate::grade::Claim;
use crate::patterns::patterns;
use crate::wording::Wording;

/// A change that adds more entries writes the notes of a release, and not its own.
const MAX_OWN_ENTRIES: usize = 4;

patterns! {
    FOLDER = r"(^|/)\.?(change(log)?s?|news(fragments)?|release[-_]?notes?|releases?|whats[-_]?new
        |upcoming_changes|history|unreleased)(\.d)?/";
    FILE = r"(^|[-_/])(change(log|s)|news|(version)?history|release[-_]?notes|releases|whats[-_]?new)
        ([-_.][-_.0-9x]*)?(\.(md|rst|txt))?$";
    TEXT = r"(\.(md|rst|txt|ya?ml)|/[^.]*)$";
    FIX_KIND = r"\b(bug\ ?fix\w*|bugs?|fix(e[sd])?|security|regressions?|false[-_\ ](positive|negative)s?)\b|🐛";
    FEATURE_KIND = r"\b(feat(ures?)?|added|additions|new|new_\w+|docs?|documentation|deprecat\w*
        |remov(als?|ed)|refactor\w*|internals?|packaging|dependenc(y|ies)|vendor|performance|perf)\b|✨";
    CHANGE_KIND = r"\b(changed?|improvements?|enhancements?|breaking|incompatible)\b";
    // A heading that names a release says nothing of its entries, whatever else it holds.
    RELEASE = r"[0-9]\.[0-9x]|\bunreleased\b|what'?s\ (new|changed)|^change\ ?log\b";
    ROLE = r"^:(bug|feature):";
    LEADING_CITATIONS = r"^([\[(`]*(:\w+:`[^`]*`|\#[0-9]+)[\])`_:,\ ]*|\*\*)+";
    // The first group is a change that brought the bug in.
    CITATION = r"(\b(?:introduced|added|broken|caused|regression|since|after|from|reverts?)\ (?:in\ |by\ )?
        (?:pr\ )?[\[(`]*)?(?:(?:^|\B)[\#!]|\bgh-?|:(?:pr|pull|issue|gh\w*|bug|feature|ticket):`\#?)([0-9]+)\b";
}

/// What the changelog calls a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Announcement {
    Fix,
    /// Or anything else that is plainly no fix, such as docs or a removal.
    Feature,
    /// "Changed" or "improved", which may be a fix too.
    Change,
    /// Both a fix and a feature.
    Mixed,
    /// An entry under no telling heading, with what its words claim.
    Entry(Option<Claim>),
}

impl Announcement {
    /// What a heading, or the type in a fragment's name, says.
    fn of_kind(text: &str) -> Option<Self> {
        match [&FIX_KIND, &FEATURE_KIND, &CHANGE_KIND].map(|kind| kind.is_match(text)) {
            [true, false, false] => Some(Self::Fix),
            [true, ..] | [false, false, false] => None,
            [false, true, _] => Some(Self::Feature),
            [false, false, true] => Some(Self::Change),
        }
    }

    /// What two entries for one change say together.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Entry(one), Self::Entry(other)) => Self::Entry(one.max(other)),
            (Self::Entry(_), kind) | (kind, Self::Entry(_)) => kind,
            (Self::Change, kind) | (kind, Self::Change) => kind,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

/// Whether a file is a changelog, or a fragment of one.
pub(crate) fn is_part(path: &str) -> bool {
    FILE.is_match(path) || FOLDER.is_match(path) && (TEXT.is_match(path) || by_name(path).is_some())
}

/// What a fragment's name says, as in `news/12.bugfix.rst`, `changes/fixed/12.md` and
/// `.changes/Fixed-20240331.yaml`.
pub(crate) fn by_name(path: &str) -> Option<Announcement> {
    let below = &path[FOLDER.find(path)?.end()..];
    let (folder, file) = below.rsplit_once('/').unwrap_or(("", below));
    let (stem, endings) = file.split_once('.').unwrap_or((file, ""));
    let is_stamp = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    let leading = stem.split_once('-').filter(|(_, rest)| is_stamp(rest)).map(|(kind, _)| kind);
    let is_code = ["py", "html", "js"].iter().any(|ending| endings.ends_with(ending));
    let kinds = endings.split('.').chain(leading).chain([folder]);
    kinds.filter(|_| !is_code).find_map(Announcement::of_kind)
}

/// What the entries that `new` has and `old` lacks say.
pub(crate) fn of_added_entries(old: &[u8], new: &[u8]) -> Option<Announcement> {
    // New entries go near the top of a long file, so its unchanged end is not read.
    let blocks = old.rchunks(1024).zip(new.rchunks(1024)).take_while(|(old, new)| old == new);
    let unread = blocks.skip(1).map(|(block, _)| block.len()).sum::<usize>();
    let [old, new] = [old, new].map(|text| String::from_utf8_lossy(&text[..text.len() - unread]));
    let (old, mut new) = (entries(&old), entries(&new));
    let growth = new.len().checked_sub(old.len())?;
    let known: HashSet<_> = old.iter().map(|entry| entry.lines[0]).collect();
    new.retain(|entry| !known.contains(entry.lines[0]));
    let are_its_own = growth > 0 && new.len() <= MAX_OWN_ENTRIES;
    new.iter().filter(|_| are_its_own).map(Entry::announcement).reduce(Announcement::and)
}

/// What a changelog says of the pull requests and issues that it cites.
#[derive(Default)]
pub(crate) struct Citations(HashMap<u64, Announcement>);

impl Citations {
    pub(crate) fn add(&mut self, changelog: &[u8]) {
        for entry in entries(&String::from_utf8_lossy(changelog)) {
            let cited = entry.lines.iter().flat_map(|line| CITATION.captures_iter(line));
            let numbers = cited.filter(|citation| citation.get(1).is_none());
            let mut announced = None;
            for number in numbers.filter_map(|citation| citation[2].parse().ok()) {
                let announced = *announced.get_or_insert_with(|| entry.announcement());
                let known = self.0.entry(number).or_insert(announced);
                *known = known.and(announced);
            }
        }
    }

    pub(crate) fn of(&self, numbers: &[u64]) -> Option<Announcement> {
        numbers.iter().filter_map(|number| self.0.get(number).copied()).reduce(Announcement::and)
    }
}

/// One item of a list.
struct Entry<'a> {
    lines: Vec<&'a str>,
    /// The innermost heading or item above it, and so on outwards.
    headings: Vec<&'a str>,
}

impl Entry<'_> {
    fn announcement(&self) -> Announcement {
        let role = ROLE.find(self.lines[0]).map(|role| role.as_str());
        let headings = self.headings.iter().copied().filter(|heading| !RELEASE.is_match(heading));
        if let Some(kind) = role.into_iter().chain(headings).find_map(Announcement::of_kind) {
            return kind;
        }
        // Further on, an entry tells of more than what it is.
        let text = self.lines[..self.lines.len().min(2)].join(" ");
        let wording = Wording::of_message(&LEADING_CITATIONS.replace(&text, ""));
        match wording.claim_of_words() {
            Some(Claim::Stated | Claim::Declared) => Announcement::Fix,
            _ if wording.title.starts_with("Fix") => Announcement::Entry(Some(Claim::Stated)),
            None | Some(Claim::Doubtful) if wording.announces_feature() => Announcement::Feature,
            claim => Announcement::Entry(claim),
        }
    }
}

/// The entries of a text in Markdown, reStructuredText or YAML.
fn entries(text: &str) -> Vec<Entry<'_>> {
    /// Deeper than any heading that Markdown or reStructuredText marks as one.
    const LABEL: usize = 50;
    let (mut found, mut open) = (Vec::<Entry>::new(), Vec::<(usize, &str)>::new());
    let (mut underlines, mut is_in_entry) = (Vec::new(), false);
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next() {
        let words = line.trim_start();
        let indentation = line.len() - words.len();
        let item = words.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with(' '));
        let hashes = line.len() - line.trim_start_matches('#').len();
        let level = if words.is_empty() || underline(line).is_some() {
            continue;
        } else if item.is_some() {
            LABEL + 1 + indentation
        } else if hashes > 0 && line[hashes..].starts_with(' ') {
            hashes
        } else if let Some(sign) = lines.peek().and_then(|next| underline(next)) {
            underlines.extend((!underlines.contains(&sign)).then_some(sign));
            underlines.iter().take_while(|&&known| known != sign).count() + 1
        } else if indentation == 0 && is_label(line) {
            LABEL
        } else {
            is_in_entry &= indentation > 0;
            found
                .last_mut()
                .filter(|_| is_in_entry)
                .into_iter()
                .for_each(|last| last.lines.push(words));
            continue;
        };
        open.retain(|&(outer, _)| outer < level);
        is_in_entry = item.is_some();
        let words = item.unwrap_or(words).trim_start_matches([' ', '#']);
        if is_in_entry {
            let headings = open.iter().rev().map(|&(_, heading)| heading).collect();
            found.push(Entry { lines: vec![words], headings });
        }
        if !is_in_entry || is_label(words) {
            open.push((level, words));
        }
    }
    found
}

/// The sign of which a line under a heading is made.
fn underline(line: &str) -> Option<u8> {
    let sign = *line.as_bytes().first().filter(|sign| b"=-~^+*#\"'`_".contains(sign))?;
    (line.len() >= 3 && line.bytes().all(|other| other == sign)).then_some(sign)
}

/// Whether a line is a heading that is not marked as one: `**Bug fixes**`, or `Bug fixes:`.
fn is_label(line: &str) -> bool {
    let is_bold = line.starts_with("**") && line.ends_with("**");
    (is_bold || line.ends_with(':') || line.starts_with(".. rubric::"))
        && line.split_whitespace().count() <= 4
}

#[cfg(test)]
mod tests {
    use super::Announcement::*;
    use super::*;

    #[test]
    fn a_fragment_is_known_by_its_name() {
        for (path, expected) in [
            ("CHANGES/7.bugfix.rst", Some(Fix)),
            ("shop/newsfragments/total.fixed", Some(Fix)),
            ("doc/whatsnew/fragments/7.false_positive", Some(Fix)),
            (".changes/unreleased/Fixed-20240331.yaml", Some(Fix)),
            ("changelog.d/security/7.md", Some(Fix)),
            ("changelog/fix-the-guide.doc.rst", Some(Feature)),
            ("changelog/7.misc.rst", None),
            ("news/templates/fix/page.html", None),
            ("src/7.bugfix.rst", None),
        ] {
            assert_eq!(by_name(path), expected, "{path}");
        }
    }

    #[test]
    fn a_new_entry_is_known_by_its_heading_or_its_words() {
        for (text, expected) in [
            ("## 1.1\n### Added\n- A\n### Fixed\n@- Round once\n", Some(Fix)),
            ("## 1.1\n### Fixed\n- A\n## 1.0\n@- Round once\n", Some(Entry(None))),
            ("1.1\n===\nBugs fixed\n-----\nCart\n^^^^\n@* #7: Round once\n", Some(Fix)),
            ("**Features**\r\n@- Fix prices in advance\r\n", Some(Feature)),
            ("@fixes:\n@  - Round once\n", Some(Fix)),
            ("@- :bug:`7` Round once\n", Some(Fix)),
            ("@- Fixed the total\n@- Added coupons\n", Some(Mixed)),
            ("### Fixed\n@- A\n@- B\n@- C\n@- D\n@- E\n", None),
            ("### Fixed\n- A\n@  and more\n", None),
        ] {
            let old: String =
                text.split_inclusive('\n').filter(|line| !line.starts_with('@')).collect();
            let found = of_added_entries(old.as_bytes(), text.replace('@', "").as_bytes());
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn a_cited_number_takes_its_entry_s_kind_unless_it_caused_the_bug() {
        let mut citations = Citations::default();
        citations.add(
            b"# Fixed\n- Round once, broken by #3\n  (#7, :pr:`8`, a/b#9)\n# Added\n- Tax (#4)\n",
        );
        let found = [3, 4, 7, 8, 9].map(|number| citations.of(&[number]));
        assert_eq!(found, [None, Some(Feature), Some(Fix), Some(Fix), None]);
    }
}
