//! The user's keyboard and editor.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use miette::{Result, bail};

use super::paths::shown;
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
pub(super) fn edit(path: &Path) -> Result<()> {
    let mut settings = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = settings.find(|setting| !setting.trim().is_empty()).unwrap_or(fallback.into());
    // Answers that are piped in are not for the editor.
    let input = if is_live() { Stdio::inherit() } else { Stdio::null() };
    let cause = match command(&editor).arg(path).stdin(input).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let help = format!("check VISUAL or EDITOR and run this again; your copy is {}", shown(path));
    bail!(help = help, "the editor {} failed: {cause}", inert(&editor))
}

/// The setting is a program's path or, as for git, the start of a shell command.
fn command(editor: &str) -> Command {
    if Path::new(editor).is_file() {
        return Command::new(editor);
    }
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    match cfg!(windows) {
        true => shell.arg("/C").args(editor.split_whitespace()),
        false => shell.args(["-c", &format!("{editor} \"$@\""), "sh"]),
    };
    shell
}
