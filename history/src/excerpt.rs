//! Cuts a pair of files down to what a fix touched, since parsing is most of the time spent on it.
//!
//! Definitions are found by indentation alone. A string that spans lines can fool that, and then
//! the excerpt hardly ever parses, and the whole file is taken.

use std::ops::Range;

use mbhmpi_python::{Source, SourceError};
use rustc_hash::FxHashSet;

use crate::python2::is_python2;

/// Two versions of a file, with `...` in place of each function and class that is the same in both.
#[derive(Clone, Debug)]
pub struct Excerpts {
    pub fixed: Source,
    pub buggy: Source,
}

#[derive(Clone, Debug)]
pub struct Unparsable {
    pub is_python2: bool,
    /// The fixed excerpt and the buggy one.
    pub(crate) texts: [Vec<u8>; 2],
}

impl Excerpts {
    pub(crate) fn of(fixed: &[u8], buggy: &[u8]) -> Result<Self, Unparsable> {
        let parse = |fixed: &[u8], buggy: &[u8]| {
            let fixed = Source::decode_unchecked(fixed.to_vec())?;
            Ok(Self { fixed, buggy: Source::decode_unchecked(buggy.to_vec())? })
        };
        let texts = without_shared_definitions(fixed, buggy);
        let whole = |error: SourceError| {
            if is_python2(&error.line) { Err(error) } else { parse(fixed, buggy) }
        };
        let parsed = parse(&texts[0], &texts[1]).or_else(whole);
        parsed.map_err(|error| Unparsable { is_python2: is_python2(&error.line), texts })
    }
}

fn without_shared_definitions(fixed: &[u8], buggy: &[u8]) -> [Vec<u8>; 2] {
    let (in_fixed, in_buggy) = (definitions(fixed), definitions(buggy));
    [cut(fixed, &in_fixed, buggy, &in_buggy), cut(buggy, &in_buggy, fixed, &in_fixed)]
}

/// The lines of a definition, and the name of its class. Only there is it the same definition.
type Definition<'f> = (Range<usize>, &'f [u8]);

fn cut(file: &[u8], own: &[Definition<'_>], other: &[u8], others: &[Definition<'_>]) -> Vec<u8> {
    let shared: FxHashSet<_> =
        others.iter().map(|(range, class)| (&other[range.clone()], *class)).collect();
    let (mut excerpt, mut done) = (Vec::new(), 0);
    for (range, class) in own {
        let definition = &file[range.clone()];
        if range.start >= done && shared.contains(&(definition, class)) {
            let indentation = definition.len() - definition.trim_ascii_start().len();
            excerpt.extend(&file[done..range.start + indentation]);
            excerpt.extend(b"...\n");
            done = range.end;
        }
    }
    excerpt.extend(&file[done..]);
    excerpt
}

/// A definition whose end has not been seen yet.
struct Open<'f> {
    index: usize,
    /// Its keyword and its name, once they have been seen.
    head: &'f [u8],
    indentation: usize,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Decorators,
    Class,
    Function,
}

/// The lines of each class and outermost function, decorators included, outer ones first.
fn definitions(file: &[u8]) -> Vec<Definition<'_>> {
    let mut found: Vec<Definition<'_>> = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let (mut start, mut code_end) = (0, 0);
    for end in memchr::memchr_iter(b'\n', file).map(|at| at + 1).chain([file.len()]) {
        let line = std::mem::replace(&mut start, end)..end;
        let code = file[line.clone()].trim_ascii_start();
        let indentation = line.len() - code.len();
        match code.first() {
            None | Some(b'#') => continue,
            Some(b')' | b']' | b'}') => {}
            Some(_) => {
                let has_ended = |last: &mut Open| match last.stage {
                    Stage::Decorators => indentation < last.indentation,
                    _ => indentation <= last.indentation,
                };
                while let Some(ended) = open.pop_if(has_ended) {
                    found[ended.index].0.end = code_end;
                }
                let head = code.split(|c| matches!(c, b'(' | b':' | b'[')).next().unwrap_or(code);
                match (open.last_mut(), stage_begun_by(code)) {
                    (Some(Open { stage: Stage::Function, .. }), _) | (_, None) => {}
                    (Some(last), Some(stage)) if last.stage == Stage::Decorators => {
                        (last.stage, last.head) = (stage, head);
                    }
                    (outer, Some(stage)) => {
                        let class = outer.map_or(&[][..], |outer| outer.head);
                        open.push(Open { index: found.len(), head, indentation, stage });
                        found.push((line.start..file.len(), class));
                    }
                }
            }
        }
        code_end = end;
    }
    found
}

fn stage_begun_by(code: &[u8]) -> Option<Stage> {
    if code.starts_with(b"def ") || code.starts_with(b"async def ") {
        Some(Stage::Function)
    } else if code.starts_with(b"class ") {
        Some(Stage::Class)
    } else {
        code.starts_with(b"@").then_some(Stage::Decorators)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_that_becomes_like_that_of_another_class_is_not_shared() {
        let file = |b: u8| format!("class A:\n def f(): 1\nclass B:\n def f(): {b}\n");
        let [fixed, _] = without_shared_definitions(file(1).as_bytes(), file(2).as_bytes());
        assert_eq!(fixed, b"...\nclass B:\n def f(): 1\n");
    }

    #[test]
    fn only_the_changed_method_is_left() {
        let file = |value: u8| {
            format!(
                "import os\n@cache\ndef a(\n    x,\n):\n    def inner(): ...\n# note\n\
                 class B:\n    def b(self):\n        return {value}\n\n    @property\n    \
                 def c(self):\n        return 0\nclass C:\n    def d(self): ...\n"
            )
        };
        let [fixed, _] = without_shared_definitions(file(1).as_bytes(), file(2).as_bytes());
        assert_eq!(
            String::from_utf8(fixed).unwrap(),
            "import os\n...\n# note\nclass B:\n    def b(self):\n        return 1\n\n    ...\n...\n"
        );
    }
}
