//! What the words and labels of a change say about it.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{Certainty, Options};

/// What is kept of a text. Its point is made long before.
const MAX_BYTES: usize = 8 << 10;

/// Declares patterns that ignore case and their own layout. `\b` and `\w` are ASCII, for speed.
macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| {
            let mut builder = RegexBuilder::new(&$pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9a-z_]"));
            builder.case_insensitive(true).ignore_whitespace(true).build().expect("it is well formed")
        });
    )*};
}

patterns! {
    SAYS_FIX = r"\b((bug|hot)?fix(e[sd]|ing)?|regressions?|crash\w*|incorrect(ly)?|wrong(ly)?)\b
        |^[\[(]?bug\b|\bbug\ ?[:\#0-9]";
    MENTIONS_BUGS = r"\bbugs\b";
    READS_LIKE_FIX = r"\b(correct(s|ed|ly)?|proper(ly)?|bug|prevent\w*|avoid(s|ed)?|handles?|ensures?
        |make\ sure|do(n't|\ not|es\ not|esn't)|no\ longer|broken?|repair\w*|resolve[sd]|leaks?|race
        |deadlock|hangs?|guard|work\ ?around|missing|forgot\w*|accidental\w*|off.by.one|edge\ case
        |(attribute|type|key|index|value|name|unicode\w*|unboundlocal)error|cve-[0-9]+|vulnerab\w*)\b";
    CHORE = r"\b(spell\w*|docs?|docstrings?|documentation|readme|changelog|lint\w*|\w*flakes?8?
        |pylint|pep\ ?8|mypy|pyright|typing|type.?hint\w*|annotations?|cosmetics?|pre-commit|ruff|isort
        |pyupgrade|codespell|auto.?fix(es)?|type\ (errors|issues?|checker|checking|ignores?|stubs?)
        |news.?fragments?|release\ notes?|misprints?|nits?|nitpicks?)\b";
    LINT_CODE = r"(?-i)\b([ABCDEFNSW]|RUF|UP|SIM|PL[CERW]|PT|PTH|PIE|RET|PERF|TRY|ASYNC|PYI|TCH?|FURB
        |ARG|BLE|ANN|EM|ISC|PGH|RSE|NPY|FBT|DTZ|SLF)[0-9]{3}\b|\bPL[CERW][0-9]{4}\b";
    PERHAPS_CHORE = r"\b(typos?|tests?|\w*warnings?|deprecat\w*|style|formatting|whitespace|comments?
        |coverage|merge|wording|messages?|refactor\w*|clean\ ?up|ci|travis|appveyor|rtd|reviews?
        |unused|examples?|pragmas?|compat\w*|py(thon)?\ ?(2|3|3k|2\.[0-9]|3\.[0-5]))\b|\b(types?|type\ error|black|builds?|imports)[.!]?$";
    FEATURE = r"^(add(s|ed)?|implement\w*|introduc\w*|support|new|remove[sd]?|rename[sd]?|release|bump
        |defines?|allow(s|ed)?|enable[sd]?|improve[sd]?|enh|feat(ure)?)\b";
    TO_FIX = r"\bto\ fix\b";
    BRANCH_MERGE = r"^(merg\w+|sync|release|backports?|stable|main|master|develop|v?[0-9]+\.[0-9x]+)\b";
    CONVENTIONAL = r"^(fix|feat|docs|style|refactor|perf|test|build|ci|chore)(\([^)]*\))?!?:";
    LINKED_ISSUE = r"\b(?:(fix(?:e[sd])?)|close[sd]?|resolve[sd]?):?\ +(?:issue\ )?
        (?:[-.\w/]*\#|gh-|https?://[^\ ]+/issues/)[0-9]+";
    HIDDEN = r"(?s)<!--.*?-->";
    FIX_LABEL = r"\b(bug|bugfix|fix|regression|defect|crash)\b";
    NOT_FIX_LABEL = r"\b(not|non|no|won'?t)\b";
    OTHER_LABEL = r"\b(feature|enhancement|docs|documentation|dependencies|refactor\w*|typing)\b";
    REVERT = r"^(\[[^\]]*\]\ *)?(revert(s|ed|ing)?|reapply|back(ed)?\ out)\b";
    REVERTED = r"\breverts\ (?:commit\ ([0-9a-f]{7,64})\b|[-.\w/]*\#([0-9]+))";
    BACKPORT = r"^(\[(backport[^\]]*|v?[0-9]+\.[0-9x.]+)\]|backport(\ of|\ pr)?:?)\ *";
    ORIGINAL = r"\b(?:cherry.picked\ from\ commit\ ([0-9a-f]{7,64})\b|backport(?:\ of)?(?:\ pr)?\ \#([0-9]+))";
}

