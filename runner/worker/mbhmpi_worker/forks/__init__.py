"""Runs tests in forks of a paused test run. This side never runs the user's code.

- `trials` answers the command's requests. Start there.
- `compiling` finds what a mutant changes, and so how it can get into a fork.
- `servers` starts, watches and stops the processes, and `messages` is what passes between them.
"""
