"""Runs the user's tests as the `mbhmpi` command asks, in its sandbox and on the user's Python.

The worker decides nothing: runner/src/judging chooses the tests and gives the verdicts. `main` takes
the requests. `new_process` runs tests plainly. The `forks` package runs them in forks of a paused
test run, inside which the `session` package works. Both know pytest, unittest and Django only
through the interface of the `frameworks` package.
"""
