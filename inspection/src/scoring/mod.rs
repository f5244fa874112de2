//! Judges a repaired mutant.
//!
//! [`Sites`] finds what each mutation did to the tree. A [`Repair`] maps the clean file and the
//! mutant onto the repaired one, with renamed locals called by their old names, and reads each
//! status from what became of the site. What is left is the author's own work.

mod own_work;
mod renaming;
mod repair;
mod sites;
mod status;

use mbhmpi_python::Source;
pub use own_work::OwnEdit;
pub(crate) use own_work::OwnWork;
pub use renaming::Renamed;
pub(crate) use repair::Repair;
use serde::{Deserialize, Serialize};
pub(crate) use sites::{Site, Sites};
pub use status::Status;

use crate::outline::Outline;
use crate::{Distance, Key};

/// What decides the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// The least MDR with which to continue.
    pub tm: f64,
    /// The CMR from which the code counts as new.
    pub tc: f64,
    /// Whether the paper's literal figures are held against them.
    pub by_paper: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Continue,
    Inspect,
    Remutate,
}

/// It serialises to the output of `score --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub verdict: Verdict,
    pub mdr: f64,
    pub cmr: f64,
    /// False when `cmr` is only a lower bound.
    pub exact: bool,
    /// In the key's order.
    pub mutations: Vec<Judged>,
    pub own_edits: Vec<OwnEdit>,
    pub renamed: Vec<Renamed>,
    pub paper: PaperFigures,
}

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub id: String,
    /// In the clean source.
    pub line: usize,
    pub operator: String,
    pub status: Status,
    /// Where the site is in the repaired file, or the nearest line to it.
    pub fixed_line: usize,
    /// The function around it there, such as `Stack.pop`.
    pub function: Option<String>,
}

/// The paper's two formulas, taken literally over whole files.
#[derive(Clone, Debug, Serialize)]
pub struct PaperFigures {
    pub mdr: f64,
    pub cmr: f64,
    pub distance_to_mutant: usize,
    pub distance_to_clean: usize,
    pub clean_nodes: usize,
    /// False when the figures are only lower bounds.
    pub exact: bool,
}

pub fn score(key: &Key, fixed: &Source, thresholds: Thresholds) -> Score {
    let sites = Sites::of(key);
    let paper = PaperFigures::of(&sites, &Outline::of(fixed.tree()));
    let repair = Repair::of(&sites, fixed.tree());
    let own = OwnWork::of(&repair);
    let judge = |((mutation, site), &status): ((&crate::Mutation, &Site), &Status)| {
        let place = repair.place_of(site);
        Judged {
            id: mutation.id.clone(),
            line: mutation.line,
            operator: mutation.operator.clone(),
            status,
            fixed_line: place.line_number(),
            function: place
                .function()
                .map(|function| crate::hotspots::qualified_name(function.syntax())),
        }
    };
    let mutations: Vec<_> =
        key.mutations().iter().zip(&sites.all).zip(&repair.statuses).map(judge).collect();
    let restored = repair.statuses.iter().filter(|&&status| status == Status::Restored).count();
    let (mdr, cmr) = (ratio(restored, mutations.len()), ratio(own.distance, own.clean_nodes));
    let verdict = match thresholds.by_paper {
        true => thresholds.verdict(paper.mdr, paper.cmr),
        false => thresholds.verdict(mdr, cmr),
    };
    Score {
        verdict,
        mdr,
        cmr,
        exact: own.exact,
        mutations,
        own_edits: own.edits,
        renamed: repair.renamed,
        paper,
    }
}

impl Score {
    pub fn count(&self, status: Status) -> usize {
        self.mutations.iter().filter(|mutation| mutation.status == status).count()
    }
}

impl Thresholds {
    fn verdict(self, mdr: f64, cmr: f64) -> Verdict {
        if cmr >= self.tc {
            Verdict::Remutate
        } else if mdr >= self.tm {
            Verdict::Continue
        } else {
            Verdict::Inspect
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::Inspect => "inspect",
            Self::Remutate => "remutate",
        }
    }
}

impl PaperFigures {
    fn of(sites: &Sites, fixed: &Outline) -> Self {
        let [clean, mutant, fixed] =
            [&sites.clean, &sites.mutant, fixed].map(|it| it.root().counted(true));
        let (to_mutant, to_clean) =
            (Distance::between(&fixed, &mutant), Distance::between(&fixed, &clean));
        Self {
            mdr: ratio(to_mutant.substitutions, sites.all.len()),
            cmr: ratio(to_clean.insertions_and_deletions, clean.len()),
            distance_to_mutant: to_mutant.edits,
            distance_to_clean: to_clean.edits,
            clean_nodes: clean.len(),
            exact: to_mutant.exact && to_clean.exact,
        }
    }
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
