//! Makes up an operator's example from its rewrite, so that no mined code is ever copied.

use std::collections::BTreeSet;

use mbhmpi_grammar::quote;
use mbhmpi_python::term::{Term, python};
use mbhmpi_python::{Keyword, Kind};
use mbhmpi_runtime::program::Pool;

use super::spelling::{Spelling, unreached};
use crate::generalise::{Sides, Usage};
use crate::location::Location;

impl Spelling {
    /// Code that the rewrite applies to at `location`, and what it makes of that, between backticks.
    pub(crate) fn example(&self, location: &Location) -> Option<[String; 2]> {
        let before = self.program(location, |place| &place.pattern)?;
        let after = self.program(location, |place| &place.replacement)?;
        Some([before, after].map(|code| quote::fragment(&code)))
    }

    fn program(&self, location: &Location, side: fn(&Sides) -> &[Term]) -> Option<String> {
        let (places, anywhere) = (&self.rewrite.places, Location::default());
        let (mut parameters, mut lines) = (Vec::new(), Vec::new());
        parameters.extend(self.wrong_local().map(|hole| self.names.example(hole)));
        for variable in &self.rewrite.variables {
            let name = self.names.example(variable.hole);
            if let Usage::Like(usage) = &variable.usage {
                let usage = std::slice::from_ref(usage);
                let spell =
                    |hole: &Term| if *hole == Term::Hole(0) { &name } else { "it" }.to_owned();
                let frame = Frame { pattern: usage, has_mutant: true, location: &anywhere };
                lines.push(frame.around(python(usage, &spell)?));
            }
            let is_field = variable.pool == Pool::Attributes;
            lines.extend(is_field.then(|| format!("check(obj.{name})")));
            parameters.push(if is_field { "obj".into() } else { name });
        }
        let function = self.home.function.as_deref();
        let mut header = (function.is_some() || !parameters.is_empty() || places.len() > 1)
            .then(|| format!("def {}({})", function.unwrap_or("run"), parameters.join(", ")));
        for (index, place) in places.iter().enumerate() {
            let code =
                python(&self.names.without_padding(side(place)), &|hole| self.filling(hole))?;
            if place.pattern[0].kind() == Some(Kind::Def) && places.len() > 1 {
                header = Some(code.trim_end_matches(':').to_owned());
                continue;
            }
            let location = if index == 0 { location } else { &anywhere };
            let has_mutant = !place.replacement.is_empty();
            lines.push(Frame { pattern: &place.pattern, has_mutant, location }.around(code));
        }
        let has = |kinds: &[Kind]| {
            self.rewrite.parts().any(|part| part.kind().is_some_and(|kind| kinds.contains(&kind)))
        };
        let mut code = lines.join("\n");
        if let Some(header) = header {
            if has(&[Kind::Break, Kind::Continue]) {
                code = block("while ready", &code);
            }
            code = block(&header, &code);
            if has(&[Kind::Await]) || code.contains("async ") {
                code = code.replacen("def ", "async def ", 1);
            }
        }
        let code = self
            .home
            .class
            .iter()
            .fold(code, |code, class| block(&format!("class {class}"), &code));
        Some(self.imports() + &code)
    }

    /// The lines that let the example reach the names that its rewrite spells.
    fn imports(&self) -> String {
        let modules = self
            .imported
            .iter()
            .map(|(_, full)| full.rsplit_once('.').map_or(&**full, |parts| parts.0));
        let mut lines: BTreeSet<_> = modules.map(|module| format!("import {module}\n")).collect();
        lines.extend(self.needs.iter().map(|import| import.statement() + "\n"));
        let mut others = unreached(&self.rewrite);
        others.retain(|name| self.needs.iter().all(|import| import.name != *name));
        lines.extend(
            (!others.is_empty()).then(|| format!("from project import {}\n", others.join(", "))),
        );
        lines.into_iter().collect()
    }

    /// The code that the example has in place of a hole.
    fn filling(&self, hole: &Term) -> String {
        let number = hole.hole().unwrap_or_default();
        let computed = self
            .rewrite
            .parts()
            .find(|part| matches!(part, Term::Step(own, _) | Term::Name(own) if *own == number));
        let name = self.names.example(number);
        match (hole, computed, self.imported.iter().find(|(own, _)| *own == number)) {
            (Term::Step(_, step), ..) => (2 + step).to_string(),
            (Term::Hole(_), Some(Term::Step(..)), _) => "2".into(),
            (Term::Hole(_), Some(Term::Name(_)), _) => format!("{name:?}"),
            (.., Some((_, full))) => full.clone(),
            // A plain argument could not follow a keyword.
            (Term::Run(_), ..) if name.starts_with("args") && self.has_keyword() => {
                format!("*{name}")
            }
            _ => name,
        }
    }

    fn has_keyword(&self) -> bool {
        self.rewrite.parts().any(|part| part.kind() == Some(Kind::Keyword))
    }
}

/// The code that a rewrite's sides need around them to be a program.
struct Frame<'a> {
    pattern: &'a [Term],
    has_mutant: bool,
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
        code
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
