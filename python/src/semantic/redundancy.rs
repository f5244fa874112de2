//! Code that a program would do the same without. Each answer is "no" where it is not certain.

use super::logging::last_name;
use super::model::Model;
use super::symbol::Symbol;
use crate::{Field, Kind, Node};

impl Node<'_> {
    /// Whether a function that gets past this statement gives `None` with no more code run. For a
    /// `break`, that is said of its loop.
    pub fn is_tail(self) -> bool {
        let is_loop = |node: &Self| matches!(node.kind(), Kind::ForClause | Kind::WhileClause);
        let statement = match self.kind() {
            Kind::Break => self.ancestors().find(is_loop).and_then(Self::parent),
            kind => kind.is_statement().then_some(self),
        };
        statement.is_some_and(|statement| {
            statement.next_sibling().is_some_and(Self::returns_nothing)
                || statement.block_that_it_ends().is_some_and(|owner| owner.kind() == Kind::Def)
        })
    }

    /// Whether this is a function that does nothing, or only says that it is not implemented.
    pub fn is_stub(self) -> bool {
        let is_idle = |statement: Self| match statement.kind() {
            Kind::Pass => true,
            Kind::Expression => matches!(statement.value().kind(), Kind::Str | Kind::Ellipsis),
            Kind::Raise => last_name(statement.exception()) == "NotImplementedError",
            _ => false,
        };
        self.kind() == Kind::Def && self.body().children().all(is_idle)
    }

    /// The outermost function, loop or other clause whose block ends when this statement does.
    fn block_that_it_ends(self) -> Option<Self> {
        let mut statement = self;
        loop {
            let is_last = statement.next_sibling().is_none();
            let owner = statement.parent().filter(|_| is_last)?.parent()?;
            statement = match owner.kind() {
                Kind::With => owner,
                Kind::IfClause | Kind::ElseClause | Kind::ExceptClause => owner.parent()?,
                Kind::TryClause => {
                    let mut clauses = owner.parent()?.children();
                    owner
                        .parent()
                        .filter(|_| clauses.all(|clause| clause.kind() != Kind::ElseClause))?
                }
                _ => return Some(owner),
            };
        }
    }

    fn returns_nothing(self) -> bool {
        self.kind() == Kind::Return && matches!(self.value().kind(), Kind::Absent | Kind::None)
    }

    fn is_literal(self) -> bool {
        let is_plain = |part: Self| {
            part.kind().is_leaf() && part.kind() != Kind::Name
                || matches!(part.kind(), Kind::UnaryOp | Kind::Tuple | Kind::List | Kind::Dict)
        };
        self.descendants().all(is_plain)
    }
}

impl<'t> Model<'t> {
    /// Whether the program would do the same without this statement or argument: a literal stored
    /// in a variable that no path reads, an exit to where control goes anyway, or an argument that
    /// spells out its parameter's default.
    pub fn is_redundant(&self, node: Node<'t>) -> bool {
        match node.kind() {
            Kind::Assign | Kind::AnnAssign => self.is_dead_store(node),
            Kind::Return => node.returns_nothing() && node.is_tail(),
            Kind::Continue => {
                let owner = node.block_that_it_ends();
                owner.is_some_and(|owner| {
                    matches!(owner.kind(), Kind::ForClause | Kind::WhileClause)
                })
            }
            _ => {
                let keyword =
                    node.holder_as(Field::Value).filter(|holder| holder.kind() == Kind::Keyword);
                self.is_default_argument(keyword.unwrap_or(node))
            }
        }
    }

    fn is_dead_store(&self, store: Node<'t>) -> bool {
        let has_one_target = store.kind() == Kind::AnnAssign || store.children().len() == 2;
        let symbol = self.symbol(store.target()).filter(|_| self.is_local(store.target()));
        let Some(symbol) = symbol.filter(|_| has_one_target && store.value().is_literal()) else {
            return false;
        };
        let is_read_unseen = self.symbols().iter().any(|other| {
            matches!(&*other.name, "locals" | "vars" | "eval" | "exec")
                && other.reads.iter().any(|&read| symbol.owner.contains(read))
        });
        // A closure may run at any time, and a handler may start before the next store.
        let is_read_by_closure =
            symbol.reads.iter().any(|&read| self.scope_of(read).node != symbol.owner);
        let mut around = store.ancestors().take_while(|&outer| outer != symbol.owner);
        let is_guarded = around.any(|outer| matches!(outer.kind(), Kind::Try | Kind::With));
        let is_never_used = symbol.reads.is_empty() && symbol.bindings.len() == 1;
        let later = std::iter::successors(store.next_sibling(), |next| next.next_sibling());
        !is_read_unseen
            && (is_never_used || !is_read_by_closure && !is_guarded && overwrites(later, symbol))
    }

