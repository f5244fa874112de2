//! Makes up an operator's example from its rewrite, so that no mined code is ever copied.

use mbhmpi_python::term::{self, Term, python};
use mbhmpi_python::{Keyword, Kind};
use mbhmpi_runtime::program::Pool;

use super::hole_names::HoleNames;
use super::reach::{stand_ins, unreached};
use crate::location::Location;

/// Code that the rewrite applies to at `location`, and its mutant.
pub(crate) fn made_up(
    sides: [&[Term]; 2],
    pool: Option<Pool>,
    location: &Location,
) -> Option<[String; 2]> {
    let [pattern, replacement] = sides;
    let names = HoleNames::of(pattern, replacement);
    let is_step = matches!(replacement, [Term::Step(..)]);
    let spell = |hole: &Term| match *hole {
        Term::Step(_, step) => (2 + step).to_string(),
        _ if is_step => "2".into(),
        Term::Hole(hole) if term::parts(replacement).any(|term| *term == Term::Name(hole)) => {
            format!("{:?}", names.get(hole))
        }
        _ => names.example(hole.hole().unwrap_or_default()),
    };
    let frame = Frame { pattern, has_mutant: !replacement.is_empty(), pool, location };
    let head = stand_ins(&unreached(pattern, replacement));
    let complete =
        |side| Some(head.clone() + &frame.around(python(&names.without_padding(side), &spell)?));
    Some([complete(pattern)?, complete(replacement)?])
}

/// `code`, which is a side of a rewrite with this `pattern`, as whole statements at `location`.
pub(super) fn statement(
    pattern: &[Term],
    has_mutant: bool,
    location: &Location,
    code: String,
) -> String {
    Frame { pattern, has_mutant, pool: None, location }.around(code)
}

/// The code that a rewrite's sides need around them to be a program.
struct Frame<'a> {
    pattern: &'a [Term],
    has_mutant: bool,
    pool: Option<Pool>,
    location: &'a Location,
}

impl Frame<'_> {
    fn around(&self, code: String) -> String {
        let keywords = &self.location.keywords;
        let (own, outer) =
            keywords.split_at(usize::from(self.location.is_header).min(keywords.len()));
        let mut code = self.as_statement(code, own.first().copied());
        for &keyword in outer {
            code = under(keyword, None, &code);
        }

        if self.pattern[0].kind() == Some(Kind::Nonlocal) {
            code = block("def outer(names)", &block("def inner()", &code));
        }
        match self.pool {
            Some(Pool::Locals) => block("def run(x, wrong)", &code),
            Some(_) => block("def run(obj)", &format!("check(obj.wrong)\n{code}")),
            None => code,
        }
    }

    fn as_statement(&self, mut code: String, header: Option<Keyword>) -> String {
        if code.ends_with(':') {
            code += " work()";
        }
        let begun = |start: &str| format!("{start}\n{code}").trim_end().to_owned();
        match (self.pattern[0].kind(), header) {
            (Some(Kind::IfClause), _) if self.has_mutant && code.starts_with("if") => code,
            (Some(Kind::ForClause | Kind::WhileClause), _) => code,
            (Some(Kind::ExceptClause), _) if self.has_mutant => begun("try: start()"),
            (Some(Kind::ExceptClause | Kind::FinallyClause), _)
            | (Some(Kind::ElseClause), Some(Keyword::Try)) => {
                begun("try: start()\nexcept OSError: stop()")
            }
            (Some(Kind::ElseClause), Some(keyword)) => begun(&under(keyword, None, "start()")),
            (Some(Kind::IfClause | Kind::ElseClause), _) => begun("if ready: start()"),
            (Some(kind), _) if !self.has_mutant && kind.is_compound() => begun("start()"),
            _ if !self.has_mutant && code.contains(':') => begun("start()"),
            _ if !self.has_mutant => begun("start()").replace('\n', "; "),
            (Some(kind), _) if !kind.is_expression() => code,
            _ if self.pattern.len() > 1 => code,
            (_, Some(keyword)) => under(keyword, Some(&code), "work()"),
            _ => format!("result = {code}"),
        }
    }
}

/// A statement of this keyword with `header` in its clause line.
fn under(keyword: Keyword, header: Option<&str>, body: &str) -> String {
    let or = |usual| header.unwrap_or(usual);
    match keyword {
        Keyword::If | Keyword::While => block(&format!("{keyword} {}", or("ready")), body),
        Keyword::For => block(&format!("for row in {}", or("rows")), body),
        Keyword::With => block(&format!("with {}", or("lock")), body),
        Keyword::Try => format!("{}\nexcept {}: stop()", block("try", body), or("OSError")),
        Keyword::Match => format!(
            "match {}:\n    {}",
            or("command"),
            block("case _", body).replace('\n', "\n    ")
        ),
        Keyword::Def => block(
            &header.map_or("def run()".into(), |value| format!("def run(option={value})")),
            body,
        ),
        Keyword::Class => block(&format!("class Job({})", or("Base")), body),
        Keyword::Assert => format!("assert {}", or("ready")),
        Keyword::Module | Keyword::Import => body.into(),
    }
}

fn block(header: &str, body: &str) -> String {
    match body.contains(['\n', ':']) {
        true => format!("{header}:\n    {}", body.replace('\n', "\n    ")),
        false => format!("{header}: {body}"),
    }
}
