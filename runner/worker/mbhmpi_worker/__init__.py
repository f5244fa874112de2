"""Judges mutants in a private copy of the user's project, on the user's Python.

`main` takes requests from the `mbhmpi` command, and `judge` answers them. `plain` runs a command
in a new process. The `fast` package gets the same verdicts from forks of one pytest process.
"""
