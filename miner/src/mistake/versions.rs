//! What one fix teaches about one function: each of its mistakes, at each level of detail.

use std::collections::BTreeSet;

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, Node};

use super::groups::group_edits;
use super::region::Region;
use super::speller::{Detail, rewrite};
use super::vocabulary::{Vocabulary, has_prose};
use crate::diff::{self, Edit};
use crate::location::Location;
use crate::names::Names;
use crate::revision::{EditedLines, fingerprint};
use crate::rewrite::SpecificRewrite;

/// A longer rewrite retells one fix, and nobody would read it.
const MAX_TERMS: usize = 250;
/// Past this many terms, edits that lie apart are written as separate places.
const MAX_TERMS_AT_ONE_PLACE: usize = 70;
/// An edit of more nodes is a rewrite.
const MAX_EDITED_NODES: usize = 600;

pub(crate) struct Mistake {
    /// Those of its edits.
    pub(crate) fingerprints: Vec<u64>,
    /// Whether it only joins the function's other mistakes, which would each do alone.
    pub(crate) is_sum: bool,
    /// Whether it is about a log line or the words of a message.
    pub(crate) is_wording: bool,
    /// Whether the bug was a variable that nothing binds, which no mutant may spell.
    pub(crate) is_undefined_name: bool,
    /// The plainest first.
    pub(crate) makers: Vec<Version>,
    /// The same read forwards: they find the buggy form, and repair it.
    pub(crate) fixes: Vec<Version>,
    /// The imported names in those, each with its full name.
    pub(crate) imports: Vec<(String, String)>,
    pub(crate) lines: EditedLines,
    pub(crate) location: Location,
}

/// A mistake at one level of detail.
pub(crate) struct Version {
    pub(crate) rewrite: SpecificRewrite,
    /// The same for other modules, if it spells a variable that only its own has.
    pub(crate) loose: Option<SpecificRewrite>,
    pub(crate) detail: Detail,
    /// The first node that it matches, counted from the function.
    pub(crate) start: usize,
    location: Location,
}

impl Mistake {
    /// Whether its edits make sense only together.
    pub(crate) fn is_tangled(&self) -> bool {
        self.fingerprints.len() > 1 && !self.is_sum && self.has_rewrite()
    }

    pub(crate) fn has_rewrite(&self) -> bool {
        !self.makers.is_empty()
    }

    /// Whether both are the same mistake, made twice.
    fn repeats(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.makers.first().map(|it| &it.rewrite));
        own.is_some() && own == others
    }
}

/// `edits` are all that a fix made in one function. Among many fixes only the plainer versions
/// become operators, and the others take most of the time, so they are left out if it `is_brief`.
pub(crate) fn mistakes<'t>(
    edits: &[&Edit<'t>],
    fixed: &Names<'_, 't>,
    buggy: &Names<'_, 't>,
    is_brief: bool,
) -> Vec<Mistake> {
    let details = if is_brief { &Detail::PLAIN[..] } else { &Detail::ALL };
    let size = |edit: &&Edit<'t>| {
        edit.fixed().iter().chain(&edit.buggy).map(|it| it.size()).sum::<usize>()
    };
    let (words, reversed) = (Vocabulary::new(fixed, buggy), Vocabulary::new(buggy, fixed));
    let is_small = edits.iter().map(size).sum::<usize>() <= MAX_EDITED_NODES;
    let groups = if is_small { group_edits(edits, &words) } else { vec![edits.to_vec()] };
    let forwards = if is_small { diff::edits(buggy.unit, fixed.unit) } else { Vec::new() };
    let sum = (groups.len() > 1).then_some((edits, true));
    let all = groups.iter().map(|group| (&group[..], false)).chain(sum);
    let mistake = |(group, is_sum): (&[&Edit<'t>], bool)| {
        let nodes =
            Vec::from_iter(group.iter().flat_map(|it| [it.fixed(), it.buggy.clone()]).flatten());
        let overlaps =
            |node: Node<'t>| nodes.iter().any(|it| it.contains(node) || node.contains(*it));
        let is_own =
            |edit: &&Edit<'t>| edit.fixed().into_iter().chain(edit.buggy.clone()).any(overlaps);
        let forwards = Vec::from_iter(forwards.iter().filter(is_own));
        let makers = if is_small { versions(group, &words, details) } else { Vec::new() };
        let is_text = |it: &Node<'t>| matches!(it.kind(), Kind::Str | Kind::Text | Kind::FString);
        Mistake {
            fingerprints: group.iter().map(|edit| fingerprint(edit)).collect(),
            is_sum,
            is_wording: nodes
                .iter()
                .all(|&it| words.is_report(it) || is_text(&it) && has_prose(it)),
            is_undefined_name: written(group).any(|it| words.is_undefined(it)),
            fixes: if makers.is_empty() || is_sum || is_brief && groups.len() > 1 {
                Vec::new()
            } else {
                versions(&forwards, &reversed, details)
            },
            imports: imports(&makers, &words),
            location: makers.first().map(|it| it.location.clone()).unwrap_or_default(),
            makers,
            lines: EditedLines::of(group.iter().copied()),
        }
    };
    all.map(mistake).collect()
}

