//! A part of a file that the user names: `FILE::FUNCTION`, `FILE:LINE` or `FILE:FIRST-LAST`.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use mbhmpi_python::{Node, Source};
use mbhmpi_runtime::Mutation;

use crate::RunError;
use crate::places::{code_start, qualified_name};

/// How many definitions an error names.
const NAMED_DEFINITIONS: usize = 5;

#[derive(Debug, PartialEq)]
pub struct Part {
    pub file: PathBuf,
    span: Span,
}

#[derive(Debug, PartialEq)]
enum Span {
    /// A function, class or method, with dots between its name and those around it.
    Definition(String),
    Lines(RangeInclusive<usize>),
}

/// Where a part lies in its file.
pub(crate) enum Extent {
    /// A property or an overloaded function has several definitions.
    Text(Vec<Range<usize>>),
    Lines(RangeInclusive<usize>),
}

impl Part {
    /// The part that `text` names, if it has the form of one.
    pub fn parse(text: &str) -> Result<Option<Self>, RunError> {
        if let Some((file, name)) = text.split_once("::") {
            let span = Span::Definition(name.replace("::", "."));
            return Ok(Some(Self { file: file.into(), span }));
        }
        let Some((file, lines)) = text.rsplit_once(':') else { return Ok(None) };
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        match (first.parse(), last.parse()) {
            (Ok(first @ 1..), Ok(last)) if first <= last => {
                Ok(Some(Self { file: file.into(), span: Span::Lines(first..=last) }))
            }
            _ => Err(RunError::bad(text, "write FILE::FUNCTION, FILE:LINE or FILE:FIRST-LAST")),
        }
    }

    pub(crate) fn extent(&self, source: &Source) -> Result<Extent, RunError> {
        let tree = source.tree();
        let extent = match &self.span {
            Span::Definition(name) => definitions(tree.root(), name).map(Extent::Text),
            Span::Lines(lines) => match tree.position(source.text().trim_end().len()).line {
                last if last < *lines.start() => Err(format!("it ends at line {last}")),
                _ => Ok(Extent::Lines(lines.clone())),
            },
        };
        extent.map_err(|cause| RunError::bad(self.file.display(), cause))
    }
}

impl Extent {
    /// Whether the mutant's change begins here.
    pub(crate) fn holds(&self, mutant: &Mutation) -> bool {
        match self {
            Self::Text(ranges) => {
                ranges.iter().any(|range| (range.start..=range.end).contains(&code_start(mutant)))
            }
            Self::Lines(lines) => lines.contains(&mutant.line),
        }
    }
}

/// The definitions of this name. The names around it may be left out if that leaves no doubt.
fn definitions(module: Node<'_>, wanted: &str) -> Result<Vec<Range<usize>>, String> {
    let all = module.descendants().filter(|node| node.defined_name().is_some());
    let all: Vec<_> = all.map(|node| (qualified_name(node), node.range())).collect();
    let mut names: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let ending = format!(".{wanted}");
    let meant: Vec<_> = match names.contains(&wanted) {
        true => vec![wanted],
        false => names.iter().copied().filter(|name| name.ends_with(&ending)).collect(),
    };
    match meant[..] {
        [one] => Ok(all.iter().filter(|(name, _)| name == one).map(|(_, at)| at.clone()).collect()),
        [] => {
            let distance = |name: &&&str| {
                let own = name.rsplit('.').next().unwrap_or(name);
                strsim::levenshtein(name, wanted).min(strsim::levenshtein(own, wanted))
            };
            let nearest = names.iter().min_by_key(distance);
            let hint = nearest.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default();
            Err(format!("it has no function or class `{wanted}`{hint}"))
        }
        _ => {
            let some = meant[..meant.len().min(NAMED_DEFINITIONS)].join("`, `");
            Err(format!("`{wanted}` has {} meanings, such as `{some}`", meant.len()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_a_definition_or_lines() {
        let span = |text| Part::parse(text).map(|part| part.map(|part| part.span)).ok();
        assert_eq!(span("a.py::C::f"), Some(Some(Span::Definition("C.f".into()))));
        assert_eq!(span("a.py:3"), Some(Some(Span::Lines(3..=3))));
        assert_eq!(span("a:b.py:3-5"), Some(Some(Span::Lines(3..=5))));
        assert_eq!(span("a.py"), Some(None));
        for wrong in ["a.py:0", "a.py:5-3", "a.py:f", "a.py:3-"] {
            assert_eq!(span(wrong), None, "{wrong}");
        }
    }

    #[test]
    fn a_short_name_must_have_one_meaning() {
        let text = "class A:\n  def f(): 1\n  def g(): 1\n  def g(): 2\nclass B:\n  def f(): 1\n";
        let source = Source::from_text(text.to_owned()).unwrap();
        let count = |name| definitions(source.tree().root(), name).map(|ranges| ranges.len());
        assert_eq!([count("g"), count("B.f"), count("A")], [Ok(2), Ok(1), Ok(1)]);
        assert!(count("f").unwrap_err().ends_with("such as `A.f`, `B.f`"));
        assert!(count("gg").unwrap_err().ends_with("the nearest is `A.g`"));
    }
}
