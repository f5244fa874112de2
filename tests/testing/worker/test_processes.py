"""Telling a process that can never go on from one that only waits."""

import subprocess
import sys
import time

import pytest
from mbhmpi_worker import processes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def is_stuck(code):
    script = f"import asyncio, socket, threading, time\nprint(flush=True)\n{code}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        calm = 0
        while calm < 5:
            time.sleep(0.02)
            calm = calm + 1 if processes.status_of(process.pid)[0] == b"S" else 0
        waits = processes.endless_waits(process.pid)
        process.kill()
    return waits is not None


@pytest.mark.parametrize(
    "code", ["threading.Event().wait()", "asyncio.new_event_loop().run_forever()"]
)
def test_a_wait_that_nothing_can_end(code):
    assert is_stuck(code)


@pytest.mark.parametrize(
    "code",
    [
        "time.sleep(60)",
        "threading.Event().wait(60)",
        "threading.Timer(60, print).start(); threading.Event().wait()",
        "asyncio.run(asyncio.sleep(60))",
        "loop = asyncio.new_event_loop(); server = socket.create_server(('127.0.0.1', 0))\n"
        + "loop.add_reader(server, print); loop.run_forever()",
    ],
)
def test_a_wait_that_may_end(code):
    assert not is_stuck(code)
