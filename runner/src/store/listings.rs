//! Saving the listed mutants, and knowing which files they are no longer true of.

use std::path::Path;

use rusqlite::params;

use super::{Store, json};
use crate::{Listing, RunError};

impl Store {
    /// Makes `sources` the project's files, and `listings` the mutants of some of them. The others
    /// keep the mutants that they had, but for the `unreadable`, which have none. Verdicts all
    /// stay, in case their mutants come back.
    pub(crate) fn save(
        &self,
        root: &Path,
        sources: &[String],
        listings: &[Listing],
        unreadable: &[String],
    ) -> Result<(), RunError> {
        self.in_transaction(|| {
            self.execute(
                "DELETE FROM files WHERE name NOT IN (SELECT value FROM json_each(?1))",
                [json(sources)],
            )?;
            listings.iter().try_for_each(|listing| self.save_file(listing))?;
            self.execute("DELETE FROM unlisted", [])?;
            for name in sources {
                let source = std::fs::read(root.join(name)).unwrap_or_default();
                if unreadable.contains(name) {
                    self.execute("DELETE FROM files WHERE name = ?1", [name])?;
                    self.execute("INSERT INTO files VALUES (?, ?, '')", params![name, source])?;
                }
                self.execute(
                    "INSERT INTO unlisted SELECT ?1
                     WHERE NOT EXISTS (SELECT 1 FROM files WHERE name = ?1 AND source = ?2)",
                    params![name, source],
                )?;
            }
            Ok(())
        })
    }

    fn save_file(&self, listing: &Listing) -> Result<(), RunError> {
        let digest = digest(listing);
        let saved = self.texts("SELECT digest FROM files WHERE name = ?1", [&listing.name])?;
        if saved.contains(&digest) {
            return Ok(());
        }
        self.execute("DELETE FROM files WHERE name = ?1", [&listing.name])?;
        let file = params![listing.name, listing.source.bytes(), digest];
        self.execute("INSERT INTO files VALUES (?, ?, ?)", file)?;
        for candidate in &listing.candidates {
            let mutant = &candidate.mutant;
            let values = params![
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
            ];
            let insert = "INSERT OR REPLACE INTO mutants VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
            self.execute(insert, values)?;
        }
        for (name, note) in &listing.operators {
            let operator = params![name, note.doc, note.ask, note.is_mined];
            self.execute("INSERT OR REPLACE INTO operators VALUES (?, ?, ?, ?)", operator)?;
        }
        Ok(())
    }

    /// The files that have mutants, in order.
    pub(crate) fn file_names(&self) -> Result<Vec<String>, RunError> {
        let query = "SELECT name FROM files
                     WHERE EXISTS (SELECT 1 FROM mutants WHERE file = name) ORDER BY name";
        self.texts(query, [])
    }

    pub(crate) fn unlisted_files(&self) -> Result<Vec<String>, RunError> {
        self.texts("SELECT name FROM unlisted", [])
    }

    /// The file that the mutant with this id was last listed in.
    pub(crate) fn file_of(&self, id: &str) -> Result<Option<String>, RunError> {
        Ok(self.texts("SELECT file FROM mutants WHERE id = ?1", [id])?.pop())
    }

    /// The digest of the project's Python files when the last run began. Merged results have none.
    pub(crate) fn python_files(&self) -> Result<Option<String>, RunError> {
        Ok(self.texts("SELECT python_files FROM last_run", [])?.pop())
    }

    pub(crate) fn record_python_files(&self, digest: &str) -> Result<(), RunError> {
        self.execute("REPLACE INTO last_run (rowid, python_files) VALUES (1, ?1)", [digest])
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
