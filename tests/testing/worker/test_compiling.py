"""What a mutant changes in a file's code."""

from mbhmpi_worker.forks.compiling import Original, functions_in
from mbhmpi_worker.forks.messages import OUTSIDE, reflection_on

SOURCE = b"""\
import os
LIMIT = 1
class Box:
    size = 2
    def pack(self, count=3):
        if count:
            total = 4
        return lambda: (os.path.exists("a"), getattr(os, "sep"), 5)
"""


def original():
    return Original("app.py", SOURCE)


def difference(old, new):
    line = SOURCE[: SOURCE.index(old)].count(b"\n") + 1
    return original().difference(SOURCE.replace(old, new), line, line)


def test_a_change_in_a_body_replaces_only_its_function():
    found = difference(b"= 4", b"= 40")
    assert found.is_in_function
    assert [old.co_name for old, _ in found.replacements] == ["pack"]
    assert original().lines_that_matter(7, 7, found) == range(7, 8)


def test_a_change_in_a_lambda_replaces_the_function_that_makes_it_too():
    found = difference(b", 5)", b", 50)")
    assert [old.co_name for old, _ in found.replacements] == ["pack", "<lambda>"]


def test_globals_class_bodies_and_defaults_are_in_no_function():
    for number in (b"1", b"2", b"3"):
        assert not difference(number, b"9").is_in_function


def test_a_function_of_another_kind_shows_without_running():
    assert difference(b"total = 4", b"yield 4").shows_unrun


def test_a_name_with_another_scope_matters_in_the_whole_function():
    found = difference(b"total = 4", b"pass")
    assert original().lines_that_matter(7, 7, found) == range(6, 9)


def test_a_line_defines_its_class_and_what_it_assigns():
    assert original().names_defined_at(2) == {"LIMIT"}
    assert original().names_defined_at(4) == {"Box", "size"}
    assert original().names_defined_at(7) == {"Box", "pack"}


def test_a_function_reads_what_it_names_in_code_or_in_strings():
    functions = functions_in(original().code, "app.py")
    assert functions[8].owner == "pack"
    assert {"sep", OUTSIDE, reflection_on("os")} <= set(functions[8].names)
