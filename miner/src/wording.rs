//! Says in words what a rewrite gets wrong: an operator's name, `doc`, `ask` and tags.

use mbhmpi_bytecode::Pool;
use mbhmpi_python::Kind;

use crate::location::Location;
use crate::print::python;
use crate::shape::Shape;
use crate::term::{self, Term};

pub(crate) struct Wording {
    /// Without the keyword.
    pub(crate) name: String,
    /// A sentence without its full stop.
    pub(crate) doc: String,
    pub(crate) ask: String,
    pub(crate) tag: &'static str,
}

fn wording(
    tag: &'static str,
    name: impl AsRef<str>,
    doc: impl Into<String>,
    ask: impl Into<String>,
) -> Wording {
    let name = name.as_ref().to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Wording { name: words.join("_"), doc: doc.into(), ask: ask.into(), tag }
}

impl Wording {
    pub(crate) fn of(shape: &Shape) -> Self {
        let Difference { holder, lost, gained } =
            Difference::between(None, &shape.pattern, &shape.replacement);
        let is_kept = |term: &Term| term::parts(lost).any(|part| part == term);
        match (lost, gained) {
            _ if shape.pool == Some(Pool::Locals) => wording(
                "wrong_name",
                "wrong_variable",
                "Reads another variable of the function",
                "Is each variable the one that is meant?",
            ),
            _ if shape.pool.is_some() => wording(
                "wrong_name",
                "wrong_attribute",
                "Uses another attribute that the function mentions",
                "Is each attribute the one that is meant?",
            ),
            (_, &[Term::Step(_, step)]) => {
                let (name, size) =
                    if step > 0 { ("one_more", "large") } else { ("one_less", "small") };
                wording(
                    "wrong_value",
                    name,
                    format!("Makes an integer too {size} by one"),
                    "Is each number exactly right?",
                )
            }
            ([lost], []) => omitted(&noun(lost, holder)),
            ([lost], [gained]) if gained.kind() == Some(Kind::Absent) => {
                omitted(&noun(lost, holder))
            }
            ([], [gained, ..]) => added(&noun(gained, holder)),
            ([lost], [gained]) if lost.kind() == Some(Kind::Absent) => added(&noun(gained, holder)),
            ([wrapper], [kept]) if is_kept(kept) => unwrapped(wrapper, kept),
            ([kept], [wrapper]) if term::parts(gained).any(|part| part == kept) => {
                added(&wrapping(wrapper, kept))
            }
            ([first, _, ..], _) if lost.len() == gained.len() && gained.iter().all(is_kept) => {
                let things = format!("{}s", noun(first, holder));
                let name =
                    if lost.len() > 2 && !holder.is_some_and(|(kind, _)| kind.is_expression()) {
                        "reorder"
                    } else {
                        "swap"
                    };
                wording(
                    "order",
                    format!("{name} {things}"),
                    format!("Puts {things} in the wrong order"),
                    format!("Are the {things} in the right order?"),
                )
            }
            ([block], [_, _]) | ([block, _], [_])
                if block.kind().is_some_and(Kind::is_compound) =>
            {
                let (way, block) =
                    (if lost.len() == 1 { "out of" } else { "into" }, noun(block, holder));
                wording(
                    "order",
                    format!("move {way} {block}"),
                    format!("Moves a statement {way} the end of {}", indefinite(&block)),
                    "Is each statement indented as far as it should be?",
                )
            }
            _ => replaced(shape, lost, gained),
        }
    }

    /// The wording for a cluster whose `pattern` is more specific than its family's `shape`.
    pub(crate) fn narrowed(mut self, shape: &Shape, pattern: &[Term], location: &Location) -> Self {
        let mut words = words_not_in(pattern, &shape.pattern);
        if pattern != shape.pattern {
            if words.is_empty() {
                words.push("alone".into());
            }
            self.doc += &format!(", as in `{}`", outline(pattern));
        }
        let places =
            &location.keywords[usize::from(location.is_header).min(location.keywords.len())..];
        if !places.is_empty() {
            let places = places.iter().map(|keyword| indefinite(&format!("`{keyword}`")));
            self.doc += &format!(", inside {}", Vec::from_iter(places).join(" in "));
        }
        words.extend(location.keywords.iter().skip(1).map(|keyword| format!("in {keyword}")));
        wording(self.tag, format!("{} {}", self.name, words.join(" ")), self.doc, self.ask)
    }
}

