//! Which of a variable's bindings can have given it the value that it has at some place.
//!
//! The search goes backwards through the statements, and stops on each path at a binding that
//! overwrites the earlier ones. Where the order is not known, as for a global that a function reads,
//! every binding counts.

use super::{BindingKind, Model};
use crate::{Kind, Node};

impl<'t> Model<'t> {
    /// The bindings whose value the variable `name` can have where it stands, in source order.
    pub fn reaching(&self, name: Node<'t>) -> Vec<Node<'t>> {
        let Some(symbol) = self.symbol(name) else { return Vec::new() };
        let home = Some(symbol.owner).filter(|owner| owner.kind() == Kind::Def);
        if name.function() != home || home.is_none() && !symbol.is_global() {
            return symbol.bindings.clone();
        }
        let mut search = Search { bindings: &symbol.bindings, found: Vec::new() };
        let is_overwritten = search.upwards(name, symbol.owner);
        // An inner function may assign it at any time.
        let mut found = search.found;
        found.extend(symbol.bindings.iter().filter(|&&binding| match BindingKind::of(binding) {
            BindingKind::Parameter => !is_overwritten,
            _ => binding.function() != home,
        }));
        found.sort_by_key(|binding| binding.id());
        found.dedup();
        found
    }
}

/// Each method adds the bindings that reach the end of some code, and tells whether those are all:
/// whether no path comes through that code without passing one.
struct Search<'m, 't> {
    bindings: &'m [Node<'t>],
    found: Vec<Node<'t>>,
}

impl<'m, 't> Search<'m, 't> {
    fn within(&self, code: Node<'t>) -> &'m [Node<'t>] {
        let rest = &self.bindings[self.bindings.partition_point(|name| name.id() < code.id())..];
        &rest[..rest.partition_point(|&name| code.contains(name))]
    }

    /// For code that may be left at any point.
    fn anywhere(&mut self, code: Node<'t>) {
        self.found.extend(self.within(code));
    }

    /// A simple statement, or a line without its body.
    fn line(&mut self, line: Node<'t>) -> bool {
        let count = self.found.len();
        let gives_value = |name: Node<'t>| BindingKind::of(name) != BindingKind::Annotation;
        let own =
            self.within(line).iter().filter(|&&name| name.line() == line && gives_value(name));
        self.found.extend(own);
        self.found.len() > count
    }

    fn upwards(&mut self, place: Node<'t>, owner: Node<'t>) -> bool {
        let line = place.line();
        let walrus = self.within(line).iter().rfind(|name| {
            let assignment = name.parent().filter(|holder| holder.kind() == Kind::Walrus);
            name.id() < place.id() && assignment.is_some_and(|own| !own.contains(place))
        });
        if let Some(&name) = walrus {
            self.found.push(name);
            return true;
        }
        let mut around = line.ancestors().take_while(|&node| node != owner);
        around.any(|node| {
            let is_in_body = node != line;
            let has_header = node.kind().is_clause() || node.kind() == Kind::With;
            if is_in_body && has_header && self.line(node) {
                return true;
            }
            if node.kind() == Kind::WhileClause || is_in_body && node.kind() == Kind::ForClause {
                self.passes(node);
            }
            match node.parent() {
                Some(list) if list.kind().holds_statements() => self.before(list, Some(node)),
                _ => node.kind().is_clause() && self.earlier_clauses(node),
            }
        })
    }

    fn earlier_clauses(&mut self, clause: Node<'t>) -> bool {
        let mut earlier =
            std::iter::successors(clause.previous_sibling(), |other| other.previous_sibling());
        earlier.any(|other| match (other.kind(), clause.kind()) {
            (Kind::IfClause, _) => self.line(other),
            (Kind::TryClause, Kind::ElseClause) => self.body(other),
            (Kind::ForClause | Kind::WhileClause, _) => self.passes(other) & self.line(other),
            (Kind::TryClause, _) | (_, Kind::FinallyClause) => {
                self.anywhere(other);
                false
            }
            _ => false,
        })
    }

    /// The statements of `list` before `end`, or all of them.
    fn before(&mut self, list: Node<'t>, end: Option<Node<'t>>) -> bool {
        let mut left = self.within(list);
        let mut end = end;
        loop {
            left = &left[..left.partition_point(|name| end.is_none_or(|end| name.id() < end.id()))];
            let Some(name) = left.last() else { return false };
            end = name.ancestors().find(|node| node.parent() == Some(list));
            if end.is_some_and(|statement| self.statement(statement)) {
                return true;
            }
        }
    }

    fn body(&mut self, holder: Node<'t>) -> bool {
        let last = holder.body().children().next_back();
        last.is_some_and(Node::always_exits) || self.before(holder.body(), None)
    }

    /// A loop's body, which may run any number of times.
    fn passes(&mut self, clause: Node<'t>) -> bool {
        let jumps = |node: Node<'t>| matches!(node.kind(), Kind::Break | Kind::Continue);
        if self.within(clause.body()).is_empty() {
            return false;
        }
        match clause.descendants().any(jumps) {
            true => self.anywhere(clause.body()),
            false => _ = self.body(clause),
        }
        false
    }

    fn statement(&mut self, statement: Node<'t>) -> bool {
        let clauses = statement.children();
        match statement.kind() {
            Kind::If => {
                let has_else = clauses.clone().any(|clause| clause.kind() == Kind::ElseClause);
                let first = statement.first_clause();
                clauses.clone().fold(has_else, |all, clause| self.body(clause) & all) || {
                    clauses.skip(1).for_each(|clause| _ = self.line(clause));
                    self.line(first)
                }
            }
            Kind::For | Kind::While => {
                clauses.skip(1).for_each(|otherwise| _ = self.body(otherwise));
                self.line(statement.first_clause());
                self.passes(statement.first_clause())
            }
            Kind::Match => {
                statement
                    .cases()
                    .children()
                    .for_each(|case| _ = self.body(case) || self.line(case));
                self.line(statement)
            }
            Kind::Try => self.attempt(statement),
            Kind::With => self.body(statement) || self.line(statement),
            _ => self.line(statement),
        }
    }

    fn attempt(&mut self, statement: Node<'t>) -> bool {
        let of_kind = |kind| statement.children().filter(move |clause| clause.kind() == kind);
        if of_kind(Kind::FinallyClause).any(|clause| self.body(clause)) {
            return true;
        }
        let tried = statement.first_clause();
        let succeeds =
            of_kind(Kind::ElseClause).any(|clause| self.body(clause)) || self.body(tried);
        let fails = of_kind(Kind::ExceptClause).fold(true, |all, clause| self.body(clause) & all);
        if !fails {
            self.anywhere(tried);
        }
        succeeds && fails
    }
}
