//! From steps to edits of the text. Each step is an exact rule, which the runtime applies.

use std::collections::BTreeMap;
use std::ops::Range;

use mbhmpi_python::{Edit, Keyword, Node, Source, Tree, hash_bytes};

use super::groups::Step;
use super::merge::Merged;
use super::needs::Added;
use super::today::{File, Today};
use super::unit::{qualified_name, unit_of};
use crate::generalise::{Exact, Part};

/// New text for a range of one of today's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// The file's index among those that [`Today`] was given.
    pub file: usize,
    /// Offsets into [`Source::text`].
    pub range: Range<usize>,
    pub text: String,
    /// Whether it only adds an import, a definition or a parameter that another edit needs.
    pub is_support: bool,
    /// The keyword of the statement that holds it.
    pub keyword: Keyword,
    /// A hash of the edit that stays the same while its own lines and its function's name do.
    pub fingerprint: u64,
}

impl FileEdit {
    /// The text of a file after its `edits`, which are in order.
    pub fn applied(edits: &[Self], source: &Source) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for edit in edits {
            text.extend([&source.text()[done..edit.range.start], &edit.text]);
            done = edit.range.end;
        }
        text + &source.text()[done..]
    }
}

/// The edits that make all of `steps`, in order. `None` if the result would not compile, or would be
/// no different.
pub(super) fn edits<'t>(today: &Today<'t>, steps: &[&Step<'t>]) -> Option<Vec<FileEdit>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &step in steps {
        by_file.entry(step.merged.file).or_default().push(step);
    }
    let edits = by_file.into_iter().map(|(file, steps)| edits_of_file(today, file, &steps));
    Some(edits.collect::<Option<Vec<_>>>()?.concat())
}

fn edits_of_file<'t>(
    today: &Today<'t>,
    index: usize,
    steps: &[&Step<'t>],
) -> Option<Vec<FileEdit>> {
    let file = &today.files[index];
    let tree = file.source.tree();
    let (mut merged, mut imports, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for addition in steps.iter().flat_map(|step| &step.additions) {
        if !added.contains(&addition.name) {
            added.push(addition.name);
            match &addition.code {
                Added::Import(import) => imports.push((import.insertion(tree), true)),
                Added::Definition(definition) => merged.push((definition.clone(), true)),
            }
        }
    }
    merged.extend(steps.iter().map(|step| (step.merged.clone(), false)));
    let merged = joined(merged);
    let rules = merged.iter().map(|(merged, _)| rule(merged)).collect::<Option<Vec<_>>>()?;
    let made = Exact::edits(tree, &rules).into_iter().zip(&merged);
    let made = made.map(|(edit, (_, is_support))| Some((edit?, *is_support)));
    let mut edits = imports.into_iter().map(Some).chain(made).collect::<Option<Vec<_>>>()?;
    edits.sort_by_key(|(edit, _)| (edit.range.start, edit.range.end));
    if edits.windows(2).any(|pair| pair[0].0.range.end > pair[1].0.range.start) {
        // An edit may span code that it leaves as it is.
        edits.iter_mut().for_each(|(edit, _)| narrow(edit, tree.text()));
        edits.sort_by_key(|(edit, _)| (edit.range.start, edit.range.end));
        let are_apart = |pair: &[(Edit, bool)]| {
            pair[0].0.range.end <= pair[1].0.range.start && pair[0].0.range != pair[1].0.range
        };
        edits.windows(2).all(are_apart).then_some(())?;
    }
    // Each edit is known to compile alone, and those in different units cannot spoil one another.
    let unit = |(edit, _): &(Edit, bool)| unit_of(place_of(tree, edit));
    for shared in edits.chunk_by(|a, b| unit(a) == unit(b)).filter(|edits| edits.len() > 1) {
        compiles_with(unit(&shared[0]), shared.iter().map(|(edit, _)| edit)).then_some(())?;
    }
    // Edits that touch are one, so that they can be applied in any order.
    edits.dedup_by(|(later, is_later_support), (earlier, is_support)| {
        let is_joined = later.range.start == earlier.range.end;
        if is_joined {
            (earlier.range.end, *is_support) = (later.range.end, *is_support && *is_later_support);
            earlier.text += &later.text;
        }
        is_joined
    });
    let finished = |(edit, is_support): (Edit, bool)| {
        file.source.encode(&edit.text)?;
        let place = place_of(tree, &edit);
        let keyword = place.ancestors().find_map(|node| Keyword::of(node.kind()));
        let (keyword, fingerprint) =
            (keyword.unwrap_or(Keyword::Module), fingerprint(file, unit_of(place), &edit));
        Some(FileEdit {
            file: index,
            range: edit.range,
            text: edit.text,
            is_support,
            keyword,
            fingerprint,
        })
    };
    edits.into_iter().map(finished).collect()
}

/// Cuts an edit down to the words that it changes.
fn narrow(edit: &mut Edit, source: &str) {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let [old, new] = [&source[edit.range.clone()], &edit.text].map(|text| {
        text.split_inclusive(is_apart)
            .flat_map(|word| {
                let (letters, sign) = word.split_at(word.trim_end_matches(is_apart).len());
                [letters, sign].into_iter().filter(|part| !part.is_empty())
            })
            .collect::<Vec<_>>()
    });
    let first = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[first..].iter().rev().zip(new[first..].iter().rev());
    let last = ends.take_while(|(old, new)| old == new).count();
    let (head, tail) = (old[..first].concat().len(), old[old.len() - last..].concat().len());
    edit.text = new[first..new.len() - last].concat();
    edit.range = edit.range.start + head..edit.range.end - tail;
}

/// The innermost node in which an edit starts.
fn place_of<'t>(tree: &'t Tree, edit: &Edit) -> Node<'t> {
    let holds = |node: &Node<'_>| node.range().contains(&edit.range.start);
    let inward = std::iter::successors(Some(tree.root()), |node| node.children().find(holds));
    inward.last().unwrap_or(tree.root())
}

