//! Reads what a linter or a review tool reported: SARIF, or lines that begin `path:line`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use crate::text;

/// A finding that spans more lines points at its first, or a whole file would find every fault.
const MOST_LINES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReviewFinding {
    /// The path, with `/` on every system.
    pub file: String,
    pub line: usize,
    #[serde(skip)]
    pub(super) last_line: usize,
    pub message: String,
}

#[derive(Debug, thiserror::Error)]
pub enum FindingsError {
    #[error("it begins like JSON, but is none: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it is JSON but not SARIF, as it has no `runs`")]
    NotSarif,
    #[error("a result has {0} for a line's number")]
    BadLine(String),
}

impl ReviewFinding {
    /// Lines that name no place, such as a summary or quoted code, are passed over.
    pub fn read_all(text: &str) -> Result<Vec<Self>, FindingsError> {
        static JSON: LazyLock<Regex> = LazyLock::new(|| regex(r#"^\s*(\{|\[\s*[{\]])"#));
        let text = text.trim_start_matches('\u{feff}');
        if JSON.is_match(text) {
            from_sarif(&serde_json::from_str(text)?)
        } else {
            Ok(from_lines(text))
        }
    }

    pub(super) fn is_on(&self, lines: &[RangeInclusive<usize>]) -> bool {
        let is_short = (self.line..self.line.saturating_add(MOST_LINES)).contains(&self.last_line);
        let last = if is_short { self.last_line } else { self.line };
        lines.iter().any(|lines| self.line <= *lines.end() && *lines.start() <= last)
    }

    /// Whether the message has this name in quotes, alone or at the end of a dotted one.
    pub(super) fn quotes(&self, name: &str) -> bool {
        let mut quoted = self.message.split(['`', '"', '\'']).skip(1).step_by(2);
        quoted.any(|words| words.rsplit('.').next() == Some(name))
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is well formed")
}

fn from_lines(text: &str) -> Vec<ReviewFinding> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*m"));
    // A place may follow a list's bullet, or the arrow that ruff puts below its message.
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"^\s*(?:(?<arrow>-->)\s*|[-*]\s+|\d+\.\s+)?[`*]*(?<file>(?:[A-Za-z]:)?[^:|`*]+\.[A-Za-z]\w*)",
            r":(?<line>\d+)(?:-(?<last>\d+))?(?::\d+)*[`*]*:?\s*(?<message>.*)",
        ))
    });
    let text = COLOUR.replace_all(text, "");
    let lines: Vec<_> = text::lines(&text).map(text::without_break).collect();
    let rows = std::iter::once("").chain(lines.iter().copied()).zip(lines.iter().copied());
    let finding = |(above, row): (&str, &str)| {
        let place = PLACE.captures(row)?;
        let line = place["line"].parse().ok()?;
        let message = if place.name("arrow").is_some() { above } else { &place["message"] };
        // mypy explains an error in notes, which may point elsewhere.
        (!message.starts_with("note:")).then(|| ReviewFinding {
            file: path(&place["file"]),
            line,
            last_line: place
                .name("last")
                .and_then(|last| last.as_str().parse().ok())
                .unwrap_or(line),
            message: message.trim().into(),
        })
    };
    rows.filter_map(finding).collect()
}

fn from_sarif(log: &Value) -> Result<Vec<ReviewFinding>, FindingsError> {
    let mut findings = Vec::new();
    for run in log["runs"].as_array().ok_or(FindingsError::NotSarif)? {
        let finding = |result: &Value| {
            let place = &result["locations"][0]["physicalLocation"];
            let [line, last_line] =
                ["startLine", "endLine"].map(|field| line_number(&place["region"][field]));
            let (line, last_line) = (line?, last_line?);
            let artifact = &place["artifactLocation"];
            let listed = || {
                run["artifacts"][artifact["index"].as_u64()? as usize]["location"]["uri"].as_str()
            };
            let Some((uri, line)) = artifact["uri"].as_str().or_else(listed).zip(line) else {
                return Ok(None);
            };
            let words = [&result["ruleId"], &result["message"]["text"]];
            Ok::<_, FindingsError>(Some(ReviewFinding {
                file: path(
                    &percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy(),
                ),
                line,
                last_line: last_line.unwrap_or(line),
                message: words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
            }))
        };
        let is_reported = |result: &&Value| {
            !matches!(result["kind"].as_str(), Some("pass" | "notApplicable"))
                && result["suppressions"].as_array().is_none_or(Vec::is_empty)
        };
        let results = run["results"].as_array().into_iter().flatten();
        for result in results.filter(is_reported) {
            findings.extend(finding(result)?);
        }
    }
    Ok(findings)
}

/// SARIF asks for an integer, but a template or a language model may write `"2"` or `2.0`.
fn line_number(value: &Value) -> Result<Option<usize>, FindingsError> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match text.trim().trim_end_matches(".0").parse() {
        Err(_) if !value.is_null() => Err(FindingsError::BadLine(value.to_string())),
        number => Ok(number.ok()),
    }
}

fn path(text: &str) -> String {
    text.trim().replace('\\', "/").trim_start_matches("./").into()
}
