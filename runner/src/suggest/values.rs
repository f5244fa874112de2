//! Other values for a literal, or for a parameter, toward the boundaries that the hints name.

use mbhmpi_python::{Field, Kind, Node};

use super::catalogue::default_of;
use super::hints::Hints;
use super::syntax::{integer, is_literal, quoted, quoted_bytes, snake_case};

/// No input is made longer than this to meet a length.
const LONGEST: i64 = 64;
/// A longer string is a document, which is only edited inside.
const LONGEST_TEXT: usize = 48;
const LONGEST_PHRASE: usize = 16;

pub(super) struct Value {
    pub(super) code: String,
    /// Words for a test's name.
    pub(super) phrase: String,
    /// How far-fetched it is.
    pub(super) cost: u32,
    /// It is of a type that the code never names.
    pub(super) is_wrong: bool,
}

impl Value {
    pub(super) fn new(code: impl Into<String>, phrase: impl Into<String>, cost: u32) -> Self {
        Self { code: code.into(), phrase: phrase.into(), cost, is_wrong: false }
    }

    pub(super) fn dearer(self, more: u32) -> Self {
        Self { cost: self.cost + more, ..self }
    }

    /// One that is named after its code.
    pub(super) fn plain(code: String, cost: u32) -> Self {
        let name = snake_case(&code);
        let phrase = match code.as_str() {
            "''" | "\"\"" | "[]" | "()" | "{}" => "empty".to_owned(),
            _ if code.starts_with(['"', '\'']) && name.starts_with(char::is_numeric) => {
                "number_in_string".to_owned()
            }
            _ if code.starts_with('-') => format!("minus_{name}"),
            _ if name.len() > LONGEST_PHRASE || code.contains(['[', '(', '{']) => String::new(),
            _ if code.starts_with(char::is_alphabetic) => {
                snake_case(code.rsplit('.').next().unwrap_or_default())
            }
            _ => name,
        };
        Self::new(code, phrase, cost)
    }
}

/// Values to try in the place of `node`.
pub(super) fn instead_of(node: Node<'_>, hints: &Hints, quote: char) -> Vec<Value> {
    let mut values = match node.kind() {
        Kind::Bool => {
            vec![Value::plain(if node.label() == "True" { "False" } else { "True" }.into(), 3)]
        }
        Kind::None => vec![Value::plain("0".into(), 9), Value::plain(quoted("", quote), 9)],
        Kind::Float => floats(node, hints),
        Kind::Str | Kind::Bytes if node.label().len() > LONGEST_TEXT => Vec::new(),
        Kind::Str | Kind::Bytes => {
            let write = if node.kind() == Kind::Str { quoted } else { quoted_bytes };
            let texts = texts(node.label(), hints).into_iter();
            texts.map(|value| Value { code: write(&value.code, quote), ..value }).collect()
        }
        Kind::List | Kind::Tuple | Kind::Set | Kind::Dict => collections(node, hints, quote),
        _ => integer(node).map(|number| integers(number, hints)).unwrap_or_default(),
    };
    if !node.is(Field::Key) {
        values.extend(of_other_types(node, hints, quote));
    }
    values.retain(|value| value.code != node.text());
    values
}

pub(super) fn integers(own: i64, hints: &Hints) -> Vec<Value> {
    // An operand that had this very value probably got it from here.
    let distance = if hints.seen.contains(&own.to_string()) { 0 } else { 3 };
    let wanted =
        hints.integers.iter().zip(0..).map(|(&number, rank)| (number, distance + rank / 2));
    let usual = [(0, 4), (-1, 5), (1, 6), (own.saturating_add(1), 7), (own.saturating_sub(1), 7)];
    wanted.chain(usual).map(|(number, cost)| Value::plain(number.to_string(), cost)).collect()
}

fn floats(node: Node<'_>, hints: &Hints) -> Vec<Value> {
    let wanted = hints.integers.iter().map(|number| Value::plain(format!("{number}.0"), 3));
    let mut values: Vec<_> = wanted.collect();
    values.push(Value::new("0.0", "zero", 4));
    values.push(Value::new(format!("-{}", node.text()), "negative_number", 5));
    values.push(Value::new("0.5", "fraction", 6));
    values
}