fn compiles_with<'e>(unit: Node<'_>, edits: impl Iterator<Item = &'e Edit>) -> bool {
    let (source, Range { start: mut done, end }) = (unit.tree().text(), unit.range());
    let indentation = unit.tree().indentation_at(done);
    let is_nested = unit.parent().is_some() && !indentation.is_empty();
    let mut text = if is_nested { format!("class _:\n{indentation}") } else { String::new() };
    for edit in edits {
        text.extend([&source[done..edit.range.start], &edit.text]);
        done = edit.range.end;
    }
    Source::from_text(text + &source[done..end.max(done)]).is_ok()
}

/// Makes one edit of those at neighbouring places of a list, which share commas or a block.
fn joined(mut all: Vec<(Merged<'_>, bool)>) -> Vec<(Merged<'_>, bool)> {
    all.sort_by_key(|(merged, _)| {
        (merged.site.parent.id(), merged.site.slots.start, merged.site.slots.end)
    });
    all.dedup_by(|(later, is_later_support), (earlier, is_support)| {
        let list = earlier.site.parent;
        let gap = earlier.site.slots.end..later.site.slots.start;
        let is_near =
            gap.start == gap.end || gap.start < gap.end && !list.kind().holds_statements();
        let is_joined = later.site.parent == list && list.kind().is_variadic() && is_near;
        if is_joined {
            earlier.site.slots.end = later.site.slots.end;
            earlier.new.extend(gap.map(|slot| list.child(slot)).chain(later.new.drain(..)));
            earlier.kept.append(&mut later.kept);
            earlier.renamed.append(&mut later.renamed);
            *is_support &= *is_later_support;
        }
        is_joined
    });
    all
}

fn rule<'t>(merged: &Merged<'t>) -> Option<Exact<'t>> {
    let part = |node: Node<'t>| {
        if let Some((_, today)) = merged.kept.iter().find(|(old, _)| *old == node) {
            return Some(match today[..] {
                [value] if node.is_value() => Part::Code(value),
                _ => Part::Run(today.clone()),
            });
        }
        if std::ptr::eq(node.tree(), merged.site.parent.tree()) {
            return (node.kind().is_statement() || node.is_value()).then_some(Part::Code(node));
        }
        let spelling = merged.spelling(node);
        (spelling != node.label()).then(|| Part::Name(spelling.to_owned()))
    };
    Exact::new(&merged.site, &merged.new, &part)
}

fn fingerprint(file: &File<'_>, unit: Node<'_>, edit: &Edit) -> u64 {
    let (text, Range { start, end }) = (file.source.text(), edit.range.clone());
    let before = text[..start].rsplit('\n').next().unwrap_or_default();
    let after = text[end..].split('\n').next().unwrap_or_default();
    let lines = text[start - before.len()..end + after.len()].trim();
    let earlier = &text[unit.range().start.min(start)..start];
    let occurrence = earlier.matches(lines).count().to_string();
    let words = [
        file.path,
        &qualified_name(unit),
        &occurrence,
        before,
        &text[start..end],
        after,
        &edit.text,
    ];
    // Indentation and line ends differ between checkouts and moves, and say nothing here.
    let lines = words.iter().flat_map(|word| word.lines().chain(["\0"]));
    lines.fold(0, |hash, line| hash_bytes(hash, line.trim().as_bytes()))
}
