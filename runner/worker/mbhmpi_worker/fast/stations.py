"""The worker's end of the two paused pytest processes."""

from __future__ import annotations

import os
import time

from .. import processes
from ..mirror import Mirror
from ..protocol import Link, Setup
from .messages import Baseline, Channel, Outcome, Trial


class Stations:
    def __init__(self, setup: Setup, mirror: Mirror, link: Link) -> None:
        self._mirror, self._lifeline = mirror, link.requests.fileno()
        (self.early, early), (self.late, late) = Channel.pair(), Channel.pair()
        self.processes: list[int] = []
        if os.fork() == 0:
            try:
                os.setsid()
                link.close()
                self.early.close()
                self.late.close()
                os.dup2(1, 2)
                from .plugin import run_pytest

                run_pytest(setup, mirror, early, late)
            finally:
                os._exit(1)
        early.close()
        late.close()

    def await_pause(self, station: Channel) -> Outcome | None:
        """Waits until pytest has paused there. Gives an outcome if it ended instead."""
        processes.wait_for(station.incoming, self._lifeline, None)
        try:
            message: int | Outcome = station.receive()
        except EOFError:
            return Outcome()
        if isinstance(message, Outcome):
            return message
        self.processes.append(message)
        return None

    def warm_up(self, baseline: Baseline) -> None:
        for station in (self.early, self.late) if baseline.can_fork_late else (self.early,):
            station.send(baseline.patterns)

    def run(self, station: Channel, trial: Trial, seconds: float | None) -> Outcome:
        """Runs a trial, ends all that it started, and undoes what it did to the files."""
        station.send(trial)
        fork: int = station.receive()
        try:
            outcome = self._outcome(station, fork, seconds)
        except BaseException:
            processes.end_group(fork)
            raise
        if outcome.passed and trial.records and outcome.baseline is None:
            # It has become the late station.
            return outcome
        processes.end_group(fork)
        if outcome.touched_files:
            processes.end_children(self.processes)
            self._mirror.tidy()
        return outcome

    def _outcome(self, station: Channel, fork: int, seconds: float | None) -> Outcome:
        """Reads up to the None with which the station says that the fork has gone."""
        outcome = Outcome()
        deadline = None if seconds is None else time.monotonic() + seconds
        while True:
            left = None if deadline is None else max(0, deadline - time.monotonic())
            if not processes.wait_for(station.incoming, self._lifeline, left):
                processes.end_group(fork)
                outcome.timed_out, deadline = True, None
            message: Outcome | None = station.receive()
            if message is None:
                return outcome
            outcome = message

    def close(self) -> None:
        self.early.close()
        self.late.close()
        self.processes.clear()
        processes.end_children()
