"""What a mutant changes in a file's code."""

from mbhmpi_worker.forks.compiling import Edit, Original, is_function, walk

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


def edits_of(*changes):
    edits = []
    for old, new in zip(changes[::2], changes[1::2]):
        start = SOURCE.index(old)
        line = SOURCE[:start].count(b"\n") + 1
        edits.append(Edit("app.py", start, start + len(old), new.decode(), line, line))
    return edits


def difference(*changes):
    return Original("app.py", SOURCE).difference(edits_of(*changes))


def test_a_module_with_a_changed_function_is_what_the_whole_file_compiles_to():
    for old, new in ((b"= 4", b"= 40"), (b", 5)", b", 50)"), (b"n 6", b"n 7")):
        module = Original("app.py", SOURCE).module_with(edits_of(old, new))
        whole = compile(SOURCE.replace(old, new), "app.py", "exec")
        assert [(code.co_firstlineno, code.co_code) for code in walk(module)] == [
            (code.co_firstlineno, code.co_code) for code in walk(whole)
        ]
        assert list(filter(is_function, walk(module))) == list(filter(is_function, walk(whole)))


def test_a_mutant_outside_functions_or_that_moves_lines_needs_the_whole_file_compiled():
    for change in ((b"= 2", b"= 3"), (b"= 4", b"= 4\n            total += 1")):
        assert Original("app.py", SOURCE).module_with(edits_of(*change)) is None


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
