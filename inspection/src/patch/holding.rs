//! Decides which edits are held back.
//!
//! From a piece with an open fault, it follows the uses both ways: to all that use the piece,
//! directly or through others, and to all that it or any of those uses. An edit that is reached is
//! held back. The rest of the author's code may count on that edit, so the search goes on from
//! there, unless the edit only puts a function in other words.

use std::collections::BTreeMap;

use mbhmpi_python::{Field, Kind, Model, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::copied_faults;
use super::edit::{BrokenFile, Edit};
use super::pieces::{Piece, PieceSide};
use super::uses::{Families, Name, Names, Reader};
use crate::outline::Part;
use crate::scoring::{Repair, Site};

/// A piece, or for an edited import the names that it has in only one version.
struct Vertex<'t> {
    file: usize,
    edit: Option<usize>,
    names: Names<'t>,
    /// All the piece's identifiers, those in annotations too.
    words: FxHashSet<&'t str>,
    title: String,
    /// Code that differs only in layout may be held back, but nothing can count on it.
    changes_code: bool,
    /// A rewording is held back like any other edit, but the search does not go on from it.
    is_rewording: bool,
    /// An import that only adds new names can harm nothing. It goes where its users go.
    only_adds: bool,
    /// Whether the piece's clean version has an `import *`, which may define any name.
    imports_all: bool,
}

/// The pieces of all files, linked by the names that they define and use.
pub(super) struct UseGraph<'t> {
    vertices: Vec<Vertex<'t>>,
    definers: FxHashMap<Name<'t>, Vec<usize>>,
    users: FxHashMap<Name<'t>, Vec<usize>>,
    /// For each edit that is held back, the reason and the faults behind it.
    held: BTreeMap<usize, (String, Vec<(usize, usize)>)>,
}

