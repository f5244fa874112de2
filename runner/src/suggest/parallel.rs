//! Work that is shared among workers which each have a state of their own.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mbhmpi_python::STACK_BYTES;

use crate::RunError;

/// Deals `items` out to the `workers`, a thread for each, and gives the results in order.
pub(super) fn in_parallel<W: Send, I: Sync, T: Send>(
    workers: &mut [W],
    items: &[I],
    work: impl Fn(&mut W, &I) -> Result<T, RunError> + Sync,
) -> Result<Vec<T>, RunError> {
    let next = AtomicUsize::new(0);
    let take_all = |worker: &mut W| {
        let mut results = Vec::new();
        loop {
            let number = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(number) else { return Ok(results) };
            let result = work(worker, item).inspect_err(|_| next.store(items.len(), Relaxed))?;
            results.push((number, result));
        }
    };
    let parts: Result<Vec<Vec<_>>, RunError> = std::thread::scope(|scope| {
        let start = |worker| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || take_all(worker))
        };
        let threads: Vec<_> = workers.iter_mut().map(start).collect();
        let join = |thread: std::io::Result<std::thread::ScopedJoinHandle<'_, _>>| {
            let thread = thread.map_err(|error| RunError::bad("a thread", error))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(join).collect()
    });
    let mut results: Vec<_> = parts?.into_iter().flatten().collect();
    results.sort_by_key(|(number, _)| *number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
