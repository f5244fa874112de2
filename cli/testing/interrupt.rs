//! A last word before Ctrl-C, or a CI server's request to stop, ends the process.

/// Has `last_word` run at the first signal to stop. The process then ends by that signal, as it
/// would have at once, and the workers clean up when they see it gone. A second signal does not wait.
#[cfg(unix)]
pub(super) fn before_stopping(last_word: impl FnOnce() + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    // Without a handler a signal still stops the run safely, so a failure here is no error.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        let mut signals = signals.forever();
        let Some(first) = signals.next() else { return };
        let speaker = std::thread::Builder::new().stack_size(mbhmpi_python::STACK_BYTES);
        let speaker = speaker.spawn(move || {
            last_word();
            emulate_default_handler(first)
        });
        let _ = emulate_default_handler(speaker.ok().and_then(|_| signals.next()).unwrap_or(first));
    });
}

#[cfg(not(unix))]
pub(super) fn before_stopping(_last_word: impl FnOnce() + Send + 'static) {}
