"""Hands sources to the cluster, a few for each worker at a time, and yields what comes back."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError

from dask.typing import Key
from distributed import Client, as_completed

from .store import Store
from .task import extract

# Enough that no worker waits for the client. Sending all at once would put every earlier extract,
# and every finished one, in the cluster's memory.
TASKS_FOR_EACH_THREAD = 2


def extract_all(
    client: Client,
    sources: Iterable[str],
    store: Store,
    retries: int,
    timeout: float | None,
    flags: list[str],
) -> Iterator[tuple[str, bytes | Exception]]:
    """Yields each source with its extract, or with the error of its last try.

    Dask itself moves the tasks of a dead worker to another, and gives a task up after a few such
    deaths. Its own retries do not cover that, so tries are counted here.
    """
    waiting = deque(sources)
    tries: Counter[str] = Counter()
    running: dict[Key, str] = {}
    finished = as_completed(loop=client.loop)
    while waiting or running:
        # Asked each time, as workers may join or leave.
        threads = max(1, sum(client.nthreads().values()))
        while waiting and len(running) < TASKS_FOR_EACH_THREAD * threads:
            source = waiting.popleft()
            earlier = store.read(source)
            future = client.submit(extract, source, earlier, timeout, flags, pure=False)
            running[future.key] = source
            finished.add(future)
        future = next(finished)
        try:
            outcome = future.result()
        except CancelledError:
            # The scheduler is gone, which is no fault of this source.
            raise
        except Exception as error:  # noqa: BLE001 - whatever a task raises belongs in the list
            outcome = error
        source = running.pop(future.key)
        tries[source] += 1
        if isinstance(outcome, Exception) and tries[source] <= retries:
            waiting.append(source)
        else:
            yield source, outcome
