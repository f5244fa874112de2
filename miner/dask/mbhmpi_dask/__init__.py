"""Runs `mbhmpi extract` for many sources on a Dask cluster. See docs/extracting.md.

`__main__` reads the arguments, `scheduling` keeps the cluster busy, and `task` runs on a worker.
`store` is the output directory, and `children` ends the processes that a task started.
"""
