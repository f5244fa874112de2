//! Lowers the patterns of `case` clauses. Nothing in them counts as a value that is read.

use ruff_python_ast::{self as ast, Expr, Pattern, Singleton};

use super::{Builder, span};
use crate::Kind;
use crate::tree::flag::{BRACKETED, TARGET, VALUE};

impl Builder<'_> {
    pub(super) fn case_pattern(&mut self, pattern: &Pattern) {
        let range = span(pattern);
        match pattern {
            Pattern::MatchValue(p) => self.unread(&p.value),
            Pattern::MatchSingleton(p) => match p.value {
                Singleton::None => self.leaf(Kind::None, range, 0, "None"),
                Singleton::True => self.leaf(Kind::Bool, range, 0, "True"),
                Singleton::False => self.leaf(Kind::Bool, range, 0, "False"),
            },
            Pattern::MatchSequence(p) => {
                let is_bracketed =
                    p.patterns.first().is_none_or(|first| range.start < span(first).start);
                let flags = if is_bracketed { BRACKETED } else { 0 };
                self.node(Kind::SequencePattern, range, flags, |b| b.case_patterns(&p.patterns));
            }
            Pattern::MatchMapping(p) => {
                self.node(Kind::MappingPattern, range, BRACKETED, |b| b.mapping_pattern(p))
            }
            Pattern::MatchClass(p) => self.node(Kind::ClassPattern, range, 0, |b| {
                b.unread(&p.cls);
                b.node(Kind::Arguments, span(&p.arguments), BRACKETED, |b| {
                    b.case_patterns(&p.arguments.patterns);
                    for keyword in &p.arguments.keywords {
                        b.node(Kind::Keyword, span(keyword), 0, |b| {
                            b.identifier(&keyword.attr, 0);
                            b.case_pattern(&keyword.pattern);
                        });
                    }
                });
            }),
            Pattern::MatchStar(p) => {
                self.node(Kind::Starred, range.clone(), 0, |b| {
                    b.capture(p.name.as_ref(), range.end)
                });
            }
            Pattern::MatchAs(p) => match &p.pattern {
                Some(inner) => self.node(Kind::AsPattern, range.clone(), 0, |b| {
                    b.case_pattern(inner);
                    b.capture(p.name.as_ref(), range.end);
                }),
                None => self.capture(p.name.as_ref(), range.end),
            },
            Pattern::MatchOr(p) => {
                self.node(Kind::OrPattern, range, 0, |b| b.case_patterns(&p.patterns))
            }
        }
    }

    fn case_patterns(&mut self, patterns: &[Pattern]) {
        patterns.iter().for_each(|pattern| self.case_pattern(pattern));
    }

    fn mapping_pattern(&mut self, mapping: &ast::PatternMatchMapping) {
        self.cursor += 1;
        for (key, pattern) in mapping.keys.iter().zip(&mapping.patterns) {
            self.node_from(Kind::Pair, self.next_token(b","), |b| {
                b.unread(key);
                b.grouped(span(pattern), |b| b.case_pattern(pattern));
            });
        }
        if let Some(rest) = &mapping.rest {
            self.node_from(Kind::DoubleStarred, self.next_token(b","), |b| {
                b.identifier(rest, TARGET)
            });
        }
    }

    /// A captured name, or the `_` that ends at `end`.
    fn capture(&mut self, name: Option<&ast::Identifier>, end: usize) {
        match name {
            Some(name) => self.identifier(name, TARGET),
            None => self.leaf(Kind::Name, end - 1..end, 0, "_"),
        }
    }

    fn unread(&mut self, expression: &Expr) {
        let first = self.tree.records.len();
        self.expression(expression);
        self.tree.records[first..].iter_mut().for_each(|record| record.flags &= !VALUE);
    }
}
