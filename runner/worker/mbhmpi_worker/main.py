"""A worker's life: one set-up, then one batch of mutants after another until stdin closes."""

from __future__ import annotations

import contextlib
import errno
import os
import sys

from . import environment, hook, new_process, processes
from .baseline import Baseline
from .judge import Judge
from .project_copy import ProjectCopy
from .protocol import Link, Mutant, Refusal, Setup


def main() -> None:
    if len(sys.argv) > 1:
        sys.exit(new_process.run_suite_here(sys.argv[1]))
    link = Link()
    # As under `python -m pytest`, once the working directory is the project.
    sys.path[0] = ""
    request = link.receive()
    with contextlib.suppress(BrokenPipeError):
        try:
            if "hook" in request:
                link.send("answer", hook.consult(**request["hook"]))
            else:
                _serve(link, Setup(**request["setup"]))
        except Refusal as refusal:
            link.send("refused", {refusal.cause: refusal.detail})
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                raise
            link.send("refused", {"worker_files": str(error)})


def _serve(link: Link, setup: Setup) -> None:
    worker = os.getpid()
    processes.adopt_orphans()
    try:
        copy = ProjectCopy(setup, link)
        environment.enter(setup)
        copy.keep_present_files()
        with contextlib.closing(Baseline(setup, copy, link)) as baseline:
            link.send("answer", baseline.take()._asdict())
            # From here on, the sandbox allows only the writes that it has seen so far.
            link.receive()
            baseline.check_that_sources_are_used()
            link.send("answer", None)
            judge = Judge(copy, baseline, lambda event: link.send("answer", event))
            while True:
                batch = link.receive()["batch"]
                mutants = [Mutant(number, **fields) for number, fields in batch["mutants"]]
                judge.judge(mutants, batch["flaky"], batch["seconds_left"])
                link.send("answer", "done")
    finally:
        if os.getpid() == worker:
            processes.end_children()
