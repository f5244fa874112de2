"""Plain pytest's verdicts, from forks of a paused pytest.

In the worker, which never runs the user's code:

- `judge` decides which trials a mutant needs, with `planning` and `swap`;
- `stations` starts the paused processes and has them run trials;
- `inputs` says what a verdict rests on.

In pytest:

- `plugin` pauses, forks and runs a trial's tests;
- `recorder` takes the baseline, with `tracing`, `effects` and `state`;
- `options` and `warming` take away work that cannot change a verdict.

`messages` is what passes between the two.
"""
