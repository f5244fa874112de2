"""What a process is charged for an interval."""

import subprocess
import sys
import time

import pytest
from mbhmpi_worker.clocks import Stopwatch, charge


def test_sleep_counts_by_the_wall_clock():
    assert charge(wall_seconds=2, processor_seconds=0, is_busy=False) == 2


def test_waiting_for_a_processor_hardly_counts():
    assert charge(wall_seconds=2, processor_seconds=0.5, is_busy=True) == 0.5
    assert 0 < charge(wall_seconds=2, processor_seconds=0, is_busy=True) < 0.1


def test_several_busy_threads_count_once():
    assert charge(wall_seconds=2, processor_seconds=4, is_busy=True) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_weight_spares_a_busy_process():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        full, spared = Stopwatch(process.pid), Stopwatch(process.pid, weight=0.1)
        while full.read() < 0.3:
            spared.read()
            time.sleep(0.02)
        process.kill()
        assert spared.read() < 0.2
