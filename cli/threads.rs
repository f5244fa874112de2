//! Starts the threads, with stacks for the deepest Python that is read.

use std::num::NonZero;

use mbhmpi_python::STACK_BYTES;
use miette::{Result, miette};

/// Runs `work` where it and rayon's threads can recurse as deeply as Python source may nest.
pub(crate) fn on_large_stacks<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(pool_size()).stack_size(STACK_BYTES);
    pool.build_global().map_err(cannot_start)?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(cannot_start)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A stack costs memory only where it is touched, but all of it counts against `ulimit -v` and
/// `ulimit -d`. So the stacks, with that of the command's own thread, get half of such a limit.
fn pool_size() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let wanted =
        asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let stacks =
        memory_limit().map_or(usize::MAX, |limit| (limit / 2 / STACK_BYTES as u64) as usize);
    wanted.min(stacks.saturating_sub(1)).max(1)
}

#[cfg(unix)]
fn memory_limit() -> Option<u64> {
    use rlimit::Resource;
    [Resource::AS, Resource::DATA].into_iter().filter_map(|limit| limit.get_soft().ok()).min()
}

#[cfg(not(unix))]
fn memory_limit() -> Option<u64> {
    None
}

fn cannot_start(error: impl std::fmt::Display) -> miette::Report {
    let megabytes = STACK_BYTES >> 20;
    miette!(
        help = format!("it takes two threads, each with {megabytes} MiB of address space"),
        "cannot start a thread: {error}"
    )
}
