"""How long a sleeping process is sure to go on sleeping."""

import math
import subprocess
import sys
import time

import pytest
from mbhmpi_worker import processes, waits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def seconds_left(code):
    script = f"import asyncio, signal, socket, threading, time\nprint(flush=True)\n{code}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        calm = 0
        while calm < 5:
            time.sleep(0.02)
            calm = calm + 1 if processes.status_of(process.pid)[0] == b"S" else 0
        sleep = waits.sleep_of(process.pid)
        process.kill()
    return sleep and sleep.seconds_left


@pytest.mark.parametrize(
    "code", ["threading.Event().wait()", "asyncio.new_event_loop().run_forever()"]
)
def test_a_wait_that_nothing_can_end(code):
    assert seconds_left(code) == math.inf


@pytest.mark.parametrize(
    "code",
    [
        "threading.Event().wait(600)",
        "threading.Timer(600, print).start(); threading.Event().wait()",
        "threading.Timer(9000, print).start(); threading.Event().wait(600)",
        pytest.param(
            "time.sleep(600)",
            marks=pytest.mark.skipif(sys.version_info < (3, 11), reason="its time is relative"),
        ),
    ],
)
def test_a_wait_ends_with_the_first_deadline(code):
    assert 500 < seconds_left(code) < 600


@pytest.mark.parametrize(
    "code",
    [
        "asyncio.run(asyncio.sleep(600))",
        "signal.signal(signal.SIGALRM, print); signal.alarm(60); threading.Event().wait(600)",
        "loop = asyncio.new_event_loop(); server = socket.create_server(('127.0.0.1', 0))\n"
        + "loop.add_reader(server, print); loop.run_forever()",
    ],
)
def test_a_wait_that_may_end_at_any_time(code):
    assert seconds_left(code) is None