impl<'t> UseGraph<'t> {
    /// `open` lists for each file the mutations that were not put back exactly.
    pub(super) fn of(repairs: &'t [Repair], pieces: &[Piece<'t>], open: &[&[usize]]) -> Self {
        let trees = |repair: &'t Repair| [repair.sites.clean.tree(), repair.fixed.tree()];
        let families = Families::of(repairs.iter().flat_map(trees).map(|tree| tree.root()));
        let models: Vec<_> = repairs.iter().map(|repair| trees(repair).map(Model::of)).collect();
        let readers = |file: usize| {
            let reader =
                |model| Reader { model, families: &families, file, file_count: repairs.len() };
            models[file].each_ref().map(reader)
        };
        let (mut vertices, mut unedited) = (Vec::new(), Vec::new());
        for piece in pieces {
            let (vertex, shared) = Vertex::of(piece, &readers(piece.file));
            vertices.push(vertex);
            unedited.extend(shared);
        }
        let mut faults = Vec::new();
        for (file, repair) in repairs.iter().enumerate() {
            for site in open[file].iter().map(|&index| &repair.sites.all[index]) {
                let holds = |&index: &usize| {
                    pieces[index].file == file && holds_site(repair, &pieces[index], site)
                };
                let holders: Vec<_> = (0..pieces.len()).filter(holds).collect();
                for &holder in &holders {
                    let planted =
                        site.planted.iter().map(|changed| repair.sites.mutant.part(changed.index));
                    for name in planted.filter(|part| part.kind() == Kind::Name) {
                        readers(file)[0]
                            .mention(name.syntax().label(), &mut vertices[holder].names);
                    }
                    vertices[holder].only_adds = false;
                }
                faults.push(((file, site.index), holders));
            }
        }
        vertices.extend(unedited);
        let (mut definers, mut users) = <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (index, Vertex { names, .. }) in vertices.iter().enumerate() {
            names.defined.iter().for_each(|&name| definers.entry(name).or_default().push(index));
            names.used.iter().for_each(|&name| users.entry(name).or_default().push(index));
        }
        let mut graph = Self { vertices, definers, users, held: BTreeMap::new() };
        // An edit in a faulty function is told so, even if another fault's search reaches it first.
        let reason = "a planted fault in it was not put back exactly";
        let holders = faults.iter().flat_map(|(_, holders)| holders);
        for edit in holders.filter_map(|&holder| pieces[holder].edit) {
            graph.held.insert(edit, (reason.into(), Vec::new()));
        }
        for (fault, holders) in &faults {
            graph.spread(holders.clone(), reason, Some(*fault));
        }
        for &holder in faults.iter().flat_map(|(_, holders)| holders) {
            graph.hold_what_meets(holder);
        }
        let copied = copied_faults::find(repairs, pieces, open);
        graph.spread(copied, "it looks like a copy of code that held a planted fault", None);
        graph
    }

    /// Holds back what the callers of a faulty piece also use. In `label(position(index))`, an edit
    /// of `label` can make up for a fault in `position`.
    fn hold_what_meets(&mut self, faulty: usize) {
        let callers = self.reached(&[faulty], |names| &names.defined, &self.users);
        let mut met = self.reached(&callers, |names| &names.used, &self.definers);
        met.retain(|&other| {
            let vertex = &self.vertices[other];
            vertex.can_be_counted_on()
                && vertex.edit.is_some_and(|edit| !self.held.contains_key(&edit))
        });
        let reason = format!(
            "it has a caller in common with {}, where a planted fault was not put back exactly",
            self.vertices[faulty].title
        );
        self.spread(met, &reason, None);
    }

    /// Holds back the edits of these vertices, and all that are linked to them.
    fn spread(&mut self, starts: Vec<usize>, reason: &str, fault: Option<(usize, usize)>) {
        let mut seen: FxHashSet<_> = starts.iter().copied().collect();
        let mut pending: Vec<_> = starts.iter().map(|&start| (start, reason.to_owned())).collect();
        while let Some((index, reason)) = pending.pop() {
            let vertex = &self.vertices[index];
            if let Some(edit) = vertex.edit {
                self.held.entry(edit).or_insert((reason, Vec::new())).1.extend(fault);
            }
            let cause = match starts.contains(&index) && fault.is_some() {
                true => format!("{}, where a planted fault was not put back exactly", vertex.title),
                false if vertex.is_rewording => continue,
                false => format!("{}, whose edit is held back", vertex.title),
            };
            let users = self.reached(&[index], |names| &names.defined, &self.users);
            let used = self.reached(&[index], |names| &names.used, &self.definers);
            // One edit may make up for another that sets the same value.
            let is_shared = |name: &&Name| matches!(name, Name::Global(..) | Name::Member(..));
            let definers = vertex.names.defined.iter().filter(is_shared);
            let definers = definers.flat_map(|name| &self.definers[name]).copied();
            let is_half =
                |&other: &usize| vertex.edit.is_some() && self.vertices[other].edit == vertex.edit;
            let moved = (0..self.vertices.len()).filter(is_half);
            let links = [
                (users, "it uses"),
                (used, "it is used by"),
                (definers.chain(moved).collect(), "it belongs with"),
            ];
            for (reached, link) in links {
                let is_held =
                    |&other: &usize| self.vertices[other].can_be_counted_on() && seen.insert(other);
                pending.extend(
                    reached
                        .into_iter()
                        .filter(is_held)
                        .map(|other| (other, format!("{link} {cause}"))),
                );
            }
        }
    }

    /// The vertices that any chain of links in one direction leads to.
    fn reached(
        &self,
        starts: &[usize],
        names: for<'n> fn(&'n Names<'t>) -> &'n FxHashSet<Name<'t>>,
        others: &FxHashMap<Name<'t>, Vec<usize>>,
    ) -> Vec<usize> {
        let (mut reached, mut followed) = (starts.to_vec(), FxHashSet::default());
        let (mut seen, mut next) = (starts.iter().copied().collect::<FxHashSet<_>>(), 0);
        while let Some(&vertex) = reached.get(next) {
            let fresh =
                names(&self.vertices[vertex].names).iter().filter(|&&name| followed.insert(name));
            let linked = fresh.filter_map(|name| others.get(name)).flatten();
            reached.extend(linked.copied().filter(|&other| seen.insert(other)));
            next += 1;
        }
        reached.sort_unstable();
        reached
    }

    /// Holds back more, so that the patch no longer breaks a file in this way.
    pub(super) fn mend(&mut self, broken: &BrokenFile) {
        let is_applied =
            |vertex: &Vertex| vertex.edit.is_some_and(|edit| !self.held.contains_key(&edit));
        let applied = |is_suspect: &dyn Fn(&Vertex) -> bool| {
            let suspects = self.vertices.iter().enumerate();
            let suspects = suspects.filter(|(_, vertex)| {
                vertex.file == broken.file() && is_applied(vertex) && is_suspect(vertex)
            });
            Some(suspects.map(|(index, _)| index).collect::<Vec<_>>())
                .filter(|indexes| !indexes.is_empty())
        };
        let name = if let BrokenFile::Undefined(_, name) = broken { name.as_str() } else { "" };
        let binds = |vertex: &Vertex| {
            vertex.words.contains(name)
                && vertex
                    .names
                    .defined
                    .iter()
                    .any(|defined| matches!(defined, Name::Global(_, word) if *word == name))
        };
        let suspects = applied(&binds).or_else(|| applied(&|vertex| vertex.imports_all));
        let suspects = suspects.or_else(|| applied(&|vertex| vertex.words.contains(name)));
        let suspects = suspects.or_else(|| applied(&|_| true)).unwrap_or_default();
        self.spread(suspects, &broken.to_string(), None);
    }

    /// Gives each edit its reason to be held back, or none.
    pub(super) fn describe(&self, edits: &mut [Edit]) {
        for vertex in &self.vertices {
            let Some(index) = vertex.edit else { continue };
            let users =
                vertex.names.defined.iter().filter_map(|name| self.users.get(name)).flatten();
            let holds =
                users.map(|&user| self.vertices[user].edit.and_then(|edit| self.held.get(&edit)));
            let holds: Option<Vec<_>> = holds.filter(|_| vertex.only_adds).collect();
            let followed = holds.filter(|holds| !holds.is_empty()).map(|holds| {
                let faults = holds.iter().flat_map(|(_, faults)| faults.clone());
                ("only edits that are held back use it".to_owned(), faults.collect())
            });
            let (reason, faults) = self.held.get(&index).cloned().or(followed).unzip();
            (edits[index].reason, edits[index].faults) = (reason, faults.unwrap_or_default());
            edits[index].only_adds = vertex.only_adds;
        }
    }
}

