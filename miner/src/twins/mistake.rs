//! One mistake of a fix, read forwards.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Field, Kind, Model, Node, Site};
use mbhmpi_runtime::scan::{Flaw, flaws_between};

use super::example::Versions;
use super::likeness::{header, neighbours};
use crate::diff::{self, Edit, by_unit};
use crate::generalise::{Generalised, Level, Rewrite, Vocabulary, generalise, group_edits};
use crate::names::Names;
use crate::writing::{Import, Spelling, unreached};

pub(super) struct Mistake<'e> {
    pub(super) versions: &'e Versions,
    /// The buggy code of its first edit, or the gap where code was lacking.
    pub(super) old: Site<'e>,
    /// What the fix put there, and at its other places.
    pub(super) new: Vec<Node<'e>>,
    pub(super) rewrite: Rewrite,
    /// The variable of the fixed code that each of the rewrite's variables stands for.
    pub(super) variables: Vec<Node<'e>>,
    /// The hashes of the leaves that the fix brought, other than variables.
    pub(super) added: Vec<u64>,
    /// How another file gets the names that the new code reads: those that the fixed file imports, and
    /// those that it defines.
    pub(super) imports: [Vec<Import>; 2],
    /// The flaws that the fix itself has, and that are therefore meant.
    pub(super) meant: Vec<Flaw>,
}

