//! The exact level: one edit, at its own place alone.
//!
//! The new code keeps the spelling of the version that it comes from, and the code around it becomes
//! holes. The runtime applies the rule, so the edit keeps the file's layout and is known to compile.

use std::ops::Range;

use mbhmpi_python::{Edit, Kind, Node, Rewriter, Site, Tree};
use mbhmpi_runtime::rewrite_at;

/// What stands for a node of the new code at the place where that is written.
pub(crate) enum Part<'t> {
    /// A node of the edited tree.
    Code(Node<'t>),
    /// Any number of its statements.
    Run(Vec<Node<'t>>),
    /// Another identifier, or a dotted name.
    Name(String),
}

/// A rewrite, and the one place where it applies.
pub(crate) struct Exact<'t> {
    site: Site<'t>,
    pub(crate) pattern: String,
    pub(crate) replacement: String,
}

impl<'t> Exact<'t> {
    /// Puts `new`, which are nodes of another tree, in place of `site`. `part` is asked of those nodes
    /// from the top down. `None` if the result could not be written.
    pub(crate) fn new<'e>(
        site: &Site<'t>,
        new: &[Node<'e>],
        part: &dyn Fn(Node<'e>) -> Option<Part<'t>>,
    ) -> Option<Self> {
        let mut holes = Holes { site: site.clone(), nodes: Vec::new() };
        let texts = new.iter().map(|&node| grouped(node, holes.new_code(node, part))).collect();
        let (site, replacement) = holes.around(new, texts)?;
        let matched = site.nodes().map(|node| grouped(node, holes.matched(node)));
        let pattern = matched.collect::<Vec<_>>().join("\n");
        Some(Self { site, pattern, replacement })
    }

    /// What each of `rewrites` does to `tree`. `None` for one that changes nothing, or after which
    /// the file would not compile.
    pub(crate) fn edits(tree: &'t Tree, rewrites: &[Self]) -> Vec<Option<Edit>> {
        let rewriter = Rewriter::new(tree);
        let edit =
            |rule: &Self| rewrite_at(&rule.site, &rule.pattern, &rule.replacement, &rewriter);
        rewrites.iter().map(edit).collect()
    }
}

/// The code of the edited tree that the replacement keeps.
struct Holes<'t> {
    site: Site<'t>,
    nodes: Vec<Node<'t>>,
}

impl<'t> Holes<'t> {
    fn hole(&mut self, node: Node<'t>) -> String {
        if !self.nodes.contains(&node) {
            self.nodes.push(node);
        }
        self.matched(node)
    }

    /// A node as the pattern spells it.
    fn matched(&self, node: Node<'t>) -> String {
        match self.nodes.iter().position(|&hole| hole == node) {
            Some(number) if node.kind() == Kind::Block => format!(" $$kept{number}"),
            Some(number) => format!("$kept{number}"),
            None => {
                let holders = node
                    .children()
                    .filter(|child| self.nodes.iter().any(|&hole| child.contains(hole)));
                spliced(node, holders.map(|child| (child.range(), self.matched(child))))
            }
        }
    }

    fn new_code<'e>(
        &mut self,
        node: Node<'e>,
        part: &dyn Fn(Node<'e>) -> Option<Part<'t>>,
    ) -> String {
        let is_run = |line| matches!(part(line), Some(Part::Run(_)));
        match part(node) {
            Some(Part::Name(name)) => name,
            Some(Part::Code(own)) => self.own_code(own),
            Some(Part::Run(own)) => {
                own.into_iter().map(|own| self.own_code(own)).collect::<Vec<_>>().join("\n")
            }
            None if node.kind() == Kind::Block && node.children().any(is_run) => {
                let lines: Vec<_> = node.children().map(|line| self.new_code(line, part)).collect();
                let code = lines.join("\n");
                format!("\n {}", indented(if code.trim().is_empty() { "pass" } else { &code }, " "))
            }
            None => {
                let parts =
                    node.children().map(|child| (child.range(), self.new_code(child, part)));
                spliced(node, parts.collect::<Vec<_>>())
            }
        }
    }

    /// A hole if the pattern can have one for `node`, and else its text.
    fn own_code(&mut self, node: Node<'t>) -> String {
        let overlaps =
            |&hole: &Node<'t>| hole != node && (hole.contains(node) || node.contains(hole));
        let is_matched = self.site.nodes().any(|root| root.contains(node));
        if is_matched && can_be_hole(node) && !self.nodes.iter().any(overlaps) {
            self.hole(node)
        } else if is_value(node) && !is_primary(node) {
            format!("({})", spliced(node, []))
        } else {
            spliced(node, [])
        }
    }

