//! What to call a piece of a pattern, in a sentence and in an operator's name.

use mbhmpi_python::Kind;
use mbhmpi_python::term::{self, Term};

/// The kind of a node, and the slot in it that changes.
pub(super) type Holder = Option<(Kind, usize)>;

/// An operator's name is cut to this many characters after its keyword, unless another has it.
pub(super) const MAX_NAME_LENGTH: usize = 36;

/// How each symbol is said in a name, the longer ones first.
const SYMBOLS: [(&str, &str); 21] = [
    ("==", "equal"),
    ("!=", "unequal"),
    ("<=", "at_most"),
    (">=", "at_least"),
    ("<<", "left_shift"),
    (">>", "right_shift"),
    ("//", "floor_division"),
    ("**", "power"),
    ("+=", "increase"),
    ("-=", "decrease"),
    ("<", "less"),
    (">", "greater"),
    ("+", "plus"),
    ("-", "minus"),
    ("*", "times"),
    ("/", "division"),
    ("%", "percent"),
    ("|", "union"),
    ("&", "intersection"),
    ("^", "xor"),
    ("~", "inversion"),
];

/// A phrase as the part of an operator's name after its keyword.
pub(super) fn slug(phrase: &str) -> String {
    let say = |word: &str| {
        let symbol = SYMBOLS.iter().find(|(symbol, _)| word.trim_matches('`').starts_with(symbol));
        symbol.map_or_else(|| snake_case(word), |(_, said)| (*said).into())
    };
    let said = phrase
        .split(' ')
        .filter(|word| !["a", "an"].contains(word))
        .map(say)
        .collect::<Vec<_>>()
        .join(" ");
    let words = said.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.into_iter().collect::<Vec<_>>().join("_");
    if slug.starts_with(|c: char| c.is_ascii_alphabetic()) { slug } else { format!("use_{slug}") }
}

/// The slug of the first phrase, and of as many more as keep it short.
pub(super) fn short_slug(phrases: &[&str]) -> String {
    let mut slugs = (1..=phrases.len()).rev().map(|count| slug(&phrases[..count].join(" ")));
    let least = phrases.len().min(2);
    let fits = slugs.find(|name| {
        name.len() <= MAX_NAME_LENGTH
            && !["_for", "_in", "_without"].iter().any(|end| name.ends_with(end))
    });
    let is_bare_verb = |name: &String| !name.contains('_') && phrases.len() > 1;
    let mut name = fits
        .filter(|name| !is_bare_verb(name))
        .unwrap_or_else(|| slug(&phrases[..least].join(" ")));
    while let Some((head, _)) = name.rsplit_once('_').filter(|_| name.len() > MAX_NAME_LENGTH) {
        name.truncate(head.len());
    }
    name
}

fn snake_case(word: &str) -> String {
    let letters: Vec<_> = word.chars().collect();
    let begins_word = |index: usize| {
        let (before, after) = (letters[..index].last(), letters.get(index + 1));
        letters[index].is_uppercase()
            && before.is_some_and(|letter| {
                letter.is_lowercase()
                    || letter.is_uppercase() && after.is_some_and(|letter| letter.is_lowercase())
            })
    };
    let spaced = (0..letters.len())
        .flat_map(|index| begins_word(index).then_some('_').into_iter().chain([letters[index]]));
    spaced.into_iter().collect::<String>().to_lowercase()
}

pub(super) fn indefinite(noun: &str) -> String {
    let article = match noun.trim_start_matches('`') {
        noun if ["first ", "second ", "left ", "right "]
            .iter()
            .any(|word| noun.starts_with(word)) =>
        {
            "the"
        }
        noun if noun.starts_with(|c| "aeiouAEIOU".contains(c)) => "an",
        _ => "a",
    };
    format!("{article} {noun}")
}

