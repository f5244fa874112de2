"""The worker's end of the paused pytest processes."""

from __future__ import annotations

import os
import signal
import time

from .. import processes
from ..mirror import Mirror
from ..protocol import Link, Setup
from .messages import Baseline, Channel, Channels, Outcome, Trial


class Stations:
    def __init__(self, setup: Setup, mirror: Mirror, link: Link) -> None:
        self._mirror, self._lifeline = mirror, link.requests.fileno()
        ours, theirs = (
            Channels(*ends) for ends in zip(*(Channel.pair() for _ in Channels._fields))
        )
        self.early, self.late, self.resident = self._channels = ours
        self.processes: list[int] = []
        self._staying: dict[Channel, int] = {}
        if os.fork() == 0:
            try:
                os.setsid()
                link.close()
                for channel in ours:
                    channel.close()
                os.dup2(1, 2)
                from .plugin import run_pytest

                run_pytest(setup, mirror, theirs)
            finally:
                os._exit(1)
        for channel in theirs:
            channel.close()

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

    def await_late_pauses(self) -> bool:
        return not (self.await_pause(self.late) or self.await_pause(self.resident))

    def warm_up(self, baseline: Baseline) -> None:
        for station in self._channels if baseline.can_fork_late else (self.early,):
            station.send(baseline.patterns)

    def run(self, station: Channel, trial: Trial, seconds: float | None) -> Outcome:
        """Runs a trial, ends all that it started, and undoes what it did to the files."""
        station.send(trial)
        fork: int = self._staying.pop(station, 0) or station.receive()
        try:
            outcome = self._outcome(station, fork, trial, seconds)
        except BaseException:
            processes.end_group(fork)
            raise
        if outcome.stays:
            self._staying[station] = fork
            return outcome
        if outcome.passed and trial.records and outcome.baseline is None:
            # It has become the late station.
            return outcome
        processes.end_group(fork)
        if outcome.touched_files:
            processes.end_children(self.processes)
            self._mirror.tidy()
        return outcome

    def _outcome(self, station: Channel, fork: int, trial: Trial, seconds: float | None) -> Outcome:
        """Reads up to the fork's exit code, which the station sends, unless the fork stays."""
        outcome, started = None, time.monotonic()
        while True:
            left = None if seconds is None else max(0, started + seconds - time.monotonic())
            if not processes.wait_for(station.incoming, self._lifeline, left):
                processes.end_group(fork)
                while not isinstance(station.receive(), int):
                    pass
                return Outcome(timed_out=True)
            message: Outcome | int = station.receive()
            if isinstance(message, int):
                # Many threads use up the processor time sooner than the clock does.
                is_spent = time.monotonic() - started >= trial.cpu_seconds > 0
                passed = message == 0 and not trial.records
                return outcome or Outcome(passed, is_spent and message == -signal.SIGPROF)
            if message.stays:
                return message
            outcome = message

    def close(self) -> None:
        for channel in self._channels:
            channel.close()
        self.processes.clear()
        processes.end_children()
