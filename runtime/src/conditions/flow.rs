//! Tests that look beyond the match: at the code that runs before and after it, at what its variables
//! hold, and at the function that it calls.

use mbhmpi_python::{Binding, Bindings, Callee, Field, Kind, Node};

use super::Context;
use crate::program::{Class, Relation, Subject, Surrounding, Test, Trail};
use crate::vm::is_anchor;

impl<'a> Context<'_, 'a> {
    /// The outermost pieces of the code that `later` or `earlier` speaks of. `None` for any other
    /// subject.
    pub(super) fn stretch(&self, subject: &Subject) -> Option<Vec<Node<'a>>> {
        match subject {
            Subject::Surrounding(Surrounding::Later) => {
                Some(self.site.nodes().next_back().unwrap_or(self.site.parent).later())
            }
            Subject::Surrounding(Surrounding::Earlier) => Some(self.site.first().earlier()),
            _ => None,
        }
    }

    /// Whether `test` holds of the subject, or for `later` and `earlier` of one of their statements.
    #[inline]
    pub(super) fn any_of(
        &self,
        subject: &Subject,
        bindings: &mut Bindings<'a>,
        mut test: impl FnMut(Binding<'a>, &mut Bindings<'a>) -> bool,
    ) -> bool {
        match self.stretch(subject).filter(|pieces| !pieces.is_empty()) {
            None => test(self.resolve(subject, bindings), bindings),
            Some(pieces) => pieces
                .into_iter()
                .flat_map(statements)
                .any(|node| test(Binding::Node(node), bindings)),
        }
    }

    /// `has` and `matches` in a stretch of code. A variable that the pattern shares with the match
    /// counts only where it can still have the same value.
    pub(super) fn is_in_stretch(
        &self,
        pieces: &[Node<'a>],
        test: &Test,
        pattern: &str,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        let model = self.file.model();
        let shared = bindings.iter().filter(|(hole, _)| mentions(pattern, hole));
        let names = shared.flat_map(|(_, code)| code.nodes()).map(Node::unwrapped);
        let variables: Vec<_> = names
            .filter_map(|name| {
                let given = if name.is_target() { vec![name] } else { model.reaching(name) };
                Some((model.symbol(name)?.id, given)).filter(|(_, given)| !given.is_empty())
            })
            .collect();
        let keeps_values = |code: Node<'a>| {
            variables.iter().all(|(variable, given)| {
                let is_it =
                    |name: &Node<'a>| model.symbol(*name).is_some_and(|own| own.id == *variable);
                let mut reads =
                    code.descendants().filter(|node| node.is_value()).filter(is_it).peekable();
                reads.peek().is_none()
                    || given
                        .iter()
                        .any(|&binding| code.contains(binding) || binding.line() == code.line())
                    || reads.any(|read| model.reaching(read).iter().any(|own| given.contains(own)))
            })
        };
        let mut places =
            pieces.iter().flat_map(|piece| piece.descendants()).filter(|&node| match test {
                Test::Has(_) => is_anchor(node),
                _ => node.line() == node || node.line().unwrapped() == node,
            });
        places.any(|node| {
            self.searcher.pattern_matches(pattern, &mut std::iter::once(node), bindings)
                && keeps_values(node)
        })
    }

    /// The code that `holds` or `from` leads to.
    pub(super) fn traced(&self, code: &Binding<'a>, trail: Trail) -> Vec<Node<'a>> {
        let starts = code.nodes().map(|node| match node.kind() {
            Kind::Keyword => node.value(),
            _ => node.unwrapped(),
        });
        let trace = |start| match trail {
            Trail::Holds => self.file.model().values(start),
            Trail::From => self.file.model().origins(start),
        };
        starts.flat_map(trace).collect()
    }

    /// The function that `code` calls or names.
    fn callee(&self, code: Node<'a>) -> Option<Callee> {
        let function = call_in(code).map_or(code.unwrapped(), Node::callee);
        Callee::of(function, self.file.model(), self.searcher.modules())
    }

    /// `None` for a class that is not about a callee.
    pub(super) fn is_callee_in(&self, code: &Binding<'a>, class: Class) -> Option<bool> {
        let callee = || self.callee(code.nodes().next()?);
        match class {
            Class::Own => Some(callee().is_some()),
            Class::Coroutine => Some(callee().is_some_and(|callee| callee.is_coroutine())),
            _ => None,
        }
    }

    /// `None` for a relation that is not about a callee's parameter.
    pub(super) fn has_parameter(
        &self,
        code: &Binding<'a>,
        relation: Relation,
        name: &str,
    ) -> Option<bool> {
        let first = code.nodes().next();
        let holds = match relation {
            Relation::Accepts => first.and_then(|code| Some(self.callee(code)?.accepts(name))),
            Relation::Omits => first
                .and_then(call_in)
                .and_then(|call| Some(self.callee(call)?.is_omitted(name, call))),
            Relation::Fills => first.and_then(|value| {
                let keyword = value.parent().filter(|holder| holder.kind() == Kind::Keyword);
                let argument = keyword.unwrap_or(value);
                let call = argument.parent()?.holder_as(Field::Arguments)?;
                Some(self.callee(call)?.parameter_of(argument) == Some(name))
            }),
            _ => return None,
        };
        Some(holds == Some(true))
    }
}

/// A piece of code, and each statement in it that runs when it does.
fn statements(piece: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let runs = |node: Node<'_>| node.defined_name().is_none();
    let inner =
        piece.walk(runs).skip(1).filter(move |node| runs(piece) && node.kind().is_statement());
    std::iter::once(piece).chain(inner)
}

/// The call that `code` is, or whose function it is.
fn call_in(code: Node<'_>) -> Option<Node<'_>> {
    let code = code.unwrapped();
    let code = if code.kind() == Kind::Await { code.value() } else { code };
    Some(code)
        .into_iter()
        .chain(code.holder_as(Field::Callee))
        .find(|node| node.kind() == Kind::Call)
}

fn mentions(pattern: &str, hole: &str) -> bool {
    let ends_name =
        |rest: &str| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
    hole != "_"
        && pattern.split('$').skip(1).any(|rest| rest.strip_prefix(hole).is_some_and(ends_name))
}
