//! Judges a repaired mutant.
//!
//! [`Sites`] finds what each mutation did to the tree. A [`Repair`] maps the clean file and the
//! mutant onto the repaired one, with renamed locals called by their old names, and
//! [`literal_status`] reads from it what became of a site. [`Reworded`] corrects the statuses of
//! sites that were put in other words. What is left is the author's own work.

mod branches;
mod context;
mod exactness;
mod own_work;
mod regions;
mod renaming;
mod repair;
mod rewording;
mod signatures;
mod sites;
mod status;

pub(crate) use exactness::{is_exactly_back, operations_around};
use mbhmpi_python::Source;
pub use own_work::OwnEdit;
use own_work::OwnWork;
pub use renaming::Renamed;
pub(crate) use repair::Repair;
pub(crate) use rewording::Reworded;
use serde::{Deserialize, Serialize};
pub(crate) use sites::{Site, Sites};
pub use status::Status;
pub(crate) use status::literal_status;

use crate::hotspots::qualified_name;
use crate::outline::Outline;
use crate::{Distance, Key, Planted};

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

/// It serialises to the core of `score --json`.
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
    Assessment::total(&[Assessment::of(key, fixed, &[])], thresholds)
}

/// What scoring finds in one file. Those of several files add up to one [`Score`].
pub struct Assessment {
    pub mutations: Vec<Judged>,
    /// For each mutation, whether the author restored it or at least changed the code at its place.
    pub found: Vec<bool>,
    pub own_edits: Vec<OwnEdit>,
    pub renamed: Vec<Renamed>,
    own_distance: usize,
    inspected_nodes: usize,
    exact: bool,
    to_mutant: Distance,
    to_clean: Distance,
    clean_nodes: usize,
}

impl Assessment {
    /// `confirmed` lists the mutations whose repairs a person or a test has judged to be right.
    pub fn of(key: &Key, fixed: &Source, confirmed: &[usize]) -> Self {
        let sites = Sites::of(key);
        let [clean, mutant, written] = [&sites.clean, &sites.mutant, &Outline::of(fixed.tree())]
            .map(|it| it.root().counted(true));
        let reworded = Reworded::of(&sites, fixed, confirmed);
        let repair = Repair::of(&sites, reworded.source.tree());
        let mut own = OwnWork::of(&repair, &reworded.statuses);
        let judge = |(mutation, site): (&Planted, &Site)| {
            let (place, status) = (repair.place_of(site), reworded.statuses[site.index]);
            let judged = Judged {
                id: mutation.mutation.id.clone(),
                line: mutation.mutation.line,
                operator: mutation.mutation.operator.clone(),
                status,
                fixed_line: reworded.line_as_written(place.line_number()),
                function: place.function().map(|function| qualified_name(function.syntax())),
            };
            // Deleting a whole function finds nothing in it.
            let is_there = repair.image(sites.host(site).unit()).is_some();
            (judged, status == Status::Restored || status == Status::Changed && is_there)
        };
        let (mutations, found) = key.mutations().iter().zip(&sites.all).map(judge).unzip();
        let mut renamed = repair.renamed;
        let lines = own.edits.iter_mut().map(|it| &mut it.line);
        for line in lines.chain(renamed.iter_mut().map(|it| &mut it.line)) {
            *line = reworded.line_as_written(*line);
        }
        Self {
            mutations,
            found,
            own_edits: own.edits,
            renamed,
            own_distance: own.distance,
            inspected_nodes: own.clean_nodes,
            exact: own.exact,
            to_mutant: Distance::between(&written, &mutant),
            to_clean: Distance::between(&written, &clean),
            clean_nodes: clean.len(),
        }
    }

    /// The mutations that were found, and whose repairs are not known to be right.
    pub fn unconfirmed(&self) -> impl Iterator<Item = usize> {
        (0..self.found.len())
            .filter(|&it| self.found[it] && self.mutations[it].status != Status::Restored)
    }

    /// Whether the author changed anything that may repair a fault which is not restored.
    pub fn may_hold_repair(files: &[Self]) -> bool {
        let mut mutations = files.iter().flat_map(|file| &file.mutations);
        mutations.any(|it| it.status != Status::Restored)
            && files.iter().any(|it| it.own_distance > 0)
    }

    pub fn total(files: &[Self], thresholds: Thresholds) -> Score {
        let sum = |figure: fn(&Self) -> usize| files.iter().map(figure).sum::<usize>();
        let mutations = Vec::from_iter(files.iter().flat_map(|it| it.mutations.clone()));
        let restored = mutations.iter().filter(|it| it.status == Status::Restored).count();
        let paper = PaperFigures {
            mdr: ratio(sum(|it| it.to_mutant.substitutions), mutations.len()),
            cmr: ratio(sum(|it| it.to_clean.insertions_and_deletions), sum(|it| it.clean_nodes)),
            distance_to_mutant: sum(|it| it.to_mutant.edits),
            distance_to_clean: sum(|it| it.to_clean.edits),
            clean_nodes: sum(|it| it.clean_nodes),
            exact: files.iter().all(|it| it.to_mutant.exact && it.to_clean.exact),
        };
        let mdr = ratio(restored, mutations.len());
        let cmr = ratio(sum(|it| it.own_distance), sum(|it| it.inspected_nodes));
        Score {
            verdict: match thresholds.by_paper {
                true => thresholds.verdict(paper.mdr, paper.cmr),
                false => thresholds.verdict(mdr, cmr),
            },
            mdr,
            cmr,
            exact: files.iter().all(|it| it.exact),
            mutations,
            own_edits: files.iter().flat_map(|it| it.own_edits.clone()).collect(),
            renamed: files.iter().flat_map(|it| it.renamed.clone()).collect(),
            paper,
        }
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

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
