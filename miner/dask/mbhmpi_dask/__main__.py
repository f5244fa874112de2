"""Extracts many sources on a Dask cluster, each to one file that `mbhmpi mine` can read."""

from __future__ import annotations

import argparse
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TYPE_CHECKING

from .store import Store

if TYPE_CHECKING:
    from distributed import Client


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m mbhmpi_dask", description=__doc__)
    option = parser.add_argument
    option("sources", type=Path, help="a text file with one source on each line")
    option("-o", "--output", type=Path, required=True, help="the directory for the extracts")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--scheduler", metavar="ADDRESS", help="use this cluster, and start no local one")
    where("--workers", type=int, metavar="N", help="of the local cluster (default: one a core)")
    option("--update", action="store_true", help="also bring existing extracts up to date")
    option("--retries", type=int, default=2, metavar="N", help="for each source (default: 2)")
    option("--timeout", type=float, metavar="SECONDS", help="give up a try after so long")
    option("--keep-strings", action="store_true", help="mask no literal, comment or title")
    options = parser.parse_args()
    if options.retries < 0 or (options.workers is not None and options.workers < 1):
        parser.error("--workers must be at least 1, and --retries at least 0")
    try:
        lines = options.sources.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        parser.error(f"{options.sources} must be saved as UTF-8")
    except OSError as error:
        parser.error(f"cannot read {options.sources}: {error.strerror}")
    listed = dict.fromkeys(without_login(line.strip()) for line in lines)
    options.sources = [line for line in listed if line and not line.startswith("#")]
    return options


def without_login(source: str) -> str:
    """mbhmpi uses no login in a URL, and this one would reach the log and the list of failures."""
    return re.sub(r"^(https?://).*@", r"\1", source)


def connect(options: argparse.Namespace, scratch: str) -> Client:
    from distributed import Client

    if options.scheduler:
        return Client(options.scheduler)
    # A worker only waits for mbhmpi, so a thread will do, and has no Python to print on Ctrl-C.
    return Client(
        processes=False,
        n_workers=options.workers or os.cpu_count(),
        local_directory=scratch,
        threads_per_worker=1,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
    )


def one_line(text: str) -> str:
    """Also keeps a source's name or a server's message from driving the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(text.split()))


def say(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def run(options: argparse.Namespace, store: Store, scratch: str) -> int:
    # Dask takes long to import, so this waits until Ctrl-C is taken care of.
    from .scheduling import extract_all

    store.directory.mkdir(parents=True, exist_ok=True)
    store.check_failure_list()
    wanted = [s for s in options.sources if options.update or not store.path_of(s).exists()]
    say(f"{len(wanted)} to extract, {len(options.sources) - len(wanted)} already done")
    flags = ["--keep-strings"] if options.keep_strings else []
    causes: dict[str, str] = {}
    if wanted:
        with connect(options, scratch) as client:
            outcomes = extract_all(client, wanted, store, options.retries, options.timeout, flags)
            for count, (source, outcome) in enumerate(outcomes, start=1):
                if isinstance(outcome, bytes):
                    store.write(source, outcome)
                    say(f"[{count}/{len(wanted)}] {source}: {store.path_of(source)}")
                else:
                    causes[source] = one_line(str(outcome))
                    say(f"[{count}/{len(wanted)}] {source} failed: {causes[source]}")
    store.list_failures(causes)
    if causes:
        say(f"{len(causes)} of {len(wanted)} failed, and are listed in {store.failure_list}")
    return 1 if causes else 0


def exit_on_interrupt(store: Store, scratch: str) -> None:
    """Exits from the handler, as Dask prints tracebacks when an exception passes through it."""
    from . import children

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        children.end_all()
        store.remove_partial_files()
        shutil.rmtree(scratch, ignore_errors=True)
        os.write(sys.stderr.fileno(), b"Interrupted. The same command goes on from here.\n")
        os._exit(130)

    signal.signal(signal.SIGINT, interrupted)


def main() -> int:
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    options = parse_arguments()
    store = Store(options.output)
    try:
        with tempfile.TemporaryDirectory(prefix="mbhmpi-") as scratch:
            exit_on_interrupt(store, scratch)
            return run(options, store, scratch)
    except ModuleNotFoundError as error:
        say(f"error: {error}: install mbhmpi with its extra, as mbhmpi[dask]")
        return 2
    except (OSError, ValueError, CancelledError) as error:
        say(f"error: {error}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
