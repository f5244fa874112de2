//! What a piece of code defines and what it uses, by the semantic model.
//!
//! Types are not known, so `x.size` may be the `size` of any class, and only `self.size` is known
//! to be of its own class or a related one. Code that stores or changes a value defines it too.

use mbhmpi_python::{Field, Kind, Model, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::equivalence::CHANGING_METHODS;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'t> {
    /// A variable of the module with this index.
    Global(usize, &'t str),
    /// A member of the family of classes that this class stands for.
    Member(&'t str, &'t str),
    /// A member of some class.
    AnyMember(&'t str),
    /// An attribute that is stored on an object of unknown class.
    Stored(&'t str),
    /// The bases and decorators of a family, on which each of its members depends.
    Header(&'t str),
    /// The special methods and the fields of the classes of this name, which making one may use.
    Instance(&'t str),
    /// The special methods of a family, which any use of `self` may call.
    Protocol(&'t str),
}

#[derive(Default)]
pub(super) struct Names<'t> {
    pub(super) defined: FxHashSet<Name<'t>>,
    pub(super) used: FxHashSet<Name<'t>>,
}

/// Classes that inherit from one another, whose methods can all reach the same members.
#[derive(Default)]
pub(super) struct Families<'t>(FxHashMap<&'t str, &'t str>);

impl<'t> Families<'t> {
    pub(super) fn of(modules: impl Iterator<Item = Node<'t>>) -> Self {
        let classes: Vec<_> =
            modules.flat_map(Node::descendants).filter(|node| node.kind() == Kind::Class).collect();
        let known: FxHashSet<_> = classes.iter().map(|class| class.name().label()).collect();
        let mut families = Self::default();
        for class in classes {
            let bases = class.arguments().descendants().map(Node::label);
            for base in bases.filter(|base| known.contains(base)) {
                let [own, other] = [class.name().label(), base].map(|name| families.head(name));
                families.0.extend((own != other).then_some((own, other)));
            }
        }
        families
    }

    fn head(&self, class: &'t str) -> &'t str {
        std::iter::successors(Some(class), |class| self.0.get(class).copied())
            .last()
            .unwrap_or(class)
    }
}

/// Reads the pieces of one version of one file.
pub(super) struct Reader<'a, 't> {
    pub(super) model: &'a Model<'t>,
    pub(super) families: &'a Families<'t>,
    pub(super) file: usize,
    pub(super) file_count: usize,
}

impl<'t> Reader<'_, 't> {
    pub(super) fn read(&self, nodes: impl Iterator<Item = Node<'t>>, names: &mut Names<'t>) {
        for node in nodes {
            match node.kind() {
                // An annotation does not run, and a name that it loses is caught as undefined.
                _ if node.is_frozen() => {}
                Kind::Name => self.variable(node, names),
                Kind::Attribute => self.attribute(node, names),
                Kind::Alias => names.used.extend(self.in_other_files(node.name().label())),
                Kind::Class => {
                    names.defined.insert(Name::Header(self.families.head(node.name().label())));
                }
                Kind::Call if node.callee().label().ends_with("attr") => {
                    let words =
                        node.arguments().children().filter(|argument| argument.kind() == Kind::Str);
                    names.used.extend(words.map(|word| Name::AnyMember(word.label())));
                }
                _ => {}
            }
        }
    }

    /// What a name in planted code may use, though no version of the author's has it any more.
    pub(super) fn mention(&self, name: &'t str, names: &mut Names<'t>) {
        names.used.extend([Name::Global(self.file, name), Name::AnyMember(name)]);
    }

    fn variable(&self, name: Node<'t>, names: &mut Names<'t>) {
        let Some(symbol) = self.model.symbol(name) else { return };
        let word = name.label().split('.').next().unwrap_or_default();
        let is_read = !name.is_target()
            || name.parent().is_some_and(|parent| parent.kind() == Kind::AugAssign);
        if symbol.is_global() {
            let is_data = symbol.first_assignment().is_some();
            let is_written = name.is_target() || is_data && self.is_changed(name);
            names.defined.extend(is_written.then_some(Name::Global(self.file, word)));
            if is_read {
                names.used.extend([Name::Global(self.file, word), Name::Instance(word)]);
            }
            // A name that nothing binds may come from `import *`.
            names.used.extend(self.in_other_files(word).filter(|_| symbol.bindings.is_empty()));
        } else if let Some(class) =
            symbol.owner.defined_name().filter(|_| symbol.owner.kind() == Kind::Class)
        {
            let family = self.families.head(class);
            names.used.extend(is_read.then_some(Name::Member(family, word)));
            if name.is_target() {
                names.used.insert(Name::Header(family));
                names.defined.extend([Name::Member(family, word), Name::AnyMember(word)]);
            }
            // Whoever names the class runs its constructor, and may fill its fields.
            let is_method = name.parent().is_some_and(|parent| parent.kind() == Kind::Def);
            if name.is_target() && (!is_method || word.starts_with("__") && word.ends_with("__")) {
                names.defined.insert(Name::Instance(class));
                names
                    .defined
                    .extend((is_method && word != "__init__").then_some(Name::Protocol(family)));
            }
        } else if let Some(class) = own_class(name).filter(|_| is_read) {
            let is_whole = name
                .holder_as(Field::Receiver)
                .is_none_or(|holder| holder.kind() != Kind::Attribute);
            names.used.extend(is_whole.then(|| Name::Protocol(self.families.head(class))));
            names.used.extend(name.is(Field::Callee).then_some(Name::Instance(class)));
        }
    }

    fn attribute(&self, attribute: Node<'t>, names: &mut Names<'t>) {
        let word = attribute.name().label();
        let member = own_class(attribute.receiver())
            .map(|class| Name::Member(self.families.head(class), word));
        if attribute.is_target() || self.is_changed(attribute) {
            names.defined.extend([member.unwrap_or(Name::Stored(word)), Name::AnyMember(word)]);
        }
        if !attribute.is_target()
            || attribute.parent().is_some_and(|parent| parent.kind() == Kind::AugAssign)
        {
            names.used.extend([member.unwrap_or(Name::AnyMember(word)), Name::Stored(word)]);
            names.used.insert(Name::Instance(word));
            names.used.extend(self.in_other_files(word).filter(|_| member.is_none()));
        }
    }

    /// Whether something is stored in this value, or one of its methods is called for its effect.
    fn is_changed(&self, value: Node<'t>) -> bool {
        let Some(holder) = value.holder_as(Field::Receiver) else { return false };
        match holder.holder_as(Field::Callee).filter(|_| holder.kind() == Kind::Attribute) {
            Some(call) => {
                let is_statement =
                    call.parent().is_some_and(|parent| parent.kind() == Kind::Expression);
                CHANGING_METHODS.contains(&holder.name().label())
                    || is_statement && self.model.logging(call).is_none()
            }
            None => holder.is_target() || self.is_changed(holder),
        }
    }

    fn in_other_files(&self, word: &'t str) -> impl Iterator<Item = Name<'t>> {
        let others = (0..self.file_count).filter(|&file| file != self.file);
        others.map(move |file| Name::Global(file, word))
    }
}

/// The class around `self`, `cls` or `super()`.
fn own_class(value: Node<'_>) -> Option<&str> {
    let name = value.get(Field::Callee).filter(|callee| callee.label() == "super").unwrap_or(value);
    let is_own = name.kind() == Kind::Name && matches!(name.label(), "self" | "cls" | "super");
    let mut around = is_own.then(|| value.line().ancestors())?;
    around.find(|node| node.kind() == Kind::Class)?.defined_name()
}
