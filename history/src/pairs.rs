//! A .jsonl file of `{"buggy": …, "fixed": …}` sources.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Time;
use regex::Regex;
use serde_json::{Map, Value};

use crate::citation::cites;
use crate::local::Local;
use crate::product::MAX_FILE_BYTES;
use crate::stream::Outlet;
use crate::{Certainty, FilePair, Fix, HistoryError, LeftOut, Options, Reference, Skip, Tally};

const MAX_LINE_BYTES: usize = 32 << 20;

pub(crate) fn read(
    source: &Local,
    options: &Options,
    outlet: &mut Outlet,
) -> Result<Tally, HistoryError> {
    let (path, name) = (&source.path, source.given_name.as_ref().unwrap_or(&source.own_name));
    let mut reader = BufReader::new(File::open(path).map_err(HistoryError::file(path))?);
    let mut tally = Tally::default();
    let mut buffer = Vec::new();
    let named = options.commits.iter().map(|revision| format!("@{revision}"));
    let named: Vec<_> =
        named.chain(options.pulls.iter().map(|number| format!("#{number}"))).collect();
    let mut unseen = named.clone();
    for line in 1.. {
        let bad = |cause| HistoryError::BadPair { path: path.to_owned(), line, cause };
        buffer.clear();
        let mut bounded = reader.by_ref().take(MAX_LINE_BYTES as u64 + 1);
        match bounded.read_until(b'\n', &mut buffer).map_err(HistoryError::file(path))? {
            0 => break,
            length if length > MAX_LINE_BYTES => {
                return Err(bad(format!("the line is over {} MiB long", MAX_LINE_BYTES >> 20)));
            }
            _ => {}
        }
        // Files joined with `cat` have a byte order mark on later lines too.
        let json = buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&buffer).trim_ascii_end();
        if json.is_empty() {
            continue;
        }
        let json = str::from_utf8(json)
            .map_err(|_| HistoryError::NotUtf8 { path: path.to_owned(), line })?;
        let fix = parse(json, name, tally.changes + 1, options).map_err(bad)?;
        let file = &fix.files[0];
        let names_it = |citation: &String| cites(citation, &fix.repository, &fix.reference);
        unseen.retain(|citation| !names_it(citation));
        let reason = if options.skips(&fix.repository, &fix.reference) {
            Skip::Unwanted
        } else if !named.is_empty() && !named.iter().any(names_it) {
            Skip::NotNamed
        } else if named.is_empty() && fix.date.is_some_and(|date| !options.covers(date)) {
            Skip::OutsideDates
        } else if options.exclude.covers(&file.path) {
            Skip::NoProductCode
        } else if file.buggy.len().max(file.fixed.len()) > MAX_FILE_BYTES {
            Skip::TooLarge
        } else {
            tally.keep();
            outlet.push(fix);
            continue;
        };
        tally.skip(reason);
        if options.lists_left_out {
            let citation = fix.reference.citation(&fix.repository);
            let Fix { title, link, date, .. } = fix;
            tally.left_out.push(LeftOut { citation, title, link, date, reason });
        }
    }
    match unseen.into_iter().next() {
        Some(citation) => Err(HistoryError::UnknownPair { path: path.to_owned(), citation }),
        None => Ok(tally),
    }
}

/// Data sets carry all sorts of fields, so one that is not as expected is passed over, unless it
/// would decide whether the pair counts.
fn parse(json: &str, source: &str, number: usize, options: &Options) -> Result<Fix, String> {
    let object: Map<String, Value> = serde_json::from_str(json).map_err(|error| {
        if error.is_data() {
            return "not a JSON object".to_owned();
        }
        let place = format!(" at line 1 column {}", error.column());
        let cause = error.to_string().replace(&place, "");
        format!("not a JSON object: {cause:.200} (column {})", error.column().max(1))
    })?;
    let text = |field: &str| object.get(field).and_then(Value::as_str);
    let code = |field: &str| match text(field) {
        Some(code) => Ok(as_utf8_file(code)),
        None if object.contains_key(field) => Err(format!("\"{field}\" is not a string")),
        None => Err(format!("the object has no \"{field}\"")),
    };
    let pull_request = object.get("pull_request").and_then(whole_number);
    let written_date = object.get("date").filter(|date| !date.is_null() && *date != "");
    let date = written_date.and_then(instant);
    if let Some(written) = written_date.filter(|_| date.is_none())
        && (options.since.is_some() || options.until.is_some())
    {
        let written = written.to_string();
        return Err(format!("the \"date\" {written:.60} is not a day such as \"2024-03-31\""));
    }
    let reference = pull_request
        .map(Reference::PullRequest)
        .or_else(|| text("commit").map(|id| Reference::Commit(id.to_owned())));
    let is_web = |link: &&str| link.starts_with("https://") || link.starts_with("http://");
    Ok(Fix {
        repository: text("repository").filter(|_| reference.is_some()).unwrap_or(source).to_owned(),
        reference: reference.unwrap_or(Reference::Pair(number)),
        title: text("title").unwrap_or_default().to_owned(),
        link: text("link").filter(is_web).map(str::to_owned),
        date,
        certainty: Certainty::Sure,
        base: None,
        commit: None,
        tests: Vec::new(),
        span: None,
        files: vec![FilePair::new(
            text("path").unwrap_or("pair.py").to_owned(),
            code("buggy")?,
            code("fixed")?,
        )],
    })
}

/// A number as spreadsheets and data frames export it: `13`, `13.0`, `"13"` or `"#13"`.
fn whole_number(value: &Value) -> Option<u64> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let digits = text.trim().trim_start_matches(['#', '!']);
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
}

/// A date with its year first, or as git and mail write it.
fn instant(value: &Value) -> Option<Timestamp> {
    let text = value.as_str()?.trim();
    let in_git_format = ["%F %T %z", "%a %b %e %T %Y %z"];
    (in_git_format.iter().find_map(|format| Timestamp::strptime(format, text).ok()))
        .or_else(|| Options::instant(&text.replace('/', "-"), Time::MIN))
        .or_else(|| Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp()))
}

/// JSON holds text, so a coding line (PEP 263) in it no longer says how to read the bytes.
fn as_utf8_file(code: &str) -> Vec<u8> {
    static CODING: LazyLock<Regex> = LazyLock::new(|| {
        let line = r"\A(\x{feff}?(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-_.a-zA-Z0-9]+";
        Regex::new(line).expect("the pattern is well formed")
    });
    CODING.replace(code, "${1}utf-8").as_bytes().to_vec()
}