/// The kind of a node, and the slot in it that changes.
type Holder = Option<(Kind, usize)>;

/// The smallest parts in which the two sides of a rewrite differ.
struct Difference<'a> {
    holder: Holder,
    lost: &'a [Term],
    gained: &'a [Term],
}

impl<'a> Difference<'a> {
    fn between(holder: Option<Kind>, lost: &'a [Term], gained: &'a [Term]) -> Self {
        let start = lost.iter().zip(gained).take_while(|(a, b)| a == b).count();
        let (lost, gained) = (&lost[start..], &gained[start..]);
        let end = lost.iter().rev().zip(gained.iter().rev()).take_while(|(a, b)| a == b).count();
        match (&lost[..lost.len() - end], &gained[..gained.len() - end]) {
            ([a], [b]) if a.kind() == b.kind() && !a.children().is_empty() => {
                Self::between(a.kind(), a.children(), b.children())
            }
            (lost, gained) => Self { holder: holder.map(|kind| (kind, start)), lost, gained },
        }
    }
}

fn omitted(thing: &str) -> Wording {
    let one = indefinite(thing);
    wording(
        "omission",
        format!("drop {thing}"),
        format!("Leaves out {one}"),
        format!("Is {one} missing?"),
    )
}

fn added(thing: &str) -> Wording {
    let doc = format!("Adds {} that does not belong", indefinite(thing));
    wording("excess", format!("add {thing}"), doc, format!("Is every {thing} needed?"))
}

fn unwrapped(wrapper: &Term, kept: &Term) -> Wording {
    let clauses = wrapper.children();
    let holds_kept =
        |part: &Term| term::holes(std::slice::from_ref(part)).any(|hole| Some(hole) == kept.hole());
    let branch = if clauses.first().is_some_and(holds_kept) { "first" } else { "last" };
    match wrapper.kind() {
        Some(Kind::If) if clauses.len() == 1 => wording(
            "omission",
            "unconditional",
            "Runs a block whether or not its condition holds",
            "Should any statement run only in some cases?",
        ),
        Some(kind @ (Kind::If | Kind::Conditional)) => {
            let thing = if kind == Kind::If { "branch" } else { "choice" };
            wording(
                "omission",
                format!("always {branch} {thing}"),
                format!("Always takes the {branch} {thing} and forgets the other case"),
                "Is there a case that needs other treatment?",
            )
        }
        Some(Kind::Try) if branch == "first" => {
            let last = &clauses[clauses.len() - 1];
            let rest =
                Vec::from_iter(clauses[1..].iter().map(|clause| noun(clause, None))).join(" and ");
            let ask = if last.kind() == Some(Kind::FinallyClause) {
                "Does the clean-up run even after an exception?"
            } else {
                "What can raise here, and who catches it?"
            };
            wording(
                "omission",
                format!("unprotected by {rest}"),
                format!("Runs a block without its `try` and {rest}"),
                ask,
            )
        }
        _ => omitted(&wrapping(wrapper, kept)),
    }
}

