"""Plain pytest's verdicts, from forks of a paused pytest.

In the worker, which never runs the user's code:

- `judge` decides which trials a mutant needs, with `planning` and `compiling`;
- `trials` runs them, and checks what they find;
- `stations` starts the paused processes and has them run trials;
- `inputs` says what a verdict rests on.

In pytest:

- `plugin` pauses and forks, with `forking`, and runs a trial's tests, with `running` and `cases`;
- `resident` is a fork that serves many trials, and `swap` puts a mutant in;
- `recorder` takes the baseline, with `tracing`, `effects` and `state`;
- `options` and `warming` take away work that cannot change a verdict.

`messages` is what passes between the two.
"""
