//! Gives each student their hand-in and its score, and writes the table of all.

use std::collections::BTreeMap;

use csv::QuoteStyle;
use mbhmpi_python::Source;

use super::HandIn;
use super::copying::{CopiedFrom, CopyDetector};
use super::names::{Students, same_name};
use crate::paths::last_name;
use crate::{FileKey, Score, Status, Thresholds};

#[rustfmt::skip]
const COLUMNS: [&str; 13] = [
    "name", "verdict", "planted", "restored", "missed", "changed", "mdr", "cmr", "paper_mdr",
    "paper_cmr", "own_edits", "not_restored", "note",
];

pub struct Row<'k> {
    pub name: String,
    /// The path of the hand-in, if there is just one.
    pub file: String,
    /// Why there is no score, or what to know about it.
    pub note: String,
    pub key: Option<&'k FileKey>,
    pub scored: Option<(Source, Score)>,
}

/// A row for each student, and for each hand-in that is nobody's. In order of their names.
pub struct Grades<'k>(pub Vec<Row<'k>>);

impl<'k> Grades<'k> {
    /// Each hand-in against the key of the student whom its path names.
    pub fn by_name(keys: &'k [(String, FileKey)], hand_ins: &[HandIn]) -> Self {
        let students = Students::new(keys.iter().map(|(name, _)| &**name));
        let (mut rows, mut owned, mut ambiguous) =
            (Vec::new(), vec![Vec::new(); keys.len()], vec![Vec::new(); keys.len()]);
        for hand_in in hand_ins {
            match students.named_in(&hand_in.stems())[..] {
                [] => rows.push(Row::unscored(
                    hand_in.stems().join("/"),
                    hand_in,
                    "no key has this name",
                )),
                [student] => owned[student].push(hand_in),
                ref several => {
                    let names = several
                        .iter()
                        .map(|&student| &*keys[student].0)
                        .collect::<Vec<_>>()
                        .join(" or ");
                    let note = format!("the name is ambiguous: it could be {names}");
                    rows.push(Row::unscored(hand_in.stems().join("/"), hand_in, &note));
                    several.iter().for_each(|&student| ambiguous[student].push(&*hand_in.path));
                }
            }
        }
        let copies = CopyDetector::new(keys.iter().map(|(_, key)| key).collect());
        for (student, (name, key)) in keys.iter().enumerate() {
            let mut row = match the_repair(&owned[student], key) {
                Ok(hand_in) => Row::of(name.clone(), key, hand_in),
                Err(note) => Row {
                    name: name.clone(),
                    file: String::new(),
                    note,
                    key: Some(key),
                    scored: None,
                },
            };
            if !ambiguous[student].is_empty() {
                row.add_note(&format!(
                    "the ambiguous {} may be theirs",
                    ambiguous[student].join(" and ")
                ));
            }
            if let Some(copy) =
                row.scored.as_ref().and_then(|(source, _)| copies.of(student, source))
            {
                row.add_copy_note(&keys[copy.student].0, &copy);
            }
            rows.push(row);
        }
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        Self(rows)
    }

    /// Every hand-in against one key.
    pub fn against(key: &'k FileKey, hand_ins: &[HandIn]) -> Self {
        let row = |hand_in: &HandIn| Row::of(hand_in.stems().join("/"), key, hand_in);
        let mut rows: Vec<_> = hand_ins.iter().map(row).collect();
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        Self(rows)
    }

    pub fn to_csv(&self, thresholds: Thresholds) -> Vec<u8> {
        // Unquoted, a name with a semicolon is two cells where that is the local separator.
        let mut table =
            csv::WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
        let rows = std::iter::once(COLUMNS.map(String::from).into())
            .chain(self.0.iter().map(|row| row.cells(thresholds)));
        rows.for_each(|row: Vec<String>| {
            table.write_record(row).expect("each row has every column")
        });
        table.into_inner().expect("memory can be written")
    }

    /// For each operator, how many of its faults were not restored and how many were planted. The
    /// highest share comes first.
    pub fn hardest(&self) -> Vec<(&str, usize, usize)> {
        let mut tallies = BTreeMap::<_, (usize, usize)>::new();
        for judged in self.scores().flat_map(|score| &score.mutations) {
            let (open, planted) = tallies.entry(&*judged.operator).or_default();
            *open += usize::from(judged.status != Status::Restored);
            *planted += 1;
        }
        let mut tallies: Vec<_> =
            tallies.into_iter().map(|(name, (open, planted))| (name, open, planted)).collect();
        tallies.sort_by(|a, b| (b.1 * a.2, b.1).cmp(&(a.1 * b.2, a.1)));
        tallies
    }

    /// The least, the median and the highest MDR, if anything was scored.
    pub fn mdr_range(&self) -> Option<[f64; 3]> {
        let mut rates: Vec<_> = self.scores().map(Score::mdr).collect();
        rates.sort_by(f64::total_cmp);
        let (least, most) = (*rates.first()?, *rates.last()?);
        Some([least, rates[rates.len() / 2].midpoint(rates[(rates.len() - 1) / 2]), most])
    }

