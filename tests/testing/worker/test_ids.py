"""The ids by which tests are known from one collection to the next."""

from mbhmpi_worker.session.ids import as_known, unique


def test_a_repeated_id_is_numbered():
    assert unique(["a", "b", "a"]) == ["a", "b", "a (2)"]


def test_a_case_that_holds_the_time_keeps_its_first_id():
    known = ["f[1]", "f[12:00]", "g[12:00]"]
    assert as_known(["f[1]", "f[12:01]", "g[12:01]", "h[12:01]"], known) == [*known, "h[12:01]"]
