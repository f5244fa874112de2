//! A program as text for people to read.

use std::fmt::{self, Display, Formatter};

use crate::program::{
    Also, At, Capture, Child, Condition, Instruction, Program, Purpose, Reach, Rewrite, Subject,
    Template, Test,
};

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Code in backticks, on one line.
fn quoted(code: &str) -> String {
    format!("`{}`", code.trim_end().replace('\n', " ⏎ "))
}

/// The disassembly.
impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "operators")?;
        for operator in &self.pack.operators {
            let place = operator.place.map_or("header and body".into(), |place| place.to_string());
            writeln!(out, "  {}  weight {}  in {place}", operator.name, operator.weight)?;
            for (index, rewrite) in operator.rewrites.iter().enumerate() {
                writeln!(out, "    #{index} {rewrite}")?;
                for scale in &rewrite.scales {
                    writeln!(out, "         scale {} when {}", scale.factor, scale.when)?;
                }
            }
        }
        writeln!(out, "\nrules")?;
        for rule in &self.pack.rules {
            writeln!(out, "  {}  match {}", rule.name, rule.template)?;
            for application in &rule.applications {
                let names = application
                    .operators
                    .iter()
                    .map(|&index| &self.pack.operators[index as usize].name);
                let outermost = if application.outermost { "outermost " } else { "" };
                writeln!(out, "    at {outermost}{}: {}", application.label, joined(names, " | "))?;
            }
        }
        writeln!(out, "\ncode, run at each node (r0 is that node; r1+2 is two siblings after r1)")?;
        let mut probes: Vec<_> = self.probes.iter().collect();
        probes.sort_by_key(|probe| probe.entry);
        let mut probes = probes.into_iter().peekable();
        for (address, instruction) in (0..).zip(&self.code) {
            if let Some(probe) = probes.next_if(|probe| probe.entry == address) {
                writeln!(out, "\nprobe {}", quoted(&probe.pattern))?;
            }
            writeln!(out, "{address:>6}  {}", self.spell(instruction))?;
        }
        Ok(())
    }
}

impl Program {
    fn spell(&self, instruction: &Instruction) -> String {
        let switch = |name: &str, at: &At, cases: Vec<String>| {
            let separator = if cases.len() > 4 { "\n                    " } else { ", " };
            format!("{name:<7} {:<3} {}", at.to_string(), cases.join(separator))
        };
        match instruction {
            Instruction::Fork(other) => format!("fork    also {other}"),
            Instruction::SwitchKind(at, cases) => switch(
                "kind",
                at,
                cases.iter().map(|(kind, next)| format!("{kind:?} -> {next}")).collect(),
            ),
            Instruction::SwitchLabel(at, cases) => switch(
                "label",
                at,
                cases.iter().map(|(label, next)| format!("{label:?} -> {next}")).collect(),
            ),
            Instruction::Enter(to, at) => format!("enter   r{to} = first child of {at}"),
            Instruction::Skip(to, at, back) => {
                format!("skip    r{to} = {back} before the end, from {at}")
            }
            Instruction::Seek(to, at) => format!("seek    r{to} = each place from {at}"),
            Instruction::Keywords(to, at, names) => {
                let names = joined(names.iter().map(|name| name.as_deref().unwrap_or("any")), ", ");
                format!("keyword r{to}… = {names} of {at}, then the stretches around them")
            }
            Instruction::IsStart(at) => format!("start   {at}"),
            Instruction::IsEnd(at) => format!("end     {at}"),
            Instruction::Accept { operator, rewrite, captures, .. } => {
                format!(
                    "accept  {} #{rewrite}{}",
                    self.pack.operators[*operator as usize].name,
                    joined(captures, "")
                )
            }
            Instruction::Found(captures) => format!("found {}", joined(captures, "")),
            Instruction::Fail => "fail".into(),
        }
    }
}

impl Display for At {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.offset {
            0 => write!(out, "r{}", self.register),
            offset => write!(out, "r{}+{offset}", self.register),
        }
    }
}

