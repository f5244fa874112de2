"""Starts a worker: `python DIRECTORY`."""

from mbhmpi_worker.main import main

main()