impl<'t> Vertex<'t> {
    /// Whether this is an edit that can change what other code does.
    fn can_be_counted_on(&self) -> bool {
        self.edit.is_some() && self.changes_code && !self.only_adds
    }

    /// The piece's vertex, and for an edited import a second one with the names that stay.
    fn of(piece: &Piece<'t>, readers: &[Reader<'_, 't>; 2]) -> (Self, Option<Self>) {
        let versions = [&piece.old, &piece.new];
        let blank = |edit| Self {
            file: piece.file,
            edit,
            names: Names::default(),
            words: versions
                .iter()
                .flat_map(|version| version.parts())
                .map(|part| part.syntax().label())
                .collect(),
            title: piece.old.name().or_else(|| piece.new.name()).unwrap_or_else(|| {
                let line = versions.iter().find_map(|version| version.lines.first());
                let text = line.and_then(|line| line.syntax().text().lines().next());
                format!("`{}`", text.unwrap_or_default())
            }),
            changes_code: edit.is_some() && piece.changes_code(),
            is_rewording: edit.is_some() && piece.is_rewording(),
            only_adds: false,
            imports_all: aliases(&piece.old).iter().any(|alias| alias.text() == "*"),
        };
        let mut vertex = blank(piece.edit);
        let is_import = |line: &Part| matches!(line.kind(), Kind::Import | Kind::ImportFrom);
        let is_import = versions.iter().flat_map(|version| &version.lines).all(is_import);
        if !vertex.changes_code || !is_import {
            for (reader, version) in readers.iter().zip(versions) {
                reader.read(version.parts().map(Part::syntax), &mut vertex.names);
            }
            return (vertex, None);
        }
        let (mut shared, mut only_adds) = (blank(None), true);
        for (side, version) in versions.into_iter().enumerate() {
            for alias in aliases(version) {
                let is_same = |other: Node| {
                    let module = |alias: Node| alias.line().get(Field::Module).map(Node::hash);
                    other.hash() == alias.hash()
                        && module(other) == module(alias)
                        && other.function().is_none()
                };
                let stays = readers[1 - side].model.imports().any(|import| is_same(import.alias));
                let owner = if stays { &mut shared } else { &mut vertex };
                readers[side].read(alias.descendants(), &mut owner.names);
                let bound = alias.descendants().filter_map(|name| readers[side].model.symbol(name));
                let clean = readers[0].model.symbols();
                let is_new = bound
                    .map(|symbol| {
                        clean.iter().all(|old| !old.is_global() || old.name != symbol.name)
                    })
                    .reduce(|a, b| a && b);
                only_adds &= stays || side == 1 && is_new == Some(true);
            }
        }
        (Self { only_adds, ..vertex }, Some(shared))
    }
}

fn aliases<'t>(version: &PieceSide<'t>) -> Vec<Node<'t>> {
    version.parts().filter(|part| part.kind() == Kind::Alias).map(Part::syntax).collect()
}

/// Whether the site was in this piece, or is in it now.
fn holds_site(repair: &Repair, piece: &Piece, site: &Site) -> bool {
    let sites = repair.sites;
    let host =
        Some(sites.host(site)).filter(|host| host.function().is_some() || sites.is_inline(site));
    let old = site.clean.iter().map(|changed| sites.clean.part(changed.index)).chain(host);
    let planted = site.planted.iter().map(|changed| sites.mutant.part(changed.index));
    let new = planted.filter_map(|part| repair.mutant_to_fixed().of(part));
    let mut new = new.chain(old.clone().filter_map(|part| repair.image(part)));
    old.into_iter().any(|part| piece.old.span.contains(&part.header_range().start))
        || new.any(|part| piece.new.span.contains(&part.header_range().start))
}
