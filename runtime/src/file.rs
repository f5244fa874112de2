//! What is worked out about one file while rules run over it, each part when first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use mbhmpi_python::{Keyword, Nesting, Node, NodeId, Tree, locals};
use rustc_hash::FxHashMap;

use crate::conditions::{Imports, Usage};

pub(crate) struct File<'a> {
    pub(crate) tree: &'a Tree,
    nesting: OnceCell<Nesting>,
    imports: OnceCell<Imports<'a>>,
    locals: RefCell<FxHashMap<NodeId, Rc<[Node<'a>]>>>,
    usages: RefCell<FxHashMap<NodeId, Rc<Usage<'a>>>>,
}

impl<'a> File<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            nesting: OnceCell::new(),
            imports: OnceCell::new(),
            locals: RefCell::default(),
            usages: RefCell::default(),
        }
    }

    pub(crate) fn nesting(&self) -> &Nesting {
        self.nesting.get_or_init(|| Nesting::of(self.tree))
    }

    pub(crate) fn imports(&self) -> &Imports<'a> {
        self.imports.get_or_init(|| Imports::of(self.tree, self.nesting()))
    }

    /// Of the outermost function around `node`, or else of the module.
    pub(crate) fn usage(&self, node: Node<'a>) -> Rc<Usage<'a>> {
        let nesting = self.nesting();
        let nests = nesting.ancestors(nesting.around(node)).map(|nest| &nesting.nests()[nest]);
        let function = nests.filter(|nest| nest.keyword == Keyword::Def).last();
        let unit = function.map_or(self.tree.root(), |nest| self.tree.node(nest.node));
        self.usages.borrow_mut().entry(unit.id()).or_insert_with(|| Usage::of(unit).into()).clone()
    }

    pub(crate) fn locals(&self, function: Node<'a>) -> Rc<[Node<'a>]> {
        self.locals
            .borrow_mut()
            .entry(function.id())
            .or_insert_with(|| locals(function).into())
            .clone()
    }
}
