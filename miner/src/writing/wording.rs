//! Says in words what a rewrite gets wrong: an operator's name, `doc`, `ask` and tag.

use mbhmpi_python::term::{self, Term, python};
use mbhmpi_python::{Keyword, Kind};
use mbhmpi_runtime::program::Pool;

use super::difference::Difference;
use super::hole_names::HoleNames;
use super::nouns::{indefinite, noun, plural, role, short_slug, slug, words_not_in, wrapping};
use crate::generalise::{Rewrite, Shape, Sides};
use crate::location::Location;
use crate::names::is_built_in_method;

pub(crate) struct Wording {
    /// The operator's name, without the keyword.
    pub(crate) name: String,
    /// Longer names, for when another operator has that one.
    pub(crate) longer_names: Vec<String>,
    pub(crate) doc: String,
    pub(crate) ask: String,
    pub(crate) tag: &'static str,
}

impl Wording {
    /// The wording for a cluster of the family of `shape`, with its own `pattern` and `location`.
    pub(crate) fn of(shape: &Shape, pattern: &[Term], location: &Location) -> Self {
        let difference = Difference::between(&shape.pattern, &shape.replacement);
        let Mistake { tag, name, mut doc, ask } =
            mistake(&shape.pattern, &shape.replacement, shape.pool, &difference);
        let mut words = words_not_in(pattern, &shape.pattern);
        if pattern != shape.pattern {
            doc += &format!(", as in `{}`", outline(pattern, &HoleNames::of(pattern, &[])));
        }
        if location.is_header && shape.pattern[0].kind().is_none_or(Kind::is_expression) {
            doc += &format!(", in {}", header_of(location.keywords[0]));
        }
        let places = location.keywords.iter().skip(usize::from(location.is_header));
        let places: Vec<_> = places.map(|keyword| indefinite(&format!("`{keyword}`"))).collect();
        if !places.is_empty() {
            doc += &format!(", inside {}", places.join(" in "));
        }
        words.extend(location.keywords.iter().skip(1).map(|keyword| format!("in {keyword}")));
        let name =
            short_slug(&[&name].into_iter().chain(&words).map(String::as_str).collect::<Vec<_>>());
        let whole = noun(&shape.pattern[0], None);
        let relation = if difference.holder.is_some() { "in" } else { "of" };
        let parts = pattern[0].children().last().map_or(0, |last| last.children().len());
        let longer = [format!("{relation} {whole}"), format!("{relation} {whole} {parts}")];
        let longer = longer.iter().filter(|_| !slug(&name).contains(&slug(&whole)));
        let longer_names = longer.map(|ending| slug(&format!("{name} {ending}"))).collect();
        Self { name: slug(&name), longer_names, doc: doc + ".", ask, tag }
    }

    /// The wording for a specific rewrite, by the names that it spells.
    pub(crate) fn of_rewrite(rewrite: &Rewrite) -> Self {
        // The place that spells the most says the most.
        let spelled =
            |place: &&Sides| term::parts(&place.pattern).filter(|part| part.is_telling()).count();
        let Sides { pattern, replacement } =
            rewrite.places.iter().rev().max_by_key(spelled).expect("a rewrite has a place");
        let difference = Difference::between(pattern, replacement);
        let Mistake { tag, name, mut doc, ask } = mistake(pattern, replacement, None, &difference);
        let is_named = rewrite.names().any(|word| doc.contains(word));
        if !is_named && tag == "omission" && term::parts(difference.lost).any(Term::is_telling) {
            doc += &format!(", as in `{}`", outline(difference.lost, &HoleNames::of(pattern, &[])));
        }
        let name = short_slug(&[&name]);
        let mut words: Vec<_> =
            rewrite.names().filter(|word| !name.contains(&slug(word))).collect();
        words.sort_by_key(|word| is_built_in_method(word));
        let mut names = words.into_iter().map(|word| slug(&format!("{name} at {word}")));
        let is_told = rewrite.names().any(|word| name.contains(&slug(word)));
        let first = if is_told { None } else { names.next() };
        Self {
            longer_names: names.collect(),
            name: first.unwrap_or(name),
            doc: doc + ".",
            ask,
            tag,
        }
    }
}

