//! Finds the sites that the author put in other words, and puts right repairs in the clean words.
//!
//! For each site, the code around it is compared by [`Meaning`] with two versions of the file: with
//! the fault and without. The widest region that matches decides, since `not n < 1` holds the clean
//! `n < 1` and yet means the planted `n >= 1`. A right repair is then replaced by the clean code,
//! so that all later stages see a site that was put back exactly.

use std::ops::Range;

use mbhmpi_python::{Source, Tree};

use super::normal_form::NormalForm;
use super::regions::{Region, regions};
use super::repair::Repair;
use super::sites::{Site, Sites};
use super::status::{Status, is_exactly_back, literal_status};
use crate::equivalence::{Integers, Meaning};
use crate::key::splice;
use crate::mapping::Mapping;
use crate::outline::Outline;
use crate::text::{self, Replacement};

/// A repaired file, with the right repairs in the clean file's words.
pub(crate) struct Reworded {
    pub(crate) source: Source,
    pub(crate) statuses: Vec<Status>,
    /// For each replacement: its first and last line here, and its last line in the repaired file.
    shifts: Vec<[usize; 3]>,
}

impl Reworded {
    /// A site in `confirmed` counts as a right repair, whatever it means.
    pub(crate) fn of(sites: &Sites, fixed: &Source, confirmed: &[usize]) -> Self {
        let repair = Repair::of(sites, fixed.tree());
        let literal = statuses_in_place(&repair);
        let (mut statuses, mut replacements) = (literal.clone(), Vec::new());
        confirmed.iter().for_each(|&index| statuses[index] = Status::Restored);
        for site in edited_sites(&repair, &literal) {
            let reading = read(&repair, &literal, site, confirmed.contains(&site.index));
            if let Some((status, replacement)) = reading {
                statuses[site.index] = status;
                replacements.extend(replacement);
            }
        }
        let replacements = text::apart(replacements);
        match Source::from_text(text::replaced(fixed.text(), &replacements)) {
            Ok(source) => Self { source, statuses, shifts: shifts(fixed.tree(), &replacements) },
            Err(_) => Self { source: fixed.clone(), statuses, shifts: Vec::new() },
        }
    }

    /// The line of the repaired file for a line of this one.
    pub(crate) fn line_as_written(&self, line: usize) -> usize {
        match self.shifts.iter().rfind(|[first, ..]| *first <= line) {
            Some(&[_, last, written]) if line > last => line - last + written,
            Some(&[first, last, written]) => {
                (line + written).saturating_sub(last).max(first.min(written))
            }
            None => line,
        }
    }
}

/// The literal statuses, with `Changed` for a version that is in its place but has lost its meaning.
fn statuses_in_place(repair: &Repair) -> Vec<Status> {
    let sites = repair.sites;
    let mut literal: Vec<_> = sites.all.iter().map(|site| literal_status(repair, site)).collect();
    settle_exact_versions(repair, &mut literal);
    let with_other_version_of = |site: Option<usize>| {
        let is_planted = |index| (literal[index] == Status::Missed) != (Some(index) == site);
        NormalForm::of(&Outline::of(&sites.key.with_faults(is_planted)))
    };
    let (written, expected) = (NormalForm::of(&repair.fixed), with_other_version_of(None));
    if !written.contradicts_any_of(&expected) {
        return literal;
    }
    let edited: Vec<_> = edited_sites(repair, &literal).iter().map(|site| site.index).collect();
    let status = |site: &Site| {
        // A fault in a function that was left alone is missed, whatever its callers now do.
        let is_lost = sites.is_inline(site)
            && (literal[site.index] == Status::Restored || edited.contains(&site.index))
            && written.contradicts(&expected, &with_other_version_of(Some(site.index)));
        if is_lost { Status::Changed } else { literal[site.index] }
    };
    sites.all.iter().map(status).collect()
}

/// Neighbouring sites can lead the mapping astray. A function that is exactly one of its versions
/// settles their statuses, so the versions that differ in one site or two neighbours are tried.
fn settle_exact_versions(repair: &Repair, statuses: &mut [Status]) {
    let sites = repair.sites;
    let edited: Vec<_> = edited_sites(repair, statuses).iter().map(|site| site.index).collect();
    for run in sites.all.chunk_by(|a, b| sites.host(a).unit() == sites.host(b).unit()) {
        let (first, end) = (run[0].index, run[0].index + run.len());
        if !edited.contains(&first) && !statuses[first..end].contains(&Status::Changed) {
            continue;
        }
        let flips = (0..=2).flat_map(|count| {
            let starts = if count == 0 { first..first + 1 } else { first..end + 1 - count };
            starts.map(move |start| start..start + count)
        });
        let version = |flipped: Range<usize>| -> Vec<bool> {
            let statuses = statuses.iter().enumerate();
            statuses
                .map(|(at, status)| (*status == Status::Missed) != flipped.contains(&at))
                .collect()
        };
        let is_exact = |planted: &Vec<bool>| {
            repair.image(sites.host(&run[0]).unit()).is_some()
                && differing_from(repair, run, |index| planted[index]).is_empty()
        };
        if let Some(planted) = flips.map(version).find(is_exact) {
            for index in first..end {
                statuses[index] = if planted[index] { Status::Missed } else { Status::Restored };
            }
        }
    }
}

