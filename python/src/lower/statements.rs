//! Lowers statements, clauses and blocks.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::{Builder, span};
use crate::Kind;
use crate::layout::{skip_trivia, tail_end};
use crate::tree::flag::{BRACKETED, TARGET};

impl Builder<'_> {
    pub(super) fn statements(&mut self, body: &[Stmt]) {
        for statement in body {
            match statement {
                // A string on its own documents something, wherever it stands.
                Stmt::Expr(ast::StmtExpr { value, .. }) if value.is_string_literal_expr() => {
                    self.frozen(|b| b.statement(statement));
                }
                _ => self.statement(statement),
            }
        }
    }

    pub(super) fn block(&mut self, body: &[Stmt]) {
        self.node_from(Kind::Block, self.find(b':') + 1, |b| {
            b.statements(body);
            b.cursor = tail_end(b.text, b.cursor, ';').unwrap_or(b.cursor);
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        let range = span(statement);
        match statement {
            Stmt::Expr(s) => self.node(Kind::Expression, range, 0, |b| b.expression(&s.value)),
            Stmt::Assign(s) => self.node(Kind::Assign, range, 0, |b| {
                b.expressions(&s.targets);
                b.expression(&s.value);
            }),
            Stmt::AugAssign(s) => self.node(Kind::AugAssign, range, 0, |b| {
                b.expression(&s.target);
                b.operator(&format!("{}=", s.op.as_str()));
                b.expression(&s.value);
            }),
            Stmt::AnnAssign(s) => self.node(Kind::AnnAssign, range, 0, |b| {
                b.grouped(span(&*s.target), |b| b.expression(&s.target));
                b.annotation(Some(&s.annotation));
                b.optional_expression(s.value.as_deref());
            }),
            Stmt::Return(s) => {
                self.node(Kind::Return, range, 0, |b| b.optional_expression(s.value.as_deref()))
            }
            Stmt::Delete(s) => self.node(Kind::Delete, range, 0, |b| b.expressions(&s.targets)),
            Stmt::Raise(s) => self.node(Kind::Raise, range, 0, |b| {
                b.optional_expression(s.exc.as_deref());
                b.optional_expression(s.cause.as_deref());
            }),
            Stmt::Assert(s) => self.node(Kind::Assert, range, 0, |b| {
                b.expression(&s.test);
                b.optional_expression(s.msg.as_deref());
            }),
            Stmt::Import(s) => {
                self.node(Kind::Import, range.clone(), 0, |b| b.aliases(&s.names, range.end))
            }
            Stmt::ImportFrom(s) => self.node(Kind::ImportFrom, range, 0, |b| b.import_from(s)),
            Stmt::Global(s) => self.node(Kind::Global, range, 0, |b| b.identifiers(&s.names)),
            Stmt::Nonlocal(s) => self.node(Kind::Nonlocal, range, 0, |b| b.identifiers(&s.names)),
            // IPython's commands are only parsed in a mode that we never ask for.
            Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => self.node(Kind::Pass, range, 0, |_| ()),
            Stmt::Break(_) => self.node(Kind::Break, range, 0, |_| ()),
            Stmt::Continue(_) => self.node(Kind::Continue, range, 0, |_| ()),
            Stmt::TypeAlias(s) => self.node(Kind::TypeAlias, range, 0, |b| {
                b.expression(&s.name);
                b.type_parameters(s.type_params.as_deref());
                b.annotation(Some(&s.value));
            }),
            Stmt::If(s) => self.node_from(Kind::If, range.start, |b| b.if_clauses(s)),
            Stmt::For(s) => self.node_from(Kind::For, range.start, |b| {
                b.node_from(Kind::ForClause, range.start, |b| {
                    b.async_marker(s.is_async);
                    b.expression(&s.target);
                    b.expression(&s.iter);
                    b.block(&s.body);
                });
                b.plain_clause(Kind::ElseClause, &s.orelse);
            }),
            Stmt::While(s) => self.node_from(Kind::While, range.start, |b| {
                b.node_from(Kind::WhileClause, range.start, |b| {
                    b.expression(&s.test);
                    b.block(&s.body);
                });
                b.plain_clause(Kind::ElseClause, &s.orelse);
            }),
            Stmt::Try(s) => self.node_from(Kind::Try, range.start, |b| b.try_clauses(s)),
            Stmt::With(s) => self.node_from(Kind::With, range.start, |b| b.with(s)),
            Stmt::Match(s) => self.node_from(Kind::Match, range.start, |b| {
                b.expression(&s.subject);
                b.node_from(Kind::Cases, b.find(b':') + 1, |b| {
                    s.cases.iter().for_each(|case| b.case(case))
                });
            }),
            Stmt::FunctionDef(s) => self.node_from(Kind::Def, range.start, |b| b.function(s)),
            Stmt::ClassDef(s) => self.node_from(Kind::Class, range.start, |b| b.class(s)),
        }
    }

    fn identifiers(&mut self, names: &[ast::Identifier]) {
        names.iter().for_each(|name| self.identifier(name, 0));
    }

    /// An `else`, `try` or `finally` clause, if it has a body.
    fn plain_clause(&mut self, kind: Kind, body: &[Stmt]) {
        if !body.is_empty() {
            self.node_from(kind, self.next_token(b""), |b| b.block(body));
        }
    }

    fn if_clauses(&mut self, statement: &ast::StmtIf) {
        let clause =
            |builder: &mut Self, start: usize, is_elif: bool, test: &Expr, body: &[Stmt]| {
                builder.node_from(Kind::IfClause, start, |b| {
                    b.optional(is_elif.then_some("el"), |b, el| {
                        b.leaf(Kind::Marker, start..start + el.len(), 0, el)
                    });
                    b.expression(test);
                    b.block(body);
                });
            };
        clause(self, self.cursor, false, &statement.test, &statement.body);
        for other in &statement.elif_else_clauses {
            match &other.test {
                Some(test) => clause(self, span(other).start, true, test, &other.body),
                None => self.plain_clause(Kind::ElseClause, &other.body),
            }
        }
    }

    fn try_clauses(&mut self, statement: &ast::StmtTry) {
        self.plain_clause(Kind::TryClause, &statement.body);
        for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            self.node_from(Kind::ExceptClause, span(handler).start, |b| {
                b.cursor += "except".len();
                let star = statement.is_star.then(|| b.cursor..b.find(b'*') + 1);
                b.optional(star, |b, star| b.leaf(Kind::Marker, star, 0, "*"));
                b.optional_expression(handler.type_.as_deref());
                b.optional(handler.name.as_ref(), |b, name| b.identifier(name, TARGET));
                b.block(&handler.body);
            });
        }
        self.plain_clause(Kind::ElseClause, &statement.orelse);
        self.plain_clause(Kind::FinallyClause, &statement.finalbody);
    }

    fn with(&mut self, statement: &ast::StmtWith) {
        self.async_marker(statement.is_async);
        let start = skip_trivia(self.text, self.cursor + "with".len());
        let is_bracketed = statement.items.first().is_some_and(|first| start < span(first).start);
        self.open(Kind::WithItems, start, if is_bracketed { BRACKETED } else { 0 });
        for item in &statement.items {
            self.node(Kind::WithItem, span(item), 0, |b| {
                b.expression(&item.context_expr);
                b.optional_expression(item.optional_vars.as_deref());
            });
        }
        self.close(if is_bracketed { self.find(b')') + 1 } else { self.cursor });
        self.block(&statement.body);
    }

    fn case(&mut self, case: &ast::MatchCase) {
        self.node_from(Kind::Case, span(case).start, |b| {
            b.case_pattern(&case.pattern);
            b.optional_expression(case.guard.as_deref());
            b.block(&case.body);
        });
    }

    fn import_from(&mut self, statement: &ast::StmtImportFrom) {
        self.cursor += "from".len();
        let start = self.next_token(b"");
        let dots_end = || start + self.text[start..self.next_token(b".")].trim_end().len();
        let end = statement.module.as_ref().map_or_else(dots_end, |module| span(module).end);
        let name = statement.module.as_ref().map_or("", ast::Identifier::as_str);
        self.leaf(Kind::Name, start..end, 0, &(".".repeat(statement.level as usize) + name));
        self.aliases(&statement.names, span(statement).end);
    }

    fn aliases(&mut self, aliases: &[ast::Alias], end: usize) {
        let (start, flags) = match self.text.as_bytes()[end - 1] {
            b')' => (self.find(b'('), BRACKETED),
            _ => (aliases.first().map_or(end, |first| span(first).start), 0),
        };
        self.node(Kind::Aliases, start..end, flags, |b| {
            for alias in aliases {
                b.node(Kind::Alias, span(alias), 0, |b| {
                    b.identifier(&alias.name, if alias.asname.is_none() { TARGET } else { 0 });
                    b.optional(alias.asname.as_ref(), |b, name| b.identifier(name, TARGET));
                });
            }
        });
    }
}
