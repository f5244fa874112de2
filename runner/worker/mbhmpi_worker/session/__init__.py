"""What runs inside the test process, beside the user's code.

- `driver` pauses the test run, forks, and runs each trial's tests. Start there.
- `recorder` takes the baseline, from `probes`, `effects` and `descriptions`.
- `swap` puts a mutant into a fork, and `forking` and `preloading` make forks faithful and quick.

A test may replace any function of the standard library, so code that runs during a test binds the
functions that it needs at import.
"""
