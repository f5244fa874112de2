//! The part of a file in which to plant.

use std::ops::{Range, RangeInclusive};

use mbhmpi_python::{Kind, Node, Source, Tree};
use serde::{Deserialize, Serialize};

use crate::hotspots::qualified_name;
use crate::text::{self, LineMap};

/// Some lines of a file, counted from 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lines(pub Vec<RangeInclusive<usize>>);

impl Lines {
    pub(super) fn hold(&self, line: usize) -> bool {
        self.0.iter().any(|lines| lines.contains(&line))
    }

    /// Where these lines of `old` are in `new`.
    pub(crate) fn moved(&self, old: &Source, new: &Source) -> Self {
        let map = LineMap::between(old.text(), new.text());
        let images = self.0.iter().cloned().flatten().map(|line| map.images(line));
        Self::of_runs(images)
    }

    /// The same, and with the lines that only `new` has.
    pub(crate) fn with_edits(&self, old: &Source, new: &Source) -> Self {
        let added = Self::of_runs(LineMap::between(old.text(), new.text()).added());
        Self([self.moved(old, new).0, added.0].concat())
    }

    fn of_runs(runs: impl Iterator<Item = Range<usize>>) -> Self {
        let runs: Vec<_> = runs.filter(|run| !run.is_empty()).collect();
        let joined = runs.chunk_by(|a, b| (a.start..=a.end).contains(&b.start));
        Self(joined.map(|runs| runs[0].start..=runs[runs.len() - 1].end - 1).collect())
    }
}

/// A focus names code and not lines, so it still holds after the file is edited.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Focus {
    WholeFile,
    /// Functions or classes by qualified name, and statements outside functions by their text.
    Only {
        definitions: Vec<String>,
        statements: Vec<String>,
    },
}

impl Focus {
    /// The definitions called `name`, in full or else at their end. `None` if there is none.
    pub fn named(tree: &Tree, name: &str) -> Option<Self> {
        let name = name.replace("::", ".");
        let mut definitions: Vec<_> = definitions(tree).map(qualified_name).collect();
        let (is_exact, ending) = (definitions.contains(&name), format!(".{name}"));
        definitions
            .retain(|other| if is_exact { *other == name } else { other.ends_with(&ending) });
        (!definitions.is_empty()).then_some(Self::Only { definitions, statements: Vec::new() })
    }

    /// The functions, and the simple statements outside them, that hold any of these lines.
    pub(crate) fn touching(tree: &Tree, lines: &[RangeInclusive<usize>]) -> Self {
        let is_touched = |node: &Node| {
            let [first, last] =
                [node.range().start, node.range().end].map(|at| tree.position(at).line);
            lines.iter().any(|lines| *lines.start() <= last && first <= *lines.end())
        };
        let (functions, statements): (Vec<_>, Vec<_>) =
            pieces(tree).filter(is_touched).partition(|piece| piece.kind() == Kind::Def);
        Self::Only {
            definitions: functions.into_iter().map(qualified_name).collect(),
            statements: statements
                .into_iter()
                .map(|statement| statement.text().to_owned())
                .collect(),
        }
    }

    /// This focus, and the code that was edited between two versions of the file.
    pub(crate) fn with_edits(&self, old: &Source, new: &Source) -> Self {
        let edited = Self::touching(new.tree(), &Lines(Vec::new()).with_edits(old, new).0);
        let mut focus = self.clone();
        if let (
            Self::Only { definitions, statements },
            Self::Only { definitions: more, statements: others },
        ) = (&mut focus, edited)
        {
            for (known, added) in [(definitions, more), (statements, others)] {
                let added: Vec<_> =
                    added.into_iter().filter(|name| !known.contains(name)).collect();
                known.extend(added);
            }
        }
        focus
    }

    pub(super) fn ranges(&self, tree: &Tree) -> Vec<Range<usize>> {
        match self {
            Self::WholeFile => std::iter::once(0..tree.text().len()).collect(),
            Self::Only { .. } => self.nodes(tree).into_iter().map(Node::range).collect(),
        }
    }

    /// What there is to read, with its lines in an edited `copy`. There is none for a whole file.
    pub(crate) fn passages(&self, clean: &Source, copy: &Source) -> Vec<Passage> {
        let (tree, map) = (clean.tree(), LineMap::between(clean.text(), copy.text()));
        let [clean_end, copy_end] = [clean, copy].map(|file| text::lines(file.text()).count());
        let mut passages = Vec::<Passage>::new();
        for node in self.nodes(tree) {
            let [first, last] =
                [node.range().start, node.range().end].map(|at| tree.position(at).line);
            // Lines that were added at the end of the code belong to it.
            let end = if last < clean_end { map.nearest(last + 1) } else { copy_end + 1 };
            let (first, last) = (map.nearest(first), end.max(map.images(last).end) - 1);
            let (name, last) = (node.defined_name().map(|_| qualified_name(node)), last.max(first));
            match passages.last_mut() {
                Some(earlier) if earlier.name == name && first <= earlier.lines.end() + 1 => {
                    earlier.lines = *earlier.lines.start()..=last;
                }
                _ => passages.push(Passage { name, lines: first..=last }),
            }
        }
        passages
    }

    /// The definitions and statements in order of position.
    fn nodes<'t>(&self, tree: &'t Tree) -> Vec<Node<'t>> {
        let Self::Only { definitions: names, statements } = self else { return Vec::new() };
        let named = definitions(tree).filter(|&node| names.contains(&qualified_name(node)));
        let quoted = pieces(tree).filter(|node| statements.iter().any(|text| text == node.text()));
        let mut nodes: Vec<_> = named.chain(quoted).collect();
        nodes.sort_by_key(|node| node.range().start);
        nodes
    }
}

/// A definition that is under inspection, or neighbouring statements outside functions.
pub struct Passage {
    pub name: Option<String>,
    pub lines: RangeInclusive<usize>,
}

fn definitions(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.root().descendants().filter(|node| node.defined_name().is_some())
}

fn pieces(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let is_piece = |node: Node| {
        node.kind() == Kind::Def || node.kind().is_statement() && !node.kind().is_compound()
    };
    tree.root().walk(move |node| !is_piece(node)).filter(move |&node| is_piece(node))
}