    /// An unchanged node, with holes for all that they can stand for.
    fn kept(&mut self, node: Node<'t>) -> String {
        if can_be_hole(node) {
            return self.hole(node);
        }
        let parts: Vec<_> =
            node.children().map(|child| (child.range(), self.kept(child))).collect();
        spliced(node, parts)
    }

    /// The smallest value or run of statements that holds the edit, and its new text. Only those can
    /// be replaced, while an edit may be of an operator, a keyword argument or a clause.
    fn around(&mut self, new: &[Node<'_>], mut texts: Vec<String>) -> Option<(Site<'t>, String)> {
        let Site { parent, mut slots } = self.site.clone();
        if parent.kind().holds_statements() {
            if slots.end == 0 && parent.try_child(0).is_some_and(Node::is_frozen) {
                // A docstring stays first.
                slots = 1..1;
            }
            if let Some(next) = parent.try_child(slots.end).filter(|_| slots.is_empty()) {
                texts.push(self.hole(next));
                slots.end += 1;
            } else if slots.is_empty() {
                slots.start = slots.start.checked_sub(1)?;
                texts.insert(0, self.hole(parent.child(slots.start)));
            }
            return Some((Site { parent, slots }, texts.join("\n")));
        }
        if matches!(new, [only] if is_value(*only))
            && slots.len() == 1
            && is_value(self.site.first())
        {
            return Some((self.site.clone(), texts.remove(0)));
        }
        let (mut node, mut text) = (parent, self.parent_with(new, texts)?);
        while !is_value(node) && !node.kind().is_statement() {
            let (edited, edited_text) = (node, text);
            node = node.parent()?;
            let part = |child: Node<'t>| {
                (
                    child.range(),
                    if child == edited { edited_text.clone() } else { self.kept(child) },
                )
            };
            text = spliced(node, node.children().map(part).collect::<Vec<_>>());
        }
        Some((Site::of(node)?, grouped(node, text)))
    }

    /// The site's parent, with `texts` for the children at the site.
    fn parent_with(&mut self, new: &[Node<'_>], texts: Vec<String>) -> Option<String> {
        let Site { parent, slots } = self.site.clone();
        let unchanged = parent.children().filter(|child| !slots.contains(&child.slot()));
        let mut children: Vec<_> = unchanged.map(|child| self.kept(child)).collect();
        children.splice(slots.start..slots.start, texts);
        let in_frame = |frame: Node<'_>| {
            spliced(frame, frame.children().map(Node::range).zip(children.iter().cloned()))
        };
        let has_same_parts =
            self.site.nodes().map(Node::is_absent).eq(new.iter().map(|node| node.is_absent()));
        if has_same_parts && parent.kind() != Kind::If {
            return Some(in_frame(parent));
        }
        let listed = children.join(", ");
        Some(match parent.kind() {
            Kind::Tuple if children.len() == 1 => format!("({listed},)"),
            Kind::Arguments | Kind::Tuple => format!("({listed})"),
            Kind::Parameters if parent.text().starts_with('(') => format!("({listed})"),
            Kind::Parameters => format!(" {listed}"),
            Kind::List | Kind::SequencePattern => format!("[{listed}]"),
            Kind::Set | Kind::Dict | Kind::MappingPattern => format!("{{{listed}}}"),
            Kind::WithItems | Kind::Aliases => listed,
            Kind::Delete => format!("del {listed}"),
            Kind::Global => format!("global {listed}"),
            Kind::Nonlocal => format!("nonlocal {listed}"),
            Kind::Parameter => {
                let [name, annotation, default] = &children[..] else { return None };
                format!("{name}{annotation}{}{default}", if default.is_empty() { "" } else { "=" })
            }
            Kind::Assign => children.join(" = "),
            Kind::OrPattern => children.join(" | "),
            Kind::Decorators => children.iter().map(|line| format!("{line}\n")).collect(),
            Kind::Comprehension => {
                let [marker, target, rest @ ..] = &children[..] else { return None };
                format!("{marker} for {target} in {}", rest.join(" if "))
            }
            Kind::Cases => children
                .iter()
                .map(|case| format!("\n{case}"))
                .collect::<String>()
                .replace('\n', "\n "),
            Kind::If => {
                let lines = children.iter().enumerate().map(|(slot, clause)| {
                    let test = clause.strip_prefix("elif").or(clause.strip_prefix("if"));
                    let word = if slot == 0 { "if" } else { "elif" };
                    test.map_or(clause.clone(), |test| format!("{word}{test}"))
                });
                lines.collect::<Vec<_>>().join("\n")
            }
            kind if kind.holds_lines() => children.join("\n"),
            kind if kind.is_variadic() => {
                let all =
                    parent.try_child(0)?.range().start..parent.children().next_back()?.range().end;
                let gap = if kind.is_comprehension() || kind == Kind::Chain { " " } else { "" };
                spliced(parent, [(all, children.join(gap))])
            }
            // A part that comes or goes brings its own punctuation, which the other version shows.
            _ => {
                let frame = new.first()?.parent().filter(|frame| frame.kind() == parent.kind())?;
                let is_empty = children.iter().map(String::is_empty);
                let agrees = frame.children().map(|child| child.range().is_empty()).eq(is_empty);
                agrees.then(|| in_frame(frame))?
            }
        })
    }
}

