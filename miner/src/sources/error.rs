//! Why the sources of a command cannot be read.

use std::path::PathBuf;

use mbhmpi_history::HistoryError;

use crate::extract::ExtractError;

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[error("--commit and --pull name changes of one source, but there are {0}")]
    SeveralSources(usize),
    #[error("--{flag} needs the history, and {} holds only the fixes that were found in it", path.display())]
    NeedsHistory { flag: &'static str, path: PathBuf },
    #[error("{} has the name that it was extracted under", path.display())]
    RenamedExtract { name: String, path: PathBuf },
    #[error("{} is an extract, and not a source to extract from", .0.display())]
    AlreadyExtracted(PathBuf),
    #[error("{} is an extract of {found}, and not of {wanted}", path.display())]
    OtherExtract { path: PathBuf, found: String, wanted: String },
}

impl SourceError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<String> {
        Some(match self {
            Self::History(error) => return error.advice(),
            Self::Extract(ExtractError::Damaged { .. }) => "run `mbhmpi extract` again".into(),
            Self::Extract(ExtractError::Newer { .. }) => "upgrade mbhmpi".into(),
            Self::Extract(_) | Self::SeveralSources(_) => return None,
            Self::NeedsHistory { flag, .. } => {
                format!("give --{flag} to `mbhmpi extract`, or read the source itself")
            }
            Self::RenamedExtract { name, .. } => {
                format!("extract its source again, as {name}=PATH")
            }
            Self::AlreadyExtracted(_) => {
                "to bring it up to date, name its source and give it to -o".into()
            }
            Self::OtherExtract { .. } => "choose another name, or delete that file".into(),
        })
    }
}
