"""A worker's life: one set-up, then one mutant after another until stdin closes."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys

from . import hook, processes
from .judge import Judge
from .protocol import Link, Mutant, Refusal, Setup


def main() -> None:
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


def _serve(link: Link, setup: Setup) -> None:
    worker = os.getpid()
    processes.adopt_orphans()
    try:
        judge = Judge(setup, link)
        link.send("answer", judge.take_baseline()._asdict())
        while True:
            mutant = Mutant(**link.receive()["mutant"])
            link.send("answer", judge.verdict(mutant)._asdict())
    finally:
        if os.getpid() == worker:
            processes.end_children()
            shutil.rmtree(setup.temporary, ignore_errors=True)
