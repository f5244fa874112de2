//! Saving the listed mutants, and knowing which files they are no longer true of.

use std::path::Path;

use mbhmpi_runtime::Mutation;
use rusqlite::params;

use super::{Store, json};
use crate::{Listing, RunError};

/// The digest of a file that could not be read as Python.
const UNREADABLE: &str = "";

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
            let read = |name| std::fs::read(root.join(name)).unwrap_or_default();
            for name in unreadable {
                self.execute("DELETE FROM files WHERE name = ?1", [name])?;
                let file = params![name, read(name), UNREADABLE];
                self.execute("INSERT INTO files VALUES (?, ?, ?)", file)?;
            }
            for name in sources {
                self.execute(
                    "INSERT INTO unlisted SELECT ?1
                     WHERE NOT EXISTS (SELECT 1 FROM files WHERE name = ?1 AND source = ?2)",
                    params![name, read(name)],
                )?;
            }
            Ok(())
        })
    }

    fn save_file(&self, listing: &Listing) -> Result<(), RunError> {
        let digest = digest(listing);
        let file = params![listing.name, listing.source.bytes(), digest];
        let same = "SELECT name FROM files WHERE name = ?1 AND source = ?2 AND digest = ?3";
        if !self.texts(same, file)?.is_empty() {
            return Ok(());
        }
        self.execute("DELETE FROM files WHERE name = ?1", [&listing.name])?;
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
            if !candidate.edits.is_empty() {
                let edits: Vec<_> =
                    candidate.edits.iter().map(|edit| (edit, &edit.range)).collect();
                let insert = "INSERT OR REPLACE INTO higher_order VALUES (?, ?)";
                self.execute(insert, [&mutant.id, &json(&edits)])?;
            }
        }
        for (name, note) in &listing.operators {
            let operator = params![name, note.doc, note.ask, note.is_mined];
            self.execute("INSERT OR REPLACE INTO operators VALUES (?, ?, ?, ?)", operator)?;
        }
        Ok(())
    }

    /// The edits that a listed mutant makes: its own, or those of a higher-order mutant.
    pub fn edits_of(&self, mutant: &Mutation) -> Result<Vec<Mutation>, RunError> {
        let query = "SELECT edits FROM higher_order WHERE id = ?1";
        let Some(stored) = self.texts(query, [&mutant.id])?.pop() else {
            return Ok(vec![mutant.clone()]);
        };
        let edits: Vec<(Mutation, _)> =
            serde_json::from_str(&stored).map_err(|error| self.damaged(error))?;
        Ok(edits.into_iter().map(|(edit, range)| Mutation { range, ..edit }).collect())
    }

    /// The files that have mutants, in order.
    pub(crate) fn file_names(&self) -> Result<Vec<String>, RunError> {
        let query = "SELECT name FROM files
                     WHERE EXISTS (SELECT 1 FROM mutants WHERE file = name) ORDER BY name";
        self.texts(query, [])
    }

    pub(crate) fn unlisted_files(&self) -> Result<Vec<String>, RunError> {
        self.texts("SELECT name FROM unlisted ORDER BY name", [])
    }

    pub(crate) fn unreadable_files(&self) -> Result<Vec<String>, RunError> {
        let query = "SELECT name FROM files WHERE digest = ?1 AND name NOT IN unlisted ORDER BY 1";
        self.texts(query, [UNREADABLE])
    }

    /// Whether the last run that read this file found it as it then was, and listed its mutants.
    pub(crate) fn is_listed(&self, name: &str) -> Result<bool, RunError> {
        let query =
            "SELECT name FROM files WHERE name = ?1 AND digest != ?2 AND name NOT IN unlisted";
        Ok(!self.texts(query, [name, UNREADABLE])?.is_empty())
    }

    /// Whether a listed file is there below `root` with other bytes than it was listed with.
    pub(crate) fn has_other_source_than(&self, root: &Path) -> Result<bool, RunError> {
        let differs = self.rows("SELECT name, source FROM files", [], |row| {
            let (path, source) = (root.join(row.get_ref(0)?.as_str()?), row.get_ref(1)?.as_blob()?);
            Ok(path.is_file() && std::fs::read(path).is_ok_and(|bytes| bytes != source))
        })?;
        Ok(differs.contains(&true))
    }

    /// The file that the mutant with this id was last listed in.
    pub(crate) fn file_of(&self, id: &str) -> Result<Option<String>, RunError> {
        Ok(self.texts("SELECT file FROM mutants WHERE id = ?1", [id])?.pop())
    }
}

fn digest(listing: &Listing) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(listing.source.bytes()).update(format!("{:?}", listing.operators).as_bytes());
    for candidate in &listing.candidates {
        let mutant =
            serde_json::to_vec(&(&candidate.mutant, candidate.is_skipped, &candidate.edits));
        hasher.update(&mutant.expect("a mutant is plain data"));
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
