//! Saving the listed mutants, and reading them back with their verdicts.

use std::collections::BTreeMap;

use mbhmpi_python::Source;
use rusqlite::{Connection, Row, params};

use super::Store;
use crate::{Judged, JudgedFile, Listed, Listing, OperatorNote, Results, RunError, Status};

impl Store {
    /// Makes these the project's mutants. The verdicts of others stay, in case they come back.
    pub(crate) fn save(&self, listings: &[Listing]) -> Result<(), RunError> {
        let saved =
            self.rows("SELECT name, digest FROM files", |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut saved: BTreeMap<String, String> = saved.into_iter().collect();
        self.in_transaction(|connection| {
            for listing in listings {
                let digest = digest(listing);
                if saved.remove(&listing.name).as_ref() != Some(&digest) {
                    save_file(connection, listing, &digest)?;
                }
            }
            for name in saved.keys() {
                connection.execute("DELETE FROM files WHERE name = ?1", [name])?;
            }
            Ok(())
        })
    }

    pub fn results(&self) -> Result<Results, RunError> {
        let mut files = BTreeMap::new();
        let sources = "SELECT name, source FROM files";
        for (name, bytes) in
            self.rows(sources, |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))?
        {
            let source = Source::decode_unchecked(bytes).map_err(|error| self.damaged(error))?;
            files.insert(name.clone(), JudgedFile { name, source, mutants: Vec::new() });
        }
        let mut pending = 0;
        let query = "SELECT mutants.*, iif(is_skipped, 'skipped', status) AS status, killed_by
                     FROM mutants LEFT JOIN standing USING (id) ORDER BY mutants.rowid";
        for judged in self.rows(query, read_judged)? {
            let Some(mut judged) = judged else {
                pending += 1;
                continue;
            };
            let mutant = &mut judged.mutant;
            let outside = || self.damaged(format!("mutant {} is not in its file", mutant.id));
            let file = files.get_mut(&mutant.file).ok_or_else(outside)?;
            let original = file.source.text().get(mutant.range.clone()).ok_or_else(outside)?;
            mutant.original = original.to_owned();
            file.mutants.push(judged);
        }
        let operators = self.rows("SELECT * FROM operators", |row| {
            let note = OperatorNote { doc: row.get(1)?, ask: row.get(2)?, is_mined: row.get(3)? };
            Ok((row.get(0)?, note))
        })?;
        let files = files.into_values().filter(|file| !file.mutants.is_empty()).collect();
        Ok(Results { files, operators: operators.into_iter().collect(), pending })
    }
}

fn digest(listing: &Listing) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(listing.source.bytes()).update(format!("{:?}", listing.operators).as_bytes());
    for candidate in &listing.candidates {
        let mutant = serde_json::to_vec(&(&candidate.mutant, candidate.is_skipped));
        hasher.update(&mutant.expect("a mutant is plain data"));
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

fn save_file(connection: &Connection, listing: &Listing, digest: &str) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM files WHERE name = ?1", [&listing.name])?;
    let file = params![listing.name, listing.source.bytes(), digest];
    connection.execute("INSERT INTO files VALUES (?, ?, ?)", file)?;
    let mut insert = connection
        .prepare_cached("INSERT OR REPLACE INTO mutants VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)")?;
    for candidate in &listing.candidates {
        let mutant = &candidate.mutant;
        insert.execute(params![
            mutant.id,
            mutant.file,
            mutant.line as u32,
            mutant.column as u32,
            mutant.start as u32,
            mutant.end as u32,
            mutant.range.start as u32,
            mutant.range.end as u32,
            mutant.replacement,
            mutant.operator,
            mutant.rule,
            mutant.keyword,
            mutant.weight,
            candidate.is_skipped,
        ])?;
    }
    for (name, note) in &listing.operators {
        let operator = params![name, note.doc, note.ask, note.is_mined];
        connection.execute("INSERT OR REPLACE INTO operators VALUES (?, ?, ?, ?)", operator)?;
    }
    Ok(())
}

/// `None` for a mutant with no verdict. `original` is left for the caller, who has the source.
fn read_judged(row: &Row<'_>) -> rusqlite::Result<Option<Judged>> {
    let Some(status) = row.get("status")? else { return Ok(None) };
    let number = |column| row.get::<_, u32>(column).map(|number| number as usize);
    let mutant = Listed {
        id: row.get("id")?,
        file: row.get("file")?,
        line: number("line")?,
        column: number("column")?,
        start: number("start")?,
        end: number("end")?,
        original: String::new(),
        replacement: row.get("replacement")?,
        operator: row.get("operator")?,
        rule: row.get("rule")?,
        keyword: row.get("keyword")?,
        weight: row.get("weight")?,
        range: number("text_start")?..number("text_end")?,
    };
    let killed_by = if status == Status::Killed { row.get("killed_by")? } else { None };
    Ok(Some(Judged { mutant, status, killed_by }))
}
