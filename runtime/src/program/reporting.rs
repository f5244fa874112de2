//! What an operator says of its findings, and where it looks for them.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use crate::program::Severity;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reporting {
    /// What a finding says in place of the operator's `doc`. It may quote holes.
    pub message: Option<String>,
    pub severity: Severity,
    pub link: Option<String>,
    /// Patterns as in a .gitignore. One that begins with `!` leaves files out.
    pub paths: Vec<String>,
}

/// A message in pieces: each is some text and then a hole with its dollar signs, which may be empty.
pub fn message_pieces(message: &str) -> impl Iterator<Item = (&str, &str)> {
    let hole_at = |at: usize, text: &str| {
        let name = text[at + 1..].strip_prefix('$').unwrap_or(&text[at + 1..]);
        let after = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            .then(|| at..text.len() - after.len())
    };
    let mut rest = message;
    std::iter::from_fn(move || {
        let text = Some(rest).filter(|rest| !rest.is_empty())?;
        let hole = text.match_indices('$').find_map(|(at, _)| hole_at(at, text));
        let hole = hole.unwrap_or(text.len()..text.len());
        rest = &text[hole.end..];
        Some((&text[..hole.start], &text[hole]))
    })
}

/// An operator's `paths`, compiled.
#[derive(Debug)]
pub struct Paths {
    taken: Gitignore,
    left_out: Gitignore,
}

impl Paths {
    /// The error says what is wrong with a pattern.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let [mut taken, mut left_out] = [(); 2].map(|()| GitignoreBuilder::new(""));
        for pattern in patterns {
            let (builder, glob) = match pattern.strip_prefix('!') {
                Some(glob) => (&mut left_out, glob),
                None => (&mut taken, pattern.as_str()),
            };
            if glob.trim().is_empty() || glob.starts_with(['#', '!']) {
                return Err("a pattern begins with the name of a file or a folder".into());
            }
            let glob = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            builder.add_line(None, glob).map_err(|error| error.to_string())?;
        }
        let build = |builder: GitignoreBuilder| builder.build().map_err(|error| error.to_string());
        Ok(Self { taken: build(taken)?, left_out: build(left_out)? })
    }

    /// Whether the operator applies to the file that has this name in its project.
    pub fn allow(&self, name: &str) -> bool {
        (self.taken.is_empty() || covers(&self.taken, name)) && !covers(&self.left_out, name)
    }

    /// Whether a pattern asks for this file, and does not merely let it pass.
    pub fn ask_for(&self, name: &str) -> bool {
        !self.taken.is_empty() && self.allow(name)
    }
}

fn covers(patterns: &Gitignore, name: &str) -> bool {
    // A file outside every project goes by its absolute path.
    patterns.matched_path_or_any_parents(name.trim_start_matches('/'), false).is_ignore()
}
