"""Reports the values that a mutant changes. runner/src/suggest decides what to run, and why.

- `job` runs a list of attempts in one fork. Start there.
- `watch` hears from the marks that the command has put around the mutated code, and `digests` makes
  their values comparable. `calls` tells what else a changed call does.
- `scenarios` runs other code in a test's place, `facts` lists what that code could assert at its
  end, and `spelling` writes values as that test file would.
- `volatility` tells whether code has read a clock or drawn a random number.
"""

from .job import Job

__all__ = ["Job"]