fn header_of(keyword: Keyword) -> String {
    let statement = indefinite(&format!("`{keyword}`"));
    match keyword {
        Keyword::If | Keyword::While => format!("the condition of {statement}"),
        Keyword::Try => "the exceptions that a handler catches".into(),
        Keyword::Assert => statement,
        _ => format!("the header of {statement}"),
    }
}

struct Mistake {
    tag: &'static str,
    name: String,
    /// A sentence without its full stop.
    doc: String,
    ask: String,
}

fn said(tag: &'static str, [name, doc, ask]: [&str; 3]) -> Mistake {
    Mistake { tag, name: name.into(), doc: doc.into(), ask: ask.into() }
}

fn mistake(
    pattern: &[Term],
    replacement: &[Term],
    pool: Option<Pool>,
    &Difference { holder, callee, lost, gained }: &Difference<'_>,
) -> Mistake {
    let is_absent = |term: &Term| term.kind() == Some(Kind::Absent);
    let is_in = |outer, inner: &Term| term::parts(outer).any(|part| part == inner);
    match (lost, gained) {
        _ if pool.is_some() => wrong_name(pool == Some(Pool::Locals)),
        (_, &[Term::Step(_, step)]) => off_by_one(step),
        ([_], []) if holder == Some((Kind::If, 0)) => {
            let doc =
                format!("Leaves out the first branch of {}", indefinite(&noun(&pattern[0], None)));
            said("omission", ["drop first branch", &doc, "Is every case handled?"])
        }
        ([argument], [])
            if let (Some(callee), Some((Kind::Arguments, _))) = (callee, holder)
                && term::parts(lost).any(Term::is_telling) =>
        {
            let (code, word) =
                (outline(lost, &HoleNames::of(pattern, &[])), argument.children().first());
            let word = word.map(Term::label).filter(|word| !word.is_empty()).unwrap_or(&code);
            let (name, doc) =
                (format!("{callee} without {word}"), format!("Calls `{callee}` without `{code}`"));
            said(
                "omission",
                [&name, &doc, &format!("Does each call of `{callee}` pass all that it must?")],
            )
        }
        ([lost], []) => omitted(&noun(lost, holder)),
        ([_, .., _], []) if holder.is_none() => omitted_together(lost.len(), "statement"),
        ([_, .., last], []) => omitted_together(lost.len(), &noun(last, holder)),
        ([lost], [gained]) if is_absent(gained) && lost.is_telling() => {
            omitted(&format!("{} {}", noun(lost, holder), role(holder)))
        }
        ([lost], [gained]) if is_absent(gained) => omitted(&noun(lost, holder)),
        ([], [gained, ..]) => added(&noun(gained, holder)),
        ([lost], [gained]) if is_absent(lost) => added(&noun(gained, holder)),
        ([wrapper], [kept]) if is_in(lost, kept) => unwrapped(wrapper, kept),
        ([kept], [wrapper]) if is_in(gained, kept) => added(&wrapping(wrapper, kept)),
        ([statement], [bare])
            if bare.kind() == Some(Kind::Expression) && is_in(lost, &bare.children()[0]) =>
        {
            let verb = match statement.kind() {
                Some(Kind::Return) => "return",
                Some(Kind::Raise) => "raise",
                _ => "keep",
            };
            let doc = format!("Works out a value and does not {verb} it");
            said("omission", [&format!("fail to {verb}"), &doc, "Is any result thrown away?"])
        }
        ([first, Term::Run(_), _], [_, _, last]) if holder.is_none() => {
            let (name, way) =
                if first == last { ("run too late", "down") } else { ("run too early", "up") };
            let doc = format!("Moves a statement {way} past others");
            said("order", [name, &doc, "Does each step come at the right time?"])
        }
        ([first, _, ..], _)
            if lost.len() == gained.len() && gained.iter().all(|term| is_in(lost, term)) =>
        {
            let is_pair = lost.len() == 2 || holder.is_some_and(|(kind, _)| !kind.is_variadic());
            reordered(if is_pair { "swap" } else { "reorder" }, &noun(first, holder))
        }
        ([wrapper], [_, _, ..])
            if matches!(wrapper.kind(), Some(Kind::Try | Kind::With))
                && gained.iter().all(|term| term.kind() != wrapper.kind()) =>
        {
            let whole = noun(wrapper, None);
            let doc = format!(
                "Writes {} as plain statements, which an exception cuts short",
                indefinite(&whole)
            );
            said(
                "omission",
                [&format!("flatten {whole}"), &doc, "Does the cleanup run after an exception too?"],
            )
        }
        ([chain], [first, second]) if is_two_ifs(chain, first, second) => said(
            "confusion",
            ["if for elif", "Writes `if` where `elif` is meant", "Can two branches both run?"],
        ),
        ([first, second], [chain]) if is_two_ifs(chain, first, second) => said(
            "confusion",
            ["elif for if", "Writes `elif` where `if` is meant", "Does one branch hide another?"],
        ),
        ([block], [_, _]) if block.kind().is_some_and(Kind::is_compound) => moved("out of", block),
        ([block, _], [_]) if block.kind().is_some_and(Kind::is_compound) => moved("into", block),
        _ => replaced(pattern, replacement, lost, gained),
    }
}

