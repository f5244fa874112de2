//! What a diff does to the program, whatever its title says.
//!
//! Each version becomes a list of lines: simple statements and the headers of the others. A line
//! has one hash for its code, and one for what is left without types, messages and local names.

use std::hash::{Hash, Hasher};

use mbhmpi_python::{Field, Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use similar::{Algorithm, DiffTag};

use crate::FilePair;
use crate::patterns::patterns;

/// Longer versions are not compared, which may take the square of their length.
const MAX_LINES: usize = 4000;
/// How far above a string the call or the `raise` that shows it may be.
const MESSAGE_DEPTH: usize = 8;

patterns! {
    RELEASE_DATA = r"^(_*version(_?(info|tuple|string))?_*|__(release\w*|date|build|copyright|author)__)$";
    SHOWS_MESSAGE = r"^(warn\w*|debug|info|error|exception|critical|log|help|description|doc|msg|message)$";
    FOR_TYPES = r"^(typing\w*|__future__|collections\.abc)$";
}

/// How far a change goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Layout, comments, docstrings and the version's number.
    #[default]
    Nothing,
    /// Also types, messages, local names and imports that go.
    Cosmetic,
    /// Also new functions and classes.
    Definitions,
    Behaviour,
}

#[derive(Debug, Default)]
pub(crate) struct Effect {
    pub(crate) reach: Reach,
    /// How many lines were added, removed or changed.
    pub(crate) size: usize,
    /// Equal for the same edit on another branch, where the rest of the file differs.
    pub(crate) fingerprint: u64,
}

struct Line {
    code: u64,
    /// `None` if the line does nothing but for a type checker, or is an import.
    behaviour: Option<u64>,
    depth: usize,
    is_definition: bool,
}

#[derive(Default)]
struct Version {
    lines: Vec<Line>,
    /// Each imported name, with its module and its depth.
    imports: FxHashSet<u64>,
}

impl Effect {
    pub(crate) fn add(&mut self, file: &FilePair) {
        let [new, old] = match file.excerpts() {
            Ok(own) => [&own.fixed, &own.buggy].map(|source| Version::of(source.tree().root())),
            Err(unparsable) => unparsable.texts.each_ref().map(|code| Version::of_text(code)),
        };
        let reach = self.compare(&file.path, &old, &new);
        self.reach = self.reach.max(reach);
    }

    /// Counts a file that the change adds.
    pub(crate) fn add_module(&mut self, code: &[u8]) {
        self.size += Version::of_text(code).lines.len();
    }

    fn compare(&mut self, path: &str, old: &Version, new: &Version) -> Reach {
        let codes = |version: &Version| version.lines.iter().map(|line| line.code).collect();
        let (before, after): (Vec<_>, Vec<_>) = (codes(old), codes(new));
        if before == after {
            return Reach::Nothing;
        }
        let mut only_defines = true;
        let (before, after, start) = without_common_ends(&before, &after);
        if before.len().min(after.len()) > MAX_LINES {
            self.size += after.len();
            self.fingerprint = hash((self.fingerprint, path, after));
            return Reach::Behaviour;
        }
        let edits = similar::capture_diff_slices(Algorithm::Myers, before, after);
        for edit in edits.iter().filter(|edit| edit.tag() != DiffTag::Equal) {
            let (removed, added) = (edit.old_range(), edit.new_range());
            self.size += removed.len().max(added.len());
            let code = (&before[removed.clone()], &after[added.clone()]);
            self.fingerprint = hash((self.fingerprint, path, code));
            let removed = acting(&old.lines[start..][removed]);
            let added = acting(&new.lines[start..][added]);
            let top = added.first().map_or(0, |line| line.depth);
            only_defines &= removed.is_empty()
                && added.iter().all(|line| line.is_definition || line.depth > top);
        }
        let behaviour = |version: &Version| -> Vec<_> {
            version.lines.iter().filter_map(|line| line.behaviour).collect()
        };
        if behaviour(old) != behaviour(new) {
            return if only_defines { Reach::Definitions } else { Reach::Behaviour };
        }
        // An import that comes alone was missing. One that comes with new types is for those.
        let others = |version: &Version| -> Vec<_> {
            acting(&version.lines).iter().map(|line| line.code).collect()
        };
        let mends_import = !new.imports.is_subset(&old.imports) && others(old) == others(new);
        if mends_import { Reach::Behaviour } else { Reach::Cosmetic }
    }
}

