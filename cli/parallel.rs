//! Works on many items at once, and hands the results on in order as they come.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use miette::{Report, Result};

/// How far the work may run ahead of a slow item, which bounds the results held in memory.
const WINDOW: usize = 64;

struct Queue<R, S> {
    next_to_start: usize,
    next_to_hand_on: usize,
    waiting: BTreeMap<usize, R>,
    sink: S,
    failure: Option<Report>,
}

/// Gives `sink` the result of `work` for each item. The first error of `sink` ends the work.
///
/// Work whose result is too large to hold can send parts of it ahead, through its second argument.
/// Sending waits until the earlier items are done.
pub(crate) fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T, &dyn Fn(R)) -> R + Sync,
    sink: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        next_to_start: 0,
        next_to_hand_on: 0,
        waiting: BTreeMap::new(),
        sink,
        failure: None,
    });
    let moved_on = Condvar::new();
    rayon::broadcast(|_| -> Option<()> {
        loop {
            let is_too_far = |queue: &mut Queue<R, _>| {
                queue.failure.is_none() && queue.next_to_start >= queue.next_to_hand_on + WINDOW
            };
            let index = {
                let mut queue = moved_on.wait_while(queue.lock().ok()?, is_too_far).ok()?;
                queue.next_to_start += 1;
                queue.failure.is_none().then_some(queue.next_to_start - 1)?
            };
            let item = items.get(index)?;
            let send_ahead = |part| {
                let is_early = |queue: &mut Queue<R, _>| {
                    queue.failure.is_none() && queue.next_to_hand_on < index
                };
                let turn = queue.lock().and_then(|queue| moved_on.wait_while(queue, is_early));
                if let Some(mut queue) = turn.ok().filter(|queue| queue.failure.is_none()) {
                    queue.failure = (queue.sink)(part).err();
                }
            };
            let result = catch_unwind(AssertUnwindSafe(|| work(item, &send_ahead)));
            let queue = &mut *queue.lock().ok()?;
            match result {
                Ok(result) => drop(queue.waiting.insert(index, result)),
                // The other threads would wait for this item for ever.
                Err(_) => {
                    queue.failure =
                        Some(Report::msg("stopped by an internal error; please report it"))
                }
            }
            while let Some(result) =
                queue.waiting.remove(&queue.next_to_hand_on).filter(|_| queue.failure.is_none())
            {
                queue.failure = (queue.sink)(result).err();
                queue.next_to_hand_on += 1;
            }
            moved_on.notify_all();
        }
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
}