/// A commit's message, or a pull request's description.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wording {
    pub(crate) title: String,
    /// Starts with a blank line, unless the title wraps into it.
    pub(crate) body: String,
    pub(crate) labels: Vec<String>,
}

/// Another change that a text names.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Mention<'a> {
    /// A commit id, perhaps shortened.
    Commit(&'a str),
    PullRequest(u64),
}

impl Wording {
    pub(crate) fn of_message(message: &str) -> Self {
        let message = message[..message.floor_char_boundary(MAX_BYTES)].trim();
        let (title, body) = message.split_once('\n').unwrap_or((message, ""));
        Self { title: title.trim().to_owned(), body: body.to_owned(), labels: Vec::new() }
    }

    /// A template's advice, such as `<!-- Write "fixes #123" -->`, is not the author's word.
    pub(crate) fn of_pull_request(title: &str, body: &str, labels: Vec<String>) -> Self {
        let body = HIDDEN.replace_all(body, "");
        Self { labels, ..Self::of_message(&format!("{title}\n\n{body}")) }
    }

    /// How sure it is that the change is a fix, if it may be one at all.
    pub(crate) fn certainty(&self, options: &Options) -> Option<Certainty> {
        let marks_fix = |label: &String| match options.fix_labels.as_slice() {
            [] => FIX_LABEL.is_match(label) && !NOT_FIX_LABEL.is_match(label),
            chosen => chosen.iter().any(|chosen| chosen.eq_ignore_ascii_case(label)),
        };
        if self.labels.iter().any(marks_fix) {
            return Some(Certainty::Sure);
        }
        if let Some(pattern) = &options.fix_pattern {
            let found = pattern.is_match(&self.title) || pattern.is_match(&self.body);
            return found.then_some(Certainty::Sure);
        }
        let certainty = self.certainty_of_words()?;
        let labelled_otherwise = self.labels.iter().any(|label| OTHER_LABEL.is_match(label));
        (!labelled_otherwise || certainty == Certainty::Sure).then_some(certainty)
    }

    fn certainty_of_words(&self) -> Option<Certainty> {
        // A title may wrap: git takes the whole first paragraph for the subject.
        let wrapped = self.body.lines().take_while(|line| !line.trim().is_empty());
        let subject = wrapped.fold(self.title.clone(), |subject, line| subject + " " + line);
        let says_fix = SAYS_FIX.is_match(&subject);
        if CHORE.is_match(&self.title) || LINT_CODE.is_match(&self.title) {
            return None;
        }
        if let Some(kind) = CONVENTIONAL.captures(&self.title)
            && !kind[1].eq_ignore_ascii_case("fix")
        {
            return says_fix.then_some(Certainty::Doubtful);
        }
        let perhaps_chore = PERHAPS_CHORE.is_match(&self.title);
        if says_fix {
            let repairs = || TO_FIX.is_match(&subject) || READS_LIKE_FIX.is_match(&self.title);
            return Some(match (perhaps_chore, FEATURE.is_match(&self.title)) {
                (false, false) => Certainty::Sure,
                (false, true) if repairs() => Certainty::Likely,
                _ => Certainty::Doubtful,
            });
        }
        if MENTIONS_BUGS.is_match(&self.title) {
            return Some(Certainty::Doubtful);
        }
        if perhaps_chore {
            return None;
        }
        let issue =
            LINKED_ISSUE.captures(&self.title).or_else(|| LINKED_ISSUE.captures(&self.body));
        let fixes_issue = issue.as_ref().is_some_and(|issue| issue.get(1).is_some());
        match (fixes_issue || READS_LIKE_FIX.is_match(&self.title), FEATURE.is_match(&self.title)) {
            (true, false) => Some(Certainty::Likely),
            (true, true) => Some(Certainty::Doubtful),
            (false, false) => issue.map(|_| Certainty::Doubtful),
            (false, true) => None,
        }
    }

