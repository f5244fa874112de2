//! The ways in which a user may name a change.

use crate::Reference;

/// The shortest prefix of a commit id that git accepts.
const MIN_ID_DIGITS: usize = 4;

/// Whether `citation` is one of the ways to name this change: `owner/name#12`, `#12`, `!12` or `12`;
/// `owner/name@0a1b2c3` or `0a1b2c3`; `pairs.jsonl:7`.
pub(crate) fn cites(citation: &str, repository: &str, reference: &Reference) -> bool {
    let after = |sign| {
        let (name, rest) = citation.rsplit_once(sign).unwrap_or(("", citation));
        (name.is_empty() || name.eq_ignore_ascii_case(repository)).then_some(rest)
    };
    match reference {
        Reference::PullRequest(number) => {
            [after('#'), after('!')].contains(&Some(&number.to_string()))
        }
        Reference::Pair(number) => after(':') == Some(&number.to_string()),
        Reference::Commit(id) => after('@').is_some_and(|prefix| {
            // A short run of digits alone is the number of a pull request.
            let is_number = prefix == citation && prefix.len() < 7 && prefix.parse::<u64>().is_ok();
            !is_number && prefix.len() >= MIN_ID_DIGITS && id.starts_with(&prefix.to_lowercase())
        }),
    }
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
