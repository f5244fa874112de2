//! The errors in a type checker's output, as text or as JSON.
//!
//! A mutant moves lines, and may change the types that an old error names. So errors are compared
//! by how many there are of each kind, and never by place or wording alone.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) struct TypeError {
    /// The checker's code for it, or else its wording.
    kind: String,
    pub(super) text: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}

/// A line that calls itself an error, or that gives a place and a message.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:error[:\[]|ERROR )|^\s*\S.*?\.pyi?:[0-9]+(?::[0-9]+)*(?:: | - )")
});
static REMARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9](?:: | - )(?:note|warning|info|information)[:\[]|^[\s0-9]*\|"));
static CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"error\[[a-z-]+\]|\[[a-z-]+\]$|\(report[A-Za-z]+\)$"));
/// pyright and `mypy --pretty` put the code at the end of an error's last line.
static WRAPPED_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|\S  )(\[[a-z-]+\])$|(\(report[A-Za-z]+\))$"));
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)(?:^|[0-9]: |[0-9] - )warning[:\[]|"severity": *"(?:warning|minor)""#)
});
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b(?:\[[0-9;]*m|\(B)"));

pub(super) fn read(output: &str) -> Vec<TypeError> {
    let mut errors = Vec::new();
    // One JSON document, or one for each line. What follows it is the checker's summary.
    let mut documents = serde_json::Deserializer::from_str(output).into_iter::<Value>();
    while let Some(Ok(document @ (Value::Object(_) | Value::Array(_)))) = documents.next() {
        collect(&document, &mut errors);
    }
    if errors.is_empty() {
        let output = COLOUR.replace_all(output, "");
        let mut lines = output.lines().peekable();
        while let Some(line) = lines.find(|line| ERROR.is_match(line) && !REMARK.is_match(line)) {
            let rest = std::iter::from_fn(|| lines.next_if(|line| !ERROR.is_match(line)));
            let mut wrapped =
                rest.filter_map(|line| WRAPPED_CODE.captures(line)?.iter().flatten().last());
            let code = CODE.find(line.trim()).or_else(|| wrapped.next());
            errors.push(TypeError::new(code.map(|code| code.as_str()), line.trim()));
        }
    }
    errors
}

/// ty, for one, exits with 1 for a warning alone.
pub(super) fn has_warning(output: &str) -> bool {
    WARNING.is_match(&COLOUR.replace_all(output, ""))
}

fn collect(value: &Value, errors: &mut Vec<TypeError>) {
    let field = |names: &[&str]| names.iter().find_map(|name| value.get(name)?.as_str());
    match (value, field(&["message", "concise_description", "description"])) {
        (_, Some(message)) => {
            let is_error = |word| ["error", "major", "critical", "blocker"].contains(&word);
            if field(&["severity"]).is_none_or(is_error) {
                let code = field(&["code", "rule", "check_name", "name"]);
                errors.push(TypeError::new(code, message.lines().next().unwrap_or(message)));
            }
        }
        (Value::Array(items), _) => items.iter().for_each(|item| collect(item, errors)),
        (Value::Object(fields), _) => fields.values().for_each(|item| collect(item, errors)),
        _ => {}
    }
}

impl TypeError {
    fn new(code: Option<&str>, text: &str) -> Self {
        Self { kind: code.map_or_else(|| wording(text), str::to_owned), text: text.to_owned() }
    }
}

fn wording(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

/// An error of `mutated` of a kind that `clean` has fewer of.
pub(super) fn first_new<'e>(
    mutated: &'e [TypeError],
    clean: &[TypeError],
) -> Option<&'e TypeError> {
    let count = |errors: &[TypeError], kind| errors.iter().filter(|one| one.kind == kind).count();
    let kinds: BTreeSet<_> = mutated.iter().map(|one| one.kind.as_str()).collect();
    let kind = kinds.into_iter().find(|&kind| count(mutated, kind) > count(clean, kind))?;
    let old: BTreeSet<_> = clean.iter().map(|one| wording(&one.text)).collect();
    mutated
        .iter()
        .filter(|one| one.kind == kind)
        .min_by_key(|one| old.contains(&wording(&one.text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(output: &str) -> Vec<String> {
        read(output).into_iter().map(|error| error.kind).collect()
    }

    #[test]
    fn errors_are_told_from_notes_quotes_and_summaries() {
        let mypy = "a.py:2: error: Bad  [assignment]\na.py:2: note: See\nFound 1 error in 1 file";
        assert_eq!(kinds(mypy), ["[assignment]"]);
        let ty = "error[invalid-assignment]: Bad\n --> a.py:2:5\n2 | x = 'b.py:1: error: '\n\
                  a.py:3:1: warning[unused]: Odd\nFound 2 diagnostics";
        assert_eq!(kinds(ty), ["error[invalid-assignment]"]);
        let pyright = "/a.py\n  /a.py:2:5 - error: Bad (reportAssignmentType)\n1 error, 0 warnings";
        assert_eq!(kinds(pyright), ["(reportAssignmentType)"]);
        assert_eq!(
            kinds("ERROR Bad [bad-assignment]\n --> a.py:2:5\n INFO 1 error"),
            ["[bad-assignment]"]
        );
    }

    #[test]
    fn a_code_on_a_later_line_is_found() {
        let pyright = "  /a.py:2:5 - error: Bad\n  \u{a0} It is no int (reportAssignmentType)\n  \
                       /a.py:3:1 - error: Odd\n  /a.py:4:1 - warning: So\n so (reportUnused)";
        assert_eq!(kinds(pyright), ["(reportAssignmentType)", "/a.py:: - error: Odd"]);
        let mypy = "a.py:2: error: Bad (it is\nno int)  [assignment]\n    x = y[key]\n\
                    a.py:3: error: Long\n[arg-type]\na.py:4: error: Odd\n    [key]";
        assert_eq!(kinds(mypy), ["[assignment]", "[arg-type]", "a.py:: error: Odd"]);
    }

    #[test]
    fn json_is_read_by_lines_or_whole() {
        let mypy = r#"{"message": "Bad", "code": "assignment", "severity": "error"}
                      {"message": "See", "code": "misc", "severity": "note"}"#;
        assert_eq!(kinds(mypy), ["assignment"]);
        let pyrefly = r#"{"errors": [{"code": -2, "name": "bad-return", "description": "Bad"}]}"#;
        assert_eq!(kinds(pyrefly), ["bad-return"]);
    }

    #[test]
    fn an_old_error_is_not_new_for_moving_or_changing_its_words() {
        let clean = read("a.py:2: error: Got str  [assignment]");
        let old = "a.py:3: error: Got None  [assignment]";
        assert_eq!(first_new(&read(old), &clean), None);
        let both = read(&format!("a.py:1: error: Got str  [assignment]\n{old}"));
        assert_eq!(first_new(&both, &clean).unwrap().text, old);
    }
}
