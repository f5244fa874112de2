//! Makes a fix at one site.

use mbhmpi_python::{Edit, Kind, Model, Node, NodeId, Rewriter, Site, term};
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::scan::flaws;
use rustc_hash::FxHashSet;

use super::likeness::header;
use super::mistake::Mistake;
use super::variables::names_at;
use crate::generalise::compiled;
use crate::writing::Import;

/// Code that has this share of the words that the fix brought does the same.
const SAME_FIX_SHARE: f32 = 0.66;

/// The fix for `site`, where the rule's pattern begins at `anchor`. `None` if the site has it already,
/// or if it cannot be written there or would break something.
pub(super) fn repair<'a>(
    mistake: &Mistake<'a>,
    site: &Site<'a>,
    anchor: NodeId,
    model: &Model<'a>,
    is_own_file: bool,
) -> Option<Edit> {
    (!is_repaired(mistake, site)).then_some(())?;
    let (tree, names) = (site.parent.tree(), names_at(mistake, site, model)?);
    let imports = mistake.imports[..if is_own_file { 1 } else { 2 }].concat();
    let (reached, lacking): (Vec<_>, Vec<_>) =
        imports.into_iter().partition(|import| is_reached(import, mistake, site, model));
    let matcher =
        Matcher::for_fixes(compiled([mistake.rule(usize::MAX, &names, &reached, &lacking)]));
    let (rewriter, mut edit) = (Rewriter::new(tree), None);
    matcher.matches(tree, |found| {
        let change =
            (edit.is_none() && found.site.first().id() == anchor).then(|| found.change()).flatten();
        if let Some(change) = change.filter(|change| {
            change.changed().parent.id() == site.parent.id() && change.changed().slots == site.slots
        }) {
            edit = found.edit(&change, &rewriter);
        }
    });
    let mut globals = term::variables(&mistake.rewrite.replacements());
    globals.retain(|name| name != "self" && name != "cls");
    edit.filter(|edit| {
        flaws(site.first(), edit, &globals).iter().all(|flaw| mistake.meant.contains(flaw))
    })
}

/// Whether the site can already spell, in its own way, all that the fix reads through `import`.
fn is_reached<'a>(
    import: &Import,
    mistake: &Mistake<'a>,
    site: &Site<'a>,
    model: &Model<'a>,
) -> bool {
    let mut is_reached = true;
    term::with_variables(&mistake.rewrite.replacements(), &mut |words| {
        let full = [&[&*import.meaning], &words[1..]].concat().join(".");
        is_reached &= words[0] != import.name || model.spelling_of(&full, site.first()).is_some();
        None
    });
    is_reached
}

/// Whether the code around the site has most of the words that the fix brought to its own place.
fn is_repaired(mistake: &Mistake<'_>, site: &Site<'_>) -> bool {
    let mut words: FxHashSet<_> = mistake.added.iter().copied().collect();
    around(&mistake.old).into_iter().for_each(|node| _ = words.remove(&node.hash()));
    let all = words.len();
    around(site).into_iter().for_each(|node| _ = words.remove(&node.hash()));
    let lacks_nothing = || {
        let lines = around(site).into_iter().filter(|node| node.kind().is_statement());
        site.slots.is_empty()
            && lines.into_iter().any(|line| {
                mistake.new.iter().any(|new| new.hash() == line.hash() && !new.is_exit())
            })
    };
    // A fix may bring only syntax, as from `[a]` to `[a] if a else []`.
    let is_in_like_code = || {
        let (parent, old) = (site.parent, mistake.old.parent);
        matches!(mistake.new[..], [new] if new.is_value() && new.kind() == parent.kind())
            && parent.kind() != old.kind()
    };
    if all > 0 {
        (all - words.len()) as f32 >= SAME_FIX_SHARE * all as f32 || lacks_nothing()
    } else {
        lacks_nothing() || mistake.added.is_empty() && is_in_like_code()
    }
}

/// Where a fix for the site would be: on its line, in the clause lines above a statement, or for a
/// statement that is lacking, anywhere in its function.
fn around<'t>(site: &Site<'t>) -> Vec<Node<'t>> {
    let parent = site.parent;
    if !parent.kind().holds_lines() {
        header(parent.line()).collect()
    } else if site.slots.is_empty() {
        let function = parent.function().filter(|_| parent.kind().holds_statements());
        function.unwrap_or(parent).descendants().collect()
    } else {
        let outer = parent.ancestors().take_while(|outer| outer.kind() != Kind::Def);
        let lines = outer.filter(|outer| outer.kind().is_compound());
        let headers = lines.flat_map(|line| line.walk(|node| node.kind() != Kind::Block));
        headers.chain(site.nodes().flat_map(Node::descendants)).collect()
    }
}