fn is_value(node: Node<'_>) -> bool {
    node.kind().is_expression() && node.is_value()
}

/// Whether an expression needs no parentheses, wherever it stands.
fn is_primary(node: Node<'_>) -> bool {
    let kind = node.kind();
    kind.is_leaf()
        || matches!(kind, Kind::Attribute | Kind::Call | Kind::Subscript)
            && !node.text().contains('\n')
}

fn can_be_hole(node: Node<'_>) -> bool {
    let kind = node.kind();
    !node.is_frozen() && (is_value(node) || kind.is_statement() || kind == Kind::Block)
}

/// An expression may owe its lines, or its very syntax, to brackets that are not its own.
fn grouped(node: Node<'_>, text: String) -> String {
    let is_bare = text.contains('\n') || matches!(node.kind(), Kind::Walrus | Kind::Generator);
    if node.kind().is_expression() && is_bare { format!("({text})") } else { text }
}

/// The text of `node` with other text for some of its parts, as if it began a line of its own. The
/// text of a part is written in the same way.
fn spliced(node: Node<'_>, parts: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (tree, mut text, mut done) = (node.tree(), String::new(), node.range().start);
    let own = tree.indentation_at(done);
    let copy = |text: &mut String, range: Range<usize>| {
        let mut at = range.start;
        for (index, line) in tree.text()[range].split('\n').enumerate() {
            let is_code = index > 0 && !tree.is_inside_string(at);
            let dedented = line.strip_prefix(own).filter(|_| is_code).unwrap_or(line);
            text.extend([if index > 0 { "\n" } else { "" }, dedented.trim_end_matches('\r')]);
            at += line.len() + 1;
        }
    };
    for (range, part) in parts {
        copy(&mut text, done..range.start.max(done));
        let deeper = tree.indentation_at(range.start).strip_prefix(own).unwrap_or_default();
        text += &indented(&part, deeper);
        done = done.max(range.end);
    }
    copy(&mut text, done..node.range().end.max(done));
    text
}

