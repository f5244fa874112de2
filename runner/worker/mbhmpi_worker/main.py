"""A worker's life: one set-up, then one request after another until stdin closes."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import sysconfig
from collections.abc import Callable
from typing import Any

from . import environment, frameworks, hook, new_process, processes
from .protocol import Link, Refusal, Setup


def main() -> None:
    if len(sys.argv) > 1:
        sys.exit(new_process.run_suite_here(sys.argv[1]))
    link = Link()
    # As under `python -m pytest`.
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
    obstacle = _obstacle_to_forks()
    processes.adopt_orphans()
    processes.forbid_core_dumps()
    environment.enter(setup)
    plain = new_process.NewProcesses(setup, link)
    handlers: dict[str, Callable[..., Any]] = {"plain": plain.run, "cap": processes.cap_memory}
    with contextlib.ExitStack() as stack:
        stack.callback(processes.end_children)
        if obstacle is None and not setup.has_command:
            from .forks.trials import Trials

            trials = stack.enter_context(contextlib.closing(Trials(setup, link)))
            plain.spared = lambda: trials.children
            handlers.update(trials.handlers())
        facts = {
            "frameworks": [] if setup.has_command else frameworks.candidates(),
            "obstacle": obstacle,
            "standard_library": sysconfig.get_path("stdlib"),
        }
        link.send("answer", facts)
        while True:
            [(name, fields)] = link.receive().items()
            link.send("answer", handlers[name](**fields))


def _obstacle_to_forks() -> str | None:
    if sys.version_info < (3, 9) or not hasattr(os, "fork"):
        return "forking needs Python 3.9 or later on Linux or macOS"
    return "Python is set to leave assertions out" if sys.flags.optimize else None