/// What `wrapper` adds to `kept`, which lies in it.
fn wrapping(wrapper: &Term, kept: &Term) -> String {
    let children = wrapper.children();
    let holds_kept = |part: &Term| term::parts(std::slice::from_ref(part)).any(|part| part == kept);
    let slot = children.iter().position(holds_kept).unwrap_or(0);
    let side = if slot == 0 { "right" } else { "left" };
    let operator =
        children.iter().find(|child| child.kind() == Some(Kind::Operator)).map_or("", Term::label);
    let outer = match wrapper.kind() {
        Some(Kind::BoolOp) => format!("{side} side of `{operator}`"),
        Some(Kind::BinOp) => format!("{side} side of {}", operator_word(operator)),
        Some(Kind::Compare) => format!("`{}` test", operator_word(operator)),
        Some(Kind::UnaryOp) => format!("`{}`", operator_word(operator)),
        Some(Kind::Call) => match words_not_in(&children[..1], &[])
            .pop()
            .filter(|_| term::parts(children).any(|t| t.kind() == Some(Kind::Name)))
        {
            Some(name) => format!("`{name}` call"),
            None if slot == 0 && &children[0] == kept => "pair of call parentheses".into(),
            None if slot == 0 => "method call".into(),
            None => "wrapping call".into(),
        },
        Some(Kind::Attribute) if slot == 1 => "receiver".into(),
        Some(Kind::Tuple) if children.len() > 1 => format!("{side} member of a tuple"),
        _ => noun(wrapper, None),
    };
    let inner = children
        .get(slot)
        .filter(|&inner| inner != kept && inner.kind().is_some_and(Kind::is_expression));
    match inner.filter(|inner| {
        wrapper.kind() != Some(Kind::Call) || slot > 0 || inner.children().first() != Some(kept)
    }) {
        Some(inner) => format!("{outer} and {}", wrapping(inner, kept)),
        None => outer,
    }
}

fn replaced(shape: &Shape, lost: &[Term], gained: &[Term]) -> Wording {
    let or_value =
        |words: Vec<String>| if words.is_empty() { "value".into() } else { words.join(" ") };
    let (right, wrong) =
        (or_value(words_not_in(lost, gained)), or_value(words_not_in(gained, lost)));
    let (meant, written) = (outline(&shape.pattern), outline(&shape.replacement));
    let doc = format!("Writes `{written}` where `{meant}` is meant");
    wording(
        "confusion",
        format!("{wrong} for {right}"),
        doc,
        format!("Is `{written}` right wherever it stands?"),
    )
}

/// The code on one line, with `_` for each hole.
fn outline(terms: &[Term]) -> String {
    let code =
        python(terms, &|hole| if matches!(hole, Term::Run(_)) { "…".into() } else { "_".into() });
    Vec::from_iter(code.unwrap_or_default().lines().map(str::trim)).join(" ")
}

/// Up to three words for what `terms` spell and `other` does not, names before mere syntax.
fn words_not_in(terms: &[Term], other: &[Term]) -> Vec<String> {
    let mut spoken: Vec<_> = term::parts(other).filter_map(word).collect();
    let mut is_new = |word: &(String, bool)| {
        let index = spoken.iter().position(|spoken| spoken == word);
        index.map(|index| spoken.swap_remove(index)).is_none()
    };
    let mut words: Vec<_> =
        term::parts(terms).filter_map(word).filter(|word| is_new(word)).collect();
    if words.iter().any(|&(_, is_telling)| is_telling) {
        words.retain(|&(_, is_telling)| is_telling);
    }
    words.dedup();
    words.into_iter().take(3).map(|(word, _)| word).collect()
}

/// The word for a term's head, and whether it tells more than the syntax does.
fn word(term: &Term) -> Option<(String, bool)> {
    let label = term.label();
    Some(match term.kind()? {
        Kind::Operator => (operator_word(label).into(), true),
        Kind::Str | Kind::Bytes if label.contains(|c: char| c.is_ascii_alphanumeric()) => {
            (label.into(), true)
        }
        Kind::Name | Kind::Bool | Kind::Int => (label.into(), true),
        Kind::None => ("None".into(), true),
        Kind::Absent | Kind::Marker | Kind::Expression => return None,
        kind if kind.is_list() => return None,
        kind => (
            noun(term, None),
            matches!(
                kind,
                Kind::Return | Kind::Raise | Kind::Continue | Kind::Break | Kind::Str | Kind::Bytes
            ),
        ),
    })
}

fn operator_word(operator: &str) -> &str {
    match operator {
        "==" => "equal",
        "!=" => "unequal",
        "<" => "less",
        "<=" => "at most",
        ">" => "greater",
        ">=" => "at least",
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "/" => "division",
        "//" => "floor division",
        "%" => "percent",
        "**" => "power",
        "|" => "union",
        "&" => "intersection",
        "^" => "xor",
        "~" => "inversion",
        "<<" => "left shift",
        ">>" => "right shift",
        "+=" => "increase",
        "-=" => "decrease",
        _ if operator.ends_with('=') => "update",
        _ => operator,
    }
}

