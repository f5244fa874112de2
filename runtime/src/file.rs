//! What is worked out about one file while rules run over it, each part when first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use mbhmpi_python::{Nesting, Node, NodeId, Tree, locals};
use rustc_hash::FxHashMap;

use crate::conditions::Imports;

pub(crate) struct File<'a> {
    pub(crate) tree: &'a Tree,
    nesting: OnceCell<Nesting>,
    imports: OnceCell<Imports<'a>>,
    locals: RefCell<FxHashMap<NodeId, Rc<[Node<'a>]>>>,
}

impl<'a> File<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            nesting: OnceCell::new(),
            imports: OnceCell::new(),
            locals: RefCell::default(),
        }
    }

    pub(crate) fn nesting(&self) -> &Nesting {
        self.nesting.get_or_init(|| Nesting::of(self.tree))
    }

    pub(crate) fn imports(&self) -> &Imports<'a> {
        self.imports.get_or_init(|| Imports::of(self.tree, self.nesting()))
    }

    pub(crate) fn locals(&self, function: Node<'a>) -> Rc<[Node<'a>]> {
        self.locals
            .borrow_mut()
            .entry(function.id())
            .or_insert_with(|| locals(function).into())
            .clone()
    }
}
