//! Lowers functions and classes, with their decorators, parameters and annotations.

use std::ops::Range;

use ruff_python_ast::{self as ast, Expr};

use super::{Builder, span};
use crate::Kind;
use crate::tree::flag::{BRACKETED, TARGET};

impl Builder<'_> {
    pub(super) fn function(&mut self, function: &ast::StmtFunctionDef) {
        self.decorators(&function.decorator_list);
        self.async_marker(function.is_async);
        self.identifier(&function.name, TARGET);
        self.type_parameters(function.type_params.as_deref());
        let parameters = &*function.parameters;
        self.node(Kind::Parameters, span(parameters), BRACKETED, |b| b.parameters(parameters));
        self.annotation(function.returns.as_deref());
        self.block(&function.body);
    }

    pub(super) fn class(&mut self, class: &ast::StmtClassDef) {
        self.decorators(&class.decorator_list);
        self.identifier(&class.name, TARGET);
        self.type_parameters(class.type_params.as_deref());
        match &class.arguments {
            Some(arguments) => self.arguments(arguments),
            None => self.node_from(Kind::Arguments, self.cursor, |_| ()),
        }
        self.block(&class.body);
    }

    /// The list reaches to the keyword, so that a definition without it needs no other change.
    fn decorators(&mut self, decorators: &[ast::Decorator]) {
        self.node_from(Kind::Decorators, self.cursor, |b| {
            for decorator in decorators {
                b.node(Kind::Decorator, span(decorator), 0, |b| {
                    b.expression(&decorator.expression)
                });
            }
            b.cursor = b.next_token(b"");
        });
    }

    pub(super) fn parameters(&mut self, parameters: &ast::Parameters) {
        self.plain_parameters(&parameters.posonlyargs);
        if !parameters.posonlyargs.is_empty() {
            self.separator("/");
        }
        self.plain_parameters(&parameters.args);
        match &parameters.vararg {
            Some(rest) => self.starred_parameter(Kind::Starred, rest),
            None if !parameters.kwonlyargs.is_empty() => self.separator("*"),
            None => {}
        }
        self.plain_parameters(&parameters.kwonlyargs);
        if let Some(rest) = &parameters.kwarg {
            self.starred_parameter(Kind::DoubleStarred, rest);
        }
    }

    fn separator(&mut self, mark: &str) {
        let at = self.find(mark.as_bytes()[0]);
        self.leaf(Kind::Marker, at..at + 1, 0, mark);
    }

    fn plain_parameters(&mut self, parameters: &[ast::ParameterWithDefault]) {
        for parameter in parameters {
            self.node(Kind::Parameter, span(parameter), 0, |b| {
                b.identifier(parameter.name(), TARGET);
                b.annotation(parameter.annotation());
                b.optional_expression(parameter.default());
            });
        }
    }

    fn starred_parameter(&mut self, stars: Kind, parameter: &ast::Parameter) {
        self.node(Kind::Parameter, span(parameter), 0, |b| {
            b.node_from(stars, b.cursor, |b| b.identifier(&parameter.name, TARGET));
            b.annotation(parameter.annotation());
            b.absent();
        });
    }

    pub(super) fn annotation(&mut self, annotation: Option<&Expr>) {
        self.optional(annotation, |builder, annotation| {
            builder.frozen(|b| {
                b.node_from(Kind::Annotation, b.cursor, |b| {
                    b.grouped(span(annotation), |b| b.expression(annotation))
                });
            });
        });
    }

    pub(super) fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) {
        self.optional(parameters, |builder, parameters| {
            builder.frozen(|b| {
                b.node(Kind::TypeParameters, span(parameters), BRACKETED, |b| {
                    parameters
                        .iter()
                        .for_each(|parameter| b.type_parameter(parameter, span(parameter)));
                });
            });
        });
    }

    fn type_parameter(&mut self, parameter: &ast::TypeParam, range: Range<usize>) {
        let (stars, bound) = match parameter {
            ast::TypeParam::TypeVar(variable) => (None, variable.bound.as_deref()),
            ast::TypeParam::TypeVarTuple(_) => (Some(Kind::Starred), None),
            ast::TypeParam::ParamSpec(_) => (Some(Kind::DoubleStarred), None),
        };
        self.node(Kind::TypeParameter, range, 0, |b| {
            match stars {
                Some(stars) => b.node_from(stars, b.cursor, |b| b.identifier(parameter.name(), 0)),
                None => b.identifier(parameter.name(), 0),
            }
            b.annotation(bound);
            b.annotation(parameter.default());
        });
    }
}
