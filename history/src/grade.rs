//! Weighs what a change claims to be against what its diff does.

use crate::changelog::Announcement;
use crate::effect::{Effect, Reach};
use crate::{Certainty, Skip};

/// A hint is enough for a change of this many statements, which has little room for a feature.
const TINY: usize = 4;
/// With a test, a hint is enough for this many.
const SMALL: usize = 20;
/// A change of more does other things besides a fix, unless the project declares otherwise.
const LARGE: usize = 50;

/// How plainly a change is called a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    /// "Fix a warning", "closes #12".
    Doubtful,
    /// "Handle an empty cart", "minor fixes".
    Hinted,
    /// A symptom such as "leak", or several hints.
    Implied,
    /// "Fix the total".
    Stated,
    /// By a label, the changelog, an advisory or the user's own pattern.
    Declared,
    /// By `--commit` or `--pull`, which nothing overrules.
    Named,
}

/// A claim, with what holds it back.
#[derive(Clone, Copy)]
pub(crate) struct Grade {
    pub(crate) claim: Claim,
    /// The most that the change can be given.
    pub(crate) certainty: Certainty,
    /// Why it is not more, for when that is too little.
    pub(crate) doubt: Skip,
}

impl Grade {
    /// The changelog outweighs the words, as it was written for the project's users.
    pub(crate) fn of(words: Option<Claim>, announced: Option<Announcement>) -> Option<Self> {
        let claim = match announced {
            Some(Announcement::Fix) => words.max(Some(Claim::Declared)),
            Some(Announcement::Mixed) => words.max(Some(Claim::Hinted)),
            Some(Announcement::Entry(entry)) => words.max(entry),
            _ => words,
        }?;
        let certainty = match claim {
            Claim::Doubtful => Certainty::Doubtful,
            Claim::Hinted | Claim::Implied => Certainty::Likely,
            Claim::Stated | Claim::Declared | Claim::Named => Certainty::Sure,
        };
        let most = match announced {
            Some(Announcement::Feature) if claim < Claim::Declared => Certainty::Doubtful,
            Some(Announcement::Change) if claim < Claim::Stated => Certainty::Doubtful,
            _ => certainty,
        };
        let grade = Self { claim, certainty, doubt: Skip::Uncertain };
        Some(grade.at_most(most, Skip::AnnouncedOtherwise))
    }

    pub(crate) fn at_most(self, certainty: Certainty, doubt: Skip) -> Self {
        match certainty {
            _ if certainty >= self.certainty => self,
            Certainty::Doubtful => Self { certainty, doubt, ..self },
            _ => Self { certainty, ..self },
        }
    }

    /// The grade once the diff is known.
    pub(crate) fn given(self, effect: &Effect, has_tests: bool) -> Result<Self, Skip> {
        use Certainty::{Doubtful, Likely, Sure};
        let Effect { reach, size, .. } = *effect;
        let most = match (self.claim, reach) {
            (Claim::Named, _) => Sure,
            (_, Reach::Nothing) => return Err(Skip::NoBehaviour),
            (Claim::Declared, Reach::Cosmetic) => Likely,
            (Claim::Declared, _) => Sure,
            (_, Reach::Cosmetic) => return Ok(self.at_most(Doubtful, Skip::Cosmetic)),
            (Claim::Stated, Reach::Behaviour) if size <= LARGE => Sure,
            (Claim::Stated, _) if size <= SMALL || has_tests && size <= 2 * LARGE => Likely,
            (Claim::Implied, Reach::Behaviour) if size <= SMALL || has_tests && size <= LARGE => {
                Likely
            }
            (Claim::Hinted, Reach::Behaviour) if size <= TINY || has_tests && size <= SMALL => {
                Likely
            }
            _ => Doubtful,
        };
        Ok(self.at_most(most, Skip::MoreThanAFix))
    }
}
