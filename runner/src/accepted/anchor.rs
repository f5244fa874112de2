//! What an entry knows of its code, and finding that code again after it was edited.
//!
//! A line *fits* an anchor if it and the conditions around it are as they were, but for names that
//! were changed everywhere, and if the conditions before it are all still there. Such a line is
//! looked for in the entry's own function. Only if that is gone, or now calls a helper that has the
//! line, is it looked for elsewhere. Whatever leaves a doubt ends the acceptance.

use std::collections::BTreeSet;

use mbhmpi_python::{Field, Kind, Node, hash_bytes};
use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize};

use super::code::{Code, File, long, outline, owner, owner_name, short};
use super::guards::{self, with_conditions};
use crate::places::line_of;
use crate::shapes::{TokenChange, header, shape};

/// How many an anchor keeps of the conditions before its line, of the lines of its function, of the
/// definitions of a name, and of its lookalikes.
const GUARDS: usize = 16;
const SKETCHED_LINES: usize = 8;
const DEFINITIONS: usize = 2;
const LOOKALIKES: usize = 8;
/// The share of its sketch that a function must have kept if it has moved, or has a new name.
const KEPT_IF_MOVED: f64 = 0.5;
const KEPT_IF_RENAMED: f64 = 0.75;

/// Part of the stored format. A list is one string of words, to keep an entry short.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Anchor {
    /// The line's function, constant or class.
    #[serde(skip_serializing_if = "String::is_empty")]
    owner: String,
    /// The line with the conditions around it: without their names, and with them.
    outline: String,
    line: String,
    change: String,
    /// The conditions before the line.
    #[serde(skip_serializing_if = "String::is_empty")]
    after: String,
    /// `NAME:ORIGIN` for each local variable in all that, and for each other name of the project.
    #[serde(skip_serializing_if = "String::is_empty")]
    locals: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    names: String,
    /// The lines above and below.
    between: String,
    /// Some lines of the owner.
    sketch: String,
    /// How many other lines of the owner fit, above the line and in all.
    #[serde(skip_serializing_if = "Option::is_none")]
    twins: Option<[usize; 2]>,
    /// The other owners that had such a line already, and so cannot be where this one has gone.
    #[serde(skip_serializing_if = "String::is_empty")]
    lookalikes: String,
}

/// A statement or clause of today's code.
#[derive(Clone, Copy)]
pub(super) struct Place<'c, 't> {
    pub(super) file: &'c File<'t>,
    pub(super) line: Node<'t>,
}