impl<'e> Mistake<'e> {
    /// Also gives how many other mistakes the file had, which make no rule.
    pub(super) fn all_of(versions: &'e Versions) -> (Vec<Self>, usize) {
        let Versions { buggy, fixed, .. } = versions;
        let models = [buggy, fixed].map(|source| Model::of(source.tree()));
        // The miner reads a fix backwards, so an edit's two sides change places here.
        let edits = diff::edits(buggy.tree().root(), fixed.tree().root());
        // An import that is changed is an edit too, which the others may only follow from.
        let all = diff::edits_with_imports(buggy.tree().root(), fixed.tree().root());
        let loses_import = |edit: &Edit<'_>| {
            let names = |roots: &[Node<'_>]| {
                let aliases = roots
                    .iter()
                    .flat_map(|root| root.descendants())
                    .filter(|node| node.kind() == Kind::Alias);
                aliases.map(Node::hash).collect::<Vec<_>>()
            };
            !edit.buggy.is_empty()
                && names(&edit.fixed()).iter().any(|old| !names(&edit.buggy).contains(old))
        };
        let (mut mistakes, mut others) =
            (Vec::new(), all.iter().filter(|edit| loses_import(edit)).count());
        for edits in by_unit(&edits) {
            let unit = edits[0].unit;
            let (own, other) =
                (Names::of(&models[0], unit.fixed), Names::of(&models[1], unit.buggy));
            let words = Vocabulary::new(&own, &other);
            for group in group_edits(&edits, &words) {
                let is_definition =
                    |edit: &&Edit<'e>| edit.nodes().all(|node| node.defined_name().is_some());
                match Self::of(versions, &group, &words) {
                    Some(mistake) => mistakes.push(mistake),
                    None => others += usize::from(!group.iter().all(is_definition)),
                }
            }
        }
        (mistakes, others)
    }

    fn of(versions: &'e Versions, edits: &[&Edit<'e>], words: &Vocabulary<'_, 'e>) -> Option<Self> {
        let Generalised { rewrite, anchor, bindings, .. } =
            generalise(edits, words, Level::Removed).filter(|found| found.is_complete)?;
        let first = edits
            .iter()
            .min_by_key(|edit| edit.site().id().index().abs_diff(anchor.id().index()))?;
        let new: Vec<_> = edits.iter().flat_map(|edit| edit.buggy.clone()).collect();
        let old: Vec<_> = edits
            .iter()
            .flat_map(|edit| edit.fixed())
            .flat_map(Node::descendants)
            .map(Node::hash)
            .collect();
        let leaves =
            new.iter().flat_map(|root| root.descendants()).filter(|node| node.kind().is_leaf());
        let added: Vec<_> = leaves
            .filter(|&leaf| {
                !leaf.is_absent() && !words.is_variable(leaf) && !old.contains(&leaf.hash())
            })
            .collect();

        let (model, unmatched) = (words.other.model, unreached(&rewrite));
        let (mut imports, mut meant) =
            ([Vec::new(), Vec::new()], flaws_between(words.own.unit, words.other.unit));
        for &name in added
            .iter()
            .filter(|name| name.is_value() && unmatched.iter().any(|own| own == name.label()))
        {
            let is_own = words.import_of(name).is_none();
            let meaning = model
                .qualified_names(name)
                .into_iter()
                .next()
                .filter(|full| !full.starts_with('.'));
            match model.is_defined(name.label(), name) {
                true => imports[usize::from(is_own)].extend(
                    meaning
                        .filter(|full| !is_own || full.contains('.'))
                        .map(|meaning| Import { name: name.label().into(), meaning }),
                ),
                // A commit may use a name that it forgot to define, and a twin's fix then does no worse.
                false => meant.push(Flaw::Undefined),
            }
        }
        imports.iter_mut().for_each(|list| {
            list.sort();
            list.dedup();
        });
        Some(Self {
            versions,
            old: Site { parent: first.parent, slots: first.slots.clone() },
            new,
            variables: rewrite
                .variables
                .iter()
                .map(|variable| bindings[variable.hole][0])
                .collect(),
            rewrite,
            added: added.into_iter().map(Node::hash).collect(),
            imports,
            meant,
        })
    }

    /// The rule, with `names` for its variables as the inside of an operator. It spells what is `reached` as
    /// the file does, and adds the imports that are `lacking`.
    pub(super) fn rule(
        &self,
        places: usize,
        names: &[&str],
        reached: &[Import],
        lacking: &[Import],
    ) -> Option<(&'static str, String)> {
        let name = |hole: &Term| {
            let index = self.rewrite.variables.iter().position(|own| *hole == Term::Hole(own.hole));
            vec![index.map_or(hole.clone(), |index| Term::leaf(Kind::Name, names[index]))]
        };
        let mut rewrite = self.rewrite.mapped(|side| term::filled(side, &name));
        rewrite.variables.clear();
        rewrite.places.truncate(places);
        let text = Spelling::resolving(&rewrite, reached).needing(lacking).unchecked().text()?;
        Some(("any", format!("fix {text}")))
    }

    /// Whether the fix only added statements or clauses here, or only deleted some.
    pub(super) fn is_gap(&self) -> bool {
        self.old.parent.kind().holds_lines() && (self.old.slots.is_empty() || self.new.is_empty())
    }

    /// Whether the edit only puts code around the old, which it keeps.
    fn is_wrapping(&self) -> bool {
        let is_kept = |old: Node<'_>| {
            let mut new = self.new.iter().flat_map(|root| root.descendants());
            new.any(|node| node.hash() == old.unwrapped().hash())
        };
        !self.old.slots.is_empty() && self.old.nodes().all(is_kept)
    }

    /// Whether a site has a step like the one that the fix put statements around or beside. Any
    /// statement would do for the rule, and shared variables alone make many look alike.
    pub(super) fn has_step(&self, site: &Site<'_>) -> bool {
        let steps = |site: &Site<'_>| match site.slots.is_empty() {
            true => neighbours(site).into_iter().flatten().map(step).collect::<Vec<_>>(),
            false => site.nodes().map(step).collect(),
        };
        let only_adds = self.old.slots.is_empty() || self.is_wrapping();
        if !only_adds || !self.old.parent.kind().holds_statements() {
            return true;
        }
        let old = steps(&self.old);
        steps(site).iter().any(|own| old.contains(own)) || self.guards_receiver_at(site)
    }

    /// Whether the fix put a test of an object around a call of its method, and the site calls another.
    fn guards_receiver_at(&self, site: &Site<'_>) -> bool {
        let receiver = |site: &Site<'_>| {
            let callee = site.nodes().flat_map(header).find_map(|node| node.get(Field::Callee))?;
            callee.get(Field::Receiver).filter(|one| one.label() != "self").map(Node::hash)
        };
        let guards = self.new.iter().filter(|new| new.kind() == Kind::If);
        let mut tested = guards.flat_map(|guard| guard.first_clause().test().descendants());
        receiver(site).is_some_and(|own| {
            receiver(&self.old) == Some(own) && tested.any(|node| node.hash() == own)
        })
    }

    /// Whether a site of the rule plays the part that the buggy code did.
    pub(super) fn has_role(&self, site: &Site<'_>) -> bool {
        let (old, own) = (self.old.first(), site.first());
        let is_spread =
            |list: Node<'_>| list.children().any(|item| item.kind() == Kind::DoubleStarred);
        let is_text = |node: Node<'_>| !self.old.slots.is_empty() && node.kind() == Kind::Str;
        let is_in_function = |site: &Site<'_>| site.parent.function().is_some();
        match self.old.parent.kind() {
            _ if is_in_function(site) != is_in_function(&self.old)
                && self.old.parent.kind().holds_lines() =>
            {
                false
            }
            // The rule takes any message for the old one, but new words suit only that.
            _ if matches!(self.new[..], [new] if is_text(new) && is_text(old)) => {
                own.hash() == old.hash()
            }
            // The call may pass the lacking keyword in a way that the buggy one did not, or pass
            // nothing for it to apply to.
            Kind::Arguments if self.old.slots.is_empty() => {
                let is_empty = |list: Node<'_>| list.child_ids().is_empty();
                (!is_spread(site.parent) || is_spread(self.old.parent))
                    && (!is_empty(site.parent) || is_empty(self.old.parent))
            }
            // A default suits only the same parameter, or the same method of another class.
            Kind::Parameter => {
                let name = |node: Node<'_>| node.get(Field::Name).map(Node::hash);
                name(site.parent) == name(self.old.parent)
                    || name(site.parent.line()) == name(self.old.parent.line())
            }
            // What was put around a value suits only its kind, and a condition's only a condition.
            _ if self.is_wrapping() => {
                let sort = |node: Node<'_>| match node.kind() {
                    Kind::Name | Kind::Attribute | Kind::Subscript => None,
                    kind if kind.is_statement() && !kind.is_compound() => Some(Kind::Expression),
                    kind => Some(kind),
                };
                let role = |node: Node<'_>| {
                    let is_asserted = node.line().kind() == Kind::Assert;
                    (sort(node), is_condition(node), is_asserted, node.is(Field::Callee))
                };
                role(old) == role(own)
            }
            _ => true,
        }
    }
}

/// The kind of a line, and the name that it calls first.
fn step(line: Node<'_>) -> (Kind, Option<u64>) {
    let callee = header(line).find_map(|node| node.get(Field::Callee));
    (line.kind(), callee.map(|callee| callee.get(Field::Name).unwrap_or(callee).hash()))
}

/// Whether only the truth of the value is used.
fn is_condition(node: Node<'_>) -> bool {
    let is_logical = |outer: &Node<'_>| outer.kind() == Kind::BoolOp;
    let whole = node.ancestors().skip(1).take_while(is_logical).last().unwrap_or(node);
    node.is_value() && whole.is(Field::Test)
}