/// `code` with `indentation` before each later line that does not continue a string.
fn indented(code: &str, indentation: &str) -> String {
    let mut open_quotes = None;
    let mut text = String::new();
    for (index, line) in code.split_inclusive('\n').enumerate() {
        text.extend([if index > 0 && open_quotes.is_none() { indentation } else { "" }, line]);
        let mut rest = line;
        let next = |rest: &str, open: Option<&'static str>| {
            let quotes = ["\"\"\"", "'''"]
                .into_iter()
                .filter(|&quotes| open.is_none_or(|open| open == quotes));
            quotes.filter_map(|quotes| Some((rest.find(quotes)?, quotes))).min()
        };
        while let Some((at, quotes)) = next(rest, open_quotes) {
            (open_quotes, rest) = (open_quotes.xor(Some(quotes)), &rest[at + quotes.len()..]);
        }
    }
    // The line that follows a last break begins at the same depth.
    if code.ends_with('\n') { text + indentation } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff;

    /// `fixed`, after each edit towards `buggy` is made by its exact rule.
    fn undone(fixed: &str, buggy: &str) -> String {
        let (today, old) = (Tree::parse(fixed).unwrap(), Tree::parse(buggy).unwrap());
        let exact = |edit: diff::Edit<'_>| {
            let site = Site { parent: today.node(edit.parent.id()), slots: edit.slots };
            Exact::new(&site, &edit.buggy, &|_| None).expect(fixed)
        };
        let rules: Vec<_> = diff::edits(today.root(), old.root()).into_iter().map(exact).collect();
        let edits = Exact::edits(&today, &rules).into_iter().zip(&rules);
        let edits = edits.map(|(edit, Exact { pattern, replacement, .. })| {
            edit.unwrap_or_else(|| panic!("no edit by\n{pattern}\n=>\n{replacement}"))
        });
        let edit = Rewriter::new(&today).combine(edits.collect(), Vec::new()).expect(fixed);
        [&fixed[..edit.range.start], &edit.text, &fixed[edit.range.end..]].concat()
    }

    #[test]
    fn any_part_of_the_syntax_is_edited_both_ways() {
        let pairs = [
            ["return a <= b", "return a < b"],
            ["get(a, timeout=3)", "get(a)"],
            ["go()\nstop()\ngo()", "go()\nstop()"],
            ["if a:\n    return\nwhile b:\n    go()", "while b:\n    go()"],
            ["return a", "return"],
            ["def g(a, b: int = 1): ...", "def g(a, b: int): ..."],
            ["raise E(a) from b", "raise E(a)"],
            ["return [x for x in a if x]", "return [x for x in a]"],
            ["return sum(x for x in a if x)", "return sum(x for x in a)"],
            ["return f'{a} and {b}'", "return f'{a}'"],
            ["return re.sub(r'\\d+$x', '', a)", "return a"],
            ["a.x, b = 1, 2", "a.y, b = 1, 2"],
            ["return a[1:b]", "return a[1:]"],
            ["if a:\n    go()\nelif b:\n    stop()", "if b:\n    stop()"],
            ["if a:\n    go()\nelse:\n    for x in a:\n        stop()", "if a:\n    go()"],
            [
                "try:\n    go()\nexcept (A, B) as e:\n    stop(e)",
                "try:\n    go()\nexcept A as e:\n    stop(e)",
            ],
            ["async with a, b:\n    go()", "async with a:\n    go()"],
            [
                "@cache\ndef g(x: int = 1):\n    'Doc.'\n    go()",
                "def g(x: int = 2):\n    'Doc.'\n    go()",
            ],
            [
                "match a:\n    case 1:\n        go()\n    case _:\n        stop()",
                "match a:\n    case 1:\n        go()",
            ],
            ["go()\nif a:\n    for x in b:\n        say('''\n x''')", "go()"],
        ];
        let function = |body: &str| {
            let body = indented(body, "        ");
            format!("class C:\n    async def f(a, b):\n        'Doc.'\n        {body}\n")
        };
        for pair in pairs {
            let [one, other] = pair.map(function);
            assert_eq!(undone(&one, &other), other);
            assert_eq!(undone(&other, &one), one);
        }
    }

    #[test]
    fn a_run_of_statements_stands_for_one() {
        let today = Tree::parse("with lock:\n    a()\n    b()\n").unwrap();
        let (old, with) = (Tree::parse("if ready: step()").unwrap(), today.root().child(0));
        let run = || Part::Run(with.body().children().collect());
        let part = |node: Node<'_>| (node.kind() == Kind::Expression).then(run);
        let exact = Exact::new(&Site::of(with).unwrap(), &[old.root().child(0)], &part);
        let edit = Exact::edits(&today, &[exact.unwrap()]).remove(0).unwrap();
        assert_eq!(edit.result, Tree::parse("if ready: a(); b()").unwrap().root().hash());
    }

    #[test]
    fn the_new_code_takes_the_names_and_the_code_of_its_place() {
        let today = Tree::parse("x = max(\n    due + tax,  # all\n    0,\n)\n").unwrap();
        let old = Tree::parse("amount * rate").unwrap();
        let call = today.root().child(0).value();
        let part = |node: Node<'_>| match node.label() {
            "amount" => Some(Part::Code(call.arguments().child(0))),
            "rate" => Some(Part::Name("share".into())),
            _ => None,
        };
        let exact = Exact::new(&Site::of(call).unwrap(), &[old.root().child(0).value()], &part);
        let edit = Exact::edits(&today, &[exact.unwrap()]).remove(0).unwrap();
        assert!(edit.text.contains("(due + tax) * share"), "{}", edit.text);
    }
}
