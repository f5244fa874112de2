//! The smallest parts in which the two sides of a rewrite differ.

use mbhmpi_python::Kind;
use mbhmpi_python::term::Term;

use super::nouns::Holder;

#[derive(Clone, Copy)]
pub(super) struct Difference<'a> {
    pub(super) holder: Holder,
    /// The name of the innermost call around them, if the pattern spells it.
    pub(super) callee: Option<&'a str>,
    pub(super) lost: &'a [Term],
    pub(super) gained: &'a [Term],
}

impl<'a> Difference<'a> {
    pub(super) fn between(mut lost: &'a [Term], mut gained: &'a [Term]) -> Self {
        let (mut holder, mut callee) = (None, None);
        loop {
            let is_same = |(a, b): &(&Term, &Term)| a == b;
            let start = lost.iter().zip(gained).take_while(is_same).count();
            (lost, gained) = (&lost[start..], &gained[start..]);
            let end = lost.iter().rev().zip(gained.iter().rev()).take_while(is_same).count();
            (lost, gained) = (&lost[..lost.len() - end], &gained[..gained.len() - end]);
            let is_inside = |a: &Term, b: &Term| {
                a.kind() == b.kind()
                    && !a.children().is_empty()
                    && !a.children().contains(b)
                    && !b.children().contains(a)
            };
            let ([outer], [other]) = (lost, gained) else {
                break Self { holder: holder.map(|kind| (kind, start)), callee, lost, gained };
            };
            if !is_inside(outer, other) {
                break Self { holder: holder.map(|kind| (kind, start)), callee, lost, gained };
            }
            if let (Some(Kind::Call), [function, _]) = (outer.kind(), outer.children()) {
                callee = Some(function.children().last().unwrap_or(function).label())
                    .filter(|name| !name.is_empty());
            }
            // A class's bases are held as a call's arguments are, and are called something else.
            let is_bases = holder == Some(Kind::Class) && outer.kind() == Some(Kind::Arguments);
            holder = if is_bases { holder } else { outer.kind() };
            (lost, gained) = (outer.children(), other.children());
        }
    }
}