fn acting(lines: &[Line]) -> Vec<&Line> {
    lines.iter().filter(|line| line.behaviour.is_some()).collect()
}

/// What is left of two lists between the start and the end that they share, and where that begins.
fn without_common_ends<'a>(one: &'a [u64], other: &'a [u64]) -> (&'a [u64], &'a [u64], usize) {
    let start = one.iter().zip(other).take_while(|(one, other)| one == other).count();
    let (one, other) = (&one[start..], &other[start..]);
    let pairs = one.iter().rev().zip(other.iter().rev());
    let end = pairs.take_while(|(one, other)| one == other).count();
    (&one[..one.len() - end], &other[..other.len() - end], start)
}

impl Version {
    fn of(module: Node<'_>) -> Self {
        let mut version = Self::default();
        version.add_lines(module, 0, &FxHashMap::default(), true);
        version
    }

    /// For code that does not parse, as in Python 2.
    fn of_text(code: &[u8]) -> Self {
        let lines = code.split(|&byte| byte == b'\n').filter_map(|line| {
            let text = line.trim_ascii();
            let depth = line.trim_ascii_end().len() - text.len();
            let code = hash((depth, text));
            let is_code = text.first().is_some_and(|&first| first != b'#');
            is_code.then_some(Line { code, behaviour: Some(code), depth, is_definition: false })
        });
        Self { lines: lines.collect(), ..Self::default() }
    }

    /// `locals` numbers the variables of the function around, and `runs` is false in code that
    /// only a type checker reads.
    fn add_lines(&mut self, holder: Node<'_>, depth: usize, locals: &Locals<'_>, runs: bool) {
        for node in holder.children().filter(|&node| !is_inert(node, depth)) {
            if node.kind().holds_lines() {
                self.add_lines(node, depth, locals, runs);
                continue;
            }
            let own = (node.kind() == Kind::Def && locals.is_empty()).then(|| locals_of(node));
            let locals = own.as_ref().unwrap_or(locals);
            let runs = runs && !is_for_type_checker(node);
            let is_import = matches!(node.kind(), Kind::Import | Kind::ImportFrom);
            let module = node.get(Field::Module).map_or("", Node::label);
            if is_import && runs && !FOR_TYPES.is_match(module) {
                let names = node.aliases().children();
                let names = names.filter(|alias| !FOR_TYPES.is_match(alias.name().label()));
                self.imports.extend(names.map(|alias| hash((depth, module, alias.hash()))));
            }
            let parts = node.children().filter(|part| !part.kind().holds_lines());
            self.lines.push(Line {
                code: hash((depth, node.kind(), parts.map(Node::hash).collect::<Vec<_>>())),
                behaviour: (runs && !is_import).then(|| hash((depth, behaviour_of(node, locals)))),
                depth,
                is_definition: node.defined_name().is_some(),
            });
            for block in node.children().filter(|part| part.kind().holds_lines()) {
                self.add_lines(block, depth + 1, locals, runs);
            }
        }
    }
}

type Locals<'t> = FxHashMap<&'t str, usize>;

