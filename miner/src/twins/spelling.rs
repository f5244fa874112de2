//! Writes a lesson's edit at a site as a replacement with holes, so that the rewriter of rules
//! does the layout and the checking.

use std::ops::Range;

use mbhmpi_python::{
    Binding, Bindings, Change, Edit, Kind, Node, Pattern, Replacement, Rewriter, Site,
};

use super::form::Counterparts;
use super::lesson::{Lesson, can_be_kept};
use super::names::Names;

/// `None` if the result would not compile.
pub(super) fn edit<'e, 't>(
    lesson: &Lesson<'e>,
    site: &Site<'t>,
    counterparts: &Counterparts<'e, 't>,
    names: &Names<'e, 't>,
) -> Option<Edit> {
    let mut holes = Holes::default();
    let spell = |new: Node<'e>| {
        let parts = new.descendants().filter_map(|part| match lesson.kept.contains(&part) {
            true => {
                let (_, own) = counterparts.iter().find(|(old, _)| old.hash() == part.hash())?;
                Some((part.range(), holes.one(*own)))
            }
            false if lesson.kept.iter().any(|kept| kept.contains(part)) => None,
            false => Some((part.range(), names.renamed(part)?.to_owned())),
        });
        spliced(new, parts.collect())
    };
    let new: Vec<_> = lesson.new.iter().copied().map(spell).collect();
    let (site, text) = carrier(lesson, site, new, &mut holes)?;

    let pattern = Pattern::parse(&format!(
        "f({})",
        holes.0.iter().map(|it| &*it.0).collect::<Vec<_>>().join(", ")
    ))
    .ok()?;
    let replacement = Replacement::parse(&text, &pattern, &[]).ok()?;
    let mut bindings = Bindings::default();
    for (hole, binding) in &holes.0 {
        bindings.bind(hole.trim_start_matches('$'), binding.clone()).then_some(())?;
    }
    Rewriter::new(site.parent.tree()).edit(&Change::new(site, &replacement, &bindings)?)
}

/// The code at the site that a replacement refers to, each with its hole as it is spelled.
#[derive(Default)]
struct Holes<'t>(Vec<(String, Binding<'t>)>);

impl<'t> Holes<'t> {
    fn one(&mut self, node: Node<'t>) -> String {
        self.add("$", Binding::Node(node))
    }

    fn add(&mut self, sign: &str, binding: Binding<'t>) -> String {
        let hole = format!("{sign}kept{}", self.0.len());
        self.0.push((hole.clone(), binding));
        hole
    }

    /// A node of the site's file, with holes for all that they can stand for.
    fn spell(&mut self, node: Node<'t>) -> String {
        match node.kind() {
            Kind::Block => {
                format!(" {}", self.add("$$", Binding::Run(node, 0..node.child_ids().len())))
            }
            _ if can_be_kept(node)
                && !node.is_frozen()
                && node.parent().is_none_or(|it| it.defined_name().is_none()) =>
            {
                self.one(node)
            }
            _ => {
                let parts =
                    node.children().map(|child| (child.range(), self.spell(child))).collect();
                spliced(node, parts)
            }
        }
    }
}

/// The smallest expression or run of statements that holds the edit, and its new text. Only those
/// can be replaced, while an edit may be of an operator, a keyword argument or a clause.
fn carrier<'t>(
    lesson: &Lesson<'_>,
    site: &Site<'t>,
    mut new: Vec<String>,
    holes: &mut Holes<'t>,
) -> Option<(Site<'t>, String)> {
    let Site { parent, slots } = site;
    if parent.kind().holds_statements() {
        let mut slots = slots.clone();
        if slots.is_empty() && slots.end < parent.child_ids().len() {
            new.push(holes.one(parent.child(slots.end)));
            slots.end += 1;
        } else if slots.is_empty() {
            slots.start = slots.start.checked_sub(1)?;
            new.insert(0, holes.one(parent.child(slots.start)));
        }
        return Some((Site { parent: *parent, slots }, new.join("\n")));
    }
    if let ([text], [only], 1) = (&new[..], &lesson.new[..], slots.len())
        && can_be_kept(*only)
        && can_be_kept(site.first())
    {
        return Some((site.clone(), grouped(*only, text.clone())));
    }
    let (mut node, mut text) = (*parent, with_children(lesson, site, new, holes)?);
    while !can_be_kept(node) {
        let (child, child_text) = (node, text);
        node = node.parent()?;
        let part = |it: Node<'t>| {
            (it.range(), if it == child { child_text.clone() } else { holes.spell(it) })
        };
        text = spliced(node, node.children().map(part).collect());
    }
    Some((Site::of(node)?, grouped(node, text)))
}

/// An expression that spans lines may have owed that to brackets which are not its own.
fn grouped(node: Node<'_>, text: String) -> String {
    if node.kind().is_expression() && text.contains('\n') { format!("({text})") } else { text }
}

/// The site's parent, with `new` for the children at the site.
fn with_children<'t>(
    lesson: &Lesson<'_>,
    Site { parent, slots }: &Site<'t>,
    new: Vec<String>,
    holes: &mut Holes<'t>,
) -> Option<String> {
    let kind = parent.kind();
    let mut children: Vec<_> = parent.children().map(|child| holes.spell(child)).collect();
    let is_same_frame =
        lesson.old.nodes().map(Node::is_absent).eq(lesson.new.iter().map(|it| it.is_absent()));
    children.splice(slots.clone(), new);
    if is_same_frame {
        return Some(spliced(*parent, parent.children().map(Node::range).zip(children).collect()));
    }
    let listed = children.join(", ");
    Some(match kind {
        Kind::Tuple if children.len() == 1 => format!("({listed},)"),
        Kind::Arguments | Kind::Tuple => format!("({listed})"),
        Kind::Parameters if parent.text().starts_with('(') => format!("({listed})"),
        Kind::List => format!("[{listed}]"),
        Kind::Set | Kind::Dict => format!("{{{listed}}}"),
        Kind::WithItems => listed,
        Kind::Decorators => children.iter().map(|decorator| format!("{decorator}\n")).collect(),
        _ if kind.holds_lines() => children.join("\n"),
        // A part that comes or goes brings its own punctuation, which the fixed code shows.
        _ => {
            let frame =
                lesson.new.first()?.parent().filter(|it| it.child_ids().len() == children.len())?;
            let agrees = |(it, text): (Node<'_>, &String)| it.is_absent() == text.is_empty();
            frame.children().zip(&children).all(agrees).then_some(())?;
            spliced(frame, frame.children().map(Node::range).zip(children).collect())
        }
    })
}

/// The text of `node` with other text for some of its parts, as if it began a line of its own.
fn spliced(node: Node<'_>, parts: Vec<(Range<usize>, String)>) -> String {
    let (tree, mut text, mut done) = (node.tree(), String::new(), node.range().start);
    let indentation = tree.indentation_at(done);
    let copy = |text: &mut String, range: Range<usize>| {
        let mut at = range.start;
        for (index, line) in tree.text()[range].split('\n').enumerate() {
            let is_code = index > 0 && !tree.is_inside_string(at);
            let own = line.strip_prefix(indentation).filter(|_| is_code).unwrap_or(line);
            text.extend([if index > 0 { "\n" } else { "" }, own.trim_end_matches('\r')]);
            at += line.len() + 1;
        }
    };
    for (range, part) in parts {
        copy(&mut text, done..range.start.max(done));
        text += &part;
        done = done.max(range.end);
    }
    copy(&mut text, done..node.range().end.max(done));
    text
}
