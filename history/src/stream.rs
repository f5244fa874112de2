//! Hands fixes over in batches, reading the next while the caller works on the last.

use std::sync::mpsc::{SyncSender, sync_channel};

use mbhmpi_python::STACK_BYTES;

use crate::{Fix, HistoryError};

/// Enough source to keep every core busy, and little enough that its trees stay small.
const BATCH_BYTES: usize = 4 << 20;

pub(crate) struct Outlet {
    sender: SyncSender<Vec<Fix>>,
    batch: Vec<Fix>,
    bytes: usize,
}

impl Outlet {
    pub(crate) fn push(&mut self, fix: Fix) {
        let text: usize = fix.files.iter().map(|file| file.buggy.len() + file.fixed.len()).sum();
        self.bytes += size_of::<Fix>() + fix.title.len() + text;
        self.batch.push(fix);
        if self.bytes >= BATCH_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.bytes = 0;
        if !self.batch.is_empty() {
            // The receiver is gone only while its thread is unwinding.
            let _ = self.sender.send(std::mem::take(&mut self.batch));
        }
    }
}

/// Runs `produce` on a thread of its own and `consume` on this one.
pub(crate) fn pipe<T: Send>(
    produce: impl FnOnce(&mut Outlet) -> Result<T, HistoryError> + Send,
    consume: impl FnMut(Vec<Fix>),
) -> Result<T, HistoryError> {
    let (sender, receiver) = sync_channel(2);
    std::thread::scope(|scope| {
        let producer =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let mut outlet = Outlet { sender, batch: Vec::new(), bytes: 0 };
                let outcome = produce(&mut outlet);
                outlet.flush();
                outcome
            });
        let producer = producer.map_err(HistoryError::NoThread)?;
        receiver.into_iter().for_each(consume);
        producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
