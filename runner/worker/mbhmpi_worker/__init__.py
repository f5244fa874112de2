"""Judges mutants in a private copy of the user's project, on the user's Python.

`main` takes requests from the `mbhmpi` command. `baseline` runs the tests with no mutant, and
`judge` then gives the verdicts, holding each kill back until its tests pass without the mutant.

There are two ways to run tests. `new_process` is the slow and sure one. The `forks` package gets
the same verdicts from forks of a paused test run, inside which the `session` package works. Both
know pytest, unittest and Django only through the interface of the `frameworks` package.
"""
