//! The names of a class: one a line, or a column of a table as a course site exports it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{folded, words};

/// Titles of a column that holds a whole name, the best first. They are compared without spaces.
const WHOLE: [&str; 7] =
    ["name", "fullname", "studentname", "student", "displayname", "names", "students"];
const FIRST: [&str; 4] = ["firstname", "first", "givenname", "forename"];
const LAST: [&str; 4] = ["lastname", "last", "surname", "familyname"];
/// Titles of a column that tells each student from all others.
#[rustfmt::skip]
const LOGIN: [&str; 9] = [
    "username", "login", "loginid", "sisloginid", "studentid", "id", "idnumber", "email",
    "emailaddress",
];
/// The words with which a spreadsheet or a course site labels a row about the whole class.
#[rustfmt::skip]
const SUMMARY: [&str; 18] = [
    "average", "averages", "class", "count", "grand", "group", "maximum", "mean", "median",
    "minimum", "of", "overall", "points", "possible", "students", "sum", "total", "totals",
];

#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error(":{0}: {1} cannot be the name of a file")]
    NoFileName(u64, String),
    #[error(" lists no name")]
    Empty,
    #[error(" has no column called {0}")]
    NoSuchColumn(String),
    #[error(" has several columns, and none is called `name`")]
    NoNameColumn,
}

/// A table's line number and cells.
type Row = (u64, Vec<String>);

/// One row below the titles.
struct Entry {
    line: u64,
    name: String,
    /// Empty where the roster gives none.
    login: String,
}

impl Entry {
    fn named((line, name): (u64, String)) -> Self {
        Self { line, name, login: String::new() }
    }

    fn is_student(&self) -> bool {
        let mut words = words(&self.name);
        words.retain(|word| !word.starts_with(char::is_numeric));
        let is_summary = !words.is_empty() && words.iter().all(|word| SUMMARY.contains(&&**word));
        // A count or a formula may stand in the column of logins, so a full label decides alone.
        let may_be_surname = words.len() == 1 && !words[0].starts_with("total");
        let has_own_login = !self.login.is_empty() && self.login != self.name;
        !self.name.is_empty() && (!is_summary || may_be_surname && has_own_login)
    }
}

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
    let titled = titled.filter_map(|rows| entries_below_title(rows, column)).next();
    let mut entries = match (titled, column) {
        (Some(entries), _) => entries,
        (None, Some(column)) => return Err(RosterError::NoSuchColumn(column.into())),
        (None, None)
            if is_csv && tables.iter().any(|rows| has_columns(rows))
                || text.contains('@') && has_columns(&tables[0]) =>
        {
            return Err(RosterError::NoNameColumn);
        }
        (None, None) if is_csv => {
            tables[0].iter().map(|(line, cells)| Entry::named((*line, cells.concat()))).collect()
        }
        (None, None) => entries_of_lines(text),
    };
    entries.retain(Entry::is_student);
    // A student who is in two sections has two rows.
    let mut logins = FxHashSet::default();
    entries.retain(|Entry { name, login, .. }| {
        login.is_empty() || logins.insert((folded(name), folded(login)))
    });
    if entries.is_empty() { Err(RosterError::Empty) } else { file_names(entries) }
}

/// Students of one name each get their login after it, or else a number.
fn file_names(entries: Vec<Entry>) -> Result<Vec<String>, RosterError> {
    let mut lines_by_name = FxHashMap::<_, Vec<_>>::default();
    for entry in &entries {
        lines_by_name.entry(folded(&entry.name)).or_default().push(entry.line);
    }
    let file_name = |Entry { line, name, login }| {
        let name = match &lines_by_name[&folded(&name)][..] {
            [_] => name,
            lines if login.is_empty() => {
                format!("{name} ({})", lines.partition_point(|&other| other <= line))
            }
            _ => format!("{name} ({login})"),
        };
        match name.contains(['/', '\\']) || name.contains(char::is_control) {
            true => Err(RosterError::NoFileName(line, name)),
            false => Ok(name),
        }
    };
    entries.into_iter().map(file_name).collect()
}

/// The entries of a plain list, whose first line may be a title.
fn entries_of_lines(text: &str) -> Vec<Entry> {
    let lines = (1..).zip(crate::text::lines(text).map(|line| line.trim().to_owned()));
    let mut lines: Vec<_> = lines.filter(|(_, name)| !name.is_empty()).collect();
    let is_title = |name: &str| WHOLE.iter().chain(&LOGIN).any(|title| *title == plain(name));
    if lines.first().is_some_and(|(_, name)| is_title(name)) {
        lines.remove(0);
    }
    lines.into_iter().map(Entry::named).collect()
}

fn plain(title: &str) -> String {
    folded(title).replace(|letter: char| !letter.is_alphanumeric(), "")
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

/// The entries below the first row that has a title for them. A heading may stand above that row.
fn entries_below_title(rows: &[Row], column: Option<&str>) -> Option<Vec<Entry>> {
    rows.iter().enumerate().find_map(|(index, (_, titles))| {
        let find = |wanted: &[&str]| {
            wanted
                .iter()
                .find_map(|wanted| titles.iter().position(|title| plain(title) == plain(wanted)))
        };
        let login = find(&LOGIN);
        let columns = match column {
            Some(column) => vec![find(&[column])?],
            None => (find(&WHOLE).map(|whole| vec![whole]))
                .or_else(|| Some(vec![find(&FIRST)?, find(&LAST)?]))
                .or_else(|| Some(vec![login?]))?,
        };
        let entry = |(line, cells): &Row| {
            let cell = |column: &usize| cells.get(*column).map_or("", String::as_str);
            let name = columns.iter().map(cell).collect::<Vec<_>>().join(" ").trim().to_owned();
            Entry { line: *line, name, login: login.as_ref().map_or("", cell).to_owned() }
        };
        Some(rows[index + 1..].iter().map(entry).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::read_roster;

    #[test]
    fn only_students_are_listed_and_each_has_a_name_of_their_own() {
        let cases: [(&str, &[&str]); 9] = [
            ("Student,ID,Section\n    Points Possible,,\n\"Lopez, Ana\",1,A\n", &["Lopez, Ana"]),
            ("Name,ID\nAna,1\nSum,2\nMax,\nTotal,3\nAverage,\n", &["Ana", "Sum", "Max"]),
            ("First name;Last name\nAna;Paz\nOverall;average\nTotal: 1;\n", &["Ana Paz"]),
            ("E-mail\nana@example.com\n", &["ana@example.com"]),
            ("Name\rAna\rBo\rTotal\r", &["Ana", "Bo"]),
            ("ID\n17\n18\n", &["17", "18"]),
            ("Name,ID\nAna,1\nBo,2\nana,3\n", &["Ana (1)", "Bo", "ana (3)"]),
            ("Name,ID,Section\nAna,1,A\nAna,1,B\n", &["Ana"]),
            ("Bo\nann\n\nAnn\n", &["Bo", "ann (1)", "Ann (2)"]),
        ];
        for (roster, names) in cases {
            for is_csv in [false, true] {
                assert_eq!(read_roster(roster, None, is_csv).unwrap(), names, "{roster}");
            }
        }
    }
}
