"""What a mutant changes in a file's code."""

from mbhmpi_worker.forks.compiling import Edit, Original

SOURCE = b"""\
import os
LIMIT = 1
class Box:
    size = 2
    def pack(self, count=3):
        if count:
            total = 4
        return lambda: (os.path.exists("a"), getattr(os, "sep"), 5)
def later():
    return 6
"""


def difference(*changes):
    edits = []
    for old, new in zip(changes[::2], changes[1::2]):
        start = SOURCE.index(old)
        line = SOURCE[:start].count(b"\n") + 1
        edits.append(Edit("app.py", start, start + len(old), new.decode(), line, line))
    return Original("app.py", SOURCE).difference(edits)


def test_a_change_in_a_body_replaces_only_its_function():
    found = difference(b"= 4", b"= 40")
    assert found.is_in_function
    assert [old.co_name for old, _ in found.replacements] == ["pack"]
    assert not found.changes_scopes


def test_a_change_in_a_lambda_replaces_the_function_that_makes_it_too():
    found = difference(b", 5)", b", 50)")
    assert [old.co_name for old, _ in found.replacements] == ["pack", "<lambda>"]


def test_globals_class_bodies_and_defaults_are_in_no_function():
    for number in (b"1", b"2", b"3"):
        assert not difference(number, b"9").is_in_function


def test_a_function_of_another_kind_shows_without_running():
    assert difference(b"total = 4", b"yield 4").shows_unrun


def test_a_name_with_another_scope_matters_in_the_whole_function():
    assert difference(b"total = 4", b"pass").changes_scopes


def test_a_change_in_the_number_of_lines_moves_no_other_function():
    found = difference(b"total = 4", b"total = 4\n            total += 1")
    assert "later" not in [old.co_name for old, _ in found.replacements]


def test_several_edits_replace_each_of_their_functions():
    found = difference(b"= 4", b"= 40", b"return 6", b"return 60")
    assert [old.co_name for old in found.changed] == ["pack", "later"]
