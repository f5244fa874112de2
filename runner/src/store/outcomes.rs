//! Reading mutants back with their verdicts. Only the files that are asked about are parsed.

use std::collections::{BTreeMap, BTreeSet};

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use rusqlite::{Row, params_from_iter};
use rustc_hash::FxHashMap;

use super::{Store, json};
use crate::{Filter, Judged, JudgedFile, OperatorNote, Results, RunError, Status, UntestedFile};

const IS_MISSED: &str = "status IN ('survived', 'no_coverage')";
const IS_SHOWN: &str = "(is_current OR status IN ('survived', 'no_coverage'))";
const IS_IN_FILES: &str = "file IN (SELECT value FROM json_each(?1))";

impl Store {
    pub(crate) fn results(&self, filter: Filter<'_>) -> Result<Results, RunError> {
        match filter {
            Filter::All => self.load(IS_SHOWN, None),
            Filter::Missed => self.load(IS_MISSED, None),
            Filter::FilesWithMisses => self.results_around_misses(&self.file_names()?),
            Filter::File(name) => self.load(&format!("file = ?1 AND {IS_SHOWN}"), Some(name)),
            Filter::Id(id) => self.load("id = ?1 AND status IS NOT NULL", Some(id)),
            Filter::Unchecked => self.load("unchecked IS NOT NULL", None),
        }
    }

    /// All the mutants of those of `files` that have a missed one.
    pub(crate) fn results_around_misses(&self, files: &[String]) -> Result<Results, RunError> {
        let with_misses = format!(
            "SELECT value FROM json_each(?1)
             WHERE EXISTS (SELECT 1 FROM outcomes WHERE file = value AND {IS_MISSED})"
        );
        let files = self.texts(&with_misses, [json(files)])?;
        self.load(&format!("{IS_IN_FILES} AND {IS_SHOWN}"), Some(&json(&files)))
    }

    fn load(&self, condition: &str, value: Option<&str>) -> Result<Results, RunError> {
        let mut by_file = BTreeMap::<String, Vec<Judged>>::new();
        let query = format!("SELECT {COLUMNS} FROM outcomes WHERE {condition} ORDER BY position");
        for judged in self.rows(&query, params_from_iter(value), read_judged)? {
            by_file.entry(judged.mutant.file.clone()).or_default().push(judged);
        }
        let mut files = Vec::new();
        let query =
            format!("SELECT {COLUMNS} FROM outcomes WHERE file = ?1 AND {IS_SHOWN} IS NOT TRUE");
        for (name, mut mutants) in by_file {
            let mut untested = self.rows(&query, [&name], read_mutation)?;
            let judged = mutants.iter_mut().map(|judged| &mut judged.mutant);
            let source = self.source(&name, judged.chain(&mut untested))?;
            files.push(JudgedFile { name, source, mutants, untested });
        }
        let operators = self.rows("SELECT * FROM operators", [], |row| {
            let note = OperatorNote { doc: row.get(1)?, ask: row.get(2)?, is_mined: row.get(3)? };
            Ok((row.get(0)?, note))
        })?;
        Ok(Results { files, operators: operators.into_iter().collect() })
    }

    /// The mutants that [`Filter::All`] leaves out, among those whose ids are to `keep`.
    pub(crate) fn untested(
        &self,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Vec<UntestedFile>, RunError> {
        let mut by_file = BTreeMap::<String, Vec<Mutation>>::new();
        let query = format!(
            "SELECT {COLUMNS} FROM outcomes WHERE {IS_SHOWN} IS NOT TRUE ORDER BY position"
        );
        for mutant in self.rows(&query, [], read_mutation)? {
            if keep(&mutant.id) {
                by_file.entry(mutant.file.clone()).or_default().push(mutant);
            }
        }
        let with_source = |(name, mut mutants): (String, Vec<Mutation>)| {
            Ok(UntestedFile { source: self.source(&name, &mut mutants)?, name, mutants })
        };
        by_file.into_iter().map(with_source).collect()
    }

    /// A file as it was listed, and all its mutants, whatever their verdicts.
    pub(crate) fn listing(&self, name: &str) -> Result<(Source, Vec<Mutation>), RunError> {
        let query = format!("SELECT {COLUMNS} FROM outcomes WHERE file = ?1 ORDER BY position");
        let mut mutants = self.rows(&query, [name], read_mutation)?;
        Ok((self.source(name, &mut mutants)?, mutants))
    }

    /// The file as it was listed. Its `mutants` get their original text from it.
    fn source<'m>(
        &self,
        name: &str,
        mutants: impl IntoIterator<Item = &'m mut Mutation>,
    ) -> Result<Source, RunError> {
        let query = "SELECT source FROM files WHERE name = ?1";
        let bytes = self.rows(query, [name], |row| row.get(0))?.pop().unwrap_or_default();
        let source = Source::decode_unchecked(bytes).map_err(|error| self.damaged(error))?;
        for mutant in mutants {
            let outside = || self.damaged(format!("mutant {} is not in its file", mutant.id));
            mutant.original = source.text().get(mutant.range.clone()).ok_or_else(outside)?.into();
        }
        Ok(source)
    }