impl Anchor {
    pub(super) fn new<'t>(code: &Code<'t>, file: &File<'t>, mutant: &Mutation) -> Self {
        let line = line_of(file.source.tree(), mutant);
        let (place, change) = (Place { file, line }, TokenChange::of(mutant, line));
        let before: Vec<_> = guards::before(line).take(GUARDS).collect();
        let nodes = with_conditions(line).chain(before.iter().flatten().copied());
        let written = nodes.filter(|node| node.kind() == Kind::Name);
        let written = written.map(|name| (defined_as(name), file.local(name)));
        let added = change.added.iter().map(|word| (word.clone(), file.local_named(word, line)));
        let (mut locals, mut names) = (BTreeSet::new(), BTreeSet::new());
        for (name, local) in written.chain(added) {
            let stored = |origin| format!("{name}:{}", short(origin));
            let all = if local.is_some() { &[] } else { code.definitions(&name) };
            // Among many definitions in other files, there is no telling which one is meant.
            let likely = all.iter().filter(|one| one.file == file.name || all.len() <= DEFINITIONS);
            names.extend(likely.take(DEFINITIONS).map(|definition| stored(definition.origin)));
            locals.extend(local.map(stored));
        }
        let mut anchor = Self {
            owner: owner_name(line),
            outline: outline(line),
            line: long(shape(with_conditions(line), Node::label)),
            change: long(change.digest(|token| token)),
            after: list(before.into_iter().map(|guard| short(shape(guard, Node::label)))),
            locals: list(locals),
            names: list(names),
            between: list(between(place)),
            sketch: list(file.sketch(line).iter().take(SKETCHED_LINES).cloned()),
            ..Self::default()
        };
        let twins = anchor.fitting_in(file, None);
        let above = twins.iter().filter(|twin| twin.line.id() < line.id()).count();
        anchor.twins = (twins.len() > 1).then(|| [above, twins.len() - 1]);
        let mut others: Vec<_> = anchor.elsewhere(code, file.name).collect();
        others.retain(|&other| anchor.resembles(other) || anchor.is_helper_of(file, other));
        others.sort_by_key(|&other| !anchor.fits(other, None));
        let others = others.into_iter().map(|other| anchor.mark_of(other)).take(LOOKALIKES);
        anchor.lookalikes = list(others.collect::<BTreeSet<_>>());
        anchor
    }

    /// Where the line is that was in the file `home`.
    pub(super) fn locate<'c, 't>(&self, code: &'c Code<'t>, home: &str) -> Option<Place<'c, 't>> {
        let home_file = code.file(home);
        if let Some(file) = home_file {
            // The first try needs no other file.
            let tries = [None, Some(code)].into_iter();
            let mut found = tries.map(|code| self.fitting_in(file, code));
            if let Some(twins) = found.find(|twins| !twins.is_empty()) {
                return self.among_twins(&twins);
            }
        } else if !code.is_deleted(home) {
            return None;
        }
        let old_owner = home_file.filter(|file| !file.owners(&self.owner).is_empty());
        let may_be_it = |&place: &Place<'_, 't>| {
            old_owner.map_or_else(|| self.resembles(place), |file| self.is_helper_of(file, place))
                && !self.lookalikes.split(' ').any(|mark| mark == self.mark_of(place))
                && self.fits(place, Some(code))
        };
        let places: Vec<_> = self.elsewhere(code, home).filter(may_be_it).collect();
        let nearness = |place: &Place<'_, '_>| {
            let owner = owner_name(place.line);
            let has_name = |old, new: &str, separator| last(old, separator) == last(new, separator);
            (
                owner == self.owner,
                has_name(&self.owner, &owner, '.'),
                has_name(home, place.file.name, '/'),
            )
        };
        let nearest = places.iter().map(nearness).max()?;
        let twins: Vec<_> = places.into_iter().filter(|place| nearness(place) == nearest).collect();
        let has_one_owner = twins.windows(2).all(|two| owner(two[0].line) == owner(two[1].line));
        self.among_twins(&twins).filter(|_| has_one_owner)
    }

    /// Whether `mutant`, of the line at `place`, makes the change that was accepted.
    pub(super) fn is_change<'t>(
        &self,
        code: &Code<'t>,
        place: Place<'_, 't>,
        mutant: &Mutation,
    ) -> bool {
        let change = TokenChange::of(mutant, place.line);
        let old_name = |word| {
            self.old_name(code, place, word, place.file.local_named(word, place.line))
                .unwrap_or(word)
        };
        long(change.digest(|word| word)) == self.change
            || long(change.digest(old_name)) == self.change
    }

    fn fitting_in<'c, 't>(
        &self,
        file: &'c File<'t>,
        code: Option<&Code<'t>>,
    ) -> Vec<Place<'c, 't>> {
        let owners = file.owners(&self.owner);
        let lines = file.lines_like(&self.outline).iter();
        let lines = lines.filter(|&&line| owners.contains(&owner(line)));
        lines.map(|&line| Place { file, line }).filter(|&place| self.fits(place, code)).collect()
    }

    /// The lines with this outline, but for those of the anchor's own owner.
    fn elsewhere<'c, 't>(
        &self,
        code: &'c Code<'t>,
        home: &str,
    ) -> impl Iterator<Item = Place<'c, 't>> {
        let places = code.files().flat_map(|file| {
            file.lines_like(&self.outline).iter().map(move |&line| Place { file, line })
        });
        places.filter(move |place| place.file.name != home || owner_name(place.line) != self.owner)
    }

    /// With the project's `code`, a name may have changed.
    fn fits<'t>(&self, place: Place<'_, 't>, code: Option<&Code<'t>>) -> bool {
        let spell = |name: Node<'t>| {
            let old = |code| self.old_name(code, place, &defined_as(name), place.file.local(name));
            code.and_then(old).unwrap_or(name.label())
        };
        if long(shape(with_conditions(place.line), spell)) != self.line {
            return false;
        }
        let mut missing: BTreeSet<_> = self.after.split_whitespace().collect();
        let mut before = guards::before(place.line);
        while !missing.is_empty() {
            let Some(guard) = before.next() else { return false };
            missing.remove(short(shape(guard, spell)).as_str());
        }
        true
    }

    /// What `name` was called, if it has the origin of a stored name that is gone. `local` is its
    /// origin as a local variable.
    fn old_name<'t>(
        &self,
        code: &Code<'t>,
        place: Place<'_, 't>,
        name: &str,
        local: Option<u64>,
    ) -> Option<&str> {
        let stored = if local.is_some() { &self.locals } else { &self.names };
        let mut stored = stored.split_whitespace().filter_map(|pair| pair.rsplit_once(':'));
        if stored.clone().any(|(old, _)| old == name) {
            return None;
        }
        let defines = |name: &str, origin: &str| {
            code.definitions(name).iter().any(|definition| short(definition.origin) == origin)
        };
        let (old, _) = stored.find(|&(old, origin)| match local {
            Some(own) => short(own) == origin && place.file.local_named(old, place.line).is_none(),
            None => defines(name, origin) && !defines(old, origin),
        })?;
        Some(old.trim_end_matches('='))
    }

    /// Which of the fitting lines of one owner is the anchor's.
    fn among_twins<'c, 't>(&self, twins: &[Place<'c, 't>]) -> Option<Place<'c, 't>> {
        let [above, others] = self.twins.unwrap_or_default();
        let kept_neighbours = |place: &Place<'_, '_>| {
            let pairs = between(*place).into_iter().zip(self.between.split(' '));
            pairs.filter(|(new, old)| new == old).count()
        };
        // The line that is left may be the twin of one that was deleted.
        let least = if twins.len() <= others { 2 } else { 1 };
        let most = twins.iter().map(kept_neighbours).max()?.max(least);
        let best: Vec<_> = twins.iter().filter(|twin| kept_neighbours(twin) == most).collect();
        match best[..] {
            [only] => Some(*only),
            _ => twins.get(above).copied().filter(|_| twins.len() == others + 1),
        }
    }

    /// Whether the owner of `place` could be the anchor's, moved or renamed.
    fn resembles(&self, place: Place<'_, '_>) -> bool {
        let (lines, sketch) = (place.file.sketch(place.line), self.sketch.split_whitespace());
        let kept = sketch.clone().filter(|line| lines.contains(*line)).count();
        let has_moved = owner_name(place.line) == self.owner;
        kept as f64
            >= sketch.count() as f64 * if has_moved { KEPT_IF_MOVED } else { KEPT_IF_RENAMED }
    }

    /// Whether the anchor's owner in `home` uses the function of `place`. A line without names, such
    /// as `return False`, is too common to be known again there.
    fn is_helper_of(&self, home: &File<'_>, place: Place<'_, '_>) -> bool {
        let is_name = |node: &Node<'_>| node.kind() == Kind::Name;
        let Some(helper) = owner(place.line).defined_name() else { return false };
        let owners = home.owners(&self.owner).iter().filter(|owner| owner.kind() == Kind::Def);
        let mut names = owners.flat_map(|owner| owner.body().descendants()).filter(is_name);
        // By itself, the owner's own name means the owner.
        let is_own = |name: Node<'_>| helper == last(&self.owner, '.') && !name.is(Field::Name);
        with_conditions(place.line).any(|node| is_name(&node))
            && names.any(|name| name.label() == helper && !is_own(name))
    }

    /// What stands for the owner of `place` among the lookalikes. The file counts only where the
    /// name cannot tell, since files are renamed too.
    fn mark_of(&self, place: Place<'_, '_>) -> String {
        let owner = owner_name(place.line);
        let name = if owner == self.owner { place.file.name } else { &owner };
        short(hash_bytes(0, name.as_bytes()))
    }
}

fn between(place: Place<'_, '_>) -> [String; 2] {
    let digest = |line: Option<Node<'_>>| shape(line.into_iter().flat_map(header), Node::label);
    place.file.neighbours(place.line).map(|line| short(digest(line)))
}

/// An identifier as [`Code::definitions`] has it.
fn defined_as(name: Node<'_>) -> String {
    let is_keyword =
        name.holder_as(Field::Name).is_some_and(|holder| holder.kind() == Kind::Keyword);
    format!("{}{}", name.label(), if is_keyword { "=" } else { "" })
}

fn last(path: &str, separator: char) -> &str {
    path.rsplit(separator).next().unwrap_or(path)
}

fn list(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().collect::<Vec<_>>().join(" ")
}
