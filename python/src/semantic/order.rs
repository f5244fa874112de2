//! The code of a function that can run after, or before, a given place in it.
//!
//! Both lists leave out the other branches of an `if`, and the next pass of a loop.

use crate::{Field, Kind, Node};

impl<'t> Node<'t> {
    /// The outermost statements and clauses that can run after this node, in order.
    pub fn later(self) -> Vec<Node<'t>> {
        let (line, mut found) = (self.line(), Vec::new());
        if line != self && line.defined_name().is_none() {
            let body = line.get(Field::Body).or(line.get(Field::Cases));
            found.extend(body.into_iter().flat_map(Node::children));
            if matches!(line.kind(), Kind::IfClause | Kind::Case) {
                found.extend(line.following());
            }
        }
        // The exit that control is taking, which passes over all but a `finally`.
        let mut exit = Some(line.kind()).filter(|_| line.is_exit());
        for node in line.ancestors() {
            let is_body_done = node != line;
            match node.kind() {
                Kind::Def | Kind::Class if is_body_done => break,
                Kind::ForClause | Kind::WhileClause => {
                    if matches!(exit, None | Some(Kind::Continue)) {
                        found.extend(node.following());
                    }
                    exit = exit.filter(|exit| !matches!(exit, Kind::Break | Kind::Continue));
                }
                Kind::TryClause | Kind::ExceptClause | Kind::ElseClause => {
                    let is_tried = node.kind() == Kind::TryClause;
                    found.extend(node.following().filter(|clause| match clause.kind() {
                        Kind::ExceptClause => is_tried,
                        Kind::ElseClause => is_tried && exit.is_none(),
                        _ => true,
                    }));
                    let is_caught =
                        node.next_sibling().is_some_and(|next| next.kind() == Kind::ExceptClause);
                    exit = exit.filter(|&exit| !(exit == Kind::Raise && is_tried && is_caught));
                }
                kind if kind.is_statement() && exit.is_none() => {
                    for statement in node.following() {
                        found.push(statement);
                        if statement.always_exits() {
                            exit = Some(mildest_exit(statement));
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The outermost statements, and the parts of clause lines, that can have run before this node,
    /// the nearest first.
    pub fn earlier(self) -> Vec<Node<'t>> {
        let (line, mut found) = (self.line(), Vec::new());
        let header = |holder: Node<'t>| holder.children().filter(|part| !part.kind().holds_lines());
        for node in line.ancestors() {
            if node != line {
                if node.defined_name().is_some() {
                    break;
                } else if node.kind().is_clause() || matches!(node.kind(), Kind::With | Kind::Match)
                {
                    found.extend(header(node).filter(|part| !part.is_absent()));
                }
            }
            for previous in
                std::iter::successors(node.previous_sibling(), |node| node.previous_sibling())
            {
                match (previous.kind(), node.kind()) {
                    (Kind::IfClause, _) => found.push(previous.test()),
                    (Kind::TryClause | Kind::ForClause | Kind::WhileClause, _)
                    | (_, Kind::FinallyClause) => found.push(previous),
                    (kind, _) if kind.is_statement() => found.push(previous),
                    _ => {}
                }
            }
        }
        found
    }

    fn following(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
    }
}

/// Of the exits in a statement, the one after which most code can still run.
fn mildest_exit(statement: Node<'_>) -> Kind {
    let has = |kind: &Kind| statement.descendants().any(|node| node.kind() == *kind);
    [Kind::Continue, Kind::Break, Kind::Raise].into_iter().find(has).unwrap_or(Kind::Return)
}
