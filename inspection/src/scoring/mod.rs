//! Judges a repaired mutant.
//!
//! [`Sites`] finds what each mutation did to the tree. A [`Repair`] maps the clean file and the
//! mutant onto the repaired one, with renamed locals called by their old names, and
//! [`literal_status`] reads from it what became of a site. [`Reworded`] corrects that status
//! where the `normal_form` of the repair contradicts it, or the site was put in other words. What
//! is left is the author's own work.

mod normal_form;
mod own_work;
mod regions;
mod renaming;
mod repair;
mod rewording;
mod sites;
mod status;

use mbhmpi_python::Source;
pub use own_work::OwnEdit;
use own_work::OwnWork;
pub use renaming::Renamed;
pub(crate) use repair::Repair;
pub(crate) use rewording::Reworded;
use serde::Serialize;
pub(crate) use sites::{Site, Sites};
pub use status::Status;
pub(crate) use status::{formula_around, is_exactly_back, literal_status};

use crate::hotspots::qualified_name;
use crate::outline::Outline;
use crate::{Distance, FileKey, Planted};

/// What decides the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    /// The least MDR with which to continue.
    pub tm: f64,
    /// The CMR from which the code counts as new.
    pub tc: f64,
    /// Whether the paper's literal figures are held against `tm` and `tc`.
    pub by_paper: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Continue,
    Inspect,
    Remutate,
}

/// What scoring finds in one file, or in several together.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// The faults in the key's order.
    pub mutations: Vec<Judged>,
    pub own_edits: Vec<OwnEdit>,
    pub renamed: Vec<Renamed>,
    sizes: Vec<Sizes>,
}

/// The distances and the numbers of nodes of one file, from which the figures come.
#[derive(Clone, Debug)]
struct Sizes {
    own_distance: usize,
    is_own_distance_exact: bool,
    inspected_nodes: usize,
    to_mutant: Distance,
    to_clean: Distance,
    clean_nodes: usize,
}

/// What became of one fault. It serialises to an item of `mutations` in `score --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub id: String,
    /// The line in the clean source.
    pub line: usize,
    pub operator: String,
    pub status: Status,
    /// Where the site is in the repaired file, or the nearest line to it.
    pub fixed_line: usize,
    /// The function around it there, such as `Stack.pop`.
    pub function: Option<String>,
    /// Whether the author restored the fault, or at least changed the code at its place.
    pub found: bool,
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

impl Score {
    /// `confirmed` lists the mutations whose repairs a person or a test has judged to be right.
    pub fn of(key: &FileKey, fixed: &Source, confirmed: &[usize]) -> Self {
        let sites = Sites::of(key);
        let [clean, mutant, written] = [&sites.clean, &sites.mutant, &Outline::of(fixed.tree())]
            .map(|outline| outline.root().counted(true));
        let reworded = Reworded::of(&sites, fixed, confirmed);
        let repair = Repair::of(&sites, reworded.source.tree());
        let mut own = OwnWork::of(&repair, &reworded.statuses);
        let judge = |(fault, site): (&Planted, &Site)| {
            let (place, status) = (repair.place_of(site), reworded.statuses[site.index]);
            // Deleting a whole function finds nothing in it.
            let is_there = repair.image(sites.host(site).unit()).is_some();
            Judged {
                id: fault.mutation.id.clone(),
                line: fault.mutation.line,
                operator: fault.mutation.operator.clone(),
                status,
                fixed_line: reworded.line_as_written(place.line_number()),
                function: place.function().map(|function| qualified_name(function.syntax())),
                found: status == Status::Restored || status == Status::Changed && is_there,
            }
        };
        let mutations = key.faults().iter().zip(&sites.all).map(judge).collect();
        let mut renamed = repair.renamed;
        let lines = own.edits.iter_mut().map(|edit| &mut edit.line);
        for line in lines.chain(renamed.iter_mut().map(|name| &mut name.line)) {
            *line = reworded.line_as_written(*line);
        }
        let sizes = Sizes {
            own_distance: own.distance,
            is_own_distance_exact: own.exact,
            inspected_nodes: own.clean_nodes,
            to_mutant: Distance::between(&written, &mutant),
            to_clean: Distance::between(&written, &clean),
            clean_nodes: clean.len(),
        };
        Self { mutations, own_edits: own.edits, renamed, sizes: vec![sizes] }
    }

    /// The score of several files together.
    pub fn total(files: &[Self]) -> Self {
        let mut total = Self::default();
        for file in files.iter().cloned() {
            total.mutations.extend(file.mutations);
            total.own_edits.extend(file.own_edits);
            total.renamed.extend(file.renamed);
            total.sizes.extend(file.sizes);
        }
        total
    }

    pub fn count(&self, status: Status) -> usize {
        self.mutations.iter().filter(|judged| judged.status == status).count()
    }

    /// The indexes of the faults that were found, and whose repairs are not known to be right.
    pub fn unconfirmed(&self) -> impl Iterator<Item = usize> {
        let is_unconfirmed = |judged: &Judged| judged.found && judged.status != Status::Restored;
        (0..self.mutations.len()).filter(move |&fault| is_unconfirmed(&self.mutations[fault]))
    }

    /// Whether the author changed anything that may repair a fault which is not restored.
    pub(crate) fn may_hold_repair(&self) -> bool {
        self.count(Status::Restored) < self.mutations.len()
            && self.sum(|file| file.own_distance) > 0
    }

    /// The share of the faults that were restored.
    pub fn mdr(&self) -> f64 {
        ratio(self.count(Status::Restored), self.mutations.len())
    }

    /// The author's own changes, as a share of the inspected code.
    pub fn cmr(&self) -> f64 {
        ratio(self.sum(|file| file.own_distance), self.sum(|file| file.inspected_nodes))
    }

    /// False when the CMR is only a lower bound.
    pub fn is_exact(&self) -> bool {
        self.sizes.iter().all(|file| file.is_own_distance_exact)
    }

    pub fn paper(&self) -> PaperFigures {
        let clean_nodes = self.sum(|file| file.clean_nodes);
        PaperFigures {
            mdr: ratio(self.sum(|file| file.to_mutant.substitutions), self.mutations.len()),
            cmr: ratio(self.sum(|file| file.to_clean.insertions_and_deletions), clean_nodes),
            distance_to_mutant: self.sum(|file| file.to_mutant.edits),
            distance_to_clean: self.sum(|file| file.to_clean.edits),
            clean_nodes,
            exact: self.sizes.iter().all(|file| file.to_mutant.exact && file.to_clean.exact),
        }
    }

    pub fn verdict(&self, Thresholds { tm, tc, by_paper }: Thresholds) -> Verdict {
        let paper = self.paper();
        let (mdr, cmr) = if by_paper { (paper.mdr, paper.cmr) } else { (self.mdr(), self.cmr()) };
        if cmr >= tc {
            Verdict::Remutate
        } else if mdr >= tm {
            Verdict::Continue
        } else {
            Verdict::Inspect
        }
    }

    fn sum(&self, size: fn(&Sizes) -> usize) -> usize {
        self.sizes.iter().map(size).sum()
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