/// Whether `first` and `second` share out the branches of `chain`.
fn is_two_ifs(chain: &Term, first: &Term, second: &Term) -> bool {
    [chain, first, second].iter().all(|term| term.kind() == Some(Kind::If))
        && chain.children().len() == first.children().len() + second.children().len()
}

fn wrong_name(is_variable: bool) -> Mistake {
    let thing = if is_variable { "variable" } else { "attribute" };
    let doc = format!("Uses another {thing} that the function mentions");
    let ask = format!("Is each {thing} the one that is meant?");
    said("wrong_name", [&format!("wrong {thing}"), &doc, &ask])
}

fn off_by_one(step: i8) -> Mistake {
    let (name, size) = if step > 0 { ("one more", "large") } else { ("one less", "small") };
    let doc = format!("Makes an integer too {size} by one");
    said("wrong_value", [name, &doc, "Is each number exactly right?"])
}

fn omitted(thing: &str) -> Mistake {
    let one = indefinite(thing);
    let ask = match thing {
        "guard" => "Is there a special case that needs a check first?".into(),
        "assignment" => "Is all state set, and brought up to date?".into(),
        "call statement" => "Is a step missing, such as a close, a flush or a reset?".into(),
        "wrapping call" | "method call" => "Does any value need converting or cleaning up?".into(),
        "keyword argument" => "Is every option passed on to the calls that need it?".into(),
        _ if thing.ends_with("of an `and`") => "Does each condition check all that it must?".into(),
        _ if thing.ends_with("of an `or`") => "Is an alternative or a fallback missing?".into(),
        _ if thing.ends_with("of a pair") => "Does each tuple hold all that it should?".into(),
        _ if thing.ends_with("branch") => "Is every case handled?".into(),
        _ if thing.contains(" side of ") => "Does each calculation have all of its terms?".into(),
        _ => format!("Is {one} missing?"),
    };
    said("omission", [&format!("drop {thing}"), &format!("Leaves out {one}"), &ask])
}

fn omitted_together(count: usize, thing: &str) -> Mistake {
    let count = ["two", "three"].get(count - 2).unwrap_or(&"several");
    let things = plural(thing);
    let (name, doc) =
        (format!("drop {count} {things}"), format!("Leaves out {count} {things} in a row"));
    said("omission", [&name, &doc, &omitted(thing).ask])
}

fn added(thing: &str) -> Mistake {
    let doc = format!("Adds {} that does not belong", indefinite(thing));
    said("excess", [&format!("add {thing}"), &doc, "Is there anything here that should not be?"])
}

fn reordered(verb: &str, thing: &str) -> Mistake {
    let doc = format!("Puts {thing}s in the wrong order");
    said(
        "order",
        [&format!("{verb} {thing}s"), &doc, &format!("Are the {thing}s in the right order?")],
    )
}

fn moved(way: &str, statement: &Term) -> Mistake {
    let block = noun(statement, None);
    let doc = format!("Moves a statement {way} {}", indefinite(&block));
    said(
        "order",
        [
            &format!("move {way} {block}"),
            &doc,
            "Is each statement indented as far as it should be?",
        ],
    )
}

