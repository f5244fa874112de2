//! Writes terms as Python, in one plain layout. Code that has a text already is patched by
//! `rewrite`, which keeps that text.

use super::Term;
use crate::Kind;
use crate::rewrite::precedence::Precedence;

const ANY: Precedence = Precedence::Yield;
const ELEMENT: Precedence = Precedence::Lambda;
const DISJUNCTION: Precedence = Precedence::Or;
const OPERAND: Precedence = Precedence::BitOr;
const PRIMARY: Precedence = Precedence::Integer;

/// The code for `terms`, in which `hole` spells each hole. `None` for what no pattern can hold,
/// such as the text of an f-string.
pub fn python(terms: &[Term], hole: &dyn Fn(&Term) -> String) -> Option<String> {
    Printer { hole, is_compact: true }.code(terms)
}

/// Like [`python`], but a statement never shares the line of its clause, as it would not in a file.
pub fn python_in_lines(terms: &[Term], hole: &dyn Fn(&Term) -> String) -> Option<String> {
    Printer { hole, is_compact: false }.code(terms)
}

struct Printer<'h> {
    hole: &'h dyn Fn(&Term) -> String,
    is_compact: bool,
}

impl Printer<'_> {
    fn code(&self, terms: &[Term]) -> Option<String> {
        match terms {
            [only] => self.bare(only),
            _ => self.lines(terms),
        }
    }

    fn lines(&self, terms: &[Term]) -> Option<String> {
        self.joined(terms, "\n")
    }

    fn joined(&self, terms: &[Term], separator: &str) -> Option<String> {
        let texts: Option<Vec<_>> = terms.iter().map(|term| self.at(term, ELEMENT)).collect();
        Some(texts?.join(separator))
    }

    fn at(&self, term: &Term, needed: Precedence) -> Option<String> {
        let text = self.bare(term)?;
        Some(if precedence(term) < needed { format!("({text})") } else { text })
    }

    /// `prefix` and the term, or nothing for an absent one.
    fn optional(&self, prefix: &str, term: &Term) -> Option<String> {
        let is_absent = term.kind() == Some(Kind::Absent);
        Some(if is_absent { String::new() } else { format!("{prefix}{}", self.at(term, ELEMENT)?) })
    }

    fn clause(&self, header: String, block: &Term) -> Option<String> {
        let is_simple =
            |term: &Term| term.kind().is_none_or(|kind| self.is_compact && !kind.is_compound());
        Some(match block.children() {
            [] if block.kind() == Some(Kind::Absent) => format!("{header}:"),
            [] => format!("{header}: pass"),
            [only] if is_simple(only) => format!("{header}: {}", self.bare(only)?),
            body => format!("{header}:\n    {}", self.lines(body)?.replace('\n', "\n    ")),
        })
    }

    fn bare(&self, term: &Term) -> Option<String> {
        let Term::Node { kind, label, children } = term else { return Some((self.hole)(term)) };
        match kind {
            Kind::Str => Some(format!("\"{}\"", escaped(label))),
            Kind::Bytes => Some(format!("b\"{}\"", escaped(label))),
            // In a rule, `$$name` here would be a run of parts.
            Kind::Text => {
                Some(escaped(label).replace('{', "{{").replace('}', "}}").replace("$$", r"$\x24"))
            }
            Kind::None => Some("None".into()),
            Kind::Ellipsis => Some("...".into()),
            _ if kind.is_leaf() => Some(label.to_string()),
            _ if kind.is_statement() || kind.is_clause() => self.statement(*kind, children),
            _ if kind.is_expression() => self.expression(*kind, children, precedence(term)),
            _ => self.part(*kind, children),
        }
    }

    fn statement(&self, kind: Kind, children: &[Term]) -> Option<String> {
        let e = |term| self.at(term, ELEMENT);
        Some(match (kind, children) {
            (Kind::Expression, [value]) => self.at(value, ANY)?,
            (Kind::Assign, _) => self.joined(children, " = ")?,
            (Kind::AugAssign, _) => self.joined(children, " ")?,
            (Kind::AnnAssign, [target, annotation, value]) => {
                format!("{}: {}{}", e(target)?, e(annotation)?, self.optional(" = ", value)?)
            }
            (Kind::Import, [aliases]) => format!("import {}", e(aliases)?),
            (Kind::ImportFrom, [module, aliases]) => {
                format!("from {} import {}", e(module)?, e(aliases)?)
            }
            (Kind::Return, [value]) => format!("return{}", self.optional(" ", value)?),
            (Kind::Delete, _) => format!("del {}", self.joined(children, ", ")?),
            (Kind::Raise, [error, cause]) => {
                format!("raise{}{}", self.optional(" ", error)?, self.optional(" from ", cause)?)
            }
            (Kind::Assert, [test, note]) => {
                format!("assert {}{}", e(test)?, self.optional(", ", note)?)
            }
            (Kind::Global, _) => format!("global {}", self.joined(children, ", ")?),
            (Kind::Nonlocal, _) => format!("nonlocal {}", self.joined(children, ", ")?),
            (Kind::Pass, _) => "pass".into(),
            (Kind::Break, _) => "break".into(),
            (Kind::Continue, _) => "continue".into(),
            (Kind::If, _) => {
                let clauses = children.iter().enumerate().map(|(index, clause)| {
                    let text = self.bare(clause)?;
                    let plain = text.strip_prefix("elif").or(text.strip_prefix("if"));
                    Some(plain.map_or(text.clone(), |rest| {
                        format!("{}if{rest}", if index == 0 { "" } else { "el" })
                    }))
                });
                clauses.collect::<Option<Vec<_>>>()?.join("\n")
            }
            (Kind::For | Kind::While | Kind::Try, _) => self.lines(children)?,
            (Kind::With, [marker, items, block]) => {
                self.clause(format!("{}with {}", asynchrony(marker), e(items)?), block)?
            }
            (Kind::Def, [decorators, _, name, _, parameters, _, block]) => self
                .clause(format!("{}def {}({})", e(decorators)?, e(name)?, e(parameters)?), block)?,
            (Kind::Class, [decorators, name, _, bases, block]) => {
                self.clause(format!("{}class {}({})", e(decorators)?, e(name)?, e(bases)?), block)?
            }
            (Kind::IfClause, [marker, test, block]) => {
                let word = if marker.kind() == Some(Kind::Absent) { "if" } else { "elif" };
                self.clause(format!("{word} {}", e(test)?), block)?
            }
            (Kind::ForClause, [marker, target, values, block]) => self.clause(
                format!("{}for {} in {}", asynchrony(marker), e(target)?, e(values)?),
                block,
            )?,
            (Kind::WhileClause, [test, block]) => {
                self.clause(format!("while {}", e(test)?), block)?
            }
            (Kind::TryClause, [block]) => self.clause("try".into(), block)?,
            (Kind::ExceptClause, [star, error, name, block])
                if star.kind() == Some(Kind::Absent) =>
            {
                self.clause(
                    format!("except{}{}", self.optional(" ", error)?, self.optional(" as ", name)?),
                    block,
                )?
            }
            (Kind::ElseClause, [block]) => self.clause("else".into(), block)?,
            (Kind::FinallyClause, [block]) => self.clause("finally".into(), block)?,
            _ => return None,
        })
    }

    fn expression(&self, kind: Kind, children: &[Term], own: Precedence) -> Option<String> {
        Some(match (kind, children) {
            (Kind::BoolOp | Kind::BinOp | Kind::Compare, [left, operator, right]) => {
                let nests_left = kind != Kind::Compare && operator.label() != "**";
                let operand = |term, may_nest: bool| {
                    let is_bare = precedence(term) > own || may_nest && precedence(term) == own;
                    self.bare(term).map(|text| if is_bare { text } else { format!("({text})") })
                };
                let (left, right) = (operand(left, nests_left)?, operand(right, false)?);
                format!("{left} {} {right}", operator.label())
            }
            (Kind::Chain, _) => children
                .iter()
                .map(|term| self.at(term, OPERAND))
                .collect::<Option<Vec<_>>>()?
                .join(" "),
            (Kind::UnaryOp, [operator, operand]) => {
                let gap = if operator.label() == "not" { " " } else { "" };
                format!("{}{gap}{}", operator.label(), self.at(operand, own)?)
            }
            (Kind::Conditional, [value, test, other]) => {
                let (value, test) = (self.at(value, DISJUNCTION)?, self.at(test, DISJUNCTION)?);
                format!("{value} if {test} else {}", self.at(other, ELEMENT)?)
            }
            (Kind::Lambda, [parameters, value]) => {
                let header = format!("lambda {}", self.bare(parameters)?);
                format!("{}: {}", header.trim_end(), self.at(value, ELEMENT)?)
            }
            (Kind::Walrus, [target, value]) => {
                format!("({} := {})", self.bare(target)?, self.at(value, ELEMENT)?)
            }
            (Kind::FString, _) => format!("f\"{}\"", self.joined(children, "")?),
            (Kind::Await, [value]) => format!("await {}", self.at(value, PRIMARY)?),
            (Kind::Yield, [value]) => format!("yield{}", self.optional(" ", value)?),
            (Kind::YieldFrom, [value]) => format!("yield from {}", self.at(value, ELEMENT)?),
            (Kind::Call, [callee, arguments]) => {
                format!("{}({})", self.at(callee, PRIMARY)?, self.bare(arguments)?)
            }
            (Kind::Attribute, [value, name]) => {
                format!("{}.{}", self.at(value, Precedence::Atom)?, self.bare(name)?)
            }
            (Kind::Subscript, [value, index]) => {
                format!("{}[{}]", self.at(value, PRIMARY)?, self.at(index, ELEMENT)?)
            }
            (Kind::Tuple, [only]) if !matches!(only, Term::Run(_)) => {
                format!("({},)", self.at(only, ELEMENT)?)
            }
            (Kind::Tuple, [Term::Run(_)]) => format!("({},)", self.joined(children, "")?),
            (Kind::Tuple, _) => format!("({})", self.joined(children, ", ")?),
            (Kind::List, _) => format!("[{}]", self.joined(children, ", ")?),
            // Runs alone would not say whether the braces hold a set or a dict.
            (Kind::Set | Kind::Dict, [Term::Run(_)] | [Term::Run(_), Term::Run(_)])
                if kind == Kind::Set =>
            {
                return None;
            }
            (Kind::Set | Kind::Dict, _) => format!("{{{}}}", self.joined(children, ", ")?),
            (Kind::ListComp, _) => format!("[{}]", self.joined(children, " ")?),
            (Kind::SetComp | Kind::DictComp, _) => format!("{{{}}}", self.joined(children, " ")?),
            (Kind::Generator, _) => format!("({})", self.joined(children, " ")?),
            _ => return None,
        })
    }

    /// What is neither a statement nor an expression.
    fn part(&self, kind: Kind, children: &[Term]) -> Option<String> {
        let e = |term| self.at(term, ELEMENT);
        Some(match (kind, children) {
            (Kind::Arguments | Kind::Parameters | Kind::WithItems | Kind::Aliases, _) => {
                self.joined(children, ", ")?
            }
            (Kind::Decorators, _) => children
                .iter()
                .map(|decorator| Some(format!("@{}\n", e(decorator)?)))
                .collect::<Option<_>>()?,
            (Kind::Decorator | Kind::Annotation, [value]) => e(value)?,
            (Kind::Alias, [name, alias]) => {
                format!("{}{}", e(name)?, self.optional(" as ", alias)?)
            }
            (Kind::FormatSpec, _) => self.joined(children, "")?,
            (Kind::Interpolation, [value, conversion, format]) => {
                // Before Python 3.12, code in an f-string cannot use the quotes around it.
                let code = self.at(value, DISJUNCTION)?.replace('"', "'");
                format!("{{{code}{}{}}}", e(conversion)?, self.optional(":", format)?)
            }
            (Kind::Keyword, _) => self.joined(children, "=")?,
            (Kind::Pair, _) => self.joined(children, ": ")?,
            (Kind::Starred, [value]) => format!("*{}", self.at(value, OPERAND)?),
            (Kind::DoubleStarred, [value]) => format!("**{}", self.at(value, OPERAND)?),
            (Kind::Slice, [lower, upper, step]) => {
                format!("{}:{}{}", e(lower)?, e(upper)?, self.optional(":", step)?)
            }
            (Kind::Parameter, [name, _, default]) => {
                format!("{}{}", e(name)?, self.optional("=", default)?)
            }
            (Kind::WithItem, [value, target]) => {
                format!("{}{}", e(value)?, self.optional(" as ", target)?)
            }
            (Kind::Comprehension, [marker, target, rest @ ..]) => {
                let rest: Option<Vec<_>> =
                    rest.iter().map(|term| self.at(term, DISJUNCTION)).collect();
                format!("{}for {} in {}", asynchrony(marker), e(target)?, rest?.join(" if "))
            }
            _ => return None,
        })
    }
}

fn asynchrony(marker: &Term) -> &'static str {
    if marker.label() == "async" { "async " } else { "" }
}

fn precedence(term: &Term) -> Precedence {
    let operator =
        term.children().iter().take(2).find(|child| child.kind() == Some(Kind::Operator));
    match term.kind() {
        // A generator and a walrus are written with parentheses of their own.
        None | Some(Kind::Generator | Kind::Walrus) => Precedence::Atom,
        Some(kind) => Precedence::of_parts(kind, operator.map_or("", Term::label), true),
    }
}

/// The text of a string between double quotes.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", u32::from(c)),
        '\u{100}'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    text.chars().map(escape).collect()
}
