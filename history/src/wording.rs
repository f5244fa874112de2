//! What the words and labels of a change say about it.

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::grade::Claim;
use crate::patterns::patterns;

/// What is kept of a text. Its point is made long before.
const MAX_BYTES: usize = 8 << 10;
/// In a title of more words, "test" or "warning" is more often where a bug was than what was fixed.
const SHORT_TITLE_WORDS: usize = 6;

patterns! {
    // One tag before the title proper: `[3.1]`, `(cart)`, `SHOP-12:`, `:sparkles:`, an emoji.
    PREFIX = r"^(\[[^\]]*\]|\([^)]*\)|(?-i:[A-Z][A-Z0-9]+-[0-9]+)\b|(gh-|bpo-|issue\ ?\#?|\#)[0-9]+\b
        |merged\ pr\ [0-9]+|:[-+\w]+:|[^\x00-\x7f\pL]+|[-*,:]+\ )[:\ ]*";
    FIX_TAG = r"^[\[(]\W*(bug|bug\ ?fix|fix(e[sd])?|hotfix|security|regression)\W*[\])]
        |^:(bug|ambulance|adhesive_bandage|lock|beetle|lady_beetle):|[🐛🐞🪲🚑🩹🔒]";
    OTHER_TAG = r"^[\[(](feat(ure)?|enh|add|imp|ref(actor)?|docs?|tests?|tst|mnt|maint|ci|chore|perf)[\])]
        |^:(sparkles|memo|pencil2?|art|recycle|zap|fire|white_check_mark|rotating_light|green_heart
            |bookmark|arrow_up|label|construction_worker|wrench|bulb|truck|heavy_plus_sign):
        |[✨📝✏🎨♻⚡🔥✅🚨💚🔖⬆🏷👷🔧💡🚚➕]";
    TYPE = r"^(?:(fix|bug|bug\ ?fix|hotfix|bf|regr|sec|security)
        |feat|feature|docs?|style|refactor|perf|tests?|build|ci|chore|enh|maint|mnt|tst|sty|typ|cln
        |ref|rf|nf|dep[rs]?|rel|bld|bench)(?:\([^)]*\))?!?:";
    ADVISORY = r"\bGHSA(-\w{4}){3}\b|\bCVE-[0-9]{4}-[0-9]+|^merge\ commit\ from\ fork\b";
    SAYS_FIX = r"\b((bug|hot)?fix(e[sd]|ing)?|regressions?|crash\w*|incorrect(ly)?|wrong(ly)?)\b
        |^[\[(]?bug\b|\bbug\ ?[:\#0-9]";
    // It tells of no one bug: "minor fixes", "more fixes to the parser".
    VAGUE = r"^\w+\ (.*\ )?(bug)?fixes(\ (to|in|for|and|after|from)\b|[.!,]?$)|^fixes[.!]?$
        |\b(various|several|some|many|more|misc\w*)\b.*\b(fixes|bugs|issues|things|problems)\b";
    MENTIONS_BUGS = r"\bbugs\b";
    SYMPTOM = r"\b(bug|crash\w*|regression|broken|leak(s|ing|ed)?|race|deadlock\w*|hang(s|ing)?|segfault\w*
        |off.by.one|(edge|corner)\ case|vulnerab\w*|false.(positive|negative)s?|infinite\ (loop|recursion)
        |(?-i:[A-Z][A-Za-z]+Error)|(attribute|type|key|index|value|name|unicode\w*|unboundlocal)error)\b";
    READS_LIKE_FIX = r"\b(correct(s|ed|ly)?|proper(ly)?|prevent\w*|avoid(s|ed)?|handle[sd]?|ensure[sd]?
        |make\ sure|do(n'?t|\ not|es\ not|esn'?t)|no\ longer|broke|repair\w*|resolve[sd]|guard
        |work\ ?around|missing|forgot\w*|accidental\w*|respects?|honou?rs?|preserves?|catch|tolerate)\b";
    TELLS_OF_FAILURE = r"\b(th(is|e\ patch)\ fixes|fix(es|ed)?\ (a|an|the)\ (bug|issue|problem|crash|regression)
        |crash(es|ed)|traceback|regression|incorrectly|(would|used\ to)\ (fail|raise|crash|hang)
        |(raised|raises|caus\w+|result\w+\ in|fail\w+\ with)\ (an?\ )?`*\w+error)\b";
    CHORE = r"\b(spell\w*|docs?|docstr\w*|documentation|readme|changelog|lint(s|ing|ers?)?|\w*flakes?8?
        |pylint|pep\ ?8|mypy|pyright|typing|type.?hint\w*|annotations?|cosmetics?|pre-commit|ruff|isort
        |pyupgrade|codespell|auto.?fix(es)?|type\ (errors|issues?|checker|checking|ignores?|stubs?)
        |news.?fragments?|release\ notes?|misprints?|nits?|nitpicks?|grammar)\b";
    LINT_CODE = r"(?-i)\b([ABCDEFNSW]|RUF|UP|SIM|PL[CERW]|PT|PTH|PIE|RET|PERF|TRY|ASYNC|PYI|TCH?|FURB
        |ARG|BLE|ANN|EM|ISC|PGH|RSE|NPY|FBT|DTZ|SLF)[0-9]{3}\b|\bPL[CERW][0-9]{4}\b";
    PERHAPS_CHORE = r"\b(typos?|deprecat\w*|coverage|wording|refactor\w*|clean(ed)?\ ?ups?|ci|travis|appveyor
        |rtd|reviews?|feedback|unused|wip
        |py(thon)?\ ?(2|3|3k|2\.[0-9]|3\.[0-5]))\b|\b(types?|type\ error|black|builds?|imports)[.!]?$";
    // Doing needless work is a bug if the author calls it one, and else tidying.
    SAVING = r"\b(useless|needless\w*|unnecessary|redundant|duplication|simplif\w*|performance|speed\w*
        |faster|optimi[sz]\w*|no(t|\ longer)?\ need(ed)?)\b|n'?t\ need\b";
    CHORE_IF_SHORT = r"\b((unit|doc)?tests?|\w*warnings?|style|formatting|whitespace|indent\w*|comments?|merge
        |rebase|conflicts?|messages?|examples?|pragmas?|compat\w*|naming)\b";
    FEATURE = r"^(add(s|ed|ing)?|implement\w*|introduc\w*|support|new|remove[sd]?|rename[sd]?|release|bump
        |defines?|allow(s|ed)?|enable[sd]?|improve[sd]?|enh|feat(ure)?|drop(s|ped)?|move[sd]?
        |deprecate[sd]?|expose[sd]?|rewr[io]te|rework\w*|port(ed)?|provide[sd]?)\b";
    ALSO_FEATURE = r"(\ and|[,.;+])\ (also\ )?(add(s|ed)?|implement\w*|introduc\w*)\b";
    ADDS_TESTS = r"\badd\w*\ (\w+\ ){0,2}\w*tests?\b";
    TO_FIX = r"\bto\ (fix|avoid|prevent)\b|^add\w*\ (a\ |the\ )?missing\b";
    BRANCH_MERGE = r"^(merg\w+|sync|release|backports?|stable|main|master|develop|v?[0-9]+\.[0-9x]+)\b";
    LINKED_ISSUE = r"\b(?:(fix(?:e[sd])?)|close[sd]?|resolve[sd]?):?\ *
        (?:(?:issue\ )?(?:([-.\w/]*)\#|gh-|https?://[^\ ]+/issues/)|issue\ ?)([0-9]+)\b[-:.,\ ]*";
    HIDDEN = r"(?s)<!--.*?-->";
    FIX_LABEL = r"\b(bug|bugfix|fix|regression|defect|crash)\b";
    NOT_FIX_LABEL = r"\b(not|non|no|won'?t)\b";
    OTHER_LABEL = r"\b(feature|enhancement|docs|documentation|dependencies|refactor\w*|typing)\b";
    REVERT = r"^(revert(s|ed|ing)?|reapply|back(ed)?\ out)\b";
    REVERTED = r"\breverts\ (?:commit\ ([0-9a-f]{7,64})\b|[-.\w/]*\#([0-9]+))";
    BACKPORT = r"^(\[(backport[^\]]*|v?[0-9]+\.[0-9x.]+)\]|backport(\ of|\ pr)?:?)\ *";
    ORIGINAL = r"\b(?:cherry.picked\ from\ commit\ ([0-9a-f]{7,64})\b|backport(?:\ of)?(?:\ pr)?\ \#([0-9]+)
        |pr\ \#([0-9]+)/[0-9a-f]+\ backport)";
    // A squashed backport keeps its original's number before its own.
    INHERITED_NUMBER = r"\((?:([0-9a-f]{7,64})|(?:\#|gh-)([0-9]+))\)\ \(\#[0-9]+\)$";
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

    /// How plainly the words and labels call the change a fix, if they do at all.
    pub(crate) fn claim(&self, options: &Options) -> Option<Claim> {
        let marks_fix = |label: &String| match options.fix_labels.as_slice() {
            [] => FIX_LABEL.is_match(label) && !NOT_FIX_LABEL.is_match(label),
            chosen => chosen.iter().any(|chosen| chosen.eq_ignore_ascii_case(label)),
        };
        if self.labels.iter().any(marks_fix) {
            return Some(Claim::Declared);
        }
        if let Some(pattern) = &options.fix_pattern {
            let found = pattern.is_match(&self.title) || pattern.is_match(&self.body);
            return found.then_some(Claim::Declared);
        }
        let claim = self.claim_of_words()?;
        let labelled_otherwise = self.labels.iter().any(|label| OTHER_LABEL.is_match(label));
        match claim {
            _ if !labelled_otherwise => Some(claim),
            Claim::Stated | Claim::Declared => Some(Claim::Hinted),
            _ => None,
        }
    }

    pub(crate) fn claim_of_words(&self) -> Option<Claim> {
        if ADVISORY.is_match(&self.title) {
            return Some(Claim::Declared);
        }
        let (tagged_as_fix, title) = tag_and_rest(&self.title);
        // "Fixes #12" closes an issue, which may as well have asked for a feature.
        let title = &*LINKED_ISSUE.replace_all(title, "");
        // A title may wrap: git takes the whole first paragraph for the subject.
        let wrapped = self.body.lines().take_while(|line| !line.trim().is_empty());
        let subject = wrapped.fold(title.to_owned(), |subject, line| subject + " " + line);
        let subject = &*LINKED_ISSUE.replace_all(&subject, "");
        let says_fix = tagged_as_fix == Some(true) || SAYS_FIX.is_match(subject);
        let has_symptom = SYMPTOM.is_match(title);
        if tagged_as_fix == Some(false) {
            return says_fix.then_some(Claim::Doubtful);
        }
        if CHORE.is_match(title) || LINT_CODE.is_match(title) {
            return (says_fix && has_symptom).then_some(Claim::Hinted);
        }
        let without_tests = &*ADDS_TESTS.replace(title, "");
        let is_short = title.split_whitespace().count() <= SHORT_TITLE_WORDS;
        let names_chore = CHORE_IF_SHORT.is_match(without_tests);
        let perhaps_chore = PERHAPS_CHORE.is_match(title) || names_chore && is_short;
        let is_feature = FEATURE.is_match(title) || ALSO_FEATURE.is_match(without_tests);
        let repairs = has_symptom || TO_FIX.is_match(subject);
        if says_fix {
            return Some(match () {
                () if perhaps_chore && has_symptom => Claim::Hinted,
                () if perhaps_chore => Claim::Doubtful,
                () if is_feature && (repairs || tagged_as_fix.is_some()) => Claim::Implied,
                () if is_feature => Claim::Doubtful,
                () if VAGUE.is_match(title) || names_chore && !has_symptom => Claim::Hinted,
                () => Claim::Stated,
            });
        }
        if MENTIONS_BUGS.is_match(title) {
            return Some(Claim::Doubtful);
        }
        if perhaps_chore || SAVING.is_match(title) {
            return None;
        }
        let issue =
            LINKED_ISSUE.captures(&self.title).or_else(|| LINKED_ISSUE.captures(&self.body));
        let fixes_issue = issue.as_ref().is_some_and(|issue| issue.get(1).is_some());
        let reads_like_fix = READS_LIKE_FIX.is_match(title);
        let tells_of_failure = TELLS_OF_FAILURE.is_match(&self.body);
        let hints = [issue.is_some(), reads_like_fix, tells_of_failure];
        match hints.into_iter().filter(|&hint| hint).count() {
            _ if is_feature && (repairs || tells_of_failure) => Some(Claim::Hinted),
            _ if is_feature => (fixes_issue || reads_like_fix).then_some(Claim::Doubtful),
            _ if has_symptom => Some(Claim::Implied),
            0 => None,
            1 if issue.is_some() && !fixes_issue => Some(Claim::Doubtful),
            1 => Some(Claim::Hinted),
            _ => Some(Claim::Implied),
        }
    }

    /// Whether the title begins as that of a feature does, and not as that of a fix.
    pub(crate) fn announces_feature(&self) -> bool {
        let (tagged_as_fix, title) = tag_and_rest(&self.title);
        tagged_as_fix.map_or_else(|| FEATURE.is_match(title), |is_fix| !is_fix)
    }

    /// The project's own issues that the change says it closes.
    pub(crate) fn closed_issues(&self) -> impl Iterator<Item = u64> {
        let links = [&self.title, &self.body].map(|text| LINKED_ISSUE.captures_iter(text));
        let links = links.into_iter().flatten();
        let own = links.filter(|link| link.get(2).is_none_or(|project| project.is_empty()));
        own.filter_map(|link| link[3].parse().ok())
    }

    /// Whether a pull request only carries one branch's changes to another.
    pub(crate) fn is_branch_merge(&self) -> bool {
        BRANCH_MERGE.is_match(&self.title) && !ADVISORY.is_match(&self.title)
    }

    pub(crate) fn is_revert(&self) -> bool {
        REVERT.is_match(tag_and_rest(&self.title).1) || self.reverted().next().is_some()
    }

    /// The changes that this one says it takes back.
    pub(crate) fn reverted(&self) -> impl Iterator<Item = Mention<'_>> {
        mentions(&REVERTED, &self.body)
    }

    /// The changes that this one says it copies.
    pub(crate) fn originals(&self) -> impl Iterator<Item = Mention<'_>> {
        let in_title = [&ORIGINAL, &INHERITED_NUMBER].map(|pattern| mentions(pattern, &self.title));
        in_title.into_iter().flatten().chain(mentions(&ORIGINAL, &self.body))
    }

    /// The title without a leading "[1.2.x]" or "Backport:", if it has one.
    pub(crate) fn backported_title(&self) -> Option<&str> {
        BACKPORT.find(&self.title).map(|mark| &self.title[mark.end()..])
    }
}

/// Whether a title's tags and type call it a fix or something else, and the title without them.
fn tag_and_rest(mut title: &str) -> (Option<bool>, &str) {
    let mut is_fix = None;
    while let Some(prefix) = PREFIX.find(title) {
        if FIX_TAG.is_match(prefix.as_str()) {
            is_fix = is_fix.or(Some(true));
        } else if OTHER_TAG.is_match(prefix.as_str()) {
            is_fix = is_fix.or(Some(false));
        }
        title = &title[prefix.end()..];
    }
    match TYPE.captures(title) {
        Some(kind) => (Some(kind.get(1).is_some()), title[kind[0].len()..].trim_start()),
        None => (is_fix, title),
    }
}

fn mentions<'a>(pattern: &'static Regex, text: &'a str) -> impl Iterator<Item = Mention<'a>> {
    pattern.captures_iter(text).filter_map(|found| match found.get(1) {
        Some(id) => Some(Mention::Commit(id.as_str())),
        None => found.iter().flatten().nth(1)?.as_str().parse().ok().map(Mention::PullRequest),
    })
}

#[cfg(test)]
mod tests {
    use super::Claim::{Declared, Doubtful, Hinted, Implied, Stated};
    use super::*;

    fn labelled(title: &str, label: &str) -> Wording {
        Wording { labels: vec![label.to_owned()], ..Wording::of_message(title) }
    }

    #[test]
    fn messages_are_graded() {
        for (message, expected) in [
            ("Fix the total of an empty cart", Some(Stated)),
            ("fix(cart)!: round once", Some(Stated)),
            ("BUG: round once", Some(Stated)),
            ("Round once, because twice gave a\nwrong total", Some(Stated)),
            ("Handle an empty cart", Some(Hinted)),
            ("Round once\n\nFixes #12", Some(Hinted)),
            ("Round once\n\nfixes https://github.com/acme/shop/issues/12", Some(Hinted)),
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
            ("Fix a type error on an empty cart", Some(Stated)),
            ("Fix SHA256 sums under RFC2616", Some(Stated)),
            ("Define Cart.__bool__() to reduce bugs", Some(Doubtful)),
            ("Allow two coupons\n\nFixes #12", Some(Doubtful)),
            ("Add coupons, and fix the total", Some(Doubtful)),
            ("Add a missing await to fix a hang", Some(Implied)),
            ("Work around a bug in the parser", Some(Implied)),
            ("Handle an empty cart\n\nFixes #12", Some(Implied)),
            ("Round once\n\nAn empty cart raised a KeyError.", Some(Hinted)),
            ("Fixed #12 -- Added coupons.", Some(Doubtful)),
            ("Fix the total, and add tests", Some(Stated)),
            ("Fix the total, and add coupons", Some(Doubtful)),
            ("Fix a needless flush", Some(Stated)),
            ("Avoid a needless flush", None),
            ("Minor fixes", Some(Hinted)),
            ("Fix a crash on an empty docstring", Some(Hinted)),
            ("[SHOP-1] feat: handle coupons", None),
            ("SHOP-12: chore: fix names", Some(Doubtful)),
            ("ENH: handle coupons", None),
            ("[FIX] cart: round once", Some(Stated)),
            (":bug: Round once", Some(Stated)),
            ("🚑\u{fe0f} Round once", Some(Stated)),
            ("✨ Handle coupons", None),
            ("Merge commit from fork", Some(Declared)),
            ("Escape the name (CVE-2024-1234)", Some(Declared)),
            ("Use a prefix for fixtures in the debugger", None),
        ] {
            let claim = Wording::of_message(message).claim(&Options::default());
            assert_eq!(claim, expected, "{message}");
        }
    }

    #[test]
    fn labels_outweigh_hints() {
        let grade = |title, label| labelled(title, label).claim(&Options::default());
        assert_eq!(grade("Round once", "type: bug"), Some(Declared));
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
        assert_eq!(labelled("Korrektur der Summe", "neu").claim(&options), Some(Declared));
        assert_eq!(labelled("Summe", "fehler").claim(&options), Some(Declared));
        assert_eq!(labelled("Fix the total", "bug").claim(&options), None);
    }
}
