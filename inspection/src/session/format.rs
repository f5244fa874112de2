//! A session as JSON.

use mbhmpi_python::Source;
use serde::{Deserialize, Serialize};

use super::file::Confirmation;
use super::{Session, SessionFile, version_1};
use crate::key::StoredFile;
use crate::stored::{self, FormatError, Versioned};
use crate::{Focus, Lines};

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct StoredSession {
    current: usize,
    opened: usize,
    files: Vec<StoredSessionFile>,
}

/// All files of a session have the same `folder` and `round`.
#[derive(Serialize, Deserialize)]
struct StoredSessionFile {
    focus: Focus,
    folder: String,
    round: u32,
    hints: Vec<u8>,
    key: Versioned<StoredFile>,
    original: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    changed: Option<Lines>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    confirmed: Vec<Confirmation>,
}

/// The session, and the name of the directory that holds its copies.
pub(super) fn from_json(json: &[u8]) -> Result<(Session, String), FormatError> {
    let (files, current, opened) = match stored::version(json, VERSION)? {
        VERSION => {
            let StoredSession { current, opened, files } = stored::parse(json)?;
            (files, current, opened)
        }
        _ => version_1::files_and_progress(json)?,
    };
    if current >= files.len() {
        return Err(FormatError::Damaged("it lacks the file at which it stopped".into()));
    }
    let (round, folder) = (files[0].round, files[0].folder.clone());
    let files = files.into_iter().map(session_file).collect::<Result<_, _>>()?;
    Ok((Session { files, round, current, opened }, folder))
}

fn session_file(stored: StoredSessionFile) -> Result<SessionFile, FormatError> {
    let StoredSessionFile { focus, mut hints, key, original, changed, confirmed, .. } = stored;
    let key = key.content.into_key()?;
    hints.resize(key.faults().len(), 0);
    let original = Source::from_text(original)
        .map_err(|error| FormatError::Damaged(format!("its source is not Python, at {error}")))?;
    Ok(SessionFile { original, focus, changed, key, hints, confirmed })
}

pub(super) fn to_json(session: &Session, folder: &str) -> String {
    let stored_file = |file: &SessionFile| StoredSessionFile {
        focus: file.focus.clone(),
        folder: folder.into(),
        round: session.round,
        hints: file.hints.clone(),
        key: StoredFile::of(&file.key),
        original: file.original.text().into(),
        changed: file.changed.clone(),
        confirmed: file.confirmed.clone(),
    };
    let Session { current, opened, .. } = *session;
    let files = session.files.iter().map(stored_file).collect();
    stored::to_json(&StoredSession { current, opened, files }, VERSION)
}