    pub fn scores(&self) -> impl Iterator<Item = &Score> {
        self.0.iter().filter_map(|row| Some(&row.scored.as_ref()?.1))
    }
}

/// The one of a student's files that is their repair, or why none can be named.
fn the_repair<'h>(files: &[&'h HandIn], key: &FileKey) -> Result<&'h HandIn, String> {
    // A packed folder may hold other modules, and the mutant as it was given out.
    let definitions = |source: &Source| {
        source
            .tree()
            .root()
            .children()
            .filter_map(|node| node.defined_name().map(String::from))
            .collect::<Vec<_>>()
    };
    let expected = definitions(key.clean());
    let is_a_version = |file: &&HandIn| match read(file) {
        Ok(source) => {
            let kept = definitions(&source).iter().filter(|name| expected.contains(name)).count();
            2 * kept >= expected.len() || same_name(last_name(&file.path), last_name(key.file()))
        }
        Err(_) => file.content.is_ok(),
    };
    let is_edited = |file: &&HandIn| file.content.as_deref() != Ok(key.mutant().bytes());
    let mut files = files.to_vec();
    for is_wanted in [&is_a_version as &dyn Fn(&&HandIn) -> bool, &is_edited] {
        if files.len() > 1 && files.iter().any(is_wanted) {
            files.retain(is_wanted);
        }
    }
    match files[..] {
        [] => Err("no repair was handed in".into()),
        [first, ..] if files.iter().all(|file| file.content == first.content) => Ok(first),
        _ => {
            let paths = files.iter().map(|file| &*file.path).collect::<Vec<_>>().join(", ");
            Err(format!("it is ambiguous which of these files counts: {paths}"))
        }
    }
}

fn read(hand_in: &HandIn) -> Result<Source, String> {
    Source::decode(hand_in.content.clone()?).map_err(|error| format!("not Python, at {error}"))
}

impl<'k> Row<'k> {
    fn unscored(name: String, hand_in: &HandIn, note: &str) -> Self {
        Self { name, file: hand_in.path.clone(), note: note.into(), key: None, scored: None }
    }

    fn of(name: String, key: &'k FileKey, hand_in: &HandIn) -> Self {
        let source = match read(hand_in) {
            Ok(source) => source,
            Err(cause) => return Self { key: Some(key), ..Self::unscored(name, hand_in, &cause) },
        };
        let score = Score::of(key, &source, &[]);
        let note = match (score.is_exact(), score.paper().exact) {
            (true, true) => "",
            (true, false) => "paper_mdr and paper_cmr are lower bounds",
            (false, true) => "cmr is a lower bound",
            (false, false) => "cmr, paper_mdr and paper_cmr are lower bounds",
        };
        Self {
            key: Some(key),
            scored: Some((source, score)),
            ..Self::unscored(name, hand_in, note)
        }
    }

    fn add_note(&mut self, note: &str) {
        self.note += if self.note.is_empty() { "" } else { "; " };
        self.note += note;
    }

    fn add_copy_note(
        &mut self,
        classmate: &str,
        &CopiedFrom { held, planted, is_certain, .. }: &CopiedFrom,
    ) {
        let verb = if is_certain { "comes" } else { "may come" };
        self.add_note(&format!(
            "it {verb} from the mutant of {classmate}, with {held} of its {planted} faults"
        ));
        self.scored.take_if(|_| is_certain);
    }

    fn cells(&self, thresholds: Thresholds) -> Vec<String> {
        let mut cells = vec![as_text(&self.name)];
        if let Some((_, score)) = &self.scored {
            let counts = [Status::Restored, Status::Missed, Status::Changed]
                .map(|status| score.count(status));
            let open = score.mutations.iter().filter(|judged| judged.status != Status::Restored);
            cells.extend([
                score.verdict(thresholds).name().into(),
                score.mutations.len().to_string(),
            ]);
            cells.extend(counts.map(|count| count.to_string()));
            cells.extend(
                [score.mdr(), score.cmr(), score.paper().mdr, score.paper().cmr]
                    .map(|figure| format!("{figure:.4}")),
            );
            cells.push(score.own_edits.len().to_string());
            cells
                .push(as_text(&open.map(|judged| &*judged.operator).collect::<Vec<_>>().join(" ")));
        }
        cells.resize(COLUMNS.len() - 1, String::new());
        cells.push(as_text(&self.note));
        cells
    }
}

/// A spreadsheet runs what begins like a formula, and reads `007`, `1-2` or `true` as a number, a
/// date or a truth value. An apostrophe before it keeps it text.
fn as_text(cell: &str) -> String {
    let is_value = ["true", "false"].contains(&&*cell.to_lowercase());
    let is_read = is_value || cell.starts_with(|first: char| !first.is_alphabetic());
    let visible =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    format!("{}{}", if is_read { "'" } else { "" }, cell.chars().map(visible).collect::<String>())
}