fn noun(term: &Term, holder: Holder) -> String {
    let children = term.children();
    let has =
        |slot: usize| children.get(slot).is_some_and(|child| child.kind() != Some(Kind::Absent));
    let noun = match (term.kind(), holder) {
        (None, Some((Kind::Arguments, _))) => "argument",
        (None, Some((kind @ (Kind::List | Kind::Tuple | Kind::Set), _))) => {
            return format!("{} item", plain(kind));
        }
        (None, Some((Kind::Comprehension, _))) => "filter",
        (None, Some((Kind::Parameter, _))) => "default",
        (None, Some((Kind::Return, _))) => "return value",
        (None, Some((Kind::Raise, _))) => "cause",
        (None, Some((Kind::Slice, _))) => "slice bound",
        (None, Some((Kind::ExceptClause, 1))) => "exception type",
        (None, Some((Kind::ExceptClause | Kind::WithItem, _))) => "`as` name",
        (None, Some((Kind::Assign, _))) => "assignment target",
        (None, Some((Kind::BinOp | Kind::BoolOp | Kind::Compare, _))) => "operand",
        (None, Some((Kind::Conditional, _))) => "choice",
        (None, None | Some((Kind::Block, _))) => "statement",
        (None, _) => "value",
        (Some(Kind::Expression), _) => {
            return format!("{} statement", noun(&children[0], Some((Kind::Expression, 0))));
        }
        (Some(Kind::AugAssign), _) => {
            return format!("`{}` statement", operator_word(children[1].label()));
        }
        (Some(Kind::If), None) if children.len() == 1 => "guard",
        (Some(Kind::If), _) if children.len() > 1 => "`if` with branches",
        (Some(Kind::ExceptClause), _) if has(2) => "named handler",
        (Some(Kind::ExceptClause), _) if !has(1) => "bare handler",
        (Some(Kind::Return), _) if !has(0) => "bare `return`",
        (Some(Kind::Parameter), _) if has(2) => "optional parameter",
        (Some(Kind::Str), _) if term.label().is_empty() => "empty string",
        (Some(Kind::Name | Kind::Bool | Kind::Int), _) => return format!("`{}`", term.label()),
        (Some(kind), _) => return plain(kind),
    };
    noun.into()
}

fn plain(kind: Kind) -> String {
    let noun = match kind {
        Kind::Assign | Kind::AnnAssign => "assignment",
        Kind::Keyword => "keyword argument",
        Kind::Starred => "unpacked sequence",
        Kind::DoubleStarred => "unpacked mapping",
        Kind::Pair => "dict entry",
        Kind::IfClause => "`elif` branch",
        Kind::ElseClause => "`else` branch",
        Kind::ExceptClause => "handler",
        Kind::FinallyClause => "`finally` block",
        Kind::For | Kind::ForClause => "`for` loop",
        Kind::While | Kind::WhileClause => "`while` loop",
        Kind::Try | Kind::TryClause => "`try` block",
        Kind::With => "`with` block",
        Kind::WithItem => "context manager",
        Kind::Delete => "`del`",
        Kind::YieldFrom => "`yield from`",
        Kind::Compare | Kind::Chain => "comparison",
        Kind::BinOp | Kind::BoolOp | Kind::UnaryOp => "operation",
        Kind::Str => "string",
        kind if kind.is_comprehension() => "comprehension",
        kind if kind.is_statement() || matches!(kind, Kind::Await | Kind::Yield | Kind::None) => {
            let word = format!("`{kind:?}`");
            return if kind == Kind::None { word } else { word.to_lowercase() };
        }
        kind => return format!("{kind:?}").to_lowercase(),
    };
    noun.into()
}

fn indefinite(noun: &str) -> String {
    let is_vowel = noun.trim_start_matches('`').starts_with(['a', 'e', 'i', 'o', 'u']);
    format!("{} {noun}", if is_vowel { "an" } else { "a" })
}