/// The names in the code that `edits` write.
fn written<'t>(edits: &[&Edit<'t>]) -> impl Iterator<Item = Node<'t>> {
    let nodes = edits.iter().flat_map(|edit| &edit.buggy).flat_map(|root| root.descendants());
    nodes.filter(|it| it.kind() == Kind::Name)
}

fn versions<'t>(
    edits: &[&Edit<'t>],
    words: &Vocabulary<'_, 't>,
    details: &[Detail],
) -> Vec<Version> {
    let is_definition = |it: &Node<'_>| it.defined_name().is_some();
    if edits.is_empty()
        || edits.iter().any(|edit| edit.fixed().iter().any(is_definition)) && edits.len() == 1
    {
        return Vec::new();
    }
    let Some(regions) = regions(edits, words) else { return Vec::new() };
    let globals = written(edits).filter(|&it| words.is_module_variable(it)).map(Node::label);
    let globals = Vec::from_iter(BTreeSet::from_iter(globals));
    let mut versions: Vec<Version> = Vec::new();
    for &detail in details {
        let Some((rewrite, first)) = in_context(regions.clone(), words, detail) else { continue };
        if rewrite.parts().count() <= MAX_TERMS && versions.iter().all(|it| it.rewrite != rewrite) {
            let start = first.unwrapped().id().index().wrapping_sub(words.own.unit.id().index());
            let loose = (!globals.is_empty()).then(|| rewrite.with_globals_for(&globals)).flatten();
            versions.push(Version { rewrite, loose, detail, start, location: Location::of(first) });
        }
    }
    versions
}

/// One region if that is easy to read, and else several.
fn regions<'e, 't>(
    edits: &[&'e Edit<'t>],
    words: &Vocabulary<'_, 't>,
) -> Option<Vec<Region<'e, 't>>> {
    let is_inside =
        |region: &Region<'e, 't>| region.is_header() || words.own.unit.contains(region.site.parent);
    let one = Region::around(edits).filter(is_inside).map(|region| vec![region]);
    let size =
        |regions: &[Region<'e, 't>]| Some(rewrite(regions, words, Detail::Calls)?.parts().count());
    if edits.len() == 1
        || one.as_deref().and_then(size).is_some_and(|it| it <= MAX_TERMS_AT_ONE_PLACE)
    {
        return one;
    }
    let mut apart = Region::apart(edits).filter(|regions| regions.iter().all(is_inside));
    // A replacement can use only the holes of its own place and of earlier ones.
    let written = |region: &Region<'e, 't>| {
        let size =
            region.edits.iter().flat_map(|edit| &edit.buggy).map(|it| it.size()).sum::<usize>();
        (region.site.first().kind() != Kind::Def, size)
    };
    apart.iter_mut().for_each(|regions| regions.sort_by_key(written));
    let sized = [apart, one].into_iter().flatten().filter_map(|it| Some((size(&it)?, it)));
    sized.min_by_key(|(size, _)| *size).map(|(_, regions)| regions)
}

/// The rewrite and the node that it begins at, after each region is widened as far as `detail`
/// asks, and until its pattern spells a name.
fn in_context<'t>(
    mut regions: Vec<Region<'_, 't>>,
    words: &Vocabulary<'_, 't>,
    detail: Detail,
) -> Option<(SpecificRewrite, Node<'t>)> {
    if let ([region], true) = (&mut regions[..], detail >= Detail::Statement) {
        while let Some(wider) = region.widened() {
            *region = wider;
        }
        if let Some(wider) = region.with_neighbour().filter(|_| detail == Detail::Neighbour) {
            *region = wider;
        }
    }
    let mut best = rewrite(&regions, words, detail)?;
    for index in 0..regions.len() {
        let is_name = |it: &Term| it.kind() == Some(Kind::Name) && it.is_telling();
        while !term::parts(&best.places[index].pattern).any(is_name) {
            let Some(wider) = regions[index].widened() else { break };
            let narrower = std::mem::replace(&mut regions[index], wider);
            let Some(next) = rewrite(&regions, words, detail) else {
                regions[index] = narrower;
                break;
            };
            best = next;
        }
    }
    Some((best, regions[0].site.first()))
}

fn imports(makers: &[Version], words: &Vocabulary<'_, '_>) -> Vec<(String, String)> {
    let is_spelled = |name: &Node<'_>| {
        name.is_value() && makers.iter().any(|it| it.rewrite.names().any(|own| own == name.label()))
    };
    let names = [words.own, words.other].into_iter().flat_map(|it| it.unit.descendants());
    let imported = names
        .filter(|it| it.kind() == Kind::Name)
        .filter_map(|it| Some((it, words.import_of(it)?)));
    let mut imports = Vec::from_iter(
        imported.filter(|(it, _)| is_spelled(it)).map(|(it, full)| (it.label().to_owned(), full)),
    );
    imports.sort_by(|a, b| a.0.cmp(&b.0));
    imports.dedup_by(|later, earlier| later.0 == earlier.0);
    imports
}

/// How many different mistakes there are among `mistakes`, other than the wording of messages.
pub(crate) fn distinct<'l>(mistakes: impl Iterator<Item = &'l Mistake>) -> usize {
    let mistakes = Vec::from_iter(mistakes.filter(|it| !it.is_sum && !it.is_wording));
    let is_first = |&index: &usize| mistakes[..index].iter().all(|it| !it.repeats(mistakes[index]));
    (0..mistakes.len()).filter(is_first).count()
}