fn shifts(fixed: &Tree, replacements: &[Replacement]) -> Vec<[usize; 3]> {
    let mut previous = [0; 3];
    let shift = |Replacement { range, text }: &Replacement| {
        let [first, last] = [range.start, range.end].map(|at| fixed.position(at).line);
        let first = first + previous[1] - previous[2];
        previous = [first, first + text::lines(text).count().saturating_sub(1), last];
        previous
    };
    replacements.iter().map(shift).collect()
}

/// The sites in whose function the author did more than put the clean code back or leave it.
fn edited_sites<'r>(repair: &'r Repair, literal: &[Status]) -> Vec<&'r Site> {
    differing_from(repair, &repair.sites.all, |index| literal[index] == Status::Missed)
}

/// Those of `among` whose function is not as in the version that has these faults.
fn differing_from<'r>(
    repair: &Repair,
    among: &'r [Site],
    is_planted: impl Fn(usize) -> bool,
) -> Vec<&'r Site> {
    let sites = repair.sites;
    let baseline = sites.key.with_faults(is_planted);
    let baseline = Outline::of(&baseline);
    let mapping = Mapping::of(&sites.clean, &baseline);
    let is_edited = |site: &&Site| {
        let unit = sites.host(site).unit();
        let expected = mapping.between(&sites.clean, &baseline).of(unit);
        let written = repair.image(unit);
        written.is_some_and(|written| {
            Some(written.deep_hash()) != expected.map(|expected| expected.deep_hash())
        })
    };
    among.iter().filter(is_edited).collect()
}

/// How the repaired file compares with one version of a site.
#[derive(Default)]
struct Comparison {
    /// The length of the widest region that has this version's meaning in other words, or 0.
    widest: usize,
    /// The same, if all values were integers.
    widest_for_integers: usize,
    /// Puts this version's words in the narrowest region that has its meaning.
    wording: Option<Replacement>,
    /// The same for the narrowest region that differs, whatever it means.
    nearest: Option<Replacement>,
}

/// The status of a site that is reworded, and what to write in its place.
fn read(
    repair: &Repair,
    literal: &[Status],
    site: &Site,
    is_confirmed: bool,
) -> Option<(Status, Option<Replacement>)> {
    let [clean, planted] =
        [false, true].map(|is_planted| compare(repair, literal, site, is_planted));
    let status = literal[site.index];
    let reading = if clean.widest > planted.widest {
        Some(Status::Restored)
    } else if planted.widest_for_integers > clean.widest_for_integers {
        Some(Status::Missed)
    } else {
        (clean.widest_for_integers > planted.widest_for_integers && status != Status::Restored)
            .then_some(Status::Changed)
    };
    match reading.unwrap_or(status) {
        Status::Restored if reading.is_some() => Some((Status::Restored, clean.wording)),
        Status::Changed | Status::Missed if is_confirmed => Some((Status::Restored, clean.nearest)),
        _ => reading.map(|status| (status, None)),
    }
}

fn compare(repair: &Repair, literal: &[Status], site: &Site, is_planted: bool) -> Comparison {
    let (sites, faults) = (repair.sites, repair.sites.key.faults());
    let has_fault = |index: usize| match index == site.index {
        true => is_planted,
        false => literal[index] == Status::Missed,
    };
    let kept = (0..faults.len()).filter(|&index| has_fault(index)).map(|index| &faults[index]);
    let Ok(tree) = Tree::parse(&splice(sites.key.clean().text(), kept)) else {
        return Comparison::default();
    };
    let in_version = |offset: usize, before: usize| {
        let earlier = (0..before).filter(|&index| has_fault(index)).map(|index| &faults[index]);
        (earlier.filter(|fault| fault.range().end <= offset)).fold(offset, |at, fault| {
            at + fault.mutation.replacement.len() - fault.mutation.original.len()
        })
    };
    let fault = &faults[site.index];
    let start = in_version(fault.range().start, site.index);
    let length =
        if is_planted { fault.mutation.replacement.len() } else { fault.mutation.original.len() };
    let place: Range<usize> = start..start + length;

    let (version, host) = (Outline::of(&tree), sites.host(site).line());
    let host_start = in_version(host.header_range().start, site.index);
    let mut lines = version.root().lines().skip(usize::from(host.index() > 0));
    let Some(host_now) = lines.find(|line| line.header_range().start == host_start) else {
        return Comparison::default();
    };
    let mapping = Mapping::of(&version, &repair.fixed);
    let images = mapping.between(&version, &repair.fixed);
    let integers = Integers::of(host.unit());
    let ignores_messages = site.planted.is_empty() && !sites.is_inline(site);

    let mut comparison = Comparison::default();
    let mut is_settled = false;
    for region in regions(images, host_now, sites.branch_of(site), &place) {
        let means_the_same =
            |integers| region.has_one_meaning(Meaning { integers, ignores_messages });
        let wording = |region: &Region| region.in_old_words(images);
        if region.is_equal() {
            is_settled |= is_exactly_back(repair, site);
            continue;
        }
        comparison.nearest = comparison.nearest.or_else(|| wording(&region));
        if means_the_same(Some(&integers)) {
            comparison.widest = comparison.widest.max(region.length());
            comparison.wording =
                comparison.wording.or_else(|| wording(&region).filter(|_| !is_settled));
        } else if !means_the_same(None) {
            continue;
        }
        comparison.widest_for_integers = comparison.widest_for_integers.max(region.length());
    }
    comparison
}
