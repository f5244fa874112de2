//! The words that may stand in a slot, each with its explanation and its definition.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use lsp_types::CompletionItemKind as Kind;
use mbhmpi_compiler::{Analysis, Location};
use mbhmpi_grammar::syntax::{Operator, Use};
use mbhmpi_grammar::{Span, quote};
use mbhmpi_python::Keyword;
use mbhmpi_runtime::program::{
    Class, Enclosure, Measure, Pool, Relation, Severity, Surrounding, Trail,
};
use strum::{EnumMessage, VariantArray};

use crate::lsp::context::{Context, Slot};
use crate::lsp::glossary::{
    ABOUT, CLAUSES, FIELDS, Glossary, ITEMS, OUTERMOST, PLACES, PREFIXES, VERBS,
};

pub(crate) struct Meaning {
    pub(crate) word: String,
    pub(crate) kind: Kind,
    /// Markdown.
    pub(crate) explanation: String,
    pub(crate) definition: Option<Location>,
}

pub(crate) fn meanings(context: &Context, analysis: &Analysis) -> Vec<Meaning> {
    let keywords = |wildcard: &'static str, suffix: &'static str| {
        let names = Keyword::VARIANTS.iter().map(|&keyword| keyword.into()).chain([wildcard]);
        names.map(move |name: &str| Meaning::new(format!("{name}{suffix}"), Kind::KEYWORD, ""))
    };
    match context.slot {
        Slot::Free => Vec::new(),
        Slot::Item => glossary(ITEMS).collect(),
        Slot::Pack => packs(analysis),
        Slot::Definition => keywords("any", ".").collect(),
        Slot::Field => glossary(FIELDS).collect(),
        Slot::About => glossary(ABOUT).collect(),
        Slot::Place => glossary(PLACES).collect(),
        Slot::Severity => vocabulary::<Severity>().collect(),
        Slot::Tag => tags(analysis, "").collect(),
        Slot::Hole => holes(context, analysis),
        Slot::Subject => {
            let words = vocabulary::<Surrounding>();
            let words = words.chain(vocabulary::<Measure>()).chain(conditions(analysis));
            holes(context, analysis).into_iter().chain(words).chain(glossary(PREFIXES)).collect()
        }
        Slot::Verb => {
            glossary(VERBS).chain(vocabulary::<Trail>()).chain(vocabulary::<Relation>()).collect()
        }
        Slot::Class => vocabulary::<Class>().collect(),
        Slot::Around => vocabulary::<Enclosure>().chain(vocabulary::<Class>()).collect(),
        Slot::Pool => vocabulary::<Pool>().collect(),
        Slot::Clause => glossary(CLAUSES).collect(),
        Slot::Keyword => keywords("_", "").collect(),
        Slot::Member => {
            members(analysis).chain(keywords("any", ".*")).chain(tags(analysis, "tag:")).collect()
        }
        Slot::Label => labels(context, analysis).chain(glossary(OUTERMOST)).collect(),
    }
}

impl Meaning {
    fn new(word: impl Into<String>, kind: Kind, explanation: impl Into<String>) -> Self {
        Self { word: word.into(), kind, explanation: explanation.into(), definition: None }
    }

    fn defined_at(self, location: Location) -> Self {
        Self { definition: Some(location), ..self }
    }
}

fn glossary(entries: Glossary) -> impl Iterator<Item = Meaning> {
    entries.iter().map(|(word, explanation)| Meaning::new(*word, Kind::KEYWORD, *explanation))
}

fn vocabulary<T: VariantArray + EnumMessage + Display>() -> impl Iterator<Item = Meaning> {
    T::VARIANTS.iter().map(|word| {
        Meaning::new(word.to_string(), Kind::ENUM_MEMBER, word.get_documentation().unwrap_or(""))
    })
}

/// What the file uses, as it spells it, and the other standard packs.
fn packs(analysis: &Analysis) -> Vec<Meaning> {
    let root = analysis.root();
    let mut packs = Vec::new();
    for (Use { source: name, .. }, used) in root.syntax.uses.iter().zip(&root.used) {
        let unit = analysis
            .units()
            .iter()
            .find(|unit| used.iter().any(|document| Arc::ptr_eq(document, &unit.document)));
        let about = unit
            .and_then(|unit| Some(&unit.document.text()[unit.syntax.about.as_ref()?.span.clone()]));
        let explanation = about.map(|about| block("mbr", about)).unwrap_or_default();
        let pack =
            Meaning::new(&root.document.text()[name.span.clone()], Kind::MODULE, explanation);
        packs.extend(used.as_ref().map(|document| pack.defined_at(document.at(&(0..0)))));
    }
    for name in mbhmpi_rules::names().into_iter().map(|name| format!("std:{name}")) {
        if packs.iter().all(|pack| pack.word != name) {
            packs.push(Meaning::new(name, Kind::MODULE, ""));
        }
    }
    packs
}

fn tags(analysis: &Analysis, prefix: &str) -> impl Iterator<Item = Meaning> {
    let tags: BTreeSet<_> =
        analysis.pack().operators.iter().flat_map(|operator| &operator.tags).collect();
    tags.into_iter().map(move |tag| Meaning::new(format!("{prefix}{tag}"), Kind::CONSTANT, ""))
}

