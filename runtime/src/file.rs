//! What is worked out about one file while rules run over it, each part when first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use mbhmpi_python::{Keyword, Model, Nesting, Node, NodeId, Tree};
use rustc_hash::FxHashMap;

use crate::comments::Comments;
use crate::occurrences::Occurrences;

pub(crate) struct FileAnalysis<'a> {
    pub(crate) tree: &'a Tree,
    nesting: OnceCell<Nesting>,
    model: OnceCell<Model<'a>>,
    comments: OnceCell<Comments<'a>>,
    locals: RefCell<FxHashMap<NodeId, Rc<[Node<'a>]>>>,
    occurrences: RefCell<FxHashMap<NodeId, Rc<Occurrences<'a>>>>,
}

impl<'a> FileAnalysis<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            nesting: OnceCell::new(),
            model: OnceCell::new(),
            comments: OnceCell::new(),
            locals: RefCell::default(),
            occurrences: RefCell::default(),
        }
    }

    pub(crate) fn nesting(&self) -> &Nesting {
        self.nesting.get_or_init(|| Nesting::of(self.tree))
    }

    pub(crate) fn model(&self) -> &Model<'a> {
        self.model.get_or_init(|| Model::of(self.tree))
    }

    pub(crate) fn comments(&self) -> &Comments<'a> {
        self.comments.get_or_init(|| Comments::of(self.tree))
    }

    /// The occurrences in the outermost function around `node`, or else in the module.
    pub(crate) fn occurrences(&self, node: Node<'a>) -> Rc<Occurrences<'a>> {
        let nesting = self.nesting();
        let nests = nesting.ancestors(nesting.around(node)).map(|nest| &nesting.nests()[nest]);
        let function = nests.filter(|nest| nest.keyword == Keyword::Def).last();
        let unit = function.map_or(self.tree.root(), |nest| self.tree.node(nest.node));
        let mut known = self.occurrences.borrow_mut();
        known.entry(unit.id()).or_insert_with(|| Occurrences::of(unit).into()).clone()
    }

    pub(crate) fn locals(&self, function: Node<'a>) -> Rc<[Node<'a>]> {
        let mut known = self.locals.borrow_mut();
        known.entry(function.id()).or_insert_with(|| self.model().locals(function).into()).clone()
    }
}