    /// Passes on the id and the last status of each mutant in these files, or in all, and whether
    /// that status is current.
    pub(crate) fn each_status(
        &self,
        files: Option<&BTreeSet<String>>,
        mut visit: impl FnMut(&str, Option<Status>, bool),
    ) -> Result<(), RunError> {
        let condition = if files.is_some() { IS_IN_FILES } else { "true" };
        let query = format!("SELECT id, status, is_current FROM outcomes WHERE {condition}");
        let visit = |row: &Row<'_>| {
            visit(row.get_ref(0)?.as_str()?, row.get(1)?, row.get(2)?);
            Ok(())
        };
        self.rows(&query, params_from_iter(files.map(json)), visit).map(drop)
    }

    /// The ids of the missed mutants that wait for their check.
    pub(crate) fn unchecked_ids(&self) -> Result<Vec<String>, RunError> {
        self.texts("SELECT id FROM outcomes WHERE unchecked IS NOT NULL", [])
    }

    /// The last status of a listed mutant, and whether it is current.
    pub(crate) fn status_of(&self, id: &str) -> Result<Option<(Option<Status>, bool)>, RunError> {
        let query = "SELECT status, is_current FROM outcomes WHERE id = ?1";
        Ok(self.rows(query, [id], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    /// The id, the file and the last killer of each mutant that has been killed, now or earlier.
    /// The killer is empty where no test was named.
    pub(crate) fn kills(&self) -> Result<Vec<[String; 3]>, RunError> {
        let query = "SELECT id, file, coalesce(killed_by, '') FROM mutants JOIN verdicts USING (id)
                     WHERE status = 'killed' OR killed_by IS NOT NULL";
        self.rows(query, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))
    }

    /// For each operator, how many of its mutants the tests last missed, and out of how many.
    pub(crate) fn misses_by_operator(&self) -> Result<FxHashMap<String, (f64, f64)>, RunError> {
        let query = format!(
            "SELECT operator, total({IS_MISSED}), total(1) FROM mutants JOIN verdicts USING (id)
             GROUP BY operator"
        );
        let rows = self.rows(&query, [], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        Ok(rows.into_iter().collect())
    }
}

/// The columns that the functions below read, by position, as looking up a name is slow.
const COLUMNS: &str = r#"id, file, line, "column", start, "end", text_start, text_end, replacement,
    operator, rule, keyword, weight, coalesce(status, unchecked), killed_by,
    is_current OR unchecked IS NOT NULL, reason, tests, test_count, skipping"#;

/// `original` is left for the caller, who has the source.
fn read_mutation(row: &Row<'_>) -> rusqlite::Result<Mutation> {
    let number = |column| row.get::<_, u32>(column).map(|number| number as usize);
    Ok(Mutation {
        id: row.get(0)?,
        file: row.get(1)?,
        line: number(2)?,
        column: number(3)?,
        start: number(4)?,
        end: number(5)?,
        range: number(6)?..number(7)?,
        original: String::new(),
        replacement: row.get(8)?,
        operator: row.get(9)?,
        rule: row.get(10)?,
        keyword: row.get(11)?,
        weight: row.get(12)?,
    })
}

fn read_tests(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<String>> {
    let tests = row.get_ref(column)?.as_str_or_null()?;
    Ok(tests.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default())
}

fn read_judged(row: &Row<'_>) -> rusqlite::Result<Judged> {
    let mut judged = Judged::new(read_mutation(row)?, row.get(13)?);
    judged.is_out_of_date = !row.get::<_, bool>(15)?;
    if judged.status.is_missed() {
        judged.once_killed_by = row.get(14)?;
    }
    if judged.status == Status::Killed {
        (judged.killed_by, judged.reason) = (row.get(14)?, row.get(16)?);
    } else if judged.status == Status::Survived {
        (judged.tests, judged.skipped_tests) = (read_tests(row, 17)?, read_tests(row, 19)?);
        judged.test_count = row.get::<_, Option<u32>>(18)?.unwrap_or(0) as usize;
    }
    Ok(judged)
}
