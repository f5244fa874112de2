"""What a process is charged for an interval."""

from mbhmpi_worker.clocks import charge


def test_sleep_counts_by_the_wall_clock():
    assert charge(wall_seconds=2, processor_seconds=0, is_busy=False) == 2


def test_waiting_for_a_processor_hardly_counts():
    assert charge(wall_seconds=2, processor_seconds=0.5, is_busy=True) == 0.5
    assert 0 < charge(wall_seconds=2, processor_seconds=0, is_busy=True) < 0.1


def test_several_busy_threads_count_once():
    assert charge(wall_seconds=2, processor_seconds=4, is_busy=True) == 2
