//! Lowers expressions.

use std::ops::Range;

use ruff_python_ast::{self as ast, Expr, ExprContext};

use super::{Builder, span};
use crate::Kind;
use crate::layout::skip_trivia;
use crate::tree::flag::{BRACKETED, TARGET, VALUE};

fn role(context: ExprContext) -> u8 {
    if context.is_load() { VALUE } else { TARGET }
}

impl Builder<'_> {
    pub(super) fn expressions(&mut self, expressions: &[Expr]) {
        expressions.iter().for_each(|expression| self.expression(expression));
    }

    pub(super) fn optional_expression(&mut self, expression: Option<&Expr>) {
        self.optional(expression, Self::expression);
    }

    pub(super) fn expression(&mut self, expression: &Expr) {
        let range = span(expression);
        match expression {
            Expr::Name(e) => self.leaf(Kind::Name, range, role(e.ctx), e.id.as_str()),
            Expr::Attribute(e) => self.node(Kind::Attribute, range, role(e.ctx), |b| {
                b.expression(&e.value);
                b.identifier(&e.attr, 0);
            }),
            Expr::Call(e) => self.node(Kind::Call, range, VALUE, |b| {
                b.expression(&e.func);
                b.arguments(&e.arguments);
            }),
            Expr::Subscript(e) => self.node(Kind::Subscript, range, role(e.ctx), |b| {
                b.expression(&e.value);
                b.expression(&e.slice);
            }),
            Expr::Slice(e) => self.node(Kind::Slice, range, 0, |b| {
                for part in [&e.lower, &e.upper, &e.step] {
                    b.optional_expression(part.as_deref());
                }
            }),
            Expr::NumberLiteral(e) => self.number(&e.value, range),
            Expr::BooleanLiteral(e) => {
                self.leaf(Kind::Bool, range, VALUE, if e.value { "True" } else { "False" })
            }
            Expr::NoneLiteral(_) => self.leaf(Kind::None, range, VALUE, "None"),
            // IPython's commands are only parsed in a mode that we never ask for.
            Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => {
                self.leaf(Kind::Ellipsis, range, VALUE, "...")
            }
            Expr::StringLiteral(e) => self.string(e),
            Expr::BytesLiteral(e) => self.bytes(e),
            Expr::FString(e) => self.f_string(e),
            Expr::TString(e) => self.t_string(e),
            Expr::BoolOp(e) => self.boolean_operation(e),
            Expr::BinOp(e) => self.node(Kind::BinOp, range, VALUE, |b| {
                b.expression(&e.left);
                b.operator(e.op.as_str());
                b.expression(&e.right);
            }),
            Expr::UnaryOp(e) => self.node(Kind::UnaryOp, range, VALUE, |b| {
                b.operator(e.op.as_str());
                b.expression(&e.operand);
            }),
            Expr::Compare(e) => {
                let kind = if e.ops.len() == 1 { Kind::Compare } else { Kind::Chain };
                self.node(kind, range, VALUE, |b| {
                    b.expression(&e.left);
                    for (operator, operand) in e.ops.iter().zip(&e.comparators) {
                        b.operator(operator.as_str());
                        b.expression(operand);
                    }
                });
            }
            Expr::Named(e) => self.node(Kind::Walrus, range, VALUE, |b| {
                b.expression(&e.target);
                b.expression(&e.value);
            }),
            Expr::Lambda(e) => self.node(Kind::Lambda, range, VALUE, |b| {
                let start = b.cursor + "lambda".len();
                let parameters = e.parameters.as_deref();
                let end = parameters.map_or(start, |parameters| span(parameters).end);
                b.node(Kind::Parameters, start..end, 0, |b| {
                    parameters.into_iter().for_each(|p| b.parameters(p))
                });
                b.expression(&e.body);
            }),
            Expr::If(e) => self.node(Kind::Conditional, range, VALUE, |b| {
                for part in [&e.body, &e.test, &e.orelse] {
                    b.expression(part);
                }
            }),
            Expr::Await(e) => self.node(Kind::Await, range, VALUE, |b| b.expression(&e.value)),
            Expr::Yield(e) => {
                self.node(Kind::Yield, range, VALUE, |b| b.optional_expression(e.value.as_deref()))
            }
            Expr::YieldFrom(e) => {
                self.node(Kind::YieldFrom, range, VALUE, |b| b.expression(&e.value))
            }
            Expr::Starred(e) => self.node(Kind::Starred, range, 0, |b| b.expression(&e.value)),
            Expr::List(e) => {
                self.node(Kind::List, range, role(e.ctx) | BRACKETED, |b| b.expressions(&e.elts))
            }
            Expr::Set(e) => {
                self.node(Kind::Set, range, VALUE | BRACKETED, |b| b.expressions(&e.elts))
            }
            Expr::Tuple(e) => {
                let brackets = if e.parenthesized { BRACKETED } else { 0 };
                self.node(Kind::Tuple, range, role(e.ctx) | brackets, |b| b.expressions(&e.elts));
            }
            Expr::Dict(e) => self.node(Kind::Dict, range, VALUE | BRACKETED, |b| {
                b.cursor += 1;
                e.items.iter().for_each(|item| b.entry(item.key.as_ref(), &item.value));
            }),
            Expr::ListComp(e) => self.node(Kind::ListComp, range, VALUE | BRACKETED, |b| {
                b.expression(&e.elt);
                b.comprehensions(&e.generators);
            }),
            Expr::SetComp(e) => self.node(Kind::SetComp, range, VALUE | BRACKETED, |b| {
                b.expression(&e.elt);
                b.comprehensions(&e.generators);
            }),
            Expr::DictComp(e) => self.node(Kind::DictComp, range, VALUE | BRACKETED, |b| {
                b.cursor += 1;
                b.entry(Some(&e.key), &e.value);
                b.comprehensions(&e.generators);
            }),
            Expr::Generator(e) => {
                let start = skip_trivia(self.text, range.start + usize::from(e.parenthesized));
                let end = e.generators.last().map_or(range.end, |last| span(last).end);
                self.node(Kind::Generator, start..end, VALUE, |b| {
                    b.expression(&e.elt);
                    b.comprehensions(&e.generators);
                });
            }
        }
    }

    /// The operator that comes next. `is not` and `not in` may have any space between their words.
    pub(super) fn operator(&mut self, operator: &str) {
        let start = self.next_token(b")");
        let end = match operator.split_once(' ') {
            Some((first, second)) => skip_trivia(self.text, start + first.len()) + second.len(),
            None => start + operator.len(),
        };
        self.leaf(Kind::Operator, start..end, 0, operator);
    }

    fn number(&mut self, number: &ast::Number, range: Range<usize>) {
        let spelling = &self.text[range.clone()];
        match number {
            ast::Number::Int(_) if !spelling.starts_with('0') && !spelling.contains('_') => {
                self.leaf(Kind::Int, range, VALUE, spelling);
            }
            ast::Number::Int(value) => {
                self.leaf(Kind::Int, range, VALUE, &value.to_string().replace('_', ""))
            }
            ast::Number::Float(value) => {
                self.leaf(Kind::Float, range, VALUE, &format!("{value:?}"))
            }
            ast::Number::Complex { imag, .. } => {
                self.leaf(Kind::Float, range, VALUE, &format!("{imag:?}j"))
            }
        }
    }

    fn boolean_operation(&mut self, operation: &ast::ExprBoolOp) {
        let Some((first, rest)) = operation.values.split_first() else { return };
        rest.iter().for_each(|_| self.open(Kind::BoolOp, span(operation).start, VALUE));
        self.expression(first);
        for operand in rest {
            self.operator(operation.op.as_str());
            self.grouped(span(operand), |b| b.expression(operand));
            self.close(self.cursor);
        }
    }

    /// `key: value` or `**value`, after the cursor.
    fn entry(&mut self, key: Option<&Expr>, value: &Expr) {
        let kind = if key.is_some() { Kind::Pair } else { Kind::DoubleStarred };
        self.node_from(kind, self.next_token(b","), |b| {
            key.into_iter().for_each(|key| b.expression(key));
            b.grouped(span(value), |b| b.expression(value));
        });
    }

    fn comprehensions(&mut self, comprehensions: &[ast::Comprehension]) {
        for comprehension in comprehensions {
            self.node(Kind::Comprehension, span(comprehension), 0, |b| {
                b.async_marker(comprehension.is_async);
                b.expression(&comprehension.target);
                b.expression(&comprehension.iter);
                b.expressions(&comprehension.ifs);
            });
        }
    }

    pub(super) fn arguments(&mut self, arguments: &ast::Arguments) {
        self.node(Kind::Arguments, span(arguments), BRACKETED, |b| {
            for argument in arguments.arguments_source_order() {
                match argument {
                    ast::ArgOrKeyword::Arg(value) => b.expression(value),
                    ast::ArgOrKeyword::Keyword(keyword) => {
                        let kind =
                            if keyword.arg.is_some() { Kind::Keyword } else { Kind::DoubleStarred };
                        b.node(kind, span(keyword), 0, |b| {
                            keyword.arg.iter().for_each(|name| b.identifier(name, 0));
                            b.expression(&keyword.value);
                        });
                    }
                }
            }
        });
    }
}
