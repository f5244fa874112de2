//! The user's keyboard and editor.

use std::io::{IsTerminal, Write};
use std::path::Path;

use miette::{Result, miette};

use super::paths::shown;
use crate::editor;
use crate::output::{self, inert};

/// Asks until the answer is one of the words or its start. An empty answer is the first word, and
/// the end of input is `None`.
pub(super) fn choose<T: Copy>(question: &str, choices: &[(&str, T)]) -> Option<T> {
    let words: Vec<_> =
        choices.iter().map(|(word, _)| format!("[{}]{}", &word[..1], &word[1..])).collect();
    loop {
        // With stderr closed there is nobody left to ask.
        let _ = write!(std::io::stderr(), "{question} {} > ", words.join(", "));
        let answer = std::io::stdin().lines().next().and_then(Result::ok);
        if answer.is_none() || !is_live() {
            output::note(inert(answer.as_deref().unwrap_or_default()));
        }
        let answer = answer?.trim().to_lowercase();
        if let Some(&(_, choice)) = choices.iter().find(|(word, _)| word.starts_with(&answer)) {
            return Some(choice);
        }
    }
}

/// Whether a person is at the keyboard, and the answers do not come from a pipe or a file.
pub(super) fn is_live() -> bool {
    std::io::stdin().is_terminal()
}

/// Opens a file in `$VISUAL` or `$EDITOR`, and waits.
pub(super) fn edit(path: &Path, line: Option<usize>) -> Result<()> {
    editor::open(path, line).map_err(|failure| {
        let help =
            format!("check VISUAL or EDITOR and run this again; your copy is {}", shown(path));
        miette!(help = help, "{}", inert(&failure))
    })
}
