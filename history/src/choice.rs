//! Which of a source's changes the user asks for, beyond what their titles say.

use std::collections::HashSet;

use crate::options::Observer;
use crate::{Certainty, Fix, Options, Reference, Skip};

/// The shortest prefix of a commit id that git accepts.
const MIN_ID_DIGITS: usize = 4;

/// Changes to take or to leave out.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Revisions to learn from. With `pulls`, they replace the search for fixes.
    pub commits: Vec<String>,
    pub pulls: Vec<u64>,
    /// The least certainty that counts.
    pub certainty: Option<Certainty>,
    /// Citations of changes to leave out, with or without the repository's name.
    pub skipped: Vec<String>,
    /// Also read the code as it is at the end of the history.
    pub wants_snapshot: bool,
    /// Names from [`crate::Reading::blobs`] of an earlier reading. Those fixes come without files.
    pub known_blobs: HashSet<String>,
}

impl Choice {
    /// Whether changes are named, and so count whatever their titles and dates.
    pub fn names_changes(&self) -> bool {
        !self.commits.is_empty() || !self.pulls.is_empty()
    }

    /// Why a fix that an earlier reading found is not wanted now.
    pub fn reason_to_skip(&self, options: &Options, fix: &Fix) -> Option<Skip> {
        if fix.date.is_some_and(|date| !options.covers(date)) {
            Some(Skip::OutsideDates)
        } else if self.skips(&fix.repository, &fix.reference) {
            Some(Skip::Unwanted)
        } else {
            self.certainty.is_some_and(|least| fix.certainty < least).then_some(Skip::Uncertain)
        }
    }

    pub(crate) fn skips(&self, repository: &str, reference: &Reference) -> bool {
        self.skipped.iter().any(|citation| cites(citation, repository, reference))
    }
}

/// Whether `citation` is one of the ways to name this change: `owner/name#12`, `#12` or `12`;
/// `owner/name@0a1b2c3` or `0a1b2c3`; `pairs.jsonl:7`.
pub(crate) fn cites(citation: &str, repository: &str, reference: &Reference) -> bool {
    let after = |sign| {
        let (name, rest) = citation.rsplit_once(sign).unwrap_or(("", citation));
        (name.is_empty() || name.eq_ignore_ascii_case(repository)).then_some(rest)
    };
    match reference {
        Reference::PullRequest(number) => after('#') == Some(&number.to_string()),
        Reference::Pair(number) => after(':') == Some(&number.to_string()),
        Reference::Commit(id) => after('@').is_some_and(|prefix| {
            // A short run of digits alone is the number of a pull request.
            let is_number = prefix == citation && prefix.len() < 7 && prefix.parse::<u64>().is_ok();
            !is_number && prefix.len() >= MIN_ID_DIGITS && id.starts_with(&prefix.to_lowercase())
        }),
    }
}

/// All that the caller says about one reading of a source.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) options: &'a Options,
    pub(crate) choice: &'a Choice,
    pub(crate) observer: Observer<'a>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citation_may_leave_out_its_repository_but_not_name_another() {
        let (pull, commit) = (Reference::PullRequest(1234), Reference::Commit("1234abcd99".into()));
        for (citation, is_pull, is_commit) in [
            ("Acme/shop#1234", true, false),
            ("#1234", true, false),
            ("1234", true, false),
            ("acme/store#1234", false, false),
            ("#123", false, false),
            ("acme/shop@1234abc", false, true),
            ("1234AB", false, true),
            ("", false, false),
        ] {
            let found = [&pull, &commit].map(|reference| cites(citation, "acme/shop", reference));
            assert_eq!(found, [is_pull, is_commit], "{citation}");
        }
    }
}
