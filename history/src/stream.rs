//! Hands things over in batches, reading the next while the caller works on the last.

use std::sync::mpsc::{SyncSender, sync_channel};

use rayon::prelude::*;

use crate::git::{Content, ObjectId, Objects};
use crate::product::MAX_FILE_BYTES;
use crate::{Fix, HistoryError};

/// Enough source to keep every core busy, and little enough that its trees stay small.
const BATCH_BYTES: usize = 2 << 20;

pub(crate) struct Outlet<T = Fix> {
    sender: SyncSender<Vec<T>>,
    batch: Vec<T>,
    bytes: usize,
}

impl Outlet {
    pub(crate) fn push(&mut self, fix: Fix) {
        let text: usize = fix.files.iter().map(|file| file.buggy.len() + file.fixed.len()).sum();
        let bytes = fix.title.len() + text;
        self.add(fix, bytes);
    }
}

impl<T> Outlet<T> {
    fn add(&mut self, item: T, bytes: usize) {
        self.bytes += size_of::<T>() + bytes;
        self.batch.push(item);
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
pub(crate) fn pipe<T: Send, R: Send>(
    produce: impl FnOnce(&mut Outlet<T>) -> Result<R, HistoryError> + Send,
    consume: impl FnMut(Vec<T>),
) -> Result<R, HistoryError> {
    let (sender, receiver) = sync_channel(1);
    std::thread::scope(|scope| {
        let producer = std::thread::Builder::new().spawn_scoped(scope, move || {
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

/// Runs `work` on each item with the contents of its `blobs`, on all cores and while git reads on.
/// `take` gets the results in order.
pub(crate) fn with_blobs<'i, T: Sync, R: Send>(
    objects: &mut Objects,
    items: &'i [T],
    blobs: impl Fn(&T) -> Vec<ObjectId> + Send,
    work: impl Fn(&T, Vec<Content>) -> R + Sync,
    mut take: impl FnMut(&'i T, R),
) -> Result<(), HistoryError> {
    let read = move |outlet: &mut Outlet<_>| {
        let ids: Vec<_> = items.iter().map(blobs).collect();
        let mut contents = objects.read_each(ids.concat(), MAX_FILE_BYTES);
        for (item, ids) in items.iter().zip(ids) {
            let own = contents.by_ref().take(ids.len()).collect::<Result<Vec<_>, _>>()?;
            let bytes = own.iter().flatten().map(Vec::len).sum();
            outlet.add((item, own), bytes);
        }
        Ok(())
    };
    pipe(read, |batch| {
        let results = batch.into_par_iter().map(|(item, own)| (item, work(item, own)));
        results.collect::<Vec<_>>().into_iter().for_each(|(item, result)| take(item, result));
    })
}