/// The operators and sets in scope.
pub(crate) fn members(analysis: &Analysis) -> impl Iterator<Item = Meaning> {
    const LISTED: usize = 30;
    let operators = analysis.operators().zip(&analysis.mentions().operators);
    let operators = operators.map(|((document, operator), mention)| {
        Meaning::new(mention, Kind::FUNCTION, explain(operator, document.text()))
            .defined_at(document.at(&operator.name.span))
    });
    let sets = analysis.sets().zip(&analysis.mentions().sets).map(
        |((document, set, members), mention)| {
            let name =
                |&index: &u32| format!("- `{}`\n", analysis.pack().operators[index as usize].name);
            let listing: String = members.iter().take(LISTED).map(name).collect();
            let more = if members.len() > LISTED { "- …" } else { "" };
            let explanation = format!("A set of {}:\n\n{listing}{more}", members.len());
            Meaning::new(mention, Kind::ENUM, explanation).defined_at(document.at(&set.name.span))
        },
    );
    operators.chain(sets)
}

/// The named conditions in scope.
pub(crate) fn conditions(analysis: &Analysis) -> impl Iterator<Item = Meaning> {
    let units = analysis.units().iter();
    let all = units.flat_map(|unit| {
        unit.syntax.conditions.iter().map(|condition| (&unit.document, condition))
    });
    all.zip(&analysis.mentions().conditions).map(|((document, condition), mention)| {
        Meaning::new(mention, Kind::METHOD, block("mbr", &document.text()[condition.span.clone()]))
            .defined_at(document.at(&condition.name.span))
    })
}

fn block(language: &str, code: &str) -> String {
    let fence = quote::fence(code);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// An operator's words, rewrites and examples. A pack's text never becomes markup.
fn explain(operator: &Operator, text: &str) -> String {
    const SHOWN: usize = 5;
    let prose = |text: &str| {
        let is_markup = |c: &char| "\\`*_[]<>&#|~".contains(*c);
        let escaped = text
            .chars()
            .flat_map(|c| Some(c).filter(is_markup).map(|_| '\\').into_iter().chain([c]));
        escaped.collect::<String>()
    };
    let mut parts = vec![format!("`{}`", operator.name.text)];
    parts.extend(
        operator.deprecated.iter().map(|advice| format!("**Deprecated.** {}", prose(&advice.text))),
    );
    parts.extend(operator.doc.iter().chain(&operator.ask).map(|words| prose(&words.text)));
    let rewrites = operator.rewrites.iter().map(|rewrite| text[rewrite.span.clone()].to_owned());
    let fixes = operator.fixes.iter().map(|fix| format!("fix {}", &text[fix.span.clone()]));
    let fixes = fixes.chain(operator.finds.iter().map(|find| text[find.span.clone()].to_owned()));
    parts.push(block(
        "mbr",
        &rewrites.take(SHOWN).chain(fixes.take(SHOWN)).collect::<Vec<_>>().join("\n"),
    ));
    for example in operator.examples.iter().take(SHOWN) {
        let outcome = match &example.mutant {
            Some(mutant) => format!("# becomes\n{}", mutant.code),
            None => "# has no mutant".to_owned(),
        };
        parts.push(block("python", &format!("{}\n{outcome}", example.source.code)));
    }
    parts.join("\n\n")
}

fn labels(context: &Context, analysis: &Analysis) -> impl Iterator<Item = Meaning> {
    let in_template = context.before.iter().take_while(|(token, _)| *token != "apply").count();
    let labelled = context.before[..in_template].windows(2).filter(|pair| pair[1].0 == ":");
    labelled.map(|pair| {
        let (label, span) = &pair[0];
        Meaning::new(*label, Kind::VARIABLE, "").defined_at(analysis.root().document.at(span))
    })
}

/// The holes of the rewrite at the cursor, each where it first stands.
fn holes(context: &Context, analysis: &Analysis) -> Vec<Meaning> {
    let is_arrow = |tokens: &[(&str, Span)]| tokens[1].0 == "=" && tokens[2].0 == ">";
    let is_further = |tokens: &[(&str, Span)]| {
        let before: Vec<_> = tokens.iter().rev().take(2).map(|(token, _)| *token).collect();
        matches!(before[..], ["also" | "every", ..] | ["class", "in"])
    };
    let mut patterns = context.before.windows(3).enumerate().filter(|(_, tokens)| is_arrow(tokens));
    let rewrite = patterns.rfind(|(index, _)| !is_further(&context.before[..*index]));
    let find = context.before.iter().rposition(|(token, _)| *token == "find");
    let pattern = match rewrite.map(|(index, _)| index).max(find) {
        Some(index) => index,
        None if context.before.first().is_some_and(|(token, _)| *token == "condition") => 0,
        None => context.before.len(),
    };
    let mut holes: Vec<Meaning> = Vec::new();
    for (token, span) in &context.before[pattern..] {
        for (offset, _) in token.match_indices('$').filter(|(at, _)| !token[..*at].ends_with('$')) {
            let name = token[offset..].trim_start_matches('$');
            let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let (start, end) = (span.start + offset, span.end - rest.len());
            let hole = &token[offset..token.len() - rest.len()];
            let is_named = !matches!(hole.trim_start_matches('$'), "" | "_");
            if is_named
                && start != context.word.start
                && holes.iter().all(|known| known.word != hole)
            {
                let place = analysis.root().document.at(&(start..end));
                holes.push(Meaning::new(hole, Kind::VARIABLE, "").defined_at(place));
            }
        }
    }
    holes
}
