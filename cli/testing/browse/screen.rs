//! The terminal, which is given back as it was however `browse` ends.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use miette::{IntoDiagnostic, Result};
use ratatui::crossterm::event::{self, Event, KeyEvent, KeyEventKind};
use ratatui::crossterm::{execute, terminal};
use ratatui::{DefaultTerminal, Frame};

/// How long a signal to stop may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(200);

pub(super) struct Screen {
    terminal: DefaultTerminal,
    is_stopped: Arc<AtomicBool>,
}

impl Screen {
    pub(super) fn open() -> Result<Self> {
        let is_stopped = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGINT, SIGTERM};
            signal_hook::flag::register(SIGTERM, Arc::clone(&is_stopped)).into_diagnostic()?;
            // Ctrl-C is a signal only while an editor or a run has the terminal, and is meant for that.
            signal_hook::flag::register(SIGINT, Arc::default()).into_diagnostic()?;
        }
        Ok(Self { terminal: ratatui::try_init().into_diagnostic()?, is_stopped })
    }

    /// Keeps the screen drawn until a key is pressed. `None` after a signal to stop.
    pub(super) fn next_key(
        &mut self,
        mut draw: impl FnMut(&mut Frame<'_>),
    ) -> Result<Option<KeyEvent>> {
        loop {
            // Keys that are waiting, as those of pasted text are, need no picture in between.
            if !event::poll(Duration::ZERO).into_diagnostic()? {
                self.terminal.draw(&mut draw).into_diagnostic()?;
            }
            while !event::poll(PATIENCE).into_diagnostic()? {
                if self.is_stopped.load(Ordering::Relaxed) {
                    return Ok(None);
                }
            }
            match event::read().into_diagnostic()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => return Ok(Some(key)),
                _ => {}
            }
        }
    }

    /// Lends the terminal to `work`.
    pub(super) fn aside<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        ratatui::try_restore().and_then(|()| self.terminal.show_cursor()).into_diagnostic()?;
        let outcome = work();
        terminal::enable_raw_mode().into_diagnostic()?;
        execute!(self.terminal.backend_mut(), terminal::EnterAlternateScreen).into_diagnostic()?;
        let whole = self.terminal.size().into_diagnostic()?.into();
        self.terminal.resize(whole).into_diagnostic()?;
        outcome
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A terminal that has gone needs nothing back.
        let _ = ratatui::try_restore();
    }
}