/// Each value's `code` is the text itself.
pub(super) fn texts(own: &str, hints: &Hints) -> Vec<Value> {
    let cost_if = |names: &[&str], usual| if hints.names_any(names) { 1 } else { usual };
    let mut values = vec![
        Value::new("", "empty_string", 4),
        Value::new(own.to_uppercase(), "upper_case", cost_if(&["lower", "casefold", "isupper"], 9)),
        Value::new(own.to_lowercase(), "lower_case", cost_if(&["upper", "islower"], 11)),
        Value::new(
            format!(" {own} "),
            "surrounding_spaces",
            cost_if(&["strip", "lstrip", "rstrip", "isspace"], 10),
        ),
        Value::new(format!("{own}\t{own}"), "tab", cost_if(&["expandtabs"], 14)),
        Value::new(format!("{own}\n"), "trailing_newline", cost_if(&["splitlines"], 10)),
        Value::new(
            format!("{own}\u{e9}"),
            "non_ascii_text",
            cost_if(&["encode", "decode", "UnicodeDecodeError"], 11),
        ),
        Value::new(format!("{own}\n\n{own}"), "blank_line", cost_if(&["splitlines"], 12)),
        Value::new("invalid", "invalid_value", if hints.types.is_empty() { 9 } else { 4 }),
    ];
    let is_seen = hints.seen.contains(&quoted(own, '\''));
    for (wanted, rank) in hints.texts.iter().zip(0..).filter(|(wanted, _)| !wanted.is_empty()) {
        let (phrase, cost) = (name_of_text(wanted), rank / 2);
        // The first text is the nearest to the change, and may be the one that is changed.
        let distance = if is_seen { 0 } else { 2 + 4 * rank.min(1) };
        values.push(Value::new(wanted, &phrase, cost + distance));
        if !wanted.contains(char::is_alphanumeric) {
            values.extend(with_separator(own, wanted, &phrase, cost));
        } else {
            values.push(Value::new(
                format!("{wanted}{own}"),
                format!("leading_{phrase}"),
                cost + cost_if(&["startswith"], 11),
            ));
            values.push(Value::new(
                format!("{own}{wanted}"),
                format!("trailing_{phrase}"),
                cost + cost_if(&["endswith"], 11),
            ));
        }
    }
    if hints.names("len") {
        let lengths = hints.integers.iter().filter(|length| (1..=LONGEST).contains(*length));
        let resized = |&length: &i64| {
            own.chars().chain(['a']).cycle().take(length as usize).collect::<String>()
        };
        values.extend(
            lengths.map(|length| Value::new(resized(length), format!("length_{length}"), 4)),
        );
    }
    values
}

fn with_separator(own: &str, separator: &str, phrase: &str, cost: u32) -> Vec<Value> {
    let mut values = vec![
        Value::new(format!("{own}{separator}"), format!("trailing_{phrase}"), cost + 4),
        Value::new(format!("{separator}{own}"), format!("leading_{phrase}"), cost + 4),
    ];
    match own.rsplit_once(separator) {
        Some((_, last)) => values.extend([
            Value::new(format!("{own}{separator}{last}"), format!("extra_{phrase}"), cost + 2),
            Value::new(own.replace(separator, ""), format!("no_{phrase}"), cost + 4),
            Value::new(
                own.replacen(separator, &separator.repeat(2), 1),
                format!("double_{phrase}"),
                cost + 5,
            ),
        ]),
        None => {
            let (start, end) = own.split_at(own.floor_char_boundary(own.len() / 2));
            values.push(Value::new(format!("{start}{separator}{end}"), phrase, cost + 5));
            values.push(Value::new(format!("{own}{separator}{own}"), phrase, cost + 5));
        }
    }
    values
}

pub(super) fn name_of_text(text: &str) -> String {
    const NAMES: [(&str, &str); 16] = [
        (".", "dot"),
        (",", "comma"),
        ("-", "dash"),
        ("_", "underscore"),
        (":", "colon"),
        ("/", "slash"),
        ("\\", "backslash"),
        (" ", "space"),
        ("\n", "newline"),
        ("\r\n", "crlf"),
        ("\t", "tab"),
        ("=", "equals_sign"),
        ("#", "hash"),
        ("\"", "quote"),
        ("'", "quote"),
        ("+", "plus"),
    ];
    let known = NAMES.iter().find(|(own, _)| *own == text).map(|(_, name)| name.to_string());
    known
        .or(Some(snake_case(text)).filter(|name| !name.is_empty()))
        .unwrap_or("punctuation".to_owned())
}