pub(super) fn plural(noun: &str) -> String {
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{stem}ries"),
        None if noun.ends_with("ss") || noun.ends_with("ch") => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// What `wrapper` adds to `kept`, which lies in it.
pub(super) fn wrapping(wrapper: &Term, kept: &Term) -> String {
    let parts = wrapper.children();
    let holds_kept =
        |part: &Term| term::parts(std::slice::from_ref(part)).any(|inner| inner == kept);
    let slot = parts.iter().position(holds_kept).unwrap_or(0);
    let operator =
        parts.iter().find(|part| part.kind() == Some(Kind::Operator)).map_or("", Term::label);
    let side = if slot == 0 { "right" } else { "left" };
    let mut inner = parts.get(slot);
    let outer = match wrapper.kind() {
        Some(Kind::BoolOp | Kind::BinOp) => {
            format!("{side} side of {}", indefinite(&format!("`{operator}`")))
        }
        Some(Kind::Compare) => format!("`{operator}` test"),
        Some(Kind::UnaryOp) => format!("`{operator}`"),
        Some(Kind::Call) if parts[0] == *kept => "pair of call parentheses".into(),
        Some(Kind::Call) => {
            inner = parts[slot].children().iter().find(|part| holds_kept(part));
            let name = parts[0].children().last().unwrap_or(&parts[0]).label();
            match (name, slot) {
                ("", 0) => "method call".into(),
                ("", _) => "wrapping call".into(),
                _ => format!("`{name}` call"),
            }
        }
        Some(Kind::Starred | Kind::DoubleStarred) => "star".into(),
        Some(Kind::Attribute) if slot == 1 => "receiver".into(),
        Some(Kind::Tuple) if parts.len() == 2 => {
            format!("{} of a pair", if slot == 0 { "second" } else { "first" })
        }
        Some(Kind::List | Kind::Tuple) => format!("enclosing {}", noun(wrapper, None)),
        _ => noun(wrapper, None),
    };
    match inner.filter(|&inner| inner != kept && inner.kind().is_some_and(Kind::is_expression)) {
        Some(inner) if wrapping(inner, kept) == outer => format!("{outer} twice"),
        Some(inner) => format!("{outer} and {}", indefinite(&wrapping(inner, kept))),
        None => outer,
    }
}

/// Up to three words for what `terms` spell and `other` does not, names before mere syntax.
pub(super) fn words_not_in(terms: &[Term], other: &[Term]) -> Vec<String> {
    let mut spoken: Vec<_> = term::parts(other).filter_map(word).collect();
    let is_new = |(_, word): &(bool, String)| {
        let index = spoken.iter().position(|spoken| spoken == word);
        index.map(|index| spoken.swap_remove(index)).is_none()
    };
    let words = term::parts(terms).filter_map(|term| Some((term.is_telling(), word(term)?)));
    let mut words: Vec<_> = words.filter(is_new).collect();
    if words.iter().any(|&(is_telling, _)| is_telling) {
        words.retain(|&(is_telling, _)| is_telling);
    }
    words.dedup();
    words.into_iter().take(3).map(|(_, word)| word).collect()
}

fn word(term: &Term) -> Option<String> {
    match term.kind()? {
        Kind::Absent | Kind::Marker | Kind::Expression | Kind::IfClause => None,
        kind if kind.is_list() => None,
        Kind::Return => Some("return".into()),
        _ => Some(noun(term, None)),
    }
}

pub(super) fn noun(term: &Term, holder: Holder) -> String {
    let (label, parts) = (term.label(), term.children());
    let has = |slot: usize| parts.get(slot).is_some_and(|part| part.kind() != Some(Kind::Absent));
    let Some(kind) = term.kind() else { return role(holder) };
    let noun = match kind {
        Kind::Str | Kind::Bytes if label.contains(|c: char| c.is_ascii_alphanumeric()) => {
            return format!("`{label}`");
        }
        Kind::Str if label.is_empty() => "empty string",
        Kind::Bytes if label.is_empty() => "empty bytes",
        Kind::Name | Kind::Bool | Kind::Int | Kind::Operator | Kind::Marker => {
            return format!("`{label}`");
        }
        Kind::Expression => return format!("{} statement", noun(&parts[0], Some((kind, 0)))),
        Kind::AugAssign => return format!("`{}` statement", parts[1].label()),
        Kind::If if parts.len() == 1 => "guard",
        Kind::If | Kind::Try => return format!("`{}`", clause_words(parts)),

        Kind::ExceptClause if has(2) => "named handler",
        Kind::ExceptClause if !has(1) => "bare handler",
        Kind::UnaryOp | Kind::BinOp if holder.is_some() => return role(holder),
        Kind::Return if !has(0) => "bare `return`",
        Kind::Assert if has(1) => "`assert` with a message",
        Kind::Assign if parts.len() > 2 => "chained assignment",
        Kind::Subscript if parts[1].kind() == Some(Kind::Slice) => "slice",
        Kind::Parameter if has(2) => "optional parameter",
        Kind::Parameter if parts[0].kind() == Some(Kind::Starred) => "starred parameter",
        Kind::Parameter if parts[0].kind() == Some(Kind::DoubleStarred) => "catch-all for keywords",
        _ => return plain(kind),
    };
    noun.into()
}

/// As in `if/elif/else`.
fn clause_words(clauses: &[Term]) -> String {
    let word = |(slot, clause): (usize, &Term)| match clause.kind() {
        Some(Kind::IfClause) if slot == 0 => "if",
        Some(Kind::IfClause) => "elif",
        Some(Kind::TryClause) => "try",
        Some(Kind::ElseClause) => "else",
        Some(Kind::FinallyClause) => "finally",
        _ => match noun(clause, None).as_str() {
            "named handler" => "except as",
            "bare handler" => "bare except",
            _ => "except",
        },
    };
    clauses.iter().enumerate().map(word).collect::<Vec<_>>().join("/")
}

/// The noun for a hole, which only its place can tell.
pub(super) fn role(holder: Holder) -> String {
    let noun = match holder {
        Some((kind @ (Kind::List | Kind::Tuple | Kind::Set), _)) => {
            return format!("{} item", plain(kind));
        }
        Some((Kind::Arguments, _)) => "argument",
        Some((Kind::Class, _)) => "base class",
        Some((Kind::Comprehension, _)) => "filter",
        Some((Kind::Parameter, _)) => "default",
        Some((Kind::Return, _)) => "return value",
        Some((Kind::Raise, _)) => "cause",
        Some((Kind::Slice, _)) => "slice bound",
        Some((Kind::ExceptClause, 1)) => "exception type",
        Some((Kind::ExceptClause | Kind::WithItem, _)) => "`as` name",
        Some((Kind::Assign, _)) => "assignment target",
        Some((Kind::BinOp | Kind::BoolOp | Kind::Compare, _)) => "operand",
        Some((Kind::Conditional, _)) => "choice",
        None | Some((Kind::Block, _)) => "statement",
        _ => "value",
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
        Kind::TryClause => "`try` block",
        Kind::With => "`with` block",
        Kind::WithItem => "context manager",
        Kind::Delete => "`del`",
        Kind::YieldFrom => "`yield from`",
        Kind::None => "`None`",
        Kind::Conditional => "conditional expression",
        Kind::Compare | Kind::Chain => "comparison",
        Kind::BinOp | Kind::BoolOp | Kind::UnaryOp => "operation",
        Kind::Str => "string",
        Kind::Generator => "generator",
        _ if kind.is_comprehension() => "comprehension",
        _ if kind.is_statement() || matches!(kind, Kind::Await | Kind::Yield) => {
            return format!("`{kind:?}`").to_lowercase();
        }
        _ => return format!("{kind:?}").to_lowercase(),
    };
    noun.into()
}

#[cfg(test)]
mod tests {
    use super::plural;

    #[test]
    fn plurals_are_spelled_as_in_english() {
        let nouns = ["argument", "dict entry", "base class", "`elif` branch"];
        assert_eq!(
            nouns.map(plural),
            ["arguments", "dict entries", "base classes", "`elif` branches"]
        );
    }
}
