"""The test framework's own verdicts, from forks of a paused test run.

This package is the worker's side, which never runs the user's code.

- `judge` decides which trials a mutant needs. Start there.
- `compiling` finds what a mutant changes, and `planning` which tests that can concern.
- `trials` runs tests in forks, and `servers` starts and stops the processes.
- `recording` is what the baseline showed, and `inputs` says what a verdict rests on.
- `messages` is what passes between the worker and the forks.
"""
