//! The user's editor.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;
use std::process::{Command, Stdio};

/// Opens a file in `$VISUAL` or `$EDITOR`, and waits. The error is a sentence.
pub(crate) fn open(path: &Path, line: Option<usize>) -> Result<(), String> {
    let mut settings = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = settings.find(|setting| !setting.trim().is_empty()).unwrap_or(fallback.into());
    // Answers that are piped in are not for the editor.
    let input = if std::io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let cause = match command(&editor).args(arguments(&editor, path, line)).stdin(input).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    Err(format!("the editor {editor} failed: {cause}"))
}

/// An editor that is not known here gets the path alone, as it may take anything else for a file.
fn arguments(editor: &str, path: &Path, line: Option<usize>) -> Vec<OsString> {
    let Some(line) = line else { return vec![path.into()] };
    let words = shlex::split(editor).filter(|_| !Path::new(editor).is_file());
    let program = words.and_then(|words| words.into_iter().next()).unwrap_or(editor.into());
    // A variant's name goes on after a dot or a dash, as `vim.tiny` and `code-insiders` do.
    let name = program.rsplit(['/', '\\']).next().and_then(|name| name.split(['.', '-']).next());
    let with_line = format!("{}:{line}", path.display()).into();
    match name.unwrap_or_default() {
        "vi" | "vim" | "nvim" | "gvim" | "mvim" | "nano" | "pico" | "emacs" | "emacsclient"
        | "micro" | "kak" => vec![format!("+{line}").into(), path.into()],
        "code" | "codium" => vec!["--goto".into(), with_line],
        "hx" | "subl" | "zed" => vec![with_line],
        _ => vec![path.into()],
    }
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

#[cfg(test)]
mod tests {
    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let cases: [(&str, &[&str]); 6] = [
            ("vi", &["+7", "a.py"]),
            ("/usr/bin/vim.tiny -f", &["+7", "a.py"]),
            ("nano", &["+7", "a.py"]),
            ("emacs-nox -nw", &["+7", "a.py"]),
            ("'/opt/VS Code/bin/code' --wait", &["--goto", "a.py:7"]),
            ("ed", &["a.py"]),
        ];
        for (editor, expected) in cases {
            assert_eq!(super::arguments(editor, "a.py".as_ref(), Some(7)), expected, "{editor}");
        }
    }
}
