//! What GitHub and its like write into the commit that lands a pull request, and where they show it.

use crate::patterns::patterns;
use crate::wording::Wording;

patterns! {
    GITHUB = r"^merge\ pull\ request\ \#([0-9]+)(?:$|\ (from\ (?:([^/\ ]+)/)?.*))";
    ADVISORY = r"^merge\ (pull\ request\ from\ GHSA-|commit\ from\ fork\b)";
    SQUASH = r"^(.*)\ \(\#([0-9]+)\)$";
    GITLAB = r"(?m)^see\ merge\ request\ [-.\w/]*!([0-9]+)\s*$";
    GITEA = r"^merge\ pull\ request\ '(.*)'\ \([\#!]([0-9]+)\)\ from\ ";
    BITBUCKET = r"^merged\ in\ (.*)\ \(pull\ request\ \#([0-9]+)\)";
    BITBUCKET_SERVER = r"^(?:merge\ pull\ request\ \#([0-9]+)\ in\ [^\ ]+\ |pull\ request\ \#([0-9]+):\ )(.*)";
    AZURE = r"^merged\ pr\ ([0-9]+):\ *(.*)";
}

/// The kind of server that holds a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Forge {
    GitHub,
    GitLab,
    Gitea,
    Bitbucket,
    BitbucketServer,
    Azure,
}

impl Forge {
    /// `None` for a server of the project's own.
    pub(crate) fn of_host(host: &str) -> Option<Self> {
        match host.trim_start_matches("www.") {
            "github.com" => Some(Self::GitHub),
            "gitlab.com" => Some(Self::GitLab),
            "codeberg.org" | "gitea.com" => Some(Self::Gitea),
            "bitbucket.org" => Some(Self::Bitbucket),
            "dev.azure.com" => Some(Self::Azure),
            _ => None,
        }
    }

    /// What stands between a project's home page and a pull request's number, and a commit's id.
    /// Bitbucket Server's pages are not below the address of its clones.
    pub(crate) fn folders(self) -> Option<[&'static str; 2]> {
        match self {
            Self::GitHub => Some(["pull", "commit"]),
            Self::GitLab => Some(["-/merge_requests", "-/commit"]),
            Self::Gitea => Some(["pulls", "commit"]),
            Self::Bitbucket => Some(["pull-requests", "commits"]),
            Self::Azure => Some(["pullrequest", "commit"]),
            Self::BitbucketServer => None,
        }
    }
}

/// A pull request, as the commit that landed it tells of it.
pub(crate) struct Landing<'a> {
    /// `None` for a title that ends in `(#12)`, as several forges write and people do too.
    pub(crate) forge: Option<Forge>,
    /// A security advisory's pull request has none.
    pub(crate) number: Option<u64>,
    pub(crate) wording: Wording,
    /// The `OWNER` of GitHub's "from OWNER/BRANCH".
    pub(crate) head_owner: Option<&'a str>,
}

impl<'a> Landing<'a> {
    pub(crate) fn of(message: &'a Wording) -> Option<Self> {
        let Wording { title, body, .. } = message;
        let landing = |forge, number: &str, wording| {
            Some(Self { forge, number: Some(number.parse().ok()?), wording, head_owner: None })
        };
        let titled = |title: &str| Wording { title: title.to_owned(), ..message.clone() };
        let in_body = |body: &str, branch| {
            Wording::of_message(if body.trim().is_empty() { branch } else { body })
        };
        if let Some(found) = GITHUB.captures(title) {
            let part = |group| found.get(group).map(|part| part.as_str());
            let wording = in_body(body, part(2).unwrap_or_default());
            Some(Self { head_owner: part(3), ..landing(Some(Forge::GitHub), &found[1], wording)? })
        } else if ADVISORY.is_match(title) {
            let (forge, wording) = (Some(Forge::GitHub), message.clone());
            Some(Self { forge, number: None, wording, head_owner: None })
        } else if let Some(found) = GITEA.captures(title) {
            landing(Some(Forge::Gitea), &found[2], titled(&found[1]))
        } else if let Some(found) = BITBUCKET.captures(title) {
            landing(Some(Forge::Bitbucket), &found[2], in_body(body, found.get(1)?.as_str()))
        } else if let Some(found) = BITBUCKET_SERVER.captures(title) {
            let number = found.get(1).or(found.get(2))?.as_str();
            landing(Some(Forge::BitbucketServer), number, titled(&found[3]))
        } else if let Some(found) = AZURE.captures(title) {
            landing(Some(Forge::Azure), &found[1], titled(&found[2]))
        } else if let Some(found) = GITLAB.captures(body) {
            let description = &body[..found.get(0)?.start()];
            let is_merge = title.starts_with("Merge branch ");
            let wording = if is_merge { in_body(description, title) } else { message.clone() };
            landing(Some(Forge::GitLab), &found[1], wording)
        } else {
            let found = SQUASH.captures(title)?;
            landing(None, &found[2], titled(&found[1]))
        }
    }

    /// Its number, if that is one of a pull request on this forge.
    pub(crate) fn number_on(&self, forge: Forge) -> Option<u64> {
        let is_its_own = match self.forge {
            Some(own) => own == forge,
            // Elsewhere, `#12` is an issue.
            None => matches!(forge, Forge::GitHub | Forge::Gitea),
        };
        self.number.filter(|_| is_its_own)
    }
}

#[cfg(test)]
mod tests {
    use super::Forge::*;
    use super::*;

    #[test]
    fn each_forge_s_message_gives_the_number_and_the_title() {
        for (forge, message) in [
            (GitHub, "Merge pull request #7 from me/patch\n\nFix it"),
            (GitHub, "Fix it (#7)"),
            (
                GitLab,
                "Merge branch 'a' into 'main'\n\nFix it\n\nCloses #3\n\nSee merge request a/b!7",
            ),
            (GitLab, "Fix it\n\nSee merge request !7"),
            (Gitea, "Merge pull request 'Fix it' (#7) from me/patch into main"),
            (Bitbucket, "Merged in patch (pull request #7)\n\nFix it\n\nApproved-by: Me"),
            (BitbucketServer, "Pull request #7: Fix it\n\nMerge in A/b from patch to main"),
            (Azure, "Merged PR 7: Fix it"),
        ] {
            let wording = Wording::of_message(message);
            let landing = Landing::of(&wording).unwrap();
            let found = (landing.number_on(forge), landing.wording.title.as_str());
            assert_eq!(found, (Some(7), "Fix it"), "{message}");
            assert_eq!(landing.number_on(if forge == Azure { GitHub } else { Azure }), None);
        }
    }
}