fn collections(node: Node<'_>, hints: &Hints, quote: char) -> Vec<Value> {
    let items: Vec<_> = node.children().map(Node::text).collect();
    let write = |items: &[&str]| match (node.kind(), items) {
        (Kind::List, _) => format!("[{}]", items.join(", ")),
        (Kind::Tuple, [only]) => format!("({only},)"),
        (Kind::Tuple, _) => format!("({})", items.join(", ")),
        (Kind::Set, []) => "set()".to_owned(),
        _ => format!("{{{}}}", items.join(", ")),
    };
    let Some(&last) = items.last() else { return Vec::new() };
    let mut values =
        vec![Value::new(write(&[]), "no_items", 4), Value::new(write(&items[..1]), "one_item", 6)];
    if let Some(pair) = node
        .children()
        .next_back()
        .filter(|last| last.kind() == Kind::Pair && last.key().kind() == Kind::Str)
    {
        // It sorts before most keys, and is one that the code does not expect.
        let extra = format!("{}: {}", quoted("added", quote), pair.value().text());
        values.push(Value::new(write(&[&items[..], &[&extra]].concat()), "extra_key", 3));
        values.push(Value::new(write(&items[..items.len() - 1]), "missing_key", 7));
    }
    if matches!(node.kind(), Kind::List | Kind::Tuple) {
        let reversed: Vec<_> = items.iter().rev().copied().collect();
        values.push(Value::new(
            write(&reversed),
            "reversed_items",
            if hints.names_any(&["sorted", "sort"]) { 2 } else { 8 },
        ));
        values.push(Value::new(write(&[&items[..], &[last]].concat()), "repeated_item", 6));
        let counts =
            hints.integers.iter().filter(|count| hints.names("len") && (2..=6).contains(*count));
        let resized =
            |&count: &i64| items.iter().copied().cycle().take(count as usize).collect::<Vec<_>>();
        values.extend(
            counts.map(|count| Value::new(write(&resized(count)), format!("{count}_items"), 3)),
        );
    }
    values
}

/// Values of the types that the code asks for, and others that it may refuse.
fn of_other_types(node: Node<'_>, hints: &Hints, quote: char) -> Vec<Value> {
    let items = || node.children().map(Node::text).collect::<Vec<_>>().join(", ");
    let (kind, text) = (node.kind(), node.text());
    let mut values = Vec::new();
    let mut add = |types: &[&str], code: String, phrase: &str| {
        if hints.has_type(types) {
            values.push(Value::new(code, phrase, 3));
        }
    };
    match kind {
        Kind::Str => {
            add(&["bytes"], quoted_bytes(node.label(), quote), "bytes");
            add(
                &["UnicodeDecodeError", "UnicodeError"],
                quoted_bytes("\u{ff}", quote),
                "undecodable_bytes",
            );
        }
        Kind::Int | Kind::Float => {
            add(&["float"], "1.5".to_owned(), "float");
            add(&["bool"], "True".to_owned(), "bool");
            add(&["str"], quoted(text, quote), "string");
            add(&["OverflowError"], "10**400".to_owned(), "huge_number");
        }
        Kind::List if node.child_ids().len() > 1 => {
            add(&["tuple"], format!("({})", items()), "tuple");
        }
        Kind::Tuple => add(&["list"], format!("[{}]", items()), "list"),
        _ => {}
    }
    if matches!(kind, Kind::Str | Kind::Int) {
        add(&["list", "Sequence", "Iterable"], format!("[{text}]"), "list");
    }
    // What the code converts may come as another type.
    if kind == Kind::Str && hints.names("str") {
        values.push(Value::new("42", "number", 4));
    } else if kind == Kind::Int && hints.names_any(&["int", "float"]) {
        values.push(Value::new(quoted(text, quote), "string", 4));
    }
    if hints.has_type(&["TypeError"]) && kind != Kind::List {
        values.push(Value { is_wrong: true, ..Value::new("[]", "wrong_type", 4) });
    }
    let refuses = !hints.types.is_empty();
    values.push(Value {
        is_wrong: !hints.mentions_none,
        ..Value::new("None", "none", if hints.mentions_none { 4 } else { 12 })
    });
    let other = if matches!(kind, Kind::Int | Kind::Float) {
        quoted("text", quote)
    } else {
        "42".to_owned()
    };
    values.push(Value {
        is_wrong: true,
        ..Value::new(other, "wrong_type", if refuses { 4 } else { 13 })
    });
    values
}