impl Display for Capture {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.reach {
            Reach::One => write!(out, "  ${}={}", self.name, self.at),
            Reach::Carried => write!(out, "  keep {}", self.at),
            Reach::Until(end) | Reach::KeywordsUntil(end) => {
                write!(out, "  $${}={}..{end}", self.name, self.at)
            }
        }
    }
}

impl Display for Rewrite {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (pattern, replacement) = (quoted(&self.pattern), quoted(&self.replacement));
        match self.purpose {
            Purpose::Mutate => write!(out, "{pattern} => {replacement}")?,
            Purpose::Fix => write!(out, "fix {pattern} => {replacement}")?,
            Purpose::Find => write!(out, "find {pattern}")?,
        }
        self.condition.iter().try_for_each(|condition| write!(out, " where {condition}"))?;
        self.also.iter().try_for_each(|also| write!(out, " {also}"))?;
        self.needs.iter().try_for_each(|import| write!(out, " needs {}", quoted(import)))?;
        self.limit.iter().try_for_each(|limit| write!(out, " limit {}", limit.count))
    }
}

impl Display for Also {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let every = if self.every { " every" } else { "" };
        let in_class = if self.in_class { " in class" } else { "" };
        write!(out, "also{every}{in_class}")?;
        if let Some(sides) = self.sides.first() {
            write!(out, " {} => {}", quoted(&sides.pattern), quoted(&sides.replacement))?;
        }
        self.condition.iter().try_for_each(|condition| write!(out, " where {condition}"))
    }
}

/// A condition as it stands beside `and`, `or` or `not`.
fn operand(part: &Condition) -> String {
    match part {
        Condition::Sealed(body) => operand(body),
        Condition::All(_) | Condition::Any(_) => format!("({part})"),
        _ => part.to_string(),
    }
}

impl Display for Template {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.label.iter().try_for_each(|label| write!(out, "{label}: "))?;
        match self.keywords.as_slice() {
            [] => write!(out, "_")?,
            [only] => write!(out, "{only}")?,
            several => write!(out, "({})", joined(several, " | "))?,
        }
        if self.children.is_empty() {
            Ok(())
        } else {
            write!(out, " {{ {} }}", joined(&self.children, ", "))
        }
    }
}

impl Display for Child {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}{}",
            if self.negated { "!" } else { "" },
            if self.any_depth { "... " } else { "" },
            self.template
        )
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::All(parts) => out.write_str(&joined(parts.iter().map(operand), " and ")),
            Self::Any(parts) => out.write_str(&joined(parts.iter().map(operand), " or ")),
            Self::Not(part) => write!(out, "not {}", operand(part)),
            Self::Imported(name) => write!(out, "imported {name}"),
            Self::Defined(name) => write!(out, "defined {name}"),
            Self::Inside(subject, around) => write!(out, "{subject} inside ({around})"),
            Self::Traced(subject, trail, source) => write!(out, "{subject} {trail} ({source})"),
            Self::Call { name, arguments, .. } => {
                write!(out, "{name}({})", joined(arguments.iter().map(|(_, value)| value), ", "))
            }
            Self::Sealed(body) => body.fmt(out),
            Self::Test(subject, test) => match test {
                Test::Is(classes) => write!(out, "{subject} is {}", joined(classes, "|")),
                Test::Search(regex) => write!(out, "{subject} ~ /{regex}/"),
                Test::Has(pattern) => write!(out, "{subject} has {}", quoted(pattern)),
                Test::Matches(pattern) => write!(out, "{subject} matches {}", quoted(pattern)),
                Test::Equals(other) => write!(out, "{subject} == {other}"),
                Test::Related(relation, other) => write!(out, "{subject} {relation} {other}"),
                Test::Measured(measure, comparison, number) => {
                    write!(out, "{measure}({subject}) {comparison} {number}")
                }
                Test::In(pool) => write!(out, "{subject} in {pool}"),
                Test::Names(names) => write!(out, "{subject} names {}", names.join(" | ")),
                Test::Enclosed(block) => write!(out, "{subject} inside {block}"),
            },
        }
    }
}

impl Display for Subject {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hole(name) => write!(out, "${name}"),
            Self::Surrounding(word) => word.fmt(out),
            Self::Name(name) => write!(out, "{name:?}"),
        }
    }
}