/// A function's variables, numbered in the order in which they are first bound.
fn locals_of(function: Node<'_>) -> Locals<'_> {
    let mut locals = Locals::default();
    for name in function.descendants().filter(|&node| node.is_target() && is_variable(node)) {
        let number = locals.len();
        locals.entry(name.label()).or_insert(number);
    }
    locals
}

/// A parameter's name is left out, as callers may spell it.
fn is_variable(node: Node<'_>) -> bool {
    node.kind() == Kind::Name
        && node.holder_as(Field::Name).is_none_or(|holder| holder.kind() == Kind::ExceptClause)
}

/// Whether a statement is a docstring, or tells of the release.
fn is_inert(statement: Node<'_>, depth: usize) -> bool {
    match statement.kind() {
        Kind::Expression => statement.value().kind() == Kind::Str,
        Kind::Assign | Kind::AnnAssign => {
            depth == 0 && RELEASE_DATA.is_match(statement.target().label())
        }
        _ => false,
    }
}

fn is_for_type_checker(line: Node<'_>) -> bool {
    match line.kind() {
        Kind::IfClause => last_name(line.test()) == "TYPE_CHECKING",
        Kind::Def => line.is_overload(),
        kind => kind == Kind::TypeAlias,
    }
}

/// A hash of a line without its types, its messages' words and its variables' names.
fn behaviour_of(line: Node<'_>, locals: &Locals<'_>) -> u64 {
    let (mut hasher, mut pending) = (FxHasher::default(), vec![line]);
    while let Some(node) = pending.pop() {
        if node.kind() == Kind::Call
            && last_name(node.callee()) == "cast"
            && let Some(value) = node.arguments().try_child(1)
        {
            pending.push(value);
            continue;
        }
        let is_type =
            |part: &Node<'_>| part.is(Field::Annotation) || part.is(Field::TypeParameters);
        let waiting = pending.len();
        pending.extend(node.children().filter(|part| !part.kind().holds_lines() && !is_type(part)));
        let kind = if node.kind() == Kind::AnnAssign { Kind::Assign } else { node.kind() };
        (kind, pending.len() - waiting).hash(&mut hasher);
        match locals.get(node.label()).filter(|_| is_variable(node)) {
            Some(number) => number.hash(&mut hasher),
            // A message's fields are not only words: one too many raises an error.
            None if is_message(node) => node.label().matches(['%', '{']).count().hash(&mut hasher),
            None => node.label().hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn is_message(node: Node<'_>) -> bool {
    let shows = |holder: Node<'_>| match holder.kind() {
        Kind::Raise => true,
        Kind::Call => SHOWS_MESSAGE.is_match(last_name(holder.callee())),
        Kind::Keyword => SHOWS_MESSAGE.is_match(holder.name().label()),
        Kind::Assign => SHOWS_MESSAGE.is_match(last_name(holder.target())),
        _ => false,
    };
    matches!(node.kind(), Kind::Str | Kind::Text)
        && node.label().contains(' ')
        && node.ancestors().take(MESSAGE_DEPTH).any(shows)
}

/// The `b` of `a.b` or of `b`.
fn last_name<'t>(node: Node<'t>) -> &'t str {
    if node.kind() == Kind::Attribute { node.name().label() } else { node.label() }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::Reach::*;
    use super::*;

    #[test]
    fn a_diff_reaches_as_far_as_what_it_changes() {
        let file = "import os\n__version__ = '1.0'\ndef f(a):\n    'Sums.'\n    b = a + 1\n    \
                    if b:\n        raise E('no such %s' % b)\n    return b\n";
        for (old, new, expected) in [
            ("a + 1", "(a+1)  # one more", Nothing),
            ("Sums", "Adds", Nothing),
            ("1.0", "1.1", Nothing),
            ("\n", "\r\n", Nothing),
            ("f(a)", "f(a: int) -> int", Cosmetic),
            ("b = a + 1", "b: int = cast(int, a + 1)", Cosmetic),
            ("no such", "there is no", Cosmetic),
            (" b", " total", Cosmetic),
            ("import os\n", "", Cosmetic),
            ("import os\n", "import os\nif TYPE_CHECKING:\n    import re\n", Cosmetic),
            ("return b\n", "return b\ndef g():\n    return 1\n", Definitions),
            ("import os", "import os, re", Behaviour),
            ("such %s", "such %s %s", Behaviour),
            ("return b", "return a", Behaviour),
            ("    return b", "        return b", Behaviour),
            ("return b", "print b", Behaviour),
        ] {
            let (buggy, fixed) = (file.into(), file.replace(old, new).into());
            let mut effect = Effect::default();
            effect.add(&FilePair::new("a.py".into(), buggy, fixed));
            assert_eq!(effect.reach, expected, "{new}");
        }
    }
}
