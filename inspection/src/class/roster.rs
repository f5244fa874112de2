//! The names of a class: one a line, or a column of a table as a course site exports it.

use rustc_hash::FxHashSet;

use super::names::folded;

/// Titles of a column that holds a whole name, the best first. They are compared without spaces.
const WHOLE: [&str; 5] = ["name", "fullname", "studentname", "student", "displayname"];
const FIRST: [&str; 4] = ["firstname", "first", "givenname", "forename"];
const LAST: [&str; 4] = ["lastname", "last", "surname", "familyname"];
const LOGIN: [&str; 5] = ["username", "login", "loginid", "studentid", "id"];

#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error(":{0}: {1} cannot be the name of a file")]
    NoFileName(u64, String),
    #[error(":{0}: {1} is listed twice")]
    Twice(u64, String),
    #[error(" lists no name")]
    Empty,
    #[error(" has no column called {0}")]
    NoSuchColumn(String),
    #[error(" has several columns, and none is called `name`")]
    NoNameColumn,
}

/// A table's line number and cells.
type Row = (u64, Vec<String>);

/// `column` is the title of the column to take, where the usual titles will not do.
pub fn read_roster(
    text: &str,
    column: Option<&str>,
    is_csv: bool,
) -> Result<Vec<String>, RosterError> {
    let text = text.trim_start_matches('\u{feff}');
    let tables = [b',', b';', b'\t'].map(|separator| rows(text, separator));
    let has_columns = |rows: &[Row]| rows.iter().any(|(_, cells)| cells.len() > 1);
    let titled = tables.iter().filter(|rows| is_csv || column.is_some() || has_columns(rows));
    let listed = match (titled.filter_map(|rows| names_below_title(rows, column)).next(), column) {
        (Some(names), _) => names,
        (None, Some(column)) => return Err(RosterError::NoSuchColumn(column.into())),
        (None, None)
            if is_csv && tables.iter().any(|rows| has_columns(rows))
                || text.contains('@') && has_columns(&tables[0]) =>
        {
            return Err(RosterError::NoNameColumn);
        }
        (None, None) if is_csv => {
            tables[0].iter().map(|(line, cells)| (*line, cells.concat())).collect()
        }
        (None, None) => (1..).zip(text.lines().map(|line| line.trim().to_owned())).collect(),
    };
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for (line, name) in listed.into_iter().filter(|(_, name)| !name.is_empty()) {
        if name.contains(['/', '\\']) || name.contains(char::is_control) {
            return Err(RosterError::NoFileName(line, name));
        } else if !seen.insert(folded(&name)) {
            return Err(RosterError::Twice(line, name));
        }
        names.push(name);
    }
    if names.is_empty() { Err(RosterError::Empty) } else { Ok(names) }
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let row = |record: csv::StringRecord| {
        (
            record.position().map_or(0, csv::Position::line),
            record.iter().map(String::from).collect(),
        )
    };
    reader.from_reader(text.as_bytes()).into_records().flatten().map(row).collect()
}

/// The names below the first row that has a title for them. A heading may stand above that row.
fn names_below_title(rows: &[Row], column: Option<&str>) -> Option<Vec<(u64, String)>> {
    let plain = |title: &str| folded(title).replace(|c: char| !c.is_alphanumeric(), "");
    rows.iter().enumerate().find_map(|(index, (_, titles))| {
        let find = |wanted: &[&str]| {
            wanted
                .iter()
                .find_map(|wanted| titles.iter().position(|title| plain(title) == plain(wanted)))
        };
        let columns = match column {
            Some(column) => vec![find(&[column])?],
            None => (find(&WHOLE).map(|whole| vec![whole]))
                .or_else(|| Some(vec![find(&FIRST)?, find(&LAST)?]))
                .or_else(|| Some(vec![find(&LOGIN)?]))?,
        };
        let name = |(line, cells): &Row| {
            let parts: Vec<_> = columns
                .iter()
                .filter_map(|&column| cells.get(column))
                .map(String::as_str)
                .collect();
            (*line, parts.join(" ").trim().to_owned())
        };
        Some(rows[index + 1..].iter().map(name).collect())
    })
}
