//! Says which of a function's variables a replacement means, without spelling it.
//!
//! It is told by what the function does with it elsewhere: the one that is assigned from
//! `accept(…)`, or the one whose `.closed` is read.

use std::cell::LazyCell;

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Field, Kind, Node};
use mbhmpi_runtime::program::Pool;

use super::builder::{Builder, Level, Reused};
use super::rewrite::{Usage, Variable};
use super::shape::wrong_name;

/// How many uses of variables are compared, so that a long function stays quick.
const MAX_USES: usize = 200;
/// A replacement that needs more variables is no general mistake, and has too many mutants.
const MAX_WANTED: usize = 3;

impl<'t> Builder<'_, 't> {
    /// `None` if some variable that a replacement needs cannot be told from the others.
    pub(super) fn variables(&self) -> Option<Vec<Variable>> {
        if self.wanted.is_empty() || self.level < Level::Names {
            let pool = wrong_name(self.edits[0], self.words).unwrap_or(Pool::Locals);
            let any = |&(_, hole): &(_, usize)| Variable { hole, pool, usage: Usage::Any };
            return Some(self.wanted.iter().map(any).collect());
        }
        let (names, words) = (self.words.own, self.words);
        let function =
            self.edits[0].parent.function().filter(|_| self.wanted.len() <= MAX_WANTED)?;
        let is_use = |name: &Node<'t>| words.is_variable(*name) && !name.is_frozen();
        let uses = LazyCell::new(|| {
            let uses = function.body().descendants().filter(is_use).take(MAX_USES);
            uses.filter_map(|name| Some((name.label(), self.use_of(name)?))).collect::<Vec<_>>()
        });
        let most_telling_use = |label: &str| {
            let rivals = |own: &Term| {
                uses.iter().filter(|(other, term)| *other != label && covers(own, term)).count()
            };
            let is_vague =
                |own: &Term| !term::parts(std::slice::from_ref(own)).any(Term::is_telling);
            let own = uses.iter().filter(|(other, _)| *other == label).map(|(_, term)| term);
            let best = own.min_by_key(|&own| (rivals(own), is_vague(own), size(own)));
            best.cloned().map_or(Usage::Unread, Usage::Like)
        };
        let describe = |&(name, hole): &(Node<'t>, usize)| {
            let label = name.label();
            let symbol = names
                .model
                .lookup(label, function.body())
                .filter(|symbol| symbol.owner == function)?;
            let mut usages = words.usages.borrow_mut();
            let usage =
                usages.entry((function.id(), label)).or_insert_with(|| most_telling_use(label));
            let pool = if symbol.parameter().is_some() { Pool::Parameters } else { Pool::Locals };
            Some(Variable { hole, pool, usage: usage.clone() })
        };
        self.wanted.iter().map(describe).collect()
    }

    /// The code around one use of a variable, in which the variable is hole 0.
    fn use_of(&self, name: Node<'t>) -> Option<Term> {
        let can_stand = |holder: &Node<'t>| {
            let kind = holder.kind();
            holder.is_value()
                && kind.is_expression()
                && !holder.is(Field::Callee)
                && kind != Kind::Tuple
                || kind.is_statement()
                || kind.is_clause()
        };
        let holder = name.ancestors().skip(1).find(can_stand)?;
        let mut builder = Builder::new(self.words, Level::Names);
        builder.hole(name);
        builder.reused.push(Reused { nodes: vec![name], is_run: false });
        let mut term = builder.spell(holder, 1)?;
        if let Term::Node { children, .. } = &mut term
            && holder.get(Field::Body).is_some_and(|body| body.kind() == Kind::Block)
        {
            *children.last_mut()? = Term::absent();
        }
        let is_sayable = |part: &Term| {
            !matches!(
                part.kind(),
                Some(Kind::Text | Kind::Def | Kind::Class | Kind::Case | Kind::Match)
            )
        };
        let is_sayable = term::parts(std::slice::from_ref(&term)).all(is_sayable);
        is_sayable.then_some(term)
    }
}

/// Whether the first use would match wherever the second does, for the same variable.
fn covers(general: &Term, special: &Term) -> bool {
    match (general, special) {
        (Term::Hole(0), _) => general == special,
        (Term::Node { kind, label, children }, Term::Node { kind: k, label: l, children: c }) => {
            let has_run = children.iter().any(|child| matches!(child, Term::Run(_)));
            let own = children.iter().filter(|child| !matches!(child, Term::Run(_)));
            (kind, label) == (k, l)
                && match has_run {
                    true => own.into_iter().all(|own| c.iter().any(|other| covers(own, other))),
                    false => {
                        children.len() == c.len()
                            && own.zip(c).all(|(own, other)| covers(own, other))
                    }
                }
        }
        (Term::Node { .. }, _) => false,
        _ => true,
    }
}

fn size(term: &Term) -> usize {
    term::parts(std::slice::from_ref(term)).count()
}
