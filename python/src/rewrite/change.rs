//! A rewrite applied to one match, as a tree and not yet as text.

use super::Site;
use super::align::align;
use super::draft::{Built, Draft, digest_of, fill};
use crate::digest::Digest;
use crate::{Bindings, Form, Kind, Node, Replacement, hash_bytes};

/// New code for a site.
#[derive(Debug)]
pub struct Change<'a> {
    pub(super) site: Site<'a>,
    pub(super) drafts: Vec<Draft<'a>>,
    pub(super) replacement: &'a Replacement,
}

/// The part of a change that differs from the source.
pub(super) struct Focus<'c, 'a> {
    pub(super) site: Site<'a>,
    pub(super) drafts: &'c [Draft<'a>],
    /// The innermost statements of the match that hold it, if any do.
    pub(super) statements: Option<Site<'a>>,
}

impl<'a> Change<'a> {
    /// Fills `replacement` for a match at `site`. `None` if it does not apply there, or changes
    /// nothing.
    pub fn new(
        mut site: Site<'a>,
        replacement: &'a Replacement,
        bindings: &Bindings<'a>,
    ) -> Option<Self> {
        let form = replacement.code.form;
        if form != Form::Expression && site.first().kind().is_expression() {
            site = Site::of(site.parent).filter(|_| site.parent.kind() == Kind::Expression)?;
        }
        site.slots.start += usize::from(site.first().is_docstring());
        if site.nodes().all(Node::is_frozen) || replacement.loses_a_name(bindings) {
            return None;
        }
        let mut drafts = Vec::new();
        for root in replacement.code.roots() {
            let needs_statement = form == Form::Expression && site.parent.kind().holds_statements();
            fill(
                if needs_statement { root.parent()? } else { root },
                replacement,
                bindings,
                &mut drafts,
            )?;
        }
        if site.is_link() {
            (site, drafts) = only_the_operator(&site, drafts)?;
        } else {
            align(&mut drafts, &site, bindings)?;
        }
        if drafts.is_empty()
            && site.parent.kind() == Kind::Block
            && site.slots.len() == site.parent.child_ids().len()
        {
            drafts.push(Draft::pass());
        }
        let change = Self { site, drafts, replacement };
        (change.result() != change.site.parent.tree().root().hash()).then_some(change)
    }

    /// The structural hash of the whole file after the change.
    pub fn result(&self) -> u64 {
        hash_with(&self.site, digest_of(&self.drafts))
    }

    /// The children that differ, as far down as the change can be followed.
    pub fn changed(&self) -> Site<'a> {
        self.focus().site
    }

    /// A hash of the new code that leaves out the bodies it keeps, so that edits in them leave it be.
    pub fn fingerprint(&self) -> u64 {
        fingerprint(self.site.slots.len() as u64, &self.drafts)
    }

    pub(super) fn focus(&self) -> Focus<'_, 'a> {
        let (mut site, mut drafts, mut statements) =
            (self.site.clone(), self.drafts.as_slice(), None);
        loop {
            if site.parent.kind().holds_statements() {
                statements = Some(site.clone());
            }
            let same_head = site.nodes().zip(drafts).take_while(|(old, new)| new.is(*old)).count();
            (site.slots.start, drafts) = (site.slots.start + same_head, &drafts[same_head..]);
            let same_tail = site
                .nodes()
                .rev()
                .zip(drafts.iter().rev())
                .take_while(|(old, new)| new.is(*old))
                .count();
            (site.slots.end, drafts) =
                (site.slots.end - same_tail, &drafts[..drafts.len() - same_tail]);
            match drafts {
                [Draft::Built(built)]
                    if site.slots.len() == 1
                        && built.model == site.first()
                        && keeps_outline(built) =>
                {
                    (site, drafts) = (
                        Site { parent: built.model, slots: 0..built.model.child_ids().len() },
                        &built.children,
                    );
                }
                _ => return Focus { site, drafts, statements },
            }
        }
    }
}

/// Whether the node's own punctuation and precedence stay as they are.
fn keeps_outline(built: &Built<'_>) -> bool {
    let has_same_operator = built.operator().is_empty()
        || built
            .model
            .children()
            .take(2)
            .any(|old| old.kind() == Kind::Operator && old.label() == built.operator());
    has_same_operator && !is_reshaped(built)
}

/// A list that cannot be patched member by member: a tuple that gains or loses the comma of a lone
/// element, a class's last base, arguments around a generator that has borrowed their parentheses,
/// the alternatives of a `case`, or the parts of an f-string.
pub(super) fn is_reshaped(built: &Built<'_>) -> bool {
    let (old, new) = (built.model.child_ids().len(), built.children.len());
    built.is_spliced
        || old != new
            && match built.model.kind() {
                Kind::OrPattern => true,
                Kind::Tuple => old.min(new) <= 1,
                Kind::Arguments if is_bases(built.model) => new == 0,
                Kind::Arguments => {
                    old == 1
                        && built.model.children().all(|argument| argument.kind() == Kind::Generator)
                }
                _ => false,
            }
}

pub(super) fn is_bases(list: Node<'_>) -> bool {
    list.parent().is_some_and(|parent| parent.kind() == Kind::Class)
}

/// In a chain, a rewrite may change a link's operator and nothing else.
fn only_the_operator<'a>(
    link: &Site<'a>,
    mut drafts: Vec<Draft<'a>>,
) -> Option<(Site<'a>, Vec<Draft<'a>>)> {
    let Draft::Built(mut comparison) =
        drafts.pop().filter(|draft| draft.kind() == Kind::Compare)?
    else {
        return None;
    };
    let keeps_operands =
        comparison.children[0].is(link.first()) && comparison.children[2].is(link.last());
    comparison.children[0] = Draft::Kept(link.first());
    comparison.children[2] = Draft::Kept(link.last());
    keeps_operands.then(|| (link.clone(), comparison.children))
}

/// The structural hash of the file with other code in place of `site`.
pub(super) fn hash_with(site: &Site<'_>, new: Digest) -> u64 {
    let whole = site.parent.tree().root().digest();
    let rest = whole.after(site.parent.digest_before_child(site.slots.end));
    site.parent.digest_before_child(site.slots.start).then(new).then(rest).hash
}

fn fingerprint(seed: u64, drafts: &[Draft<'_>]) -> u64 {
    drafts.iter().fold(seed, |hash, draft| {
        let own = match draft {
            Draft::Kept(body) if matches!(body.kind(), Kind::Block | Kind::Cases) => {
                body.parent().map_or(0, |clause| clause.slot() as u64)
            }
            Draft::Built(built) if !built.children.is_empty() => {
                fingerprint(Digest::enter(draft.kind(), "").hash, &built.children)
            }
            _ => draft.digest().hash,
        };
        hash_bytes(hash, &own.to_le_bytes())
    })
}
