//! The tests that came after the first release.

use crate::program::{Condition, Enclosure, Extension, Landmark, LaterPool, Role};
use mbhmpi_python::{Binding, Bindings, Kind, Node, Site};

use super::{CHOICE_BUDGET, Scene};

impl<'a> Scene<'_, 'a> {
    /// The scene of other code in the same file.
    pub(crate) fn at<'o>(&'o self, site: &'o Site<'a>) -> Scene<'o, 'a> {
        Scene::new(self.file, site, self.searcher)
    }

    /// Notes that some ways to match went untried.
    pub(crate) fn give_up(&self) {
        self.choices.set(self.choices.get() + CHOICE_BUDGET + 1);
    }

    pub(super) fn extension_holds(
        &self,
        extension: Extension<'a>,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        match extension {
            Extension::Defined(name) => self.file.model().is_defined(name, self.site.first()),
            Extension::Is(subject, role) => {
                let code = self.resolve(subject, bindings);
                code.nodes().next().is_some() && code.nodes().all(|node| self.has_role(node, role))
            }
            Extension::In(subject, pool) => {
                let code = self.resolve(subject, bindings);
                self.later_pool(pool).iter().any(|name| code.is_same(name))
            }
            Extension::Enclosed(subject, enclosure) => {
                let first = self.resolve(subject, bindings).nodes().next();
                first.is_some_and(|node| is_enclosed(node, enclosure))
            }
            Extension::Inside(subject, around) => {
                let first = self.resolve(subject, bindings).nodes().next();
                first.is_some_and(|node| self.holds_around(node, around, bindings))
            }
            Extension::With(landmark, test) => {
                let (mark, nothing) = (bindings.mark(), Binding::Run(self.site.parent, 0..0));
                let code = self.landmark(landmark).map_or(nothing, Binding::Node);
                let holds = bindings.bind(landmark.hole(), code) && self.holds(test, bindings);
                bindings.undo_to(mark);
                holds
            }
            Extension::Call { arguments, body, .. } => {
                let mut own = Bindings::default();
                arguments.iter().all(|(hole, value)| own.bind(hole, self.resolve(value, bindings)))
                    && self.holds(body, &mut own)
            }
            Extension::Directive(_) => true,
        }
    }

    pub(super) fn later_pool(&self, pool: LaterPool) -> Vec<Binding<'a>> {
        let LaterPool::Globals = pool;
        let (model, place) = (self.file.model(), self.site.first());
        let is_in_sight =
            |name: &Node<'a>| model.lookup(name.label(), place).is_some_and(|it| it.is_global());
        let assigned = self.file.locals(self.file.tree.root());
        assigned.iter().copied().filter(is_in_sight).map(Binding::Node).collect()
    }

    fn has_role(&self, node: Node<'a>, role: Role) -> bool {
        match role {
            Role::Read => node.unwrapped().is_value(),
            Role::Target => node.is_assigned_or_deleted(),
            Role::Pattern => node.is_case_pattern(),
            Role::Diagnostic => self.file.model().is_diagnostic(node),
            Role::Message => self.file.model().is_message(node),
            Role::Explained => self.file.model().is_explained(node),
            Role::Redundant => self.file.model().is_redundant(node),
            Role::Tail => node.is_tail(),
            Role::Stub => node.is_stub(),
        }
    }

    /// Whether the condition holds with some code around `node` as the match.
    fn holds_around(
        &self,
        node: Node<'a>,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        // An expression is the same as the statement made of it.
        let is_around = |outer: &Node<'a>| !outer.kind().is_list() && outer.unwrapped() != node;
        let around = node.ancestors().skip(1).filter(is_around);
        around.filter_map(Site::of).any(|site| self.holds_at(&site, condition, bindings))
    }

    fn holds_at(
        &self,
        site: &Site<'a>,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        let scene = self.at(site);
        // All scenes of one match draw on one budget.
        scene.choices.set(self.choices.get());
        let holds = scene.holds(condition, bindings);
        self.choices.set(scene.choices.get());
        holds
    }

    fn landmark(&self, landmark: Landmark) -> Option<Node<'a>> {
        let first = self.site.first();
        match landmark {
            Landmark::Class => first.ancestors().skip(1).find(|node| node.kind() == Kind::Class),
            Landmark::Module => Some(first.tree().root()),
            Landmark::Callee => {
                let call = first.unwrapped().ancestors().find(|node| node.kind() == Kind::Call);
                call.map(Node::callee)
            }
        }
    }
}

fn is_enclosed(node: Node<'_>, enclosure: Enclosure) -> bool {
    let clauses: &[Kind] = match enclosure {
        Enclosure::Loop => &[Kind::ForClause, Kind::WhileClause],
        Enclosure::TryBody => &[Kind::TryClause],
        Enclosure::Handler => &[Kind::ExceptClause],
        Enclosure::Finally => &[Kind::FinallyClause],
    };
    let blocks = node.ancestors().filter(|outer| outer.kind() == Kind::Block);
    let owners = blocks.filter_map(Node::parent).map(Node::kind);
    owners.take_while(|&owner| owner != Kind::Def).any(|owner| clauses.contains(&owner))
}
