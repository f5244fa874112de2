//! Cuts a pair of files down to what a fix touched, since parsing is most of the time spent on it.
//!
//! Definitions are found by indentation alone. A string that spans lines can fool that, and then
//! the excerpt hardly ever parses, so the caller falls back on the whole file.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::FilePair;

impl FilePair {
    /// The fixed and the buggy file, with `...` in place of each function and class that is the
    /// same in the two.
    pub fn without_shared_definitions(&self) -> [Vec<u8>; 2] {
        let Self { fixed, buggy, .. } = self;
        let (in_fixed, in_buggy) = (definitions(fixed), definitions(buggy));
        [cut(fixed, &in_fixed, buggy, &in_buggy), cut(buggy, &in_buggy, fixed, &in_fixed)]
    }
}

fn cut(file: &[u8], own: &[Range<usize>], other: &[u8], others: &[Range<usize>]) -> Vec<u8> {
    let shared: FxHashSet<&[u8]> = others.iter().map(|range| &other[range.clone()]).collect();
    let (mut excerpt, mut done) = (Vec::new(), 0);
    for range in own {
        let definition = &file[range.clone()];
        if range.start >= done && shared.contains(definition) {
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
struct Open {
    index: usize,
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
fn definitions(file: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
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
                    found[ended.index].end = code_end;
                }
                match (open.last_mut(), stage_begun_by(code)) {
                    (Some(Open { stage: Stage::Function, .. }), _) | (_, None) => {}
                    (Some(last), Some(stage)) if last.stage == Stage::Decorators => {
                        last.stage = stage;
                    }
                    (_, Some(stage)) => {
                        open.push(Open { index: found.len(), indentation, stage });
                        found.push(line.start..file.len());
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
    fn only_the_changed_method_is_left() {
        let file = |value: u8| {
            format!(
                "import os\n@cache\ndef a(\n    x,\n):\n    def inner(): ...\n# note\n\
                 class B:\n    def b(self):\n        return {value}\n\n    @property\n    \
                 def c(self):\n        return 0\nclass C:\n    def d(self): ...\n"
            )
        };
        let pair = FilePair { path: String::new(), fixed: file(1).into(), buggy: file(2).into() };
        let [fixed, _] = pair.without_shared_definitions();
        assert_eq!(
            String::from_utf8(fixed).unwrap(),
            "import os\n...\n# note\nclass B:\n    def b(self):\n        return 1\n\n    ...\n...\n"
        );
    }
}
