//! What CPython refuses to compile although it parses.

mod case_patterns;
mod declarations;
mod placement;
mod tabs;

use rustc_hash::FxHashSet;

use crate::scopes::{holders, parameter_names};
use crate::{Field, Kind, Node, SyntaxError, Tree};

type Checked = Result<(), SyntaxError>;

/// Finds the first thing in `tree` that CPython would not compile.
pub(crate) fn check(tree: &Tree) -> Result<(), SyntaxError> {
    tabs::check(tree)?;
    Excerpt { root: tree.root(), host: None }.check()
}

/// Code to check, and where it is to stand.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'t> {
    /// The node whose descendants are checked.
    pub(crate) root: Node<'t>,
    /// The node, of another tree, and the slot in it that the root's children are to take.
    pub(crate) host: Option<(Node<'t>, usize)>,
}

impl<'t> Excerpt<'t> {
    pub(crate) fn check(self) -> Checked {
        let mut declarations = Vec::new();
        let has_debug =
            memchr::memmem::find(self.root.tree().labels.as_bytes(), b"__debug__").is_some();
        for node in self.root.descendants().skip(1) {
            match node.kind() {
                Kind::Name if has_debug => check_name(node)?,
                kind if kind.is_leaf() => {}
                Kind::Parameters => distinct(parameter_names(node), "this parameter is repeated")?,
                Kind::TypeParameters => check_type_parameters(node)?,
                Kind::Starred => check_star(node)?,
                Kind::ExceptClause => check_handler(node)?,
                Kind::ElseClause => check_else(node)?,
                Kind::Case => case_patterns::check(node)?,
                Kind::Global | Kind::Nonlocal => declarations.push(node),
                _ => self.check_placement(node)?,
            }
        }
        declarations::check(&declarations)
    }

    /// The [`holders`] of `node` in the excerpt, and then those of the host.
    fn holders(self, node: Node<'t>) -> impl Iterator<Item = (Node<'t>, usize)> + Clone {
        let inside = holders(node)
            .take_while(move |&(holder, _)| self.host.is_none() || holder != self.root);
        inside.chain(
            self.host
                .into_iter()
                .flat_map(|(host, slot)| std::iter::once((host, slot)).chain(holders(host))),
        )
    }
}

fn refuse_if(is_wrong: bool, node: Node<'_>, message: &str) -> Checked {
    if is_wrong { Err(SyntaxError::new(message, node.range().start)) } else { Ok(()) }
}

fn distinct<'t>(nodes: impl Iterator<Item = Node<'t>>, message: &str) -> Checked {
    let mut seen = FxHashSet::default();
    nodes.into_iter().try_for_each(|node| refuse_if(!seen.insert(node.hash()), node, message))
}

fn check_name(name: Node<'_>) -> Checked {
    if name.label() != "__debug__" {
        return Ok(());
    }
    let is_assigned = name.is_target()
        || name.parent().is_some_and(|parent| match parent.kind() {
            Kind::Keyword | Kind::TypeParameter => name.is(Field::Name),
            Kind::Attribute => name.is(Field::Name) && parent.is_target(),
            _ => false,
        });
    refuse_if(is_assigned, name, "`__debug__` cannot be assigned")
}

fn check_type_parameters(list: Node<'_>) -> Checked {
    distinct(parameter_names(list), "this type parameter is repeated")?;
    let has_default = |parameter: &Node<'_>| !parameter.default_value().is_absent();
    list.children().skip_while(|parameter| !has_default(parameter)).try_for_each(|later| {
        refuse_if(!has_default(&later), later, "a type parameter without a default must come first")
    })
}

fn check_star(star: Node<'_>) -> Checked {
    use Kind::*;
    let Some(parent) = star.parent() else { return Ok(()) };
    let is_listed = matches!(
        parent.kind(),
        List | Tuple | Set | Arguments | SequencePattern | Parameter | TypeParameter | Annotation
    );
    refuse_if(!is_listed, star, "a starred expression cannot stand here")?;
    let unpacks = parent.is_target() || parent.kind() == SequencePattern;
    let is_second =
        unpacks && parent.children().take(star.slot()).any(|earlier| earlier.kind() == Starred);
    refuse_if(is_second, star, "only one target may be starred")
}

fn check_handler(handler: Node<'_>) -> Checked {
    let hides_another = handler.exception().is_absent()
        && handler.next_sibling().is_some_and(|next| next.kind() == Kind::ExceptClause);
    refuse_if(hides_another, handler, "a bare `except` must be the last")
}

fn check_else(clause: Node<'_>) -> Checked {
    let lacks_handler =
        clause.previous_sibling().is_some_and(|previous| previous.kind() == Kind::TryClause);
    refuse_if(lacks_handler, clause, "a `try` with an `else` needs an `except`")
}
