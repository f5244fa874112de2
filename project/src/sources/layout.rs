//! What a file's place says of it, among the projects of a tree and their metadata.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::packaging::Packaging;
use super::{Files, Reason};
use crate::names::{below, folders, is_docs_folder, is_script, is_vendor_folder, join, split};
use crate::repository::is_repository_top;

/// A folder with one of these is a part of a web application, whatever it is called.
const APP_MODULES: [&str; 3] = ["apps.py", "models.py", "views.py"];

pub(super) struct Layout<'f> {
    files: &'f Files,
    /// By their folders. The root is always one.
    projects: BTreeMap<&'f str, Packaging<'f>>,
    /// The folders of the projects that another counts as its parts.
    members: BTreeSet<&'f str>,
    submodules: BTreeSet<&'f str>,
    /// The folders that have Django's manage.py. A site's settings say what it runs, not its metadata.
    sites: Vec<&'f str>,
}

impl<'f> Layout<'f> {
    pub(super) fn of(
        files: &'f Files,
        projects: &'f BTreeSet<String>,
        sites: Vec<&'f str>,
    ) -> Self {
        let places: BTreeSet<_> = projects.iter().map(String::as_str).chain([""]).collect();
        let projects: BTreeMap<_, _> =
            places.par_iter().map(|&folder| (folder, Packaging::of(files, folder))).collect();
        let is_member = |folder: &&str| {
            let mut around = folders(folder).chain([""]).filter_map(|above| projects.get(above));
            around.any(|outer| {
                below(folder, outer.folder).is_some_and(|path| outer.members.has(path))
            })
        };
        let members: BTreeSet<_> = places.into_iter().filter(is_member).collect();
        let mut submodules: BTreeSet<_> = files.names().flat_map(folders).collect();
        submodules.retain(|folder| {
            !members.contains(folder) && is_repository_top(&files.root.join(folder))
        });
        Self { files, projects, members, submodules, sites }
    }

    /// The projects' folders, each before those within it.
    pub(super) fn folders(&self) -> impl Iterator<Item = &'f str> {
        self.projects.keys().copied()
    }

    pub(super) fn projects(&self) -> impl Iterator<Item = &Packaging<'f>> {
        self.projects.values()
    }

    pub(super) fn sites(&self) -> &[&'f str] {
        &self.sites
    }

    /// The projects that hold a file, the outermost first.
    pub(super) fn around(&self, name: &str) -> Vec<&Packaging<'f>> {
        [""].into_iter()
            .chain(folders(name))
            .filter_map(|folder| self.projects.get(folder))
            .collect()
    }

    pub(super) fn ships_any_in(&self, folder: &str) -> bool {
        self.files.below(folder).next().is_some_and(|name| {
            self.around(name).iter().any(|project| project.shipped.contains(name))
        })
    }

    /// Why a file's place makes it no part of the product, if it does.
    pub(super) fn reason(&self, name: &str) -> Option<Reason> {
        if folders(name).any(|folder| self.submodules.contains(folder)) {
            return Some(Reason::Submodule);
        }
        let around = self.around(name);
        let member = around.iter().rposition(|project| self.members.contains(project.folder));
        let around = &around[member.unwrap_or(0)..];
        let mut inner = folders(name).filter(|folder| folder.len() > around[0].folder.len());
        if inner.any(|folder| self.is_vendored(folder)) {
            return Some(Reason::Vendored);
        }
        let doubting = around.iter().take_while(|project| !project.shipped.contains(name));
        doubting.filter_map(|project| self.reason_in(project, name)).next()
    }

    fn reason_in(&self, project: &Packaging<'_>, name: &str) -> Option<Reason> {
        let path = below(name, project.folder)?;
        let top = path.split('/').next()?;
        if is_docs_folder(top) {
            Some(Reason::Docs)
        } else if is_script(top) {
            Some(Reason::Script)
        } else {
            let is_closed = project.is_complete && !self.sites.contains(&project.folder);
            (is_closed && top != "src").then_some(Reason::Unpackaged)
        }
    }

    fn is_vendored(&self, folder: &str) -> bool {
        is_vendor_folder(split(folder).1)
            && !APP_MODULES.iter().any(|module| self.files.get(&join(folder, module)).is_some())
    }
}
