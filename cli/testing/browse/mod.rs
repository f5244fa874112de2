//! `browse`: the gaps, one at a time, in the terminal.
//!
//! `list` has the gaps and the reader's place among them, `view` draws that, `actions` changes the
//! project, and `screen` owns the terminal. This file turns keys into calls of those.

mod actions;
mod list;
mod screen;
mod view;

use std::io::IsTerminal;
use std::path::PathBuf;

use miette::{Result, ensure};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::actions::Extent;
use self::list::List;
use self::screen::Screen;
use self::view::{Footer, View};
use super::VerdictFlags;
use crate::exit::Exit;
use crate::output::{self, count};
use crate::packs::Rules;

#[derive(clap::Args)]
pub(crate) struct Browse {
    /// Directories, files, FILE::FUNCTION or FILE:FIRST-LAST [default: the project]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "For testing again")]
    rules: Rules,
    #[command(flatten)]
    flags: VerdictFlags,
}

struct Session {
    command: Browse,
    list: List,
    view: View,
    screen: Screen,
}

impl Browse {
    pub(super) fn run(self) -> Result<Exit> {
        ensure!(
            std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
            help = "`mbhmpi results` prints the same gaps",
            "`browse` needs a terminal"
        );
        let list = List::load(&self.targets)?;
        if list.gaps.is_empty() {
            output::note(format_args!("There is no gap to browse. {}", list.score));
            return Ok(Exit::Done);
        }
        let screen = Screen::open()?;
        let gaps_left = Session { command: self, list, view: View::default(), screen }.run()?;
        output::note(format_args!("{} left.", count(gaps_left, "gap")));
        Ok(Exit::Done)
    }
}

impl Session {
    /// Gives the number of gaps that are left.
    fn run(mut self) -> Result<usize> {
        while let Some(key) = self.screen.next_key(|frame| self.view.draw(frame, &self.list))? {
            if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
                break;
            }
            let outcome = match std::mem::take(&mut self.view.footer) {
                Footer::Reason(extent, reason) => self.type_reason(key, extent, reason),
                _ if key.code == KeyCode::Char('q') => break,
                _ if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => Ok(()),
                _ => self.press(key.code),
            };
            if let Err(error) = outcome {
                self.view.footer = Footer::Failure(error.to_string());
            }
        }
        Ok(self.list.gaps.len())
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let (gaps, mutants) = match key {
            KeyCode::Down | KeyCode::Char('j') => (1, 0),
            KeyCode::Up | KeyCode::Char('k') => (-1, 0),
            KeyCode::End | KeyCode::Char('G') => (isize::MAX, 0),
            KeyCode::Home | KeyCode::Char('g') => (isize::MIN, 0),
            KeyCode::Right | KeyCode::Tab | KeyCode::Char('l') => (0, 1),
            KeyCode::Left | KeyCode::BackTab | KeyCode::Char('h') => (0, -1),
            _ => return self.act(key),
        };
        self.list.step(gaps, mutants);
        self.view.scroll = 0;
        Ok(())
    }

    fn act(&mut self, key: KeyCode) -> Result<()> {
        let Some(shown) = self.list.shown() else { return Ok(()) };
        let message = match key {
            KeyCode::PageDown | KeyCode::Char(' ') | KeyCode::PageUp | KeyCode::Char('b') => {
                self.view.turn_page(matches!(key, KeyCode::PageDown | KeyCode::Char(' ')));
                return Ok(());
            }
            KeyCode::Char(letter @ ('a' | 'A')) => {
                let extent = if letter == 'a' { Extent::Mutant } else { Extent::Gap };
                self.view.footer = Footer::Reason(extent, String::new());
                return Ok(());
            }
            KeyCode::Char('w') => actions::write_test(&shown)?,
            KeyCode::Char('e') => self.screen.aside(|| actions::edit_code(&shown))?,
            KeyCode::Char('t') => self.screen.aside(|| actions::edit_test(&shown))?,
            KeyCode::Char('s') => self.screen.aside(|| actions::suggest(&shown, &self.command))?,
            KeyCode::Char('r') => {
                self.screen.aside(|| actions::test_again(&shown, &self.command))?
            }
            _ => return Ok(()),
        };
        self.reload(message)
    }

    fn type_reason(&mut self, key: KeyEvent, extent: Extent, mut reason: String) -> Result<()> {
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match (key.code, self.list.shown()) {
            (KeyCode::Esc, _) => return Ok(()),
            (KeyCode::Enter, Some(shown)) if !reason.trim().is_empty() => {
                let message = actions::accept(&shown, extent, reason.trim())?;
                return self.reload(message);
            }
            (KeyCode::Char('u'), _) if is_control => reason.clear(),
            (KeyCode::Char(letter), _) if !is_control => reason.push(letter),
            (KeyCode::Backspace, _) => _ = reason.pop(),
            _ => {}
        }
        self.view.footer = Footer::Reason(extent, reason);
        Ok(())
    }

    fn reload(&mut self, message: String) -> Result<()> {
        self.list.reload(&self.command.targets)?;
        (self.view.footer, self.view.scroll) = (Footer::Message(message), 0);
        Ok(())
    }
}