    /// Only a function of this file that is neither decorated nor a method has known defaults.
    fn is_default_argument(&self, argument: Node<'t>) -> bool {
        let call = argument.parent().and_then(|list| list.holder_as(Field::Arguments));
        let callee = call.and_then(|call| self.symbol(call.get(Field::Callee)?));
        let Some([name]) = callee.map(|symbol| &symbol.bindings[..]) else { return false };
        let function = name.parent().filter(|binder| binder.kind() == Kind::Def);
        let Some(function) =
            function.filter(|function| function.decorators().children().len() == 0)
        else {
            return false;
        };
        let mut parameters = function.parameters().children();
        let (parameter, value) = if argument.kind() == Kind::Keyword {
            let is_named = |parameter: &Node<'t>| {
                parameter
                    .get(Field::Name)
                    .is_some_and(|name| name.label() == argument.name().label())
            };
            (parameters.find(is_named), argument.value())
        } else {
            // An earlier argument would hand its place to the next, and a star shifts them all.
            let is_last = argument.next_sibling().is_none_or(|next| next.kind() == Kind::Keyword);
            let mut others = argument.parent().into_iter().flat_map(Node::children);
            let is_placed = is_last && others.all(|other| other.kind() != Kind::Starred);
            let is_plain = |parameter: &Node<'t>| {
                parameter.get(Field::Name).is_some_and(|name| name.kind() == Kind::Name)
            };
            (parameters.take_while(is_plain).nth(argument.slot()).filter(|_| is_placed), argument)
        };
        let is_constant = value.kind().is_leaf() && value.is_literal();
        is_constant
            && parameter.is_some_and(|parameter| parameter.default_value().hash() == value.hash())
    }
}

/// Whether every path through these statements assigns the symbol, or leaves the function, before
/// it reads it.
fn overwrites<'t>(statements: impl Iterator<Item = Node<'t>>, symbol: &Symbol<'t>) -> bool {
    for statement in statements {
        let is_within =
            |names: &[Node<'t>], node: Node<'t>| names.iter().any(|&name| node.contains(name));
        let is_unread_in = |node: Node<'t>| !is_within(&symbol.reads, node);
        match statement.kind() {
            Kind::Assign if symbol.bindings.contains(&statement.target()) => {
                return is_unread_in(statement);
            }
            Kind::Return | Kind::Raise => return is_unread_in(statement),
            Kind::If if statement.children().any(|clause| clause.kind() == Kind::ElseClause) => {
                let settles = |clause: Node<'t>| {
                    clause.get(Field::Test).is_none_or(is_unread_in)
                        && overwrites(clause.body().children(), symbol)
                };
                if statement.children().all(settles) {
                    return true;
                }
            }
            _ => {}
        }
        let jumps =
            statement.descendants().any(|part| matches!(part.kind(), Kind::Break | Kind::Continue));
        // `x += 1` and `del x` need the value too.
        if jumps || !is_unread_in(statement) || is_within(&symbol.bindings, statement) {
            return false;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use crate::Tree;
    use crate::semantic::Model;

    /// The redundant code in the body of a function.
    fn redundant(body: &str) -> Vec<String> {
        let body = body.replace('\n', "\n    ");
        let tree = Tree::parse(&format!("def g(a, b=1, *, c=None): ...\ndef f(p):\n    {body}\n"));
        let tree = tree.unwrap();
        let model = Model::of(&tree);
        let nodes = tree.root().descendants().filter(|&node| model.is_redundant(node));
        nodes.map(|node| node.text().to_owned()).collect()
    }

    #[test]
    fn a_store_is_dead_if_every_path_overwrites_it_unread() {
        assert_eq!(redundant("x = 0\nif p: x = g(p)\nelse: raise p\nreturn x"), ["x = 0"]);
        assert_eq!(redundant("x = 0\nreturn p"), ["x = 0"]);
        for live in [
            "x = 0\nif p: x = g(p)\nreturn x",
            "x = 0\nx = x + p\nreturn x",
            "x = 0\nx += p",
            "x = 0\nreturn locals()",
            "x = g(p)\nx = p\nreturn x",
            "h = lambda: x\nx = 0\nh()\nx = p",
            "try:\n  x = 0\n  x = g(p)\nfinally: g(x)",
            "for q in p:\n  x = 0\n  if q: break\n  x = q\nreturn x",
            "global x\nx = 0",
        ] {
            assert!(redundant(live).is_empty(), "{live}");
        }
    }

    #[test]
    fn an_exit_is_redundant_where_control_would_go_there_anyway() {
        assert_eq!(redundant("if p: return None\nelse: g(p)"), ["return None"]);
        assert_eq!(redundant("for q in p:\n  if q: continue"), ["continue"]);
        for needed in [
            "if p: return\ng(p)",
            "for q in p: return",
            "try: return\nexcept p: pass\nelse: g(p)",
            "for q in p:\n  if q: continue\n  g(q)",
        ] {
            assert!(redundant(needed).is_empty(), "{needed}");
        }
        assert_eq!(redundant("for q in p:\n  if q: continue\n  return"), Vec::<String>::new());
    }

    #[test]
    fn an_argument_is_redundant_if_it_is_the_default() {
        assert_eq!(redundant("g(p, 1, c=None)"), ["1", "c=None", "None"]);
        assert!(redundant("g(1, 2, c=0)\ng(*p, 1)\np.g(p, 1)").is_empty());
    }
}