    /// Whether a pull request brings something new, and is neither a fix nor a merge of branches.
    pub(crate) fn is_new_work(&self, options: &Options) -> bool {
        self.certainty(options) <= Some(Certainty::Doubtful) && !BRANCH_MERGE.is_match(&self.title)
    }

    pub(crate) fn is_revert(&self) -> bool {
        REVERT.is_match(&self.title) || self.reverted().next().is_some()
    }

    /// The changes that this one says it takes back.
    pub(crate) fn reverted(&self) -> impl Iterator<Item = Mention<'_>> {
        mentions(&REVERTED, &self.body)
    }

    /// The changes that this one says it copies.
    pub(crate) fn originals(&self) -> impl Iterator<Item = Mention<'_>> {
        mentions(&ORIGINAL, &self.title).chain(mentions(&ORIGINAL, &self.body))
    }

    /// The title without a leading "[1.2.x]" or "Backport:", if it has one.
    pub(crate) fn backported_title(&self) -> Option<&str> {
        BACKPORT.find(&self.title).map(|mark| &self.title[mark.end()..])
    }
}

fn mentions<'a>(pattern: &'static Regex, text: &'a str) -> impl Iterator<Item = Mention<'a>> {
    pattern.captures_iter(text).filter_map(|found| match found.get(1) {
        Some(id) => Some(Mention::Commit(id.as_str())),
        None => found[2].parse().ok().map(Mention::PullRequest),
    })
}

#[cfg(test)]
mod tests {
    use super::Certainty::{Doubtful, Likely, Sure};
    use super::*;

    fn labelled(title: &str, label: &str) -> Wording {
        Wording { labels: vec![label.to_owned()], ..Wording::of_message(title) }
    }

    #[test]
    fn messages_are_graded() {
        for (message, expected) in [
            ("Fix the total of an empty cart", Some(Sure)),
            ("fix(cart)!: round once", Some(Sure)),
            ("BUG: round once", Some(Sure)),
            ("Round once, because twice gave a\nwrong total", Some(Sure)),
            ("Handle an empty cart", Some(Likely)),
            ("Round once\n\nFixes #12", Some(Likely)),
            ("Round once\n\nfixes https://github.com/acme/shop/issues/12", Some(Likely)),
            ("Round once\n\nCloses acme/shop#12", Some(Doubtful)),
            ("Fix a warning", Some(Doubtful)),
            ("Add coupons\n\nCloses #12", None),
            ("feat: handle coupons", None),
            ("Fix mypy errors", None),
            ("[pre-commit.ci] auto fixes from pre-commit.com hooks", None),
            ("fix B904", None),
            ("Fixing `RUF043`", None),
            ("Fix type errors", None),
            ("Cosmetic fixes to the API", None),
            ("Fixes after review", Some(Doubtful)),
            ("Fix a type error on an empty cart", Some(Sure)),
            ("Fix SHA256 sums under RFC2616", Some(Sure)),
            ("Define Cart.__bool__() to reduce bugs", Some(Doubtful)),
            ("Allow two coupons\n\nFixes #12", Some(Doubtful)),
            ("Add coupons, and fix the total", Some(Doubtful)),
            ("Add a missing await to fix a hang", Some(Likely)),
            ("Work around a bug in the parser", Some(Likely)),
            ("Use a prefix for fixtures in the debugger", None),
        ] {
            let certainty = Wording::of_message(message).certainty(&Options::default());
            assert_eq!(certainty, expected, "{message}");
        }
    }

    #[test]
    fn labels_outweigh_hints() {
        let grade = |title, label| labelled(title, label).certainty(&Options::default());
        assert_eq!(grade("Round once", "type: bug"), Some(Sure));
        assert_eq!(grade("Round once", "not a bug"), None);
        assert_eq!(grade("Handle coupons", "enhancement"), None);
    }

    #[test]
    fn a_project_s_own_words_and_labels_replace_the_usual_ones() {
        let options = Options {
            fix_pattern: Regex::new("^Korrektur").ok(),
            fix_labels: vec!["Fehler".to_owned()],
            ..Options::default()
        };
        assert_eq!(labelled("Korrektur der Summe", "neu").certainty(&options), Some(Sure));
        assert_eq!(labelled("Summe", "fehler").certainty(&options), Some(Sure));
        assert_eq!(labelled("Fix the total", "bug").certainty(&options), None);
    }
}
