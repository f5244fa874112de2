//! The new code as a tree, made of pieces of the source and of the replacement.

use super::precedence::Precedence;
use crate::digest::Digest;
use crate::pattern::Argument;
use crate::{Binding, Bindings, HoleShape, Kind, Node, Replacement, Tree};

#[derive(Clone, Debug)]
pub(super) enum Draft<'a> {
    /// A subtree of the source, as it is.
    Kept(Node<'a>),
    Built(Built<'a>),
    /// Code that is in neither tree: a computed value, a chosen name, a `pass`.
    Text {
        text: String,
        kind: Kind,
        precedence: Precedence,
        digest: Digest,
    },
}

/// A node that takes its text from `model`, but for its children.
#[derive(Clone, Debug)]
pub(super) struct Built<'a> {
    /// A node of the replacement, or after aligning perhaps of the source.
    pub(super) model: Node<'a>,
    pub(super) is_from_source: bool,
    /// Whether this is an f-string, or its format, in which the rule has a run of parts.
    pub(super) is_spliced: bool,
    pub(super) children: Vec<Draft<'a>>,
    pub(super) digest: Digest,
}

pub(super) fn digest_of(drafts: &[Draft<'_>]) -> Digest {
    drafts.iter().fold(Digest::default(), |digest, draft| digest.then(draft.digest()))
}

/// Pieces of an f-string's text that come to stand together are one node.
fn digest_of_parts(parts: &[Draft<'_>]) -> Digest {
    let groups = parts.chunk_by(|a, b| a.kind() == Kind::Text && b.kind() == Kind::Text);
    groups.fold(Digest::default(), |digest, group| {
        digest.then(match group {
            [only] => only.digest(),
            texts => {
                let label: String =
                    texts.iter().filter_map(Draft::model).map(Node::label).collect();
                Digest::enter(Kind::Text, &label).then(Digest::leave())
            }
        })
    })
}

impl<'a> Built<'a> {
    fn new(model: Node<'a>, children: Vec<Draft<'a>>) -> Self {
        let digest = Digest::default();
        let mut built = Self { model, is_from_source: false, is_spliced: false, children, digest };
        built.rehash();
        built
    }

    pub(super) fn rehash(&mut self) {
        let enter = Digest::enter(self.model.kind(), self.model.label());
        let children = if self.is_spliced {
            digest_of_parts(&self.children)
        } else {
            digest_of(&self.children)
        };
        self.digest = enter.then(children).then(Digest::leave());
    }

    /// The operator of an operation; empty for anything else.
    pub(super) fn operator(&self) -> &'a str {
        let operator = self.children.iter().take(2).find(|child| child.kind() == Kind::Operator);
        operator.and_then(Draft::model).map_or("", Node::label)
    }
}

impl<'a> Draft<'a> {
    pub(super) fn pass() -> Self {
        let digest = Digest::enter(Kind::Pass, "").then(Digest::leave());
        Self::Text { text: "pass".into(), kind: Kind::Pass, precedence: Precedence::Atom, digest }
    }

    fn expression(text: String) -> Option<Self> {
        if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && text.starts_with(|c: char| !c.is_ascii_digit())
        {
            let digest = Digest::enter(Kind::Name, &text).then(Digest::leave());
            return Some(Self::Text {
                text,
                kind: Kind::Name,
                precedence: Precedence::Atom,
                digest,
            });
        }
        // Adjacent strings may stand on several lines.
        let tree = Tree::parse(&format!("({text})")).ok()?;
        let node = tree.root().try_child(0)?.unwrapped();
        Some(Self::Text {
            kind: node.kind(),
            precedence: Precedence::of(node),
            digest: node.digest(),
            text,
        })
    }

    fn model(&self) -> Option<Node<'a>> {
        match self {
            Self::Kept(node) | Self::Built(Built { model: node, .. }) => Some(*node),
            Self::Text { .. } => None,
        }
    }

    /// The source node whose text this draft starts from.
    pub(super) fn origin(&self) -> Option<Node<'a>> {
        self.model().filter(|_| !matches!(self, Self::Built(built) if !built.is_from_source))
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Kept(node) | Self::Built(Built { model: node, .. }) => node.kind(),
            Self::Text { kind, .. } => *kind,
        }
    }

    pub(super) fn digest(&self) -> Digest {
        match self {
            Self::Kept(node) => node.digest(),
            Self::Built(Built { digest, .. }) | Self::Text { digest, .. } => *digest,
        }
    }

    /// Whether this is the same code as `node`.
    pub(super) fn is(&self, node: Node<'_>) -> bool {
        self.digest() == node.digest()
    }

    pub(super) fn precedence(&self) -> Precedence {
        match self {
            Self::Kept(node) => Precedence::of(*node),
            Self::Built(built) if built.children.is_empty() => {
                Precedence::of_parts(built.model.kind(), "", true)
            }
            Self::Built(built) => Precedence::of_parts(
                built.model.kind(),
                built.operator(),
                built.model.is_bracketed(),
            ),
            Self::Text { precedence, .. } => *precedence,
        }
    }
}

/// Appends what `node` of the replacement stands for. Docstrings are left out: they never move.
pub(super) fn fill<'a>(
    node: Node<'a>,
    replacement: &'a Replacement,
    bindings: &Bindings<'a>,
    drafts: &mut Vec<Draft<'a>>,
) -> Option<()> {
    let is_statement = node.kind() == Kind::Expression;
    let place = if replacement.code.hole(node).is_some() { node } else { node.unwrapped() };
    let Some(hole) = replacement.code.hole(place) else {
        let mut children = Vec::with_capacity(node.child_ids().len());
        if let Some(arguments) = replacement.reordered(node, bindings) {
            for argument in arguments {
                match argument {
                    Argument::Written(item) => fill(item, replacement, bindings, &mut children)?,
                    Argument::Kept(item) => children.push(Draft::Kept(item)),
                }
            }
        } else {
            for child in node.children() {
                fill(child, replacement, bindings, &mut children)?;
            }
        }
        if node.kind() == Kind::Block && children.is_empty() {
            children.push(Draft::pass());
        }
        if node.kind() == Kind::OrPattern && children.len() < 2 {
            drafts.push(children.pop()?);
            return Some(());
        }
        let is_run_of_parts = |part: Node<'_>| {
            part.kind() == Kind::Interpolation && replacement.code.hole(part).is_some()
        };
        let mut built = Built::new(node, children);
        if node.children().any(is_run_of_parts) {
            built.is_spliced = true;
            built.rehash();
        }
        drafts.push(Draft::Built(built));
        return Some(());
    };
    let mut push = |draft: Draft<'a>| {
        let needs_statement = is_statement && !draft.kind().is_statement();
        drafts.push(if needs_statement {
            Draft::Built(Built::new(node, vec![draft]))
        } else {
            draft
        });
    };
    if hole.shape == HoleShape::Computed {
        push(Draft::expression(replacement.computation(place)?.evaluate(bindings)?)?);
        return Some(());
    }
    match bindings.get(&hole.name)? {
        Binding::Name(name) => push(Draft::expression(name.clone())?),
        bound => {
            for member in bound.nodes().filter(|member| !member.is_docstring()) {
                push(Draft::Kept(if is_statement { member } else { member.unwrapped() }));
            }
        }
    }
    Some(())
}
