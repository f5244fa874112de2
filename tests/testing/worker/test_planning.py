"""Which tests a mutant needs, given a recording."""

from array import array

from mbhmpi_worker.forks.messages import ANYTHING
from mbhmpi_worker.forks.planning import Planner
from mbhmpi_worker.forks.recording import RecordedChange, RecordedTest, Recording, load, save


def recorded(name, lines=(), **fields):
    return RecordedTest(id=name, statements=array("I", [100 + line for line in lines]), **fields)


def recording_of(*tests, changes=()):
    return Recording(tests=list(tests), offsets={"app.py": 100}, changes=list(changes))


def change(test, name, is_cache=False):
    return RecordedChange(test, test + 1, {name}, is_cache)


def test_a_line_is_reached_by_running_it_reading_its_file_or_starting_a_process():
    planner = Planner(
        recording_of(
            recorded("runs", [3]),
            recorded("runs_another", [4]),
            recorded("reads", files_read={"app.py"}),
            recorded("spawns", is_opaque=True),
        )
    )
    assert planner.ids(planner.reaching("app.py", range(2, 4))) == ["runs", "reads", "spawns"]


def test_a_test_needs_the_earlier_writers_of_what_it_reads_and_theirs():
    tests = [
        recorded("writes_a", names={"A"}),
        recorded("idle"),
        recorded("reads_a_writes_b", names={"A", "B"}),
        recorded("reads_b", names={"B"}),
        recorded("writes_b_later", names={"B"}),
    ]
    changes = [change(0, "A"), change(2, "B"), change(4, "B")]
    assert Planner(recording_of(*tests, changes=changes)).with_prerequisites([3]) == [0, 2, 3]


def test_a_killer_needs_no_cache_filled():
    tests = [recorded("fills", names={"_seen"}), recorded("uses", names={"_seen"})]
    planner = Planner(recording_of(*tests, changes=[change(0, "_seen", is_cache=True)]))
    assert planner.with_prerequisites([1]) == [1]


def test_any_test_can_read_the_state_of_a_library():
    assert Planner(recording_of(recorded("a"), recorded("b"))).readers([ANYTHING]) == {0, 1}


def test_known_killers_come_first_and_then_one_quick_case_of_each_function():
    times = {"slow": 9, "f[1]": 1, "f[2]": 1, "g": 2, "slower": 20}
    planner = Planner(recording_of(*(recorded(name, seconds=s) for name, s in times.items())))
    chosen = planner.likely_killers(
        [0], planner.varied(planner.everything, "app.py", range(0)), seconds=5
    )
    assert planner.ids(chosen) == ["slow", "f[1]", "g", "f[2]"]


def test_a_recording_is_read_back_whole_and_a_damaged_one_not_at_all(tmp_path):
    recording = recording_of(recorded("a", [1, 2], names={"A"}), changes=[change(0, "A")])
    path = tmp_path / "baseline.json"
    save(recording, str(path))
    assert load(str(path)) == recording
    path.write_text(path.read_text()[:-9])
    assert load(str(path)) is None


def test_reflection_counts_for_a_survivor_but_not_for_a_killer():
    tests = [
        recorded("looks", names={"app.*"}),
        recorded("writes", names={"A"}),
        recorded("looks_again", names={"app.*"}),
    ]
    planner = Planner(recording_of(*tests, changes=[RecordedChange(0, 2, {"A", "app.*"}, False)]))
    assert planner.with_prerequisites([2], "app.py") == [1, 2]
    assert planner.with_prerequisites([2]) == [2]
