//! A repaired file, mapped onto the clean one and the mutant.

use mbhmpi_python::Tree;

use super::renaming::{self, Renamed};
use super::sites::{Site, Sites};
use crate::mapping::{Images, Mapping};
use crate::outline::{Outline, Part};

pub(crate) struct Repair<'r> {
    pub(crate) sites: &'r Sites<'r>,
    /// The repaired file, whose locals have the names that they had in the clean file.
    pub(crate) fixed: Outline<'r>,
    from_clean: Mapping,
    from_mutant: Mapping,
    pub(crate) renamed: Vec<Renamed>,
}

impl<'r> Repair<'r> {
    pub(crate) fn of(sites: &'r Sites<'r>, fixed: &'r Tree) -> Self {
        let mut fixed = Outline::of(fixed);
        let mut from_clean = Mapping::of(&sites.clean, &fixed);
        let (renamed, names) = renaming::find(sites, from_clean.between(&sites.clean, &fixed));
        if !names.is_empty() {
            fixed.rename(names);
            from_clean = Mapping::of(&sites.clean, &fixed);
        }
        let from_mutant = Mapping::of(&sites.mutant, &fixed);
        Self { sites, fixed, from_clean, from_mutant, renamed }
    }

    pub(crate) fn clean_to_fixed(&self) -> Images<'_> {
        self.from_clean.between(&self.sites.clean, &self.fixed)
    }

    pub(crate) fn mutant_to_fixed(&self) -> Images<'_> {
        self.from_mutant.between(&self.sites.mutant, &self.fixed)
    }

    /// What became of a clean part, seen by way of the mutant if it is there.
    pub(crate) fn image(&self, clean: Part) -> Option<Part<'_>> {
        let planted = self.sites.clean_to_mutant().of(clean);
        planted
            .and_then(|planted| self.mutant_to_fixed().of(planted))
            .or_else(|| self.clean_to_fixed().of(clean))
    }

    /// The line that holds the site now, or the last one before it.
    pub(crate) fn place_of(&self, site: &Site) -> Part<'_> {
        let Sites { clean, mutant, .. } = self.sites;
        let planted = site
            .planted
            .iter()
            .find_map(|changed| self.mutant_to_fixed().of(mutant.part(changed.index).line()));
        let first =
            site.clean.first().map_or(self.sites.host(site).index(), |changed| changed.index);
        let mut earlier =
            (0..=first).rev().map(|index| clean.part(index)).filter(|part| part.is_line());
        planted.or_else(|| earlier.find_map(|line| self.image(line))).unwrap_or(self.fixed.root())
    }
}