/// Values for a parameter that a call leaves out, by its default and its annotation.
pub(super) fn for_parameter(parameter: Node<'_>, hints: &Hints, quote: char) -> Vec<Value> {
    if let Some(default) =
        default_of(parameter).filter(|&default| is_literal(default) && default.kind() != Kind::None)
    {
        let mut values = instead_of(default, hints, quote);
        values.retain(|value| !value.is_wrong && value.code != "None");
        values.sort_by_key(|value| value.cost);
        return values;
    }
    let annotation = parameter.annotation().text().to_lowercase();
    let words: Vec<_> =
        annotation.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let text = |text: &str| quoted(text, quote);
    let samples = |word: &&str| match *word {
        "bool" => Some(vec!["True".to_owned(), "False".to_owned()]),
        "int" => Some(hints.integers.iter().take(2).chain(&[3, 0]).map(i64::to_string).collect()),
        "float" => Some(vec!["1.5".to_owned(), "0.0".to_owned()]),
        "str" => Some(
            hints.texts.iter().take(2).map(String::as_str).chain(["text", ""]).map(text).collect(),
        ),
        "bytes" => Some(vec![quoted_bytes("data", quote)]),
        "list" | "sequence" | "iterable" | "collection" => {
            let items = match words.iter().skip_while(|other| *other != word).nth(1) {
                Some(&"str") => format!("{}, {}", text("a"), text("b")),
                Some(&("int" | "any" | "typing" | "none")) | None => "1, 2, 3".to_owned(),
                // A type variable.
                Some(name) if name.len() == 1 => "1, 2, 3".to_owned(),
                Some(_) => String::new(),
            };
            Some(vec![format!("[{items}]"), "[]".to_owned()])
        }
        "dict" | "mapping" => Some(vec![format!("{{{}: 1}}", text("a")), "{}".to_owned()]),
        _ => None,
    };
    let codes: Vec<String> = words.iter().find_map(samples).unwrap_or_else(|| {
        let is_open = words
            .iter()
            .all(|word| word.len() == 1 || ["optional", "none", "typing"].contains(word));
        if is_open && hints.mentions_none && default_of(parameter).is_some() {
            vec!["0".to_owned(), text("")]
        } else {
            Vec::new()
        }
    });
    // A text that was made up says nothing in a test's name.
    let value = |(code, cost): (String, u32)| match code == text("text") {
        true => Value::new(code, "", cost),
        false => Value::plain(code, cost),
    };
    codes.into_iter().zip(3..).map(value).collect()
}

/// Values for a key of `**kwargs`, by the code of its default.
pub(super) fn for_option(default: &str, quote: char) -> Vec<Value> {
    let (text, truth) = (Value::new(quoted("text", quote), "", 3), Value::plain("True".into(), 3));
    match (default, default.parse::<i64>()) {
        (_, Ok(number)) => vec![Value::plain(number.saturating_add(2).to_string(), 3)],
        ("True", _) => vec![Value::plain("False".into(), 3)],
        ("False", _) => vec![truth],
        _ if default.starts_with(['"', '\'']) => vec![text],
        _ if default.starts_with(['[', '(']) => vec![Value::plain("[1]".into(), 3)],
        _ => vec![truth.dearer(2), text.dearer(2)],
    }
}

/// `count_10`, `empty_name` or `upper_case`.
pub(super) fn named(name: Option<&str>, phrase: &str) -> String {
    let name = name.map(snake_case).unwrap_or_default();
    let is_value =
        phrase.starts_with(char::is_numeric) || !phrase.trim_start_matches("minus_").contains('_');
    match phrase {
        "0" if name.len() < 2 => "zero".to_owned(),
        "minus_1" if name.len() < 2 => "negative_number".to_owned(),
        _ if name.len() < 2 && phrase.starts_with(char::is_numeric) => String::new(),
        _ if name.len() < 2 || name == "value" && !phrase.starts_with(char::is_numeric) => {
            phrase.to_owned()
        }
        "" | "true" => name,
        "empty" | "empty_string" | "no_items" => format!("empty_{name}"),
        "invalid_value" => format!("invalid_{name}"),
        "minus_1" => format!("negative_{name}"),
        "upper_case" | "lower_case" => format!("{phrase}_{name}"),
        _ if is_value => format!("{name}_{phrase}"),
        _ => phrase.to_owned(),
    }
}