fn unwrapped(wrapper: &Term, kept: &Term) -> Mistake {
    let (parts, whole) = (wrapper.children(), noun(wrapper, None));
    let holds_kept = |part: &Term| term::parts(std::slice::from_ref(part)).any(|term| term == kept);
    let slot = parts.iter().position(holds_kept).unwrap_or(0);
    let side = if slot == 0 {
        "first"
    } else if slot + 1 == parts.len() {
        "last"
    } else {
        "middle"
    };
    let (name, doc, ask) = match wrapper.kind() {
        Some(Kind::If) if parts.len() == 1 => (
            "drop condition".into(),
            "Runs a block whether or not its condition holds".into(),
            "Should any statement run only in some cases?",
        ),
        Some(kind @ (Kind::If | Kind::Conditional)) => (
            format!("only {side} {}", if kind == Kind::If { "branch" } else { "choice" }),
            format!("Always takes the {side} branch of {}", indefinite(&whole)),
            "Is there a case that needs other treatment?",
        ),
        Some(Kind::Try) if slot > 0 => (
            format!("only {}", noun(&parts[slot], None)),
            format!("Runs only the {} of {}", noun(&parts[slot], None), indefinite(&whole)),
            "Is there a better way that should be tried first?",
        ),
        Some(kind) if kind.is_compound() => (
            format!("unwrap {whole}"),
            format!("Runs a block without the {whole} around it"),
            match kind {
                Kind::Try | Kind::With => "What can raise here, and what happens then?",
                _ => "Should any statement run more than once?",
            },
        ),
        Some(Kind::Keyword) => (
            "pass by position".into(),
            "Passes by position what should go by keyword".into(),
            "Does each argument reach the parameter that is meant?",
        ),
        _ => return omitted(&wrapping(wrapper, kept)),
    };
    said("omission", [&name, &doc, ask])
}

fn replaced(pattern: &[Term], replacement: &[Term], lost: &[Term], gained: &[Term]) -> Mistake {
    let words = |own: &[Term], other| match words_not_in(own, other).join(" ") {
        words if words.is_empty() => {
            own.first().map_or(String::new(), |term| noun(term, Some((Kind::Expression, 0))))
        }
        words => words,
    };
    let names = HoleNames::of(pattern, replacement);
    let (meant, written) = (outline(pattern, &names), outline(replacement, &names));
    let is_statement =
        |side: &[Term]| side.first().and_then(Term::kind).is_some_and(Kind::is_statement);
    let name = match (lost, gained) {
        ([meant], [written]) if is_statement(lost) && is_statement(gained) => {
            format!("{} for {}", noun(written, None), noun(meant, None))
        }
        _ if words_not_in(replacement, pattern).is_empty()
            && !words_not_in(pattern, replacement).is_empty() =>
        {
            format!("without {}", words_not_in(pattern, replacement).join(" "))
        }
        ([meant], [_]) if meant.hole().is_some() => format!("stray {}", words(gained, lost)),
        _ => format!("{} for {}", words(gained, lost), words(lost, gained)),
    };
    let doc = format!("Writes `{written}` where `{meant}` is meant");
    said("confusion", [&name, &doc, &format!("Is the form `{written}` right wherever it is used?")])
}

/// One side of a rewrite on one line, with a word for each hole.
fn outline(side: &[Term], names: &HoleNames) -> String {
    let spell = |hole: &Term| match *hole {
        Term::Hole(hole) | Term::Name(hole) if !names.get(hole).starts_with("step") => {
            names.get(hole).into()
        }
        _ => "…".to_owned(),
    };
    let code = python(side, &spell).unwrap_or_default();
    code.lines().map(str::trim).fold(String::new(), |text, line| {
        let continues =
            ["else", "elif ", "except", "finally"].iter().any(|word| line.starts_with(word));
        let gap = if text.is_empty() {
            ""
        } else if text.ends_with(':') || continues || text.starts_with('@') {
            " "
        } else {
            "; "
        };
        text + gap + line
    })
}
