//! The user's keyboard and editor.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use miette::{Result, miette};

use super::store::shown;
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
        if answer.is_none() || !std::io::stdin().is_terminal() {
            output::note(inert(answer.as_deref().unwrap_or_default()));
        }
        let answer = answer?.trim().to_lowercase();
        if let Some(&(_, choice)) = choices.iter().find(|(word, _)| word.starts_with(&answer)) {
            return Some(choice);
        }
    }
}

/// Opens a file in `$VISUAL` or `$EDITOR` and waits. False if the editor reports a failure.
pub(super) fn edit(path: &Path) -> Result<bool> {
    let mut settings = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = settings.find(|it| !it.trim().is_empty()).unwrap_or(fallback.into());
    let words =
        shlex::split(&editor).filter(|words| !words.is_empty() && !Path::new(&editor).is_file());
    let words = words.unwrap_or_else(|| vec![editor.clone()]);
    // Answers that are piped in are not for the editor.
    let input = if std::io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let status = Command::new(&words[0]).args(&words[1..]).arg(path).stdin(input).status();
    status.map(|status| status.success()).map_err(|error| {
        let help = format!("set VISUAL or EDITOR and run this again; your copy is {}", shown(path));
        miette!(help = help, "cannot run the editor {}: {error}", inert(&editor))
    })
}
